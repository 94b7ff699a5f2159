"""Uneven ground, as heights over a grid."""

from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from voxelgait.physics.frame import Array
from voxelgait.physics.model import ZERO, Model, Vector, parameter

FRICTION = "Static and sliding friction against it; unset, the voxel's own."
MOST_HEIGHTS = 1_000_000


class HeightField(NamedTuple):
    """Each cell is two triangles, split from its lowest to its highest corner.

    Two grid lines in one place make a vertical wall. Past the grid, the heights at its edge go on.
    """

    xs: Array  # never falling, in metres
    ys: Array
    heights: Array  # [x, y]

    def extended(self, margin: float) -> "HeightField":
        """With one more cell, this wide, on every side."""
        xs, ys = (np.concatenate([[line[0] - margin], line, [line[-1] + margin]]) for line in self[:2])
        return HeightField(xs, ys, np.pad(self.heights, 1, "edge"))

    def height_at(self, points: ArrayLike) -> Array:
        """Under rows of x and y. Further columns are ignored."""
        xs, ys, heights = self.extended(1.0)
        (i, s), (j, t) = (_cell_of(line, np.asarray(points)[..., axis]) for axis, line in enumerate((xs, ys)))
        between = np.where(s > t, heights[i + 1, j], heights[i, j + 1])
        low, high = np.minimum(s, t), np.maximum(s, t)
        return (1 - high) * heights[i, j] + (high - low) * between + low * heights[i + 1, j + 1]


class Terrain(Model):
    """Level ground with a feature that begins at `start` and runs along +x."""

    shape: Literal["steps", "gaps", "rough", "array"] = parameter("steps", help="The feature.")
    start: Vector = parameter(ZERO, "m", "Where the feature begins. Its z is the ground's.", shown_in="mm")
    height: float = parameter(
        0.01, "m", "A step's rise, a gap's depth, or the highest bump.", shown_in="mm", ge=-1e4, le=1e4
    )
    length: float = parameter(
        0.06,
        "m",
        "Of a step's tread or a gap; or between bumps or an array's points.",
        shown_in="mm",
        gt=0,
        le=1e4,
    )
    count: int = parameter(5, "", "How many steps, gaps or bumps lie along x.", ge=1, le=10_000)
    landing: float = parameter(0.2, "m", "The ground between two gaps.", shown_in="mm", gt=0, le=1e4)
    width: float = parameter(
        0.4,
        "m",
        "Of rough ground, about start.y. Steps and gaps have no end, but are drawn this wide.",
        shown_in="mm",
        gt=0,
        le=1e4,
    )
    seed: int = parameter(0, "", "Chooses the bumps.", ge=0)
    heights: tuple[tuple[float, ...], ...] = parameter(
        (), "m", "An array's heights, indexed [x][y] from start.", hidden=True
    )
    friction: float | None = parameter(None, "", FRICTION, ge=0, le=1e6)

    @model_validator(mode="before")
    @classmethod
    def _heights_mean_an_array(cls, given: object) -> object:
        return (
            {"shape": "array"} | given if isinstance(given, dict) and len(given.get("heights", ())) else given
        )

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        lengths = {len(row) for row in self.heights}
        if self.shape == "array" and (len(lengths) != 1 or 0 in lengths):
            raise ValueError("an array's heights should be rows of equal length, and at least one")
        rough = self.count * self.width / self.length if self.shape == "rough" else 0
        if max(rough, sum(map(len, self.heights))) > MOST_HEIGHTS:
            raise ValueError(
                f"terrain can have {MOST_HEIGHTS:,} points: make its length longer, or it smaller"
            )
        return self

    def field(self) -> HeightField:
        ys = np.array([-0.5, 0.5]) * self.width
        if self.shape == "steps":
            xs = np.repeat(np.arange(self.count), 2) * self.length
            heights = np.outer((np.arange(2 * self.count) + 1) // 2, [self.height] * 2)
        elif self.shape == "gaps":
            near_sides = np.arange(self.count) * (self.length + self.landing)
            xs = np.add.outer(near_sides, [0, 0, self.length, self.length]).ravel()
            heights = np.outer(np.tile([0, -1, -1, 0], self.count), [self.height] * 2)
        else:
            heights = np.array(self.heights) if self.shape == "array" else self._bumps()
            xs, ys = (np.arange(count) * self.length for count in heights.shape)
            ys -= ys[-1] / 2 if self.shape == "rough" else 0
        return HeightField(xs + self.start.x, ys + self.start.y, heights + self.start.z)

    def _bumps(self) -> Array:
        across = max(round(self.width / self.length) - 1, 1)
        return np.pad(np.random.default_rng(self.seed).random((self.count, across)), 1) * self.height


def _cell_of(line: Array, places: Array) -> tuple[Array, Array]:
    """The cell that each place is in, and how far through it."""
    cell = np.clip(np.searchsorted(line, places, "right") - 1, 0, len(line) - 2)
    return cell, np.clip((places - line[cell]) / (line[cell + 1] - line[cell]), 0, 1)
