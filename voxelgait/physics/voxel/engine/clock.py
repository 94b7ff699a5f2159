"""The first and the last stages of a step: which worlds run, and for how long."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.records import Record
from voxelgait.physics.voxel.engine.data import REPORT, Model, State, axes_at, is_worn, lanes_of, set_lanes
from voxelgait.physics.voxel.engine.lanes import bits_of, largest
from voxelgait.physics.voxel.engine.processor import HALT
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.tables import load, nudge, peek, poke, store, width

ROUNDING = 1e-3  # of a step, which a time may be early by and still count as reached
_LONGEST_MOVE = 0.05  # voxels in a step. A contact that comes faster is not resolved.
STEPS_BETWEEN_RECENTRING = 256
# The life of a measurement. Surfaces have moved by at most a third of the sweep, and mostly by far less.
_FRESH_SWEEP, _FRESH_STEPS = 0.03, 16
_REPORTS = REPORT.size


@inlined
def has_come(time: float, clock: Record, tick: float) -> bool:
    return bool(clock.time >= time - ROUNDING * tick * clock.pace)


@stage
def start_step(team: Team, model: Model, state: State) -> None:
    """Halts the run when no world has further to go."""
    if team.thread:
        return
    running = 0
    for world in range(model.worlds):
        clock = state.clocks[world]
        arrived = clock.steps >= clock.last_step or has_come(clock.until, clock, model.constants[world].tick)
        clock.running = not (arrived or clock.stopped or clock.fault)
        if clock.running:
            running |= lanes_of(model, world)
            set_lanes(model, world, state.timing.pace, 0, clock.pace)
            # Leapfrog: loads act from the middle of the last step to the middle of this one.
            set_lanes(model, world, state.timing.kick, 0, 0.5 * (clock.pace + clock.last_pace))
            set_lanes(model, world, state.timing.rate, 0, 1 / (clock.last_pace or clock.pace))
    state.running[0] = running
    team.gate[HALT] = running == 0


@stage
def end_step(team: Team, model: Model, state: State) -> None:
    """Reads the threads' reports, and moves each clock on."""
    if team.thread:
        return
    reports, lanes = team.reports, width(team.reports)
    for thread in range(1, team.threads):
        for row in range(_REPORTS):
            store(
                reports.array[row],
                0,
                max(load(reports.array[row], 0), load(reports.array[row], thread * lanes)),
            )
        store(reports.array, thread * lanes, 0.0)
    eventful = bits_of(load(reports.fault, 0) + load(reports.tore, 0) + load(reports.need, 0) > 0.0)
    for world in range(model.worlds):
        clock = state.clocks[world]
        if clock.running:
            clock.fastest = math.sqrt(_reported(model, reports.fastest, world))
            closing = clock.fastest + _reported(model, reports.swelling, world)
            closing += _reported(model, reports.lift, world)
            clock.odometer += 2 * closing
            swept = 3 * closing + 3.5 * math.sqrt(_reported(model, reports.turning, world))
            clock.sweep += swept
            wear = swept * (1 / _FRESH_SWEEP) + 1 / _FRESH_STEPS
            clock.life = (model.constants[world].contact_life if is_worn(clock) else clock.life) - wear
            if eventful:
                clock.fault = int(_reported(model, reports.fault, world))
                clock.tears += int(_reported(model, reports.tore, world))
                clock.need = max(clock.need, _reported(model, reports.need, world))
            _move_on(clock, model.constants[world])
            if clock.steps % STEPS_BETWEEN_RECENTRING == 0 and not clock.fault:
                _recentre(model, state, world)
                for body in range(state.headings.shape[1]):
                    state.headings[world, body] = attitude(model, state, world, body)[0]
    store(reports.array, 0, 0.0)


@inlined
def _reported(model: Model, row: Array, world: int) -> float:
    return float(largest(load(row, 0)) if model.worlds == 1 else peek(row, world))


@inlined
def report(team: Team, row: Array, world: int, value: float) -> None:
    """For a pass that works on one node at a time."""
    entry = team.thread * width(row) + world
    poke(row, entry, max(peek(row, entry), value))


@inlined
def _move_on(clock: Record, constants: Record) -> None:
    """A new split starts with a tick, so that steps always fall on the ticks."""
    clock.need = max(clock.need, clock.fastest * clock.split * (1 / _LONGEST_MOVE))
    clock.steps += 1
    clock.part += 1
    clock.last_pace = clock.pace
    if clock.part == clock.split:
        clock.ticks += 1
        clock.part = 0
        # A step that changed back and forth with a vibration would feed it.
        if not 0.7 * (clock.split - 1) < clock.need <= clock.split:
            clock.split = max(constants.least_split, math.ceil(min(clock.need, constants.most_split)))
            clock.pace = 1 / clock.split
        clock.need = 0.0
    clock.time = clock.start + (clock.ticks + clock.part * clock.pace) * constants.tick


@sealed
def attitude(model: Model, state: State, world: int, body: int) -> tuple[float, float]:
    """Heading, counted on past half a turn, and tilt, from the sum of the axes of a body's voxels."""
    cosine = sine = up_x = up_y = up_z = 0.0
    for place in range(model.places):
        if model.bodies[place] == body:
            x, y, z = axes_at(model, state, place, world)
            cosine += x[0] + y[1]
            sine += x[1] - y[0]
            up_x, up_y, up_z = up_x + z[0], up_y + z[1], up_z + z[2]
    last = state.headings[world, body]
    turned = (math.atan2(sine, cosine) - last) / (2 * math.pi)
    heading = last + 2 * math.pi * (turned - math.floor(turned + 0.5))
    return heading, math.atan2(math.sqrt(up_x * up_x + up_y * up_y), up_z)


@inlined
def _recentre(model: Model, state: State, world: int) -> None:
    """Move whole voxels of travel into the origin: float32 drops a step below 1e-7 of the shift."""
    origin = state.clocks[world].origin
    for axis in range(3):
        total, count = 0.0, 0
        for entry in range(world, model.places * model.worlds, model.worlds):
            if not (model.holds and peek(model.held.shift[axis], entry)):
                total += peek(state.nodes.shift[axis], entry)
                count += 1
        if abs(total) > count:
            whole = float(int(total / count))
            origin[axis] += whole
            set_lanes(model, world, state.timing.origin[axis], 0, origin[axis])
            for entry in range(world, model.places * model.worlds, model.worlds):
                nudge(state.nodes.shift[axis], entry, -whole)
