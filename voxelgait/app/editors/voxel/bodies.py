"""The tool that marks voxels as a separate body, or drops a loose object."""

from functools import partial

import numpy as np

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.kit import NEW_BODY, Kit
from voxelgait.app.editors.voxel.placers import BandTool
from voxelgait.app.editors.voxel.selector import part_at
from voxelgait.app.viewport import Pointer
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array, Label
from voxelgait.physics.voxel.editing import bodies, figures
from voxelgait.physics.voxel.voxels import DIRECTIONS

MOST_LABELS = 30


class BodyTool(BandTool):
    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._active = False
        kit.shown_changed.connect(self._name_bodies)

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.kit.choices.drops:
            return "Click the ground or a face to put a loose object there."
        return "Click voxels, or drag a rectangle around them. Shift gives them back to the robot."

    def activate(self) -> None:
        self._active = True
        self._name_bodies()

    def deactivate(self) -> None:
        self._active = False
        self._name_bodies()

    def press(self, pointer: Pointer) -> bool:
        return not self.kit.choices.drops and super().press(pointer)

    def click(self, pointer: Pointer) -> bool:
        choices, cells = self.kit.choices, self.pointed_at(pointer)
        if not len(cells):
            return False
        name = bodies.OBJECTS[choices.object]
        self.leave()
        add = partial(bodies.add_object, cells=cells, material=choices.material, name=name)
        self.kit.create(f"Add {name.lower()}", add, "bodies")
        return True

    def pointed_at(self, pointer: Pointer) -> Array:
        kit, choices = self.kit, self.kit.choices
        spot = aiming.aim(kit, pointer) if kit.at_rest else None
        if spot is None or not (spot.on_body or choices.drops):
            return figures.NO_CELLS
        if not choices.drops:
            return part_at(kit.scene.voxels, spot, choices.marks)
        size, way = choices.object_size, DIRECTIONS[spot.face]
        low = spot.outside - np.where(way > 0, 0, np.where(way < 0, size - 1, (size - 1) // 2))
        cells = figures.solid(choices.object, low, low + size - 1, 1)  # type: ignore[arg-type]
        try:
            return bodies.lifted_clear(kit.scene, np.add(cells, (0, 0, choices.drop_height)))
        except SceneError as fault:
            kit.bench.warn(str(fault))
            return figures.NO_CELLS

    def preview(self, cells: Array) -> None:
        self.show_ghost(cells, self.kit.view.look.theme.highlight)

    def take(self, cells: Array, pointer: Pointer) -> None:
        mark(self.kit, cells, "" if pointer.shift else self.kit.choices.body)

    def _name_bodies(self) -> None:
        """Bodies of one material look alike, so the tool says which is which."""
        scene, labels = self.kit.scene, []
        for key in scene.voxels.body.keys[:MOST_LABELS] if self._active and self.kit.at_rest else ():
            cells = bodies.cells_of(scene, key)
            top = np.append(cells[:, :2].mean(0) + 0.5, cells[:, 2].max() + 1) * scene.voxel_size
            labels.append(Label((scene.bodies[key].name or key)[:30] if key else "Robot", top))
        self.kit.view.set_labels("bodies", *labels)


def mark(kit: Kit, cells: Array, key: str = NEW_BODY) -> None:
    """Give voxels to a new body, to one that is there, or with "" to the robot."""
    if key == NEW_BODY:
        kit.create("Make body", partial(bodies.separate, cells=cells), "bodies")
    else:
        kit.edit(f"Join voxels to {key or 'the robot'}", partial(bodies.join, cells=cells, key=key))
