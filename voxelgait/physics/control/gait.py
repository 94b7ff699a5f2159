"""A gait: one period, and channels that repeat with it. The simulator and the rig play the same one."""

from collections.abc import Container
from itertools import pairwise
from math import inf
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.control.timeline import Levels
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.scene import Scatter


class Channel(Model):
    name: str = parameter("", help="Shown on the timeline in place of the key.", max_length=200)
    shape: Literal["valve", "sine"] = parameter(
        "valve", help="A valve switches between the two pressures; a sine drives the size directly."
    )
    phase: float = parameter(0.0, "cycles", "Delay from the start of the period.", wraps=True)
    duty: float = parameter(0.5, "", "Valve: the part of the period spent inflating.", ge=0, le=1)
    amplitude: float = parameter(0.15, "", "Sine: the peak level. Strain is level times expansion.")
    offset: float = parameter(0.0, "", "Sine: the level that it swings about.", advanced=True)
    timeline: Levels = parameter(
        (),
        help="Points of time and level that take over from the repeating wave. No level hands it back.",
        hidden=True,
    )

    @property
    def plays_wave(self) -> bool:
        """Whether its timeline leaves any time to the repeating wave."""
        spans = pairwise(((0.0, None), *self.timeline, (inf, None)))
        return any(level is None and end > start for (start, level), (end, _) in spans)

    def level(self, cycles: ArrayLike) -> Array:
        """Of the repeating wave, at a time counted in periods: a valve's 1 or 0, or a sine's value."""
        turn = np.asarray(cycles) - self.phase
        if self.shape == "valve":
            return (turn % 1 < self.duty).astype(float)
        return self.offset + self.amplitude * np.sin(2 * np.pi * turn)


class Gait(Model):
    period: float = parameter(2.0, "s", "The length of one cycle.", ge=1e-6, le=1e6)
    channels: dict[Key, Channel] = parameter({}, help="One for each valve or group of muscles.")

    def search_space(self) -> dict[str, tuple[float, float]]:
        """Each channel's phase, and each valve's duty."""
        space = {}
        for key, channel in self.channels.items():
            space[f"gait.channels.{key}.phase"] = (0.0, 1.0)
            if channel.shape == "valve":
                space[f"gait.channels.{key}.duty"] = (0.05, 0.95)
        return space

    def even_wave(self, searched: Container[str], backwards: bool = False) -> dict[str, float]:
        """One wave over the channels whose phase is searched, at duty 0.5. It takes two or more."""
        keys = [key for key in self.channels if f"gait.channels.{key}.phase" in searched]
        if len(keys) < 2:
            return {}
        way = -1 if backwards else 1
        phases = {
            f"gait.channels.{key}.phase": way * place % len(keys) / len(keys)
            for place, key in enumerate(keys)
        }
        return phases | {
            f"gait.channels.{key}.duty": 0.5 for key in keys if self.channels[key].shape == "valve"
        }

    def scatter(self) -> list[Scatter]:
        """A sine's amplitude is the strength of its muscles."""
        sines = [key for key, channel in self.channels.items() if channel.shape == "sine"]
        return [Scatter("strength", (f"gait.channels.{key}.amplitude",)) for key in sines]
