"""Bodies as NumPy arrays of material numbers, and what all such formats share."""

import colorsys
import io
import math
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Source
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import MAX_COORDINATE, MAX_VOXELS, Labels, Voxels

MAX_CELLS = 512**3
MAX_MATERIALS = 255
NO_PHYSICS = "The file holds only a shape. Set the voxel size and the materials before you run it."


def numbered(cells: Array, numbers: Array, **columns: Any) -> Voxels:
    """Material number n becomes the key mn."""
    return Voxels(cells, Labels([f"m{number}" for number in range(MAX_MATERIALS + 1)], numbers), **columns)


def filled_cells(grid: Array) -> Array:
    """Of a grid indexed [z, y, x], in the order of Voxels' rows."""
    return np.argwhere(grid).astype(np.int32)[:, ::-1]


def grid_fault(shape: Sequence[int], limit: int = MAX_CELLS) -> str:
    """Why a grid is too large, if it is."""
    size = " x ".join(map(str, shape))
    if max(shape) > MAX_COORDINATE:
        return f"the grid of {size} cells is past the limit of {MAX_COORDINATE:,} along one side."
    if math.prod(shape) > limit:
        return f"the grid of {size} cells is past the limit of {round(limit ** (1 / 3))} cubed."
    return ""


def count_fault(count: int) -> str:
    return f"it has more than the limit of {MAX_VOXELS:,} voxels." if count > MAX_VOXELS else ""


def shape_scene(
    path: PathLike, voxels: Voxels, grid: Sequence[int], source: Source, **rest: Any
) -> VoxelScene:
    """A scene around a numbered body, by default with a soft rubber for each number."""
    numbers = sorted(int(key[1:]) for key in voxels.material.keys)
    materials = {f"m{number}": Material(colour=_colour(number)) for number in numbers}
    content = {"name": Path(path).stem[:200], "voxels": voxels, "grid": tuple(grid), "source": source}
    return files.validated(VoxelScene, content | {"materials": materials} | rest, path)


def read_array(path: PathLike) -> VoxelScene:
    """Three axes are [x, y, z]. Two are a side view with the top row first, as EvoGym has its robots."""
    array = _load(path)
    if array.ndim == 2:
        array = array[::-1].T[:, None, :]
    if fault := count_fault(int(np.count_nonzero(array))):
        raise FileError(path, fault)
    numbers = array.T[array.T != 0]
    if (wrong := ~np.isin(numbers, np.arange(MAX_MATERIALS + 1))).any():
        cause = f"should hold whole material numbers from 0 to {MAX_MATERIALS}, not {numbers[wrong][0]}."
        raise FileError(path, cause)
    voxels = numbered(filled_cells(array.T), numbers.astype(np.uint8))
    return shape_scene(path, voxels, array.shape, Source(format="NumPy", warnings=(NO_PHYSICS,)))


def write_array(scene: VoxelScene, path: PathLike) -> list[str]:
    low, size = scene.workspace()
    numbers = material_numbers(scene)
    if fault := grid_fault(size):
        raise FileError(path, f"cannot be written: {fault}")
    grid = np.zeros(size, np.min_scalar_type(max(numbers.values(), default=0)))
    grid[tuple((scene.voxels.cells - low).T)] = scene.voxels.material.map(numbers)
    with files.replacing(path) as draft, draft.open("wb") as file:
        np.save(file, grid)
    return ["An array holds only each cell's material number.", *lost_surroundings(scene)]


def lost_surroundings(scene: VoxelScene) -> list[str]:
    """What is lost in any format that holds one grid of voxels, whatever else it holds."""
    losses = []
    if keys := [key for key in scene.voxels.body.keys if key]:
        losses.append(
            f"The separate bodies ({', '.join(keys):.200}): their voxels join the robot, start at rest, "
            "and are bonded to whatever they touch."
        )
    if scene.world.obstacles:
        losses.append("Obstacles.")
    if scene.world.terrain:
        losses.append("The terrain.")
    if scene.solid:
        losses.append("Solid elements: the body becomes beams, whose hollows hold no air.")
    if scene.cavities:
        losses.append(f"The cavities ({', '.join(scene.cavities):.200}), with their valves and pressures.")
    return losses + [f"The {name}." for name in ("magnets", "task", "brain") if getattr(scene, name)]


def material_numbers(scene: VoxelScene) -> dict[str, int]:
    """An imported key keeps its number; other palettes are numbered from 1 by their order."""
    keys = list(dict.fromkeys([*scene.materials, *scene.voxels.material.keys]))
    own = {f"m{number}": number for number in range(1, MAX_MATERIALS + 1)}
    return {key: own[key] if own.keys() >= set(keys) else n for n, key in enumerate(keys, 1)}


def _load(path: PathLike) -> Array:
    """The header is checked first: NumPy would allocate whatever it claims."""
    stream = io.BytesIO(data := files.read_bytes(path))
    try:
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
        )
        shape, by_columns, dtype = read_header(stream)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError):
        raise FileError(path, "is not a NumPy .npy file, or its header is damaged.") from None
    if dtype.kind not in "biuf":
        raise FileError(path, f"should hold numbers, not {dtype.name}.")
    if len(shape) not in (2, 3) or min(shape) < 0:
        raise FileError(path, f"should have 2 or 3 axes, not the shape {shape!s:.60}.")
    if fault := grid_fault(shape):
        raise FileError(path, fault)
    if len(data) - stream.tell() < math.prod(shape) * dtype.itemsize:
        raise FileError(path, "is cut short.")
    return np.ndarray(shape, dtype, data, stream.tell(), order="F" if by_columns else "C")


def _colour(number: int) -> str:
    """Steps of the golden ratio keep neighbouring numbers apart in hue."""
    channels = colorsys.hsv_to_rgb((0.58 + 0.618 * (number - 1)) % 1, 0.5, 0.85)
    return "#" + bytes(round(255 * part) for part in channels).hex()
