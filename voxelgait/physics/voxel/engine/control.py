"""From the gait, the timeline, the network and the caller to a level on each line.

A line is a channel as one module feels it. What the caller or the network tells a channel comes first, then
its timeline, and then its repeating wave.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import Record, record
from voxelgait.physics.voxel.engine.clock import has_come
from voxelgait.physics.voxel.engine.data import Model, State, set_lanes
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import Layout, Table, width
from voxelgait.physics.voxel.pneumatics import ATMOSPHERE

# fill_rate and empty_rate are the parts of the remaining pressure difference made up in one tick.
# `first` and `last` bound its timeline's points.
LINE = record(
    "phase phase_cos phase_sin duty amplitude offset delay fill_rate empty_rate "
    "inflate_pressure vacuum_pressure inflate_gain vacuum_gain volume",
    whole="is_valve first last",
)
# A level that is `told` is `sent` down the line in the next step, and `held` after the delay. NaN is no
# level.
# `head` and `waiting` say which part of its queue is on the way.
LINE_STATE = record("pressure air told sent held", whole="head waiting")
# A voxel's level is sine * cos(its phase) - cosine * sin(its phase) + steady.
LEVELS = Layout(sine=1, cosine=1, steady=1)


class Control(Struct):
    lines: Array  # (worlds, lines) LINE
    points: Array  # (points, 2) time and level, of all timelines
    states: Array  # (worlds, lines) LINE_STATE
    queues: Array  # (worlds, lines, room, 2) rings of arrival time and level
    openings: Array  # (worlds, lines, 2) the seconds of this step that a valve spends filling, and emptying
    levels: Table  # LEVELS, a register for each line


@stage
def drive_lines(team: Team, model: Model, state: State, control: Control) -> None:
    """Set the levels for the step that starts now."""
    for world in range(model.worlds):
        clock, constants = state.clocks[world], model.constants[world]
        if not clock.running:
            continue
        age = clock.time - constants.actuation_start
        frequency, per_tick = 1 / constants.period, 1 / constants.tick
        sine = cosine = eased = 0.0
        for index in range(team.thread, control.lines.shape[1], team.threads):
            line, own = control.lines[world, index], control.states[world, index]
            if own.waiting or not _same(own.told, own.sent):
                _pass_on(line, own, control.queues[world, index], clock, constants.tick)
            level = own.held
            if math.isnan(level) and line.last:
                middle = clock.time + 0.5 * constants.tick * clock.pace
                level = on_timeline(control.points, line.first, line.last, middle - line.delay, line.is_valve)
            swing = 0.0
            if line.is_valve:
                filling, emptying = _open_times(line, level, clock, constants, frequency)
                control.openings[world, index, 0], control.openings[world, index, 1] = filling, emptying
                _breathe(line, own, filling * per_tick, emptying * per_tick)
                level = _strain(line, own)
            elif math.isnan(level):
                if not eased:
                    angle = 2 * math.pi * (clock.time * frequency - math.floor(clock.time * frequency))
                    sine, cosine = math.sin(angle), math.cos(angle)
                    eased = age / constants.ease_in if 0 <= age < constants.ease_in else 1.0
                    eased *= eased * (3 - 2 * eased)
                swing, level = eased * line.amplitude, eased * line.offset
            if age < 0:
                swing = level = 0.0
            entry = index * width(control.levels)
            delayed_sine = sine * line.phase_cos - cosine * line.phase_sin
            delayed_cosine = cosine * line.phase_cos + sine * line.phase_sin
            set_lanes(model, world, control.levels.sine, entry, swing * delayed_sine)
            set_lanes(model, world, control.levels.cosine, entry, swing * delayed_cosine)
            set_lanes(model, world, control.levels.steady, entry, level)


@inlined
def on_timeline(points: Array, first: int, last: int, time: float, in_steps: int) -> float:
    """The value of the points from first up to last, which is NaN before them."""
    low, high = first - 1, last
    while high - low > 1:
        middle = (low + high) >> 1
        if points[middle, 0] <= time:
            low = middle
        else:
            high = middle
    if low < first:
        return math.nan
    if in_steps or high == last or math.isnan(points[high, 1]):
        return points[low, 1]
    share = (time - points[low, 0]) / (points[high, 0] - points[low, 0])
    return points[low, 1] + share * (points[high, 1] - points[low, 1])


@inlined
def _same(a: float, b: float) -> bool:
    return a == b or (math.isnan(a) and math.isnan(b))


@inlined
def _pass_on(line: Record, own: Record, queue: Array, clock: Record, tick: float) -> None:
    room = len(queue)
    if not _same(own.told, own.sent):
        tail = (own.head + own.waiting) % room
        queue[tail, 0] = clock.time + line.delay
        queue[tail, 1] = own.sent = own.told
        own.waiting += 1
    while own.waiting == room or (own.waiting and has_come(queue[own.head, 0], clock, tick)):
        own.held = queue[own.head, 1]
        own.head = (own.head + 1) % room
        own.waiting -= 1


@inlined
def _open_times(
    line: Record, level: float, clock: Record, constants: Record, frequency: float
) -> tuple[float, float]:
    """A valve that switches within the step counts in part, so that travel is smooth in phase and duty."""
    begin = max(clock.time - line.delay, constants.actuation_start)
    end = clock.time + constants.tick * clock.pace - line.delay
    if end <= begin:
        return 0.0, 0.0
    if math.isnan(level):
        filling = constants.period * (
            _open_so_far(line, end * frequency) - _open_so_far(line, begin * frequency)
        )
    else:
        filling = end - begin if level > 0.5 else 0.0
    return filling, end - begin - filling


@inlined
def _breathe(line: Record, own: Record, filling: float, emptying: float) -> None:
    """For voxels that swell with the pressure. The times are in ticks."""
    before = _air_inside(line, own)
    rise = filling * line.fill_rate * (line.inflate_pressure - own.pressure)
    fall = emptying * line.empty_rate * (line.vacuum_pressure - own.pressure)
    own.pressure += rise + fall
    own.air += max(_air_inside(line, own) - before, 0.0)


@inlined
def _open_so_far(line: Record, cycles: float) -> float:
    whole = math.floor(cycles - line.phase)
    return whole * line.duty + min(cycles - line.phase - whole, line.duty)


@inlined
def _strain(line: Record, own: Record) -> float:
    return own.pressure * (line.inflate_gain if own.pressure > 0 else line.vacuum_gain)


@inlined
def _air_inside(line: Record, own: Record) -> float:
    edge = 1 + _strain(line, own)
    return line.volume * edge * edge * edge * (1 + own.pressure * (1 / ATMOSPHERE))
