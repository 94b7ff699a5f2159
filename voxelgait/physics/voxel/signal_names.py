"""The signals that a voxel scene offers, with their units and meanings."""

import re
from typing import TYPE_CHECKING

import numpy as np

from voxelgait.physics.scene import Signal
from voxelgait.physics.voxel.surface import CORNERS

if TYPE_CHECKING:
    from voxelgait.physics.voxel.scene import VoxelScene

VOXEL_SIGNAL = re.compile(r"voxel\.(-?\d{1,5})_(-?\d{1,5})_(-?\d{1,5})\.(x|y|z|strain|stress|touch)")
CORNER_SIGNAL = re.compile(r"corner\.(-?\d{1,5})_(-?\d{1,5})_(-?\d{1,5})\.([xyz])")
_VOXEL_QUANTITIES = {"strain": ("", "Strain"), "stress": ("Pa", "Stress"), "touch": ("", "Touch (1 or 0)")}
_SHIFTS = {axis: Signal("m", f"Displacement of the centre of mass along {axis}") for axis in "xyz"}
_BODY_SIGNALS = {
    "heading": Signal("rad", "How far the body has turned left, seen from above"),
    "tilt": Signal("rad", "How far the body leans from upright"),
    **{f"v{axis}": Signal("m/s", f"Velocity of the centre of mass along {axis}") for axis in "xyz"},
}
_PROBE_SIGNALS = {
    **{axis: Signal("m", f"Displacement along {axis}") for axis in "xyz"},
    "bend": Signal("rad", "How far its face has turned, up to 270°"),
}
_JOINT_SIGNALS = {
    "joints": Signal("", "How many pairs of modules are joined"),
    "pieces": Signal("", "How many pieces the robot's modules are in"),
}
_CONTACTS = {
    **{axis: f"Force of the other bodies on it along {axis}" for axis in "xyz"},
    "normal": "How hard the other bodies press on it, summed over all contacts",
}
_ENERGIES = {
    "kinetic_energy": Signal("J", "Energy of motion"),
    "elastic_energy": Signal("J", "Energy stored in the bonds"),
    "potential_energy": Signal("J", "Work done against gravity"),
}


def reserved(scene: "VoxelScene") -> set[str]:
    """What no probe can be called."""
    usual = {"t", "x", "y", "z", "heading", "tilt", "air", "pull", *_ENERGIES}
    return usual.union(_JOINT_SIGNALS if scene.magnets else (), scene.task.signals() if scene.task else ())


def listed(scene: "VoxelScene") -> dict[str, Signal]:
    """Besides x, y and z."""
    signals = {}
    for key, probe in scene.probes.items():
        about = "Range to the nearest surface" if probe.type == "range" else "Outward move of a face"
        signals[key] = Signal("m", probe.name or about)
        if probe.type == "point":
            for name, own in _PROBE_SIGNALS.items():
                signals[f"probe.{key}.{name}"] = Signal(own.unit, f"{probe.name or key}: {own.about}")
    signals |= {name: _BODY_SIGNALS[name] for name in ("heading", "tilt")} | _ENERGIES
    for key in filter(None, scene.voxels.body.keys):
        for name, own in (_SHIFTS | _BODY_SIGNALS).items():
            signals[f"body.{key}.{name}"] = Signal(own.unit, f"{scene.bodies[key].name or key}: {own.about}")
        for name, about in _CONTACTS.items() if scene.quirks.contact_distance is None else ():
            signals[f"contact.{key}.{name}"] = Signal("N", f"{scene.bodies[key].name or key}: {about}")
    for key, channel in scene.gait.channels.items():
        signals[f"level.{key}"] = Signal("", f"What channel {key} is told to do")
        if channel.shape == "valve":
            signals[f"pressure.{key}"] = Signal("Pa", f"Pressure on channel {key}")
            signals["air"] = Signal("m³", "Air drawn from the compressor, at atmospheric pressure")
    for key, cavity, _ in filter(lambda chamber: chamber.key, scene.chambers()):
        signals[f"cavity.{key}.pressure"] = Signal("Pa", f"Pressure in {cavity.name or key}")
        signals[f"cavity.{key}.volume"] = Signal("m³", f"Volume of {cavity.name or key}")
    if len(scene.modules) > 1:
        signals["pull"] = Signal("N", "The largest pull across a joint between two modules")
    for key, region in scene.regions.items():
        for axis, fixed in zip("xyz", region.fixed.flags(), strict=False):
            signals[f"region.{key}.{axis}"] = Signal("m", f"Mean displacement of {key} along {axis}")
            if fixed:
                signals[f"reaction.{key}.{axis}"] = Signal("N", f"Force that holds {key} along {axis}")
    return (
        signals
        | (_JOINT_SIGNALS if scene.magnets else {})
        | scene.network.signals()
        | (scene.task.signals() if scene.task else {})
    )


def unlisted(scene: "VoxelScene", name: str) -> Signal | None:
    """One of those that are too many to list, or that are asked for too often to look up."""
    match name.split("."):
        case ["x" | "y" | "z"]:
            return _SHIFTS[name]
        case ["vx" | "vy" | "vz"] if name not in scene.probes:
            return _BODY_SIGNALS[name]
        case ["module", key, "x" | "y" | "z" as axis] if key and key in scene.voxels.module.keys:
            return Signal("m", f"Displacement of {scene.modules[key].name or key} along {axis}")
    if scene.solid and (found := CORNER_SIGNAL.fullmatch(name)):
        *cell, way = found.groups()
        if (scene.voxels.find(np.array(cell, int) - CORNERS) >= 0).any():
            return Signal("m", f"Displacement along {way} of corner ({', '.join(cell)})")
    found = VOXEL_SIGNAL.fullmatch(name)
    if not found:
        return None
    *cell, quantity = found.groups()
    if scene.voxels.find([int(index) for index in cell])[0] < 0:
        return None
    unit, what = _VOXEL_QUANTITIES.get(quantity, ("m", f"Displacement along {quantity}"))
    return Signal(unit, f"{what} of voxel ({', '.join(cell)})")
