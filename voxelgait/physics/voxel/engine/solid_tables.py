"""From blueprints to the tables of solid elements and of their cavities."""

import math
from collections.abc import Sequence

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.records import fill
from voxelgait.physics.voxel.cavities import Chamber
from voxelgait.physics.voxel.engine import air, solids
from voxelgait.physics.voxel.engine.air import Air
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.data import FAR_ABOVE
from voxelgait.physics.voxel.engine.faces import Faces
from voxelgait.physics.voxel.engine.solid_drag import WET, Wet
from voxelgait.physics.voxel.engine.solids import Solids
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.pneumatics import ATMOSPHERE, ORIFICE
from voxelgait.physics.voxel.rubber import invariant
from voxelgait.physics.voxel.solid_mechanics import SolidMechanics
from voxelgait.physics.voxel.surface import FACE_CORNERS
from voxelgait.physics.voxel.voxels import DIRECTIONS


def build_solids(blueprints: Sequence[Blueprint], topology: Topology) -> Solids:
    near_ends = topology.places[blueprints[0].mechanics.nodes.of_voxels[:, ::2]]
    own = Solids(
        swells=blueprints[0].features.swells,
        edges=topology.runs(topology.by_place(near_ends)),
        rubber=topology.table(solids.RUBBER),
        stepping=topology.registers(solids.STEPPING),
        seen=topology.table(solids.STRAINS),
        far=topology.table(solids.FAR_LOADS),
    )
    own.rubber.tested[:] = own.rubber.limit[:] = FAR_ABOVE
    for world, blueprint in enumerate(blueprints):
        mechanics, per_pascal = blueprint.mechanics, blueprint.edge / blueprint.spring_unit
        assert isinstance(mechanics, SolidMechanics)
        values = {
            **dict(zip(("c10", "c20", "c30"), mechanics.yeoh * per_pascal, strict=True)),
            "bulk": mechanics.bulk * per_pascal,
            "viscosity": mechanics.viscosity * (per_pascal / blueprint.tick),
            "inverse_mass": blueprint.mass_unit / mechanics.inertia,
            "tested": invariant(np.minimum(mechanics.tested_strain, mechanics.limit_strain)),
            "limit": invariant(mechanics.limit_strain),
        }
        topology.fill(own.rubber, world, values)
        topology.lanes_of(own.stepping.per_safety, world)[:] = 1 / mechanics.safety
    return own


def build_faces(blueprints: Sequence[Blueprint], topology: Topology) -> Faces:
    mechanics = blueprints[0].mechanics
    rows, sides = np.nonzero(mechanics.bonded < 0)
    corners = topology.places[mechanics.nodes.of_voxels[rows[:, None], FACE_CORNERS[sides]]]
    own = Faces(
        exposed=np.zeros(topology.count, np.int8),
        sides=np.zeros((topology.count, 3), np.int8),
        outward=np.zeros((topology.count, 3), np.int8),
    )
    own.exposed[corners] = 1
    own.sides[corners[:, 0], sides // 2] = 2 * (sides % 2) - 1
    np.add.at(own.outward, corners, DIRECTIONS[sides, None].astype(np.int8))
    return own


def build_wet(blueprints: Sequence[Blueprint], topology: Topology) -> Wet:
    wet, scene = Wet(faces=topology.table(WET)), blueprints[0].scene
    outer = ((scene.joined() < 0) & (scene.hollows().beyond < 0)).T
    for world in range(len(blueprints)):
        topology.fill(wet.faces, world, {"behind": outer[::2], "ahead": outer[1::2]})
    return wet


def build_air(blueprints: Sequence[Blueprint], topology: Topology, edges: Array) -> Air | None:
    scene, count = blueprints[0].scene, len(blueprints[0].chambers)
    if not count:
        return None
    in_block, beyond = topology.lanes // topology.worlds, scene.hollows().beyond
    rows, faces = np.nonzero(beyond >= 0)
    places, axes, numbers = topology.places[rows], faces // 2, beyond[rows, faces]
    second = (faces % 2 == 1) & (beyond[rows, faces - 1] >= 0)
    used, patch = np.unique(2 * (places // in_block) + second, return_inverse=True)
    spots = patch * in_block + places % in_block
    wires = np.full((len(used) * in_block, 3), -1, np.int32)
    wires[spots, axes] = numbers
    patches = topology.registers(air.PATCHES, len(used))
    middle = np.rint(scene.voxels.cells.mean(0))  # volumes are measured from here, for float32's sake
    for world in range(topology.worlds):
        patches.side[axes, spots * topology.worlds + world] = 2 * (faces % 2) - 1
        patches.centre[:, spots * topology.worlds + world] = (scene.voxels.cells[rows] + 0.5 - middle).T
    own = Air(
        immersed=blueprints[0].features.buoyancy,
        cavities=np.zeros((topology.worlds, count), air.CAVITY),
        gas=np.zeros((topology.worlds, count), air.GAS),
        walls=(axes * patches.stride + spots * topology.worlds)[np.argsort(numbers, kind="stable")],
        edges=edges,
        starts=np.searchsorted(used // 2, np.arange(topology.entries // topology.lanes + 1)),
        patches=patches,
        wires=topology.runs(wires, of_registers=True),
        pressures=topology.registers(air.PRESSURES, count),
        depth=topology.registers(air.DEPTH),
    )
    ends = np.cumsum(np.bincount(numbers))
    fill(own.cavities, first=ends - np.bincount(numbers), last=ends)
    for world, blueprint in enumerate(blueprints):
        _fill_cavities(own.cavities[world], blueprint, _mobilities(blueprint, rows, faces, numbers))
        own.gas[world] = gas_at_rest(own.cavities[world])
        water = blueprint.scene.world
        weight = water.fluid_density * water.gravity * blueprint.edge**2 / blueprint.spring_unit
        level = (water.fluid_level or 0) / blueprint.edge - middle @ blueprint.up
        least = -FAR_ABOVE if water.fluid_level is None else 0
        topology.lanes_of(own.depth.array, world)[:] = weight, *blueprint.up, level, least
    return own


def gas_at_rest(cavities: Array) -> Array:
    gas, volume = np.zeros(len(cavities), air.GAS), cavities["rest_volume"]
    fill(gas, volume=volume, gas=ATMOSPHERE * (volume + cavities["dead_volume"]))
    return gas


def _mobilities(blueprint: Blueprint, rows: Array, faces: Array, numbers: Array) -> Array:
    """For each cavity, the sum over its nodes of their area squared over their mass."""
    nodes, count = blueprint.mechanics.nodes, len(blueprint.mechanics.nodes.cells)
    corners = nodes.of_voxels[rows[:, None], FACE_CORNERS[faces]]
    pairs, index = np.unique(numbers[:, None].astype(np.int64) * count + corners, return_inverse=True)
    areas = [np.bincount(index.ravel(), np.repeat(way, 4)) / 4 for way in DIRECTIONS[faces].T]
    masses = nodes.shares(blueprint.mechanics.inertia)[pairs % count]
    return np.bincount(pairs // count, np.square(areas).sum(0) * blueprint.edge**4 / masses)


def _fill_cavities(records: Array, blueprint: Blueprint, mobilities: Array) -> None:
    scene, edge = blueprint.scene, blueprint.edge
    fill(
        records,
        rest_volume=scene.hollows().sizes * edge**3,
        mobility=mobilities,
        step=blueprint.tick / blueprint.mechanics.least_split,
        cubic_metres=edge**3,
        per_pascal=edge / blueprint.spring_unit,
    )
    for record, chamber in zip(records, blueprint.chambers, strict=True):
        valve = chamber.air(scene.pneumatics, scene.modules)
        numbers = {name: getattr(valve, name) for name in (*ORIFICE, "inflate_pressure", "vacuum_pressure")}
        supply, target = _supply(blueprint, chamber)
        fill(record, **numbers, supply=supply, target=target, ramp=chamber.cavity.ramp)
        if chamber.cavity.channel:
            record["line"] = blueprint.lines.feeding(chamber.cavity.channel, chamber.module)


def _supply(blueprint: Blueprint, chamber: Chamber) -> tuple[int, float]:
    cavity = chamber.cavity
    if cavity.pressure is not None:
        return air.REGULATOR, cavity.pressure
    if cavity.volume_ratio is not None:
        return air.SYRINGE, cavity.volume_ratio - 1
    if cavity.channel:
        return (
            air.VALVE if blueprint.scene.gait.channels[cavity.channel].shape == "valve" else air.FOLLOWER
        ), math.nan
    return air.SEALED, math.nan
