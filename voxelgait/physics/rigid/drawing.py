"""Pictures of rigid robots, and what their pick ids stand for."""

from typing import Any, NamedTuple

import numpy as np

from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Legend, Lines, Part, Shapes, Spheres
from voxelgait.physics.model import Vector, rgba
from voxelgait.physics.rigid.parts import ProprioceptiveSensor, RaySensor, unit
from voxelgait.physics.rigid.scene import RigidScene
from voxelgait.physics.scene import Signal

FIELDS = {"contact": Signal("", "Contact"), "speed": Signal("m/s", "Speed"), "mass": Signal("kg", "Mass")}
COLOURS = {
    "hinge": "#e4572e",
    "slider": "#3bb273",
    "fixed": "#6b7280",
    "thruster": "#f28f3b",
    "ray": "#d1495b",
}
GLOW = "#ffe06655"


class Pose(NamedTuple):
    """What a picture needs to know of a moment."""

    positions: Array  # (bodies, 3)
    rotations: Array  # (bodies, 3, 3)
    time: float = 0.0
    ranges: dict[str, float] | None = None  # of the rays; None at rest
    thrusts: dict[str, float] | None = None  # as parts of each thruster's greatest force
    values: Array | None = None  # of the field
    forces: Lines | None = None


def pick_paths(scene: RigidScene) -> list[str]:
    """A pick id is an index into this list."""
    return [
        f"{table}.{key}" for table in ("bodies", "joints", "thrusters", "sensors") for key in scene.get(table)
    ]


def part(scene: RigidScene, pick_id: int) -> Part | None:
    paths = pick_paths(scene)
    if not 0 <= pick_id < len(paths):
        return None
    table, _, key = paths[pick_id].partition(".")
    sort = getattr(scene.get(paths[pick_id]), "type", "thruster").capitalize()
    if table == "sensors":
        return Part(f"{sort} sensor {key}", paths[pick_id], tuple(scene.sensor_signals(key)))
    if table == "bodies":
        own = [
            k for k, s in scene.sensors.items() if not isinstance(s, ProprioceptiveSensor) and s.body == key
        ]
        signals = [name for k in own for name in scene.sensor_signals(k)] + [f"body.{key}.{a}" for a in "xyz"]
    else:
        signals = [f"joint.{key}"] * (sort in ("Hinge", "Slider"))
        signals += [f"neuron.{k}" for k, motor in scene.network.motors().items() if motor.actuator == key]
    return Part(f"{sort} {key}", paths[pick_id], tuple(signals))


class Picture:
    """Draws one scene in any pose."""

    def __init__(self, scene: RigidScene) -> None:
        self._scene = scene
        bodies = list(scene.bodies.values())
        self._rows = {key: row for row, key in enumerate(scene.bodies)}
        self._ids = {path: index for index, path in enumerate(pick_paths(scene))}
        self._types = np.array([body.type for body in bodies], str)
        self._halves = np.array([body.half_size() for body in bodies]).reshape(-1, 3)
        self._colours = _colours([body.colour for body in bodies])
        self._lights = np.array([body.light for body in bodies], bool)
        self.rest = Pose(
            np.array([body.position for body in bodies], float).reshape(-1, 3),
            np.array([body.rotation() for body in bodies]).reshape(-1, 3, 3),
        )
        self.masses = np.array([body.mass for body in bodies])
        self._weights = self.masses * np.isin(list(scene.bodies), scene.followed())
        self._weights /= self._weights.sum() or 1

    def centre(self, positions: Array) -> Array:
        """Of the mass of the followed bodies."""
        return self._weights @ positions

    def at_rest(self, field: str = "") -> Frame:
        return self.frame(self.rest._replace(values=np.zeros(len(self.masses))), field)

    def frame(self, pose: Pose, field: str = "") -> Frame:
        signal = FIELDS.get(field)
        values = None if signal is None else self.masses if field == "mass" else pose.values
        size = 2 * np.median(self._halves.max(1)) if len(self._halves) else 0.3
        categories = ("Free", "Touching") if field == "contact" else ()
        return Frame(
            tuple(s for s in (*self._bodies(pose, values), *self._markers(pose)) if len(s.colours)),
            time=pose.time,
            focus=Vector(*self.centre(pose.positions).tolist()),
            floor=self._scene.world.floor,
            spacing=float(10 ** np.floor(np.log10(size))),
            legend=Legend(signal.about, signal.unit, categories=categories) if signal else None,
            forces=pose.forces,
        )

    def _bodies(self, pose: Pose, values: Array | None) -> list[Shapes]:
        def of(sort: str) -> tuple[Array, dict[str, Any]]:
            rows = np.flatnonzero(self._types == sort).astype(np.int32)
            shown = None if values is None else values[rows]
            return rows, {"colours": self._colours[rows], "ids": rows, "values": shown}

        centres, halves = pose.positions, self._halves
        rows, look = of("box")
        shapes: list[Shapes] = [
            Boxes(centres=centres[rows], sizes=2 * halves[rows], rotations=pose.rotations[rows], **look)
        ]
        rows, look = of("sphere")
        shapes.append(Spheres(centres=centres[rows], radii=halves[rows, 0], **look))
        for sort, rounded in (("cylinder", False), ("capsule", True)):
            rows, look = of(sort)
            radii = halves[rows, 0]
            reach = pose.rotations[rows, :, 2] * (halves[rows, 2] - rounded * radii)[:, None]
            ends = {"starts": centres[rows] - reach, "ends": centres[rows] + reach}
            shapes.append(Cylinders(radii=radii, rounded=rounded, **ends, **look))
        glow = 1.2 * np.linalg.norm(halves[self._lights], axis=1)
        return [
            *shapes,
            Spheres(centres=centres[self._lights], radii=glow, colours=_colours([GLOW] * len(glow))),
        ]

    def _markers(self, pose: Pose) -> list[Shapes]:
        """Joints, rays and thrusters. The other sensors have no place of their own."""
        turns = pose.rotations @ self.rest.rotations.transpose(0, 2, 1)

        def carried(row: int, point: Vector | Array) -> Array:
            return pose.positions[row] + turns[row] @ (point - self.rest.positions[row])

        rods: list[tuple[str, Array, Array, float]] = []
        sorts: list[str] = []
        for key, joint in self._scene.joints.items():
            rows = [self._rows[end] for end in (joint.first, joint.second) if end]
            girth = self._halves[rows].min()
            if joint.type == "hinge":
                middle, reach = (
                    carried(rows[0], joint.anchor),
                    turns[rows[0]] @ unit(joint.axis) * 1.6 * girth,
                )
                rods.append((f"joints.{key}", middle - reach, middle + reach, 0.45 * girth))
            else:
                start, end = pose.positions[rows[0]], pose.positions[rows[-1]]
                if len(rows) == 1:  # held by the world: show a rail, or a post
                    axis = unit(joint.axis) if joint.type == "slider" else np.array([0, 0, 1])
                    reach = axis * (self._halves[rows].max() + girth)
                    start, end = self.rest.positions[rows[0]] - reach, self.rest.positions[rows[0]] + reach
                rods.append((f"joints.{key}", start, end, 0.3 * girth))
            sorts.append(joint.type)
        for key, thruster in self._scene.thrusters.items():
            row = self._rows[thruster.body]
            thrust = 0.3 if pose.thrusts is None else pose.thrusts.get(key, 0.0)
            exhaust = unit(thruster.exhaust) * (-1 if thrust < 0 else 1)
            depth = 1 / np.max(np.abs(exhaust @ self.rest.rotations[row]) / self._halves[row])
            girth, start = self._halves[row].min(), pose.positions[row]
            end = start + turns[row] @ exhaust * (depth + girth * (0.2 + 4 * abs(thrust)))
            rods.append((f"thrusters.{key}", start, end, 0.5 * girth))
            sorts.append("thruster")
        for key, ray in self._scene.sensors.items():
            if isinstance(ray, RaySensor):
                row = self._rows[ray.body]
                length = (
                    min(ray.reach, 4 * self._halves[row].max()) if pose.ranges is None else pose.ranges[key]
                )
                start, girth = carried(row, ray.origin), self._halves[row].min()
                rods.append(
                    (f"sensors.{key}", start, start + turns[row] @ unit(ray.direction) * length, girth / 12)
                )
                sorts.append("ray")
        if not rods:
            return []
        paths, starts, ends, radii = zip(*rods, strict=True)
        return [
            Cylinders(
                starts=np.array(starts),
                ends=np.array(ends),
                radii=np.array(radii),
                colours=_colours([COLOURS[sort] for sort in sorts]),
                ids=np.array([self._ids[path] for path in paths], np.int32),
                marker=True,
            )
        ]


def arrows(starts: Array, ends: Array) -> Lines:
    return Lines(starts=starts, ends=ends, colours=_colours([COLOURS["hinge"]] * len(starts)), arrows=True)


def _colours(colours: list[str]) -> Array:
    return np.array([rgba(colour) for colour in colours], np.uint8).reshape(-1, 4)
