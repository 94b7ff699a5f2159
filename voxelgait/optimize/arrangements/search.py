"""Each arrangement keeps its best gait, and the promising ones are given the most tries.

The best robots hinge on their magnets and tip into their stride. So a try can be neither welded nor played
faster, and a shorter one would mistake one fall for a gait. It is screened with a longer step instead.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.endurance import Endurance
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.roster import FIRST_BATCHES, GALLERY, Batch, Roster
from voxelgait.optimize.arrangements.surrogate import promising
from voxelgait.optimize.gaits.evaluation import Evaluator, Genome, screened
from voxelgait.optimize.gaits.screening import CHECK_SIZE, Screening
from voxelgait.optimize.leaders import in_finer_model
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.schedule import Schedule
from voxelgait.optimize.scoring import BARRED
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
_CHANCES = 3  # the most gaits of a batch that are run in full
_MOST_SCREENING = 2  # a step that is longer still gains little, as contacts must be found as often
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
        self._evaluator = Evaluator(scene, settings, self.scorer)
        self._endurance = Endurance(scene, settings, self.scorer)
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
        return self._evaluator.simulations + self._endurance.simulations

    def columns(self) -> list[str]:
        return [PLACES, *self._space.bounds]

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return self._evaluator.trials_of(robot)

    def front(self) -> list[Candidate]:
        return self._roster.gallery()

    def contenders(self, best: Sequence[Candidate]) -> Sequence[Candidate]:
        return [gait for niche in self._roster.niches.values() for gait in niche.contenders()]

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        """Tries are screened if that keeps the order of some random gaits."""
        points = np.random.default_rng([self.settings.seed, 0]).random((CHECK_SIZE, len(self._space)))

        def ranks_at(factor: int) -> list[float]:
            gaits = [self._space.values(point) for point in points]
            return [score.rank for score in self._evaluator.simulate(gaits, factor, workers, progress)]

        most = min(self.settings.screening, _MOST_SCREENING)
        if most > 1 and screened(self.scene, most):
            full = np.maximum(ranks_at(1), BARRED).tolist()
            screening = Screening(random_median=float(np.median(full)), best=max(full))
            screening.start(most, full, ranks_at)
            self._screen_factor = screening.factor
        return {}

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        rng, factor = np.random.default_rng([self.settings.seed, generation]), self._screen_factor
        niches = self._roster.niches
        batches = self._roster.chosen(math.ceil(self.settings.population / BATCH), rng)
        points = np.array([self._gaits(batch, rng) for batch in batches]).round(4)
        genomes = [
            {PLACES: niches[batch.name].places} | self._space.values(point)
            for batch, own in zip(batches, points, strict=True)
            for point in own
        ]
        scores = self._evaluator.simulate(self._overrides(genomes), factor, workers, progress)
        first = (generation - 1) * len(genomes)
        tried = [
            Candidate(id=first + row, generation=generation, genome=genome, score=scores[row])
            for row, genome in enumerate(genomes)
        ]
        candidates = self._confirmed(batches, tried, workers, progress)
        ranks = [(own.score or score).promise for own, score in zip(candidates, scores, strict=True)]
        for (name, climb), *found in zip(batches, points, np.reshape(ranks, (-1, BATCH)), strict=True):
            niches[name] = niches[name].knowing(climb, *found)
        return Generation(candidates, tried, factor)

    def state(self) -> dict[str, Any]:
        niches = {name: own.model_dump(mode="json") for name, own in self._roster.niches.items()}
        return {"screen_factor": self._screen_factor, "niches": niches}

    def restore(self, state: dict[str, Any]) -> None:
        self._screen_factor = int(state["screen_factor"])
        self._roster.niches = {name: Niche.model_validate(own) for name, own in state["niches"].items()}

    def _longest_schedule(self) -> Schedule:
        return self._endurance.schedule

    def _express(self, genome: Genome) -> Scene:
        return self.scene.replace(self._overrides([genome])[0])

    def _gaits(self, batch: Batch, rng: np.random.Generator) -> Array:
        """Children of the best of its climb, or random gaits to start one.

        A flat robot crawls by waves, so it starts with plane ones. A stacked one may tip from foot to foot.
        """
        niche = self._roster.niches[batch.name]
        climb, places = niche.climb(batch.climb), shapes.read(niche.places)
        if len(climb.points) >= FIRST_BATCHES * BATCH:
            return promising(self._space, np.array(climb.points), np.array(climb.ranks), BATCH, rng)
        if places[:, 2].any():
            return rng.random((BATCH, len(self._space)))
        points = rng.normal(self._space.point(self.scene), _SPREAD, (BATCH, len(self._space)))
        slopes = rng.normal(0, _SLOPE, (BATCH, 3))
        points[:, list(self._phases)] = (
            rng.random((BATCH, 1)) + slopes @ places[list(self._phases.values())].T
        )
        return self._space.fold(points)

    def _confirmed(
        self, batches: Sequence[Batch], tried: Sequence[Candidate], workers: Workers, progress: Progress
    ) -> list[Candidate]:
        """A try gives no score. A batch's best are scored in turn, while they may set a record."""
        niches, marks = self._roster.niches, {"score": None, "screen_factor": self._screen_factor}
        candidates = [own.model_copy(update=marks | {"screened": own.fitness}) for own in tried]
        orders = np.argsort(-np.reshape([own.rank for own in tried], (-1, BATCH)), kind="stable")
        for turn in range(_CHANCES):
            rows = {BATCH * number + orders[number, turn]: batch.name for number, batch in enumerate(batches)}
            rows = {row: name for row, name in rows.items() if tried[row].rank > niches[name].rank}
            if not turn and not self.front():
                rows |= {0: batches[0].name}  # its fault says why none can win
            scored = self._scored([candidates[row] for row in rows], workers, progress)
            for (row, name), own in zip(rows.items(), scored, strict=True):
                candidates[row], niches[name] = own, niches[name].offered(own)
        return candidates

    def _scored(self, tried: Sequence[Candidate], workers: Workers, progress: Progress) -> list[Candidate]:
        """In full. The dearer tests are for those alone that would enter the gallery."""
        last = max((best.rank for best in self.front()[GALLERY - 1 :]), default=BARRED)
        bars = {niche.places: max(niche.rank, last) for niche in self._roster.niches.values()}
        scores = self._evaluator.simulate(
            self._overrides([own.genome for own in tried]), 1, workers, progress
        )
        judged = {own.id: own.model_copy(update={"score": s}) for own, s in zip(tried, scores, strict=True)}

        def entrants() -> list[Candidate]:
            return [own for own in judged.values() if own.rank > bars[own.genome[PLACES]]]

        robots = self._overrides([own.genome for own in entrants()])
        judged |= {own.id: own for own in self._endurance.judged(entrants(), robots, workers, progress)}
        if self.settings.refine:
            judged |= {own.id: own for own in in_finer_model(self, workers, progress, entrants())}
        return list(judged.values())

    def _overrides(self, genomes: Sequence[Genome]) -> list[Genome]:
        moves = {
            text: self._kit.changes(shapes.read(text)) or {} for text in {own[PLACES] for own in genomes}
        }
        return [moves[own[PLACES]] | {path: own[path] for path in self._space.bounds} for own in genomes]
