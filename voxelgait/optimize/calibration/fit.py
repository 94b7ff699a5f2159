"""Fitting: a global search over the bounds, then robust least squares from its best points."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import qmc

from voxelgait.errors import BlewUp, VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.bounds import Bounds, checked_bounds, stable_step
from voxelgait.optimize.calibration.comparison import Alignment, Comparison, compare, spread
from voxelgait.optimize.calibration.experiment import Experiment
from voxelgait.optimize.calibration.problem import Problem
from voxelgait.optimize.calibration.result import Calibration, Estimate, Outcome
from voxelgait.optimize.calibration.simulator import Candidate, Simulator, failed
from voxelgait.optimize.calibration.uncertainty import half_widths, indistinct_groups
from voxelgait.optimize.workers import Workers
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace

SEARCH_SHARE = 0.3  # of the progress bar
MOST_STARTS, MOST_STEPS = 3, 20
COARSE, FINE = 1e-2, 1e-4  # least squares stops when a step gains less than this part of the cost
APART = 0.1  # places further apart than this count as different solutions
LOSS_SCALE = 3.0  # in standard deviations; the loss is quadratic below and linear beyond
LOOSE = 0.25  # an interval wider than this part of its value, each way, earns a warning


Report = Callable[[float, str], None]


def fit(
    scene: Scene,
    experiments: Sequence[Experiment],
    wanted: Mapping[str, tuple[float, float]],
    checks: Sequence[Experiment] = (),
    *,
    seed: int = 0,
    starts: int = MOST_STARTS,
    progress: Progress | None = None,
) -> Calibration:
    """Fit a scene's parameters to experiments, and try the result on checks. With none, only compare.

    Least squares sets out from up to `starts` points. Where a model cannot match, all of them are tried.
    """
    progress = progress or Progress()
    progress.report(0, "Simulating")
    bounds = {each.path: each for each in checked_bounds(scene, wanted)}
    groups = _independent_groups(experiments, bounds)
    estimates: dict[str, Estimate] = {}
    alignments: dict[Experiment, Alignment] = {}
    warnings: list[str] = []
    simulations = 0
    with Workers() as workers:
        for number, (members, own_bounds) in enumerate(groups):

            def report(fraction: float, message: str, done: int = number) -> None:
                progress.report((done + fraction) / len(groups), message)

            pinned = [each.for_fitting(stable_step(each.scene, own_bounds)) for each in members]
            whole = rough = Simulator(pinned, own_bounds, workers, progress)
            if (openings := [each.opening() for each in pinned]) != pinned:
                rough = Simulator(openings, own_bounds, workers, progress)
            found, aligned, doubts = _solve(scene, rough, whole, seed, starts, report)
            estimates |= {each.bounds.path: each for each in found}
            alignments.update(zip(members, aligned, strict=True))
            warnings += doubts
            simulations += sum(each.count for each in {rough, whole})

    ordered = tuple(each for path in bounds for each in _with_followers(scene, estimates[path]))
    values = {each.bounds.path: each.value for each in ordered}
    outcomes = tuple(_outcome(each, values, alignments.get(each), progress) for each in experiments)
    checked = tuple(_outcome(each, values, None, progress) for each in checks)
    warnings += _misfits([outcome.after for outcome in outcomes]) if values else ()
    if values and len({each.after.experiment.measurement.synthetic for each in outcomes}) > 1:
        warnings.append("Synthetic and real data were fitted together.")
    progress.report(1, "Done")
    return Calibration(scene.replace(values), ordered, outcomes, checked, tuple(warnings), simulations)


def _independent_groups(
    experiments: Sequence[Experiment], bounds: dict[str, Bounds]
) -> list[tuple[list[Experiment], list[Bounds]]]:
    """Recordings that share no parameter, such as those of different cubes, are fitted apart."""
    groups: list[tuple[list[Experiment], dict[str, Bounds]]] = []
    for experiment in experiments:
        members, own = [experiment], experiment.own(bounds)
        for linked in [group for group in groups if group[1].keys() & own]:
            groups.remove(linked)
            members, own = linked[0] + members, linked[1] | own
        groups += [(members, own)] if own else []
    for path in bounds.keys() - {path for _, own in groups for path in own}:
        raise VoxelgaitError(f"{path} cannot be fitted: it has no part in any of the recordings.")
    return [(members, list(own.values())) for members, own in groups]


def _solve(
    scene: Scene, rough: Simulator, whole: Simulator, seed: int, starts: int, report: Report
) -> tuple[list[Estimate], list[Alignment], list[str]]:
    bounds, experiments = whole.bounds, whole.experiments
    samples = sum(len(each.times) for each in experiments)
    if samples <= len(bounds) + sum(len(each.align) for each in experiments):
        raise VoxelgaitError(f"{samples} samples are too few to fit {len(bounds)} parameters.")
    start = np.array([each.place(scene.get(each.path)) for each in bounds])
    steps = itertools.count()

    def stepped() -> None:
        report(0.95 - (0.95 - SEARCH_SHARE) * 0.9 ** next(steps), "Least squares")

    ends = _descend(rough, _search(rough, start, seed, report), starts, stepped)
    if rough is not whole:
        ends = [whole.candidate(each.place, whole.run([each.place])[0], each.alignments) for each in ends]
        ends.sort(key=lambda each: each.cost)
        if ends[0].cost == np.inf:
            raise BlewUp(
                f"The values that fit the first cycles fail later. {_cause(whole.run([ends[0].place])[0])}"
            )
        ends[0] = _polish(whole, ends[0], FINE, stepped)
    best, *rivals = ends
    report(0.95, "Estimating the uncertainty")
    widths, warnings = _uncertainty(whole, best)
    for index in np.flatnonzero(widths == np.inf):  # what the data say nothing about stays as it was
        place = np.where(np.arange(len(start)) == index, start, best.place)
        restored = whole.candidate(place, whole.run([place])[0], best.alignments)
        best = restored if restored.cost <= best.cost + 1e-6 else best
    estimates = [
        Estimate(each, scene.get(each.path), *map(each.value, np.clip([at, at - width, at + width], 0, 1)))
        for each, at, width in zip(bounds, best.place, widths, strict=True)
    ]
    warnings += [*_doubts(estimates, widths), *_rival(whole, best, rivals, widths)]
    return estimates, best.alignments, warnings


def _with_followers(scene: Scene, leader: Estimate) -> Iterator[Estimate]:
    yield leader
    for path, ratio in leader.bounds.followers:
        least, most = sorted((ratio * leader.bounds.low, ratio * leader.bounds.high))
        low, high = sorted((ratio * leader.low, ratio * leader.high))
        yield Estimate(Bounds(path, least, most), scene.get(path), ratio * leader.value, low, high)


def _outcome(
    experiment: Experiment, values: dict[str, float], alignment: Alignment | None, progress: Progress
) -> Outcome:
    """At the scene's own time step, so that these are the errors that the user will see."""
    after = compare(experiment, experiment.simulate(values, progress), alignment)
    if not values:
        return Outcome(after, after)
    if failed(trace := experiment.simulate({}, progress)):
        return Outcome(Comparison(experiment, Alignment(), experiment.values * np.nan, after.outliers), after)
    return Outcome(compare(experiment, trace, outliers=after.outliers), after)


def _search(simulator: Simulator, start: Array, seed: int, report: Report) -> list[Candidate]:
    """The scene's own values and a Sobol set over the bounds, the best first."""
    power = 5 if len(start) <= 3 else 6 if len(start) <= 8 else 7
    places = [start, *qmc.Sobol(len(start), seed=seed).random_base2(power)[1:]]
    runs = simulator.run(places, lambda done: report(SEARCH_SHARE * done, "Searching the bounds"))
    found = [each for each in map(simulator.candidate, places, runs) if each.cost < np.inf]
    if not found:
        raise BlewUp(f"No values within the bounds gave a run. {_cause(runs[0])}")
    return sorted(found, key=lambda each: each.cost)


def _cause(traces: list[Trace]) -> str:
    return next((trace.error for trace in traces if trace.error), "The signal is not a number.")


def _descend(
    simulator: Simulator, searched: list[Candidate], most: int, stepped: Callable[[], None]
) -> list[Candidate]:
    """Least squares from the best points, until only noise is left or two of them agree. The best first."""
    starts: list[Candidate] = []
    ends: list[Candidate] = []
    for start in searched:
        if any(_distance(start, other) < APART for other in starts + ends):
            continue
        starts.append(start)
        # The second pass knows the noise and the outliers.
        end = _polish(simulator, _polish(simulator, start, COARSE, stepped), FINE, stepped)
        confirmed = bool(ends) and _distance(end, ends[0]) < APART
        ends = sorted([*ends, end], key=lambda each: each.cost)
        if confirmed or len(ends) == most or _only_noise(simulator, ends[0]):
            break
    return ends


def _polish(
    simulator: Simulator, start: Candidate, tolerance: float, stepped: Callable[[], None]
) -> Candidate:
    problem = Problem(simulator, start)

    def jacobian(shifted: Array) -> Array:
        stepped()
        return problem.jacobian(shifted - 1)

    # Counted from 1, since the first trust region is as wide as the start is far from 0.
    solution = least_squares(
        lambda shifted: problem.residuals(shifted - 1),
        problem.start + 1,
        jacobian,
        bounds=np.add(problem.limits, 1),
        loss="soft_l1",
        f_scale=LOSS_SCALE,
        ftol=max(tolerance, 0.2 / problem.size),  # a smaller gain is lost in the noise
        xtol=tolerance / 10,
        max_nfev=MOST_STEPS,
    )
    place, alignments = problem.split(solution.x - 1)
    traces = simulator.run([place])[0]
    polished = simulator.candidate(place, traces, alignments)
    # With better parameters, another cycle or the other sign may fit far better.
    realigned = simulator.candidate(place, traces)
    return realigned if realigned.cost < polished.cost - 0.01 else polished


def _distance(one: Candidate, other: Candidate) -> float:
    return float(np.abs(one.place - other.place).max())


def _only_noise(simulator: Simulator, candidate: Candidate) -> bool:
    """Whether the residuals are tiny, or no wider than their jitter from sample to sample explains."""
    gaps = simulator.gaps(simulator.run([candidate.place])[0], candidate.alignments)
    for each, gap in zip(simulator.experiments, gaps, strict=True):
        chance = np.clip(3 / np.sqrt(len(gap)), 0.1, 0.3)
        noisy = spread(gap) <= (1 + chance) * spread(np.diff(gap)) / np.sqrt(2)
        if not noisy and np.abs(gap).max() >= 0.01 * np.ptp(each.values):
            return False
    return True


def _uncertainty(simulator: Simulator, best: Candidate) -> tuple[Array, list[str]]:
    """The half width of each parameter's interval, as a part of its bounds, and what cannot be told apart."""
    problem = Problem(simulator, best)
    residuals, jacobian = problem.residuals(problem.start), problem.jacobian(problem.start)
    # A robust fit is as uncertain as a plain one whose residuals are the loss's pull over its mean curvature.
    softening = 1 / np.sqrt(1 + (residuals / LOSS_SCALE) ** 2)
    pulls = residuals * softening / np.mean(softening**3)
    widths = half_widths(problem.per_experiment(jacobian), problem.per_experiment(pulls))
    names = [each.path for each in simulator.bounds]
    warnings = [
        f"{name} has no effect on the signal, at least near this value."
        for name, width in zip(names, widths, strict=False)
        if width == np.inf
    ]
    names += [f"the {'time shift' if name == 'shift' else name}" for _, name in problem.free]
    if jagged := [names[index] for index in problem.jagged(problem.start)]:
        warnings.append(
            f"The signal jumps about as {', '.join(jagged)} changes, so the intervals are too narrow."
        )
    for group in indistinct_groups(_sharp_jacobian(simulator, best)):
        if group[0] < len(best.place):
            widths[group] = np.inf
            *most, last = dict.fromkeys(names[index] for index in group)
            warnings.append(
                f"The data cannot tell {', '.join(most)} and {last} apart. "
                "Fix one, or add a recording that parts them."
            )
    return widths[: len(best.place)], warnings


def _sharp_jacobian(simulator: Simulator, best: Candidate) -> Array:
    """At a corner of the curve, as where a valve switches, a rough slope would part what is the same."""
    sharp = simulator.sharpened(best)
    problem = Problem(sharp, best)
    jacobian = problem.jacobian(problem.start)
    if sharp is not simulator:
        simulator.count += sharp.count
    return jacobian


def _doubts(estimates: Sequence[Estimate], widths: Array) -> Iterator[str]:
    for estimate, width in zip(estimates, widths, strict=True):
        bounds, place = estimate.bounds, estimate.bounds.place(estimate.value)
        if width == np.inf:
            continue
        if min(place, 1 - place) < bounds.probe(place):
            yield f"{bounds.path} rests on its {'upper' if place > 0.5 else 'lower'} bound. Widen the bounds."
        elif estimate.high - estimate.low > 2 * LOOSE * abs(estimate.value) and width > 0.05:
            yield f"{bounds.path} is only loosely determined: from {estimate.low:.3g} to {estimate.high:.3g}."


def _rival(simulator: Simulator, best: Candidate, rivals: list[Candidate], widths: Array) -> Iterator[str]:
    for rival in rivals:
        if (
            rival.cost < best.cost + 0.05
            and (np.abs(rival.place - best.place) > np.maximum(widths, APART)).any()
        ):
            values = ", ".join(
                f"{path} = {value:.3g}" for path, value in simulator.values(rival.place).items()
            )
            yield f"Other values fit within 5% as well: {values}."
            return


def _misfits(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for each in comparisons:
        name, held = each.experiment.measurement.name, each.held_out_errors
        if each.errors.r_squared < 0.5:
            yield (
                f"The fit explains little of {name} (R² = {each.errors.r_squared:.2f}). "
                "Check the signal, the units and the alignment."
            )
        elif (
            held
            and held.mse > 4 * each.fitted_errors.mse
            and held.rmse > 0.01 * np.ptp(each.experiment.values)
        ):
            yield f"On the cycles of {name} that were kept out, the MSE is over four times the fitted one."
        if abs(each.alignment.shift) > 0.99 * each.experiment.longest_shift > 0:
            yield f"The time shift of {name} rests on its limit. Trim the recording's start."
