"""Moving, turning and flipping part of a body, and copying it."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.frame import Array
from voxelgait.physics.model import Cell, next_number, unused_key
from voxelgait.physics.voxel.editing import palette, scenery
from voxelgait.physics.voxel.editing.strokes import rows_of, with_voxels
from voxelgait.physics.voxel.hollows import hollows_of
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels
from voxelgait.physics.voxel.world import FACES, Region


@dataclass(frozen=True, eq=False)
class Placement:
    """Takes the lattice onto itself: a cell goes to matrix @ cell + shift."""

    shift: Array
    matrix: Array = field(default_factory=lambda: np.eye(3, dtype=int))

    @classmethod
    def moving(cls, shift: ArrayLike) -> Self:
        return cls(np.array(shift, int))

    @classmethod
    def turning(cls, cells: Array, axis: int) -> Self:
        """A quarter turn, anticlockwise seen from the axis's tip, about the middle of these cells.

        They keep their lowest level, so that what stood on the floor still does.
        """
        unit = np.eye(3, dtype=int)[axis]
        matrix = np.outer(unit, unit) + np.cross(np.eye(3, dtype=int), unit)
        turned = cells @ matrix.T
        # Rounding towards zero brings four turns back to the start, also if the middle is between cells.
        shift = cells.min(0) - turned.min(0) + np.trunc((np.ptp(cells, axis=0) - np.ptp(turned, axis=0)) / 2)
        shift[2] = cells[:, 2].min() - turned[:, 2].min()
        return cls(shift.astype(int), matrix)

    @classmethod
    def flipping(cls, cells: Array, axis: int) -> Self:
        unit = np.eye(3, dtype=int)[axis]
        return cls(unit * (cells.min(0) + cells.max(0)), np.diag(1 - 2 * unit))

    def then(self, other: "Placement") -> "Placement":
        return Placement(other.of(self.shift), other.matrix @ self.matrix)

    def of(self, cells: ArrayLike) -> Array:
        return np.asarray(cells) @ self.matrix.T + self.shift

    def of_face(self, face: str) -> str:
        return FACES[DIRECTIONS.tolist().index((self.matrix @ DIRECTIONS[FACES.index(face)]).tolist())]


def place(scene: VoxelScene, cells: Array, placement: Placement) -> VoxelScene:
    """Move voxels, over any that are in the way. Probes, cavities and regions of only them go along.

    Loads and held axes are the world's, so they keep their directions.
    """
    chosen = np.zeros(len(scene.voxels), bool)
    chosen[rows_of(scene, cells)] = True
    part = scene.voxels.take(chosen)
    changes: dict[str, Any] = {}
    for key, probe in scene.probes.items():
        cell, face = ("cell", "face") if probe.type == "point" else ("rides_on", "facing")
        if getattr(probe, cell) is not None and part.find(getattr(probe, cell))[0] >= 0:
            changes[f"probes.{key}.{cell}"] = placement.of(getattr(probe, cell)).tolist()
            changes[f"probes.{key}.{face}"] = placement.of_face(getattr(probe, face))
    for key in _cavities_within(scene, part):
        changes[f"cavities.{key}.at"] = placement.of(scene.cavities[key].at).tolist()
    for key, region in scene.regions.items():
        inside = region.contains(scene.voxels.cells)
        if inside.any() and chosen[inside].all():
            changes |= {f"regions.{key}.{name}": value for name, value in _placed(region, placement).items()}
    moved = with_voxels(scene, scene.voxels.take(~chosen).merged(part.moved_to(placement.of(part.cells))))
    moved = moved.replace(changes)
    return scene if moved == scene else moved


def _cavities_within(scene: VoxelScene, part: Voxels) -> list[str]:
    """Those that these voxels enclose by themselves."""
    return [key for key, cavity in scene.cavities.items() if hollows_of(part, False).at(cavity.at) >= 0]


def _placed(region: Region, placement: Placement) -> dict[str, Any]:
    corners = placement.of(np.array([region.low, region.high]) - 0.5) + 0.5
    shape: str = region.shape
    if shape.startswith("cylinder"):
        shape = shape[:-1] + placement.of_face(f"+{shape[-1]}")[1]
    return {"low": corners.min(0).tolist(), "high": corners.max(0).tolist(), "shape": shape}


def copy(scene: VoxelScene, cells: Array) -> VoxelScene:
    """These voxels as a scene of their own, with their materials, modules, bodies, cavities and channels."""
    voxels = scene.voxels.take(rows_of(scene, cells))
    materials = {key: each for key, each in scene.materials.items() if key in voxels.material.keys}
    modules = {key: each for key, each in scene.modules.items() if key in voxels.module.keys}
    cavities = {key: scene.cavities[key] for key in _cavities_within(scene, voxels)}
    wired = {
        *voxels.channel.keys,
        *(user.channel for users in (materials, modules, cavities) for user in users.values()),
    }
    channels = {key: each for key, each in scene.gait.channels.items() if key in wired}
    bodies = {key: each for key, each in scene.bodies.items() if key in voxels.body.keys}
    tables = {"materials": materials, "modules": modules, "bodies": bodies, "gait.channels": channels}
    hollow = {"cavities": cavities, "solver.element": scene.solver.element}
    return VoxelScene(voxel_size=scene.voxel_size).replace({"voxels": voxels} | tables | hollow)


def paste(scene: VoxelScene, clip: VoxelScene, at: ArrayLike) -> VoxelScene:
    """With the clip's lowest corner at a cell. Each cube gets its own valve, and each body is a new one."""
    if not len(scene.voxels):
        scene = scene.replace({"voxel_size": clip.voxel_size})
    if clip.chambers():
        scene = scene.replace({"solver.element": "solid"})
    channels = {}
    for key, channel in clip.gait.channels.items():
        ours = scene.gait.channels.get(key)
        feeds_module = any(
            fed.channel == key for own in (clip.modules, clip.cavities) for fed in own.values()
        )
        if ours and ours.shape == channel.shape and not feeds_module:
            channels[key] = key
        else:
            scene, channels[key] = palette.add_channel(scene, channel)

    def rewired(user: Any) -> Any:
        return user.model_copy(update={"channel": channels.get(user.channel)})

    scene, materials = palette.adopt_materials(scene, {k: rewired(m) for k, m in clip.materials.items()})
    modules = {}
    for key, module in clip.modules.items():
        modules[key] = next_number(scene.modules, key.rstrip("0123456789")[:56])
        scene = scene.replace({f"modules.{modules[key]}": rewired(module)})
    for key, cavity in clip.cavities.items():
        inside = Cell(*np.add(np.subtract(cavity.at, clip.voxels.bounds()[0]), at).tolist())
        moved = rewired(cavity).model_copy(update={"at": inside})
        scene = scene.replace({f"cavities.{unused_key(key, scene.cavities)}": moved})
    bodies = {}
    for key, body in clip.bodies.items():
        bodies[key] = unused_key(key, scene.bodies) if key in scene.bodies else key
        name = f"{body.name[:190]} copy" if body.name and key in scene.bodies else body.name
        scene = scene.replace({f"bodies.{bodies[key]}": body.model_copy(update={"name": name})})
    voxels = palette.relabelled(
        clip.voxels, material=materials, channel=channels, module=modules, body=bodies
    )
    return with_voxels(scene, scene.voxels.merged(voxels.moved_to(cells_at(voxels, at))))


def cells_at(voxels: Voxels, at: ArrayLike) -> Array:
    """Their cells, if their lowest corner were at this one."""
    return voxels.cells - voxels.bounds()[0] + at


def beside(scene: VoxelScene, voxels: Voxels) -> Array:
    """A place for these voxels that is clear of the body: in front of it, a cell away."""
    if not len(scene.voxels):
        return np.zeros(3, int)
    low, size = scene.voxels.bounds()[0], np.ptp(voxels.bounds(), axis=0)
    return low - (0, size[1] + 1, 0)


def set_on_floor(scene: VoxelScene) -> VoxelScene:
    """Raise or lower all voxels together, until they just clear the floor or the terrain."""
    cells = scene.voxels.cells
    rise = (scenery.lowest_layers(scene, cells) - cells[:, 2]).max() if len(cells) else 0
    return place(scene, cells, Placement.moving((0, 0, rise)))
