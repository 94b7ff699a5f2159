"""Scoring robots that an optimiser of the user's own has made."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from voxelgait.errors import SceneError, VoxelgaitError
from voxelgait.io.robots import Robot, TaskSource, find_task, voxel_robot
from voxelgait.io.scenes import load
from voxelgait.jobs import Progress
from voxelgait.optimize.objectives import FUNCTION, Function
from voxelgait.optimize.scoring import Scorer
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Batch, Workers
from voxelgait.physics.arguments import whole
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.scene import VoxelScene


@dataclass(frozen=True, eq=False)
class Result:
    """How one robot did. Numbers are means over the seeds, and None if it could not run or blew up."""

    fitness: float | None = None  # by the objective, which for a task is its reward
    reward: float | None = None
    success: float = 0.0  # the share of the seeds on which it met its task's mark
    reason: str = ""  # why it failed, if it did on any seed
    traces: tuple[Trace, ...] = ()  # one for each seed

    def __repr__(self) -> str:
        return f"Result(fitness={self.fitness}, success={self.success}, reason={self.reason!r})"


def score(
    scenes: Iterable[Robot],
    task: TaskSource | None = None,
    *,
    seeds: Iterable[int] = (0,),
    objective: str | Function | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | Callable[[float], object] | None = None,
) -> list[Result]:
    """A result for each scene, however unlike they are. One that fails gets a reason, and stops no other.

    scenes     scenes, files, examples' names, or arrays of Evolution Gym's material numbers
    task       a name, or a scene with a task; by default each scene's own
    objective  as in evolve(); by default the task's reward, or without a task the distance
    progress   is called with the share that is done
    """
    if isinstance(scenes, Scene | str) or not isinstance(scenes, Iterable):
        raise SceneError("score() takes a list of scenes. For one, write score([scene]).")
    if not isinstance(seeds, Iterable) or not (seeds := [whole(seed, "A seed") for seed in seeds]):
        raise SceneError("The seeds are a list of at least one, such as range(10).")
    course = None if task is None else find_task(task)
    results: dict[int, Result] = {}
    entrants: dict[int, tuple[Scene, Scorer]] = {}
    for index, given in enumerate(scenes):
        try:
            scene = _entered(given, course)
        except VoxelgaitError as error:
            results[index] = Result(reason=str(error))
        else:
            entrants[index] = scene, _scorer(scene, objective)
    runs, batches = _batches(entrants, seeds)
    with Workers(workers, scheduler) as pool:
        traces = dict(zip(runs, pool.run(batches, _watcher(progress), reports=True), strict=True))
    for index, (scene, scorer) in entrants.items():
        results[index] = _result(scene, scorer, [traces[index, turn] for turn in range(len(seeds))])
    return [results[index] for index in range(len(results))]


def _watcher(progress: Progress | Callable[[float], object] | None) -> Progress | None:
    if not callable(progress):
        return progress

    def tell(now: Progress) -> None:
        progress(now.fraction)

    return Progress(tell)


def _entered(given: Robot, course: str | VoxelScene | None) -> Scene:
    if course is not None:
        scene: Scene = voxel_robot(given).with_task(course)
    else:
        scene = (
            given
            if isinstance(given, Scene)
            else load(given)
            if isinstance(given, str)
            else voxel_robot(given)
        )
    require_runnable(scene)
    return scene


def _scorer(scene: Scene, objective: str | Function | None) -> Scorer:
    if callable(objective):
        return Scorer(scene, Settings(objective=FUNCTION), objective)
    return Scorer(scene, Settings(objective=objective or ("reward" if scene.has_task else "distance")))


def _batches(
    entrants: dict[int, tuple[Scene, Scorer]], seeds: Sequence[int]
) -> tuple[list[tuple[int, int]], list[Batch]]:
    """Robots of one shape go together, since they may share lanes. Also each run's entrant and seed."""
    alike: dict[object, list[tuple[int, int]]] = {}
    for index, (scene, scorer) in entrants.items():
        shape = scene.voxels.cells.tobytes() if isinstance(scene, VoxelScene) else index
        key = shape, scorer.schedule, tuple(scorer.signals(scene))
        alike.setdefault(key, []).extend((index, turn) for turn in range(len(seeds)))
    batches = []
    for runs in alike.values():
        scene, scorer = entrants[runs[0][0]]
        size = scene.simulator().batch_size
        for cut in (runs[first : first + size] for first in range(0, len(runs), size)):
            robots = [{} if entrants[index][0] is scene else dict(entrants[index][0]) for index, _ in cut]
            own_seeds = [seeds[turn] for _, turn in cut]
            batches.append(Batch(scene, robots, scorer.schedule, scorer.signals(scene), own_seeds))
    return [run for runs in alike.values() for run in runs], batches


def _result(scene: Scene, scorer: Scorer, traces: Sequence[Trace]) -> Result:
    scores = [scorer.score(scene, trace) for trace in traces]
    reasons = [own.fault for own in scores]
    fitnesses = [own.fitness for own in scores if own.fitness is not None]
    fitness = fmean(fitnesses) if len(fitnesses) == len(scores) else None
    reward = None
    if scene.has_task and not any(trace.error for trace in traces):
        reward = fmean(trace["reward"][-1] for trace in traces)
        reasons += [scene.get("task").failure(trace["failed"][-1]) for trace in traces]
    success = fmean(own.features.get("success", 0.0) for own in scores)
    return Result(fitness, reward, success, next(filter(None, reasons), ""), tuple(traces))
