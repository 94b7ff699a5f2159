"""The error that reports lead with is relative to the motion, wherever the sensor stands."""

import math

import pytest

import voxelgait as vg
from voxelgait.workflows.calibration import report


@pytest.fixture(scope="module")
def cube():
    scene = vg.load("cube")
    return scene, vg.simulate(scene, 2.0, signals=["face"])


@pytest.mark.parametrize("stand_off", [0.0, 0.1, 3.0])
def test_a_simulation_with_half_the_swing_is_half_wrong(cube, stand_off):
    scene, run = cube
    data = vg.Measurement(run.times, stand_off + 2 * run["face"])
    result = vg.calibrate(scene, data, signal="face", align="offset")
    [recording] = report.summary(result)["recordings"]
    assert result.rmse_over_motion == pytest.approx(0.5, abs=0.001)
    assert recording["rmse_over_motion"] == pytest.approx(result.rmse_over_motion)
    assert recording["relative_rmse"] == pytest.approx(recording["rmse"] / (data.values**2).mean() ** 0.5)
    assert list(report.report_lines(result))[1].startswith("- RMSE 50% of the motion")
    assert report.headline(result).startswith("RMSE from 50% to 50% of the motion")


def test_a_sensor_that_never_moves_has_no_such_error(cube):
    scene, run = cube
    result = vg.calibrate(scene, vg.Measurement(run.times, 0.1 + 0 * run.times), signal="face")
    assert math.isnan(result.rmse_over_motion)
    assert "motion" not in " ".join([report.headline(result), *report.report_lines(result)])


def test_fitting_synthetic_and_real_data_together_is_warned_of(cube):
    scene, run = cube
    both = [vg.Measurement(run.times, run["face"], synthetic=synthetic) for synthetic in (False, True)]
    result = vg.calibrate(scene, both, ["pneumatics.inflate_gain"], signal="face")
    assert "Synthetic and real data were fitted together." in result.warnings
