"""The JSON worlds of Evolution Gym (Bhatia et al., 2021), stood upright as a slab one voxel deep."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field

from voxelgait.errors import FileError, SceneError
from voxelgait.io import arrays, files, solids
from voxelgait.io.files import PathLike
from voxelgait.physics.arguments import finite_array
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.model import Vector, unused_key
from voxelgait.physics.scene import Source
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import CLAMPED, Body, Freedoms, Region

MAX_SIDE = 2000
MAX_OBJECTS = 200
HORIZONTAL, VERTICAL, FIXED = 3, 4, 5
MATERIALS = {
    "m1": Material(name="Rigid", colour="#3a3f47", modulus=1e6),
    "m2": Material(name="Soft", colour="#bfbfbf"),
    "m3": Material(
        name="Horizontal actuator", colour="#fd8e3e", expansion=1, expansion_axes=Vector(1, 0, 0), channel="1"
    ),
    "m4": Material(
        name="Vertical actuator", colour="#6dafd6", expansion=1, expansion_axes=Vector(0, 0, 1), channel="2"
    ),
    "m5": Material(name="Fixed", colour="#22252a"),
}
GAIT = Gait(
    period=0.5,
    channels={
        "1": Channel(name="Horizontal actuators", shape="sine"),
        "2": Channel(name="Vertical actuators", shape="sine", phase=0.25),
    },
)
# For robots in tasks. Softer and quicker, they take a tenth of the time steps for each cycle.
ROBOT_MATERIALS = {
    number: own.model_copy(update={"modulus": 8e4 if number == 1 else 2e4, "viscosity": 30})
    for number, own in enumerate(list(MATERIALS.values())[: FIXED - 1], 1)
}
ROBOT_GAIT = GAIT.model_copy(
    update={
        "period": 0.4,
        "channels": {key: own.model_copy(update={"amplitude": 0.2}) for key, own in GAIT.channels.items()},
    }
)
IN_PLANE = Freedoms(y=True, turn_x=True, turn_z=True)
CAVEAT = "EvoGym's physics is not copied: sizes, materials and gait are stand-ins."
NO_ROBOT = "No object has an actuator, so each is a body and the world has no robot yet. Draw or paste one."


class _Object(BaseModel):
    indices: list[int] = Field(min_length=1)
    types: list[int]
    neighbors: dict[int, list[int]] | None = None

    @property
    def actuators(self) -> int:
        return self.types.count(HORIZONTAL) + self.types.count(VERTICAL)


class _World(BaseModel):
    grid_width: int = Field(ge=1, le=MAX_SIDE)
    grid_height: int = Field(ge=1, le=MAX_SIDE)
    objects: dict[str, _Object] = Field(min_length=1, max_length=MAX_OBJECTS)


def scene_from_evogym(data: Any, path: PathLike) -> VoxelScene:
    world = files.validated(_World, data, path)
    grid = (world.grid_width, 1, world.grid_height)
    robot = _robot(world.objects)
    bodies: dict[str, Body] = {}
    owners: dict[int, str] = {}
    keys, types, ignored = [], [], []
    for name, body in world.objects.items():
        place = f"objects.{name:.60}"
        _check(body, world, path, place)
        if shared := owners.keys() & body.indices:
            raise FileError(path, f"overlaps '{owners[min(shared)]:.60}' at index {min(shared)}.", place)
        if _has_cuts(body, world.grid_width):
            ignored.append(f"{place}.neighbors: all of its voxels that touch are joined.")
        key = "" if name == robot else unused_key(name, bodies)
        if key:
            bodies[key] = Body(name=name[:200])
        owners |= dict.fromkeys(body.indices, name)
        keys += [key] * len(body.indices)
        types += body.types
    z, x = np.divmod(list(owners), world.grid_width)
    voxels = arrays.numbered(np.stack([x, 0 * x, z], 1), np.array(types), body=keys)
    anchors = solids.boxes_covering(voxels.cells[voxels.material.mask(f"m{FIXED}")])
    regions = {"plane": Region.model_validate({"name": "Keeps it upright", "high": grid, "fixed": IN_PLANE})}
    for number, region in enumerate(solids.as_boxes(Region(name="Fixed", fixed=CLAMPED), anchors), 1):
        regions[f"fixed{number}"] = region
    warnings = [CAVEAT]
    if robot is None:
        warnings.append(NO_ROBOT)
    elif bodies:
        warnings.append(f"'{robot:.60}' is the robot. Each other object is a body of its own.")
    source = Source(format="EvoGym", warnings=tuple(warnings), ignored=tuple(ignored))
    return arrays.shape_scene(
        path, voxels, grid, source, materials=MATERIALS, gait=GAIT, regions=regions, bodies=bodies
    )


def robot_from_array(array: ArrayLike) -> VoxelScene:
    """A robot of EvoGym's material numbers.

    Two axes are EvoGym's own, rows from the top and then columns, and give a robot that stays in its plane.
    Three are x, y and z.
    """
    grid = finite_array(array)
    if grid is None or grid.ndim not in (2, 3):
        raise SceneError(f"A robot's array has two or three axes of material numbers, not {array!r:.60}.")
    if wrong := set(np.unique(grid).tolist()) - set(range(FIXED)):
        raise SceneError(
            f"A robot's array holds {min(wrong):g}. The numbers are 0 empty, 1 rigid, 2 soft,"
            " 3 horizontal actuator and 4 vertical actuator."
        )
    is_flat = grid.ndim == 2
    grid = (grid[::-1].T[:, None] if is_flat else grid).astype(int)
    scene = VoxelScene.from_array(grid, ROBOT_MATERIALS, name="Robot", gait=ROBOT_GAIT)
    plane = Region(name="Keeps it upright", high=Vector(*grid.shape), fixed=IN_PLANE)
    return scene.replace({"regions.plane": plane}) if is_flat else scene


def _robot(objects: dict[str, _Object]) -> str | None:
    """The object called robot, or else the one with the most actuators, or else a lone loose one."""
    name = max(objects, key=lambda name: (name.lower() == "robot", objects[name].actuators))
    lone = len(objects) == 1 and FIXED not in objects[name].types
    return name if name.lower() == "robot" or objects[name].actuators or lone else None


def _check(body: _Object, world: _World, path: PathLike, place: str) -> None:
    if len(body.indices) != len(body.types):
        raise FileError(path, f"has {len(body.indices)} indices but {len(body.types)} types.", place)
    if min(body.indices) < 0 or max(body.indices) >= world.grid_width * world.grid_height:
        raise FileError(path, "has an index outside the grid.", place)
    if len(set(body.indices)) < len(body.indices):
        raise FileError(path, "has the same index twice.", place)
    if wrong := set(body.types) - {1, 2, 3, 4, FIXED}:
        raise FileError(path, f"has a voxel of type {min(wrong)}; EvoGym's are 1 to 5.", place)


def _has_cuts(body: _Object, width: int) -> bool:
    """Whether two of its voxels touch without being joined."""
    if body.neighbors is None:
        return False
    own = set(body.indices)
    pairs = [(i, i + width) for i in own] + [(i, i + 1) for i in own if (i + 1) % width]
    return any(b in own and b not in body.neighbors.get(a, ()) for a, b in pairs)
