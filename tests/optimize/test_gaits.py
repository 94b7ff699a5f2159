"""Gait search against scripted motion, whose best gait is known."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.errors import SceneError


def lag(scene):
    return (scene.get("gait.channels.2.phase") - scene.get("gait.channels.1.phase")) % 1


def stride(scene):
    """At its greatest with a lag of 0.3 and the longest duty."""
    return 0.01 * (1 + np.cos(2 * np.pi * (lag(scene) - 0.3))) * scene.get("gait.channels.1.duty")


def squeeze(scene):
    return 2 / scene.gait.period


def test_the_best_playable_gait_is_found_in_full_batches(grub, script, tmp_path):
    batches = script(lambda scene, cycles: {"x": stride(scene) * cycles})
    run = vg.evolve(grub, tmp_path, population=32, generations=25, leaders=0)
    assert lag(run.best_scene) == pytest.approx(0.3, abs=0.04)
    assert run.best_scene.get("gait.channels.1.duty") == pytest.approx(0.8, abs=0.02)  # 1.6 s of 2
    assert run.best_fitness == pytest.approx(stride(run.best_scene))
    assert run.baselines["wave"] == pytest.approx(0.005 * (1 + np.cos(0.1 * np.pi)))
    assert {len(batch) for batch in batches} == {16}
    assert not any(scene.playing_faults() for batch in batches for scene in batch if squeeze(scene) == 1)
    assert not run.warning


def test_valve_limits_hold_when_the_period_is_searched_too(grub, script, tmp_path):
    script(lambda scene, cycles: {"x": scene.get("gait.channels.1.duty") * scene.gait.period * cycles})
    search = {"gait.period": (1, 3), "gait.channels.1.duty": None}
    run = vg.evolve(grub, tmp_path, search=search, population=16, generations=15)
    assert 1.5 < run.best_fitness <= 1.6 and not run.best_scene.playing_faults()


def test_impossible_valve_limits_are_refused_before_anything_is_written(grub, tmp_path):
    with pytest.raises(SceneError, match="Lengthen gait"):
        vg.evolve(grub.replace({"gait.period": 0.2}), tmp_path / "run")
    with pytest.raises(SceneError, match="Channel 1 inflates for"):
        vg.evolve(grub.replace({"gait.channels.1.duty": 0.95}), tmp_path / "run", method="ga")
    assert not (tmp_path / "run").exists()


def test_the_winner_stays_upright_whole_and_finite(grub, script, tmp_path):
    def motion(scene, cycles):
        duties = [channel.duty for channel in scene.gait.channels.values()]
        if duties[2] > 0.6:
            return "It blew up at t = 1 s."
        return {"x": sum(duties) * cycles, "tilt": 2 * duties[0], "pull": 10 * duties[1]}

    script(motion)
    run = vg.evolve(grub, tmp_path, max_pull=4, max_tilt=1, population=16, generations=40)
    limits = np.array([0.5, 0.4, 0.6, 0.8])
    duties = np.array([channel.duty for channel in run.best_scene.gait.channels.values()])
    assert (duties <= limits).all() and duties.sum() > 0.9 * limits.sum()


def test_the_genetic_algorithm_varies_phases_only_and_records_lineage(grub, script, history, tmp_path):
    script(lambda scene, cycles: {"x": stride(scene) * cycles})
    run = vg.evolve(grub, tmp_path, preset="sui", population=20, generations=10)
    rows = history(run)
    assert [name for name in rows[0] if "." in name] == [f"gait.channels.{key}.phase" for key in "1234"]
    born = {row["id"]: int(row["generation"]) for row in rows}
    assert len(born) == run.evaluations == 200 > run.simulations
    for row in rows[20:]:
        assert {born[parent] for parent in row["parents"].split()} == {int(row["generation"]) - 1}


def test_a_repertoire_covers_headings_and_turns(grub, script, tmp_path):
    def motion(scene, cycles):
        bearing = 2 * np.pi * scene.get("gait.channels.1.phase")
        turn = 0.02 * np.sin(2 * np.pi * scene.get("gait.channels.2.phase"))
        way = scene.get("gait.channels.3.duty") * cycles
        return {"x": way * np.cos(bearing), "y": way * np.sin(bearing), "heading": turn * cycles}

    script(motion)
    run = vg.evolve(grub, tmp_path, preset="repertoire", population=32, generations=20)
    assert len(run.front) == 12 * 5 == len(list((tmp_path / "front").iterdir()))
    assert np.median([member.fitness for member in run.front]) > 0.7
    member = run.front[7]
    assert vg.load(tmp_path / "front" / f"id-{member.id}.json") == run.scene_of(member)


def test_no_reported_fitness_comes_from_screening(grub, script, history, tmp_path):
    script(lambda scene, cycles: {"x": squeeze(scene) * stride(scene) * cycles})  # screening flatters
    run = vg.evolve(grub, tmp_path, generations=8)
    assert {point.screen_factor for point in run.curve} == {8}
    assert run.best_fitness == pytest.approx(stride(run.best_scene)) and run.best_scene.gait.period == 2
    assert all(point.median <= point.best <= 0.016 for point in run.curve)
    rows = history(run)
    assert sum(bool(row["fitness"]) for row in rows) == 16 * len(run.curve) == 48
    assert max(float(row["fitness"] or 0) for row in rows) == pytest.approx(run.best_fitness)


def test_screening_starts_at_the_highest_factor_that_keeps_the_ranking(grub, script, tmp_path):
    def motion(scene, cycles):
        return {"x": (stride(scene) if squeeze(scene) < 3.5 else scene.get("gait.channels.4.duty")) * cycles}

    script(motion)
    assert vg.evolve(grub, tmp_path, generations=1).curve[0].screen_factor == 3


def test_the_factor_is_lowered_when_the_search_starts_to_exploit_it(grub, script, tmp_path):
    def motion(scene, cycles):
        """Fast play rewards a corner that random gaits miss, and in which the real robot does badly."""
        total = sum(channel.duty for channel in scene.gait.channels.values())
        return {"x": (total if squeeze(scene) > 4.5 else 7.6 - 3 * abs(total - 2.6)) * cycles}

    script(motion)
    run = vg.evolve(grub, tmp_path, population=128, generations=20, method="ga", search=["*.duty"])
    factors = [point.screen_factor for point in run.curve]
    assert factors[0] == 8 and factors[-1] < 8 and factors == sorted(factors, reverse=True)


def test_a_robust_gait_gives_up_a_peak_that_needs_equal_cubes(grub, script, tmp_path):
    def motion(scene, cycles):
        first, second = (m.response(scene.pneumatics).inflate_gain for m in list(scene.modules.values())[:2])
        delicate = 2 / (1 + 30 * abs(np.log(first / second)))
        return {"x": (delicate if scene.get("gait.channels.1.phase") < 0.5 else 1) * cycles}

    script(motion)
    plain, robust = (
        vg.evolve(grub, tmp_path / str(n), robust=n, population=8, generations=3) for n in (0, 8)
    )
    assert (
        plain.best_scene.get("gait.channels.1.phase") < 0.5 <= robust.best_scene.get("gait.channels.1.phase")
    )
    assert robust.best_scene.modules == grub.modules


@pytest.mark.parametrize(
    ("motion", "objective", "warning"),
    [
        ({}, "distance", "Nothing moves"),
        ({}, "z", "scores the same"),
        ("It blew up.", "distance", "It blew up."),
    ],
)
def test_a_hopeless_search_says_so(grub, script, tmp_path, motion, objective, warning):
    script(lambda scene, cycles: motion)
    assert warning in vg.evolve(grub, tmp_path, objective=objective, population=4, generations=3).warning
