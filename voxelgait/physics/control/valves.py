"""What a real valve and a real cube allow a gait to ask."""

from voxelgait.physics.control.gait import Gait
from voxelgait.physics.model import Model, parameter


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
        faults, rounding = [], 1e-9
        least_rest = max(self.least_emptying, self.shortest_pulse)
        for key, channel in gait.channels.items():
            if channel.shape != "valve" or channel.duty == 0 or not channel.plays_wave:
                continue
            on = channel.duty * gait.period
            off = gait.period - on
            if on < self.shortest_pulse - rounding:
                faults.append(
                    f"Channel {key} opens for {on:.3g} s; the valves need {self.shortest_pulse:g} s."
                )
            if on > self.longest_inflation + rounding:
                faults.append(
                    f"Channel {key} inflates for {on:.3g} s; the limit is {self.longest_inflation:g} s."
                )
            if off < least_rest - rounding:
                faults.append(f"Channel {key} empties for {off:.3g} s; it needs {least_rest:g} s.")
        return faults


def timeline_faults(gait: Gait) -> list[str]:
    """Only a simulation plays timelines. A search may keep them, so they are not among the limits' faults."""
    return [
        f"Channel {key} follows a timeline, and the rig plays only repeating waves. Clear its timeline."
        for key, channel in gait.channels.items()
        if channel.timeline
    ]
