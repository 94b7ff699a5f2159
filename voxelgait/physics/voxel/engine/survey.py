"""What can be measured of each voxel. Sensors, frames and arrays all read it from one table."""

from voxelgait.physics.jit import inlined
from voxelgait.physics.voxel.engine.beams import HARDENING, HARDENS_BELOW
from voxelgait.physics.voxel.engine.bond_frames import across, unless_broken
from voxelgait.physics.voxel.engine.data import BROKEN, NO_FLOOR, RIGID_FLOOR, Model, State
from voxelgait.physics.voxel.engine.friction import RESTING_GAP
from voxelgait.physics.voxel.engine.integrate import floor_gap
from voxelgait.physics.voxel.engine.lanes import Value, parts, trio, where
from voxelgait.physics.voxel.engine.maxwell import BOND_STRESSES, Maxwell, overstress
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.relax import kinetic_energy
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import TRIO, Layout, Table, load, mask_of, spread, store, width

FREE, SLIDING, STICKING, TOUCHING = 0.0, 1.0, 2.0, 3.0
_STILL = 1e-9  # voxels in a tick
# `middle` reaches from a voxel's node to its centre, and `behind` and `ahead` from there to the faces.
# `tension` and `stored` are of the bonds that it owns.
SURVEY = Layout(
    behind=TRIO, ahead=TRIO, tension=TRIO, stored=TRIO,
    middle=3, major_stress=1, minor_stress=1, strain=1, stress=1, pressure=1,
    elastic=1, kinetic=1, failure=1, contact=1, touch=1,
)  # fmt: skip


class Survey(Struct):
    hardens: int  # the beams are free of quirks
    voxels: Table  # SURVEY


@inlined
def spring_forces(model: Model, state: State, entry: int) -> tuple[Value, Value]:
    """The linear part of the tension in the bonds behind a block's voxels, and in those ahead."""
    behind = across(model, model.bonds.spring, entry, 0) * across(model, state.bonds.stretch, entry, 0)
    if model.tears:
        behind = where(across(model, state.excess.damage, entry, 0) < BROKEN, behind, 0.0)
    return behind, unless_broken(
        model, state, entry, load(model.bonds.spring, entry) * load(state.bonds.stretch, entry)
    )


@inlined
def compliance(model: Model, entry: int) -> Value:
    """From a spring force to a voxel's own strain: the softer voxel takes more of a bond's stretch."""
    return 1.0 / max(load(model.nodes.stiffness, entry), 1e-30)


@stage
def survey_beams(team: Team, model: Model, state: State, survey: Survey, maxwell: Maxwell | None) -> None:
    """For a team of one: each block reads what those before it have written."""
    found, nodes = survey.voxels, state.nodes
    for entry in range(team.first, team.last, width(found)):
        tension, stored = _in_bonds(model, state, survey, entry)
        if maxwell is not None:
            tension += _unrelaxed(model, state, maxwell, entry)
        store(found.tension, entry, tension)
        store(found.stored, entry, stored)

        behind, ahead = spring_forces(model, state, entry)
        behind, ahead = behind * compliance(model, entry), ahead * compliance(model, entry)
        size = trio(load(nodes.size, entry))
        store(found.behind, entry, 0.5 * (size + behind))
        store(found.ahead, entry, 0.5 * (size + ahead))
        store(found.strain, entry, _furthest_from_zero(behind, ahead))

        pulled = across(model, found.tension, entry, 0)
        store(found.stress, entry, _furthest_from_zero(pulled, tension))
        x, y, z = parts(max(pulled, tension))
        store(found.major_stress, entry, max(max(x, y), z))
        x, y, z = parts(min(pulled, tension))
        store(found.minor_stress, entry, min(min(x, y), z))
        both = (across(model, model.bonds.spring, entry, 0) > 0.0) & (load(model.bonds.spring, entry) > 0.0)
        x, y, z = parts(where(both, 0.5 * (pulled + tension), pulled + tension))
        store(found.pressure, entry, (x + y + z) * (-1 / 3))
        x, y, z = parts(stored + across(model, found.stored, entry, 0))
        store(found.elastic, entry, 0.5 * (x + y + z))
        store(found.kinetic, entry, kinetic_energy(model, state, entry))
        if model.nonlinear:
            x, y, z = parts(
                max(load(state.excess.damage, entry), across(model, state.excess.damage, entry, 0))
            )
            store(found.failure, entry, max(max(x, y), z))
        contact = contact_of(model, state, entry)
        store(found.contact, entry, contact)
        store(found.touch, entry, min(contact, 1.0))


@inlined
def contact_of(model: Model, state: State, entry: int) -> Value:
    """FREE, SLIDING or STICKING on the floor, or TOUCHING anything else."""
    contact = TOUCHING * load(state.nodes.touch, entry)
    if model.floor == NO_FLOOR:
        return contact
    x, y, _ = load(state.nodes.velocity, entry)
    grounded = floor_gap(model, state, entry) < (RESTING_GAP if model.floor == RIGID_FLOOR else 0.0)
    return where(grounded, where(abs(x) + abs(y) > _STILL, SLIDING, spread(state.nodes, STICKING)), contact)


@inlined
def _in_bonds(model: Model, state: State, survey: Survey, entry: int) -> tuple[Value, Value]:
    """Their tension and their energy: see beams.py."""
    seen = state.bonds
    spring = unless_broken(model, state, entry, load(model.bonds.spring, entry))
    stretch, twist = load(seen.stretch, entry), load(seen.twist, entry)
    ay, az = load(seen.ay, entry), load(seen.az, entry)
    by, bz = load(seen.by, entry), load(seen.bz, entry)
    bending = (ay * (ay + by) + by * by + az * (az + bz) + bz * bz) * (1 / 3)
    strain = stretch
    energy = 0.5 * (stretch * stretch + bending + load(model.bonds.torsion, entry) * twist * twist)
    if survey.hardens:
        rest = 0.5 * (trio(load(state.nodes.size, entry)) + across(model, state.nodes.size, entry, 1))
        excess = max(HARDENS_BELOW - 1.0 - stretch / rest, 0.0)
        strain -= HARDENING * rest * excess * excess * excess
        energy += 0.25 * HARDENING * (rest * excess * excess) * (rest * excess * excess)
    tension, energy = where(spring > 0.0, spring * strain, 0.0), where(spring > 0.0, spring * energy, 0.0)
    if model.nonlinear:
        tension += unless_broken(model, state, entry, load(state.excess.tension, entry))
        energy += unless_broken(model, state, entry, load(state.excess.energy, entry))
    return tension, energy


@inlined
def _unrelaxed(model: Model, state: State, maxwell: Maxwell, entry: int) -> Value:
    """The tension in the bonds' branches."""
    x, y, z = parts(load(state.bonds.stretch, entry))
    never = mask_of(state.bonds, 0)
    x = overstress(maxwell, entry, 0, 0, x, never)
    y = overstress(maxwell, entry, 1, BOND_STRESSES, y, never)
    z = overstress(maxwell, entry, 2, 2 * BOND_STRESSES, z, never)
    return unless_broken(model, state, entry, load(model.bonds.spring, entry) * trio((x, y, z)))


@inlined
def _furthest_from_zero(behind: Value, ahead: Value) -> Value:
    x, y, z = parts(where(abs(ahead) > abs(behind), ahead, behind))
    x = where(abs(y) > abs(x), y, x)
    return where(abs(z) > abs(x), z, x)
