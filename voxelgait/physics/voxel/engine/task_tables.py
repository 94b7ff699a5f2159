"""From blueprints to the tables of brains and tasks, and from a seed to a world's start."""

import math
from collections.abc import Sequence

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.actuators import Actuators
from voxelgait.physics.voxel.engine import nerves, referee, reflexes
from voxelgait.physics.voxel.engine.agent import POSE
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.data import NODES, State
from voxelgait.physics.voxel.engine.nerves import Nerves
from voxelgait.physics.voxel.engine.program import Program, Team
from voxelgait.physics.voxel.engine.referee import Referee
from voxelgait.physics.voxel.engine.reflexes import Reflexes
from voxelgait.physics.voxel.engine.sensors import Readings
from voxelgait.physics.voxel.engine.thinking import THOUGHT
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import Draw, Task


def control_shape(scene: VoxelScene) -> tuple[object, ...]:
    """What the brains and the tasks of worlds in one engine must have in common."""
    brain, task = scene.brain, scene.task
    return (
        brain and (brain.messages, brain.hidden, tuple(own.signal for own in brain.signals.values())),
        brain and Actuators(scene).of_voxel.tobytes(),
        brain and tuple(scene.gait.channels),
        task and (*judged_signals(task), len(task.reward), len(task.limits), len(task.mark)),
        task and task.goal and (task.goal.body,),
    )


def build_nerves(blueprints: Sequence[Blueprint], topology: Topology) -> Nerves:
    first = Actuators(blueprints[0].scene)
    valves = {key: first.muscles + number for number, key in enumerate(first.valves)}
    own = Nerves(
        muscles=first.muscles,
        of_place=topology.by_place(first.of_voxel),
        of_line=np.array([valves.get(key, -1) for key, _ in blueprints[0].lines.names], np.int32),
        beats=topology.registers(nerves.BEATS),
        feelings=topology.table(nerves.FEELINGS),
        drive=topology.table(nerves.DRIVE),
        response=topology.table(nerves.RESPONSE),
    )
    own.beats.ticks[:] = 1
    for world, blueprint in enumerate(blueprints):
        found, beat = Actuators(blueprint.scene), nerves.BEAT * blueprint.scene.gait.period
        topology.lanes_of(own.beats.ticks, world)[:] = beat / blueprint.tick
        topology.fill(own.response, world, {name: getattr(found, name) for name in nerves.RESPONSE.rows})
    return own


def build_reflexes(
    blueprints: Sequence[Blueprint], topology: Topology, alone: Team, sensing: Program, readings: Readings
) -> Reflexes:
    """`sensing` puts the brain's signals into `readings`, in their order, and renews the feelings."""
    first = blueprints[0].scene.brain
    assert first
    own = Reflexes(
        messages=first.messages,
        hidden=first.hidden,
        alone=alone,
        sensing=sensing,
        readings=readings,
        scales=np.zeros((topology.worlds, len(first.signals))),
        thoughts=np.zeros(topology.worlds, THOUGHT),
        weights=topology.registers(reflexes.NUMBERS, first.size),
        pulse=topology.registers(reflexes.PULSE),
        sites=topology.table(reflexes.SITES),
        heard=topology.table(reflexes.MESSAGES),
        spoken=topology.table(reflexes.MESSAGES),
        neurons=topology.registers(reflexes.NUMBERS, first.inputs + first.hidden),
    )
    voxels = blueprints[0].scene.voxels
    robot = voxels.body.mask("")
    low, high = voxels.cells[robot].min(0), voxels.cells[robot].max(0)
    place = ((2 * voxels.cells - low - high) / np.maximum(high - low, 1)).T
    weights = own.weights.value[: first.size * topology.lanes].reshape(first.size, -1)
    for world, blueprint in enumerate(blueprints):
        brain, angle = blueprint.scene.brain, 2 * np.pi * Actuators(blueprint.scene).phase
        assert brain
        own.scales[world] = [reading.scale for reading in brain.signals.values()]
        own.thoughts[world]["interval"] = blueprint.scene.gait.period / brain.updates
        topology.lanes_of(weights, world)[:] = brain.weights
        site = {"phase_cos": np.cos(angle), "phase_sin": np.sin(angle), "place": place, "thinks": robot}
        topology.fill(own.sites, world, site)
    return own


def judged_signals(task: Task) -> list[str]:
    """What the referee reads, for itself and for a learning agent."""
    return list(dict.fromkeys([*POSE, *(signal for signal, _ in task.needed_signals())]))


def empty_tallies(blueprints: Sequence[Blueprint], topology: Topology) -> Array:
    task = blueprints[0].scene.task
    tallies = np.zeros((topology.worlds, referee.FIRST_TERM + 2 * len(task.reward if task else ())))
    tallies[len(blueprints) :, referee.OVER] = True
    return tallies


def build_referee(
    blueprints: Sequence[Blueprint], alone: Team, sensing: Program, readings: Readings, tallies: Array
) -> Referee:
    """`sensing` puts the judged_signals into `readings`."""
    rules, terms, ranges = [], [], []
    for blueprint in [*blueprints, *[blueprints[0]] * (len(tallies) - len(blueprints))]:
        task = blueprint.scene.task
        assert task
        column = judged_signals(task).index
        rules.append(
            (task.interval, blueprint.scene.duration, task.penalty, task.ends_at_mark, len(task.limits))
        )
        for term in task.reward.values():
            terms.append((term.weight, column(term.signal), referee.COUNTS.index(term.counts)))
        for own in [*task.limits.values(), *task.mark.values()]:
            least, most = (-math.inf if own.least is None else own.least), own.most
            ranges.append((least, math.inf if most is None else most, column(own.signal)))
    return Referee(
        alone=alone,
        sensing=sensing,
        readings=readings,
        rules=np.array(rules, referee.RULES),
        terms=np.array(terms, referee.TERM).reshape(len(tallies), len(terms) // len(tallies)),
        ranges=np.array(ranges, referee.RANGE).reshape(len(tallies), len(ranges) // len(tallies)),
        tallies=tallies,
    )


def centre_at_rest(blueprint: Blueprint) -> Array:
    """The robot's centre of mass, in voxels."""
    voxels = blueprint.scene.voxels
    mass = blueprint.mechanics.mass * voxels.body.mask("")
    return np.asarray(mass @ voxels.cells / mass.sum() + 0.5)


def goal_offsets(blueprints: Sequence[Blueprint], topology: Topology) -> Array:
    offsets = np.zeros((topology.worlds, 3))
    for world, blueprint in enumerate(blueprints):
        if goal := blueprint.scene.task and blueprint.scene.task.goal:
            offsets[world] = goal.at - centre_at_rest(blueprint) * blueprint.edge
    return offsets


class Placer:
    """Moves a world's robot from rest to where a seed starts it, as far as its holds allow."""

    def __init__(self, blueprint: Blueprint, topology: Topology) -> None:
        robot = blueprint.scene.voxels.body.mask("")
        held: Array = np.any(blueprint.mechanics.fixed[robot], axis=0)
        self._per_metre = ~held[:3] / blueprint.edge
        self._turns = not held[[0, 1, 5]].any()
        nodes = blueprint.mechanics.nodes
        places = topology.places[np.unique(nodes.of_voxels[robot])]
        self._entries = places * topology.worlds
        # Rows of the nodes' table, as sums of these parts: 1, the arm along x, and the arm along y.
        arms = topology.cells[places] + nodes.offset - centre_at_rest(blueprint)
        self._parts = np.array([np.ones(len(places)), arms[:, 0], arms[:, 1]])
        self._rows = np.r_[NODES.rows["shift"], NODES.rows["turn"]][:, None]

    def place(self, state: State, world: int, draw: Draw) -> None:
        (x, y, z), turn = draw.shift * self._per_metre, draw.turn * self._turns
        cosine, sine = math.cos(turn) - 1, math.sin(turn)
        shift = (x, cosine, -sine), (y, sine, cosine), (z, 0, 0)
        quaternion = (0, 0, 0), (0, 0, 0), (math.sin(turn / 2), 0, 0), (math.cos(turn / 2), 0, 0)
        state.nodes.array[self._rows, self._entries + world] = np.dot([*shift, *quaternion], self._parts)
