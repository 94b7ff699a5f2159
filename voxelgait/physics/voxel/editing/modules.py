"""Making modules from voxels, and finding where the next one fits."""

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.frame import Array
from voxelgait.physics.model import next_number
from voxelgait.physics.voxel.editing import palette, placing, scenery, strokes
from voxelgait.physics.voxel.pneumatics import Module, Stamp, pneumatic_cube
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels


def stamp_of(scene: VoxelScene, cells: Array, name: str) -> Stamp:
    """These voxels as a design that can be placed again, free of their wiring."""
    clip = placing.copy(scene, cells)
    if not len(clip.voxels):
        raise SceneError("Select the voxels of the module first.")
    if undefined := set(clip.voxels.material.keys) - clip.materials.keys():
        raise SceneError(f"The material '{undefined.pop()}' is not defined. Repaint its voxels first.")
    voxels = Voxels(
        placing.cells_at(clip.voxels, 0),
        **(clip.voxels.columns() | {"channel": "", "module": "", "body": ""}),
    )
    materials = {key: each.model_copy(update={"channel": None}) for key, each in clip.materials.items()}
    return Stamp(name=name, voxels=voxels, materials=materials)


def placed_stamp(stamp: Stamp, placement: placing.Placement) -> Stamp:
    cells = placement.of(stamp.voxels.cells)
    return stamp.model_copy(update={"voxels": stamp.voxels.moved_to(cells - cells.min(0))})


def fits(scene: VoxelScene, stamp: Stamp, at: ArrayLike) -> bool:
    return bool((scene.voxels.find(placing.cells_at(stamp.voxels, at)) < 0).all())


def add_module(
    scene: VoxelScene, stamp: Stamp, at: ArrayLike, channel: str | None = None, body: str = ""
) -> VoxelScene:
    """On a new valve, unless a channel is named. Refuses to overlap voxels; joins a body as a stroke does."""
    if not fits(scene, stamp, at):
        raise SceneError("The module would overlap the body there.")
    if (
        stamp != pneumatic_cube()
    ):  # the standard cube takes the scene's own silicone, whatever it is now called
        scene, keys = palette.adopt_materials(scene, stamp.materials)
        stamp = Stamp(name=stamp.name, voxels=palette.relabelled(stamp.voxels, material=keys), materials={})
    x, y, z = np.asarray(at).tolist()
    cells = placing.cells_at(stamp.voxels, at)
    hosts = strokes.hosts(scene, cells, body)
    return strokes.paint_values(scene.add_module((x, y, z), channel, stamp), cells, body=hosts)


def site(scene: VoxelScene, stamp: Stamp, cell: ArrayLike, face: int, snap: bool = True) -> Array:
    """The lowest corner for a stamp that is set against the face of a cell, which may be the floor's.

    Snapped, it is centred on the module that it touches, or lines up with the modules on the floor.
    """
    size, way = np.ptp(stamp.voxels.bounds(), axis=0), DIRECTIONS[face]
    low = np.asarray(cell) - (size - 1) // 2
    [row] = scene.voxels.find(cell)
    if snap and row >= 0 and (key := scene.voxels.module[row]):
        host = module_cells(scene, key)
        low = (host.min(0) + host.max(0) + 1 - size) // 2
    elif snap and row < 0:
        in_modules = scene.voxels.cells[~scene.voxels.module.mask("")]
        origin = in_modules.min(0) if len(in_modules) else 0
        low = origin + (np.asarray(cell) - origin) // size * size
    low = np.where(way > 0, np.add(cell, 1), np.where(way < 0, np.subtract(cell, size), low))
    if (scene.world.floor or scene.world.terrain) and (row < 0 or not way[2]) and way[2] >= 0:
        low[2] = max(low[2], scenery.lowest_layers(scene, placing.cells_at(stamp.voxels, low)).max())
    return low


def module_cells(scene: VoxelScene, key: str) -> Array:
    return scene.voxels.cells[scene.voxels.module.mask(key)]


def group(scene: VoxelScene, cells: Array) -> tuple[VoxelScene, str]:
    """Make one module of these voxels where they are, on a new valve. And its key."""
    if not len(strokes.rows_of(scene, cells)):
        raise SceneError("Select the voxels of the module first.")
    key = next_number(scene.modules, "module")
    scene, channel = palette.add_channel(scene, Channel())
    scene = scene.replace({f"modules.{key}": Module(channel=channel)})
    return strokes.paint_values(scene, cells, module=key, channel=""), key


def rewire(scene: VoxelScene, key: str, channel: str | None = None) -> VoxelScene:
    """To a channel, or else to a valve of its own that starts with the timing of the old one."""
    before = scene.modules[key].channel
    if channel is None:
        timing = scene.gait.channels[before].model_copy(update={"name": ""}) if before else Channel()
        scene, channel = palette.add_channel(scene, timing)
    return scene.replace({f"modules.{key}.channel": channel}).without_idle_channel(before)
