"""The whole loop on a robot that the fast model cannot match: hollow cubes on the virtual rig (synthetic).

python -m benchmarks.loop [SCENE] [--magnets]

Fast cubes are fitted to the hollow design once. For each hidden robot they are calibrated, cube by cube and
then on the even wave. A gait is evolved on them and pushed. Travel and gaps are in mm a cycle.
"""

import argparse
import tempfile

import numpy as np

import voxelgait as vg
from voxelgait.hardware.stand import on_stand

SEEDS = range(5)  # chosen before any was run
STAND_CYCLES, CRAWL_CYCLES = 2, 3
LONGEST_DUTY = 0.6  # a hollow cube goes on swelling, and was fitted no further


def push(scene: vg.Scene, rig: vg.VirtualRig, cycles: int = CRAWL_CYCLES):
    return vg.record(scene, rig, cycles * scene.gait.period)


def predicted_and_measured(predictor: vg.Scene, recording) -> tuple[float, float]:
    (robot,) = vg.compare([recording], scenes=[predictor])
    return 1e3 * robot.simulated, 1e3 * robot.mean


def loop(fast: vg.Scene, seed: int) -> list[float]:
    rig = vg.VirtualRig(seed=seed)
    cubes = [push(on_stand(fast, key), rig, STAND_CYCLES) for key in fast.modules]
    crawl = push(fast.replace(fast.even_wave()), rig)
    gains = [f"modules.{key}.inflate_gain" for key in fast.modules]
    calibrated = vg.calibrate(fast, cubes, gains, hold_out=0).scene
    calibrated = vg.calibrate(calibrated, crawl, "friction", hold_out=0).scene
    search = {
        path: (0.2, LONGEST_DUTY) if "duty" in path else ends for path, ends in fast.search_space().items()
    }
    with tempfile.TemporaryDirectory() as folder:
        budget = {"population": 16, "generations": 10, "leaders": 0, "workers": 1}
        run = vg.evolve(calibrated, folder, objective="direction", search=search, seed=seed, **budget)
    pushed = push(run.best_scene, rig)
    before, measured = predicted_and_measured(fast, pushed)
    after, _ = predicted_and_measured(calibrated, pushed)
    wave = abs(predicted_and_measured(fast, crawl)[1])
    return [wave, measured, abs(before - measured), abs(after - measured)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="hollow-worm", help="hollow, or already fitted")
    parser.add_argument("--magnets", action="store_true", help="join the cubes by magnets")
    given = parser.parse_args()
    scene = vg.load(given.scene).replace({"magnets": {}} if given.magnets else {})
    fast = scene if scene.stands_in else vg.fit_fast_model(scene).scene
    print("| Seed | Even wave | Evolved gait | Gap, uncalibrated | Gap, calibrated |")
    rows = []
    for seed in SEEDS:
        rows.append(loop(fast, seed))
        print(f"| {seed} |", " | ".join(f"{value:.1f}" for value in rows[-1]), "|")
    print("| Median |", " | ".join(f"{value:.1f}" for value in np.median(rows, 0)), "|")


if __name__ == "__main__":
    main()
