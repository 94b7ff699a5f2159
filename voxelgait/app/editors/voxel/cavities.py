"""The tool that hollows out a shape, carves chambers and gives a cavity its air."""

from functools import partial

import numpy as np

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.aiming import Spot
from voxelgait.app.editors.voxel.brushes import GhostTool
from voxelgait.app.editors.voxel.kit import HELD_PRESSURE, NEW_CHANNEL, Kit
from voxelgait.app.editors.voxel.selector import part_at
from voxelgait.app.viewport import Pointer
from voxelgait.app.widgets import units
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array, Label
from voxelgait.physics.voxel.cavities import Cavity
from voxelgait.physics.voxel.drawing import AIR
from voxelgait.physics.voxel.editing import figures, hollowing
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels

USES = {"hollow": "Hollow out", "chamber": "Chamber", "wire": "Wire"}
_HINTS = {
    "hollow": "Click a shape or a module to leave only its wall.",
    "chamber": "Drag a rectangle over a face to carve a chamber beneath it. Chambers that touch are one.",
    "wire": "Click a cavity to give it this supply.",
}
MOST_LABELS = 30


class CavityTool(GhostTool):
    """While it is in use, the skin is see-through."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._start: Spot | None = None
        self._carved = figures.NO_CELLS
        self._core: tuple[tuple[object, ...], Voxels] = (), Voxels()  # with what it was found for
        self._was_see_through: bool | None = None  # None while another tool is in use
        kit.shown_changed.connect(self._name_cavities)

    @property
    def hint(self) -> str:  # type: ignore[override]
        return _HINTS[self.kit.choices.hollows]

    def activate(self) -> None:
        self._was_see_through = self.kit.view.look.see_through
        self.kit.view.restyle(see_through=True)
        self._name_cavities()

    def deactivate(self) -> None:
        self.kit.view.restyle(see_through=bool(self._was_see_through))
        self._was_see_through = None
        self._name_cavities()

    def hover(self, pointer: Pointer) -> None:
        spot, use = self._spot(pointer), self.kit.choices.hollows
        if spot is None or use == "wire":
            self.leave()
        else:
            self.show_ghost(
                self._inside(spot).cells if use == "hollow" else self._beneath(spot, spot.cell), AIR
            )

    def press(self, pointer: Pointer) -> bool:
        self._start = self._spot(pointer) if self.kit.choices.hollows == "chamber" else None
        if self._start:
            self._carved = self._beneath(self._start, self._start.cell)
        return self._start is not None

    def drag(self, pointer: Pointer) -> None:
        if self._start and (cell := aiming.in_plane(self.kit, pointer.ray, self._start)) is not None:
            self._carved = self._beneath(self._start, cell)
            self.show_ghost(self._carved, AIR, measured=True)

    def release(self, pointer: Pointer) -> None:
        self.cancel()
        if len(self._carved):
            self._make("Carve chamber", partial(hollowing.carve, cells=self._carved))
        else:
            self.kit.bench.warn(
                f"There is no room for a chamber there, under a wall of {self.kit.choices.wall}."
            )

    def cancel(self) -> None:
        self._start = None
        self.leave()

    def click(self, pointer: Pointer) -> bool:
        if (spot := self._spot(pointer)) is None or pointer.hit is None:
            return False
        self.leave()
        scene = self.kit.scene
        if self.kit.choices.hollows == "hollow":
            self._make(
                "Hollow out",
                partial(hollowing.hollow_out, cells=self._shape(spot), wall=self.kit.choices.wall),
            )
            return True
        cell = hollowing.first_hollow_along(
            scene, pointer.hit.point / scene.voxel_size, pointer.ray.direction
        )
        if cell is None:
            self.kit.bench.warn("There is no closed cavity behind that point.")
        else:
            self._make("Wire cavity", partial(self._wired, cell=cell))
        return True

    def _wired(self, scene: VoxelScene, cell: Array) -> tuple[VoxelScene, str]:
        scene, choices = hollowing.with_cavities_listed(scene), self.kit.choices
        key = hollowing.cavity_at(scene, cell)
        if choices.supply == NEW_CHANNEL:
            return hollowing.give_own_valve(scene, key), key
        if choices.supply == HELD_PRESSURE:
            return hollowing.supply(scene, key, pressure=choices.pressure), key
        return hollowing.supply(scene, key, channel=choices.supply or None), key

    def _make(self, label: str, make: partial[tuple[VoxelScene, str]]) -> None:
        was_solid = self.kit.scene.solid
        if self.kit.create(label, make, "cavities") and not was_solid:
            self.kit.bench.notify("Only solid elements hold air, so the scene now uses them.")

    def _spot(self, pointer: Pointer) -> Spot | None:
        return aiming.on_body(self.kit.scene.voxels, pointer.hit) if self.kit.at_rest else None

    def _shape(self, spot: Spot) -> Array:
        voxels = self.kit.scene.voxels
        return part_at(voxels, spot, "part" if voxels.module[voxels.find(spot.cell)[0]] else "piece")

    def _inside(self, spot: Spot) -> Voxels:
        """What lies under the wall of the shape that is pointed at."""
        voxels, wall = self.kit.scene.voxels, self.kit.choices.wall
        [row] = voxels.find(spot.cell)
        if self._core[0] != (subject := (voxels, wall, voxels.module[row], voxels.pieces[row])):
            try:
                self._core = subject, Voxels(hollowing.core(Voxels(self._shape(spot)), wall))
            except SceneError:  # too large; a click says so
                self._core = subject, Voxels()
        return self._core[1]

    def _beneath(self, start: Spot, end: Array) -> Array:
        """The part of the core that lies under a rectangle on a face, as deep as was chosen."""
        choices, core, axis = self.kit.choices, self._inside(start), start.axis
        within = (core.cells >= np.minimum(start.cell, end)) & (core.cells <= np.maximum(start.cell, end))
        depths = (core.cells[:, axis] - start.cell[axis]) * (-1 if start.face % 2 else 1)
        within[:, axis] = depths >= 0
        chosen = within.all(1)
        if choices.chamber_depth and chosen.any():
            chosen &= depths < depths[chosen].min() + choices.chamber_depth
        cells = figures.mirrored(core.cells[chosen], choices.mirror)
        return cells[core.find(cells) >= 0]

    def _name_cavities(self) -> None:
        is_shown = self._was_see_through is not None and self.kit.at_rest
        self.kit.view.set_labels("cavities", *(cavity_labels(self.kit.scene) if is_shown else ()))


def cavity_labels(scene: VoxelScene) -> list[Label]:
    labels = []
    for number, (key, cavity, _) in enumerate(scene.chambers()[:MOST_LABELS]):
        walls = scene.voxels.cells[(scene.hollows().beyond == number).any(1)]
        text = f"{(cavity.name or key or 'hollow')[:24]}: {supply_of(cavity)}"
        labels.append(Label(text, (walls.mean(0) + 0.5) * scene.voxel_size))
    return labels


def supply_of(cavity: Cavity) -> str:
    if cavity.pressure is not None:
        return units.quantity(cavity.pressure, "Pa", "kPa", digits=3)
    if cavity.volume_ratio is not None:
        return f"{cavity.volume_ratio:.3g} × volume"
    return f"channel {cavity.channel}" if cavity.channel else "sealed"
