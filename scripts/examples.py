"""Builds the examples `stairs` and `pusher`, and writes them into the package.

.venv/bin/python scripts/examples.py
"""

import numpy as np

from voxelgait import Voxels, VoxelScene, load, save
from voxelgait.io.examples import FOLDER
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.terrain import Terrain
from voxelgait.physics.voxel.world import World

EDGE = 0.01
RED, GREEN, BLUE, AMBER = "#e5695c", "#5cb88a", "#8fb8de", "#f2b134"


def box(size: tuple[int, int, int], at: tuple[int, int, int] = (0, 0, 0)) -> Array:
    return np.argwhere(np.ones(size)) + at


def muscle(name: str, colour: str, expansion: float) -> Material:
    """It works along the body only."""
    along = Vector(1, 0, 0)
    return Material(
        name=name, colour=colour, modulus=5e4, viscosity=100, expansion=expansion, expansion_axes=along
    )


def stairs() -> VoxelScene:
    """Back and belly work against each other, so a wave of bending runs from tail to head."""
    length, width, segment, phases = 18, 4, 3, 4
    cells = box((length, width, 2))
    channels = {
        str(number + 1): Channel(
            name=f"Wave {number + 1}", shape="sine", amplitude=0.25, phase=number / phases
        )
        for number in range(phases)
    }
    steps = Terrain(
        start=Vector(0.2, width * EDGE / 2, 0), height=EDGE, length=6 * EDGE, count=4, width=12 * EDGE
    )
    return VoxelScene(
        name="Stairs",
        about="A caterpillar climbs four steps, each half its own height, on a wave of bending.",
        duration=10,
        voxel_size=EDGE,
        materials={"back": muscle("Back", GREEN, -1), "belly": muscle("Belly", RED, 1)},
        gait=Gait(period=0.4, channels=channels),
        world=World(terrain=steps),
        voxels=Voxels(
            cells,
            material=np.where(cells[:, 2] == 0, "belly", "back"),
            channel=(cells[:, 0] // segment % phases + 1).astype(str),
        ),
    )


def pusher() -> VoxelScene:
    """The walker, with a bumper, behind a light crate that slides more easily than its feet do."""
    walker = load("walker")
    bumper = Material(name="Bumper", colour=BLUE, density=300, viscosity=60)
    wood = Material(name="Crate", colour=AMBER, density=250, static_friction=0.4, sliding_friction=0.3)
    robot = walker.replace(
        {
            "name": "Pusher",
            "about": "The walker meets a loose crate, which is a body of its own, and pushes it along.",
            "duration": 8,
            "materials.bumper": bumper,
            "materials.crate": wood,
            "voxels": walker.voxels.merged(Voxels(box((1, 3, 1), (8, 1, 2)), "bumper")),
        }
    )
    crate = Voxels(box((3, 5, 4), (11, 0, 0)), "crate")
    return robot.add_body("crate", crate).replace({"bodies.crate.name": "Crate"})


if __name__ == "__main__":
    for build in (stairs, pusher):
        save(build(), FOLDER / f"{build.__name__}.json")
