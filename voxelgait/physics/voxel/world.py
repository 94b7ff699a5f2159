"""What surrounds, holds and measures a voxel robot."""

from typing import Literal

import numpy as np

from voxelgait.physics.control.timeline import Shares
from voxelgait.physics.frame import Array
from voxelgait.physics.model import ZERO, Cell, Key, Model, Vector, parameter
from voxelgait.physics.rotations import matrices, quaternions
from voxelgait.physics.voxel.terrain import FRICTION, Terrain

FACES = ("-x", "+x", "-y", "+y", "-z", "+z")
Face = Literal["-x", "+x", "-y", "+y", "-z", "+z"]


class Obstacle(Model):
    """A rigid shape that stands still."""

    name: str = parameter("", max_length=200)
    shape: Literal["box", "sphere", "cylinder"] = parameter(
        "box", help="The diameter of a sphere or a cylinder is size.x, and a cylinder's length is size.z."
    )
    centre: Vector = parameter(ZERO, "m", "Where it stands.", shown_in="mm")
    size: Vector = parameter(Vector(0.06, 0.06, 0.06), "m", "Its whole edges.", shown_in="mm")
    rotation: Vector = parameter(ZERO, "rad", "Turns about x, then y, then z.", shown_in="°")
    friction: float | None = parameter(None, "", FRICTION, ge=0, le=1e6)

    @property
    def axes(self) -> Array:
        """Its own x, y and z, in columns."""
        return matrices(quaternions(self.rotation)) if any(self.rotation) else np.eye(3)

    @property
    def half(self) -> tuple[float, float, float]:
        """From its centre to the box around it, along its own axes."""
        x, y, z = (abs(edge) / 2 for edge in self.size)
        return x, y if self.shape == "box" else x, x if self.shape == "sphere" else z

    def contains(self, points: Array) -> Array:
        local = np.abs((points - self.centre) @ self.axes)
        round_axes = {"box": 0, "cylinder": 2, "sphere": 3}[self.shape]
        return (local < self.half).all(1) & (np.linalg.norm(local[:, :round_axes], axis=1) < self.half[0])


class Body(Model):
    """Voxels that carry its key are bonded to each other alone. They meet all others by contact."""

    name: str = parameter("", max_length=200)
    velocity: Vector = parameter(ZERO, "m/s", "How it moves at time 0.")


class World(Model):
    gravity: float = parameter(9.81, "m/s²", "Downward acceleration; 0 turns it off.")
    floor: bool = parameter(True, help="A solid plane at z = 0.")
    slope: float = parameter(
        0.0, "rad", "The floor rises along +x; x and z lean with it.", shown_in="°", ge=-1.5708, le=1.5708
    )
    self_collision: bool = parameter(True, help="The body's surfaces push on each other.")
    fluid_drag: float = parameter(
        0.0, "kg/m³", "Water: pressure on a leading face over its speed squared. About 750; 0 is none.", ge=0
    )
    fluid_density: float = parameter(0.0, "kg/m³", "Buoyancy. Water has 1000; 0 is none.", ge=0, le=1e6)
    fluid_level: float | None = parameter(
        None, "m", "The height of the fluid's surface; unset, the fluid is everywhere.", shown_in="mm"
    )
    air_drag: float = parameter(0.0, "1/s", "Slows all motion at this rate.", ge=0, le=1e6, advanced=True)
    obstacles: dict[Key, Obstacle] = parameter({}, help="Fixed boxes, spheres and cylinders.")
    terrain: Terrain | None = parameter(None, help="Uneven ground, which takes the place of the floor.")

    @property
    def flat_floor(self) -> bool:
        return self.floor and self.terrain is None


class Freedoms(Model):
    x: bool = parameter(False, help="Cannot move along x.")
    y: bool = parameter(False, help="Cannot move along y.")
    z: bool = parameter(False, help="Cannot move along z.")
    turn_x: bool = parameter(False, help="Cannot turn about x.")
    turn_y: bool = parameter(False, help="Cannot turn about y.")
    turn_z: bool = parameter(False, help="Cannot turn about z.")

    def flags(self) -> tuple[bool, ...]:
        return self.x, self.y, self.z, self.turn_x, self.turn_y, self.turn_z


CLAMPED = Freedoms(x=True, y=True, z=True, turn_x=True, turn_y=True, turn_z=True)


class Region(Model):
    """Holds, moves or loads the voxels whose centres it contains. Loads add; of two holds, the later wins."""

    name: str = parameter("", max_length=200)
    shape: Literal["box", "ellipsoid", "cylinder-x", "cylinder-y", "cylinder-z"] = parameter(
        "box", help="Fitted into the box from low to high."
    )
    low: Vector = parameter(ZERO, "voxels", "One corner; cell 0 spans 0 to 1.")
    high: Vector = parameter(Vector(1.0, 1.0, 1.0), "voxels", "The opposite corner.")
    fixed: Freedoms = parameter(Freedoms(), help="What its voxels cannot do.")
    force: Vector = parameter(ZERO, "N", "In total, shared equally by its voxels.")
    torque: Vector = parameter(ZERO, "N·m", "In total, shared equally by its voxels.")
    displacement: Vector = parameter(ZERO, "m", "Imposed on the fixed axes.", shown_in="mm")
    rotation: Vector = parameter(
        ZERO, "rad", "Imposed on each voxel, if all three turns are fixed.", shown_in="°", advanced=True
    )
    ramp: float = parameter(0.0, "s", "Its loads and displacement rise evenly over this time.", ge=0)
    timeline: Shares = parameter(
        (), help="Points of time and share of its loads and displacement. It replaces the ramp.", hidden=True
    )
    mass: float = parameter(
        0.0, "kg", "Extra mass, shared equally by its voxels.", shown_in="g", ge=0, le=1e12
    )

    def shares(self) -> Shares:
        """The points that its loads and displacement follow. They start from nothing at time 0."""
        return ((0.0, 0.0), *(self.timeline or ((self.ramp, 1.0),)))

    def contains(self, cells: Array) -> Array:
        low, high = np.array(self.low), np.array(self.high)
        offset = (2 * cells + 1 - low - high) / np.maximum(np.abs(high - low), 1e-9)
        inside = (np.abs(offset) <= 1 + 1e-12).all(1)
        if self.shape == "box":
            return inside
        round_axes = [not self.shape.endswith(f"-{axis}") for axis in "xyz"]
        return inside & ((offset[:, round_axes] ** 2).sum(1) <= 1 + 1e-12)


class PointProbe(Model):
    """Reads how far a voxel's face has moved, outward and along each axis, and how far it has turned."""

    type: Literal["point"] = parameter("point", hidden=True)
    name: str = parameter("", max_length=200)
    cell: Cell = parameter(Cell(), "voxels", "The voxel.")
    face: Face = parameter("+x", help="Its face.")


class RangeSensor(Model):
    """Reads what an ultrasonic sensor would: the distance to the nearest surface within its beam."""

    type: Literal["range"] = parameter("range", hidden=True)
    name: str = parameter("", max_length=200)
    position: Vector = parameter(
        ZERO, "m", "Where it stands; if it rides, a point of the wall that it looks at.", shown_in="mm"
    )
    facing: Face = parameter("+x", help="The way it looks, and the face that it rides on.")
    rides_on: Cell | None = parameter(None, "voxels", "The voxel that carries it; unset, it stands still.")
    beam_angle: float = parameter(0.26, "rad", "Half the opening of its beam.", shown_in="°", ge=0, le=1.2)
    max_range: float = parameter(4.0, "m", "It reads this when nothing echoes.", gt=0)
