"""The whole loop on a robot that the fast model cannot match: hollow cubes on the virtual rig (synthetic).

python -m benchmarks.loop calibrated|fitted [--fast SCENE] [--seeds N ...]

calibrated  Fast cubes, fitted to the hollow design, are calibrated on the stand and on the travel of six
            crawls. A robust gait is evolved and pushed. They are fitted again around the best crawl so far,
            and a second search there gives the last gait. The gaps are of that one, which no fit has seen.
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

SEEDS = range(5)  # chosen before any was run. The procedure was worked out on 10 to 13.
# Changes to hollow-worm. Cubes that balloon further roll, and less damped ones wobble as they empty.
ROBOT = {
    "magnets": {},
    "gait.period": 1.0,
    "materials.ecoflex.viscosity": 150,
    "pneumatics.exhaust_conductance": 1e-8,
}
CYCLES = 4  # of each recording
DUTIES = 0.25, 0.6  # a hollow cube goes on swelling, and was fitted no further
ON_THE_STAND = {"inflate_gain": (5e-6, 1.2e-4), "vacuum_gain": (1e-5, 4e-4), "empty_time": (0.05, 1.5)}
ON_A_CRAWL = {
    "materials.corner.static_friction,materials.corner.sliding_friction": (0.25, 1.6),
    "materials.silicone.static_friction,materials.silicone.sliding_friction": (0.25, 1.6),
    "materials.silicone.modulus,materials.silicone.viscosity": (4e3, 2e4),
    "materials.silicone.expansion_axes.x,materials.silicone.expansion_axes.y": (0.3, 1.1),
}
ANYWHERE, NEAR = 0.5, 0.05  # how far a search may take each phase and duty


def push(scene: vg.Scene, seed: int):
    return vg.record(scene, vg.VirtualRig(seed=seed), CYCLES * ROBOT["gait.period"])


def travel_and_gaps(recording, *predictors: vg.Scene) -> list[float]:
    found = [vg.compare([recording], scenes=[predictor])[0] for predictor in predictors]
    return [1e3 * found[0].mean, *(1e3 * abs(own.simulated - own.mean) for own in found)]


def around(scene: vg.Scene, reach: float) -> dict[str, tuple[float, float]]:
    ends = {path: scene.get(path) + np.array([-reach, reach]) for path in scene.search_space()}
    return {path: tuple(np.clip(own, *DUTIES) if "duty" in path else own) for path, own in ends.items()}


def drawn(scene: vg.Scene, reach: float, random: np.random.Generator) -> vg.Scene:
    return scene.replace({path: random.uniform(*ends) % 1 for path, ends in around(scene, reach).items()})


def evolved(scene: vg.Scene, reach: float, **settings) -> vg.Scene:
    with tempfile.TemporaryDirectory() as folder:
        return vg.evolve(scene, folder, search=around(scene, reach), workers=1, **settings).best_scene


def calibrated(standard: vg.Scene, fast: vg.Scene, seed: int) -> list[float]:
    random, period = np.random.default_rng(seed), {"gait.period": fast.gait.period}
    search = {"population": 16, "robust": 4, "seed": seed, "leaders": 0}
    # The sensor sees the rear face, whose bulge beams cannot match together with the row's length.
    fit_to_travel = partial(vg.calibrate, fit=ON_A_CRAWL, align="swing", hold_out=0)

    cubes = [push(on_stand(fast, key).replace(period), seed) for key in fast.modules]
    wanted = {f"modules.{key}.{name}": ends for key in fast.modules for name, ends in ON_THE_STAND.items()}
    scene = vg.calibrate(fast, cubes, wanted, hold_out=0).scene

    gaits = [fast.replace(fast.even_wave()), fast, *(drawn(fast, ANYWHERE, random) for _ in range(4))]
    crawls = [push(gait, seed) for gait in gaits]
    scene = fit_to_travel(scene, crawls).scene
    crawls.append(push(evolved(scene, ANYWHERE, generations=6, **search), seed))

    best = max(crawls, key=lambda crawl: abs(crawl.travel_per_cycle()))
    scene = scene.replace({path: best.scene.get(path) for path in scene.search_space()})
    scene = fit_to_travel(scene, [best, *(push(drawn(scene, NEAR, random), seed) for _ in range(2))]).scene
    scene = evolved(scene, NEAR, generations=3, from_scene=True, **search)
    return [1e3 * crawls[0].travel_per_cycle(), *travel_and_gaps(push(scene, seed), standard, fast, scene)]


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
    gait = evolved(fast, ANYWHERE)
    return tabulate(
        "Evolved gait | Its gap", lambda seed: travel_and_gaps(push(gait, seed), fast), given.seeds
    )


if __name__ == "__main__":
    main()
