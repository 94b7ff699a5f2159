"""Screening: a slow gait moves a robot much the same way when played faster, in far fewer steps.

How much faster is never assumed. It is measured against the full model, at the start and all along.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.optimize.scoring import BARRED
from voxelgait.physics.frame import Array

FACTORS = (8, 6, 4, 3, 2)
SMALLEST_POPULATION = 32  # a check would cost a smaller one more than screening saves
CHECK_SIZE = 16
SCREENING_FOR_A_CHECK = 3  # in cost; so checks take a quarter of the time
NEAR_TIE = 0.1  # of the gap between the best and the median random gait
FEWEST_PAIRS = 12
LEAST_AGREEMENT = 0.9


@dataclass
class Screening:
    """How much faster gaits are played, and how well that has held."""

    factor: int = 1
    unchecked: int = 0  # gaits screened since the last check
    doubts: int = 0  # failed checks in a row
    random_median: float = 0.0  # in fitness; this and the best say which gaps are near ties
    best: float = 0.0

    def start(self, most: int, full: Sequence[float], ranks_at: Callable[[int], Sequence[float]]) -> None:
        """Take the highest factor, up to `most`, at which some gaits keep the order of their `full` ranks."""
        for factor in (factor for factor in FACTORS if factor <= most):
            found = agreement(ranks_at(factor), full, self.best - self.random_median)
            if found is not None and found >= LEAST_AGREEMENT:
                self.factor = factor
                return

    @property
    def check_is_due(self) -> bool:
        return self.unchecked >= SCREENING_FOR_A_CHECK * CHECK_SIZE * self.factor

    def review(self, screened: Sequence[float], full: Sequence[float]) -> float | None:
        """A check's agreement. Two poor ones in a row lower the factor: one of 16 gaits may be chance."""
        self.unchecked = 0
        self.best = max(self.best, *full)
        found = agreement(screened, full, self.best - self.random_median)
        if found is not None:
            self.doubts = self.doubts + 1 if found < LEAST_AGREEMENT else 0
        if self.doubts == 2:
            self.factor = next((lower for lower in FACTORS if lower < self.factor), 1)
            self.doubts = 0
        return found


def agreement(screened: ArrayLike, full: ArrayLike, scale: float) -> float | None:
    """Of the pairs that the full model tells clearly apart, the share that screening orders alike.

    Near ties are left out, or a converged population would look like a failure of screening.
    None if too few pairs are left to judge by.
    """
    clear = _gaps(full) > NEAR_TIE * scale
    return float((_gaps(screened)[clear] > 0).mean()) if clear.sum() >= FEWEST_PAIRS else None


def choose_for_check(order: list[int]) -> tuple[list[int], list[int]]:
    """From rows ranked best first: those to score in full, and those of them spread evenly over the ranks."""
    count = CHECK_SIZE // 2 + 1
    spread = [order[int((place + 0.5) * len(order) / count)] for place in range(count)]
    return list(dict.fromkeys([*spread, *order]))[:CHECK_SIZE], spread


def _gaps(ranks: ArrayLike) -> Array:
    values = np.maximum(ranks, BARRED)  # all that cannot win are tied
    return values[:, None] - values
