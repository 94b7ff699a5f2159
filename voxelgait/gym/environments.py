"""One episode, or a vector of them, behind Gymnasium's interfaces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError, suggest
from voxelgait.gym.screen import MODES, Screen
from voxelgait.io.robots import Robot, TaskSource, in_task
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.engine.agent import LARGEST_OBSERVATION
from voxelgait.physics.voxel.episodes import Episodes

Info = dict[str, Any]
_SEEDS = 2**63


class _Arena:
    """What both sorts of environment are made of."""

    metadata: dict[str, Any]

    def _set_up(
        self, task: TaskSource | None, robot: Robot | None, count: int, render_mode: str | None
    ) -> None:
        if render_mode not in (None, *MODES):
            raise SceneError(
                f"There is no render_mode {render_mode!r:.60}. {suggest(str(render_mode), MODES)}"
            )
        self._episodes = episodes = Episodes(in_task(robot, task), count)
        self.scene, self.observation_layout = episodes.scene, episodes.layout
        self.render_mode: str | None = render_mode
        self.metadata = self.metadata | {"render_fps": 1 / episodes.task.interval}
        self._screen = Screen(episodes.scene.name, episodes.task.interval)
        self._earned, self._begun = np.zeros(count), np.zeros(count, bool)

    def _spaces(self) -> tuple[Box, Box]:
        """Of one episode's observations, and of its actions."""
        seen, acted = self._episodes.observations.shape[1:], self._episodes.actions.shape[1:]
        return Box(-LARGEST_OBSERVATION, LARGEST_OBSERVATION, seen), Box(-1, 1, acted)

    def _start(self, seeds: dict[int, int]) -> None:
        self._episodes.start(seeds)
        for episode in seeds:
            self._earned[episode], self._begun[episode] = 0, True
            self._screen.forget(episode)

    def _act(self, actions: ArrayLike, into: Array) -> None:
        if not self._begun.all():
            raise ResetNeeded("Call reset() before step().")
        if np.shape(actions) != into.shape:
            raise SceneError(
                f"Actions have the shape {into.shape}, not {np.shape(actions)}: a number for each muscle"
                " voxel or valve."
            )
        into[:] = actions
        if not np.isfinite(into).all():
            raise SceneError("An action is not a finite number.")
        self._episodes.step()

    def _show(self) -> None:
        if self.render_mode == "human":
            self._screen.show(self._picture(0))

    def _picture(self, episode: int) -> Array:
        return self._screen.draw(episode, self._episodes.frame(episode))


class TaskEnv(_Arena, Env[Array, Array]):
    """A robot in a task. reset(seed=N) starts the episode that `voxelgait simulate --seed N` runs.

    task   a task's name, or a scene that has a task; by default the robot's own
    robot  a scene, its file, or an array of Evolution Gym's material numbers; by default the task's own
    """

    metadata: dict[str, Any] = {"render_modes": list(MODES), "render_fps": 20}  # noqa: RUF012

    def __init__(
        self, task: TaskSource | None = None, robot: Robot | None = None, render_mode: str | None = None
    ) -> None:
        self._set_up(task, robot, 1, render_mode)
        self.observation_space, self.action_space = self._spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._start({0: int(self.np_random.integers(_SEEDS)) if seed is None else seed})
        self._show()
        return self._episodes.observations[0].copy(), {"success": bool(self._episodes.standing().success[0])}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        self._act(action, self._episodes.actions[0])
        earned, success, ended, over = (each.item() for each in self._episodes.standing())
        reward, self._earned[0] = earned - float(self._earned[0]), earned
        info: Info = {"success": success}
        if ended and not success:
            info["failure"] = self._episodes.failure(0)
        self._show()
        return self._episodes.observations[0].copy(), reward, ended, over and not ended, info

    def render(self) -> Any:
        return self._picture(0) if self.render_mode == "rgb_array" else self._show()

    def close(self) -> None:
        self._screen.close()


class TaskVectorEnv(_Arena, VectorEnv):
    """As a SyncVectorEnv of TaskEnvs, to the last bit, but one call of the kernel steps many episodes."""

    metadata: dict[str, Any] = TaskEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 16,
        task: TaskSource | None = None,
        robot: Robot | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if num_envs < 1:
            raise SceneError(f"A vector holds at least one environment, not {num_envs}.")
        self._set_up(task, robot, num_envs, render_mode)
        self.num_envs = num_envs
        self.autoreset_mode = self.metadata["autoreset_mode"] = AutoresetMode(autoreset_mode)
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._over, self._all = np.zeros(num_envs, bool), np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """One seed counts up from episode to episode. options={"reset_mask": ...} resets only some."""
        seeds = [seed] * self.num_envs if seed is None else seed
        if isinstance(seeds, int):
            super().reset(seed=seeds)
            seeds = range(seeds, seeds + self.num_envs)
        chosen = np.asarray((options or {}).get("reset_mask", self._all), bool)
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise SceneError(
                f"Seeds and a reset_mask take an entry for each of {self.num_envs} environments."
            )
        self._restart(chosen, seeds)
        self._show()
        info = {"success": self._episodes.standing().success, "_success": chosen.copy()}
        return self._episodes.observations.copy(), info

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        episodes = self._episodes
        self._act(actions, episodes.actions)
        if self.autoreset_mode == AutoresetMode.NEXT_STEP and self._over.any():
            self._restart(self._over)
        earned, success, ended, over = episodes.standing()
        rewards, self._earned, self._over = earned - self._earned, earned, over.copy()
        info: Info = {"success": success, "_success": self._all.copy()}
        if ended.any() and (failed := ended & ~success).any():
            reasons = [episodes.failure(n) if failed[n] else None for n in range(self.num_envs)]
            info |= {"failure": np.array(reasons, object), "_failure": failed}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and over.any():
            last = np.full(self.num_envs, None, object)
            for episode in np.flatnonzero(over):
                last[episode] = episodes.observations[episode].copy()
            final = {"final_obs": last, "final_info": info | {"_success": over.copy()}}
            self._restart(over)
            info = {"success": episodes.standing().success, "_success": self._all.copy()}
            info |= final | {f"_{name}": over.copy() for name in final}
        self._show()
        return episodes.observations.copy(), rewards, ended, over & ~ended, info

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return tuple(map(self._picture, range(self.num_envs)))
        return self._show()

    def close_extras(self, **options: Any) -> None:
        self._screen.close()

    def _restart(self, chosen: Array, seeds: Sequence[int | None] | None = None) -> None:
        drawn = {}
        for episode in np.flatnonzero(chosen).tolist():
            if (seed := seeds[episode] if seeds else None) is not None:
                self._generators[episode] = seeding.np_random(seed)[0]
            drawn[episode] = int(self._generators[episode].integers(_SEEDS)) if seed is None else seed
        self._start(drawn)
        self._over = self._over & ~chosen
