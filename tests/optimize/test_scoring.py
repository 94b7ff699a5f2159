import numpy as np
import pytest

from voxelgait import evolve, load
from voxelgait.errors import SceneError
from voxelgait.optimize.gaits.variation import draw_trials
from voxelgait.optimize.presets import PRESETS
from voxelgait.optimize.scoring import Score, Scorer, cautious
from voxelgait.optimize.settings import Settings, Variation
from voxelgait.physics.trace import Trace


def score(scene, motion, function=None, **settings):
    scorer = Scorer(scene, Settings(**settings), function)
    times = scorer.schedule(scene)
    given = motion(times / (scene.cycle() or 1))
    return scorer.score(
        scene, Trace(times, {name: given.get(name, 0) + 0 * times for name in scorer.signals(scene)})
    )


def stroll(cycles):
    """Three along x and four along y in each cycle, with a sway, a turn and some air."""
    sway = np.sin(2 * np.pi * cycles)
    return {
        "x": 3 * cycles + sway,
        "y": 4 * cycles,
        "z": 1 + sway,
        "heading": 0.1 * cycles,
        "air": 0.5 * cycles,
    }


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 5),
        ({"cycles": 5, "settle_cycles": 0}, 5),
        ({"objective": "speed"}, 2.5),
        ({"objective": "direction", "direction": (0, -2, 0)}, -4),
        ({"objective": "left"}, 0.1),
        ({"objective": "right"}, -0.1),
        ({"objective": "economy"}, 10),
        ({"objective": "y"}, 12),
        ({"objective": "gain:y"}, 8),
        ({"objective": "mean:z"}, 1),
        ({"objective": "-peak:z"}, -2),
        ({"objective": "few-voxels"}, -32),
    ],
)
def test_objectives(grub, settings, expected):
    assert score(grub, stroll, **settings).fitness == pytest.approx(expected)


def test_a_function_sees_the_scene_and_every_signal(grub):
    def function(scene, trace):
        return trace["air"][-1] * len(scene.voxels) + trace["pressure.1"][-1]

    assert score(grub, stroll, function, objective="python").fitness == pytest.approx(48)
    assert "finite" in score(grub, stroll, lambda *_: np.nan, objective="python").fault


@pytest.mark.parametrize("when", [0.3, 1.5, 2.5])
def test_one_lurch_earns_nothing_whenever_it_comes(grub, when):
    assert score(grub, lambda cycles: {"x": 0.01 * cycles + (cycles > when)}).fitness == pytest.approx(0.01)


def test_going_there_and_back_earns_nothing(grub):
    assert score(grub, lambda cycles: {"x": -np.abs(cycles - 2.1)}).fitness == 0


def test_the_toppled_the_torn_and_the_blown_up_rank_below_a_robot_that_goes_backwards(grub):
    def rank(**signals):
        return score(grub, lambda c: {"x": 9 * c} | signals, objective="direction", max_pull=2).rank

    assert rank(x=np.nan) < rank(tilt=3) < rank(pull=4) < rank(pull=2.5) < -1e9 < rank(pull=2, tilt=1)


def test_without_a_cycle_the_whole_duration_counts(grub):
    for key in grub.gait.channels:
        grub = grub.remove(f"gait.channels.{key}")
    assert score(grub, lambda seconds: {"x": np.minimum(seconds, 3)}).fitness == pytest.approx(3)


def test_scoring_waits_for_a_fast_gait_to_start_and_settle(grub):
    late = grub.replace({"gait.period": 0.25, "quirks.actuation_start": 1.0, "duration": 5})
    schedule = Scorer(late, Settings()).schedule
    assert (schedule.settle, schedule.cycles) == (8, 8)


def test_reach_is_from_the_nearest_voxel(grub):
    lifted = score(grub, lambda _: {"voxel.0_0_1.z": 0.1}, objective="reach", target=(0.01, 0.01, 0.2))
    assert lifted.fitness == pytest.approx(-0.07)


def test_escape_counts_what_is_past_the_wall(grub):
    caged = grub.replace({"world.obstacles.wall": {"centre": (0.21, 0, 0), "size": (0.02, 1, 1)}})
    inside, nose_out = (
        score(caged, lambda _, way=way: {"voxel.7_0_0.x": way}, objective="escape") for way in (0, 0.36)
    )
    assert nose_out.fitness - inside.fitness == pytest.approx((0.32 + 0.01 * 0.36) / 32)
    with pytest.raises(SceneError, match="needs obstacles"):
        Scorer(grub, Settings(objective="escape"))


def test_the_bearing_is_as_the_robot_sees_it(grub):
    sideways = score(grub, lambda cycles: {"x": -cycles, "heading": np.pi / 2})
    assert sideways.features["bearing"] == pytest.approx(np.pi / 2)


@pytest.mark.parametrize(
    ("name", "message"), [("distanc", "'distance'"), ("men:x", "'mean'"), ("", "neither")]
)
def test_an_unknown_objective_is_explained(grub, name, message):
    with pytest.raises(SceneError, match=message):
        Scorer(grub, Settings(objective=name))


def test_trials_count_by_their_worse_half_and_any_fault_bars():
    trials = [Score(fitness=value) for value in (4, 1, 9, 2)]
    assert cautious(trials).rank == 1.5
    assert cautious([*trials, Score(fitness=7, fault="It toppled.")]).fault
    assert cautious([*trials, Score(fault="It blew up.")]).fitness is None


def test_cubes_vary_apart_from_each_other_around_their_own_values(grub):
    scene = grub.replace({"modules.module1.inflate_gain": 1e-6})
    robots = [scene.replace(trial.overrides(scene)) for trial in draw_trials(scene, Variation(), 100, seed=1)]
    paths = ["modules.module1.inflate_gain", "modules.module2.inflate_gain", "modules.module2.fill_time"]
    logs = np.log(
        [[robot.get(path) for robot in robots] for path in [*paths, "materials.soft.static_friction"]]
    )
    assert np.exp(logs.mean(1)) == pytest.approx([1e-6, 3.2e-6, 0.25, 1], rel=0.01)
    assert logs.std(1) == pytest.approx([0.15, 0.15, 0.25, 0.2], rel=0.06)
    assert np.abs(np.corrcoef(logs) - np.eye(4)).max() < 0.3


@pytest.mark.parametrize(
    ("example", "causes"),
    [
        ("worm", {"strength", "lag", "friction"}),
        ("walker", {"strength", "friction"}),
        ("sucker", {"friction"}),
        ("rigid-quadruped", {"friction"}),
        ("cable-robot", set()),
    ],
)
def test_a_scene_says_what_scatters(example, causes):
    scene = load(example)
    assert {group.cause for group in scene.scatter()} == causes
    assert all(scene.in_force(path) > 0 for group in scene.scatter() for path in group.paths)


@pytest.mark.parametrize("name", [name for name in PRESETS if PRESETS[name].settings().method != "gp"])
def test_a_result_lasts_as_long_as_it_was_scored(name, grub, script, tmp_path):
    scored = []

    def motion(scene, cycles):
        scored.append(cycles[-1] * (scene.cycle() or 1))
        return {"x": cycles}

    script(motion)
    scene = None if PRESETS[name].world else grub
    run = evolve(scene, tmp_path, preset=name, population=4, generations=1)
    written = [load(path) for path in (tmp_path / "best.json", *tmp_path.glob("*/*.json"))]
    for result in (run.best_scene, *written):
        assert result.duration == pytest.approx(max(*scored, run.scene.duration))
