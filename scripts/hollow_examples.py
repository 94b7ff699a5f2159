"""Builds the examples of hollow silicone, and writes them into the package.

.venv/bin/python scripts/hollow_examples.py [NAME ...]
"""

import sys

import numpy as np

from voxelgait import Scene, Voxels, VoxelScene, library_material, save
from voxelgait.io.examples import FOLDER
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.model import Cell, Vector
from voxelgait.physics.voxel import pneumatics
from voxelgait.physics.voxel.cavities import Cavity
from voxelgait.physics.voxel.editing.placing import Placement
from voxelgait.physics.voxel.editing.pneunet import PneuNet, add_pneunet
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.pneumatics import Pneumatics
from voxelgait.physics.voxel.solver import Solver
from voxelgait.physics.voxel.world import CLAMPED, PointProbe, Region, World

SOLID = Solver(element="solid")


def row(count: int, wall: float) -> VoxelScene:
    """Of hollow cubes, with one voxel through each wall."""
    scene, size = VoxelScene(voxel_size=wall, solver=SOLID), round(pneumatics.CUBE_EDGE / wall)
    for number in range(count):
        scene = scene.add_module((size * number, 0, 0), stamp=pneumatics.hollow_cube(wall, wall))
    return scene.replace({"cavities": {key: cavity for key, cavity, _ in scene.chambers()}})


def hollow_cube() -> Scene:
    return row(1, 0.0075).replace(
        {
            "name": "Hollow cube",
            "about": "A hollow silicone cube on a valve balloons, and then folds flat under vacuum.",
            "duration": 4,
            "probes.face": PointProbe(name="Centre of a side face", cell=Cell(7, 4, 4)),
        }
    )


def hollow_worm() -> Scene:
    """A mild vacuum draws the walls in without making them meet, which would halve the speed."""
    air = Pneumatics(vacuum_pressure=-3e3, conductance=2.3e-9, exhaust_conductance=1.4e-8)
    timings = (0.29, 0.57), (0.07, 0.6), (0.19, 0.53), (0.16, 0.54)  # from `evolve --objective direction`
    channels = {str(key): Channel(phase=phase, duty=duty) for key, (phase, duty) in enumerate(timings, 1)}
    about = "Four hollow silicone cubes, filled with air in turn, crawl on an evolved gait."
    changes = {"name": "Hollow worm", "about": about, "duration": 8}
    return row(4, 0.01).replace(changes | {"pneumatics": air, "gait.channels": channels})


def finger() -> Scene:
    scene = VoxelScene(
        name="Finger",
        about="A PneuNet of five chambers curls as its pressure rises to 4 kPa. Sweep it for its curve.",
        duration=1.2,
        voxel_size=0.002,
        materials={"rubber": library_material("ecoflex-00-30"), "base": library_material("dragon-skin-30")},
        world=World(gravity=0, floor=False),
    )
    scene, key = add_pneunet(scene, PneuNet(), "rubber", "base")
    return scene.replace({f"cavities.{key}.pressure": 4e3, f"cavities.{key}.ramp": 0.8})


def gripper() -> Scene:
    """Two fingers hang from a hand that rises and falls. Both are on one valve."""
    edge, half_span, top = 0.005, 4, 13
    design = PneuNet(
        **dict.fromkeys(("wall", "gap", "base_layer", "channel_height"), edge),
        chambers=3,
        chamber_length=edge,
        chamber_width=4 * edge,
        chamber_height=4 * edge,
        channel_width=2 * edge,
    )
    straight = design.voxels(edge, "rubber", "base")
    palm = np.argwhere(np.ones((2 * half_span + 12, 6, 1))) + np.array((-half_span - 6, 0, top))
    voxels, cavities = Voxels(palm, "hand"), {}
    for key, side in (("left", -1), ("right", 1)):
        shift = (side * half_span - (side < 0), 0, top - 1)
        hanging = Placement(np.array(shift), np.array([(0, 0, side), (0, 1, 0), (-1, 0, 0)]))
        voxels = voxels.merged(straight.moved_to(hanging.of(straight.cells)))
        cavities[key] = Cavity(at=Cell(*hanging.of((1, 1, 1)).tolist()), channel="1")
    hand = Region(
        name="Hand",
        low=Vector(*palm.min(0).tolist()),
        high=Vector(*(palm.max(0) + 1).tolist()),
        fixed=CLAMPED,
        displacement=Vector(0, 0, 0.05),
        timeline=((1, 0), (2, 1)),
    )
    scene = VoxelScene(
        name="Gripper",
        about="Two PneuNet fingers close on a loose block, lift it, hold it for ten seconds and let go.",
        duration=14,
        voxel_size=edge,
        solver=SOLID,
        materials={
            "rubber": pneumatics.ECOFLEX,
            "base": library_material("dragon-skin-30"),
            "hand": Material(name="Hand", colour="#8a93a0", modulus=2e9, rigid=True),
            "block": Material(name="Block", colour="#f2b134", modulus=2e9, density=500, rigid=True),
        },
        pneumatics=Pneumatics(inflate_pressure=8e3, vacuum_pressure=0, conductance=2e-10, dead_volume=1e-6),
        gait=Gait(channels={"1": Channel(name="Fingers", timeline=((0, 0), (0.1, 1), (12.5, 0)))}),
        regions={"hand": hand},
        cavities=cavities,
        voxels=voxels,
    )
    block = Voxels(np.argwhere(np.ones((6, 4, 5))) + np.array((-3, 1, 0)), "block")
    return scene.add_body("block", block).replace({"bodies.block.name": "Block"})


if __name__ == "__main__":
    builders = {
        build.__name__.replace("_", "-"): build for build in (hollow_cube, hollow_worm, finger, gripper)
    }
    for name in sys.argv[1:] or builders:
        save(builders[name](), FOLDER / f"{name}.json")
