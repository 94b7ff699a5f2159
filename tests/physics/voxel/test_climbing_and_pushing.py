"""The examples `stairs` and `pusher` do what they say, whatever the step."""

import numpy as np
import pytest

from voxelgait import load, simulate

both_steps = pytest.mark.parametrize("step_scale", [1, 0.5])


@both_steps
def test_the_caterpillar_climbs_all_the_stairs_and_never_goes_through_one(step_scale):
    scene = load("stairs").replace({"solver.step_scale": step_scale})
    simulation, steps, edge = scene.simulation(), scene.world.terrain, scene.voxel_size
    for time in np.linspace(0, scene.duration, 101)[1:]:
        simulation.advance_to(time)
        positions = simulation.positions()
        assert (positions[:, 2] - steps.field().height_at(positions)).min() > 0.25 * edge
    assert positions[:, 0].min() > steps.start.x + (steps.count - 1) * steps.length
    assert positions[:, 2].min() == pytest.approx(steps.count * steps.height + edge / 2, abs=0.2 * edge)
    assert simulation.read(["tilt"])["tilt"] < 0.3


@both_steps
def test_the_pusher_moves_its_crate_from_when_it_reaches_it(step_scale):
    trace = simulate(load("pusher").replace({"solver.step_scale": step_scale}))
    robot, crate = trace["x"], trace["body.crate.x"]
    assert np.abs(crate[robot < 0.005]).max() < 1e-5
    assert crate[-1] > 0.09 and 0.005 < robot[-1] - crate[-1] < 0.03
    assert trace["body.crate.tilt"].max() < 0.3 and abs(trace["body.crate.y"][-1]) < 0.01
