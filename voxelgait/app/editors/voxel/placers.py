"""The tools that place a module, a region or a probe."""

from itertools import product

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.editors.voxel.brushes import GhostTool
from voxelgait.app.editors.voxel.kit import NEW_CHANNEL, Choices, Kit
from voxelgait.app.editors.voxel.stroke import ERASING
from voxelgait.app.viewport import Pointer
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel import markers
from voxelgait.physics.voxel.editing import figures, fixtures, modules, placing
from voxelgait.physics.voxel.editing.placing import Placement
from voxelgait.physics.voxel.pneumatics import Stamp
from voxelgait.physics.voxel.scene import VoxelScene


class ModuleTool(GhostTool):
    hint = "Click a face or the floor to add a module. Shift places it off the grid of modules; R turns it."

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._pointer: Pointer | None = None

    def hover(self, pointer: Pointer) -> None:
        self._pointer, sites = pointer, self._sites(pointer)
        cells = np.concatenate(
            [figures.NO_CELLS, *(placing.cells_at(stamp.voxels, at) for stamp, at in sites)]
        )
        fits = bool(sites) and modules.fits(self.kit.scene, *sites[0])
        self.show_ghost(cells, self.kit.view.look.theme.highlight if fits else ERASING)

    def click(self, pointer: Pointer) -> bool:
        sites, valve, before = self._sites(pointer), self.kit.choices.valve, self.kit.scene.modules
        spot = aiming.on_body(self.kit.scene.voxels, pointer.hit)
        body = aiming.body_of(self.kit.scene.voxels, spot) if spot else ""

        def add(scene: VoxelScene) -> tuple[VoxelScene, str]:
            for number, (stamp, at) in enumerate(sites):
                if number == 0 or modules.fits(scene, stamp, at):  # a mirror image may be the module itself
                    scene = modules.add_module(
                        scene, stamp, at, None if valve in (NEW_CHANNEL, "") else valve, body
                    )
            return scene, next(key for key in scene.modules if key not in before)

        if sites:
            self.leave()
            self.kit.create("Add module", add, "modules")
        return True

    def key(self, event: QKeyEvent) -> bool:
        if event.key() != Qt.Key.Key_R:
            return False
        self.turn(0 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 2)
        if self._pointer and self.kit.view.underMouse():
            self.hover(Pointer(self.kit.view, self._pointer.position))
        return True

    def turn(self, axis: int = 2) -> None:
        stamp = self.kit.choices.stamp
        self.kit.choose(stamp=modules.placed_stamp(stamp, Placement.turning(stamp.voxels.cells, axis)))

    def _sites(self, pointer: Pointer) -> list[tuple[Stamp, Array]]:
        """Where the module would go, and then its mirror images."""
        spot = aiming.aim(self.kit, pointer) if self.kit.at_rest else None
        if spot is None:
            return []
        stamp = self.kit.choices.stamp
        at = modules.site(self.kit.scene, stamp, spot.cell, spot.face, snap=not pointer.shift)
        sites = []
        for totals in product(
            *([None] if total is None else [None, total] for total in self.kit.choices.mirror)
        ):
            signs = [1 if total is None else -1 for total in totals]
            image = Placement(np.array([total or 0 for total in totals]), np.diag(signs))
            sites.append(
                (modules.placed_stamp(stamp, image), image.of(placing.cells_at(stamp.voxels, at)).min(0))
            )
        return sites


class BandTool(GhostTool):
    """Acts on the voxels that a click points at, or that a dragged rectangle holds."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._band: aiming.Band | None = None

    def hover(self, pointer: Pointer) -> None:
        self.preview(self.pointed_at(pointer))

    def press(self, pointer: Pointer) -> bool:
        if not self.kit.at_rest or aiming.is_on_marker(self.kit.scene, pointer):
            return False
        self._band = aiming.Band(self.kit, pointer.position)
        return True

    def drag(self, pointer: Pointer) -> None:
        assert self._band
        self._band.stretch(pointer.position)
        if self._band.dragged:
            self.preview(self._band.cells())

    def release(self, pointer: Pointer) -> None:
        assert self._band
        cells = self._band.cells() if self._band.dragged else self.pointed_at(pointer)
        self.cancel()
        if len(cells):
            self.take(cells, pointer)

    def cancel(self) -> None:
        if self._band:
            self._band.close()
        self._band = None
        self.leave()

    def pointed_at(self, pointer: Pointer) -> Array:
        raise NotImplementedError

    def preview(self, cells: Array) -> None:
        raise NotImplementedError

    def take(self, cells: Array, pointer: Pointer) -> None:
        raise NotImplementedError


class RegionTool(BandTool):
    hint = "Click a flat face, or drag a rectangle around voxels."

    def take(self, cells: Array, pointer: Pointer) -> None:
        add_region(self.kit, cells)

    def pointed_at(self, pointer: Pointer) -> Array:
        spot = aiming.on_body(self.kit.scene.voxels, pointer.hit) if self.kit.at_rest else None
        return figures.flat_face(self.kit.scene.voxels, spot.cell, spot.face) if spot else figures.NO_CELLS

    def preview(self, cells: Array) -> None:
        """A region is a box, so it may hold more voxels than were pointed at."""
        if len(cells):
            every = self.kit.scene.voxels.cells
            cells = every[((every >= cells.min(0)) & (every <= cells.max(0))).all(1)]
        self.show_ghost(
            cells, markers.LOADED if self.kit.choices.preset in ("force", "torque") else markers.HELD
        )


def add_region(kit: Kit, cells: Array) -> None:
    choices = kit.choices
    kit.create(
        f"Add {fixtures.PRESETS[choices.preset][0].lower()}",
        lambda scene: fixtures.add_region(scene, cells, choices.preset, choices.direction, amount(choices)),
    )


def amount(choices: Choices) -> float:
    """The size of the load or displacement that the chosen preset takes, if any."""
    return getattr(choices, choices.preset, 0.0)


class ProbeTool(GhostTool):
    hint = "Click the face to measure."

    def hover(self, pointer: Pointer) -> None:
        spot = aiming.on_body(self.kit.scene.voxels, pointer.hit) if self.kit.at_rest else None
        self.show_ghost(spot.cell[None] if spot else figures.NO_CELLS, markers.PROBE)

    def click(self, pointer: Pointer) -> bool:
        spot = aiming.on_body(self.kit.scene.voxels, pointer.hit)
        if spot:
            sort, bench = self.kit.choices.probe, self.kit.bench
            path = self.kit.create(
                "Add probe", lambda scene: fixtures.add_probe(scene, sort, spot.cell, spot.face)
            )
            key = path.partition(".")[2]
            bench.panel("plots").plot([f"probe.{key}.{axis}" for axis in "xyz"] if sort == "point" else [key])
        return spot is not None
