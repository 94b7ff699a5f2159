"""Long work, kept off the window's thread."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from voxelgait.app.threads import join
from voxelgait.errors import Cancelled
from voxelgait.jobs import Progress

POLL_MS = 40


class Job(QObject):
    """Runs work(progress) in a thread. The thread never touches Qt: every signal comes on the window's."""

    progressed = Signal()
    posted = Signal(object)
    succeeded = Signal(object)  # with what the work returned
    failed = Signal(object)  # with the exception; not when cancelled
    ended = Signal()  # last, however it went

    def __init__(self, title: str, work: Callable[[Progress], Any], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.title = title
        self.progress = Progress()
        self.running = True
        self._posts: deque[Any] = deque()
        self._outcome: list[tuple[Any, BaseException | None]] = []
        self._thread = threading.Thread(
            target=_run, args=(work, self.progress, self._outcome), name=title, daemon=True
        )
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def post(self, news: Any) -> None:
        """Called by the work, to hand over an interim result through `posted`."""
        self._posts.append(news)

    def start(self) -> None:
        if self.running and self._thread.ident is None:
            self._thread.start()

    def cancel(self) -> None:
        self.progress.cancel()

    def abandon(self, wait: float = 5.0) -> None:
        """Cancel, and give the work a moment to tidy up. No more signals come."""
        self.cancel()
        self._timer.stop()
        self.running = False
        join(self._thread, wait)

    def _poll(self) -> None:
        self.start()
        done = bool(self._outcome)
        while self._posts:
            self.posted.emit(self._posts.popleft())
        if not self.running:
            return
        if not done:
            self.progressed.emit()
            return
        self._timer.stop()
        self.running = False
        result, error = self._outcome.pop()
        if error is None:
            self.succeeded.emit(result)
        elif not isinstance(error, Cancelled):
            self.failed.emit(error)
        self.ended.emit()


def _run(work: Callable[[Progress], Any], progress: Progress, outcome: list[Any]) -> None:
    try:
        outcome.append((work(progress), None))
    except Exception as error:
        outcome.append((None, error))
