"""The law of every contact: it stops the approach without a bounce, and has Coulomb friction that sticks.

All here works on lanes and on plain numbers alike, so the floor's vector pass and the contact list share it.
"""

from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import Axes, to_local
from voxelgait.physics.voxel.engine.lanes import Triple, Value, sqrt, where

# Static friction lasts until a contact has slipped this many times its own elastic give under that friction.
# A slow slip that is dying away does not count. Otherwise a load that is still spreading through the body
# would unzip the whole contact.
_GIVES_BEFORE_SLIDING = 6.0
RESTING_GAP = 1e-3  # voxels; what is nearer counts as touching
FASTEST_LIFT = 0.01  # voxels in a step, at which an overlap is undone. It moves a node but gives it no speed.


@inlined
def friction_limit(impulse: Value, static: Value, sliding: Value, slip: Value, stiffness: Value) -> Value:
    """The most that friction can give, beside a normal impulse.

    `stiffness` is the impulse for each unit of slip.
    """
    return where(slip * stiffness > _GIVES_BEFORE_SLIDING * static * impulse, sliding, static) * impulse


@inlined
def slipped(slip: Value, speed: Value, last_squared: Value, brisk: Value, pace: Value) -> Value:
    """The slip after a step at a sliding speed. `brisk` is the square of the speed of slipping one give."""
    counts = (speed * speed > last_squared) | (speed * speed > _GIVES_BEFORE_SLIDING**2 * brisk)
    return where(speed > 0.0, where(counts, slip + speed * pace, slip), 0.0 * slip)


@inlined
def on_floor(
    velocity: Triple, closing: Value, friction: Triple, stiffness: Value
) -> tuple[Triple, Value, Value]:
    """A node's velocity once the floor has acted, the floor's impulse, and the speed at which it slides.

    `closing` is the speed that just reaches the floor, and `friction` is static, sliding and the slip so far.
    """
    rise = max(velocity[2], -closing)
    impulse = rise - velocity[2]
    limit = friction_limit(impulse, friction[0], friction[1], friction[2], stiffness)
    speed = sqrt(velocity[0] * velocity[0] + velocity[1] * velocity[1] + 1e-36)
    left = max(speed - limit, 0.0)
    kept = where(impulse > 0.0, left / speed, 1.0)
    return (velocity[0] * kept, velocity[1] * kept, rise), impulse, left


@inlined
def radius_along(axes: Axes, size: Triple, direction: Triple) -> Value:
    """A voxel touches as the ball inside it, which is an ellipsoid if it has swollen unevenly."""
    x, y, z = to_local(axes, direction)
    x, y, z = x * size[0], y * size[1], z * size[2]
    return 0.5 * sqrt(x * x + y * y + z * z)
