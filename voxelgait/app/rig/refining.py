"""The dialog for refining a gait on the rig. It is not modal, so STOP stays within reach."""

from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QWidget

from voxelgait.app.rig.control import RigControl
from voxelgait.app.theme import theme
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row, tooltip
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.plot import Plot
from voxelgait.app.widgets.progress import rough_time
from voxelgait.errors import VoxelgaitError
from voxelgait.io.files import user_folder

if TYPE_CHECKING:
    from voxelgait.workflows.refine import Refinement

ACTIVITY = "refining"
STAGES = {"start": "The scene's gait", "search": "Search", "repeat": "The best two, again"}
ABOUT = "Tries small changes to the phases and duties on the rig, and keeps what travels furthest."


class RefineDialog(QDialog):
    def __init__(self, control: RigControl, parent: QWidget) -> None:
        super().__init__(parent)
        self._control, self._bench = control, control.bench
        self.search: Refinement | None = None
        self._refined = self._bench.scene  # the document when the search began
        self._drawn = 0
        self.setWindowTitle("Refine on the rig")
        self.resize(560, 400)
        self.trials = NumberField(36, low=12, high=1000, whole=True)
        self.cycles = NumberField(3, low=2, high=100, whole=True)
        for field in (self.trials, self.cycles):
            field.setMaximumWidth(60)
        self.plot = Plot("Trial", "", "Travel per cycle", "m")
        self.plot.plotItem.legend.setOffset((-8, -14))
        self.plot.addLine(y=0, pen=theme.colours.muted)  # also keeps 0 in view, and the key clear of the dots
        self._curves = {
            stage: self.plot.curve(name, colour, dots=True)
            for colour, (stage, name) in enumerate(STAGES.items())
        }
        self.status = Label(ABOUT, wrap=True)
        self._start = button("Start", self._on_start)
        self._go_on = button("Go on", self._run, role="primary")
        self._apply = button(
            "Use this gait", self._on_apply, tip="Put it in the scene, undoably.", role="primary"
        )
        stop = button("STOP", role="danger")
        stop.pressed.connect(control.stop)
        layout = column(
            row("Trials", self.trials, "Cycles in each", self.cycles, self._start, STRETCH, stop),
            self.plot,
            self.status,
            row(STRETCH, self._go_on, self._apply, button("Close", self.close)),
            margin=12,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        control.changed.connect(self._refresh)
        control.polled.connect(self._show_trials)
        control.noted.connect(self._on_note)
        self._refresh()

    @property
    def running(self) -> bool:
        return self._control.activity == ACTIVITY

    def hideEvent(self, event: QHideEvent) -> None:
        if self.running and not event.spontaneous():
            self._control.stop()

    def _on_start(self) -> None:
        from voxelgait.workflows.refine import Refinement

        folder = user_folder() / "recordings" / f"refine_{datetime.now():%Y-%m-%d_%H%M%S_%f}"
        trials, cycles = self.trials.value(), self.cycles.value()
        try:
            search = Refinement(
                self._bench.scene, self._control.profile(), trials=trials, cycles=cycles, folder=folder
            )
        except VoxelgaitError as refusal:
            self.status.say(str(refusal), "warning")
            return
        doubts = "\n\n".join(search.warnings)
        if doubts and dialogs.ask(self, "Refine this gait?", doubts, "Start", "Cancel") != "Start":
            return
        self.search, self._drawn = search, -1
        self._refined = self._bench.scene
        self.plot.setXRange(1, trials)
        self.status.setToolTip(tooltip(f"Every trial is saved in {folder}"))
        self._run()

    def _run(self) -> None:
        if search := self.search:
            self._drawn = -1
            self._control.attempt(
                lambda: self._control.do(search.run, self._on_returned, activity=ACTIVITY, scene=search.scene)
            )

    def _on_returned(self, why: str) -> None:
        if why:
            self._control.note(f"Paused: {why}. Put the robot back, then press Go on.", "warning")
        elif self.search:
            self._control.note(self.search.summary())

    def _on_note(self, text: str, role: str) -> None:
        self.status.say(text, role)

    def _on_apply(self) -> None:
        if self.search is None:
            return
        played = self.search.best_scene.parameters().items()
        timing = {
            path: value for path, value in played if path.startswith("gait.") and not path.endswith(".name")
        }
        if self._bench.take_values("refined gait", timing, self._refined):
            self.close()

    def _refresh(self) -> None:
        search, free = self.search, self._control.rig is not None and not self._control.activity
        for widget in (self.trials, self.cycles, self._start):
            widget.setEnabled(free)
        self._go_on.setVisible(search is not None and not search.finished and not self.running)
        self._go_on.setEnabled(free)
        self._apply.setVisible(search is not None and search.finished)

    def _show_trials(self) -> None:
        if self.search is None or self._drawn == len(trials := self.search.trials[:]):
            return
        self._drawn = len(trials)
        self.plot.label_y("Synthetic travel per cycle" if self.search.synthetic else "Travel per cycle", "m")
        for stage, curve in self._curves.items():
            points = [
                (number, trial.travel) for number, trial in enumerate(trials, 1) if trial.stage == stage
            ]
            curve.setData(*np.array(points).reshape(-1, 2).T)
        if self.running:
            left = (self.search.budget - len(trials)) * self.cycles.value() * self.search.scene.gait.period
            self.status.say(
                f"{len(trials)} of {self.search.budget} trials made; {rough_time(left)} of play left."
            )
