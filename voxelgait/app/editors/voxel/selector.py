"""The tool that selects voxels and drags them about."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.aiming import Spot
from voxelgait.app.editors.voxel.handles import Grip, Handles, handle_axis
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.viewport import Pointer, Tool
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import figures
from voxelgait.physics.voxel.voxels import Voxels

SELECTS = {
    "part": "Module or voxel",
    "voxel": "Voxel",
    "face": "Flat face",
    "material": "Material",
    "piece": "Joined piece",
    "body": "Body",
}
Key = Qt.Key


class Selector(Tool):
    hint = "Click, or drag a rectangle; Shift adds, Ctrl removes. Drag the selection, or use the arrow keys."

    def __init__(self, kit: Kit, selection: Selection) -> None:
        self._kit, self._selection = kit, selection
        self._active = False
        self._handles = Handles(kit.view, "handles")
        self._band: aiming.Band | None = None
        self._drag: _Drag | None = None
        selection.changed.connect(self._draw_handles)
        kit.shown_changed.connect(self._draw_handles)

    def activate(self) -> None:
        self._active = True
        self._draw_handles()

    def deactivate(self) -> None:
        self._active = False
        self._draw_handles()

    def hover(self, pointer: Pointer) -> None:
        self._handles.follow_zoom()

    def press(self, pointer: Pointer) -> bool:
        axis, spot = handle_axis(pointer), aiming.on_body(self._kit.scene.voxels, pointer.hit)
        if not self._kit.at_rest or (axis is None and aiming.is_on_marker(self._kit.scene, pointer)):
            return False
        if axis is not None:
            self._drag = _Drag(self._kit, self._selection, Grip(pointer, axis, along=True))
        elif spot and self._selection.holds(spot.cell) and not (pointer.shift or pointer.control):
            self._drag = _Drag(self._kit, self._selection, Grip(pointer, spot.axis, along=False))
        else:
            self._band = aiming.Band(self._kit, pointer.position)
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._drag:
            self._drag.follow(pointer)
        elif self._band:
            self._band.stretch(pointer.position)

    def release(self, pointer: Pointer) -> None:
        band, drag, self._band, self._drag = self._band, self._drag, None, None
        if drag and (drag.has_moved or drag.grip.along):
            return
        if band and band.dragged:
            cells = band.cells()
            band.close()
        else:
            spot = aiming.on_body(self._kit.scene.voxels, pointer.hit)
            cells = (
                part_at(self._kit.scene.voxels, spot, self._kit.choices.selects) if spot else figures.NO_CELLS
            )
            self._kit.bench.pick(pointer.hit.pick_id if pointer.hit and spot else None)
        selection = self._selection
        (selection.add if pointer.shift else selection.subtract if pointer.control else selection.set)(cells)

    def cancel(self) -> None:
        if self._band:
            self._band.close()
        if self._drag:
            self._drag.shift_to(np.zeros(3, int))
        self._band = self._drag = None

    def key(self, event: QKeyEvent) -> bool:
        """The arrow keys move the selection over the floor, as it lies on the screen."""
        if self._drag or self._band or not len(self._selection.cells):
            return False
        across = self._kit.view.camera.axes[0]
        right = np.where(np.arange(3) == np.abs(across[:2]).argmax(), np.sign(across), 0).astype(int)
        up = np.array([0, 0, 1])
        away = np.cross(up, right)
        steps = {Key.Key_Right: right, Key.Key_Left: -right, Key.Key_Up: away, Key.Key_Down: -away}
        step = (steps | {Key.Key_PageUp: up, Key.Key_PageDown: -up}).get(Key(event.key()))
        if step is not None:
            self._selection.move(step)
        elif event.key() == Key.Key_R:
            self._selection.turn(0 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 2)
        elif event.key() == Key.Key_Escape:
            self._selection.clear()
        else:
            return False
        return True

    def _draw_handles(self) -> None:
        cells, edge = self._selection.cells, self._kit.scene.voxel_size
        shown = self._active and self._kit.at_rest and len(cells)
        self._handles.show((cells.min(0) * edge, (cells.max(0) + 1) * edge) if shown else None)


def part_at(voxels: Voxels, spot: Spot, selects: str) -> Array:
    """The cells that a click on a spot means, by one of SELECTS."""
    [row] = voxels.find(spot.cell)
    if selects == "part" and voxels.module[row]:
        return voxels.cells[voxels.module.mask(voxels.module[row])]
    if selects in ("material", "body"):
        labels = getattr(voxels, selects)
        return voxels.cells[labels.mask(labels[row])]
    if selects == "piece":
        return voxels.cells[voxels.pieces == voxels.pieces[row]]
    return figures.flat_face(voxels, spot.cell, spot.face) if selects == "face" else spot.cell[None]


class _Drag:
    def __init__(self, kit: Kit, selection: Selection, grip: Grip) -> None:
        self._kit, self._selection, self.grip = kit, selection, grip
        self._shift = np.zeros(3, int)
        self.has_moved = False

    def follow(self, pointer: Pointer) -> None:
        if (offset := self.grip.offset(pointer)) is not None:
            self.shift_to(np.rint(offset / self._kit.scene.voxel_size).astype(int))

    def shift_to(self, shift: Array) -> None:
        if (step := shift - self._shift).any():
            self._shift, self.has_moved = shift, True
            self._selection.move(step, merge=self)
