"""The corotational Euler-Bernoulli beams between voxels.

After Hiller and Lipson, "Dynamic Simulation of Soft Multimaterial 3D-Printed Objects" (2014).

A beam is measured in a frame whose x lies along its chord, so rigid motion drops out. What is left is the
stretch s, the twist t, and the angles a and b by which its two ends are bent off the chord, about y and about
z. A square beam of edge h has EA/h = Eh = k and EI/h = k h²/12, and its cubic deflection stores, with h = 1,

    U = k/2 (s² + torsion t²) + k/6 Σ (a² + a b + b²),      torsion = 1 / (12 (1 + poisson)).

The loads are minus its gradient. The near end feels the pull k s, the torque k torsion t, and the moment
-k (2a + b)/6. Moving the far end sideways turns the chord by 1/length, which changes both angles, and so
gives the shear k (a + b) / (2 length). The far end's loads balance these. Kelvin-Voigt damping adds c dq/dt
to each k q.
"""

from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import Quat, add, axes_of, compose, cross, inverse, sub, to_local, to_world
from voxelgait.physics.voxel.engine.bond_frames import (
    chord_of,
    first_link,
    into_bonds,
    out_of_bonds,
    unless_broken,
)
from voxelgait.physics.voxel.engine.data import CRUSHED, Model, State
from voxelgait.physics.voxel.engine.lanes import Triple, Value, bits_of, parts, sqrt, trio, where
from voxelgait.physics.voxel.engine.processor import align_stack, meet
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.quirks import BeamQuirks, linearised, lopsided_loads
from voxelgait.physics.voxel.engine.tables import (
    accumulate,
    gather,
    load,
    mask_of,
    prefetch,
    scatter_add,
    store,
    store_where,
    width,
)

# A linear spring can be pushed through itself. Below this part of its length at rest, a bond hardens instead.
HARDENS_BELOW, HARDENING = 0.5, 400.0
_SPLITS_BELOW, _CRUSHED_BELOW = 0.6, 0.1
_MARGIN = 0.8  # the step has this in hand on the shortest bond that it was chosen for
CACHED_ENTRIES = 20_000  # a larger body would wait for memory, unless it is fetched ahead
AHEAD = 64  # entries


@stage
def load_beams(team: Team, model: Model, state: State, quirks: BeamQuirks | None) -> None:
    """A voxel gets its loads in one order whatever the layout: from below along z, y and x, then its own."""
    align_stack()
    nodes, loads = state.nodes, state.loads
    for slab in range(len(team.slabs)):
        for entry in range(team.slabs[slab, 0], team.slabs[slab, 1], width(nodes)):
            if model.places > CACHED_ENTRIES:
                prefetch(model.bonds, entry + AHEAD)
                prefetch(state.bonds, entry + AHEAD)
            slot = first_link(model, entry)
            shift, turn = load(nodes.shift, entry), load(nodes.turn, entry)
            x_shift, x_turn, x_size = gather(
                (nodes.shift, nodes.turn, nodes.size[0]), model.links, slot + 1, entry
            )
            y_shift, y_turn, y_size = gather(
                (nodes.shift, nodes.turn, nodes.size[1]), model.links, slot + 3, entry
            )
            z_shift, z_turn, z_size = gather(
                (nodes.shift, nodes.turn, nodes.size[2]), model.links, slot + 5, entry
            )
            apart = sub(into_bonds(x_shift, y_shift, z_shift), into_bonds(shift, shift, shift))
            near = _turn_into_bonds(turn, turn, turn)
            far = _turn_into_bonds(x_turn, y_turn, z_turn)
            rest = 0.5 * (trio(load(nodes.size, entry)) + trio((x_size, y_size, z_size)))

            force, moment, far_force, far_moment = _beam(
                team, model, state, quirks, entry, apart, near, far, rest
            )

            forces, moments = out_of_bonds(far_force), out_of_bonds(far_moment)
            scatter_add((loads.force, loads.moment), model.links, slot + 5, entry, (forces[2], moments[2]))
            scatter_add((loads.force, loads.moment), model.links, slot + 3, entry, (forces[1], moments[1]))
            scatter_add((loads.force, loads.moment), model.links, slot + 1, entry, (forces[0], moments[0]))
            forces, moments = out_of_bonds(force), out_of_bonds(moment)
            accumulate(loads.force, entry, add(add(forces[0], forces[1]), forces[2]))
            accumulate(loads.moment, entry, add(add(moments[0], moments[1]), moments[2]))
        if slab == 0:
            meet(team.gate, team.threads)


@inlined
def _beam(
    team: Team,
    model: Model,
    state: State,
    quirks: BeamQuirks | None,
    entry: int,
    apart: Triple,
    near: Quat,
    far: Quat,
    rest: Value,
) -> tuple[Triple, Triple, Triple, Triple]:
    """Force and moment on the near end, then on the far end."""
    length, lengthening, inverse_length = chord_of(apart)
    stretch = lengthening - (rest - 1.0)
    chord = apart[0] + 1.0, apart[1], apart[2]
    span = to_local(axes_of(near), chord)

    # The shortest turn that takes the span onto x. It has no x part.
    halfway = length + span[0]
    unit = 1.0 / sqrt(max(2.0 * length * halfway, 1e-12))
    y, z, w = span[2] * unit, -span[1] * unit, halfway * unit
    running = mask_of(state.nodes, state.running[0])
    remembers = running & (length > 0.0)
    if quirks is not None:
        (y, z, w), stretch, shear, remembers = linearised(
            quirks, entry, running, span, rest, near, far, (y, z, w), lengthening
        )
    frame = (  # near, times the inverse of that turn
        near[0] * w - near[1] * z + near[2] * y,
        near[1] * w - near[3] * y + near[0] * z,
        near[2] * w - near[3] * z - near[0] * y,
        near[3] * w + near[1] * y + near[2] * z,
    )
    q = compose(inverse(frame), far)
    near_angle, far_angle = _angle_over_sine(w), _angle_over_sine(q[3])
    twist = far_angle * q[0]
    ay, az = near_angle * y, near_angle * z
    by, bz = far_angle * q[1], far_angle * q[2]
    if quirks is not None:
        ay, az = ay + shear[1], az - shear[0]
        by, bz = by + shear[1], bz - shear[0]

    seen = state.bonds
    changes = (
        _change(seen.stretch, entry, stretch, remembers),
        _change(seen.twist, entry, twist, remembers),
        _change(seen.ay, entry, ay, remembers),
        _change(seen.az, entry, az, remembers),
        _change(seen.by, entry, by, remembers),
        _change(seen.bz, entry, bz, remembers),
    )
    k = unless_broken(model, state, entry, load(model.bonds.spring, entry))
    c = unless_broken(model, state, entry, load(model.bonds.damper, entry)) * load(state.timing.rate, 0)
    axes = axes_of(frame)
    if quirks is not None:
        deformation = stretch, twist, ay, az, by, bz
        return lopsided_loads(model, state, quirks, entry, axes, deformation, changes, k, c, inverse_length)

    pull = k * stretch + c * changes[0]
    bearable = load(model.settings.shortest_bond, 0)
    short = (length < max(_SPLITS_BELOW * rest, _MARGIN * bearable)) & (k > 0.0)
    if bits_of(short):
        ratio = where(short, length / rest, 1.0)
        _ask_for_shorter_steps(team, ratio, where(short, bearable * inverse_length, 0.0))
        excess = max(HARDENS_BELOW - ratio, 0.0)
        pull -= k * rest * HARDENING * excess * excess * excess
    torque = load(model.bonds.torsion, entry) * (k * twist + c * changes[1])
    near_y, near_z = k * ay + c * changes[2], k * az + c * changes[3]
    both_y, both_z = near_y + k * by + c * changes[4], near_z + k * bz + c * changes[5]
    lever = 0.5 * inverse_length
    force = to_world(axes, (pull, -lever * both_z, lever * both_y))
    moment = to_world(axes, (torque, (both_y + near_y) * (-1 / 6), (both_z + near_z) * (-1 / 6)))
    return force, moment, (-force[0], -force[1], -force[2]), sub(cross(chord, force), moment)


@inlined
def _turn_into_bonds(x: Quat, y: Quat, z: Quat) -> Quat:
    i, j, k = into_bonds(x[:3], y[:3], z[:3])
    return i, j, k, trio((x[3], y[3], z[3]))


@inlined
def _angle_over_sine(w: Value) -> Value:
    """2 acos(w) / sqrt(1 - w²), as a series: within 1e-6 up to 60 degrees, and 0.02% up to 120."""
    u = 1.0 - w
    return 2.0 + u * (2 / 3 + u * (4 / 15 + u * (4 / 35 + u * 0.0595)))


@inlined
def _change(rows: Value, entry: int, value: Value, remembers: Value) -> Value:
    last = load(rows, entry)
    seen = where(remembers, value, last)
    store(rows, entry, seen)
    return seen - last


@inlined
def _ask_for_shorter_steps(team: Team, ratio: Value, shortened: Value) -> None:
    """Hardening stiffens a bond along its length, and shortness across it."""
    hardened = where(ratio < _SPLITS_BELOW, 1.0 / ratio + 20.0 * max(HARDENS_BELOW - ratio, 0.0), 0.0)
    x, y, z = parts(max(hardened, shortened * shortened))
    report = team.thread * width(team.reports)
    store(team.reports.need, report, max(max(x, y), max(z, load(team.reports.need, report))))
    x, y, z = parts(ratio < _CRUSHED_BELOW)
    store_where(x | y | z, team.reports.fault, report, CRUSHED)
