"""A simulated curve laid over a measured one: alignment, outliers and errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage, optimize

from voxelgait.errors import BlewUp
from voxelgait.optimize.calibration.experiment import Experiment
from voxelgait.physics.frame import Array
from voxelgait.physics.trace import Trace

MAD_TO_SIGMA = 1.4826
OUTLIER_SIGMAS = 4.5  # one sound sample in 150,000 lies beyond
OUTLIER_WINDOW = (
    15  # samples; a run of misses longer than half of this is the model's fault, not the sensor's
)
SHIFT_SEARCH_SAMPLES = 400
SWING_DETAIL = 4  # points of the repeating part to a measured sample, which keeps its corners


class Alignment(NamedTuple):
    """measured(t) = sign * simulated(t - shift) + offset"""

    shift: float = 0.0
    offset: float = 0.0
    sign: int = 1

    def predict(self, trace: Trace, signal: str, times: Array) -> Array:
        return self.sign * np.interp(times - self.shift, trace.times, trace[signal]) + self.offset


def aligned_curve(experiment: Experiment, trace: Trace, alignment: Alignment) -> Array:
    """At the experiment's times. With `swing`, whatever it misses alike in every cycle is added."""
    curve = alignment.predict(trace, experiment.signal, experiment.times)
    if "swing" in experiment.align and (period := experiment.scene.cycle()):
        curve += _repeating_part(experiment.times, experiment.values - curve, period)
    return curve


def _repeating_part(times: Array, values: Array, period: float) -> Array:
    """For each time, the mean of the values at that point of all cycles."""
    cycles = int(np.ptp(times) // period) + 1
    phases = np.linspace(0, period, SWING_DETAIL * len(times) // cycles + 1, endpoint=False)
    grid = times[0] + phases + period * np.arange(cycles)[:, None]
    mean = np.nanmean(np.interp(grid, times, values, right=np.nan), axis=0)
    return np.asarray(np.interp(times - times[0], phases, mean, period=period))


class Errors(NamedTuple):
    mse: float
    rmse: float
    relative_rmse: float  # over the measurement's own root mean square, which includes any stand-off
    r_squared: float
    samples: int

    @classmethod
    def between(cls, measured: Array, simulated: Array) -> "Errors":
        mse = float(np.mean((measured - simulated) ** 2))
        power, variance = float(np.mean(measured**2)), float(np.var(measured - measured[:1]))
        relative = (mse / power) ** 0.5 if power else np.nan
        return cls(mse, mse**0.5, relative, 1 - mse / variance if variance else np.nan, len(measured))

    @property
    def rmse_over_motion(self) -> float:
        """Over the measurement's standard deviation. A flat line scores 1. NaN if nothing moved."""
        return (1 - self.r_squared) ** 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    experiment: Experiment
    alignment: Alignment
    simulated: Array  # aligned, at the experiment's times
    outliers: Array  # flagged, and left out of all errors but errors_with_outliers

    @property
    def residuals(self) -> Array:
        return self.experiment.values - self.simulated

    @cached_property
    def errors(self) -> Errors:
        return self._errors(~self.outliers)

    @property
    def errors_with_outliers(self) -> Errors:
        return Errors.between(self.experiment.values, self.simulated)

    @property
    def held_out_errors(self) -> Errors | None:
        held = self.experiment.held_out & ~self.outliers
        return self._errors(held) if held.any() else None

    @property
    def fitted_errors(self) -> Errors:
        return self._errors(~self.experiment.held_out & ~self.outliers)

    def _errors(self, rows: Array) -> Errors:
        return Errors.between(self.experiment.values[rows], self.simulated[rows])


def compare(
    experiment: Experiment, trace: Trace, alignment: Alignment | None = None, outliers: Array | None = None
) -> Comparison:
    """Whatever of the alignment and the outliers is not given is found."""
    if trace.error:
        raise BlewUp(trace.error)
    values, found = experiment.values, alignment or align(experiment, trace)
    simulated = aligned_curve(experiment, trace, found)
    if outliers is None:
        outliers = find_outliers(values, values - simulated)
    if alignment is None and "offset" in experiment.align:
        # The median that found it resists outliers. With those known, the mean gives the least error.
        rest = float(np.mean((values - simulated)[~outliers]))
        found, simulated = found._replace(offset=found.offset + rest), simulated + rest
    return Comparison(experiment, found, simulated, outliers)


def align(experiment: Experiment, trace: Trace) -> Alignment:
    """The allowed shift, offset and sign that give the least absolute error."""
    signs = (1, -1) if "sign" in experiment.align else (1,)

    def best_of(shifts: Array, rows: Array | slice) -> tuple[float, Alignment]:
        simulated = np.interp(experiment.times[rows] - shifts[:, None], trace.times, trace[experiment.signal])
        gaps = experiment.values[rows] - np.multiply.outer(signs, simulated)
        offsets = np.median(gaps, -1) if experiment.align & {"offset", "swing"} else np.zeros(gaps.shape[:2])
        costs = np.abs(gaps - offsets[..., None]).mean(-1)
        sign, shift = np.unravel_index(np.argmin(costs), costs.shape)
        return costs[sign, shift], Alignment(float(shifts[shift]), float(offsets[sign, shift]), signs[sign])

    reach, everything = experiment.longest_shift, slice(None)
    if not reach:
        return best_of(np.zeros(1), everything)[1]
    count = int(np.clip(16 * reach / (experiment.scene.cycle() or reach), 24, 400))
    shifts = np.linspace(-reach, reach, 2 * count + 1)
    # Picked at random, since every nth sample might keep time with the gait.
    some = np.sort(np.random.default_rng(0).permutation(len(experiment.times))[:SHIFT_SEARCH_SAMPLES])
    rough = best_of(shifts[np.argsort(np.abs(shifts), kind="stable")], some)[
        1
    ].shift  # a tie goes to the smallest
    near = np.clip([rough - reach / count, rough + reach / count], -reach, reach)
    exact = optimize.minimize_scalar(
        lambda shift: best_of(np.array([shift]), everything)[0], bounds=near, options={"xatol": reach * 1e-4}
    )
    return best_of(np.array([rough, exact.x]), everything)[1]


def find_outliers(values: Array, residuals: Array) -> Array:
    """Lone samples far from both the model and their neighbours. A stretch of misses is not one."""
    trend = ndimage.median_filter(residuals, OUTLIER_WINDOW, mode="mirror")
    noise = spread(np.diff(residuals)) / np.sqrt(2)
    # Without noise, a coarse sensor's last digit or a sharp corner would count as an outlier.
    low, high = np.percentile(values, [5, 95])
    steps = np.diff(np.unique(values))
    limit = max(OUTLIER_SIGMAS * noise, 0.05 * (high - low), 1.5 * steps.min() if len(steps) > 2 else 0)
    # Where the residual itself changes fast, the model is at fault.
    wander = ndimage.median_filter(np.abs(residuals - trend), OUTLIER_WINDOW, mode="mirror")
    far = np.abs(residuals - trend) > np.maximum(limit, OUTLIER_SIGMAS * wander)
    return far & (np.abs(residuals) > limit) & (len(values) >= OUTLIER_WINDOW) & (limit > 0)


def spread(residuals: Array) -> float:
    """A standard deviation about zero that outliers do not inflate."""
    return float(MAD_TO_SIGMA * np.median(np.abs(residuals)))
