"""How much travel survives twice the resolution: of the examples, and of bodies evolved with `refine`.

python -m benchmarks.resolution examples [NAME ...]
python -m benchmarks.resolution refine
"""

import argparse
import tempfile

import numpy as np

import voxelgait as vg
from voxelgait.physics.voxel.courses import TASKS
from voxelgait.physics.voxel.editing.resampling import doubled

_GAITS = "worm snake quadruped reflex-worm walker pusher stairs magnet-worm docking conveyor"
EXAMPLES = *_GAITS.split(), *(f"task-{task}" for task in TASKS)
MOVED = {"conveyor": "body.tray.", "task-throw": "body.block."}  # what travels, if not the robot
SEEDS = (1, 2, 3)


def travels(scene: vg.Scene, mover: str = "") -> str:
    """Over the scene's whole duration, in mm: as it is, and along the same line at twice the resolution."""
    signals = [mover + axis for axis in "xyz"]
    traces = (vg.simulate(each, signals=signals) for each in (scene, doubled(scene)))
    coarse, fine = (np.array([trace[name][-1] for name in signals]) for trace in traces)
    length = np.linalg.norm(coarse)
    return f"{1e3 * length:.0f} | {1e3 * fine @ coarse / length:.0f} | {fine @ coarse / length**2:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("examples", "refine"))
    parser.add_argument("names", nargs="*", default=EXAMPLES)
    given = parser.parse_args()
    print("| Robot | Travel | At twice the resolution | Kept |")
    for name in given.names if given.what == "examples" else ():
        print(f"| {name} | {travels(vg.load(name), MOVED.get(name, ''))} |", flush=True)
    for seed in SEEDS if given.what == "refine" else ():
        with tempfile.TemporaryDirectory() as folder:
            run = vg.evolve(out=folder, preset="walking", seed=seed, refine=True, workers=1)
        if run.winner:
            print(
                f"| seed {seed} | {travels(run.best_scene)} |", run.figures(run.winner), run.doubt, flush=True
            )
        else:
            print(f"| seed {seed} | no body holds |")


if __name__ == "__main__":
    main()
