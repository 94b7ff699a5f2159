"""What a search needs in order to work on a task: its scene, its brain and the seeds of its episodes."""

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.io.robots import find_task
from voxelgait.optimize.settings import Settings
from voxelgait.physics.control.network import Network
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel import courses, staging
from voxelgait.physics.voxel.brain import Brain
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import Reading

FIRST_SEARCH_SEED = 1_000_000  # all lower seeds are left for testing what a search has found


def episode_seeds(settings: Settings, count: int) -> list[int]:
    """Every candidate of a run meets the same ones, so that their scores compare."""
    return list(
        np.random.default_rng([settings.seed, 0, 4]).integers(FIRST_SEARCH_SEED, 2**31, count).tolist()
    )


def in_task(scene: Scene, settings: Settings, box: staging.Box | None = None) -> VoxelScene:
    """`box` is the room that evolving bodies have."""
    return courses.with_task(_of_voxels(scene, "A task"), find_task(settings.task), box)


def with_brain(scene: Scene) -> VoxelScene:
    """Its own, or else one that plays the gait. In a task, that hears which way it should go."""
    robot = _of_voxels(scene, "A brain")
    if robot.brain:
        return robot
    goal = robot.task and robot.task.goal
    way = "goal.bearing" if goal and not goal.body else "heading"
    signals = {way.removeprefix("goal."): Reading(signal=way)} if robot.task else {}
    return robot.replace({"brain": Brain(signals=signals), "network": Network()})


def _of_voxels(scene: Scene, what: str) -> VoxelScene:
    if not isinstance(scene, VoxelScene):
        raise SceneError(f"{what} is for voxel robots, and '{scene.name}' is a {scene.kind} robot.")
    return scene
