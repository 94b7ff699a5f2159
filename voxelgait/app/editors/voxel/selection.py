"""The selected voxels, and what can be done to them."""

import json
from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.stroke import Stroke
from voxelgait.errors import FileError
from voxelgait.io.files import parse_json
from voxelgait.io.scene_file import scene_from_data, scene_to_data
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import figures, placing, strokes
from voxelgait.physics.voxel.editing.placing import Placement
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.render.camera import box_corners
from voxelgait.render.outlines import box_outline

CLIPBOARD_TYPE = "application/x-voxelgait-voxels"
REMEMBERED = 50


class _Lift(NamedTuple):
    """Where voxels were before a series of moves. Each starts from here, so what they cross survives."""

    scene: VoxelScene
    cells: Array
    placement: Placement
    result: VoxelScene


class Selection(QObject):
    changed = Signal()

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._kit = kit
        self.cells = figures.NO_CELLS
        self._lift: _Lift | None = None
        self._history: deque[tuple[VoxelScene, Array]] = deque(maxlen=REMEMBERED)  # for undo and redo
        kit.bench.opened.connect(self._forget)
        kit.scene_changed.connect(self._follow_scene)
        kit.shown_changed.connect(self._draw)
        kit.changed.connect(self._draw)

    def holds(self, cell: Array) -> bool:
        return bool((self.cells == cell).all(1).any())

    def set(self, cells: Array) -> None:
        self._lift = None
        self._history = deque(
            (entry for entry in self._history if entry[0] is not self._kit.scene), REMEMBERED
        )
        self._take(cells)

    def add(self, cells: Array) -> None:
        self.set(np.concatenate([self.cells, cells]))

    def subtract(self, cells: Array) -> None:
        self.set(Voxels(self.cells).without(cells).cells)

    def clear(self) -> None:
        self.set(figures.NO_CELLS)

    def select_all(self) -> None:
        cells = self._kit.scene.voxels.cells
        self.set(cells[self._kit.choices.shown(cells)])

    def invert(self) -> None:
        self.set(self._kit.scene.voxels.without(self.cells).cells)

    def move(self, shift: Array, merge: Hashable = None) -> None:
        self._place("Move voxels", Placement.moving(shift), merge)

    def turn(self, axis: int) -> None:
        if len(self.cells):
            self._place("Turn voxels", Placement.turning(self.cells, axis))

    def flip(self, axis: int) -> None:
        if len(self.cells):
            self._place("Flip voxels", Placement.flipping(self.cells, axis))

    def paint(self) -> None:
        Stroke(self._kit, "paint").apply(self.cells)

    def delete(self) -> None:
        self._history.append((self._kit.scene, self.cells))
        self._kit.edit("Delete voxels", lambda scene: strokes.erase(scene, self.cells))

    def copy(self) -> None:
        """To the system's clipboard, so that another window can take them."""
        if len(self.cells):
            data = QMimeData()
            data.setData(
                CLIPBOARD_TYPE, json.dumps(scene_to_data(placing.copy(self._kit.scene, self.cells))).encode()
            )
            QGuiApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        text = bytes(data.data(CLIPBOARD_TYPE).data()).decode(errors="replace") if data else ""
        try:
            clip = scene_from_data(parse_json(text, "The clipboard"), "The clipboard") if text else None
        except FileError as fault:
            self._kit.bench.warn(str(fault))
            return
        if isinstance(clip, VoxelScene) and len(clip.voxels):
            self.insert(clip, "Paste voxels")
        else:
            self._kit.bench.warn("The clipboard holds no voxels.")

    def duplicate(self) -> None:
        if len(self.cells):
            self.insert(placing.copy(self._kit.scene, self.cells), "Duplicate voxels")

    def insert(self, clip: VoxelScene, label: str) -> None:
        """Beside the body, selected, and ready to be dragged into place."""
        at = placing.beside(self._kit.scene, clip.voxels)
        if self._kit.edit(label, lambda scene: placing.paste(scene, clip, at)):
            self.set(placing.cells_at(clip.voxels, at))
            self._kit.tool_wanted.emit("Select voxels")
            view = self._kit.view
            corners = box_corners(self.cells.min(0), self.cells.max(0) + 1) * self._kit.scene.voxel_size
            seen = view.camera.project(corners, (view.width(), view.height())) / (view.width(), view.height())
            if len(self.cells) == len(self._kit.scene.voxels) or not ((seen > 0) & (seen < 1)).all():
                view.fit()

    def _place(self, label: str, step: Placement, merge: Hashable = None) -> None:
        kit, lift = self._kit, self._lift
        if not len(self.cells):
            return
        if lift is None or lift.result is not kit.scene:
            lift = _Lift(kit.scene, self.cells, Placement.moving((0, 0, 0)), kit.scene)
            self._history.append((kit.scene, self.cells))
        placement = lift.placement.then(step)

        def change(_: VoxelScene) -> VoxelScene:
            result = placing.place(lift.scene, lift.cells, placement)
            self._lift = lift._replace(placement=placement, result=result)
            self._history.append((result, placement.of(lift.cells)))
            return result

        kit.edit(label, change, merge)

    def _follow_scene(self) -> None:
        known = (cells for scene, cells in reversed(self._history) if scene is self._kit.scene)
        if len(cells := next(known, self.cells)):
            self._take(cells)

    def _forget(self) -> None:
        self._history.clear()
        self.clear()

    def _take(self, cells: Array) -> None:
        self.cells = self._kit.scene.voxels.cells[strokes.rows_of(self._kit.scene, cells)]
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        kit = self._kit
        cells, edge, colour = (
            self.cells[kit.choices.shown(self.cells)],
            kit.scene.voxel_size,
            kit.view.look.theme.highlight,
        )
        if not (kit.at_rest and len(cells)):
            kit.view.set_overlay("voxel selection")
            return
        box = box_outline(cells.min(0) * edge, (cells.max(0) + 1) * edge, colour)
        alpha = 1 if kit.bench.run.frame.legend else 130  # over a field, only its edges are drawn
        kit.view.set_overlay("voxel selection", aiming.ghost(cells, edge, colour, alpha), box)
