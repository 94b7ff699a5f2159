"""The best arrangements of cubes, as pictures that play when clicked."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from voxelgait.io.build_sheets import EDGE_INK, cube_faces
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.run import Run
from voxelgait.physics.voxel.scene import VoxelScene

_PICTURE, _MARGIN = QSize(112, 64), 2


class Gallery(QListWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._robots: list[Candidate] = []
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setIconSize(_PICTURE)
        self.setAccessibleName("The best arrangements")
        self.itemClicked.connect(lambda item: self.chosen.emit(self._robots[self.row(item)]))

    def show_run(self, run: Run, chosen: Candidate | None) -> None:
        if run.gallery != self._robots:
            self._robots = run.gallery
            self.clear()
            for robot in run.gallery:
                scene = run.scene_of(robot)
                assert isinstance(scene, VoxelScene)
                self.addItem(QListWidgetItem(QIcon(self._picture(scene)), ""))
        for row, robot in enumerate(run.gallery):  # the final check comes after the last generation
            self.item(row).setText(run.standing(robot))
        self.setCurrentRow(self._robots.index(chosen) if chosen in self._robots else -1)

    def _picture(self, scene: VoxelScene) -> QPixmap:
        faces, picture = list(cube_faces(scene)), QPixmap(_PICTURE * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(Qt.GlobalColor.transparent)
        points, room = np.concatenate([corners for corners, *_ in faces]), np.array(_PICTURE.toTuple())
        scale = ((room - 2 * _MARGIN) / np.ptp(points, axis=0)).min() * np.array([1, -1])
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(EDGE_INK))
            for corners, shade, _ in faces:
                drawn = (corners - (points.min(0) + points.max(0)) / 2) * scale + room / 2
                painter.setBrush(QColor(shade))
                painter.drawPolygon([QPointF(x, y) for x, y in drawn.tolist()])
        return picture
