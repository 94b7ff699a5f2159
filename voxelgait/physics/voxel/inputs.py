"""The levels that a caller gives a running voxel robot, checked and put in the engine's terms."""

import math

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.engine.blueprint import Blueprint


class LevelCheck:
    """Refuses a level that would leave a voxel with no size."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._scene = scene = blueprint.scene
        gain = blueprint.mechanics.each("expansion") * scene.voxels.layer("amplitude", 1)
        strains = gain * blueprint.mechanics.each("expansion_axes").T
        if scene.quirks.size_sticks_at_limits:  # such a size is refused as the run goes
            strains *= 0
        with np.errstate(divide="ignore"):
            self._lows = -1 / np.abs(np.maximum(strains.max(0), 0))
            self._highs = 1 / np.abs(np.minimum(strains.min(0), 0))
        wired = blueprint.mechanics.channels
        self._ranges = {
            key: (
                self._lows.max(initial=-np.inf, where=wired == n),
                self._highs.min(initial=np.inf, where=wired == n),
            )
            for n, (key, channel) in enumerate(scene.gait.channels.items())
            if channel.shape == "sine"
        }

    def of_channel(self, channel: str, level: float | None) -> float:
        if level is None:
            return math.nan
        low, high = self._ranges.get(channel, (-math.inf, math.inf))
        if not low < level < high:
            raise _too_far(f"channel {channel}'s voxels", level, low, high)
        return level

    def of_voxels(self, levels: ArrayLike | None) -> Array:
        count = len(self._lows)
        try:
            values = np.full(count, np.nan) if levels is None else np.asarray(levels, float)
        except (TypeError, ValueError):
            raise SceneError(f"Levels are an array of numbers, not {levels!r:.60}.") from None
        if values.shape != (count,):
            raise SceneError(
                f"{count} voxels take {count} levels in a row, not an array of shape {values.shape}."
            )
        if (wrong := (values <= self._lows) | (values >= self._highs)).any():
            row = int(wrong.argmax())
            if math.isinf(values[row]):
                raise SceneError(f"A level is a finite number, but the one at {row} is {values[row]}.")
            cell = tuple(self._scene.voxels.cells[row].tolist())
            raise _too_far(f"voxel {cell}", values[row], self._lows[row], self._highs[row])
        return values


def _too_far(what: str, level: float, low: float, high: float) -> SceneError:
    limit = f"above {low:.3g}" if level <= low else f"below {high:.3g}"
    return SceneError(
        f"A level of {level:g} would shrink {what} to nothing, since a size is 1 + expansion × level."
        f" Keep it {limit}."
    )
