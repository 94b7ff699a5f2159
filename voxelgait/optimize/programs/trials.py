"""From gene programs to their scores.

Growth is random, and so is the way that a creature first faces. One life thus says little: a fast, blind
runner hits the goal now and then. Lives come in pairs, with the goal on opposite sides, to unmask it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from voxelgait.jobs import Progress
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import Score, Scorer, cautious
from voxelgait.optimize.settings import ProgramSettings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.graph.scene import GraphScene

FRESH_SEEDS = 2**32, 2**63  # for screening; the full score's count from 0
SECOND_LIVES = 0.5  # the part of a generation, by its first life, that is screened on a second


class Life(NamedTuple):
    seed: int
    changes: dict[str, Any]  # to the scene


class Trials:
    def __init__(
        self, world: GraphScene, settings: ProgramSettings, scorer: Scorer, signals: list[str]
    ) -> None:
        self._world, self._settings, self._scorer = world, settings, scorer
        self._signals = signals
        self.simulations = 0

    def screen(
        self, members: Sequence[Candidate], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> list[Score]:
        """The worse of a new pair of lives. Those that did badly in the first are spared the second."""
        first, second = self._pair(int(rng.integers(*FRESH_SEEDS)))
        scores = [own[0] for own in self._live(members, [first], workers, progress)]
        best_first = sorted(range(len(members)), key=lambda row: -scores[row].rank)
        better = best_first[: round(SECOND_LIVES * len(members))]
        again = self._live([members[row] for row in better], [second], workers, progress)
        for row, own in zip(better, again, strict=True):
            scores[row] = cautious([scores[row], *own])
        return scores

    def score(self, members: Sequence[Candidate], workers: Workers, progress: Progress) -> list[Score]:
        """The mean of the worse half of the trials, which are the same all through a run."""
        count = self._settings.trials
        lives = [life for seed in range(0, count, 2) for life in self._pair(seed)][:count]
        return [cautious(own) for own in self._live(members, lives, workers, progress)]

    def _pair(self, seed: int) -> tuple[Life, Life]:
        if "goal_distance" not in self._signals:
            return Life(seed, {}), Life(seed + 1, {})
        x, y, _ = np.mean([node.position for node in self._world.nodes.values()], 0).tolist()
        goal = self._world.goal
        return Life(seed, {}), Life(seed, {"goal": (2 * x - goal.x, 2 * y - goal.y, goal.z)})

    def _live(
        self, members: Sequence[Candidate], lives: Sequence[Life], workers: Workers, progress: Progress
    ) -> list[list[Score]]:
        """Each member's score in each life, less the size penalty."""
        overrides = [{"genes": member.genome["genes"]} | life.changes for member in members for life in lives]
        traces = workers.simulate(
            self._world,
            overrides,
            self._scorer.schedule,
            signals=self._signals,
            seeds=[life.seed for life in lives] * len(members),
            progress=progress,
        )
        self.simulations += len(traces)
        scores: list[list[Score]] = [[] for _ in members]
        for index, (changes, trace) in enumerate(zip(overrides, traces, strict=True)):
            row = index // len(lives)
            score = self._scorer.score(self._world.replace(changes), trace)
            if score.fitness is not None:
                penalty = self._settings.size_penalty * members[row].genome["terms"]
                score = score.model_copy(update={"fitness": score.fitness - penalty})
            scores[row].append(score)
        return scores
