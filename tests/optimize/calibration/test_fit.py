import numpy as np
import pytest
from scipy.signal import lfilter

from voxelgait import Measurement, calibrate
from voxelgait.errors import BlewUp, Cancelled, VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.uncertainty import half_widths

TIMES = np.linspace(0, 8, 801)
NOISE = 2e-4


def measured(scene, seed=0, times=TIMES):
    return Measurement(times, scene.x(times) + np.random.default_rng(seed).normal(0, NOISE, len(times)))


def test_errors_follow_their_definitions(spring):
    values = spring.x(TIMES) + 1e-3
    errors = calibrate(spring, Measurement(TIMES, values), signal="x").outcomes[0].after.errors
    expected = 1e-6, 1e-3, 1e-3 / np.sqrt(np.mean(values**2)), 1 - 1e-6 / np.var(values), len(TIMES)
    assert errors == pytest.approx(expected)


def test_shift_offset_and_sign_are_found_at_uneven_times(spring):
    times = np.sort(np.random.default_rng(1).uniform(0, 8, 700))
    data = Measurement(times, 0.25 - spring.x(np.maximum(times - 0.437, 0)))
    result = calibrate(spring, data, signal="x", align="shift,offset,sign")
    assert result.outcomes[0].after.alignment == pytest.approx((0.437, 0.25, -1), abs=1e-3)
    assert result.mse < 1e-9


def test_spikes_are_flagged_but_a_stretch_that_the_model_misses_is_not(spring):
    values = measured(spring).values
    values[[50, 300, 301]] += [0.02, -0.005, 0.03]
    values[500:560] += 0.004
    found = calibrate(spring, Measurement(TIMES, values), signal="x").outcomes[0].after
    assert np.flatnonzero(found.outliers).tolist() == [50, 300, 301]
    assert found.errors.samples == len(TIMES) - 3
    assert found.errors_with_outliers.mse > found.errors.mse
    assert calibrate(spring, Measurement(TIMES, values), signal="x", span=(0, 4.9)).mse < 1.2 * NOISE**2


@pytest.mark.parametrize("stiffness", [60.0, 1234.0, 3000.0])
def test_the_global_search_escapes_the_wrong_frequency(spring, stiffness):
    truth = {"stiffness": stiffness, "decay": 1.5}
    result = calibrate(
        spring, measured(spring.replace(truth)), {"stiffness": (40, 4000), "decay": (0.1, 5)}, signal="x"
    )
    assert result.parameters == pytest.approx(truth, rel=0.03)
    assert result.scene.stiffness == result.parameters["stiffness"]
    assert result.mse < 1.2 * NOISE**2 < result.mse_before
    assert result.warnings == ()


def test_a_long_oscillation_pins_its_frequency_as_tightly_as_theory_says(spring):
    undamped, times = spring.replace({"decay": 0, "shake": 0, "period": 100}), np.linspace(0, 40, 2000)
    data = measured(undamped.replace({"stiffness": 401.3}), times=times)
    result = calibrate(undamped, data, {"stiffness": (380, 420)}, signal="x")
    slope = 0.01 * times * np.sin(401.3**0.5 * times) / (2 * 401.3**0.5)
    low, high = result.intervals["stiffness"]
    assert (high - low) / 2 == pytest.approx(1.96 * NOISE / np.linalg.norm(slope), rel=0.1)
    assert low < 401.3 < high and result.warnings == ()


def test_a_tenth_of_one_sided_outliers_does_not_move_the_fit(spring):
    values = measured(spring.replace({"shake": 0.002})).values + 0.1
    values[::10] += 0.03
    result = calibrate(spring, Measurement(TIMES, values), "shake", signal="x", align="offset")
    assert result.parameters["shake"] == pytest.approx(0.002, rel=0.02)
    assert result.outcomes[0].after.alignment.offset == pytest.approx(0.1, abs=3e-5)


@pytest.mark.parametrize("memory", [0.0, 0.9])
def test_intervals_hold_the_truth_also_when_residuals_are_correlated(memory):
    """Against the scatter of 200 repeated regressions."""
    design = np.column_stack([np.ones(600), np.sin(np.arange(600) / 30)])
    noise = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(200, 600)))
    errors = np.linalg.lstsq(design, noise.T)[0].T
    widths = np.array(
        [half_widths([design], [each - design @ e]) for each, e in zip(noise, errors, strict=True)]
    )
    assert ((np.abs(errors) <= widths).mean(0) >= 0.9).all()
    assert np.median(widths, 0) == pytest.approx(1.96 * errors.std(0), rel=0.2)


def test_warnings(spring):
    data = measured(spring)
    wanted = {"stiffness": (300, 500), "mass": (0.8, 1.3), "unused": (0, 2), "shake": (0.001, 0.0038)}
    result = calibrate(spring, data, wanted, signal="x")
    assert result.warnings[0].startswith("unused has no effect") and result.parameters["unused"] == 1
    assert any("cannot tell stiffness and mass apart" in text for text in result.warnings)
    assert any("shake rests on its upper bound" in text for text in result.warnings)
    assert result.intervals["mass"] == (0.8, 1.3)
    upside_down = Measurement(TIMES, -data.values)
    assert any(
        "explains little" in text for text in calibrate(spring, upside_down, "decay", signal="x").warnings
    )


def test_the_last_cycles_are_kept_out_of_the_fit(spring):
    values = np.where(TIMES > 6, spring.replace({"shake": 0.008}).x(TIMES), measured(spring).values)
    result = calibrate(spring, Measurement(TIMES, values), "shake", signal="x")
    assert result.parameters["shake"] == pytest.approx(0.004, rel=0.01)
    assert result.mse_held_out == pytest.approx(0.004**2 / 2, rel=0.05)
    assert "kept out" in result.warnings[0]
    assert calibrate(spring, Measurement(TIMES, values), "shake", signal="x", hold_out=0).mse_held_out is None


def test_several_recordings_narrow_the_interval_and_keep_their_own_offsets(spring):
    recordings = [Measurement(TIMES, measured(spring, seed).values + seed) for seed in range(4)]
    one, four = (
        calibrate(spring, data, "decay", signal="x", align="offset") for data in (recordings[0], recordings)
    )
    assert np.ptp(four.intervals["decay"]) == pytest.approx(np.ptp(one.intervals["decay"]) / 2, rel=0.2)
    assert [each.after.alignment.offset for each in four.outcomes] == pytest.approx([0, 1, 2, 3], abs=1e-4)


def test_runs_that_fail_are_passed_over(spring):
    data, brittle = measured(spring), spring.replace({"snaps_above": 401, "stiffness": 900})
    result = calibrate(brittle, data, {"stiffness": (200, 1000)}, signal="x")
    assert result.parameters["stiffness"] == pytest.approx(400, rel=0.005)
    with pytest.raises(BlewUp, match="It snapped"):
        calibrate(brittle, data, {"stiffness": (500, 1000)}, signal="x")


def test_progress_rises_and_cancels(spring):
    seen = []
    calibrate(
        spring,
        measured(spring),
        "decay",
        signal="x",
        progress=Progress(lambda job: seen.append(job.fraction)),
    )
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (0, 1)
    with pytest.raises(Cancelled):
        calibrate(
            spring,
            measured(spring),
            "decay",
            signal="x",
            progress=Progress(lambda job: job.fraction > 0.3 and job.cancel()),
        )


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"fit": {"mass": (2, 1)}}, "lower bound must be under"),
        ({"fit": {"mass": (0, 1)}}, "mass: should be greater than 0"),
        ({"fit": {"mas": (1, 2)}}, "Did you mean 'mass'"),
        ({"fit": "name"}, "not a real number"),
        ({"fit": "cube"}, "no pneumatic cube"),
        ({"align": "scale"}, "'scale' cannot be aligned"),
        ({"span": (20, 30)}, "too few samples"),
        ({"signal": "q"}, "no signal 'q'"),
        ({"signal": None}, "Say which signal"),
    ],
)
def test_mistakes_are_named(spring, options, complaint):
    with pytest.raises(VoxelgaitError, match=complaint):
        calibrate(spring, measured(spring), **({"signal": "x"} | options))


def creeping(spring, times, decay):
    """It creeps without ringing, under a swing of a size and shape that the model cannot have."""
    truth = spring.replace({"stiffness": 1e-6, "decay": decay, "shake": 0.0})
    values = measured(truth, times=times).values + 0.05 + 0.02 * np.sin(np.pi * times + 0.4) ** 4
    values[[len(times) // 3, len(times) // 2]] += 0.03, -0.04
    return Measurement(times, values)


@pytest.mark.parametrize("seconds", [4, 7.3])
def test_with_a_free_swing_a_drift_is_fitted_though_the_motion_in_a_cycle_is_wrong(spring, seconds):
    data = creeping(spring, np.arange(0, seconds, 0.0131), decay=0.6)
    model, wanted = spring.replace({"stiffness": 1e-6}), {"decay": (0.3, 3)}
    result = calibrate(model, data, wanted, signal="x", align="swing")
    assert result.parameters["decay"] == pytest.approx(0.6, rel=0.1)
    assert result.mse < 2 * NOISE**2 and "swing" not in " ".join(result.warnings)
    assert calibrate(model, data, wanted, signal="x", align="offset").mse > 100 * NOISE**2


def test_a_free_swing_hides_no_wrong_drift(spring):
    values = spring.x(TIMES) + 1e-3 * TIMES  # 1 mm a cycle, over the seven cycles after the first
    found = calibrate(spring, Measurement(TIMES, values), signal="x", align="swing")
    assert found.mse**0.5 == pytest.approx(1e-3 * np.std(np.arange(7)), rel=0.02)


def test_a_swing_cannot_be_told_from_a_drift_in_too_few_cycles(spring):
    with pytest.raises(VoxelgaitError, match="measured is too short to allow for its swing"):
        calibrate(spring, measured(spring, times=TIMES[:240]), signal="x", align="swing")
