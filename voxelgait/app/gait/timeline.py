"""A whole run, with a row of timed points for each channel and each loaded region."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF

from voxelgait.app.gait.rows import NAME_WIDTH, RULER_HEIGHT, Rows
from voxelgait.app.gait.tracks import Point, Points, Track
from voxelgait.app.theme import theme
from voxelgait.app.viewport.widget import is_deferrable_shortcut

GRIP_PIXELS, RADIUS, INSET = 8, 4, 5
PIXELS_PER_TICK = 90
MOST_DOTS = 500  # more points than this in a row are only drawn as their curve
Button, Key, Modifier = Qt.MouseButton, Qt.Key, Qt.KeyboardModifier


@dataclass(frozen=True, eq=False)
class _Drag:
    track: Track  # as it was when the drag began, so that its row keeps its scale
    index: int
    began_at: QPointF


class Timeline(Rows):
    """A double click adds a point, a drag moves it, and a right click or Del deletes it."""

    chosen = Signal(str)  # a track's path
    point_chosen = Signal()
    edited = Signal(
        str, object, str, object
    )  # a track's path, its points, a label, and what merges a gesture
    scrubbed = Signal(float)

    value_width, lowest_row, highest_row = 120, 34, 72

    def __init__(self) -> None:
        super().__init__()
        self.tracks: list[Track] = []
        self.selected = ""
        self.span = 1.0  # the time at the right end, in seconds
        self._duration = 1.0
        self._index: int | None = None
        self._drag: _Drag | None = None
        self._gesture: object = None
        self._scrubbing = False

    @property
    def track(self) -> Track | None:
        return next((track for track in self.tracks if track.path == self.selected), None)

    @property
    def point(self) -> Point | None:
        """The selected one."""
        points = self.track.points if self.track else ()
        return points[self._index] if self._index is not None and self._index < len(points) else None

    def show_tracks(self, tracks: list[Track], selected: str, duration: float) -> None:
        if selected != self.selected:
            self._index = None
        self.tracks, self.selected, self._duration = tracks, selected, duration
        self._fit_span()
        self.set_row_count(len(tracks))

    def show_time(self, time: float) -> None:
        """The playhead waits at the end while a run goes on past it."""
        self.show_playhead(min(time / self.span, 1) if time else None)

    def point_of(self, path: str, time: float, level: float | None) -> QPointF:
        row = [track.path for track in self.tracks].index(path)
        return QPointF(self.x_of(time / self.span), self._y(row, level))

    def set_point(self, point: Point, gesture: object = None) -> None:
        """In place of the selected one."""
        if self.track and self.point and self._index is not None:
            self._edit(self.track.moved(self._index, point), "Move point", gesture)

    def delete_point(self) -> None:
        if self.track and self.point and (index := self._index) is not None:
            self._index = None
            self._edit(self.track.points[:index] + self.track.points[index + 1 :], "Delete point")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, row = event.position(), self.row_at(event.position())
        if self._drag:
            return
        if at.y() < RULER_HEIGHT and event.button() == Button.LeftButton:
            self._scrubbing = True
            self.mouseMoveEvent(event)
        elif row is not None:
            track, index = self.tracks[row], self._point_at(at)
            self._choose(track, index)
            if index is not None and event.button() == Button.LeftButton:
                self._drag, self._gesture = _Drag(track, index, at), object()
            elif event.button() == Button.RightButton:
                self.delete_point()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at, row = event.position(), self.row_at(event.position())
        is_free = at.x() >= NAME_WIDTH - GRIP_PIXELS and self.share_at(at.x()) <= 1.01
        if (
            event.button() != Button.LeftButton
            or row is None
            or not is_free
            or self._point_at(at) is not None
        ):
            self.mousePressEvent(event)
            return
        points, index = self.tracks[row].added(self._snapped(row, event))
        self._choose(self.tracks[row], index)
        self._gesture = object()  # a drag that follows at once is part of the same step
        self._edit(points, "Add point", self._gesture)
        self._drag = _Drag(self.tracks[row], index, at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, drag, shape = event.position(), self._drag, Qt.CursorShape
        if self._scrubbing:
            self.scrubbed.emit(min(max(self.share_at(at.x()), 0), 1) * self.span)
        elif drag is None:
            self.setCursor(shape.ArrowCursor if self._point_at(at) is None else shape.SizeAllCursor)
        elif self.track and self.point:
            # A value that was typed stays as it is until the mouse moves in its direction.
            (old_time, old_level), moved = drag.track.points[drag.index], at - drag.began_at
            time, level = self._snapped(self.tracks.index(self.track), event)
            keeps_level = old_level is None or abs(moved.y()) < 3
            point = old_time if abs(moved.x()) < 3 else time, old_level if keeps_level else level
            self.set_point(point, self._gesture)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Button.LeftButton:
            self._drag, self._scrubbing = None, False
            self._fit_span()
            self.update()

    def event(self, event: QEvent) -> bool:
        """Here Delete means the point, whatever it means to the editor, and no undo cuts into a drag."""
        is_delete = isinstance(event, QKeyEvent) and event.key() == Key.Key_Delete
        if is_deferrable_shortcut(event) and (self._drag or is_delete):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across = {Key.Key_Left: -1, Key.Key_Right: 1}.get(Key(event.key()))
        if event.key() == Key.Key_Delete and not self._drag:
            self.delete_point()
        elif across and self.point:
            time = round(self.point[0] + across * self._time_step(event), 12)
            self.set_point((time, self.point[1]), (self.selected, self._index))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, track in enumerate(self.tracks):
                if self.is_exposed(row, event):
                    table, _, key = track.path.rpartition(".")
                    chosen, badge = track.path == self.selected, key * (table == "gait.channels")
                    self.paint_row(painter, row, track.title, self._about(row), chosen, badge)
                    self._paint_curve(painter, row, track)
                    self._paint_points(painter, row, track)
            tick = _round_step(self.span * PIXELS_PER_TICK / self.track_of(0).width())
            times = np.arange(int(self.span / tick + 1e-9) + 1) * tick
            self.paint_ruler(painter, {time / self.span: f"{time:.4g} s" for time in times.tolist()})

    def _choose(self, track: Track, index: int | None) -> None:
        self.chosen.emit(track.path)
        self._index = index
        self.point_chosen.emit()
        self.update()

    def _edit(self, points: Points, label: str, gesture: object = None) -> None:
        if self.track and points != self.track.points:
            self.edited.emit(self.selected, points, label, gesture)

    def _fit_span(self) -> None:
        if not self._drag:
            last = max((track.points[-1][0] for track in self.tracks if track.points), default=0)
            self.span = self._duration if last <= self._duration else 1.1 * last

    def _scaled(self, row: int) -> Track:
        track = self.tracks[row]
        return self._drag.track if self._drag and self._drag.track.path == track.path else track

    def _y(self, row: int, level: float | None) -> float:
        (low, high), room = self._scaled(row).limits(), self._room(row)
        share = 0.5 if level is None else min(max((level - low) / (high - low), 0), 1)
        return room.bottom() - share * room.height()

    def _room(self, row: int) -> QRectF:
        return self.track_of(row).adjusted(0, INSET, 0, -INSET)

    def _time_step(self, event: QMouseEvent | QKeyEvent) -> float:
        return _round_step(self.span / (1000 if event.modifiers() & Modifier.ShiftModifier else 100))

    def _snapped(self, row: int, event: QMouseEvent) -> Point:
        track, room, at, step = self._scaled(row), self._room(row), event.position(), self._time_step(event)
        low, high = track.limits()
        level = low + (room.bottom() - at.y()) / room.height() * (high - low)
        time = round(max(self.share_at(at.x()), 0) * self.span / step) * step
        return round(time, 12), track.snapped(level, bool(event.modifiers() & Modifier.ShiftModifier))

    def _point_at(self, at: QPointF) -> int | None:
        if (row := self.row_at(at)) is None or not (points := self.tracks[row].points):
            return None
        times = np.array([time for time, _ in points])
        near = np.flatnonzero(
            np.abs(times / self.span - self.share_at(at.x())) * self.width() < 2 * GRIP_PIXELS
        )
        gaps = {
            i: (self.point_of(self.tracks[row].path, *points[i]) - at).manhattanLength() for i in near[:50]
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return int(nearest) if nearest is not None and gaps[nearest] <= 1.5 * GRIP_PIXELS else None

    def _about(self, row: int) -> str:
        track = self._scaled(row)
        low, high = track.limits()
        if track.is_valve:
            return "empty or inflate"
        return f"share {low:.3g} to {high:.3g}" if track.path.startswith("regions") else f"level ±{high:.2g}"

    def _paint_curve(self, painter: QPainter, row: int, track: Track) -> None:
        """Bold where the points decide, and faint where the wave or the ramp does."""
        room, (low, high) = self._room(row), self._scaled(row).limits()
        shares = np.linspace(0, 1, int(room.width()) + 1)
        levels, timed = track.levels(shares * self.span)
        xs = room.left() + shares * room.width()
        ys = room.bottom() - ((levels - low) / (high - low)).clip(0, 1) * room.height()
        zero, ink = self._y(row, 0), QColor(track.colour)
        for part in np.split(np.arange(len(xs)), np.flatnonzero(np.diff(timed)) + 1):
            curve = [QPointF(x, y) for x, y in zip(xs[part].tolist(), ys[part].tolist(), strict=True)]
            ink.setAlpha(80 if timed[part[0]] else 22)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon(
                QPolygonF([QPointF(curve[0].x(), zero), *curve, QPointF(curve[-1].x(), zero)])
            )
            ink.setAlpha(255 if timed[part[0]] else 110)
            painter.setPen(QPen(ink, 1))
            painter.drawPolyline(QPolygonF(curve))

    def _paint_points(self, painter: QPainter, row: int, track: Track) -> None:
        """One that hands the channel back to its wave is hollow."""
        for index, (time, level) in enumerate(track.points if len(track.points) <= MOST_DOTS else ()):
            is_selected = track.path == self.selected and index == self._index
            painter.setPen(QPen(QColor(theme.colours.text if is_selected else track.colour), 1.5))
            painter.setBrush(QColor(theme.colours.window if level is None else track.colour))
            radius = RADIUS + is_selected
            painter.drawEllipse(QPointF(self.x_of(time / self.span), self._y(row, level)), radius, radius)


def _round_step(least: float) -> float:
    """The first of the series 1, 2, 5, 10, ... that is no smaller."""
    decade = 10.0 ** np.floor(np.log10(least))
    return float(next(each * decade for each in (1, 2, 5, 10) if each * decade >= least * (1 - 1e-9)))
