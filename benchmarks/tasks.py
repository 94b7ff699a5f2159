"""The tasks: what the reference robots score, and how quickly environments step.

python -m benchmarks.tasks [scores] [speed] [memory] [rough] [--evogym PYTHON]

PYTHON is a Python 3.10 with evogym==2.0.0 and setuptools<80.
`rough` takes ten minutes, and does not run by default.
"""

import argparse
import json
import resource
import subprocess

import numpy as np

import voxelgait as vg
from benchmarks.common import cpu_seconds
from scripts.task_robots import RECIPES, Recipe, reference_robot
from voxelgait.gym import TaskEnv, TaskVectorEnv
from voxelgait.physics.voxel.actuators import Actuators
from voxelgait.physics.voxel.courses import CYCLES, STEPS_IN_CYCLE, TASKS
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.engine import Engine

UNSEEN = range(10)  # searches draw theirs from a million up
VECTOR = 16
ON_ROUGH_GROUND = Recipe(RECIPES["rough"].side, 3, 8, amplitude=0.25, wavelength=6)  # with every input
FLAT = np.array([[3, 3, 3, 3, 3], [3, 1, 2, 1, 3], [4, 2, 2, 2, 4], [4, 3, 3, 3, 4], [4, 4, 3, 4, 4]])
SOLID = np.repeat(FLAT[::-1].T[:, None], 5, axis=1)
EPISODE = CYCLES * STEPS_IN_CYCLE
# It runs in the other Python. Its actions are lengths, about the same at rest and in their swing as ours.
EVOGYM = """
import json, sys, time
import evogym.envs, gymnasium, numpy as np
body, actions = map(np.array, json.load(sys.stdin))
env = gymnasium.make("Walker-v0", body=body)
began = time.process_time()
env.reset()
for action in 1 + 0.2 * actions:
    env.step(action)
print(len(actions) / (time.process_time() - began))
"""


def play(env, policy, seed):
    """An episode's reward, and whether it met the mark."""
    (seen, info), total, over = env.reset(seed=seed), 0.0, False
    env.action_space.seed(seed)
    while not over:
        seen, reward, *endings, info = env.step(policy(seen))
        total, over = total + reward, any(endings)
    return total, info["success"]


def play_at_random(env, seeds):
    return np.array([play(env, lambda _: env.action_space.sample(), seed) for seed in seeds]).T


def scores(_):
    print("| Task | Reward | At the mark | Random: reward | At the mark |")
    for task in TASKS:
        [ours] = vg.score([f"task-{task}"], seeds=UNSEEN, workers=1)
        rewards, successes = play_at_random(TaskEnv(task), UNSEEN)
        marks = ours.success * len(UNSEEN), successes.sum()
        print(f"| `{task}` | {ours.reward:.1f} | {marks[0]:.0f} | {rewards.mean():.1f} | {marks[1]:.0f} |")


def phases(*shape):
    return np.random.default_rng(0).random(shape)


def wave(*shape):
    """An episode's actions: a sine for each muscle, at a phase of its own."""
    cycles = np.arange(EPISODE).reshape(-1, *[1] * len(shape)) / STEPS_IN_CYCLE
    return np.sin(2 * np.pi * (cycles - phases(*shape))).astype(np.float32)


def episode_of(env):
    """A function that resets an environment and steps it through an episode."""
    actions = wave(*env.action_space.shape)

    def run():
        env.reset(seed=0)
        for action in actions:
            truncated = env.step(action)[3]
        assert np.all(truncated), "A robot that has fallen takes no more time."

    run()
    return run


def physics_of(vector):
    """The same motion from the gait, in one call of the kernel: no task, actions or observations."""
    bare = vector.scene.replace({"task": None, "gait.channels.2.phase": 0})
    voxels, layers = bare.voxels, np.zeros((VECTOR, len(bare.voxels)))
    layers[:, Actuators(bare).is_muscle] = phases(*vector.action_space.shape)
    robots = [bare.replace({"voxels": vg.Voxels(voxels.cells, voxels.material, phase=own)}) for own in layers]
    engine = Engine([Blueprint(robot) for robot in robots])
    return lambda: engine.advance(engine.clocks["time"] + bare.duration)


def evogym_pace(python):
    given = json.dumps([FLAT.tolist(), wave(int((FLAT > 2).sum())).tolist()])
    done = subprocess.run([python, "-c", EVOGYM], input=given, capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


def speed(given):
    """Rivals take turns, and each keeps its best round."""
    vector = TaskVectorEnv(VECTOR, "walk", FLAT)
    runs = {
        "5 x 5, alone": (1, episode_of(TaskEnv("walk", FLAT))),
        f"5 x 5, a vector of {VECTOR}": (VECTOR, episode_of(vector)),
        "its physics alone": (VECTOR, physics_of(vector)),
        "5 x 5 x 5, alone": (1, episode_of(TaskEnv("walk", SOLID))),
    }
    paces, theirs = dict.fromkeys(runs, 0.0), 0.0
    for _ in range(5):
        theirs = max(theirs, evogym_pace(given.evogym) if given.evogym else 0)
        for name, (count, run) in runs.items():
            paces[name] = max(paces[name], count * EPISODE / cpu_seconds(run, 3))
    for name, pace in (paces | ({"Evolution Gym, 5 x 5": theirs} if theirs else {})).items():
        print(
            f"{name:24} {pace:9,.0f} control steps a second" + (f" {pace / theirs:6.1f}x" if theirs else "")
        )
    _, together, physics, _ = paces.values()
    print(f"The interface adds {physics / together - 1:.0%} to the vector's physics.")


def memory(_):
    vector = TaskVectorEnv(VECTOR, "walk", FLAT)
    actions = wave(*vector.action_space.shape)
    vector.reset(seed=0)
    for tenth in range(1, 11):
        for step in range(100_000 // VECTOR):
            vector.step(actions[step % EPISODE])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{tenth * 100_000:9,} steps: at most {peak:.1f} MB")


def rough(_):
    """Both searches have the same body, start, budget and episodes."""
    print("Mean reward on 16 unseen grounds\nseed   gait  brain")
    for seed in range(5):
        recipes = [ON_ROUGH_GROUND._replace(seed=seed, brain=brain) for brain in (False, True)]
        best = [reference_robot("rough", recipe) for recipe in recipes]
        rewards = (result.reward for result in vg.score(best, seeds=range(16), workers=1))
        print(f"{seed:4}", *(f"{reward:6.1f}" for reward in rewards), flush=True)


def main():
    parts = {part.__name__: part for part in (scores, speed, memory, rough)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--evogym", metavar="PYTHON")
    given = parser.parse_args()
    for name in given.parts or ("scores", "speed", "memory"):
        parts[name](given)


if __name__ == "__main__":
    main()
