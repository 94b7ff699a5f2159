"""Placing and moving obstacles and terrain, and finding where voxels stand clear of them."""

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector, unused_key
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.terrain import Terrain
from voxelgait.physics.voxel.world import Obstacle

OBSTACLES = {"box": "Box", "sphere": "Sphere", "cylinder": "Cylinder"}
TERRAINS = {"steps": "Steps", "gaps": "Gaps", "rough": "Rough ground"}
TERRAIN = "world.terrain"
# The height and length of new terrain, in voxel edges, and its count.
_FEATURES = {"steps": (0.5, 5, 5), "gaps": (3, 2, 3), "rough": (1, 2, 12)}
_CORNERS = np.array([(0.01, 0.01), (0.01, 0.99), (0.99, 0.01), (0.99, 0.99)])


def add(scene: VoxelScene, shape: str, at: ArrayLike, size: float = 3) -> tuple[VoxelScene, str]:
    """One of OBSTACLES, `size` voxels wide, standing on a point; or one of TERRAINS, starting there.

    Returns its path too. New terrain replaces the old, and keeps its level and its friction.
    """
    edge = scene.voxel_size
    if shape in OBSTACLES:
        key = unused_key(shape, scene.world.obstacles)
        centre = _vector(np.add(at, (0, 0, size * edge / 2)))
        obstacle = {"name": key.capitalize().replace("-", " "), "shape": shape, "centre": centre}
        path = f"world.obstacles.{key}"
        return scene.replace({path: obstacle | {"size": _vector([size * edge] * 3)}}), path
    before = scene.world.terrain or Terrain()
    height, length, count = _FEATURES[shape]
    terrain = {
        "shape": shape,
        "start": _vector(at)._replace(z=before.start.z),
        "height": height * edge,
        "length": length * edge,
        "count": count,
        "landing": 6 * edge,
        "width": (int(np.ptp(scene.voxels.bounds(), axis=0)[1]) + 12) * edge,
        "friction": before.friction,
    }
    return scene.replace({TERRAIN: terrain}), TERRAIN


def add_obstacle(scene: VoxelScene) -> tuple[VoxelScene, str]:
    """A low step across the way, ahead of the body along x. And its path."""
    low, high = np.array(scene.voxels.bounds()) * scene.voxel_size
    edge = scene.voxel_size
    size = Vector(3 * edge, float(high[1] - low[1]) + 4 * edge, edge / 2)
    place = high[0] + (3.5 + 4 * len(scene.world.obstacles)) * edge, (low[1] + high[1]) / 2
    centre = _vector([*place, ground_height(scene, place) + edge / 4])
    path = f"world.obstacles.{unused_key('obstacle', scene.world.obstacles)}"
    return scene.replace({path: Obstacle(centre=centre, size=size)}), path


def add_terrain(scene: VoxelScene) -> tuple[VoxelScene, str]:
    """Steps that begin just ahead of the voxels along x. And their path."""
    low, high = scene.voxels.bounds()
    return add(scene, "steps", np.array([high[0] + 2, (low[1] + high[1]) / 2, 0]) * scene.voxel_size)


def move(scene: VoxelScene, path: str, shift: ArrayLike) -> VoxelScene:
    """By a distance in metres. An obstacle keeps its height over the ground."""
    if not np.any(shift):
        return scene
    if path == TERRAIN:
        return scene.replace({f"{path}.start": _vector(np.add(scene.get(path).start, shift))})
    before = scene.get(path).centre
    after = np.add(before, shift)
    after[2] += ground_height(scene, after) - ground_height(scene, before)
    return scene.replace({f"{path}.centre": _vector(after)})


def scale(scene: VoxelScene, path: str, factor: float) -> VoxelScene:
    """Terrain grows taller. An obstacle grows all round, and keeps its lowest level."""
    if factor == 1:
        return scene
    thing = scene.get(path)
    if path == TERRAIN:
        if thing.shape == "array":
            return scene.replace({f"{path}.heights": (np.array(thing.heights) * factor).tolist()})
        return scene.replace({f"{path}.height": float(f"{thing.height * factor:.3g}")})
    size = Vector(*(float(f"{edge * factor:.3g}") for edge in thing.size))
    scaled = scene.replace({f"{path}.size": size})
    rise = bounds(scene, path)[0][2] - bounds(scaled, path)[0][2]
    return scaled.replace({f"{path}.centre": _vector(np.add(thing.centre, (0, 0, rise)))})


def bounds(scene: VoxelScene, path: str) -> tuple[Array, Array]:
    """The corners of a box around an obstacle, or around the point where terrain starts. In metres."""
    thing = scene.get(path)
    if path == TERRAIN:
        return np.array(thing.start), np.array(thing.start)
    reach = thing.half if thing.shape == "sphere" else np.abs(thing.axes) @ thing.half
    return np.subtract(thing.centre, reach), np.add(thing.centre, reach)


def ground_height(scene: VoxelScene, points: ArrayLike) -> Array:
    """Of the terrain or else the floor, under rows of x and y, in metres."""
    terrain = scene.world.terrain
    return terrain.field().height_at(points) if terrain else np.zeros(np.shape(points)[:-1])


def lowest_layers(scene: VoxelScene, cells: Array) -> Array:
    """For each cell's column, the lowest z at which a voxel is clear of the ground."""
    heights = ground_height(scene, (cells[:, None, :2] + _CORNERS) * scene.voxel_size).max(1)
    return np.ceil(heights / scene.voxel_size - 1e-6).astype(int)


def in_obstacles(scene: VoxelScene, cells: Array) -> Array:
    """Which of these cells reach into an obstacle."""
    centres, inside = (cells + 0.5) * scene.voxel_size, np.zeros(len(cells), bool)
    for obstacle in scene.world.obstacles.values():
        grown = Vector(*(np.abs(obstacle.size) + 0.999 * scene.voxel_size).tolist())
        inside |= obstacle.model_copy(update={"size": grown}).contains(centres)
    return inside


def _vector(values: ArrayLike) -> Vector:
    """Without the rounding noise that the inspector would show."""
    return Vector(*(np.round(np.asarray(values, float), 12) + 0.0).tolist())
