"""What a search may vary in a pneumatic robot, and what varies by itself between real ones."""

from collections.abc import Mapping

from voxelgait.errors import SceneError
from voxelgait.physics import paths
from voxelgait.physics.control.gait import Gait
from voxelgait.physics.control.valves import ValveLimits
from voxelgait.physics.scene import Bounds, Scatter
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.pneumatics import Module

STRENGTHS = ("inflate_gain", "vacuum_gain")
LAGS = ("delay", "fill_time", "empty_time")
FRICTIONS = ("static_friction", "sliding_friction")


def of_modules(modules: Mapping[str, Module], hollow: bool) -> list[Scatter]:
    """No two cubes are cast alike. A hollow one swells by the air that reaches it."""
    strengths, lags = (("conductance",), ("delay", "exhaust_conductance")) if hollow else (STRENGTHS, LAGS)
    scatter = []
    for key in modules:
        scatter.append(Scatter("strength", tuple(f"modules.{key}.{name}" for name in strengths)))
        scatter.append(Scatter("lag", tuple(f"modules.{key}.{name}" for name in lags)))
    return scatter


def of_materials(materials: Mapping[str, Material]) -> list[Scatter]:
    """Each material's grip on the floor, unless it has none."""
    grips = (
        tuple(f"materials.{key}.{name}" for name in FRICTIONS if getattr(material, name))
        for key, material in materials.items()
    )
    return [Scatter("friction", grip) for grip in grips if grip]


def playable_bounds(gait: Gait, limits: ValveLimits, bounds: dict[str, Bounds]) -> dict[str, Bounds]:
    """With each valve's duty inside the limits. If the period is searched too, no bounds can ensure that."""
    if "gait.period" in bounds:
        return bounds
    shortest, longest = limits.duty_range(gait.period)
    narrowed = dict(bounds)
    lowest_duties = {}
    for key, channel in gait.channels.items():
        path = f"gait.channels.{key}.duty"
        if channel.shape != "valve" or path not in bounds:
            continue
        low = max(bounds[path][0], shortest)
        high = min(bounds[path][1], longest)
        if low >= high:
            raise SceneError(
                f"At a period of {gait.period:g} s, no duty of channel {key} is within both its bounds "
                "and the valve limits. Lengthen gait.period, or change pneumatics.limits."
            )
        narrowed[path] = low, high
        lowest_duties[f"channels.{key}.duty"] = low
    limits_are_searched = any(path.startswith("pneumatics.limits") for path in bounds)
    if not limits_are_searched and (faults := limits.faults(paths.replace(gait, lowest_duties))):
        raise SceneError(f"{faults[0]} Change its duty or pneumatics.limits, or search the duties too.")
    return narrowed
