"""A slip in a script gets a message that names it, from every kind of robot."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait import Action, Level, Pull

SLIPS = {
    "level-array": (lambda run: run.send(Level("1", np.ones(3))), "A level is"),
    "level-text": (lambda run: run.send(Level("1", "open"), at=5), "A level is"),
    "level-nan": (lambda run: run.send(Level("1", np.nan)), "A level is"),
    "channel-number": (lambda run: run.send(Level(1, 1)), "named by its key"),
    "list": (lambda run: run.send([Level("1", 1)]), "one Level"),
    "text": (lambda run: run.send("cut"), "one Level"),
    "pull-short": (lambda run: run.send(Pull(1, (0, 1))), "target is a point"),
    "pull-ragged": (lambda run: run.send(Pull(1, [0, [1, 2], 3])), "target is a point"),
    "pull-nothing": (lambda run: run.send(Pull(None, (0, 0, 1))), "pick id"),
    "action-part": (lambda run: run.send(Action("cut", "cables.1")), "pick id"),
    "at-nan": (lambda run: run.send(Action("cut"), at=np.nan), "finite time"),
    "far": (lambda run: run.advance_to(1e308), "finite time"),
    "times-for-time": (lambda run: run.advance_to([1, 2]), "finite time"),
    "far-sample": (lambda run: run.sample([0, 1e308]), "finite time"),
    "text-sample": (lambda run: run.sample("soon"), "Sample times"),
    "signal-number": (lambda run: run.read([0]), "list of names"),
}


@pytest.fixture(scope="module", params=["cube", "divider", "two-cylinders", "muscle-unit", "hanging-cable"])
def simulation(request):
    return vg.load(request.param).simulation()


@pytest.mark.parametrize("slip", SLIPS)
def test_a_simulation_names_the_slip(simulation, slip):
    act, message = SLIPS[slip]
    with pytest.raises(vg.VoxelgaitError, match=message):
        act(simulation)
    assert simulation.time == 0


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda _: vg.simulate(vg.load("cable-robot").static()), "without a static solver"),
        (lambda _: vg.simulate("worm"), "load"),
        (lambda _: vg.simulate_batch(None, [{}], [1]), "no scene"),
        (lambda cube: vg.simulate(cube, 1e308), "duration"),
        (lambda cube: vg.simulate(cube, "2 s"), "duration"),
        (lambda cube: vg.simulate(cube, 1, seed=0.5), "seed"),
        (lambda cube: vg.simulate_batch(cube, {"gait.period": 2}, [1]), "a dict for each"),
        (lambda cube: vg.simulate_batch(cube, [{}], [1], seeds=3), "seeds"),
        (lambda cube: vg.simulate_batch(cube, [{}], [1e308]), "finite time"),
    ],
)
def test_a_whole_run_names_the_slip(act, message):
    with pytest.raises(vg.VoxelgaitError, match=message):
        act(vg.load("cube"))


def test_an_endless_duration_is_refused_by_the_command(cli):
    result = cli("simulate", "cube", "--duration", "1e308")
    assert result.code == 1 and "duration" in result.err


def test_numpy_numbers_and_a_lone_signal_name_are_taken():
    plain, from_numpy = (vg.load("cube").simulation() for _ in range(2))
    plain.send(Level("1", 0.0), at=0.25)
    from_numpy.send(Level("1", np.float32(0)), at=np.float32(0.25))
    from_numpy.load_state(from_numpy.save_state())
    assert from_numpy.sample(0.5, "face")["face"] == plain.sample([0.5], ["face"])["face"]
