"""What a user should know about solid elements and cavities before a run."""

from collections.abc import Iterator, Sequence

import numpy as np

from voxelgait.physics.frame import Array, Label
from voxelgait.physics.scene import Remark
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solver import Quirks
from voxelgait.physics.voxel.voxels import DIRECTIONS

_SHARED_QUIRKS = {
    "actuation_start",
    "min_size",
    "max_size",
    "negative_levels_only",
    "sudden_start",
    "sticky_floor",
}


def solid_faults(scene: VoxelScene) -> Iterator[Remark]:
    """Those that block a run."""
    if not scene.solid:
        if scene.cavities:
            text = "Only solid elements hold air. Set solver.element to solid, or delete the cavities."
            yield Remark(text, "solver.element", blocks_run=True)
        return
    yield from _misplaced_cavities(scene)
    for name in sorted(Quirks.model_fields.keys() - _SHARED_QUIRKS) if scene.quirks != Quirks() else ():
        if getattr(scene.quirks, name) != Quirks.model_fields[name].default:
            text = f"The quirk {name} is one of Voxelyze's beams. Unset it, or set solver.element to beam."
            yield Remark(text, f"quirks.{name}", blocks_run=True)
    for key in scene.voxels.material.keys:
        if key in scene.materials and scene.materials[key].plastic:
            text = f"'{key}' is plastic, but solids are rubber. Unset that, or set solver.element to beam."
            yield Remark(text, f"materials.{key}.plastic", blocks_run=True)
    for key, region in scene.regions.items():
        flags = region.fixed.flags()
        if any(region.torque + region.rotation) or (any(flags[3:]) and not any(flags[:3])):
            text = (
                f"The region '{region.name or key}' acts on turns, but a solid's corners only move."
                " Use two regions with opposite forces or displacements."
            )
            yield Remark(text, f"regions.{key}", blocks_run=True)


def _misplaced_cavities(scene: VoxelScene) -> Iterator[Remark]:
    owners: dict[int, str] = {}
    for key, cavity in scene.cavities.items():
        number, place = scene.hollows().at(cavity.at), f"The cavity '{key}' is at {tuple(cavity.at)}"
        spot = _pointing(scene, f"{key} is in no hollow", cavity.at)
        if number >= 0 and owners.setdefault(number, key) != key:
            text = f"{place}, in the same hollow as '{owners[number]}'. Wall them off, or delete one."
        elif number >= 0:
            continue
        elif scene.voxels.find(cavity.at)[0] >= 0:
            text = f"{place}, which is filled. Move it into a hollow."
        elif (leak := scene.hollows().leak_from(cavity.at)) is not None:
            text = f"{place}, but leaks to the outside at {leak}. Close its wall there."
            spot = _pointing(scene, f"{key} leaks here", leak)
        else:
            text = f"{place}, which is outside the body. Move it into a hollow."
        yield Remark(text, f"cavities.{key}.at", blocks_run=True, place=spot)


def _pointing(scene: VoxelScene, text: str, cell: Sequence[int]) -> Label:
    return Label(text, tuple((index + 0.5) * scene.voxel_size for index in cell))


def solid_remarks(scene: VoxelScene) -> Iterator[Remark]:
    chambers = scene.chambers()
    for key, cavity, module in chambers:
        if (
            module
            and cavity.channel
            and (wired := scene.modules[module].channel) not in (None, cavity.channel)
        ):
            text = f"The cavity '{key}' is on channel {cavity.channel}, not on its module's channel {wired}."
            yield Remark(text, f"cavities.{key}.channel")
    sucks = any(
        (own.channel and scene.pneumatics.vacuum_pressure < 0)
        or (own.pressure or 0) < 0
        or (own.volume_ratio or 1) < 1
        for _, own, _ in chambers
    )
    if sucks and not scene.world.self_collision and not scene.solver.relax:
        yield Remark(
            "Without self-collision, a vacuum can pull walls through each other.", "world.self_collision"
        )
    if scene.solid and len(cells := _hinges(scene)):
        text = f"Voxels that share only an edge make a hinge, the first at {tuple(cells[0].tolist())}."
        yield Remark(
            f"{text} Fill a cell beside them to stiffen it.",
            place=_pointing(scene, "Hinge", cells[0].tolist()),
        )


def _hinges(scene: VoxelScene) -> Array:
    voxels, groups, joined = scene.voxels, scene.groups(), scene.joined()
    found = np.zeros(len(voxels), bool)
    for one, other in ((1, 2), (1, 3), (1, 4), (1, 5), (3, 4), (3, 5)):
        rows = np.flatnonzero((joined[:, one] < 0) & (joined[:, other] < 0))
        across = voxels.find(voxels.cells[rows] + DIRECTIONS[one] + DIRECTIONS[other])
        found[rows] |= (across >= 0) & (groups[across] == groups[rows])
    return np.asarray(voxels.cells[found])
