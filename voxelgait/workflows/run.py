"""One run from start to end, keeping its signals, some of its frames and what it cost."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba.core import event

from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import Event
from voxelgait.physics.trace import Trace


@dataclass(frozen=True, eq=False)
class Run:
    trace: Trace
    frames: list[Frame]
    steps: int
    cpu_seconds: float  # of stepping alone: not building, compiling, reading or drawing
    finished: bool  # a stop condition ended it
    events: list[Event]


def run_scene(
    scene: Scene,
    sample_times: Array,
    frame_times: Array,
    *,
    signals: Sequence[str] | None = None,
    field: str = "",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run:
    """A run that meets its stop condition ends there, with a last sample and, if it draws, a last frame."""
    simulation = scene.simulation(seed, threads)
    names = list(simulation.read(signals))
    stops = np.union1d(sample_times, frame_times)
    times, rows, frames = [], [], []
    clock = _SteppingClock()
    with event.install_listener("numba:compiler_lock", clock):
        for stop, sampled, drawn in zip(
            stops.tolist(), np.isin(stops, sample_times), np.isin(stops, frame_times), strict=True
        ):
            clock.start()
            simulation.advance_to(stop)
            clock.stop()
            finished = simulation.finished
            if sampled or finished:
                times.append(min(stop, simulation.time) if finished else stop)
                rows.append(list(simulation.read(names).values()))
            if drawn or (finished and len(frame_times)):
                frames.append(simulation.frame(field))
            if progress:
                progress.report(stop / stops[-1])
            if finished:
                break
    trace = Trace(np.array(times), dict(zip(names, np.array(rows).T, strict=True)))
    return Run(trace, frames, simulation.steps, clock.seconds, finished, simulation.events())


class _SteppingClock(event.Listener):
    """Counts processor time, and stands still while numba compiles a kernel or loads one from its cache."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._holds = 1  # reasons to stand still; compilations nest

    def start(self) -> None:
        self._holds -= 1
        if not self._holds:
            self._since = time.process_time()

    def stop(self) -> None:
        if not self._holds:
            self.seconds += time.process_time() - self._since
        self._holds += 1

    def on_start(self, compiling: event.Event) -> None:
        self.stop()

    def on_end(self, compiling: event.Event) -> None:
        self.start()
