"""Joints as beads on the seams, from green where they hold well to red where they are about to part."""

import numpy as np

from voxelgait.physics.frame import Array, Spheres
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.scene import VoxelScene

_COLOURS = np.array([rgba(colour) for colour in ("#2ea043", "#f0b400", "#e5352b")], float)
_BEAD, _OUTWARD = 0.22, 0.62  # in corner blocks


def joint_beads(scene: VoxelScene, centres: Array, pairs: Array, spent: Array) -> Spheres:
    """One for each pair of facing magnets in these (n, 2) pairs of modules.

    `centres` are the voxels', in voxels, and `spent` is the part of each joint's strength that is used up.
    """
    sites, edge = scene.magnet_sites(), scene.voxel_size
    magnets, reach, block = sites.means(centres), scene.magnet_law().parts_at / edge, sites.edges.max()
    places, shades = [np.zeros((0, 3))], [np.zeros(0)]
    for (one, other), share in zip(pairs, spent, strict=True):
        gaps = sites.gaps(magnets, one, other)
        near, far = np.nonzero((gaps <= reach) & (gaps == gaps.min(1)[:, None]) & (gaps == gaps.min(0)))
        between = (magnets[one, near] + magnets[other, far]) / 2
        outward = between - np.nanmean(magnets[[one, other]], (0, 1))
        lengths = np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), block)
        places.append(between + outward * (_OUTWARD * block / lengths))
        shades.append(np.full(len(near), share))
    shade = np.concatenate(shades)
    colours = np.transpose([np.interp(shade, (0, 0.6, 1), part) for part in _COLOURS.T])
    return Spheres(
        centres=np.concatenate(places) * edge,
        radii=np.full(len(shade), _BEAD * block * edge),
        colours=colours.round().astype(np.uint8),
        marker=True,
    )


def resting_beads(scene: VoxelScene) -> Spheres:
    sites = scene.magnet_sites()
    closed = sites.least_gaps < sites.closes_at(scene.magnet_law(), scene.voxel_size)
    pairs = np.transpose(np.triu_indices(len(sites.modules), 1))[closed]
    return joint_beads(scene, scene.voxels.cells + 0.5, pairs, np.zeros(len(pairs)))
