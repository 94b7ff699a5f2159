"""The inverse models, which take every cable as straight, and the tensions that hold a pose."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics import rotations
from voxelgait.physics.cable.least_squares import bounded_least_squares
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array

UP = np.array([0.0, 0.0, 1.0])


class Geometry(NamedTuple):
    """Of each cable, at one pose or many."""

    anchors: Array  # (..., cables, 3) in space
    departures: Array  # (..., cables, 3) where it leaves its pulley
    lengths: Array  # (..., cables) from the exit, around the pulley, to the anchor
    wraps: Array  # (..., cables) the part of that on the pulley
    # (..., cables, 6) the force and moment on the platform for 1 N of tension. This is also the inverse
    # kinematic model: times the platform's velocity and spin, it is how fast each cable shortens.
    wrenches: Array


def inverse_geometry(scene: CableScene, poses: ArrayLike) -> Geometry:
    """The cables at poses of the platform: x, y, z, roll, pitch, yaw."""
    pose, cables = np.asarray(poses, float), list(scene.cables.values())
    exits, points = np.array([(c.exit, c.anchor) for c in cables], float).reshape(-1, 2, 3).swapaxes(0, 1)
    carried = carrying(scene)[:, None]
    radii = np.array([cable.pulley_radius for cable in cables])
    arms = points @ rotations.matrices(rotations.quaternions(pose[..., 3:])).swapaxes(-1, -2)
    anchors = np.where(carried, pose[..., None, :3] + arms, points)

    reach = anchors - exits
    outward = directions(reach * (1 - UP))
    across, rise = np.hypot(reach[..., 0], reach[..., 1]) - radii, reach[..., 2]
    straight = np.sqrt(np.maximum(across**2 + rise**2 - radii**2, 0))
    angles = np.pi / 2 + np.arctan2(-rise, across) + np.arctan2(radii, straight)
    angles = np.where(angles < 0, angles + 2 * np.pi, angles)
    around = outward * (1 - np.cos(angles))[..., None] + UP * np.sin(angles)[..., None]
    departures = exits + radii[:, None] * around
    pulls = directions(departures - anchors)
    wrenches = np.concatenate([pulls, np.cross(arms, pulls)], -1) * carried
    return Geometry(anchors, departures, straight + radii * angles, radii * angles, wrenches)


def carrying(scene: CableScene) -> Array:
    """Which cables end on the platform."""
    return np.array([cable.ends_on == "platform" for cable in scene.cables.values()], bool)


def per_force(scene: CableScene) -> Array:
    """Times a force and moment, it gives six forces: the moment as one at the platform's edge."""
    assert scene.platform
    anchors = np.array([cable.anchor for cable in scene.cables.values()])[carrying(scene)]
    return np.repeat([1, 1 / abs(anchors).max(initial=max(scene.platform.size) / 2)], 3)


def balance(scene: CableScene, poses: Array, loads: Array) -> tuple[Array, Array]:
    """The least allowed tensions that supply a force and moment at each of n poses, and whether they do.

    Where none do, they are those that come closest.
    """
    carries, scale = carrying(scene), per_force(scene)
    matrices = (inverse_geometry(scene, poses).wrenches[:, carries] * scale).swapaxes(1, 2)
    low, high = scene.control.min_tension, scene.control.max_tension
    wanting = loads * scale - low * matrices.sum(2)
    extra = bounded_least_squares(matrices, wanting, 0, high - low)
    unbalanced = np.linalg.norm((matrices @ extra[..., None])[..., 0] - wanting, axis=1)
    tensions = np.zeros((len(poses), len(carries)))
    tensions[:, carries] = low + extra
    return tensions, unbalanced <= 1e-4 * (np.linalg.norm(loads * scale, axis=1) + low) + 1e-9


def distribute_tensions(
    scene: CableScene, poses: Array, accelerations: ArrayLike = 0.0
) -> tuple[Array, Array]:
    """As balance(), for what the control knows: the platform's weight and its centre's `accelerations`."""
    assert scene.platform
    loads = np.zeros((len(poses), 6))
    loads[:, :3] = scene.platform.mass * (scene.world.gravity * UP + np.asarray(accelerations))
    return balance(scene, poses, loads)


def planned_tensions(scene: CableScene, path: Path) -> tuple[Array, Array]:
    """Times along the path, and the tensions that the feed-forward expects then; zeros without it."""
    if not (scene.control.feed_forward and scene.platform):
        return np.zeros(1), np.zeros((1, len(scene.cables)))
    times = path.sample_times()
    return times, distribute_tensions(scene, path.at(times), path.at(times, 2)[:, :3])[0]


def starting_lengths(scene: CableScene, path: Path) -> Array:
    """Unstretched. With the feed-forward, cables start at the tensions that it expects."""
    lengths = inverse_geometry(scene, path.poses[0]).lengths
    if scene.control.feed_forward and scene.platform:
        stiffness = [scene.ropes[cable.rope].axial_stiffness for cable in scene.cables.values()]
        lengths = lengths / (1 + distribute_tensions(scene, path.poses[:1])[0][0] / stiffness)
    return np.array([c.length or own for c, own in zip(scene.cables.values(), lengths, strict=True)], float)


def starting_shapes(scene: CableScene, path: Path) -> Array:
    """(cables, nodes, 3), from where each leaves its pulley to its anchor."""
    geometry = inverse_geometry(scene, path.poses[0])
    spans = starting_lengths(scene, path) - geometry.wraps
    cables = zip(geometry.departures, geometry.anchors, spans, strict=True)
    return np.array([_arc(*cable, scene.elements) for cable in cables]).reshape(-1, scene.elements + 1, 3)


def _arc(start: Array, end: Array, length: float, elements: int) -> Array:
    """Evenly spaced points: on the chord, or on an arc below it if there is length to spare."""
    chord, steps = end - start, np.linspace(-1, 1, elements + 1)[:, None]
    span = float(np.linalg.norm(chord))
    if length <= span * (1 + 1e-9) or elements == 1 or span == 0:
        return (start + end) / 2 + steps * chord / 2
    angles = np.linspace(np.pi, 1e-6, 2000)  # half of what the arc subtends
    spans = length * np.sin(angles) / (elements * np.sin(angles / elements))
    angle = np.sqrt(np.interp(span, spans, angles**2))
    down = chord * chord[2] / span**2 - UP
    down = directions(down) if np.linalg.norm(down) > 1e-6 else np.array([1.0, 0.0, 0.0])
    arc = np.sin(steps * angle) * chord + (np.cos(steps * angle) - np.cos(angle)) * span * down
    return (start + end) / 2 + arc / (2 * np.sin(angle))


def directions(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
