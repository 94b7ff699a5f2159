"""Makes the reference robots, task-walk to task-escape, and writes them into the package.

.venv/bin/python scripts/task_robots.py [TASK ...]

Each body is designed, below. Its controller is found by evolve(), with the seed and the budget beside it.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

import voxelgait as vg
from voxelgait.io.evogym import ROBOT_GAIT, ROBOT_MATERIALS
from voxelgait.io.examples import FOLDER
from voxelgait.optimize.tasks import with_brain
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.model import Vector
from voxelgait.physics.voxel.brain import OWN_INPUTS, WEIGHT_BOUND
from voxelgait.physics.voxel.courses import TITLES

# Evolution Gym's materials: rigid, soft, and muscles that work along the body and upright. Then a fifth.
LETTERS = ".#o-|+"
SWELLING = {"name": "Swelling actuator", "colour": "#5cb88a", "expansion_axes": Vector(1, 1, 1)}
MATERIALS = {
    number: own.model_copy(update={"channel": None})
    for number, own in (ROBOT_MATERIALS | {5: ROBOT_MATERIALS[4].model_copy(update=SWELLING)}).items()
}
POPULATION = 16


class Recipe(NamedTuple):
    side: str  # the body seen from its right, top row first
    width: int
    generations: int
    episodes: int = 2
    seed: int = 0
    brain: bool = False
    inputs: str = ""  # all that the brain listens to. Messages from neighbours would tie it to its grid.
    amplitude: float = 0.2
    offsets: tuple[float, float] | None = None  # bounds, if each channel's offset is searched too
    channel: str = "x{x}z{z}"  # muscles with the same name work together
    wavelength: int = 0  # in voxels, if the search sets out from a travelling wave and not from scratch
    lag: float = 0.5  # of that wave, in cycles, from each layer to the one above
    swells: bool = False  # its "-" muscles thicken too, and so lift their neighbours: peristalsis
    refining: int = 0  # further generations, in which the gait must hold at twice the resolution


RECIPES = {
    "walk": Recipe("---- |--|", 3, 30),
    "goal": Recipe("---- |--|", 3, 50, episodes=4, brain=True, inputs="sine bias y z bearing"),
    "stairs": Recipe(
        "-------- --------", 2, 8, episodes=4, amplitude=0.3, wavelength=6, lag=0.9, swells=True
    ),
    "rough": Recipe(
        "------- -------",
        3,
        3,
        episodes=4,
        brain=True,
        inputs="sine bias strain touch",
        amplitude=0.3,
        wavelength=6,
        lag=0.9,
        swells=True,
    ),
    "gap": Recipe(
        "------------ ------------", 2, 3, episodes=4, amplitude=0.3, wavelength=7, lag=0, swells=True
    ),
    "bridge": Recipe("---------- ----------", 3, 0, amplitude=0.3, wavelength=10, lag=0.85, refining=6),
    "climb": Recipe("--- ||| ---", 2, 8, offsets=(0.05, 0.2), channel="z{z}", refining=5),
    "swim": Recipe("------ ------", 3, 30),
    "push": Recipe("---- |--|", 3, 0, refining=14),
    "carry": Recipe("#oooo# |----|", 4, 15),
    "throw": Recipe("..||.. ..||.. ..||.. ######", 4, 60, episodes=8, amplitude=0.3, refining=10),
    "escape": Recipe("++++++ ++++++ ++++++", 3, 2, offsets=(-0.2, 0), channel="x{x}", wavelength=6),
}


def body_of(recipe: Recipe) -> vg.VoxelScene:
    side = np.array([[LETTERS.index(letter) for letter in row] for row in recipe.side.split()])
    array = np.repeat(side[::-1].T[:, None], recipe.width, axis=1)
    used = {number: own for number, own in MATERIALS.items() if number in side}
    if recipe.swells:
        used[LETTERS.index("-")] = MATERIALS[LETTERS.index("+")]
    robot = vg.VoxelScene.from_array(array, used, gait=ROBOT_GAIT)
    cells = robot.voxels.cells
    is_muscle = array[*cells.T] >= LETTERS.index("-")
    keys = np.where(is_muscle, [recipe.channel.format(x=x, z=z) for x, _, z in cells], "")
    lags = cells[:, 2] * recipe.lag * ("{z}" in recipe.channel)  # back against belly, where they can differ
    phases = (cells[:, 0] / recipe.wavelength + lags) % 1 if recipe.wavelength else 0 * lags
    offset = fmean(recipe.offsets or [0])
    channels = {
        str(key): Channel(shape="sine", amplitude=recipe.amplitude, phase=phase, offset=offset)
        for key, phase in sorted(zip(keys[is_muscle], phases[is_muscle].tolist(), strict=True))
    }
    return robot.replace(
        {
            "voxels": vg.Voxels(cells, robot.voxels.material, keys),
            "gait.channels": channels,
        }
    )


def reference_robot(task: str, recipe: Recipe) -> vg.Scene:
    body, search = body_of(recipe), {}
    if recipe.offsets:
        search = body.search_space() | {
            f"gait.channels.{key}.offset": recipe.offsets for key in body.gait.channels
        }
    if recipe.brain and recipe.inputs:
        brain = with_brain(body.with_task(task)).brain
        inputs = [*OWN_INPUTS, *brain.signals]
        weights = (f"brain.weights.{inputs.index(name)}" for name in recipe.inputs.split())
        search = body.search_space() | dict.fromkeys(weights, (-WEIGHT_BOUND, WEIGHT_BOUND))
    best, from_scene = body, bool(recipe.wavelength)
    for generations, refine in ((recipe.generations, False), (recipe.refining, True)):
        if not generations:
            continue
        with tempfile.TemporaryDirectory() as folder:
            best = vg.evolve(
                best,
                Path(folder, "run"),
                task=task,
                search=search,
                from_scene=from_scene,
                brain=recipe.brain,
                population=POPULATION,
                episodes=recipe.episodes,
                generations=generations,
                refine=refine,
                seed=recipe.seed,
                leaders=0,
                workers=1,
            ).best_scene
        from_scene = True
    about = f"{best.get('task.about')} A designed body with an evolved {'brain' if recipe.brain else 'gait'}."
    return best.replace({"name": f"Task: {TITLES[task].lower()}", "about": about})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", help=f"by default all of: {', '.join(RECIPES)}")
    for task in parser.parse_args().tasks or RECIPES:
        began = time.process_time()
        vg.save(reference_robot(task, RECIPES[task]), FOLDER / f"task-{task}.json")
        print(f"task-{task}: {time.process_time() - began:.0f} CPU-seconds", flush=True)


if __name__ == "__main__":
    main()
