"""Tasks as data: how a robot is staged, what a seed varies, and how an episode is judged."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.io.evogym import robot_from_array
from voxelgait.physics.voxel.courses import TASKS
from voxelgait.physics.voxel.editing.resampling import doubled

EDGE = 0.02
BLOCK = robot_from_array(np.array([3, 4, 3, 4]).reshape(4, 1, 1) * np.ones((4, 2, 2), int))


def ending(scene, seed=0):
    simulation = scene.simulation(seed)
    simulation.advance_to(scene.duration)
    return simulation.read() | {"time": simulation.time, "finished": simulation.finished}


def coasting(velocity, **task):
    """A robot at rest in empty space, and a ball whose path is known."""
    ball = vg.Voxels([(6, 0, 0)], "m2")
    still = {
        "world.gravity": 0,
        "world.floor": False,
        "materials.m3.expansion": 0,
        "materials.m4.expansion": 0,
    }
    scene = BLOCK.add_body("ball", ball).replace(still | {"bodies.ball.velocity": velocity, "duration": 0.5})
    return scene.replace({"task": {"interval": 0.1} | task})


@pytest.mark.parametrize("name", TASKS)
def test_no_mark_is_reached_by_standing_still_or_falling_over(name):
    limp = {"materials.m3.expansion": 0, "materials.m4.expansion": 0}
    standing = BLOCK.replace(limp).with_task(name)
    assert not standing.remarks() and standing.task.about
    end = ending(standing.replace({"duration": 1.0}))
    assert not end["success"] and abs(end["reward"]) < 0.5

    leaning = np.zeros((4, 1, 12), int)  # a tower with its weight ahead of its foot
    leaning[0], leaning[:, :, 9:] = 1, 1
    end = ending(robot_from_array(leaning).with_task(name).replace({"duration": 2.0}))
    assert not end["success"]
    if name in ("walk", "rough", "stairs"):
        assert end["failed"] == 1 and end["finished"] and end["time"] < 2


@pytest.mark.parametrize("name", TASKS)
def test_a_reference_robot_has_its_task_and_mostly_meets_the_mark(name):
    """benchmarks/tasks.py tries ten seeds."""
    scene = vg.load(f"task-{name}")
    assert scene.task == scene.with_task(name).task
    assert sum(ending(scene, seed)["success"] for seed in range(3)) >= 2


@pytest.mark.parametrize("name", ["climb", "goal", "push", "walk"])
def test_a_reference_robot_keeps_its_travel_at_twice_the_resolution(name):
    """benchmarks/resolution.py tries the slower ones too."""
    scene = vg.load(f"task-{name}")
    coarse, fine = (vg.simulate(each, signals="xyz").displacement for each in (scene, doubled(scene)))
    assert fine @ coarse == pytest.approx(coarse @ coarse, rel=0.25)


def test_a_blown_up_episode_fails_and_says_why():
    [result] = vg.score([BLOCK.replace({"solver.step": 0.01})], "walk")
    assert result.success == 0 and result.fitness is None and "blew up" in result.reason


def test_rewards_follow_a_known_path():
    def reward(counts, weight):
        term = {"signal": "body.ball.x", "counts": counts, "weight": weight}
        return ending(coasting((0.2, 0, 0), reward={"a": term}))["reward"]

    assert reward("gain", -3) == pytest.approx(-0.3, rel=1e-4)
    assert reward("best", -3) == 0 and reward("best", 3) == pytest.approx(0.3, rel=1e-4)
    assert reward("sum", 1) == pytest.approx(0.2 * 0.1 * (0.1 + 0.2 + 0.3 + 0.4 + 0.5), rel=1e-4)


def test_a_limit_fails_the_episode_and_a_mark_may_end_it():
    far = {"far": {"signal": "body.ball.x", "least": 0.05}}
    met = ending(coasting((0.2, 0, 0), mark=far))
    assert met["success"] and not met["finished"]
    early = ending(coasting((0.2, 0, 0), mark=far, ends_at_mark=True))
    assert early["success"] and early["time"] == pytest.approx(0.3)
    near = {"near": {"signal": "body.ball.x", "most": 0.07}}
    failed = ending(coasting((0.2, 0, 0), mark=far, limits=near, penalty=2))
    assert (failed["success"], failed["failed"], failed["reward"]) == (0, 1, -2)
    assert failed["time"] == pytest.approx(0.4)


def test_the_goal_is_seen_from_where_a_seed_puts_the_robot():
    start = {"shift": (0.01, 0.01, 0.01), "turn": 1.0}
    scene = coasting((0.1, 0.2, 0.3), start=start, goal={"at": (0.13, 0.01, 0.01), "body": "ball"})
    simulation, robot = scene.simulation(5), scene.voxels.body.mask("")
    rest = (scene.voxels.cells[robot] + 0.5) * EDGE
    simulation.advance_to(0.3)
    read, centres = simulation.read(), simulation.positions()
    turn = Rotation.from_euler("z", read["heading"])
    assert 0.1 < abs(read["heading"]) < 1 and read["elastic_energy"] < 1e-12
    np.testing.assert_allclose(
        centres[robot] - centres[robot].mean(0), turn.apply(rest - rest.mean(0)), atol=1e-6
    )
    way = turn.inv().apply(centres[~robot][0] - centres[robot].mean(0))
    wanted = [*way, np.hypot(*way[:2]), np.arctan2(way[1], way[0])]
    names = "ahead", "left", "up", "distance", "bearing"
    assert [read[f"goal.{name}"] for name in names] == pytest.approx(wanted, abs=1e-5)


def test_one_seed_gives_one_episode_alone_or_in_lanes():
    scene = BLOCK.with_task("rough").replace({"duration": 0.6, "brain": {}})
    signals = ["x", "y", "reward"]
    together = vg.simulate_batch(scene, [{}] * 16, [0.3, 0.6], signals=signals, seeds=range(16))
    assert len({trace["x"][-1] for trace in together}) == 16
    for seed in (0, 11):
        alone = scene.simulation(seed).sample([0.1, 0.3, 0.6], signals)
        assert [alone[name][-1] for name in signals] == [together[seed][name][-1] for name in signals]


def test_the_world_comes_to_the_robot_and_goes_again():
    moved = BLOCK.replace({"voxels": BLOCK.voxels.moved_to(BLOCK.voxels.cells + np.array([7, -3, 5]))})
    staged = moved.with_task("bridge")
    assert staged.voxels.cells[staged.voxels.body.mask("")].min(0).tolist() == [7, -3, 0]
    assert staged.world.terrain.start.x == pytest.approx(12 * EDGE)
    assert all(region.contains(staged.voxels.cells).sum() == 4 for region in staged.regions.values())
    assert staged.with_task("push") == moved.with_task("push")
    assert staged.with_task("bridge") == staged


def test_a_scene_lends_its_task_to_a_robot_that_fits_its_start():
    course, small = BLOCK.with_task("push"), robot_from_array(np.full((2, 2, 1), 3))
    staged = small.with_task(course)
    assert staged.task.reward == course.task.reward
    assert staged.voxels.cells[staged.voxels.body.mask("crate")].min(0).tolist() == [3, 0, 0]
    with pytest.raises(SceneError, match="5 × 2 × 1 voxels does not fit the task's start of 4 × 2 × 2"):
        robot_from_array(np.full((5, 2, 1), 3)).with_task(course)
    with pytest.raises(SceneError, match="same voxel_size"):
        small.replace({"voxel_size": 0.01}).with_task(course)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"task.reward.x.signal": "body.box.x"}, "task.reward.x.signal: there is no signal 'body.box.x'"),
        ({"task.mark.far.signal": "reward"}, "cannot also read it"),
        ({"task.goal": {"body": "box"}}, "the body 'box'"),
        ({"task.varied.a": {"path": "world.gravty"}}, "Did you mean 'gravity'"),
        ({"task.varied.a": {"path": "name"}}, "no number"),
        ({"task.varied.a": {"path": "materials.m3.density", "low": -2000}}, "greater than 0"),
    ],
)
def test_a_faulty_task_says_what_is_wrong(changes, words):
    with pytest.raises(SceneError, match=words):
        BLOCK.with_task("walk").replace(changes).simulation()


def test_the_largest_piece_is_kept_and_set_on_the_floor():
    crumbs = np.zeros((6, 1, 5), int)
    crumbs[0, 0, 0], crumbs[2:5, 0, 3] = 3, 3
    scene = robot_from_array(crumbs).add_body("ball", vg.Voxels([(9, 0, 4)], "m2"))
    assert scene.largest_piece().on_floor().voxels.cells.tolist() == [
        [2, 0, 0],
        [3, 0, 0],
        [4, 0, 0],
        [9, 0, 4],
    ]


def test_voxels_are_cut_off_a_running_robot():
    scene = BLOCK.with_task("walk").replace({"brain": {}, "world.gravity": 0, "world.floor": False})
    simulation = scene.simulation()
    simulation.advance_to(0.25)
    kept = scene.voxels.cells[:, 0] < 3
    positions, velocities = simulation.positions()[kept], simulation.velocities()[kept]
    simulation.remove_voxels(scene.voxels.cells[~kept])
    np.testing.assert_allclose(simulation.positions(), positions)
    simulation.advance_to(0.5)  # nothing pushes on what is left, so it keeps its momentum
    assert np.abs(velocities.mean(0)).max() > 1e-3
    np.testing.assert_allclose(simulation.velocities().mean(0), velocities.mean(0), atol=1e-5)
    assert len(simulation.scene.voxels) == 12 and simulation.frame()
    with pytest.raises(SceneError, match=r"no voxel at \(3, 0, 0\)"):
        simulation.remove_voxels([(3, 0, 0)])


def test_removing_an_entry_leaves_no_empty_body_or_module():
    scene = vg.VoxelScene().add_module((0, 0, 0)).add_module((4, 0, 0))
    second = scene.voxels.painted(scene.voxels.module.mask("cube2"), body="other")
    scene = scene.replace({"voxels": second, "bodies.other": {}})
    alone = scene.remove("bodies.other")
    assert (list(alone.modules), list(alone.gait.channels), alone.bodies) == (["cube1"], ["1"], {})
    assert BLOCK.add_body("ball", vg.Voxels([(6, 0, 0)], "m2")).remove("materials.m2").bodies == {}


def test_a_body_takes_what_was_on_it_and_what_read_it_along():
    assert not BLOCK.with_task("bridge").remove("bodies.bridge").regions
    point, sensor = {"type": "point"}, {"type": "sensor", "signal": "tip"}
    watched = {"probes.tip": point | {"cell": (5, 0, 0)}, "probes.own": point, "network.neurons.eye": sensor}
    left = BLOCK.with_task("push").replace(watched).remove("bodies.crate")
    assert left.voxels == BLOCK.voxels and not left.bodies and not left.faults()
    assert (list(left.probes), left.network.neurons, left.task.goal) == (["own"], {}, None)
    assert {signal for signal, _ in left.task.needed_signals()} == {"x", "vx", "vy", "vz", "heading", "tilt"}


@pytest.mark.parametrize("name", ["rough", "escape"])
def test_a_swelling_robot_among_scenery_moves_in_a_batch_as_alone(name):
    """Contacts are measured again after so much motion, which both must count alike."""
    scene, times = vg.load(f"task-{name}"), [0, 1]
    together = vg.simulate_batch(scene, [{"gait.period": 0.3 + 0.02 * own} for own in range(8)], times)
    alone = scene.replace({"gait.period": 0.3}).simulation().sample(times, ["x"])
    assert alone["x"][-1] == together[0]["x"][-1] != 0
