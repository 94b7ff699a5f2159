"""Repeated trials of several robots on the rig, beside their simulations."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io import files
from voxelgait.io.files import PathLike, make_folder
from voxelgait.io.measured.measurement import Measurement
from voxelgait.io.measured.reading import from_recording
from voxelgait.io.rig_recording import RigRecording, read_rig_recording, travel_per_cycle
from voxelgait.io.tables import write_csv
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.comparison import Comparison
from voxelgait.optimize.calibration.comparison import compare as lay_over
from voxelgait.physics.scene import Scene
from voxelgait.workflows.calibration.report import FIGURES
from voxelgait.workflows.calibration.setups import make_experiment

START_SAMPLES = 5
TRAVEL_FILES = ("travel.csv", "travel.tex", "travel.svg", "travel.pdf")
CURVE_FILES = ("trials.svg", "trials.pdf")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
}


@dataclass(frozen=True, eq=False)
class RobotTrials:
    """The trials of one robot with one gait. Travel is the growth of the range in a cycle, in metres."""

    name: str
    synthetic: bool
    travels: tuple[float, ...]
    simulated: float
    comparisons: tuple[Comparison, ...]

    @property
    def label(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name

    @property
    def count(self) -> int:
        return len(self.travels)

    @property
    def mean(self) -> float:
        return float(np.mean(self.travels))

    @property
    def variance(self) -> float:
        """Between trials, over count − 1. NaN for a single one."""
        return float(np.var(self.travels, ddof=1)) if self.count > 1 else math.nan

    def summary(self) -> dict[str, Any]:
        names = "name", "synthetic", "count", "mean", "variance", "simulated", "travels"
        return {name: getattr(self, name) for name in names}


def compare(
    recordings: Sequence[PathLike | RigRecording | Measurement],
    out: PathLike | None = None,
    *,
    scenes: Sequence[Scene] = (),
    progress: Progress | None = None,
) -> list[RobotTrials]:
    """Group rig recordings by robot and gait, and simulate each group once.

    A robot is simulated as it was recorded, unless one of `scenes`, such as a calibrated one, has its name.
    `out` is a folder for all tables and figures, or one file: .csv, .tex, .svg, .pdf or .png.
    """
    progress = progress or Progress()
    groups: dict[Any, list[Measurement]] = {}
    given = list(map(_as_trial, recordings))
    files.require_apart(trial_files(out), [trial.path for trial in given])
    for trial in given:
        played: Any = trial.scene
        same = played.name, played.voxels, played.gait.model_dump_json(), trial.signal, trial.synthetic
        groups.setdefault(
            (*same, played.pneumatics.inflate_pressure, played.pneumatics.vacuum_pressure), []
        ).append(trial)
    if not groups:
        raise VoxelgaitError("There is no recording to compare.")
    instead = {scene.name: scene for scene in scenes}
    for name in instead.keys() - {key[0] for key in groups}:
        raise VoxelgaitError(f"None of the recordings is of a robot called '{name}'.")
    robots: list[RobotTrials] = []
    counts, seen = Counter((key[0], key[4]) for key in groups), Counter[Any]()
    for key, trials in groups.items():
        progress.report(len(robots) / len(groups), f"Simulating {key[0]}")
        seen[which := (key[0], key[4])] += 1
        name = key[0] if counts[which] == 1 else f"{key[0]}, gait {seen[which]}"
        robots.append(_robot(name, trials, instead.get(key[0]), progress))
    if out is not None:
        write_trials(out, robots)
    return robots


def _as_trial(given: PathLike | RigRecording | Measurement) -> Measurement:
    if isinstance(given, RigRecording):
        return from_recording(given)
    if not isinstance(given, Measurement):
        return from_recording(read_rig_recording(given), Path(given).name)
    if given.scene is None:
        raise VoxelgaitError(f"{given.name} is not a rig recording, so its robot and gait are not known.")
    return given


def _robot(name: str, trials: list[Measurement], scene: Scene | None, progress: Progress) -> RobotTrials:
    longest = max(trials, key=lambda trial: trial.times[-1])
    whole = make_experiment(scene or longest.scene, longest, hold_out=0.0)  # type: ignore[arg-type]
    period, trace = whole.scene.cycle() or math.nan, whole.simulate({}, progress)
    comparisons, travels = [], []
    for trial in trials:
        if math.isnan(travel := travel_per_cycle(trial.times, trial.values, period)):
            fault = f"{trial.name} is too short to give a travel: it takes more than one cycle."
            raise VoxelgaitError(" ".join([fault, *trial.notes]))
        found = lay_over(replace(whole, measurement=trial), trace)
        # Aligned where they start, so that the curves show how they part.
        gap = float(np.median(found.residuals[:START_SAMPLES]))
        aligned = found.alignment._replace(offset=found.alignment.offset + gap)
        comparisons.append(lay_over(found.experiment, trace, aligned, found.outliers))
        travels.append(travel)
    simulated = travel_per_cycle(longest.times, comparisons[trials.index(longest)].simulated, period)
    return RobotTrials(name, longest.synthetic, tuple(travels), simulated, tuple(comparisons))


def trial_files(out: PathLike | None) -> list[Path]:
    """All that compare() could write for this `out`."""
    return [] if out is None else [Path(out), *(Path(out, name) for name in TRAVEL_FILES + CURVE_FILES)]


def write_trials(out: PathLike, robots: Sequence[RobotTrials]) -> None:
    from voxelgait.workflows.calibration import figures

    suffix = Path(out).suffix.lower()
    if suffix == ".csv":
        header = ["robot", "count", "mean (m)", "variance (m^2)", "simulated (m)"]
        write_csv(
            out,
            header,
            ([each.label, each.count, each.mean, each.variance, each.simulated] for each in robots),
        )
    elif suffix == ".tex":
        files.write_text(out, _latex(robots))
    elif suffix in FIGURES:
        figures.save_travel_figure(out, robots)
    elif suffix[1:].isalpha() and not Path(out).is_dir():
        raise FileError(out, "should be a folder, or end in .csv, .tex, .svg, .pdf or .png.")
    else:
        folder = make_folder(out)
        for name in TRAVEL_FILES:
            write_trials(folder / name, robots)
        for name in CURVE_FILES:
            figures.save_trials_figure(folder / name, robots)


def _latex(robots: Sequence[RobotTrials]) -> str:
    def line(robot: RobotTrials) -> str:
        name = re.sub(r"[\\~^<>&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), robot.label)
        variance = f"{1e6 * robot.variance:.4f}" if robot.count > 1 else "--"
        numbers = f"{robot.count} & ${1e3 * robot.mean:.2f}$ & {variance} & ${1e3 * robot.simulated:.2f}$"
        return rf"{{{' '.join(name.split())}}} & {numbers} \\"

    head = r"Robot & Trials & Mean (mm) & Variance (mm$^2$) & Simulated (mm) \\"
    lines = [
        "% Travel per cycle. Needs \\usepackage{booktabs}.",
        r"\begin{tabular}{lrrrr}",
        r"\toprule",
        head,
    ]
    return "\n".join([*lines, r"\midrule", *map(line, robots), r"\bottomrule", r"\end{tabular}", ""])
