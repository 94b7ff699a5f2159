"""Water: buoyancy, and drag on the leading faces."""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import add, along, axes_of, cross, dot, scale, sub
from voxelgait.physics.voxel.engine.bond_frames import across, unless_broken
from voxelgait.physics.voxel.engine.data import BROKEN, Model, State
from voxelgait.physics.voxel.engine.lanes import Triple, Value, bits_of, parts, reciprocal, trio, where
from voxelgait.physics.voxel.engine.processor import align_stack
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.survey import compliance, spring_forces
from voxelgait.physics.voxel.engine.tables import (
    TRIO,
    Layout,
    Table,
    accumulate,
    load,
    pick,
    spread,
    store,
    three_from,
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
    to_vertices: Array  # windows: from each voxel to its eight vertices
    to_voxels: Array  # windows: and back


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
        for upper in range(2):
            layer = along((centre[0], centre[1], centre[2] - upper), axes[2], high[2] if upper else low[2])
            for back in range(2):
                edge = along((layer[0], layer[1] - back, layer[2]), axes[1], high[1] if back else low[1])
                first = 4 * upper + 2 * back
                store(_corner(skin, first), entry, along(edge, axes[0], low[0]))
                store(
                    _corner(skin, first + 1),
                    entry,
                    along((edge[0] - 1.0, edge[1], edge[2]), axes[0], high[0]),
                )


@inlined
def _corner(skin: Skin, corner: int) -> Value:
    return three_from(skin.voxels.corners, 3 * corner)


@stage
def join_corners(team: Team, skin: Skin) -> None:
    corners, lanes = skin.voxels.corners, width(skin.voxels)
    blocks = skin.vertex_entries // lanes
    for block in range(blocks * team.thread // team.threads, blocks * (team.thread + 1) // team.threads):
        zero = spread(corners, 0.0)
        total = zero, zero, zero
        for corner in range(8):
            total = add(
                total, pick((_corner(skin, corner),), skin.to_voxels, 8 * block + corner, block * lanes)[0]
            )
        store(skin.vertices.shift, block * lanes, scale(total, load(skin.vertices.share, block * lanes)))


@stage
def load_drag(team: Team, model: Model, state: State, fluid: Fluid, skin: Skin) -> None:
    """Each leading triangle feels drag times area times the square of its normal speed."""
    align_stack()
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
        velocity, zero = load(state.nodes.velocity, entry), spread(state.nodes, 0.0)
        total = _facing((zero, zero, zero), p0, p4, p6, p2, velocity, parts(behind)[0])  # see FACE_CORNERS
        total = _facing(total, p0, p1, p5, p4, velocity, parts(behind)[1])
        total = _facing(total, p0, p2, p3, p1, velocity, parts(behind)[2])
        total = _facing(total, p1, p3, p7, p5, velocity, parts(ahead)[0])
        total = _facing(total, p2, p6, p7, p3, velocity, parts(ahead)[1])
        total = _facing(total, p4, p5, p7, p6, velocity, parts(ahead)[2])
        drag = -0.5 * load(fluid.settings.drag, 0) * submerged(state, fluid, entry)
        accumulate(state.loads.force, entry, scale(total, drag))


@inlined
def _vertex(model: Model, skin: Skin, entry: int, corner: int) -> Triple:
    (shift,) = pick(
        (skin.vertices.shift,), skin.to_vertices, 8 * (entry // width(skin.voxels)) + corner, entry
    )
    if model.tears:  # the voxels that met here may have parted
        own = load(_corner(skin, corner), entry)
        parted = dot(sub(own, shift), sub(own, shift)) > _TORN_APART**2
        shift = parts(where(parted, trio(own), trio(shift)))
    return shift[0] + (corner & 1), shift[1] + (corner >> 1 & 1), shift[2] + (corner >> 2)


@inlined
def _facing(
    total: Triple, a: Triple, b: Triple, c: Triple, d: Triple, velocity: Triple, wet: Value
) -> Triple:
    """Add twice the area vector times the squared normal speed of two triangles that meet from a to c."""
    if not bits_of(wet > 0.0):
        return total
    diagonal = sub(c, a)
    first, second = cross(sub(b, a), diagonal), cross(diagonal, sub(d, a))
    total = along(total, first, where(wet > 0.0, _squared_speed(first, velocity), 0.0))
    return along(total, second, where(wet > 0.0, _squared_speed(second, velocity), 0.0))


@inlined
def _squared_speed(area: Triple, velocity: Triple) -> Value:
    """Along a normal of any length, or 0 if it trails."""
    flux = max(dot(area, velocity), 0.0)
    return flux * flux * reciprocal(1e-30 + area[0] * area[0] + area[1] * area[1] + area[2] * area[2])
