"""The boundary of a region that is known only by a test of whether points lie inside."""

from collections.abc import Callable

import numpy as np

from voxelgait.physics.frame import Array

_BISECTIONS = 5
_AROUND_AN_EDGE = np.array([(-1, -1), (0, -1), (0, 0), (-1, 0)])  # its four cells, anticlockwise


def surface_net(
    contains: Callable[[Array], Array], low: Array, high: Array, cells: int
) -> tuple[Array, Array]:
    """Vertices, and quadrilaterals that are anticlockwise from outside, for a region within a box.

    Each edge of a grid that crosses the boundary gives a face, and each cell around it a vertex,
    at the mean of that cell's crossings.
    """
    size = high - low
    if not size.all():
        return np.zeros((0, 3)), np.zeros((0, 4), np.int32)
    counts = np.clip(np.round(cells * size / np.prod(size) ** (1 / 3)), 4, 4 * cells).astype(int)

    def place(nodes: Array) -> Array:
        return low + (nodes - 0.5) * size / counts

    inside = np.pad(contains(place(np.moveaxis(np.indices(tuple(counts)), 0, -1) + 1)), 1)
    corners, crossings = [], []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        starts = np.argwhere(np.diff(inside, axis=axis))
        leaving = inside[tuple(starts.T)]
        within, beyond = starts + np.outer(~leaving, step), starts + np.outer(leaving, step)
        for _ in range(_BISECTIONS):
            middle = (within + beyond) / 2
            held = contains(place(middle))[:, None]
            within, beyond = np.where(held, middle, within), np.where(held, beyond, middle)
        around = starts[:, None] + np.roll(np.pad(_AROUND_AN_EDGE, ((0, 0), (1, 0))), axis, 1)
        corners.append(np.where(leaving[:, None, None], around, around[:, ::-1]).reshape(-1, 3))
        crossings.append(np.repeat(place((within + beyond) / 2), 4, 0))
    used, faces, shared = np.unique(np.vstack(corners), axis=0, return_inverse=True, return_counts=True)
    vertices = np.zeros((len(used), 3))
    np.add.at(vertices, faces.ravel(), np.vstack(crossings))
    return vertices / shared[:, None], faces.reshape(-1, 4).astype(np.int32)
