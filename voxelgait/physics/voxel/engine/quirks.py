"""Where Voxelyze departs from sound physics. Only imported scenes come here."""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import Axes, scale, to_world
from voxelgait.physics.voxel.engine.data import FAR_ABOVE, Model, State, position_of
from voxelgait.physics.voxel.engine.lanes import Triple, Value, sqrt, where
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import (
    TRIO,
    Layout,
    Table,
    load,
    mask_of,
    poke,
    spread,
    store,
    store_where,
)

# Of unbalanced bonds: the far end's damper less the near end's, and the factor on both for twisting.
DAMPERS = Layout(surplus=TRIO, twist=TRIO)
MODES = Layout(is_bent=TRIO)
# Voxelyze's limits for a nearly straight bond, which a straight bond may pass by a tenth.
_SLACK, _MOST_SLOPE, _MOST_LENGTH = 1.1, 0.05, 1.3
_LEAST_COSINE, _LEAST_SLACK_COSINE = 0.9999625, 0.999955


class BeamQuirks(Struct):
    small_angles: int
    unbalanced: int  # the lever of a bond's shear never changes, and its moments are damped half as much
    lopsided: int  # and its two dampers may differ
    keeps_length: int  # expansion is a stress, and not a change of the length at rest
    dampers: Table  # DAMPERS
    modes: Table  # MODES, which is state


class Rim(Struct):
    discs: Array  # (worlds, 3) the floor's centre along x and y, and its radius


@inlined
def linearise(
    state: State, quirks: BeamQuirks, chords: Table, entry: int, axis: int, cosine: Value, turn: Triple
) -> tuple[Value, Value, Value, Value, Value]:
    """A nearly straight bond is measured in its near end's frame.

    Returns the turn onto the chord, and the shear along y and z. It corrects the stretch, and leaves in
    `span_x` which bonds are damped.
    """
    running, zero = mask_of(chords, state.running[0]), spread(chords, 0.0)
    if not quirks.small_angles:
        store(chords.span_x[axis], 0, where(running, 1.0, zero))
        return turn[0], turn[1], turn[2], zero, zero
    x, y, z = load(chords.span_x[axis], 0), load(chords.span_y[axis], 0), load(chords.span_z[axis], 0)
    rest = load(chords.rest[axis], 0)
    was_bent = load(quirks.modes.is_bent[axis], entry) > 0.5
    slack = where(was_bent, 1.0, spread(chords, _SLACK))
    straight = (
        (abs(y) + abs(z) < _MOST_SLOPE * slack * x)
        & (x < _MOST_LENGTH * slack * rest)
        & (cosine > where(was_bent, _LEAST_COSINE, spread(chords, _LEAST_SLACK_COSINE)))
    )
    store_where(running, quirks.modes.is_bent[axis], entry, where(straight, zero, 1.0))
    store_where(straight, chords.stretch[axis], 0, x - rest)
    store(
        chords.span_x[axis], 0, where(running & (straight ^ was_bent), 1.0, zero)
    )  # not as the mode changes
    return (
        where(straight, 0.0, turn[0]),
        where(straight, 0.0, turn[1]),
        where(straight, 1.0, turn[2]),
        where(straight, y, 0.0),
        where(straight, z, 0.0),
    )


@inlined
def lopsided_loads(
    quirks: BeamQuirks, entry: int, axis: int, axes: Axes, changes: tuple[Value, ...], per_step: Value
) -> tuple[Triple, Triple]:
    """Each end of an unbalanced bond has a damper of its own. This is what the far end's surplus adds."""
    stretch, twist, ay, az, by, bz = changes
    surplus = -load(quirks.dampers.surplus[axis], entry) * per_step
    force = stretch, -0.5 * (az + bz), 0.5 * (ay + by)
    moment = (
        load(quirks.dampers.twist[axis], entry) * twist,
        (ay + by + by) * (1 / 12),
        (az + bz + bz) * (1 / 12),
    )
    return to_world(axes, scale(force, surplus)), to_world(axes, scale(moment, surplus))


@inlined
def on_spring_floor(
    model: Model, entry: int, gap: Value, before: Triple, gain: Triple, velocity: Triple
) -> Triple:
    """Voxelyze's floor, whose static friction holds only what is exactly at rest."""
    touching = gap < 0.0
    normal = -2.0 * gap * load(model.nodes.springiness, entry)
    grip = load(model.nodes.static_friction, entry) * normal
    drag = load(model.nodes.sliding_friction, entry) * normal
    speed = sqrt(before[0] * before[0] + before[1] * before[1])
    moving = speed > 0.0
    held = (moving & ~(drag < speed)) | (~moving & (gain[0] * gain[0] + gain[1] * gain[1] < grip * grip))
    if model.sticky_floor:
        held = touching
    slowing = where(moving, drag / speed, 0.0)
    bounce = normal - load(model.nodes.floor_damping, entry) * before[2]
    return (
        where(touching, where(held, 0.0, velocity[0] - slowing * before[0]), velocity[0]),
        where(touching, where(held, 0.0, velocity[1] - slowing * before[1]), velocity[1]),
        where(touching, velocity[2] + bounce, velocity[2]),
    )


@stage
def trim_floor(team: Team, model: Model, state: State, rim: Rim) -> None:
    """Take the floor from under the voxels that are past its rim."""
    for entry in range(team.first, min(team.last, model.places * model.worlds)):
        place, world = entry // model.worlds, entry % model.worlds
        if state.clocks[world].running:
            x, y, _ = position_of(model, state, place, world)
            x += state.clocks[world].origin[0] - rim.discs[world, 0]
            y += state.clocks[world].origin[1] - rim.discs[world, 1]
            inside = x * x + y * y <= rim.discs[world, 2] ** 2
            poke(model.nodes.height, entry, model.cells[place, 2] + 0.5 if inside else FAR_ABOVE)
