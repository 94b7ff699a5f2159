"""The point masses of a body: its voxels' centres for beams, and their corners for solids.

Node r is the centre of voxel r, or its lowest corner. A solid's other corners follow after those.
"""

from functools import cached_property

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.surface import CORNERS

Rows = Array | slice
_STRIDES = np.array([1, 2**16, 2**32])


class Centres:
    """`groups` numbers the voxels that are bonded where they touch."""

    offset = 0.5  # from a node's cell to where it rests

    def __init__(self, cells: Array, bonded: Array, groups: Array) -> None:
        self.cells, self.neighbours, self.groups = cells, bonded, groups
        self.voxels = len(cells)

    def degrees(self) -> Array:
        """How many neighbours each node has."""
        return (self.neighbours >= 0).sum(1, np.uint8)

    @cached_property
    def of_voxels(self) -> Array:
        """(voxels, 1 or 8) each voxel's nodes."""
        return np.arange(self.voxels)[:, None]

    def shares(self, amounts: Array) -> Array:
        """For each node, its part of what the voxels have, such as mass."""
        return amounts

    def mean(self, values: Array) -> Array:
        """For each node, the mean of its voxels' values. One number stands for all."""
        return values

    def weights(self, rows: Rows, weights: Array | float) -> tuple[Rows, Array | float]:
        """The nodes of some voxels, with weights whose sum over them is that over the voxels."""
        return rows, weights

    def at_voxels(self, values: Array) -> Array:
        """For each voxel, the mean of its nodes' values."""
        return values


class Corners(Centres):
    """Voxels of one group share the corners at which they meet."""

    offset = 0.0

    def __init__(self, cells: Array, groups: Array) -> None:
        self.voxels = len(cells)
        names = ((cells + 2**15) @ _STRIDES + (groups.astype(np.int64) << 48)) + (CORNERS @ _STRIDES)[:, None]
        _, first, numbers = np.unique(names, return_index=True, return_inverse=True)
        order = np.argsort(first)
        self.of_voxels = np.argsort(order).astype(np.int32)[numbers.reshape(8, -1).T]
        corner, row = np.divmod(first[order], self.voxels)
        self.cells, self.groups = cells[row] + CORNERS[corner], groups[row]
        self.neighbours = np.full((len(row), 6), -1, np.int32)
        for axis in range(3):
            low, high = (self.of_voxels[:, CORNERS[:, axis] == side] for side in (0, 1))
            self.neighbours[low, 2 * axis + 1], self.neighbours[high, 2 * axis] = high, low

    def shares(self, amounts: Array) -> Array:
        return np.bincount(self.of_voxels.ravel(), np.repeat(amounts / 8, 8), len(self.cells))

    def mean(self, values: Array) -> Array:
        if isinstance(values, float):
            return values
        return self.shares(values) / self.shares(np.ones(self.voxels))

    def weights(self, rows: Rows, weights: Array | float) -> tuple[Rows, Array | float]:
        own = self.of_voxels[rows]
        nodes, numbers = np.unique(own, return_inverse=True)
        return nodes, np.bincount(numbers.ravel(), np.repeat(np.broadcast_to(weights, len(own)) / 8, 8))

    def at_voxels(self, values: Array) -> Array:
        return np.asarray(values[self.of_voxels].mean(1))
