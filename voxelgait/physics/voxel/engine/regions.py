"""What acts on chosen voxels: regions' loads and displacements, and the user's pull."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import record
from voxelgait.physics.spatial import along, norm, scale, sub, vec
from voxelgait.physics.voxel.engine.control import on_timeline
from voxelgait.physics.voxel.engine.data import Model, State, position_of
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import nudge, peek, poke

# One for each region in each world. Its timeline's shares are `now` for loads and `ahead` for the step's end.
SHARE = record("now ahead", whole="world first last")
LOAD = record("", whole="entry share", force=3, torque=3)
DISPLACEMENT = record("distance", whole="entry share axis")
ROTATION = record("angle", whole="entry share", axis=3)
TETHER = record("stiffness damping most", whole="place world", target=3)


class Regions(Struct):
    shares: Array  # SHARE
    points: Array  # (points, 2) time and share
    loads: Array  # LOAD
    displacements: Array  # DISPLACEMENT
    rotations: Array  # ROTATION


class Tethers(Struct):
    tethers: Array  # TETHER


@stage
def follow_timelines(team: Team, model: Model, state: State, regions: Regions) -> None:
    for index in range(team.thread, len(regions.shares), team.threads):
        share = regions.shares[index]
        clock = state.clocks[share.world]
        end = clock.time + clock.pace * model.constants[share.world].tick
        share.now = on_timeline(regions.points, share.first, share.last, clock.time, 0)
        share.ahead = on_timeline(regions.points, share.first, share.last, end, 0)


@stage
def load_regions(team: Team, model: Model, state: State, regions: Regions) -> None:
    """Add the loads, and say where the holds take their nodes in this step."""
    for load in regions.loads:
        if _owns(team, load.entry):
            share = regions.shares[load.share].now
            nudge(state.loads.force, load.entry, scale(vec(load.force), share))
            nudge(state.loads.moment, load.entry, scale(vec(load.torque), share))
    for moved in regions.displacements:
        if _owns(team, moved.entry):
            poke(
                state.holds.target[moved.axis],
                moved.entry,
                moved.distance * regions.shares[moved.share].ahead,
            )
    for turned in regions.rotations:
        if _owns(team, turned.entry) and state.clocks[regions.shares[turned.share].world].running:
            half = 0.5 * turned.angle * regions.shares[turned.share].ahead
            x, y, z = scale(vec(turned.axis), math.sin(half))
            poke(state.nodes.turn, turned.entry, (x, y, z, math.cos(half)))


@stage
def load_tethers(team: Team, model: Model, state: State, pulls: Tethers) -> None:
    for tether in pulls.tethers:
        entry = tether.place * model.worlds + tether.world
        if _owns(team, entry):
            target = sub(vec(tether.target), vec(state.clocks[tether.world].origin))
            away = sub(target, position_of(model, state, tether.place, tether.world))
            force = along(scale(away, tether.stiffness), peek(state.nodes.velocity, entry), -tether.damping)
            nudge(state.loads.force, entry, scale(force, min(1.0, tether.most / norm(force))))


@inlined
def _owns(team: Team, entry: int) -> bool:
    return team.first <= entry < team.last
