"""A calibration in words and numbers."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from voxelgait import __version__
from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.figures import FIGURES
from voxelgait.io.files import PathLike, make_folder
from voxelgait.io.measured import units
from voxelgait.io.rig_recording import travel_per_cycle
from voxelgait.io.scenes import WRITABLE, files_to_spare, save
from voxelgait.io.tables import write_csv
from voxelgait.optimize.calibration.comparison import Comparison, Errors
from voxelgait.optimize.calibration.result import Calibration, Estimate, Outcome
from voxelgait.physics import paths
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.workflows.calibration.display import shown_unit

REPORT_FILES = ("scene.json", "curves.csv", "fit.svg", "fit.pdf", "report.md")


def describe_errors(errors: Errors, unit: tuple[str, float]) -> str:
    """Leads with the error against the motion, which a sensor's stand-off cannot flatter."""
    name, size = unit
    rmse = f"{errors.rmse / size:.3g} {name}".strip()
    moved = math.isfinite(errors.rmse_over_motion)
    parts = [f"RMSE {_percent(errors.rmse_over_motion)} of the motion ({rmse})" if moved else f"RMSE {rmse}"]
    parts.append(_describe_mse(errors, unit))
    if moved:
        parts.append(f"R² {errors.r_squared:.4f}")
    if math.isfinite(errors.relative_rmse):
        parts.append(f"relative RMSE {_percent(errors.relative_rmse)} of the whole reading")
    return ", ".join(parts)


def _describe_mse(errors: Errors, unit: tuple[str, float]) -> str:
    name, size = unit
    return f"MSE {errors.mse / size**2:.4g}{_squared(name)}"


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share < 1 else f"{100 * share:.0f}%"


def describe_alignment(comparison: Comparison) -> str:
    (name, size), found = shown_unit(comparison), comparison.alignment
    texts = {
        "shift": f"shift {found.shift:.4g} s",
        "offset": f"offset {found.offset / size:.4g} {name}".strip(),
        "sign": "sign " + "−+"[found.sign > 0],
        "swing": "a free swing, so only the travel is tested",
    }
    return ", ".join(text for key, text in texts.items() if key in comparison.experiment.align)


def describe_estimate(scene: Scene, estimate: Estimate) -> str:
    parameter = paths.describe(scene, estimate.bounds.path)
    unit = units.lookup(parameter.shown_in) if parameter.shown_in else None
    name, size = (parameter.shown_in, unit.factor) if unit else (parameter.unit, 1.0)
    value, low, high = (f"{number / size:.4g}" for number in (estimate.value, estimate.low, estimate.high))
    was = "unset" if estimate.before is None else f"{estimate.before / size:.4g}"
    return f"{value} {name}".strip() + f" (95%: {low} to {high}; was {was})"


def travels(outcome: Outcome) -> dict[str, float] | None:
    """Metres in a cycle, for a recording of a crawl."""
    experiment = outcome.after.experiment
    scene, period = experiment.scene, experiment.scene.cycle()
    if not (period and experiment.measurement.scene and isinstance(scene, VoxelScene) and scene.world.floor):
        return None
    curves = {
        "measured": experiment.values,
        "before": outcome.before.simulated,
        "after": outcome.after.simulated,
    }
    return {name: travel_per_cycle(experiment.times, values, period) for name, values in curves.items()}


def headline(calibration: Calibration) -> str:
    """The gist in one line."""
    for check in calibration.checks:
        if travel := travels(check):
            measured, then, now = (f"{1e3 * value:.3g}" for value in travel.values())
            return f"Check on another gait: {now} mm a cycle (was {then}), against {measured} measured."
    name, size = shown_unit(calibration.outcomes[0].after)
    before, after, held = calibration.mse_before, calibration.mse, calibration.mse_held_out
    kept_out = "" if held is None else f"; {held / size**2:.3g} on the cycles kept out"
    mse = f"MSE from {before / size**2:.3g} to {after / size**2:.3g}{_squared(name)}{kept_out}."
    if not math.isfinite(share := calibration.rmse_over_motion):
        return mse
    return (
        f"RMSE from {_percent(calibration.rmse_over_motion_before)} to {_percent(share)} of the motion. {mse}"
    )


def report_lines(calibration: Calibration) -> Iterator[str]:
    """Plain text; an entry of a list starts with a dash."""
    if calibration.estimates:
        yield "Fitted parameters"
        for estimate in calibration.estimates:
            yield f"- {estimate.bounds.path} = {describe_estimate(calibration.scene, estimate)}"
    for outcome in calibration.outcomes:
        yield from _outcome_lines(outcome, "")
    for outcome in calibration.checks:
        yield from _outcome_lines(outcome, ", kept out of the fit")
    if calibration.warnings:
        yield "Warnings"
        yield from (f"- {warning}" for warning in calibration.warnings)


def _outcome_lines(outcome: Outcome, role: str) -> Iterator[str]:
    before, after = outcome
    experiment, unit = after.experiment, shown_unit(after)
    yield f"Signal {experiment.signal} against {experiment.measurement.label}{role}"
    if before is not after:
        yield f"- before: {describe_errors(before.errors, unit)}"
    yield f"- {'after: ' * (before is not after)}{describe_errors(after.errors, unit)}"
    if held := after.held_out_errors:
        yield f"- on the last cycles, kept out ({held.samples} samples): {describe_errors(held, unit)}"
    if travel := travels(outcome):
        measured, then, now = (f"{1e3 * value:.3g} mm" for value in travel.values())
        yield f"- travel per cycle: measured {measured}, simulated {now}" + f" (was {then})" * (
            before is not after
        )
    if experiment.align:
        yield f"- aligned by {describe_alignment(after)}"
    counted = (
        f"- {len(experiment.times)} samples from {experiment.times[0]:.4g} to {experiment.times[-1]:.4g} s"
    )
    if flagged := after.outliers.sum():
        with_them = _describe_mse(after.errors_with_outliers, unit)
        counted += f"; {flagged} are flagged as outliers and left out (with them, {with_them})"
    yield counted
    yield from (f"- {note}" for note in experiment.measurement.notes)


def summary(calibration: Calibration) -> dict[str, Any]:
    """For JSON, in SI units."""

    def about(outcome: Outcome) -> dict[str, Any]:
        after, held = outcome.after, outcome.after.held_out_errors
        return {
            "name": after.experiment.measurement.name,
            "signal": after.experiment.signal,
            "unit": after.experiment.unit,
            "synthetic": after.experiment.measurement.synthetic,
            "rmse_over_motion": after.errors.rmse_over_motion,
            "mse_before": outcome.before.errors.mse,
            **after.errors._asdict(),
            "mse_held_out": held.mse if held else None,
            "mse_with_outliers": after.errors_with_outliers.mse,
            "outliers": int(after.outliers.sum()),
            **after.alignment._asdict(),
            "travel_per_cycle": travels(outcome),
            "notes": after.experiment.measurement.notes,
        }

    return {
        "parameters": calibration.parameters,
        "intervals": calibration.intervals,
        "rmse_over_motion_before": calibration.rmse_over_motion_before,
        "rmse_over_motion": calibration.rmse_over_motion,
        "mse_before": calibration.mse_before,
        "mse": calibration.mse,
        "mse_held_out": calibration.mse_held_out,
        "warnings": calibration.warnings,
        "recordings": list(map(about, calibration.outcomes)),
        "checks": list(map(about, calibration.checks)),
    }


def result_files(path: PathLike) -> list[Path]:
    """All that save_result() writes for this path."""
    return [Path(path, name) for name in REPORT_FILES] if _is_folder(Path(path)) else [Path(path)]


def check_destination(
    path: PathLike, inputs: Iterable[PathLike | None] = (), source: PathLike | None = None
) -> None:
    """Before a long fit, rather than after it. Only the calibrated scene may replace its `source`."""
    outputs = result_files(path)
    files.require_apart(outputs, inputs)
    if source is not None:
        for output in outputs:
            files.require_apart([output], files_to_spare(source, output))
    target = Path(path)
    if not _is_folder(target):
        if target.suffix.lower() not in (known := [*WRITABLE, *FIGURES]):
            raise FileError(path, f"should be a folder, or end in one of {', '.join(known)}.")
        if not target.absolute().parent.is_dir():
            raise FileError(path, "cannot be written: its folder does not exist.")
    elif target.is_file():
        raise FileError(path, "is a file, but a report needs a folder.")


def save_result(path: PathLike, calibration: Calibration) -> list[str]:
    """The calibrated scene, a figure or a whole report, as the name says. Returns what the scene loses."""
    outcomes = calibration.outcomes + calibration.checks
    check_destination(path, [each.after.experiment.measurement.path for each in outcomes])
    if _is_folder(Path(path)):
        write_report(path, calibration)
    elif Path(path).suffix.lower() in WRITABLE:
        return save(calibration.scene, path)
    else:
        _save_figure(path, calibration)
    return []


def _is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix[1:2].isalpha()


def _save_figure(path: PathLike, calibration: Calibration) -> None:
    from voxelgait.workflows.calibration.figures import save_fit_figure  # matplotlib is slow to load

    save_fit_figure(path, calibration.outcomes + calibration.checks)


def write_report(folder: PathLike, calibration: Calibration) -> None:
    """report.md with its figure, the curves as CSV, and the calibrated scene."""
    scene, curves, *figures, summary = (make_folder(folder) / name for name in REPORT_FILES)
    save(calibration.scene, scene)
    outcomes = calibration.outcomes + calibration.checks
    header = ["recording", "t", "measured", "before", "after", "residual", "outlier", "held_out"]
    write_csv(
        curves,
        header,
        (row for each in outcomes for row in _rows(each, each in calibration.checks)),
    )
    for figure in figures:
        _save_figure(figure, calibration)
    text = [
        f"# Calibration of {_escaped(calibration.scene.name)}",
        "",
        "![Measured and simulated curves](fit.svg)",
    ]
    for line in report_lines(calibration):
        text += [f"- {_escaped(line[2:])}"] if line.startswith("- ") else ["", f"## {_escaped(line)}", ""]
    text += ["", f"Made by voxelgait {__version__}. curves.csv holds the curves in SI units."]
    files.write_text(summary, "\n".join(text) + "\n")


def _rows(outcome: Outcome, is_check: bool) -> Iterator[tuple[object, ...]]:
    before, after = outcome
    experiment = after.experiment
    curves = experiment.times, experiment.values, before.simulated, after.simulated, after.residuals
    flags = after.outliers.astype(int), (experiment.held_out | is_check).astype(int)
    return ((experiment.measurement.label, *row) for row in zip(*curves, *flags, strict=True))


def _squared(unit: str) -> str:
    return "" if not unit else f" {unit}²" if unit.isalpha() else f" ({unit})²"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>&]|(?<!\w)_)", r"\\\1", " ".join(text.split()))
