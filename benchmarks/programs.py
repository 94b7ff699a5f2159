"""Whether genetic programming, from random programs, finds a creature that reaches a goal 10 m away.

    python -m benchmarks.programs [SEED...]

A search stops when its best program passes a check, or after 10 CPU-minutes, which include the checks. A
program that passes is then tested, once, on lives that neither the search nor the checks have seen.
"""

import math
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np

import voxelgait as vg
from voxelgait.errors import Cancelled
from voxelgait.optimize.run import Run

SEEDS = 1, 2, 3
CPU_SECONDS = 600
DISTANCE, NEAR = 10, 2  # m
CHECK, TEST = range(1000, 1020), range(2000, 2020)  # seeds of lives
TO_STOP, TO_SUCCEED = 19, 16  # arrivals, of 20
WORTH_CHECKING = 5  # m of fitness


def arrivals(scene: vg.Scene, seeds: range) -> int:
    """In how many lives it grows and comes near the goal, which lies another way in each."""
    count = 0
    for seed in seeds:
        angle = math.tau * seed / len(seeds)
        placed = scene.replace({"goal.x": DISTANCE * math.cos(angle), "goal.y": DISTANCE * math.sin(angle)})
        life = placed.simulation(seed).sample(np.linspace(0, scene.duration, 81), ["nodes", "goal_distance"])
        count += bool(life["nodes"][-1] > 1 and life["goal_distance"].min() <= NEAR)
    return count


def search(seed: int) -> bool:
    began = time.process_time()

    def stop_if_done(run: Run) -> None:
        promising = run.records and run.records[-1].rank > WORTH_CHECKING
        is_new = promising and run.records[-1].generation == run.generation
        if (
            is_new and arrivals(run.best_scene, CHECK) >= TO_STOP
        ) or time.process_time() - began > CPU_SECONDS:
            raise Cancelled("Stopped.")

    with tempfile.TemporaryDirectory() as folder:
        with suppress(Cancelled):
            vg.evolve(
                out=folder,
                preset="genes",
                seed=seed,
                generations=10_000,
                workers=1,
                on_generation=stop_if_done,
            )
        spent, run = time.process_time() - began, vg.open_run(folder)
    arrived = arrivals(run.best_scene, TEST)
    print(f"Seed {seed}: {run.generation} generations, {spent:.0f} CPU-s, fitness {run.best_fitness:.2f} m.")
    print(f"It comes within {NEAR} m in {arrived} of {len(TEST)} new lives.")
    print(run.best_scene.get("genes"), flush=True)
    return arrived >= TO_SUCCEED and spent <= CPU_SECONDS


if __name__ == "__main__":
    results = [search(seed) for seed in [int(word) for word in sys.argv[1:]] or SEEDS]
    print(f"{sum(results)} of {len(results)} searches succeeded.")
