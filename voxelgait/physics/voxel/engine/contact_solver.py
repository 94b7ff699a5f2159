"""The impulses of the active rows, by projected Gauss-Seidel, starting from those of the last step.

It comes after all other loads, sees the velocities that they would give, and adds its impulses as loads.
Within one step only contacts couple the nodes, so the chains are short and a few sweeps are enough.
A row is visited again only if one of its nodes has been disturbed, so a steady contact costs one visit.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record
from voxelgait.physics.spatial import Vec, add, along, cross, dot, norm, put, scale, sub, times, vec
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
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.tables import nudge, peek, poke

_SWEEPS = 4
_SETTLED = 1e-3  # a row whose impulse changes by a smaller part of itself disturbs no other
_FASTEST_MEETING = 0.5  # voxels in a step. Faster surfaces can miss each other.
_ROUNDING = 1e-5  # voxels of overlap, which are left alone
_ARMED = 2  # only a row of two partners has an arm, which turns the second


@stage
def solve_contacts(team: Team, model: Model, state: State, contacts: Contacts) -> None:
    """Until the end, a row's `force` holds an impulse."""
    active = contacts.active[team.thread]
    for world in range(model.worlds):
        clock, rows, partners = state.clocks[world], contacts.rows[world], contacts.partners[world]
        pace, kick, count = clock.pace, 0.5 * (clock.pace + clock.last_pace), 0
        for watch in contacts.watches[world, : team.threads if clock.running else 0]:
            for index in contacts.awake[world, watch.first : watch.first + watch.count]:
                row = rows[index]
                if row.active and (team.threads == 1 or row.island % team.threads == team.thread):
                    active[count] = index
                    count += 1
                    for own in range(row.count):
                        if partners[row.partners[own]].step != clock.steps:
                            _predict(model, state, partners[row.partners[own]], world, kick)
                    _prepare(state, row, partners, kick)
                    meeting = scale(_velocity(row, partners), pace)
                    if row.other >= 0 and dot(meeting, meeting) > _FASTEST_MEETING**2:
                        report(team, team.reports.fault, world, TOO_FAST)
        for index in active[:count]:
            _apply(rows[index], partners, vec(rows[index].force))
        for sweep in range(_SWEEPS):
            disturbed = False
            for index in range(count):
                disturbed |= _visit(rows[active[index]], partners, pace, sweep * count + index + 1)
            if not disturbed:
                break
        for index in active[:count]:
            row = rows[index]
            _note_slip(state, row, partners, pace)
            put(row.force, scale(vec(row.force), 1 / kick))
            _load_nodes(state, row, partners)
            if row.gap < -_ROUNDING:
                report(team, team.reports.swelling, world, _lift(state, row, partners))


@inlined
def _predict(model: Model, state: State, partner: Record, world: int, kick: float) -> None:
    """What integrate() would do to a node without the rows."""
    entry, clock, nodes, constants = partner.entry, state.clocks[world], state.nodes, model.nodes
    give, before = peek(constants.inverse_mass, entry), peek(nodes.velocity, entry)
    gain = scale(peek(model.settings.gravity, world), peek(constants.weight, entry))
    gain = along(along(gain, peek(state.loads.force, entry), give), before, -peek(constants.drag, entry))
    put(partner.free, along(before, gain, kick))
    put(partner.spin, along(peek(nodes.spin, entry), peek(state.loads.moment, entry), 6 * give * kick))
    put(partner.lift, (0.0, 0.0, 0.0))
    for axis in range(3):
        partner.give[axis], partner.turn[axis] = give, 6 * give
        if model.holds and peek(model.held.shift[axis], entry):
            target = peek(state.holds.target[axis], entry) - clock.origin[axis]
            partner.free[axis] = (target - peek(nodes.shift[axis], entry)) / clock.pace
            partner.give[axis] = 0.0
        if partner.lone or (model.holds and peek(model.held.turn[axis], entry)):
            partner.spin[axis] = partner.turn[axis] = 0.0
    partner.step, partner.disturbed, partner.closing = clock.steps, 0, math.inf
    put(partner.velocity, vec(partner.free))
    if model.floor == RIGID_FLOOR and partner.give[2]:
        radius = half_edge(model) * peek(nodes.size[2], entry)
        if model.directional and not model.solid:
            radius = radius_along(
                axes_at(model, state, partner.place, world), peek(nodes.size, entry), (0.0, 0.0, 1.0)
            )
        gap = peek(constants.height, entry) + clock.origin[2] + peek(nodes.shift[2], entry) - radius
        if gap < lookahead(clock):
            partner.closing = max(gap, 0.0) / clock.pace
            partner.stiffness = peek(constants.springiness, entry) * clock.pace
            friction = peek(constants.static_friction, entry), peek(constants.sliding_friction, entry)
            put(partner.friction, (friction[0], friction[1], peek(nodes.slip, entry)))
            _settle(partner)


@inlined
def _settle(partner: Record) -> None:
    """The floor answers at once to every change of a node's free velocity."""
    velocity = vec(partner.free)
    if velocity[2] < -partner.closing:
        velocity = on_floor(velocity, partner.closing, vec(partner.friction), partner.stiffness)[0]
    put(partner.velocity, velocity)


@inlined
def _prepare(state: State, row: Record, partners: Array, kick: float) -> None:
    """Its masses, of which that across the normal is a bound, and the last step's impulse."""
    normal = vec(row.normal)
    normal_give = tangent_give = 1e-9  # a row whose nodes are held along it must stay finite
    for own in range(row.count):
        partner, share = partners[row.partners[own]], row.weights[own] ** 2
        normal_give += share * dot(times(normal, normal), vec(partner.give))
        tangent_give += share * max(vec(partner.give))
    if row.count == _ARMED:
        arm, turn = vec(row.arm), vec(partners[row.partners[1]].turn)
        lever = cross(arm, normal)
        normal_give += dot(times(lever, lever), turn)
        tangent_give += dot(arm, arm) * max(turn)
    # If the holds take nearly all of an impulse, the row would need a huge one to do anything.
    row.normal_mass, row.tangent_mass = 1 / max(normal_give, 0.01 * tangent_give), 1 / tangent_give
    if not dot(vec(row.force), normal):  # a voxel that slides onto a new face goes on sliding
        row.slip = peek(state.nodes.slip, partners[row.partners[0]].entry)
    put(row.force, scale(vec(row.force), kick))
    row.solved = 0


@inlined
def _velocity(row: Record, partners: Array) -> Vec:
    """Of the first surface over the second."""
    total = 0.0, 0.0, 0.0
    for own in range(row.count):
        total = along(total, vec(partners[row.partners[own]].velocity), row.weights[own])
    if row.count == _ARMED:
        total = sub(total, cross(vec(partners[row.partners[1]].spin), vec(row.arm)))
    return total


@inlined
def _visit(row: Record, partners: Array, pace: float, visit: int) -> bool:
    """Improve its impulse if there is cause to. Returns whether that disturbs its nodes."""
    stale = False
    for own in range(row.count):
        stale |= partners[row.partners[own]].disturbed >= row.solved
    if not stale:
        return False
    impulse = _better_impulse(row, partners, pace)
    change = sub(impulse, vec(row.force))
    _apply(row, partners, change)
    put(row.force, impulse)
    row.solved = visit
    disturbs = dot(change, change) > _SETTLED**2 * dot(impulse, impulse)
    for own in range(row.count if disturbs else 0):
        partners[row.partners[own]].disturbed = visit
    return disturbs


@inlined
def _better_impulse(row: Record, partners: Array, pace: float) -> Vec:
    normal, impulse, velocity = vec(row.normal), vec(row.force), _velocity(row, partners)
    pushed, parting = dot(impulse, normal), dot(velocity, normal)
    push = max(pushed - (parting + max(row.gap, 0.0) / pace) * row.normal_mass, 0.0)
    grip = along(along(impulse, normal, -pushed), along(velocity, normal, -parting), -row.tangent_mass)
    limit = friction_limit(push, row.static, row.sliding, row.slip, row.stiffness * pace)
    if dot(grip, grip) > limit * limit:
        grip = scale(grip, limit / norm(grip))
    return along(grip, normal, push)


@inlined
def _apply(row: Record, partners: Array, impulse: Vec) -> None:
    for own in range(row.count):
        partner, share = partners[row.partners[own]], scale(impulse, row.weights[own])
        put(partner.free, add(vec(partner.free), times(share, vec(partner.give))))
        _settle(partner)
    if row.count == _ARMED:
        box = partners[row.partners[1]]
        put(box.spin, add(vec(box.spin), times(cross(impulse, vec(row.arm)), vec(box.turn))))


@inlined
def _note_slip(state: State, row: Record, partners: Array, pace: float) -> None:
    """The first node keeps a copy for the rows to come, unless the floor needs it."""
    normal, impulse, first = vec(row.normal), vec(row.force), partners[row.partners[0]]
    push = dot(impulse, normal)
    if push <= 0:
        return
    limit = friction_limit(push, row.static, row.sliding, row.slip, row.stiffness * pace)
    grip = along(impulse, normal, -push)
    if dot(grip, grip) > (0.999 * limit) ** 2:
        velocity = _velocity(row, partners)
        speed = norm(along(velocity, normal, -dot(velocity, normal)))
        brisk = (row.static * push / pace) ** 2 / (row.tangent_mass * row.stiffness)
        row.slip, row.speed = slipped(row.slip, speed, row.speed**2, brisk, pace), speed
    else:
        row.slip = row.speed = 0.0
    if first.closing == math.inf:
        poke(state.nodes.slip, first.entry, row.slip)


@inlined
def _load_nodes(state: State, row: Record, partners: Array) -> None:
    touches = row.gap < RESTING_GAP or dot(vec(row.force), vec(row.normal)) > 0
    for own in range(row.count if touches else 0):
        partner, share = partners[row.partners[own]], scale(vec(row.force), row.weights[own])
        nudge(state.loads.force, partner.entry, share)
        poke(state.nodes.touch, partner.entry, 1.0)
    if row.count == _ARMED and max(vec(partners[row.partners[1]].turn)):
        nudge(state.loads.moment, partners[row.partners[1]].entry, cross(vec(row.force), vec(row.arm)))


@inlined
def _lift(state: State, row: Record, partners: Array) -> float:
    """Undo a little of an overlap, and keep the centre of mass.

    Returns the furthest that a node has been moved.
    """
    normal, wanted = vec(row.normal), min(-row.gap, FASTEST_LIFT)
    for own in range(row.count):
        wanted -= row.weights[own] * dot(vec(partners[row.partners[own]].lift), normal)
    furthest = 0.0
    for own in range(row.count if wanted > 0 else 0):
        partner = partners[row.partners[own]]
        move = scale(times(normal, vec(partner.give)), row.weights[own] * wanted * row.normal_mass)
        nudge(state.nodes.shift, partner.entry, move)
        put(partner.lift, add(vec(partner.lift), move))
        furthest = max(furthest, norm(vec(partner.lift)))
    return furthest
