"""The impulses of the active rows, by projected Gauss-Seidel, starting from those of the last step.

It comes after all other loads, sees the velocities that they would give, and adds its impulses as loads.
Within one step only contacts couple the nodes, so the chains are short and a few sweeps are enough.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record
from voxelgait.physics.spatial import Vec, add, along, cross, dot, norm, put, scale, sub, times, vec
from voxelgait.physics.voxel.engine.clock import report
from voxelgait.physics.voxel.engine.contacts import Contacts, lookahead
from voxelgait.physics.voxel.engine.data import RIGID_FLOOR, TOO_FAST, Model, State, axes_at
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
_FASTEST_MEETING = 0.5  # voxels in a step. Faster surfaces can miss each other.
_ARMED = 2  # only the rows between two voxels' centres turn them


@stage
def solve_contacts(team: Team, model: Model, state: State, contacts: Contacts) -> None:
    active = contacts.active[team.thread]
    for world in range(model.worlds):
        clock, rows, partners = state.clocks[world], contacts.rows[world], contacts.partners[world]
        kick, count = 0.5 * (clock.pace + clock.last_pace), 0
        touching = False
        for thread in range(team.threads):
            touching |= contacts.soonest[world, thread] < 0
        for index in range(contacts.lists[world].rows if clock.running and touching else 0):
            row = rows[index]
            if row.active and (team.threads == 1 or row.island % team.threads == team.thread):
                active[count] = index
                count += 1
                for own in range(row.count):
                    if partners[row.partners[own]].step != clock.steps:
                        _predict(model, state, partners[row.partners[own]], world, kick)
                _weigh(row, partners)
                if row.count > 1 and norm(_velocity(row, partners)) * clock.pace > _FASTEST_MEETING:
                    report(team, team.reports.fault, world, TOO_FAST)
        # The first sweep only repeats the last step's impulses. Until the end, `force` holds an impulse.
        for sweep in range(_SWEEPS + 1):
            for index in range(count):
                row = rows[active[index]]
                impulse = _better_impulse(row, partners, clock.pace) if sweep else scale(vec(row.force), kick)
                _apply(row, partners, sub(impulse, vec(row.force)) if sweep else impulse)
                put(row.force, impulse)
        for index in range(count):
            row = rows[active[index]]
            _note_slip(row, partners, clock.pace)
            put(row.force, scale(vec(row.force), 1 / kick))
            _load_nodes(state, row, partners)
            if row.gap < 0:
                report(team, team.reports.swelling, world, _lift(state, row, partners))


@inlined
def _predict(model: Model, state: State, partner: Record, world: int, kick: float) -> None:
    """What integrate() would do to a node without the rows."""
    entry, clock, nodes, constants = partner.entry, state.clocks[world], state.nodes, model.nodes
    place, give = entry // model.worlds, peek(constants.inverse_mass, entry)
    before = peek(nodes.velocity, entry)
    gain = scale(peek(model.settings.gravity, world), peek(constants.weight, entry))
    gain = along(along(gain, peek(state.loads.force, entry), give), before, -peek(constants.drag, entry))
    put(partner.free, along(before, gain, kick))
    put(partner.spin, along(peek(nodes.spin, entry), peek(state.loads.moment, entry), 6 * give * kick))
    put(partner.lift, (0.0, 0.0, 0.0))
    lone = True  # as on the floor, nothing rolls on the strength of one voxel
    for face in range(6):
        lone &= model.neighbours[place, face] < 0
    for axis in range(3):
        partner.give[axis] = give
        partner.turn[axis] = 0.0 if lone else 6 * give
        if model.holds and peek(model.held.shift[axis], entry):
            target = peek(state.holds.target[axis], entry) - clock.origin[axis]
            partner.free[axis] = (target - peek(nodes.shift[axis], entry)) / clock.pace
            partner.give[axis] = 0.0
        if lone or (model.holds and peek(model.held.turn[axis], entry)):
            partner.spin[axis] = partner.turn[axis] = 0.0
    partner.step, partner.closing = clock.steps, math.inf
    put(partner.velocity, vec(partner.free))
    if model.floor == RIGID_FLOOR and partner.give[2]:
        radius = 0.5 * peek(nodes.size[2], entry)
        if model.directional:
            radius = radius_along(
                axes_at(model, state, place, world), peek(nodes.size, entry), (0.0, 0.0, 1.0)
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
def _weigh(row: Record, partners: Array) -> None:
    """The velocity for a unit impulse along the normal, and a bound on that across it."""
    normal = vec(row.normal)
    row.normal_give = row.tangent_give = 1e-9  # a row whose nodes are held along it must stay finite
    for own in range(row.count):
        partner, share = partners[row.partners[own]], row.weights[own] ** 2
        row.normal_give += share * dot(times(normal, normal), vec(partner.give))
        row.tangent_give += share * max(vec(partner.give))
        if row.count == _ARMED:
            arm = vec(row.arms[own])
            lever = cross(arm, normal)
            row.normal_give += dot(times(lever, lever), vec(partner.turn))
            row.tangent_give += dot(arm, arm) * max(vec(partner.turn))
    # If the holds take nearly all of an impulse, the row would need a huge one to do anything.
    row.normal_give = max(row.normal_give, 0.01 * row.tangent_give)


@inlined
def _velocity(row: Record, partners: Array) -> Vec:
    """Of the first surface over the second."""
    total = 0.0, 0.0, 0.0
    for own in range(row.count):
        partner = partners[row.partners[own]]
        velocity = vec(partner.velocity)
        if row.count == _ARMED:
            velocity = add(velocity, cross(vec(partner.spin), vec(row.arms[own])))
        total = along(total, velocity, row.weights[own])
    return total


@inlined
def _better_impulse(row: Record, partners: Array, pace: float) -> Vec:
    normal, impulse, velocity = vec(row.normal), vec(row.force), _velocity(row, partners)
    pushed, parting = dot(impulse, normal), dot(velocity, normal)
    push = max(pushed - (parting + max(row.gap, 0.0) / pace) / row.normal_give, 0.0)
    grip = along(along(impulse, normal, -pushed), along(velocity, normal, -parting), -1 / row.tangent_give)
    limit = friction_limit(push, row.static, row.sliding, row.slip, row.stiffness * pace)
    if dot(grip, grip) > limit * limit:
        grip = scale(grip, limit / norm(grip))
    return along(grip, normal, push)


@inlined
def _apply(row: Record, partners: Array, impulse: Vec) -> None:
    for own in range(row.count):
        partner, share = partners[row.partners[own]], scale(impulse, row.weights[own])
        put(partner.free, add(vec(partner.free), times(share, vec(partner.give))))
        if row.count == _ARMED:
            put(
                partner.spin,
                add(vec(partner.spin), times(cross(vec(row.arms[own]), share), vec(partner.turn))),
            )
        _settle(partner)


@inlined
def _note_slip(row: Record, partners: Array, pace: float) -> None:
    normal, impulse, velocity = vec(row.normal), vec(row.force), _velocity(row, partners)
    push = dot(impulse, normal)
    if push > 0:
        limit = friction_limit(push, row.static, row.sliding, row.slip, row.stiffness * pace)
        slides = norm(along(impulse, normal, -push)) > 0.999 * limit
        speed = norm(along(velocity, normal, -dot(velocity, normal))) if slides else 0.0
        brisk = (row.static * push / pace) ** 2 * row.tangent_give / row.stiffness
        row.slip, row.speed = slipped(row.slip, speed, row.speed**2, brisk, pace), speed


@inlined
def _load_nodes(state: State, row: Record, partners: Array) -> None:
    touches = row.gap < RESTING_GAP or dot(vec(row.force), vec(row.normal)) > 0
    for own in range(row.count if touches else 0):
        partner, share = partners[row.partners[own]], scale(vec(row.force), row.weights[own])
        nudge(state.loads.force, partner.entry, share)
        if row.count == _ARMED and max(vec(partner.turn)):
            nudge(state.loads.moment, partner.entry, cross(vec(row.arms[own]), share))
        poke(state.nodes.touch, partner.entry, 1.0)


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
        move = scale(times(normal, vec(partner.give)), row.weights[own] * wanted / row.normal_give)
        nudge(state.nodes.shift, partner.entry, move)
        put(partner.lift, add(vec(partner.lift), move))
        furthest = max(furthest, norm(vec(partner.lift)))
    return furthest
