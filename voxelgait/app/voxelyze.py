"""voxelgait-voxelyze: takes the place of the `voxelyze` program that evosoro's scripts call."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from voxelgait.app.commands.common import open_scene
from voxelgait.errors import FileError, VoxelgaitError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command(context_settings={"help_option_names": ["-h", "--help"]})
def voxelyze(
    file: Annotated[Path, typer.Option("-f", metavar="FILE.vxa", help="The simulation to run.")],
    dialect: Annotated[
        str | None,
        typer.Option(
            envvar="VOXELGAIT_DIALECT", help="The engine to stand in for: evosoro or evosoro-water."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="In place of the file's FitnessFileName.")] = None,
    show: Annotated[bool, typer.Option("-p", help="Also print the result.")] = False,
    _shapes: Annotated[bool, typer.Option("--computeShapeDescriptors", hidden=True)] = False,
) -> None:
    """Run a VXA file, and write the fitness file that evosoro reads."""
    from voxelgait.io.files import require_apart
    from voxelgait.io.scenes import source_files
    from voxelgait.io.voxcad import fitness
    from voxelgait.physics.voxel.scene import VoxelScene

    scene = open_scene(str(file), dialect)
    if not isinstance(scene, VoxelScene):
        raise FileError(file, "is not a voxel robot.")
    target = out or fitness.fitness_path(scene, file)
    require_apart([target], source_files(file))
    result = fitness.measure(scene)
    fitness.write_fitness(result, target)
    if show:
        for tag, value in result["Fitness"].items():
            print(f"{tag}: {value:.6g}")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="voxelgait-voxelyze")
    except VoxelgaitError as error:
        sys.exit(f"voxelgait-voxelyze: {error}")
