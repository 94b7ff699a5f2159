"""Water: buoyancy, and drag on the leading faces."""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import add, along, axes_of, cross, dot, scale, sub
from voxelgait.physics.voxel.engine.bond_frames import across, unless_broken
from voxelgait.physics.voxel.engine.data import BROKEN, Model, State
from voxelgait.physics.voxel.engine.lanes import Triple, Value, bits_of, parts, trio, where
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.survey import compliance, spring_forces
from voxelgait.physics.voxel.engine.tables import (
    TRIO,
    Layout,
    Table,
    accumulate,
    gather,
    load,
    spread,
    store,
    width,
)

# `lift` is the buoyancy of one voxel of fluid, and `up` points against gravity.
FLUID = Layout(lift=3, up=3, drag=1)
# `depth` is under the surface at rest, and `displaced` the node's share of the body's volume.
IMMERSION = Layout(depth=1, displaced=1)
# 1 for an exposed face; and in each step, each of the voxel's eight corners as x, y and z of its shift.
SKIN = Layout(wet_behind=TRIO, wet_ahead=TRIO, corners=24)
VERTICES = Layout(share=1, shift=3)  # `share` is 1 over the number of voxels that meet there
_TORN_APART = 0.5  # voxels


class Fluid(Struct):
    settings: Table  # FLUID, one register
    nodes: Table  # IMMERSION


class Skin(Struct):
    """The surface that drag acts on. A vertex is the mean of the voxel corners that meet there."""

    ignores_size: int
    vertex_entries: int
    voxels: Table  # SKIN
    vertices: Table  # VERTICES
    to_vertices: Array  # runs: from each voxel to its eight vertices
    to_voxels: Array  # runs: and back


@inlined
def submerged(state: State, fluid: Fluid, entry: int) -> Value:
    """The part of each node's volume that is under the surface."""
    shift = add(load(state.nodes.shift, entry), load(state.timing.origin, 0))
    depth = load(fluid.nodes.depth, entry) - dot(shift, load(fluid.settings.up, 0))
    return min(max(0.5 + depth / load(state.nodes.size[2], entry), 0.0), 1.0)


@stage
def load_buoyancy(team: Team, model: Model, state: State, fluid: Fluid) -> None:
    for entry in range(team.first, team.last, width(state.nodes)):
        x, y, z = load(state.nodes.size, entry)
        volume = x * y * z * load(fluid.nodes.displaced, entry) * submerged(state, fluid, entry)
        accumulate(state.loads.force, entry, scale(load(fluid.settings.lift, 0), volume))


@stage
def place_corners(team: Team, model: Model, state: State, skin: Skin) -> None:
    nodes = state.nodes
    for entry in range(team.first, team.last, width(nodes)):
        size = trio(load(nodes.size, entry))
        size = 1.0 + 0.0 * size if skin.ignores_size else size
        behind, ahead = spring_forces(model, state, entry)
        low = parts(-0.5 * (size + behind * compliance(model, entry)))
        high = parts(0.5 * (size + ahead * compliance(model, entry)))
        axes = axes_of(load(nodes.turn, entry))
        centre = add(load(nodes.shift, entry), (0.5, 0.5, 0.5))
        for corner in range(8):
            point = along(centre, axes[2], high[2] if corner & 4 else low[2])
            point = along(point, axes[1], high[1] if corner & 2 else low[1])
            point = along(point, axes[0], high[0] if corner & 1 else low[0])
            for axis in range(3):
                store(skin.voxels.corners[3 * corner + axis], entry, point[axis] - (corner >> axis & 1))


@stage
def join_corners(team: Team, skin: Skin) -> None:
    corners, lanes = skin.voxels.corners, width(skin.voxels)
    blocks = skin.vertex_entries // lanes
    for block in range(blocks * team.thread // team.threads, blocks * (team.thread + 1) // team.threads):
        zero = spread(corners, 0.0)
        total = zero, zero, zero
        for corner in range(8):
            rows = corners[3 * corner], corners[3 * corner + 1], corners[3 * corner + 2]
            total = add(total, gather(rows, skin.to_voxels, 8 * block + corner, block * lanes))
        store(skin.vertices.shift, block * lanes, scale(total, load(skin.vertices.share, block * lanes)))


@stage
def load_drag(team: Team, model: Model, state: State, fluid: Fluid, skin: Skin) -> None:
    """Each leading triangle feels drag times area times the square of its normal speed."""
    for entry in range(team.first, team.last, width(state.nodes)):
        behind, ahead = load(skin.voxels.wet_behind, entry), load(skin.voxels.wet_ahead, entry)
        if model.tears:
            behind = where(across(model, state.excess.damage, entry, 0) < BROKEN, behind, 1.0)
            ahead = 1.0 - unless_broken(model, state, entry, 1.0 - ahead)
        if not bits_of(behind + ahead > 0.0):
            continue
        p0, p1 = _vertex(model, skin, entry, 0), _vertex(model, skin, entry, 1)
        p2, p3 = _vertex(model, skin, entry, 2), _vertex(model, skin, entry, 3)
        p4, p5 = _vertex(model, skin, entry, 4), _vertex(model, skin, entry, 5)
        p6, p7 = _vertex(model, skin, entry, 6), _vertex(model, skin, entry, 7)
        velocity = load(state.nodes.velocity, entry)
        # The three faces behind meet at corner 0, and those ahead at corner 7. See surface.FACE_CORNERS.
        low = _facing(
            _three(p0, p0, p0), _three(p4, p1, p2), _three(p6, p5, p3), _three(p2, p4, p1), velocity, behind
        )
        high = _facing(
            _three(p1, p2, p4), _three(p3, p6, p5), _three(p7, p7, p7), _three(p5, p3, p6), velocity, ahead
        )
        x, y, z = parts(low[0] + high[0]), parts(low[1] + high[1]), parts(low[2] + high[2])
        drag = -load(fluid.settings.drag, 0) * submerged(state, fluid, entry)
        total = x[0] + x[1] + x[2], y[0] + y[1] + y[2], z[0] + z[1] + z[2]
        accumulate(state.loads.force, entry, scale(total, drag))


@inlined
def _vertex(model: Model, skin: Skin, entry: int, corner: int) -> Triple:
    (shift,) = gather(
        (skin.vertices.shift,), skin.to_vertices, 8 * (entry // width(skin.voxels)) + corner, entry
    )
    if model.tears:  # the voxels that met here may have parted
        rows = skin.voxels.corners
        own = (
            load(rows[3 * corner], entry),
            load(rows[3 * corner + 1], entry),
            load(rows[3 * corner + 2], entry),
        )
        parted = dot(sub(own, shift), sub(own, shift)) > _TORN_APART**2
        shift = parts(where(parted, trio(own), trio(shift)))
    return shift[0] + (corner & 1), shift[1] + (corner >> 1 & 1), shift[2] + (corner >> 2)


@inlined
def _three(a: Triple, b: Triple, c: Triple) -> Triple:
    return trio((a[0], b[0], c[0])), trio((a[1], b[1], c[1])), trio((a[2], b[2], c[2]))


@inlined
def _facing(a: Triple, b: Triple, c: Triple, d: Triple, velocity: Triple, wet: Value) -> Triple:
    """Area vector times squared normal speed, over a face's two triangles. They meet from a to c."""
    diagonal = sub(c, a)
    first, second = cross(sub(b, a), diagonal), cross(diagonal, sub(d, a))
    first_flux, second_flux = max(dot(first, velocity), 0.0), max(dot(second, velocity), 0.0)
    first_area, second_area = dot(first, first) + 1e-15, dot(second, second) + 1e-15
    both = 0.5 * wet / (first_area * second_area)
    total = scale(first, first_flux * first_flux * second_area * both)
    return along(total, second, second_flux * second_flux * first_area * both)
