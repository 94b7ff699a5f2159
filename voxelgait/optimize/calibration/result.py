"""What a fit found, and how far to trust it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxelgait.optimize.calibration.bounds import Bounds
from voxelgait.optimize.calibration.comparison import Comparison, Errors
from voxelgait.physics.scene import Scene


class Estimate(NamedTuple):
    bounds: Bounds
    before: float | None
    value: float
    low: float  # the 95% interval, cut off at the bounds
    high: float


class Outcome(NamedTuple):
    """One recording against the scene as it was, and as fitted."""

    before: Comparison
    after: Comparison


@dataclass(frozen=True, eq=False)
class Calibration:
    """`scene` holds the fitted `parameters`. Errors are in SI units, without the flagged outliers."""

    scene: Scene
    estimates: tuple[Estimate, ...]
    outcomes: tuple[Outcome, ...]  # one for each recording
    checks: tuple[Outcome, ...] = ()  # and for each that the fit did not see
    warnings: tuple[str, ...] = ()
    simulations: int = 0

    @property
    def parameters(self) -> dict[str, float]:
        return {each.bounds.path: each.value for each in self.estimates}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """95% intervals, which allow for correlated residuals."""
        return {each.bounds.path: (each.low, each.high) for each in self.estimates}

    @property
    def rmse_over_motion_before(self) -> float:
        return _over_motion([each.before for each in self.outcomes])

    @property
    def rmse_over_motion(self) -> float:
        """The RMSE over the measurements' standard deviation, each about its own mean. NaN if none moved."""
        return _over_motion([each.after for each in self.outcomes])

    @property
    def mse_before(self) -> float:
        return _pooled([each.before.errors for each in self.outcomes])

    @property
    def mse(self) -> float:
        return _pooled([each.after.errors for each in self.outcomes])

    @property
    def mse_held_out(self) -> float | None:
        """On the cycles that the fit did not see, if there were any."""
        held = [errors for each in self.outcomes if (errors := each.after.held_out_errors)]
        return _pooled(held) if held else None


def _pooled(errors: list[Errors]) -> float:
    return float(np.average([each.mse for each in errors], weights=[each.samples for each in errors]))


def _over_motion(comparisons: list[Comparison]) -> float:
    measured = [each.experiment.values[~each.outliers] for each in comparisons]
    motion = np.average(
        [np.var(values - values[:1]) for values in measured], weights=list(map(len, measured))
    )
    return float(np.sqrt(_pooled([each.errors for each in comparisons]) / motion)) if motion else np.nan
