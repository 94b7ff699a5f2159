"""Evolves the gaits of `snake` and `quadruped` from the starts below, and writes them into the package.

.venv/bin/python scripts/gaits.py [NAME ...]

Each search takes a minute or two. A winner is written only if it passes `voxelgait check`. Processors round
differently, so another kind may find another gait.
"""

import sys
from tempfile import TemporaryDirectory
from typing import Any

from voxelgait import Scene, check, evolve, load, save
from voxelgait.io.examples import FOLDER

DIGITS = 3
# Phases and duties. The snake's rows are opposed waves. The quadruped's start is the gait of release 0.1.0,
# which lost over a quarter of its travel at twice the resolution.
STARTS = {
    "snake": ((0, 0.25, 0.5, 0.75, 0.5, 0.75, 0, 0.25), (0.5,) * 8),
    "quadruped": (
        (0, 0.82, 0.49, 0.93, 0.14, 0.33, 0.55, 0.02, 0.92, 0.14, 0.18),
        (0.68, 0.3, 0.76, 0.43, 0.66, 0.07, 0.58, 0.75, 0.67, 0.41, 0.41),
    ),
}
SEARCHES: dict[str, dict[str, Any]] = {
    "snake": {"population": 16, "generations": 12, "leaders": 0},
    "quadruped": {"population": 8, "generations": 2, "leaders": 0, "refine": True},
}


def evolved(name: str) -> Scene:
    scene = load(name)
    for key, phase, duty in zip(scene.gait.channels, *STARTS[name], strict=True):
        scene = scene.replace({f"gait.channels.{key}.phase": phase, f"gait.channels.{key}.duty": duty})
    with TemporaryDirectory() as folder:
        run = evolve(scene, folder, objective="direction", from_scene=True, workers=1, **SEARCHES[name])
    if not run.winner:
        raise SystemExit(f"{name}: {run.warning}")
    return scene.replace({path: round(value, DIGITS) for path, value in run.winner.genome.items()})


if __name__ == "__main__":
    for name in sys.argv[1:] or SEARCHES:
        robot = evolved(name)
        found = check(robot)
        print(name, *(f"{run.change}: {1e3 * run.value:.1f} mm" for run in found.runs), sep="\n  ")
        print(found.verdict)
        if found.holds:
            save(robot, FOLDER / f"{name}.json")
