"""What a search knows of one arrangement."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Model

_REMEMBERED = 400  # of its best tries
_CONTENDERS, _CLEARLY = 3, 0.05  # each is this part below the one before


class Niche(Model):
    places: str
    batches: int = 0
    records: tuple[Candidate, ...] = ()  # each gait that was once its best
    points: tuple[tuple[float, ...], ...] = ()  # of its tries, best first
    heights: tuple[float, ...] = ()  # of those

    @property
    def rank(self) -> float:
        return self.records[-1].rank if self.records else BARRED

    def knowing(self, points: Array, heights: Sequence[float]) -> Self:
        every, known = np.maximum([*self.heights, *heights], BARRED), np.array([*self.points, *points])
        kept = best_first(every)[:_REMEMBERED]
        return self.model_validate(dict(self, points=known[kept].tolist(), heights=every[kept].tolist()))

    def offered(self, gait: Candidate) -> Self:
        return self.model_copy(update={"records": (*self.records, gait)}) if gait.rank > self.rank else self

    def contenders(self) -> list[Candidate]:
        """Its best gait and some clearly poorer ones, as gaits that are alike fail the final check alike."""
        found = list(self.records[-1:])
        for own in reversed(self.records):
            if own.rank < found[-1].rank - _CLEARLY * abs(found[-1].rank):
                found.append(own)
        return found[:_CONTENDERS]
