"""The tasks behind Gymnasium's interfaces."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from scipy.spatial.transform import Rotation

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.gym import TaskEnv, TaskVectorEnv
from voxelgait.io.robots import in_task
from voxelgait.physics.voxel.courses import TASKS

FLAT = np.array([[3, 3, 3], [4, 0, 2]])
SOLID = np.array([3, 4, 2]).reshape(3, 1, 1) * np.ones((3, 2, 1), int)


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.filterwarnings("error")
def test_gymnasium_finds_no_fault(name):
    check_env(gym.make(f"voxelgait/{name.capitalize()}-v0").unwrapped, skip_render_check=True)


@pytest.mark.parametrize(
    ("task", "changes", "mode"),
    [
        ("rough", {}, AutoresetMode.NEXT_STEP),
        ("goal", {"task.limits.upright.most": 0.02}, AutoresetMode.SAME_STEP),
        ("escape", {"task.varied.a": {"path": "materials.m3.modulus", "high": 9e3}}, AutoresetMode.NEXT_STEP),
    ],
)
def test_the_native_vector_is_so_many_single_environments(task, changes, mode):
    scene, count = in_task(SOLID, task).replace({"duration": 0.2} | changes), 10
    native = TaskVectorEnv(count, robot=scene, autoreset_mode=mode)
    singles = gym.vector.SyncVectorEnv([lambda: TaskEnv(robot=scene)] * count, autoreset_mode=mode)
    np.testing.assert_equal(native.reset(seed=7), singles.reset(seed=7))
    native.action_space.seed(0)
    endings = 0
    for step in range(7):
        if step == 1:
            mask = np.arange(count) % 3 == 0
            np.testing.assert_equal(
                *(own.reset(options={"reset_mask": mask})[0] for own in (native, singles))
            )
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), singles.step(actions)
        np.testing.assert_equal(ours[:4], theirs[:4])
        assert ours[4].keys() >= theirs[4].keys()
        np.testing.assert_equal(list(ours[4].get("final_obs", ())), list(theirs[4].get("final_obs", ())))
        endings += (ours[2] | ours[3]).sum()
    assert endings >= count


def test_an_observation_is_laid_out_as_documented():
    env = TaskEnv("rough", SOLID)
    env.reset(seed=4)
    for _ in range(3):
        seen, *_ = env.step(action := np.array([1, -0.5, 0.3, -1], np.float32))
    parts = {name: seen[part] for name, part in env.observation_layout.items()}
    simulation = env.scene.simulation(4)
    simulation.load_state(simulation.save_state() | env._episodes._batches[0].engine.save(0))
    read, edge, beat = simulation.read(["z", "vx", "vy", "vz", "heading", "tilt"]), 0.02, 0.05
    turn, centre, cells = (
        Rotation.from_euler("z", read["heading"]),
        simulation.centre_of_mass(),
        env.scene.voxels.cells,
    )
    spots = centre + turn.apply(env.scene.task.looks)
    ground = simulation._blueprint.scene.world.terrain.field().height_at(spots)
    own_axes = Rotation.from_quat(simulation.orientations()).inv()
    wanted = {
        "clock": (np.sin(2 * np.pi * 3 / 8), np.cos(2 * np.pi * 3 / 8)),
        "signals": [
            *(read[name] * beat / edge for name in ("vx", "vy", "vz")),
            read["heading"],
            read["tilt"],
        ],
        "ground": (ground - read["z"]) / edge,
        "position": turn.inv().apply(simulation.positions() - centre) / edge - (cells - cells.mean(0)),
        "velocity": own_axes.apply(simulation.velocities()) * beat / edge,
        "strain": 10 * simulation.strains(),
        "touch": simulation.touches(),
        "activation": [*action[:2], 0, *action[2:], 0],
    }
    assert list(parts) == list(wanted) and np.ptp(ground) > 0
    for name, values in wanted.items():
        np.testing.assert_allclose(parts[name], np.ravel(values), atol=1e-4, err_msg=name)
    np.testing.assert_allclose(3 * (simulation.sizes() - 1), 0.2 * parts["activation"], atol=1e-5)


def test_an_episode_is_the_one_that_its_seed_simulates():
    env = gym.make("voxelgait/Push-v0", robot=FLAT)
    env.reset(seed=3)
    steps = [env.step(np.zeros(4, np.float32))[1:4] for _ in range(240)]
    assert [step[1:] for step in steps] == [(False, False)] * 239 + [(False, True)]
    limp = env.unwrapped.scene.replace({"gait.channels.1.amplitude": 0, "gait.channels.2.amplitude": 0})
    assert sum(step[0] for step in steps) == pytest.approx(vg.simulate(limp, seed=3)["reward"][-1], abs=1e-9)


def test_a_flat_array_stands_as_evolution_gym_draws_it():
    scene = TaskEnv("walk", FLAT).scene
    assert scene.to_array()[:, 0].tolist() == [[4, 3], [0, 3], [2, 3]]
    assert scene.regions["plane"].fixed.y


def test_a_cube_robot_takes_one_action_for_each_valve():
    env = gym.make("voxelgait/Walk-v0", robot=vg.VoxelScene().add_module((0, 0, 0)).add_module((3, 0, 0)))
    env.reset(seed=0)
    for _ in range(3):
        env.step(np.array([0.1, -0.1], np.float32))
    [[first, second]] = env.unwrapped._episodes._batches[0].engine.read(["pressure.1", "pressure.2"])
    assert first > 5e4 and second < -5e4


def test_a_solid_robot_takes_one_action_for_each_cavity_on_a_valve():
    shell = np.ones((3, 3, 3), int)
    shell[1, 1, 1] = 0
    cube = vg.VoxelScene.from_array(shell, {"rubber": {}}, solver={"element": "solid"})
    air = {"gait.channels.1": {}, "cavities.air": {"at": (1, 1, 1), "channel": "1"}, "pneumatics.delay": 0}
    env, pressures = TaskEnv("walk", cube.replace(air | {"gait.period": 0.2})), []
    for action in (1, -1):
        seen, _ = env.reset(seed=0)
        assert np.abs(seen[env.observation_layout["position"]]).max() < 1e-4  # turned as one piece
        env.step(np.float32([action]))
        pressures.append(env._episodes._batches[0].engine.read(["pressure.1"]).item())
    assert pressures[0] > 0 > pressures[1]


def test_blowing_up_ends_one_episode_and_the_next_starts_clean():
    env = TaskEnv(robot=in_task(SOLID, "walk").replace({"solver.step": 0.01}))
    first, _ = env.reset(seed=0)
    seen, reward, terminated, _, info = env.step(np.ones(4, np.float32))
    assert terminated and reward == -3 and not seen.any() and "blew up" in info["failure"]
    np.testing.assert_array_equal(env.reset(seed=0)[0], first)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: TaskEnv("wlak", FLAT), "Did you mean 'walk'"),
        (lambda: TaskEnv("walk", FLAT + 2), "holds 5"),
        (lambda: TaskEnv("walk", [1, 2]), "two or three axes"),
        (lambda: TaskEnv("walk", [[1, 2]]), "no muscle or valve"),
        (lambda: TaskEnv("walk", [[0, 0]]), "has no robot"),
        (lambda: TaskEnv("walk", "roller"), "for voxel robots"),
        (lambda: TaskEnv(robot="worm"), "has no task"),
        (lambda: TaskEnv("walk", FLAT, "ansi"), "no render_mode"),
    ],
)
def test_a_bad_request_says_why(make, words):
    with pytest.raises(SceneError, match=words):
        make()


def test_a_bad_action_says_why():
    env = TaskEnv("walk", FLAT)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(np.zeros(4))
    env.reset()
    for action, words in ((0.5, r"shape \(4,\)"), ([0, 0, np.nan, 0], "finite")):
        with pytest.raises(SceneError, match=words):
            env.step(action)


def test_it_draws_into_arrays_and_into_a_window(qapp):
    with TaskEnv("push", FLAT, "rgb_array") as env:
        env.reset(seed=0)
        before = env.render()
        env.step(np.ones(4))
        assert before.shape == (400, 640, 3) and before.dtype == np.uint8 and (env.render() != before).any()
    with TaskEnv("push", FLAT, "human") as env:
        env.reset(seed=0)
        [window] = [each for each in qapp.topLevelWidgets() if each.isVisible()]
        assert not window.pixmap().isNull()
    assert not window.isVisible()
