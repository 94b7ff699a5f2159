"""What reports and figures agree on."""

from voxelgait.io.measured import units
from voxelgait.optimize.calibration.comparison import Comparison


def shown_unit(comparison: Comparison) -> tuple[str, float]:
    """The unit that suits the swing of the measurement, and its size."""
    values = comparison.experiment.values[~comparison.outliers]
    return units.fitting(comparison.experiment.unit, values.max() - values.min() or abs(values[0]))
