"""Stable-Baselines3's PPO, with its default settings, learns tasks from scratch.

python -m benchmarks.learning [TASK ...]

It needs stable-baselines3. A run stops when it earns five times what a random policy does, either way, and
at least 2; or else after ten CPU-minutes. The reward is then measured again, on other seeds.
"""

import sys
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO

from benchmarks.tasks import UNSEEN, play, play_at_random

MOST_SECONDS, STEPS_BETWEEN_CHECKS, LEAST_TARGET = 600, 8192, 2
CHECKS = range(100, 103)


def learn(task, seed):
    name = f"voxelgait/{task.capitalize()}-v0"
    judge = gymnasium.make(name)
    chance = np.abs(play_at_random(judge, UNSEEN)[0]).mean()
    began, model = time.process_time(), PPO("MlpPolicy", name, seed=seed, device="cpu")

    def reward(seeds):
        return np.mean([play(judge, lambda seen: model.predict(seen)[0], own)[0] for own in seeds])

    while time.process_time() - began < MOST_SECONDS:
        model.learn(STEPS_BETWEEN_CHECKS, reset_num_timesteps=False)
        if reward(CHECKS) >= 1.2 * max(5 * chance, LEAST_TARGET):  # with room for the luck of a few seeds
            break
    spent, earned = time.process_time() - began, reward(UNSEEN)
    print(
        f"{task}, seed {seed}: {earned:.1f}, or {earned / chance:.1f} times random's {chance:.2f},"
        f" after {model.num_timesteps:,} steps and {spent:.0f} CPU-seconds",
        flush=True,
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    for task in sys.argv[1:] or ("walk", "push"):
        for seed in range(3):
            learn(task, seed)
