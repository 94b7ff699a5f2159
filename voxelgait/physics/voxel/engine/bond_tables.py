"""From blueprints to the tables that only some bonds need: curves, Poisson coupling and quirks."""

from collections.abc import Sequence

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.curves import bond_law, is_linear
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.maxwell import BOND_BRANCHES, RATES, SOLID_BRANCHES, Maxwell
from voxelgait.physics.voxel.engine.nonlinear import ENDLESS, LAWS, Curves
from voxelgait.physics.voxel.engine.poisson import COUPLING, HEAT, Coupling, HeatStress
from voxelgait.physics.voxel.engine.quirks import DAMPERS, MODES, BeamQuirks
from voxelgait.physics.voxel.engine.structs import Constant
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.mechanics import AHEAD, first_lame, in_series
from voxelgait.physics.voxel.relaxation import RELAXATION_TIMES, branch_stiffnesses


def build_quirks(blueprints: Sequence[Blueprint], topology: Topology) -> BeamQuirks | None:
    features = blueprints[0].features
    if not (features.small_angle_bonds or features.unbalanced_bonds or features.expansion_as_stress):
        return None
    dampers = topology.table(DAMPERS, features.unbalanced_bonds)
    for world, blueprint in enumerate(blueprints if features.unbalanced_bonds else ()):
        bonds = blueprint.mechanics.bonds(AHEAD)
        surplus = (bonds.far_damper - bonds.damper) * (blueprint.tick / blueprint.mass_unit)
        twist = np.sqrt(blueprint.mechanics.torsion(bonds.far) / 24)
        topology.fill(dampers, world, {"surplus": surplus, "twist": twist})
    return BeamQuirks(
        small_angles=Constant(features.small_angle_bonds),
        unbalanced=Constant(features.unbalanced_bonds),
        lopsided=Constant(features.lopsided),
        keeps_length=Constant(features.expansion_as_stress),
        dampers=dampers,
        modes=topology.table(MODES),
    )


def build_maxwell(blueprints: Sequence[Blueprint], topology: Topology) -> Maxwell:
    solid = blueprints[0].features.solid
    branches, relaxed = map(topology.table, SOLID_BRANCHES if solid else BOND_BRANCHES)
    rates = topology.registers(RATES)
    for world, blueprint in enumerate(blueprints):
        mechanics = blueprint.mechanics
        far = mechanics.bonded.T[AHEAD]
        losses = mechanics.each("loss_factor")[None] if solid else mechanics.bond_loss_factors(far)
        topology.put(branches.stiffness, world, np.concatenate([*map(branch_stiffnesses, losses)]))
        topology.lanes_of(rates.rate, world)[:] = blueprint.tick / RELAXATION_TIMES
    return Maxwell(rates=rates, branches=branches, relaxed=relaxed)


def build_curves(blueprints: Sequence[Blueprint], topology: Topology) -> Curves:
    laws, points = topology.table(LAWS), [np.zeros((0, 3))]
    laws.failure[:] = laws.high[:] = ENDLESS
    for world, blueprint in enumerate(blueprints):
        materials, far = blueprint.mechanics.materials, blueprint.mechanics.bonded.T[AHEAD]
        codes = blueprint.scene.voxels.material.codes.astype(int)
        pairs = np.minimum(codes, codes[far]) * len(materials) + np.maximum(codes, codes[far])
        used, numbers = np.unique(np.where(far >= 0, pairs, -1), return_inverse=True)
        columns = np.zeros((len(used), 5))
        columns[:, :2] = ENDLESS
        for row, pair in zip(columns, used.tolist(), strict=True):
            one, other = (materials[code] for code in divmod(pair, len(materials)))
            if pair >= 0 and not (is_linear(one) and is_linear(other)):
                law, first = bond_law(one, other), sum(map(len, points))
                linear_up_to = law.table[1, 0] if len(law.table) > 2 else ENDLESS
                row[:] = (
                    min(law.failure, ENDLESS),
                    linear_up_to,
                    law.plastic,
                    first,
                    first + len(law.table) - 1,
                )
                points.append(law.table)
        names = "failure", "high", "plastic", "first", "last"
        topology.fill(laws, world, dict(zip(names, columns.T[:, numbers.reshape(far.shape)], strict=True)))
    # As the lanes hold them, so that a strain is in one segment by either reckoning.
    rounded = np.concatenate(points).astype(topology.dtype).astype(float)
    return Curves(keeps_length=blueprints[0].features.expansion_as_stress, laws=laws, points=rounded)


def build_coupling(
    blueprints: Sequence[Blueprint], topology: Topology
) -> tuple[Coupling | None, HeatStress | None]:
    if not blueprints[0].features.poisson_coupling:
        return None, None
    as_voxelyze = blueprints[0].features.expansion_as_stress
    coupling, heat = topology.table(COUPLING), topology.table(HEAT, as_voxelyze)
    for world, blueprint in enumerate(blueprints):
        mechanics, codes = blueprint.mechanics, blueprint.scene.voxels.material.codes
        far, spring, *_ = mechanics.bonds(AHEAD)
        poisson = mechanics.each("poisson")
        bonds: Array = (mechanics.bonded >= 0).reshape(-1, 3, 2).sum(2).T
        shared = spring / mechanics.edge
        if as_voxelyze:
            shared *= codes == codes[far]  # it forgets the strain between unlike materials
            # A voxel's strain on an axis is known between two bonds, or between one and a hold or a force.
            gripped = mechanics.fixed[:, :3].copy()
            for key, rows in mechanics.regions.items():
                gripped[rows] |= np.not_equal(blueprint.scene.regions[key].force, 0)
            weight, bulk = np.where(bonds == 2, 0.5, gripped.T & (bonds == 1)), 1 / (1 - 2 * poisson)
            topology.fill(
                heat, world, {"constrained": mechanics.coupling(far), "poisson": in_series(poisson, far)}
            )
        else:  # what is left of Hooke's law once the strain behind each exposed face is solved for
            exposed, lame = 1 - bonds / 2, first_lame(poisson)
            weight = 1 / (1 - exposed * poisson / (1 + poisson))
            bulk = lame / (1 + lame * (weight * exposed).sum(0))
        shares = {"near_share": shared / mechanics.modulus, "far_share": shared / mechanics.modulus[far]}
        topology.fill(coupling, world, {"poisson": poisson, "bulk": bulk, "weight": weight} | shares)
    return Coupling(voxels=coupling), HeatStress(voxels=heat) if as_voxelyze else None
