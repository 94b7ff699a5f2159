"""From the names of signals to the sensors that read them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from voxelgait.physics.control.network import SIGNAL_PREFIX
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.engine import contact_sensors, joints, sensors
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.probes import BEND, PROBE, RANGE, SHIFT, Probes, read_probes
from voxelgait.physics.voxel.engine.program import Call
from voxelgait.physics.voxel.engine.referee import Aim, read_goal
from voxelgait.physics.voxel.engine.sensors import END_OF_JOINT, NO_ORIGIN, Readings, Sensors, Source
from voxelgait.physics.voxel.engine.step import Parts
from voxelgait.physics.voxel.engine.survey import Survey
from voxelgait.physics.voxel.engine.tables import Table
from voxelgait.physics.voxel.engine.topology import Topology
from voxelgait.physics.voxel.signal_names import CORNER_SIGNAL, VOXEL_SIGNAL
from voxelgait.physics.voxel.surface import CORNERS
from voxelgait.physics.voxel.task import GOAL_SIGNALS, TALLIES
from voxelgait.physics.voxel.voxels import DIRECTIONS
from voxelgait.physics.voxel.world import FACES, PointProbe, RangeSensor

Span = tuple[int, int]  # of the members
_EVERY_ROW = slice(None)


class Wiring:
    """The stages that read the same signals from every world, into `readings`."""

    def __init__(
        self,
        blueprints: Sequence[Blueprint],
        topology: Topology,
        parts: Parts,
        survey: Callable[[], Survey],
        names: Sequence[str],
    ) -> None:
        """Signals that others are worked out from take further columns, after those that are named."""
        self._topology, self._parts, self._survey = topology, parts, survey
        self._sensors: dict[tuple[Any, ...], list[tuple[float, ...]]] = defaultdict(list)
        self._probes: list[tuple[Any, ...]] = []
        self._spans: dict[Hashable, Span] = {}
        self._members, self._weights = [np.zeros(0, np.int32)], [np.zeros(0)]
        self._surveyed, self._aim_from = False, _aim_from(blueprints[0], names)
        self._names = names = [*names, *(name for name in self._aim_from if name not in names)]
        due = (np.arange(topology.worlds) < len(blueprints)).astype(np.int64)
        self.readings = Readings(due=due, values=np.zeros((topology.worlds, len(names))))
        for self._world, self._blueprint in enumerate(blueprints):
            for self._column, name in enumerate(names):
                self._wire(name)

    def calls(self) -> list[Call]:
        parts, readings = self._parts, self.readings
        members, weights = np.concatenate(self._members, dtype=np.int32), np.concatenate(self._weights)
        calls: list[Call] = [(sensors.clear_readings, readings)]
        if self._surveyed:
            calls += parts.surveying(self._survey())
        elif (sensors.read_attitudes, None) in self._sensors:
            calls += parts.orienting()
        for (stage, source), listed in self._sensors.items():
            own = Sensors(
                readings=readings, sensors=np.array(listed, sensors.SENSOR), members=members, weights=weights
            )
            if stage is sensors.read_lines:
                calls.append((stage, parts.model, parts.state, parts.control, own))
            elif stage is sensors.read_cavities:
                calls.append((stage, parts.air, own))
            elif stage is joints.read_joints:
                calls += parts.weighing()
                calls.append((stage, parts.joints, own))
            elif stage is contact_sensors.read_contacts:
                calls += [(stage, parts.model, parts.contacts, own)] if parts.contacts else []
            elif stage is sensors.read_attitudes:
                calls.append((stage, parts.model, parts.state, own))
            else:
                rows = getattr(parts, source) if isinstance(source, str) else source.array
                calls.append((stage, parts.state, own, Source(rows=rows)))
        if self._probes:
            listed_probes = np.array(self._probes, PROBE)
            surface = self._topology.places[np.flatnonzero((self._blueprint.mechanics.bonded < 0).any(1))]
            probes = Probes(readings=readings, probes=listed_probes, surface=surface, survey=self._survey())
            calls.append((read_probes, parts.model, parts.state, probes, parts.obstacles, parts.ground))
        if self._aim_from:
            given = np.array([self._names.index(name) for name in self._aim_from])
            found = np.array([[*GOAL_SIGNALS, name].index(name) for name in self._names])
            calls.append((read_goal, Aim(readings=readings, offsets=parts.goals, given=given, found=found)))
        return calls

    def _wire(self, name: str) -> None:
        scene = self._blueprint.scene
        if name in scene.probes:
            self._probe(scene.probes[name])
        elif found := VOXEL_SIGNAL.fullmatch(name):
            *cell, quantity = found.groups()
            self._of_voxel(scene.voxels.find([int(number) for number in cell]), quantity)
        elif found := CORNER_SIGNAL.fullmatch(name):
            self._of_corner(np.array(found.groups()[:3], int), found[4])
        else:
            self._wire_by_name(name)

    def _wire_by_name(self, name: str) -> None:
        blueprint, scene = self._blueprint, self._blueprint.scene
        match name.split("."):
            case ["body", key, quantity]:
                self._of_body(scene.voxels.body.keys.index(key), quantity)
            case ["module", key, axis]:
                self._shift(self._by_mass(("module", key), scene.voxels.module.mask(key)), axis)
            case ["contact", key, quantity]:
                body, part = scene.voxels.body.keys.index(key), contact_sensors.PARTS.index(quantity)
                self._add(contact_sensors.read_contacts, None, part, body, factor=blueprint.force_unit)
            case ["probe", key, quantity]:
                self._probe(scene.probes[key], quantity)
            case ["region", key, axis]:
                rows = blueprint.mechanics.regions[key]
                self._shift(
                    self._over_nodes(("region", key), rows, 1 / len(rows) if len(rows) else 0),
                    axis,
                    empty=not len(rows),
                )
            case ["reaction", key, axis]:
                held, _ = blueprint.mechanics.nodes.weights(blueprint.mechanics.regions[key], 1)
                span = self._span(("reaction", key), held, 1)
                self._sum(self._parts.state.holds, "reaction", "xyz".index(axis), span, blueprint.force_unit)
            case ["cavity", key, quantity]:
                index = [chamber.key for chamber in blueprint.chambers].index(key)
                part = sensors.VOLUME if quantity == "volume" else sensors.PRESSURE
                self._add(sensors.read_cavities, None, part=part, index=index)
            case ["pressure", channel] if channel in (
                fed := [own.cavity.channel for own in blueprint.chambers]
            ):
                self._add(sensors.read_cavities, None, part=sensors.PRESSURE, index=fed.index(channel))
            case ["level" | "pressure" as sort, channel]:
                part = sensors.LEVEL if sort == "level" else sensors.PRESSURE
                self._add(sensors.read_lines, None, part=part, index=blueprint.lines.of_channel(channel)[0])
            case ["air"]:
                for index in range(len(blueprint.lines.names)):
                    self._add(sensors.read_lines, None, part=sensors.AIR, index=index)
                for index in range(len(blueprint.chambers)):
                    self._add(sensors.read_cavities, None, part=sensors.AIR, index=index)
            case ["neuron", _]:
                place = list(scene.network.neurons).index(name.removeprefix(SIGNAL_PREFIX))
                self._of_world("activations", place)
            case _ if name in TALLIES:
                self._of_world("tallies", list(TALLIES).index(name))
            case ["goal", _]:
                pass  # read_goal works it out from other signals
            case ["joints" | "pieces" | "pull"] if self._parts.joints:
                part = {"joints": joints.CLOSED, "pieces": joints.PIECES, "pull": joints.TENSION}[name]
                self._add(
                    joints.read_joints, None, part, factor=blueprint.force_unit if name == "pull" else 1
                )
            case ["joints" | "pieces"]:
                pass  # there are no modules
            case ["pull"]:
                self._pull()
            case ["kinetic_energy" | "elastic_energy"]:
                span, joule = self._span("all", _EVERY_ROW, 1), blueprint.force_unit * blueprint.edge
                self._sum(self._surveyed_table(), name.removesuffix("_energy"), 0, span, joule)
            case ["potential_energy"]:
                weight = blueprint.mechanics.mass.sum() * scene.world.gravity
                for axis, upward in zip("xyz", blueprint.up, strict=True):
                    self._shift(self._by_mass("mass", _EVERY_ROW), axis, weight * upward)
            case _:
                self._of_body(0, name)

    def _of_world(self, array: str, column: int) -> None:
        """From one of the parts that has a row for each world."""
        span = self._listed(np.array([column]), np.ones(1))
        self._add(sensors.read_sums, array, part=NO_ORIGIN, index=self._world, span=span)

    def _of_body(self, body: int, quantity: str) -> None:
        if quantity in ("heading", "tilt"):
            return self._add(sensors.read_attitudes, None, part=quantity == "tilt", index=body)
        span = self._by_mass(body, self._blueprint.scene.voxels.body.codes == body)
        if len(quantity) == 1:
            return self._shift(span, quantity)
        speed = self._blueprint.edge / self._blueprint.tick
        return self._sum(self._parts.state.nodes, "velocity", "xyz".index(quantity[1]), span, speed)

    def _of_voxel(self, rows: Array, quantity: str) -> None:
        if quantity in "xyz":
            return self._shift(self._over_nodes(("centre", int(rows[0])), rows, 1), quantity)
        span = self._span(("voxel", int(rows[0])), rows, 1)
        unit = self._blueprint.force_unit / self._blueprint.edge**2 if quantity == "stress" else 1
        return self._sum(self._surveyed_table(), quantity, 0, span, unit)

    def _of_corner(self, corner: Array, axis: str) -> None:
        """Where bodies meet, it is the first one's."""
        rows, nodes = self._blueprint.scene.voxels.find(corner - CORNERS), self._blueprint.mechanics.nodes
        found = nodes.of_voxels[rows, np.arange(8)][rows >= 0]
        node = int(found[nodes.groups[found].argmin()])
        self._shift(self._span(("corner", node), np.array([node]), 1), axis)

    def _probe(self, probe: PointProbe | RangeSensor, quantity: str = "outward") -> None:
        edge, self._surveyed = self._blueprint.edge, True
        cell, face = (probe.cell, probe.face) if probe.type == "point" else (probe.rides_on, probe.facing)
        way = DIRECTIONS[FACES.index(face)]
        place = -1 if cell is None else self._topology.places[self._blueprint.scene.voxels.find(cell)[0]]
        mount = self._world, self._column, place, FACES.index(face)
        if probe.type == "point":
            along = np.eye(3)["xyz".index(quantity)] if quantity in "xyz" else way
            reads = BEND if quantity == "bend" else SHIFT
            self._probes.append((edge, 0, 0, *mount, reads, np.add(probe.cell, 0.5 + way / 2), along))
        else:
            beam = probe.beam_angle, probe.max_range / edge
            self._probes.append((edge, *beam, *mount, RANGE, np.divide(probe.position, edge), way))

    def _pull(self) -> None:
        """Sums the tension in the bonds between each pair of modules."""
        modules, ahead = self._blueprint.scene.voxels.module, self._blueprint.mechanics.bonded[:, 1::2]
        codes = np.where(modules.mask(""), -1, modules.codes.astype(int))
        near, axis = np.nonzero(ahead >= 0)
        low, high = np.sort([codes[near], codes[ahead[near, axis]]], axis=0)
        crossing = np.flatnonzero((low >= 0) & (low != high))
        joints = (low * len(modules.keys) + high)[crossing]
        order = np.argsort(joints, kind="stable")
        ends = np.flatnonzero(np.diff(joints[order], append=-1)) + 1
        entries = self._topology.entries_of(self._world, near[crossing[order]])
        span = self._listed(np.insert(entries, ends, END_OF_JOINT), np.insert(axis[crossing[order]], ends, 0))
        table = self._surveyed_table()
        index, factor = table.layout.first("tension"), self._blueprint.force_unit
        self._add(sensors.read_largest_sums, table, index=index, span=span, factor=factor)

    def _shift(self, span: Span, axis: str, factor: float = 1.0, empty: bool = False) -> None:
        """The weights must add up to 1."""
        factor, part = np.nan if empty else factor * self._blueprint.edge, "xyz".index(axis)
        self._sum(self._parts.state.nodes, "shift", part, span, factor, origin=part)

    def _sum(
        self, table: Table, name: str, row: int, span: Span, factor: float, origin: int = NO_ORIGIN
    ) -> None:
        self._add(
            sensors.read_sums,
            table,
            part=origin,
            index=table.layout.first(name) + row,
            span=span,
            factor=factor,
        )

    def _add(
        self,
        stage: Any,
        source: Table | str | None,
        part: int = 0,
        index: int = 0,
        span: Span = (0, 0),
        factor: float = 1.0,
    ) -> None:
        self._sensors[stage, source].append((factor, self._world, self._column, part, index, *span))

    def _surveyed_table(self) -> Table:
        self._surveyed = True
        return self._survey().voxels

    def _by_mass(self, name: Hashable, rows: Array | slice) -> Span:
        mass = self._blueprint.mechanics.mass[rows]
        return self._over_nodes(name, rows, mass / mass.sum())

    def _over_nodes(self, name: Hashable, rows: Array | slice, weights: Array | float) -> Span:
        """For voxels' centres, which in a solid lie between its nodes."""
        if (self._world, name) in self._spans:
            return self._spans[self._world, name]
        return self._span(name, *self._blueprint.mechanics.nodes.weights(rows, weights))

    def _span(self, name: Hashable, rows: Array | slice, weights: Array | float) -> Span:
        """Sensors of one group of voxels share its list."""
        if (self._world, name) not in self._spans:
            entries = self._topology.entries_of(self._world, rows)
            self._spans[self._world, name] = self._listed(entries, np.full(len(entries), weights, float))
        return self._spans[self._world, name]

    def _listed(self, members: Array, weights: Array) -> Span:
        first = sum(map(len, self._members))
        self._members.append(members)
        self._weights.append(weights)
        return first, first + len(members)


def _aim_from(blueprint: Blueprint, names: Sequence[str]) -> list[str]:
    """What the goal's signals follow from, if any is among the names."""
    goal = blueprint.scene.task and blueprint.scene.task.goal
    if not goal or GOAL_SIGNALS.keys().isdisjoint(names):
        return []
    return ["x", "y", "z", "heading", *(f"body.{goal.body}.{axis}" for axis in "xyz" if goal.body)]
