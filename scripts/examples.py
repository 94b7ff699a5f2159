"""Builds the examples `stairs`, `pusher` and `real-beam`, and what drives `walker` and `reflex-worm`.

.venv/bin/python scripts/examples.py
"""

import numpy as np

from voxelgait import Voxels, VoxelScene, load, save
from voxelgait.io.examples import FOLDER
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.control.network import SensorNeuron
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.terrain import Terrain
from voxelgait.physics.voxel.world import CLAMPED, Region, World

EDGE = 0.01
RED, GREEN, BLUE, AMBER = "#e5695c", "#5cb88a", "#8fb8de", "#f2b134"


def box(size: tuple[int, int, int], at: tuple[int, int, int] = (0, 0, 0)) -> Array:
    return np.argwhere(np.ones(size)) + at


def muscle(name: str, colour: str, expansion: float) -> Material:
    """It works along the body only."""
    along = Vector(1, 0, 0)
    return Material(
        name=name, colour=colour, modulus=5e4, viscosity=40, expansion=expansion, expansion_axes=along
    )


def stairs() -> VoxelScene:
    """The belly works against a passive back, so a wave of bending runs from tail to head.

    An opposed muscle in the back would make it depend on the grid, since a voxel grips at its centre.
    """
    length, width, segment, phases = 18, 4, 3, 4
    cells = box((length, width, 2))
    channels = {
        str(number + 1): Channel(
            name=f"Wave {number + 1}", shape="sine", amplitude=0.42, phase=number / phases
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
        materials={"back": muscle("Back", GREEN, 0), "belly": muscle("Belly", RED, 1)},
        gait=Gait(period=0.4, channels=channels),
        world=World(terrain=steps),
        voxels=Voxels(
            cells,
            material=np.where(cells[:, 2] == 0, "belly", "back"),
            channel=(cells[:, 0] // segment % phases + 1).astype(str),
        ),
    )


def walker() -> VoxelScene:
    """Each leg's front half lags its back half by a quarter cycle, so that its foot goes round in a loop.

    With all muscles in step, a body can only travel by rocking, which depends on the grid.
    """
    drawn = load("walker")
    x, _, z = drawn.voxels.cells.T
    reversed_muscle = 0.5 * drawn.voxels.material.mask("extensor")
    phases = np.where(z < 2, (0.25 * (x % 2) - reversed_muscle) % 1, 0)
    return drawn.replace(
        {
            "about": "A free-form robot of two opposed muscles, with a wave that runs through each leg.",
            "voxels": drawn.voxels.painted(np.arange(len(phases)), phase=phases),
            "gait.period": 0.3,
            "gait.channels.1.amplitude": 0.24,
        }
    )


def pusher() -> VoxelScene:
    """The walker, with a bumper, behind a light crate that slides more easily than its feet do."""
    walking = walker()
    bumper = Material(name="Bumper", colour=BLUE, density=300)
    wood = Material(name="Crate", colour=AMBER, density=250, static_friction=0.4, sliding_friction=0.3)
    robot = walking.replace(
        {
            "name": "Pusher",
            "about": "The walker meets a loose crate, which is a body of its own, and pushes it along.",
            "duration": 8,
            "materials.bumper": bumper,
            "materials.crate": wood,
            "voxels": walking.voxels.merged(Voxels(box((1, 3, 1), (8, 1, 2)), "bumper")),
        }
    )
    crate = Voxels(box((3, 5, 4), (11, 0, 0)), "crate")
    return robot.add_body("crate", crate).replace({"bodies.crate.name": "Crate"})


def reflex_worm() -> VoxelScene:
    """Two cubes sense the squeeze at their centres. At an edge, the strain's sign depends on the grid."""
    changes = {}
    for cube in (2, 4):
        sensor = SensorNeuron(signal=f"voxel.{3 * cube - 2}_1_1.strain", gain=-20, offset=-0.055)
        changes[f"network.neurons.strain-{cube}"] = sensor
    return load("reflex-worm").replace(changes)


def real_beam() -> VoxelScene:
    """100 mm of Dragon Skin 10, with the values that `python -m benchmarks.silicone --fit` finds.

    Masses lie at the voxels' centres. So the clamp's layer stands for x = 0, and the last one for x = 100 mm,
    where only half of each voxel is inside the real beam.
    """
    silicone = Material(
        name="Dragon Skin 10",
        colour=BLUE,
        modulus=2.567e5,
        density=1070,
        poisson=0.49,
        viscosity=494,
        loss_factor=0.0439,
    )
    halved = {"density": silicone.density / 2, "viscosity": silicone.viscosity / 2}
    cells = box((11, 3, 3))
    return VoxelScene(
        name="Real beam",
        about="A silicone cantilever let go at time 0, fitted to motion capture by Dubied et al.",
        duration=4,
        voxel_size=EDGE,
        materials={
            "silicone": silicone,
            "end": silicone.model_copy(update=halved | {"name": "Its end face"}),
        },
        voxels=Voxels(cells, np.where(cells[:, 0] == 10, "end", "silicone")),
        world=World(floor=False, self_collision=False),
        regions={
            "clamp": Region(name="Clamp", high=Vector(1, 3, 3), fixed=CLAMPED),
            "weight": Region(name="Weight", low=Vector(10, 0, 2), high=Vector(11, 3, 3)),
        },
    )


if __name__ == "__main__":
    for build in (stairs, walker, pusher, reflex_worm, real_beam):
        save(build(), FOLDER / f"{build.__name__.replace('_', '-')}.json")
