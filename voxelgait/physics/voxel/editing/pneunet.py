"""A bending actuator from its usual numbers.

After Mosadegh et al., "Pneumatic Networks for Soft Robotics that Actuate Rapidly" (2014).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Cell, Model, parameter, unused_key
from voxelgait.physics.voxel.cavities import Cavity
from voxelgait.physics.voxel.editing import figures, fixtures, strokes
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import PointProbe

_EMPTY, _RUBBER, _BASE = range(3)
_FINEST = 1e-6  # m


def _length(default: float, about: str) -> Any:
    return parameter(default, "m", about, shown_in="mm", ge=_FINEST, le=10)


class PneuNet(Model):
    """A row of chambers on a layer that cannot stretch. It points along +x, and bends towards that layer."""

    chambers: int = parameter(5, help="How many.", ge=1, le=200)
    chamber_length: float = _length(0.004, "Inside, along the finger.")
    chamber_width: float = _length(0.012, "Inside, across the finger.")
    chamber_height: float = _length(0.012, "Inside, from the base layer up.")
    wall: float = _length(0.002, "Around the chambers, and over the air channel.")
    gap: float = _length(0.004, "Between the walls of two chambers.")
    base_layer: float = _length(0.002, "The thickness of the stiffer layer underneath.")
    channel_width: float = _length(0.004, "Of the air channel that joins the chambers.")
    channel_height: float = _length(0.002, "Of the air channel, which runs on the base layer.")

    def lengths(self) -> dict[str, float]:
        return self.model_dump(exclude={"chambers"})

    def largest_voxel(self) -> float:
        """The longest edge that divides every length, and keeps the air channel in the middle."""
        lengths = [*self.lengths().values(), (self.chamber_width - self.channel_width) / 2]
        return round(math.gcd(*(round(length / _FINEST) for length in lengths)) * _FINEST, 9)

    def voxels(self, edge: float, rubber: str, base: str) -> Voxels:
        """Of these two materials, with the lowest corner at cell (0, 0, 0)."""
        length, width, height, wall, gap, layer, channel_width, channel_height = self._counts(edge)
        outer = length + 2 * wall
        size = self.chambers * (outer + gap) - gap, width + 2 * wall, layer + height + wall
        if math.prod(size) > figures.MOST_CELLS:
            raise SceneError(
                f"In voxels of {edge * 1e3:g} mm, this PneuNet spans {math.prod(size):,} cells."
                f" The limit is {figures.MOST_CELLS:,}: choose rounder lengths, or larger voxels."
            )
        grid = np.full(size, _RUBBER)
        grid[:, :, :layer] = _BASE
        along = np.arange(size[0]) % (outer + gap)
        grid[along >= outer, :, layer + channel_height + wall :] = _EMPTY
        grid[(wall <= along) & (along < wall + length), wall:-wall, layer:-wall] = _EMPTY
        beside = (size[1] - channel_width) // 2
        grid[wall:-wall, beside : beside + channel_width, layer : layer + channel_height] = _EMPTY
        return Voxels.from_grid(grid, {_RUBBER: rubber, _BASE: base})

    def _counts(self, edge: float) -> list[int]:
        if self.channel_width > self.chamber_width or self.channel_height >= self.chamber_height:
            raise SceneError("A PneuNet's air channel must be lower than its chambers, and no wider.")
        for name, length in self.lengths().items():
            if abs(length / edge - max(round(length / edge), 1)) > 1e-3:
                raise SceneError(
                    f"The PneuNet's {name.replace('_', ' ')} of {length * 1e3:g} mm is no whole number of"
                    f" {edge * 1e3:g} mm voxels. Change it, or use voxels of"
                    f" {self.largest_voxel() * 1e3:g} mm."
                )
        return [round(length / edge) for length in self.lengths().values()]


def add_pneunet(
    scene: VoxelScene,
    design: PneuNet,
    rubber: str,
    base: str,
    at: ArrayLike = (0, 0, 0),
    *,
    key: str = "finger",
    clamped: bool = True,
) -> tuple[VoxelScene, str]:
    """In the scene's voxels, of two of its materials, with the lowest corner at a cell. And its cavity's key.

    The scene becomes one of solids. The cavity is sealed until it is given a supply, and a probe at the tip
    reads the bend. The clamp holds one more layer of voxels, before the first, so all of the finger bends.
    """
    for material in (rubber, base):
        scene.get(f"materials.{material}")
    at = np.asarray(at)
    finger = design.voxels(scene.voxel_size, rubber, base)
    root = finger.take(finger.cells[:, 0] == (0 if clamped else -1))
    voxels = finger.merged(root.moved_to(root.cells - (1, 0, 0)))
    if (scene.voxels.find(voxels.cells + at) >= 0).any():
        raise SceneError("The PneuNet would overlap the body there.")
    key, (length, width, _) = unused_key(key, scene.cavities), finger.bounds()[1]
    inside = np.array([design.wall, design.wall, design.base_layer]) / scene.voxel_size
    probe = unused_key("tip", scene.probes)
    scene = strokes.with_voxels(scene, scene.voxels.merged(voxels.moved_to(voxels.cells + at))).replace(
        {
            "solver.element": "solid",
            f"cavities.{key}": Cavity(at=_cell(inside.round() + at)),
            f"probes.{probe}": PointProbe(cell=_cell(np.add((length - 1, width // 2, 0), at)), face="+x"),
        }
    )
    if clamped:
        scene, _ = fixtures.add_region(scene, root.cells - (1, 0, 0) + at, "clamp")
    return scene, key


def _cell(indices: Array) -> Cell:
    return Cell(*indices.astype(int).tolist())
