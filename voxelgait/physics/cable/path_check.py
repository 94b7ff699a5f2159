"""Whether the cables can carry the platform along its path, at the path's speed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics import rotations
from voxelgait.physics.cable import statics
from voxelgait.physics.cable.kinematics import balance, carrying, distribute_tensions, inverse_geometry
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array

_SAMPLES_PER_LEG, MOST_SAMPLES = 24, 600
_INSTANT = 1e-4  # s, for finite differences
_LONGEST_CABLE = 1e9  # m; a mistyped exponent must not overflow the solver
_LEEWAY = 0.01  # of a tension limit, which the feed-forward aims at exactly


@dataclass(frozen=True, eq=False)
class Demand:
    """What a path asks of the robot at n moments, and how the robot answers."""

    scene: CableScene
    times: Array
    poses: Array  # (n, 6)
    inertial: Array  # (n, 6) the force and moment that accelerate the platform
    reeling: Array  # (n, cables) m/s² at which each winch takes in cable

    @classmethod
    def along(cls, scene: CableScene, path: Path, times: Array) -> Self:
        assert scene.platform
        poses, rates, accelerations = (path.at(times, order) for order in range(3))
        moments = np.array([-_INSTANT, 0, _INSTANT])[:, None, None]
        near = poses + moments * rates + moments**2 / 2 * accelerations
        before, turn, after = rotations.matrices(rotations.quaternions(near[..., 3:]))
        # Newton's law for each bit of a rigid body, summed: the moment is the skew part of R'' S Rᵀ.
        second_moments = sum(scene.platform.moments) / 2 - np.array(scene.platform.moments)
        swirl = (before - 2 * turn + after) / _INSTANT**2 * second_moments
        moment = np.cross(turn, swirl, axis=1).sum(2)
        inertial = np.hstack([scene.platform.mass * accelerations[:, :3], moment])
        reeling = -np.diff(inverse_geometry(scene, near).lengths, 2, axis=0)[0] / _INSTANT**2
        return cls(scene, times, poses, inertial, reeling * carrying(scene))

    def slowed(self, factors: ArrayLike) -> Self:
        """With each moment passed so many times more slowly. Infinity is rest."""
        share = np.reshape(factors, (-1, 1)) ** -2.0
        return replace(self, inertial=self.inertial * share, reeling=self.reeling * share)

    @cached_property
    def settled(self) -> statics.Settled:
        """Where the platform is under the scene's control, and the tensions then, vibration aside."""
        assert self.scene.platform
        planned = np.zeros_like(self.reeling)
        if self.scene.control.feed_forward:
            accelerations = self.inertial[:, :3] / self.scene.platform.mass
            planned = distribute_tensions(self.scene, self.poses, accelerations)[0]
        return statics.settle(self.scene, self.poses, self._loads, planned)

    @cached_property
    def carried(self) -> Array:
        """Whether allowed tensions can carry the platform. One that is under-constrained tilts as it must."""
        if statics.is_under_constrained(self.scene):
            return self.within_limits
        return balance(self.scene, self.poses, self._loads)[1]

    @cached_property
    def within_limits(self) -> Array:
        """Whether the tensions that the scene's control gives are allowed."""
        control, tensions = self.scene.control, self.settled.tensions[:, carrying(self.scene)]
        taut = tensions > (1 - _LEEWAY) * control.min_tension
        return self.settled.found & (taut & (tensions <= (1 + _LEEWAY) * control.max_tension)).all(1)

    @cached_property
    def torques(self) -> Array:
        """(n, cables) that the motors must give."""
        winch = self.scene.winch
        return winch.drum_radius * self.settled.tensions + winch.inertia * self.reeling / winch.drum_radius

    @property
    def driven(self) -> Array:
        """Whether the motors are strong enough."""
        return abs(self.torques).max(1) <= self.scene.winch.max_torque

    @property
    def met(self) -> Array:
        return self.carried & self.within_limits & self.driven

    @property
    def _loads(self) -> Array:
        return statics.resting_load(self.scene) + self.inertial


class PathCheck(NamedTuple):
    """Each list holds waypoints' keys in the order of their times. A leg goes by the waypoint it ends at."""

    unreachable: list[str]  # waypoints at which the platform cannot rest
    blocked: list[str]  # legs between reachable waypoints that pass a place where it cannot
    too_fast: list[str]  # legs whose accelerations need tensions or torques beyond the limits
    badly_shared: list[str]  # allowed tensions exist, but the control does not give them
    tilt: float = 0.0  # rad, the most that the platform turns from its target
    offset: float = 0.0  # m, the furthest that it hangs from its target

    @property
    def ok(self) -> bool:
        return not (self.unreachable or self.blocked or self.too_fast or self.badly_shared)


def checked_times(path: Path) -> Array:
    """Every waypoint and moments between. Of a long path, the sharpest moment in each short stretch."""
    legs = len(path.times) - 1
    per_leg = int(np.clip(MOST_SAMPLES // max(legs, 1), 5, _SAMPLES_PER_LEG))
    times = np.interp(np.arange(legs * per_leg + 1) / per_leg, np.arange(legs + 1), path.times)
    if legs:  # a spline brakes hardest just before it ends
        times = np.insert(times, -1, np.nextafter(times[-1], 0))
    if len(times) <= 2 * MOST_SAMPLES:
        return times
    sharpness = np.linalg.norm(path.at(times, 2), axis=1)
    stretches = np.array_split(np.arange(len(times)), MOST_SAMPLES)
    return times[[rows[sharpness[rows].argmax()] for rows in stretches]]


def legs_of(path: Path, times: Array) -> Array:
    """The row of the waypoint that each moment is at, or leads to."""
    return np.searchsorted(path.times, times)


_latest: list[
    tuple[CableScene, PathCheck]
] = []  # the view, the table and the remarks all ask about one scene


def check_path(scene: CableScene) -> PathCheck:
    for known, check in _latest:
        if known is scene:
            return check
    check = _check(scene, Path(scene))
    _latest[:] = [(scene, check)]
    return check


def _check(scene: CableScene, path: Path) -> PathCheck:
    driven = any(cable.driven for cable in scene.cables.values())
    if not (scene.platform and scene.waypoints and driven and np.diff(path.times).all()):
        return PathCheck([], [], [], [])
    absurd = ~(inverse_geometry(scene, path.poses).lengths.max(1) < _LONGEST_CABLE)
    if absurd.any():
        return PathCheck([path.keys[row] for row in np.flatnonzero(absurd)], [], [], [])
    moving = Demand.along(scene, path, checked_times(path))
    resting, legs = moving.slowed(np.inf), legs_of(path, moving.times)

    def keys(faulty: Array) -> list[str]:
        return [path.keys[row] for row in np.unique(legs[faulty])]

    held = resting.carried & resting.driven
    unreachable = ~held & (moving.times == path.times[legs])
    explained = np.isin(legs, legs[unreachable]) | np.isin(legs - 1, legs[unreachable])
    blocked = ~held & ~explained
    explained |= np.isin(legs, legs[blocked])
    too_fast = ~explained & (
        ~(moving.carried & moving.driven) | resting.within_limits & ~moving.within_limits
    )
    poses, targets = resting.settled.poses[resting.met], resting.poses[resting.met]
    return PathCheck(
        keys(unreachable),
        keys(blocked),
        keys(too_fast),
        keys(~explained & ~resting.within_limits),
        float(statics.turn_between(poses[:, 3:], targets[:, 3:]).max(initial=0)),
        float(np.linalg.norm(poses[:, :3] - targets[:, :3], axis=1).max(initial=0)),
    )
