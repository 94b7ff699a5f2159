"""The tool that places obstacles and terrain, and drags them about."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.brushes import GhostTool
from voxelgait.app.editors.voxel.handles import Grip, Handles, handle_axis
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.viewport import Pointer
from voxelgait.physics.frame import Array, Lines
from voxelgait.physics.voxel import drawing
from voxelgait.physics.voxel.editing import scenery
from voxelgait.physics.voxel.scene import VoxelScene

SNAP, FINE_SNAP = 0.5, 0.05  # in voxel edges
GROWTH_PER_NOTCH = 1.15
TURN = np.radians(15)


@dataclass(eq=False)
class _Drag:
    before: VoxelScene
    path: str
    grip: Grip
    shift: Array = field(default_factory=lambda: np.zeros(3))
    notches: int = 0
    has_changed: bool = False

    def result(self, _: VoxelScene) -> VoxelScene:
        moved = scenery.move(self.before, self.path, self.shift)
        return scenery.scale(moved, self.path, GROWTH_PER_NOTCH**self.notches)


class SceneryTool(GhostTool):
    hint = "Click the ground to place. Drag to move, and turn the wheel meanwhile to resize. R turns."

    def __init__(self, kit: Kit, selection: Selection) -> None:
        super().__init__(kit)
        self._selection = selection
        self._handles = Handles(kit.view, "scenery handles")
        self._active = False
        self._drag: _Drag | None = None
        kit.shown_changed.connect(self._draw_handles)
        kit.selection_changed.connect(self._draw_handles)

    def activate(self) -> None:
        self._active = True
        self._selection.clear()  # or Del would erase voxels
        self._draw_handles()

    def deactivate(self) -> None:
        self._active = False
        self._draw_handles()

    def hover(self, pointer: Pointer) -> None:
        self._handles.follow_zoom()
        self.leave()
        if (site := self._site(pointer)) is None:
            return
        scene, path = self._added(self.kit.scene, site)
        thing, accent = scene.get(path), self.kit.view.look.theme.highlight
        if path == scenery.TERRAIN:  # the line where it would begin
            across = np.array([(0, thing.width / 2, 0)])
            line = Lines(starts=site - across, ends=site + across, colours=aiming.tinted(accent, 1))
            self.kit.view.set_overlay("ghost", line)
        else:
            self.kit.view.set_overlay("ghost", drawing.obstacle_shape(thing, f"{accent}96"))

    def press(self, pointer: Pointer) -> bool:
        axis = handle_axis(pointer)
        path = self._selected() if axis is not None else aiming.scenery_under(self.kit.scene, pointer)
        # Terrain fills the view, so while obstacles are being placed on it a drag still orbits.
        passed_over = (
            axis is None and path == scenery.TERRAIN and self.kit.choices.scenery in scenery.OBSTACLES
        )
        if not (self.kit.at_rest and path) or passed_over:
            return False
        grip = Grip(pointer, 2 if axis is None else axis, along=axis is not None or pointer.shift)
        self._drag = _Drag(self.kit.scene, path, grip)
        self.leave()
        self.kit.bench.select(path)
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._drag and (offset := self._drag.grip.offset(pointer)) is not None:
            shift = self._snapped(offset, pointer)
            if (shift != self._drag.shift).any():
                self._drag.shift = shift
                self._apply(self._drag)

    def wheel(self, pointer: Pointer, notches: int) -> None:
        if self._drag:
            self._drag.notches += notches
            self._apply(self._drag)

    def release(self, pointer: Pointer) -> None:
        drag, self._drag = self._drag, None
        if drag and not (drag.has_changed or drag.grip.along):
            self.click(pointer)

    def cancel(self) -> None:
        drag, self._drag = self._drag, None
        if drag:
            self.kit.bench.change(drag.before, "", merge=drag)

    def click(self, pointer: Pointer) -> bool:
        if (site := self._site(pointer)) is None:
            return bool(aiming.scenery_under(self.kit.scene, pointer))
        self.leave()
        self.kit.create(f"Add {self.kit.choices.scenery}", lambda scene: self._added(scene, site))
        return True

    def key(self, event: QKeyEvent) -> bool:
        bench, path = self.kit.bench, self._selected()
        if self._drag or not path:
            return False
        if event.key() == Qt.Key.Key_Delete and path == scenery.TERRAIN:
            bench.set({path: None}, "Delete terrain")
        elif event.key() == Qt.Key.Key_Delete:
            bench.remove(path)
        elif event.key() == Qt.Key.Key_R and path != scenery.TERRAIN:
            angle = f"{path}.rotation.{'y' if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 'z'}"
            turns = round(bench.scene.get(angle) / TURN) + 1
            bench.set({angle: float(turns % round(2 * np.pi / TURN) * TURN)}, "Turn obstacle")
        else:
            return False
        return True

    def _added(self, scene: VoxelScene, site: Array) -> tuple[VoxelScene, str]:
        return scenery.add(scene, self.kit.choices.scenery, site, self.kit.choices.object_size)

    def _apply(self, drag: _Drag) -> None:
        drag.has_changed = True
        self.kit.edit(f"Move {drag.path.rpartition('.')[2]}", drag.result, merge=drag)

    def _site(self, pointer: Pointer) -> Array | None:
        """The point of the ground under the mouse, unless a click there would only select something."""
        kit, camera = self.kit, self.kit.view.camera
        point = pointer.hit.point if pointer.hit else pointer.ray.meets_plane()
        terrain = kit.scene.world.terrain
        if pointer.hit and aiming.scenery_under(kit.scene, pointer) != scenery.TERRAIN:
            return None
        if not kit.at_rest or point is None or (terrain and terrain.shape == kit.choices.scenery):
            return None
        if np.linalg.norm(point - camera.target) > aiming.REACH * camera.distance:
            return None
        place = self._snapped(point[:2], pointer)
        return np.append(place, scenery.ground_height(kit.scene, place))

    def _snapped(self, lengths: Array, pointer: Pointer) -> Array:
        snap = (FINE_SNAP if pointer.control else SNAP) * self.kit.scene.voxel_size
        return np.rint(lengths / snap) * snap

    def _selected(self) -> str:
        return aiming.selected_scenery(self.kit)

    def _draw_handles(self) -> None:
        path = self._selected() if self._active and self.kit.at_rest else ""
        self._handles.show(scenery.bounds(self.kit.scene, path) if path else None)
