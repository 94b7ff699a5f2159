"""The sweep command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voxelgait.app.commands.common import (
    DialectOption,
    JsonOption,
    SceneArgument,
    SetOption,
    note,
    open_scene,
    print_json,
    progress_bar,
)
from voxelgait.errors import FileError, SceneError

if TYPE_CHECKING:
    from voxelgait.workflows.sweeps import Sweep

commands = typer.Typer()


@commands.command()
def sweep(
    source: SceneArgument,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A parameter. Repeatable. By default every cavity's pressure."),
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="VALUE", help="In SI units, or with a unit: 1kPa.")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="VALUE", help="By default the scene's.")] = None,
    steps: Annotated[int, typer.Option(min=2, max=1000, help="How many states, with both ends.")] = 9,
    block: Annotated[
        str | None, typer.Option(metavar="PROBE", help="Also find the force that holds this probe in place.")
    ] = None,
    signal: Annotated[list[str] | None, typer.Option(help="Also show this signal. Repeatable.")] = None,
    table: Annotated[Path | None, typer.Option(metavar="CSV", help="Write every signal.")] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="PDF", help="Plot it, as .pdf, .svg or .png.")
    ] = None,
    settings: SetOption = None,
    dialect: DialectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Solve for static states over a range of a parameter, such as a cavity's pressure."""
    import numpy as np

    from voxelgait.io.figures import FIGURES
    from voxelgait.io.files import require_apart
    from voxelgait.io.scenes import source_files
    from voxelgait.workflows import charts, sweeps

    scene = open_scene(source, dialect, settings)
    if not (varied := vary or sweeps.cavity_paths(scene)):
        raise SceneError(
            "This scene has no cavity. Name a parameter with --vary: 'voxelgait info' lists them."
        )
    parameter = sweeps.describe(scene, varied[0])
    usual_start, usual_end = sweeps.usual_range(parameter)
    last = usual_end if end is None else _value("--to", end, parameter.unit)
    if last is None:
        raise SceneError(f"Say with --to where the sweep of {varied[0]} ends.")
    first = usual_start if start is None else _value("--from", start, parameter.unit)
    require_apart((table, figure), source_files(source))
    for path in filter(None, (table, figure)):
        if not path.parent.is_dir():
            raise FileError(path, "cannot be written: its folder does not exist.")
    if figure and figure.suffix.lower() not in FIGURES:
        raise FileError(figure, f"cannot be written: its name should end in {', '.join(FIGURES)}.")

    with progress_bar("Sweeping") as progress:
        values = np.linspace(first, last, steps)
        result = sweeps.sweep(scene, varied, values, signals=signal or (), block=block, progress=progress)
    shown = list(dict.fromkeys([*result.telling_signals(), *(signal or ())]))
    if table:
        result.write(table)
    if figure:
        units = {name: about.unit for name, about in result.about.items()}
        charts.save_chart(figure, charts.chart_of(result.trace(), shown, units, result.path))
    for warning in result.warnings:
        note(f"Warning: {warning}")
    if as_json:
        ending = {"error": result.error or None, "warnings": result.warnings}
        print_json({"paths": varied, "values": result.values, "signals": result.signals} | ending)
    else:
        _print_table(result, [result.path, *shown])
    if result.error:
        raise SceneError(result.error)


def _value(flag: str, text: str, unit: str) -> float:
    from voxelgait.app.widgets import units

    try:
        return units.parse(text, unit)
    except ValueError as fault:
        raise SceneError(f"{flag}: {fault}") from None


def _print_table(result: "Sweep", names: list[str]) -> None:
    import numpy as np

    from voxelgait.io.measured.units import fitting

    columns = []
    for name in names:
        unit, size = fitting(result.about[name].unit, np.abs(np.nan_to_num(result[name])).max())
        cells = [f"{name} ({unit})" if unit else name, *(f"{value / size:.5g}" for value in result[name])]
        columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line))
