"""What a search knows of one arrangement.

Its gaits have several peaks, and a *climb* finds the nearest in a few batches. So when one stalls, the
arrangement keeps its best gait, forgets the others and starts again.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Model

_LEAST_GAIN, _PATIENCE = 0.02, 80  # a climb has stalled when so many gaits in a row gain less than this part
_REMEMBERED = 400  # gaits of a climb


class Niche(Model):
    places: str
    batches: int = 0
    best: Candidate | None = None
    points: tuple[tuple[float, ...], ...] = ()  # the gaits of this climb
    ranks: tuple[float, ...] = ()
    height: float = BARRED  # the rank at its last gain
    since_gain: int = 0

    @property
    def rank(self) -> float:
        return max(self.best.rank, BARRED) if self.best else BARRED

    def knowing(self, points: Array, tried: Sequence[Candidate]) -> Self:
        """With these gaits, which lie at those points."""
        best = max([self.best, *tried] if self.best else tried, key=lambda own: own.rank)
        points = np.array([*self.points, *points])
        ranks = np.maximum([*self.ranks, *(own.rank for own in tried)], BARRED)
        gains = ranks.max() > self.height + _LEAST_GAIN * abs(self.height)
        since_gain = 0 if gains else self.since_gain + len(tried)
        if since_gain >= _PATIENCE:
            return type(self)(places=self.places, batches=self.batches, best=best)
        kept = best_first(ranks)[:_REMEMBERED]
        return self.model_copy(
            update={
                "best": best,
                "points": tuple(map(tuple, points[kept].tolist())),
                "ranks": tuple(ranks[kept].tolist()),
                "height": float(ranks.max()) if gains else self.height,
                "since_gain": since_gain,
            }
        )
