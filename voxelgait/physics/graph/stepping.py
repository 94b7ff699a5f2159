"""One step of a creature's life: genes, diffusion, divisions, motion. Compiled by numba."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from voxelgait.physics.frame import Array
from voxelgait.physics.graph.creature import (
    COUNT,
    STEP,
    STEPS,
    Creature,
    are_joined,
    count_edges,
)
from voxelgait.physics.graph.genes import MAX_DEPTH, Code
from voxelgait.physics.graph.growth import divide, may_divide, offset
from voxelgait.physics.graph.instructions import SLOTS
from voxelgait.physics.graph.interpreter import NO_REQUEST, express
from voxelgait.physics.graph.scene import NODE_RADIUS
from voxelgait.physics.jit import inlined, kernel, routine
from voxelgait.physics.spatial import dot, norm

FEWEST_SUBSTEPS, MOST_SUBSTEPS = 5, 32
MOST_DAMPING = 1.8  # a mode's rate of decay times the substep; it is unstable from 2
AT_REST = 0.001  # m/s
TOO_FAST = 1e4  # m/s; no stable run comes near it
PULL_STIFFNESS = 20.0  # N/m for each node of the body
SLABS = 32  # along each axis, after which they repeat


class Laws(NamedTuple):
    gravity: float
    stiffness: float
    damping: float
    repulsion: float
    drag: float
    node_limit: int


class Scratch(NamedTuple):
    stack: Array
    requests: Array
    degrees: Array
    amounts: Array  # P before diffusion
    steady_forces: Array  # those that are worked out once a step
    forces: Array
    near: Array  # (words, 3, SLABS), with a bit for each node that lies in a slab or next to it


def scratch_for(capacity: int) -> Scratch:
    return Scratch(
        np.zeros(2 * MAX_DEPTH + 1),  # each level of nesting leaves at most two arguments waiting
        np.zeros(capacity, np.int64),
        np.zeros(capacity, np.int64),
        np.zeros((capacity, SLOTS)),
        np.zeros((capacity, 3)),
        np.zeros((capacity, 3)),
        np.zeros((math.ceil(capacity / 64), 3, SLABS), np.int64),
    )


@kernel
def live(creature: Creature, code: Code, laws: Laws, scratch: Scratch, steps: int) -> bool:
    """Take so many steps. False if the motion became unstable."""
    edges = _list_edges(creature, scratch.degrees)
    substeps = _count_substeps(creature, laws, scratch.degrees)
    for _ in range(steps):
        size = creature.tally[COUNT]
        for node in range(size):
            scratch.requests[node] = express(code, creature, node, scratch.stack)
        _diffuse(creature, scratch, edges)
        for node in range(size):
            request = scratch.requests[node]
            if (
                request != NO_REQUEST
                and creature.tally[COUNT] < laws.node_limit
                and may_divide(creature, node)
            ):
                divide(creature, node, request)
        if creature.tally[COUNT] > size:
            edges = _list_edges(creature, scratch.degrees)
            substeps = _count_substeps(creature, laws, scratch.degrees)
        _repel(creature, laws, scratch.steady_forces, scratch.near)
        for _ in range(substeps):
            _load(creature, laws, scratch, edges)
            if not _move(creature, scratch.forces, STEP / substeps):
                return False
        creature.tally[STEPS] += 1
    return True


@routine
def _list_edges(creature: Creature, degrees: Array) -> Array:
    """The rows at the ends of each edge, and each node's number of edges."""
    edges, count = np.empty((count_edges(creature), 2), np.int16), 0
    for a in range(creature.tally[COUNT]):
        degrees[a] = 0
        for b in range(a):
            if are_joined(creature.joined, a, b):
                edges[count, 0], edges[count, 1] = a, b
                degrees[a] += 1
                degrees[b] += 1
                count += 1
    return edges


@inlined
def _count_substeps(creature: Creature, laws: Laws, degrees: Array) -> int:
    """Where n nodes are all joined, their swelling is damped n times as hard as by one damper."""
    crowd = 1
    for node in range(creature.tally[COUNT]):
        crowd = max(crowd, degrees[node] + 1)
    return min(max(math.ceil(laws.damping * crowd * STEP / MOST_DAMPING), FEWEST_SUBSTEPS), MOST_SUBSTEPS)


@inlined
def _diffuse(creature: Creature, scratch: Scratch, edges: Array) -> None:
    amount, diffusion, before = creature.amount, creature.diffusion, scratch.amounts
    for node in range(creature.tally[COUNT]):
        for slot in range(SLOTS):
            before[node, slot] = amount[node, slot]
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        share = 0.5 / (1 + max(scratch.degrees[a], scratch.degrees[b]))
        for slot in range(SLOTS):
            flow = share * (diffusion[a, slot] + diffusion[b, slot]) * (before[b, slot] - before[a, slot])
            amount[a, slot] += flow
            amount[b, slot] -= flow


@inlined
def _rest_length(creature: Creature, a: int, b: int) -> float:
    return 1 + min(creature.length[a], 1.0) + min(creature.length[b], 1.0)


@inlined
def _repel(creature: Creature, laws: Laws, forces: Array, near: Array) -> None:
    """Start the step's motion: weight, and the push between unjoined nodes.

    Space is cut along each axis into slabs as thick as the longest reach, so that a node is held only
    against the older ones that are near it on all three.
    """
    thickness = 1.0
    for a in range(creature.tally[COUNT]):
        thickness = max(thickness, _rest_length(creature, a, a))
    for word in range(len(near)):
        for slab in range(SLABS):
            near[word, 0, slab] = near[word, 1, slab] = near[word, 2, slab] = 0
    for a in range(creature.tally[COUNT]):
        creature.ground[a] = False
        forces[a, 0], forces[a, 1], forces[a, 2] = 0.0, 0.0, -laws.gravity
        x = math.floor(creature.position[a, 0] / thickness) % SLABS
        y = math.floor(creature.position[a, 1] / thickness) % SLABS
        z = math.floor(creature.position[a, 2] / thickness) % SLABS
        for word in range(a // 64 + 1):
            others = near[word, 0, x] & near[word, 1, y] & near[word, 2, z]
            while others:
                _push_apart(creature, laws, forces, a, 64 * word + trailing_zeros(others))
                others &= others - 1
        for axis, slab in enumerate((x, y, z)):
            for beside in range(slab - 1, slab + 2):
                near[a // 64, axis, beside % SLABS] |= 1 << (a % 64)


@inlined
def _push_apart(creature: Creature, laws: Laws, forces: Array, a: int, b: int) -> None:
    span, reach = offset(creature.position, a, b), _rest_length(creature, a, b)
    if not are_joined(creature.joined, a, b) and 0 < dot(span, span) < reach**2:
        push = laws.repulsion * (reach / norm(span) - 1)
        for axis in range(3):
            forces[a, axis] -= push * span[axis]
            forces[b, axis] += push * span[axis]


@inlined
def _load(creature: Creature, laws: Laws, scratch: Scratch, edges: Array) -> None:
    position, velocity, forces = creature.position, creature.velocity, scratch.forces
    leash = PULL_STIFFNESS * creature.tally[COUNT]
    for node in range(creature.tally[COUNT]):
        for axis in range(3):
            forces[node, axis] = scratch.steady_forces[node, axis] - laws.drag * velocity[node, axis]
            if not math.isnan(creature.pull[node, axis]):
                stretch = creature.pull[node, axis] - position[node, axis]
                forces[node, axis] += leash * stretch - 2 * math.sqrt(leash) * velocity[node, axis]
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        span = offset(position, a, b)
        length = norm(span)
        if length > 0:
            rate = dot(offset(velocity, a, b), span) / length
            tension = (
                laws.stiffness * (length - _rest_length(creature, a, b)) + laws.damping * rate
            ) / length
            for axis in range(3):
                forces[a, axis] += tension * span[axis]
                forces[b, axis] -= tension * span[axis]


@inlined
def _move(creature: Creature, forces: Array, substep: float) -> bool:
    """Semi-implicit Euler for unit masses, with the floor's impulse and Coulomb friction."""
    for node in range(creature.tally[COUNT]):
        position, velocity = creature.position[node], creature.velocity[node]
        resting = velocity[0] ** 2 + velocity[1] ** 2 < AT_REST**2
        for axis in range(3):
            velocity[axis] += substep * forces[node, axis]
            if not abs(velocity[axis]) < TOO_FAST:
                return False
        impulse = (NODE_RADIUS - position[2]) / substep - velocity[2]
        if impulse > 0:
            creature.ground[node] = True
            velocity[2] += impulse
            speed, sliding = math.sqrt(velocity[0] ** 2 + velocity[1] ** 2), creature.sliding[node]
            sticks = speed <= (sliding + resting * creature.sticking[node]) * impulse
            kept = 0.0 if sticks else 1 - sliding * impulse / speed
            velocity[0] *= kept
            velocity[1] *= kept
        for axis in range(3):
            position[axis] += substep * velocity[axis]
    return True
