"""Vectors and rotations for kernels. Both are tuples, which live in registers and need no allocation."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # x, y, z, w
Axes = tuple[Vec, Vec, Vec]


@inlined
def vec(values: Array) -> Vec:
    return values[0], values[1], values[2]


@inlined
def quat(values: Array) -> Quat:
    return values[0], values[1], values[2], values[3]


@inlined
def put(target: Array, a: Vec) -> None:
    target[0], target[1], target[2] = a


@inlined
def put_quat(target: Array, q: Quat) -> None:
    target[0], target[1], target[2], target[3] = q


@inlined
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vec, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def along(a: Vec, direction: Vec, distance: float) -> Vec:
    return a[0] + direction[0] * distance, a[1] + direction[1] * distance, a[2] + direction[2] * distance


@inlined
def times(a: Vec, b: Vec) -> Vec:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def over(a: Vec, b: Vec) -> Vec:
    return a[0] / b[0], a[1] / b[1], a[2] / b[2]


@inlined
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@inlined
def unit(a: Vec) -> Vec:
    """Upward, for a vector of no length."""
    length = norm(a)
    return scale(a, 1 / length) if length > 0 else (0.0, 0.0, 1.0)


@inlined
def square_to(a: Vec) -> Vec:
    """Some unit vector at right angles to a unit vector."""
    return unit((-a[1], a[0], 0.0) if abs(a[2]) < 0.7 else (0.0, -a[2], a[1]))


@inlined
def rotate(q: Quat, a: Vec) -> Vec:
    axis = q[0], q[1], q[2]
    twice = scale(cross(axis, a), 2.0)
    return add(along(a, twice, q[3]), cross(axis, twice))


@inlined
def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@inlined
def compose(p: Quat, q: Quat) -> Quat:
    """The rotation q, then p."""
    return (
        p[1] * q[2] - p[2] * q[1] + p[0] * q[3] + q[0] * p[3],
        p[2] * q[0] - p[0] * q[2] + p[1] * q[3] + q[1] * p[3],
        p[0] * q[1] - p[1] * q[0] + p[2] * q[3] + q[2] * p[3],
        p[3] * q[3] - (p[0] * q[0] + p[1] * q[1] + p[2] * q[2]),
    )


@inlined
def axes_of(q: Quat) -> Axes:
    """Where a unit quaternion takes x, y and z."""
    x, y, z, w = q
    x2, y2, z2 = x + x, y + y, z + z
    wx, wy, wz = w * x2, w * y2, w * z2
    not_xx = 1.0 - x * x2
    return (
        (1.0 - y * y2 - z * z2, x * y2 + wz, x * z2 - wy),
        (x * y2 - wz, not_xx - z * z2, y * z2 + wx),
        (x * z2 + wy, y * z2 - wx, not_xx - y * y2),
    )


@inlined
def to_world(axes: Axes, a: Vec) -> Vec:
    x, y, z = axes
    return (
        x[0] * a[0] + y[0] * a[1] + z[0] * a[2],
        x[1] * a[0] + y[1] * a[1] + z[1] * a[2],
        x[2] * a[0] + y[2] * a[1] + z[2] * a[2],
    )


@inlined
def to_local(axes: Axes, a: Vec) -> Vec:
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@inlined
def turned(q: Quat, angle: Vec) -> Quat:
    """After a small turn about the body's own axes."""
    x, y, z, w = compose(q, (angle[0] / 2, angle[1] / 2, angle[2] / 2, 1.0))
    shrink = 1 / math.sqrt(x * x + y * y + z * z + w * w)
    return x * shrink, y * shrink, z * shrink, w * shrink


@inlined
def rotation_vector(q: Quat) -> Vec:
    """Axis times angle, the short way round."""
    axis = q[0], q[1], q[2]
    return scale(unit(axis), math.copysign(2 * math.atan2(norm(axis), abs(q[3])), q[3]))
