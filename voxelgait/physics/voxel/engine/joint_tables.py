"""From blueprints to the tables of magnets and joints."""

from collections.abc import Sequence

import numpy as np

from voxelgait.physics.records import fill
from voxelgait.physics.voxel.engine import joints
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.joints import Joints
from voxelgait.physics.voxel.engine.topology import Topology

_LOGGED_CHANGES = 1000


def build_joints(blueprints: Sequence[Blueprint], topology: Topology) -> Joints:
    scene, nodes, worlds = blueprints[0].scene, blueprints[0].mechanics.nodes, topology.worlds
    sites = scene.magnet_sites()
    members = [nodes.weights(rows, np.full(len(rows), 1 / max(len(rows), 1))) for rows in sites.rows]
    counts, firsts = (
        np.array([np.size(shares) for _, shares in members]),
        [rows[0] for rows in sites.rows[::8]],
    )
    modules = np.full(nodes.groups.max() + 1, -1, np.int32)
    numbers = {"": -1} | {key: number for number, key in enumerate(sites.modules)}
    modules[scene.groups()] = scene.voxels.module.map(numbers)
    one, other = np.triu_indices(len(sites.modules), 1)
    own = Joints(
        fields=np.zeros(worlds, joints.FIELD),
        magnets=np.zeros((worlds, len(members)), joints.MAGNET),
        nodes=topology.places[np.concatenate([own for own, _ in members])],
        shares=np.concatenate([shares for _, shares in members]),
        modules=modules,
        in_robot=(scene.voxels.body.codes[firsts] == 0).astype(np.int32),
        joints=np.zeros((worlds, len(one)), joints.JOINT),
        listed=np.zeros((worlds, len(one)), np.uint32),
        log=np.zeros((worlds, _LOGGED_CHANGES), joints.CHANGE),
        pieces=np.zeros(len(sites.modules), np.int32),
    )
    fill(own.magnets, edge=sites.edges.ravel(), first=counts.cumsum() - counts, last=counts.cumsum())
    own.magnets["rest"][..., :3] = np.nan_to_num(sites.centres.reshape(-1, 3))
    fill(own.joints, one=one, other=other)
    for world, blueprint in enumerate(blueprints):
        law, edge = blueprint.scene.magnet_law(), blueprint.edge
        closes_at = sites.closes_at(law, edge)
        fill(
            own.fields[world],
            strength=law.strength / blueprint.force_unit,
            length=law.length / edge,
            reach=law.reach / edge,
            closes_at=closes_at,
            parts_at=law.parts_at / edge,
        )
        own.joints["closed"][world] = sites.least_gaps < closes_at
    return own
