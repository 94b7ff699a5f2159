"""From a field's values to colours."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from voxelgait.physics.frame import Array, Frame, Legend, Shapes
from voxelgait.physics.model import rgba

# Stops on van der Walt and Smith's viridis, and on Moreland's cool to warm.
SEQUENTIAL = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)
DIVERGING = (
    "#3b4cc0",
    "#6282ea",
    "#8db0fe",
    "#b8d0f9",
    "#dddddd",
    "#f5c4ad",
    "#f4987a",
    "#dd5f4b",
    "#b40426",
)
CYCLIC = ("#e0524d", "#d9a43a", "#5cb85c", "#2fb5b8", "#4a7fe0", "#b15fd1", "#e0524d")
CATEGORIES = (
    *("#4c9be8", "#f28e2b", "#e15759", "#59b36a", "#b07ad1", "#edc948", "#4cc2c0", "#ff9da7"),
    *("#9c755f", "#a5c93a", "#5061c4", "#d1499b"),
)
BADGE_INK = "#0b1522"  # reads on each of those
Limits = tuple[float, float]


@dataclass(frozen=True)
class ColourScale:
    legend: Legend
    low: float
    high: float

    @classmethod
    def of(cls, legend: Legend, limits: Limits | None) -> "ColourScale":
        """Reaches round numbers, and is centred on zero for a field that takes both signs."""
        if legend.limits:
            return cls(legend, *legend.limits)
        low, high = limits or (0, 0)
        largest = round_up(max(-low, high))
        if low >= -0.02 * largest:
            return cls(legend, 0, largest)
        return cls(legend, -largest, largest if high > 0.02 * largest else 0)

    def colours(self, values: Array) -> Array:
        """(n, 3) uint8"""
        if self.legend.categories:
            return _table(CATEGORIES, len(CATEGORIES))[values.astype(int) % len(CATEGORIES)]
        stops = (
            CYCLIC if self.legend.unit == "cycles" else DIVERGING if self.low < 0 < self.high else SEQUENTIAL
        )
        fraction = (values - self.low) / ((self.high - self.low) or 1)
        return _table(stops, 256)[np.rint(255 * fraction.clip(0, 1)).astype(int)]


def paint(shapes: Shapes, scale: ColourScale | None, highlight: Array, tint: str) -> Array:
    """Each shape's colour as it is drawn. A highlight never tints a field: see outlines.py."""
    colours = np.array(shapes.colours, np.uint8)
    if scale and shapes.values is not None:
        known = np.isfinite(shapes.values)
        # What has no value turns grey, so that its own colour is not read off the legend.
        colours[~known, :3] = 128 + colours[~known, :3].mean(1, keepdims=True) / 3
        colours[known, :3] = scale.colours(shapes.values[known])
    elif len(highlight) and shapes.ids is not None:
        chosen = np.isin(shapes.ids, highlight)
        colours[chosen] = 0.55 * colours[chosen] + 0.45 * np.array(rgba(tint))
    return colours


def category_colour(index: int) -> str:
    """That of a channel, in the view, in the Gait tab and on its valve's lamp."""
    return CATEGORIES[index % len(CATEGORIES)]


def value_limits(frames: Iterable[Frame]) -> Limits | None:
    values = (shapes.values for frame in frames for shapes in frame.shapes if shapes.values is not None)
    ranges = [(known.min(), known.max()) for each in values if len(known := each[np.isfinite(each)])]
    return (float(np.min(ranges)), float(np.max(ranges))) if ranges else None


def round_up(value: float, steps: tuple[float, ...] = (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)) -> float:
    if value <= 0:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step for step in steps if step * decade >= value * (1 - 1e-6)) * decade


@cache
def _table(stops: tuple[str, ...], size: int) -> Array:
    channels = np.array([rgba(stop)[:3] for stop in stops]).T
    places = np.linspace(0, len(stops) - 1, size)
    return np.rint([np.interp(places, range(len(stops)), channel) for channel in channels]).T.astype(np.uint8)
