"""Making separate bodies, of voxels that are there or as loose objects. The robot's key is ""."""

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import unused_key
from voxelgait.physics.voxel.editing import palette, scenery, strokes
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import Body

# The figures that can be dropped, and what such an object is called.
OBJECTS = {"box": "Block", "ellipsoid": "Ball", "cylinder": "Drum"}


def cells_of(scene: VoxelScene, key: str) -> Array:
    return scene.voxels.cells[scene.voxels.body.mask(key)]


def join(scene: VoxelScene, cells: Array, key: str = "") -> VoxelScene:
    """Give these voxels to a body, by default the robot."""
    return strokes.paint_values(scene, cells, body=key)


def separate(scene: VoxelScene, cells: Array, name: str = "Body") -> tuple[VoxelScene, str]:
    """Make one new body of these voxels where they are. And its key."""
    if not len(strokes.rows_of(scene, cells)):
        raise SceneError("Select the voxels of the body first.")
    key = unused_key(name, scene.bodies)
    named = Body(name=name + key.removeprefix(name.lower()).replace("-", " "))
    return join(scene.replace({f"bodies.{key}": named}), cells, key), key


def lifted_clear(scene: VoxelScene, cells: Array) -> Array:
    """These cells, raised until they are in no voxel, obstacle or ground."""
    up = np.array([0, 0, 1])
    if scene.world.floor or scene.world.terrain:
        cells = cells + up * max((scenery.lowest_layers(scene, cells) - cells[:, 2]).max(), 0)
    highest = cells[:, 2].min() + 1000  # an obstacle can be any size
    while (scene.voxels.find(cells) >= 0).any() or scenery.in_obstacles(scene, cells).any():
        if cells[:, 2].min() >= highest:
            raise SceneError("There is no room for an object here.")
        cells = cells + up
    return cells


def passive_material(scene: VoxelScene, wanted: str) -> str | None:
    """The wanted material, or if that is a muscle, the first that is none."""
    passive = [key for key, material in scene.materials.items() if not material.expansion]
    return wanted if wanted in passive else next(iter(passive), None)


def add_object(scene: VoxelScene, cells: Array, material: str, name: str) -> tuple[VoxelScene, str]:
    """A loose, passive body in these empty cells. And its key."""
    if (scene.voxels.find(cells) >= 0).any():
        raise SceneError("The object would overlap other voxels there.")
    if (key := passive_material(scene, material)) is None:
        scene, key = palette.add_material(scene, palette.STARTERS["soft"])
    return separate(strokes.with_voxels(scene, scene.voxels.merged(Voxels(cells, key))), cells, name)
