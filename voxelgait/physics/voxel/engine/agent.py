"""A learning agent's arrays: its actions go in before a control step, and its observations come out after."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.voxel.engine.control import Control
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.nerves import Nerves, switch_valves
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.referee import OVER, ROUNDS, Referee
from voxelgait.physics.voxel.engine.scenery import Ground
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import peek, poke

LARGEST_OBSERVATION = 100.0
_MOST_STEPS = 2**60
POSE = ("x", "y", "z", "heading")  # the first of the referee's readings


class Agent(Struct):
    referee: Referee
    nerves: Nerves
    actions: Array  # (episodes, actuators)
    observations: Array  # (episodes, numbers): the clock, signals, the ground, and then the senses
    frames: Array  # (episodes, 4) the robot's centre of mass at rest, in voxels, and the edge of one
    columns: Array  # (signals,) of the referee's readings
    scales: Array  # (episodes, signals)
    looks: Array  # (episodes, looks, 2) in voxels
    places: Array  # of the robot's voxels
    senses: Array  # where each of task.SENSES starts among the numbers, or -1


@stage
def act(team: Team, model: Model, state: State, control: Control, own: Agent) -> None:
    """Also sets the clocks to run for one control step."""
    nerves = own.nerves
    for world in range(len(own.actions)):
        clock, rules, tally = state.clocks[world], own.referee.rules[world], own.referee.tallies[world]
        clock.until = clock.time if tally[OVER] else min(tally[ROUNDS] * rules.interval, rules.duration)
        clock.last_step = clock.steps + _MOST_STEPS
        if not tally[OVER]:
            for place in own.places:
                if nerves.of_place[place] >= 0:
                    command = min(max(own.actions[world, nerves.of_place[place]], -1.0), 1.0)
                    poke(nerves.drive.command, place * model.worlds + world, command)
            switch_valves(model, control, nerves, world)


@stage
def observe(team: Team, model: Model, state: State, own: Agent, ground: Ground | None) -> None:
    """After the referee and the feelings. A world that blew up shows zeros."""
    for world in range(len(own.observations)):
        seen, values, frame = own.observations[world], own.referee.readings.values[world], own.frames[world]
        clock = state.clocks[world]
        angle = 2 * math.pi * clock.time / model.constants[world].period
        seen[0], seen[1] = math.sin(angle), math.cos(angle)
        for index in range(len(own.columns)):
            seen[2 + index] = own.scales[world, index] * values[own.columns[index]]
        x, y, z = values[0] / frame[3], values[1] / frame[3], values[2] / frame[3]
        cosine, sine = math.cos(values[3]), math.sin(values[3])
        for index in range(own.looks.shape[1]):
            ahead, left, height = own.looks[world, index, 0], own.looks[world, index, 1], 0.0
            if ground is not None:
                spot = (
                    frame[0] + x + ahead * cosine - left * sine,
                    frame[1] + y + ahead * sine + left * cosine,
                )
                height = _height_at(ground, world, spot[0], spot[1])
            seen[2 + len(own.columns) + index] = height - z
        moved = x - clock.origin[0], y - clock.origin[1], z - clock.origin[2]
        _sense(model, own, world, moved, cosine, sine)
        most = 0.0 if clock.fault else LARGEST_OBSERVATION
        for index in range(len(seen)):
            seen[index] = min(seen[index], most) if seen[index] > -most else -most


@inlined
def _sense(
    model: Model, own: Agent, world: int, moved: tuple[float, float, float], cosine: float, sine: float
) -> None:
    """A position is how far the voxel is from its place in the resting body, seen as the robot heads."""
    seen, frame, felt = own.observations[world], own.frames[world], own.nerves.feelings
    position, velocity, strain, touch = own.senses[0], own.senses[1], own.senses[2], own.senses[3]
    node = 0.0 if model.solid else 0.5  # a solid voxel is felt at its lowest corner
    for voxel in range(len(own.places)):
        place = own.places[voxel]
        entry = place * model.worlds + world
        if position >= 0:
            rest_x, rest_y = model.cells[place, 0] + node - frame[0], model.cells[place, 1] + node - frame[1]
            x, y, z = peek(felt.shift, entry)
            x, y = rest_x + x - moved[0], rest_y + y - moved[1]
            seen[position + 3 * voxel] = x * cosine + y * sine - rest_x
            seen[position + 3 * voxel + 1] = y * cosine - x * sine - rest_y
            seen[position + 3 * voxel + 2] = z - moved[2]
        for axis in range(3 if velocity >= 0 else 0):
            seen[velocity + 3 * voxel + axis] = peek(felt.velocity[axis], entry)
        if strain >= 0:
            seen[strain + voxel] = peek(felt.strain, entry)
        if touch >= 0:
            seen[touch + voxel] = peek(felt.touch, entry)
        if own.senses[4] >= 0:
            seen[own.senses[4] + voxel] = peek(own.nerves.drive.activation, entry)


@inlined
def _height_at(ground: Ground, world: int, x: float, y: float) -> float:
    """As HeightField.height_at."""
    (i, s), (j, t) = _cell_of(ground.xs[world], x), _cell_of(ground.ys[world], y)
    heights, low, high = ground.heights[world], min(s, t), max(s, t)
    between = heights[i + 1, j] if s > t else heights[i, j + 1]
    return float((1 - high) * heights[i, j] + (high - low) * between + low * heights[i + 1, j + 1])


@inlined
def _cell_of(line: Array, place: float) -> tuple[int, float]:
    low, high = 0, len(line) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if line[middle] <= place else (low, middle)
    return low, (place - line[low]) / (line[high] - line[low])
