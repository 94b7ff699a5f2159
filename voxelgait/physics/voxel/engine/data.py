"""What the engine holds: a Model that is fixed, a State that moves, and the Control that drives it.

A *node* is a point mass: a voxel's centre in a lattice of beams, or a corner in a solid. Nodes are numbered
by *place*. An engine holds one *world*, or one in each lane, and `entry = place * worlds + world`. A register
is therefore either neighbouring nodes of one world or one node of many worlds, and one kernel serves both.

Lengths are in voxels, masses in units of the heaviest node, and time in *ticks*. A tick is the longest step.
A world whose motion turns violent splits its ticks, and its *pace* is the part of a tick that a step then
takes.
"""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record, record
from voxelgait.physics.spatial import Axes, Vec, axes_of
from voxelgait.physics.voxel.engine.lanes import Value, index_of, wide
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import ONE_REGISTER, TRIO, Layout, Table, peek, poke, store
from voxelgait.physics.voxel.engine.vectors import Vector, vector

NO_FLOOR, RIGID_FLOOR, SPRING_FLOOR = range(3)
SOUND, YIELDED, BROKEN = 0.0, 1.0, 2.0
NO_FAULT, BLEW_UP, CRUSHED, TOO_FAST, BURST = range(5)
FAR_ABOVE = 1e9  # the height of what has no floor under it

WORLD = record(
    "tick period actuation_start ease_in birth_time pause_start pause_time"  # in seconds
    " contact_life",
    whole="least_split most_split",
)
SETTINGS = Layout(ONE_REGISTER, gravity=3, max_move=1, shortest_bond=1)
NODE_CONSTANTS = Layout(
    inverse_mass=1,
    weight=1,  # true mass over the mass that it moves with, which a static solution is free to choose
    drag=1,  # the parts of velocity and of spin that a tick takes away
    spin_drag=1,
    height=1,  # at rest, over the floor
    springiness=1,  # its stiffness in contact over its mass
    static_friction=1,
    sliding_friction=1,
    floor_damping=1,
    stiffness=1,
)
# Of the bonds towards +x, +y and +z. Where there is none, all are 0.
BOND_CONSTANTS = Layout(spring=TRIO, damper=TRIO, torsion=TRIO)
HELD = Layout(shift=3, turn=3)  # 1 where a freedom is fixed


class Model(Struct):
    """It changes only when the scene does. Whole numbers after `places` are choices that all worlds share."""

    worlds: int
    places: int
    solid: int
    floor: int
    sticky_floor: int
    clips_moves: int
    directional: int  # some voxels swell unevenly
    nonlinear: int  # State.excess is in use
    tears: int
    holds: int
    hands_over: int  # State.handed is in use
    constants: Array  # (worlds,) WORLD
    settings: Table  # SETTINGS, one register
    cells: Array  # (places, 3)
    neighbours: Array  # (places, 6) across each face, or -1 where there is no bond
    links: Array  # runs: the same as offsets, six slots to a block
    bodies: Array  # (places,) of the voxel there, or -1. The first is the robot.
    groups: Array  # (places,) nodes of different groups are never bonded
    nodes: Table  # NODE_CONSTANTS
    bonds: Table  # BOND_CONSTANTS
    held: Table  # HELD


# `time` is start + (ticks + part / split) ticks, in seconds. It runs until `until` or `last_step`.
# `origin` is taken out of the shifts, to keep float32 precise. `fastest` is the longest move in the last
# step.
# `need` is the split that the motion has called for in this tick. `last_pace` is 0 after a standstill.
# `odometer` bounds how far any two surfaces have closed in on each other, and `sweep` how far one
# has moved as seen from another, which may also turn. What was measured of contacts and magnets has
# some of its `life` left. `skin_due` is the step at which skin.py looks again.
CLOCK = record(
    "time start until pace last_pace fastest need odometer sweep life energy",
    whole="ticks part split steps last_step running stopped fault tears skin_due",
    origin=3,
)
# The same for the vector passes, in each world's lanes. `kick` is how long loads act in this step, and `rate`
# is 1 over the last step.
TIMING = Layout(ONE_REGISTER, pace=1, kick=1, rate=1, origin=3)
NODES = Layout(shift=3, turn=4, size=3, velocity=3, spin=3, slip=1, touch=1)
HANDED = Layout(force=9, moment=9)  # scratch: what each axis's bond gives its far end
LOADS = Layout(force=3, moment=3)
# A bond's deformation as last seen: a and b are the bends at its near and its far end.
BONDS = Layout(stretch=TRIO, twist=TRIO, ay=TRIO, az=TRIO, by=TRIO, bz=TRIO)
EXCESS = Layout(tension=TRIO, energy=TRIO, peak_strain=TRIO, damage=TRIO)  # beyond the linear spring
HOLDS = Layout(target=3, reaction=3)
# Scratch for the bonds of one block: see beams.py. `ay`, `az` and `w` first hold the turn onto the chord.
_MEASURED = "stretch twist ay az by bz inverse_length rest frame_x frame_y frame_z w span_x span_y span_z"
CHORDS = Layout(ONE_REGISTER, **dict.fromkeys(_MEASURED.split(), TRIO))
# What a thread's passes have found, lane by lane. `fastest` and `turning` are squared.
REPORT = Layout(fastest=1, turning=1, swelling=1, lift=1, need=1, fault=1, tore=1)


class State(Struct):
    """It changes in every step.

    With the Control's lines and the Contacts' memory, it is all that is saved.
    """

    clocks: Array  # (worlds,) CLOCK
    running: Array  # (1,) a bit for each lane that takes this step. The other lanes must not change.
    timing: Table  # TIMING, one register
    headings: Array  # (worlds, bodies) counted past whole turns
    nodes: Table  # NODES
    loads: Table  # LOADS, which are 0 between steps
    bonds: Table  # BONDS
    handed: Table  # HANDED
    excess: Table  # EXCESS
    holds: Table  # HOLDS


@inlined
def is_worn(clock: Record) -> bool:
    """Whether this step measures contacts and magnets afresh."""
    return bool(clock.life <= 0)


@inlined
def lanes_of(model: Model, world: int) -> int:
    """A bit for each of a world's lanes. A world that runs alone has them all."""
    return -1 if model.worlds == 1 else 1 << world


@inlined
def set_lanes(model: Model, world: int, rows: Array, entry: int, value: Value) -> None:
    if model.worlds == 1:
        store(rows, entry, value)
    else:
        poke(rows, entry + world, value)


@inlined
def position_of(model: Model, state: State, place: int, world: int) -> Vec:
    """Of a node, from the world's origin."""
    x, y, z = peek(state.nodes.shift, place * model.worlds + world)
    cells, half = model.cells, half_edge(model)
    return cells[place, 0] + half + x, cells[place, 1] + half + y, cells[place, 2] + half + z


@inlined
def point_of(model: Model, state: State, place: int, world: int) -> Vector:
    """The same, in one register."""
    return vector(position_of(model, state, index_of(place), world))


@inlined
def half_edge(model: Model) -> float:
    """From a node to the surface, over its voxel's edge. A solid's nodes lie on the surface."""
    return 0.0 if model.solid else 0.5


@inlined
def axes_at(model: Model, state: State, place: int, world: int) -> Axes:
    return axes_of(peek(state.nodes.turn, place * model.worlds + world))


@inlined
def bonded_to(model: Model, state: State, place: int, face: int, world: int) -> int:
    """The place across a face, or -1 if the face is exposed."""
    other = wide(model.neighbours[place, face])
    if other >= 0 and model.tears:
        owner = place if face & 1 else other
        if peek(state.excess.damage[face >> 1], owner * model.worlds + world) == BROKEN:
            return -1
    return other
