"""Builds the examples of cubes joined by magnets, and writes them into the package.

.venv/bin/python scripts/magnet_examples.py [NAME ...]

Their searches take about three minutes in all.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from voxelgait import Voxels, VoxelScene, evolve, load, save, simulate_batch
from voxelgait.io.examples import FOLDER
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.model import Vector
from voxelgait.physics.voxel.editing import bodies, modules
from voxelgait.physics.voxel.magnets import WORKING_FORCE, WORKING_REACH, Magnets
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.world import CLAMPED, Region

MAGNETS = Magnets(force=WORKING_FORCE, reach=WORKING_REACH)
WORKING = "The magnets' values are working values."


def row(count: int, magnets: Magnets = MAGNETS) -> VoxelScene:
    scene = VoxelScene(magnets=magnets)
    for number in range(count):
        scene = scene.add_module((3 * number, 0, 0))
    return scene


def evolved(scene: VoxelScene) -> Gait:
    """For travel along x, from the scene's gait."""
    budget = {"seed": 0, "population": 16, "generations": 12, "settle_cycles": 1, "cycles": 2, "leaders": 0}
    with TemporaryDirectory() as folder:
        run = evolve(scene, Path(folder, "run"), objective="direction", from_scene=True, workers=1, **budget)
        return run.best_scene.get("gait")


def magnet_worm() -> VoxelScene:
    about = f"Five cubes that only magnets hold together crawl on an evolved gait. {WORKING}"
    worm = load("worm").replace({"name": "Magnet worm", "about": about, "magnets": MAGNETS})
    return worm.replace({"gait": evolved(worm)})


def docking() -> VoxelScene:
    """The gait of four cubes takes it to the fifth, and then the magnet worm's takes over."""
    five = load("magnet-worm").get("gait")
    four = evolved(row(4).replace({"gait.channels": {key: five.channels[key] for key in "1234"}}))
    scene = row(4).add_module((14, 0, 0))
    scene, key = bodies.separate(scene, modules.module_cells(scene, "cube5"), "Loose")
    about = f"Four cubes crawl up to a loose one, take it on, and change to a gait for five. {WORKING}"
    changes = {"name": "Docking", "about": about, "duration": 20, f"bodies.{key}.name": "Loose cube"}
    return scene.replace(changes | {"gait": four.then(five, cycles=4)})


def parting() -> VoxelScene:
    """One bulging face leaves a joint within its magnets' reach, but two that meet do not."""
    pulse, idle = Channel(duty=0, timeline=((1, 1), (2.5, None))), Channel(duty=0)
    return row(4, Magnets(force=3, reach=0.004)).replace(
        {
            "name": "Parting",
            "about": f"The last two cubes swell against each other, which pushes the last one off. {WORKING}",
            "duration": 5,
            "gait.channels": {"1": idle, "2": idle, "3": pulse, "4": pulse},
        }
    )


def conveyor() -> VoxelScene:
    """After Sui et al. The first cube is clamped to the table. The best of some even waves is kept."""
    tray = Material(name="Tray", colour="#e5695c", modulus=2e9, density=300, viscosity=50, rigid=True)
    scene = row(7).replace(
        {
            "name": "Conveyor",
            "about": f"A wave of swelling runs along a row of cubes, and carries a tray with it. {WORKING}",
            "duration": 24,
            "materials.tray": tray,
            "regions.clamp": Region(name="Clamp", high=Vector(1, 3, 1), fixed=CLAMPED),
        }
    )
    scene = scene.add_body("tray", Voxels(np.argwhere(np.ones((9, 3, 1))) + np.array((1, 0, 3)), "tray"))
    waves = [
        {
            f"gait.channels.{number + 1}": Channel(phase=round(lag * number % 1, 3), duty=duty)
            for number in range(7)
        }
        for lag, duty in product((-0.33, -0.25, -0.17, -0.1, 0.1, 0.17, 0.25, 0.33), (0.35, 0.55))
    ]
    carried = [
        trace["body.tray.x"][-1] for trace in simulate_batch(scene, waves, [12], signals=["body.tray.x"])
    ]
    return scene.replace(waves[int(np.nanargmax(carried))] | {"bodies.tray.name": "Tray"})


if __name__ == "__main__":
    builders = {
        build.__name__.replace("_", "-"): build for build in (magnet_worm, docking, parting, conveyor)
    }
    for name in sys.argv[1:] or builders:
        save(builders[name](), FOLDER / f"{name}.json")
