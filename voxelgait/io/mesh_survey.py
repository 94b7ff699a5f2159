"""What a surface encloses, what its voxels do, and so what filling it has gained or lost."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxelgait.io import solids
from voxelgait.physics.frame import Array

RAYS_ACROSS = 300  # along the mesh's box, in each of three directions
SLIVERS = 0.005  # the share of the walls' area that may be thinner than the thinnest wall
FACING = 0.9  # the cosine between two faces that makes them the sides of one wall
STEEP = 0.5  # the least cosine between a ray and a wall's normal; one of the three directions always has it
VOLUME_TOLERANCE = 0.05
TOO_COARSE = "Smaller voxels would follow the mesh better."


class Contents(NamedTuple):
    volume: float
    pieces: int
    cavities: int  # sealed ones


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh in the units of its file, with its lowest corner at the origin."""

    triangles: Array  # (n, 3, 3)
    contents: Contents
    thinnest_wall: float  # infinite if no two faces are opposite
    area: float
    is_closed: bool
    linings: tuple[
        tuple[Path, Array], ...
    ] = ()  # cavities that came as files of their own, and their triangles

    @property
    def extent(self) -> Array:
        return self.triangles.max((0, 1))


@dataclass(frozen=True)
class Changes:
    """A mesh beside its voxels, with volumes in m³."""

    mesh: Contents
    voxels: Contents

    @property
    def volume_gain(self) -> float:
        return self.voxels.volume / self.mesh.volume - 1 if self.mesh.volume else math.inf

    @property
    def holds_together(self) -> bool:
        """Nothing fell apart, and no cavity was opened or filled."""
        return self.voxels.pieces <= self.mesh.pieces and self.voxels.cavities >= self.mesh.cavities

    @property
    def is_faithful(self) -> bool:
        return self.holds_together and abs(self.volume_gain) <= VOLUME_TOLERANCE

    def describe(self) -> list[str]:
        mesh, voxels = self.mesh, self.voxels
        gain = f" ({self.volume_gain:+z.1%})" if mesh.volume else ""
        lines = [f"The voxels hold {_cubic_mm(voxels.volume)}, and the mesh {_cubic_mm(mesh.volume)}{gain}."]
        for name, before, after, fewer, more in (
            ("Pieces", mesh.pieces, voxels.pieces, "joined or lost", "thin parts fell apart"),
            ("Sealed cavities", mesh.cavities, voxels.cavities, "opened or filled", "openings were closed"),
        ):
            why = "" if before == after else f" ({fewer if after < before else more})"
            lines += [f"{name}: {before} in the mesh, {after} in the voxels{why}."] * bool(before or after)
        return lines + [TOO_COARSE] * (not self.is_faithful)


def survey(triangles: Array) -> Surface:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    is_closed = bool(np.linalg.norm(normals.sum(0)) <= 1e-4 * areas.sum())
    volume, wall = _sounded(triangles, normals / np.where(areas, areas, 1)[:, None])
    shells = _shell_volumes(triangles)
    outward = np.sign(shells[np.argmax(np.abs(shells))])
    solid = np.abs(shells) > 1e-9 * np.abs(shells).max()
    pieces, cavities = (int((solid & (np.sign(shells) == sign)).sum()) for sign in (outward, -outward))
    return Surface(triangles, Contents(volume, pieces, cavities), wall, float(areas.sum()) / 2, is_closed)


def contents_of(filled: Array, voxel_size: float) -> Contents:
    """Of a grid of booleans. Voxels hold together by their faces; air leaks past an edge or corner."""
    from scipy import ndimage

    airs = ndimage.label(np.pad(~filled, 1, constant_values=True), np.ones((3, 3, 3)))[1]
    return Contents(int(filled.sum()) * voxel_size**3, ndimage.label(filled)[1], airs - 1)


def _sounded(triangles: Array, normals: Array) -> tuple[float, float]:
    """The volume and the thinnest wall, from rays. They run askew, so that no wall lies between two."""
    from scipy.spatial.transform import Rotation

    extent = triangles.max((0, 1))
    if not extent.all():
        return 0.0, math.inf
    askew = Rotation.from_rotvec([0.5, 0.7, 0.3]).as_matrix() * (RAYS_ACROSS / extent)
    volumes, walls = [], []
    for order in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
        to_rays = askew[order]
        turned = triangles @ to_rays.T
        entries, exits, lengths = solids.chords(turned - turned.min((0, 1)))
        volumes.append(lengths.sum() / np.linalg.det(to_rays))
        # Between the two faces' normals, which is also right for a curved wall.
        across = (normals[entries] - normals[exits]) / 2 @ np.linalg.inv(to_rays)
        slant = np.abs(across[:, 2])
        opposite = (normals[entries] * normals[exits]).sum(1) < -FACING
        walls.append((lengths * slant)[opposite & (slant > STEEP * np.linalg.norm(across, axis=1))])
    thicknesses = np.concatenate(walls)
    thinnest = np.quantile(thicknesses, SLIVERS) if len(thicknesses) else math.inf
    return float(np.median(volumes)), float(thinnest)


def _shell_volumes(triangles: Array) -> Array:
    """For each connected part of the surface. That of a cavity has the opposite sign."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    grid = np.round(triangles / triangles.max() * (2**21 - 1)).astype(np.int64)
    points, corners = np.unique(grid @ [1, 2**21, 2**42], return_inverse=True)
    ends = corners[:, :2].ravel(), corners[:, 1:].ravel()
    edges = coo_array((np.ones(len(ends[0]), bool), ends), (len(points), len(points)))
    shell = connected_components(edges, directed=False)[1][corners[:, 0]]
    # About a point of its own, a stray face encloses nothing.
    origins = np.zeros((shell.max() + 1, 1, 3))
    origins[shell] = triangles[:, :1]
    return np.bincount(shell, np.linalg.det(triangles - origins[shell]) / 6)


def _cubic_mm(volume: float) -> str:
    size = volume * 1e9
    return f"{size:,.0f} mm³" if size >= 100 else f"{size:.3g} mm³"
