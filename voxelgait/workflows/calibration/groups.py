"""The named groups of parameters of the two stages: first each cube, then friction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from voxelgait.errors import SceneError
from voxelgait.optimize.calibration.bounds import make_bounds, usual_bounds
from voxelgait.optimize.calibration.experiment import Experiment, has_path
from voxelgait.physics import paths
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.pneumatics import FLOWS, ORIFICE, RESPONSE
from voxelgait.physics.voxel.scene import VoxelScene

Wanted = str | Iterable[str] | Mapping[str, tuple[float, float] | None]
GROUPS = {
    "cube": "pneumatic cube",
    "orifice": "cavity on a valve",
    "friction": "voxel on a floor",
}  # and their need
LONGEST_USUAL_DELAY = 0.2  # s
CRITICAL_RATIOS = 0.05, 0.6  # from a long tube to a plain nozzle
LARGEST_USUAL_TUBE = 2e-5  # m³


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
            raise SceneError(f"'{scene.name}' has no {GROUPS[name]}.")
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
    setups = [each.scene for each in experiments if isinstance(each.scene, VoxelScene)] or [scene]
    found = []
    for setup in setups:
        # The virtual rig's orifices follow from the shared values, so a lone hollow cube gets its own.
        alone = len(setup.modules) < len(scene.modules) or (scene.solid and len(scene.modules) == 1)
        for owners, names in _fed_parts(setup, group):
            for name in names:
                holders = [owner for owner in owners if _holds(setup, f"{owner}.{name}")]
                usual = owners[-1] if alone and owners[-1].startswith("modules.") else "pneumatics"
                found.append(f"{holders[0] if holders else usual}.{name}")
    return list(dict.fromkeys(found))


def _fed_parts(scene: VoxelScene, group: str) -> Iterator[tuple[list[str], Sequence[str]]]:
    """For each thing on a valve: who may hold its values, the strongest first, and those of the group."""
    hollow = set()
    for key, cavity, module in scene.chambers():
        owners = [f"cavities.{key}"] * (key in scene.cavities) + [f"modules.{module}"] * bool(module)
        if cavity.channel and owners:
            hollow.add(module)
            yield owners, ORIFICE if group == "orifice" else ("delay", *FLOWS)
    for key in scene.modules if group == "cube" else ():
        if key not in hollow:
            yield [f"modules.{key}"], RESPONSE


def _holds(scene: Scene, path: str) -> bool:
    return has_path(scene, path) and scene.get(path) is not None


def default_bounds(scene: Scene, name: str) -> tuple[float, float]:
    path = make_bounds(scene, name, 0, 1).path
    parameter = paths.describe(scene, path)
    bounds = usual_bounds(parameter, scene.in_force(path))
    owner, _, field = path.rpartition(".")
    match field if isinstance(scene, VoxelScene) else "":
        case "delay":
            return 0.0, max(bounds.high if parameter.value else 0.0, LONGEST_USUAL_DELAY)
        case "critical_ratio":
            return CRITICAL_RATIOS
        case "dead_volume":
            return 0.0, max(4 * (scene.in_force(path) or 0.0), LARGEST_USUAL_TUBE)
        case "leak":  # one as wide as the supply would leave nothing to measure
            return 0.0, max(4 * (scene.in_force(path) or 0.0), scene.in_force(f"{owner}.conductance") or 0.0)
    return bounds.low, bounds.high
