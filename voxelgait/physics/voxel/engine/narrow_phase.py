"""The gap, the normal and the friction of each row.

A voxel touches as a ball: against scenery, and against the exposed faces of another voxel's box. A box
answers only for its own stretch of the surface, so a flat face of many voxels is smooth. As on the floor,
friction acts at the ball's centre. Two voxels that are alike are each the ball and the box, and the mean of
both counts. Against a thin obstacle, a bond touches as the ball swept along it.
A solid's node is a ball without size, and meets the faces of faces.py in place of boxes.
"""

import math

from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record
from voxelgait.physics.spatial import Vec, add, norm, scale, sub, vec
from voxelgait.physics.voxel.engine import vectors
from voxelgait.physics.voxel.engine.contact_rows import ALIKE, TERRAIN, forget
from voxelgait.physics.voxel.engine.contacts import Contacts, lookahead
from voxelgait.physics.voxel.engine.data import (
    Model,
    State,
    axes_at,
    bonded_to,
    half_edge,
    is_worn,
    point_of,
    position_of,
)
from voxelgait.physics.voxel.engine.faces import Faces, faces_against, over_face
from voxelgait.physics.voxel.engine.friction import radius_along
from voxelgait.physics.voxel.engine.lanes import index_of
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.scenery import (
    BOND_REACH,
    NOTHING_NEAR,
    Ground,
    Obstacles,
    from_ground,
    from_obstacle,
    under_bond,
)
from voxelgait.physics.voxel.engine.tables import mask_of, nudge, peek, poke, store_where, width
from voxelgait.physics.voxel.engine.vectors import Vector, components, rotated, vector, vector_at, write, zero

_OVERLAP = 0.05  # voxels by which a box reaches into its neighbour's stretch, so that a bend opens no crack
_CENTRAL = 0.3  # of the way to a face. So far a box's stretch reaches, however its bonds are squeezed.
_GROUND_SEEN = 0.1  # voxels beyond what can be reached


@stage
def forget_touches(team: Team, state: State) -> None:
    running = mask_of(state.nodes, state.running[0])
    for entry in range(team.first, team.last, width(state.nodes)):
        store_where(running, state.nodes.touch, entry, 0.0)


@stage
def measure_rows(
    team: Team,
    model: Model,
    state: State,
    contacts: Contacts,
    scenery: Obstacles | None,
    ground: Ground | None,
    faces: Faces | None,
) -> None:
    for world in range(model.worlds):
        clock = state.clocks[world]
        if not (clock.running and is_worn(clock)):
            continue
        ahead = lookahead(clock)
        first, last = _list_due(team, contacts, world, clock.sweep + ahead)
        for index in contacts.due[world, first:last]:
            row = contacts.rows[world, index]
            if ground is not None and row.other == TERRAIN and row.part:
                continue  # the first of the ground's two rows measures both
            was_active, changed = row.active, False
            centre = position_of(model, state, index_of(row.place), world)
            clear = 0.0  # how far it must move before it can touch
            if faces is not None and row.other >= 0:
                clear = _against_face(model, state, faces, row, world, centre, ahead)
            elif row.other >= 0:
                clear = _against_voxel(model, state, row, world, centre, contacts.lists[world].reach, ahead)
            if scenery is not None and row.other < TERRAIN:
                obstacle = scenery.obstacles[world, TERRAIN - 1 - row.other]
                if row.part:
                    clear = _bond_against(model, state, row, world, obstacle, centre, ahead)
                else:
                    distance, normal = from_obstacle(obstacle, add(centre, vec(clock.origin)))
                    clear = _against_scenery(model, state, row, world, distance, normal, ahead)
            if ground is not None and row.other == TERRAIN:
                reach = _largest_radius(model, state, row.place, world) + ahead + _GROUND_SEEN
                distance, normal, second, second_normal = from_ground(
                    ground, world, add(centre, vec(clock.origin)), reach
                )
                other_row = contacts.rows[world, index + 1]
                other_was_active = other_row.active
                clear = min(
                    _against_scenery(model, state, row, world, distance, normal, ahead),
                    _against_scenery(model, state, other_row, world, second, second_normal, ahead),
                    ahead + _GROUND_SEEN,
                )
                changed = other_row.active != other_was_active
            contacts.wake_at[world, index] = clock.sweep + clear
            if changed or row.active != was_active:
                contacts.packs.packing[0].running = 0


@inlined
def _list_due(team: Team, contacts: Contacts, world: int, now: float) -> tuple[int, int]:
    """This thread's rows that are awake. It writes all down and keeps some, which no branch could predict."""
    count = contacts.lists[world].rows
    first = end = count * team.thread // team.threads
    for index in range(first, count * (team.thread + 1) // team.threads):
        contacts.due[world, index_of(end)] = index
        end += contacts.wake_at[world, index_of(index)] <= now
    return first, end


@inlined
def _radius(model: Model, state: State, place: int, world: int, direction: Vec) -> float:
    size = peek(state.nodes.size, place * model.worlds + world)
    if model.directional and not model.solid:
        return float(radius_along(axes_at(model, state, place, world), size, direction))
    return float(half_edge(model) * size[0])


@inlined
def _largest_radius(model: Model, state: State, place: int, world: int) -> float:
    return float(half_edge(model) * max(peek(state.nodes.size, place * model.worlds + world)))


@inlined
def _activate(row: Record, gap: float, normal: Vec) -> None:
    row.active, row.gap, row.weight = 1, gap, 1.0
    write(row.normal, vector(normal))


@inlined
def _against_scenery(
    model: Model, state: State, row: Record, world: int, distance: float, normal: Vec, ahead: float
) -> float:
    gap = distance - _radius(model, state, row.place, world, normal)
    if gap >= ahead:
        forget(row)
        return distance - _largest_radius(model, state, row.place, world)
    _activate(row, gap, normal)
    return 0.0


@inlined
def _bond_against(
    model: Model,
    state: State,
    row: Record,
    world: int,
    obstacle: Record,
    centre: Vec,
    ahead: float,
) -> float:
    """The bond's two voxels share the load as the ends of a beam do."""
    start = add(centre, vec(state.clocks[world].origin))
    beyond = from_obstacle(obstacle, start)[0] - BOND_REACH
    if beyond > 0:
        forget(row)
        return beyond
    bond = sub(position_of(model, state, model.neighbours[row.place, row.part], world), centre)
    share, distance, normal = under_bond(obstacle, start, bond)
    _against_scenery(model, state, row, world, distance, normal, ahead)
    row.weight, row.weights[0] = 1 - share, share
    return 0.0


@inlined
def _against_voxel(
    model: Model, state: State, row: Record, world: int, centre: Vec, reach: float, ahead: float
) -> float:
    ball, box = index_of(row.place), index_of(row.other)
    middle = point_of(model, state, box, world)
    offset = vector(centre) - middle
    widths = _largest_radius(model, state, ball, world) + _largest_radius(model, state, box, world)
    beyond = vectors.norm(offset) - reach * widths - ahead  # what the broad phase promises
    if beyond > 0:
        forget(row)
        return float(beyond)
    # Summed over the boxes that answer: the normal, and the length of the offset that is inside the two.
    clear, boxes, extent, outward = NOTHING_NEAR, 0, 0.0, zero()
    for turn in range(2 if row.part == ALIKE else 1):
        way = 1.0 - 2.0 * turn
        off, distance, normal = _over_box(model, state, box, world, middle, offset * way)
        if distance == NOTHING_NEAR:
            clear = min(clear, off)
        else:
            clear = min(clear, distance - _largest_radius(model, state, ball, world))
            extent += way * vectors.dot(offset, normal) - distance
            extent += _radius(model, state, ball, world, components(normal))
            boxes, outward = boxes + 1, outward + normal * way
        ball, box, middle = box, ball, vector(centre)
    outward = outward / (vectors.norm(outward) + 1e-30)
    gap = vectors.dot(offset, outward) - extent / boxes if boxes else NOTHING_NEAR
    if gap >= ahead:
        forget(row)
        return float(clear)
    _activate(row, gap, components(outward))
    row.weights[0] = -1.0
    own = 1.0 if row.part == ALIKE and _has_bonds(model, row.place) else 0.0
    turners = own + _has_bonds(model, row.other)
    write(row.arm, offset * min(turners, 1.0))
    row.arm[3] = own / max(turners, 1.0)
    return 0.0


@inlined
def _has_bonds(model: Model, place: int) -> bool:
    has_bonds = False
    for face in range(6):
        has_bonds |= model.neighbours[index_of(place), face] >= 0
    return has_bonds


@inlined
def _over_box(
    model: Model, state: State, box: int, world: int, middle: Vector, offset: Vector
) -> tuple[float, float, Vector]:
    """For a point at this offset from the middle: how far it is off the stretch, its distance, the normal.

    The distance is NOTHING_NEAR where the box does not answer.
    """
    entry = box * model.worlds + world
    half = 0.5 * vector_at(state.nodes.size, entry)
    x, y, z, cosine = peek(state.nodes.turn, entry)
    about = vector((x, y, z))
    local = rotated(-about, cosine, offset)
    x = y = z = 0.0  # from the box to the point
    off, depth, shallowest = 0.0, -NOTHING_NEAR, 0
    for axis in range(3):
        side, way = math.copysign(1.0, local[axis]), abs(local[axis])
        neighbour = bonded_to(model, state, box, 2 * axis + (side > 0), world)
        if neighbour < 0:
            out = way - half[axis]
            if out > depth:
                depth, shallowest = out, axis
            x, y, z = y, z, side * max(out, 0.0)
            continue
        x, y, z = y, z, 0.0
        if way > _CENTRAL * half[axis]:
            bond = rotated(-about, cosine, point_of(model, state, neighbour, world) - middle)
            off = max(off, min(way - 0.5 * side * bond[axis] - _OVERLAP, way))
    if off > 0 or depth == -NOTHING_NEAR:
        return off, NOTHING_NEAR, zero()
    distance, side = depth, math.copysign(1.0, local[shallowest])
    outward = side * vector((shallowest == 0, shallowest == 1, shallowest == 2))
    if (x != 0) + (y != 0) + (z != 0) > 1:  # it is off an edge or a corner
        distance = norm((x, y, z))
        outward = vector((x, y, z)) / distance
    return 0.0, distance, rotated(about, cosine, outward)


@inlined
def _against_face(
    model: Model, state: State, faces: Faces, row: Record, world: int, point: Vec, ahead: float
) -> float:
    """The face's corners share the load by the place of the touch, which keeps both momenta."""
    s, t, height, normal, outside, rim = over_face(model, state, faces, point, row.other, row.part, world)
    if (
        outside > 0
        or height >= ahead
        or not faces_against(model, state, faces, row.place, world, normal, rim)
    ):
        forget(row)
        return max(height, outside)
    _activate(row, height, normal)
    row.weights[0], row.weights[1] = (s - 1) * (1 - t), -s * (1 - t)
    row.weights[2], row.weights[3] = (s - 1) * t, -s * t
    return 0.0


@stage
def repel_balls(team: Team, model: Model, state: State, contacts: Contacts) -> None:
    """In place of rows between voxels: Voxelyze's frictionless springs between their centres."""
    surface, nodes = contacts.sieve.surface, state.nodes
    for world in range(team.thread, model.worlds, team.threads):
        lists, odometer = contacts.lists[world], state.clocks[world].odometer
        sureness = 0.9 / max(0.5 * lists.reach, 1.0)  # the odometer counts swelling for a reach of up to 2
        for index in range(lists.pairs if state.clocks[world].running else 0):
            is_clear = odometer < contacts.clear_until[world, index]
            if is_clear or contacts.pairs[world, index, 1] >= len(surface):
                continue
            one = index_of(surface[index_of(contacts.pairs[world, index, 0])])
            other = index_of(surface[index_of(contacts.pairs[world, index, 1])])
            first, second = one * model.worlds + world, other * model.worlds + world
            apart = sub(position_of(model, state, other, world), position_of(model, state, one, world))
            touching = 0.5 * lists.reach * (peek(nodes.size[0], first) + peek(nodes.size[0], second))
            distance = norm(apart)
            contacts.clear_until[world, index] = odometer + sureness * (distance - touching)
            if 0 < distance < touching:
                a = peek(model.nodes.springiness, first) / peek(model.nodes.inverse_mass, first)
                b = peek(model.nodes.springiness, second) / peek(model.nodes.inverse_mass, second)
                force = scale(apart, 2 * a * b / (a + b) * (touching / distance - 1))
                nudge(state.loads.force, first, scale(force, -1.0))
                nudge(state.loads.force, second, force)
                poke(nodes.touch, first, 1.0)
                poke(nodes.touch, second, 1.0)
