"""The ways in which a caller can name a voxel robot and its task."""

from os import PathLike

from numpy.typing import ArrayLike

from voxelgait.errors import SceneError, suggest
from voxelgait.io.evogym import robot_from_array
from voxelgait.io.examples import example_paths
from voxelgait.io.scenes import load
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.courses import TASKS
from voxelgait.physics.voxel.scene import VoxelScene

Robot = Scene | str | PathLike[str] | ArrayLike
TaskSource = str | PathLike[str] | VoxelScene


def voxel_robot(robot: Robot) -> VoxelScene:
    """From a scene, a file, an example's name, or an array of Evolution Gym's material numbers."""
    scene = load(robot) if isinstance(robot, str | PathLike) else robot
    if isinstance(scene, Scene) and not isinstance(scene, VoxelScene):
        raise SceneError(f"Tasks are for voxel robots, and '{scene.name}' is a {scene.kind} robot.")
    return scene if isinstance(scene, VoxelScene) else robot_from_array(scene)


def find_task(task: TaskSource) -> str | VoxelScene:
    """One of the twelve names, or a scene that has a task: also as a file or an example."""
    if isinstance(task, str) and task in TASKS:
        return task
    if isinstance(task, str) and "." not in task and task not in example_paths():
        raise SceneError(f"There is no task '{task:.60}'. {suggest(task, TASKS)}")
    scene = load(task) if isinstance(task, str | PathLike) else task
    if not isinstance(scene, VoxelScene) or not scene.task:
        raise SceneError(f"{getattr(scene, 'name', scene)!r:.60} is no task's name, nor a scene with a task.")
    return scene


def in_task(robot: Robot | None, task: TaskSource | None) -> VoxelScene:
    """Without a task, the robot's own. Without a robot, the task's own, or its reference robot."""
    if task is None:
        if robot is None:
            raise SceneError("Name a task, or a robot that has one.")
        if not (scene := voxel_robot(robot)).task:
            raise SceneError(f"'{scene.name}' has no task. Name one: {', '.join(TASKS)}.")
        return scene
    found = find_task(task)
    if robot is None:
        return voxel_robot(f"task-{found}") if isinstance(found, str) else found
    return voxel_robot(robot).with_task(found)
