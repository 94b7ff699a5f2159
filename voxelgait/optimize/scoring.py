"""From a candidate's runs to its score."""

import math
from collections.abc import Sequence

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.optimize.objectives import Function, make_objective, signal_of
from voxelgait.optimize.schedule import Outcome, Schedule
from voxelgait.optimize.settings import Settings
from voxelgait.physics.model import Model, parameter
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace

SPARSE_SAMPLES, DENSE_SAMPLES = 4, 40  # in each cycle
BARRED = -1e100  # below every fitness
_FAULTS = {
    "tilt": "It toppled: it leans further than max_tilt.",
    "pull": "It pulls on a joint with {:.3g} N.",
    "pieces": "It shed a module.",
}


class Score(Model):
    """With a fault it cannot win. If it only broke a limit it has a fitness, and `excess` says how far."""

    fitness: float | None = None
    fault: str = ""
    excess: float = 0.0
    finer: float | None = None  # its fitness in the finer model, if `refine` ran that and it broke no limit
    features: dict[str, float] = parameter({})

    @property
    def rank(self) -> float:
        """For selection, which is thus led back towards the limits."""
        if self.fitness is None:
            return -math.inf
        return BARRED * (1 + self.excess) if self.fault else self.fitness

    @property
    def promise(self) -> float:
        """As `rank`, but with the worse of two models, less their difference.

        If all that does not hold came last, a search would settle on standing still, which always holds.
        """
        if self.fitness is None or self.finer is None:
            return self.rank
        return min(self.fitness, self.finer) - abs(self.fitness - self.finer)


class Scorer:
    """Knows what to record of a run, and what the record is worth."""

    def __init__(self, scene: Scene, settings: Settings, function: Function | None = None) -> None:
        self.objective = make_objective(settings.objective, scene, settings, function)
        self.others = {name: make_objective(name, scene, settings) for name in settings.body.also}
        self._objectives = [self.objective, *self.others.values()]
        self._turns = scene.signal("heading") is not None
        self._judged = ["reward", "success", "failed"] if scene.has_task else []
        self._limits: dict[str, float] = {}
        if settings.max_tilt and scene.signal("tilt") and not scene.has_task:  # a task has its own limits
            self._limits["tilt"] = settings.max_tilt
        if settings.max_pull:
            if scene.signal("pull") is None:
                raise SceneError("A limit on the pull needs a robot of two or more modules.")
            self._limits["pull"] = settings.max_pull
        asked = {signal_of(name) for name in (settings.objective, *self.others)}
        self._whole = ["pieces"] if scene.signal("joints") and scene.signal("pieces") else []
        if settings.may_shed or asked & {"joints", "pieces"}:
            self._whole = []
        dense = "pull" in self._limits or any(objective.dense for objective in self._objectives)
        periodic = all(objective.periodic for objective in self._objectives) and not scene.has_task
        self.schedule = Schedule.plan(scene, settings, DENSE_SAMPLES if dense else SPARSE_SAMPLES, periodic)
        if all(objective.still for objective in self._objectives):
            self.schedule = Schedule(0, 0, 1, still=True)

    def features(self) -> list[str]:
        optional = {"turn": self._turns, "success": self._judged}
        return ["travel", "bearing", *(name for name, has in optional.items() if has), *self.others]

    def signals(self, scene: Scene) -> list[str]:
        needed = [name for objective in self._objectives for name in objective.signals(scene)]
        needed += self._judged + self._whole
        return list(dict.fromkeys([*"xyz", *(["heading"] if self._turns else []), *self._limits, *needed]))

    def score(self, scene: Scene, trace: Trace) -> Score:
        if trace.error or not all(np.isfinite(trace[axis]).all() for axis in "xyz"):
            return Score(fault=trace.error or "It blew up.")
        run = Outcome(scene, trace, self.schedule)
        features = {"travel": run.travel(), "bearing": run.bearing()}
        if self._turns:
            features["turn"] = float(run.turns().mean())
        if self._judged:
            features["success"] = float(trace["success"][-1])
        features |= {name: float(other.measure(run)) for name, other in self.others.items()}
        fitness = float(self.objective.measure(run))
        peaks = {name: float(trace[name].max()) for name in self._limits}
        if not np.isfinite([fitness, *features.values(), *peaks.values()]).all():
            return Score(fault="Its score is not a finite number.")
        broken = {
            name: peak / self._limits[name] - 1 for name, peak in peaks.items() if peak > self._limits[name]
        }
        if self._whole and (shed := trace["pieces"][-1] - trace["pieces"][0]) > 0:
            broken["pieces"] = peaks["pieces"] = float(shed)
        faults = (_FAULTS[name].format(peaks[name]) for name in broken)
        return Score(fitness=fitness, fault=" ".join(faults), excess=sum(broken.values()), features=features)


def cautious(scores: Sequence[Score]) -> Score:
    """One score for the trials of one candidate: the mean of the worse half, and the worst fault."""
    ordered = sorted(scores, key=lambda score: score.rank)
    if ordered[0].fitness is None:
        return ordered[0]
    worse = sorted(score.fitness or 0.0 for score in scores)[: (len(scores) + 1) // 2]
    features = ordered[len(ordered) // 2].features
    if "success" in features:  # the share of the trials
        features = features | {"success": sum(score.features["success"] for score in scores) / len(scores)}
    return ordered[0].model_copy(update={"fitness": sum(worse) / len(worse), "features": features})
