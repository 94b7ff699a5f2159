"""What a real valve and a real cube allow a gait to ask."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from voxelgait.physics.control.gait import Gait
from voxelgait.physics.model import Model, parameter

_MOST_CYCLES = 65_535


class ValveLimits(Model):
    shortest_pulse: float = parameter(
        0.05, "s", "The least time that a valve can stay open or shut.", shown_in="ms", gt=0, le=60
    )
    longest_inflation: float = parameter(1.6, "s", "A cube that inflates for longer may burst.", gt=0, le=60)
    least_emptying: float = parameter(0.3, "s", "The rest that a cube needs between inflations.", ge=0, le=60)

    def duty_range(self, period: float) -> tuple[float, float]:
        """The duties that can be played at this period, apart from 0. Empty if low exceeds high."""
        longest = min(self.longest_inflation, period - max(self.least_emptying, self.shortest_pulse))
        return self.shortest_pulse / period, longest / period

    def faults(self, gait: Gait) -> list[str]:
        """Why the valve channels of a gait cannot be played, if they cannot."""
        faults: list[str] = []
        for key, channel in gait.channels.items():
            if channel.shape == "valve" and channel.duty and channel.plays_wave:
                on = channel.duty * gait.period
                faults += self._of_pulse(f"Channel {key}", on, gait.period - on)
        return faults

    def timeline_faults(self, gait: Gait) -> list[str]:
        """The same for timelines, up to each one's first fault. These do not stop a search."""
        if (end := gait.timeline_end()) > _MOST_CYCLES * gait.period:
            return [f"The timeline lasts more than {_MOST_CYCLES:,} cycles."]
        faults = []
        for key, channel in gait.channels.items():
            if channel.timeline and channel.shape != "valve":
                faults.append(
                    f"Channel {key} is a sine on a timeline, which no valve can play. Clear its timeline."
                )
            elif channel.timeline:
                faults += islice(
                    self._of_timeline(key, channel.switches(gait.period, end + 2 * gait.period)), 1
                )
                if (channel.timeline[-1][1] or 0) > 0.5:
                    faults.append(f"Channel {key} is left open at the end of its timeline.")
        return faults

    def _of_timeline(self, key: str, switches: list[tuple[float, float]]) -> Iterator[str]:
        times = [time for time, _ in switches[not switches[0][1] :]]  # from the first opening on
        for opens, shuts, again in zip(times[::2], times[1::2], [*times[2::2], inf], strict=False):
            yield from self._of_pulse(f"At {opens:g} s, channel {key}", shuts - opens, again - shuts)

    def _of_pulse(self, subject: str, on: float, off: float) -> Iterator[str]:
        least_rest, rounding = max(self.least_emptying, self.shortest_pulse), 1e-9
        if on < self.shortest_pulse - rounding:
            yield f"{subject} opens for {on:.3g} s; the valves need {self.shortest_pulse:g} s."
        if on > self.longest_inflation + rounding:
            yield f"{subject} inflates for {on:.3g} s; the limit is {self.longest_inflation:g} s."
        if off < least_rest - rounding:
            yield f"{subject} empties for {off:.3g} s; it needs {least_rest:g} s."
