"""From blueprints to the tables of what drives a robot: lines, muscles, growth and the network."""

import math
from collections.abc import Sequence

import numpy as np

from voxelgait.physics.control.network import Brain
from voxelgait.physics.frame import Array
from voxelgait.physics.records import fill
from voxelgait.physics.voxel.engine import muscles, thinking
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.control import LEVELS, LINE, LINE_STATE, Control
from voxelgait.physics.voxel.engine.muscles import UNLIMITED, Growth, Muscles
from voxelgait.physics.voxel.engine.program import Program, Team
from voxelgait.physics.voxel.engine.sensors import Readings
from voxelgait.physics.voxel.engine.thinking import Mind
from voxelgait.physics.voxel.engine.topology import Topology

_LEAST_QUEUE, _MOST_QUEUE = 4, 10_000
_NO_POINTS = np.zeros((0, 2))
_UNTOLD = np.array([(0, 0, math.nan, math.nan, math.nan, 0, 0)], LINE_STATE)


def build_control(blueprints: Sequence[Blueprint], topology: Topology) -> Control:
    shape = topology.worlds, len(blueprints[0].lines.names)
    lines, room = np.zeros(shape, LINE), _LEAST_QUEUE
    points: list[tuple[float, float | None]] = []
    for world, blueprint in enumerate(blueprints):
        scene = blueprint.scene
        for index, (key, _) in enumerate(blueprint.lines.names):
            timeline = scene.gait.channels[key].timeline
            span = (len(points), len(points) + len(timeline)) if timeline else (0, 0)
            lines[world, index] = *_line(blueprint, index), *span
            points += timeline
        if scene.network.neurons:  # it may change its mind at every update
            room = max(
                room,
                min(int(lines["delay"].max(initial=0) / scene.network.interval) + _LEAST_QUEUE, _MOST_QUEUE),
            )
    return Control(
        lines=lines,
        points=np.array(points, "f8") if points else _NO_POINTS,
        states=_UNTOLD.repeat(lines.size).reshape(shape),
        queues=np.zeros((*shape, room, 2)),
        openings=np.zeros((*shape, 2)),
        levels=topology.registers(LEVELS, shape[1]),
    )


def _line(blueprint: Blueprint, index: int) -> tuple[float, ...]:
    """A LINE, up to its timeline."""
    scene, (key, module) = blueprint.scene, blueprint.lines.names[index]
    channel = scene.gait.channels[key]
    angle = 2 * math.pi * channel.phase
    wave = channel.phase, math.cos(angle), math.sin(angle), channel.duty, channel.amplitude, channel.offset
    if channel.shape != "valve":
        return *wave, *[0] * 8, False
    air = scene.modules[module].response(scene.pneumatics) if module else scene.pneumatics
    rates = (-math.expm1(-blueprint.tick / lag) for lag in (air.fill_time, air.empty_time))
    fed = blueprint.lines.of_voxel == index
    if scene.solid:  # the air in its cavities is counted with them
        fed &= blueprint.mechanics.each("expansion") != 0
    volume = np.count_nonzero(fed) * blueprint.edge**3
    pressures = air.inflate_pressure, air.vacuum_pressure
    return *wave, air.delay, *rates, *pressures, air.inflate_gain, air.vacuum_gain, volume, True


def build_muscles(blueprints: Sequence[Blueprint], topology: Topology) -> Muscles:
    features = blueprints[0].features
    own = Muscles(
        sticks_at_limits=features.size_sticks_at_limits,
        limits=topology.registers(muscles.LIMITS),
        fibres=topology.table(muscles.FIBRES),
        directions=topology.table(muscles.DIRECTIONS, features.directional),
        wires=topology.runs(topology.by_place(blueprints[0].lines.of_voxel[:, None]), of_registers=True),
    )
    own.fibres.level.fill(UNLIMITED)
    for world, blueprint in enumerate(blueprints):
        voxels, quirks = blueprint.scene.voxels, blueprint.scene.quirks
        limits = (
            quirks.min_size,
            quirks.max_size or UNLIMITED,
            0 if quirks.negative_levels_only else UNLIMITED,
        )
        topology.lanes_of(own.limits.array, world)[:] = limits
        angle = 2 * np.pi * voxels.layer("phase", 0)
        gain = blueprint.mechanics.common("expansion")
        if "amplitude" in voxels.layers and not features.grows:
            gain *= voxels.layer("amplitude", 1)
        topology.fill(
            own.fibres, world, {"phase_cos": np.cos(angle), "phase_sin": np.sin(angle), "gain": gain}
        )
        if features.directional:
            topology.put(own.directions.factor, world, blueprint.mechanics.each("expansion_axes").T)
    return own


def build_growth(blueprints: Sequence[Blueprint], topology: Topology) -> Growth:
    growth = Growth(voxels=topology.table(muscles.GROWTH), ages=topology.registers(muscles.AGES))
    growth.voxels.born_size[:] = growth.voxels.grown_size[:] = 1
    for world, blueprint in enumerate(blueprints):
        layer, timing, quirks = (
            blueprint.scene.voxels.layer,
            blueprint.scene.development,
            blueprint.scene.quirks,
        )
        size, gain, phase = layer("initial_size", 1), layer("amplitude", 1), layer("phase", 0)
        values = {
            "born_size": size,
            "grown_size": layer("final_size", size),
            "start": layer("growth_start", timing.start),
            "rate": 1 / np.maximum(layer("growth_time", timing.time), blueprint.tick),
            "born_gain": gain,
            "grown_gain": layer("final_amplitude", gain),
            "phase_drift": layer("final_phase", phase) - phase,
        }
        topology.fill(growth.voxels, world, values)
        if quirks.small_voxels_weaken and quirks.max_size and quirks.max_size > 1:
            topology.lanes_of(growth.ages.weakening, world)[:] = 1 / (quirks.max_size - 1)
    return growth


def starting_activations(blueprints: Sequence[Blueprint], topology: Topology) -> Array:
    values = np.zeros((topology.worlds, len(blueprints[0].scene.network.neurons)))
    values[: len(blueprints)] = [Brain(blueprint.scene.network).values for blueprint in blueprints]
    return values


def build_mind(
    blueprints: Sequence[Blueprint], alone: Team, sensing: Program, readings: Readings, values: Array
) -> Mind:
    """`sensing` puts the sensor neurons' signals into `readings`, in their order."""
    worlds, first = len(values), blueprints[0]
    thoughts, neurons = np.zeros(worlds, thinking.THOUGHT), np.zeros(values.shape, thinking.NEURON)
    synapses = np.zeros((worlds, len(first.scene.network.synapses)), thinking.SYNAPSE)
    motors, played = np.full((worlds, len(first.lines.names)), -1), list[float]()
    for world, blueprint in enumerate(blueprints):
        network = blueprint.scene.network
        thoughts[world]["interval"] = network.interval
        places = {key: index for index, key in enumerate(network.neurons)}
        for record, neuron in zip(neurons[world], network.neurons.values(), strict=True):
            numbers = {
                name: value for name, value in vars(neuron).items() if name in (thinking.NEURON.names or ())
            }
            fill(record, **numbers | {"type": thinking.TYPES.index(neuron.type)})
            if neuron.type == "function" and neuron.values:
                fill(record, first=len(played), last=len(played) + len(neuron.values))
                played += neuron.values
        for column, key in enumerate(network.sensors()):
            neurons[world, places[key]]["column"] = column
        for index, own in enumerate(network.synapses.values()):
            change = 0 if own.end_weight is None else own.end_weight - own.weight
            synapses[world, index] = (
                own.weight,
                change,
                own.start_time,
                own.end_time,
                places[own.source],
                places[own.target],
            )
        for key, motor in network.motors().items():
            motors[world, blueprint.lines.of_channel(motor.actuator)] = places[key]
    return Mind(
        alone=alone,
        sensing=sensing,
        readings=readings,
        thoughts=thoughts,
        neurons=neurons,
        synapses=synapses,
        played=np.array(played, float),
        motors=motors,
        values=values,
    )
