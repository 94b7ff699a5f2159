"""check(): what it reruns, what it compares, and what it concludes."""

from pathlib import Path

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.physics.variants import FINER, HALF_STEP, Check, Rerun, variants_of
from voxelgait.physics.voxel.editing.resampling import resample
from voxelgait.physics.voxel.world import CLAMPED

FRAGILE_WALKER = Path(__file__).parents[1] / "fixtures" / "fragile-walker.json"
MODULUS, EDGE, FORCE = 1e6, 0.01, 0.01


@pytest.fixture
def cantilever():
    return vg.VoxelScene(
        voxel_size=EDGE,
        duration=0.6,
        materials={"rubber": {"modulus": MODULUS}},
        voxels=vg.Voxels(np.argwhere(np.ones((12, 1, 1))), "rubber"),
        world={"floor": False, "gravity": 0, "self_collision": False},
        regions={
            "root": {"fixed": CLAMPED},
            "tip": {"low": (11, 0, 0), "high": (12, 1, 1), "force": (0, 0, -FORCE)},
        },
    )


def test_a_cantilever_holds_and_answers_to_its_modulus_as_the_closed_form_does(cantilever):
    found = vg.check(cantilever, "voxel.11_0_0.z", static=True)
    changes = {run.change: run.relative_change for run in found.runs}
    assert found.holds
    assert found.value == pytest.approx(-FORCE * (11 * EDGE) ** 3 / (MODULUS * EDGE**4 / 4), rel=0.01)
    assert changes["5% stiffer"] == pytest.approx(1 - 1 / 1.05, abs=1e-3)
    assert 0 < changes[FINER] < 0.1


def test_a_ringing_cantilever_is_judged_by_its_mean_and_not_by_its_phase(cantilever):
    found = vg.check(cantilever, duration=2)
    assert found.holds
    assert "mean" in found.measure


def test_a_gait_that_is_an_artefact_of_the_grid_is_flagged(cli):
    done = cli("check", FRAGILE_WALKER, "--duration", 2, "--json").json
    changes = {run["change"]: run["relative_change"] for run in done["runs"]}
    assert not done["holds"]
    assert changes[FINER] < -0.5
    assert abs(changes[HALF_STEP]) < 0.1
    assert "Twice the resolution: it falls" in done["verdict"]


@pytest.mark.parametrize(
    ("name", "count", "finer"),
    [("hanging-cable", 5, True), ("rigid-quadruped", 4, False), ("tentacle", 6, False), ("tetrad", 3, False)],
)
def test_each_kind_gets_the_changes_that_mean_something_to_it(name, count, finer):
    scene = vg.load(name)
    scenes, untried = variants_of(scene)
    assert (len(scenes), FINER in scenes, untried) == (count, finer, ())
    assert [variant == scene for variant in scenes.values()] == [True] + [False] * (count - 1)
    assert not any(variant.faults() for variant in scenes.values())


def test_a_failed_or_missing_run_is_no_pass():
    same = Rerun("as it is", 1, 0), Rerun(HALF_STEP, 1, 0)
    failed = Check("x", "m", (*same, Rerun(FINER, np.nan, np.nan, "It blew up.")))
    assert not failed.holds
    assert "It blew up." in failed.verdict
    assert not Check("x", "m", same, untried=("Too large.",)).holds


def test_sensors_stay_in_place_on_a_finer_grid():
    neurons = resample(vg.load("reflex-worm"), 2).network.neurons
    assert neurons["belly-3"].signal == "voxel.14_2_0.touch"
    assert neurons["strain-2"].signal == "voxel.8_2_2.strain"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"signal": "tilts"}, "Did you mean 'tilt'"),
        ({"statistic": "median"}, "no statistic"),
        ({"tolerance": np.nan}, "above 0"),
        ({"duration": -1}, "positive"),
    ],
)
def test_mistakes_are_named(cantilever, options, message):
    with pytest.raises(vg.VoxelgaitError, match=message):
        vg.check(cantilever, **options)


def test_rounding_is_not_taken_for_a_result():
    with pytest.raises(vg.VoxelgaitError, match=r"does not move.*face"):
        vg.check(vg.load("cube"), duration=0.5)
