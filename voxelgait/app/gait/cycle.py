"""One period of a gait, with a bar or a wave for each channel that can be dragged."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF

from voxelgait.app.gait.rows import Rows
from voxelgait.app.widgets.form import entry_title
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.render.colours import category_colour

GRIP_PIXELS = 6
SNAP, FINE_SNAP = 0.01, 0.001  # in cycles


@dataclass(frozen=True, eq=False)
class Drag:
    key: str
    channel: Channel  # as it was when the drag began
    grip: str  # "start", "end" or "body"
    began_at: float  # in cycles


class Cycle(Rows):
    """Drag a bar to change its phase, and either end to change its duty."""

    chosen = Signal(str)
    edited = Signal(str, object, object)  # the channel's key, its new values, and what merges one gesture

    def __init__(self) -> None:
        super().__init__()
        self.gait = Gait()
        self.selected = ""
        self._drag: Drag | None = None

    def show_gait(self, gait: Gait, selected: str) -> None:
        self.gait, self.selected = gait, selected
        self.set_row_count(len(gait.channels))

    def point_of(self, key: str, cycles: float) -> QPointF:
        """Where a channel's row meets a time in the period."""
        return QPointF(self.x_of(cycles), self.track_of(list(self.gait.channels).index(key)).center().y())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (key := self._key_at(event.position())):
            self.chosen.emit(key)
            if grip := self._grip_at(event.position()):
                self._drag = Drag(key, self.gait.channels[key], grip, self.share_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag, shape = self._drag, Qt.CursorShape
        if drag is None:
            cursors = {"": shape.ArrowCursor, "body": shape.OpenHandCursor}
            self.setCursor(cursors.get(self._grip_at(event.position()), shape.SizeHorCursor))
        elif drag.key in self.gait.channels:
            snap = FINE_SNAP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else SNAP
            shift = round((self.share_at(event.position().x()) - drag.began_at) / snap) * snap
            self._move(drag.key, drag.channel, drag.grip, shift, drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, key = list(self.gait.channels), Qt.Key(event.key())
        across = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key)
        down = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key)
        if across and self.selected in keys:
            grip = "end" if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else "body"
            self._move(
                self.selected, self.gait.channels[self.selected], grip, across * SNAP, (self.selected, grip)
            )
        elif down and keys:
            self.chosen.emit(
                keys[(keys.index(self.selected) + down) % len(keys) if self.selected in keys else 0]
            )
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (key, channel) in enumerate(self.gait.channels.items()):
                if self.is_exposed(index, event):
                    self._paint_channel(painter, index, key, channel)
            times = {n / 8: "" if n % 2 else f"{self.gait.period * n / 8:.4g} s" for n in range(9)}
            self.paint_ruler(painter, times)

    def _move(self, key: str, channel: Channel, grip: str, shift: float, gesture: object) -> None:
        phase, duty = channel.phase, channel.duty
        if grip == "body":
            phase += shift
        elif channel.shape == "valve":
            duty = min(max(duty + (shift if grip == "end" else -shift), 0.0), 1.0)
            phase += 0 if grip == "end" else channel.duty - duty
        values = {"phase": round(phase % 1, 6) % 1, "duty": round(duty, 6)}
        if any(getattr(self.gait.channels[key], name) != value for name, value in values.items()):
            self.edited.emit(key, values, gesture)

    def _paint_channel(self, painter: QPainter, index: int, key: str, channel: Channel) -> None:
        track, is_valve = self.track_of(index), channel.shape == "valve"
        size = f"duty {channel.duty:.2f}" if is_valve else f"peak {channel.amplitude:.3g}"
        values = f"phase {channel.phase % 1:.2f}   {'has a timeline' if channel.timeline else size}"
        self.paint_row(painter, index, entry_title(key, channel), values, key == self.selected, key)
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setOpacity(0.45 if channel.timeline else 1)
        painter.setClipRect(track, Qt.ClipOperation.IntersectClip)
        ink = QColor(category_colour(index))
        (self._paint_bar if is_valve else self._paint_wave)(painter, track, channel, ink)
        painter.restore()

    def _paint_bar(self, painter: QPainter, track: QRectF, channel: Channel, ink: QColor) -> None:
        for start in (channel.phase % 1, channel.phase % 1 - 1):  # a bar that wraps is drawn twice
            bar = QRectF(self.x_of(start), track.top(), max(channel.duty * track.width(), 2), track.height())
            painter.setBrush(ink)
            painter.drawRoundedRect(bar, 3, 3)
            painter.setBrush(QColor(255, 255, 255, 170))
            for x in (bar.left() + 3, bar.right() - 5) if bar.width() > 16 else ():
                painter.drawRect(QRectF(x, bar.center().y() - bar.height() / 4, 2, bar.height() / 2))

    def _paint_wave(self, painter: QPainter, track: QRectF, channel: Channel, ink: QColor) -> None:
        cycles = np.linspace(0, 1, 97)
        reach = max(
            abs(each.offset) + abs(each.amplitude)
            for each in self.gait.channels.values()
            if each.shape == "sine"
        )
        heights = track.center().y() - channel.level(cycles) / (reach or 1) * (track.height() / 2 - 1)
        wave = [QPointF(self.x_of(turn), y) for turn, y in zip(cycles, heights, strict=True)]
        painter.setBrush(QColor(ink.red(), ink.green(), ink.blue(), 90))
        painter.drawPolygon(
            QPolygonF(
                [QPointF(track.left(), track.center().y()), *wave, QPointF(track.right(), track.center().y())]
            )
        )
        painter.setPen(QPen(ink, 1.5))
        painter.drawPolyline(QPolygonF(wave))

    def _key_at(self, point: QPointF) -> str:
        row = self.row_at(point)
        return "" if row is None else list(self.gait.channels)[row]

    def _grip_at(self, point: QPointF) -> str:
        key, at, near = (
            self._key_at(point),
            self.share_at(point.x()),
            GRIP_PIXELS / (self.x_of(1) - self.x_of(0)),
        )
        if not key or not -near <= at <= 1 + near:
            return ""
        channel = self.gait.channels[key]
        ends = (
            {"end": channel.phase + channel.duty, "start": channel.phase} if channel.shape == "valve" else {}
        )
        return next(
            (grip for grip, place in ends.items() if abs((at - place + 0.5) % 1 - 0.5) <= near), "body"
        )
