"""The whole loop on a robot that the fast model cannot match: hollow cubes on the virtual rig (synthetic).

python -m benchmarks.loop [SCENE] [--magnets]

Fast cubes are fitted to the hollow design once. For each hidden robot they are calibrated, cube by cube and
then on the better even wave. A gait is evolved on them and pushed. Travel and gaps are in mm a cycle.
"""

import argparse
import tempfile

import numpy as np

import voxelgait as vg
from voxelgait.hardware.stand import on_stand

SEEDS = range(5)  # chosen before any was run
STAND_CYCLES, CRAWL_CYCLES = 2, 3
PER_CUBE = ("inflate_gain", "empty_time")  # what the two orifices of a hollow cube change


def push(scene: vg.Scene, rig: vg.VirtualRig, cycles: int = CRAWL_CYCLES):
    return vg.record(scene, rig, cycles * scene.gait.period)


def predicted_and_measured(predictor: vg.Scene, recording) -> tuple[float, float]:
    (robot,) = vg.compare([recording], scenes=[predictor])
    return 1e3 * robot.simulated, 1e3 * robot.mean


def loop(fast: vg.Scene, seed: int) -> list[float]:
    rig = vg.VirtualRig(seed=seed)
    cubes = [push(on_stand(fast, key), rig, STAND_CYCLES) for key in fast.modules]
    waves = [fast.replace(fast.even_wave(backwards)) for backwards in (False, True)]
    crawls = [push(wave, rig) for wave in waves]
    response = [f"modules.{key}.{name}" for key in fast.modules for name in PER_CUBE]
    calibrated = vg.calibrate(fast, cubes, response, hold_out=0).scene
    fastest = max(crawls, key=lambda crawl: abs(predicted_and_measured(fast, crawl)[1]))
    calibrated = vg.calibrate(calibrated, fastest, "friction", hold_out=0).scene
    with tempfile.TemporaryDirectory() as folder:
        budget = {"population": 32, "generations": 8, "leaders": 0, "workers": 1}
        run = vg.evolve(calibrated, folder, objective="direction", seed=seed, **budget)
    pushed = push(run.best_scene, rig)
    before, measured = predicted_and_measured(fast, pushed)
    after, _ = predicted_and_measured(calibrated, pushed)
    wave = abs(predicted_and_measured(fast, fastest)[1])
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
