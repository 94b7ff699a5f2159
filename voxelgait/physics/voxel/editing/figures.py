"""Sets of cells: what a brush, a drag or a fill covers. Each is an (n, 3) array of integers."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels, distinct_cells

Solid = Literal["box", "ellipsoid", "cylinder"]
# For each axis, the sum of a cell's index and its mirror image's, or None. Twice the plane's place, less one.
Mirror = tuple[int | None, int | None, int | None]
NO_CELLS = np.empty((0, 3), int)
MOST_CELLS = 2_000_000


def line(start: ArrayLike, end: ArrayLike) -> Array:
    """Each cell shares a face with the next, since voxels that touch only at an edge are not bonded."""
    span = np.subtract(end, start)
    crossings = [(np.arange(count) + 0.5) / max(count, 1) for count in np.abs(span)]
    axes = np.repeat(np.arange(3), np.abs(span))[np.argsort(np.concatenate(crossings), kind="stable")]
    return np.cumsum(np.vstack([start, np.diag(np.sign(span))[axes]]), 0)


def solid(shape: Solid, corner: ArrayLike, opposite: ArrayLike, axis: int = 2) -> Array:
    """The largest such shape between two corner cells. `axis` is a cylinder's."""
    low, size = np.minimum(corner, opposite), np.abs(np.subtract(opposite, corner)) + 1
    if size.prod(dtype=float) > MOST_CELLS:
        raise SceneError(f"One stroke can cover {MOST_CELLS:,} cells, not {size.prod(dtype=float):,.0f}.")
    offsets = np.ogrid[tuple(slice(count) for count in size)]
    squares = [((2 * offset + 1) / count - 1) ** 2 for offset, count in zip(offsets, size, strict=True)]
    weights = {"box": [0, 0, 0], "ellipsoid": [1, 1, 1], "cylinder": np.arange(3) != axis}[shape]
    return (
        np.argwhere(sum(weight * square for weight, square in zip(weights, squares, strict=True)) <= 1) + low
    )


def thickened(cells: Array, size: int, flat_axis: int | None = None) -> Array:
    """With a ball of this diameter about each cell, or a disc across one axis."""
    if size == 1:
        return cells
    span = np.where(np.arange(3) == flat_axis, 0, size - 1)
    return distinct_cells(cells[:, None] + solid("ellipsoid", -(span // 2), span - span // 2))


def mirrored(cells: Array, mirror: Mirror) -> Array:
    """With their mirror images."""
    for axis, total in enumerate(mirror):
        if total is not None:
            cells = distinct_cells(
                np.concatenate([cells, np.where(np.arange(3) == axis, total - cells, cells)])
            )
    return cells


def flood(voxels: Voxels, start: ArrayLike, allowed: Array) -> Array:
    """The allowed voxels that can be reached from a cell through shared faces."""
    part = Voxels(voxels.cells[allowed])
    [row] = part.find(start)
    return part.cells[part.pieces == part.pieces[row]] if row >= 0 else NO_CELLS


def flat_face(voxels: Voxels, start: ArrayLike, face: int) -> Array:
    """The voxels of the flat stretch of surface that one voxel's face belongs to."""
    axis = face // 2
    level = voxels.cells[:, axis] == np.asarray(start)[axis]
    return flood(voxels, start, level & (voxels.find(voxels.cells + DIRECTIONS[face]) < 0))


def enclosed(voxels: Voxels, start: ArrayLike, axis: int) -> Array:
    """The empty cells of one layer that can be reached from an empty cell; none if they are not walled in."""
    start = np.asarray(start)
    walls = voxels.cells[voxels.cells[:, axis] == start[axis]]
    if not len(walls):
        return NO_CELLS
    rim = np.arange(3) != axis
    low = walls.min(0) - rim
    room = Voxels(solid("box", low, walls.max(0) + rim))
    found = flood(room, start, voxels.find(room.cells) < 0)
    return NO_CELLS if (found == low).all(1).any() else found
