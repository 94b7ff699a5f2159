"""The exposed faces of a body, as quadrilaterals over shared lattice corners."""

from functools import cached_property

import numpy as np

from voxelgait.physics.frame import Array

# Corner c of a voxel lies at these offsets: bit 0 is x, bit 1 is y, bit 2 is z.
CORNERS = np.array([[corner >> axis & 1 for axis in range(3)] for corner in range(8)], np.int32)
# For each face, anticlockwise from outside. The diagonal from first to third joins lowest and highest.
FACE_CORNERS = np.array([(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)])


class Surface:
    """`bonded` is (n, 6): the row across each face, or -1 where the face is exposed."""

    def __init__(self, cells: Array, bonded: Array, torn: bool = False, bodies: Array | None = None) -> None:
        """Within each of the `bodies`, corners are shared by position; once `torn`, only through bonds."""
        self._cells, self._bonded, self._torn = cells, bonded, torn
        self._bodies = np.zeros(len(cells), np.uint16) if bodies is None else bodies
        rows, sides = np.nonzero(bonded < 0)
        self.rows, self.sides = rows.astype(np.int32), sides.astype(np.int8)
        names = self._corner_names(self.rows[:, None], FACE_CORNERS[sides])
        self._names, first, inverse = np.unique(names, return_index=True, return_inverse=True)
        self.faces = inverse.reshape(-1, 4).astype(np.int32)
        self.corners = cells[rows[first // 4]] + CORNERS[FACE_CORNERS[sides[first // 4], first % 4]]

    @cached_property
    def sharers(self) -> tuple[Array, Array, Array]:
        """Every voxel corner that lies on the surface, ordered by voxel: its row, corner and vertex."""
        outer: Array = np.any(self._bonded < 0, axis=1)
        # A voxel with no exposed face can still reach the surface, at a concave edge or corner.
        for _ in range(2):
            outer = outer | outer[self._bonded].any(1)
        rows = np.flatnonzero(outer)
        names = self._corner_names(rows[:, None], np.arange(8)[None, :])
        vertices = np.minimum(np.searchsorted(self._names, names), len(self._names) - 1)
        index, corner = np.nonzero(self._names[vertices] == names)
        return rows[index].astype(np.int32), corner.astype(np.int32), vertices[index, corner].astype(np.int32)

    def deformed(self, centres: Array, axes: Array, reach: Array) -> Array:
        """Each vertex as the mean of the voxel corners that meet there.

        centres (n, 3); axes (n, 3, 3), in columns; reach (n, 6), from the centre to each face.
        """
        rows, corner, vertex = self.sharers
        side = CORNERS[corner]
        local = (2 * side - 1) * reach[rows[:, None], 2 * np.arange(3) + side]
        points = centres[rows] + np.einsum("nij,nj->ni", axes[rows], local)
        return (
            np.stack([np.bincount(vertex, column) for column in points.T], 1) / np.bincount(vertex)[:, None]
        )

    def among(self, corners: Array) -> Array:
        """Of (n, 8) numbers for the voxels' corners, that of each vertex."""
        numbers = np.empty(len(self.corners), corners.dtype)
        numbers[self.faces] = corners[self.rows[:, None], FACE_CORNERS[self.sides]]
        return numbers

    def _corner_names(self, rows: Array, corners: Array) -> Array:
        """A number for each voxel corner, equal for those that are one point."""
        if self._torn:
            return self._joined_corners[rows, corners]
        weights = np.array([1, 2**16, 2**32])
        body = self._bodies[rows].astype(np.int64) << 48
        return body + (self._cells[rows] + 2**15) @ weights + (CORNERS @ weights)[corners]

    @cached_property
    def _joined_corners(self) -> Array:
        from scipy.sparse import coo_array, csgraph

        rows, axis = np.nonzero(self._bonded[:, 1::2] >= 0)
        corners = FACE_CORNERS[2 * axis + 1]
        own = 8 * rows[:, None] + corners
        other = 8 * self._bonded[rows, 2 * axis + 1][:, None] + corners - (1 << axis)[:, None]
        links = coo_array(
            (np.ones(own.size, bool), (own.ravel(), other.ravel())), (8 * len(self._cells),) * 2
        )
        return csgraph.connected_components(links, directed=False)[1].reshape(-1, 8)
