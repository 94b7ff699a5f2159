"""What a run needs of a search, whether for gaits, bodies or gene programs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxelgait.jobs import Progress
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED, Scorer
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.scene import LONGEST_DURATION, Scene


@dataclass(frozen=True)
class Generation:
    candidates: list[Candidate]
    typical: Sequence[Candidate]  # scored, and fair to take a median of; none if no such were scored
    screen_factor: int = 1
    agreement: float | None = None

    def median(self) -> float | None:
        middle = float(np.median([candidate.rank for candidate in self.typical]))
        return middle if math.isfinite(middle) and middle > BARRED / 4 else None


class Search(ABC):
    """Building one checks the scene and the settings, and simulates nothing."""

    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        self.scene, self.settings = scene, settings
        self.scorer = Scorer(scene, settings, function)

    @property
    @abstractmethod
    def simulations(self) -> int:
        """How many it has run since it was built."""

    def scene_of(self, genome: dict[str, Any]) -> Scene:
        """The robot as it is handed out: its run lasts at least as long as the one that it was scored on."""
        robot = self._express(genome)
        scored = round(float(self.scorer.schedule(robot)[-1]), 9)
        lengthened = min(scored, LONGEST_DURATION)
        return robot.replace({"duration": lengthened}) if scored > round(robot.duration, 9) else robot

    @abstractmethod
    def _express(self, genome: dict[str, Any]) -> Scene:
        """The search's scene with a genome's values, body or genes."""

    @abstractmethod
    def begin(self, workers: Workers, progress: Progress) -> dict[str, Candidate]:
        """Prepare the first generation, and return what results are compared with."""

    @abstractmethod
    def step(self, generation: int, workers: Workers, progress: Progress) -> Generation:
        """Breed and score a generation, counted from 1."""

    @abstractmethod
    def front(self) -> list[Candidate]: ...

    def contenders(self, best: Sequence[Candidate]) -> Sequence[Candidate]:
        """Those from which the leaders are taken, given the best so far."""
        return best

    def trials_of(self, robot: Scene) -> list[tuple[Scene, int]]:
        """The scenes and seeds on which a robot is scored. Empty if this search scores in its own way."""
        return []

    def columns(self) -> list[str]:
        """The entries of a genome that the history lists."""
        return []

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Plain JSON data, from which restore() goes on exactly."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None: ...
