"""From the mouse to cells, and from cells to what shows them in the view."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRect
from PySide6.QtWidgets import QRubberBand

from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.viewport import Pointer
from voxelgait.physics.frame import Array, Mesh
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.drawing import scenery_path
from voxelgait.physics.voxel.editing import scenery
from voxelgait.physics.voxel.editing.figures import NO_CELLS
from voxelgait.physics.voxel.markers import FIRST_MARKER
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.voxels import DIRECTIONS, Voxels, distinct_cells
from voxelgait.render.camera import Ray
from voxelgait.render.picking import Hit

# Near the horizon a pixel spans any distance, so a plane can be aimed at only this far, in camera distances.
REACH = 1.5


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


def body_of(voxels: Voxels, spot: Spot) -> str:
    """The key of the body that a spot is on. The ground counts as the robot's."""
    [row] = voxels.find(spot.cell)
    return voxels.body[row] if row >= 0 else ""


def scenery_under(scene: VoxelScene, pointer: Pointer) -> str:
    """The path of the obstacle or terrain under the mouse, if any."""
    return scenery_path(scene, pointer.hit.pick_id) if pointer.hit else ""


def is_on_marker(scene: VoxelScene, pointer: Pointer) -> bool:
    """Whether a click would select something other than voxels. Terrain is only a backdrop to them."""
    is_marker = pointer.hit is not None and pointer.hit.pick_id >= FIRST_MARKER
    return is_marker and scenery_under(scene, pointer) != scenery.TERRAIN


def selected_scenery(kit: Kit) -> str:
    """The path of the obstacle or terrain that the inspector shows, if any."""
    match kit.bench.selection.split("."):
        case ["world", "terrain", *_] if kit.scene.world.terrain:
            return scenery.TERRAIN
        case ["world", "obstacles", key, *_] if key in kit.scene.world.obstacles:
            return f"world.obstacles.{key}"
    return ""


def aim(kit: Kit, pointer: Pointer) -> Spot | None:
    """The voxel under the mouse; or else the ground or, where the body is cut, the layer of the cut."""
    if spot := on_body(kit.scene.voxels, pointer.hit):
        return spot
    choices = kit.choices
    if pointer.hit and not choices.cut and (path := scenery_under(kit.scene, pointer)):
        below = np.floor(pointer.hit.point / kit.scene.voxel_size - (0, 0, 0.05)).astype(int)
        if path == scenery.TERRAIN:
            below[2] = scenery.lowest_layers(kit.scene, below[None])[0] - 1
        return Spot(below, 5, on_body=False)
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


def tinted(colour: str, count: int, alpha: int = 255) -> Array:
    return np.tile(np.array([*rgba(colour)[:3], alpha], np.uint8), (count, 1))
