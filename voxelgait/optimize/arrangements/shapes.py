"""Connected arrangements of cubes that can stand on a table, and which of them are the same."""

from collections.abc import Sequence

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels

Places = Array  # (cubes, 3) in cubes, from 0 along each axis
_QUARTER_TURN, _MIRROR = np.array([(0, -1, 0), (1, 0, 0), (0, 0, 1)]), np.diag([1, -1, 1])
TURNS = [np.linalg.matrix_power(_QUARTER_TURN, count) for count in range(4)]
TURNS_AND_MIRRORS = TURNS + [turn @ _MIRROR for turn in TURNS]  # gravity tells all others apart


def row(count: int) -> Places:
    return np.arange(count)[:, None] * np.array((1, 0, 0))


def name_of(places: Places, symmetries: Sequence[Array]) -> str:
    """The same for arrangements that one of the symmetries turns into each other, in any order of cubes."""
    images = (places @ symmetry.T for symmetry in symmetries)
    return written(np.array(min(sorted((image - image.min(0)).tolist()) for image in images)))


def written(places: Places) -> str:
    return " ".join(",".join(map(str, place)) for place in places.tolist())


def read(text: str) -> Places:
    return np.array([place.split(",") for place in text.split()], int)


def grown(count: int, layers: int, rng: np.random.Generator, narrow: bool = False) -> Places:
    """A `narrow` one is one cube wide, and grows at its front alone, so that long ones are not rare."""
    places = np.array([(0, 0, rng.integers(layers) if narrow else 0)])
    while len(places) < count:
        sites = _free_sites(places, layers)
        if narrow:
            sites = sites[(sites[:, 1] == 0) & (sites[:, 0] >= places[:, 0].max())]
        places = np.vstack([places, rng.choice(sites)])
    return places - places.min(0)


def with_one_moved(places: Places, layers: int, rng: np.random.Generator) -> Places:
    """It may fall apart or topple: see stands()."""
    moved, cube = places.copy(), rng.integers(len(places))
    moved[cube] = rng.choice(_free_sites(np.delete(places, cube, 0), layers))
    return moved - moved.min(0)


def stands(places: Places) -> bool:
    """Whether it is one piece, with its middle well inside the box around its lowest layer."""
    feet, middle = places[places[:, 2] == 0, :2], places[:, :2].mean(0)
    is_balanced = ((feet.min(0) - 0.25 < middle) & (middle < feet.max(0) + 0.25)).all()
    return bool(is_balanced and not Voxels(places).pieces.any())


def overhanging(places: Places) -> float:
    """The part of the cubes that have air beneath them."""
    is_carried = (places[:, None] - (0, 0, 1) == places).all(2).any(1)
    return float(np.mean(~is_carried & (places[:, 2] > 0)))


def _free_sites(places: Places, layers: int) -> Array:
    """A site comes once for each face that leads to it."""
    sites = (places[:, None] + DIRECTIONS).reshape(-1, 3)
    return np.asarray(
        sites[(sites[:, 2] >= 0) & (sites[:, 2] < layers) & (sites[:, None] != places).any(2).all(1)]
    )
