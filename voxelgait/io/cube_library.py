"""The user's real cubes: no two cast ones are alike, so each keeps its own size, mass and calibration."""

from voxelgait.errors import SceneError, suggest
from voxelgait.io.user_library import UserLibrary
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.voxel.pneumatics import RESPONSE
from voxelgait.physics.voxel.scene import VoxelScene

GAINS = ("inflate_gain", "vacuum_gain")


class Cube(Model):
    """Its gains are strains of its own edge."""

    name: str = parameter(help="The label on the real cube.", min_length=1, max_length=200)
    edge: float = parameter(unit="m", help="As measured at rest.", shown_in="mm", gt=0)
    mass: float | None = parameter(None, "kg", "As weighed.", shown_in="g", gt=0)
    delay: float = parameter(unit="s", shown_in="ms", ge=0, le=100)
    fill_time: float = parameter(unit="s", shown_in="ms", gt=0)
    empty_time: float = parameter(unit="s", shown_in="ms", gt=0)
    inflate_gain: float = parameter(unit="1/Pa", shown_in="%/kPa", ge=0)
    vacuum_gain: float = parameter(unit="1/Pa", shown_in="%/kPa", ge=0)
    source: str = parameter("", help="The recordings that it was calibrated against.", max_length=2000)


class _Library(Model):
    entries: dict[Key, Cube] = {}  # noqa: RUF012


user_library: UserLibrary[Cube] = UserLibrary("cubes.json", "cube library", 1, _Library)


def find(name: str) -> Cube:
    known = {cube.name: cube for cube in user_library.read().values()}
    if name not in known:
        raise SceneError(f"The library has no cube '{name}'. {suggest(name, known)}")
    return known[name]


def simulated_edge(scene: VoxelScene, module: str) -> float:
    if module not in scene.modules:
        raise SceneError(f"'{scene.name}' has no module '{module}'. {suggest(module, scene.modules)}")
    low, high = scene.voxels.take(scene.voxels.module.mask(module)).bounds()
    return max(1, int((high - low).max())) * scene.voxel_size


def from_module(
    scene: VoxelScene,
    module: str,
    name: str,
    edge: float | None = None,
    mass: float | None = None,
    source: str = "",
) -> Cube:
    """A calibrated module as a cube of the library. By default it has the module's own edge and mass."""
    simulated = simulated_edge(scene, module)
    _require_beams(scene)
    if not name.strip() or min(edge or 1, mass or 1) <= 0 or 0 in (edge, mass):
        raise SceneError("A cube needs a name, and an edge and a mass above 0.")
    response = scene.modules[module].response(scene.pneumatics)
    values = {key: getattr(response, key) for key in RESPONSE}
    values |= {gain: values[gain] * simulated / (edge or simulated) for gain in GAINS}
    mass = mass or scene.modules[module].mass
    return Cube(name=name.strip()[:200], edge=edge or simulated, mass=mass, source=source[:2000], **values)


def assign(scene: VoxelScene, module: str, cube: Cube) -> VoxelScene:
    """The lattice keeps its size, so the gains are scaled to move the faces as far as the real cube's."""
    _require_beams(scene)
    scale = cube.edge / simulated_edge(scene, module)
    values = {key: getattr(cube, key) for key in ("name", "mass", *RESPONSE)}
    values |= {gain: values[gain] * scale for gain in GAINS}
    return scene.replace({f"modules.{module}.{key}": value for key, value in values.items()})


def _require_beams(scene: VoxelScene) -> None:
    if scene.chambers():
        raise SceneError("The library keeps the response of beam cubes. A hollow cube's stays in its scene.")
