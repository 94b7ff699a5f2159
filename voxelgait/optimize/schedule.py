"""How long a candidate runs, which part of the run counts, and how to read steady motion from it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from voxelgait.optimize.settings import Settings
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace

SETTLE_SECONDS, SCORED_SECONDS = 1.0, 2.0
SAMPLES_WITHOUT_CYCLE = 8  # times as many as in one cycle


@dataclass(frozen=True)
class Schedule:
    """Called with a scene, it gives the times to sample. With no cycles, the whole duration counts."""

    settle: int
    cycles: int
    samples: int  # in each cycle
    still: bool = False  # every sample is taken at the start

    @classmethod
    def plan(cls, scene: Scene, settings: Settings, samples: int, periodic: bool = True) -> "Schedule":
        period = scene.cycle()
        if period is None or not periodic:
            return cls(0, 0, samples * SAMPLES_WITHOUT_CYCLE)
        settle = settings.settle_cycles
        if settle is None:
            idle = math.ceil(scene.idle_time() / period)
            settle = idle + max(1, round(min(SETTLE_SECONDS, scene.duration / 5) / period))
        cycles = settings.cycles or 2 * max(1, round(min(SCORED_SECONDS, scene.duration / 2) / period / 2))
        return cls(settle, cycles, samples)

    def __call__(self, scene: Scene) -> Array:
        period = scene.cycle()
        if not self.cycles or period is None:
            return np.linspace(0, 0 if self.still else scene.duration, self.samples + 1)
        return np.arange((self.settle + self.cycles) * self.samples + 1) * (period / self.samples)

    def marks(self) -> list[int]:
        """The samples at the start, middle and end of the scored part."""
        if not self.cycles:
            return [0, self.samples]
        return sorted({(self.settle + cycle) * self.samples for cycle in (0, self.cycles // 2, self.cycles)})


@dataclass(frozen=True, eq=False)
class Outcome:
    """One finished run. A steady quantity is that of the worse half, so one lurch or fall earns nothing."""

    scene: Scene
    trace: Trace
    schedule: Schedule

    def scored(self, signal: str) -> Array:
        return self.trace[signal][self.schedule.marks()[0] :]

    def rates(self, values: Array) -> Array:
        """The change for each cycle in each half of the scored part; without cycles, the whole change."""
        halves = pairwise(self.schedule.marks())
        return np.array([(values[b] - values[a]) * self.schedule.samples / (b - a) for a, b in halves])

    def strides(self) -> Array:
        return self.rates(np.stack([self.trace[axis] for axis in "xyz"], 1))

    def travel_along(self, direction: Array) -> float:
        length = np.linalg.norm(direction)
        return float((self.strides() @ direction).min() / length) if length else 0.0

    def travel(self) -> float:
        """Over the ground, in whichever direction it goes."""
        return max(0.0, self.travel_along(self.strides().sum(0) * (1, 1, 0)))

    def turns(self) -> Array:
        return self.rates(np.unwrap(self.trace["heading"]))

    def bearing(self) -> float:
        """The direction of travel as the robot sees it: 0 along its own +x, positive to the left."""
        x, y, _ = self.strides().sum(0)
        facing = np.unwrap(self.scored("heading")).mean() if "heading" in self.trace.signals else 0
        return math.remainder(math.atan2(y, x) - facing, math.tau)
