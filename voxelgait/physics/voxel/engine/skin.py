"""Water's drag on the skin of a lattice of beams: two triangles, or facets, on each exposed face.

Finding the skin's shape costs several times more than the drag on it, and the shape changes slowly. So one
shape serves for some steps, and is that of their middle, as predicted from the voxels' speeds. The error is
then of second order. Velocities are always the present ones, so drag can only take energy away.
"""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import record
from voxelgait.physics.spatial import add, along, axes_of, compose, cross, dot, scale, sub
from voxelgait.physics.voxel.engine.bond_frames import across, unless_broken
from voxelgait.physics.voxel.engine.data import BROKEN, Model, State, lanes_of, set_lanes
from voxelgait.physics.voxel.engine.fluid import Fluid, submerged
from voxelgait.physics.voxel.engine.lanes import Triple, Value, bits_of, parts, reciprocal, trio, where, wide
from voxelgait.physics.voxel.engine.processor import align_stack
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.survey import compliance, spring_forces
from voxelgait.physics.voxel.engine.tables import (
    ONE_REGISTER,
    Layout,
    Table,
    accumulate,
    load,
    mask_of,
    pick,
    spread,
    store,
    store_where,
    three_from,
    width,
)

# One shape serves for at most this many steps, this many voxels of motion, and this part of a cycle.
MOST_STEPS, _MOST_MOVE, _MOST_OF_CYCLE = 12, 0.2, 0.01
_TORN_APART = 0.5  # voxels

SKIN = Layout(corners=24)  # x, y and z of the shift of each of a voxel's eight corners, which are state
VERTICES = Layout(share=1, shift=3)  # `share` is 1 over the number of voxels that meet there
FACETS = Layout(area=3, weight=1)  # twice the area vector, and 1 over its square, or 0 where it is dry
LEAD = Layout(ONE_REGISTER, ticks=1)  # how far ahead the corners are placed
# `lanes` get new corners in this step. All else follows from the corners, if they are `new` or were `loaded`.
RENEWAL = record("", whole="lanes new loaded")


class Skin(Struct):
    """A vertex is the mean of the voxel corners that meet there.

    Only *outer* voxels have a corner on the skin, and only blocks with one of them have entries here.
    """

    ignores_size: int
    most_steps: int
    vertex_entries: int
    renewal: Array  # (1,) RENEWAL
    lead: Table  # LEAD, one register
    outer: Array  # (2, outer voxels) their rows in the scene, and their places in `voxels`
    voxels: Table  # SKIN
    voxel_starts: Array  # (blocks + 1,) each block's first entry there
    exposed: Array  # (blocks with entries there, 6) a bit for each lane whose face is exposed
    vertices: Table  # VERTICES
    facets: Table  # FACETS, two registers for each side on which a block is wet, or may tear open
    facet_starts: Array  # the same for these
    to_vertices: Array  # windows: from each voxel to its eight vertices
    to_voxels: Array  # windows: and back


@stage
def time_skin(team: Team, model: Model, state: State, skin: Skin) -> None:
    """Each world keeps its own rhythm, so that it moves alike in any batch."""
    if team.thread:
        return
    renewal = skin.renewal[0]
    renewal.lanes = 0
    for world in range(model.worlds):
        clock, constants = state.clocks[world], model.constants[world]
        if clock.running and clock.steps >= clock.skin_due:
            in_cycle = constants.period / (constants.tick * clock.pace)
            steps = max(int(min(skin.most_steps, _MOST_MOVE / clock.fastest, _MOST_OF_CYCLE * in_cycle)), 1)
            clock.skin_due = clock.steps + steps
            set_lanes(model, world, skin.lead.ticks, 0, 0.5 * (steps - 1) * clock.pace)
            renewal.lanes |= lanes_of(model, world)
    renewal.new, renewal.loaded = renewal.lanes | renewal.loaded, 0


@stage
def place_corners(team: Team, model: Model, state: State, skin: Skin) -> None:
    nodes, lanes = state.nodes, skin.renewal[0].lanes
    due, lead = mask_of(nodes, lanes), load(skin.lead.ticks, 0)
    for entry in range(team.first, team.last if lanes else 0, width(nodes)):
        own = wide(skin.voxel_starts[entry // width(nodes)])
        if own == skin.voxel_starts[entry // width(nodes) + 1]:
            continue
        size = trio(load(nodes.size, entry))
        size = 1.0 + 0.0 * size if skin.ignores_size else size
        behind, ahead = spring_forces(model, state, entry)
        low = parts(-0.5 * (size + behind * compliance(model, entry)))
        high = parts(0.5 * (size + ahead * compliance(model, entry)))
        x, y, z = scale(load(nodes.spin, entry), 0.5 * lead)
        axes = axes_of(compose((x, y, z, 1.0 - 0.5 * (x * x + y * y + z * z)), load(nodes.turn, entry)))
        centre = along(add(load(nodes.shift, entry), (0.5, 0.5, 0.5)), load(nodes.velocity, entry), lead)
        for upper in range(2):
            layer = along((centre[0], centre[1], centre[2] - upper), axes[2], high[2] if upper else low[2])
            for back in range(2):
                edge = along((layer[0], layer[1] - back, layer[2]), axes[1], high[1] if back else low[1])
                first, beyond = 4 * upper + 2 * back, (edge[0] - 1.0, edge[1], edge[2])
                store_where(due, _corner(skin, first), own, along(edge, axes[0], low[0]))
                store_where(due, _corner(skin, first + 1), own, along(beyond, axes[0], high[0]))


@inlined
def _corner(skin: Skin, corner: int) -> Value:
    return three_from(skin.voxels.corners, 3 * corner)


@stage
def join_corners(team: Team, skin: Skin) -> None:
    corners, lanes = skin.voxels.corners, width(skin.voxels)
    blocks = skin.vertex_entries // lanes if skin.renewal[0].new else 0
    for block in range(blocks * team.thread // team.threads, blocks * (team.thread + 1) // team.threads):
        zero = spread(corners, 0.0)
        total = zero, zero, zero
        for corner in range(8):
            total = add(
                total, pick((_corner(skin, corner),), skin.to_voxels, 8 * block + corner, block * lanes)[0]
            )
        store(skin.vertices.shift, block * lanes, scale(total, load(skin.vertices.share, block * lanes)))


@stage
def shape_facets(team: Team, model: Model, state: State, skin: Skin) -> None:
    align_stack()
    lanes = width(state.nodes)
    for entry in range(team.first, team.last if skin.renewal[0].new else 0, lanes):
        facet = wide(skin.facet_starts[entry // lanes])
        if facet == skin.facet_starts[entry // lanes + 1]:
            continue
        own = wide(skin.voxel_starts[entry // lanes])
        behind, ahead = _exposed(skin, own // lanes, wide(0)), _exposed(skin, own // lanes, wide(1))
        if model.tears:
            behind = where(across(model, state.excess.damage, entry, 0) < BROKEN, behind, 1.0)
            ahead = 1.0 - unless_broken(model, state, entry, 1.0 - ahead)
        p0, p1 = _vertex(model, skin, own, 0), _vertex(model, skin, own, 1)
        p2, p3 = _vertex(model, skin, own, 2), _vertex(model, skin, own, 3)
        p4, p5 = _vertex(model, skin, own, 4), _vertex(model, skin, own, 5)
        p6, p7 = _vertex(model, skin, own, 6), _vertex(model, skin, own, 7)
        facet = _split(model, skin, facet, p0, p4, p6, p2, parts(behind)[0])  # see FACE_CORNERS
        facet = _split(model, skin, facet, p0, p1, p5, p4, parts(behind)[1])
        facet = _split(model, skin, facet, p0, p2, p3, p1, parts(behind)[2])
        facet = _split(model, skin, facet, p1, p3, p7, p5, parts(ahead)[0])
        facet = _split(model, skin, facet, p2, p6, p7, p3, parts(ahead)[1])
        _split(model, skin, facet, p4, p5, p7, p6, parts(ahead)[2])


@inlined
def _exposed(skin: Skin, block: int, side: int) -> Value:
    """1 for each of a block's faces that is, along the three axes. Side 0 is behind, and 1 ahead."""
    faces, rows, one = skin.exposed[block], skin.voxels, spread(skin.voxels, 1.0)
    x, y, z = mask_of(rows, faces[side]), mask_of(rows, faces[2 + side]), mask_of(rows, faces[4 + side])
    return trio((where(x, one, 0.0), where(y, one, 0.0), where(z, one, 0.0)))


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
def _split(
    model: Model, skin: Skin, facet: int, a: Triple, b: Triple, c: Triple, d: Triple, wet: Value
) -> int:
    """Note the two facets of a face, which meet from a to c. Returns the entry of the next."""
    if not (model.tears or bits_of(wet > 0.0)):
        return facet
    diagonal = sub(c, a)
    for area in (cross(sub(b, a), diagonal), cross(diagonal, sub(d, a))):
        store(skin.facets.area, facet, area)
        store(skin.facets.weight, facet, wet * reciprocal(1e-30 + dot(area, area)))
        facet += width(skin.facets)
    return facet


@stage
def load_drag(team: Team, state: State, fluid: Fluid, skin: Skin) -> None:
    """Each leading facet feels drag times area times the square of its normal speed."""
    lanes, zero = width(state.nodes), spread(state.nodes, 0.0)
    for entry in range(team.first, team.last, lanes):
        velocity, total = load(state.nodes.velocity, entry), (zero, zero, zero)
        for facet in range(skin.facet_starts[entry // lanes], skin.facet_starts[entry // lanes + 1], lanes):
            area = load(skin.facets.area, facet)
            flux = max(dot(area, velocity), 0.0)
            total = along(total, area, flux * flux * load(skin.facets.weight, facet))
        drag = -0.5 * load(fluid.settings.drag, 0) * submerged(state, fluid, entry)
        accumulate(state.loads.force, entry, scale(total, drag))
