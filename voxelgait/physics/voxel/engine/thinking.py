"""A scene's network inside the kernel: it senses, updates as control/network.py says, and tells the lines."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.records import record
from voxelgait.physics.voxel.engine.clock import has_come
from voxelgait.physics.voxel.engine.control import Control
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.program import Program, Team, play, stage
from voxelgait.physics.voxel.engine.sensors import Readings
from voxelgait.physics.voxel.engine.structs import Struct

TYPES = ("sensor", "bias", "function", "hidden", "motor")
SENSOR, BIAS, FUNCTION, HIDDEN, MOTOR = range(5)
# A sensor reads the `column`. A function plays the values from `first` up to `last`, or else a sine.
NEURON = record("gain offset tau alpha amplitude period phase sum", whole="type column first last")
SYNAPSE = record("weight change start_time end_time", whole="source target")
THOUGHT = record("interval", whole="updates")


class Mind(Struct):
    alone: Team  # one thread, with all entries
    sensing: Program
    readings: Readings
    thoughts: Array  # (worlds,) THOUGHT
    neurons: Array  # (worlds, neurons) NEURON
    synapses: Array  # (worlds, synapses) SYNAPSE
    played: Array  # the functions' listed values
    motors: Array  # (worlds, lines) the neuron that drives each, or -1
    values: Array  # (worlds, neurons) their activations


@stage
def think(team: Team, model: Model, state: State, control: Control, mind: Mind) -> None:
    while not team.thread:
        due = 0
        for world in range(model.worlds):
            clock, thought = state.clocks[world], mind.thoughts[world]
            now = has_come(thought.updates * thought.interval, clock, model.constants[world].tick)
            mind.readings.due[world] = clock.running and now
            due += mind.readings.due[world]
        if not due:
            return
        play(mind.alone, mind.sensing)
        for world in range(model.worlds):
            if mind.readings.due[world]:
                _update(mind, world)
                for index in range(mind.motors.shape[1]):
                    if mind.motors[world, index] >= 0:
                        line, command = (
                            control.lines[world, index],
                            mind.values[world, mind.motors[world, index]],
                        )
                        level = (
                            1.0 * (command > 0) if line.is_valve else line.offset + line.amplitude * command
                        )
                        control.states[world, index].told = level


@inlined
def _update(mind: Mind, world: int) -> None:
    neurons, values, thought = mind.neurons[world], mind.values[world], mind.thoughts[world]
    for index in range(len(neurons)):
        neuron = neurons[index]
        neuron.sum = 0.0
        if neuron.type == SENSOR:
            values[index] = neuron.gain * (mind.readings.values[world, neuron.column] - neuron.offset)
    time = (thought.updates + 1e-9) * thought.interval  # a sudden change is not missed by rounding
    for index in range(mind.synapses.shape[1]):
        synapse = mind.synapses[world, index]
        grown = (time - synapse.start_time) / max(synapse.end_time - synapse.start_time, 1e-300)
        weight = synapse.weight + min(max(grown, 0.0), 1.0) * synapse.change
        neurons[synapse.target].sum += weight * values[synapse.source]
    for index in range(len(neurons)):
        neuron = neurons[index]
        if neuron.type >= HIDDEN:
            values[index] = math.tanh(neuron.alpha * values[index] + neuron.tau * neuron.sum)
        elif neuron.type == FUNCTION and neuron.last:
            values[index] = (
                neuron.amplitude * mind.played[neuron.first + thought.updates % (neuron.last - neuron.first)]
            )
        elif neuron.type == FUNCTION:
            cycles = thought.updates * thought.interval / neuron.period - neuron.phase
            values[index] = neuron.amplitude * math.sin(2 * math.pi * cycles)
    thought.updates += 1
