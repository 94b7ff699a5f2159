"""A scene's task inside the kernel: after each control step it counts the reward, and may end the episode."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import record
from voxelgait.physics.voxel.engine.clock import has_come
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.program import Program, Team, play, stage
from voxelgait.physics.voxel.engine.sensors import Readings
from voxelgait.physics.voxel.engine.structs import Struct

COUNTS = ("gain", "best", "sum")
GAIN, BEST, SUM = range(3)
# A world's tally. The first three are signals. Each term then has its signal's first value, and its worth.
REWARD, SUCCESS, FAILED, OVER, ROUNDS, JUDGED_AT, FIRST_TERM = range(7)
RULES = record("interval duration penalty", whole="ends_at_mark limits")
TERM = record("weight", whole="column counts")
RANGE = record("least most", whole="column")


class Referee(Struct):
    alone: Team  # one thread, with all entries
    sensing: Program
    readings: Readings
    rules: Array  # (worlds,) RULES
    terms: Array  # (worlds, terms) TERM
    ranges: Array  # (worlds, ranges) RANGE: the limits, and then the mark
    tallies: Array  # (worlds, FIRST_TERM + 2 * terms), which are state


class Aim(Struct):
    readings: Readings
    offsets: Array  # (worlds, 3) from the robot to the goal at the start, in metres
    given: Array  # the columns of the robot's x, y, z and heading, and of the goal's x, y and z if it moves
    found: Array  # for each column, its place among task.GOAL_SIGNALS, or past them


@stage
def judge(team: Team, model: Model, state: State, own: Referee) -> None:
    """At time 0, and after steps. An episode that ends early stops its world."""
    if team.thread:
        return
    due = 0
    for world in range(model.worlds):
        clock, rules, tally = state.clocks[world], own.rules[world], own.tallies[world]
        next_time = min(tally[ROUNDS] * rules.interval, rules.duration)
        now = clock.fault or has_come(next_time, clock, model.constants[world].tick)
        own.readings.due[world] = now and not tally[OVER]
        due += own.readings.due[world]
    if not due:
        return
    play(own.alone, own.sensing)
    for world in range(model.worlds):
        if own.readings.due[world]:
            clock, rules, tally = state.clocks[world], own.rules[world], own.tallies[world]
            tally[FAILED] = rules.limits + 1
            if not clock.fault:
                _count(own, world, clock.time)
                _check(own, world)
            if tally[FAILED]:
                tally[REWARD] -= rules.penalty
                tally[SUCCESS] = 0.0
            clock.stopped = tally[FAILED] > 0 or (tally[SUCCESS] > 0 and rules.ends_at_mark > 0)
            tally[OVER] = clock.stopped or has_come(rules.duration, clock, model.constants[world].tick)
            tally[ROUNDS] += 1


@inlined
def _count(own: Referee, world: int, time: float) -> None:
    tally, total = own.tallies[world], 0.0
    for index in range(own.terms.shape[1]):
        term, first = own.terms[world, index], FIRST_TERM + 2 * index
        value = term.weight * own.readings.values[world, term.column]
        if not tally[ROUNDS]:
            tally[first] = value
        if term.counts == SUM:
            tally[first + 1] += value * (time - tally[JUDGED_AT])
        elif term.counts == GAIN or value - tally[first] > tally[first + 1]:
            tally[first + 1] = value - tally[first]
        total += tally[first + 1]
    tally[REWARD], tally[JUDGED_AT] = total, time


@inlined
def _check(own: Referee, world: int) -> None:
    tally, limits = own.tallies[world], own.rules[world].limits
    tally[FAILED], tally[SUCCESS] = 0.0, own.ranges.shape[1] > limits
    for index in range(own.ranges.shape[1]):
        bounds = own.ranges[world, index]
        if not bounds.least <= own.readings.values[world, bounds.column] <= bounds.most:
            tally[SUCCESS] = 0.0
            tally[FAILED] = index + 1 if index < limits else 0
            return


@stage
def read_goal(team: Team, own: Aim) -> None:
    """After the sensors whose columns it is given."""
    for world in range(len(own.offsets)):
        if own.readings.due[world]:
            values, given, offset = own.readings.values[world], own.given, own.offsets[world]
            x, y, z = offset[0] - values[given[0]], offset[1] - values[given[1]], offset[2] - values[given[2]]
            if len(given) > 4:
                x, y, z = x + values[given[4]], y + values[given[5]], z + values[given[6]]
            cosine, sine = math.cos(values[given[3]]), math.sin(values[given[3]])
            ahead, left = x * cosine + y * sine, y * cosine - x * sine
            signals = ahead, left, z, math.hypot(x, y), math.atan2(left, ahead)
            for column in range(len(own.found)):
                if own.found[column] < len(signals):
                    values[column] = signals[own.found[column]]
