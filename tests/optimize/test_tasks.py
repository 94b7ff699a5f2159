"""Evolving for a task, and scoring for an optimiser of one's own."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.io.robots import in_task, voxel_robot
from voxelgait.optimize.bodies.search import BodySearch
from voxelgait.optimize.tasks import episode_seeds

GRUB = np.array([4, 3, 3]).reshape(3, 1, 1) * np.ones((3, 2, 1), int)
SHORT = in_task(GRUB, "push").replace({"duration": 1.2})


def test_unlike_bodies_are_scored_and_a_failed_one_gets_a_reason():
    toppler = np.array([[3, 3, 3], [3, 0, 0], [3, 0, 0], [3, 0, 0]])
    shares = []
    good, toppled, empty, misfit = vg.score(
        [GRUB, toppler, 0 * GRUB, [[9]]], "walk", seeds=[2, 3], progress=shares.append
    )
    alone = [vg.simulate(in_task(GRUB, "walk"), seed=seed)["reward"][-1] for seed in (2, 3)]
    assert good.fitness == good.reward == np.mean(alone) and not good.reason
    assert "limit 'upright'" in toppled.reason and toppled.success == 0
    assert "no robot" in empty.reason and "holds 9" in misfit.reason and empty.fitness is None
    assert shares[-1] == 1 and shares == sorted(shares)


def test_robots_of_one_shape_keep_their_own_scores():
    robots = [SHORT.replace({"gait.channels.2.phase": phase}) for phase in np.arange(12) / 12]
    for robot, result in list(zip(robots, vg.score(robots), strict=True))[::5]:
        assert result.reward == vg.simulate(robot)["reward"][-1]


def test_an_objective_reads_any_body():
    scene = SHORT.replace({"bodies.crate.velocity": (0.5, 0, 0)})
    [named], [own] = (
        vg.score([scene], objective=objective)
        for objective in ("body.crate.x", lambda scene, trace: trace["body.crate.x"][-1])
    )
    assert named.fitness == own.fitness == pytest.approx(0.5**2 / (2 * 0.32 * 9.81), rel=0.15)


def test_a_mistake_in_the_call_is_raised():
    for arguments, words in (([SHORT], "list of scenes"), ([[SHORT], "wlak"], "Did you mean 'walk'")):
        with pytest.raises(SceneError, match=words):
            vg.score(*arguments)


def test_a_brain_evolves_for_a_task_on_seeds_that_no_test_uses(tmp_path):
    run = vg.evolve(SHORT, tmp_path / "run", brain=True, population=8, generations=3, episodes=2, leaders=1)
    assert run.settings.objective == "reward" and run.best_fitness > run.baselines["scene"]
    seeds = episode_seeds(run.settings, 2)
    assert min(seeds) >= 1_000_000
    assert run.best_fitness == min(vg.simulate(run.best_scene, seed=seed)["reward"][-1] for seed in seeds)


def test_bodies_and_brains_evolve_together_and_resume(tmp_path, monkeypatch):
    """It looks at all that were scored. Which of them survive so short a search is chance."""
    robots, make = [], BodySearch._robot
    monkeypatch.setattr(BodySearch, "_robot", lambda *given: robots.append(make(*given)) or robots[-1])
    settings = {"task": "throw", "brain": True, "population": 6, "episodes": 1, "body": {"size": (3, 2, 2)}}
    whole = vg.evolve(out=tmp_path / "whole", generations=3, **settings)
    vg.evolve(out=tmp_path / "parts", generations=2, **settings)
    assert vg.evolve(out=tmp_path / "parts", generations=3, resume=True).best_scene == whole.best_scene
    assert len({robot.brain.weights for robot in robots}) > 1
    assert len({robot.voxels.cells.tobytes() for robot in robots}) > 1
    assert all(robot.task == whole.scene.task and "block" in robot.bodies for robot in robots)


def test_the_commands_take_a_task_and_a_seed(cli, tmp_path):
    vg.save(voxel_robot(GRUB), tmp_path / "grub.json")
    words = "--task", "throw", "--population", 4, "--generations", 1, "--option", "episodes=1"
    done = cli("evolve", tmp_path / "grub.json", *words, "--out", tmp_path / "run", "--json")
    [seed] = episode_seeds(vg.open_run(tmp_path / "run").settings, 1)
    again = cli("simulate", done.json["best_scene"], "--seed", seed, "--json").json
    assert (again["reward"], again["success"]) == (done.json["best_fitness"], bool(done.json["success"]))
    assert "for voxel robots" in cli("evolve", "roller", *words, "--out", tmp_path / "no").err
