"""Kinetic damping, which finds a static solution: stop everything when the energy of motion peaks."""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import dot
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.lanes import Value, where
from voxelgait.physics.voxel.engine.processor import meet
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import Layout, Table, load, peek, spread, store, width

SUMS = Layout(energy=1)


class Relaxation(Struct):
    """For a world that runs alone. Its energy is summed slab by slab, so the threads do not change it."""

    bounds: Array  # the first entry of each slab, and the end
    sums: Table  # SUMS, a register for each slab


@inlined
def kinetic_energy(model: Model, state: State, entry: int) -> Value:
    velocity, spin = load(state.nodes.velocity, entry), load(state.nodes.spin, entry)
    inverse_mass = load(model.nodes.inverse_mass, entry)
    return where(
        inverse_mass > 0.0, (dot(velocity, velocity) + dot(spin, spin) * (1 / 6)) * 0.5 / inverse_mass, 0.0
    )


@stage
def relax(team: Team, model: Model, state: State, relaxation: Relaxation) -> None:
    bounds, lanes, clock = relaxation.bounds, width(state.nodes), state.clocks[0]
    for slab in range(len(bounds) - 1):
        if team.first <= bounds[slab] < team.last:
            total = spread(state.nodes, 0.0)
            for entry in range(bounds[slab], bounds[slab + 1], lanes):
                total += kinetic_energy(model, state, entry)
            store(relaxation.sums.energy, slab * lanes, total)
    last = clock.energy
    meet(team.gate, team.threads)
    energy = 0.0
    for entry in range((len(bounds) - 1) * lanes):
        energy += peek(relaxation.sums.energy, entry)
    if energy < last:
        for entry in range(team.first, team.last, lanes):
            store(state.nodes.velocity, entry, 0.0)
            store(state.nodes.spin, entry, 0.0)
    if team.thread == 0:
        clock.energy = 0.0 if energy < last else energy
        clock.last_pace = 0.0 if energy < last else clock.last_pace
