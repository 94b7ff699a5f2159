"""Waiting for a thread as the window closes."""

import sys
import threading
import time
import traceback


def join(thread: threading.Thread, seconds: float) -> None:
    """Wait for a cancelled thread, but not while it compiles, which nothing can interrupt."""
    deadline = time.monotonic() + seconds
    while thread.is_alive() and time.monotonic() < deadline and not _is_compiling(thread):
        thread.join(0.02)


def _is_compiling(thread: threading.Thread) -> bool:
    top = sys._current_frames().get(thread.ident or 0)
    callers = traceback.walk_stack(top) if top else ()
    return any(frame.f_globals.get("__name__", "").startswith("numba.") for frame, _ in callers)
