"""The scene of rigid robots."""

import math
import re
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from voxelgait.physics.control.network import Network
from voxelgait.physics.model import Key, Vector, next_number, parameter
from voxelgait.physics.rigid.parts import (
    Body,
    Fixed,
    Hinge,
    Joint,
    ProprioceptiveSensor,
    Push,
    Sensor,
    Slider,
    Solver,
    Thruster,
    World,
)
from voxelgait.physics.scene import Scatter, Scene, Signal

MAX_PARTS = 2000
BODY_SIGNAL = re.compile(r"body\.([a-z0-9_-]+)\.(x|y|z|heading)")


class RigidScene(Scene):
    """Rigid bodies, joints, sensors and a neural network. Bodies that joints connect make one robot."""

    behaviour = "voxelgait.physics.rigid.behaviour:RigidBehaviour"

    kind: Literal["rigid"] = parameter("rigid", hidden=True)
    duration: float = parameter(50.0, "s", "How long a run lasts unless told otherwise.", gt=0, le=1e7)
    bodies: dict[Key, Body] = parameter({}, help="Boxes, spheres, cylinders, capsules.", max_length=MAX_PARTS)
    joints: dict[Key, Joint] = parameter({}, help="Hinges, sliders and fixed joints.", max_length=MAX_PARTS)
    thrusters: dict[Key, Thruster] = parameter({}, help="Jets on bodies.", max_length=MAX_PARTS)
    sensors: dict[Key, Sensor] = parameter({}, help="Each adds a signal.", max_length=MAX_PARTS)
    network: Network = parameter(Network(), help="What drives the joints and thrusters.")
    pushes: dict[Key, Push] = parameter({}, help="Forces from outside, at set times.")
    world: World = parameter(World(), help="Gravity, floor and collisions.")
    follow: Key | None = parameter(
        None, help="x, y, z and the camera follow this body's robot. None: all bodies.", refers_to="bodies"
    )
    solver: Solver = parameter(Solver(), help="Time step and contacts.", advanced=True)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for path, named in self._references():
            table, _, key = named.partition(".")
            if key not in getattr(self, table):
                raise ValueError(f"{path} names {named}, which the scene lacks")
        if shared := self.joints.keys() & self.thrusters.keys():
            raise ValueError(f"'{min(shared)}' is both a joint and a thruster; a motor neuron needs one")
        return self

    def _references(self) -> list[tuple[str, str]]:
        """The path of everything that depends on a body or a joint, with the path of that."""
        found = [
            (f"joints.{key}", f"bodies.{end}")
            for key, joint in self.joints.items()
            for end in (joint.first, joint.second)
            if end
        ]
        for table in ("thrusters", "sensors", "pushes"):
            for key, part in getattr(self, table).items():
                on_joint = isinstance(part, ProprioceptiveSensor)
                found.append(
                    (f"{table}.{key}", f"joints.{part.joint}" if on_joint else f"bodies.{part.body}")
                )
        return found + [("follow", f"bodies.{self.follow}")] * bool(self.follow)

    def join(self, first: str, second: str, sort: Literal["hinge", "slider", "fixed"] = "hinge") -> Self:
        """With a joint where two bodies are nearest. A hinge bends in the plane that they lie in."""
        a, b = self.get(f"bodies.{first}"), self.get(f"bodies.{second}")
        near_a, near_b = np.array(a.position), np.array(b.position)
        for _ in range(50):  # projecting to and fro converges, because both are convex
            near_b = _nearest_on_core(b, near_a)
            near_a = _nearest_on_core(a, near_b)
        anchor, along = (near_a + near_b) / 2, np.subtract(b.position, a.position)
        bends = np.cross(a.position - anchor, b.position - anchor), np.cross((0, 0, 1), along), (1, 0, 0)
        joint: Joint = Fixed(first=first, second=second)
        if sort == "hinge":
            joint = Hinge(first=first, second=second, anchor=_tidy(anchor), axis=_first_direction(*bends))
        elif sort == "slider":
            joint = Slider(first=first, second=second, axis=_first_direction(along, (0, 0, 1)))
        return self.replace({f"joints.{next_number(self.joints | self.thrusters, sort)}": joint})

    def remove(self, path: str) -> Self:
        """Also removes the joints, sensors, neurons and synapses that depended on it."""
        self.get(path)
        table, _, key = path.rpartition(".")
        if table == "network.neurons":
            return self.replace({"network": self.network.without([key])})
        if table not in ("bodies", "joints", "thrusters", "sensors"):
            return super().remove(path)
        gone = {path}
        for user, named in self._references():  # joints come before their sensors
            if named in gone:
                gone.add(user)
        changes: dict[str, Any] = {"follow": None} if "follow" in gone else {}
        for table in ("bodies", "joints", "thrusters", "sensors", "pushes"):
            changes[table] = {k: part for k, part in self.get(table).items() if f"{table}.{k}" not in gone}
        scene = self.replace(changes)
        read = {neuron.signal for neuron in self.network.sensors().values()}
        lost = {name for name in read if self.signal(name) and not scene.signal(name)}
        idle = self.actuators().keys() - scene.actuators().keys()
        return scene.replace({"network": self.network.without(signals=lost, actuators=idle)})

    def actuators(self) -> dict[str, str]:
        """What a motor neuron can drive: keys, with labels."""
        joints = {key: f"{j.type.capitalize()} {key}" for key, j in self.joints.items() if j.type != "fixed"}
        return joints | {key: f"Thruster {key}" for key in self.thrusters}

    def robots(self) -> list[list[str]]:
        """The keys of the bodies, in the groups that joints connect."""
        group = {key: [key] for key in self.bodies}
        for joint in self.joints.values():
            if joint.first and joint.second and group[joint.first] is not group[joint.second]:
                merged = group[joint.first] + group[joint.second]
                group.update(dict.fromkeys(merged, merged))
        return list({id(keys): keys for keys in group.values()}.values())

    def followed(self) -> list[str]:
        """The bodies whose centre of mass the signals x, y and z report."""
        return next((keys for keys in self.robots() if self.follow in keys), list(self.bodies))

    def sensor_signals(self, key: str) -> dict[str, Signal]:
        """One for each channel of a sensor, in Pyrosim's order."""
        sensor = self.sensors[key]
        owner = sensor.joint if isinstance(sensor, ProprioceptiveSensor) else sensor.body
        slides = isinstance(sensor, ProprioceptiveSensor) and self.joints[owner].type == "slider"
        return {
            f"sensor.{key}{ending}": Signal("m" if slides else signal.unit, signal.about.format(owner))
            for ending, signal in sensor.channels.items()
        }

    def signals(self) -> dict[str, Signal]:
        signals = super().signals() | {
            "heading": Signal("rad", "How far the followed or heaviest body has turned left"),
            "tilt": Signal("rad", "How far the followed or heaviest body leans from its start"),
        }
        for key in self.sensors:
            signals |= self.sensor_signals(key)
        for key, joint in self.joints.items():
            if joint.type != "fixed":
                unit, what = ("rad", "Angle") if joint.type == "hinge" else ("m", "Travel")
                signals[f"joint.{key}"] = Signal(unit, f"{what} of the {joint.type} {key}")
        return signals | self.network.signals()

    def signal(self, name: str) -> Signal | None:
        """Also body.KEY.x, .y, .z and .heading."""
        if (found := BODY_SIGNAL.fullmatch(name)) and found[1] in self.bodies:
            if found[2] == "heading":
                return Signal("rad", f"How far {found[1]} has turned left, from −π to π")
            return Signal("m", f"Displacement of {found[1]} along {found[2]}")
        return super().signal(name)

    def summary(self) -> str:
        bodies, joints = len(self.bodies), len(self.joints)
        return f"{bodies} {'body' if bodies == 1 else 'bodies'}, {joints} joint{'' if joints == 1 else 's'}"

    def facts(self) -> dict[str, Any]:
        counts = {table: len(self.get(table)) for table in ("bodies", "joints", "sensors")}
        return counts | {"neurons": len(self.network.neurons), "synapses": len(self.network.synapses)}

    def search_space(self) -> dict[str, tuple[float, float]]:
        return self.network.search_space()

    def scatter(self) -> list[Scatter]:
        return [Scatter("friction", ("world.friction",))] if self.world.friction else []

    def with_half_step(self) -> Self:
        return self.replace({"solver.longest_step": self.network.interval / self.substeps() / 2})

    def substeps(self) -> int:
        """Physics steps to one update of the network."""
        return max(1, math.ceil(self.network.interval / self.solver.longest_step - 1e-9))


def _nearest_on_core(body: Body, point: np.ndarray) -> np.ndarray:
    """On a box, or on the centre line of anything round."""
    half = body.half_size() if body.type == "box" else np.array([0, 0, getattr(body, "length", 0) / 2])
    rotation = body.rotation()
    return body.position + rotation @ np.clip(rotation.T @ (point - body.position), -half, half)


def _first_direction(*candidates: Any) -> Vector:
    return next(_tidy(c / np.linalg.norm(c)) for c in map(np.array, candidates) if np.linalg.norm(c) > 1e-6)


def _tidy(vector: np.ndarray) -> Vector:
    return Vector(*(vector.round(6) + 0.0).tolist())
