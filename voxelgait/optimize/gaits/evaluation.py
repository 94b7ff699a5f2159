"""From gaits to their scores."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from typing import Any

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.gaits.variation import NOMINAL, Trial, draw_trials
from voxelgait.optimize.scoring import Score, Scorer, cautious
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.tasks import episode_seeds
from voxelgait.optimize.workers import Workers
from voxelgait.physics.scene import Scene

Genome = dict[str, Any]  # overrides, by parameter path
Likeness = Callable[[Scene, int], Scene | None]  # that takes so many times fewer steps, if there is one


def _sped_up(scene: Scene, factor: int) -> Scene | None:
    return scene.sped_up(factor)


class Evaluator:
    """Runs each gait in every trial. With a `factor` above 1 it runs a `likeness`, for screening."""

    def __init__(
        self, scene: Scene, settings: Settings, scorer: Scorer, likeness: Likeness = _sped_up
    ) -> None:
        self._scene, self._likeness = scene, likeness
        self._scorer = scorer
        self.trials = [NOMINAL]
        if settings.robust:
            self.trials = draw_trials(scene, settings.variation, settings.robust, settings.seed)
        if scene.has_task:
            seeds = episode_seeds(settings, max(settings.episodes, settings.robust))
            self.trials = [Trial(trial.factors, seed) for trial, seed in zip(cycle(self.trials), seeds)]
        self.simulations = 0
        self._known: dict[str, Score] = {}  # the last generation, which a genetic algorithm largely repeats

    def score(
        self, genomes: Sequence[Genome], factor: int, workers: Workers, progress: Progress
    ) -> list[Score]:
        """Simulates only what is new and playable."""
        keys = [_key(genome, factor) for genome in genomes]
        new = {key: genome for key, genome in zip(keys, genomes, strict=True) if key not in self._known}
        for key, genome in list(new.items()):
            if fault := self._unplayable(genome):
                self._known[key] = Score(fault=fault)
                del new[key]
        scores = self.simulate(list(new.values()), factor, workers, progress)
        self._known.update(zip(new, scores, strict=True))
        return [self._known[key] for key in keys]

    def simulate(
        self, genomes: Sequence[Genome], factor: int, workers: Workers, progress: Progress
    ) -> list[Score]:
        """Simulates every gait, playable or not, and remembers none."""
        scene = self._scene
        results: list[list[Score]] = [[] for _ in genomes]
        runs: list[tuple[int, Scene, int]] = []
        for row, genome in enumerate(genomes):
            try:
                runs += [(row, robot, seed) for robot, seed in self._variants(genome, factor)]
            except SceneError as error:
                results[row].append(Score(fault=str(error)))
        traces = workers.simulate(
            scene,
            [
                {name: part for name, part in robot if part is not getattr(scene, name)}
                for _, robot, _ in runs
            ],
            self._scorer.schedule,
            signals=self._scorer.signals(scene),
            seeds=[seed for *_, seed in runs],
            progress=progress,
        )
        self.simulations += len(runs)
        for (row, robot, _), trace in zip(runs, traces, strict=True):
            results[row].append(self._scorer.score(robot, trace))
        return [cautious(scores) for scores in results]

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return [(robot.replace(trial.overrides(robot)), trial.seed) for trial in self.trials]

    def remember_only(self, genomes: Iterable[Genome], factor: int) -> None:
        """Forget all scores but those of these gaits, at this factor and in full."""
        kept = {_key(genome, each) for genome in genomes for each in (1, factor)}
        self._known = {key: score for key, score in self._known.items() if key in kept}

    def state(self) -> dict[str, Any]:
        return {key: score.model_dump(mode="json") for key, score in self._known.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self._known = {key: Score.model_validate(score) for key, score in state.items()}

    def _unplayable(self, genome: Genome) -> str:
        """Bounds on duties are not enough when the period is searched too."""
        try:
            return next(iter(self._scene.replace(genome).playing_faults()), "")
        except SceneError as error:
            return str(error)

    def _variants(self, genome: Genome, factor: int) -> list[tuple[Scene, int]]:
        trials = self.trials_of(self._scene.replace(genome))
        if factor == 1:
            return trials
        return [(self._likeness(robot, factor) or robot, seed) for robot, seed in trials]


def _key(genome: Genome, factor: int) -> str:
    return hashlib.blake2b(json.dumps([factor, *genome.values()]).encode(), digest_size=10).hexdigest()
