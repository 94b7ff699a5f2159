"""The gait's timeline, with its period and a few ready-made patterns."""

from functools import partial

from PySide6.QtWidgets import QStackedLayout

from voxelgait.app.gait.timeline import Timeline
from voxelgait.app.panel import Panel
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Hint,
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


class GaitPanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.timeline = Timeline()
        self.timeline.setToolTip(
            tooltip("Drag a bar to shift it, or an end to change its duty. Shift is finer.")
        )
        self.period = NumberField(2.0, "s", low=1e-6, high=1e6)
        self.period.setToolTip(tooltip("The length of one cycle"))
        self._delete = icon_button(
            "trash-can-outline", "Delete the selected channel", lambda: bench.remove(bench.selection)
        )
        self.faults = ElidedLabel(role="warning")
        patterns = [
            button(name, partial(self._lay_out, name), tip=tip) for name, (tip, _) in PATTERNS.items()
        ]
        self._controls = boxed(
            column(
                row("Period", self.period),
                row(button("Add channel", self._add_channel, icon="plus"), self._delete),
                row(*patterns[:2]),
                row(*patterns[2:]),
                STRETCH,
                margin=4,
            )
        )
        self._controls.setFixedWidth(228)
        self._add = button("Add channel", self._add_channel, icon="plus")
        self._hint = Hint("", "chart-timeline", self._add)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._hint)
        self._pages.addWidget(
            boxed(row(self._controls, column(scrolling(self.timeline), self.faults, spacing=2), margin=4))
        )

        self.period.edited.connect(self._set_period)
        self.timeline.chosen.connect(self._select)
        self.timeline.edited.connect(self._edit)
        for signal in (bench.scene_changed, bench.selection_changed, bench.preview_changed):
            signal.connect(self._refresh)
        bench.run.frame_changed.connect(self._follow)
        self._refresh()

    def _refresh(self) -> None:
        scene = self.bench.run.scene
        gait = getattr(scene, "gait", None)
        no_channels = NO_RHYTHM if isinstance(scene, HydrostatScene) else NO_CHANNELS
        self._hint.label.setText(no_channels if isinstance(gait, Gait) else NO_GAIT)
        self._add.setVisible(isinstance(gait, Gait))
        self._pages.setCurrentIndex(int(isinstance(gait, Gait) and bool(gait.channels)))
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
        self.timeline.show_gait(gait, key or "")
        self.period.set_value(gait.period)
        faults = scene.pneumatics.limits.faults(gait) if hasattr(scene, "pneumatics") else []
        self.faults.setText(f"The rig would refuse this. {' '.join(faults)}" if faults else "")
        # The line keeps its room, so that the rows do not move under a drag.
        self.faults.setVisible(any(channel.shape == "valve" for channel in gait.channels.values()))

    def _follow(self, frame: Frame) -> None:
        self.timeline.show_playhead(frame.time / self.timeline.gait.period if frame.time else None)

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
        keys, phase_of = self.timeline.gait.channels, PATTERNS[pattern][1]
        phases = {
            f"gait.channels.{key}.phase": round(phase_of(i, len(keys)), 6) for i, key in enumerate(keys)
        }
        self.bench.set(phases, f"Phases: {pattern.lower()}")
