"""What the contact solver works with: see contact_packs.py. It follows from the rows, and is not saved."""

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.records import record
from voxelgait.physics.voxel.engine.lanes import lane_count
from voxelgait.physics.voxel.engine.quartets import QUARTET
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import ONE_REGISTER, Layout, Table

# Of a pack of rows. `friction` is static, sliding and slip.
# `solved` is its last visit, in which friction `afforded` this part of the grip that would stop all sliding.
# `spin` is that of its partners before any impulse, by their shares of the `arm`.
PACK = Layout(
    ONE_REGISTER,
    force=3,
    impulse=3,
    normal=3,
    arm=3,
    friction=3,
    spin=3,
    gap=1,
    speed=1,
    push=1,
    stiffness=1,
    normal_mass=1,
    tangent_mass=1,
    solved=1,
    afforded=1,
    pace=1,
    kick=1,
)
# And of each of its partners. `give` is the inverse mass, and 0 where it is held. `given` is a copy of its
# quartet `impulse`. `turn` and `twist` are the same for turning. The last two are for the floor.
PARTNER = Layout(
    ONE_REGISTER,
    weight=1,
    share=1,
    free=3,
    closing=1,
    give=3,
    given=4,
    turn=3,
    twist=3,
    friction=3,
    stiffness=1,
)
# A quartet of each for every node. `free` is the velocity that it would have with no rows and no floor, and
# the speed that just reaches the floor; `spin` is the same for turning. The others add up what the rows do
# to it, and are 0 between steps. After the `impulse` comes the solver's last visit that changed it
# by much, and at the end TOUCHED.
PARTNER_NODES = Layout(free=1, spin=1, impulse=1, twist=1, lift=1)
TOUCHED = -1.0
APART, COLOURS = 0, 62  # the colour of rows that share no node with any other, and how many there can be
PACKED_TIMING = Layout(ONE_REGISTER, pace=1, kick=1, ahead=1)  # what the packs are for, and lookahead()
# `running` has the lanes that the packs are for, or is 0 if they are out of date. The rest is of this step:
# the packs are new, some rows have been measured, and some overlap has been lifted.
PACKING = record("", whole="running colours is_new measured lifts")


class Packs(Struct):
    packing: Array  # (1,) PACKING
    timing: Table  # PACKED_TIMING
    starts: Array  # (COLOURS + 1,) each colour's first pack
    counts: Array  # (packs,) the most partners of any of its rows
    numbers: Array  # (packs, lanes) of the rows, counted on through the worlds
    entries: Array  # (packs, most partners, lanes)
    rows: Table  # PACK, for each pack
    partners: Table  # PARTNER, for each of its partners
    nodes: Table  # PARTNER_NODES
    in_use: Array  # (blocks,) whether any of its nodes is a partner
    active: Array  # (rows,) scratch from here on
    filled: Array  # (COLOURS,)
    colours: Array  # (entries,) zeros between uses


def build_packs(rows: int, partners: int, entries: int, dtype: np.dtype) -> Packs:
    """With room for this many rows, each of at most so many partners."""
    lanes = lane_count(dtype)
    count = rows // lanes + min(COLOURS, rows)
    return Packs(
        packing=np.zeros(1, PACKING),
        timing=PACKED_TIMING.table(lanes, dtype),
        starts=np.zeros(COLOURS + 1, np.uint32),
        counts=np.zeros(count, np.uint32),
        numbers=np.zeros((count, lanes), np.uint32),
        entries=np.zeros((count, partners, lanes), np.uint32),
        rows=PACK.table(count * lanes, dtype),
        partners=PARTNER.table(count * partners * lanes, dtype),
        nodes=PARTNER_NODES.table(QUARTET * entries, dtype),
        in_use=np.zeros(entries // lanes, bool),
        active=np.zeros(rows + 1, np.uint32),
        filled=np.zeros(COLOURS, np.uint32),
        colours=np.zeros(entries, np.int64),
    )
