"""Where a cable robot can hold its platform still."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.physics import rotations
from voxelgait.physics.arguments import finite_array, number
from voxelgait.physics.cable import statics
from voxelgait.physics.cable.kinematics import balance, carrying, inverse_geometry
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.surface import surface_net
from voxelgait.physics.frame import Array

SAMPLES, FEWEST_SAMPLES, MOST_SAMPLES = 16_384, 256, 10_000_000
MAX_TILT = math.radians(45)
_AT_ONCE = 2048  # points, between looks at whether the job is cancelled
_SCOUTING_SAMPLES = 2048
# Multiples of these, modulo 1, fill a cube evenly: the powers of the root of x⁴ = x + 1.
_STRIDES = 1.2207440846057596 ** -np.arange(1.0, 4)


@dataclass(frozen=True, eq=False)
class Workspace:
    """The places of the platform's centre at which allowed tensions hold it still. Lengths are in metres."""

    scene: CableScene
    orientation: Array  # roll, pitch and yaw
    hanging: bool  # the platform may turn away from that orientation
    max_tilt: float  # rad, by this much
    lowest: float  # nothing below this height counts
    samples: int
    progress: Progress

    @property
    def volume(self) -> float:
        """In m³."""
        low, high = self._box
        return float(np.prod(high - low) * len(self.points) / self.samples)

    @cached_property
    def points(self) -> Array:
        """(n, 3), spread evenly through it."""
        return self._found_in(*self._box, self.samples)

    @property
    def bounds(self) -> Array | None:
        """The lowest and the highest corner of a box around `points`; None if there are none."""
        return np.array([self.points.min(0), self.points.max(0)]) if len(self.points) else None

    def summary(self) -> str:
        """Its volume, and what that holds for."""
        assert self.scene.platform
        control = self.scene.control
        how = (
            f"tilting by up to {math.degrees(self.max_tilt):.0f}°"
            if self.hanging
            else "at a fixed orientation"
        )
        return (
            f"The workspace is {self.volume:.3g} m³, for {self.scene.platform.mass:g} kg {how}, "
            f"with tensions from {control.min_tension:g} to {control.max_tension:g} N."
        )

    def notes(self) -> list[str]:
        """What would mislead a reader of the volume."""
        scene, notes = self.scene, []
        if not self.hanging and statics.is_under_constrained(scene):
            notes.append("These cables cannot set the platform's orientation. Let it hang and tilt.")
        if not scene.control.feed_forward:
            notes.append("Near its edge the winches give these tensions only with control.feed_forward on.")
        if (pull := scene.winch.max_torque / scene.winch.drum_radius) < scene.control.max_tension:
            notes.append(f"The winches pull at most {pull:.4g} N, which is less than control.max_tension.")
        return notes

    def contains(self, points: ArrayLike) -> Array:
        """For one point or rows of points, whether each lies inside."""
        return ~np.isnan(self.orientations(points)[..., 0])

    def orientations(self, points: ArrayLike) -> Array:
        """The roll, pitch and yaw in which the platform is held at each point; NaN outside."""
        given = finite_array(points)
        if given is None or given.shape[-1:] != (3,):
            raise SceneError("A point is three finite numbers: x, y and z in metres.")
        rows = given.reshape(-1, 3)
        angles = np.empty_like(rows)
        for first in range(0, len(rows), _AT_ONCE):
            self.progress.check()
            angles[first : first + _AT_ONCE] = self._held(rows[first : first + _AT_ONCE])
        return angles.reshape(given.shape)

    def surface(self, cells: int = 20) -> tuple[Array, Array]:
        """Its boundary as vertices and quadrilaterals, from a grid of about cells³."""
        return surface_net(self.contains, *self._box, cells)

    def _held(self, points: Array) -> Array:
        scene, load = self.scene, statics.resting_load(self.scene)
        assert scene.platform
        poses = np.hstack([points, np.tile(self.orientation, (len(points), 1))])
        if self.hanging:
            poses, _, held = statics.hang(scene, poses, load)
            held &= statics.turn_between(poses[:, 3:], self.orientation) <= self.max_tilt
        else:
            held = balance(scene, poses, np.tile(load, (len(points), 1)))[1]
        if scene.world.floor and not statics.is_point_mass(scene):
            upward = rotations.matrices(rotations.quaternions(poses[:, 3:]))[:, 2]
            held &= points[:, 2] >= abs(upward) @ scene.platform.size / 2
        return np.where((held & (points[:, 2] >= self.lowest))[:, None], poses[:, 3:], np.nan)

    @cached_property
    def _box(self) -> tuple[Array, Array]:
        """Around all that the cables can reach, drawn in to what a first look finds there."""
        scene, carries = self.scene, carrying(self.scene)
        exits = np.array([cable.exit for cable in scene.cables.values()])[carries]
        arms = inverse_geometry(scene, np.append(np.zeros(3), self.orientation)).anchors[carries]
        play = 2 * max(cable.pulley_radius for cable in scene.cables.values())
        if self.hanging:
            play += np.linalg.norm(arms, axis=1).max() * 2 * math.sin(self.max_tilt / 2)
        low, high = (exits - arms).min(0) - play, (exits - arms).max(0) + play
        low[2], high[2] = self.lowest, max(high[2], self.lowest)
        load = statics.resting_load(scene)
        if load[2] > 0:  # a sideways force blows the platform out from under the exits
            drift = -load[:2] / load[2] * (high[2] - low[2])
            low[:2] += np.minimum(drift, 0)
            high[:2] += np.maximum(drift, 0)
        found = self._found_in(low, high, _SCOUTING_SAMPLES)
        if not len(found):
            return low, high
        margin = 2 * (high - low) / _SCOUTING_SAMPLES ** (1 / 3)
        return np.maximum(found.min(0) - margin, low), np.minimum(found.max(0) + margin, high)

    def _found_in(self, low: Array, high: Array, samples: int) -> Array:
        points = low + (high - low) * ((0.5 + np.arange(samples)[:, None] * _STRIDES) % 1)
        return points[self.contains(points)]


def find_workspace(
    scene: CableScene,
    *,
    payload: float = 0.0,
    orientation: ArrayLike | None = None,
    hanging: bool | None = None,
    max_tilt: float = MAX_TILT,
    lowest: float | None = None,
    samples: int = SAMPLES,
    progress: Progress | None = None,
) -> Workspace:
    """See CableScene.workspace. Nothing is computed until it is asked for."""
    if not (scene.platform and carrying(scene).any()):
        raise SceneError("A workspace needs a platform, and cables that end on it.")
    for key, cable in scene.cables.items():
        if cable.ends_on == "platform" and not cable.winch:
            raise SceneError(
                f"Cable {key} has no winch. A workspace needs one for each cable on the platform."
            )
    path = Path(scene)
    angles = path.poses[0, 3:] if orientation is None else finite_array(orientation)
    if angles is None or angles.shape != (3,):
        raise SceneError("The orientation is three finite angles: roll, pitch and yaw.")
    if (load := number(payload)) is None or load < 0:
        raise SceneError(f"The payload is a mass of 0 kg or more, not {payload!r:.60}.")
    if (tilt := number(max_tilt)) is None or not 0 < tilt <= math.pi:
        raise SceneError("The largest tilt must be above 0 and at most half a turn.")
    if not isinstance(samples, int | np.integer) or not FEWEST_SAMPLES <= samples <= MOST_SAMPLES:
        raise SceneError(f"There can be {FEWEST_SAMPLES} to {MOST_SAMPLES:,} samples, not {samples!r:.60}.")
    if lowest is None:
        heights = [0, *path.poses[:, 2], *(cable.exit.z for cable in scene.cables.values())]
        lowest = 0.0 if scene.world.floor else min(heights)
    if (bottom := number(lowest)) is None:
        raise SceneError(f"The lowest height is a finite number of metres, not {lowest!r:.60}.")
    return Workspace(
        scene.replace({"platform.mass": scene.platform.mass + load}),
        angles,
        statics.is_under_constrained(scene) if hanging is None else hanging,
        tilt,
        bottom,
        samples,
        progress or Progress(),
    )
