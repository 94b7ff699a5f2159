"""Timed points: what happens once, such as "close, lift, release", and not in every cycle."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, Field

MOST_POINTS = 100_000
Time = Annotated[float, Field(ge=0)]


def _in_order(points: Any) -> Any:
    for number, (before, after) in enumerate(pairwise(points), 2):
        if after[0] < before[0]:
            raise ValueError(f"point {number} is at {after[0]:g} s, before the one at {before[0]:g} s")
    return points


# A value runs straight from each point to the next, and stays at the last. Two points at one time are a jump.
Shares = Annotated[tuple[tuple[Time, float], ...], Field(max_length=MOST_POINTS), AfterValidator(_in_order)]
# The same for a sine channel. A valve keeps each level until the next point. Before the first point, and from
# one whose level is None, the channel plays its repeating wave.
Levels = Annotated[
    tuple[tuple[Time, float | None], ...], Field(max_length=MOST_POINTS), AfterValidator(_in_order)
]
