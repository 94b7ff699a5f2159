"""What holds, loads and measures a body."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import ZERO, Cell, Vector, unused_key
from voxelgait.physics.voxel.editing.figures import NO_CELLS
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import DIRECTIONS
from voxelgait.physics.voxel.world import CLAMPED, FACES, Freedoms, PointProbe, RangeSensor, Region

# Each preset's name, and the unit of the amount that it takes.
PRESETS = {
    "clamp": ("Clamp", ""),
    "pin": ("Pin", ""),
    "slide": ("Sliding support", ""),
    "force": ("Force", "N"),
    "torque": ("Torque", "N·m"),
    "displacement": ("Displacement", "m"),
}
PROBES = {"point": "Point probe", "range": "Range sensor, standing", "rider": "Range sensor, riding"}
SENSOR_GAP = 0.15  # from a new range sensor to what it looks at, in metres


def preset(name: str, direction: str = "-z", amount: float = 0.0) -> dict[str, Any]:
    """The settings of a region. A sliding support holds along `direction` only; a pin lets voxels turn."""
    vector = Vector(*(DIRECTIONS[FACES.index(direction)] * amount + 0.0).tolist())
    along = Freedoms.model_validate({direction[1]: True})
    settings: dict[str, dict[str, Any]] = {
        "clamp": {"fixed": CLAMPED},
        "pin": {"fixed": Freedoms(x=True, y=True, z=True)},
        "slide": {"fixed": along},
        "force": {"force": vector},
        "torque": {"torque": vector},
        "displacement": {"fixed": along, "displacement": vector},
    }
    idle = {"fixed": Freedoms(), "force": ZERO, "torque": ZERO, "displacement": ZERO, "rotation": ZERO}
    return idle | settings[name]


def add_region(
    scene: VoxelScene, cells: Array, name: str, direction: str = "-z", amount: float = 0.0
) -> tuple[VoxelScene, str]:
    """A preset region in the box around these cells, and its path."""
    if not len(cells):
        raise SceneError("A region needs voxels to act on.")
    key = unused_key(name, scene.regions)
    region = Region(
        name=PRESETS[name][0] + key.removeprefix(name).replace("-", " "), **preset(name, direction, amount)
    )
    return fit_region(scene.replace({f"regions.{key}": region}), key, cells), f"regions.{key}"


def fit_region(scene: VoxelScene, key: str, cells: Array) -> VoxelScene:
    low, high = cells.min(0).tolist(), (cells.max(0) + 1).tolist()
    return scene.replace({f"regions.{key}.low": low, f"regions.{key}.high": high})


def side(scene: VoxelScene, face: str) -> Array:
    """The outermost layer of voxels on one side of the body."""
    reach = scene.voxels.cells @ DIRECTIONS[FACES.index(face)]
    return scene.voxels.cells[reach == reach.max()] if len(reach) else NO_CELLS


def add_probe(scene: VoxelScene, sort: str, cell: ArrayLike, face: int) -> tuple[VoxelScene, str]:
    """One of PROBES on a voxel's face, or standing a little way off and looking at it. And its path."""
    way, at = DIRECTIONS[face], Cell(*np.asarray(cell).tolist())
    away = Vector(*((np.add(cell, 0.5) + way / 2) * scene.voxel_size + SENSOR_GAP * way).round(12).tolist())
    probe: PointProbe | RangeSensor
    if sort == "point":
        probe = PointProbe.model_validate({"cell": at, "face": FACES[face]})
    elif sort == "rider":
        probe = RangeSensor.model_validate({"position": away, "facing": FACES[face], "rides_on": at})
    else:
        probe = RangeSensor.model_validate({"position": away, "facing": FACES[face ^ 1]})
    path = f"probes.{unused_key('probe' if sort == 'point' else 'range', scene.probes)}"
    return scene.replace({path: probe}), path
