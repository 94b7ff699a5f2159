"""Getting a robot ready for a task, and putting it at the task's start."""

from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import unused_key
from voxelgait.physics.voxel.editing import placing, scenery
from voxelgait.physics.voxel.editing.strokes import with_voxels
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import Region, World

Box = tuple[Array, Array]  # the lowest cell, and one past the highest


def robot_cells(scene: VoxelScene) -> Array:
    return scene.voxels.cells[scene.voxels.body.mask("")]


def robot_box(scene: VoxelScene) -> Box:
    if not len(cells := robot_cells(scene)):
        raise SceneError(f"'{scene.name}' has no robot to give a task to. Add some voxels first.")
    return cells.min(0), cells.max(0) + 1


def largest_piece(scene: VoxelScene) -> VoxelScene:
    voxels = scene.voxels
    if not (robot := voxels.body.mask("")).any():
        return scene
    return with_voxels(
        scene, voxels.take(~robot | (voxels.pieces == np.bincount(voxels.pieces[robot]).argmax()))
    )


def on_floor(scene: VoxelScene) -> VoxelScene:
    if not len(cells := robot_cells(scene)):
        return scene
    rise = (0, 0, (scenery.lowest_layers(scene, cells) - cells[:, 2]).max())
    rows = scene.voxels.find(cells + rise)
    if len(others := rows[(rows >= 0) & (scene.voxels.body.codes[rows] > 0)]):
        raise SceneError(f"The body '{scene.voxels.body[others[0]]}' is where the robot would stand.")
    return placing.place(scene, cells, placing.Placement.moving(rise)) if rise[2] else scene


def robot_alone(scene: VoxelScene) -> VoxelScene:
    """On a bare floor, without its task, the other bodies, or what only they had."""
    robot = with_voxels(scene, scene.voxels.take(scene.voxels.body.mask("")))
    for key in set(scene.voxels.material.keys) - set(robot.voxels.material.keys):
        if key in scene.materials and not scene.materials[key].expansion:
            robot = robot.remove(f"materials.{key}")
    world = World(self_collision=scene.world.self_collision)
    regions = {key: own for key, own in scene.regions.items() if key not in _on_scenery(scene)}
    return on_floor(robot.replace({"task": None, "world": world, "regions": regions}))


def at_start(robot: VoxelScene, course: VoxelScene, box: Box) -> VoxelScene:
    """A robot that is alone, in the world of a scene with a task. `box` is the room that it takes up.

    The world moves to the robot, whose cells therefore keep their names. The robot is at the front of the
    task's start, and in the middle from side to side.
    """
    if not (task := course.task):
        raise SceneError(f"'{course.name}' has no task.")
    if course.voxel_size != robot.voxel_size:
        raise SceneError(
            f"The task '{task.name}' is built of voxels of {course.voxel_size:g} m, and '{robot.name}' of"
            f" {robot.voxel_size:g} m. Give them the same voxel_size."
        )
    low, high = box
    if ((spare := task.start.size - (high - low)) < 0).any():
        sizes = (" × ".join(map(str, size)) for size in (high - low, task.start.size))
        raise SceneError("A robot of {} voxels does not fit the task's start of {}.".format(*sizes))
    if rise := task.start.low.z - low[2]:
        robot = placing.place(robot, robot.voxels.cells, placing.Placement.moving((0, 0, rise)))
    shift = (low - task.start.low - (spare[0], spare[1] // 2, 0)) * (1, 1, 0)
    moved = _moved_world(course, shift)
    world = moved.world.model_copy(update={"self_collision": robot.world.self_collision})
    staged = robot.replace({"world": world, "task": moved.task, "duration": course.duration})
    if len(cells := course.voxels.cells[~course.voxels.body.mask("")]):
        if (robot.voxels.find(cells + shift) >= 0).any():
            raise SceneError(f"A body of the task '{task.name}' lies in its start, where the robot is.")
        staged = placing.paste(staged, placing.copy(course, cells), cells.min(0) + shift)
    for key, own in _on_scenery(course).items():
        corners = {"low": np.add(own.low, shift).tolist(), "high": np.add(own.high, shift).tolist()}
        staged = staged.replace({f"regions.{unused_key(key, staged.regions)}": dict(own) | corners})
    return staged


def _on_scenery(scene: VoxelScene) -> dict[str, Region]:
    """The regions that hold some of another body, and none of the robot."""
    robot = scene.voxels.body.mask("")
    holds = {key: own.contains(scene.voxels.cells) for key, own in scene.regions.items()}
    return {key: scene.regions[key] for key, held in holds.items() if held.any() and not held[robot].any()}


def _moved_world(course: VoxelScene, shift: Array) -> VoxelScene:
    places = [f"world.obstacles.{key}.centre" for key in course.world.obstacles]
    places += ["world.terrain.start"] * (course.world.terrain is not None)
    places += ["task.goal.at"] * (course.get("task.goal") is not None)
    changes: dict[str, Any] = {"task.start.low": (shift + course.get("task.start.low")).tolist()}
    changes |= {path: (shift * course.voxel_size + course.get(path)).tolist() for path in places}
    return course.replace(changes)
