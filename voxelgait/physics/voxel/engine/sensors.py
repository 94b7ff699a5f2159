"""The stages that read signals.

Each serves one sort of sensor, so a run compiles only those that it reads.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.records import record
from voxelgait.physics.voxel.engine.air import Air
from voxelgait.physics.voxel.engine.clock import attitude
from voxelgait.physics.voxel.engine.control import Control, on_timeline
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct

LEVEL, PRESSURE, AIR, VOLUME = range(4)
NO_ORIGIN = -1
END_OF_JOINT = -1
# `first` and `last` bound its members. What `part` and `index` pick depends on its stage.
SENSOR = record("factor", whole="world column part index first last")


class Readings(Struct):
    due: Array  # (worlds,) whose sensors are to be read
    values: Array  # (worlds, signals) to which the sensors add


class Sensors(Struct):
    readings: Readings
    sensors: Array  # SENSOR
    members: Array  # entries
    weights: Array  # one for each member


class Source(Struct):
    rows: Array  # those of a table


@stage
def clear_readings(team: Team, readings: Readings) -> None:
    for world in range(len(readings.due)):
        for column in range(readings.values.shape[1] if readings.due[world] else 0):
            readings.values[world, column] = 0.0


@stage
def read_sums(team: Team, state: State, own: Sensors, source: Source) -> None:
    """A weighted sum over the row `index`. Shifts have the world's origin along `part` added."""
    for sensor in own.sensors:
        if own.readings.due[sensor.world]:
            total = 0.0 if sensor.part == NO_ORIGIN else state.clocks[sensor.world].origin[sensor.part]
            for member in range(sensor.first, sensor.last):
                total += own.weights[member] * source.rows[sensor.index, own.members[member]]
            own.readings.values[sensor.world, sensor.column] += sensor.factor * total


@stage
def read_largest_sums(team: Team, state: State, own: Sensors, source: Source) -> None:
    """The largest of several sums, each ended by END_OF_JOINT. A weight counts rows on from `index`."""
    for sensor in own.sensors:
        total = largest = 0.0
        for member in range(sensor.first, sensor.last if own.readings.due[sensor.world] else 0):
            if own.members[member] == END_OF_JOINT:
                total, largest = 0.0, max(largest, total)
            else:
                total += source.rows[sensor.index + int(own.weights[member]), own.members[member]]
        own.readings.values[sensor.world, sensor.column] += sensor.factor * largest


@stage
def read_attitudes(team: Team, model: Model, state: State, own: Sensors) -> None:
    """The heading or the tilt of the body `index`."""
    for sensor in own.sensors:
        if own.readings.due[sensor.world]:
            angle = attitude(model, state, sensor.world, sensor.index)[sensor.part]
            own.readings.values[sensor.world, sensor.column] = angle


@stage
def read_lines(team: Team, model: Model, state: State, control: Control, own: Sensors) -> None:
    """The LEVEL, PRESSURE or AIR of the line `index`."""
    for sensor in own.sensors:
        line, now = control.lines[sensor.world, sensor.index], control.states[sensor.world, sensor.index]
        value = now.pressure if sensor.part == PRESSURE else now.air
        if sensor.part == LEVEL:
            time, value = state.clocks[sensor.world].time, now.told
            if math.isnan(value):
                value = on_timeline(control.points, line.first, line.last, time + 1e-9, line.is_valve)
            cycles = time / model.constants[sensor.world].period - line.phase
            if line.is_valve:
                value = 1.0 * ((cycles + 1e-9) % 1 < line.duty if math.isnan(value) else value > 0.5)
            elif math.isnan(value):
                value = line.offset + line.amplitude * math.sin(2 * math.pi * cycles)
        if own.readings.due[sensor.world]:
            own.readings.values[sensor.world, sensor.column] += value


@stage
def read_cavities(team: Team, air: Air, own: Sensors) -> None:
    """The PRESSURE, AIR or VOLUME of the cavity `index`."""
    for sensor in own.sensors:
        gas = air.gas[sensor.world, sensor.index]
        if own.readings.due[sensor.world]:
            value = gas.pressure if sensor.part == PRESSURE else gas.air if sensor.part == AIR else gas.volume
            own.readings.values[sensor.world, sensor.column] += value
