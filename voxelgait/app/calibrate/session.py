"""What the Calibrate panel works on: recordings, trial values, and the latest comparison and fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from voxelgait.app.background import Job
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io.measured.measurement import Measurement
from voxelgait.io.rig_recording import RigRecording
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.comparison import Comparison, compare
from voxelgait.optimize.calibration.experiment import Experiment, has_path
from voxelgait.optimize.calibration.fit import fit
from voxelgait.optimize.calibration.result import Calibration
from voxelgait.physics.runs import simulate_batch
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.workflows.calibration.setups import HOLD_OUT, make_experiment

Role = Literal["fit", "check", "off"]


@dataclass(frozen=True, eq=False)
class Entry:
    """A recording, with how it is to be compared."""

    name: str
    data: Measurement | Trace  # a trace, of another simulation, offers all its signals
    signal: str
    align: frozenset[str] = frozenset()
    span: tuple[float, float] | None = None
    role: Role = "fit"
    unsaved: RigRecording | None = None  # made from the panel, and in no file yet

    @property
    def synthetic(self) -> bool:
        return isinstance(self.data, Trace) or self.data.synthetic

    def experiment(self, scene: Scene, hold_out: float = 0.0) -> Experiment:
        data = self.data
        if isinstance(data, Trace):
            data = Measurement(data.times, data[self.signal], self.name, synthetic=True)
        return make_experiment(scene, data, self.signal, self.align, self.span, hold_out)


class Session(QObject):
    """Trial values lie over the document's scene until they are applied to it."""

    entries_changed = Signal()
    values_changed = Signal()
    compared = Signal()  # `comparison` or `fault` is new

    def __init__(self, bench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self.bench = bench
        self.entries: list[Entry] = []
        self.index = -1
        self.values: dict[str, float] = {}
        self.comparison: Comparison | None = None
        self.fault = ""  # why there is no comparison
        self.calibration: Calibration | None = None  # the latest fit, while nothing has changed since
        self.overtaken = False  # the values are from a fit during which something changed
        self.awake = True  # a hidden panel spends no time on edits to the scene
        self._job: Job | None = None
        self._stale = False
        self._last_run: tuple[Scene, Trace] | None = None
        self._followed = bench.scene
        bench.opened.connect(self._follow_document)
        bench.scene_changed.connect(self._follow_scene)

    @property
    def entry(self) -> Entry | None:
        return self.entries[self.index] if self.entries else None

    @property
    def fitted(self) -> list[Entry]:
        """The recordings that a fit uses."""
        return [each for each in self.entries if each.role == "fit"]

    @property
    def busy(self) -> bool:
        """Whether the comparison lags behind the last change."""
        return self._stale or self._job is not None

    def scene(self) -> Scene:
        return self.bench.scene.replace(self.values)

    def setup(self) -> Scene:
        """The document's scene as the shown recording was made, where it can be so."""
        try:
            return self.entry.experiment(self.bench.scene).scene if self.entry else self.bench.scene
        except VoxelgaitError:
            return self.bench.scene

    def set_entries(self, entries: list[Entry], index: int) -> None:
        if entries != self.entries:
            self.calibration = None
        self.entries, self.index = entries, min(index, len(entries) - 1)
        self.entries_changed.emit()
        self.refresh()

    def edit(self, **changes: Any) -> None:
        """Change the shown entry."""
        edited = [replace(each, **changes) if each is self.entry else each for each in self.entries]
        self.set_entries(edited, self.index)

    def set_values(
        self, values: Mapping[str, float], calibration: Calibration | None = None, *, overtaken: bool = False
    ) -> None:
        self.values = {path: value for path, value in values.items() if has_path(self.bench.scene, path)}
        self.calibration = calibration
        self.overtaken = overtaken
        self.values_changed.emit()
        self.refresh()

    def apply(self) -> None:
        calibration, values = self.calibration, self.values
        if self.bench.set(values, "Apply calibration"):
            self.set_values({}, calibration)

    def start_fit(self, bounds: Mapping[str, tuple[float, float]]) -> Job:
        """With no bounds, the job only compares all recordings, for a report."""
        free = {path for name in bounds for path in name.split(",")}
        scene = self.bench.scene.replace({path: v for path, v in self.values.items() if path not in free})
        fitted = [each.experiment(scene, HOLD_OUT * bool(bounds)) for each in self.fitted]
        checks = [each.experiment(scene) for each in self.entries if each.role == "check"]
        if not fitted:
            raise VoxelgaitError("No recording is marked 'Fit to it'.")
        return self.bench.start_job(
            "Fitting", lambda job: fit(scene, fitted, bounds, checks, progress=job), quiet=True
        )

    def refresh(self) -> None:
        """Rerun the simulation. Changes that come while it runs are gathered into one more run."""
        self._stale = True
        if self._job is not None or not self.awake:
            return
        self._stale, entry = False, self.entry
        try:
            experiment = entry.experiment(self.scene()) if entry else None
        except VoxelgaitError as error:
            self._failed(error)
            return
        if entry is None or experiment is None:
            self._show(None)
            return
        signals = [entry.signal]
        if isinstance(entry.data, Trace):  # so that stepping through its signals takes no new run
            signals = [name for name in entry.data.signals if experiment.scene.signal(name)]
        self._job = self.bench.start_job(
            "Simulating",
            lambda job: self._compare(experiment, signals, job),
            lambda found: self._show(found) if self.entry and self.entry.data is entry.data else None,
            self._failed,
            quiet=True,
        )
        self._job.ended.connect(self._ended)

    def wake(self, awake: bool) -> None:
        self.awake = awake
        if awake and self._stale:
            self.refresh()

    def _compare(self, experiment: Experiment, signals: list[str], progress: Progress) -> Comparison:
        """In the job's thread, of which there is one at a time."""
        scene, times, last = experiment.scene, experiment.simulated_times, self._last_run
        if not (
            last
            and last[0] == scene
            and experiment.signal in last[1].signals
            and np.array_equal(last[1].times, times)
        ):
            last = self._last_run = (
                scene,
                simulate_batch(scene, [{}], times, signals=signals, progress=progress)[0],
            )
        return compare(experiment, last[1])

    def _show(self, comparison: Comparison | None, fault: str = "") -> None:
        self.comparison, self.fault = comparison if self.entries else None, fault
        self.compared.emit()

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, VoxelgaitError):
            self.bench.report(error)
        self._show(None, str(error))

    def _ended(self) -> None:
        self._job = None
        if self._stale:
            self.refresh()

    def _follow_document(self) -> None:
        """Recordings stay, since they may be of the new scene too. Those that cannot be are set aside."""

        def suited(entry: Entry) -> Entry:
            try:
                entry.experiment(self.bench.scene)
            except VoxelgaitError:
                return replace(entry, role="off")
            return entry

        self.values = {}
        self.set_entries(list(map(suited, self.entries)), self.index)

    def _follow_scene(self) -> None:
        """An edit to the document wins over a trial value, and makes a run in progress pointless."""
        before, scene = self._followed, self.bench.scene
        self._followed = scene
        if self._job:
            self._job.cancel()
        kept = [path for path in self.values if has_path(scene, path) and scene.get(path) == before.get(path)]
        self.set_values({path: self.values[path] for path in kept})
