"""All that changes in a creature's life, as arrays for numba with a row for each node, oldest first."""

import math
from typing import NamedTuple

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.graph.instructions import SLOTS
from voxelgait.physics.graph.scene import NODE_RADIUS, GraphScene
from voxelgait.physics.graph.signals import CHEMICAL
from voxelgait.physics.jit import inlined

STEP = 0.01  # s
RECOVERY_STEPS = 10  # after a division, before the mother, the daughter or a neighbour divides again
COUNT, STEPS, BIRTHS = range(3)  # the entries of Creature.tally


class Creature(NamedTuple):
    tally: Array  # living nodes, steps so far, nodes ever born
    random: Array  # (1,) uint64, the state of its random stream
    goal: Array  # (3,)
    joined: Array  # (n, n / 8) uint8, a bit for each pair of rows, both ways round
    # One row for each node from here on:
    number: Array  # from 1, in order of birth
    born: Array  # step
    divided: Array  # the step of its birth or last division
    position: Array
    velocity: Array
    amount: Array  # (n, SLOTS), P
    diffusion: Array  # (n, SLOTS), D
    length: Array
    sliding: Array
    sticking: Array  # static less sliding friction
    colour: Array  # (n, 3); negative until the genes set it
    ground: Array
    pull: Array  # (n, 3), where the user holds it, or NaN

    @property
    def size(self) -> int:
        return int(self.tally[COUNT])

    def rows(self) -> tuple[Array, ...]:
        return self[self._fields.index("number") :]

    def find(self, number: int) -> int | None:
        """The row of a living node."""
        found = np.flatnonzero(self.number[: self.size] == number)
        return int(found[0]) if len(found) else None

    def edges(self) -> tuple[Array, Array]:
        """The rows at the two ends of each edge."""
        rows, octets = np.nonzero(self.joined)
        found, bits = np.nonzero(np.unpackbits(self.joined[rows, octets, None], axis=1, bitorder="little"))
        first, second = rows[found], 8 * octets[found] + bits
        return first[first < second], second[first < second]

    def kill(self, row: int) -> None:
        for array in self.rows():
            array[row:-1] = array[row + 1 :]
        ends = np.array(self.edges())
        kept = ends[:, (ends != row).all(0)]
        self.joined[:] = _joining(kept - (kept > row), len(self.joined))
        self.tally[COUNT] -= 1

    def with_room(self, capacity: int) -> "Creature":
        """A copy with room for so many nodes."""
        size, spare = self.size, capacity - self.size
        rows = [np.pad(a[:size], [(0, spare)] + [(0, 0)] * (a.ndim - 1)) for a in self.rows()]
        joined = _joining(np.array(self.edges()), capacity)
        return Creature(self.tally.copy(), self.random.copy(), self.goal.copy(), joined, *rows)

    def values(self, name: str) -> Array:
        """One of the quantities that node_signal() knows, for each living node."""
        size = self.size
        if chemical := CHEMICAL.fullmatch(name):
            values = (self.amount if chemical[1] == "p" else self.diffusion)[:, int(chemical[2])]
        elif name in ("x", "y", "z"):
            values = self.position[:, "xyz".index(name)]
        elif name == "age":
            values = (self.tally[STEPS] - self.born) * STEP
        elif name == "degree":
            values = np.bincount(np.concatenate(self.edges()), minlength=size)
        elif name == "smell":
            values = 1 / (1 + np.linalg.norm(self.position - self.goal, axis=1))
        else:
            values = {"length": np.minimum(self.length, 1), "friction": self.sliding, "ground": self.ground}[
                name
            ]
        return values[:size].astype(float)


@inlined
def are_joined(joined: Array, a: int, b: int) -> bool:
    return joined[a, b // 8] >> b % 8 & 1 == 1


@inlined
def join(joined: Array, a: int, b: int) -> None:
    joined[a, b // 8] |= 1 << b % 8
    joined[b, a // 8] |= 1 << a % 8


@inlined
def count_edges(creature: Creature) -> int:
    size, ends = creature.tally[COUNT], 0
    for row in range(size):
        for octet in range((size + 7) // 8):
            bits = np.int64(creature.joined[row, octet])
            while bits:
                bits, ends = bits & (bits - 1), ends + 1
    return ends // 2


def _joining(ends: Array, capacity: int) -> Array:
    """Creature.joined for edges between these (2, edges) rows."""
    joined, others = np.zeros((capacity, math.ceil(capacity / 8)), np.uint8), ends[::-1]
    np.bitwise_or.at(joined, (ends, others // 8), (1 << others % 8).astype(np.uint8))
    return joined


def hatch(scene: GraphScene, capacity: int, seed: int = 0) -> Creature:
    """The creature as drawn, with room to grow."""
    size, rows = len(scene.nodes), {key: row for row, key in enumerate(scene.nodes)}
    ends = [(rows[edge.first], rows[edge.second]) for edge in scene.edges.values()]
    creature = Creature(
        tally=np.array([size, 0, size], np.int64),
        random=np.random.SeedSequence(seed % 2**64).generate_state(1, np.uint64),
        goal=np.array(scene.goal, float),
        joined=_joining(np.array(ends, np.int64).reshape(-1, 2).T, size),
        number=np.arange(1, size + 1, dtype=np.int64),
        born=np.zeros(size, np.int64),
        divided=np.full(size, -RECOVERY_STEPS, np.int64),
        position=np.array([node.position for node in scene.nodes.values()], float).reshape(size, 3),
        velocity=np.zeros((size, 3)),
        amount=np.zeros((size, SLOTS)),
        diffusion=np.zeros((size, SLOTS)),
        length=np.zeros(size),
        sliding=np.full(size, 0.5),
        sticking=np.zeros(size),
        colour=np.full((size, 3), -1.0),
        ground=np.zeros(size, bool),
        pull=np.full((size, 3), np.nan),
    )
    creature.position[:, 2] = np.maximum(creature.position[:, 2], NODE_RADIUS)
    for row, node in enumerate(scene.nodes.values()):
        for table, given in ((creature.amount, node.chemicals), (creature.diffusion, node.diffusion)):
            for slot, value in given.items():
                table[row, int(slot)] = value
    return creature.with_room(capacity)
