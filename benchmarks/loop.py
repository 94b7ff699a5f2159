"""The whole loop on a robot that the fast model cannot match: hollow cubes on the virtual rig (synthetic).

python -m benchmarks.loop [SCENE] [--seeds N ...]

Fast cubes are fitted to the hollow design once. For each hidden robot they are calibrated cube by cube, and
then twice on a crawl, after which a robust gait is evolved and pushed. Travel and gaps are in mm a cycle.
"""

import argparse
import tempfile

import numpy as np

import voxelgait as vg
from voxelgait.hardware.stand import on_stand

SEEDS = range(5)  # chosen before any was run. The procedure was worked out on 10 and 11.
# Changes to hollow-worm. Cubes that balloon further roll, and less damped ones wobble as they empty.
ROBOT = {
    "magnets": {},
    "gait.period": 1.0,
    "materials.ecoflex.viscosity": 150,
    "pneumatics.exhaust_conductance": 1e-8,
}
STAND_CYCLES, CRAWL_CYCLES = 4, 6
DUTIES = 0.25, 0.6  # a hollow cube goes on swelling, and was fitted no further
REACHES = 0.5, 0.08  # of phases and duties from the last gait, in each round
FITTED = (
    "materials.corner.static_friction,materials.corner.sliding_friction",
    "materials.silicone.modulus,materials.silicone.viscosity",
    "materials.silicone.expansion_axes.x,materials.silicone.expansion_axes.y",
)
LEEWAY = 1.6  # a factor on each of those, either way


def push(scene: vg.Scene, rig: vg.VirtualRig, cycles: int = CRAWL_CYCLES):
    return vg.record(scene, rig, cycles * scene.gait.period)


def predicted_and_measured(predictor: vg.Scene, recording) -> tuple[float, float]:
    (robot,) = vg.compare([recording], scenes=[predictor])
    return 1e3 * robot.simulated, 1e3 * robot.mean


def evolved(scene: vg.Scene, reach: float, seed: int) -> vg.Scene:
    search = {}
    for path in scene.search_space():
        ends = scene.get(path) - reach, scene.get(path) + reach
        search[path] = tuple(np.clip(ends, *DUTIES)) if "duty" in path else ends
    budget = {"population": 16, "generations": 6, "robust": 4, "leaders": 0, "workers": 1}
    with tempfile.TemporaryDirectory() as folder:
        run = vg.evolve(
            scene, folder, objective="direction", search=search, from_scene=True, seed=seed, **budget
        )
    return run.best_scene


def loop(fast: vg.Scene, seed: int) -> list[float]:
    """The even wave's travel, and for each round its gait's, with the gaps without and with calibration."""
    rig, period = vg.VirtualRig(seed=seed), {"gait.period": fast.gait.period}
    row = [abs(predicted_and_measured(fast, push(fast.replace(fast.even_wave()), rig))[1])]
    cubes = [push(on_stand(fast, key).replace(period), rig, STAND_CYCLES) for key in fast.modules]
    responses = [f"modules.{key}.{name}" for key in fast.modules for name in ("inflate_gain", "empty_time")]
    scene, crawl = vg.calibrate(fast, cubes, responses, hold_out=0).scene, push(fast, rig)
    bounds = {name: (own / LEEWAY, own * LEEWAY) for name in FITTED if (own := fast.get(name.split(",")[0]))}
    for reach in REACHES:
        scene = evolved(vg.calibrate(scene, crawl, bounds, hold_out=0).scene, reach, seed)
        crawl = push(scene, rig)
        (before, measured), (after, _) = (predicted_and_measured(own, crawl) for own in (fast, scene))
        row += measured, abs(before - measured), abs(after - measured)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", help="hollow, or already fitted")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    given = parser.parse_args()
    scene = vg.load(given.scene) if given.scene else vg.load("hollow-worm").replace(ROBOT)
    fast = scene if scene.stands_in else vg.fit_fast_model(scene).scene
    print("| Seed | Even wave |" + " Evolved gait | Gap, uncalibrated | Gap, calibrated |" * len(REACHES))
    rows = []
    for seed in given.seeds:
        rows.append(loop(fast, seed))
        print(f"| {seed} |", " | ".join(f"{value:.1f}" for value in rows[-1]), "|", flush=True)
    print("| Median |", " | ".join(f"{value:.1f}" for value in np.median(rows, 0)), "|")


if __name__ == "__main__":
    main()
