"""Genetic programming (Koza, "Genetic Programming", 1992) of a graph creature's genes.

Parents are chosen by their screened scores. Only a generation's leaders are scored in full, and can win.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.programs.breeding import Breeder, places, with_values
from voxelgait.optimize.programs.trials import Trials
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.search import Generation, Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.graph.genes import MAX_DEPTH, Term, parse
from voxelgait.physics.graph.instructions import SLOTS
from voxelgait.physics.graph.scene import GraphScene
from voxelgait.physics.graph.writing import as_line, as_text
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable

TOURNAMENT = 12
CROSSOVER = 0.3  # the part of the children that have two parents
NEWCOMERS = 0.4  # the part of each generation that is random
LEADERS = 0.02  # the part that is scored in full, and lives on unchanged
ATTEMPTS = 20  # at a child that is new and not too large

Birth = tuple[Term, tuple[int, ...]]  # a program and its parents


class ProgramSearch(Search):
    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        if not isinstance(scene, GraphScene):
            raise SceneError(
                f"Only graph creatures have genes. For a {scene.kind} robot, choose another preset."
            )
        self._world = scene.replace({"genes": "0", "constants": {}})
        if not settings.from_scene:
            self._world = self._world.replace(
                {"node_limit": max(settings.program.node_limit, len(scene.nodes))}
            )
        require_runnable(scene if settings.from_scene else self._world)
        super().__init__(scene, settings, function)
        self._founder: Term | None = None
        self._slots = list(range(settings.program.chemicals))
        if settings.from_scene:
            self._founder = with_values(scene.program(), {key: c.value for key, c in scene.constants.items()})
            if not self._fits(self._founder):
                raise SceneError(
                    f"The genes have {_size(self._founder)} terms, but program.most_terms is "
                    f"{settings.program.most_terms}. Raise it, or start from scratch."
                )
            used = scene.slots()
            self._slots = used + [slot for slot in range(SLOTS) if slot not in used][: len(self._slots)]
        self._population: list[Candidate] = []  # the last generation, best first
        self._champion: Candidate | None = None
        self._trials = Trials(self._world, settings.program, self.scorer, self.scorer.signals(scene))

    @property
    def simulations(self) -> int:
        return self._trials.simulations

    def columns(self) -> list[str]:
        return ["terms", "genes"]

    def front(self) -> list[Candidate]:
        return []

    def _express(self, genome: dict[str, Any]) -> Scene:
        about = f"An evolved gene program of {genome['terms']} terms."
        return self._world.replace({"genes": as_text(parse(genome["genes"])), "about": about})

    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        if self._founder is None:
            return {}
        given = Candidate(id=-1, generation=0, genome=_genome(self._founder))
        (score,) = self._trials.score([given], workers, progress)
        return {"scene": given.model_copy(update={"score": score})}

    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        settings = self.settings
        rng = np.random.default_rng([settings.seed, generation])
        first = (generation - 1) * settings.population
        born = [
            Candidate(id=first + row, generation=generation, parents=parents, genome=_genome(program))
            for row, (program, parents) in enumerate(self._breed(Breeder(rng, self._slots)))
        ]
        quick = self._trials.screen(born, rng, workers, progress)
        order = sorted(range(len(born)), key=lambda row: -quick[row].rank)
        leaders = order[: self._leader_count()]
        scores = self._trials.score([born[row] for row in leaders], workers, progress)
        full = dict(zip(leaders, scores, strict=True))

        candidates = [
            child.model_copy(update={"score": full.get(row), "screened": quick[row].fitness})
            for row, child in enumerate(born)
        ]
        self._population = [candidates[row] for row in order]
        rivals = [candidates[row] for row in leaders]
        self._champion = max([self._champion, *rivals] if self._champion else rivals, key=lambda c: c.rank)
        typical = [
            child.model_copy(update={"score": score}) for child, score in zip(born, quick, strict=True)
        ]
        return Generation(candidates, typical)

    def state(self) -> dict[str, Any]:
        return {
            "population": [member.model_dump(mode="json") for member in self._population],
            "champion": self._champion and self._champion.model_dump(mode="json"),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._population = [Candidate.model_validate(member) for member in state["population"]]
        self._champion = state["champion"] and Candidate.model_validate(state["champion"])
        for member in self._parents():
            parse(member.genome["genes"])  # so that a damaged checkpoint is found now

    def _leader_count(self) -> int:
        return max(1, round(LEADERS * self.settings.population))

    def _parents(self) -> list[Candidate]:
        """Best first. The best of the whole run leads, since one unlucky life could else lose it."""
        return [self._champion, *self._population] if self._champion else []

    def _breed(self, breeder: Breeder) -> list[Birth]:
        parents = [(parse(member.genome["genes"]), (member.id,)) for member in self._parents()]
        brood: list[Birth] = [*parents[: 1 + self._leader_count()]]
        if self._founder and not parents:
            brood.append((self._founder, ()))
        seen = {program for program, _ in brood}
        while len(brood) < self.settings.population:
            attempts = (self._child(parents, breeder) for _ in range(ATTEMPTS))
            found = (birth for birth in attempts if birth[0] not in seen and self._fits(birth[0]))
            brood.append(next(found, brood[0] if brood else (Term(0.0), ())))
            seen.add(brood[-1][0])
        return brood

    def _child(self, parents: Sequence[Birth], breeder: Breeder) -> Birth:
        rng = breeder.rng
        if not parents or rng.random() < NEWCOMERS:
            return breeder.mutated(self._founder) if self._founder else breeder.program(), ()
        (mother, hers), (father, his) = (
            parents[rng.integers(len(parents), size=TOURNAMENT).min()] for _ in "mf"
        )
        if rng.random() < CROSSOVER:
            return breeder.crossed(mother, father), hers + his
        return breeder.mutated(mother), hers

    def _fits(self, program: Term) -> bool:
        depths = [len(place.path) for place in places(program)]
        return len(depths) <= self.settings.program.most_terms and max(depths) < MAX_DEPTH


def _size(program: Term) -> int:
    return sum(1 for _ in program.terms())


def _genome(program: Term) -> dict[str, Any]:
    return {"genes": as_line(program), "terms": _size(program)}
