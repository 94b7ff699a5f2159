"""The named groups of parameters of the two stages: first each cube, then friction."""

from collections.abc import Iterable, Mapping, Sequence

from voxelgait.errors import SceneError
from voxelgait.optimize.calibration.bounds import make_bounds, usual_bounds
from voxelgait.optimize.calibration.experiment import Experiment, has_path
from voxelgait.physics import paths
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.pneumatics import RESPONSE
from voxelgait.physics.voxel.scene import VoxelScene

Wanted = str | Iterable[str] | Mapping[str, tuple[float, float] | None]
GROUPS = ("cube", "friction")
LONGEST_USUAL_DELAY = 0.2  # s


def expand(scene: Scene, wanted: Wanted, experiments: Sequence[Experiment]) -> dict[str, tuple[float, float]]:
    """Paths with bounds, from paths and names of groups that may come without."""
    given = (
        wanted
        if isinstance(wanted, Mapping)
        else dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    )
    bounds = {}
    for name, limits in given.items():
        is_group = name in GROUPS and not has_path(scene, name)
        members = group_paths(scene, name, experiments) if is_group else [name]
        if not members:
            raise SceneError(
                f"'{scene.name}' has no {'pneumatic cube' if name == 'cube' else 'voxel on a floor'}."
            )
        for path in members:
            if limits or path not in bounds:
                bounds[path] = limits or default_bounds(scene, path)
    return bounds


def group_paths(scene: Scene, group: str, experiments: Sequence[Experiment]) -> list[str]:
    if not isinstance(scene, VoxelScene) or not len(scene.voxels):
        return []
    if group == "friction":
        robot = scene.voxels.take(scene.voxels.body.codes == 0)
        heights = robot.cells[:, 2]
        stands = scene.world.floor or scene.world.terrain or len(robot) < len(scene.voxels)
        soles = robot.take(heights == heights.min()).material.counts() if stands else {}
        # A crawl cannot tell static from sliding friction, so they keep their ratio.
        return [f"materials.{key}.static_friction,materials.{key}.sliding_friction" for key in soles]
    found = []
    for setup in [each.scene for each in experiments if isinstance(each.scene, VoxelScene)] or [scene]:
        on_stand = len(setup.modules) < len(scene.modules)
        for key, module in setup.modules.items():
            owners = (
                f"modules.{key}" if on_stand or getattr(module, name) is not None else "pneumatics"
                for name in RESPONSE
            )
            found += [f"{owner}.{name}" for owner, name in zip(owners, RESPONSE, strict=True)]
    return list(dict.fromkeys(found))


def default_bounds(scene: Scene, name: str) -> tuple[float, float]:
    path = make_bounds(scene, name, 0, 1).path
    parameter = paths.describe(scene, path)
    bounds = usual_bounds(parameter, scene.in_force(path))
    if isinstance(scene, VoxelScene) and path.endswith(".delay"):
        return 0.0, max(bounds.high if parameter.value else 0.0, LONGEST_USUAL_DELAY)
    return bounds.low, bounds.high
