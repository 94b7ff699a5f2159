"""Solid elements: one nearly incompressible Yeoh hexahedron for each voxel. See hexahedra.py for its modes.

With J = det F, s = |F| / √3 and e = |F|² - 3 - 2 s (J - 1), the energy in a voxel's volume is

    W = C10 e + C20 e² + C30 e³ + K (J - 1)² / 2,

measured at the centre alone, so that the volume does not lock. At J = 1, e is Yeoh's I1 - 3. A finite K makes
the rubber softer, and with this e it does so by about μ / 3K at every strain. With the usual
J^(-2/3) |F|² - 3, a bar at 300% strain would swell by an eighth, and bear a tenth too little.

The hourglass modes store what an incompressible plate does in bending and twist. With n = f / |f|, for each
axis k and the other two, i and j,

    a = ni·mj,  b = nj·mi,  c = ni·mi + nj·mj,    W += μ [2 (a² + a b + b²) + c² / 2] / 3,    μ = 2 C10,

and W += μ |twist|² / 6. The forces are minus the exact gradient. Viscosity ν adds the stress ν F dev(dC/dt),
where C = FᵀF, and ν da/dt beside each μ a; rigid motion is not damped. Maxwell branches act on the
second Piola stress of the change of shape, and on the hourglass strains a, b and c.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import add, along, cross, dot, scale
from voxelgait.physics.voxel.engine.air import Air, press_walls
from voxelgait.physics.voxel.engine.data import BURST, CRUSHED, Model, State
from voxelgait.physics.voxel.engine.hexahedra import last_of, load_corners, next_of, shape_of, summed
from voxelgait.physics.voxel.engine.lanes import Triple, Value, bits_of, cycled, parts, sqrt, trio
from voxelgait.physics.voxel.engine.maxwell import Maxwell, solid_overstress, total_stiffness
from voxelgait.physics.voxel.engine.processor import align_stack, meet
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import (
    ONE_REGISTER,
    TRIO,
    Layout,
    Table,
    accumulate,
    load,
    mask_of,
    peek,
    poke,
    shifted,
    spread,
    store,
    store_where,
    width,
)

# Each voxel's are at its lowest corner. `tested` and `limit` are values of e.
RUBBER = Layout(c10=1, c20=1, c30=1, bulk=1, viscosity=1, inverse_mass=1, tested=1, limit=1)
# As last seen: C less the identity, and each n along the m of its own, the next and the last axis.
# `overstrained` is the time at which a voxel first passed its tested strain, or 0.
STRAINS = Layout(stretch=TRIO, shear=TRIO, own=TRIO, next=TRIO, last=TRIO, overstrained=1)
FAR_LOADS = Layout(force=3)  # 0 between stages
STEPPING = Layout(ONE_REGISTER, per_safety=1)
CRUSHED_BELOW = 0.2  # of its volume. The penalty stays finite, so a voxel could turn inside out.


class Solids(Struct):
    swells: int
    edges: Array  # runs: see hexahedra.py
    rubber: Table  # RUBBER
    stepping: Table  # STEPPING, one register
    seen: Table  # STRAINS
    far: Table  # FAR_LOADS


@stage
def load_solids(
    team: Team, model: Model, state: State, solids: Solids, air: Air | None, maxwell: Maxwell | None
) -> None:
    """Also says how short a step the deformation calls for."""
    align_stack()
    lanes, rubber = width(state.nodes), solids.rubber
    running, rate = mask_of(rubber, state.running[0]), load(state.timing.rate, 0)
    need = spread(rubber, 0.0)
    for slab in range(len(team.slabs)):
        for entry in range(team.slabs[slab, 0], team.slabs[slab, 1], lanes):
            centre, f, m, twist = shape_of(model, solids.edges, state.nodes.shift, entry)
            shear, damper = 2.0 * load(rubber.c10, entry), load(rubber.viscosity, entry) * rate
            elastic = _unswollen(state, solids, entry, f)
            stress, volume, e, stiffness = yeoh_stress(rubber, entry, elastic)
            if maxwell is not None:
                unrelaxed, stiffer = branch_stress(maxwell, rubber, entry, elastic, running)
                stress, stiffness = add(stress, unrelaxed), stiffness + stiffer
            if bits_of(running & ((e > load(rubber.tested, entry)) | (volume < CRUSHED_BELOW))):
                _note_excess(team, model, state, solids, entry, e, volume)
            if solids.swells:
                x, y, z = load(state.nodes.size, entry)
                stress = scale(stress, trio((y * z, z * x, x * y)))
                stiffness *= max(max(x, y), z) / min(min(x, y), z) * max(max(x, y), z)
            viscous, longest = _viscous_stress(solids.seen, entry, f, damper, running)
            on_f, on_m = _hourglass_stress(solids.seen, maxwell, entry, f, m, shear, damper, running)
            on_centre, on_f = scale(centre, 0.0), add(add(stress, viscous), on_f)
            if air is not None:
                on_centre, on_f, on_m = press_walls(state, air, entry, (centre, f, m, twist), on_f, on_m)
            forces = (
                scale(on_centre, -0.25),
                scale(on_f, -0.25),
                scale(on_m, -0.25),
                scale(twist, shear * (-1 / 12)),
            )
            load_corners(
                state.loads.force, shifted(solids.far.force, model.worlds), solids.edges, entry, forces
            )
            need = max(need, _steps_needed(rubber, entry, stiffness, longest))
        if slab == 0:
            meet(team.gate, team.threads)
    collect_far_loads(team, state, solids)
    report = team.thread * lanes
    need *= load(solids.stepping.per_safety, 0)
    store(team.reports.need, report, max(need, load(team.reports.need, report)))


@inlined
def collect_far_loads(team: Team, state: State, solids: Solids) -> None:
    meet(team.gate, team.threads)
    for entry in range(team.first, team.last, width(state.nodes)):
        accumulate(state.loads.force, entry, load(solids.far.force, entry))
        store(solids.far.force, entry, 0.0)


@inlined
def _unswollen(state: State, solids: Solids, entry: int, f: Triple) -> Triple:
    """A muscle's strain is measured from its size at rest."""
    return scale(f, 1.0 / trio(load(state.nodes.size, entry))) if solids.swells else f


@inlined
def yeoh_stress(rubber: Table, entry: int, f: Triple) -> tuple[Triple, Value, Value, Value]:
    """The first Piola stress, J, e, and a bound on the stiffness."""
    cofactor = cross(next_of(f), last_of(f))
    volume, squared = parts(dot(f, cofactor))[0], summed(dot(f, f))
    stretch, e, secant, hardening = _change_of_shape(rubber, entry, volume, squared)
    distortion = along(scale(f, 1.0 - (volume - 1.0) / (3.0 * stretch)), cofactor, -stretch)  # half of de/dF
    bulk = load(rubber.bulk, entry)
    stiffness = bulk * summed(dot(cofactor, cofactor)) + 2.0 * secant
    stiffness += hardening * summed(dot(distortion, distortion))
    return along(scale(distortion, secant), cofactor, bulk * (volume - 1.0)), volume, e, stiffness


@inlined
def _change_of_shape(rubber: Table, entry: int, volume: Value, squared: Value) -> tuple[Value, ...]:
    """The mean stretch s, Yeoh's e, the secant shear modulus, and four times its rise with e."""
    stretch = sqrt(squared * (1 / 3))
    e = squared - 3.0 - 2.0 * stretch * (volume - 1.0)
    c20, c30 = load(rubber.c20, entry), load(rubber.c30, entry)
    secant = 2.0 * (load(rubber.c10, entry) + e * (2.0 * c20 + 3.0 * c30 * e))
    return stretch, e, secant, 8.0 * max(c20 + 3.0 * c30 * e, 0.0)


@inlined
def branch_stress(
    maxwell: Maxwell, rubber: Table, entry: int, f: Triple, relaxing: Value
) -> tuple[Triple, Value]:
    """The first Piola stress that the branches add, and their stiffness.

    They follow S = secant (I - C⁻¹ |F|² / 3), and add only the part of it that leaves the volume alone.
    """
    cofactor = cross(next_of(f), last_of(f))
    volume, squared = parts(dot(f, cofactor))[0], summed(dot(f, f))
    _, _, secant, hardening = _change_of_shape(rubber, entry, volume, squared)
    shear = max(2.0 * load(rubber.c10, entry), 1e-30)
    relative, share = secant / shear, squared / (3.0 * volume * volume)
    normal = solid_overstress(maxwell, entry, 0, relative * (1.0 - share * dot(cofactor, cofactor)), relaxing)
    skew = solid_overstress(
        maxwell, entry, 1, -relative * share * dot(next_of(cofactor), last_of(cofactor)), relaxing
    )
    stress = _times_symmetric(f, shear * normal, shear * skew)
    stress = along(stress, cofactor, summed(dot(stress, f)) / (-3.0 * volume))
    return stress, total_stiffness(maxwell, entry) * (2.0 * secant + hardening * squared)


@inlined
def _times_symmetric(f: Triple, normal: Value, skew: Value) -> Triple:
    """F S, where S has `normal` on its diagonal and `skew` between each axis's other two."""
    return along(along(scale(f, normal), next_of(f), cycled(cycled(skew))), last_of(f), cycled(skew))


@inlined
def _change(rows: Array, entry: int, value: Value, running: Value) -> Value:
    change = value - load(rows, entry)
    store_where(running, rows, entry, value)
    return change


@inlined
def _viscous_stress(
    seen: Table, entry: int, f: Triple, damper: Value, running: Value
) -> tuple[Triple, Value]:
    """Also a bound on the square of the longest stretch."""
    squares, skews = dot(f, f), dot(next_of(f), last_of(f))
    stretching = _change(seen.stretch, entry, squares - 1.0, running)
    shearing = damper * _change(seen.shear, entry, skews, running)
    stress = _times_symmetric(f, damper * (stretching - summed(stretching) * (1 / 3)), shearing)
    x, y, z = parts(squares)
    return stress, max(max(x, y), z) + summed(abs(skews))


@inlined
def hourglass_strains(f: Triple, m: Triple) -> tuple[Triple, Value, Triple]:
    """Each n, 1 over |f|, and n along the m of its own, the next and the last axis."""
    per_length = 1.0 / sqrt(dot(f, f))
    n = scale(f, per_length)
    return n, per_length, (dot(n, m), dot(n, next_of(m)), dot(n, last_of(m)))


@inlined
def plate_moments(strains: Triple) -> Triple:
    """The energy's derivatives by the hourglass strains, for μ = 1. They are linear in them."""
    own, ahead, behind = strains
    return (
        (own + summed(own)) * (1 / 3),
        ahead * (4 / 3) + cycled(behind) * (2 / 3),
        behind * (4 / 3) + cycled(cycled(ahead)) * (2 / 3),
    )


@inlined
def _hourglass_stress(
    seen: Table,
    maxwell: Maxwell | None,
    entry: int,
    f: Triple,
    m: Triple,
    shear: Value,
    damper: Value,
    running: Value,
) -> tuple[Triple, Triple]:
    """The gradients by f and by m."""
    n, per_length, strains = hourglass_strains(f, m)
    changes = (
        _change(seen.own, entry, strains[0], running),
        _change(seen.next, entry, strains[1], running),
        _change(seen.last, entry, strains[2], running),
    )
    if maxwell is not None:
        own = strains[0] + solid_overstress(maxwell, entry, 2, strains[0], running)
        ahead = strains[1] + solid_overstress(maxwell, entry, 3, strains[1], running)
        behind = strains[2] + solid_overstress(maxwell, entry, 4, strains[2], running)
    else:
        own, ahead, behind = strains
    moments = plate_moments(along(scale((own, ahead, behind), shear), changes, damper))
    on_n = along(along(scale(m, moments[0]), next_of(m), moments[1]), last_of(m), moments[2])
    on_m = along(scale(n, moments[0]), last_of(n), cycled(cycled(moments[1])))
    on_m = along(on_m, next_of(n), cycled(moments[2]))
    return scale(along(on_n, n, -dot(moments, strains)), per_length), on_m


@inlined
def _steps_needed(rubber: Table, entry: int, stiffness: Value, longest: Value) -> Value:
    """In a tick, at the limit of stability: see mechanics.stable_step."""
    inverse_mass = load(rubber.inverse_mass, entry)
    damping = 2.0 * load(rubber.viscosity, entry) * longest * inverse_mass
    return damping + sqrt(damping * damping + stiffness * inverse_mass)


@inlined
def _note_excess(
    team: Team, model: Model, state: State, solids: Solids, entry: int, e: Value, volume: Value
) -> None:
    rubber, report = solids.rubber, team.thread * width(team.reports)
    store_where(e > load(rubber.limit, entry), team.reports.fault, report, BURST)
    store_where(volume < CRUSHED_BELOW, team.reports.fault, report, CRUSHED)
    passing = bits_of(e > load(rubber.tested, entry)) & state.running[0]
    while passing:
        own = entry + trailing_zeros(passing)
        passing &= passing - 1
        if not peek(solids.seen.overstrained, own):
            poke(solids.seen.overstrained, own, state.clocks[own % model.worlds].time)
