"""The memory of a run. It has a fixed size: when it fills up, every other entry goes."""

import bisect

import numpy as np

from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.trace import Trace

MOST_SAMPLES = 60_000
MOST_VALUES = 6_000_000  # over all signals
MOST_FRAMES = 1_200
MOST_FRAME_BYTES = 192 * 2**20


class Samples:
    """Signals over time. One that joins late is NaN until then."""

    def __init__(self, gap: float) -> None:
        self.gap = gap  # the time between samples that is worth keeping
        self._count = 0
        self._times = np.empty(1024)
        self._columns: dict[str, Array] = {}

    def __len__(self) -> int:
        return self._count

    def trace(self) -> Trace:
        """Later samples leave it alone, but for its last."""
        return Trace(
            self._times[: self._count], {name: v[: self._count] for name, v in self._columns.items()}
        )

    def add(self, new: Trace) -> None:
        if not len(new.times):
            return
        repeats = self._count and new.times[0] <= self._times[self._count - 1] + self.gap * 1e-6
        start = self._count - bool(repeats)
        end = start + len(new.times)
        if end > len(self._times):
            self._repack(slice(0, start), 2 * end)
        self._times[start:end] = new.times
        for name, values in new.signals.items():
            if name not in self._columns:
                self._columns[name] = np.full(len(self._times), np.nan)
            self._columns[name][start:end] = values
        self._count = end
        if end > min(MOST_SAMPLES, MOST_VALUES // max(len(self._columns), 1)):
            self._repack(slice(0, end, 2), end + 1)
            self.gap *= 2

    def fill(self, found: Trace) -> None:
        """Take signals at times that have been sampled already."""
        _, own, theirs = np.intersect1d(self._times[: self._count], found.times, return_indices=True)
        for name, values in found.signals.items():
            self._columns.setdefault(name, np.full(len(self._times), np.nan))[own] = values[theirs]

    def _repack(self, kept: slice, room: int) -> None:
        def packed(values: Array) -> Array:
            return np.concatenate([values[kept], np.full(room - len(values[kept]), np.nan)])

        self._count = len(self._times[kept])
        self._times = packed(self._times)
        self._columns = {name: packed(values) for name, values in self._columns.items()}


class Film:
    """Frames of a run, evenly spread over it, and always the newest."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.gap = 0.0  # the least time between kept frames
        self._bytes = 0

    def add(self, frame: Frame) -> None:
        frames = self.frames
        redrawn = bool(frames) and frame.time <= frames[-1].time
        if redrawn or (len(frames) > 1 and frames[-1].time - frames[-2].time < self.gap * 0.999):
            self._bytes -= _own_bytes(frames.pop(), frames[-1] if frames else None)
        self._bytes += _own_bytes(frame, frames[-1] if frames else None)
        frames.append(frame)
        if len(frames) > 3 and (len(frames) > MOST_FRAMES or self._bytes > MOST_FRAME_BYTES):
            self._thin()

    def redraw(self, frames: list[Frame]) -> None:
        """These take the place of all up to the last of them."""
        if frames:
            self.frames = [*frames, *(frame for frame in self.frames if frame.time > frames[-1].time)]
            self._bytes = sum(map(_own_bytes, self.frames, [None, *self.frames]))

    def at(self, time: float) -> Frame:
        """The nearest frame."""
        after = bisect.bisect_left(self.frames, time, key=lambda frame: frame.time)
        return min(self.frames[max(after - 1, 0) : after + 1], key=lambda frame: abs(frame.time - time))

    def _thin(self) -> None:
        first, *middle, last = self.frames
        self.gap = max(2 * self.gap, 1.9 * (last.time - first.time) / (len(self.frames) - 1))
        kept = [first]
        for frame in middle:
            if frame.time - kept[-1].time >= self.gap * 0.999:
                kept.append(frame)
        self.frames = [*kept, last]
        self._bytes = sum(map(_own_bytes, self.frames, [None, *kept]))


def _own_bytes(frame: Frame, before: Frame | None) -> int:
    """Frames share the arrays that stay the same."""
    shared = _arrays(before) if before else {}
    return sum(array.nbytes for key, array in _arrays(frame).items() if key not in shared)


def _arrays(frame: Frame) -> dict[int, Array]:
    shapes = (*frame.shapes, frame.forces) if frame.forces else frame.shapes
    return {id(v): v for each in shapes for v in vars(each).values() if isinstance(v, np.ndarray)}
