"""Shows a picture before it is saved."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from voxelgait.app.theme import theme
from voxelgait.physics.frame import Array

SIZE = 600, 420
SQUARE = 8  # pixels, of the chequers behind what is transparent
SMALLEST_BOX = 24  # pixels; less is a click


class Preview(QWidget):
    """If `selects` is set, a box can be dragged over the picture."""

    selected = Signal(object)  # left, top, right and bottom, as fractions of the picture

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.selects = False
        self._message = "Drawing…"
        self._drag: list[QPointF] = []
        self.setMinimumSize(*SIZE)

    def show_pixels(self, pixels: Array) -> None:
        """(height, width, 3 or 4) uint8"""
        height, width, depth = pixels.shape
        layout = QImage.Format.Format_RGBA8888 if depth == 4 else QImage.Format.Format_RGB888
        packed = np.ascontiguousarray(pixels)
        self.image = QImage(packed.data, width, height, width * depth, layout).copy()
        self.update()

    def show_fault(self, fault: Exception) -> None:
        self.image, self._message = QImage(), str(fault)
        self.update()

    def place(self) -> QRectF:
        """Where the picture is drawn."""
        size = QSizeF(self.image.size()).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(QPointF(), size)
        place.moveCenter(QRectF(self.rect()).center())
        return place

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._message)
                return
            place = self.place().toRect()
            painter.fillRect(place, _chequers())
            pixels = place.size() * self.devicePixelRatioF()
            painter.drawImage(
                place, self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
            )
            painter.setPen(QColor(theme.colours.border))
            painter.drawRect(place.adjusted(0, 0, -1, -1))
            if self._drag:
                painter.setPen(QPen(QColor(theme.colours.accent), 2, Qt.PenStyle.DashLine))
                painter.drawRect(self._box())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.selects and not self.image.isNull():
            self._drag = [event.position()] * 2

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag[1] = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            return
        place = self.place()
        box = self._box().translated(-place.topLeft())
        self._drag = []
        self.update()
        if min(box.width(), box.height()) >= SMALLEST_BOX:
            edges = np.array([box.left(), box.top(), box.right(), box.bottom()])
            self.selected.emit(tuple(edges / np.tile([place.width(), place.height()], 2)))

    def _box(self) -> QRectF:
        return QRectF(self._drag[0], self._drag[1]).normalized().intersected(self.place())


def _chequers() -> QBrush:
    tile = QPixmap(2 * SQUARE, 2 * SQUARE)
    tile.fill(QColor("#ffffff"))
    with QPainter(tile) as painter:
        for corner in (0, SQUARE):
            painter.fillRect(corner, corner, SQUARE, SQUARE, QColor("#d9d9d9"))
    return QBrush(tile)
