"""The twelve tasks. Each is laid out around the box that the robot starts in, which faces along +x.

Lengths count voxels and times count the gait's cycles, so a task suits robots of any scale. Each mark asks
for travel that no lurch can give, by a robot that has neither toppled nor blown up.
"""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.model import Cell, Vector
from voxelgait.physics.voxel import staging
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import Goal, Range, Reading, Spread, Start, Task, Term
from voxelgait.physics.voxel.terrain import Terrain
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import CLAMPED, Obstacle, Region

STEPS_IN_CYCLE, CYCLES = 8, 30
TOPPLED = math.radians(60)
WATER_DRAG = 750.0
# A loose object sags by the same part of a voxel at any scale, and so needs no shorter step than a robot.
_MODULUS_OVER_WEIGHT = 150


class Course:
    """A scene with a task and no robot, in the making. Its methods take voxels where scenes take metres."""

    def __init__(self, name: str, size: Cell, edge: float, period: float) -> None:
        self.length, self.width, self.height = size
        self.edge, self.period = edge, period
        beat = period / STEPS_IN_CYCLE
        observed = {axis: Reading(signal=axis, scale=beat / edge) for axis in ("vx", "vy", "vz")}
        task = Task(
            name=name,
            interval=beat,
            start=Start(size=size, shift=self.metres(0.25, 0.25, 0.05), turn=math.radians(5)),
            limits={"upright": Range(signal="tilt", most=TOPPLED)},
            penalty=3.0,
            observed=observed | {angle: Reading(signal=angle) for angle in ("heading", "tilt")},
        )
        self.scene = VoxelScene(name=name, voxel_size=edge, duration=CYCLES * period, task=task)

    def set(self, changes: dict[str, Any]) -> None:
        self.scene = self.scene.replace(changes)

    def metres(self, x: float, y: float, z: float) -> Vector:
        return Vector(x * self.edge, y * self.edge, z * self.edge)

    def reward(self, signal: str, weight: float = 1.0) -> None:
        """`weight` for each voxel that the signal gains."""
        self.set({f"task.reward.{_key(signal)}": Term(signal=signal, weight=weight / self.edge)})

    def bound(self, path: str, signal: str, least: float | None = None, most: float | None = None) -> None:
        least, most = (None if end is None else end * self.edge for end in (least, most))
        self.set({f"task.{path}": Range(signal=signal, least=least, most=most)})

    def travel(self, signal: str, distance: float, about: str) -> None:
        """The usual task: reward for each voxel gained, and a mark for gaining enough."""
        self.reward(signal)
        self.bound("mark.far", signal, distance)
        self.set({"task.about": about})

    def vary(self, path: str, low: float, high: float, either_way: bool = False) -> None:
        spread = Spread(path=path, low=low * self.edge, high=high * self.edge, either_way=either_way)
        self.set({f"task.varied.{_key(path)}": spread})

    def terrain(
        self, shape: Literal["steps", "gaps", "rough"], ahead: float, height: float, length: float, count: int
    ) -> None:
        terrain = Terrain(
            shape=shape,
            start=self.metres(self.length + ahead, self.width / 2, 0),
            height=height * self.edge,
            length=length * self.edge,
            count=count,
            width=(self.width + (24 if shape == "rough" else 8)) * self.edge,
        )
        looks = [self.metres(x, 0, 0) for x in np.linspace(-self.length / 2, self.length / 2 + 4, 9)]
        self.set({"world.terrain": terrain, "task.looks": looks})

    def wall(self, key: str, low: ArrayLike, high: ArrayLike, friction: float | None = None) -> None:
        centre, size = self.metres(*np.add(low, high) / 2), self.metres(*np.subtract(high, low))
        self.set({f"world.obstacles.{key}": Obstacle(centre=centre, size=size, friction=friction)})

    def body(self, key: str, low: ArrayLike, size: ArrayLike, density: float, friction: float) -> None:
        modulus = _MODULUS_OVER_WEIGHT * density * 9.81 * self.edge
        material = Material(
            name=key.capitalize(),
            colour="#f2b134",
            modulus=modulus,
            density=density,
            viscosity=0.25 * self.edge * math.sqrt(modulus * density),
            static_friction=friction,
            sliding_friction=0.8 * friction,
        )
        cells = np.add(np.argwhere(np.ones(np.asarray(size))), low)
        self.scene = self.scene.replace({f"materials.{key}": material}).add_body(key, Voxels(cells, key))
        self.set({f"bodies.{key}.name": material.name})

    def goal(self, at: ArrayLike, body: str | None = None) -> None:
        self.set({"task.goal": Goal(at=self.metres(*np.asarray(at)), body=body)})
        for way in ("ahead", "left", "up"):
            self.set({f"task.observed.{way}": Reading(signal=f"goal.{way}", scale=0.2 / self.edge)})

    def thing(self, key: str, low: ArrayLike, size: ArrayLike, density: float, friction: float) -> None:
        """A loose body that the robot knows the place of."""
        self.body(key, low, size, density, friction)
        self.goal(np.add(low, np.divide(size, 2)), key)

    def on_top(self, key: str, length: int, friction: float) -> None:
        """Over the middle of the robot."""
        size = np.minimum(
            (length + (self.length - length) % 2, 2 + self.width % 2), (self.length, self.width)
        )
        low = ((self.length, self.width) - size) // 2
        self.thing(key, (*low, self.height), (*size, 1), 400, friction)


def walk(course: Course) -> None:
    course.travel("x", 15, "End 15 voxels ahead.")


def goal(course: Course) -> None:
    course.goal((course.length / 2 + 10, course.width / 2, 0))
    course.vary("task.goal.at.y", 5, 8, either_way=True)
    course.reward("goal.distance", -1)
    course.bound("mark.near", "goal.distance", most=2)
    course.set(
        {
            "task.about": "Come within 2 voxels of a goal 10 ahead, and 5 to 8 to the left or the right.",
            "task.observed.bearing": Reading(signal="goal.bearing"),
            "task.ends_at_mark": True,
            "duration": 40 * course.period,
        }
    )


def stairs(course: Course) -> None:
    course.terrain("steps", 1, 0.5, 4, 3)
    course.vary("world.terrain.height", -0.1, 0.1)
    course.travel("x", 9 + course.length, "End on top of three steps, each about half a voxel high.")
    course.bound("mark.high", "z", 1)


def rough(course: Course) -> None:
    course.terrain("rough", 0, 0.8, 2, 20)
    course.set({"task.varied.bumps": Spread(path="world.terrain.seed", high=1e9)})
    course.travel("x", 15, "End 15 voxels ahead, over new bumps that are up to 0.8 of a voxel high.")


def gap(course: Course) -> None:
    course.terrain("gaps", 1, 6, 3, 1)
    course.vary("world.terrain.length", -0.5, 0.5)
    course.travel("x", 4.5 + course.length, "End beyond a gap that is about 3 voxels wide.")
    course.bound("limits.out-of-the-gap", "z", -1.5)


def bridge(course: Course) -> None:
    """The robot starts straight enough to get across without steering."""
    span, near = 10, course.length + 1
    course.terrain("gaps", 1, 8, span, 1)
    course.body("bridge", (near, -1, -1), (span, course.width + 2, 1), 1000, 1.0)
    for key, x in (("near-end", near), ("far-end", near + span - 1)):
        low, high = Vector(x, -1, -1), Vector(x + 1, course.width + 1, 0)
        course.set({f"regions.{key}": Region(low=low, high=high, fixed=CLAMPED)})
    course.travel("x", near + span, "End beyond a soft bridge that is 10 voxels long.")
    course.bound("limits.on-the-bridge", "z", -4)
    course.set({"task.start.turn": math.radians(1.5)})


def climb(course: Course) -> None:
    """The walls leave a twentieth of the robot's length free on each side."""
    room, top = 0.05 * course.length, course.height + 24
    course.wall("back", (-room - 1, -2, 0), (-room, course.width + 2, top))
    course.wall("front", (course.length + room, -2, 0), (course.length + room + 1, course.width + 2, top))
    course.vary("world.obstacles.front.centre.x", -0.4 * room, 0.4 * room)
    course.travel("z", course.height + 3, "End 3 voxels higher than its own height, between two walls.")
    course.set({"task.start.shift": course.metres(0.5 * room, 0.25, 0.05), "task.start.turn": 0})


def swim(course: Course) -> None:
    course.travel("x", 15, "End 15 voxels ahead, afloat in open water.")
    course.set({"world.gravity": 0, "world.floor": False, "world.fluid_drag": WATER_DRAG, "task.limits": {}})


def push(course: Course) -> None:
    course.thing("crate", (course.length + 1, 0, 0), (2, course.width, 2), 250, 0.4)
    course.travel("body.crate.x", 10, "End with a crate 10 voxels further ahead, and right behind it.")
    course.reward("x", 0.5)
    course.bound("mark.behind", "goal.distance", most=course.length / 2 + 4)


def carry(course: Course) -> None:
    course.on_top("load", 2, 1.0)
    course.travel("body.load.x", 12, "End with a loose load 12 voxels ahead, and never let it fall.")
    course.bound("limits.load-off-the-floor", "body.load.z", 0.5 - course.height)


def throw(course: Course) -> None:
    """However the robot leans, it cannot reach as far as the mark."""
    course.on_top("block", 1, 1.0)
    about = "Land a block further past its front than it is high, without moving 2 voxels."
    course.travel("body.block.x", course.length / 2 + course.height + 1, about)
    course.bound("mark.landed", "body.block.z", most=0.5 - course.height)
    course.bound("limits.in-place", "x", -2, 2)
    course.set({"duration": 8 * course.period, "task.start.shift": course.metres(0.1, 0.1, 0)})


def escape(course: Course) -> None:
    near, far, right, left = -1.5, course.length + 1, -1, course.width + 1
    roof = 1.25 * course.height + 0.5
    course.wall("back", (near - 1, right - 1, 0), (near, left + 1, roof))
    course.wall("right", (near, right - 1, 0), (far + 1, right, roof))
    course.wall("left", (near, left, 0), (far + 1, left + 1, roof))
    course.wall("lintel", (far, right, 0.8 * course.height), (far + 1, left, roof))
    for number, x in enumerate(np.arange(near - 1, far + 0.5, (far - near + 1.5) / (course.length // 2 + 2))):
        course.wall(f"bar{number + 1}", (x, right - 1, roof), (x + 0.5, left + 1, roof + 0.5))
    course.vary("world.obstacles.lintel.centre.z", -0.02 * course.height, 0.02 * course.height)
    course.travel("x", far + 1, "End outside a cage whose door is a fifth lower than the robot.")
    course.set({"task.observed.x": Reading(signal="x", scale=0.2 / course.edge)})


TASKS: dict[str, Callable[[Course], None]] = {
    own.__name__: own
    for own in (walk, goal, stairs, rough, gap, bridge, climb, swim, push, carry, throw, escape)
}
TITLES = {name: name.capitalize() for name in TASKS} | {
    "goal": "Turn to a goal",
    "rough": "Rough ground",
    "gap": "Cross a gap",
    "bridge": "Soft bridge",
}


def course_of(name: str, size: Cell, edge: float, period: float) -> VoxelScene:
    if name not in TASKS:
        raise SceneError(f"There is no task '{name:.60}'. {suggest(name, TASKS)}")
    TASKS[name](course := Course(name, size, edge, period))
    return course.scene


def with_task(scene: VoxelScene, task: str | VoxelScene, box: staging.Box | None = None) -> VoxelScene:
    """`box` is the room to leave for the robot, if not its own."""
    if not isinstance(task, str | VoxelScene):
        raise SceneError(f"A task is a name, or a voxel scene that has one, not {task!r:.60}.")
    robot = staging.robot_alone(scene)
    low, high = box = box or staging.robot_box(robot)
    if isinstance(task, str):
        task = course_of(task, Cell(*(high - low).tolist()), scene.voxel_size, scene.gait.period)
    return staging.at_start(robot, task, box)


def _key(path: str) -> str:
    return "-".join(path.split(".")[-2:])
