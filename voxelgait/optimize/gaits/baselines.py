"""What an evolved gait is compared with: the scene's own, an even wave, and random ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from voxelgait.optimize.gaits.evaluation import Genome
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import Score
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.space import Space
from voxelgait.physics.scene import Scene

FEWEST, MOST = 8, 32


@dataclass(frozen=True)
class Baselines:
    named: dict[str, Candidate]  # "scene", "random_median" and, if there is one, the better way of the "wave"
    random: list[Candidate]  # worst first
    scored: list[Candidate]  # all of them


def score_baselines(
    scene: Scene, space: Space, settings: Settings, simulate: Callable[[Sequence[Genome]], list[Score]]
) -> Baselines:
    """`simulate` should take unplayable gaits too: the rig's limits bind only what is searched."""
    given: dict[str, Genome] = {"scene": {}}
    if wave := scene.even_wave():
        given |= {"wave": wave, "wave back": scene.even_wave(backwards=True)}
    count = min(max(settings.population, FEWEST), MOST) - len(given)
    points = np.random.default_rng([settings.seed, 0, 3]).random((count, len(space)))
    genomes = [*given.values(), *map(space.values, points)]
    scored = [
        Candidate(id=-1, generation=0, genome=genome, score=score)
        for genome, score in zip(genomes, simulate(genomes), strict=True)
    ]
    named = dict(zip(given, scored, strict=False))
    if wave:
        named["wave"] = max(named["wave"], named.pop("wave back"), key=_merit)
    random = sorted(scored[len(given) :], key=_merit)
    named["random_median"] = random[len(random) // 2]
    return Baselines(named, random, scored)


def _merit(candidate: Candidate) -> float:
    """Limits aside."""
    fitness = candidate.score.fitness if candidate.score else None
    return -np.inf if fitness is None else fitness
