"""From the broad phase's pairs to rows, each of which takes over what its predecessor remembered."""

from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.records import Record
from voxelgait.physics.spatial import put, vec
from voxelgait.physics.voxel.engine.contacts import CLUSTER, MEMORY_KEPT, NEW_PAIRS, UP_TO_DATE, Contacts
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.lanes import wide
from voxelgait.physics.voxel.engine.processor import HALT
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.scenery import Ground, Obstacles
from voxelgait.physics.voxel.engine.tables import peek

TERRAIN = -1  # as a row's `other`. Obstacles count down from here, and a voxel is its place.


@stage
def list_rows(
    team: Team,
    model: Model,
    state: State,
    contacts: Contacts,
    scenery: Obstacles | None,
    ground: Ground | None,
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
                add_row(model, contacts, world, key, place, TERRAIN - 1 - beyond, 0, (place, -1, -1, -1, -1))
            elif not contacts.as_balls:  # each one's ball meets the other's box
                second = wide(surface[other])
                add_row(model, contacts, world, key, place, second, 0, (place, second, -1, -1, -1))
                add_row(model, contacts, world, key + 1, second, place, 0, (second, place, -1, -1, -1))
        if lists.rows > contacts.rows.shape[1]:
            team.gate[HALT] = 1
        else:
            _find_partners(model, contacts, world)
            _recall(contacts, world)
            lists.progress = UP_TO_DATE
            for thread in range(team.threads):
                contacts.soonest[world, thread] = -1.0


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
        row.wake_at = -1.0
        forget(row)
        for index in range(count):
            row.partners[index] = nodes[index]
    lists.rows += movable


@inlined
def forget(row: Record) -> None:
    row.active = 0
    row.slip = row.speed = 0.0
    put(row.force, (0.0, 0.0, 0.0))


@inlined
def _keep_memory(contacts: Contacts, world: int) -> None:
    lists = contacts.lists[world]
    lists.remembered, lists.progress = 0, MEMORY_KEPT
    for index in range(lists.rows):
        row, kept = contacts.rows[world, index], contacts.memory[world, lists.remembered]
        kept.key, kept.slip, kept.speed = row.key, row.slip, row.speed
        put(kept.force, vec(row.force))
        lists.remembered += row.active


@inlined
def _recall(contacts: Contacts, world: int) -> None:
    lists, found = contacts.lists[world], 0
    for index in range(lists.rows):
        row = contacts.rows[world, index]
        while found < lists.remembered and contacts.memory[world, found].key < row.key:
            found += 1
        if found < lists.remembered and contacts.memory[world, found].key == row.key:
            kept = contacts.memory[world, found]
            row.active, row.slip, row.speed = 1, kept.slip, kept.speed
            put(row.force, vec(kept.force))


@inlined
def _find_partners(model: Model, contacts: Contacts, world: int) -> None:
    """Number the nodes of all rows, and find the islands: rows that share no node can be solved apart."""
    partners, numbers, count = contacts.partners[world], contacts.sieve.scratch[0], 0
    for index in range(contacts.lists[world].rows):
        row = contacts.rows[world, index]
        for own in range(row.count):
            place = int(row.partners[own])
            if not numbers[place]:
                partner = partners[count]
                partner.entry, partner.step, partner.island = place * model.worlds + world, -1, count
                count += 1
                numbers[place] = count
            row.partners[own] = numbers[place] - 1
            partners[_island(partners, numbers[place] - 1)].island = _island(partners, row.partners[0])
    for index in range(contacts.lists[world].rows):
        contacts.rows[world, index].island = _island(partners, contacts.rows[world, index].partners[0])
    for index in range(count):
        numbers[partners[index].entry // model.worlds] = 0


@inlined
def _island(partners: Record, number: int) -> int:
    number = int(number)
    while partners[number].island != number:
        partners[number].island = partners[partners[number].island].island
        number = partners[number].island
    return number
