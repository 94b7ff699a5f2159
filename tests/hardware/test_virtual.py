import numpy as np
import pytest

from tests.hardware.robots import wave_worm
from voxelgait import load
from voxelgait.hardware.plan import make_plan, profile_for
from voxelgait.hardware.runs import connect, measure_at_rest, record
from voxelgait.hardware.stand import on_stand
from voxelgait.hardware.virtual.robot import VirtualRig

WORM, CUBE = wave_worm(), load("cube")
CLEAN = {"noise": 0, "dropouts": 0, "outliers": 0}


def simulated(scene, recording):
    return scene.simulation().sample(recording.times, [recording.signal])[recording.signal]


def test_it_measures_its_hidden_robot_and_not_the_scenes():
    rig = VirtualRig(seed=3, **CLEAN)
    recording = record(WORM, rig, 4)
    assert recording.synthetic and "synthetic" in recording.label
    assert np.diff(recording.times) == pytest.approx(0.06)
    assert recording.ranges == pytest.approx(simulated(rig.true_scene(WORM), recording), abs=2e-4)
    assert np.abs(recording.ranges - simulated(WORM, recording)).max() > 1e-3


def test_its_robot_differs_in_friction_and_cube_by_cube():
    truth = VirtualRig().true_scene(WORM)
    assert len({module.inflate_gain for module in truth.modules.values()}) == len(WORM.modules)
    assert (
        abs(np.log(truth.materials["silicone"].static_friction / WORM.materials["silicone"].static_friction))
        > 0.2
    )
    assert VirtualRig(seed=1).true_scene(WORM) != truth
    assert VirtualRig(mismatch=0).true_scene(WORM) == WORM


def test_the_truth_stays_put_through_calibration_and_on_the_stand():
    rig = VirtualRig(seed=5)
    truth = rig.true_scene(WORM)
    calibrated = WORM.replace({"modules.cube2.fill_time": 0.9, "materials.corner.sliding_friction": 0.1})
    assert rig.true_scene(calibrated) == truth
    assert rig.true_scene(on_stand(WORM, "cube3")).modules == {"cube3": truth.modules["cube3"]}


def test_a_cube_of_any_size_stands_as_far_from_the_sensor():
    stands = [on_stand(WORM.replace({"voxel_size": size}), "cube2") for size in (0.02, 0.05)]
    assert [stand.simulation().read(["range"])["range"] for stand in stands] == pytest.approx([0.1, 0.1])


def test_a_point_probe_can_stand_for_the_sensor():
    recording = record(CUBE, VirtualRig(mismatch=0, offset=0.01, **CLEAN), 2, signal="face")
    assert recording.ranges == pytest.approx(0.11 - simulated(CUBE, recording), abs=2e-4)


def test_a_seed_gives_one_recording_at_any_speed():
    first, paced, other = (
        record(CUBE, VirtualRig(**options), 2) for options in ({}, {"speed": 50}, {"noise_seed": 1})
    )
    assert np.array_equal(first.ranges, paced.ranges, equal_nan=True)
    assert not np.array_equal(first.ranges, other.ranges, equal_nan=True)


def test_the_noise_at_rest_is_measured_as_it_was_set():
    with connect(VirtualRig(noise=0.6e-3, dropouts=0.1, outliers=0.05), profile_for(CUBE), CUBE) as rig:
        rest = measure_at_rest(rig, 60)
    assert (rest.distance, rest.pings) == pytest.approx((0.1, 1000), rel=0.002)
    assert rest.noise == pytest.approx(0.6e-3, rel=0.08)
    assert (rest.missing, rest.outliers) == pytest.approx((100, 45), rel=0.3)


def test_stop_does_not_wait_for_the_robot_to_be_simulated():
    profile = profile_for(WORM)
    with connect(VirtualRig(), profile, WORM) as rig:
        rig.play(make_plan(WORM, profile), 5)
        rig.wait(0.53)
        simulated = rig.port.robot.simulation.time
        rig.port.write(b"\nSTOP\n")
        assert b"SAFE" in rig.port.read() and rig.port.robot.simulation.time == simulated > 0
