"""The whole loop on a robot that the fast model cannot match: hollow cubes on the virtual rig (synthetic).

python -m benchmarks.loop calibrated|fitted [--fast SCENE] [--seeds N ...]

calibrated  Standard beam cubes are calibrated from the rig's recordings alone: cube by cube, and then twice
            on crawls, each time before a robust gait is evolved and pushed. The gaps are of the last gait.
fitted      The gait of a default search, on fast cubes that were fitted to the hollow design, is pushed.

`--fast` gives those cubes, and saves fitting them. Travel and gaps are in mm a cycle.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np

import voxelgait as vg
from voxelgait.hardware.stand import on_stand
from voxelgait.physics.voxel.editing.recasting import as_beams

SEEDS = range(5)  # chosen before any was run. The procedure was worked out on 10 to 12.
# Changes to hollow-worm. Cubes that balloon further roll, and less damped ones wobble as they empty.
ROBOT = {
    "magnets": {},
    "gait.period": 1.0,
    "materials.ecoflex.viscosity": 150,
    "pneumatics.exhaust_conductance": 1e-8,
}
CYCLES = 4  # of each recording
DUTIES = 0.25, 0.6  # a hollow cube goes on swelling, and was fitted no further
# A free cube's swelling does not show its stiffness. A soft guess keeps the steps long.
SOFT = {"materials.silicone.modulus": 8e3, "materials.silicone.viscosity": 20}
ON_THE_STAND = {"inflate_gain": (1e-6, 4e-5), "empty_time": (0.05, 1), "fill_time": (0.1, 2)}
ON_A_CRAWL = {
    "materials.corner.static_friction,materials.corner.sliding_friction": (0.15, 1.6),
    "materials.silicone.static_friction,materials.silicone.sliding_friction": (0.25, 2),
    "materials.silicone.modulus,materials.silicone.viscosity": (3e3, 2e4),
    "materials.silicone.expansion_axes.x,materials.silicone.expansion_axes.y": (0.2, 1.2),
}
NEAR = 0.05  # the second search keeps phases and duties this close to where the model was last fitted


def push(scene: vg.Scene, seed: int):
    return vg.record(scene, vg.VirtualRig(seed=seed), CYCLES * ROBOT["gait.period"])


def travel_and_gaps(recording, *predictors: vg.Scene) -> list[float]:
    found = [vg.compare([recording], scenes=[predictor])[0] for predictor in predictors]
    return [1e3 * found[0].mean, *(1e3 * abs(own.simulated - own.mean) for own in found)]


def evolved(scene: vg.Scene, reach: float, **settings) -> vg.Scene:
    search = {}
    for path in scene.search_space():
        ends = scene.get(path) - reach, scene.get(path) + reach
        search[path] = tuple(np.clip(ends, *DUTIES)) if "duty" in path else ends
    with tempfile.TemporaryDirectory() as folder:
        run = vg.evolve(scene, folder, search=search, workers=1, **settings)
    return run.best_scene


def calibrated(standard: vg.Scene, fast: vg.Scene, seed: int) -> list[float]:
    period = {"gait.period": standard.gait.period}
    cubes = [push(on_stand(standard, key).replace(period), seed) for key in standard.modules]
    wanted = {
        f"modules.{key}.{name}": ends for key in standard.modules for name, ends in ON_THE_STAND.items()
    }
    scene = vg.calibrate(standard.replace(SOFT), cubes, wanted, hold_out=0).scene
    crawls = [push(own, seed) for own in (standard.replace(standard.even_wave()), standard)]
    wave = travel_and_gaps(crawls[0], standard)[0]
    for reach, search in ((0.5, {"generations": 6}), (NEAR, {"generations": 3, "from_scene": True})):
        scene = vg.calibrate(scene, crawls, ON_A_CRAWL, hold_out=0).scene
        scene = evolved(scene, reach, population=16, robust=4, seed=seed, leaders=0, **search)
        crawls = [push(scene, seed)]
    return [wave, *travel_and_gaps(crawls[0], standard, fast, scene)]


def tabulate(titles: str, row_of: Callable[[int], list[float]], seeds: list[int]) -> None:
    print(f"| Seed | {titles} |")
    rows = []
    for seed in seeds:
        rows.append(row_of(seed))
        print(f"| {seed} |", " | ".join(f"{value:.2f}" for value in rows[-1]), "|", flush=True)
    print("| Median size |", " | ".join(f"{value:.2f}" for value in np.median(np.abs(rows), 0)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("calibrated", "fitted"))
    parser.add_argument("--fast")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    given = parser.parse_args()
    hollow = vg.load("hollow-worm").replace(ROBOT)
    fast = vg.load(given.fast) if given.fast else vg.fit_fast_model(hollow).scene
    if given.what == "calibrated":
        titles = "Even wave | Evolved gait | Its gap: standard cubes | Fitted to the design | Calibrated"
        return tabulate(titles, partial(calibrated, as_beams(hollow), fast), given.seeds)
    gait = evolved(fast, 0.5)
    return tabulate(
        "Evolved gait | Its gap", lambda seed: travel_and_gaps(push(gait, seed), fast), given.seeds
    )


if __name__ == "__main__":
    main()
