"""Takes the manual's pictures of the real window, and draws the gallery's thumbnails.

    xvfb-run -a -s "-screen 0 1280x800x24" .venv/bin/python scripts/screenshots.py [NAME...]

With --theme and --out, it takes every picture in one theme and leaves the manual's alone.
"""

import argparse
import os
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QWidget

from voxelgait.app.launch import sharing_with_threads, start_qt
from voxelgait.app.plots.export import FigureDialog
from voxelgait.app.theme import theme
from voxelgait.app.window.gallery import THUMBNAIL, Gallery, thumbnail_path
from voxelgait.app.window.main import SIZE, MainWindow
from voxelgait.app.window.sweeping import SweepDialog
from voxelgait.io.examples import examples
from voxelgait.io.scenes import load
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.frame import Frame, colours_of
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import CLAMPED, Region, World
from voxelgait.render.camera import Camera
from voxelgait.render.colours import CATEGORIES
from voxelgait.render.history import roomy_bounds
from voxelgait.render.look import Look
from voxelgait.workflows.export import render_image

IMAGES = Path(__file__).parents[1] / "docs" / "images"
GIF_SIZE, GIF_CYCLES = (960, 600), 3
Setup = Callable[[MainWindow], QWidget | None]
SHOTS: dict[str, tuple[Setup, str]] = {}


def shot(name: str, usual_theme: str = "dark") -> Callable[[Setup], Setup]:
    """Registers a function that prepares the window, and may return a dialog to picture in its place."""
    return lambda setup: SHOTS.setdefault(name, (setup, usual_theme))[0]


def idle(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 240
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window never got there.")
        idle(0.02)


def run(window: MainWindow, seconds: float, field: str = "") -> None:
    """Hurries to a time and pauses there: software OpenGL smooths only a picture that stands still."""
    runner, speed = window.bench.run, window.bench.run.speed
    runner.set_field(field)
    runner.set_speed(max(speed, seconds / 4))
    runner.play()
    wait(lambda: runner.time > 0.9 * seconds or not runner.playing)
    runner.set_speed(speed)
    wait(lambda: runner.time > seconds or not runner.playing)
    runner.pause()
    idle(0.5)
    runner.capacity = 0.0  # how fast this computer is, which is no part of the picture
    runner.state_changed.emit()


def watch_from_the_side(window: MainWindow) -> None:
    """With a still camera, so that the worm is seen to leave its sensor."""
    window.bench.select("pneumatics")
    window.viewport.follow = False
    window.viewport.camera = window.viewport.camera.orbited(-8, 0).moved((0.012, 0, 0)).zoomed(0.88)


@shot("window")
def worm(window: MainWindow) -> None:
    watch_from_the_side(window)
    window.bench.panel("plots").set_plotted("pressure.1", True)
    run(window, 9.3)


@shot("gait", "light")
def gait(window: MainWindow) -> None:
    window.bench.open(load("snake"))
    window.bench.show_panel("gait")
    window.bench.select(f"gait.channels.{next(iter(window.bench.scene.gait.channels))}")
    window.side_tabs.setCurrentWidget(window.tree)
    run(window, 2.5, "channel")


@shot("timeline")
def timeline(window: MainWindow) -> None:
    palm = [(x, y, 7) for x in range(7) for y in range(3)]
    fingers = [(x, y, z) for x in (0, 1, 5, 6) for y in range(3) for z in range(1, 7)]
    block = [(x, y, z) for x in range(2, 5) for y in range(3) for z in range(3)]
    pads = [(x, y, z) for x, y, z in fingers if x in (1, 5) and z < 3]
    close = Channel(name="Close", shape="sine", timeline=((0, 0), (0.5, 0.4), (3, 0.4), (3.5, 0)))
    lift = Region(
        name="Lift",
        low=(0, 0, 7),
        high=(7, 3, 8),
        fixed=CLAMPED,
        displacement=(0, 0, 0.03),
        timeline=((1, 0), (2, 1)),
    )
    gripper = VoxelScene(
        name="Gripper",
        duration=4,
        voxel_size=0.01,
        voxels=Voxels(palm + fingers, "finger").merged(Voxels(pads, "pad")),
        materials={
            "finger": Material(name="Finger", modulus=5e5, viscosity=100),
            "pad": Material(name="Pad", colour="#e5695c", expansion=1, expansion_axes=(1, 0, 0), channel="1"),
            "foam": Material(name="Foam", colour="#f2b134", density=200),
        },
        gait=Gait(channels={"1": close}),
        regions={"lift": lift},
    )
    window.bench.show_panel("gait")
    window.bench.open(gripper.add_body("block", Voxels(block, "foam")))
    window.bench.select("regions.lift")
    window.side_tabs.setCurrentWidget(window.tree)
    window.viewport.follow = False
    window.viewport.camera = window.viewport.camera.orbited(-15, -8).moved((0, 0, 0.015))
    run(window, 2.4)


@shot("editor")
def editor(window: MainWindow) -> None:
    window.bench.open(load("walker"))
    window.stage.tools.choose_by_name("Add")
    window.bench.show_panel("gait")
    window.side_tabs.setCurrentIndex(2)


@shot("static", "light")
def static(window: MainWindow) -> None:
    cells = [(x, y, z) for x in range(16) for y in range(3) for z in range(6, 9)]
    beam = VoxelScene(
        name="Cantilever",
        voxel_size=0.005,
        voxels=Voxels(cells, "rubber"),
        materials={"rubber": Material(name="Rubber", modulus=1e6)},
        world=World(gravity=0),
        regions={
            "root": Region(low=(0, 0, 6), high=(1, 3, 9), fixed=CLAMPED),
            "tip": Region(low=(15, 0, 6), high=(16, 3, 9), force=(0, 0, -0.4)),
        },
    )
    window.bench.open(beam)
    window.side_tabs.setCurrentWidget(window.tree)
    window.bench.run.set_field("stress")
    window.bench.run.solve()
    wait(lambda: window.bench.run.is_solved)


@shot("figure")
def figure(window: MainWindow) -> QWidget:
    plots = window.bench.panel("plots")
    for name in ("y", "z"):
        plots.set_plotted(name, False)
    plots.set_plotted("pressure.1", True)
    run(window, 6)
    dialog = FigureDialog(window.bench, replace(plots.chart(), title="Three cycles of the worm"), window)
    dialog.show()
    return dialog


@shot("gallery")
def gallery(window: MainWindow) -> QWidget:
    dialog = Gallery(window)
    dialog.show()
    return dialog


@shot("evolve")
def evolve(window: MainWindow) -> None:
    window.bench.show_panel("evolve")
    panel = window.bench.panel("evolve")
    panel.setup.change("generations", 12)
    panel.start()
    wait(lambda: not any(job.running for job in window.bench.jobs))


@shot("calibrate", "light")
def calibrate(window: MainWindow) -> None:
    window.bench.open(load("real-beam"))
    window.bench.show_panel("calibrate")
    panel = window.bench.panel("calibrate")
    panel.sources.open_example()
    wait(lambda: panel.session.comparison and not any(job.running for job in window.bench.jobs))


@shot("rig")
def rig(window: MainWindow) -> None:
    panel = window.bench.panel("rig")
    panel.toolbar.port.set_value("virtual")
    panel.toolbar.toggle_connection()
    wait(lambda: panel.control.rig)
    panel.push()
    wait(lambda: panel.pusher.run and panel.pusher.prediction)
    idle(6)


def _kind(example: str, part_of_run: float, *signals: str, field: str = "") -> Setup:
    def setup(window: MainWindow) -> None:
        window.bench.open(load(example))
        for name in signals:
            window.bench.panel("plots").set_plotted(name, True)
        run(window, part_of_run * window.bench.scene.duration, field)

    return setup


shot("graph-creature")(_kind("tetrad", 0.25, "nodes"))
shot("rigid-robot", "light")(_kind("rigid-quadruped", 0.5))
shot("hydrostat")(_kind("sucker", 0.7, "lift", "suction.lumen"))
shot("cable-robot", "light")(
    _kind("cable-robot", 0.65, "tension.1", "tension.2", "tension.3", field="tension")
)


def _scene_alone(example: str, seconds: float, field: str = "", margin: float = 1.3) -> Setup:
    """The view without the panels."""

    def setup(window: MainWindow) -> QWidget:
        window.bench.open(load(example))
        run(window, seconds, field)
        view = window.viewport
        view.camera = view.camera.framing(
            *Frame(view.frame.shapes[:1]).bounds(), view.size().toTuple(), margin
        )
        return view

    return setup


@shot("crawl", "light")
def crawl(window: MainWindow) -> None:
    window.bench.show_panel("gait")
    window.bench.select("modules.cube2")
    run(window, 2.9)


shot("grip", "light")(_scene_alone("gripper", 2.3))
shot("dock", "light")(_scene_alone("docking", 0.6))
shot("learn", "light")(_scene_alone("task-rough", 5, "command", margin=2.6))


@shot("sweep", "light")
def sweep(window: MainWindow) -> None:
    window.bench.open(load("finger"))
    window.side_tabs.setCurrentIndex(1)
    window.bench.select("cavities.finger")
    window.viewport.restyle(see_through=True)
    dialog = SweepDialog(window.bench, window)
    dialog.block.set_value("tip")
    dialog.start_sweep()
    wait(lambda: window.bench.run.sweep)
    window.viewport.fit()


@shot("cable-workspace")
def cable_workspace(window: MainWindow) -> None:
    window.bench.open(load("cable-robot"))
    panel = window.editor.workspace
    window.side_tabs.setCurrentWidget(panel)
    panel.shown.setChecked(True)
    wait(lambda: "m³" in panel.result.text())
    window.viewport.camera = window.viewport.camera.zoomed(1.4)


def picture(widget: QWidget) -> Image.Image:
    image = widget.grab().toImage()
    return Image.frombuffer("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")


def palette_of(image: Image.Image) -> Image.Image:
    """With the channels' colours, whose badges are too small to win a place by themselves."""
    palette = image.quantize(255 - len(CATEGORIES), Image.Quantize.MEDIANCUT, kmeans=1)
    palette.putpalette([*(palette.getpalette() or ()), *colours_of(*CATEGORIES)[:, :3].ravel().tolist()])
    return palette


def save_small(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.quantize(palette=palette_of(image), dither=Image.Dither.NONE).save(path, optimize=True)


def open_window(dark: bool) -> MainWindow:
    window = MainWindow(load("worm"))
    window.bench.error.disconnect()  # nobody is here to close a dialog
    window.bench.error.connect(traceback.print_exception)
    theme.apply(dark)
    window.setGeometry(0, 0, *SIZE)  # there is no title bar to leave room for
    window.show()
    wait(lambda: window.viewport.frames_drawn)
    return window


def film_worm(window: MainWindow, path: Path) -> None:
    """Grabbed as it plays slowly; each picture stays up for the simulated time until the next."""
    runner, times, pictures = window.bench.run, [], []
    window.bench.open(load("hollow-worm"))
    window.bench.show_panel("gait")
    window.statusBar().hide()  # it would give the pace of the filming
    idle(0.5)
    window.viewport.follow = False
    window.viewport.camera = window.viewport.camera.orbited(-12, 0).moved((0.02, 0, 0.015)).zoomed(0.95)
    runner.set_speed(0.25)
    runner.play()
    wait(lambda: runner.time > 0)
    while runner.time < GIF_CYCLES * window.bench.scene.gait.period:
        wait(lambda: not times or runner.time > times[-1] + 0.07)
        times.append(runner.time)
        pictures.append(picture(window))
    small = [each.resize(GIF_SIZE, Image.Resampling.LANCZOS) for each in pictures]
    palette = palette_of(small[-1])
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in small)
    delays = [
        round(1000 * (after - before))
        for before, after in zip(times, [*times[1:], times[-1] + 0.5], strict=True)
    ]
    first.save(path, save_all=True, append_images=rest, duration=delays, loop=0, optimize=True)


class Pose(NamedTuple):
    """How an example tells most in a small picture."""

    seconds: float | None = None  # None suits its kind
    field: str = ""
    see_through: bool = False
    markers: bool = False  # of a voxel robot
    whole: bool = False  # the scene, and not only the body
    zoom: float = 1.0


POSES = {
    "cable-robot-locked": Pose(field="tension"),
    "conveyor": Pose(3),
    "docking": Pose(1),
    "finger": Pose(0.8, see_through=True),
    "gripper": Pose(2.2),
    "parting": Pose(5),
    "race": Pose(3, zoom=2.6),
    "magnet-worm": Pose(markers=True),
    "task-goal": Pose(whole=True),
    "task-swim": Pose(1.1, "actuation"),
    "real-beam": Pose(0.12, "stress"),
    "reflex-worm": Pose(field="actuation"),
}
TASK_MOMENT = 0.3  # of the duration


def draw_thumbnails(only: list[str] | None) -> None:
    size = 2 * THUMBNAIL.width(), 2 * THUMBNAIL.height()
    for example in examples():
        if only and example.name not in only:
            continue
        scene, pose = load(example.name), POSES.get(example.name, Pose())
        simulation, has_task = scene.simulation(), bool(getattr(scene, "task", None))
        # A voxel robot on the floor within its first cycle; the others once they have climbed or grown.
        on_floor = isinstance(scene, VoxelScene) and not scene.world.terrain
        usual = 0.45 * (scene.cycle() or scene.duration if on_floor else scene.duration)
        simulation.advance_to(pose.seconds or (TASK_MOMENT * scene.duration if has_task else usual))
        frame = replace(simulation.frame(pose.field), status="", labels=())
        # A far goal or a long terrain would make a speck of the body.
        close_up = example.kind in ("graph", "voxel") and not pose.whole
        margin = 1.9 if (has_task and close_up) or (example.kind == "voxel" and not on_floor) else 1.12
        bounds = Frame(frame.shapes[:1]).bounds() if close_up else roomy_bounds(frame)
        camera = replace(Camera().looking_from("iso"), up=frame.up).framing(*bounds, size, margin)
        for dark in (False, True):
            look = Look(dark=dark, scale=False, legend=False, see_through=pose.see_through)
            look = replace(look, markers=pose.markers or example.kind != "voxel")
            pixels = render_image(frame, camera.zoomed(pose.zoom), look, size)
            save_small(Image.fromarray(pixels), thumbnail_path(example.name, dark))


def main() -> None:
    names = ["thumbnails", *SHOTS, "worm"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(names)}")
    parser.add_argument("--example", action="append", help="draw the thumbnails of this example only")
    parser.add_argument("--theme", choices=("light", "dark"))
    parser.add_argument("--out", type=Path, default=IMAGES)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    application = start_qt()
    for name in given.names or names:
        print(name, flush=True)
        if name == "thumbnails":
            draw_thumbnails(given.example)
            continue
        with tempfile.TemporaryDirectory() as home, sharing_with_threads():
            os.environ["VOXELGAIT_HOME"] = home
            setup, usual = SHOTS["window" if name == "worm" else name]
            window = open_window((given.theme or usual) == "dark")
            if name == "worm":
                film_worm(window, given.out / "worm.gif")
            else:
                subject = setup(window) or window
                idle(1.5)
                save_small(picture(subject), given.out / f"{name}.png")
            window.shut_down()
            window.hide()
            window.deleteLater()
            idle(0.05)
    application.quit()


if __name__ == "__main__":
    main()
