"""The Contacts: one list of everything that touches, apart from the flat floor.

The broad phase lists *pairs*: a surface voxel, and another voxel or a piece of scenery that it is near. Each
pair becomes a few *rows*. The narrow phase measures the rows, and the solver finds their impulses.

A result never depends on when the lists were made. They hold all that can touch before the odometer calls for
new ones, they are always in the order of their keys, and a row that is not active remembers nothing.

While all moves slowly, the rows' geometry serves for some steps, and a gap follows from the velocities. Rigid
bodies are treated alike by Macklin et al., "Small Steps in Physics Simulation" (2019).
"""

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record, record
from voxelgait.physics.voxel.engine.lanes import REGISTER_BYTES
from voxelgait.physics.voxel.engine.pack_tables import Packs
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import Layout, Table
from voxelgait.physics.voxel.engine.vectors import VECTOR

CLUSTER = REGISTER_BYTES // 4  # surface voxels that are close together, and are tested in one register
MOST_PARTNERS = 5
UP_TO_DATE, NEW_PAIRS, MEMORY_KEPT = range(3)
# `due_at` is the odometer's reading when the pairs must be found again. Two voxels of size 1 can touch from
# `reach` between their centres. `tears` counts those that the kin have been found for.
LISTS = record("due_at margin reach", whole="pairs rows remembered progress tears")
# Its `partners` are entries of nodes, filled up with the first. That takes its `weight` of the `force`, and
# the others their `weights`. A voxel that touches as a box takes it at an `arm`, but only if it has bonds: as
# on the floor, nothing rolls on the strength of one voxel. The arm's fourth number is the first partner's
# share of it. `push` is the last step's normal impulse. The solver takes its first numbers in fours.
_NUMBERS = record(
    "gap slip speed push static sliding stiffness weight",
    whole="active key place other part count colour",
    force=VECTOR,
    normal=VECTOR,
    arm=VECTOR,
    weights=MOST_PARTNERS - 1,
)
ROW = np.dtype([*_NUMBERS.descr, ("partners", "u4", MOST_PARTNERS)], align=True)
KIN = np.dtype([("number", "u4"), ("members", "u2")])  # of a voxel, and a bit for its kin in a cluster
ANCHORS = Layout(shift=3, size=1)  # as they were when the pairs were found; the size is the longest edge
BALLS = Layout(centre=3, radius=1)
BOXES = Layout(low=3, high=3)


class Sieve(Struct):
    """What the broad phase works with. Surface voxels are numbered cluster after cluster."""

    voxels_meet: int  # else they only meet scenery
    self_collision: int
    hops: int  # voxels this few bonds apart are kin, and never touch
    surface: Array  # the place of each
    numbers: Array  # for each place, its number or -1
    kin: Array  # (worlds that tear, or 1; room) KIN
    kin_starts: Array  # (the same; clusters + 1)
    anchors: Table  # ANCHORS, for each node
    balls: Table  # BALLS, for each surface voxel; scratch from here on
    boxes: Table  # BOXES, for each cluster
    members: Array  # (2, places) a bit for each of a cluster's; zeros between uses
    visited: Array  # the places within `hops` of a cluster, and one more


class Contacts(Struct):
    as_balls: int  # voxels repel each other as in Voxelyze, and have no rows
    sieve: Sieve
    packs: Packs
    lists: Array  # (worlds,) LISTS
    pairs: Array  # (worlds, room, 2) numbers. Obstacles are numbered after the surface, and terrain last.
    clear_until: Array  # (worlds, room) for balls: the odometer's reading before which each cannot touch
    rows: Array  # (worlds, room) ROW
    memory: Array  # (worlds, room) ROW: the active ones, while new ones are made
    wake_at: Array  # (worlds, room) the reading of the clock's sweep before which each row cannot touch
    due: Array  # (worlds, room) scratch


@inlined
def lookahead(clock: Record) -> float:
    """A gap smaller than this may close before it is measured again."""
    return float(0.02 + 2 * clock.fastest)
