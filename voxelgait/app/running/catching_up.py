"""Keeps the memory of a run up with what the user asks to see of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from voxelgait.app.background import Job
from voxelgait.app.running.history import Film, Samples
from voxelgait.app.running.retake import Script, retake
from voxelgait.physics.frame import Frame
from voxelgait.physics.trace import Trace
from voxelgait.workflows.sweeps import Sweep


class CatchUp(QObject):
    started = Signal(object)  # the Job
    done = Signal()  # the film or the samples have changed
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.source: Script | Sweep | None = None
        self.is_stale = False  # some frames are in the colours of another field
        self._job: Job | None = None
        self._asked: tuple[object, ...] = ()
        self._whole: set[str] = set()  # signals that lack nothing that could be had

    @property
    def busy(self) -> bool:
        return self._job is not None

    def begin(self, source: Script | Sweep | None) -> None:
        """Another run."""
        self.cancel()
        self.source, self.is_stale, self._whole = source, False, set()

    def cancel(self) -> None:
        if self._job:
            self._job.abandon(wait=0)
        self._job, self._asked = None, ()

    def fill(self, film: Film, samples: Samples, field: str, signals: Sequence[str]) -> None:
        """Start on whatever is lacking, unless that is under way."""
        trace = samples.trace()
        if self.source is None or not len(trace.times):
            return
        lacking = [n for n in signals if n not in self._whole and np.isnan(trace.signals.get(n, [np.nan])[0])]
        asked = lacking, self.is_stale and (field,)
        if not any(asked) or asked == self._asked:
            return
        self.cancel()
        times = np.array([frame.time for frame in film.frames if self.is_stale])
        recorded = Trace(trace.times.copy(), trace.signals)
        self._asked, self._job = (
            asked,
            Job("Completing the replay", partial(retake, self.source, recorded, lacking, times, field)),
        )
        self._job.succeeded.connect(partial(self._take, film, samples))
        self._job.failed.connect(self._give_up)
        self.started.emit(self._job)

    def _take(self, film: Film, samples: Samples, found: tuple[list[Frame], Trace]) -> None:
        frames, trace = found
        self._job, self._asked = None, ()
        self.is_stale &= not frames
        self._whole |= trace.signals.keys()
        film.redraw(frames)
        samples.fill(trace)
        self.done.emit()

    def _give_up(self, error: Exception) -> None:
        self._job = self.source = None
        self.failed.emit(str(error))
