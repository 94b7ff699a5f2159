"""The Contacts: one list of everything that touches, apart from the flat floor.

The broad phase lists *pairs*: a surface voxel, and another voxel or a piece of scenery that it is near. Each
pair becomes a few *rows*. The narrow phase measures the rows, and the solver finds their impulses.

A result never depends on when the lists were made. They hold all that can touch before the odometer calls for
new ones, they are always in the order of their keys, and a row that is not active remembers nothing.
"""

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record, record
from voxelgait.physics.voxel.engine.lanes import REGISTER_BYTES
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import TRIO, Layout, Table

CLUSTER = REGISTER_BYTES // 4  # surface voxels that are close together, and are tested in one register
MOST_PARTNERS = 5
UP_TO_DATE, NEW_PAIRS, MEMORY_KEPT = range(3)
# `due_at` is the odometer's reading when the pairs must be found again. Two voxels of size 1 can touch from
# `reach` between their centres. `tears` counts those that the kin have been found for.
LISTS = record("due_at margin reach", whole="pairs rows remembered progress tears")
# `force` acts on the first partner, and each partner takes its weight of it at its arm.
# `wake_at` is the reading of the clock's sweep before which it cannot touch.
_NUMBERS = record(
    "gap static sliding stiffness slip speed normal_give tangent_give wake_at",
    whole="active key place other part count island",
    force=3,
    normal=3,
    weights=MOST_PARTNERS,
)
ROW = np.dtype([*_NUMBERS.descr, ("arms", "f8", (2, 3)), ("partners", "i8", MOST_PARTNERS)])
MEMORY = record("slip speed", whole="key", force=3)
# A node that some row acts on. `give` and `turn` are its inverse mass and inertia, and 0 where it is held.
# `free` is the velocity that it would have with no floor, which it reaches at the speed `closing`.
PARTNER = record(
    "closing stiffness",
    whole="entry step island",
    velocity=3,
    free=3,
    spin=3,
    lift=3,
    give=3,
    turn=3,
    friction=3,
)
ANCHORS = Layout(shift=3, size=TRIO)  # as they were when the pairs were found
BALLS = Layout(centre=3, radius=1)
BOXES = Layout(low=3, high=3)


class Sieve(Struct):
    """What the broad phase works with. Surface voxels are numbered cluster after cluster."""

    voxels_meet: int  # else they only meet scenery
    self_collision: int
    hops: int  # voxels this few bonds apart are kin, and never touch
    surface: Array  # the place of each
    numbers: Array  # for each place, its number or -1
    kin: Array  # (worlds that tear, or 1; room, 2) a voxel's number, and its kin among a cluster's members
    kin_starts: Array  # (the same; clusters + 1)
    anchors: Table  # ANCHORS, for each node
    balls: Table  # BALLS, for each surface voxel; scratch from here on
    boxes: Table  # BOXES, for each cluster
    scratch: Array  # (3, at least places) zeros between uses


class Contacts(Struct):
    as_balls: int  # voxels repel each other as in Voxelyze, and have no rows
    sieve: Sieve
    lists: Array  # (worlds,) LISTS
    pairs: Array  # (worlds, room, 2) numbers. Obstacles are numbered after the surface, and terrain last.
    rows: Array  # (worlds, room) ROW
    memory: Array  # (worlds, room) MEMORY: of the last rows, while new ones are made
    partners: Array  # (worlds, room) PARTNER
    soonest: Array  # (worlds, threads) the first `wake_at` among the rows that each has measured
    active: Array  # (threads, room) scratch


@inlined
def lookahead(clock: Record) -> float:
    """A gap smaller than this may close in the coming step."""
    return float(0.01 + 2 * clock.fastest)
