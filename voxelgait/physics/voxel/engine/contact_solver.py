"""The impulses of the active rows, by projected Gauss-Seidel, starting from those of the last step.

It comes after all other loads, sees the velocities that they would give, and adds its impulses as loads.
Within one step only contacts couple the nodes, so the chains are short and a few sweeps are enough.
A row is visited again only if one of its nodes has been disturbed, so a steady contact costs one visit.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record
from voxelgait.physics.spatial import put, vec
from voxelgait.physics.voxel.engine.clock import report
from voxelgait.physics.voxel.engine.contacts import Contacts, lookahead
from voxelgait.physics.voxel.engine.data import RIGID_FLOOR, TOO_FAST, Model, State, axes_at, half_edge
from voxelgait.physics.voxel.engine.friction import (
    FASTEST_LIFT,
    RESTING_GAP,
    friction_limit,
    on_floor,
    radius_along,
    slipped,
)
from voxelgait.physics.voxel.engine.lanes import index_of, where
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.tables import nudge, peek, poke
from voxelgait.physics.voxel.engine.vectors import (
    Vector,
    components,
    cross,
    dot,
    norm,
    read,
    vector,
    vector_at,
    write,
    zero,
)

_SWEEPS = 4
_SETTLED = 1e-2  # a row whose impulse changes by a smaller part of itself disturbs no other
_FASTEST_MEETING = 0.5  # voxels in a step. Faster surfaces can miss each other.
_ROUNDING = 1e-5  # voxels of overlap, which are left alone
_LEAST_GIVE = 1e-9  # a row whose nodes are held must stay finite
_ARMED = 2  # only a row of two partners has an arm, which turns the second


@stage
def solve_contacts(team: Team, model: Model, state: State, contacts: Contacts) -> None:
    """Until the end, a row's `force` holds an impulse. Short loops let the processor overlap rows."""
    active = contacts.active[team.thread]
    for world in range(model.worlds):
        clock, rows, partners = state.clocks[world], contacts.rows[world], contacts.partners[world]
        pace, kick, count = clock.pace, 0.5 * (clock.pace + clock.last_pace), 0
        per_pace, per_kick, step = 1 / pace, 1 / kick, clock.steps
        gravity, ahead = vector_at(model.settings.gravity, world), lookahead(clock)
        for watch in contacts.watches[world, : team.threads if clock.running else 0]:
            for index in contacts.due[world, watch.first : watch.first + watch.due]:
                row = rows[index]
                if row.active and (team.threads == 1 or row.island % team.threads == team.thread):
                    active[index_of(count)] = index
                    count += 1
        for index in active[:count]:
            row = rows[index]
            for own in _members(contacts, row):
                if partners[row.partners[own]].step != step:
                    _predict(model, state, partners[row.partners[own]], world, gravity, kick, ahead)
            if not row.normal_mass:  # it has just been measured
                _weigh(contacts, row, partners)
                meeting = _velocity(contacts, row, partners)
                if row.other >= 0 and dot(meeting, meeting) > (_FASTEST_MEETING * per_pace) ** 2:
                    report(team, team.reports.fault, world, TOO_FAST)
        for index in active[:count]:
            _warm_start(state, contacts, rows[index], partners, kick)
        visits = 0
        for sweep in range(_SWEEPS):
            disturbed = False
            for index in active[:count]:
                visits += 1
                if not sweep or _is_stale(contacts, rows[index], partners):
                    disturbed |= _visit(contacts, rows[index], partners, pace, per_pace, visits)
            if not disturbed:
                break
        lifted = 0.0
        for index in active[:count]:
            if rows[index].gap < -_ROUNDING:
                lifted = max(lifted, _lift(state, contacts, rows[index], partners))
        for index in active[:count]:
            row = rows[index]
            _note_motion(state, contacts, row, partners, pace)
            write(row.force, read(row.force) * per_kick)
            _load_nodes(state, contacts, row, partners)
        report(team, team.reports.lift, world, math.sqrt(lifted))


@inlined
def _members(contacts: Contacts, row: Record) -> range:
    """Its partners' places in a row. A loop that the compiler knows to be short is unrolled."""
    return range(min(max(row.count, 1), contacts.most_partners))


@inlined
def _predict(
    model: Model, state: State, partner: Record, world: int, gravity: Vector, kick: float, ahead: float
) -> None:
    """What integrate() would do to a node without the rows and the floor."""
    entry, clock, nodes, constants = partner.entry, state.clocks[world], state.nodes, model.nodes
    inverse_mass, before = peek(constants.inverse_mass, entry), vector_at(nodes.velocity, entry)
    gain = gravity * peek(constants.weight, entry)
    gain += vector_at(state.loads.force, entry) * inverse_mass - before * peek(constants.drag, entry)
    free, every = before + gain * kick, vector((1.0, 1.0, 1.0))
    give, turn, spin = every * inverse_mass, zero(), zero()
    if partner.turns:
        turn = 6.0 * give
        spin = vector_at(nodes.spin, entry) + vector_at(state.loads.moment, entry) * turn * kick
    if model.holds:
        held, turning = vector_at(model.held.shift, entry), every - vector_at(model.held.turn, entry)
        target = vector_at(state.holds.target, entry) - vector(vec(clock.origin))
        free = where(held > 0.5, (target - vector_at(nodes.shift, entry)) / clock.pace, free)
        give, turn, spin = give * (every - held), turn * turning, spin * turning
    write(partner.free, free)
    write(partner.spin, spin)
    write(partner.give, give)
    write(partner.turn, turn)
    write(partner.lift, zero())
    partner.step, partner.disturbed, partner.closing = clock.steps, 0, math.inf
    if model.floor == RIGID_FLOOR and give[2]:
        _find_floor(model, state, partner, world, ahead)


@inlined
def _find_floor(model: Model, state: State, partner: Record, world: int, ahead: float) -> None:
    entry, clock, nodes, constants = partner.entry, state.clocks[world], state.nodes, model.nodes
    radius = half_edge(model) * peek(nodes.size[2], entry)
    if model.directional and not model.solid:
        axes = axes_at(model, state, partner.place, world)
        radius = radius_along(axes, peek(nodes.size, entry), (0.0, 0.0, 1.0))
    gap = peek(constants.height, entry) + clock.origin[2] + peek(nodes.shift[2], entry) - radius
    if gap < ahead:
        partner.closing = max(gap, 0.0) / clock.pace
        partner.stiffness = peek(constants.springiness, entry) * clock.pace
        friction = peek(constants.static_friction, entry), peek(constants.sliding_friction, entry)
        put(partner.friction, (friction[0], friction[1], peek(nodes.slip, entry)))


@inlined
def _weigh(contacts: Contacts, row: Record, partners: Array) -> None:
    """Its masses, of which that across the normal is a bound."""
    normal, along = read(row.normal), zero()
    tangent_give = _LEAST_GIVE
    for own in _members(contacts, row):
        give = read(partners[row.partners[own]].give) * row.weights[own] ** 2
        along += give * normal * normal
        tangent_give += max(components(give))
    if row.count == _ARMED:
        arm, turn = read(row.arm), read(partners[row.partners[1]].turn)
        lever = cross(arm, normal)
        along += turn * lever * lever
        tangent_give += dot(arm, arm) * max(components(turn))
    # If the holds take nearly all of an impulse, the row would need a huge one to do anything.
    normal_give = max(_LEAST_GIVE + sum(components(along)), 0.01 * tangent_give)
    row.normal_mass, row.tangent_mass = 1 / normal_give, 1 / tangent_give


@inlined
def _warm_start(state: State, contacts: Contacts, row: Record, partners: Array, kick: float) -> None:
    if not row.push:  # a voxel that slides onto a new face goes on sliding
        row.slip = peek(state.nodes.slip, partners[row.partners[0]].entry)
    write(row.force, read(row.force) * kick)
    _apply(contacts, row, partners, read(row.force))


@inlined
def _velocity(contacts: Contacts, row: Record, partners: Array) -> Vector:
    """Of the first surface over the second."""
    total = zero()
    for own in _members(contacts, row):
        partner = partners[row.partners[own]]
        velocity = read(partner.free)
        if partner.free[2] < -partner.closing:  # the floor answers at once
            friction = vec(partner.friction)
            velocity = vector(on_floor(components(velocity), partner.closing, friction, partner.stiffness)[0])
        total += velocity * row.weights[own]
    if row.count == _ARMED:
        total -= cross(read(partners[row.partners[1]].spin), read(row.arm))
    return total


@inlined
def _is_stale(contacts: Contacts, row: Record, partners: Array) -> bool:
    stale = False
    for own in _members(contacts, row):
        stale |= partners[row.partners[own]].disturbed >= row.solved
    return stale


@inlined
def _visit(
    contacts: Contacts, row: Record, partners: Array, pace: float, per_pace: float, visit: int
) -> bool:
    """Improve its impulse. Returns whether that disturbs its nodes."""
    impulse = _better_impulse(row, _velocity(contacts, row, partners), pace, per_pace)
    change = impulse - read(row.force)
    _apply(contacts, row, partners, change)
    write(row.force, impulse)
    row.solved = visit
    disturbs = bool(dot(change, change) > _SETTLED**2 * dot(impulse, impulse))
    for own in _members(contacts, row):
        partner = partners[row.partners[own]]
        partner.disturbed = visit if disturbs else partner.disturbed
    return disturbs


@inlined
def _better_impulse(row: Record, velocity: Vector, pace: float, per_pace: float) -> Vector:
    normal, impulse = read(row.normal), read(row.force)
    pushed, parting = dot(impulse, normal), dot(velocity, normal)
    push = max(pushed - (parting + max(row.gap, 0.0) * per_pace) * row.normal_mass, 0.0)
    grip = impulse - normal * pushed - (velocity - normal * parting) * row.tangent_mass
    limit = friction_limit(push, row.static, row.sliding, row.slip, row.stiffness * pace)
    row.push, row.slides = push, dot(grip, grip) > (0.999 * limit) ** 2
    if dot(grip, grip) > limit * limit:
        grip *= limit / norm(grip)
    return grip + normal * push


@inlined
def _apply(contacts: Contacts, row: Record, partners: Array, impulse: Vector) -> None:
    for own in _members(contacts, row):
        partner = partners[row.partners[own]]
        write(partner.free, read(partner.free) + impulse * row.weights[own] * read(partner.give))
    if row.count == _ARMED:
        box = partners[row.partners[1]]
        write(box.spin, read(box.spin) + cross(impulse, read(row.arm)) * read(box.turn))


@inlined
def _note_motion(state: State, contacts: Contacts, row: Record, partners: Array, pace: float) -> None:
    """Its gap and slip after this step.

    The first node keeps a copy of the slip for the rows to come, unless the floor needs it.
    """
    normal, first = read(row.normal), partners[row.partners[0]]
    if row.push <= 0:
        row.gap += dot(_velocity(contacts, row, partners), normal) * pace
        return
    row.gap = min(row.gap, 0.0)
    if row.slides:
        velocity = _velocity(contacts, row, partners)
        speed = norm(velocity - normal * dot(velocity, normal))
        brisk = (row.static * row.push / pace) ** 2 / (row.tangent_mass * row.stiffness)
        row.slip, row.speed = slipped(row.slip, speed, row.speed**2, brisk, pace), speed
    else:
        row.slip = row.speed = 0.0
    if first.closing == math.inf:
        poke(state.nodes.slip, first.entry, row.slip)


@inlined
def _load_nodes(state: State, contacts: Contacts, row: Record, partners: Array) -> None:
    force = read(row.force)
    if row.gap < RESTING_GAP or row.push > 0:
        for own in _members(contacts, row):
            entry = partners[row.partners[own]].entry
            nudge(state.loads.force, entry, components(force * row.weights[own]))
            poke(state.nodes.touch, entry, 1.0)
        if row.count == _ARMED and partners[row.partners[1]].turns:
            moment = cross(force, read(row.arm))
            nudge(state.loads.moment, partners[row.partners[1]].entry, components(moment))


@inlined
def _lift(state: State, contacts: Contacts, row: Record, partners: Array) -> float:
    """Undo a little of an overlap, and keep the centre of mass.

    Returns the square of the furthest that a node has been moved.
    """
    normal, wanted = read(row.normal), min(-row.gap, FASTEST_LIFT)
    row.gap += wanted
    for own in _members(contacts, row):
        wanted -= row.weights[own] * dot(read(partners[row.partners[own]].lift), normal)
    if wanted <= 0:
        return 0.0
    furthest = 0.0
    for own in _members(contacts, row):
        partner = partners[row.partners[own]]
        move = normal * read(partner.give) * (row.weights[own] * wanted * row.normal_mass)
        nudge(state.nodes.shift, partner.entry, components(move))
        write(partner.lift, read(partner.lift) + move)
        furthest = max(furthest, dot(read(partner.lift), read(partner.lift)))
    return furthest
