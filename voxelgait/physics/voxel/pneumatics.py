"""Pneumatic modules: how a valve's switching becomes pressure, and pressure strain."""

from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.control.valves import ValveLimits
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.voxels import Voxels

_DELAY = "From the valve's switching to the first change of pressure."
_FILL = "Time constant of the rising pressure."
_EMPTY = "Time constant of the falling pressure."
_INFLATE = "Strain for each pascal above the atmosphere."
_VACUUM = "Strain for each pascal below the atmosphere."
RESPONSE = ("delay", "fill_time", "empty_time", "inflate_gain", "vacuum_gain")
FLOWS = ("conductance", "exhaust_conductance")
ORIFICE = (*FLOWS, "critical_ratio", "dead_volume", "leak")
ATMOSPHERE = 101325.0
CUBES = BEAM_CUBE, HOLLOW_CUBE = "Pneumatic cube", "Hollow cube"


def _conductance(default: float | None, about: str) -> Any:
    about = f"Cavities: the sonic conductance (ISO 6358) {about}."
    return parameter(default, "m³/(s·Pa)", about, shown_in="L/(s·bar)", ge=0, le=1, advanced=True)


def _critical_ratio(default: float | None) -> Any:
    about = "Cavities: the ratio of absolute pressures under which a flow is choked."
    return parameter(default, "", about, ge=0, le=0.99, advanced=True)


def _dead_volume(default: float | None) -> Any:
    about = "Cavities: the air in the tube behind the valve."
    return parameter(default, "m³", about, shown_in="mL", ge=0, le=1e3, advanced=True)


_TO_SUPPLY, _TO_EXHAUST, _TO_ROOM = "from the compressor", "to the vacuum pump", "of a leak to the room"


class Orifice(Model):
    """How air reaches a cavity, where that differs from the scene's pneumatics."""

    conductance: float | None = _conductance(None, _TO_SUPPLY)
    exhaust_conductance: float | None = _conductance(None, _TO_EXHAUST)
    critical_ratio: float | None = _critical_ratio(None)
    dead_volume: float | None = _dead_volume(None)
    leak: float | None = _conductance(None, _TO_ROOM)


class Pneumatics(Model):
    """The two regulators, and the response of every module that has no values of its own."""

    inflate_pressure: float = parameter(63.2e3, "Pa", "The compressor's regulator.", shown_in="kPa", ge=0)
    vacuum_pressure: float = parameter(
        -63.4e3, "Pa", "The vacuum pump's regulator; 0 vents to the air.", shown_in="kPa", ge=-101325, le=0
    )
    delay: float = parameter(0.02, "s", _DELAY, shown_in="ms", ge=0, le=100)
    fill_time: float = parameter(0.25, "s", _FILL, shown_in="ms", gt=0)
    empty_time: float = parameter(0.25, "s", _EMPTY, shown_in="ms", gt=0)
    inflate_gain: float = parameter(3.2e-6, "1/Pa", _INFLATE, shown_in="%/kPa", ge=0)
    vacuum_gain: float = parameter(1.3e-6, "1/Pa", _VACUUM, shown_in="%/kPa", ge=0)
    # Working values: a second fills the hollow cube from flat to twice its volume, and less empties it.
    conductance: float = _conductance(1e-9, _TO_SUPPLY)
    exhaust_conductance: float = _conductance(2e-9, _TO_EXHAUST)
    critical_ratio: float = _critical_ratio(0.3)
    dead_volume: float = _dead_volume(3e-6)
    leak: float = _conductance(0.0, _TO_ROOM)
    limits: ValveLimits = parameter(ValveLimits(), help="Evolved gaits stay within these.", advanced=True)


class Module(Orifice):
    """A placed stamp of voxels on one channel. Its voxels carry its key. Unset values are the scene's."""

    name: str = parameter("", help="Such as the label on the real cube.", max_length=200)
    channel: Key | None = parameter(None, help="The valve that feeds it.", refers_to="gait.channels")
    delay: float | None = parameter(None, "s", _DELAY, shown_in="ms", ge=0, le=100)
    fill_time: float | None = parameter(None, "s", _FILL, shown_in="ms", gt=0)
    empty_time: float | None = parameter(None, "s", _EMPTY, shown_in="ms", gt=0)
    inflate_gain: float | None = parameter(None, "1/Pa", _INFLATE, shown_in="%/kPa", ge=0)
    vacuum_gain: float | None = parameter(None, "1/Pa", _VACUUM, shown_in="%/kPa", ge=0)
    mass: float | None = parameter(
        None, "kg", "As weighed; scales the densities of its voxels.", shown_in="g", gt=0
    )

    def response(self, shared: Pneumatics) -> Pneumatics:
        own = {name: value for name in RESPONSE + ORIFICE if (value := getattr(self, name)) is not None}
        return shared.model_copy(update=own)


class Stamp(Model):
    """The design of a module: voxels, and the materials that they need."""

    name: str
    voxels: Voxels
    materials: dict[Key, Material]


class CubeDesign(Model):
    """A module's voxels at their true size."""

    voxel_size: float = parameter(unit="m", ge=1e-9, le=1e3)
    voxels: Voxels
    materials: dict[Key, Material]


# Working values for a hollow 60 mm cube of 3 x 3 x 3 voxels, not measurements: calibrate them.
SILICONE = Material(
    name="Silicone", colour="#4fb3bf", modulus=8e4, density=400, viscosity=50, expansion=1, poisson=0.45
)
CORNER = Material(
    name="Corner block",
    colour="#f2b134",
    modulus=2e9,
    density=1600,
    viscosity=50,
    static_friction=0.4,
    sliding_friction=0.3,
    rigid=True,
)


def pneumatic_cube() -> Stamp:
    """The standard module: soft silicone with eight rigid corner blocks, so that its faces bulge."""
    cells = np.argwhere(np.ones((3, 3, 3)))
    material = np.where((cells != 1).all(1), "corner", "silicone")
    return Stamp(
        name=BEAM_CUBE,
        voxels=Voxels(cells, material),
        materials={"silicone": SILICONE, "corner": CORNER},
    )


# The constants are fitted to the library's curve. The viscosity and the friction are working values.
ECOFLEX = Material(
    name="Ecoflex 00-50",
    colour="#e8a7b5",
    modulus=49600,
    density=1070,
    poisson=0.49,
    yeoh=(9759, 426.8, -10.73),
    tested_strain=3,
)
CUBE_EDGE, CORNER_EDGE = 0.06, 0.015


def hollow_cube(voxel_size: float = 0.0075, wall: float = 0.0075) -> Stamp:
    """The 60 mm module for solid elements: Ecoflex 00-50 around one cavity, with eight rigid corner blocks.

    Sui et al. give no thickness for the `wall`, so its default is a working value.
    """
    size, thickness = (round(length / voxel_size) for length in (CUBE_EDGE, wall))
    for name, length, count in (("edge", CUBE_EDGE, size), ("wall", wall, thickness)):
        if count < 1 or abs(count * voxel_size - length) > 1e-3 * length:
            raise SceneError(
                f"The hollow cube's {name} of {length * 1e3:g} mm is no whole number of"
                f" {voxel_size * 1e3:g} mm voxels."
            )
    if 2 * thickness >= size:
        raise SceneError(f"A wall of {wall * 1e3:g} mm leaves no cavity in a 60 mm cube.")
    cells = np.argwhere(np.ones((size,) * 3))
    depth = np.minimum(cells, size - 1 - cells)  # under the nearest face along each axis
    corner = depth.max(1) < max(int(CORNER_EDGE / voxel_size + 1e-3), 1)
    kept = corner | (depth < thickness).any(1)
    return Stamp(
        name=HOLLOW_CUBE,
        voxels=Voxels(cells[kept], np.where(corner[kept], "corner", "ecoflex")),
        materials={"ecoflex": ECOFLEX, "corner": CORNER},
    )
