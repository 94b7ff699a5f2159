"""Calibration's figures, as SVG, PDF or PNG."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from voxelgait.io.figures import COLUMN, INKS, PAGE, saved_figure
from voxelgait.io.files import PathLike
from voxelgait.optimize.calibration.result import Outcome
from voxelgait.workflows.calibration.display import shown_unit

if TYPE_CHECKING:
    from voxelgait.workflows.calibration.trials import RobotTrials

MEASURED, SIMULATED = INKS[:2]
FLAGGED, FAINT = "#000000", "#999999"
MOST_VECTOR_DOTS = 5000


def _legend(figure: Figure) -> None:
    """One for all the axes, above them."""
    entries = {
        name: mark
        for axes in figure.axes
        for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries.keys(), loc="outside upper right", ncols=len(entries), markerscale=1.5
    )


def save_fit_figure(path: PathLike, outcomes: Sequence[Outcome]) -> None:
    """For each recording, both curves above their residual."""
    with saved_figure(path, PAGE, 0.3 + 2.6 * len(outcomes)) as figure:
        grid = figure.subplots(2 * len(outcomes), height_ratios=[3, 1] * len(outcomes))
        for outcome, curves, residual in zip(outcomes, grid[::2], grid[1::2], strict=True):
            _draw_outcome(outcome, curves, residual)
        _legend(figure)


def _draw_outcome(outcome: Outcome, curves: Any, residual: Any) -> None:
    before, after = outcome
    experiment, (unit, size) = after.experiment, shown_unit(after)
    times, values, sound = experiment.times, experiment.values / size, ~after.outliers
    dots = {"marker": ".", "markersize": 2, "linestyle": "", "rasterized": len(times) > MOST_VECTOR_DOTS}
    curves.plot(times[sound], values[sound], color=MEASURED, label="measured", **dots)
    if before is not after:
        curves.plot(times, before.simulated / size, "--", color=FAINT, linewidth=0.7, label="before the fit")
    curves.plot(times, after.simulated / size, color=SIMULATED, label="simulated")
    if after.outliers.any():
        low, high = curves.get_ylim()
        shown = np.clip(values[~sound], low, high)
        label = "outlier (at the edge if beyond)" if (shown != values[~sound]).any() else "outlier"
        curves.plot(
            times[~sound], shown, "x", color=FLAGGED, markersize=3, mew=0.6, clip_on=False, label=label
        )
        curves.set_ylim(low, high)
    if before is not after and experiment.held_out.any():
        curves.axvspan(times[experiment.held_out][0], times[-1], color="#eeeeee", zorder=0, label="kept out")
    residual.axhline(0, color=FAINT, linewidth=0.6)
    residual.plot(times[sound], after.residuals[sound] / size, color=MEASURED, **dots)
    in_unit = f" ({unit})" if unit else ""
    curves.set(title=experiment.measurement.label, ylabel=experiment.signal + in_unit, xlim=times[[0, -1]])
    curves.tick_params(labelbottom=False)
    residual.set(xlabel="Time (s)", ylabel="Residual" + in_unit, xlim=times[[0, -1]])


def save_travel_figure(path: PathLike, robots: Sequence["RobotTrials"]) -> None:
    """Each robot's mean travel with its standard deviation and single trials, beside the simulated one."""
    with saved_figure(path, max(COLUMN, 0.9 * len(robots) + 0.8), 2.6) as figure:
        axes, places = figure.subplots(), np.arange(len(robots))
        means, deviations = np.array([[each.mean, each.variance**0.5] for each in robots]).T * 1e3
        bars: dict[str, Any] = {"width": 0.36, "error_kw": {"linewidth": 0.7, "capsize": 2}}
        axes.bar(places - 0.19, means, yerr=deviations, color=MEASURED, label="measured ± s.d.", **bars)
        axes.bar(
            places + 0.19,
            [1e3 * each.simulated for each in robots],
            color=SIMULATED,
            label="simulated",
            **bars,
        )
        for place, robot in zip(places, robots, strict=True):
            beside = place - 0.19 + np.linspace(-0.12, 0.12, robot.count + 2)[1:-1]
            axes.plot(
                beside,
                np.multiply(robot.travels, 1e3),
                "o",
                color="white",
                mec=FLAGGED,
                mew=0.5,
                markersize=2.5,
            )
        axes.axhline(0, color=FLAGGED, linewidth=0.6)
        axes.set_xticks(places, [each.label.replace(" (", "\n(") + f"\nn = {each.count}" for each in robots])
        axes.set_ylabel("Travel per cycle (mm)")
        _legend(figure)


def save_trials_figure(path: PathLike, robots: Sequence["RobotTrials"]) -> None:
    """The displacement in every trial over time, with the simulated one."""
    across = min(len(robots), 3)
    down = -(-len(robots) // across)
    with saved_figure(path, COLUMN if across == 1 else PAGE, 0.3 + 2.1 * down) as figure:
        for number, robot in enumerate(robots, 1):
            axes = figure.add_subplot(down, across, number)
            for trial in robot.comparisons:
                sound, start = ~trial.outliers, trial.simulated[0]
                times, values = trial.experiment.times, trial.experiment.values
                axes.plot(
                    times[sound],
                    1e3 * (values[sound] - start),
                    color=MEASURED,
                    alpha=0.5,
                    lw=0.5,
                    label="measured",
                )
            longest = max(robot.comparisons, key=lambda each: each.experiment.times[-1])
            moved = longest.simulated - longest.simulated[0]
            axes.plot(longest.experiment.times, 1e3 * moved, color=SIMULATED, label="simulated")
            axes.set(title=robot.label, xlabel="Time (s)", ylabel="Change of range (mm)")
        _legend(figure)
