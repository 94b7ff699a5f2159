"""Point probes, and what an ultrasonic sensor hears: the nearest surface within its beam."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.records import Record, record
from voxelgait.physics.spatial import Vec, add, along, dot, scale, sub, to_local, vec
from voxelgait.physics.voxel.engine.data import Model, State, axes_at, position_of
from voxelgait.physics.voxel.engine.lanes import wide
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.scenery import (
    BOX,
    SPHERE,
    Ground,
    Obstacles,
    from_ground,
    from_obstacle,
    obstacle_axes,
)
from voxelgait.physics.voxel.engine.sensors import Readings
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.survey import Survey
from voxelgait.physics.voxel.engine.tables import peek

# It sits on a face of the voxel at `place`, or else at `position`. Lengths are in voxels of `edge` metres.
PROBE = record("edge beam limit", whole="world column place face reads", position=3, facing=3)
SHIFT, BEND, RANGE = range(3)  # a shift is measured along `facing`
_HEARD, _MOST_STRIDES, _LONGEST_STRIDE = 1e-4, 10_000, 2.0


class Probes(Struct):
    readings: Readings
    probes: Array  # PROBE
    surface: Array  # the places of the voxels that echo
    survey: Survey


@stage
def read_probes(
    team: Team, model: Model, state: State, own: Probes, scenery: Obstacles | None, ground: Ground | None
) -> None:
    for probe in own.probes:
        if not own.readings.due[probe.world]:
            continue
        start, way = vec(probe.position), vec(probe.facing)
        if probe.place >= 0:
            start, way = _face(model, state, own.survey, probe)
        moved = sub(start, vec(probe.position))
        found = dot(moved, vec(probe.facing))
        if probe.reads == BEND:
            found = _bend(vec(probe.facing), way, moved) / probe.edge
        elif probe.reads == RANGE:
            found = _voxel_echo(model, state, own, probe, start, way)
            if probe.place >= 0:  # it looks at a wall
                off_beam = _off_beam(dot(way, vec(probe.facing)), probe.beam)
                ahead = dot(sub(vec(probe.position), start), vec(probe.facing))
                if ahead >= 0 and off_beam < 0.5 * math.pi:
                    found = min(found, ahead / math.cos(off_beam))
            if scenery is not None:
                for index in range(scenery.obstacles.shape[1]):
                    found = min(
                        found, _obstacle_echo(scenery.obstacles[probe.world, index], start, way, probe.beam)
                    )
            if ground is not None:
                found = _ground_echo(ground, probe.world, start, way, found)
        own.readings.values[probe.world, probe.column] = found * probe.edge


@inlined
def _bend(rest: Vec, normal: Vec, moved: Vec) -> float:
    """The angle between two normals. A tip that has curled past half a turn leans away from where it went."""
    ahead = dot(normal, rest)
    aside = along(normal, rest, -ahead)
    angle = math.atan2(math.sqrt(dot(aside, aside)), ahead)
    return 2 * math.pi - angle if ahead < 0 and dot(aside, moved) < 0 else angle


@inlined
def _face(model: Model, state: State, survey: Survey, probe: Record) -> tuple[Vec, Vec]:
    """Its centre and its outward normal."""
    world, axis = probe.world, probe.face >> 1
    normal = scale(axes_at(model, state, probe.place, world)[axis], 1.0 if probe.face & 1 else -1.0)
    reach = survey.voxels.ahead if probe.face & 1 else survey.voxels.behind
    centre = add(_centre(model, state, survey, probe.place, world), vec(state.clocks[world].origin))
    return along(centre, normal, peek(reach[axis], probe.place * model.worlds + world)), normal


@inlined
def _centre(model: Model, state: State, survey: Survey, place: int, world: int) -> Vec:
    return add(
        position_of(model, state, place, world), peek(survey.voxels.middle, place * model.worlds + world)
    )


@inlined
def _off_beam(cosine: float, beam: float) -> float:
    return max(math.acos(max(min(cosine, 1.0), -1.0)) - beam, 0.0)


@inlined
def _voxel_echo(model: Model, state: State, own: Probes, probe: Record, start: Vec, way: Vec) -> float:
    """A sensor does not hear the body that it rides on."""
    nearest, world = float(probe.limit), probe.world
    start = sub(start, vec(state.clocks[world].origin))
    for index in range(len(own.surface)):
        place = wide(own.surface[index])
        offset = sub(start, _centre(model, state, own.survey, place, world))
        half = scale(peek(state.nodes.size, place * model.worlds + world), 0.5)
        if model.solid:
            half = peek(own.survey.voxels.ahead, place * model.worlds + world)
        carries = probe.place >= 0 and model.bodies[place] == model.bodies[probe.place]
        if not carries and dot(offset, offset) < (nearest + half[0] + half[1] + half[2]) ** 2:
            axes = axes_at(model, state, place, world)
            nearest = min(nearest, _box_echo(to_local(axes, offset), to_local(axes, way), half, probe.beam))
    return nearest


@sealed
def _box_echo(start: Vec, way: Vec, half: Vec, beam: float) -> float:
    """A surface echoes from its nearest point, and from where the beam's axis meets it."""
    squared = ahead = enters = 0.0
    leaves = math.inf
    for axis in range(3):
        towards = min(max(start[axis], -half[axis]), half[axis]) - start[axis]
        squared += towards * towards
        ahead += towards * way[axis]
        pace = 1 / (way[axis] or 1e-30)
        a, b = (-half[axis] - start[axis]) * pace, (half[axis] - start[axis]) * pace
        enters, leaves = max(enters, min(a, b)), min(leaves, max(a, b))
    if ahead >= math.sqrt(squared) * math.cos(beam):
        return math.sqrt(squared)
    return enters if enters <= leaves else math.inf


@inlined
def _obstacle_echo(obstacle: Record, start: Vec, way: Vec, beam: float) -> float:
    if obstacle.shape == BOX:
        axes = obstacle_axes(obstacle)
        return _box_echo(
            to_local(axes, sub(start, vec(obstacle.centre))), to_local(axes, way), vec(obstacle.half), beam
        )
    gap, normal = from_obstacle(obstacle, start)
    off_beam = _off_beam(-dot(way, normal), beam)
    if obstacle.shape == SPHERE:
        radius = obstacle.half[0]
        ahead, aside = (gap + radius) * math.cos(off_beam), (gap + radius) * math.sin(off_beam)
        return max(ahead - math.sqrt(radius**2 - aside**2), 0.0) if ahead > 0 and aside < radius else math.inf
    travelled = max(gap, 0.0)
    while off_beam and gap > _HEARD:  # no stride of this length can step over a surface
        gap, normal = from_obstacle(obstacle, along(start, way, travelled))
        if gap > _HEARD and dot(way, normal) >= 0:
            return math.inf
        travelled += gap
    return travelled


@inlined
def _ground_echo(ground: Ground, world: int, start: Vec, way: Vec, limit: float) -> float:
    """Only where the beam's axis meets it: like the floor, ground that the beam grazes sends nothing back."""
    travelled = 0.0
    for _ in range(_MOST_STRIDES):
        gap = from_ground(ground, world, along(start, way, travelled), _LONGEST_STRIDE)
        nearest = min(gap[0], gap[2])
        if nearest < _HEARD or travelled > limit:
            return min(travelled, limit)
        travelled += min(nearest, _LONGEST_STRIDE)
    return limit
