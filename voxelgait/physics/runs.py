"""Whole runs: one scene, or many variants of it."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError, UnknownPath
from voxelgait.jobs import Progress
from voxelgait.physics.arguments import LATEST_TIME, number, require_scene, rising, signal_names, whole
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.trace import Trace

SAMPLES_PER_SECOND = 100
FEWEST_INTERVALS, MOST_INTERVALS = 200, 100_000


def sample_times(duration: float) -> Array:
    """Evenly spaced times from 0 to the duration."""
    end = number(duration)
    if end is None or not 0 < end <= LATEST_TIME:
        raise SceneError(
            f"The duration must be a positive number of seconds, up to {LATEST_TIME:g}, not {duration!r:.60}."
        )
    intervals = min(max(round(end * SAMPLES_PER_SECOND), FEWEST_INTERVALS), MOST_INTERVALS)
    return np.linspace(0, end, intervals + 1)


def simulate(
    scene: Scene, duration: float | None = None, *, signals: Sequence[str] | None = None, seed: int = 0
) -> Trace:
    """Run a scene from the start and return the named signals, or all of them."""
    require_scene(scene)
    times = sample_times(scene.duration if duration is None else duration)
    return scene.simulation(seed).sample(times, signals)


def simulate_batch(
    scene: Scene,
    overrides: Sequence[Mapping[str, Any]],
    times: ArrayLike | Callable[[Scene], ArrayLike],
    *,
    signals: Sequence[str] = ("x", "y", "z"),
    seeds: Sequence[int] | None = None,
    progress: Progress | None = None,
) -> list[Trace]:
    """Run the scene once for each set of overrides (parameter path to value), on one core.

    A result never depends on the others in the batch. A variant that is invalid or blows up gives
    a trace with `error` set. `times` may be a function of the variant, for when periods differ.
    `progress` is only checked, for pausing and cancelling: the caller knows how far the job is.
    """
    require_scene(scene)
    if not isinstance(overrides, Sized) or not all(isinstance(changes, Mapping) for changes in overrides):
        raise SceneError(
            "The overrides are a list with a dict for each variant, such as [{'gait.period': 2}]."
        )
    if not isinstance(seeds, Sized | None):
        raise SceneError(f"The seeds are a list with one for each variant, not {seeds!r:.60}.")
    signals = signal_names(signals)
    seeds = [0] * len(overrides) if seeds is None else [whole(seed, "A seed") for seed in seeds]
    if len(seeds) != len(overrides):
        raise SceneError(f"There are {len(overrides)} sets of overrides but {len(seeds)} seeds.")

    def times_of(variant: Scene) -> Array:
        return rising(times(variant) if callable(times) else times)

    traces: dict[int, Trace] = {}
    variants: dict[int, Scene] = {}
    for index, changes in enumerate(overrides):
        try:
            variant = scene.replace(changes)
            require_runnable(variant)
            variants[index] = variant
        except UnknownPath:  # the caller's mistake, not a bad variant
            raise
        except SceneError as error:
            wanted = times_of(scene)
            traces[index] = Trace(wanted, {s: np.full(len(wanted), np.nan) for s in signals}, str(error))
    runnable = list(variants.values())
    results = scene.simulator().sample_batch(
        runnable, [seeds[index] for index in variants], [times_of(v) for v in runnable], signals, progress
    )
    traces.update(zip(variants, results, strict=True))
    return [traces[index] for index in range(len(overrides))]
