"""Whether a search's best candidates survive a finer model. A search exploits every flaw of a coarse one."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.optimize.objectives import signal_of
from voxelgait.optimize.records import Candidate, Checked
from voxelgait.optimize.schedule import Outcome
from voxelgait.optimize.scoring import Score, cautious
from voxelgait.optimize.search import Search
from voxelgait.optimize.workers import Batch, Workers
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.physics.variants import FINER, TOLERANCE, UNCHANGED, finer_model, relative_change, variants_of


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
    search: Search,
    candidates: Sequence[Candidate],
    kept: Callable[[list[Candidate]], Iterable[int]],
    workers: Workers,
    progress: Progress,
) -> list[Candidate]:
    """With their fitness in the finer model, and a fault on those that do not hold there.

    That model is dear, and can only lower a rank. So it runs just the rows that selection has `kept`, and
    then those that move up in their place.
    """
    judged, tried = list(candidates), set[int]()
    while rows := [row for row in kept(judged) if row not in tried and judged[row].fitness is not None]:
        tried.update(rows)
        finer = {row: model for row in rows if (model := finer_model(search.scene_of(judged[row].genome)))}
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
    scorer = search.scorer
    originals = {own.id: search.scene_of(own.genome) for own, _, _ in reruns if scorer.objective.travels}
    variants = [rerun[1:] for rerun in reruns] + [(UNCHANGED, scene) for scene in originals.values()]
    outcomes = _outcomes(search, variants, workers, progress)
    unchanged = dict(zip(originals, outcomes[len(reruns) :], strict=True))
    scores = []
    for (candidate, _, _), trials in zip(reruns, outcomes, strict=False):
        found = [scorer.score(own.scene, own.trace) for own in trials]
        if unchanged:
            found = list(map(_along_the_same_way, found, trials, unchanged[candidate.id]))
        scores.append(cautious(found))
    return scores


def _outcomes(
    search: Search, variants: Sequence[tuple[str, Scene]], workers: Workers, progress: Progress
) -> list[list[Outcome]]:
    """Of each variant's trials."""
    scorer, named = search.scorer, signal_of(search.settings.objective)
    runs = []
    for row, (change, variant) in enumerate(variants):
        sources = {name: [name] for name in scorer.signals(variant)}
        if change == FINER and named in sources:
            sources[named] = search.scene.refined_signals(named)
        runs += [(row, robot, seed, sources) for robot, seed in search.trials_of(variant)]
    batches = [
        Batch(robot, [{}], scorer.schedule, [name for own in sources.values() for name in own], [seed])
        for _, robot, seed, sources in runs
    ]
    outcomes: list[list[Outcome]] = [[] for _ in variants]
    for (row, robot, _, sources), trace in zip(runs, workers.run(batches, progress), strict=True):
        outcomes[row].append(Outcome(robot, _averaged(trace, sources), scorer.schedule))
    return outcomes


def _averaged(trace: Trace, sources: Mapping[str, Sequence[str]]) -> Trace:
    signals = {name: np.mean([trace[each] for each in own], 0) for name, own in sources.items()}
    return Trace(trace.times, signals, trace.error)


def _along_the_same_way(score: Score, changed: Outcome, original: Outcome) -> Score:
    """As `check` measures it. Going as fast the other way, or in a circle, is not the same result."""
    if score.fitness is None or score.fitness <= 0 or not original.travel():
        return score
    return score.model_copy(update={"fitness": score.fitness * (changed.way() / original.way()).real})
