"""What a run remembers."""

import math
from typing import Any

from voxelgait.optimize.scoring import Score
from voxelgait.physics.model import Model, parameter
from voxelgait.physics.variants import UNCHANGED, Check, Rerun, relative_change


class Candidate(Model):
    """A gait, body or program. `score` is from the full model, and is None if it was only screened."""

    id: int
    generation: int
    parents: tuple[int, ...] = ()
    genome: dict[str, Any]  # a gait's overrides, the genes for each trait of a body, or a program's text
    score: Score | None = None
    screened: float | None = None
    screen_factor: int | None = None
    age: int | None = None

    @property
    def fitness(self) -> float | None:
        """None unless it could win."""
        return self.score.fitness if self.score and not self.score.fault else None

    @property
    def rank(self) -> float:
        return (self.score or Score()).rank

    @property
    def features(self) -> dict[str, float]:
        return self.score.features if self.score else {}


class Checked(Model):
    """A leader, and its score after each change that it was checked with."""

    candidate: Candidate
    scores: dict[str, Score]
    untried: tuple[str, ...] = ()

    def check(self, measure: str = "", unit: str = "") -> Check:
        original = self.candidate.rank
        runs = [Rerun(UNCHANGED, original, 0.0)]
        for change, score in self.scores.items():
            value = math.nan if score.fitness is None or score.fault else score.fitness
            runs.append(Rerun(change, value, relative_change(value, original), score.fault))
        return Check(measure, unit, tuple(runs), untried=self.untried)


class Point(Model):
    """A generation in which the full model scored some candidates."""

    generation: int
    best: float | None  # so far
    median: float | None
    screen_factor: int = 1
    agreement: float | None = None  # of screening with the full model


class Checkpoint(Model):
    generation: int = 0  # how many are done
    evaluations: int = 0  # candidates judged
    simulations: int = 0  # runs that this took
    history_bytes: int = parameter(0, ge=0, le=2**40)
    history_checksum: int = 0
    baselines: dict[str, Candidate] = parameter({})
    curve: tuple[Point, ...] = ()
    records: tuple[Candidate, ...] = ()  # the latest that beat all before them
    front: tuple[Candidate, ...] = ()  # the Pareto front, or the repertoire
    leaders: tuple[Candidate, ...] = ()  # the best of all, from the top
    checked: tuple[Checked, ...] = ()  # once it has ended: the leaders, as far as the first that holds
    last_fault: str = ""
    search: dict[str, Any] = parameter({})
