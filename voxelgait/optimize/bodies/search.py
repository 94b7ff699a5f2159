"""Age-fitness Pareto optimisation (Schmidt and Lipson, 2011) of bodies.

Youth counts as an objective, so a new family of bodies is safe from an old one until it has caught up.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.bodies import pareto
from voxelgait.optimize.bodies.builder import BRAIN, Builder, fingerprint
from voxelgait.optimize.bodies.encodings import Rng, mutated_weights
from voxelgait.optimize.leaders import in_finer_model, sifted
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import cautious
from voxelgait.optimize.search import Generation, Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.tasks import episode_seeds
from voxelgait.optimize.workers import Batch, Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels

Genome = dict[str, Any]
ATTEMPTS = 60  # at a viable body that is new


class BodySearch(Search):
    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        if not isinstance(scene, VoxelScene):
            raise SceneError(f"Only voxel bodies evolve. For a {scene.kind} robot, search its parameters.")
        super().__init__(scene, settings, function)
        self._builder = Builder(scene, settings.body, settings.from_scene)
        self._brain = {BRAIN: list(scene.brain.weights)} if scene.brain else {}
        self._seeds = episode_seeds(settings, settings.episodes) if scene.task else [0]
        self._population: list[Candidate] = []
        self._seen: set[str] = set()  # no body is scored twice
        self._simulations = 0

    @property
    def simulations(self) -> int:
        return self._simulations

    def _express(self, genome: Genome) -> Scene:
        return self._robot(genome, self._builder.build(genome)) if genome else self.scene

    def _robot(self, genome: Genome, voxels: Voxels | None) -> Scene:
        brain = {"brain.weights": genome[BRAIN]} if self._brain else {}
        return self.scene.replace({"voxels": voxels} | brain)

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        return {}

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        rng = np.random.default_rng([self.settings.seed, generation])
        elders = [member.model_copy(update={"age": (member.age or 0) + 1}) for member in self._population]
        plans: list[tuple[Callable[[Rng], Genome], Candidate | None]]
        plans = [(partial(self._mutant, parent.genome), parent) for parent in elders]
        if self.settings.from_scene and not elders:
            plans.append((lambda rng: self._drawn(), None))
        newcomers = max(self.settings.body.newcomers if elders else 0, self.settings.population - len(plans))
        plans += [(self._newcomer, None)] * newcomers

        born: list[tuple[Candidate, Scene]] = []
        for make, parent in plans:
            progress.check()
            if found := self._new_body(make, rng):
                lineage = {"parents": (parent.id,), "age": parent.age} if parent else {"age": 0}
                child = Candidate(id=len(self._seen) - 1, generation=generation, genome=found[0], **lineage)
                born.append((child, found[1]))
        if not born and not elders:
            raise SceneError("No viable body could be made. Lower body.least_fill, or enlarge body.size.")

        # Unlike bodies cannot share lanes, so each is a batch of its own.
        scorer, seeds = self.scorer, self._seeds
        batches = [
            Batch(body, [{}] * len(seeds), scorer.schedule, scorer.signals(body), seeds) for _, body in born
        ]
        traces = iter(workers.run(batches, progress))
        self._simulations += len(born) * len(seeds)
        children = [
            child.model_copy(update={"score": cautious([scorer.score(body, next(traces)) for _ in seeds])})
            for child, body in born
        ]
        if self.settings.refine:
            refined = partial(in_finer_model, self, workers, progress)
            children = sifted(children, partial(self._surviving, elders), refined)
        pool = elders + children
        self._population = [
            pool[row] for row in pareto.survivors(self._objectives(pool), self.settings.population)
        ]
        return Generation(children, self._population)

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        return [(robot, seed) for seed in self._seeds]

    def front(self) -> list[Candidate]:
        counts = pareto.dominators(self._objectives(self._population))
        members = zip(self._population, counts, strict=True)
        return [member for member, count in members if not count and member.fitness is not None]

    def state(self) -> dict[str, Any]:
        return {
            "population": [m.model_dump(mode="json") for m in self._population],
            "seen": sorted(self._seen),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._population = [Candidate.model_validate(member) for member in state["population"]]
        self._seen = set(state["seen"])

    def _surviving(self, elders: list[Candidate], children: list[Candidate]) -> list[int]:
        rows = pareto.survivors(self._objectives(elders + children), self.settings.population)
        return [row - len(elders) for row in rows if row >= len(elders)]

    def _objectives(self, members: list[Candidate]) -> Array:
        """A body that cannot win is last in everything, however young or small."""
        rows = np.array(
            [[m.rank, -(m.age or 0), *(m.features.get(n, 0) for n in self.scorer.others)] for m in members]
        )
        rows[[member.fitness is None for member in members], 1:] = -np.inf
        return rows

    def _new_body(self, make: Callable[[Rng], Genome], rng: Rng) -> tuple[Genome, Scene] | None:
        for _ in range(ATTEMPTS):
            genome = make(rng)
            voxels = self._builder.build(genome)
            if voxels is not None and (mark := fingerprint(voxels, genome.get(BRAIN, ()))) not in self._seen:
                self._seen.add(mark)
                return genome, self._robot(genome, voxels)
        return None

    def _drawn(self) -> Genome:
        return {trait: self._builder.encoding.blank() for trait in self.settings.body.traits} | self._brain

    def _newcomer(self, rng: Rng) -> Genome:
        if self.settings.from_scene:
            return self._mutant(self._mutant(self._drawn(), rng), rng)
        return {
            trait: self._builder.encoding.random(rng) for trait in self.settings.body.traits
        } | self._brain

    def _mutant(self, genome: Genome, rng: Rng) -> Genome:
        child = dict(genome)
        for trait in rng.choice(list(genome), rng.geometric(0.6)).tolist():
            mutated = mutated_weights if trait == BRAIN else self._builder.encoding.mutated
            child[trait] = mutated(child[trait], rng)
        return child
