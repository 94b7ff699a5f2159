"""Making cavities, and giving them air. A scene that gets a cavity becomes one of solid elements."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.frame import Array
from voxelgait.physics.model import next_number
from voxelgait.physics.voxel.cavities import SUPPLIES
from voxelgait.physics.voxel.editing import figures, palette, strokes
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels


def core(voxels: Voxels, wall: int) -> Array:
    """The cells, filled or hollow, under a wall of this many voxels, also across edges and corners."""
    from scipy import ndimage

    low, high = voxels.bounds()
    if (span := (high - low).prod(dtype=float)) > 8 * figures.MOST_CELLS:
        raise SceneError(f"A part that spans {span:,.0f} cells is too large to hollow out.")
    grid = np.zeros(high - low, bool)
    grid[tuple((voxels.cells - low).T)] = True
    inner = ndimage.minimum_filter(ndimage.binary_fill_holes(grid), 2 * wall + 1, mode="constant")
    return np.argwhere(inner) + low


def hollow_out(scene: VoxelScene, cells: Array, wall: int) -> tuple[VoxelScene, str]:
    """Leave only a wall of the shape that these voxels make. And the key of its cavity."""
    inside = core(scene.voxels.take(strokes.rows_of(scene, cells)), wall)
    if not len(inside):
        raise SceneError(
            f"Under a wall of {wall}, a cavity needs a shape {2 * wall + 1} voxels thick."
            " Thin the wall, or make the voxels finer with Edit > Resample."
        )
    return carve(scene, inside)


def carve(scene: VoxelScene, cells: Array) -> tuple[VoxelScene, str]:
    """Empty these cells, which lie inside the body. And the key of the cavity that the first is in."""
    scene = with_cavities_listed(strokes.erase(scene, cells))
    return scene, cavity_at(scene, cells[0])


def with_cavities_listed(scene: VoxelScene) -> VoxelScene:
    """One entry of `cavities` for each hollow. Of two whose hollows have been joined, the older stays."""
    hollows, seen = scene.hollows(), set()
    for key, cavity in scene.cavities.items():
        if (number := hollows.at(cavity.at)) >= 0 and number in seen:
            scene = scene.remove(f"cavities.{key}").without_idle_channel(cavity.channel)
        seen.add(number)
    if not hollows.count:
        return scene
    scene = scene.replace({"solver.element": "solid"})
    cavities = dict(scene.cavities)
    for key, cavity, _ in scene.chambers():
        cavities.setdefault(key or next_number(cavities, "cavity"), cavity)
    return scene.replace({"cavities": cavities})


def cavity_at(scene: VoxelScene, cell: ArrayLike) -> str:
    """The key of the listed cavity that holds a cell, if any."""
    hollows = scene.hollows()
    number = hollows.at(cell)
    return next((key for key, own in scene.cavities.items() if hollows.at(own.at) == number >= 0), "")


def first_hollow_along(scene: VoxelScene, start: Array, way: Array) -> Array | None:
    """The first enclosed cell on a ray from a point, in voxels."""
    length = np.linalg.norm(np.ptp(scene.voxels.bounds(), axis=0))
    cells = np.floor(start + np.outer(np.arange(0.01, length, 0.2), way / np.linalg.norm(way))).astype(int)
    filled = scene.voxels.find(cells) >= 0
    return next((cell for cell in cells[1:][filled[:-1] > filled[1:]] if scene.hollows().at(cell) >= 0), None)


def supply(scene: VoxelScene, key: str, **given: Any) -> VoxelScene:
    """Give a cavity one of channel, pressure and volume_ratio, in place of what it had; or seal it."""
    before = scene.cavities[key].channel
    changes = {f"cavities.{key}.{name}": value for name, value in (dict.fromkeys(SUPPLIES) | given).items()}
    return scene.replace(changes).without_idle_channel(before)


def give_own_valve(scene: VoxelScene, key: str) -> VoxelScene:
    scene, channel = palette.add_channel(scene, Channel())
    return supply(scene, key, channel=channel)
