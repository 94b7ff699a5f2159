"""One use of a brush, from press to release, in the 3D view or in a layer. It is one step to undo."""

from functools import cached_property

import numpy as np

from voxelgait.app.editors.voxel.kit import NEW_CHANNEL, Kit
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import figures, palette, scenery, strokes
from voxelgait.physics.voxel.editing.mixes import Mix
from voxelgait.physics.voxel.scene import VoxelScene

ERASING, VALUE = "#ff5147", "#ffffff"


class Stroke:
    """`mode` is add, paint or erase; or draw, which adds and also paints what is there.

    What is added joins the body that it touches, and `body` if it touches several.
    """

    def __init__(self, kit: Kit, mode: str, body: str = "") -> None:
        self._kit, self._mode, self.before = kit, mode, kit.scene
        self._choices, self._body = kit.choices, body
        self._channel = kit.choices.channel
        self._label = {"add": "Add voxels", "draw": "Draw voxels", "erase": "Erase voxels"}.get(
            mode, f"Paint {kit.choices.paints.replace('modulus', 'stiffness')}"
        )

    @property
    def colour(self) -> str:
        """Of its preview."""
        if self._mode == "erase":
            return ERASING
        material = self.before.materials.get(self._choices.material)
        return material.colour if material and self._paints == "material" else VALUE

    @property
    def _paints(self) -> str:
        return self._choices.paints if self._mode == "paint" else "material"

    @cached_property
    def _builds_on_ground(self) -> bool:
        """Nothing is added under the ground, unless the lowest voxel is there already."""
        world, lowest = self.before.world, self.before.voxels.cells[:1]
        is_clear = (lowest[:, 2] >= scenery.lowest_layers(self.before, lowest)).all()
        return bool((world.floor or world.terrain) and is_clear)

    def covered(self, cells: Array) -> Array:
        """What it would change of these cells and their mirror images."""
        cells = figures.mirrored(cells[self._choices.shown(cells)], self._choices.mirror)
        filled = self.before.voxels.find(cells) >= 0
        if self._mode in ("paint", "erase"):
            return cells[filled]
        if self._builds_on_ground:
            above = cells[:, 2] >= scenery.lowest_layers(self.before, cells)
            cells, filled = cells[above], filled[above]
        return cells if self._mode == "draw" else cells[~filled]

    def lay(self, cells: Array) -> None:
        self.apply(self.covered(cells))

    def apply(self, cells: Array) -> None:
        """To exactly these cells."""
        if len(cells):
            self._kit.edit(self._label, lambda scene: self._applied(scene, cells), merge=self)
            if self._channel in self._kit.scene.gait.channels:
                self._kit.choose(channel=self._channel)

    def cancel(self) -> None:
        self._kit.bench.change(self.before, self._label, merge=self)

    def _applied(self, scene: VoxelScene, cells: Array) -> VoxelScene:
        if self._mode == "erase":
            return strokes.erase(scene, cells)
        if self._paints == "material":
            return self._filled(scene, cells)
        if self._paints == "channel":
            if self._channel == NEW_CHANNEL:
                scene, self._channel = palette.add_sine_channel(scene)
            self._warn_if_passive(scene, cells)
            return strokes.paint_values(scene, cells, channel=self._channel)
        value = getattr(self._choices, self._paints)
        return strokes.paint_values(scene, cells, **{self._paints: np.nan if value is None else value})

    def _filled(self, scene: VoxelScene, cells: Array) -> VoxelScene:
        filling = self._choices.filling
        if not scene.materials:
            scene, filling = palette.add_material(scene, palette.STARTERS["soft"])
        filling = filling or next(iter(scene.materials))
        for key in (filling.first, filling.second) if isinstance(filling, Mix) else (filling,):
            scene = palette.wire_muscle(scene, key)
        if self._mode != "add":
            scene = strokes.paint(scene, cells, filling)
        return scene if self._mode == "paint" else strokes.add(scene, cells, filling, self._body)

    def _warn_if_passive(self, scene: VoxelScene, cells: Array) -> None:
        keys = scene.voxels.material.take(strokes.rows_of(scene, cells)).keys
        if self._channel and not any(
            scene.materials[key].expansion for key in keys if key in scene.materials
        ):
            self._kit.bench.warn("These voxels will not move until their material has an expansion.")


def dragged_figure(figure: str, start: Array, end: Array, way: Array, depth: int | None) -> Array:
    """A box, ellipsoid or cylinder between two cells, at least `depth` cells long in the direction `way`."""
    axis, span = int(np.abs(way).argmax()), np.abs(end - start) + 1
    if depth is None:
        depth = 1 if figure == "box" else int(np.delete(span, axis).min())
    corners = np.array([start, end, start + way * (depth - 1)])
    return figures.solid(figure, corners.min(0), corners.max(0), axis)  # type: ignore[arg-type]
