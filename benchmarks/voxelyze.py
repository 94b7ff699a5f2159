"""Speed for each core beside evosoro's C++ engines: the same file, the same step, self-collision on.

python -m benchmarks.voxelyze --evosoro BINARY FILE... --evosoro-water BINARY FILE...
"""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

import voxelgait
from benchmarks.common import cpu_seconds, run_voxelyze, with_tag

DIALECTS = ("evosoro", "evosoro-water")


def compare(engine: Path, path: Path, dialect: str) -> tuple[float, float]:
    """How many times faster one robot is, and each robot of a batch. Our times include setting up."""
    text = with_tag(path.read_text(encoding="latin-1"), "SelfColEnabled", 1)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_text(text, encoding="latin-1")
        scene = voxelgait.load(copy, dialect=dialect)
    lanes = scene.simulator().batch_size
    variants = [{"gait.channels.1.phase": lane / lanes} for lane in range(lanes)]
    voxelgait.simulate(scene, 1e-3)  # compile
    alone = cpu_seconds(lambda: scene.simulation(threads=1).sample([scene.duration], "xyz"), repeats=2)
    batched = cpu_seconds(lambda: voxelgait.simulate_batch(scene, variants, [scene.duration])) / lanes
    theirs = run_voxelyze(engine, text)[0]
    nanoseconds = 1e9 * scene.time_step() / (scene.duration * len(scene.voxels))
    costs = " | ".join(f"{seconds * nanoseconds:.0f}" for seconds in (theirs, alone, batched))
    print(
        f"| `{path.stem}` | {len(scene.voxels)} | {costs} | {theirs / alone:.1f} | {theirs / batched:.1f} |"
    )
    return theirs / alone, theirs / batched


def tabulate(jobs: list[tuple[Path, Path, str]]) -> None:
    print("\n| Robot | Voxels | C++, ns a voxel-step | Alone | In a batch | Ratio alone | Ratio in a batch |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    alone, batched = map(geometric_mean, zip(*(compare(*job) for job in jobs), strict=True))
    print(f"| Geometric mean | | | | | {alone:.1f} | {batched:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for dialect in DIALECTS:
        parser.add_argument(f"--{dialect}", dest=dialect, nargs="+", type=Path, metavar=("BINARY", "FILE"))
    jobs = [
        (given[0], path, name)
        for name, given in vars(parser.parse_args()).items()
        for path in (given or [])[1:]
    ]
    if not jobs:
        parser.error("name a binary and at least one file")
    tabulate(jobs)


if __name__ == "__main__":
    main()
