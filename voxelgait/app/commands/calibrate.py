"""Commands that hold simulations against measurements."""

import math
from pathlib import Path
from typing import Annotated, Any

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
from voxelgait.errors import FileError, VoxelgaitError

commands = typer.Typer()


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


ColumnOption = Annotated[str | None, _text("NAME", "The measured column, by name or number from 1.")]
UnitOption = Annotated[str | None, typer.Option(help="Its unit, such as mm; '0.25 mm' scales pixels.")]
SheetOption = Annotated[str | None, _text("NAME", "The sheet of a workbook.")]
DecimalOption = Annotated[str | None, _text("MARK", "'.' or ',', where the numbers do not show it.")]


@commands.command()
def calibrate(
    source: SceneArgument,
    data: Annotated[list[str], typer.Argument(help="Tables, rig recordings, or scenes to simulate.")],
    fit: Annotated[
        list[str] | None,
        _text(
            "PATH=LOW:HIGH",
            "A parameter and its bounds in SI units; or 'cube', 'orifice', 'friction'. Repeatable.",
        ),
    ] = None,
    signal: Annotated[str | None, _text("NAME", "The signal that was measured; 'info' lists them.")] = None,
    column: ColumnOption = None,
    time_column: Annotated[str | None, _text("NAME", "The column of times.")] = None,
    unit: UnitOption = None,
    time_unit: Annotated[str | None, typer.Option(help="Such as s or ms.")] = None,
    rate: Annotated[float | None, typer.Option(help="Samples a second, for a log without times.")] = None,
    track: Annotated[int | None, typer.Option(help="Which track, from 1, where time restarts.")] = None,
    sheet: SheetOption = None,
    decimal: DecimalOption = None,
    align: Annotated[str | None, _text("shift,offset,sign,swing", "What else is fitted, or 'none'.")] = None,
    span: Annotated[str | None, _text("FROM:TO", "Count only these seconds of the data.")] = None,
    hold_out: Annotated[float, typer.Option(help="The share of cycles that only tests the fit.")] = 0.25,
    check: Annotated[list[str] | None, _text("DATA", "Only test the result on this. Repeatable.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A scene file, a figure, or a folder for a report.")
    ] = None,
    seed: SeedOption = 0,
    dialect: DialectOption = None,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit parameters to measurements. Without --fit, only compare."""
    from voxelgait.io.measured.reading import FORMATS, read_measurement
    from voxelgait.io.scenes import READABLE, source_files
    from voxelgait.workflows.calibration import report
    from voxelgait.workflows.calibration.calibrate import calibrate as run
    from voxelgait.workflows.calibration.setups import wanted_signal

    scene = open_scene(source, dialect, settings)
    table: dict[str, Any] = {"time_column": time_column, "unit": unit, "time_unit": time_unit, "rate": rate}
    table |= {"track": track, "sheet": sheet, "decimal": decimal, "wanted": wanted_signal(scene, signal)}

    inputs: list[Path] = []

    def opened(name: str) -> Any:
        path = Path(name)
        if path.suffix.lower() in READABLE.keys() - FORMATS or not (path.suffix or path.exists()):
            inputs.extend(source_files(name))
            return open_scene(name)
        inputs.append(path)
        measurement = read_measurement(path, column, **table)
        for text in measurement.notes if as_json else ():
            note(f"Note: {path.name}: {text}")
        return measurement

    wanted = dict(map(_fitted, fit or ()))
    seconds = None if span is None else _pair(span, "--span takes FROM:TO", open_ended=True)
    fitted, checked = list(map(opened, data)), list(map(opened, check or ()))
    if out is not None:
        report.check_destination(out, inputs, source)
    with progress_bar("Calibrating") as progress:
        options: dict[str, Any] = {"signal": signal, "align": align, "span": seconds, "hold_out": hold_out}
        result = run(scene, fitted, wanted, **options, check=checked, seed=seed, progress=progress)
    if as_json:
        for warning in result.warnings:
            note(f"Warning: {warning}")
    else:
        print("\n".join(report.report_lines(result)))
    for loss in report.save_result(out, result) if out is not None else ():
        note(f"Lost: {loss}")
    if as_json:
        print_json(report.summary(result))


@commands.command("fit-fast")
def fit_fast(
    source: SceneArgument,
    out: Annotated[Path, typer.Option(metavar="JSON", help="Where to save the robot of fast cubes.")],
    seed: SeedOption = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit fast beam cubes to a robot's hollow ones, to evolve on."""
    from voxelgait.io.files import require_apart
    from voxelgait.io.scenes import save, source_files
    from voxelgait.workflows.calibration.fast_model import fit_fast_model

    scene = open_scene(source, None, settings)
    require_apart([out], source_files(source))
    if out.suffix.lower() != ".json" or not out.parent.is_dir():
        raise FileError(out, "cannot be written: name a .json file in a folder that exists.")
    with progress_bar("Fitting") as progress:
        found = fit_fast_model(scene, seed=seed, progress=progress)
    save(found.scene, out)
    if as_json:
        predictions = [each._asdict() for each in found.predictions]
        print_json({"path": str(out), "bulge_error": found.bulge_error, "predictions": predictions})
    else:
        print("\n".join([*found.lines(), f"Saved {out}"]))


@commands.command()
def compare(
    recordings: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="Rig recordings.")],
    scene: Annotated[
        list[str] | None, _text("SCENE", "Simulate this for the robot of its name. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder, or a .csv, .tex, .svg or .pdf file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Set repeated trials of robots beside their simulations."""
    from voxelgait.io.files import require_apart
    from voxelgait.io.scenes import source_files
    from voxelgait.workflows.calibration.trials import compare as run
    from voxelgait.workflows.calibration.trials import trial_files

    require_apart(trial_files(out), [path for source in scene or () for path in source_files(source)])
    scenes = [open_scene(source) for source in scene or ()]
    with progress_bar("Comparing") as progress:
        robots = run(recordings, out, scenes=scenes, progress=progress)
    for trial in (each.experiment.measurement for robot in robots for each in robot.comparisons):
        for text in trial.notes:
            note(f"Note: {trial.name}: {text}")
    if as_json:
        print_json({"robots": [robot.summary() for robot in robots]})
        return
    width = max(16, *(len(robot.label) for robot in robots))
    print(f"{'Travel per cycle':{width}}  trials  mean (mm)  variance (mm²)  simulated (mm)")
    for robot in robots:
        variance = f"{1e6 * robot.variance:.4f}" if robot.count > 1 else "-"
        mean, simulated = 1e3 * robot.mean, 1e3 * robot.simulated
        print(f"{robot.label:{width}}  {robot.count:6}  {mean:9.2f}  {variance:>14}  {simulated:14.2f}")


@commands.command()
def tensile(
    material: Annotated[str, typer.Argument(help="A key of the material library, such as ecoflex-00-50.")],
    data: Annotated[Path | None, typer.Argument(help="A real test, to fit the material's curve to.")] = None,
    strain: Annotated[float | None, typer.Option(help="Pull, or fit, up to this strain; 1 is 100%.")] = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    strain_column: Annotated[str | None, _text("NAME", "The column of strain, or of stroke.")] = None,
    strain_unit: Annotated[str | None, typer.Option(help="Its unit, such as % or mm.")] = None,
    gauge_length: Annotated[
        float | None, typer.Option(help="The specimen's length in m, for a table of stroke.")
    ] = None,
    area: Annotated[float | None, typer.Option(help="Its cross-section in m², for a table of force.")] = None,
    sheet: SheetOption = None,
    decimal: DecimalOption = None,
    save_as: Annotated[str | None, _text("NAME", "Add the fitted material to your library.")] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV file for the simulated curve.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Pull a simulated specimen of a material, or fit its curve to a measured one."""
    from voxelgait.io import files, material_library
    from voxelgait.io.measured.measurement import Choices
    from voxelgait.io.measured.table import read_table
    from voxelgait.io.measured.tensile import pick_tensile
    from voxelgait.io.tables import write_csv
    from voxelgait.optimize.calibration.tensile import fit_material, tensile_test

    files.require_apart([out], [data, material_library.library_path()])
    base = material_library.library_material(material)
    result: dict[str, Any] = {}
    if data is None:
        if save_as:
            raise VoxelgaitError("--save-as saves a fitted material: give a file of measurements too.")
        if gauge_length is not None or area is not None:
            raise VoxelgaitError("--gauge-length and --area describe a real test: give its file too.")
        curve = tensile_test(base, 1.0 if strain is None else strain)
        lines = [f"{100 * x:6.4g}%  {y / 1e3:10.4g} kPa" for x, y in list(zip(*curve, strict=True))[20::20]]
    else:
        table = read_table(data, decimal=decimal, sheet=sheet)
        choices = Choices(column, strain_column, unit, strain_unit)
        fit = fit_material(*pick_tensile(table, choices, gauge_length, area), base, up_to=strain)
        for text in (*table.notes, *fit.notes):
            note(f"Note: {text}")
        curve = fit.simulated
        lines = [f"{span:>14}  {error:>13}  {bias:>7}" for span, error, bias in fit.error_table()]
        lines.append(fit.describe())
        result = {"yeoh": fit.yeoh, "rmse": fit.errors.rmse, "linear_rmse": fit.linear_rmse}
        result["ranges"] = [each._asdict() for each in fit.ranges]
        if save_as:
            named = fit.material.model_copy(update={"name": save_as[:200]})
            result["key"] = material_library.add(named, fit.source(data.name))
            lines.append(f"Saved in your library as {result['key']}.")
    if out is not None:
        write_csv(out, ["engineering strain", "engineering stress (Pa)"], zip(*curve, strict=True))
    if as_json:
        print_json(result | curve._asdict())
    else:
        print("\n".join(lines))


def _fitted(text: str) -> tuple[str, tuple[float, float] | None]:
    path, equals, bounds = text.partition("=")
    return path.strip(), _pair(
        bounds, f"--fit takes {path.strip()}=LOW:HIGH, in SI units"
    ) if equals else None


def _pair(text: str, usage: str, open_ended: bool = False) -> tuple[float, float]:
    try:
        low, high = text.split(":")
        return (float(low or -math.inf), float(high or math.inf)) if open_ended else (float(low), float(high))
    except ValueError:
        raise VoxelgaitError(f"{usage}, not '{text:.60}'.") from None
