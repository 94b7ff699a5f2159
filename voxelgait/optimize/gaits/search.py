"""One generation after another: ask the optimiser, screen, check the screening, tell."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property, partial
from typing import Any

import numpy as np

from voxelgait.jobs import Progress
from voxelgait.optimize.gaits.baselines import Baselines, score_baselines
from voxelgait.optimize.gaits.evaluation import Evaluator, Genome
from voxelgait.optimize.gaits.repertoire import Repertoire
from voxelgait.optimize.gaits.screening import SMALLEST_POPULATION, Screening, choose_for_check
from voxelgait.optimize.leaders import in_finer_model, sifted
from voxelgait.optimize.methods import METHODS, Optimiser
from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import Score
from voxelgait.optimize.search import Generation, Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.space import phases, playable_space
from voxelgait.optimize.workers import Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable

SPREAD_FROM_SCRATCH, SPREAD_FROM_SCENE = 0.1, 0.06


class GaitSearch(Search):
    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        require_runnable(scene)
        super().__init__(scene, settings, function)
        usual = dict.fromkeys(phases(scene)) if settings.method == "ga" else None
        self.space = playable_space(scene, settings.search or self.scorer.objective.search or usual)
        self._evaluator = Evaluator(scene, settings, self.scorer)
        self._screening = Screening()
        self._repertoire = Repertoire()

    @cached_property
    def _optimiser(self) -> Optimiser:
        settings = self.settings
        # Anchors drawn at random rarely hold a platform at all, so a design is refined from the scene's own.
        from_scene = settings.from_scene or self.scorer.objective.still
        # Random weights drown the clock, so a brain always sets out from its own.
        has_brain = getattr(self.scene, "brain", None)
        start = self.space.point(self.scene) if from_scene or has_brain else None
        spread = SPREAD_FROM_SCENE if from_scene else SPREAD_FROM_SCRATCH
        return METHODS[settings.method](self.space, settings.population, settings.seed, start, spread)

    def columns(self) -> list[str]:
        return list(self.space.bounds)

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return self._evaluator.trials_of(robot)

    def front(self) -> list[Candidate]:
        return self._repertoire.elites()

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        """The random gaits also show how far this robot's period can be compressed."""
        baselines = score_baselines(
            self.scene,
            self.space,
            self.settings,
            lambda genomes: self._evaluator.simulate(genomes, 1, workers, progress),
        )
        self._repertoire = Repertoire.spanning(baselines.random)
        self._start_screening(baselines, workers, progress)
        return baselines.named

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        optimiser, evaluator, screening = self._optimiser, self._evaluator, self._screening
        factor = screening.factor
        genomes = [self.space.values(point) for point in optimiser.ask()]
        before = evaluator.simulations
        scores = evaluator.score(genomes, factor, workers, progress)
        ranks = np.array([score.rank for score in scores])

        full: dict[int, Score] = dict(enumerate(scores)) if factor == 1 else {}
        typical = list(full)
        agreement = None
        if factor > 1:
            screening.unchecked += (evaluator.simulations - before) // len(evaluator.trials)
            if generation in (1, self.settings.generations) or screening.check_is_due:
                rows, typical = choose_for_check(_distinct(best_first(ranks).tolist(), genomes))
                checked = evaluator.score([genomes[row] for row in rows], 1, workers, progress)
                full = dict(zip(rows, checked, strict=True))
                agreement = screening.review(ranks[rows].tolist(), [score.rank for score in checked])
        evaluator.remember_only(genomes, factor)

        candidates = [
            Candidate(
                id=(generation - 1) * len(genomes) + row,
                generation=generation,
                parents=optimiser.parents[row],
                genome=genome,
                score=full.get(row),
                screened=scores[row].fitness if factor > 1 else None,
                screen_factor=factor if factor > 1 else None,
            )
            for row, genome in enumerate(genomes)
        ]
        if self.settings.refine:
            candidates = sifted(candidates, _best_quarter, partial(in_finer_model, self, workers, progress))
            ranks = _promises(candidates)
        niches = self._repertoire.add(candidates) if self.settings.method == "map-elites" else None
        optimiser.tell(ranks, niches)
        return Generation(candidates, [candidates[row] for row in typical], factor, agreement)

    @property
    def simulations(self) -> int:
        return self._evaluator.simulations

    def state(self) -> dict[str, Any]:
        return {
            "optimiser": self._optimiser.state(),
            "screening": list(astuple(self._screening)),
            "turn_step": self._repertoire.turn_step,
            "elites": [elite.model_dump(mode="json") for elite in self.front()],
            "known": self._evaluator.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._optimiser.restore(state["optimiser"])
        factor, unchecked, doubts, random_median, best = state["screening"]
        self._screening = Screening(factor, unchecked, doubts, random_median, best)
        self._repertoire = Repertoire(state["turn_step"])
        self._repertoire.add([Candidate.model_validate(elite) for elite in state["elites"]])
        self._evaluator.restore(state["known"])

    def _express(self, genome: Genome) -> Scene:
        return self.scene.replace(genome)

    def _start_screening(self, baselines: Baselines, workers: Workers, progress: Progress) -> None:
        def ranks_at(factor: int) -> list[float]:
            genomes = [sample.genome for sample in baselines.scored]
            return [score.rank for score in self._evaluator.simulate(genomes, factor, workers, progress)]

        settings = self.settings
        self._screening = Screening(
            random_median=baselines.named["random_median"].fitness or 0.0,
            best=max((each.fitness for each in baselines.random if each.fitness is not None), default=0.0),
        )
        # Almost any gait may enter a repertoire, so almost all would need the full model anyway.
        pays = settings.population >= SMALLEST_POPULATION and settings.method != "map-elites"
        if pays and not settings.refine and self.scene.sped_up(settings.screening) is not None:
            self._screening.start(settings.screening, [sample.rank for sample in baselines.scored], ranks_at)


def _best_quarter(candidates: list[Candidate]) -> list[int]:
    """They carry most of the weight in every method's next generation. The one that could win counts too."""
    leader = max(range(len(candidates)), key=lambda row: candidates[row].rank)
    return sorted({leader, *best_first(_promises(candidates))[: len(candidates) // 4].tolist()})


def _promises(candidates: list[Candidate]) -> Array:
    return np.array([(candidate.score or Score()).promise for candidate in candidates])


def _distinct(rows: list[int], genomes: Sequence[Genome]) -> list[int]:
    first: dict[tuple[Any, ...], int] = {}
    for row in rows:
        first.setdefault(tuple(genomes[row].values()), row)
    return list(first.values())
