"""A repertoire: the best gait for each direction of travel and rate of turn."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from voxelgait.optimize.records import Candidate

BEARINGS = 12
TURNS_EACH_WAY = 3
LEAST_TURN_STEP = math.radians(0.25)


class Repertoire:
    """`turn_step` is the width of a niche, in radians a cycle."""

    def __init__(self, turn_step: float = 1.0) -> None:
        self.turn_step = turn_step
        self._elites: dict[int, Candidate] = {}

    @classmethod
    def spanning(cls, samples: Iterable[Candidate]) -> "Repertoire":
        """An empty one, whose outermost niches hold the sharpest of these random gaits and all beyond."""
        turns = [abs(sample.features.get("turn", 0.0)) for sample in samples]
        return cls(max(LEAST_TURN_STEP, float(np.quantile(turns, 0.9)) / (TURNS_EACH_WAY - 1)))

    def elites(self) -> list[Candidate]:
        return [self._elites[niche] for niche in sorted(self._elites)]

    def add(self, candidates: Sequence[Candidate]) -> list[int]:
        """Keep those that are the best of their niche. Returns the niches of all."""
        niches = [self._niche(candidate) for candidate in candidates]
        for niche, candidate in zip(niches, candidates, strict=True):
            holder = self._elites.get(niche)
            if candidate.fitness is not None and (holder is None or candidate.rank > holder.rank):
                self._elites[niche] = candidate
        return niches

    def _niche(self, candidate: Candidate) -> int:
        """Straight ahead and not turning are each the middle of a niche."""
        bearing = round(candidate.features.get("bearing", 0.0) / math.tau * BEARINGS) % BEARINGS
        turn = round(candidate.features.get("turn", 0.0) / self.turn_step)
        turn = min(max(turn, -TURNS_EACH_WAY), TURNS_EACH_WAY)
        return (turn + TURNS_EACH_WAY) * BEARINGS + bearing
