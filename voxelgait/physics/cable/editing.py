"""Edits that a cable robot's editor and scripts share. Each returns a new scene."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics import rotations
from voxelgait.physics.cable.kinematics import inverse_geometry
from voxelgait.physics.cable.parts import Cable, Rope, Waypoint
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector, next_number

Point = Sequence[float] | Array
LEG_TIME = 5.0  # s, to a waypoint added at the end


def add_cable(scene: CableScene, exit: Point, anchor: Point | None = None) -> tuple[CableScene, str]:
    """Between two points in space. By default it goes to the platform's nearest corner, or hangs free."""
    key, ropes = next_number(scene.cables), scene.ropes or {"steel": Rope()}
    if scene.platform:
        half = np.array(scene.platform.size) / 2
        end = np.copysign(half, _on_platform(scene, exit)) if anchor is None else _on_platform(scene, anchor)
        ends_on = "platform"
    else:
        end = np.subtract(exit, (0, 0, 1)) if anchor is None else np.array(anchor)
        ends_on = "nothing" if anchor is None else "frame"
    cable = Cable(exit=_vector(exit), anchor=_vector(end), ends_on=ends_on, rope=next(iter(ropes)))
    return scene.replace({"ropes": ropes, f"cables.{key}": cable}), key


def add_waypoint(scene: CableScene, point: Point) -> tuple[CableScene, str]:
    """At the end of the path. The run is made longer if need be."""
    key, path = next_number(scene.waypoints), Path(scene)
    time = float(path.times[-1]) + LEG_TIME if scene.waypoints else 0.0
    added = Waypoint(time=time, position=_vector(point), rotation=_vector(path.poses[-1, 3:]))
    return scene.replace({f"waypoints.{key}": added, "duration": max(scene.duration, time + 1)}), key


def with_waypoints(scene: CableScene, waypoints: Mapping[str, Waypoint]) -> CableScene:
    """With a new path, such as one read from a table, and a run that lasts until just after its end."""
    times = [point.time for point in waypoints.values()] or [0.0]
    changes = {"waypoints": dict(waypoints), "duration": max(times) + 1, "settling": min(times)}
    return scene.replace(
        changes | {"blend": "spline" if len(times) > 2 and np.median(np.diff(times)) < 1 else "stop"}
    )


def position(scene: CableScene, path: str) -> Vector:
    """In space, at the start: of `platform`, `waypoints.KEY`, `cables.KEY.exit` or `cables.KEY.anchor`."""
    pose = Path(scene).poses[0]
    match path.split("."):
        case ["platform"]:
            return _vector(pose[:3])
        case ["waypoints", _]:
            return scene.get(path).position
        case ["cables", _, "exit"]:
            return scene.get(path)
        case ["cables", key, "anchor"] if key in scene.cables:
            return _vector(inverse_geometry(scene, pose).anchors[list(scene.cables).index(key)])
    raise SceneError(f"'{path}' is not a point of the scene.")


def moved(scene: CableScene, path: str, to: Point) -> CableScene:
    """With one of the points that position() knows at another place in space."""
    position(scene, path)
    if path == "platform":
        if not scene.waypoints:
            return add_waypoint(scene, to)[0]
        path = f"waypoints.{Path(scene).keys[0]}"
    if path.startswith("waypoints."):
        path += ".position"
    elif path.endswith(".anchor") and scene.get(path.removesuffix(".anchor")).ends_on == "platform":
        to = _on_platform(scene, to)
    return scene.replace({path: _vector(to)})


def _on_platform(scene: CableScene, point: Point) -> Array:
    pose = Path(scene).poses[0]
    return (np.array(point) - pose[:3]) @ rotations.matrices(rotations.quaternions(pose[3:]))


def _vector(point: Point) -> Vector:
    return Vector(*(round(float(value), 9) + 0.0 for value in point))
