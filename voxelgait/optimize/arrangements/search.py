"""Each arrangement keeps its best gait, and the promising ones are given the most tries.

Every try is a full run with its magnets on. The best robots hinge on them, and would hardly move if welded.
They also tip into their stride, so a shorter run would mistake one fall for a gait.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.endurance import Endurance
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.surrogate import promising
from voxelgait.optimize.gaits.evaluation import Evaluator, Genome
from voxelgait.optimize.leaders import sifted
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
from voxelgait.physics.voxel.world import World

Rng = np.random.Generator
PLACES, GALLERY = "places", 5
BATCH = 16  # gaits of one arrangement, which share the lanes
_FIRST_BATCHES = 2  # of a climb, which are random. Every arrangement gets so many.
_BREADTH = 2.5  # arrangements, over the square root of all batches so far
_ROW_SHARE = 1 / 8  # of the batches at least, for travel. A poor row would flatter the others.
_SLOPE = 0.15  # of a random wave's phase, in cycles for each cube
_SPREAD = 0.13  # of all but phases about the scene's values, in parameter ranges
_ATTEMPTS = 200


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
        self._symmetries = _symmetries(scene, settings)
        cubes = {
            f"gait.channels.{scene.modules[key].channel}.phase": n for n, key in enumerate(self._kit.keys)
        }
        self._phases = {
            column: cubes[path] for column, path in enumerate(self._space.bounds) if path in cubes
        }
        self._niches: dict[str, Niche] = {}

    @property
    def simulations(self) -> int:
        return self._evaluator.simulations + self._endurance.simulations

    def columns(self) -> list[str]:
        return [PLACES, *self._space.bounds]

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return self._evaluator.trials_of(robot)

    def front(self) -> list[Candidate]:
        bests = (own.best for own in self._niches.values() if own.best and own.best.fitness is not None)
        return sorted(bests, key=lambda best: -best.rank)[:GALLERY]

    def contenders(self, best: Sequence[Candidate]) -> Sequence[Candidate]:
        """One for each arrangement, since its other gaits would fail the final check alike."""
        return self.front()

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        return {}

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        rng = np.random.default_rng([self.settings.seed, generation])
        names = self._chosen(rng)
        points = np.array([point for name in names for point in self._gaits(name, rng)]).round(4)
        owners = np.repeat(names, BATCH)
        genomes = [self._genome(*each) for each in zip(owners, points, strict=True)]
        scores = self._evaluator.simulate(self._overrides(genomes), 1, workers, progress)
        first = (generation - 1) * len(genomes)
        candidates = [
            Candidate(id=first + row, generation=generation, genome=genome, score=scores[row])
            for row, genome in enumerate(genomes)
        ]
        candidates = sifted(
            candidates, partial(self._entrants, owners), partial(self._lasting, workers, progress)
        )
        for name in dict.fromkeys(names):
            rows = np.flatnonzero(owners == name)
            self._niches[name] = self._niches[name].knowing(points[rows], [candidates[row] for row in rows])
        return Generation(candidates, candidates)

    def state(self) -> dict[str, Any]:
        return {"niches": {name: own.model_dump(mode="json") for name, own in self._niches.items()}}

    def restore(self, state: dict[str, Any]) -> None:
        self._niches = {name: Niche.model_validate(own) for name, own in state["niches"].items()}

    def _longest_schedule(self) -> Schedule:
        return self._endurance.schedule

    def _express(self, genome: Genome) -> Scene:
        return self.scene.replace(self._overrides([genome])[0])

    def _chosen(self, rng: Rng) -> list[str]:
        """An arrangement for each batch: ever fewer new ones, the row, and those that may yet be the best."""
        known = sorted(self._niches, key=lambda name: -self._niches[name].rank)
        # After one batch, an arrangement is taken to have as much to gain as the best one scores.
        optimism = next((abs(best.rank) for best in self.front()), 0.0)
        count, chosen = math.ceil(self.settings.population / BATCH), list[str]()

        def hope(name: str) -> tuple[bool, bool, float]:
            niche = self._niches[name]
            is_free = chosen.count(name) < count / 2  # batches side by side learn nothing from each other
            return niche.batches < _FIRST_BATCHES, is_free, niche.rank + optimism / math.sqrt(niche.batches)

        for _ in range(count):
            batches = [niche.batches for niche in self._niches.values()]
            has_room = len(batches) <= _BREADTH * math.sqrt(sum(batches))
            if self.scorer.objective.travels and batches and batches[0] < _ROW_SHARE * sum(batches):
                name = next(iter(self._niches))
            else:
                name = (has_room and self._founded(known, rng)) or max(self._niches, key=hope)
            niche = self._niches[name]
            self._niches[name] = niche.model_copy(update={"batches": niche.batches + 1})
            chosen.append(name)
        return chosen

    def _founded(self, known: Sequence[str], rng: Rng) -> str:
        """A new arrangement, if one is found. The first is the row.

        What is one cube wide goes straight, so for travel such are tried first. The others are a good one
        with a cube moved, or are grown at random.
        """
        count, layers = len(self._kit.keys), self.settings.layers
        narrow = _ATTEMPTS // 2 if self.scorer.objective.travels and rng.random() < 0.9 else 0
        for attempt in range(_ATTEMPTS):
            if not self._niches and not attempt:
                places = shapes.row(count)
            elif attempt < narrow or not known or rng.random() < 0.3:
                places = shapes.grown(count, layers, rng, narrow=attempt < narrow)
            else:
                parent = self._niches[known[min(rng.geometric(0.3), len(known)) - 1]]
                places = shapes.with_one_moved(shapes.read(parent.places), layers, rng)
            name = shapes.name_of(places, self._symmetries)
            if name not in self._niches and shapes.stands(places) and self._kit.changes(places):
                self._niches[name] = Niche(places=shapes.written(places))
                return name
        if not self._niches:
            raise SceneError(f"The other bodies of '{self.scene.name}' leave no room to arrange its cubes.")
        return ""

    def _gaits(self, name: str, rng: Rng) -> Array:
        """A batch of changes to the best of its climb, or of random gaits to start one.

        A flat robot crawls by waves, so it starts with plane ones. A stacked one may tip from foot to foot.
        """
        niche = self._niches[name]
        if len(niche.points) >= _FIRST_BATCHES * BATCH:
            return promising(self._space, np.array(niche.points), np.array(niche.ranks), BATCH, rng)
        places = shapes.read(niche.places)[list(self._phases.values())]
        points = rng.normal(self._space.point(self.scene), _SPREAD, (BATCH, len(self._space)))
        waves = rng.random((BATCH, 1)) + rng.normal(0, _SLOPE, (BATCH, 3)) @ places.T
        points[:, list(self._phases)] = rng.random(waves.shape) if places[:, 2].any() else waves
        return self._space.fold(points)

    def _entrants(self, owners: Array, candidates: Sequence[Candidate]) -> Iterator[int]:
        """The rows that would enter the gallery."""
        last = max((best.rank for best in self.front()[GALLERY - 1 :]), default=BARRED)
        for name in dict.fromkeys(owners):
            row = max(np.flatnonzero(owners == name).tolist(), key=lambda row: candidates[row].rank)
            if candidates[row].rank > max(self._niches[name].rank, last):
                yield row

    def _lasting(self, workers: Workers, progress: Progress, tried: Sequence[Candidate]) -> list[Candidate]:
        return self._endurance.judged(
            tried, self._overrides([own.genome for own in tried]), workers, progress
        )

    def _genome(self, name: str, point: Array) -> Genome:
        return {PLACES: self._niches[name].places} | self._space.values(point)

    def _overrides(self, genomes: Sequence[Genome]) -> list[Genome]:
        moves = {
            text: self._kit.changes(shapes.read(text)) or {} for text in {own[PLACES] for own in genomes}
        }
        return [moves[own[PLACES]] | {path: own[path] for path in self._space.bounds} for own in genomes]


def _symmetries(scene: VoxelScene, settings: Settings) -> list[Array]:
    """Those that leave the world and the objective as they are."""
    is_plain = scene.world.model_copy(update={"gravity": World().gravity}) == World() and not scene.bodies
    every = shapes.TURNS_AND_MIRRORS if is_plain and not scene.task else shapes.TURNS[:1]
    match settings.objective:
        case "distance" | "speed" | "economy":
            return every
        case "left" | "right":
            return every[: len(shapes.TURNS)]
        case "direction":
            return [own for own in every if np.allclose(own @ settings.direction, settings.direction)]
    return every[:1]
