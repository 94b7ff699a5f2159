"""The fastest timing of a path that keeps every cable taut and within its limit.

The balance of forces gives a plan. It leaves out vibration and swinging, so a run has the last word.
"""

import math

import numpy as np

from voxelgait.errors import BlewUp, SceneError
from voxelgait.jobs import Progress
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.path_check import Demand, check_path, checked_times, legs_of
from voxelgait.physics.cable.remarks import path_remarks
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array
from voxelgait.physics.simulation import require_runnable

TAKE_UP = 1.0  # s for cables that start without tension to take the platform's weight
RINGING = 2.0  # s after the last waypoint that a trial run goes on
_SLOWDOWNS = 1.01 * 1.06 ** np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 26, 31, 36])
_WIDEST_FACTOR, _BISECTIONS = 1000.0, 12
_SPLINE_ROUNDS, _MOST_RESHAPED = 8, 100  # legs; a longer spline is scaled as a whole
_TRIAL_INTERVAL, _TRIAL_STRETCH = 1 / 512, 0.25  # s between samples, and between looks at them


def retime(scene: CableScene, progress: Progress | None = None) -> CableScene:
    """See CableScene.retimed."""
    progress = progress or Progress()
    require_path(scene)
    path = Path(scene)
    if not np.diff(path.poses, axis=0).any():
        raise SceneError("There is nothing to retime: add a waypoint at another place.")
    if check_path(scene).badly_shared:
        scene = scene.replace({"control.feed_forward": True})
    for remark in path_remarks(scene, check_path(scene)._replace(too_fast=[])):
        raise SceneError(f"No timing can help. {remark.text}")

    start = _start(scene, path)
    pauses = ~path.coefficients[:-1, 1:].any((1, 2))
    planned = _planned_spans(scene, path, progress)
    for slowdown in _SLOWDOWNS:
        candidate = _timed(scene, path, start, np.where(pauses, np.diff(path.times), planned * slowdown))
        if not (fault := fault_in_a_run(candidate, progress)):
            return candidate
    raise SceneError(
        f"Even {_SLOWDOWNS[-1]:.0f} times slower than the balance of forces allows, {fault}. "
        "Move the path towards the middle of the frame, above all its start, or raise control.kd."
    )


def require_path(scene: CableScene) -> None:
    require_runnable(scene)
    if not (scene.platform and any(cable.driven for cable in scene.cables.values())):
        raise SceneError("Nothing follows a path here: that takes a platform and winches.")


def travel_time(scene: CableScene) -> float:
    """Seconds from the first waypoint to the last."""
    return round(float(np.ptp([point.time for point in scene.waypoints.values()])), 9)


def describe_retiming(before: CableScene, after: CableScene) -> str:
    text = f"The path now takes {travel_time(after):.4g} s in place of {travel_time(before):.4g} s."
    if after.control.feed_forward != before.control.feed_forward:
        text += " The feed-forward is now on, to keep every cable taut."
    return text


def describe_run(fault: str) -> str:
    return f"In a run, {fault or 'every cable stays taut and within its limit'}."


def _start(scene: CableScene, path: Path) -> float:
    """When the first waypoint is due and the cables have taken the weight."""
    return path.times[0] if scene.control.feed_forward else max(path.times[0], TAKE_UP)


def _planned_spans(scene: CableScene, path: Path, progress: Progress) -> Array:
    """The least time for each leg."""
    spans = np.diff(path.times)
    if scene.blend == "stop" or len(spans) == 1:
        return spans * _needed_factors(scene, progress)
    # A spline's legs pull on each other: shift time to those that need it, and keep the best of the rounds.
    plans = []
    for _ in range(_SPLINE_ROUNDS if len(spans) <= _MOST_RESHAPED else 1):
        factors = _needed_factors(_timed(scene, path, 0, spans), progress)
        plans.append(spans * factors.max())
        shares = np.pad(np.log(factors / factors.max()).clip(-1), 1, "edge")
        spans = plans[-1] * np.exp(np.convolve(shares, [0.125, 0.25, 0.125], "valid"))
    return min(plans, key=np.sum)


def _needed_factors(scene: CableScene, progress: Progress) -> Array:
    """By how much each leg's time must grow, or may shrink. Accelerations go with its inverse square."""
    path = Path(scene)
    demand = Demand.along(scene, path, checked_times(path))
    fails = np.full(len(demand.times), 1 / _WIDEST_FACTOR)
    works = np.full(len(demand.times), _WIDEST_FACTOR)
    for _ in range(_BISECTIONS):
        progress.check()
        middle = np.sqrt(fails * works)
        met = demand.slowed(middle).met
        fails, works = np.where(met, fails, middle), np.where(met, middle, works)
    factors = np.full(len(path.times) - 1, 1 / _WIDEST_FACTOR)
    np.maximum.at(factors, np.maximum(legs_of(path, demand.times) - 1, 0), works)
    unsampled = factors == 1 / _WIDEST_FACTOR  # in a very long path
    return np.where(unsampled, factors.max(), factors)


def _timed(scene: CableScene, path: Path, start: float, spans: Array) -> CableScene:
    """With these times for its legs, rounded to read well. The run goes on after the path as it did."""
    decimals = max(2 - math.floor(math.log10(spans.min())), 3)
    times = np.round(start + np.append(0, spans.cumsum()), decimals).tolist()
    waypoints = scene.waypoints | {
        key: scene.waypoints[key].model_copy(update={"time": time})
        for key, time in zip(path.keys, times, strict=True)
    }
    duration = round(times[-1] + max(scene.duration - float(path.times[-1]), 1), decimals)
    return scene.replace(
        {"waypoints": waypoints, "duration": duration, "settling": min(scene.settling, times[0])}
    )


def fault_in_a_run(scene: CableScene, progress: Progress) -> str:
    """Says where a cable first falls to half the least allowed tension or passes the greatest; else empty."""
    keys = [key for key, cable in scene.cables.items() if cable.driven]
    sound = scene.replace({f"cables.{key}.{event}": None for key in keys for event in ("lock_at", "cut_at")})
    path, control, simulation = Path(scene), scene.control, sound.simulation()
    start, end = _start(scene, path), path.times[-1] + RINGING
    for stretch in range(math.ceil((end - start) / _TRIAL_STRETCH)):
        time = start + stretch * _TRIAL_STRETCH
        progress.report((time - start) / (end - start), "Trying the path in a run")
        try:
            trace = simulation.sample(
                time + np.arange(0, _TRIAL_STRETCH, _TRIAL_INTERVAL), [f"tension.{key}" for key in keys]
            )
        except BlewUp:
            return "the motion becomes unstable"
        for key in keys:
            if trace[f"tension.{key}"].min() <= control.min_tension / 2:
                return f"cable {key} goes slack near {time:.1f} s"
            if trace[f"tension.{key}"].max() > control.max_tension:
                return f"cable {key} passes {control.max_tension:g} N near {time:.1f} s"
    return ""
