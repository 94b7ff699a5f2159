"""The command line. With no command it opens the window."""

import io
import sys

import typer

from voxelgait import __version__
from voxelgait.app.commands import (
    cables,
    calibrate,
    check,
    convert,
    evolve,
    rig,
    scenes,
    simulate,
    sweep,
    window,
)
from voxelgait.errors import VoxelgaitError

app = typer.Typer(
    help="A workbench for soft robots. 'voxelgait [SCENE]' opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (window, scenes, simulate, sweep, check, convert, evolve, calibrate, cables, rig):
    app.add_typer(module.commands)


def main(arguments: list[str] | None = None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it lacks most characters
        sys.stdout.reconfigure(errors="backslashreplace")
    if words == ["--version"]:
        print(f"voxelgait {__version__}")
        return
    group = typer.main.get_group(app)
    if not words or words[0] not in (*group.commands, "-h", "--help"):
        words = ["open", *words]
    try:
        group(words, prog_name="voxelgait")
    except VoxelgaitError as error:
        sys.exit(f"voxelgait: {error}")
