"""What every run promises: determinism, batches, threads, saved states and live changes."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from voxelgait import load, simulate, simulate_batch
from voxelgait.errors import BlewUp, SceneError
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.simulation import Action, Level, Pull
from voxelgait.physics.voxel.batches import fill_lanes
from voxelgait.physics.voxel.simulation import VoxelSimulation
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import World

CASES = Path(__file__).parent / "cases"
LANES = VoxelSimulation.batch_size


def values(trace):
    return np.array(list(trace.signals.values()))


def variants(scene):
    key, random = next(iter(scene.materials)), np.random.default_rng(0)
    return [
        {
            f"materials.{key}.density": scene.materials[key].density * random.uniform(0.8, 1.2),
            "gait.period": scene.gait.period * random.uniform(0.9, 1.1),
        }
        for _ in range(LANES)
    ]


@pytest.mark.parametrize(
    "source",
    ["worm", "walker", *(CASES / f"{n}.vxa" for n in ("self_collision", "swimmer", "growth", "poisson_bar"))],
)
def test_a_lane_is_exactly_the_robot_run_alone(source):
    scene = load(source)
    overrides, times, signals = (
        variants(scene),
        np.linspace(0, min(scene.duration, 1), 7),
        list(scene.signals()),
    )
    assert fill_lanes([scene.replace(changes) for changes in overrides], [times] * LANES)
    forward = simulate_batch(scene, overrides, times, signals=signals)
    backward = simulate_batch(scene, overrides[:0:-1], times, signals=signals)
    for index in (1, LANES - 1):
        alone = values(scene.replace(overrides[index]).simulation().sample(times, signals))
        assert np.array_equal(values(forward[index]), alone)
        assert np.array_equal(values(backward[-index]), alone)


def test_a_lane_that_blows_up_leaves_the_others_alone():
    scene = load("cube")
    overrides = [{"solver.step_scale": 2.5 if index == 2 else 1} for index in range(LANES)]
    traces = simulate_batch(scene, overrides, [0, 0.5, 1], signals=["face"])
    assert "blew up" in traces[2].error
    assert np.isnan(traces[2]["face"][-1])
    assert np.array_equal(traces[3]["face"], scene.simulation().sample([0, 0.5, 1], ["face"])["face"])


def test_a_blow_up_says_when_where_and_what_to_change():
    simulation = load("worm").replace({"solver.step": 0.002}).simulation()
    for _ in range(2):
        with pytest.raises(
            BlewUp, match=r"t = 0\.0\d+ s, at voxel \(\d+, \d, \d\) of '\w+'.*lower solver\.step\."
        ):
            simulation.advance_to(1)


def test_sampling_does_not_change_a_run():
    scene = load("worm")
    assert np.array_equal(values(simulate(scene, 2))[:, -1], values(scene.simulation().sample([2]))[:, 0])


def test_threads_do_not_change_a_run(block):
    scene = block((45, 45, 2), World(), expansion=1)
    cells = scene.voxels.cells[np.random.default_rng(0).random(4050) < 0.995]
    gait = Gait(period=0.05, channels={"1": Channel(shape="sine")})
    scene = scene.replace({"gait": gait, "voxels": Voxels(cells, "rubber", "1", phase=cells[:, 0] / 9)})
    small = scene.replace(
        {"voxels": scene.voxels.take(cells[:, 1] < 40)}
    )  # under the size that is re-ordered
    runs = [scene.simulation(threads=threads) for threads in (1, 2, 3)] + [small.simulation()]
    for simulation in runs:
        simulation.advance_to(0.01)
    assert np.array_equal(runs[0].positions(), runs[1].positions())
    assert np.array_equal(runs[0].positions(), runs[2].positions())
    far_from_cut = runs[0].positions()[cells[:, 1] < 10], runs[3].positions()[small.voxels.cells[:, 1] < 10]
    assert far_from_cut[0] == pytest.approx(far_from_cut[1], abs=1e-6)


def test_the_lists_of_pairs_miss_no_contact(block):
    cells = np.argwhere(np.random.default_rng(1).random((6, 6, 9)) < 0.3)
    scene = block((1, 1, 1), World()).replace({"voxels": Voxels(cells, "rubber")})
    usual, eager = scene.simulation(), scene.simulation()
    for step in range(1, 1200):
        lists = eager._engine.parts.contacts.lists
        lists["due_at"] = 0
        eager.advance_to(step * eager.step)
    usual.advance_to(eager.time)
    assert (usual.frame("contact").shapes[0].values == 3).any()
    assert np.array_equal(usual.positions(), eager.positions())


@pytest.mark.parametrize("source", ["reflex-worm", CASES / "plastic_bar.vxa", CASES / "swimmer.vxa"])
def test_a_saved_state_goes_on_exactly(source, tmp_path):
    scene = load(source)
    first, second, end = scene.simulation(), scene.simulation(), min(scene.duration, 3)
    first.send(Pull(6, (0.02, 0.01, 0.02)), at=0.3 * end)
    first.send(Pull(6, None), at=0.6 * end)
    first.advance_to(0.5 * end)
    np.savez(tmp_path / "state.npz", **first.save_state())
    second.load_state(np.load(tmp_path / "state.npz"))
    times = [0.5 * end, end]
    assert np.array_equal(values(first.sample(times)), values(second.sample(times)))


def test_a_live_change_of_step_keeps_time_and_speed(block):
    scene = block((2, 2, 2), World(floor=False))
    simulation = scene.simulation()
    simulation.advance_to(0.5)
    assert simulation.apply(scene.replace({"materials.rubber.modulus": 1e7}))
    assert simulation.time == pytest.approx(0.5)
    assert simulation.sample([1], "z")["z"] == pytest.approx([-9.81 / 2], rel=0.001)
    assert not simulation.apply(scene.add_module((2, 0, 0)))


def test_a_pull_drags_the_robot_and_lets_go():
    simulation = load("worm").replace({"gait.period": 1000}).simulation()
    simulation.send(Pull(6 * 127, (0.15, 0.03, 0.2)))
    simulation.send(Pull(6 * 127, None), at=2)
    lifted, dropped = simulation.sample([2, 4], "z")["z"]
    assert lifted > 0.05 > 0.02 > dropped


def test_heading_counts_whole_turns(block):
    torque = {"high": (2, 2, 2), "torque": (0, 0, 2e-6)}
    found = block((2, 2, 2)).replace({"regions.spin": torque}).simulation().sample([3], ["heading", "tilt"])
    assert found["heading"] == pytest.approx([2e-6 / (8e-3 * 0.02**2 / 6) * 9 / 2], rel=0.005)
    assert found["tilt"] == pytest.approx([0], abs=1e-3)


def test_every_field_can_be_drawn():
    scene = load("worm")
    simulation = scene.simulation()
    assert simulation.frame().shapes[0].vertices == pytest.approx(scene.frame().shapes[0].vertices, abs=1e-7)
    simulation.advance_to(0.7)
    for field in scene.fields().keys() - {"failure"}:
        assert np.ptp(simulation.frame(field).shapes[0].values) > 0, field


@pytest.mark.parametrize("given", [Level("9", 1), Action("kill"), Pull(10**6, (0, 0, 0))])
def test_inputs_that_make_no_sense_are_refused(given):
    with pytest.raises(SceneError):
        load("cube").simulation().send(given)


def test_a_processor_without_avx_gives_the_same_run():
    script = (
        "import voxelgait; worm = voxelgait.load('worm');"
        "print(worm.simulation().sample([2], 'x')['x'][0]);"
        "print(voxelgait.simulate_batch(worm, [{}] * 8, [2])[5]['x'][0])"
    )
    settings = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=settings, capture_output=True, text=True, check=True
    )
    alone, in_lane = map(float, done.stdout.split())
    assert alone == in_lane == pytest.approx(load("worm").simulation().sample([2], "x")["x"][0], abs=2e-5)


def test_a_time_or_state_that_makes_no_sense_is_refused():
    simulation = load("cube").simulation()
    with pytest.raises(SceneError, match="finite time"):
        simulation.advance_to(float("nan"))
    with pytest.raises(SceneError, match="not a saved state"):
        simulation.load_state({})
