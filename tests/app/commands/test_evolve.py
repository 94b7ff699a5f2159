import numpy as np
import pytest

import voxelgait as vg


def test_the_reported_fitness_is_what_the_saved_scene_travels(cli, tmp_path):
    result = cli("evolve", "worm", "--out", tmp_path, "--population", 16, "--generations", 2, "--json").json
    assert result["evaluations"] == 32 and result["unit"] == "m/cycle"
    assert result["best_fitness"] > result["baselines"]["random_median"] > 0
    assert result["baselines"]["wave"] > 0
    assert result["holds"] and result["refined_fitness"] == pytest.approx(result["best_fitness"], rel=0.25)
    best = vg.load(result["best_scene"])
    trace = best.simulation().sample(np.array([1, 6]) * best.cycle(), ["x", "y"])
    travel = np.hypot(np.diff(trace["x"]), np.diff(trace["y"]))[0] / 5
    assert travel == pytest.approx(result["best_fitness"], rel=0.1)


def test_options_reach_the_settings(cli, tmp_path):
    words = "--preset walking --population 3 --generations 1 --objective=-mean:z --seed 7 --option leaders=0"
    words += (
        " --option body.symmetry=y --option body.size=3,3,2 --option body.traits=shape --option max_tilt=null"
    )
    assert "Best" in cli("evolve", "--out", tmp_path, *words.split()).out
    settings = vg.open_run(tmp_path).settings
    assert (settings.seed, settings.objective, settings.max_tilt) == (7, "-mean:z", None)
    assert (settings.body.symmetry, settings.body.size, settings.body.traits) == ("y", (3, 3, 2), ("shape",))


def test_a_robot_that_cannot_move_is_warned_of(cli, tmp_path):
    words = "--set materials.silicone.expansion=0 --population 3 --generations 1 --json"
    result = cli("evolve", "worm", "--out", tmp_path, *words.split())
    assert "Nothing moves" in result.err and result.json["warnings"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name a scene"),
        ("--resume", "holds no run"),
        ("worm --method anneal", "'cmaes', 'ga'"),
        ("worm --preset walk", "Did you mean 'walking'"),
        ("worm --objective distanse", "Did you mean 'distance'"),
        ("worm --objective python", "Python function"),
        ("worm --population 0", "population: should be greater"),
        ("worm --seed -1", "seed: should be greater"),
        ("worm --max-pull nan", "max_pull"),
        ("worm --workers 0", "workers, not 0"),
        ("worm --search gait.period=fast", "LOW:HIGH"),
        ("worm --option cycle=3", "Did you mean 'cycles'"),
        ("worm --option direction=0,0,0", "should not be zero"),
        ("cube --max-pull 3", "two or more modules"),
        ("--preset walking --from-scene", "no drawn body"),
        ("--preset walking --set duration=3", "none is named"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_folder(cli, tmp_path, words, message):
    result = cli("evolve", "--out", tmp_path / "run", *words.split())
    assert result.code and message in result.err
    assert not (tmp_path / "run").exists()
