"""The tools that add, paint and erase, and the eyedropper."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.aiming import Spot
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.stroke import Stroke, dragged_figure
from voxelgait.app.viewport import Pointer, Tool
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array, Label
from voxelgait.physics.voxel.editing import figures
from voxelgait.physics.voxel.voxels import DIRECTIONS
from voxelgait.render.picking import PickMap

SOLIDS = ("box", "ellipsoid", "cylinder")
_HINTS = {
    "add": "Click a face or the floor to add; drag to draw. Shift erases.",
    "paint": "Click or drag to paint. Ctrl picks up what is there.",
    "erase": "Click or drag to erase.",
    "line": "Drag from one end to the other.",
    "solid": "Drag out the base; turn the wheel meanwhile for the depth.",
    "add-fill": "Click a flat face to add a layer to it, or a walled-in floor to fill it.",
    "fill": "Click to reach all the joined voxels of one material.",
}


class GhostTool(Tool):
    """A tool that shows what a click would do."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, kit: Kit) -> None:
        self.kit = kit
        self._ghost: tuple[Array, str] | None = None

    def leave(self) -> None:
        self._ghost = None
        self.kit.view.set_overlay("ghost")
        self.kit.view.set_labels("ghost")

    def show_ghost(self, cells: Array, colour: str, measured: bool = False) -> None:
        if not len(cells):
            self.leave()
        elif not (self._ghost and self._ghost[1] == colour and np.array_equal(self._ghost[0], cells)):
            self._ghost, edge = (cells, colour), self.kit.scene.voxel_size
            self.kit.view.set_overlay("ghost", aiming.ghost(cells, edge, colour))
            size = " × ".join(map(str, np.ptp(cells, axis=0) + 1))
            self.kit.view.set_labels("ghost", *[Label(size, (cells.max(0) + 1) * edge)] * measured)


class Brush(GhostTool):
    """A gesture aims at the body as it was at the press, so a stroke neither piles up nor digs in."""

    def __init__(self, kit: Kit, mode: str) -> None:
        super().__init__(kit)
        self._mode = mode
        self._gesture: _Gesture | None = None

    @property
    def hint(self) -> str:  # type: ignore[override]
        figure = self.kit.choices.figure
        name = {"free": self._mode, "line": "line", "fill": "add-fill" if self._mode == "add" else "fill"}
        return _HINTS[name.get(figure, "solid")]

    def activate(self) -> None:
        self.kit.choose(mode=self._mode)
        if self._mode == "paint" and self.kit.choices.paints != "material":
            self.kit.bench.run.set_field(self.kit.choices.paints)

    def hover(self, pointer: Pointer) -> None:
        gesture = None if pointer.control else self._begin(pointer)
        if gesture:
            self.show_ghost(gesture.stroke.covered(gesture.figure(preview=True)), gesture.stroke.colour)
        else:
            self.leave()

    def press(self, pointer: Pointer) -> bool:
        self._gesture = None if pointer.control else self._begin(pointer)
        if self._gesture:
            self._update()
        return self._gesture is not None

    def click(self, pointer: Pointer) -> bool:
        if pointer.control:
            pick_up(self.kit, pointer)
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._gesture and self.kit.choices.figure != "fill" and self._gesture.move_to(pointer):
            self._update()

    def wheel(self, pointer: Pointer, notches: int) -> None:
        if self._gesture and self.kit.choices.figure in SOLIDS:
            now = np.ptp(self._gesture.figure()[:, self._gesture.start.axis]) + 1
            self._gesture.depth = max(int(now) + notches, 1)
            self._update()

    def release(self, pointer: Pointer) -> None:
        gesture, self._gesture = self._gesture, None
        self.leave()
        if gesture and self.kit.choices.figure not in ("free", "fill"):
            gesture.stroke.lay(gesture.figure())

    def cancel(self) -> None:
        gesture, self._gesture = self._gesture, None
        self.leave()
        if gesture:
            gesture.stroke.cancel()

    def _begin(self, pointer: Pointer) -> "_Gesture | None":
        mode = "erase" if pointer.shift else self._mode
        spot = aiming.aim(self.kit, pointer) if self.kit.at_rest else None
        if spot is None or not (spot.on_body or mode == "add"):
            return None
        return _Gesture(self.kit, mode, spot, pointer)

    def _update(self) -> None:
        assert self._gesture
        stroke, cells = self._gesture.stroke, self._gesture.figure()
        if self.kit.choices.figure in ("free", "fill"):
            self.leave()
            stroke.lay(cells)
        else:
            self.show_ghost(stroke.covered(cells), stroke.colour, measured=True)


class _Gesture:
    def __init__(self, kit: Kit, mode: str, start: Spot, pointer: Pointer) -> None:
        self.stroke = Stroke(kit, mode, aiming.body_of(kit.scene.voxels, start))
        self.start, self.depth = start, kit.choices.depth
        self._kit, self._adds = kit, mode == "add"
        self._picks: PickMap | None = kit.view.pick_map()
        self._position = pointer.position
        self._first = self._last = self._target(start)
        self._recent = self._first[None]  # what a free stroke has passed over since the last move

    def move_to(self, pointer: Pointer) -> bool:
        """Whether that reached another cell."""
        figure, before, self._position = self._kit.choices.figure, self._position, pointer.position
        if figure == "free" and not self._adds:
            steps = int((pointer.position - before).manhattanLength()) // 2 + 1
            spots = (
                self._on_body(before + (pointer.position - before) * (n / steps)) for n in range(1, steps + 1)
            )
            self._recent = np.array([spot.cell for spot in spots if spot], int).reshape(-1, 3)
            return bool(len(self._recent))
        # What is being added stays in the plane where it began, except for a line, which may join two faces.
        spot = self._on_body(pointer.position) if figure == "line" or not self._adds else None
        if spot is None and (cell := aiming.in_plane(self._kit, pointer.ray, self.start)) is not None:
            spot = self.start._replace(cell=cell)
        if spot is None or (self._target(spot) == self._last).all():
            return False
        self._recent, self._last = figures.line(self._last, self._target(spot)), self._target(spot)
        return True

    def figure(self, preview: bool = False) -> Array:
        choices = self._kit.choices
        try:
            if choices.figure in SOLIDS:
                way = DIRECTIONS[self.start.face] * (1 if self._adds else -1)
                return dragged_figure(choices.figure, self._first, self._last, way, self.depth)
            if choices.figure == "fill":
                return (
                    self._first[None] if preview and len(self.stroke.before.voxels) > 5000 else self._flood()
                )
        except SceneError as fault:
            self._kit.bench.warn(str(fault))
            return self._first[None]
        cells = figures.line(self._first, self._last) if choices.figure == "line" else self._recent
        return figures.thickened(cells, choices.size)

    def _flood(self) -> Array:
        voxels, start = self.stroke.before.voxels, self.start
        if not start.on_body:
            return figures.enclosed(voxels, start.outside, start.axis)
        if self._adds:
            return figures.flat_face(voxels, start.cell, start.face) + DIRECTIONS[start.face]
        return same_material(self._kit, start.cell)

    def _target(self, spot: Spot) -> Array:
        return spot.outside if self._adds else spot.cell

    def _on_body(self, position: QPointF) -> Spot | None:
        hit = self._picks.at(position.x(), position.y()) if self._picks else None
        return aiming.on_body(self.stroke.before.voxels, hit)


class Eyedropper(Tool):
    cursor = Qt.CursorShape.PointingHandCursor
    hint = "Click a voxel to take its material, channel, phase and stiffness."

    def __init__(self, kit: Kit) -> None:
        self._kit = kit

    def click(self, pointer: Pointer) -> bool:
        if pick_up(self._kit, pointer):
            self._kit.tool_wanted.emit("Add" if self._kit.choices.mode == "add" else "Paint")
        return True


def pick_up(kit: Kit, pointer: Pointer) -> bool:
    spot = aiming.on_body(kit.scene.voxels, pointer.hit)
    return spot is not None and take_values(kit, spot.cell)


def take_values(kit: Kit, cell: Array) -> bool:
    """Load the brush with what a voxel has, if there is one."""
    scene, voxels = kit.scene, kit.scene.voxels
    [row] = voxels.find(cell)
    if row < 0 or (key := voxels.material[row]) not in scene.materials:
        return False
    phase = float(voxels.layer("phase", 0)[row])
    modulus = float(voxels.layer("modulus", scene.materials[key].initial_modulus)[row])
    kit.choose(material=key, pattern="", channel=scene.wiring()[row], phase=phase, modulus=modulus)
    kit.bench.select(f"materials.{key}")
    return True


def same_material(kit: Kit, cell: Array, axis: int | None = None) -> Array:
    """The voxels in view that are joined to one and of its material; with an axis, only within its layer."""
    voxels = kit.scene.voxels
    [row] = voxels.find(cell)
    allowed = voxels.material.mask(voxels.material[row]) & kit.choices.shown(voxels.cells)
    return figures.flood(
        voxels, cell, allowed if axis is None else allowed & (voxels.cells[:, axis] == cell[axis])
    )
