"""Opening the window, or saying why that cannot be done."""

import atexit
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxelgait.errors import VoxelgaitError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from voxelgait.app.window.main import MainWindow
    from voxelgait.physics.scene import Scene

FIRST_SCENE = "worm"
SWITCH_SECONDS = 0.0005  # the longest that another thread's Python keeps the window waiting, each time
_WITHOUT_WINDOW = "Every other command works without a window: see 'voxelgait --help'."
_PACKAGES = (
    "On Debian or Ubuntu, scripts/run installs what is missing, as does:\n"
    "  sudo apt-get install libgl1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 "
    "libxcb-shape0"
)


def launch(scene: "str | Scene | None" = None, dialect: str | None = None, *, play: bool = False) -> int:
    """Show a file, an example or a Scene until the window is closed. Returns the exit status."""
    from voxelgait.io import recording
    from voxelgait.io.scenes import load

    if isinstance(scene, str) and scene.lower().endswith(recording.SUFFIX):
        recorded = recording.read_recording(scene)
        first, path = recorded.scene, None
    else:
        recorded, source = None, FIRST_SCENE if scene is None else scene
        first = load(source, dialect=dialect) if isinstance(source, str) else source
        path = Path(source).resolve() if isinstance(source, str) and Path(source).is_file() else None
    application = start_qt()

    from PySide6.QtCore import QTimer

    from voxelgait.app.window.main import MainWindow

    window = MainWindow(first, path)
    if recorded:
        window.bench.run.show_recording(recorded.frames, recorded.trace)
    window.show()
    QTimer.singleShot(0, window.bench.run.play if play else window.documents.offer_recovery)

    _compile_meanwhile(window)
    status = 0

    def interrupt(number: int, _: Any) -> None:
        nonlocal status
        status = 128 + number
        QTimer.singleShot(0, window.abandon)

    def report(_: Any, error: BaseException, __: Any) -> None:
        QTimer.singleShot(0, window, lambda: window.bench.report(error))  # not from within a paint

    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    hook, sys.excepthook = sys.excepthook, report
    try:
        with sharing_with_threads():
            application.exec()
    finally:
        window.shut_down(keep_autosave=True)
        sys.excepthook = hook
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status


def _compile_meanwhile(window: "MainWindow") -> None:
    from PySide6.QtCore import QTimer

    from voxelgait.app import warmup

    if (process := warmup.start()) is None:
        return

    def look() -> None:
        is_running = process.poll() is None
        window.bench.set_status("compiler", "compiling the simulators, once" * is_running, "muted")
        if is_running:
            QTimer.singleShot(1000, window, look)

    look()
    atexit.register(process.wait)
    atexit.register(process.kill)  # the last to be registered is the first to run


@contextmanager
def sharing_with_threads() -> Iterator[None]:
    """Qt objects must die on the window's thread, so only a timer there collects garbage.

    The timer also lets Python run often enough to notice Ctrl-C.
    """
    from pyqtgraph.util.garbage_collector import GarbageCollector

    collector, usual = GarbageCollector(interval=0.1), sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
        collector.timer.stop()
        gc.enable()


def start_qt() -> "QApplication":
    """Qt aborts the whole process when it lacks something, so what can be checked is checked first."""
    _require_display()
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QOpenGLContext
        from PySide6.QtWidgets import QApplication

        from voxelgait.app.surface import surface_format
    except ImportError as error:
        raise VoxelgaitError(f"The window needs a library that is missing: {error}\n{_PACKAGES}") from None

    if isinstance(running := QApplication.instance(), QApplication):
        return running
    said: list[str] = []

    def listen(kind: QtMsgType, _: Any, text: str) -> None:
        said.append(text)
        if kind == QtMsgType.QtFatalMsg:
            advice = (
                f"voxelgait: the window cannot open: {said[0]}\nCheck that DISPLAY names a running screen."
            )
            print(advice, _WITHOUT_WINDOW, sep="\n", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication(["voxelgait"])
    context = QOpenGLContext()
    context.setFormat(surface_format())
    has_opengl = context.create() and context.format().version() >= (3, 3)
    qInstallMessageHandler(None)
    if not has_opengl:
        raise VoxelgaitError(
            "The window needs OpenGL 3.3, which this display does not offer. Update the graphics driver, or "
            "on Linux draw in software with LIBGL_ALWAYS_SOFTWARE=1 (package libgl1-mesa-dri).\n"
            + _WITHOUT_WINDOW
        )
    application.setApplicationName("voxelgait")
    return application


def _require_display() -> None:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return
    if os.environ.get("WAYLAND_DISPLAY") and "QT_QPA_PLATFORM" not in os.environ:
        return
    if not os.environ.get("DISPLAY"):
        raise VoxelgaitError(
            "There is no display to open the window on: DISPLAY is not set. "
            f"Over SSH, connect with 'ssh -X'.\n{_WITHOUT_WINDOW}"
        )
    package = find_spec("PySide6")
    plugin = (
        Path(package.origin).parent / "Qt/plugins/platforms/libqxcb.so"
        if package and package.origin
        else None
    )
    if plugin and plugin.is_file():
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            raise VoxelgaitError(
                f"The window needs a library that is missing: {error}\n{_PACKAGES}"
            ) from None
