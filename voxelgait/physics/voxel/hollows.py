"""The hollows that a body encloses."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels

_FEWEST_WALLS, _LARGEST_SEARCH = 6, 2e6


class Hollows:
    """Empty cells that the voxels of one group shut off from the outside, face by face."""

    def __init__(self, cells: Array, groups: Array) -> None:
        self._cells, self._groups = cells, groups
        self.beyond = np.full((len(cells), 6), -1, np.int32)  # the hollow across each face
        self.count = 0
        for group in np.flatnonzero(np.bincount(groups) >= _FEWEST_WALLS):
            self._label(np.flatnonzero(groups == group))

    @cached_property
    def sizes(self) -> Array:
        """In cells."""
        ends = [(self.beyond[:, face], sign * self._cells[:, 0] - face) for face, sign in ((0, 1), (1, -1))]
        return sum(np.bincount(number + 1, x, self.count + 1)[1:] for number, x in ends) + np.zeros(
            self.count
        )

    @cached_property
    def rows(self) -> Array:
        """For each, a voxel of its floor."""
        numbers, rows = np.unique(self.beyond[:, 5], return_index=True)
        return rows[numbers >= 0]

    def cell_in(self, number: int) -> tuple[int, int, int]:
        x, y, z = self._cells[self.rows[number]].tolist()
        return x, y, z + 1

    def at(self, cell: ArrayLike) -> int:
        """The number of the innermost hollow that holds a cell, or -1."""
        x, y, z = np.asarray(cell).tolist()
        cells, seen = self._cells, set()
        for row in np.flatnonzero((cells[:, 1] == y) & (cells[:, 2] == z) & (cells[:, 0] <= x))[::-1]:
            if self._groups[row] not in seen and cells[row, 0] < x and self.beyond[row, 1] >= 0:
                return int(self.beyond[row, 1])
            seen.add(self._groups[row])
        return -1

    def leak_from(self, cell: ArrayLike) -> tuple[int, int, int] | None:
        """Where the space around an empty cell is open to the outside, if it is nearly enclosed.

        That is the narrowest place on the shortest way out of the body's box from which one can see out.
        """
        from scipy.ndimage import binary_dilation

        low = self._cells.min(0) - 1
        size, start = self._cells.max(0) + 2 - low, np.asarray(cell) - low
        if (start <= 0).any() or (start >= size - 1).any() or size.prod(dtype=float) > _LARGEST_SEARCH:
            return None
        empty = np.ones(size, bool)
        empty[tuple((self._cells - low).T)] = False
        steps, reached = np.full(size, np.inf), np.ones(size, bool)
        reached[1:-1, 1:-1, 1:-1] = False
        for count in range(int(size.sum()) * 4):
            steps[reached & np.isinf(steps)] = count
            if reached[tuple(start)]:
                break
            reached = binary_dilation(reached, mask=empty)
        way = [start]
        while 0 < steps[tuple(way[-1])] < np.inf:
            way.append(min(way[-1] + DIRECTIONS, key=lambda near: steps[tuple(near)]))
        x, y, z = (min(reversed(way), key=lambda near: _openness(empty, near)) + low).tolist()
        return x, y, z

    def _label(self, rows: Array) -> None:
        from scipy.ndimage import label

        packed = np.stack([_closed_up(column) for column in self._cells[rows].T], 1)
        empty = np.ones(packed.max(0) + 2, bool)
        empty[tuple(packed.T)] = False
        labels, count = label(empty)  # 0 is solid, and 1 the outside
        for face, way in enumerate(DIRECTIONS):
            found = labels[tuple((packed + way).T)]
            self.beyond[rows, face] = np.where(found > 1, found - 2 + self.count, -1)
        self.count += count - 1


def _openness(empty: Array, cell: Array) -> tuple[bool, int]:
    """Whether no straight line leads out from a cell, and the cross-section of the space around it."""
    spans, sees_out = [], False
    for axis in range(3):
        line = empty[tuple(slice(None) if other == axis else cell[other] for other in range(3))]
        sides = line[cell[axis] :], line[cell[axis] :: -1]
        sees_out |= any(side.all() for side in sides)
        spans.append(sum(sum(empty.shape) if side.all() else int(side.argmin()) for side in sides) - 1)
    return not sees_out, int(np.prod(sorted(spans)[:2]))


def _closed_up(coordinates: Array) -> Array:
    """From 1 on, with each gap one cell wide, so that parts far apart need no grid between them."""
    distinct, numbers = np.unique(coordinates, return_inverse=True)
    return np.cumsum(np.minimum(np.diff(distinct, prepend=distinct[0] - 1), 2))[numbers]


@lru_cache(4)
def hollows_of(voxels: Voxels, by_module: bool) -> Hollows:
    return Hollows(voxels.cells, voxels.groups(by_module))
