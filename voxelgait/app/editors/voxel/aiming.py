"""From the mouse to cells, and from cells to what shows them in the view."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRect
from PySide6.QtWidgets import QRubberBand

from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.viewport import Pointer
from voxelgait.physics.frame import Array, Lines, Mesh
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.drawing import FIRST_MARKER
from voxelgait.physics.voxel.editing.figures import NO_CELLS
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels, distinct_cells
from voxelgait.render.camera import Ray, box_corners
from voxelgait.render.picking import Hit

# Near the horizon a pixel spans any distance, so a plane can be aimed at only this far, in camera distances.
REACH = 1.5
BOX_EDGES = np.array([(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit])


class Spot(NamedTuple):
    """A face of a cell. On the floor, the cell is the one beneath it."""

    cell: Array
    face: int
    on_body: bool = True

    @property
    def axis(self) -> int:
        return self.face // 2

    @property
    def outside(self) -> Array:
        return self.cell + DIRECTIONS[self.face]


def on_body(voxels: Voxels, hit: Hit | None) -> Spot | None:
    if hit is None or hit.pick_id >= min(FIRST_MARKER, 6 * len(voxels)):
        return None
    return Spot(voxels.cells[hit.pick_id // 6].astype(int), hit.pick_id % 6)


def aim(kit: Kit, pointer: Pointer) -> Spot | None:
    """The voxel under the mouse; or else the floor or, where the body is cut, the layer of the cut."""
    if spot := on_body(kit.scene.voxels, pointer.hit):
        return spot
    choices = kit.choices
    axis, layer, up = (choices.axis, choices.layer, choices.hides_above) if choices.cut else (2, 0, True)
    ground = Spot(np.eye(3, dtype=int)[axis] * (layer + (-1 if up else 1)), 2 * axis + up, on_body=False)
    cell = in_plane(kit, pointer.ray, ground)
    return None if cell is None else ground._replace(cell=cell)


def in_plane(kit: Kit, ray: Ray, spot: Spot) -> Array | None:
    """The cell, level with the spot's, whose face the ray passes through."""
    edge, way, camera = kit.scene.voxel_size, DIRECTIONS[spot.face], kit.view.camera
    point = ray.meets_plane((spot.cell + 0.5 + way / 2) * edge, way)
    if point is None or np.linalg.norm(point - camera.target) > REACH * camera.distance:
        return None
    return np.where(way != 0, spot.cell, np.floor(point / edge)).astype(int)


class Band:
    """A rectangle that is dragged out on the screen."""

    def __init__(self, kit: Kit, start: QPointF) -> None:
        self._kit, self._start = kit, start
        self._frame: QRubberBand | None = None

    @property
    def dragged(self) -> bool:
        return self._frame is not None

    def stretch(self, to: QPointF) -> None:
        if self._frame is None and (to - self._start).manhattanLength() > 4:
            self._frame = QRubberBand(QRubberBand.Shape.Rectangle, self._kit.view)
            self._frame.show()
        if self._frame:
            self._frame.setGeometry(QRect.span(self._start.toPoint(), to.toPoint()))

    def cells(self) -> Array:
        """The voxels whose centres are in it, also those behind others."""
        if self._frame is None:
            return NO_CELLS
        kit, box = self._kit, self._frame.geometry()
        cells = kit.scene.voxels.cells
        x, y = kit.view.camera.project(
            (cells + 0.5) * kit.scene.voxel_size, (kit.view.width(), kit.view.height())
        ).T
        inside = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
        return cells[inside & kit.choices.shown(cells)]

    def close(self) -> None:
        if self._frame:
            self._frame.hide()
            self._frame.deleteLater()


def ghost(cells: Array, edge: float, colour: str, alpha: int = 150) -> Mesh:
    """The see-through surface of some cells."""
    voxels = Voxels(distinct_cells(cells))
    surface = Surface(voxels.cells, voxels.neighbours)
    return Mesh(
        vertices=surface.corners * edge,
        faces=surface.faces,
        colours=tinted(colour, len(surface.faces), alpha),
    )


def outline(low: Array, high: Array, colour: str) -> Lines:
    starts, ends = box_corners(low, high)[BOX_EDGES.T]
    return Lines(starts=starts, ends=ends, colours=tinted(colour, len(starts)))


def tinted(colour: str, count: int, alpha: int = 255) -> Array:
    return np.tile(np.array([*rgba(colour)[:3], alpha], np.uint8), (count, 1))
