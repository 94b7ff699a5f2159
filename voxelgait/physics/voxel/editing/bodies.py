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


def without(scene: VoxelScene, key: str) -> VoxelScene:
    """What was on the body alone goes too, and so does what read its signals. Its materials stay."""
    old, own = scene.voxels, scene.voxels.body.mask(key)
    holds = {name: region.contains(old.cells) for name, region in scene.regions.items()}
    gone = [f"regions.{name}" for name, held in holds.items() if held.any() and own[held].all()]
    for name, probe in scene.probes.items():
        cell = probe.cell if probe.type == "point" else probe.rides_on
        if cell is not None and own[strokes.rows_of(scene, np.array([cell]))].any():
            gone.append(f"probes.{name}")
    for name, cavity in scene.cavities.items():
        if (hollow := scene.hollows().at(cavity.at)) >= 0 and own[scene.hollows().rows[hollow]]:
            gone.append(f"cavities.{name}")
    left = strokes.with_voxels(scene, old.take(~own))
    left = left.replace({"bodies": {name: body for name, body in left.bodies.items() if name != key}})
    for path in gone:
        left = left.remove(path)
    for name in scene.cavities.keys() - left.cavities.keys():
        left = left.without_idle_channel(scene.cavities[name].channel)
    if left.task and left.task.goal and left.task.goal.body == key:
        left = left.replace({"task.goal": None})
    return _without_lost_readers(left, scene)


def _without_lost_readers(scene: VoxelScene, before: VoxelScene) -> VoxelScene:
    """A brain is kept, since its weights count on its signals; a remark then names the one that it lacks."""
    readers = [(own.signal, f"network.neurons.{key}") for key, own in scene.network.sensors().items()]
    if scene.task:
        readers += [(signal, path.removesuffix(".signal")) for signal, path in scene.task.needed_signals()]
    for signal, path in readers:
        if before.signal(signal) and not scene.signal(signal):
            scene = scene.remove(path)
    return scene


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
