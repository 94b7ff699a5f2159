"""What a search knows of one arrangement.

Its gaits have several peaks, and a *climb* finds the nearest. The main climb learns from every gait that is
tried. A *scout* knows only its own, so it may find another peak, and it starts again when it stalls.
"""

from typing import Self

import numpy as np

from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Model

_LEAST_GAIN, _PATIENCE = 0.05, 48  # a climb has stalled when so many gaits in a row gain less than this part
_REMEMBERED = 400  # gaits of a climb
_CONTENDERS, _CLEARLY = 3, 0.05  # each is this part below the one before


class Climb(Model):
    points: tuple[tuple[float, ...], ...] = ()
    ranks: tuple[float, ...] = ()
    height: float = BARRED  # the rank at its last gain
    since_gain: int = 0

    def knowing(self, points: Array, ranks: Array) -> Self:
        gains = ranks.max() > self.height + _LEAST_GAIN * abs(self.height)
        every, known = np.maximum([*self.ranks, *ranks], BARRED), np.array([*self.points, *points])
        kept = best_first(every)[:_REMEMBERED]
        return type(self)(
            points=known[kept].tolist(),
            ranks=every[kept].tolist(),
            height=float(ranks.max()) if gains else self.height,
            since_gain=0 if gains else self.since_gain + len(ranks),
        )


class Niche(Model):
    places: str
    batches: int = 0
    records: tuple[Candidate, ...] = ()  # each gait that was once its best
    climbs: tuple[Climb, ...] = (Climb(),)  # the main one, then the scouts

    @property
    def rank(self) -> float:
        return self.records[-1].rank if self.records else BARRED

    def climb(self, number: int) -> Climb:
        return self.climbs[number] if number < len(self.climbs) else Climb()

    def knowing(self, number: int, points: Array, ranks: Array) -> Self:
        """With the gaits that this climb has tried."""
        climbs = [self.climb(each) for each in range(max(number + 1, len(self.climbs)))]
        for each in {0, number}:
            climbs[each] = climbs[each].knowing(points, ranks)
        if number and climbs[number].since_gain >= _PATIENCE:
            climbs[number] = Climb()
        return self.model_copy(update={"climbs": tuple(climbs)})

    def offered(self, gait: Candidate) -> Self:
        return self.model_copy(update={"records": (*self.records, gait)}) if gait.rank > self.rank else self

    def contenders(self) -> list[Candidate]:
        """Its best gait and some clearly poorer ones, as gaits that are alike fail the final check alike."""
        found = list(self.records[-1:])
        for own in reversed(self.records):
            if own.rank < found[-1].rank - _CLEARLY * abs(found[-1].rank):
                found.append(own)
        return found[:_CONTENDERS]
