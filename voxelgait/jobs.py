"""Progress and cancellation of long jobs, and the cores and the memory that they may use."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from voxelgait.errors import Cancelled

LIVE_RUN, SEARCH = 4, 12  # how nice their threads are


class Progress:
    """Passed to a long job, which reports to it; any thread may read it, pause it or cancel it."""

    def __init__(self, on_report: Callable[["Progress"], None] | None = None) -> None:
        self.fraction = 0.0
        self.message = ""
        self._on_report = on_report
        self._began = self._paused_at = time.monotonic()
        self._first_fraction: float | None = None
        self._cancelled = threading.Event()
        self._running = threading.Event()
        self._running.set()

    def report(self, fraction: float, message: str = "") -> None:
        """Called by the job. Blocks while paused, and raises Cancelled once cancelled."""
        if self._first_fraction is None:  # a resumed job starts part of the way in
            self._first_fraction, self._began = fraction, time.monotonic()
        self.fraction, self.message = fraction, message or self.message
        if self._on_report:
            self._on_report(self)
        self.check()

    def check(self) -> None:
        self._running.wait()
        if self._cancelled.is_set():
            raise Cancelled("Cancelled.")

    def part(self, start: float, share: float, message: str) -> "Progress":
        """For a piece of this job from the fraction `start` on, which pauses and stops with the whole."""
        piece = Progress(lambda own: self.report(start + share * own.fraction, message))
        piece._cancelled, piece._running = self._cancelled, self._running
        return piece

    @property
    def seconds_left(self) -> float | None:
        done = self.fraction - (self._first_fraction or 0.0)
        return (time.monotonic() - self._began) * (1 - self.fraction) / done if done > 0 else None

    def pause(self) -> None:
        self._paused_at = time.monotonic()
        self._running.clear()

    def resume(self) -> None:
        if not self._running.is_set():
            self._began += time.monotonic() - self._paused_at
        self._running.set()

    def cancel(self) -> None:
        self._cancelled.set()
        self._running.set()


def usable_cores() -> int:
    """Under Slurm or taskset, fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_memory() -> float:
    """The bytes that this process can still get: what is free, within its own limit and its container's."""
    import psutil

    limits = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if sys.platform == "linux":
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            limits.append(cap - process.memory_info().vms)
        with suppress(OSError, ValueError):  # no container, or no limit
            limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - process.memory_info().rss)
    return float(max(min(limits), 0))


def give_way(niceness: int) -> None:
    """For a thread that fills a core, so that the window goes first. Only on Linux is niceness its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(niceness)
