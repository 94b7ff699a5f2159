"""What a scene loses as a VoxCAD file, found by comparing it with the file read back."""

import math
from collections.abc import Iterator
from typing import Any

from voxelgait.io.arrays import lost_surroundings
from voxelgait.physics.voxel.pneumatics import ORIFICE, Pneumatics
from voxelgait.physics.voxel.scene import VoxelScene

_SETTINGS = ("duration", "world.", "solver.", "quirks.")
# Folded into other values, or a matter for our own engine alone.
_FOLDED = ("solver.step_scale", "solver.contact_life", "solver.precision", "quirks.step_fraction")
_NAMED_APART = (
    "solver.element",
    "world.obstacles",
    "world.terrain",
    "world.fluid_density",
    "world.fluid_level",
)
_TIMING = ("development.birth_time", "development.pause_start", "development.pause_time")
_GROWTH = {"initial_size", "final_size", "final_phase", "final_amplitude"}


def find_losses(scene: VoxelScene, reopened: VoxelScene, whole: bool) -> Iterator[str]:
    """`whole` is a VXA, as against a VXC."""
    dialect, layers = reopened.source.dialect, scene.voxels.layers.keys()
    if lost := layers - reopened.voxels.layers.keys() - {"growth_start", "growth_time"}:
        yield f"The voxels' own {', '.join(sorted(lost))}, which {dialect} does not read."
    for ignored in scene.source.ignored:
        yield f"What the import left out: {ignored}"
    yield from lost_surroundings(scene)
    for key, material in scene.materials.items():
        if material.expansion and material.expansion_axes != (1, 1, 1):
            yield f"The expansion axes of '{key}': it swells equally in all directions."
        if material.loss_factor:
            yield f"The loss factor of '{key}': it no longer creeps."
        if material.yeoh or material.tested_strain:
            yield f"The Yeoh constants and tested strain of '{key}': its modulus or curve stays."
    if not whole:
        yield "A VXC file holds only the body and its palette: no gait, world, regions or probes."
        return
    channels, regions = scene.gait.channels.values(), scene.regions.values()
    for things, text in (
        (scene.network.neurons, "The neural network: its channels play the gait instead."),
        (scene.probes, "Probes and range sensors."),
        (scene.modules, "Modules: their voxels stay, but no longer form a unit."),
        (_has_own_orifices(scene), "The valves' conductances, dead volumes and leaks."),
        (scene.world.fluid_density, "Buoyancy."),
        (scene.world.fluid_level is not None, "The fluid's surface: any drag acts everywhere."),
        (any(own.timeline for own in channels), "The timelines of channels: each plays its repeating wave."),
        (
            any(own.timeline for own in regions),
            "The timelines of regions: their loads act in full throughout.",
        ),
        (any(own.mass for own in regions), "The extra masses of regions."),
    ):
        if things:
            yield text
    if "modulus" in layers and reopened.quirks.modulus_layer_only_in_contacts > (
        scene.quirks.modulus_layer_only_in_contacts
    ):
        yield "The voxels' own modulus acts only on floor and contacts; evosoro-water would keep it."
    skipped: tuple[str, ...] = _FOLDED + _NAMED_APART
    if scene.quirks.damping_ratios is None or scene.source.dialect != dialect:
        skipped += ("quirks.", "world.air_drag")
        yield f"Damping, friction, contact and time step become {dialect}'s, so the motion will differ."
    compared = _SETTINGS + (_TIMING if layers & _GROWTH else ())
    after = reopened.parameters()
    for path, value in scene.parameters().items():
        if path.startswith(compared) and not path.startswith(skipped) and not _same(value, after.get(path)):
            yield f"{path} becomes {_shown(after.get(path))}, not {_shown(value)}."


def _has_own_orifices(scene: VoxelScene) -> bool:
    usual = Pneumatics()
    owners = scene.pneumatics, *scene.modules.values()
    return any(getattr(own, name) not in (None, getattr(usual, name)) for own in owners for name in ORIFICE)


def _same(first: Any, second: Any) -> bool:
    numbers = isinstance(first, float) and isinstance(second, float)
    return math.isclose(first, second) if numbers else first == second


def _shown(value: Any) -> str:
    return "unset" if value is None else f"{value:g}" if isinstance(value, float) else str(value).lower()
