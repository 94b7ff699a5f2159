"""Water: what is under its surface, and buoyancy."""

from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import add, dot, scale
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.lanes import Value
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import Layout, Table, accumulate, load, width

# `lift` is the buoyancy of one voxel of fluid, and `up` points against gravity.
FLUID = Layout(lift=3, up=3, drag=1)
# `depth` is under the surface at rest, and `displaced` the node's share of the body's volume.
IMMERSION = Layout(depth=1, displaced=1)


class Fluid(Struct):
    settings: Table  # FLUID, one register
    nodes: Table  # IMMERSION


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
