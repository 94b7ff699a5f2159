"""Commands for cable robots: where one can go, and how fast."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voxelgait.app.commands.common import (
    JsonOption,
    SceneArgument,
    SetOption,
    note,
    open_scene,
    print_json,
    progress_bar,
)
from voxelgait.errors import SceneError

if TYPE_CHECKING:
    from voxelgait.physics.cable.scene import CableScene

commands = typer.Typer()


@commands.command()
def workspace(
    source: SceneArgument,
    settings: SetOption = None,
    payload: Annotated[float, typer.Option(help="Kilograms added to the platform's mass.")] = 0.0,
    orientation: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="ROLL PITCH YAW", help="In degrees. Default: the first waypoint's."),
    ] = None,
    hanging: Annotated[
        bool | None,
        typer.Option("--hanging/--fixed", help="Let the platform tilt. Default: if it is under-constrained."),
    ] = None,
    max_tilt: Annotated[float, typer.Option(help="Degrees that a hanging platform may tilt.")] = 45.0,
    lowest: Annotated[float | None, typer.Option(help="Metres. Nothing below this height counts.")] = None,
    samples: Annotated[int | None, typer.Option(help="Points tried. Default: 16384.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find where a cable robot can hold its platform."""
    from voxelgait.physics.cable.workspace import SAMPLES

    scene = _cable_robot(source, settings)
    found = scene.workspace(
        payload=payload,
        orientation=orientation and [math.radians(angle) for angle in orientation],
        hanging=hanging,
        max_tilt=math.radians(max_tilt),
        lowest=lowest,
        samples=SAMPLES if samples is None else samples,
    )
    for text in found.notes():
        note(f"Note: {text}")
    if as_json:
        print_json(
            {
                "volume": found.volume,
                "bounds": found.bounds,
                "hanging": found.hanging,
                "orientation": found.orientation,
                "mass": found.scene.platform.mass,
                "min_tension": scene.control.min_tension,
                "max_tension": scene.control.max_tension,
            }
        )
        return
    print(found.summary())
    if found.bounds is not None:
        for axis, (low, high) in zip("xyz", found.bounds.T, strict=True):
            print(f"  {axis} from {low:z.3f} to {high:z.3f} m")


@commands.command("check-path")
def check_path(source: SceneArgument, settings: SetOption = None, as_json: JsonOption = False) -> None:
    """Check a cable robot's tensions along its path."""
    from voxelgait.physics.cable.remarks import path_remarks, tilt_remarks
    from voxelgait.physics.cable.retiming import describe_run, fault_in_a_run, require_path

    scene = _cable_robot(source, settings)
    require_path(scene)
    check = scene.check_path()
    with progress_bar("Trying the path in a run") as progress:
        fault = fault_in_a_run(scene, progress)
    remarks = [remark.text for remark in (*path_remarks(scene, check), *tilt_remarks(scene, check))]
    if as_json:
        print_json({"ok": check.ok and not fault, **check._asdict(), "in_a_run": fault or None})
    else:
        print(*remarks, describe_run(fault), sep="\n")


@commands.command()
def retime(
    source: SceneArgument,
    out: Annotated[Path | None, typer.Option(metavar="JSON", help="Save the retimed scene here.")] = None,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a cable robot's path its fastest safe timing."""
    from voxelgait.io import files, scenes
    from voxelgait.physics.cable.retiming import describe_retiming, travel_time

    if out:
        if out.suffix.lower() != ".json":
            raise SceneError(f"--out takes a scene file that ends in .json, not '{out}'.")
        files.require_apart([out], scenes.files_to_spare(source, out))
    scene = _cable_robot(source, settings)
    with progress_bar("Retiming") as progress:
        retimed = scene.retimed(progress)
    if out:
        scenes.save(retimed, out)
    if as_json:
        print_json(
            {
                "travel_time": travel_time(retimed),
                "travel_time_before": travel_time(scene),
                "times": {key: point.time for key, point in retimed.waypoints.items()},
                "feed_forward": retimed.control.feed_forward,
                "path": out,
            }
        )
    else:
        print(describe_retiming(scene, retimed), f"Saved {out}." if out else "Give --out to save it.")


def _cable_robot(source: str, settings: list[str] | None) -> "CableScene":
    from voxelgait.physics.cable.scene import CableScene

    scene = open_scene(source, settings=settings)
    if not isinstance(scene, CableScene):
        raise SceneError(f"'{source}' is a {scene.kind} scene. This command is for cable robots.")
    return scene
