"""Lays out the skin of a lattice of beams, and moves its shape in and out of snapshots."""

from collections.abc import Sequence

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.engine import skin
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.skin import Skin
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.surface import CORNERS


def build_skin(blueprints: Sequence[Blueprint], topology: Topology) -> Skin:
    scene, features = blueprints[0].scene, blueprints[0].features
    worlds, lanes, in_block = topology.worlds, topology.lanes, topology.lanes // topology.worlds
    joined = scene.joined()
    places = np.flatnonzero(topology.in_order(~_buried(joined)) | features.tears)
    rows = topology.rows[places]
    is_kept = np.bincount(places // in_block, minlength=topology.entries // lanes) > 0
    starts = np.r_[0, is_kept.cumsum()]
    own_places = starts[places // in_block] * in_block + places % in_block

    corners = _vertex_numbers(topology.cells[places], scene.groups()[rows], topology.sides)
    to_vertices = np.full((starts[-1] * in_block, 8), -1, np.int32)
    to_vertices[own_places] = corners
    to_voxels = np.full((corners.max() + 1, 8), -1, np.int32)
    to_voxels[corners, np.arange(8)] = own_places[:, None]
    vertex_entries = -(-len(to_voxels) * worlds // lanes) * lanes
    vertices = skin.VERTICES.table(vertex_entries, topology.dtype)
    vertices.share[: len(to_voxels) * worlds] = np.repeat(1 / np.count_nonzero(to_voxels >= 0, 1), worlds)

    exposed = np.zeros((starts[-1] * in_block, 6), bool)
    exposed[own_places] = joined[rows] < 0
    lane_bits = (1 << len(blueprints)) - 1 << worlds * np.arange(in_block)  # of each place in a block
    exposed_bits = (lane_bits @ exposed.reshape(-1, in_block, 6)).astype(np.int32)
    facet_starts = 2 * lanes * np.r_[0, ((exposed_bits > 0) | features.tears).sum(1).cumsum()][starts]
    return Skin(
        ignores_size=features.drag_ignores_size,
        # float64 asks for the last digit, and a tear opens faces at once.
        most_steps=skin.MOST_STEPS if topology.dtype == np.float32 and not features.tears else 1,
        vertex_entries=vertex_entries,
        renewal=np.zeros(1, skin.RENEWAL),
        lead=topology.registers(skin.LEAD),
        outer=np.array([rows, own_places], np.int32),
        voxels=skin.SKIN.table(int(starts[-1]) * lanes, topology.dtype),
        exposed=exposed_bits,
        voxel_starts=starts * lanes,
        vertices=vertices,
        facets=skin.FACETS.table(int(facet_starts[-1]), topology.dtype),
        facet_starts=facet_starts,
        to_vertices=topology.windows(to_vertices),
        to_voxels=topology.windows(to_voxels),
    )


def _buried(joined: Array) -> Array:
    """Which voxels have all 26 neighbours: an erosion along each axis in turn."""
    buried = np.ones(len(joined), bool)
    for across in np.hsplit(joined, 3):
        buried &= np.append(buried, False)[across].all(1)
    return buried


def _vertex_numbers(cells: Array, groups: Array, sides: Array) -> Array:
    """(voxels, 8) They come in the order of their voxels, which keeps the windows few."""
    weights = 2 ** (16 * sides.argsort())
    names = ((cells + 2**15) @ weights + (groups.astype(np.int64) << 48))[:, None] + CORNERS @ weights
    return np.unique(names).searchsorted(names).astype(np.int32)


def saved_shape(own: Skin, topology: Topology, world: int) -> Array:
    """The corners of each voxel, which are NaN for a buried one."""
    rows, places = own.outer
    corners = np.full((len(own.voxels.corners), topology.voxels), np.nan, topology.dtype)
    corners[:, rows] = own.voxels.corners[:, places * topology.worlds + world]
    return corners


def load_shape(own: Skin, topology: Topology, world: int, corners: Array) -> bool:
    """False if some are missing, as when an edit has laid a voxel bare."""
    rows, places = own.outer
    own.renewal["loaded"] = True
    if not corners.size or np.isnan(outer := corners[:, rows]).any():
        return False
    own.voxels.corners[:, places * topology.worlds + world] = outer
    return True
