"""Pushing a gait from the window: check it, ask if in doubt, play it, and keep what was recorded."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from voxelgait.app.background import Job
from voxelgait.app.rig.control import RigControl
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.units import quantity
from voxelgait.errors import VoxelgaitError
from voxelgait.hardware.plan import Plan, make_plan
from voxelgait.hardware.rig import Rig
from voxelgait.hardware.runs import Run
from voxelgait.io.files import make_folder, user_folder
from voxelgait.io.rig_recording import DONE, RigRecording, write_rig_recording
from voxelgait.jobs import Progress
from voxelgait.physics.runs import sample_times
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.workflows.rehearse import describe_conversion

OnRecorded = Callable[[RigRecording], Any]


class Pusher(QObject):
    started = Signal()
    predicted = Signal()

    def __init__(self, control: RigControl, parent: QWidget) -> None:
        super().__init__(parent)
        self.run: Run | None = None  # the latest
        self.prediction: Trace | None = None  # what the scene's sensor reads in the same run
        self._control, self._bench, self._widget = control, control.bench, parent
        self._rehearsal: Job | None = None
        self._predicting: Job | None = None
        control.stopped.connect(self._on_stopped)

    def push(self, scene: Scene, duration: float, on_done: OnRecorded | None = None) -> bool:
        """False if it is refused or declined straight away. `on_done` is not called after a STOP."""
        try:
            self._control.require_free()
            plan = make_plan(scene, self._control.profile(scene))
            run = Run(plan, duration)
        except VoxelgaitError as refusal:
            self._control.note(str(refusal), "warning")
            self._bench.report(refusal)
            return False
        if not plan.converted:
            return self._confirm_and_play(run, on_done)
        self._on_stopped()
        job = self._rehearsal = self._bench.start_job(
            "Simulating the gait with valves",
            partial(describe_conversion, scene, plan),
            lambda outcome: job is self._rehearsal and self._confirm_and_play(run, on_done, outcome),
        )
        return True

    def travels(self) -> str:
        """Of the latest run and of its twin, found in the same way from the same pings."""
        if self.run is None or self.prediction is None or not self.run.began:
            return ""
        recording, twin = self.run.recording(), self.prediction
        expected = replace(recording, ranges=np.interp(recording.times, twin.times, twin[recording.signal]))
        measured, simulated = (
            quantity(own.travel_per_cycle(), "m", "mm", 3) for own in (recording, expected)
        )
        source = "on the virtual rig (synthetic)" if recording.synthetic else "measured"
        return f"Travel per cycle: {measured} {source}, {simulated} simulated"

    def save(self) -> None:
        if self.run is None or not self.run.began:
            self._control.note("There is no recording yet. Push a gait first.")
            return
        recording = self.run.recording()
        name = "synthetic-run.csv" if recording.synthetic else "run.csv"
        if path := self._bench.inputs.choose_output(
            self._widget, "Save recording", {".csv": "Rig recording"}, name
        ):
            try:
                write_rig_recording(path, recording)
            except VoxelgaitError as error:
                self._bench.report(error)
            else:
                self._control.note(f"Saved {path}.")

    def _confirm_and_play(self, run: Run, on_done: OnRecorded | None, *remarks: str) -> bool:
        doubts = "\n\n".join([*run.plan.warnings, *remarks])
        if doubts and dialogs.ask(self._widget, "Push this gait?", doubts, "Push", "Cancel") != "Push":
            return False
        return self._control.attempt(self._play, run, on_done)

    def _play(self, run: Run, on_done: OnRecorded | None) -> None:
        work, finish = partial(_play_and_keep, run), partial(self._on_played, on_done)
        self._control.do(work, finish, activity="playing", scene=run.plan.scene)
        self.run, self.prediction = run, None
        if self._predicting:
            self._predicting.cancel()
        self._predicting = self._bench.start_job(
            "Simulating the sensor",
            partial(_predict, run.plan, run.duration),
            partial(self._on_predicted, run),
            lambda error: self._control.note(f"The scene cannot be simulated: {error}", "warning"),
            quiet=True,
        )
        self.started.emit()

    def _on_predicted(self, run: Run, trace: Trace) -> None:
        if run is self.run:
            self.prediction = trace
            self.predicted.emit()

    def _on_played(self, on_done: OnRecorded | None, recording: RigRecording) -> None:
        text, travel = f"{recording.label}: {recording.ending}.", recording.travel_per_cycle()
        if np.isfinite(travel):
            text += f" The range changed by {quantity(travel, 'm', 'mm', digits=3)} per cycle."
        self._control.note(text, "" if recording.ending == DONE else "warning")
        if on_done:
            on_done(recording)

    def _on_stopped(self) -> None:
        """A gait that is still being checked must not start after a STOP."""
        if self._rehearsal:
            self._rehearsal.cancel()
        self._rehearsal = None


def _predict(plan: Plan, duration: float, progress: Progress) -> Trace:
    return plan.scene.simulation(threads=1).sample(sample_times(duration)[::4], [plan.signal], progress)


def _play_and_keep(run: Run, rig: Rig) -> RigRecording:
    """A real run cannot be had again, so it is written as it arrives."""
    if rig.synthetic:
        return run.play(rig)
    folder = make_folder(user_folder() / "recordings")
    return run.play(rig, save_to=folder / f"{datetime.now():%Y-%m-%d_%H%M%S_%f}.csv")
