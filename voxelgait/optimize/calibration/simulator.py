"""The simulations of a fit: on batches, remembered, and placed for taking derivatives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from voxelgait.jobs import Progress, usable_cores
from voxelgait.optimize.calibration.bounds import Bounds
from voxelgait.optimize.calibration.comparison import Alignment, align, aligned_curve
from voxelgait.optimize.calibration.experiment import Experiment
from voxelgait.optimize.workers import Batch, Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.trace import Trace

KEPT_RUNS = 32  # besides those for derivatives
BENT = 0.15  # a second difference this large against the first spoils a derivative
NARROWING = 8
STALE = 0.1  # derivatives serve until they may be this far off
LEAST_BEND, UNKNOWN_BEND = 0.01, 0.025


@dataclass(frozen=True, eq=False)
class Candidate:
    place: Array  # of each parameter within its bounds, from 0 to 1
    alignments: list[Alignment]
    cost: float  # the mean logarithm of the absolute error, so that recordings in any units count alike


class Simulator:
    """Runs all experiments at places within the bounds, and remembers the latest runs."""

    def __init__(
        self,
        experiments: Sequence[Experiment],
        bounds: Sequence[Bounds],
        workers: Workers,
        progress: Progress,
    ) -> None:
        self.experiments, self.bounds = experiments, bounds
        self.count = 0
        self._workers, self._progress = workers, progress
        self._kept: dict[bytes, list[Trace]] = {}
        self._probed: tuple[Array, Array, Array] | None = None  # the place, probes and bends
        self._narrowed = np.ones(len(bounds))
        self._jagged = np.zeros(len(bounds), bool)
        # Signals of one run are simulated together, with the first experiment that needs that run.
        self._leaders = [next(own for own in experiments if _same_run(own, each)) for each in experiments]

    def sharpened(self, about: Candidate) -> "Simulator":
        """One whose derivatives by the time shifts are exact, near this candidate alone."""
        pairs = zip(self.experiments, about.alignments, strict=True)
        experiments = [each.sharpened(alignment.shift) for each, alignment in pairs]
        if experiments == list(self.experiments):
            return self
        return Simulator(experiments, self.bounds, self._workers, self._progress)

    def probing(self, place: Array) -> tuple[Array, Array]:
        """Where to take the derivatives for a place, and over what steps.

        Near the last such place they hardly differ, so its runs serve again. A step is narrowed where the
        response bends within it, as it does with the frequency of a long oscillation, unless that is no help.
        """
        if self._probed:
            last, probes, bends = self._probed
            if (2 * np.maximum(bends, LEAST_BEND) * np.abs(place - last) / probes <= STALE).all():
                return last, probes
        usual = np.array([each.probe(where) for each, where in zip(self.bounds, place, strict=True)])
        bends = self._bends(place, usual / self._narrowed)
        while (tried := (bends > BENT) & ~self._jagged & (self._narrowed < NARROWING**3)).any():
            finer = self._bends(place, usual / self._narrowed / np.where(tried, NARROWING, 1))
            helped = tried & (finer < bends / 2)
            self._jagged |= tried & ~helped
            self._narrowed[helped] *= NARROWING
            bends[helped] = finer[helped]
        self._probed = place, usual / self._narrowed, bends
        return self._probed[:2]

    def _bends(self, place: Array, probes: Array) -> Array:
        """For each parameter, the second difference of the signals over the first."""
        ends = [np.clip(place + side * step, 0, 1) for step in np.diag(probes) for side in (-1, 1)]
        here, *others = (
            np.concatenate(
                [
                    trace[each.signal] / (np.ptp(each.values) or 1)
                    for each, trace in zip(self.experiments, run, strict=True)
                ]
            )
            for run in self.run([place, *ends])
        )
        down, up = np.array(others[::2]) - here, np.array(others[1::2]) - here
        rounding = 1e-5 * np.sqrt(len(here))
        bends = np.linalg.norm(up + down, axis=1) / (np.linalg.norm(up - down, axis=1) + rounding)
        return np.where(np.isfinite(bends) & (np.minimum(place, 1 - place) >= probes), bends, UNKNOWN_BEND)

    def values(self, place: Array) -> dict[str, float]:
        parts = (each.with_followers(each.value(at)) for each, at in zip(self.bounds, place, strict=True))
        return {path: value for part in parts for path, value in part.items()}

    def run(
        self, places: Sequence[Array], on_batch: Callable[[float], None] | None = None
    ) -> list[list[Trace]]:
        """For each place, a trace for each experiment."""
        new = {_key(place): self.values(place) for place in places if _key(place) not in self._kept}
        batches, runs = [], list(dict.fromkeys(self._leaders))
        for each in runs:
            pairs = zip(self.experiments, self._leaders, strict=True)
            signals = list(dict.fromkeys(own.signal for own, leader in pairs if leader is each))
            variants, size = list(map(each.own, new.values())), each.scene.simulator().batch_size
            for cut in (variants[start : start + size] for start in range(0, len(variants), size)):
                batches.append(Batch(each.scene, cut, each.simulated_times, signals, [0] * len(cut)))
        traces: list[Trace] = []
        at_once = usable_cores() if on_batch else len(batches) + 1
        for start in range(0, len(batches), at_once):
            traces += self._workers.run(batches[start : start + at_once], self._progress)
            if on_batch:
                on_batch(len(traces) / (len(new) * len(runs)))
        self.count += len(traces)
        firsts = [runs.index(leader) * len(new) for leader in self._leaders]
        known = self._kept | {key: [traces[first + at] for first in firsts] for at, key in enumerate(new)}
        self._kept = dict(list(known.items())[-KEPT_RUNS - 6 * len(self.bounds) :])
        return [known[_key(place)] for place in places]

    def candidate(
        self, place: Array, traces: list[Trace], alignments: list[Alignment] | None = None
    ) -> Candidate:
        if any(map(failed, traces)):
            return Candidate(place, [], np.inf)
        alignments = alignments or list(map(align, self.experiments, traces))
        errors = [np.mean(np.abs(gap)) for gap in self.gaps(traces, alignments)]
        cost = np.average(
            np.log(np.add(errors, 1e-300)), weights=[len(each.times) for each in self.experiments]
        )
        return Candidate(place, alignments, float(cost))

    def gaps(self, traces: list[Trace], alignments: list[Alignment]) -> list[Array]:
        """Simulated minus measured."""
        return [
            aligned_curve(each, trace, alignment) - each.values
            for each, trace, alignment in zip(self.experiments, traces, alignments, strict=True)
        ]


def _same_run(one: Experiment, other: Experiment) -> bool:
    return np.array_equal(one.simulated_times, other.simulated_times) and one.scene == other.scene


def _key(place: Array) -> bytes:
    return np.round(place, 12).tobytes()


def failed(trace: Trace) -> bool:
    return bool(trace.error) or not all(np.isfinite(values).all() for values in trace.signals.values())
