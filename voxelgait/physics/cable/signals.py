"""The names and units of what a cable robot's simulation offers."""

from voxelgait.physics.scene import Signal

OF_PLATFORM = {
    "error": Signal("m", "Distance of the platform from its target"),
    "roll": Signal("rad", "The platform's turn about x"),
    "pitch": Signal("rad", "The platform's turn about y"),
    "yaw": Signal("rad", "The platform's turn about z"),
}
# A cable's signal is one of these, then its key: tension.1.
OF_CABLE = {
    "tension": Signal("N", "Tension at the anchor"),
    "angle": Signal("rad", "Winch angle; reeling in is positive"),
    "sag": Signal("m", "Largest drop below the chord"),
    "exit_tension": Signal("N", "Tension at the exit"),
    "torque": Signal("N·m", "Torque of the motor"),
    "length": Signal("m", "Unstretched length from the exit"),
    **{f"end_{axis}": Signal("m", f"Displacement of the far end along {axis}") for axis in "xyz"},
}
