"""From the broad phase's pairs to rows, each of which takes over what its predecessor remembered."""

import math

from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.records import Record
from voxelgait.physics.voxel.engine.contacts import CLUSTER, MEMORY_KEPT, NEW_PAIRS, UP_TO_DATE, Contacts
from voxelgait.physics.voxel.engine.data import Model, State, bonded_to, position_of
from voxelgait.physics.voxel.engine.faces import Faces, corners_of, in_own_wall, over_face
from voxelgait.physics.voxel.engine.lanes import wide
from voxelgait.physics.voxel.engine.processor import HALT
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.scenery import Ground, Obstacles
from voxelgait.physics.voxel.engine.tables import peek
from voxelgait.physics.voxel.engine.vectors import read, write, zero

TERRAIN = -1  # as a row's `other`. Obstacles count down from here, and a voxel is its place.
ALIKE = 1  # as the `part` of a row between voxels: each of them touches both as a ball and as a box
_CLEARLY_FIRMER = 2  # times as stiff. Calibrated cubes differ by less.
_SLANT = 1.2  # allows for distances that are measured along a sheared face


@stage
def list_rows(
    team: Team,
    model: Model,
    state: State,
    contacts: Contacts,
    scenery: Obstacles | None,
    ground: Ground | None,
    faces: Faces | None,
) -> None:
    """For each world with new pairs. It halts the run if the list needs more room."""
    surface = contacts.sieve.surface
    obstacles = 0
    if scenery is not None:
        obstacles = scenery.obstacles.shape[1]
    for world in range(0 if team.thread or team.gate[HALT] else model.worlds):
        lists = contacts.lists[world]
        if lists.progress == UP_TO_DATE or not state.clocks[world].running:
            continue
        if lists.progress == NEW_PAIRS:
            _keep_memory(contacts, world)
        lists.rows = 0
        for index in range(lists.pairs):
            number, other = (
                wide(contacts.pairs[world, index, 0]),
                wide(contacts.pairs[world, index, 1]),
            )
            key = ((number // CLUSTER << 25 | other) * CLUSTER + number % CLUSTER) << 8
            place, beyond = wide(surface[number]), other - len(surface)
            if beyond >= obstacles:  # the ground may touch in two places
                add_row(model, contacts, world, key, place, TERRAIN, 0, (place, -1, -1, -1, -1))
                add_row(model, contacts, world, key + 1, place, TERRAIN, 1, (place, -1, -1, -1, -1))
            elif beyond >= 0:
                obstacle = TERRAIN - 1 - beyond
                add_row(model, contacts, world, key, place, obstacle, 0, (place, -1, -1, -1, -1))
                if scenery is not None and scenery.obstacles[world, beyond].thin:
                    _add_bonds(model, state, contacts, world, key, place, obstacle)
            elif faces is not None:
                _add_faces(model, state, contacts, faces, world, key, place, wide(surface[other]))
                _add_faces(model, state, contacts, faces, world, key + 3, wide(surface[other]), place)
            elif not contacts.as_balls:
                _add_voxels(model, state, contacts, world, key, place, wide(surface[other]))
        if lists.rows > contacts.rows.shape[1]:
            team.gate[HALT] = 1
        else:
            _set_friction(model, contacts, scenery, ground, world)
            _recall(contacts, world)
            lists.progress, contacts.packs.packing[0].running = UP_TO_DATE, 0


@inlined
def _add_bonds(
    model: Model, state: State, contacts: Contacts, world: int, key: int, place: int, obstacle: int
) -> None:
    """A row for each bond that leads on along the surface. Its part is the bond's face."""
    for face in range(1, 6, 2):
        far = bonded_to(model, state, place, face, world)
        if far >= 0 and contacts.sieve.numbers[far] >= 0:
            add_row(model, contacts, world, key + face, place, obstacle, face, (place, far, -1, -1, -1))


@sealed
def _add_faces(
    model: Model, state: State, contacts: Contacts, faces: Faces, world: int, key: int, place: int, owner: int
) -> None:
    """A row for each of the owner's faces that the node may reach. Its part is the face's axis."""
    for axis in range(3):
        if faces.sides[owner, axis] and not in_own_wall(model, faces, place, owner, axis):
            point = position_of(model, state, place, world)
            _, _, height, _, outside, _ = over_face(model, state, faces, point, owner, axis, world)
            if max(height, outside) < _SLANT * contacts.lists[world].margin:
                a, b, c, d = corners_of(model, owner, axis)
                add_row(model, contacts, world, key + axis, place, owner, axis, (place, a, b, c, d))


@sealed
def _add_voxels(
    model: Model, state: State, contacts: Contacts, world: int, key: int, ball: int, box: int
) -> None:
    """The flatter one is the box, so a corner glides over a face. Or the firmer, whose face stays true.

    If they are alike, any choice would make the result depend on how the bodies are numbered or turned.
    """
    lesser, greater = _as_box(model, state, ball, world), _as_box(model, state, box, world)
    if lesser > greater:
        lesser, greater, ball, box, key = greater, lesser, box, ball, key + 1
    are_alike = lesser[:2] == greater[:2] and greater[2] < _CLEARLY_FIRMER * lesser[2]
    add_row(model, contacts, world, key, ball, box, ALIKE * are_alike, (ball, box, -1, -1, -1))


@sealed
def _as_box(model: Model, state: State, place: int, world: int) -> tuple[int, float, float]:
    """How flat it is, how much it is held from turning, and how stiff."""
    entry, flat = place * model.worlds + world, 0
    for face in range(0, 6, 2):
        behind = bonded_to(model, state, place, face, world)
        flat += min(behind, bonded_to(model, state, place, face + 1, world)) >= 0
    held = float(sum(peek(model.held.turn, entry))) if model.holds else 0.0
    return flat, held, float(peek(model.nodes.stiffness, entry))


@sealed
def add_row(
    model: Model,
    contacts: Contacts,
    world: int,
    key: int,
    place: int,
    other: int,
    part: int,
    nodes: tuple[int, ...],
) -> None:
    """`nodes` are the places that it acts on, filled up with -1. If none of them can move, it is left out."""
    count, movable = 0, False
    while count < len(nodes) and nodes[count] >= 0:
        movable |= not model.holds or sum(peek(model.held.shift, nodes[count] * model.worlds + world)) < 3
        count += 1
    lists = contacts.lists[world]
    if movable and lists.rows < contacts.rows.shape[1]:
        row = contacts.rows[world, lists.rows]
        row.key, row.place, row.other, row.part, row.count = key, place, other, part, count
        contacts.wake_at[world, lists.rows] = -1.0
        write(row.arm, zero())
        write(row.weights, zero())
        forget(row)
        for index in range(len(nodes)):
            row.partners[index] = nodes[index if index < count else 0] * model.worlds + world
    lists.rows += movable


@inlined
def _set_friction(
    model: Model, contacts: Contacts, scenery: Obstacles | None, ground: Ground | None, world: int
) -> None:
    """That of the slipperier voxel, unless the scenery has its own."""
    for row in contacts.rows[world, : contacts.lists[world].rows]:
        nodes, entry, own = model.nodes, row.place * model.worlds + world, math.nan
        other = row.other * model.worlds + world if row.other >= 0 else entry
        row.static = min(peek(nodes.static_friction, entry), peek(nodes.static_friction, other))
        row.sliding = min(peek(nodes.sliding_friction, entry), peek(nodes.sliding_friction, other))
        row.stiffness = peek(nodes.springiness, entry) / peek(nodes.inverse_mass, entry)
        if ground is not None and row.other == TERRAIN:
            own = ground.frictions[world]
        if scenery is not None and row.other < TERRAIN:
            own = scenery.obstacles[world, TERRAIN - 1 - row.other].friction
        if not math.isnan(own):
            row.static = row.sliding = own


@inlined
def forget(row: Record) -> None:
    row.active = 0
    row.slip = row.speed = row.push = 0.0
    write(row.force, zero())


@inlined
def _keep_memory(contacts: Contacts, world: int) -> None:
    lists = contacts.lists[world]
    lists.remembered, lists.progress = 0, MEMORY_KEPT
    for row in contacts.rows[world, : lists.rows]:
        if row.active:
            contacts.memory[world, lists.remembered] = row
            lists.remembered += 1


@inlined
def _recall(contacts: Contacts, world: int) -> None:
    lists, found = contacts.lists[world], 0
    for index in range(lists.rows):
        row = contacts.rows[world, index]
        while found < lists.remembered and contacts.memory[world, found].key < row.key:
            found += 1
        if found < lists.remembered and contacts.memory[world, found].key == row.key:
            kept = contacts.memory[world, found]
            row.active, row.slip, row.speed, row.push = 1, kept.slip, kept.speed, kept.push
            row.gap, row.weight = kept.gap, kept.weight
            write(row.force, read(kept.force))
            write(row.normal, read(kept.normal))
            write(row.arm, read(kept.arm))
            write(row.weights, read(kept.weights))
