"""Whether a robot keeps going. A top-heavy one can lurch through all the scored cycles, then lie still."""

from collections.abc import Sequence

from voxelgait.jobs import Progress
from voxelgait.optimize.gaits.evaluation import Evaluator, Genome
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import Scorer
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.scene import Scene

_LONGER = 4  # times the scored cycles


class Endurance:
    def __init__(self, scene: Scene, settings: Settings, scorer: Scorer) -> None:
        self._evaluator = None
        if scorer.objective.travels and scorer.schedule.cycles:
            longer = settings.model_copy(update={"cycles": _LONGER * scorer.schedule.cycles})
            scorer = Scorer(scene, longer)
            self._evaluator = Evaluator(scene, longer, scorer)
        self.schedule = scorer.schedule

    @property
    def simulations(self) -> int:
        return self._evaluator.simulations if self._evaluator else 0

    def judged(
        self, candidates: Sequence[Candidate], robots: Sequence[Genome], workers: Workers, progress: Progress
    ) -> list[Candidate]:
        """Each with the worse of its score and that of its robot's longer run."""
        if not self._evaluator:
            return list(candidates)
        scores = self._evaluator.simulate(robots, 1, workers, progress)
        return [
            own.model_copy(update={"score": longer}) if longer.rank < own.rank else own
            for own, longer in zip(candidates, scores, strict=True)
        ]
