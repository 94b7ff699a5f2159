"""The winner of a search must hold. The engine is scripted, so that the right winner is known."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.physics.voxel.editing.recasting import as_beams

PHASE = "gait.channels.2.phase"
LIMIT = 0.6  # a later phase goes further, but past this only on the coarse grid


@pytest.fixture
def evolve(grub, script, tmp_path):
    def run(finer, **settings):
        def motion(scene, cycles):
            phase = scene.get(PHASE)
            kept = finer if scene.voxel_size < grub.voxel_size and phase > LIMIT else 1
            return {"x": 0.01 * phase * kept * cycles}

        script(motion)
        usual = {"search": {PHASE: (0, 0.8)}, "population": 16, "generations": 1, "method": "ga"}
        return vg.evolve(grub, tmp_path / "run", **usual | settings)

    return run


@pytest.mark.parametrize("finer", [0.1, -1])
def test_the_winner_is_the_best_that_holds(evolve, history, finer):
    run = evolve(finer, leaders=16)
    phases = [float(row[PHASE]) for row in history(run)]
    assert run.best_scene.get(PHASE) == max(phase for phase in phases if phase <= LIMIT) < max(phases)
    assert run.checks[0][1].finer.relative_change == pytest.approx(finer - 1)
    assert "A fitter one does not hold" in run.doubt
    assert vg.load(run.folder / "best.json") == run.best_scene == vg.open_run(run.folder).best_scene
    assert vg.evolve(out=run.folder, resume=True).best_scene == vg.load(run.folder / "best.json")
    assert vg.load(run.folder / "best.json") == run.best_scene


def test_a_best_that_holds_is_the_only_one_checked(evolve):
    run = evolve(0.9)
    assert [leader for leader, _ in run.checks] == [run.winner] == [run.records[-1]]
    assert "twice the resolution" in run.figures(run.winner) and not run.doubt


def test_if_no_leader_holds_the_best_wins_with_a_warning(evolve):
    run = evolve(0.1, generations=6)
    assert run.winner == run.records[-1]
    assert "None of the 5 best" in run.doubt and "refine" in run.doubt


@pytest.mark.parametrize(("curving", "holds"), [(0.1, True), (0.5, False)])
def test_a_leader_that_curves_away_is_judged_by_where_it_ends(grub, script, tmp_path, curving, holds):
    def arc(rate, cycles):
        return 0.01 * (np.exp(1j * rate * cycles) - 1) / rate

    def motion(scene, cycles):
        place = arc(curving if scene.voxel_size < grub.voxel_size else 0.02, cycles)
        return {"x": place.real, "y": place.imag}

    script(motion)
    scene = grub.replace({"duration": 8 * grub.gait.period})
    [(_, found), *_] = vg.evolve(scene, tmp_path, population=4, generations=1).checks
    coarse, fine = arc(0.02, 8), arc(curving, 8)
    assert found.finer.relative_change == pytest.approx((fine / coarse).real - 1)
    assert found.holds == holds


def test_refine_leads_the_search_to_the_best_that_holds(evolve):
    run = evolve(0.1, generations=12, method="cmaes", refine=True)
    assert LIMIT - 0.02 < run.best_scene.get(PHASE) <= LIMIT
    assert not run.doubt


def test_refine_does_not_settle_for_standing_still(grub, script, tmp_path):
    def motion(scene, cycles):
        """Between the still gaits and the fastest none holds, and the slower ones come nearer to it."""
        phase = scene.get(PHASE)
        is_finer = scene.voxel_size < grub.voxel_size
        return {"x": 0.01 * phase * cycles * (0.72 - 0.1 * phase if is_finer and 0.05 < phase < LIMIT else 1)}

    script(motion)
    search = {"search": {PHASE: (0, 0.8)}, "population": 8, "generations": 12, "method": "cmaes"}
    start = grub.replace({PHASE: 0.22})
    for seed in range(3):
        run = vg.evolve(start, tmp_path / str(seed), refine=True, from_scene=True, seed=seed, **search)
        assert run.best_scene.get(PHASE) > LIMIT and not run.doubt


def test_refine_bars_bodies_that_move_only_on_their_grid(script, tmp_path):
    def motion(scene, cycles):
        count = len(scene.voxels) * (scene.voxel_size / 0.02) ** 3
        return {"x": 1e-4 * count * cycles * (scene.voxel_size == 0.02 or count < 60)}

    script(motion)
    plain, refined = (
        vg.evolve(out=tmp_path / str(refine), preset="walking", population=8, generations=4, refine=refine)
        for refine in (False, True)
    )
    assert len(plain.scene_of(plain.records[-1]).voxels) >= 60 > len(refined.best_scene.voxels)
    assert refined.winner == refined.records[-1]


def test_refine_is_refused_where_there_is_no_finer_model(tmp_path):
    with pytest.raises(vg.VoxelgaitError, match="finer model"):
        vg.evolve("rigid-quadruped", tmp_path / "run", refine=True)


def test_a_search_on_fast_cubes_gives_the_hollow_model_s_figure_too(script, tmp_path):
    script(lambda scene, cycles: {"x": (0.009 if scene.solid else 0.01) * cycles})
    run = vg.evolve(as_beams(vg.load("hollow-worm")), tmp_path, population=4, generations=1, robust=2)
    assert run.figures(run.winner) == "10 mm/cycle (the hollow model: 9 mm/cycle)"
