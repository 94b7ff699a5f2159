"""Whether a search's best candidates survive a finer model. A search exploits every flaw of a coarse one."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.objectives import signal_of
from voxelgait.optimize.records import Candidate, Checked
from voxelgait.optimize.schedule import Schedule
from voxelgait.optimize.scoring import Score, cautious
from voxelgait.optimize.search import Search
from voxelgait.optimize.workers import Batch, Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.physics.variants import FINER, TOLERANCE, UNCHANGED, finer_model, relative_change, variants_of

_LONGEST_RERUN = 3  # times a search's own run, if the scene lasts longer still


class _Trial(NamedTuple):
    score: Score
    end: Array  # its displacement over the ground


def best_distinct(candidates: Iterable[Candidate], count: int) -> tuple[Candidate, ...]:
    """The fittest that could win, best first. Of equals, the earlier one."""
    best: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: -each.rank):
        if len(best) == count or candidate.fitness is None:
            break
        if all(candidate.genome != other.genome for other in best):
            best.append(candidate)
    return tuple(best)


def check_leaders(
    search: Search, leaders: Sequence[Candidate], workers: Workers, progress: Progress
) -> tuple[Checked, ...]:
    """From the best down, until one holds."""
    found: list[Checked] = []
    for place, leader in enumerate(leaders, 1):
        progress.report(progress.fraction, f"Checking leader {place} of up to {len(leaders)}")
        variants, untried = variants_of(search.scene_of(leader.genome))
        changes = [change for change in variants if change != UNCHANGED]
        scores = _rescored(search, [(leader, each, variants[each]) for each in changes], workers, progress)
        found.append(
            Checked(candidate=leader, scores=dict(zip(changes, scores, strict=True)), untried=untried)
        )
        if found[-1].check().holds:
            break
    return tuple(found)


def require_finer_model(scene: Scene) -> None:
    """For the setting `refine`. A scene whose body is still to be evolved has no voxels to resample."""
    if getattr(scene, "brain", None) or (scene.kind != "voxel" and finer_model(scene) is None):
        raise SceneError(f"'refine' needs a finer model, and '{scene.name}' has none.")


def sifted(
    candidates: Sequence[Candidate],
    kept: Callable[[list[Candidate]], Iterable[int]],
    retried: Callable[[list[Candidate]], Iterable[Candidate]],
) -> list[Candidate]:
    """After a second test, which is dear and seldom raises a rank.

    So just the rows that selection has `kept` are `retried`, and then those that move up in their place.
    """
    judged, tried = list(candidates), set[int]()
    while rows := [row for row in kept(judged) if row not in tried and judged[row].fitness is not None]:
        tried.update(rows)
        for row, candidate in zip(rows, retried([judged[row] for row in rows]), strict=True):
            judged[row] = candidate
    return judged


def in_finer_model(
    search: Search, workers: Workers, progress: Progress, candidates: Sequence[Candidate]
) -> list[Candidate]:
    """With their fitness there, and a fault on those that do not hold."""
    judged = list(candidates)
    finer = {
        row: model for row, own in enumerate(judged) if (model := finer_model(search.scene_of(own.genome)))
    }
    scores = _rescored(search, [(judged[row], *model) for row, model in finer.items()], workers, progress)
    for (row, (change, _)), score in zip(finer.items(), scores, strict=True):
        judged[row] = _limited(judged[row], change, score)
    return judged


def _limited(candidate: Candidate, change: str, finer: Score) -> Candidate:
    assert candidate.score and candidate.fitness is not None
    moved = math.inf if finer.fitness is None else abs(relative_change(finer.fitness, candidate.fitness))
    found: dict[str, object] = {"finer": None if finer.fault else finer.fitness}
    if finer.fault or moved > TOLERANCE:
        found |= {"fault": f"It does not hold in {change}. {finer.fault}".strip(), "excess": min(moved, 1e6)}
    return candidate.model_copy(update={"score": candidate.score.model_copy(update=found)})


def _rescored(
    search: Search, reruns: Sequence[tuple[Candidate, str, Scene]], workers: Workers, progress: Progress
) -> list[Score]:
    """Of each candidate's variant, which a change names, on the trials that the candidate had."""
    travels = search.scorer.objective.travels
    originals = {own.id: search.scene_of(own.genome) for own, _, _ in reruns if travels}
    variants = [rerun[1:] for rerun in reruns] + [(UNCHANGED, scene) for scene in originals.values()]
    found = _trials(search, variants, workers, progress)
    if not travels:
        return [cautious([trial.score for trial in trials]) for trials in found]
    unchanged = dict(zip(originals, found[len(reruns) :], strict=True))
    return [
        cautious(list(map(_to_the_end, trials, unchanged[candidate.id])))
        for (candidate, _, _), trials in zip(reruns, found, strict=False)
    ]


def _trials(
    search: Search, variants: Sequence[tuple[str, Scene]], workers: Workers, progress: Progress
) -> list[list[_Trial]]:
    scorer, named = search.scorer, signal_of(search.settings.objective)
    runs = []
    for row, (change, variant) in enumerate(variants):
        sources = {name: [name] for name in scorer.signals(variant)}
        if change == FINER and named in sources:
            sources[named] = search.scene.refined_signals(named)
        runs += [(row, robot, seed, sources) for robot, seed in search.trials_of(variant)]
    times = partial(_and_the_end, scorer.schedule) if scorer.objective.travels else scorer.schedule
    batches = [
        Batch(robot, [{}], times, [name for own in sources.values() for name in own], [seed])
        for _, robot, seed, sources in runs
    ]
    trials: list[list[_Trial]] = [[] for _ in variants]
    for (row, robot, _, sources), trace in zip(runs, workers.run(batches, progress), strict=True):
        score = scorer.score(robot, _averaged(trace, sources, len(scorer.schedule(robot))))
        trials[row].append(_Trial(score, trace.displacement[:2]))
    return trials


def _and_the_end(schedule: Schedule, scene: Scene) -> Array:
    times = schedule(scene)
    end = min(scene.duration, _LONGEST_RERUN * times[-1])
    return np.append(times, end) if end > times[-1] else times


def _averaged(trace: Trace, sources: Mapping[str, Sequence[str]], samples: int) -> Trace:
    signals = {name: np.mean([trace[each][:samples] for each in own], 0) for name, own in sources.items()}
    return Trace(trace.times[:samples], signals, trace.error)


def _to_the_end(changed: _Trial, original: _Trial) -> Score:
    """A robot may keep its speed, and yet go the other way, curve off or stumble after the scored cycles.

    So its fitness moves at least as much as where it ends, along the original's way, as in `check`.
    """
    score, before, way = changed.score, original.score.fitness, original.end
    if score.fitness is None or not before or not way.any():
        return score
    by_its_end = before * float(changed.end @ way / (way @ way))
    return score.model_copy(
        update={"fitness": max(score.fitness, by_its_end, key=lambda own: abs(own - before))}
    )
