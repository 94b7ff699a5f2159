"""The impulses of the active rows, by projected Gauss-Seidel, starting from those of the last step.

It comes after all other loads, sees the velocities that they would give, and adds its impulses as loads.
Within one step only contacts couple the nodes, so the chains are short and a few sweeps are enough.
A row is visited again only if one of its nodes has been disturbed, so a steady contact costs one visit.

It works on a pack of rows at a time: see contact_packs.py.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import add, along, cross, dot, scale, sub, times
from voxelgait.physics.voxel.engine.clock import report
from voxelgait.physics.voxel.engine.contacts import Contacts
from voxelgait.physics.voxel.engine.data import FAR_ABOVE, TOO_FAST, Model, State
from voxelgait.physics.voxel.engine.friction import (
    FASTEST_LIFT,
    RESTING_GAP,
    friction_limit,
    on_floor,
    slipped,
)
from voxelgait.physics.voxel.engine.lanes import (
    Triple,
    Value,
    bits_of,
    index_of,
    inverse_sqrt,
    parts,
    reciprocal,
    sqrt,
    trio,
    where,
)
from voxelgait.physics.voxel.engine.pack_contents import (
    partner_of,
    partners_in,
    read_constants,
    read_rows,
    return_nodes,
    take_nodes,
    turned_in,
    write_rows,
)
from voxelgait.physics.voxel.engine.pack_tables import APART, COLOURS, TOUCHED, Packs
from voxelgait.physics.voxel.engine.processor import align_stack, meet
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.quartets import collect, deposit, fetch
from voxelgait.physics.voxel.engine.tables import (
    Table,
    load,
    nth,
    peek,
    poke,
    spread,
    store,
    store_where,
    width,
)

_SWEEPS = 4
_SETTLED = 1e-2  # a row whose impulse changes by a smaller part of itself disturbs no other
_FASTEST_MEETING = 0.5  # voxels in a step. Faster surfaces can miss each other.
_ROUNDING = 1e-5  # voxels of overlap, which are left alone


@stage
def solve_contacts(team: Team, model: Model, state: State, contacts: Contacts) -> None:
    """The threads share out the packs of one colour, and meet before the next."""
    align_stack()
    packs, packing = contacts.packs, contacts.packs.packing[0]
    for colour in range(packing.colours):
        for pack in _own_packs(team, packs, colour):
            if packing.is_new:
                read_constants(model, packs, pack)
            if packing.measured:
                read_rows(model, contacts, pack)
            _start(team, model, state, contacts, pack, colour)
        meet(team.gate, team.threads)
    for sweep in range(_SWEEPS):
        disturbed = team.threads > 1  # or they would have to agree
        for colour in range(packing.colours):
            for pack in _own_packs(team, packs, colour):
                disturbed |= _visit(model, packs, pack, colour, 1 + sweep * COLOURS + colour)
            meet(team.gate, team.threads)
        if not disturbed:
            break
    for colour in range(packing.colours):
        for pack in _own_packs(team, packs, colour):
            _lift(packs, pack)
            _finish(model, state, contacts, pack, colour)
        meet(team.gate, team.threads)


@inlined
def _own_packs(team: Team, packs: Packs, colour: int) -> range:
    first, last = index_of(packs.starts[colour]), index_of(packs.starts[colour + 1])
    if team.threads == 1:
        return range(first, last)
    each = (last - first + team.threads - 1) // team.threads
    return range(first + each * team.thread, min(first + each * (team.thread + 1), last))


@inlined
def _start(team: Team, model: Model, state: State, contacts: Contacts, pack: int, colour: int) -> None:
    """See how its partners move, and give them the last step's force."""
    packs = contacts.packs
    own, zero = nth(packs.rows, pack), spread(packs.rows, 0.0)
    meeting, pushes = (zero, zero, zero), load(own.push, 0) > 0.0
    for slot in range(partners_in(packs, pack)):
        partner, entries = partner_of(packs, pack, slot), packs.entries[pack, slot]
        x, y, z, closing = fetch(packs.nodes.free, entries)
        store(partner.free, 0, (x, y, z))
        store(partner.closing, 0, closing)
        store(partner.given, 0, 0.0)
        if bits_of(closing < FAR_ABOVE) or (not slot and bits_of(~pushes)):
            store(partner.friction[2], 0, collect(state.nodes.slip, entries))
        meeting = along(meeting, (x, y, z), load(partner.weight, 0))
    # A voxel that slides onto a new face goes on sliding.
    store_where(~pushes, own.friction[2], 0, load(partner_of(packs, pack, 0).friction[2], 0))
    spin = zero, zero, zero
    for slot in range(turned_in(model, packs, pack)):
        partner = partner_of(packs, pack, slot)
        spin = along(spin, fetch(packs.nodes.spin, packs.entries[pack, slot])[:3], load(partner.share, 0))
        store(partner.twist, 0, 0.0)
    store(own.spin, 0, spin)
    store(own.solved, 0, 0.0)
    impulse = scale(load(own.force, 0), load(own.kick, 0))
    store(own.impulse, 0, impulse)
    if colour != APART:
        take_nodes(model, packs, pack)
    _apply(model, packs, pack, impulse, zero)
    if colour != APART:
        return_nodes(model, packs, pack)
    _check_speed(team, contacts, pack, scale(meeting, load(own.pace, 0)))


@inlined
def _check_speed(team: Team, contacts: Contacts, pack: int, meeting: Triple) -> None:
    too_fast = bits_of(dot(meeting, meeting) > _FASTEST_MEETING**2)
    for lane in range(width(contacts.packs.rows) if too_fast else 0):
        world, index = divmod(index_of(contacts.packs.numbers[pack, lane]), contacts.rows.shape[1])
        if too_fast >> lane & 1 and contacts.rows[world, index].other >= 0:
            report(team, team.reports.fault, world, TOO_FAST)


@inlined
def _apply(model: Model, packs: Packs, pack: int, impulse: Triple, disturbed: Value) -> None:
    own = nth(packs.rows, pack)
    for slot in range(partners_in(packs, pack)):
        partner = partner_of(packs, pack, slot)
        given, weight = load(partner.given, 0), load(partner.weight, 0)
        store(partner.given, 0, (*along(given[:3], impulse, weight), max(given[3], disturbed)))
    if turned_in(model, packs, pack):
        twist = cross(impulse, load(own.arm, 0))
        for slot in range(turned_in(model, packs, pack)):
            partner = partner_of(packs, pack, slot)
            store(partner.twist, 0, along(load(partner.twist, 0), twist, load(partner.share, 0)))


@inlined
def _velocity(model: Model, packs: Packs, pack: int) -> Triple:
    """Of the first surface over the second."""
    own, zero = nth(packs.rows, pack), spread(packs.rows, 0.0)
    total = zero, zero, zero
    for slot in range(partners_in(packs, pack)):
        partner = partner_of(packs, pack, slot)
        velocity = add(load(partner.free, 0), times(load(partner.given, 0)[:3], load(partner.give, 0)))
        closing = load(partner.closing, 0)
        if bits_of(velocity[2] < -closing):  # the floor answers at once
            velocity = on_floor(velocity, closing, load(partner.friction, 0), load(partner.stiffness, 0))[0]
        total = along(total, velocity, load(partner.weight, 0))
    if turned_in(model, packs, pack):
        spin = load(own.spin, 0)
        for slot in range(turned_in(model, packs, pack)):
            partner = partner_of(packs, pack, slot)
            spin = along(spin, times(load(partner.twist, 0), load(partner.turn, 0)), load(partner.share, 0))
        total = sub(total, cross(spin, load(own.arm, 0)))
    return total


@inlined
def _visit(model: Model, packs: Packs, pack: int, colour: int, visit: int) -> bool:
    """Improve the impulses of its stale rows. Returns whether that disturbs any node."""
    own, disturbed = nth(packs.rows, pack), spread(packs.rows, 0.0)
    if colour != APART:
        take_nodes(model, packs, pack)
    for slot in range(partners_in(packs, pack)):
        disturbed = max(load(partner_of(packs, pack, slot).given[3], 0), disturbed)
    stale = ~(disturbed < load(own.solved, 0))
    if not bits_of(stale):
        return False
    before, now = load(own.impulse, 0), spread(own, visit)
    better = _better_impulse(own, _velocity(model, packs, pack), stale)
    impulse = parts(where(stale, trio(better), trio(before)))
    change = sub(impulse, before)
    disturbs = dot(change, change) > _SETTLED**2 * dot(impulse, impulse)
    store(own.impulse, 0, impulse)
    store(own.solved, 0, where(stale, now, load(own.solved, 0)))
    _apply(model, packs, pack, change, where(disturbs, now, 0.0))
    if colour != APART:
        return_nodes(model, packs, pack)
    return bool(bits_of(disturbs))


@inlined
def _better_impulse(own: Table, velocity: Triple, stale: Value) -> Triple:
    normal, impulse, pace = load(own.normal, 0), load(own.impulse, 0), load(own.pace, 0)
    pushed, parting = dot(impulse, normal), dot(velocity, normal)
    allowed = max(load(own.gap, 0), 0.0) * reciprocal(pace)
    push = max(pushed - (parting + allowed) * load(own.normal_mass, 0), 0.0)
    sliding = along(velocity, normal, -parting)
    grip = along(along(impulse, normal, -pushed), sliding, -load(own.tangent_mass, 0))
    static, kinetic, slip = load(own.friction, 0)
    limit = friction_limit(push, static, kinetic, slip, load(own.stiffness, 0) * pace)
    afforded = limit * inverse_sqrt(dot(grip, grip) + 1e-36)
    store(own.push, 0, where(stale, push, load(own.push, 0)))
    store(own.afforded, 0, where(stale, afforded, load(own.afforded, 0)))
    return along(scale(grip, min(afforded, 1.0)), normal, push)


@inlined
def _lift(packs: Packs, pack: int) -> None:
    """Undo a little of each overlap, and keep the centre of mass."""
    own = nth(packs.rows, pack)
    gap, normal = load(own.gap, 0), load(own.normal, 0)
    overlaps = gap < -_ROUNDING
    if not bits_of(overlaps):
        return
    packs.packing[0].lifts = True
    wanted = where(overlaps, min(-gap, FASTEST_LIFT), 0.0)
    store(own.gap, 0, gap + wanted)
    for slot in range(partners_in(packs, pack)):
        lifted = fetch(packs.nodes.lift, packs.entries[pack, slot])[:3]
        wanted -= load(partner_of(packs, pack, slot).weight, 0) * dot(lifted, normal)
    wanted = where(overlaps, max(wanted, 0.0), 0.0) * load(own.normal_mass, 0)
    for slot in range(partners_in(packs, pack)):
        partner, entries = partner_of(packs, pack, slot), packs.entries[pack, slot]
        way = times(normal, load(partner.give, 0))
        lifted = along(fetch(packs.nodes.lift, entries)[:3], way, load(partner.weight, 0) * wanted)
        deposit(packs.nodes.lift, entries, (*lifted, 0.0))


@inlined
def _finish(model: Model, state: State, contacts: Contacts, pack: int, colour: int) -> None:
    """Give the rows their force, and their gap and slip after this step."""
    packs = contacts.packs
    own = nth(packs.rows, pack)
    if colour != APART:
        take_nodes(model, packs, pack)
    velocity, normal = _velocity(model, packs, pack), load(own.normal, 0)
    pace, push, parting = load(own.pace, 0), load(own.push, 0), dot(velocity, normal)
    pushes = push > 0.0
    gap = where(pushes, min(load(own.gap, 0), 0.0), load(own.gap, 0) + parting * pace)
    _note_slip(state, packs, pack, along(velocity, normal, -parting))
    store(own.gap, 0, gap)
    store(own.force, 0, scale(load(own.impulse, 0), reciprocal(load(own.kick, 0))))
    write_rows(contacts, pack)
    touches = pushes | (gap < RESTING_GAP)
    for slot in range(partners_in(packs, pack)):
        store_where(touches, partner_of(packs, pack, slot).given[3], 0, spread(own, TOUCHED))
    return_nodes(model, packs, pack)


@inlined
def _note_slip(state: State, packs: Packs, pack: int, sliding: Triple) -> None:
    """The first node keeps a copy for the rows to come, unless the floor needs it."""
    own = nth(packs.rows, pack)
    pace, push, last = load(own.pace, 0), load(own.push, 0), load(own.speed, 0)
    static, _, before = load(own.friction, 0)
    speed = where(load(own.afforded, 0) < 1.001, sqrt(dot(sliding, sliding)), 0.0)
    grip = static * push * reciprocal(pace)
    brisk = grip * grip * reciprocal(load(own.tangent_mass, 0) * load(own.stiffness, 0))
    slip, pushes = slipped(before, speed, last * last, brisk, pace), push > 0.0
    store_where(pushes, own.friction[2], 0, slip)
    store_where(pushes, own.speed, 0, speed)
    lanes = bits_of(
        pushes & (slip + before > 0.0) & ~(load(partner_of(packs, pack, 0).closing, 0) < FAR_ABOVE)
    )
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        poke(state.nodes.slip, index_of(packs.entries[pack, 0][lane]), peek(own.friction[2], lane))
