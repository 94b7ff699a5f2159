"""The line at the foot of the window."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from voxelgait.app.background import Job
from voxelgait.app.running.runner import Runner, State
from voxelgait.app.widgets.basic import ElidedLabel, Label, tooltip
from voxelgait.app.widgets.progress import ProgressRow
from voxelgait.app.workbench import Workbench

MESSAGE_MS = 9000
CLOCK_MS = 100


class StatusBar(QStatusBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.setSizeGripEnabled(False)
        self.summary, self.clock, self.pace = Label(role="muted"), Label(), Label(role="muted")
        self.message = ElidedLabel()
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress = ProgressRow()
        self.progress.setMaximumHeight(20)
        self.entries: dict[str, Label] = {}
        self._jobs: list[Job] = []
        self.clock.setMinimumWidth(100)
        self.pace.setMinimumWidth(200)
        self.pace.setToolTip(
            tooltip("Simulated seconds for each real one, and what this computer could reach")
        )
        for label in (self.summary, self.clock, self.pace):
            self.addPermanentWidget(label)
        self.addPermanentWidget(self.message, 1)
        self.addPermanentWidget(self.progress)

        self._fade = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._fade.timeout.connect(self.message.clear)
        self._soon = QTimer(self, singleShot=True, interval=CLOCK_MS)
        self._soon.timeout.connect(self._refresh)
        bench.opened.connect(self.message.clear)
        bench.message.connect(self._say)
        bench.status_changed.connect(self._set_entry)
        bench.job_started.connect(self._add_job)
        bench.run.frame_changed.connect(self._refresh_soon)
        for signal in (bench.scene_changed, bench.run.loaded, bench.run.state_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _say(self, text: str, role: str) -> None:
        self.message.say(text, role)
        self._fade.start()

    def _set_entry(self, owner: str, text: str, role: str) -> None:
        if owner not in self.entries:
            self.entries[owner] = Label()
            self.addPermanentWidget(self.entries[owner])
        self.entries[owner].say(text, role)
        self.entries[owner].setVisible(bool(text))

    def _add_job(self, job: Job) -> None:
        self._jobs.append(job)
        job.ended.connect(self._follow_newest_job)
        self._follow_newest_job()

    def _follow_newest_job(self) -> None:
        self._jobs = [job for job in self._jobs if job.running]
        if self._jobs:
            self.progress.follow(self._jobs[-1])

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        run = self._bench.run
        decimals = max(2, 3 - math.floor(math.log10(run.scene.duration)))
        self.summary.setText(run.scene.summary())
        self.clock.setText(
            f"t = {run.time:.{decimals}f} s" if run.frame.timed else f"state {run.time + 1:.0f}"
        )
        self.pace.setText(_pace(run))


def _pace(run: Runner) -> str:
    if run.preparing:
        return "starting"
    if run.is_twin:
        return "in step with the rig"
    if not run.frame.timed:
        return "in equilibrium"
    if run.replay_time is not None:
        return f"replay at {_times(run.rate)} real time" if run.playing else "replay"
    if run.playing:
        spare = (
            f" (up to {_times(run.capacity)})"
            if run.capacity > 1.5 * run.rate and math.isfinite(run.speed)
            else ""
        )
        return f"{_times(run.rate)} real time{spare}"
    if run.state is State.PAUSED and run.capacity:
        return f"paused (up to {_times(run.capacity)} real time)"
    return "in equilibrium" if run.is_solved else run.state.value


def _times(factor: float) -> str:
    return f"{factor:.0f}×" if factor >= 10 else f"{factor:.1f}×" if factor >= 0.95 else f"{factor:.2g}×"
