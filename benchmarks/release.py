"""The voxel engine beside that of an earlier release. They take turns, so a busy spell falls on both.

git archive --prefix=release/ 271ffcc | tar -x -C FOLDER
python -m benchmarks.release FOLDER/release --land FILE... --water FILE... [--engines LAND WATER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks import voxelyze

TURNS, COLD_TURNS, VOXEL_STEPS = 40, 3, 2e6
# It runs in either release, so it keeps to what both offer. Each line names a job; the answer is CPU seconds.
WORKER = """
import sys, time
import numpy as np
import voxelgait as vg

def block(*size):
    cells = np.argwhere(np.ones(size))
    return vg.VoxelScene(
        voxel_size=0.01,
        materials={"muscle": {"modulus": 1e6, "expansion": 1, "channel": "1"}},
        gait={"period": 0.5, "channels": {"1": {"shape": "sine", "amplitude": 0.05}}},
        voxels=vg.Voxels(cells, "muscle", phase=cells[:, 0] / 50),
    )

def scene_of(sort, name):
    if sort in ("land", "water"):
        dialect = "evosoro" if sort == "land" else "evosoro-water"
        return vg.load(name, dialect=dialect).replace({"world.self_collision": True})
    if sort == "obstacles":
        far = {f"o{n}": {"centre": (n % 10 * 0.1 - 0.5, 0.3 + n // 10 * 0.1, 0.03)} for n in range(100)}
        return vg.load(name).replace({"world.obstacles": far})
    return block(*map(int, name.split("x"))) if sort in ("block", "setup") else vg.load(name)

for line in sys.stdin:
    sort, name = line.strip().split(" ", 1)
    if sort == "cold":
        simulation = vg.load(name).simulation()
        simulation.advance_to(0.01), simulation.read(), simulation.frame()
        print(time.process_time(), flush=True)
        continue
    scenes = [scene_of(sort, name) for _ in range(10 if sort == "setup" else 1)]
    began = time.process_time()
    for scene in scenes:
        simulation = scene.simulation(threads=1)
        if sort != "setup":
            simulation.advance_to(simulation.step * float(sys.argv[1]) / len(scene.voxels))
    print((time.process_time() - began) / len(scenes), flush=True)
"""


class Worker:
    def __init__(self, checkout: Path, **environment: str) -> None:
        settings = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"} | environment
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [sys.executable, "-c", WORKER, str(VOXEL_STEPS)],
            cwd=checkout,
            env=settings,
            stdin=pipe,
            stdout=pipe,
            text=True,
        )

    def seconds(self, job: str) -> float:
        print(job, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def cold_start(checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        worker = Worker(checkout, NUMBA_CACHE_DIR=cache)
        seconds = worker.seconds("cold worm")
        worker.process.communicate()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    for sort in ("land", "water"):
        parser.add_argument(f"--{sort}", nargs="+", type=Path, default=[], help="evosoro files")
    parser.add_argument("--engines", nargs=2, type=Path, help="also time evosoro's two C++ engines")
    parser.add_argument("--cold", action="store_true", help="also time a start with an empty cache")
    given = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # on a shared machine, one core may be much busier than another
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    checkouts = given.release.resolve(), Path(__file__).resolve().parents[1]
    workers = [Worker(checkout) for checkout in checkouts]

    def best(*turns: tuple[Worker, str]) -> list[float]:
        return list(
            map(min, zip(*([own.seconds(job) for own, job in turns] for _ in range(TURNS)), strict=True))
        )

    groups = {
        "own scenes": ["example worm", "example walker", "example quadruped", "block 10x10x10"],
        "evosoro on land": [f"land {path.resolve()}" for path in given.land],
        "evosoro in water": [f"water {path.resolve()}" for path in given.water],
    }
    print("| Robot | Release, ns a voxel-step | Now | Ratio |\n|---|--:|--:|--:|")
    for title, jobs in groups.items():
        ratios = []
        for job in jobs:
            before, now = best(*((worker, job) for worker in workers))
            ratios.append(before / now)
            costs = f"{before / VOXEL_STEPS * 1e9:.1f} | {now / VOXEL_STEPS * 1e9:.1f}"
            print(f"| `{Path(job.split(' ', 1)[1]).stem}` | {costs} | {ratios[-1]:.2f} |")
        if ratios:
            print(f"| Geometric mean, {title} | | | {geometric_mean(ratios):.2f} |")
    before, now = best(*((worker, "setup 5x5x5") for worker in workers))
    print(
        f"\nSetting up 5x5x5 voxels: {before * 1e3:.2f} ms, now {now * 1e3:.2f} ms ({now / before:.2f} of it)"
    )
    bare, cluttered = best((workers[1], "example walker"), (workers[1], "obstacles walker"))
    print(f"100 untouched obstacles add {cluttered / bare - 1:.1%} to `walker`")
    if given.cold:
        before, now = map(min, zip(*(map(cold_start, checkouts) for _ in range(COLD_TURNS)), strict=True))
        print(f"From an empty cache: {before:.1f} CPU-seconds, now {now:.1f} ({now / before:.2f} of it)")
    for worker in workers:
        worker.process.communicate()
    if given.engines:
        for engine, paths, dialect in zip(
            given.engines, (given.land, given.water), voxelyze.DIALECTS, strict=True
        ):
            voxelyze.tabulate([(engine, path, dialect) for path in paths])


if __name__ == "__main__":
    main()
