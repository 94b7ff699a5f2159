"""The Gait tab: one cycle with a few ready-made patterns, and the timeline of a whole run."""

from functools import partial

from PySide6.QtWidgets import QStackedLayout, QStackedWidget, QTabBar, QWidget

from voxelgait.app.gait.cycle import Cycle
from voxelgait.app.gait.sequence import NextGait
from voxelgait.app.gait.timeline import Timeline
from voxelgait.app.gait.tracks import Points, tracks_of
from voxelgait.app.panel import Panel
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Hint,
    Label,
    boxed,
    button,
    column,
    icon_button,
    row,
    scrolling,
    tooltip,
)
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.frame import Frame
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.model import next_number

# Each gives the phase of channel i of n.
PATTERNS = {
    "Wave": ("Spread the phases evenly, first channel first", lambda i, n: i / n),
    "Reverse": ("Spread the phases evenly, last channel first", lambda i, n: -i % n / n),
    "Alternate": ("Every other channel half a period late", lambda i, n: i % 2 / 2),
    "Together": ("All channels in phase", lambda i, n: 0.0),
}
NO_CHANNELS = "Nothing drives this robot yet. Place a module, or add a channel and wire a material to it."
NO_RHYTHM = (
    "This robot's muscles follow the sliders and states of the Control tab. "
    "For a rhythm as well, add a channel and wire a group to it."
)
NO_GAIT = "This robot has no gait. Its controller's settings are in the Scene tab."
NO_POINT = "Double-click a row to add a point."
LEVEL_TIP = "A valve inflates at 1 and empties at 0. Left empty, the repeating wave takes over again."
SHARE_TIP = "A factor on the region's force, torque and displacement."
CYCLE, TIMELINE = range(2)


class GaitPanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.cycle, self.timeline = Cycle(), Timeline()
        self.views = QTabBar()
        self.views.addTab("Cycle")
        self.views.addTab("Timeline")
        self.views.setDrawBase(False)
        self.views.setTabToolTip(CYCLE, tooltip("What repeats in every period"))
        self.views.setTabToolTip(TIMELINE, tooltip("What happens once, at set times"))
        self.faults = ElidedLabel(role="warning")
        controls, rows = QStackedWidget(), QStackedWidget()
        for own, view in ((self._cycle_controls(), self.cycle), (self._point_controls(), self.timeline)):
            controls.addWidget(own)
            rows.addWidget(scrolling(view))
        left = boxed(column(self.views, controls, spacing=2))
        left.setFixedWidth(228)
        self._add = button("Add channel", self._add_channel, icon="plus")
        self._hint = Hint("", "chart-timeline", self._add)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._hint)
        self._pages.addWidget(boxed(row(left, column(rows, self.faults, spacing=2), margin=4)))

        for stack in (controls, rows):
            self.views.currentChanged.connect(stack.setCurrentIndex)
        self.cycle.chosen.connect(self._select)
        self.cycle.edited.connect(self._edit)
        self.timeline.chosen.connect(bench.select)
        self.timeline.point_chosen.connect(self._show_point)
        self.timeline.edited.connect(self._set_points)
        self.timeline.scrubbed.connect(bench.run.scrub)
        for signal in (bench.scene_changed, bench.selection_changed, bench.preview_changed):
            signal.connect(self._refresh)
        bench.opened.connect(self._show_what_is_used)
        bench.run.frame_changed.connect(self._follow)
        self._refresh()

    def _cycle_controls(self) -> QWidget:
        bench = self.bench
        self.cycle.setToolTip(
            tooltip("Drag a bar to shift it, or an end to change its duty. Shift is finer.")
        )
        self.period = NumberField(2.0, "s", low=1e-6, high=1e6)
        self.period.setToolTip(tooltip("The length of one cycle"))
        self._delete = icon_button(
            "trash-can-outline", "Delete the selected channel", lambda: bench.remove(bench.selection)
        )
        self.period.edited.connect(self._set_period)
        patterns = [
            button(name, partial(self._lay_out, name), tip=tip) for name, (tip, _) in PATTERNS.items()
        ]
        self._then = button("Then…", self._ask_next_gait, tip="Let another gait follow this one.")
        return boxed(
            column(
                row("Period", self.period, self._then),
                row(button("Add channel", self._add_channel, icon="plus"), self._delete),
                row(*patterns[:2]),
                row(*patterns[2:]),
                STRETCH,
                margin=4,
            )
        )

    def _point_controls(self) -> QWidget:
        self.timeline.setToolTip(
            tooltip("A double click adds a point, and a right click deletes it. Shift drags more finely.")
        )
        self.time, self.level = NumberField(0, "s", low=0), NumberField(0, optional=True)
        self.time.setToolTip(tooltip("It stays between the times of its neighbours."))
        self.time.edited.connect(self._type_point)
        self.level.edited.connect(self._type_point)
        self._level_name, self._no_point = Label(), Label(NO_POINT, "muted", wrap=True)
        time_name = Label("Time")
        for name in (time_name, self._level_name):
            name.setFixedWidth(44)
        self._point = boxed(column(row(time_name, self.time), row(self._level_name, self.level)))
        self._delete_point = button("Delete point", self.timeline.delete_point)
        self._clear = button("Clear row", self._clear_row, tip="Back to the repeating wave, or to the ramp")
        return boxed(
            column(self._point, self._no_point, STRETCH, row(self._delete_point, self._clear), margin=4)
        )

    def _show_what_is_used(self) -> None:
        tracks = tracks_of(self.bench.run.scene)
        only_regions = tracks and not any(isinstance(track.owner, Channel) for track in tracks)
        self.views.setCurrentIndex(TIMELINE if only_regions or any(t.points for t in tracks) else CYCLE)

    def _refresh(self) -> None:
        scene = self.bench.run.scene
        gait = getattr(scene, "gait", None)
        no_channels = NO_RHYTHM if isinstance(scene, HydrostatScene) else NO_CHANNELS
        self._hint.label.setText(no_channels if isinstance(gait, Gait) else NO_GAIT)
        self._add.setVisible(isinstance(gait, Gait))
        tracks, had_rows = tracks_of(scene), self._pages.currentIndex()
        has_channels = isinstance(gait, Gait) and bool(gait.channels)
        self._pages.setCurrentIndex(int(has_channels or bool(tracks)))
        self.views.setVisible(bool(tracks))
        self._then.setVisible(bool(tracks) and has_channels)
        if not (tracks and had_rows):
            self._show_what_is_used()
        self.setEnabled(not self.bench.preview_title)
        if not isinstance(gait, Gait):
            return
        table, _, key = self.bench.selection.rpartition(".")
        self._delete.setEnabled(table == "gait.channels")
        if table != "gait.channels":  # such as a module: show the channel that it is wired to
            key = (
                getattr(self.bench.scene.get(self.bench.selection), "channel", "")
                if self.bench.selection
                else ""
            )
        self.cycle.show_gait(gait, key or "")
        self.timeline.show_tracks(
            tracks, f"gait.channels.{key}" if key else self.bench.selection, scene.duration
        )
        self._show_point()
        self.period.set_value(gait.period)
        faults = []
        if hasattr(scene, "pneumatics"):
            faults = scene.pneumatics.limits.faults(gait) + scene.pneumatics.limits.timeline_faults(gait)
        self.faults.setText(f"The rig would refuse this. {' '.join(faults)}" if faults else "")
        # The line keeps its room, so that the rows do not move under a drag.
        self.faults.setVisible(any(channel.shape == "valve" for channel in gait.channels.values()))

    def _follow(self, frame: Frame) -> None:
        self.cycle.show_playhead(frame.time / self.cycle.gait.period % 1 if frame.time else None)
        self.timeline.show_time(frame.time)

    def _show_point(self) -> None:
        track, point = self.timeline.track, self.timeline.point
        self._point.setVisible(point is not None)
        self._no_point.setVisible(point is None)
        self._delete_point.setEnabled(point is not None)
        self._clear.setEnabled(bool(track and track.points))
        if track and point:
            is_channel = isinstance(track.owner, Channel)
            self._level_name.setText("Level" if is_channel else "Share")
            self.level.setPlaceholderText("back to the wave" if is_channel else "")
            self.level.setToolTip(tooltip(LEVEL_TIP if is_channel else SHARE_TIP))
            self.time.set_value(point[0])
            self.level.set_value(point[1])

    def _type_point(self) -> None:
        self.timeline.set_point((self.time.value(), self.level.value()))
        self._show_point()  # it may have been refused, or stopped at a neighbour

    def _ask_next_gait(self) -> None:
        dialog = NextGait(self, self.bench)
        if dialog.exec():
            self.views.setCurrentIndex(TIMELINE)
        dialog.deleteLater()

    def _clear_row(self) -> None:
        self._set_points(self.timeline.selected, (), "Clear timeline", None)

    def _set_points(self, path: str, points: Points, label: str, gesture: object) -> None:
        self.bench.set({f"{path}.timeline": points}, label, gesture)

    def _select(self, key: str) -> None:
        self.bench.select(f"gait.channels.{key}")

    def _set_period(self, period: float) -> None:
        self.bench.set({"gait.period": period})

    def _edit(self, key: str, values: dict[str, float], gesture: object) -> None:
        changes = {f"gait.channels.{key}.{name}": value for name, value in values.items()}
        self.bench.set(changes, f"Retime channel {key}", gesture)

    def _add_channel(self) -> None:
        channels = self.bench.scene.get("gait.channels")
        last = next(reversed(channels.values()), Channel())
        path = f"gait.channels.{next_number(channels)}"
        if self.bench.set({path: last.model_copy(update={"name": "", "phase": 0.0})}, "Add channel"):
            self.bench.select(path)

    def _lay_out(self, pattern: str) -> None:
        keys, phase_of = self.cycle.gait.channels, PATTERNS[pattern][1]
        phases = {
            f"gait.channels.{key}.phase": round(phase_of(i, len(keys)), 6) for i, key in enumerate(keys)
        }
        self.bench.set(phases, f"Phases: {pattern.lower()}")
