"""The scene of a muscular hydrostat."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import model_validator

from voxelgait.physics.control.gait import Gait
from voxelgait.physics.control.state_machine import StateMachine
from voxelgait.physics.hydrostat.parts import (
    Connective,
    Group,
    Link,
    Lumen,
    Muscle,
    Node,
    Object,
    Solver,
    Spring,
    Unit,
    World,
)
from voxelgait.physics.hydrostat.signals import OF_PART
from voxelgait.physics.model import Key, parameter
from voxelgait.physics.scene import Scatter, Scene, Signal

# The fields that may be left unset when what they name is removed.
_OPTIONAL_REFERENCES = ("group", "feels_with", "channel")


class HydrostatScene(Scene):
    """Muscle units, joined at their nodes by links and springs, with objects to act on."""

    behaviour = "voxelgait.physics.hydrostat.behaviour:HydrostatBehaviour"

    kind: Literal["hydrostat"] = parameter("hydrostat", hidden=True)
    materials: dict[Key, Muscle] = parameter({"muscle": Muscle()}, help="What units are made of.")
    connective: Connective = parameter(Connective(), help="What links and springs are made of.")
    groups: dict[Key, Group] = parameter({}, help="Units that take one command.")
    units: dict[Key, Unit] = parameter({}, help="The muscle units.", max_length=500)
    nodes: dict[Key, Node] = parameter(
        {}, help="Points on units and objects, and anchors.", max_length=20_000
    )
    links: dict[Key, Link] = parameter({}, help="Joints between nodes.", max_length=5000)
    springs: dict[Key, Spring] = parameter({}, help="Springs between nodes.", max_length=5000)
    lumens: dict[Key, Lumen] = parameter({}, help="Cavities that hold pressure.", max_length=50)
    objects: dict[Key, Object] = parameter({}, help="Boxes, spheres and cylinders.", max_length=100)
    controller: StateMachine = parameter(StateMachine(), help="States that command the groups.")
    gait: Gait = parameter(Gait(), help="Rhythms that groups can follow.")
    world: World = parameter(World(), help="Gravity, floor, and water or air.")
    solver: Solver = parameter(Solver(), help="Time step and contacts.", advanced=True)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for user, _, table, key in self._references():
            if key not in (self.gait.channels if table == "gait.channels" else getattr(self, table)):
                raise ValueError(f"{user} refers to '{key}', which is not among the {table}")
        return self

    def _references(self) -> Iterator[tuple[str, str, str, str]]:
        """Who refers, in which field, to which table and key."""
        for users in ("groups", "units", "nodes", "links", "springs"):
            for user, entry in getattr(self, users).items():
                for name, field in type(entry).model_fields.items():
                    table = (field.json_schema_extra or {}).get("refers_to")
                    if table and (key := getattr(entry, name)):
                        yield f"{users}.{user}", name, table, key
        for user, lumen in self.lumens.items():
            yield from ((f"lumens.{user}", "rings", "nodes", key) for ring in lumen.rings for key in ring)
            yield from ((f"lumens.{user}", "rim", "units", key) for key in lumen.rim)
        for user, state in self.controller.states.items():
            yield from ((f"controller.states.{user}", "commands", "groups", key) for key in state.commands)

    def remove(self, path: str) -> Self:
        """Also removes what cannot do without the entry, such as a unit's nodes and their links."""
        self.get(path)
        table, _, key = path.rpartition(".")
        if table == "controller.states":
            return self.replace({"controller": self.controller.without(state=key)})
        scene = (
            self.replace({"controller": self.controller.without(group=key)}) if table == "groups" else self
        )
        while user := next((r for r in scene._references() if r[2:] == (table, key)), None):
            if user[1] in _OPTIONAL_REFERENCES:
                scene = scene.replace({f"{user[0]}.{user[1]}": None})
            else:
                scene = scene.remove(user[0])
        return Scene.remove(scene, path)

    def scaled(self, factor: float) -> "HydrostatScene":
        """Larger or smaller about the origin, with the same densities, stresses and pace."""
        return self._behaviour().scaled(factor)

    def with_preset(self, preset: str) -> "HydrostatScene":
        """Made of `muscle` and collagen, or of `polymer` actuators and rubber."""
        return self._behaviour().with_preset(preset)

    def load_key(self) -> str | None:
        """The object that `lift` follows: the first that is free."""
        return next((key for key, body in self.objects.items() if not body.fixed), None)

    def signals(self) -> dict[str, Signal]:
        signals = super().signals()
        if load := self.load_key():
            signals["lift"] = Signal("m", f"How far {self.objects[load].name or load} has risen")
        for key in self.lumens:
            signals[f"suction.{key}"] = Signal("Pa", f"Ambient pressure less that in {key}")
            signals[f"volume.{key}"] = Signal("m³", f"Volume of {key}")
            signals[f"sealed.{key}"] = Signal("", f"1 while {key} is sealed")
        if self.controller.states:
            signals["state"] = Signal("", "The controller's state, counted from 1")
        signals["strain"] = Signal("", "The largest strain of any unit, in either direction")
        signals["speed"] = Signal("m/s", "Speed of the fastest unit")
        for key in self.groups:
            signals[f"level.{key}"] = Signal("", f"Mean command to {key}")
            signals[f"strain.{key}"] = Signal("", f"Strain of {key}, its units laid end to end")
        return signals

    def signal(self, name: str) -> Signal | None:
        sort, key, quantity = [*name.split(".", 2), "", ""][:3]
        signal = OF_PART.get(sort, {}).get(quantity)
        if signal is None or key not in getattr(self, f"{sort}s"):
            return super().signal(name)
        return Signal(signal.unit, f"{signal.about} ({sort} {key})")

    def pick_id(self, path: str) -> int:
        """Of a unit, object, node, link or spring."""
        return self._behaviour().pick_id(path)

    def summary(self) -> str:
        return f"{len(self.units)} unit{'' if len(self.units) == 1 else 's'}"

    def facts(self) -> dict[str, Any]:
        return {table: len(getattr(self, table)) for table in ("units", "nodes", "links", "springs")}

    def cycle(self) -> float | None:
        return self.gait.period if self.gait.channels else None

    def search_space(self) -> dict[str, tuple[float, float]]:
        """The gait, if there is one, or else the level of every command."""
        return self.gait.search_space() or {
            f"controller.states.{key}.commands.{group}.level": (-1.0, 1.0)
            for key, state in self.controller.states.items()
            for group in state.commands
        }

    def even_wave(self, backwards: bool = False) -> dict[str, float]:
        return self.gait.even_wave(self.search_space(), backwards)

    def scatter(self) -> list[Scatter]:
        floor = [Scatter("friction", ("world.friction",))] if self.world.friction else []
        return self.gait.scatter() + floor

    def in_force(self, path: str) -> Any:
        """A spring without a stiffness or damping of its own has the connective tissue's."""
        value = self.get(path)
        if value is None and path.startswith("springs."):
            return getattr(self.connective, path.rpartition(".")[2], None)
        return value

    def time_step(self) -> float:
        return self.solver.time_step

    def with_time_step(self, step: float) -> Self:
        return self.replace({"solver.time_step": step})
