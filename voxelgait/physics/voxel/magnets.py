"""Magnets in the corners of modules, which are free to turn, so that any two attract.

Two of them pull with F0 / (1 + gap / L)⁴. That is exact for magnetised balls whose centres are L apart at no
gap. The gap is the distance between the centres of their corner blocks, less one block.
"""

import math
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from voxelgait.physics.frame import Array
from voxelgait.physics.model import Model, parameter
from voxelgait.physics.voxel.surface import CORNERS
from voxelgait.physics.voxel.voxels import Voxels

# Of sintered neodymium, in tesla: the middle of each grade's usual range.
REMANENCE = {"N35": 1.19, "N38": 1.24, "N42": 1.30, "N45": 1.35, "N48": 1.40, "N52": 1.45}
WORKING_FORCE, WORKING_REACH = 12.0, 0.02  # for the 60 mm cube. They are not measurements.
FADES_FROM = 0.9  # of the reach. From there the pull falls evenly to nothing.
_MU_0 = 4e-7 * math.pi
_BALL_REACH = 4  # in L. The pull there is under 0.2% of that at no gap.
_WEAKEST_SNAP, _STRONGEST_SNAP = 0.02, 0.5  # of the parting force


class Magnets(Model):
    """Either what a lab measures, force and reach, or the magnet itself. With neither, working values."""

    force: float | None = parameter(
        None, "N", "The pull that parts two cubes joined face to face.", gt=0, le=1e9
    )
    reach: float | None = parameter(
        None,
        "m",
        "The gap from which two cubes attract, and snap together on a table.",
        shown_in="mm",
        gt=0,
        le=1e3,
    )
    diameter: float | None = parameter(
        None,
        "m",
        "Of the ball magnet in each corner. Force and reach follow from it.",
        shown_in="mm",
        gt=0,
        le=10,
    )
    grade: Literal["N35", "N38", "N42", "N45", "N48", "N52"] = parameter(
        "N42", help="With a diameter: its neodymium."
    )
    cover: float = parameter(
        0.0, "m", "With a diameter: the plastic between the ball and the face.", shown_in="mm", ge=0, le=10
    )

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if self.diameter and (self.force or self.reach):
            raise ValueError("force and reach follow from the diameter: unset either them or it")
        return self


class Law(NamedTuple):
    """Of two magnets, in SI units."""

    strength: float  # F0
    length: float  # L
    reach: float

    def pull(self, gap: Array | float) -> Array:
        fading = np.clip((1 - np.divide(gap, self.reach)) / (1 - FADES_FROM), 0, 1)
        return np.asarray(self.strength * fading / (1 + np.maximum(gap, 0) / self.length) ** 4)

    @property
    def parts_at(self) -> float:
        """The gap at which a joint counts as parted: a tenth of the pull is left, or it fades."""
        return min(0.78 * self.length, FADES_FROM * self.reach)


class Sites:
    """Where the magnets are: eight for each module with voxels, in the order of surface.CORNERS.

    A magnet is in the rigid block at its corner of the module, or else in the voxel nearest to that corner.
    """

    def __init__(self, voxels: Voxels, rigid: frozenset[str]) -> None:
        self.modules = [key for key in voxels.module.keys if key]
        is_rigid = voxels.material.map({key: key in rigid for key in voxels.material.keys}).astype(bool)
        self.rows: list[Array] = []  # of each magnet's voxels; none where a corner shares its magnet
        for key in self.modules:
            own = np.flatnonzero(voxels.module.mask(key))
            self.rows += [own[block] for block in _blocks(voxels.cells[own], is_rigid[own])]
        counts = np.array([len(rows) for rows in self.rows]).reshape(-1, 8)
        self.edges = np.cbrt(counts)  # in voxels
        self.centres = self.means(voxels.cells + 0.5)

    def means(self, values: Array) -> Array:
        """(modules, 8, 3) from a vector for each voxel. It is NaN where there is no magnet."""
        found = [values[rows].mean(0) if len(rows) else np.full(3, np.nan) for rows in self.rows]
        return np.reshape(found, (-1, 8, 3))

    def gaps(self, centres: Array, one: int, other: int) -> Array:
        """(8, 8) between the magnets of two modules, in voxels."""
        apart = np.linalg.norm(centres[one, :, None] - centres[other], axis=2)
        return np.nan_to_num(apart - (self.edges[one, :, None] + self.edges[other]) / 2, nan=np.inf)

    @cached_property
    def least_gaps(self) -> Array:
        """At rest, for each pair of modules in the order of numpy.triu_indices."""
        middles, spans = np.nanmean(self.centres, 1), np.nanmax(self.centres, 1) - np.nanmin(self.centres, 1)
        one, other = np.triu_indices(len(self.modules), 1)
        near = (
            np.abs(middles[one] - middles[other]) <= spans[one] + spans[other] + 2 * self.edges.max()
        ).all(1)
        gaps = np.full(len(one), np.inf)
        gaps[near] = [
            self.gaps(self.centres, *pair).min() for pair in zip(one[near], other[near], strict=True)
        ]
        return gaps

    def closes_at(self, law: Law, voxel_size: float) -> float:
        """The gap, in voxels. Modules that meet only along an edge are 0.4 blocks apart, so not joined."""
        return float(min(0.1 * self.edges.max(), law.parts_at / (2 * voxel_size)))

    def face_to_face(self, law: Law, voxel_size: float) -> float:
        """The pull between the first module and its like, side by side along x."""
        own, edges = self.centres[0], self.edges[0]
        own, edges = own[edges > 0], edges[edges > 0]
        apart = own[:, None] - own + (np.ptp(own[:, 0]) + edges.max(), 0, 0)
        distances = np.linalg.norm(apart, axis=2)
        gaps = (distances - (edges[:, None] + edges) / 2) * voxel_size
        return float((law.pull(gaps) * apart[..., 0] / distances).sum())


@lru_cache(4)
def sites_of(voxels: Voxels, rigid: frozenset[str]) -> Sites:
    return Sites(voxels, rigid)


def _blocks(cells: Array, rigid: Array) -> list[Array]:
    corners = np.where(CORNERS, cells.max(0), cells.min(0))
    nearest = np.abs(cells - corners[:, None]).sum(2).argmin(1)
    pieces = -1 - np.arange(len(cells))
    if rigid.any():
        pieces[rigid] = Voxels(cells[rigid]).pieces  # both are in the same order
    blocks = []
    for corner, row in enumerate(nearest):
        is_a_block = len(set(nearest[pieces[nearest] == pieces[row]])) == 1  # and no frame around several
        block = np.flatnonzero(pieces == pieces[row]) if is_a_block else np.array([row])
        blocks.append(block[: 0 if row in nearest[:corner] else None])
    return blocks


def law_of(magnets: Magnets, sites: Sites, voxel_size: float, friction: float) -> Law:
    """`friction` is the force that it takes to slide a module on a table, which a snap must overcome."""
    if magnets.diameter:
        moment = REMANENCE[magnets.grade] * math.pi * magnets.diameter**3 / (6 * _MU_0)
        length = magnets.diameter + 2 * magnets.cover
        return Law(3 * _MU_0 * moment**2 / (2 * math.pi * length**4), length, _BALL_REACH * length)
    force, reach = magnets.force or WORKING_FORCE, magnets.reach or WORKING_REACH
    left = min(max(friction / force, _WEAKEST_SNAP), _STRONGEST_SNAP)
    unit = Law(1.0, FADES_FROM * reach / (left**-0.25 - 1), reach)
    return unit._replace(strength=force / sites.face_to_face(unit, voxel_size))
