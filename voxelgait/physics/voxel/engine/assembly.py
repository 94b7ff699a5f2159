"""From blueprints to the Model, and to the State at time 0."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxelgait.physics.records import fill
from voxelgait.physics.voxel.engine import data
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.data import FAR_ABOVE, Model, State
from voxelgait.physics.voxel.engine.muscles import UNLIMITED
from voxelgait.physics.voxel.engine.processor import STALLS_ON_OVERLAP
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.mechanics import AHEAD

# The floor acts at a voxel's centre, so a voxel with no bond would spin on it for ever. This part of its
# critical damping stands in for the friction that would stop it.
_ROLLING_LOSS = 0.01
_MOST_SPLIT = 64
_SMALL_BODY = 1000  # nodes


def build_model(blueprints: Sequence[Blueprint], topology: Topology) -> Model:
    """The blueprints must have the same `shape`."""
    features = blueprints[0].features
    model = Model(
        worlds=topology.worlds,
        places=topology.count,
        solid=features.solid,
        floor=features.floor,
        sticky_floor=features.sticky_floor,
        clips_moves=features.max_move,
        directional=features.directional,
        nonlinear=features.nonlinear,
        tears=features.tears,
        holds=features.holds,
        hands_over=STALLS_ON_OVERLAP
        and not features.solid
        and topology.worlds == 1
        and topology.count < _SMALL_BODY,
        constants=np.zeros(topology.worlds, data.WORLD),
        settings=topology.registers(data.SETTINGS),
        cells=topology.cells,
        neighbours=topology.neighbours,
        links=topology.links,
        bodies=topology.by_place(blueprints[0].scene.voxels.body.codes),
        groups=topology.in_order(blueprints[0].mechanics.nodes.groups).astype(np.int32),
        nodes=topology.table(data.NODE_CONSTANTS),
        bonds=topology.table(data.BOND_CONSTANTS, not features.solid),
        held=topology.table(data.HELD, features.holds),
    )
    model.nodes.height.fill(FAR_ABOVE)
    for world, blueprint in enumerate(blueprints):
        _fill_constants(model, topology, world, blueprint)
        _fill_nodes(model, topology, world, blueprint)
        if not features.solid:
            _fill_bonds(model, topology, world, blueprint)
    return model


def build_state(model: Model, blueprints: Sequence[Blueprint], topology: Topology) -> State:
    state = State(
        clocks=np.zeros(topology.worlds, data.CLOCK),
        running=np.zeros(1, np.int64),
        timing=topology.registers(data.TIMING),
        headings=np.zeros((topology.worlds, len(blueprints[0].scene.voxels.body.keys))),
        nodes=topology.table(data.NODES),
        loads=topology.table(data.LOADS),
        bonds=topology.table(data.BONDS, not model.solid),
        handed=topology.table(data.HANDED, model.hands_over),
        excess=topology.table(data.EXCESS, model.nonlinear),
        holds=topology.table(data.HOLDS, model.holds),
    )
    for rows in (state.nodes.turn[3], state.nodes.size, state.timing.pace, state.timing.kick):
        rows.fill(1.0)
    for world, blueprint in enumerate(blueprints):
        scene, split = blueprint.scene, blueprint.mechanics.least_split
        fill(state.clocks[world], pace=1 / split, split=split, last_pace=scene.quirks.sudden_start)
        if scene.bodies and any(any(body.velocity) for body in scene.bodies.values()):
            of_body = {"": (0, 0, 0)} | {key: body.velocity for key, body in scene.bodies.items()}
            velocities = scene.voxels.body.map(of_body).T * (blueprint.tick / blueprint.edge)
            topology.put(state.nodes.velocity, world, [*map(blueprint.mechanics.nodes.mean, velocities)])
            state.clocks[world]["fastest"] = np.linalg.norm(velocities, axis=0).max() / split
    return state


def _fill_constants(model: Model, topology: Topology, world: int, blueprint: Blueprint) -> None:
    scene, development = blueprint.scene, blueprint.scene.development
    model.constants[world] = (
        blueprint.tick,
        scene.gait.period,
        scene.quirks.actuation_start,
        0 if scene.quirks.sudden_start else 0.1 * scene.gait.period,
        development.birth_time,
        development.pause_start,
        development.pause_time,
        scene.solver.contact_life,
        blueprint.mechanics.least_split,
        blueprint.mechanics.least_split * (_MOST_SPLIT if blueprint.mechanics.can_split else 1),
    )
    settings = *blueprint.gravity, scene.quirks.max_move or UNLIMITED, blueprint.mechanics.shortest_bond
    topology.lanes_of(model.settings.array, world)[:] = settings


def _fill_nodes(model: Model, topology: Topology, world: int, blueprint: Blueprint) -> None:
    scene, mechanics, tick = blueprint.scene, blueprint.mechanics, blueprint.tick
    nodes, inertia = mechanics.nodes, mechanics.nodes.shares(mechanics.inertia)
    inverse_mass = blueprint.mass_unit / inertia
    per_modulus = blueprint.edge / blueprint.spring_unit
    drag = -math.expm1(-scene.world.air_drag * tick)
    values: dict[str, Any] = {
        "inverse_mass": inverse_mass,
        "weight": 1.0 if mechanics.inertia is mechanics.mass else nodes.shares(mechanics.mass) / inertia,
        "height": nodes.cells[:, 2] + nodes.offset,
        "springiness": nodes.mean(mechanics.contact_modulus) * per_modulus * inverse_mass,
        "static_friction": nodes.mean(mechanics.common("static_friction")),
        "sliding_friction": nodes.mean(mechanics.common("sliding_friction")),
        "stiffness": nodes.mean(mechanics.modulus) * per_modulus,
    }
    if drag:
        values["drag"] = values["spin_drag"] = drag
    if model.holds:
        fixed = np.array([nodes.shares(1.0 * freedom) > 0 for freedom in mechanics.fixed.T])
        topology.put(model.held.array, world, fixed)
        # The floor takes no load from a voxel that cannot move, so that the hold's reaction is all of it.
        values["height"] = np.where(fixed[:3].all(0), FAR_ABOVE, values["height"])
    if ratios := scene.quirks.damping_ratios:
        critical = mechanics.critical_damping() * tick / mechanics.inertia
        values["drag"] = drag + ratios.world * critical
        values["floor_damping"] = ratios.floor * critical
        kept = 1 / 1.01 if scene.solver.poisson_coupling else 1 - 10 * math.sqrt(6) * ratios.world * critical
        values["spin_drag"] = 1 - (1 - drag) * kept
    elif (
        (scene.world.floor or scene.world.terrain)
        and not model.solid
        and np.count_nonzero(topology.degrees) < len(inertia)
    ):
        rate = _ROLLING_LOSS * mechanics.critical_damping() / mechanics.inertia
        values["spin_drag"] = 1 - (1 - drag) * np.where(topology.degrees, 1, np.exp(-rate * tick))
    topology.fill(model.nodes, world, values)


def _fill_bonds(model: Model, topology: Topology, world: int, blueprint: Blueprint) -> None:
    bonds = blueprint.mechanics.bonds(AHEAD)
    values = {
        "spring": bonds.spring / blueprint.spring_unit,
        "damper": bonds.damper * (blueprint.tick / blueprint.mass_unit),
        "torsion": blueprint.mechanics.torsion(bonds.far),
    }
    topology.fill(model.bonds, world, values)
