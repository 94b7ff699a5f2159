"""Checks on what a script hands to a run, so that a slip gets a message and not a traceback."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene

LATEST_TIME = 1e9  # s


def require_scene(scene: object) -> None:
    if scene is None:
        raise SceneError("There is no scene to run. static() gives None for a kind without a static solver.")
    if not isinstance(scene, Scene):
        raise SceneError(
            f"A scene is needed, not {scene!r:.60}. voxelgait.load() opens a file or an example."
        )


def rising(times: ArrayLike) -> Array:
    values = finite_array(times)
    if values is None or values.ndim > 1 or (np.diff(values.ravel()) < 0).any():
        raise SceneError("Sample times must be finite numbers that never fall.")
    seconds(values.max(initial=0), "A run can only be sampled at")
    return values.ravel()


def signal_names(signals: Sequence[str]) -> list[str]:
    """One name may stand for a list of one, and "xyz" for its letters."""
    if isinstance(signals, str):
        return list(signals) if set(signals) <= set("xyz") else [signals]
    names = list(signals) if isinstance(signals, Iterable) else [signals]
    if not all(isinstance(name, str) for name in names):
        raise SceneError(f"Signals are a list of names, such as ['x', 'z'], not {signals!r:.60}.")
    return names


def number(value: object) -> float | None:
    """One finite number, of Python's or NumPy's, as a float. None for anything else."""
    if isinstance(value, float):  # control loops come here at every step
        return float(value) if math.isfinite(value) else None
    values = finite_array(value)
    return values.item() if values is not None and values.size == 1 else None


def seconds(value: object, lead: str) -> float:
    """A simulated time. `lead` begins the message, such as "A run can only advance to"."""
    time = number(value)
    if time is None or abs(time) > LATEST_TIME:
        raise SceneError(f"{lead} a finite time, up to {LATEST_TIME:g} s, not {value!s:.60}.")
    return time


def whole(value: object, what: str) -> int:
    if not isinstance(value, int | np.integer):
        raise SceneError(f"{what} is a whole number, not {value!r:.60}.")
    return int(value)


def finite_array(values: object) -> Array | None:
    """A copy as floats, or None unless all are finite numbers."""
    try:
        array = np.asarray(values)
    except ValueError:  # rows of unequal length
        return None
    return array.astype(float) if array.dtype.kind in "biuf" and np.isfinite(array).all() else None
