"""What the view shows of the editor's state: the section, the mirror planes and what is selected."""

import numpy as np
from PySide6.QtCore import QObject

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.cavities import cavity_labels
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.viewport.widget import SECTION
from voxelgait.physics.frame import Array, Boxes, Shapes
from voxelgait.physics.simulation import Action
from voxelgait.physics.voxel.drawing import Picture
from voxelgait.physics.voxel.editing import bodies
from voxelgait.physics.voxel.surface import Surface
from voxelgait.render.annotations import AXIS_COLOURS
from voxelgait.render.look import Section
from voxelgait.render.outlines import box_outline

# The section lies this many voxel edges inside its layer, so that no face lies exactly in it.
INSET = 0.002


class Guides(QObject):
    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._kit = kit
        self._marks_layer = False
        self._told: tuple[object, int | None] = None, None  # a run, known by its film, and where it is cut
        for signal in (kit.changed, kit.shown_changed, kit.bench.selection_changed):
            signal.connect(self._draw)

    def mark_layer(self, shown: bool) -> None:
        self._marks_layer = shown
        self._draw()

    def _draw(self) -> None:
        kit, choices = self._kit, self._kit.choices
        if kit.signalsBlocked():
            return
        place = (choices.layer + (1 - INSET if choices.hides_above else INSET)) * kit.scene.voxel_size
        is_cut = kit.at_rest and choices.cut
        kit.view.restyle(section=Section(choices.axis, place, choices.hides_above) if is_cut else None)
        kit.view.set_overlay(SECTION, *([self._cut_faces()] if is_cut else []))
        kit.view.set_labels(SECTION, *(cavity_labels(kit.scene) if is_cut else ()))
        self._cut_the_run()
        kit.view.set_overlay("guides", *(self._planes() if kit.at_rest else []))

    def _cut_the_run(self) -> None:
        """A moving body would leave a fixed plane behind, so its simulation draws it cut instead."""
        run, choices, cells = self._kit.bench.run, self._kit.choices, self._kit.scene.voxels.cells
        if not ((run.live or run.is_solved) and run.scene is self._kit.scene):
            return
        face = None
        if choices.cut:
            row = int(np.abs(cells[:, choices.axis] - choices.layer).argmin())
            face = 6 * row + 2 * choices.axis + choices.hides_above
        film, told = self._told
        if face != (told if film is run.film else None):
            self._told = run.film, face
            run.send(Action("cut", face))

    def _cut_faces(self) -> Shapes:
        """A frame holds only the body's skin, so the cut is closed with the faces of its layer."""
        scene, choices = self._kit.scene, self._kit.choices
        bonded = np.zeros((len(scene.voxels), 6), np.int32)
        bonded[
            scene.voxels.cells[:, choices.axis] == choices.layer, 2 * choices.axis + choices.hides_above
        ] = -1
        return (
            Picture(scene, Surface(scene.voxels.cells, bonded)).at_rest(self._kit.bench.run.field).shapes[0]
        )

    def _planes(self) -> list[Shapes]:
        scene, choices, accent = self._kit.scene, self._kit.choices, self._kit.view.look.theme.highlight
        shapes: list[Shapes] = []
        for axis, total in enumerate(choices.mirror):
            if total is not None:
                low, high = self._slab(axis, (total + 1) / 2, 0)
                colours = aiming.tinted(AXIS_COLOURS[axis], 1, 36)
                shapes.append(
                    Boxes(centres=np.array([low + high]) / 2, sizes=np.array([high - low]), colours=colours)
                )
        if self._marks_layer or choices.cut:
            shapes.append(
                box_outline(*self._slab(choices.axis, choices.layer + choices.hides_above, 0), accent)
            )
        table, _, key = self._kit.bench.selection.partition(".")
        if table == "regions" and (region := scene.regions.get(key.partition(".")[0])):
            low, high = np.array([region.low, region.high]) * scene.voxel_size
            shapes.append(box_outline(low, high, accent))
        elif table == "bodies" and key in scene.bodies and len(cells := bodies.cells_of(scene, key)):
            low, high = np.array([cells.min(0), cells.max(0) + 1]) * scene.voxel_size
            shapes.append(box_outline(low, high, accent))
        return shapes

    def _slab(self, axis: int, start: float, thickness: float) -> tuple[Array, Array]:
        """Across the body and a little beyond, in metres."""
        low, high = np.array(self._kit.scene.voxels.bounds(), float)
        margin = 1 if len(self._kit.scene.voxels) else 4
        low, high = low - (margin, margin, 0), high + margin
        low[axis], high[axis] = start, start + thickness
        return low * self._kit.scene.voxel_size, high * self._kit.scene.voxel_size
