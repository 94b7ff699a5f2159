"""Named rows under a ruler, with a playhead: what the Gait tab's two views share."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from voxelgait.app.theme import theme
from voxelgait.render.colours import BADGE_INK, category_colour

NAME_WIDTH, RULER_HEIGHT, BADGE = 116, 18, 19
Align = Qt.AlignmentFlag


class Rows(QWidget):
    """A place along a row is a share of its length, from 0 to 1."""

    value_width, lowest_row, highest_row = 190, 14, 44  # in pixels

    def __init__(self) -> None:
        super().__init__()
        self.playhead: float | None = None
        self._count = 0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_row_count(self, count: int) -> None:
        self._count = count
        self.setMinimumHeight(RULER_HEIGHT + self.lowest_row * count)
        self.update()

    def show_playhead(self, share: float | None) -> None:
        for place in (self.playhead, share):
            if place is not None:
                self.update(round(self.x_of(place)) - 2, 0, 5, self.height())
        self.playhead = share

    def x_of(self, share: float) -> float:
        return NAME_WIDTH + share * max(self.width() - NAME_WIDTH - self.value_width, 40)

    def share_at(self, x: float) -> float:
        return (x - self.x_of(0)) / (self.x_of(1) - self.x_of(0))

    def row_at(self, point: QPointF) -> int | None:
        row = int((point.y() - RULER_HEIGHT) // self._row_height())
        return row if 0 <= row < self._count else None

    def track_of(self, row: int) -> QRectF:
        """The part of a row between its name and its values."""
        height = self._row_height()
        return QRectF(self.x_of(0), RULER_HEIGHT + row * height + 2, self.x_of(1) - self.x_of(0), height - 4)

    def is_exposed(self, row: int, event: QPaintEvent) -> bool:
        return self.track_of(row).adjusted(-NAME_WIDTH, -2, self.value_width, 2).intersects(event.rect())

    def paint_row(
        self, painter: QPainter, row: int, name: str, values: str, selected: bool, channel: str = ""
    ) -> None:
        """All but what lies on its track. A channel's key goes on a badge, as it does on its cubes."""
        colours, track = theme.colours, self.track_of(row)
        painter.setPen(Qt.PenStyle.NoPen)
        if selected:
            painter.setBrush(QColor(colours.selected))
            painter.drawRoundedRect(track.adjusted(-NAME_WIDTH, -1.5, self.value_width, 1.5), 4, 4)
        painter.setBrush(QColor(colours.field if theme.dark else colours.window))
        painter.drawRoundedRect(track, 3, 3)
        top, height = track.top() - 2, track.height() + 4
        left = 6.0
        if channel:
            side = min(height - 1, BADGE)
            badge = QRectF(3 + (BADGE - side) / 2, track.center().y() - side / 2, side, side)
            painter.setBrush(QColor(category_colour(row)))
            painter.drawEllipse(badge)
            painter.setPen(QColor(BADGE_INK))
            painter.drawText(badge.adjusted(-4, -4, 4, 4), Align.AlignCenter, channel[:2])
            left += BADGE + 2
        painter.setPen(QColor(colours.text))
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(NAME_WIDTH - left - 6))
        painter.drawText(QRectF(left, top, NAME_WIDTH, height), Align.AlignVCenter, name)
        painter.setPen(QColor(colours.muted))
        painter.drawText(
            QRectF(track.right() + 12, top, self.value_width, height), Align.AlignVCenter, values
        )

    def paint_ruler(self, painter: QPainter, ticks: Mapping[float, str]) -> None:
        """A line at each place, under its text; and the playhead."""
        line, bottom = QColor(theme.colours.muted), RULER_HEIGHT + self._count * self._row_height()
        line.setAlpha(36)
        for share, text in ticks.items():
            x = round(self.x_of(share)) + 0.5
            painter.setPen(line)
            painter.drawLine(QPointF(x, RULER_HEIGHT - 2), QPointF(x, bottom))
            painter.setPen(QColor(theme.colours.muted))
            painter.drawText(QRectF(x - 50, 0, 100, RULER_HEIGHT - 2), Align.AlignCenter, text)
        if self.playhead is not None:
            x = self.x_of(self.playhead)
            painter.setPen(QPen(QColor(theme.colours.text), 1.5))
            painter.drawLine(QPointF(x, RULER_HEIGHT - 3), QPointF(x, bottom))

    def _row_height(self) -> float:
        even = (self.height() - RULER_HEIGHT) // max(self._count, 1)
        return min(max(even, self.lowest_row), self.highest_row)
