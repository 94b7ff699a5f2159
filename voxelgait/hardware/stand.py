"""The single-cube experiment: one cube of a robot on a stand, with the sensor facing it."""

from voxelgait.errors import SceneError, suggest
from voxelgait.hardware.plan import pneumatic
from voxelgait.io.scenes import load
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.model import Cell
from voxelgait.physics.voxel.editing.modules import module_cells
from voxelgait.physics.voxel.editing.recasting import design_of
from voxelgait.physics.voxel.editing.resampling import regridded
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels


def on_stand(robot: VoxelScene, cube: str) -> VoxelScene:
    """The `cube` example with one of a robot's modules in it, under its own key and on its own channel."""
    if cube not in robot.modules:
        raise SceneError(f"The robot has no module '{cube}'. {suggest(cube, robot.modules)}")
    stand, module = pneumatic(load("cube")), robot.modules[cube]
    channel = module.channel or "1"
    if any(chamber.module == cube for chamber in robot.chambers()):
        stand = _for_hollow(stand, robot, cube)
    elif robot.stands_in:  # supports would pinch the hollow cube, and a symmetric one needs none
        stand = stand.replace({"regions": {}, "hollow_design": robot.hollow_design})
        # Fast cubes swell less sideways because they are joined. Alone, every face bulges like a belly.
        robot = robot.replace({f"materials.{key}.expansion_axes": (1, 1, 1) for key in robot.materials})
    # A larger cube stands as far from the sensor as the example's does.
    x, y, z = stand.get("probes.range.position")
    scale, face = robot.voxel_size / stand.voxel_size, stand.voxels.bounds()[1][0] * stand.voxel_size
    return stand.replace(
        {
            "voxel_size": robot.voxel_size,
            "probes.range.position": (float(x + face * (scale - 1)), y * scale, z * scale),
            "name": f"{module.name or cube} on the stand"[-200:],
            "materials": {key: robot.materials.get(key, own) for key, own in stand.materials.items()},
            "modules": {cube: module.model_copy(update={"channel": channel})},
            "pneumatics": robot.pneumatics,
            "gait.channels": {channel: Channel()},
            "voxels": stand.voxels.painted(stand.voxels.find(stand.voxels.cells), module=cube),
            "cavities": {
                key: own.model_copy(update={"channel": channel}) for key, own in stand.cavities.items()
            },
        }
    )


def _for_hollow(stand: VoxelScene, robot: VoxelScene, cube: str) -> VoxelScene:
    """With the module's own voxels and cavities, afloat. It is still the size of the example's cube."""
    design, low = design_of(robot, cube), module_cells(robot, cube).min(0)
    factor = design.voxels.bounds()[1][0] / stand.voxels.bounds()[1][0]
    voxels = Voxels(design.voxels.cells, **(design.voxels.columns() | {"module": next(iter(stand.modules))}))
    cavities = {
        key: robot.cavities[key].model_copy(update={"at": Cell(*(cavity.at - low).tolist()), "channel": None})
        for key, cavity, module in robot.chambers()
        if module == cube and key in robot.cavities
    }
    afloat = regridded(stand.replace({"regions": {}}), voxels, factor)
    return afloat.replace({"materials": design.materials, "cavities": cavities, "solver.element": "solid"})
