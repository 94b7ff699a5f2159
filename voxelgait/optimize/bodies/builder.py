"""From a genome to a body. Each field is a change to a base: the drawn body, or else a plain box.

Only the robot evolves. The scene's other bodies stay as they are, and it grows around them.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.optimize.bodies.encodings import ENCODINGS
from voxelgait.optimize.settings import BodySettings
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Labels, Voxels

_OF_ROBOT = ("material", "channel", "module")
Ingredient = tuple[str, str, str]  # material, channel and module
_UP = np.array([0, 0, 1])
MOST_CELLS = 64**3
BRAIN = "brain"  # the one entry of a genome that is no trait of the body
DRAWN_BIAS = 0.5  # a field must pass this to add a voxel to the drawn body, or to take one away
STEPS = 32  # a layer has this many values, so that a mutation too slight to matter makes no new body


class Builder:
    def __init__(self, scene: VoxelScene, settings: BodySettings, from_drawn: bool) -> None:
        self._scene, self._settings = scene, settings
        self._drawn = drawn_robot(scene) if from_drawn else Voxels()
        self._scenery = scene.voxels.take(~scene.voxels.body.mask(""))
        self._regions = [own for own in scene.regions.values() if not own.contains(self._scenery.cells).any()]
        if from_drawn and not len(self._drawn):
            raise SceneError("There is no drawn body to start from. Draw one, or start from scratch.")
        self.origin, self.size = workspace(self._drawn, settings)
        if scene.task:
            self.origin, self.size = np.array(scene.task.start.low), tuple(scene.task.start.size)
        if np.prod(self.size) > MOST_CELLS:
            raise SceneError(f"A body evolves in a box of at most {MOST_CELLS:,} cells, not {self.size}.")
        self.encoding = ENCODINGS[settings.encoding](self.size)
        self._cells = np.argwhere(np.ones(self.size)) + self.origin
        self._rows = self._drawn.find(self._cells)
        self._ingredients = _ingredients(scene, self._drawn)
        self._base = self._drawn_ingredients()
        self._mirror = _mirror(self.size, settings.symmetry)
        blocked = self._mirror[self._scenery.find(self._cells) >= 0]
        self._free = ~np.isin(self._mirror, blocked)
        if not self._free.any():
            raise SceneError("Other bodies fill the box in which the robot evolves. Enlarge body.size.")
        self._fewest = settings.least_fill * self._free.sum()
        if from_drawn:
            self._fewest = min(self._fewest, len(self._drawn) / 2)
        self._materials = [scene.materials[material] for material, _, _ in self._ingredients]
        self._shapes = [_channel_shape(scene, ingredient) for ingredient in self._ingredients]
        if scene.gait.channels and not any(self._shapes):
            raise SceneError("No material both expands and has a channel, so no body could move.")

    def build(self, genome: dict[str, Any]) -> Voxels | None:
        """Its largest piece, with the other bodies. None if it is too small, unheld or without muscle."""
        fields = {
            trait: self.encoding.express(genes).ravel()[self._mirror]
            for trait, genes in genome.items()
            if trait != BRAIN
        }
        rows = self._rows[self._mirror]
        filled = self._free & (rows >= 0) if len(self._drawn) else self._free
        if "shape" in fields:
            bias = np.where(filled, DRAWN_BIAS, -DRAWN_BIAS) if len(self._drawn) else 0
            filled = self._largest_piece(self._free & (fields["shape"] + bias > 0))
        if filled.sum() < max(self._fewest, 1):
            return None

        cells, rows = self._cells[filled], rows[filled]
        fields = {trait: field[filled] for trait, field in fields.items()}
        choice = self._choices(self._base[self._mirror][filled], fields.get("material"))
        shapes = np.array(self._shapes)[choice]
        if self._scene.gait.channels and not (shapes != "").any():
            return None
        if not all(region.contains(cells).any() for region in self._regions):
            return None
        labels = dict(zip(_OF_ROBOT, zip(*self._ingredients, strict=True), strict=True))
        columns: dict[str, Any] = {name: Labels(keys, choice) for name, keys in labels.items()}
        robot = Voxels(self._placed(cells), **columns, **self._layers(fields, rows, choice, shapes == "sine"))
        return self._scenery.merged(robot)

    def _largest_piece(self, filled: Array) -> Array:
        from scipy.ndimage import label

        pieces, count = label(filled.reshape(self.size))
        if not count:
            return filled
        piece = pieces.ravel() == np.bincount(pieces.ravel())[1:].argmax() + 1
        # One of two mirrored halves that do not touch would be no symmetric body.
        return piece if (piece == piece[self._mirror]).all() else np.zeros_like(piece)

    def _choices(self, base: Array, field: Array | None) -> Array:
        count = len(self._ingredients)
        if field is None:
            return base
        if len(self._drawn):
            return (base + np.rint(field * min(count, 4) / 2).astype(int)) % count
        return np.minimum(((field + 1) / 2 * count).astype(int), count - 1)

    def _layers(self, fields: dict[str, Array], rows: Array, choice: Array, sine: Array) -> dict[str, Array]:
        layers = {
            name: np.where(rows >= 0, values[rows], np.nan) for name, values in self._drawn.layers.items()
        }

        def base(name: str, default: Any) -> Array:
            own = layers.get(name, np.full(len(rows), np.nan))
            return np.where(np.isnan(own), default, own)

        steps = {trait: np.rint(field * STEPS) / STEPS for trait, field in fields.items()}
        if "phase" in steps:
            layers["phase"] = np.where(sine, (base("phase", 0) + steps["phase"]) % 1, np.nan)
        if "stiffness" in steps:
            own = np.array([np.nan if m.rigid else m.initial_modulus for m in self._materials])[choice]
            layers["modulus"] = base("modulus", own) * self._settings.stiffness_range ** steps["stiffness"]
        if "growth" in steps:
            layers["final_size"] = base("final_size", 1) * (1 + self._settings.growth_range * steps["growth"])
        return layers

    def _placed(self, cells: Array) -> Array:
        """Set down in its box, and at the origin if place is no matter: moved copies are one body."""
        scene = self._scene
        if self._regions:
            return cells
        if len(self._scenery):
            while cells[:, 2].min() > self.origin[2] and (self._scenery.find(cells - _UP) < 0).all():
                cells = cells - _UP
            return cells
        alone = not (scene.probes or scene.world.obstacles or scene.world.terrain or len(self._drawn))
        return cells - (cells.min(0) - self.origin) * (alone, alone, 1)

    def _drawn_ingredients(self) -> Array:
        """For each cell, that of the nearest drawn voxel. From scratch: the first that actuates."""
        if not len(self._drawn):
            active = [bool(_channel_shape(self._scene, ingredient)) for ingredient in self._ingredients]
            return np.full(len(self._cells), np.argmax(active))
        from scipy.spatial import KDTree

        own = [self._ingredients.index(ingredient) for ingredient in _each_voxel(self._drawn)]
        return np.array(own)[KDTree(self._drawn.cells).query(self._cells)[1]]


def drawn_robot(scene: VoxelScene) -> Voxels:
    return scene.voxels.take(scene.voxels.body.mask(""))


def workspace(drawn: Voxels, settings: BodySettings) -> tuple[Array, tuple[int, ...]]:
    """The lowest cell and the size of the box. A drawn body stands in its middle, with room to grow."""
    if not len(drawn):
        return np.zeros(3, int), settings.size
    low, high = drawn.bounds()
    if "shape" not in settings.traits:
        return low, tuple((high - low).tolist())
    spare = np.maximum(settings.size - (high - low), 1)
    margin = np.append((spare[:2] + 1) // 2, 0)
    return low - margin, tuple((high - low + 2 * margin + (0, 0, spare[2])).tolist())


def fingerprint(voxels: Voxels, weights: Sequence[float] = ()) -> str:
    digest = hashlib.blake2b(voxels.cells.tobytes() + np.array(weights, float).tobytes(), digest_size=8)
    for name in _OF_ROBOT:
        labels = getattr(voxels, name)
        digest.update(repr(labels.keys).encode() + labels.codes.tobytes())
    for name, values in voxels.layers.items():
        digest.update(name.encode() + np.nan_to_num(values + 0.0, nan=-1).tobytes())
    return digest.hexdigest()


def _each_voxel(voxels: Voxels) -> list[Ingredient]:
    return [(voxels.material[row], voxels.channel[row], voxels.module[row]) for row in range(len(voxels))]


def _ingredients(scene: VoxelScene, drawn: Voxels) -> list[Ingredient]:
    """What the drawn body is made of, then the rest of the palette: unwired muscle once for each channel.

    A passive material that only other bodies are made of is theirs alone.
    """
    ingredients = sorted(set(_each_voxel(drawn)))
    of_scenery = set(scene.voxels.material.keys) - set(drawn_robot(scene).material.keys)
    for key, material in scene.materials.items():
        if key not in drawn.material.keys and (material.expansion or key not in of_scenery):
            unwired = material.expansion and not material.channel and scene.gait.channels
            ingredients += [(key, channel, "") for channel in (scene.gait.channels if unwired else [""])]
    if not ingredients:
        raise SceneError("The scene has no materials to build bodies of.")
    if missing := {material for material, _, _ in ingredients} - scene.materials.keys():
        raise SceneError(f"The material '{missing.pop()}' is not defined. Repaint its voxels or add it.")
    return ingredients


def _channel_shape(scene: VoxelScene, ingredient: Ingredient) -> str:
    """'sine' or 'valve', or nothing if it does not actuate."""
    key, channel, module = ingredient
    material = scene.materials[key]
    driver = channel or (module and scene.modules[module].channel) or material.channel
    return scene.gait.channels[driver].shape if driver and material.expansion else ""


def _mirror(size: tuple[int, ...], symmetry: str) -> Array:
    """For each cell, the cell whose genes it takes."""
    index = np.indices(size)
    for axis, name in enumerate("xy"):
        if name in symmetry:
            index[axis] = np.minimum(index[axis], size[axis] - 1 - index[axis])
    return np.ravel_multi_index(tuple(index), size).ravel()
