"""Whether a simulated result survives a finer model, and small errors in its materials."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from voxelgait.errors import Cancelled, SceneError, VoxelgaitError, suggest
from voxelgait.jobs import Progress
from voxelgait.physics.arguments import number, require_scene
from voxelgait.physics.frame import Array
from voxelgait.physics.runs import sample_times
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable, unknown_signal
from voxelgait.physics.variants import (
    DETAILED,
    FINER,
    TOLERANCE,
    UNCHANGED,
    Check,
    Rerun,
    relative_change,
    variants_of,
)

STATISTICS: dict[str, tuple[str, Callable[[Array], float]]] = {
    "last": ("at the end", lambda values: values[-1]),
    "mean": ("as its mean over the second half of the run", lambda values: _late(values).mean()),
    "range": ("as its range over the second half of the run", lambda values: np.ptp(_late(values))),
    "peak": ("at its furthest from 0", lambda values: values[np.abs(values).argmax()]),
}
_FINER_COST = 16  # eight times the parts, at half the step or less
_STILL = 1e-7  # of the scene's size; a smaller motion is rounding


def check(
    scene: Scene,
    signal: str | None = None,
    *,
    duration: float | None = None,
    statistic: str | None = None,
    static: bool = False,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    progress: Progress | None = None,
) -> Check:
    """Rerun a scene at half the step, at twice the resolution, and with 5% changes to stiffness and friction.

    signal: what to compare; by default the displacement along the way that the unchanged scene goes.
    statistic: "last", "mean", "range" or "peak". By default it is the last value, unless the signal ends up
        swinging: then it is the mean, or the range if it swings about 0.
    static: compare static deflections.
    tolerance: the result holds if no change moves it by more than this part of itself.
    """
    require_scene(scene)
    require_runnable(scene)
    described = None if signal is None else scene.signal(str(signal))
    if signal is not None and described is None:
        raise unknown_signal(scene, str(signal))
    if statistic is not None and statistic not in STATISTICS:
        raise SceneError(f"There is no statistic '{statistic}'. {suggest(str(statistic), STATISTICS)}")
    if (number(tolerance) or 0) <= 0:
        raise SceneError(f"The tolerance is a number above 0, such as 0.25 for 25%, not {tolerance!r:.60}.")
    if static and scene.static() is None:
        raise SceneError(f"A {scene.kind} scene has no static solver.")

    unit = described.unit if described else "m"
    variants, untried = variants_of(scene)
    costs = {change: _FINER_COST if change in (FINER, DETAILED) else 1 for change in variants}
    progress, done, total = progress or Progress(), 0, sum(costs.values())
    histories, errors = {}, {}
    for change, variant in variants.items():
        names = [signal] if signal else ["x", "y", "z"]
        part = progress.part(done / total, costs[change] / total, f"Checking: {change}")
        done += costs[change]
        try:
            sources = [scene.refined_signals(name) if change == FINER else [name] for name in names]
            histories[change] = _history(variant, sources, duration, static, seed, part)
        except VoxelgaitError as error:
            if change == UNCHANGED or isinstance(error, Cancelled):
                raise
            histories[change], errors[change] = np.full((1, len(names)), math.nan), str(error)
        if change == UNCHANGED and unit == "m" and _is_still(scene, histories[change]):
            others = (name for name in scene.signals() if name not in (*"xyz", signal))
            what = f"'{signal}'" if signal else "The centre of mass"
            raise SceneError(f"{what} does not move, so check another signal. {suggest('', others)}")

    weights = np.ones(1) if signal else _direction(histories[UNCHANGED])
    statistic = statistic or ("last" if static else _telling_statistic(histories[UNCHANGED] @ weights))
    words, reduce = STATISTICS[statistic]
    values = {change: float(reduce(history @ weights)) for change, history in histories.items()}
    runs = tuple(
        Rerun(change, value, relative_change(value, values[UNCHANGED]), errors.get(change, ""))
        for change, value in values.items()
    )
    measure = f"{signal or 'Displacement'}, {'at rest' if static else words}"
    return Check(measure, unit, runs, float(tolerance), untried)


def _history(
    scene: Scene,
    sources: Sequence[Sequence[str]],
    duration: float | None,
    static: bool,
    seed: int,
    progress: Progress,
) -> Array:
    """(samples, sources): each column is the mean of its signals. A run that comes to rest has one sample."""
    scene = (static and scene.static()) or scene
    simulation = scene.simulation(seed)
    times = sample_times(scene.duration if duration is None else duration)
    trace = simulation.sample(times, [name for names in sources for name in names], progress)
    history = np.transpose([np.mean([trace[name] for name in names], 0) for names in sources])
    if static and not simulation.finished:
        raise SceneError("The body did not come to rest. Hold it with a region, or give it longer.")
    return history[-1:] if simulation.finished else history


def _direction(path: Array) -> Array:
    """The way that a body goes. Of one that keeps going over level ground, a first drop does not count."""
    furthest = path[np.linalg.norm(path, axis=1).argmax()]
    *across, up = _drift(path)
    if math.hypot(*across) > max(10 * abs(up), 0.1 * np.linalg.norm(furthest[:2])):
        furthest = furthest * (1, 1, 0)
    return furthest / np.linalg.norm(furthest)


def _is_still(scene: Scene, history: Array) -> bool:
    low, high = scene.frame().bounds()
    return bool(np.abs(history).max() <= _STILL * np.linalg.norm(high - low))


def _telling_statistic(values: Array) -> str:
    """The last value of a signal that swings says more about its phase than about the robot."""
    swing = np.ptp(_late(values))
    if swing <= 0.05 * abs(values[-1]) or abs(_drift(values)) > swing / 4:
        return "last"
    return "mean" if abs(_late(values).mean()) > swing / 4 else "range"


def _late(values: Array) -> Array:
    return values[len(values) // 2 :]


def _drift(values: Array) -> Array:
    """From the third quarter's mean to the fourth's."""
    late = _late(values)
    return _late(late).mean(0) - late[: (len(late) + 1) // 2].mean(0)
