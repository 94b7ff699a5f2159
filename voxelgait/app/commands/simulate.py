"""The simulate command."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from voxelgait.app.commands.common import (
    DialectOption,
    JsonOption,
    SceneArgument,
    SeedOption,
    SetOption,
    note,
    open_scene,
    print_json,
    progress_bar,
)
from voxelgait.errors import FileError, SceneError, VoxelgaitError, suggest

if TYPE_CHECKING:
    from voxelgait.physics.scene import Scene
    from voxelgait.workflows.run import Run

commands = typer.Typer()
# Without --trace, a run stops only this often, to show progress and to notice Ctrl-C.
PROGRESS_STOPS = 50
MANY_STEPS = 5e6  # more is usually a slip in a unit, and would look like a hang
FILMSTRIP_CHOICES = 60  # frames kept, so that a run that ends early still has some to choose from


def _file(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@commands.command()
def simulate(
    source: SceneArgument,
    duration: Annotated[
        float | None, typer.Option(help="Seconds to simulate; by default the scene's.")
    ] = None,
    seed: SeedOption = 0,
    settings: SetOption = None,
    dialect: DialectOption = None,
    threads: Annotated[int | None, typer.Option(min=1, help="By default as many as pay off.")] = None,
    static: Annotated[bool, typer.Option("--static", help="Solve for the static deflection.")] = False,
    signal: Annotated[
        list[str] | None, typer.Option(help="Also sample a part's signal, such as voxel.0_0_0.z. Repeatable.")
    ] = None,
    trace: Annotated[Path | None, _file("CSV", "Write every signal against time.")] = None,
    image: Annotated[Path | None, _file("PNG", "Draw the last moment.")] = None,
    video: Annotated[Path | None, _file("MP4", "Film the run, as .mp4 or .gif.")] = None,
    filmstrip: Annotated[Path | None, _file("PNG", "Draw six moments from one fixed camera.")] = None,
    colour_by: Annotated[
        str, typer.Option(metavar="FIELD", help="Colour pictures by a field, such as strain.")
    ] = "",
    view: Annotated[str, typer.Option(help="iso, front, back, left, right, top or bottom.")] = "iso",
    size: Annotated[str, typer.Option(metavar="WxH", help="Of an image or a video, in pixels.")] = "1280x800",
    fps: Annotated[float, typer.Option(help="Video frames a second.")] = 30,
    speed: Annotated[
        float | None, typer.Option(help="Simulated seconds per second of video; 1 for runs of 1 to 60 s.")
    ] = None,
    dark: Annotated[bool, typer.Option("--dark", help="Draw on a dark ground.")] = False,
    smooth: Annotated[bool, typer.Option("--smooth", help="Round off the voxels.")] = False,
    ground: Annotated[
        Literal["floor", "white", "transparent"], typer.Option(help="What pictures show behind the robot.")
    ] = "floor",
    crop: Annotated[
        bool, typer.Option("--crop", help="Crop an image or filmstrip to what it shows.")
    ] = False,
    markers: Annotated[bool, typer.Option(help="Draw the signs for probes, regions and loads.")] = True,
    scale: Annotated[bool, typer.Option(help="Draw a scale bar and the axes.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Run a scene without a window."""
    import numpy as np

    from voxelgait.io.files import require_apart
    from voxelgait.io.scenes import source_files
    from voxelgait.io.tables import write_trace
    from voxelgait.physics.runs import sample_times
    from voxelgait.render.camera import VIEWS
    from voxelgait.render.look import Look
    from voxelgait.workflows import export
    from voxelgait.workflows.run import run_scene

    scene = _runnable(open_scene(source, dialect, settings), static)
    duration = scene.duration if duration is None else duration
    times = sample_times(duration)

    # Whatever could spoil the output is found before the run, which may be long.
    pixels = _pixels(size)
    export.require_size(pixels)
    for wanted, known, sort in ((view, VIEWS, "view"), (colour_by, ["", *scene.fields()], "field")):
        if wanted not in known:
            raise SceneError(f"There is no {sort} '{wanted}'. {suggest(wanted, filter(None, known))}")
    require_apart((trace, image, video, filmstrip), source_files(source))
    for path in filter(None, (trace, image, video, filmstrip)):
        if not path.parent.is_dir():
            raise FileError(path, "cannot be written: its folder does not exist.")
    look = Look(dark=dark, smooth=smooth, clock=not static, forces=static)
    look = replace(look, ground=ground, markers=markers, scale=scale)
    if dark and ground == "white":
        raise VoxelgaitError("Choose --dark or --ground white, not both.")
    if crop and not (image or filmstrip):
        raise VoxelgaitError("--crop needs an --image or a --filmstrip.")
    for path in filter(None, (image, filmstrip)):
        export.require_image(path, look)
    if video:
        export.require_video(video, look)
    video_times = export.video_times(video, duration, fps, speed) if video else np.empty(0)
    strip_times = np.linspace(0, duration, FILMSTRIP_CHOICES + 1 if filmstrip else 0)

    if not static and (step := scene.time_step()) and duration / step > MANY_STEPS:
        note(
            f"Note: {duration:g} s takes {duration / step:.2g} steps of {step:.2g} s. Stiff, light,"
            " viscous or small parts shorten the step, and so does a short period."
        )
    with progress_bar("Simulating") as progress:
        run = run_scene(
            scene,
            times if trace else np.linspace(0, duration, PROGRESS_STOPS + 1),
            np.r_[video_times, strip_times, [duration] if image else []],
            signals=list(dict.fromkeys([*scene.signals(), *(signal or ())])),
            field=colour_by,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    if static and not run.finished:
        raise SceneError(
            "The body did not come to rest. Hold it with a region, or give it a longer --duration."
        )

    if trace:
        write_trace(trace, run.trace)
    if image:
        export.save_image(image, run.frames[-1], view, look, pixels, trim=crop)
    if filmstrip:
        export.save_filmstrip(filmstrip, run.frames, view, look, trim=crop)
    if video:
        frames = export.at_times(run.frames, video_times[video_times <= run.trace.times[-1]])
        with progress_bar("Filming") as progress:
            export.save_video(video, frames, fps, view, look, pixels, progress=progress)
    _report(scene, run, as_json)


def _runnable(scene: "Scene", static: bool) -> "Scene":
    for remark in scene.remarks():
        if not remark.blocks_run:
            note(f"Note: {remark.text}")
    if not static:
        return scene
    if solvable := scene.static():
        return solvable
    raise SceneError(f"A {scene.kind} scene has no static solver.")


def _pixels(size: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d{1,6})[x×](\d{1,6})", size.lower()):
        return int(found[1]), int(found[2])
    raise VoxelgaitError(f"--size takes a width and a height such as 1280x800, not '{size:.40}'.")


def _report(scene: "Scene", run: "Run", as_json: bool) -> None:
    duration = float(run.trace.times[-1])
    last = {name: float(values[-1]) for name, values in run.trace.signals.items()}
    for event in run.events:
        if event.warns:
            note(f"Warning: t = {event.time:.4g} s. {event.text}")
    if as_json:
        judged = {"reward": last["reward"], "success": bool(last["success"])} if scene.has_task else {}
        print_json(
            {
                "duration": duration,
                "steps": run.steps,
                "displacement": run.trace.displacement,
                "signals": last,
                "cpu_seconds": run.cpu_seconds,
                "events": [event._asdict() for event in run.events],
            }
            | judged
        )
        return
    pace = f", {duration / run.cpu_seconds:,.2f} times real time" if run.cpu_seconds else ""
    print(f"{scene.name}: {duration:g} s in {run.steps:,} steps, {run.cpu_seconds:.3g} CPU seconds{pace}")
    for name, value in last.items():
        signal = scene.signal(name)
        print(f"  {name:24} {value:12.6g} {signal.unit if signal else ''}".rstrip())
    for event in run.events:
        if not event.warns:
            print(f"  t = {event.time:.4g} s: {event.text}")
