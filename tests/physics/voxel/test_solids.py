"""Solid elements and their contacts, against closed forms and conservation laws."""

import numpy as np
import pytest

from voxelgait import VoxelgaitError, Voxels, simulate, simulate_batch
from voxelgait.physics.voxel.world import World

YEOH = (7917, 89.6, -0.234)
SOLID = {"solver.element": "solid"}


def settled(scene, *signals):
    static = scene.static()
    simulation = static.simulation()
    simulation.advance_to(static.duration)
    assert simulation.finished
    return list(simulation.read(signals).values())


@pytest.mark.parametrize("strain", [0.1, 1, 3])
def test_a_pulled_bar_follows_yeohs_curve(block, strain):
    """A long bar, measured in its middle, where the grips do not reach."""
    stretch = 1 + strain
    e = stretch**2 + 2 / stretch - 3
    stress = 2 * (stretch - stretch**-2) * (YEOH[0] + 2 * YEOH[1] * e + 3 * YEOH[2] * e * e)
    regions = {
        "wall": {"high": (1, 1, 1), "fixed": {"x": True}},
        "hand": {"low": (9, 0, 0), "high": (10, 1, 1), "force": (stress * 0.01**2, 0, 0)},
    }
    bar = block((10, 1, 1), yeoh=YEOH).replace(SOLID | {"regions": regions, "world.self_collision": False})
    near, far = settled(bar, "corner.4_0_0.x", "corner.6_0_0.x")
    measured = 1 + (far - near) / 0.02
    e = measured**2 + 2 / measured - 3
    on_curve = 2 * (measured - measured**-2) * (YEOH[0] + 2 * YEOH[1] * e + 3 * YEOH[2] * e * e)
    assert on_curve == pytest.approx(stress, rel=0.02)


def test_what_cannot_be_simulated_stops_with_its_place_and_cause(block):
    regions = {
        "wall": {"high": (1, 1, 1), "fixed": {"x": True}},
        "hand": {"low": (3, 0, 0), "high": (4, 1, 1), "force": (20, 0, 0), "ramp": 0.5},
    }
    bar = block((4, 1, 1), yeoh=YEOH, tested_strain=1, failure_strain=2).replace(SOLID | {"regions": regions})
    simulation = bar.simulation()
    with pytest.raises(
        VoxelgaitError, match=r"at voxel \([12], 0, 0\) of 'rubber'.* past its limit, which is 200%"
    ):
        simulation.advance_to(1)
    (event,) = simulation.events()
    assert "100% strain" in event.text and event.warns and event.time < simulation.time


def on_a_slab(block, slope, friction=0.5):
    world = World(floor=False, slope=-slope)
    scene = block((12, 4, 1), world, static_friction=friction, sliding_friction=friction, viscosity=100)
    held = {"regions.slab": {"high": (12, 4, 1), "fixed": dict.fromkeys("xyz", True)}}
    return scene.add_body("block", Voxels(np.argwhere(np.ones((3, 2, 1))) + 1, "rubber")).replace(
        SOLID | held
    )


def test_a_solid_sticks_on_a_solid_below_the_friction_angle_and_slides_above_it(block):
    x = on_a_slab(block, 0.4).simulation().sample([0.3, 1.3], ["body.block.x"])["body.block.x"]
    assert abs(x[1] - x[0]) < 1e-5
    speed = on_a_slab(block, 0.7).simulation().sample([0.1, 0.2], ["body.block.vx"])["body.block.vx"]
    assert (speed[1] - speed[0]) / 0.1 == pytest.approx(9.81 * (np.sin(0.7) - 0.5 * np.cos(0.7)), rel=0.05)


def test_solids_that_collide_keep_their_momentum_and_lose_energy(block):
    scene = block((3, 3, 3)).add_body(
        "ball", Voxels(np.argwhere(np.ones((2, 2, 2))) + np.array((5, 1, 0)), "rubber")
    )
    scene = scene.replace(SOLID | {"bodies.ball.velocity": (-1, 0.2, 0.3)})
    trace = simulate(scene, 0.1, signals=["vx", "body.ball.vx", "kinetic_energy", "elastic_energy"])
    assert 27 * trace["vx"] + 8 * trace["body.ball.vx"] == pytest.approx(-8, rel=1e-4)
    energy = trace["kinetic_energy"] + trace["elastic_energy"]
    assert trace["vx"][-1] < -0.15 and energy.max() < 1.001 * energy[0] and energy[-1] < 0.9 * energy[0]


def test_a_solid_rests_on_an_obstacle_and_floats_at_its_depth(block):
    table = World(floor=False, obstacles={"table": {"centre": (0.01, 0.01, -0.03)}})
    assert simulate(block((2, 2, 2), table, lift=1).replace(SOLID), 1)["z"][-1] == pytest.approx(
        -0.01, abs=1e-4
    )
    water = World(floor=False, fluid_density=1000, fluid_level=0, air_drag=20)
    raft = block((4, 4, 2), water, density=400).replace(SOLID)
    assert simulate(raft, 2)["z"][-1] == pytest.approx(-0.4 * 0.02, rel=0.03)


def test_a_result_is_the_same_in_a_batch(block):
    scene, times, signals = on_a_slab(block, 0.6), [0.02, 0.05], ["body.block.x", "body.block.z"]
    changes = [{"materials.rubber.sliding_friction": friction} for friction in (0.1, 0.2, 0.3, 0.4, 0.5) * 2]
    for own, together in zip(changes, simulate_batch(scene, changes, times, signals=signals), strict=True):
        alone = scene.replace(own).simulation().sample(times, signals)
        assert all(np.array_equal(together[name], alone[name]) for name in signals)


def test_a_result_is_the_same_on_two_threads(block):
    scene = block((12, 12, 30), World()).replace(SOLID)
    first, second = (scene.simulation(threads=threads) for threads in (1, 2))
    for simulation in (first, second):
        simulation.advance_to(0.02)
    assert np.array_equal(first.positions(), second.positions())
