"""One shape of the skin serves for several steps. Voxelyze's swimmers are in test_reference_cases.py."""

import numpy as np
import pytest

from benchmarks.accuracy import OWN_CASES
from voxelgait import load, simulate, simulate_batch


@pytest.fixture
def swimmer():
    return load(OWN_CASES / "swimmer.vxa", dialect="evosoro-water")


def test_it_swims_as_far_as_with_a_new_shape_in_every_step(swimmer):
    held, renewed = (
        simulate(swimmer.replace({"solver.precision": precision}), 2).displacement
        for precision in ("float32", "float64")
    )
    assert np.linalg.norm(held - renewed) < 0.005 * np.linalg.norm(renewed)


def test_swimmers_that_renew_at_different_steps_move_in_a_batch_as_alone(swimmer):
    changes = [{"gait.period": period} for period in np.geomspace(0.02, 0.5, 16)]
    times = np.linspace(0, swimmer.quirks.actuation_start + 0.2, 5)
    together = simulate_batch(swimmer, changes, times, signals=["x"])
    for change, trace in list(zip(changes, together, strict=True))[::5]:
        alone = swimmer.replace(change).simulation().sample(times, ["x"])
        assert alone["x"][-1] and np.array_equal(alone["x"], trace["x"])


def test_a_swimmer_resumes_exactly_between_two_shapes(swimmer):
    first, second = swimmer.simulation(), swimmer.simulation()
    first.advance_to(0.5)
    for _ in range(3):
        first.advance_to(first.time + first.step)
        second.load_state(first.save_state())
        for simulation in (first, second):
            simulation.advance_to(simulation.time + 100 * simulation.step)
        assert np.array_equal(first.velocities(), second.velocities())
