"""Episodes of one scene's task for a learning agent: many side by side, each started alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.control.network import Network
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.voxel.actuators import Actuators
from voxelgait.physics.voxel.batches import LEAST_FILL, seeded
from voxelgait.physics.voxel.diagnosis import explain_fault
from voxelgait.physics.voxel.engine import referee, task_tables, world_tables
from voxelgait.physics.voxel.engine.agent import Agent, act, observe
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.engine import Engine
from voxelgait.physics.voxel.engine.lanes import lane_count
from voxelgait.physics.voxel.engine.topology import LARGE_BODY
from voxelgait.physics.voxel.frames import Frames
from voxelgait.physics.voxel.observation import Observer
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import SENSES, Task

# A running engine can take other values of these. For any others it is built anew.
_SCENERY = ("world.obstacles.", "world.terrain.", "task.goal.at.")


class Standing(NamedTuple):
    """Of each episode."""

    reward: Array  # so far
    success: Array
    ended: Array  # early, by failing or at its mark
    over: Array  # early, or because its time is up


class Episodes:
    """The agent takes the place of the scene's gait, network and brain.

    Write into `actions`, call step(), and read `observations` and standing(). An episode that is over waits
    until it is started again.
    """

    def __init__(self, scene: VoxelScene, count: int = 1) -> None:
        self.scene = scene = scene.replace({"brain": None, "network": Network()})
        if not scene.task:
            raise SceneError(f"'{scene.name}' has no task. Give it one with with_task().")
        require_runnable(scene)
        self.task, self.actuators = scene.task, Actuators(scene)
        if not len(self.actuators):
            raise SceneError(f"'{scene.name}' has no muscle or valve to act with: no voxel of it can expand.")
        self.layout = _layout(scene.task, int(scene.voxels.body.mask("").sum()))
        self.actions = np.zeros((count, len(self.actuators)), np.float32)
        self.observations = np.zeros((count, max(part.stop for part in self.layout.values())), np.float32)
        blueprint = Blueprint(scene)
        lanes = lane_count(blueprint.mechanics.dtype) if len(scene.voxels) < LARGE_BODY else 1
        self._seats: list[tuple[_Batch, int]] = []
        while left := count - (first := len(self._seats)):
            size = min(left, lanes) if left >= LEAST_FILL * lanes else 1
            batch = _Batch(self, [blueprint] * size, slice(first, first + size))
            self._seats += [(batch, world) for world in range(size)]
        self._batches = [batch for batch, world in self._seats if not world]

    def start(self, seeds: dict[int, int]) -> None:
        """Begin these episodes anew, each from its seed."""
        for episode, seed in seeds.items():
            batch, world = self._seats[episode]
            batch.start(world, seed)
        for batch in dict.fromkeys(self._seats[episode][0] for episode in seeds):
            batch.engine.judge()
            batch.observe()

    def step(self) -> None:
        for batch in self._batches:
            batch.act()
            batch.engine.resume()
            batch.observe()

    def standing(self) -> Standing:
        tallies = np.concatenate([batch.tallies for batch in self._batches]).T
        success = tallies[referee.SUCCESS] > 0
        ended = tallies[referee.FAILED] > 0
        over = tallies[referee.OVER] > 0
        return Standing(
            tallies[referee.REWARD], success, ended | success if self.task.ends_at_mark else ended, over
        )

    def failure(self, episode: int) -> str:
        """Why it has failed, if it has."""
        batch, world = self._seats[episode]
        if batch.engine.clocks["fault"][world]:
            return explain_fault(batch.engine, world)
        return self.task.failure(batch.tallies[world, referee.FAILED])

    def frame(self, episode: int, field: str = "") -> Frame:
        batch, world = self._seats[episode]
        if world not in batch.frames:
            batch.frames[world] = Frames(Observer(batch.engine, world))
        return batch.frames[world].frame(field)


class _Batch:
    """The episodes that share an engine."""

    act: Callable[[], None]
    observe: Callable[[], None]

    def __init__(self, episodes: Episodes, blueprints: list[Blueprint], rows: slice) -> None:
        self._scene, self._task, self._layout = episodes.scene, episodes.task, episodes.layout
        self._actions, self._observations = episodes.actions[rows], episodes.observations[rows]
        self._blueprints = blueprints
        self._build()
        self._at_rest = self.engine.save(0)
        self.engine.clocks["stopped"] = self.tallies[:, referee.OVER] = True

    def start(self, world: int, seed: int) -> None:
        scene, draw = seeded(self._scene, seed)
        assert draw
        self.frames.pop(world, None)
        if not all(path.startswith(_SCENERY) for path in draw.changes):
            self._rebuild(world, Blueprint(scene))
        else:
            self.engine.load(world, self._at_rest)
            if draw.changes:
                self._rearrange(world, scene)
        self.engine.begin(world, draw)

    def _rearrange(self, world: int, scene: VoxelScene) -> None:
        blueprint, parts = self._blueprints[world].amid(scene), self.engine.parts
        if (
            parts.ground
            and blueprint.ground
            and blueprint.ground.heights.shape != parts.ground.heights[0].shape
        ):
            self._rebuild(world, Blueprint(scene))
            return
        self._blueprints[world] = blueprint
        parts.goals[world] = task_tables.goal_offsets([blueprint], self.engine.topology)[0]
        for ours, new in (
            (parts.obstacles, world_tables.build_obstacles([blueprint])),
            (parts.ground, world_tables.build_ground([blueprint])),
        ):
            for name in type(new).__annotations__ if new else ():
                getattr(ours, name)[world] = getattr(new, name)[0]

    def _rebuild(self, world: int, blueprint: Blueprint) -> None:
        others = {other: self.engine.save(other) for other in range(len(self._blueprints)) if other != world}
        if others and blueprint.shape != self._blueprints[world].shape:
            raise SceneError(
                "This task's seeds change the make-up of its world, such as the number of steps, so its"
                " episodes cannot share a vector. Run them one at a time."
            )
        self._blueprints[world] = blueprint
        old = self.engine.parts.referee
        self._build()
        for other, saved in others.items():
            self.engine.load(other, saved)
            assert old and self.engine.parts.referee
            self.engine.parts.referee.readings.values[other] = old.readings.values[other]

    def _build(self) -> None:
        self.engine = engine = Engine(self._blueprints)
        engine.innervate(self._task.interval)
        parts, count = engine.parts, len(self._blueprints)
        assert parts.referee and parts.nerves
        parts.drives_lines = _hears_lines(self._scene, self._task)
        tasks = [blueprint.scene.get("task") for blueprint in self._blueprints]
        column = task_tables.judged_signals(self._task).index
        looks = np.reshape(self._task.looks, (-1, 3))[:, :2] / self._scene.voxel_size
        agent = Agent(
            referee=parts.referee,
            nerves=parts.nerves,
            actions=self._actions,
            observations=self._observations,
            frames=np.array([(*task_tables.centre_at_rest(own), own.edge) for own in self._blueprints]),
            columns=np.array([column(own.signal) for own in self._task.observed.values()], np.int64),
            scales=np.array([[own.scale for own in task.observed.values()] for task in tasks], float),
            looks=np.tile(looks, (count, 1, 1)),
            places=engine.topology.places[np.flatnonzero(self._scene.voxels.body.mask(""))],
            senses=np.array([self._layout[name].start if name in self._layout else -1 for name in SENSES]),
        )
        self.tallies = parts.tallies[:count]
        self.frames: dict[int, Frames] = {}
        self.act = engine.performer([(act, parts.model, parts.state, parts.control, agent)])
        self.observe = engine.performer(
            [*engine.feeling(), (observe, parts.model, parts.state, agent, parts.ground)]
        )


def _hears_lines(scene: VoxelScene, task: Task) -> bool:
    """Whether the channels still matter once the agent has the robot's muscles."""
    swells = scene.voxels.material.map({key: bool(own.expansion) for key, own in scene.materials.items()})
    is_read = any(signal.startswith(("level.", "pressure.", "air")) for signal, _ in task.needed_signals())
    return bool(is_read or scene.chambers() or (swells & ~Actuators(scene).is_muscle).any())


def _layout(task: Task, voxels: int) -> dict[str, slice]:
    """Where each part lies in an observation."""
    sizes = {"clock": 2, "signals": len(task.observed), "ground": len(task.looks)}
    sizes |= {name: size * voxels for name, size in SENSES.items() if name in task.senses}
    ends = np.cumsum(list(sizes.values())).tolist()
    return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}
