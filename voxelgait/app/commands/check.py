"""The check command."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from voxelgait.app.commands.common import (
    DialectOption,
    JsonOption,
    SceneArgument,
    SeedOption,
    SetOption,
    open_scene,
    print_json,
    progress_bar,
)

commands = typer.Typer()


@commands.command()
def check(
    source: SceneArgument,
    signal: Annotated[str | None, typer.Option(help="What to compare; by default the displacement.")] = None,
    statistic: Annotated[
        Literal["last", "mean", "range", "peak"] | None,
        typer.Option(help="By default the last value, or the mean or range of a signal that swings."),
    ] = None,
    duration: Annotated[
        float | None, typer.Option(help="Seconds to simulate; by default the scene's.")
    ] = None,
    static: Annotated[bool, typer.Option("--static", help="Compare static deflections.")] = False,
    tolerance: Annotated[float, typer.Option(help="The relative change that still holds.")] = 0.25,
    seed: SeedOption = 0,
    settings: SetOption = None,
    dialect: DialectOption = None,
    as_json: JsonOption = False,
) -> None:
    """See whether a result survives a shorter step, finer voxels and small changes of material."""
    from voxelgait.app.widgets.units import percent_change, quantity
    from voxelgait.workflows.check import check as check_scene

    scene = open_scene(source, dialect, settings)
    with progress_bar("Checking") as progress:
        found = check_scene(
            scene,
            signal,
            duration=duration,
            statistic=statistic,
            static=static,
            tolerance=tolerance,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print_json({"holds": found.holds, "value": found.value, "verdict": found.verdict} | asdict(found))
        return
    print(f"{scene.name}: {found.measure}")
    for run in found.runs:
        moved = "" if run is found.runs[0] else percent_change(run.relative_change)
        print(f"  {run.change:22} {quantity(run.value, found.unit):>12} {moved:>9}".rstrip())
    print(found.verdict)
