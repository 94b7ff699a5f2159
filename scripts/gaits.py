"""Evolves the gaits of `snake` and `quadruped`, and the reflexes of `reflex-worm`.

.venv/bin/python scripts/gaits.py [NAME ...]

Each search takes a minute or two, and owes nothing to the gait that it replaces. A winner is written only
if it passes `voxelgait check`. Processors round differently, so another kind may find another gait.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from voxelgait import Scene, check, evolve, load, save
from voxelgait.io.examples import FOLDER

DIGITS = 3
# Each example has a list of searches, of which the later ones set out from the winner of the one before.
AHEAD: dict[str, Any] = {"objective": "direction", "population": 32, "generations": 20}
REFINED = AHEAD | {"population": 8, "generations": 2, "refine": True, "leaders": 1}
THRESHOLDS = {f"network.neurons.strain-{cube}.offset": (0.005, 0.06) for cube in (2, 4)}
SEARCHES = {
    "snake": [AHEAD | {"cycles": 4}],
    "quadruped": [AHEAD | {"leaders": 0}, REFINED],
    "reflex-worm": [REFINED | {"search": THRESHOLDS}],
}


def evolved(name: str) -> Scene:
    scene = load(name)
    for number, settings in enumerate(SEARCHES[name]):
        with TemporaryDirectory() as folder:
            run = evolve(scene, Path(folder, "run"), seed=1, from_scene=number > 0, workers=1, **settings)
        if not run.winner:
            raise SystemExit(f"{name}: {run.warning}")
        print(name, run.figures(run.winner))
        scene = scene.replace({path: round(value, DIGITS) for path, value in run.winner.genome.items()})
    return scene


if __name__ == "__main__":
    for name in sys.argv[1:] or SEARCHES:
        robot = evolved(name)
        found = check(robot)
        print(
            name,
            *(f"{run.change}: {1e3 * run.value:.1f} mm" for run in found.runs),
            found.verdict,
            sep="\n  ",
        )
        if found.holds:
            save(robot, FOLDER / f"{name}.json")
