"""Calibration from end to end, against truths that the fit cannot see."""

from pathlib import Path

import numpy as np
import pytest

import voxelgait
from benchmarks import calibration as benchmark
from voxelgait.hardware.runs import record
from voxelgait.hardware.stand import on_stand
from voxelgait.hardware.virtual.robot import VirtualRig
from voxelgait.io.measured.measurement import Choices
from voxelgait.io.measured.table import read_table
from voxelgait.io.measured.tensile import pick_tensile

CASES = Path(__file__).parents[2] / "physics" / "voxel" / "cases"


def test_a_cube_comes_back_from_2000_noisy_samples():
    """One seed of the benchmark. A single fit scatters by some 3% in the vacuum gain, and 1% in the rest."""
    fit = benchmark.fit_once(0)
    found = fit.outcomes[0].after
    assert len(found.simulated) == 2000 and 25 <= found.outliers.sum() <= 55
    for path, truth in benchmark.TRUTH.items():
        assert fit.intervals[path][0] <= truth <= fit.intervals[path][1]
        assert path.endswith("delay") or fit.parameters[path] == pytest.approx(truth, rel=0.05)
    assert found.alignment.offset == pytest.approx(0.004, abs=2e-4)
    assert max(fit.mse, fit.mse_held_out) < 1.2 * benchmark.NOISE**2 < fit.mse_before / 10
    assert fit.warnings == ()


@pytest.mark.parametrize(
    ("case", "path", "truth"),
    [("cantilever_gravity", "materials.m1.modulus", 1e7), ("bimorph", "materials.m2.expansion", 0.01)],
)
def test_a_value_comes_back_from_voxelyze_s_trace(case, path, truth):
    scene = voxelgait.load(CASES / f"{case}.vxa").replace({path: truth / 2.5})
    fit = voxelgait.calibrate(scene, CASES / f"{case}.trace.csv", path, signal="z", align="offset")
    assert fit.parameters[path] == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize(
    ("example", "path", "signal", "duration"),
    [
        ("hanging-cable", "ropes.steel.density", "tension.1", 0.1),
        ("muscle-unit", "materials.muscle.stress", "strain", 0.3),
        ("rod", "physics.stiffness", "z", 2),
        ("two-cylinders", "world.gravity", "z", 0.5),
    ],
)
def test_every_kind_of_robot_can_be_fitted(example, path, signal, duration):
    scene = voxelgait.load(example)
    truth = 1.3 * scene.get(path)
    fit = voxelgait.calibrate(scene, scene.replace({path: truth, "duration": duration}), path, signal=signal)
    assert fit.parameters[path] == pytest.approx(truth, rel=0.01)


@pytest.mark.parametrize("delay", [0.02, 0.047])
def test_a_delay_cannot_be_told_from_a_time_shift(delay):
    cube = voxelgait.load("cube").replace({"pneumatics.delay": delay})
    fit = voxelgait.calibrate(
        cube, record(cube, VirtualRig(mismatch=0), 3), "pneumatics.delay", align="shift"
    )
    assert "cannot tell pneumatics.delay and the time shift apart" in fit.warnings[0]


def test_a_lattice_of_fitted_ecoflex_follows_the_rows_that_it_has_not_seen(reference):
    strain, stress = pick_tensile(read_table(reference / "measured" / "Ecoflex 00-50.csv"), Choices())
    fit = voxelgait.fit_material(strain[::2], stress[::2], up_to=5)
    strain, stress = (values[1::2][strain[1::2] <= 5] for values in (strain, stress))
    simulated = voxelgait.tensile_test(fit.material, 5).at(strain)
    linear = strain * (strain @ stress) / (strain @ strain)
    ratio = np.sqrt(np.mean((simulated - stress) ** 2) / np.mean((linear - stress) ** 2))
    print(f"RMS error over that of the best linear material: {ratio:.3f}")
    assert len(fit.yeoh) == 3 and ratio < 0.5


def gaps_of_the_loop(robot, rig, folder):
    """In predicted travel: of the first gait, and of an evolved one without calibration and with it."""
    cubes = [record(on_stand(robot, key), rig, 8) for key in robot.modules]
    responses = [f"modules.{key}.{name}" for key in robot.modules for name in ("inflate_gain", "fill_time")]
    scene = voxelgait.calibrate(robot, cubes, responses, hold_out=0).scene
    crawl = record(robot, rig, 3 * robot.gait.period)
    scene = voxelgait.calibrate(scene, crawl, "friction", hold_out=0).scene
    budget = {"population": 8, "generations": 2, "leaders": 0, "workers": 1}
    scene = voxelgait.evolve(scene, folder, from_scene=True, **budget).best_scene
    pushed = record(scene, rig, 4 * scene.gait.period)
    pairs = (crawl, robot), (pushed, robot), (pushed, scene)
    trials = (voxelgait.compare([recording], scenes=[predictor])[0] for recording, predictor in pairs)
    return [abs(own.simulated - own.mean) for own in trials]


def test_the_whole_loop_halves_the_median_gap_between_predicted_and_measured_travel(tmp_path):
    """On beam cubes. benchmarks/loop.py does it on hollow ones."""
    worm = voxelgait.load("worm")
    gaps = [gaps_of_the_loop(worm, VirtualRig(seed=seed), tmp_path / str(seed)) for seed in range(3)]
    first, uncalibrated, calibrated = np.median(gaps, 0)
    assert calibrated < min(first, uncalibrated) / 2, gaps
