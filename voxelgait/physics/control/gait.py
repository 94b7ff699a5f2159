"""A gait: one period, and channels that repeat with it. The simulator and the rig play the same one."""

from collections.abc import Container
from itertools import groupby, pairwise
from math import inf
from operator import itemgetter
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.control.timeline import Levels
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.scene import Scatter

MOST_CYCLES = 1000
_POINTS_IN_A_SINE = 32  # straight lines between them are within 0.5% of it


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

    def idle(self) -> "Channel":
        return Channel(name=self.name, shape=self.shape, duty=0, amplitude=0)

    def written_out(self, period: float, start: float, end: float) -> list[tuple[float, float]]:
        """Points that play what it does between two times, which come after its timeline."""
        if self.timeline and (held := self.timeline[-1][1]) is not None:
            return [(end, held)]
        if self.shape == "sine":
            times = np.linspace(start, end, round(_POINTS_IN_A_SINE * (end - start) / period) + 1)
            return list(
                zip(times.round(9).tolist(), self.level(times / period).round(9).tolist(), strict=True)
            )
        return self._wave_switches(period, start, end)

    def switches(self, period: float, end: float) -> list[tuple[float, float]]:
        """A valve's level at time 0, and each change of it before `end`, from its timeline and its wave."""
        points: list[tuple[float, float]] = []
        for (start, level), (stop, _) in pairwise(((0.0, None), *self.timeline, (inf, None))):
            if start < (stop := min(stop, end)):
                points += (
                    self._wave_switches(period, start, stop)
                    if level is None
                    else [(start, 1.0 * (level > 0.5))]
                )
        return [next(same) for _, same in groupby(points, key=itemgetter(1))]

    def _wave_switches(self, period: float, start: float, end: float) -> list[tuple[float, float]]:
        turns = np.arange(start // period - 2, end // period + 2) + self.phase % 1
        edges = (
            (np.concatenate([turns, turns + self.duty]) * period).round(9) if 0 < self.duty < 1 else turns[:0]
        )
        times = np.unique([start, *edges[(start < edges) & (edges < end - 1e-9)]])
        return list(zip(times.tolist(), self.level((times + 1e-8) / period).tolist(), strict=True))

    def level(self, cycles: ArrayLike) -> Array:
        """Of the repeating wave, at a time counted in periods: a valve's 1 or 0, or a sine's value."""
        turn = np.asarray(cycles) - self.phase
        if self.shape == "valve":
            return (turn % 1 < self.duty).astype(float)
        return self.offset + self.amplitude * np.sin(2 * np.pi * turn)


class Gait(Model):
    period: float = parameter(2.0, "s", "The length of one cycle.", ge=1e-6, le=1e6)
    channels: dict[Key, Channel] = parameter({}, help="One for each valve or group of muscles.")

    def then(self, following: "Gait", cycles: int) -> "Gait":
        """This gait for some more cycles, written out on the timeline, and from then on the following one.

        The cycles count from where the timeline ends. A channel that one of them lacks is idle meanwhile.
        """
        if isinstance(cycles, bool) or not isinstance(cycles, int) or not 1 <= cycles <= MOST_CYCLES:
            raise SceneError(
                f"A gait plays from 1 to {MOST_CYCLES} whole cycles before the next, not {cycles!r}."
            )
        start = self.timeline_end()
        end, channels = start + cycles * self.period, {}
        for key, channel in (self.channels | following.channels).items():
            before = self.channels.get(key, channel.idle())
            if before.shape != channel.shape:
                raise SceneError(
                    f"Channel {key} is a {before.shape} in one gait and a {channel.shape} in the other."
                )
            after = following.channels.get(key, channel.idle())
            later = tuple((end + time, level) for time, level in after.timeline)
            timeline = (*before.timeline, *before.written_out(self.period, start, end), (end, None), *later)
            changes = {"timeline": timeline, "phase": round((after.phase + end / following.period) % 1, 9)}
            channels[key] = Channel(**dict(after) | changes | {"name": after.name or before.name})
        return Gait(period=following.period, channels=channels)

    def waves(self) -> "Gait":
        """Without its timelines."""
        channels = {key: own.model_copy(update={"timeline": ()}) for key, own in self.channels.items()}
        return self.model_copy(update={"channels": channels})

    def timeline_end(self) -> float:
        return max((own.timeline[-1][0] for own in self.channels.values() if own.timeline), default=0.0)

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
