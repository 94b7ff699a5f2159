"""Scenes at the edge of what the engine must bear, and inputs that it must refuse."""

import math
from pathlib import Path

import numpy as np
import pytest

from voxelgait import Level, Pull, Voxels, load, simulate
from voxelgait.errors import BlewUp, SceneError
from voxelgait.io.voxcad.fitness import measure
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.voxel.world import CLAMPED, Freedoms, Obstacle, Region, World

ENERGIES = ["kinetic_energy", "elastic_energy", "potential_energy"]


def layer(x, **settings):
    return Region(low=(x, -9, -9), high=(x + 1, 9, 9), **settings)


def driven(scene, amplitude):
    channel = Channel(shape="sine", amplitude=amplitude)
    return scene.replace({"gait.channels.1": channel, "materials.rubber.channel": "1"})


@pytest.mark.parametrize("amplitude", [0.4, 0.7])
def test_the_chosen_step_bears_a_strong_contraction(block, amplitude):
    scene = driven(block((6, 6, 6), expansion=1), amplitude)
    phases = np.random.default_rng(0).uniform(0, 0.02, 216)  # symmetry would hide the instability
    scene = scene.replace({"voxels": Voxels(scene.voxels.cells, "rubber", phase=phases)})
    coarse, fine = (
        simulate(scene.replace({"solver.step_scale": scale}), 1.6)["kinetic_energy"][-1] for scale in (1, 0.5)
    )
    assert coarse == pytest.approx(fine, rel=0.02)


@pytest.mark.parametrize("poisson", [0.3, 0.49])
def test_poisson_coupling_conserves_energy(block, poisson):
    scene = block((8, 4, 3), World(floor=False, slope=0.3), poisson=poisson, viscosity=0)
    scene = scene.replace({"solver.poisson_coupling": True, "regions.root": layer(0, fixed=CLAMPED)})
    trace = simulate(scene, 1, signals=ENERGIES)
    assert np.abs(sum(trace[name] for name in ENERGIES)).max() < 0.03 * trace["elastic_energy"].max()


@pytest.mark.parametrize("stretch", [1.02, 3])
def test_a_nearly_incompressible_bar_keeps_its_volume_and_its_law(block, stretch):
    grip = layer(9, fixed=Freedoms(x=True), displacement=(0.09 * (stretch - 1), 0, 0), ramp=0.5)
    regions = {"root": layer(0, fixed=Freedoms(x=True)), "grip": grip}
    scene = block((10, 3, 3), poisson=0.49).replace({"solver.poisson_coupling": True, "regions": regions})
    trace = simulate(scene, 0.8, signals=["voxel.5_0_1.y", "voxel.5_2_1.y", "reaction.grip.x"])
    narrowing = (trace["voxel.5_0_1.y"] - trace["voxel.5_2_1.y"])[-1] / 0.02
    assert narrowing == pytest.approx(1 - stretch**-0.5, rel=0.03)
    assert trace["reaction.grip.x"][-1] == pytest.approx(1e5 * (stretch - 1) * 9e-4, rel=0.02)


def test_a_clamp_on_the_floor_reports_the_whole_load(block):
    regions = {
        "base": Region(high=(2, 2, 1), fixed=CLAMPED),
        "top": Region(low=(0, 0, 3), high=(2, 2, 4), force=(0.02, 0, -1)),
    }
    trace = simulate(block((2, 2, 4), World()).replace({"regions": regions}).static())
    assert trace["reaction.base.x"][-1] == pytest.approx(-0.02, rel=1e-3)
    assert trace["reaction.base.z"][-1] == pytest.approx(1 + 16e-3 * 9.81, rel=1e-3)


@pytest.mark.parametrize(("share", "slides"), [(0.85, False), (1.1, True)])
def test_static_friction_holds_on_an_obstacle(block, share, slides):
    table = Obstacle(centre=(0, 0, -0.5), size=(9, 9, 1))
    world = World(floor=False, slope=math.atan(0.5 * share), obstacles={"table": table})
    moved = -simulate(block((6, 6, 2), world, static_friction=0.5, sliding_friction=0.3), 0.5)["x"][-1]
    along, across = 9.81 * math.sin(world.slope), 9.81 * math.cos(world.slope)
    expected = 0.0
    if (
        slides
    ):  # Static friction acts over six gives. A give is its force on a column of two voxels, over E h.
        gives, slow, fast = 6 * 0.5 * 2e-3 * across / (1e5 * 0.01), along - 0.5 * across, along - 0.3 * across
        left = 0.5 - math.sqrt(2 * gives / slow)
        expected = gives + math.sqrt(2 * gives * slow) * left + 0.5 * fast * left**2
    assert moved == pytest.approx(expected, rel=0.005, abs=2e-4)


def test_an_absurd_expansion_blows_up_cleanly(block):
    with pytest.raises(BlewUp):
        simulate(driven(block((7, 3, 3), expansion=1e30), 1).replace({"solver.step": 1e-4}), 0.1)


@pytest.mark.parametrize(
    "change", [{"solver.step": 1e-300}, {"solver.step": 1e300}, {"materials.rubber.density": 1e-300}]
)
def test_an_impossible_step_is_refused(block, change):
    with pytest.raises(SceneError, match="time step"):
        block((2, 1, 1)).replace(change).simulation()


def test_a_new_hold_far_from_its_place_needs_a_restart(block):
    scene = block((2, 2, 2), World(floor=False))
    held, simulation = scene.replace({"regions.root": layer(0, fixed=CLAMPED)}), scene.simulation()
    assert simulation.apply(held) and simulation.apply(scene)
    simulation.advance_to(0.2)
    assert not simulation.apply(held)


@pytest.mark.parametrize("given", [Level("1", math.inf), Pull(0, (1, 2)), Pull(0, (math.nan, 0, 0))])
def test_a_bad_input_is_refused_and_the_run_goes_on(block, given):
    simulation = driven(block((2, 1, 1), expansion=1), 0.1).simulation()
    with pytest.raises(SceneError):
        simulation.send(given)
    simulation.advance_to(0.1)
    assert simulation.read(["x"])["x"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Voxels([[0.01, 0, 0], [0.02, 0, 0]]), "whole numbers"),
        (lambda: Voxels([[math.nan, 0, 0]]), "whole numbers"),
        (lambda: Voxels([[0, 0], [1, 0], [2, 0]]), "x, y and z"),
        (lambda: Voxels([[0, 0, 0], [1, 0, 0]], ["a", "b", "c"]), "one for each"),
        (lambda: Voxels([[0, 0, 0]], "a", phase=[1, 2]), "one phase"),
        (lambda: Voxels.from_grid(np.ones((3, 2), int), {1: "a"}), "three axes"),
        (lambda: Voxels.from_grid(np.ones((2, 2, 2), int), {2: "a"}), "number 1"),
    ],
)
def test_misshapen_voxels_are_refused(make, words):
    with pytest.raises(SceneError, match=words):
        make()


def test_settings_that_do_nothing_and_buried_voxels_are_remarked_on(block):
    grip = layer(0, displacement=(0.01, 0, 0), rotation=(1, 0, 0))
    scene = block((2, 1, 1)).replace({"regions.grip": grip, "world.obstacles.rock": Obstacle()})
    paths = {remark.path for remark in scene.remarks()}
    assert paths == {"regions.grip.fixed.x", "regions.grip.rotation", "world.obstacles.rock"}


def test_heat_with_volume_effects_moves_as_in_the_cpp_engine():
    """Two materials, heated out of phase. The figures are from evosoro's _voxcad engine."""
    scene = load(Path(__file__).parents[2] / "fixtures" / "heated_with_volume_effects.vxa")
    found = measure(scene)["Fitness"]
    assert (found["FinalDist"], found["finalDistY"]) == pytest.approx((0.2348, 0.1378), rel=0.01)


def test_a_shower_of_loose_voxels_settles(block):
    scene = block((6, 6, 10), World(slope=0.05), lift=3)
    scene = scene.replace({"voxels": scene.voxels.take(scene.voxels.cells.sum(1) % 2 == 0)})
    trace = simulate(scene, 4, signals=ENERGIES)
    assert trace["kinetic_energy"][-1] < -0.01 * trace["potential_energy"][-1]
