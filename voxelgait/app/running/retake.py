"""Filling in what a run did not record, such as another field or a clicked voxel's signals.

The same scene, seed and inputs give the same run, so it is simply run again. This knows nothing of Qt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import Input, Simulation
from voxelgait.physics.trace import Trace
from voxelgait.workflows.sweeps import Sweep

Journal = list[tuple[float, Input | Scene]]  # what a run was told, and how it was edited, with the times
NOT_THE_SAME = "This recording was steered or edited as it ran, so it has only what it was saved with."


@dataclass(frozen=True)
class Script:
    """All that made a run what it was."""

    scene: Scene
    seed: int = 0
    journal: Journal = field(default_factory=list)

    def stops_at(self, times: Sequence[float]) -> Iterator[Simulation[Any]]:
        simulation, waiting = self.scene.simulation(self.seed), self.journal[::-1]
        for time in times:
            while waiting and waiting[-1][0] <= time:
                then, given = waiting.pop()
                simulation.advance_to(then)
                simulation.apply(given) if isinstance(given, Scene) else simulation.send(given)
            simulation.advance_to(time)
            yield simulation


def retake(
    source: Script | Sweep,
    recorded: Trace,
    signals: Sequence[str],
    frame_times: Array,
    colour_by: str,
    progress: Progress,
) -> tuple[list[Frame], Trace]:
    """Frames at these times, and signals at those of the recorded ones."""
    names = [*signals, *(axis for axis in "xyz" if axis in recorded.signals)]
    stops = np.union1d(recorded.times, frame_times)
    if isinstance(source, Sweep):
        simulations: Iterator[Simulation[Any]] = (source.simulation(int(stop)) for stop in stops)
    else:
        simulations = source.stops_at(stops.tolist())
    frames, rows = [], {}
    for stop, drawn, simulation in zip(stops.tolist(), np.isin(stops, frame_times), simulations, strict=True):
        progress.report(stop / (stops[-1] or 1))
        rows[stop] = simulation.read([name for name in names if simulation.signal(name)])
        if drawn:
            frames.append(
                source.frame(int(stop), colour_by)
                if isinstance(source, Sweep)
                else simulation.frame(colour_by)
            )
    found = {name: np.array([rows[t].get(name, np.nan) for t in recorded.times.tolist()]) for name in names}
    travel = np.array([(found[axis], recorded[axis]) for axis in names[len(signals) :]]).reshape(
        -1, 2, len(recorded.times)
    )
    if np.abs(travel[:, 0] - travel[:, 1]).max(initial=0) > 0.02 * np.abs(travel).max(initial=0) + 1e-9:
        raise SceneError(NOT_THE_SAME)
    return frames, Trace(recorded.times, {name: found[name] for name in signals})
