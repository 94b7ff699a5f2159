"""Adding, painting and erasing. An edit that changes nothing returns the very scene that it was given."""

from typing import Any

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing.mixes import Mix
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import DIRECTIONS, Labels, Voxels, distinct_cells


def add(scene: VoxelScene, cells: Array, material: str | Mix, body: str = "") -> VoxelScene:
    """Fill the empty ones among these cells. They join the body that they touch: this one, if several."""
    empty = distinct_cells(cells[scene.voxels.find(cells) < 0])
    if not len(empty):
        return scene
    added = Voxels(empty, _labels(material, empty), body=hosts(scene, empty, body))
    return with_voxels(scene, scene.voxels.merged(added))


def hosts(scene: VoxelScene, cells: Array, preferred: str = "") -> Labels | str:
    """The body that each of these sorted, empty cells would join, piece by piece.

    Of those that a piece touches, it is the preferred one, or else the robot, or else the most touched.
    A piece that touches nothing is the robot's.
    """
    if not scene.bodies or not len(scene.voxels):
        return ""
    pieces, keys = Voxels(cells).pieces, ("", *scene.voxels.body.keys)
    beside = scene.voxels.find(cells[:, None] + DIRECTIONS).reshape(-1, 6)
    rows, faces = np.nonzero(beside >= 0)
    touches = np.zeros((pieces.max() + 1, len(keys)))
    np.add.at(touches, (pieces[rows], scene.voxels.body.codes[beside[rows, faces]] + 1), 1)
    rank = np.array([2 if key == preferred else key == "" for key in keys])
    return Labels(keys, np.where(touches > 0, touches + rank * beside.size, 0).argmax(1)[pieces])


def paint(scene: VoxelScene, cells: Array, material: str | Mix) -> VoxelScene:
    """A painted stiffness goes, or it would hide the new material's."""
    rows = rows_of(scene, cells)
    return paint_values(scene, cells, material=_labels(material, scene.voxels.cells[rows]), modulus=np.nan)


def paint_values(scene: VoxelScene, cells: Array, **values: Any) -> VoxelScene:
    """Set labels or layers, such as channel="2" or phase=0.25. "" and NaN unset them."""
    rows = rows_of(scene, cells)
    return with_voxels(scene, scene.voxels.painted(rows, **values)) if len(rows) else scene


def erase(scene: VoxelScene, cells: Array) -> VoxelScene:
    return with_voxels(scene, scene.voxels.without(cells))


def with_voxels(scene: VoxelScene, voxels: Voxels) -> VoxelScene:
    """A module or body that loses its last voxel goes too, and so does a channel that fed only it."""
    if voxels == scene.voxels:
        return scene
    return scene.replace({"voxels": voxels}).without_emptied(scene.voxels)


def rows_of(scene: VoxelScene, cells: Array) -> Array:
    """The rows of the filled ones among these cells, in order and each once."""
    rows = scene.voxels.find(cells)
    return np.unique(rows[rows >= 0])


def _labels(material: str | Mix, cells: Array) -> Labels | str:
    return material.labels(cells) if isinstance(material, Mix) else material
