"""How the whole window keeps up, at 1280x800.

xvfb-run -a -s "-screen 0 1280x800x24" python -m benchmarks.window [frames] [editing] [answers] [memory]
"""

import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from voxelgait.app.launch import sharing_with_threads, start_qt
from voxelgait.app.window.main import MainWindow
from voxelgait.io.scenes import load
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels

LEFT, RIGHT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier


def wait(condition: Callable[[], object]) -> float:
    """Runs the event loop until then, and returns the seconds that it took."""
    began, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    if not condition():
        loop.exec()
    return time.perf_counter() - began


def idle(seconds: float) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(1000 * seconds))
    loop.exec()


def click(widget: QWidget, point: QPoint | None = None) -> None:
    place = widget.mapTo(widget.window(), point or widget.rect().center())
    QTest.mouseClick(widget.window().windowHandle(), LEFT, NO_KEYS, place)


def block(*size: int) -> VoxelScene:
    cells = np.argwhere(np.ones(size))
    return VoxelScene(
        voxel_size=0.01,
        voxels=Voxels(cells, np.where(cells[:, 0] < size[0] / 2, "back", "front")),
        materials={
            "back": Material(expansion=1, channel="1"),
            "front": Material(expansion=1, channel="2", colour="#e8915a"),
        },
        gait=Gait(period=0.5, channels={"1": Channel(shape="sine"), "2": Channel(shape="sine", phase=0.5)}),
    )


def frames(window: MainWindow) -> None:
    run, view = window.bench.run, window.viewport
    for title, scene, speed in (
        ("worm, real time", load("worm"), 1.0),
        ("worm, flat out", load("worm"), math.inf),
        ("hollow worm", load("hollow-worm"), 1.0),
        ("1,000 voxels", block(10, 10, 10), 1.0),
    ):
        window.bench.open(scene)
        run.set_speed(speed)
        run.play()
        wait(lambda: run.time > 0)
        idle(0.5)
        shown: set[float] = set()
        counter = view.drawn.connect(lambda shown=shown: shown.add(view.frame.time))
        began, used, start = time.perf_counter(), time.process_time(), run.time
        idle(5)
        seconds = time.perf_counter() - began
        view.drawn.disconnect(counter)
        cost = 1000 * (time.process_time() - used) / len(shown)
        rate, pace = len(shown) / seconds, (run.time - start) / seconds
        print(f"{title:20} {rate:5.1f} new frames a second, {cost:.0f} CPU-ms each, {pace:.2f}x real time")
    run.set_speed(1.0)


def editing(window: MainWindow) -> None:
    window.bench.open(block(50, 40, 25))
    view, handle = window.viewport, window.windowHandle()
    idle(1.5)
    centre, began, count = view.mapTo(window, view.rect().center()), time.perf_counter(), 60
    QTest.mousePress(handle, RIGHT, NO_KEYS, centre)
    for step in range(1, count + 1):
        drawn = view.frames_drawn
        QTest.mouseMove(handle, centre + QPoint(2 * step, 0))
        wait(lambda drawn=drawn: view.frames_drawn > drawn)
    QTest.mouseRelease(handle, RIGHT, NO_KEYS, centre + QPoint(2 * count, 0))
    print(f"50,000 voxels orbit  {count / (time.perf_counter() - began):5.1f} frames a second")

    window.stage.tools.choose_by_name("Add")
    delays = []
    for step in range(10):
        point = view.rect().center() + QPoint(14 * step - 70, 0)
        QTest.mouseMove(handle, view.mapTo(window, point))
        idle(0.8)
        voxels, drawn, began = len(window.bench.scene.voxels), view.frames_drawn, time.perf_counter()
        click(view, point)
        wait(lambda drawn=drawn: view.frames_drawn > drawn)
        delays.append(time.perf_counter() - began)
        assert len(window.bench.scene.voxels) == voxels + 1
    report("50,000 voxels click", delays)


def answers(window: MainWindow) -> None:
    """From the moment that a click is due, so that time spent waiting for the window's thread counts."""
    bench, run, rig = window.bench, window.bench.run, window.bench.panel("rig")
    pause = window.menus.toolbar.widgetForAction(window.menus.transport.play)

    def delay(button: QWidget, done: Callable[[], object]) -> float:
        due = time.perf_counter() + 0.5
        idle(0.5)
        click(button)
        wait(done)
        return time.perf_counter() - due

    def pause_delay() -> float:
        run.play()
        start = run.time
        wait(lambda: run.time > start)
        moved, due = [0.0], time.perf_counter() + 0.5
        watcher = run.frame_changed.connect(lambda: moved.append(time.perf_counter() - due))
        shown = delay(pause, lambda: not run.playing)
        idle(0.4)
        run.frame_changed.disconnect(watcher)
        return max(shown, *moved)

    def stop_delays() -> tuple[float, float]:
        """Until the board says that it is safe, and until the window is free to show that."""
        rig.push()
        wait(lambda: rig.control.rig.state == "PLAY")
        due, lines = time.time() + 0.5, []
        listener = rig.control.traffic.connect(lambda news: lines.extend(news))
        seconds = delay(rig.toolbar.stop_button, lambda: rig.control.rig.state != "PLAY")
        wait(lambda: not rig.control.activity)
        rig.control.traffic.disconnect(listener)
        return next(line.time for line in lines if "SAFE" in line.text) - due, seconds

    def report_stops(title: str) -> None:
        answered, shown = zip(*(stop_delays() for _ in range(15)), strict=True)
        report(f"STOP, {title}", answered)
        report("  until it shows", shown)

    run.set_speed(math.inf)
    bench.open(block(20, 20, 20))
    report("Pause, 8,000 voxels", [pause_delay() for _ in range(5)])
    bench.open(load("worm"))
    rig.control.connect_to("virtual")
    wait(lambda: rig.control.rig)
    for name in ("hollow-worm", "worm"):  # the twin is simulated during a push
        bench.open(load(name))
        report_stops(name)
    run.reset()
    evolve = bench.panel("evolve")
    evolve.setup.change("generations", 10_000)
    evolve.start()
    wait(lambda: evolve.run)
    report("Pause, evolving", [pause_delay() for _ in range(5)])
    report_stops("evolving")
    evolve.job.cancel()
    wait(lambda: not evolve.running)


def memory(window: MainWindow) -> None:
    """An hour of the worm. It takes a few minutes, so it runs only when asked for. Reads Linux's /proc."""
    window.bench.open(load("worm"))
    run = window.bench.run
    run.set_speed(math.inf)
    run.play()
    for minutes in (1, 10, 20, 40, 60):
        while run.time < 60 * minutes:
            idle(0.2)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        kept = f"{len(run.film.frames)} frames, {len(run.samples)} samples"
        print(
            f"after {minutes:2} simulated minutes: {resident / 1e6:.0f} MB, {kept}",
            flush=True,
        )


def report(title: str, delays: Sequence[float]) -> None:
    print(
        f"{title:20} {1000 * statistics.median(delays):5.0f} ms median, {1000 * max(delays):.0f} ms slowest"
    )


def main() -> None:
    parts = {part.__name__: part for part in (frames, editing, answers, memory)}
    start_qt()
    with tempfile.TemporaryDirectory() as home, sharing_with_threads():
        os.environ["VOXELGAIT_HOME"] = home
        window = MainWindow(load("worm"))
        window.show()
        window.activateWindow()
        wait(lambda: window.viewport.frames_drawn)
        for name in sys.argv[1:] or ("frames", "editing", "answers"):
            parts[name](window)
        window.shut_down()


if __name__ == "__main__":
    main()
