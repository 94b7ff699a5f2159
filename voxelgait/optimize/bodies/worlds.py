"""The worlds of the body presets. Each is made around a drawn body, or from scratch with its own palette."""

from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.optimize import tasks
from voxelgait.optimize.bodies.builder import drawn_robot, workspace
from voxelgait.optimize.settings import Settings
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.courses import WATER_DRAG
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.staging import robot_alone
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import CLAMPED, Obstacle, Region

OPENING = 0.8  # of the body's box, in width and in height


def walking(scene: Scene | None, settings: Settings) -> Scene:
    return _given_or_new(scene, "Walker")


def swimming(scene: Scene | None, settings: Settings) -> Scene:
    """Afloat in open water."""
    robot = _given_or_new(scene, "Swimmer")
    drag = robot.world.fluid_drag or WATER_DRAG
    return robot.replace(
        {"world.gravity": 0, "world.floor": False, "world.terrain": None, "world.fluid_drag": drag}
    )


def growing(scene: Scene | None, settings: Settings) -> Scene:
    """Rooted by its lowest layer."""
    robot = _given_or_new(scene, "Shoot")
    if scene is None:
        stem = Material(name="Stem", colour="#7cb86f", modulus=2e5, density=1000, viscosity=200)
        changes = {"materials": {"stem": stem}, "gait": Gait(), "duration": 2.0, "development.time": 1.2}
        robot = robot.replace(changes | {"world.air_drag": 10})  # so that it does not sway
    scenery = robot.voxels.cells[~robot.voxels.body.mask("")]
    if not all(region.contains(scenery).any() for region in robot.regions.values()):
        return robot
    low, high = _box(robot, settings)
    root = Region(name="Root", low=Vector(*low), high=Vector(high[0], high[1], low[2] + 1), fixed=CLAMPED)
    return robot.replace({"regions.root": root})


def escaping(scene: Scene | None, settings: Settings) -> Scene:
    """In a cage whose one door, towards +x, is narrower and lower than the body's box."""
    robot = _given_or_new(scene, "Escaper")
    low, high = (corner * robot.voxel_size for corner in _box(robot, settings))
    middle, half_door = (low[1] + high[1]) / 2, OPENING * (high[1] - low[1]) / 2
    door_height = low[2] + OPENING * (high[2] - low[2])
    wall = robot.voxel_size
    (x0, y0, _), (x1, y1, top) = low - wall / 2, high + wall / 2
    boxes = {
        "back": ((x0 - wall, y0 - wall, 0), (x0, y1 + wall, top)),
        "right": ((x0, y0 - wall, 0), (x1, y0, top)),
        "left": ((x0, y1, 0), (x1, y1 + wall, top)),
        "right-post": ((x1, y0 - wall, 0), (x1 + wall, middle - half_door, top)),
        "left-post": ((x1, middle + half_door, 0), (x1 + wall, y1 + wall, top)),
        "lintel": ((x1, middle - half_door, door_height), (x1 + wall, middle + half_door, top)),
    }
    changes: dict[str, Any] = {}
    for key, (start, end) in boxes.items():
        centre, size = np.add(start, end) / 2, np.subtract(end, start)
        changes[f"world.obstacles.cage-{key}"] = Obstacle(centre=Vector(*centre), size=Vector(*size))
    return robot.replace(changes)


def in_task(scene: Scene | None, settings: Settings) -> Scene:
    """The task starts from the box that bodies evolve in."""
    robot = robot_alone(_given_or_new(scene, "Evolved robot"))
    if not settings.from_scene:
        robot = robot.replace({"voxels": Voxels()})
    return tasks.in_task(robot, settings, _box(robot, settings))


def _given_or_new(scene: Scene | None, name: str) -> VoxelScene:
    if isinstance(scene, VoxelScene):
        return scene
    if scene is not None:
        raise SceneError(f"Only voxel bodies evolve. For a {scene.kind} robot, search its parameters.")
    soft: dict[str, Any] = {"modulus": 2e4, "density": 1000, "viscosity": 60}
    return VoxelScene(
        name=name,
        duration=5.0,
        materials={
            "tissue": Material(name="Soft tissue", colour="#8fd0e8", **soft),
            "muscle": Material(name="Muscle", colour="#e0604c", expansion=1, channel="beat", **soft),
            "counter": Material(
                name="Counter muscle", colour="#6dbb63", expansion=-1, channel="beat", **soft
            ),
            "bone": Material(name="Bone", colour="#3f62b5", **soft | {"modulus": 8e4}),
        },
        gait=Gait(period=0.3, channels={"beat": Channel(shape="sine", amplitude=0.2)}),
    )


def _box(scene: VoxelScene, settings: Settings) -> tuple[Array, Array]:
    origin, size = workspace(drawn_robot(scene) if settings.from_scene else Voxels(), settings.body)
    return origin, origin + size
