"""The platform's target as a function of time. A pose is x, y, z, roll, pitch and yaw."""

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.cable.parts import Waypoint
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array

_REST_TO_REST = np.array([0, 0, 0, 10, -15, 6.0])  # starts and ends without speed or acceleration
_SAMPLES_PER_LEG, _MOST_SAMPLES = 64, 4000


class Path:
    """A polynomial for each leg. Before the first waypoint and after the last, the target stands still."""

    def __init__(self, scene: CableScene) -> None:
        self.keys = sorted(scene.waypoints, key=lambda key: scene.waypoints[key].time)
        points = [scene.waypoints[key] for key in self.keys] or [Waypoint()]
        self.times = np.array([point.time for point in points])
        self.poses = np.array([(*point.position, *point.rotation) for point in points], float)
        # (leg, power of the time since its start, coordinate); the last leg lasts for ever
        self.coefficients = np.zeros((len(points), 6, 6))
        spans = np.diff(self.times)
        if len(points) > 2 and scene.blend == "spline" and spans.all():
            from scipy.interpolate import CubicSpline

            spline = CubicSpline(self.times, self.poses, bc_type="clamped")
            self.coefficients[:-1, :4] = spline.c[::-1].swapaxes(0, 1)
        else:
            blend = _REST_TO_REST / np.maximum(spans, 1e-9)[:, None] ** np.arange(6)
            self.coefficients[:-1] = blend[:, :, None] * np.diff(self.poses, axis=0)[:, None]
        self.coefficients[:, 0] = self.poses

    def at(self, times: ArrayLike, derivative: int = 0) -> Array:
        """Poses, or their rates or accelerations."""
        wanted = np.asarray(times, float)
        legs = np.maximum(np.searchsorted(self.times, wanted, "right") - 1, 0)
        since = np.maximum(wanted - self.times[legs], 0)
        coefficients = np.polynomial.polynomial.polyder(self.coefficients[legs], derivative, axis=-2)
        values = (coefficients * since[..., None, None] ** np.arange(6 - derivative)[:, None]).sum(-2)
        return values * (wanted >= self.times[0])[..., None] if derivative else values

    def sample_times(self) -> Array:
        """Every waypoint's time, and enough between them to draw and check the path."""
        legs = len(self.times) - 1
        per_leg = min(_SAMPLES_PER_LEG, max(_MOST_SAMPLES // max(legs, 1), 1))
        return np.interp(np.arange(legs * per_leg + 1) / per_leg, np.arange(legs + 1), self.times)
