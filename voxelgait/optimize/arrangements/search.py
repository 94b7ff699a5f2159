"""Each arrangement keeps its best gait, and the promising ones are given the most tries.

The best robots hinge on their magnets and tip into their stride, so a try can be neither welded nor played
faster. It is a draft instead, and only a gait that may enter the gallery is run as it really is.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.roster import Roster
from voxelgait.optimize.arrangements.surrogate import promising
from voxelgait.optimize.gaits.evaluation import Evaluator, Genome
from voxelgait.optimize.gaits.screening import CHECK_SIZE, Screening
from voxelgait.optimize.leaders import best_distinct, in_finer_model
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED, Score, Scorer
from voxelgait.optimize.search import Generation, Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.space import playable_space
from voxelgait.optimize.workers import Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.voxel.scene import VoxelScene

PLACES = "places"
BATCH = 16  # gaits of one arrangement, which share the lanes
_CHANCES = 4  # the most gaits of a batch that go on from their try
_LONGER = 4  # times a try's cycles, for travel. A top-heavy robot can lurch for a while, and then lie still.
_MOST_SCREENING = 2  # a step that is longer still is unstable
_SLOPE = 0.15  # of a random wave's phase, in cycles for each cube
_SPREAD = 0.13  # of a random wave's other values about the scene's, in parameter ranges


class ArrangementSearch(Search):
    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        if not isinstance(scene, VoxelScene):
            raise SceneError(
                f"Only pneumatic cubes can be arranged, and '{scene.name}' is a {scene.kind} robot."
            )
        require_runnable(scene)
        super().__init__(scene, settings, function)
        self._kit, self._space = Kit(scene), playable_space(scene, settings.search or None)
        self._brief = self._full = Evaluator(scene, settings, self.scorer, _drafted)
        if self.scorer.objective.travels and (cycles := self.scorer.schedule.cycles):
            self.scorer = Scorer(scene, settings.model_copy(update={"cycles": _LONGER * cycles}))
            self._full = Evaluator(scene, settings, self.scorer)
        self._roster = Roster(scene, self._kit, settings, self.scorer.objective.travels)
        cubes = {
            f"gait.channels.{scene.modules[key].channel}.phase": n for n, key in enumerate(self._kit.keys)
        }
        self._phases = {
            column: cubes[path] for column, path in enumerate(self._space.bounds) if path in cubes
        }
        self._screen_factor = 1

    @property
    def simulations(self) -> int:
        return sum(evaluator.simulations for evaluator in {self._brief, self._full})

    def columns(self) -> list[str]:
        return [PLACES, *self._space.bounds]

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return self._full.trials_of(robot)

    def front(self) -> list[Candidate]:
        return self._roster.gallery()

    def contenders(self, best: Sequence[Candidate]) -> Sequence[Candidate]:
        return [gait for niche in self._roster.niches.values() for gait in niche.contenders()]

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        """Tries are screened if that keeps the order of some random gaits."""
        points = np.random.default_rng([self.settings.seed, 0]).random((CHECK_SIZE, len(self._space)))

        def ranks_at(factor: int) -> list[float]:
            gaits = [self._space.values(point) for point in points]
            return [score.rank for score in self._brief.simulate(gaits, factor, workers, progress)]

        most = min(self.settings.screening, _MOST_SCREENING)
        if most > 1 and self.scene.drafted(most):
            full = np.maximum(ranks_at(1), BARRED).tolist()
            screening = Screening(random_median=float(np.median(full)), best=max(full))
            screening.start(most, full, ranks_at)
            self._screen_factor = screening.factor
        return {}

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        rng, factor = np.random.default_rng([self.settings.seed, generation]), self._screen_factor
        niches = self._roster.niches
        names = self._roster.chosen(math.ceil(self.settings.population / BATCH), rng)
        points = np.array([self._gaits(niches[name], rng) for name in names]).round(4)
        genomes = [
            {PLACES: niches[name].places} | self._space.values(point)
            for name, own in zip(names, points, strict=True)
            for point in own
        ]
        first = (generation - 1) * len(genomes)
        bred = [
            Candidate(id=first + row, generation=generation, genome=own) for row, own in enumerate(genomes)
        ]
        tried = [
            own.model_copy(update={"screened": own.fitness, "screen_factor": factor})
            for own in self._judged(self._brief, factor, bred, workers, progress)
        ]
        batches = [(name, tried[row * BATCH : (row + 1) * BATCH]) for row, name in enumerate(names)]
        scored = self._confirmed(batches, workers, progress)
        for (name, gaits), own_points in zip(batches, points, strict=True):
            heights = [_height(own, scored.get(own.id), self._roster.bar(name)) for own in gaits]
            niches[name] = niches[name].knowing(own_points, heights)
        candidates = [own.model_copy(update={"score": scored.get(own.id) or _fault_of(own)}) for own in tried]
        return Generation(candidates, tried, factor)

    def state(self) -> dict[str, Any]:
        niches = {name: own.model_dump(mode="json") for name, own in self._roster.niches.items()}
        return {"screen_factor": self._screen_factor, "niches": niches}

    def restore(self, state: dict[str, Any]) -> None:
        self._screen_factor = int(state["screen_factor"])
        self._roster.niches = {name: Niche.model_validate(own) for name, own in state["niches"].items()}

    def _express(self, genome: Genome) -> Scene:
        return self.scene.replace(self._overrides([genome])[0])

    def _gaits(self, niche: Niche, rng: np.random.Generator) -> Array:
        """Children of its best tries, or random gaits to start with.

        A flat robot crawls by waves, so it starts with plane ones. A stacked one may tip from foot to foot.
        """
        if niche.points:
            return promising(self._space, np.array(niche.points), np.array(niche.heights), BATCH, rng)
        places = shapes.read(niche.places)
        if places[:, 2].any():
            return rng.random((BATCH, len(self._space)))
        points = rng.normal(self._space.point(self.scene), _SPREAD, (BATCH, len(self._space)))
        slopes = rng.normal(0, _SLOPE, (BATCH, 3))
        points[:, list(self._phases)] = (
            rng.random((BATCH, 1)) + slopes @ places[list(self._phases.values())].T
        )
        return self._space.fold(points)

    def _confirmed(
        self, batches: Sequence[tuple[str, list[Candidate]]], workers: Workers, progress: Progress
    ) -> dict[int, Score]:
        """True scores, by id, of the tries that may enter the gallery. The best go first, to lift the bar."""
        roster, scored = self._roster, dict[int, Score]()
        names = {own.id: name for name, gaits in batches for own in gaits}

        def entrants(gaits: Iterable[Candidate | None]) -> list[Candidate]:
            return [own for own in gaits if own and own.rank > roster.bar(names[own.id])]

        for nth_bests in zip_longest(*(best_distinct(gaits, _CHANCES) for _, gaits in batches)):
            gaits = entrants(nth_bests)
            if not gaits:
                break
            if self._screen_factor > 1 or self._brief is not self._full:
                gaits = self._judged(self._full, 1, gaits, workers, progress)
            finer = in_finer_model(self, workers, progress, entrants(gaits)) if self.settings.refine else []
            for own in {own.id: own for own in (*gaits, *finer)}.values():
                scored[own.id] = own.score or Score()
                roster.niches[names[own.id]] = roster.niches[names[own.id]].offered(own)
        return scored

    def _judged(
        self,
        evaluator: Evaluator,
        factor: int,
        gaits: Sequence[Candidate],
        workers: Workers,
        progress: Progress,
    ) -> list[Candidate]:
        scores = evaluator.simulate(self._overrides([own.genome for own in gaits]), factor, workers, progress)
        return [own.model_copy(update={"score": score}) for own, score in zip(gaits, scores, strict=True)]

    def _overrides(self, genomes: Sequence[Genome]) -> list[Genome]:
        moves = {
            text: self._kit.changes(shapes.read(text)) or {} for text in {own[PLACES] for own in genomes}
        }
        return [moves[own[PLACES]] | {path: own[path] for path in self._space.bounds} for own in genomes]


def _drafted(scene: Scene, factor: int) -> Scene | None:
    return scene.drafted(factor)


def _height(tried: Candidate, score: Score | None, bar: float) -> float:
    """What the surrogate learns. It must learn of a try that deceived, or it would settle among such gaits.

    But only the best have a true score, and the rest may be as fragile. So a shortfall counts by half.
    """
    if score is None:
        return tried.rank
    return min(tried.rank, (score.promise + max(score.promise, bar)) / 2)


def _fault_of(tried: Candidate) -> Score | None:
    """A try gives no fitness, but its fault may say why none can win."""
    return Score(fault=tried.score.fault) if tried.score and tried.score.fault else None
