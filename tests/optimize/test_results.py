"""What evolution finds, on the real engine. benchmarks/evolution.py has the longer searches."""

import numpy as np
import pytest

import voxelgait as vg
from benchmarks.evolution import hand_made, travel
from voxelgait.errors import Cancelled
from voxelgait.jobs import Progress


@pytest.mark.parametrize(("name", "margin"), [("worm", 1.3), ("snake", 1.1), ("quadruped", 1.1)])
def test_the_shipped_gait_beats_the_hand_made_ones(name, margin):
    shipped, *others = travel([vg.load(name), *hand_made(name).values()])
    assert shipped > margin * max(others) > 0


def test_the_walking_preset_finds_a_body_that_covers_its_length_in_ten_cycles(tmp_path):
    progress, tried = Progress(), set()

    def stop_once_it_does(run):
        if run.records and run.best_fitness not in tried:
            tried.add(run.best_fitness)
            robot = run.best_scene
            low, high = robot.voxels.bounds()
            way = robot.simulation().sample([10 * robot.cycle()], ["x", "y", "z"]).displacement
            if np.hypot(*way[:2]) > (high - low).max() * robot.voxel_size:
                progress.cancel()

    with pytest.raises(Cancelled):
        vg.evolve(out=tmp_path, preset="walking", seed=2, progress=progress, on_generation=stop_once_it_does)


@pytest.mark.parametrize("preset", ["swimming", "growing", "escaping"])
def test_the_other_presets_tell_bodies_apart(preset, history, tmp_path):
    run = vg.evolve(out=tmp_path, preset=preset, population=4, generations=1, leaders=0)
    scores = [float(row["fitness"]) for row in history(run)]
    assert len(set(scores)) == 4 and np.ptp(scores) > 1e-4


def test_a_robot_with_a_network_and_no_cycle_is_scored_over_its_duration(tmp_path):
    scene = vg.load("rigid-quadruped").replace({"duration": 2})
    run = vg.evolve(scene, tmp_path, population=4, generations=2, max_tilt=None)
    assert run.unit == "m" and run.baselines["wave"] is None and run.best_scene.network != scene.network
    assert run.best_fitness == pytest.approx(np.hypot(*vg.simulate(run.best_scene).displacement[:2]))
