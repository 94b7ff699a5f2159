"""Terrain as it is drawn: a slab that is lighter where it is higher."""

import numpy as np

from voxelgait.physics.frame import Array, Mesh
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.terrain import Terrain

LOW, HIGH = "#8d9489", "#cbc6b0"
_TILE = 3  # voxels; level ground is ruled, so that motion shows on it
_MOST_TILES = 100  # along one axis


class Ground:
    """Terrain has no end, so the slab reaches a tile or two past whatever stands on it."""

    def __init__(self, scene: VoxelScene, terrain: Terrain, pick_id: int) -> None:
        self._field, self._edge, self._pick_id = terrain.field(), scene.voxel_size, pick_id
        xs, ys, _ = self._field
        self._corners = np.array([(xs[0], ys[0]), (xs[-1], ys[-1])])
        standing = [
            *np.multiply(scene.voxels.bounds(), self._edge),
            *(obstacle.centre for obstacle in scene.world.obstacles.values()),
        ]
        self._at_rest = self._tiles_for(np.array(standing))
        self._at_rest[:, 0] = np.maximum(self._at_rest[:, 0], 2)  # the first and last step need a tread
        self._drawn: tuple[Array, Mesh] | None = None

    def under(self, points: Array) -> Mesh:
        """The same mesh as before, for as long as the points need the same ground."""
        tiles = np.maximum(self._at_rest, self._tiles_for(points)) if len(points) else self._at_rest
        if self._drawn is None or (tiles != self._drawn[0]).any():
            self._drawn = tiles, self._mesh(tiles * _TILE * self._edge)
        return self._drawn[1]

    def _tiles_for(self, points: Array) -> Array:
        """How many are needed before and after the terrain's grid, in rows, along x and y."""
        beyond = [self._corners[0] - points.min(0)[:2], points.max(0)[:2] - self._corners[1]]
        return np.ceil(np.nan_to_num(beyond) / (_TILE * self._edge) + 0.99).clip(0, 1e6)

    def _mesh(self, margins: Array) -> Mesh:
        xs, ys, heights = self._field
        xs, heights = self._ruled(xs, heights, margins[:, 0])
        ys, heights = self._ruled(ys, heights.T, margins[:, 1])
        base, top = heights.min(), heights.max()
        # One more line all round, in the same place but lower, makes the slab's sides.
        heights = np.pad(heights.T, 1, constant_values=base - self._edge)
        xs, ys = np.pad(xs, 1, "edge"), np.pad(ys, 1, "edge")
        vertices = np.stack([*np.meshgrid(xs, ys, indexing="ij"), heights], -1).reshape(-1, 3)
        number = np.arange(heights.size, dtype=np.int32).reshape(heights.shape)
        faces = np.stack([number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]], -1)
        faces = faces[(np.diff(xs) > 0)[:, None] | (np.diff(ys) > 0)]
        shares = (vertices[faces, 2].mean(1, keepdims=True) - base) / max(top - base, self._edge)
        dark, light = np.array([rgba(LOW), rgba(HIGH)])
        return Mesh(
            vertices=vertices.astype(np.float32),
            faces=faces,
            colours=(dark + shares.clip(0, 1) * (light - dark)).round().astype(np.uint8),
            ids=np.full(len(faces), self._pick_id, np.int32),
        )

    def _ruled(self, line: Array, heights: Array, margins: Array) -> tuple[Array, Array]:
        """Grid lines and their rows of heights, with margins, and with level cells divided into tiles."""
        before, after = (margins > 0).astype(int)
        line = np.concatenate([[line[0] - margins[0]] * before, line, [line[-1] + margins[1]] * after])
        heights = np.pad(heights, ((before, after), (0, 0)), "edge")
        tile = max(_TILE * self._edge, np.ptp(line) / _MOST_TILES)
        is_level = (heights[1:] == heights[:-1]).all(1)
        parts = np.where(is_level, np.maximum(np.rint(np.diff(line) / tile), 1), 1).astype(int)
        places = np.interp(np.arange(parts.sum() + 1), np.append(0, np.cumsum(parts)), line)
        return places, np.repeat(heights, np.append(parts, 1), 0)
