"""Water's drag on the outer faces of a solid. The law is that of skin.py."""

from voxelgait.physics.spatial import along, cross, dot, scale
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.fluid import Fluid, submerged
from voxelgait.physics.voxel.engine.hexahedra import (
    last_of,
    load_corners,
    modes_of,
    next_of,
    shape_of,
    summed,
)
from voxelgait.physics.voxel.engine.lanes import bits_of
from voxelgait.physics.voxel.engine.processor import align_stack, meet
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.solids import Solids, collect_far_loads
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import TRIO, Layout, Table, load, shifted, width

WET = Layout(behind=TRIO, ahead=TRIO)  # 1 for a face that is exposed, and is no cavity's wall


class Wet(Struct):
    faces: Table  # WET


@stage
def load_solid_drag(team: Team, model: Model, state: State, solids: Solids, fluid: Fluid, wet: Wet) -> None:
    align_stack()
    for slab in range(len(team.slabs)):
        for entry in range(team.slabs[slab, 0], team.slabs[slab, 1], width(state.nodes)):
            behind, ahead = load(wet.faces.behind, entry), load(wet.faces.ahead, entry)
            if not bits_of(behind + ahead > 0.0):
                continue
            _, f, m, twist = shape_of(model, solids.edges, state.nodes.shift, entry)
            velocity, spreading, _, _ = modes_of(model, solids.edges, state.nodes.velocity, entry)
            drag = -0.125 * load(fluid.settings.drag, 0) * submerged(state, fluid, entry)  # for each corner
            total = lopsided = nothing = scale(f, 0.0)
            for side in (-1.0, 1.0):
                area = scale(
                    cross(along(next_of(f), last_of(m), side), along(last_of(f), next_of(m), side)), side
                )
                flux = max(dot(area, along(velocity, spreading, 0.5 * side)), 0.0)
                force = scale(
                    area, drag * (ahead if side > 0 else behind) * flux * flux / (dot(area, area) + 1e-30)
                )
                total, lopsided = along(total, force, 1.0), along(lopsided, force, side)
            forces = (
                (summed(total[0]), summed(total[1]), summed(total[2])),
                lopsided,
                nothing,
                scale(twist, 0.0),
            )
            load_corners(
                state.loads.force, shifted(solids.far.force, model.worlds), solids.edges, entry, forces
            )
        if slab == 0:
            meet(team.gate, team.threads)
    collect_far_loads(team, state, solids)
