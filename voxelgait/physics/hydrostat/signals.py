"""The names and units of what a hydrostat's simulation offers."""

from voxelgait.physics.scene import Signal

_OF_BODY = {
    **{axis: Signal("m", f"Displacement along {axis}") for axis in "xyz"},
    "speed": Signal("m/s", "Speed"),
    "tilt": Signal("rad", "Lean from its first direction"),
    "contact": Signal("N", "Sum of the forces that press on it"),
}
# A part's signal is named by its sort, its key and one of these: unit.rim-1.strain.
OF_PART = {
    "unit": {
        "strain": Signal("", "Change of length over length at rest"),
        "level": Signal("", "Command"),
        "length": Signal("m", "Length"),
        "radius": Signal("m", "Radius"),
        "stress": Signal("Pa", "Lengthwise stress that it carries; tension is positive"),
        **_OF_BODY,
    },
    "object": _OF_BODY,
    "node": {axis: _OF_BODY[axis] for axis in "xyz"},
    "link": {"force": Signal("N", "Force")},
    "spring": {"force": Signal("N", "Tension"), "length": Signal("m", "Length")},
}
