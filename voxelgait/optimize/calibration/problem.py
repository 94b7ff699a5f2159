"""The least-squares problem of a fit: residuals and their derivatives."""

from typing import Any

import numpy as np

from voxelgait.optimize.calibration.comparison import Alignment, find_outliers, spread
from voxelgait.optimize.calibration.simulator import Candidate, Simulator, failed
from voxelgait.physics.frame import Array

FAILED_RESIDUAL = 1e6  # in standard deviations, for a variant that blew up


class Problem:
    """Residuals about one candidate, in units of its noise and without its outliers.

    The unknowns are the parameters' places, then each experiment's shift and offset where those are free.
    """

    def __init__(self, simulator: Simulator, about: Candidate) -> None:
        self._simulator, self._about = simulator, about
        experiments = simulator.experiments
        gaps = simulator.gaps(simulator.run([about.place])[0], about.alignments)
        self._inliers = [
            ~find_outliers(each.values, gap) for each, gap in zip(experiments, gaps, strict=True)
        ]
        # A model that rests where the data rest has a median error of 0, which is no scale for the remainder.
        self._noise = [
            max(spread(gap[rows]), float(np.mean(np.abs(gap[rows]))), 1e-6 * np.ptp(each.values)) or 1.0
            for each, gap, rows in zip(experiments, gaps, self._inliers, strict=True)
        ]
        self.size = sum(int(inliers.sum()) for inliers in self._inliers)
        self.free = [
            (index, name)
            for index, each in enumerate(experiments)
            for name in ("shift", "offset")
            if name in each.align
        ]
        # Unknowns of like size, counted from the candidate's own alignment.
        self._scales = np.array(
            [
                experiments[i].longest_shift if name == "shift" else np.ptp(experiments[i].values) or 1.0
                for i, name in self.free
            ]
        )
        self._probes = [
            experiments[index].shift_probe / scale if name == "shift" else 1e-3
            for (index, name), scale in zip(self.free, self._scales, strict=True)
        ]
        own = np.array([getattr(about.alignments[index], name) for index, name in self.free])
        shifts = np.array([name == "shift" for _, name in self.free], bool)
        self._origin = np.where(shifts, 0.0, own)
        self.start = np.append(about.place, (own - self._origin) / self._scales)
        reach = np.where(shifts, 1.0, np.inf)
        self.limits = (
            np.append(np.zeros_like(about.place), -reach),
            np.append(np.ones_like(about.place), reach),
        )

    def split(self, unknowns: Array) -> tuple[Array, list[Alignment]]:
        count, alignments = len(self._about.place), list(self._about.alignments)
        for (index, name), value in zip(
            self.free, self._origin + self._scales * unknowns[count:], strict=True
        ):
            change: dict[str, Any] = {name: float(value)}
            alignments[index] = alignments[index]._replace(**change)
        return unknowns[:count], alignments

    def per_experiment(self, rows: Array) -> list[Array]:
        return np.split(rows, np.cumsum([inliers.sum() for inliers in self._inliers])[:-1])

    def residuals(self, unknowns: Array) -> Array:
        place, alignments = self.split(unknowns)
        traces = self._simulator.run([place])[0]
        if any(map(failed, traces)):
            return np.full(self.size, FAILED_RESIDUAL)
        gaps = self._simulator.gaps(traces, alignments)
        return np.concatenate(
            [g[rows] / noise for g, rows, noise in zip(gaps, self._inliers, self._noise, strict=True)]
        )

    def jacobian(self, unknowns: Array) -> Array:
        """By central differences, all simulated together; one-sided at a bound or beside a run that fails."""
        centre, pairs = self._neighbours(unknowns)
        columns = []
        for index, pair in enumerate(pairs):
            low, high = (centre if self.residuals(end)[0] == FAILED_RESIDUAL else end for end in pair)
            columns.append((self.residuals(high) - self.residuals(low)) / ((high - low)[index] or 1.0))
        return np.column_stack(columns)

    def jagged(self, unknowns: Array) -> list[int]:
        """The parameters whose small steps up and down do not mirror each other, as in chaotic motion."""
        centre, pairs = self._neighbours(unknowns)
        here, found = self.residuals(centre), []
        for index, (low, high) in enumerate(pairs[: len(self._about.place)]):
            down, up = self.residuals(low) - here, self.residuals(high) - here
            unclipped = np.isclose(low[index] + high[index], 2 * centre[index], rtol=0, atol=1e-9)
            if unclipped and np.linalg.norm(up + down) > max(np.linalg.norm(up - down) / 2, 1):
                found.append(index)
        return found

    def _neighbours(self, unknowns: Array) -> tuple[Array, list[list[Array]]]:
        place, probes = self._simulator.probing(self.split(unknowns)[0])
        centre = np.append(place, unknowns[len(place) :])
        steps = np.diag([*probes, *self._probes])
        pairs = [[np.clip(centre + side * step, *self.limits) for side in (-1, 1)] for step in steps]
        self._simulator.run([self.split(end)[0] for pair in pairs for end in pair])
        return centre, pairs
