"""An experiment: a measurement, and the scene and signal that should reproduce it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from voxelgait.errors import SceneError, UnknownPath, VoxelgaitError, suggest
from voxelgait.io.measured.measurement import FEWEST_SAMPLES, Measurement
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array
from voxelgait.physics.runs import simulate_batch
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import unknown_signal
from voxelgait.physics.trace import Trace

T = TypeVar("T")
ALIGNMENTS = ("shift", "offset", "sign", "swing")
MOST_SIMULATED_SAMPLES = 20_000
MOST_CYCLES, LONGEST = 20_000, 1e5  # seconds
FEWEST_SHIFTED_SAMPLES = 500
FEWEST_CYCLES_TO_HOLD_OUT = 3
FEWEST_CYCLES_OF_SWING = 1.5  # in less, a drift cannot be told from a motion that repeats
OPENING_CYCLES, OPENING_SAMPLES = 4, 130


@dataclass(frozen=True, eq=False)
class Experiment:
    scene: Scene
    signal: str
    measurement: Measurement
    align: frozenset[str] = frozenset()  # which of ALIGNMENTS are fitted
    span: tuple[float, float] | None = None  # the times that count
    hold_out: float = 0.0  # this share of its cycles, from the end, only tests a fit
    known_shift: float | None = None  # once it is found, the curve is needed only around the measured times

    def __post_init__(self) -> None:
        if self.scene.signal(self.signal) is None:
            raise unknown_signal(self.scene, self.signal)
        if self.measurement.unit not in (None, self.unit):
            raise SceneError(
                f"{self.measurement.name} is in {self.measurement.unit or 'pure numbers'}, "
                f"but the signal '{self.signal}' is in {self.unit or 'pure numbers'}."
            )
        if not 0 <= self.hold_out < 1:
            raise VoxelgaitError(f"The share to hold out must be from 0 to under 1, not {self.hold_out}.")
        if "swing" in self.align:
            self._require_repeats()
        if len(self.times) < FEWEST_SAMPLES or self.times[-1] <= max(self.times[0], 0):
            raise VoxelgaitError(f"The range of times leaves too few samples of {self.measurement.name}.")
        if self.times[-1] > min(MOST_CYCLES * (self.scene.cycle() or np.inf), LONGEST):
            raise VoxelgaitError(
                f"{self.measurement.name} runs to {self.times[-1]:,.0f} s, which is too long to simulate. "
                "Check the unit of its times, or compare a range of them."
            )

    def _require_repeats(self) -> None:
        if not (period := self.scene.cycle()):
            raise SceneError(f"'{self.scene.name}' has no cycle, so there is no swing to allow for.")
        if not len(self.times) or np.ptp(self.times) < FEWEST_CYCLES_OF_SWING * period:
            raise VoxelgaitError(
                f"{self.measurement.name} is too short to allow for its swing: "
                f"that takes {FEWEST_CYCLES_OF_SWING:g} cycles after the first."
            )

    @property
    def unit(self) -> str:
        signal = self.scene.signal(self.signal)
        return signal.unit if signal else ""

    @cached_property
    def _counted(self) -> Array:
        start, end = self.span or (-np.inf, np.inf)
        if "swing" in self.align:  # the first cycle starts from rest, and is like no other
            start = max(start, self.scene.cycle() or 0.0)
        return (self.measurement.times >= start) & (self.measurement.times <= end)

    @cached_property
    def times(self) -> Array:
        return self.measurement.times[self._counted]

    @cached_property
    def values(self) -> Array:
        return self.measurement.values[self._counted]

    @cached_property
    def held_out(self) -> Array:
        """Which samples lie in the last whole cycles, kept out of a fit to test it."""
        period, none = self.scene.cycle(), np.zeros(len(self.times), bool)
        cycles = round((self.times[-1] - self.times[0]) / period) if period else 0
        if not period or not self.hold_out or cycles < FEWEST_CYCLES_TO_HOLD_OUT:
            return none
        most = cycles - (2 if "swing" in self.align else 1)
        held = self.times > self.times[-1] - period * min(max(1, round(self.hold_out * cycles)), most)
        return held if min(held.sum(), (~held).sum()) >= FEWEST_SAMPLES else none

    @cached_property
    def longest_shift(self) -> float:
        """A cycle or a tenth of the recording, but never so much that half of it is lost."""
        if "shift" not in self.align:
            return 0.0
        length = self.measurement.times[-1] - self.measurement.times[0]
        return float(min(max(self.scene.cycle() or 0.0, length / 10), length / 2))

    def for_fitting(self, step: float | None) -> "Experiment":
        """Without the cycles that are held out, and pinned to one time step."""
        scene = self.scene.with_time_step(step) if step else self.scene
        return replace(self, scene=scene, span=(self.times[0], self.times[~self.held_out][-1]), hold_out=0.0)

    def sharpened(self, shift: float) -> "Experiment":
        """Simulated step by step around each sample, since an even grid cuts the corners of the curve."""
        affordable = self.longest_shift and 4 * len(self.times) <= MOST_SIMULATED_SAMPLES
        return replace(self, known_shift=shift) if affordable else self

    @property
    def shift_probe(self) -> float:
        """The time over which a derivative by the shift is taken."""
        step = self.known_shift is not None and self.scene.time_step()
        return step or 1e-3 * self.longest_shift

    def opening(self) -> "Experiment":
        """The first few cycles of a long recording, which are enough to find roughly where a fit lies."""
        if not (period := self.scene.cycle()):
            return self
        start, end = self.times[0], self.times[-1]
        enough = max(
            start + OPENING_CYCLES * period + 2 * self.longest_shift, self.times[:OPENING_SAMPLES][-1]
        )
        return replace(self, span=(start, enough)) if 2 * enough < end else self

    @cached_property
    def simulated_times(self) -> Array:
        """The measured times themselves where that will do, or else an even grid to interpolate."""
        if not self.longest_shift and len(self.times) <= MOST_SIMULATED_SAMPLES:
            return np.unique(np.maximum(self.times, 0))
        if self.known_shift is not None and (step := self.scene.time_step()):
            around = (self.times[:, None] - self.known_shift) // step + np.arange(-1, 3)
            return step * np.unique(np.maximum(around, 0))
        start, end = max(0.0, self.times[0] - self.longest_shift), self.times[-1] + self.longest_shift
        spacing = np.clip(
            np.median(np.diff(self.times)) / 2,
            (end - start) / MOST_SIMULATED_SAMPLES,
            (end - start) / FEWEST_SHIFTED_SAMPLES,
        )
        if step := self.scene.time_step():  # a sample between steps would be read late
            spacing = step * max(1, spacing // step)
        return spacing * np.arange(start // spacing, end // spacing + 2)

    def own(self, values: Mapping[str, T]) -> dict[str, T]:
        """The entries whose paths its scene has. A cube on the stand lacks the robot's other cubes."""
        return {path: value for path, value in values.items() if has_path(self.scene, path)}

    def simulate(self, values: Mapping[str, float], progress: Progress | None = None) -> Trace:
        times, signals = self.simulated_times, [self.signal]
        return simulate_batch(self.scene, [self.own(values)], times, signals=signals, progress=progress)[0]


def has_path(scene: Scene, path: str) -> bool:
    try:
        scene.get(path)
    except UnknownPath:
        return False
    return True


def alignments(chosen: str | Iterable[str]) -> frozenset[str]:
    """From 'shift,offset' or a list of such names."""
    names = {name.strip() for name in (chosen.split(",") if isinstance(chosen, str) else chosen)} - {
        "",
        "none",
    }
    for name in names.difference(ALIGNMENTS):
        raise VoxelgaitError(f"'{name}' cannot be aligned. {suggest(name, ALIGNMENTS)}")
    return frozenset(names - {"offset"} if "swing" in names else names)  # a swing takes the offset in
