"""What a pack takes from its rows and its nodes, and what it gives back."""

from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import cross, dot, scale, times
from voxelgait.physics.voxel.engine.contacts import Contacts
from voxelgait.physics.voxel.engine.data import RIGID_FLOOR, Model
from voxelgait.physics.voxel.engine.lanes import index_of, reciprocal
from voxelgait.physics.voxel.engine.pack_tables import Packs
from voxelgait.physics.voxel.engine.quartets import collect, deposit, deposit_fields, fetch, fetch_fields
from voxelgait.physics.voxel.engine.tables import Table, load, nth, spread, store

_TURNED = 2  # the partners that a row's arm turns
_LEAST_GIVE = 1e-9  # a row whose nodes are held must stay finite


@inlined
def partner_of(packs: Packs, pack: int, slot: int) -> Table:
    return nth(packs.partners, pack * packs.entries.shape[1] + slot)


@inlined
def partners_in(packs: Packs, pack: int) -> int:
    return index_of(packs.counts[index_of(pack)])


@inlined
def turned_in(model: Model, packs: Packs, pack: int) -> int:
    """How many of its partners its rows turn. Against scenery, and in a solid, they have no arm."""
    return _TURNED if partners_in(packs, pack) >= _TURNED and not model.solid else 0


@inlined
def read_constants(model: Model, packs: Packs, pack: int) -> None:
    own, nodes = nth(packs.rows, pack), model.nodes
    for slot in range(partners_in(packs, pack)):
        partner, entries = partner_of(packs, pack, slot), packs.entries[pack, slot]
        inverse_mass = collect(nodes.inverse_mass, entries)
        for axis in range(3):
            give, turn = inverse_mass, 6.0 * inverse_mass
            if model.holds:
                give *= 1.0 - collect(model.held.shift[axis], entries)
                turn *= 1.0 - collect(model.held.turn[axis], entries)
            store(partner.give[axis], 0, give)
            store(partner.turn[axis], 0, turn)
        if model.floor == RIGID_FLOOR:
            store(partner.friction[0], 0, collect(nodes.static_friction, entries))
            store(partner.friction[1], 0, collect(nodes.sliding_friction, entries))
            store(partner.stiffness, 0, collect(nodes.springiness, entries) * load(own.pace, 0))


@inlined
def read_rows(model: Model, contacts: Contacts, pack: int) -> None:
    """And find the masses that an impulse meets along the normal and across it. The second is a bound."""
    packs, rows = contacts.packs, contacts.rows
    own, numbers, zero = nth(packs.rows, pack), packs.numbers[pack], spread(packs.rows, 0.0)
    normal = fetch_fields(rows, "normal", numbers, zero)[:3]
    x, y, z, share = fetch_fields(rows, "arm", numbers, zero)
    arm = x, y, z
    gap, slip, speed, push = fetch_fields(rows, "gap", numbers, zero)
    static, sliding, stiffness, first = fetch_fields(rows, "static", numbers, zero)
    store(own.force, 0, fetch_fields(rows, "force", numbers, zero)[:3])
    store(own.normal, 0, normal)
    store(own.arm, 0, arm)
    store(own.gap, 0, gap)
    store(own.speed, 0, speed)
    store(own.push, 0, push)
    store(own.friction, 0, (static, sliding, slip))
    store(own.stiffness, 0, stiffness)
    weights = first, *fetch_fields(rows, "weights", numbers, zero)
    normal_give = tangent_give = zero + _LEAST_GIVE
    for slot in range(partners_in(packs, pack)):
        give, weight = load(partner_of(packs, pack, slot).give, 0), weights[slot]
        store(partner_of(packs, pack, slot).weight, 0, weight)
        normal_give += dot(times(give, normal), normal) * weight * weight
        tangent_give += max(max(give[0], give[1]), give[2]) * weight * weight
    if turned_in(model, packs, pack):
        lever = cross(arm, normal)
        for slot in range(turned_in(model, packs, pack)):
            turn = scale(load(partner_of(packs, pack, slot).turn, 0), share * share)
            store(partner_of(packs, pack, slot).share, 0, share)
            normal_give += dot(times(turn, lever), lever)
            tangent_give += dot(arm, arm) * max(max(turn[0], turn[1]), turn[2])
            share = 1.0 - share
    # If the holds take nearly all of an impulse, the row would need a huge one to do anything.
    store(own.normal_mass, 0, reciprocal(max(normal_give, 0.01 * tangent_give)))
    store(own.tangent_mass, 0, reciprocal(tangent_give))


@inlined
def write_rows(contacts: Contacts, pack: int) -> None:
    own, numbers = nth(contacts.packs.rows, pack), contacts.packs.numbers[pack]
    motion = load(own.gap, 0), load(own.friction[2], 0), load(own.speed, 0), load(own.push, 0)
    deposit_fields(contacts.rows, "gap", numbers, motion)
    deposit_fields(contacts.rows, "force", numbers, (*load(own.force, 0), 0.0))


@inlined
def take_nodes(model: Model, packs: Packs, pack: int) -> None:
    """Copy what all rows have given its partners. A pack that is APART keeps its copy to the end."""
    for slot in range(partners_in(packs, pack)):
        store(partner_of(packs, pack, slot).given, 0, fetch(packs.nodes.impulse, packs.entries[pack, slot]))
    for slot in range(turned_in(model, packs, pack)):
        store(partner_of(packs, pack, slot).twist, 0, fetch(packs.nodes.twist, packs.entries[pack, slot])[:3])


@inlined
def return_nodes(model: Model, packs: Packs, pack: int) -> None:
    """Last to first: a row with fewer partners than others repeats its first, whose true copy must win."""
    for slot in range(partners_in(packs, pack) - 1, -1, -1):
        deposit(packs.nodes.impulse, packs.entries[pack, slot], load(partner_of(packs, pack, slot).given, 0))
    for slot in range(turned_in(model, packs, pack) - 1, -1, -1):
        twist = load(partner_of(packs, pack, slot).twist, 0)
        deposit(packs.nodes.twist, packs.entries[pack, slot], (*twist, 0.0))
