"""How a node divides. Compiled by numba."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.graph.creature import (
    BIRTHS,
    COUNT,
    RECOVERY_STEPS,
    STEPS,
    Creature,
    are_joined,
    join,
)
from voxelgait.physics.graph.instructions import SLOTS
from voxelgait.physics.graph.interpreter import uniform
from voxelgait.physics.graph.scene import NODE_RADIUS
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import Vec, cross, dot, norm, sub, vec

NOBODY = -1


@inlined
def offset(position: Array, start: int, end: int) -> Vec:
    return sub(vec(position[end]), vec(position[start]))


@inlined
def may_divide(creature: Creature, mother: int) -> bool:
    for node in range(creature.tally[COUNT]):
        recovering = creature.tally[STEPS] - creature.divided[node] < RECOVERY_STEPS
        if recovering and (node == mother or are_joined(creature.joined, mother, node)):
            return False
    return True


@inlined
def divide(creature: Creature, mother: int, request: int) -> None:
    """`request` is as the interpreter returns it."""
    daughter = creature.tally[COUNT]
    if request < SLOTS:
        for node in range(daughter):
            if node == mother or are_joined(creature.joined, mother, node):
                join(creature.joined, daughter, node)
        distance, direction = 0.5, _random_direction(creature.random)
        for axis in range(3):
            creature.position[daughter, axis] = creature.position[mother, axis]
    else:
        distance, direction = _cap_triangle(creature, mother, daughter)
    for axis in range(3):
        creature.position[daughter, axis] += distance * direction[axis]
        creature.velocity[daughter, axis] = creature.velocity[mother, axis]
        creature.colour[daughter, axis] = creature.colour[mother, axis]
        creature.pull[daughter, axis] = math.nan
    creature.position[daughter, 2] = NODE_RADIUS + abs(creature.position[daughter, 2] - NODE_RADIUS)

    creature.amount[mother, request % SLOTS] = 0
    for slot in range(SLOTS):
        creature.amount[daughter, slot] = 0
        creature.diffusion[daughter, slot] = creature.diffusion[mother, slot]
    creature.length[daughter], creature.ground[daughter] = 0, False
    creature.sliding[daughter] = creature.sliding[mother]
    creature.sticking[daughter] = creature.sticking[mother]
    creature.born[daughter] = creature.divided[daughter] = creature.divided[mother] = creature.tally[STEPS]
    creature.tally[COUNT] += 1
    creature.tally[BIRTHS] += 1
    creature.number[daughter] = creature.tally[BIRTHS]


@inlined
def _cap_triangle(creature: Creature, mother: int, daughter: int) -> tuple[float, Vec]:
    """Join the daughter to up to three nodes and put her at their centre. Returns her move from there."""
    joined, position = creature.joined, creature.position
    second = third = NOBODY
    for node in range(daughter):
        if are_joined(joined, mother, node):
            second = node
    for node in range(second):
        if are_joined(joined, mother, node) and are_joined(joined, second, node):
            third = node

    parents, spacing = 0, 0.0
    for axis in range(3):
        position[daughter, axis] = 0
    for node in (mother, second, third):
        if node != NOBODY:
            join(joined, daughter, node)
            parents += 1
            spacing += norm(offset(position, mother, node))
            for axis in range(3):
                position[daughter, axis] += position[node, axis]
    for axis in range(3):
        position[daughter, axis] /= parents
    distance = 0.8 * spacing / (parents - 1) if parents > 1 else 0.8
    if third != NOBODY:
        normal = cross(offset(position, mother, second), offset(position, mother, third))
        area = norm(normal)
        if area > 1e-12:
            return distance / area * _free_side(creature, mother, second, third, normal), normal
    return distance, _random_direction(creature.random)


@inlined
def _free_side(creature: Creature, mother: int, second: int, third: int, normal: Vec) -> float:
    """1 or -1: away from the triangle's shared neighbours, or else from the mother's, or else upward."""
    joined = creature.joined
    shared = others = 0.0
    for node in range(creature.tally[COUNT]):
        if are_joined(joined, mother, node) and node != second and node != third:
            height = dot(offset(creature.position, mother, node), normal)
            others += height
            if are_joined(joined, second, node) and are_joined(joined, third, node):
                shared += height
    crowded = shared if shared != 0 else others if others != 0 else -normal[2]
    return -1.0 if crowded > 0 else 1.0


@inlined
def _random_direction(random: Array) -> Vec:
    height, turn = 2 * uniform(random) - 1, 2 * math.pi * uniform(random)
    radius = math.sqrt(1 - height**2)
    return radius * math.cos(turn), radius * math.sin(turn), height
