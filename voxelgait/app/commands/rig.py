"""The rig commands."""

import math
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from voxelgait.hardware.errors import RigError, WiringWarning

if TYPE_CHECKING:
    from voxelgait.hardware.profile import RigProfile
    from voxelgait.hardware.virtual.robot import VirtualRig

commands = typer.Typer()
rig = typer.Typer(help="Drive the pneumatic rig, or a virtual one.", no_args_is_help=True)
commands.add_typer(rig, name="rig")

PortOption = Annotated[
    str | None, typer.Option(help="A device such as /dev/ttyACM0 or COM3, or 'virtual'.", show_default=False)
]
ProfileOption = Annotated[
    Path | None, typer.Option("--profile", metavar="FILE", help="A rig profile other than the saved one.")
]
VirtualOption = Annotated[
    list[str] | None,
    typer.Option(
        "--virtual",
        metavar="NAME=VALUE",
        help="For the virtual rig: noise (m), dropouts, outliers, offset (m), mismatch or speed. Repeatable.",
    ),
]


@rig.callback()
def _before_each() -> None:
    warnings.simplefilter("ignore", WiringWarning)  # the commands print these with their other warnings


@rig.command()
def ports(as_json: JsonOption = False) -> None:
    """List the serial ports, and mark the likely Arduinos."""
    from voxelgait.hardware.ports import find_ports

    found = find_ports()
    if as_json:
        print_json({"ports": [port._asdict() for port in found]})
        return
    for port in found:
        print(f"{port.name:24} {port.about}{'  (likely an Arduino)' if port.likely else ''}".rstrip())


@rig.command()
def firmware(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the sketch's folder goes.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a sketch that differs.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write out the sketch for the Arduino IDE."""
    from voxelgait.hardware.sketch import write_sketch

    sketch = write_sketch(folder, overwrite)
    if as_json:
        print_json({"sketch": sketch})
        return
    print(f"Open {sketch} in the Arduino IDE, choose 'Arduino Mega or Mega 2560', and upload.")


@rig.command()
def profile(
    path: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default the saved one.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Check and show a rig profile. If there is none, write one to edit."""
    from voxelgait.hardware.profile import RigProfile, load_profile, profile_path, save_profile
    from voxelgait.io.files import readable_json

    if not (path or profile_path()).exists():
        save_profile(RigProfile(), path)
        note("Wrote a new profile. Edit it to match the wiring, then run 'voxelgait rig setup'.")
    loaded = load_profile(path)
    _warn(loaded.warnings)
    content = loaded.model_dump(mode="json")
    if as_json:
        print_json({"path": path or profile_path(), "profile": content})
        return
    print(path or profile_path(), readable_json(content), sep="\n")


@rig.command()
def setup(port: PortOption = None, profile_file: ProfileOption = None, as_json: JsonOption = False) -> None:
    """Write the profile's pins and limits to the board. Do it with the air off."""
    from voxelgait.hardware.profile import load_profile
    from voxelgait.hardware.runs import connect

    chosen, rig_profile = _port(port), load_profile(profile_file)
    _warn(rig_profile.warnings)
    with connect(chosen, rig_profile) as board:
        board.write_setup()
    if as_json:
        print_json({"port": port, "valves": len(board.profile.valves)})
        return
    print(f"The board on {port} now holds the pins and limits of {len(board.profile.valves)} valves.")


@rig.command()
def push(
    source: SceneArgument,
    port: PortOption = None,
    duration: Annotated[float | None, typer.Option(help="Seconds; by default the scene's.")] = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write the recording as it arrives.")
    ] = None,
    profile_file: ProfileOption = None,
    virtual: VirtualOption = None,
    seed: SeedOption = 0,
    dialect: DialectOption = None,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play a scene's gait and record the sensor. Ctrl-C stops the rig."""
    from voxelgait.hardware import runs
    from voxelgait.hardware.plan import make_plan
    from voxelgait.io.files import require_apart
    from voxelgait.io.rig_recording import DONE
    from voxelgait.io.scenes import source_files
    from voxelgait.workflows.rehearse import describe_conversion

    scene, chosen = open_scene(source, dialect, settings), _port(port, virtual, seed)
    rig_profile = _profile(profile_file) or runs.default_profile(scene, chosen)
    plan = make_plan(scene, rig_profile)
    require_apart([trace], [*source_files(source), profile_file])
    _require_writable(trace)
    _warn(plan.warnings)
    if plan.converted:
        note(describe_conversion(scene, plan))
    with progress_bar("Playing") as progress:
        recording = runs.record(
            scene, chosen, duration, profile=rig_profile, save_to=trace, progress=progress
        )
    if recording.ending not in (DONE, *runs.OUT_OF_RANGE):
        raise RigError(f"The run was cut short: {recording.ending}.")
    travel, missing = recording.travel_per_cycle(), int(sum(map(math.isnan, recording.ranges)))
    if as_json:
        print_json(
            {
                "port": port,
                "synthetic": recording.synthetic,
                "ending": recording.ending,
                "samples": len(recording.times),
                "missing": missing,
                "travel_per_cycle": travel,
                "warnings": plan.warnings,
            }
        )
        return
    print(f"{recording.label}: {recording.ending}. {len(recording.times)} pings, {missing} without an echo.")
    if not math.isnan(travel):
        print(f"The range changed by {travel * 1000:+.2f} mm per cycle.")


@rig.command()
def refine(
    source: SceneArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the best scene and every trial's recording.")],
    port: PortOption = None,
    trials: Annotated[int, typer.Option(help="How many runs to make, from 12 to 1000.")] = 36,
    cycles: Annotated[int, typer.Option(help="Of the gait, in each trial.")] = 3,
    profile_file: ProfileOption = None,
    virtual: VirtualOption = None,
    seed: SeedOption = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Improve a gait by trials on the rig, scored by its sensor."""
    from voxelgait.hardware import runs
    from voxelgait.workflows.refine import Refinement

    scene, chosen = open_scene(source, None, settings), _port(port, virtual, seed)
    rig_profile = _profile(profile_file) or runs.default_profile(scene, chosen)
    search = Refinement(scene, rig_profile, trials=trials, cycles=cycles, seed=seed, folder=out)
    _warn(search.warnings)
    with runs.connect(chosen, rig_profile, scene) as board, progress_bar("Refining") as progress:
        while why := search.run(board, progress):
            if not board.synthetic:
                typer.confirm(f"Paused: {why}. Put the robot back. Go on?", True, abort=True, err=True)
    if as_json:
        print_json(
            {
                "synthetic": search.synthetic,
                "trials": len(search.trials),
                "start_travel_per_cycle": search.start_travel,
                "best_travel_per_cycle": search.best_travel,
                "best_scene": search.best_path,
            }
        )
        return
    print(f"{search.summary()}\nSaved {search.best_path}")


def _warn(texts: Iterable[str]) -> None:
    for text in texts:
        note(f"Warning: {text}")


def _port(name: str | None, settings: list[str] | None = None, seed: int = 0) -> "str | VirtualRig":
    """Never chosen for the user: a wrong guess would inflate something, or pass off made-up data."""
    from voxelgait.hardware.ports import VIRTUAL, find_ports
    from voxelgait.hardware.virtual.robot import VirtualRig
    from voxelgait.physics import paths

    if name is None:
        likely = [f"--port {port.name}" for port in find_ports() if port.likely]
        found = f"Likely Arduinos: {', '.join(likely)}." if likely else "No Arduino was found."
        raise RigError(f"Say which port to use. {found} To try without hardware: --port {VIRTUAL}.")
    if name != VIRTUAL:
        if settings:
            raise RigError(f"--virtual applies only to --port {VIRTUAL}.")
        return name
    note("This is the virtual rig: its data is synthetic.")
    return paths.replace(VirtualRig(seed=seed), dict(text.partition("=")[::2] for text in settings or ()))


def _profile(path: Path | None) -> "RigProfile | None":
    from voxelgait.hardware.profile import load_profile

    return load_profile(path) if path else None


def _require_writable(path: Path | None) -> None:
    """Before the run, which cannot be had again."""
    if path and (path.is_dir() or not path.absolute().parent.is_dir()):
        raise RigError(f"{path} cannot be written: give a file in a folder that exists.")
