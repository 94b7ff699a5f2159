"""What the node editor's tools share: what is under the mouse, what is previewed, and how to edit."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal

from voxelgait.app.editors.nodes import ghosts
from voxelgait.app.editors.nodes.rules import Rules, Spot
from voxelgait.app.theme import theme
from voxelgait.app.viewport import Pointer, Viewport
from voxelgait.app.workbench import Workbench
from voxelgait.io.measured import units
from voxelgait.physics.frame import Array, Label, Shapes
from voxelgait.render.colours import round_up

REACH = 9  # pixels within which the mouse finds a handle
NEAR_MISS = 4  # pixels by which a click may miss a thin part
GRID_PIXELS = 3  # the finest grid that is snapped to
EDGE_ON = 10.0  # degrees of elevation, below which a level plane cannot be aimed at
INVITATION = "Choose Place (B), and click here"
UP = np.array([0.0, 0.0, 1.0])


class Canvas(QObject):
    changed = Signal()  # the scene or the selection

    def __init__(self, bench: Workbench, view: Viewport, rules: Rules[Any], parent: QObject) -> None:
        super().__init__(parent)
        self.bench, self.view, self.rules = bench, view, rules
        self.scene: Any = bench.scene
        self._handles: dict[str, Array] | None = None
        self._shows_handles: Callable[[str], bool] | None = None
        bench.scene_changed.connect(self._follow)
        bench.selection_changed.connect(self._follow)
        view.drawn.connect(self._keep_handle_size)
        self._handle_radius = 0.0
        self.invite()

    @property
    def at_rest(self) -> bool:
        """Whether the view shows the document as it is edited."""
        return self.bench.run.at_rest and self.bench.run.scene is self.scene

    @property
    def pixel(self) -> float:
        """In metres."""
        return self.view.camera.pixel_size(self.view.height())

    # Aiming

    def handles(self) -> dict[str, Array]:
        if self._handles is None:
            found = self.rules.handles(self.scene, self.bench.selection)
            self._handles = {path: np.array(point, float) for path, point in found.items()}
        return self._handles

    def spot(
        self, pointer: Pointer, accepts: Callable[[str], bool], used: Collection[str] = ()
    ) -> Spot | None:
        """The handle, or else the part, under the mouse. Of handles in one place, `used` ones come last."""
        handles = {path: point for path, point in self.handles().items() if accepts(path)}
        if handles:
            places = self.view.camera.project(list(handles.values()), self.view.size().toTuple())
            gaps = np.nan_to_num(np.hypot(*(places - pointer.position.toTuple()).T), nan=np.inf)
            gaps += [0.5 * (path in used) - 0.25 * self._is_selected(path) for path in handles]
            if gaps.min() <= REACH:
                path = list(handles)[gaps.argmin()]
                return Spot(handles[path], path)
        for pick_id, point in parts_near(pointer):
            if (path := self.rules.path_of(self.scene, pick_id)) and accepts(path):
                return Spot(point, path)
        return None

    def aim(self, pointer: Pointer, through: ArrayLike, upright: bool = False) -> tuple[Array, Array] | None:
        """Where the mouse meets the level plane through a point, and that plane's normal.

        If asked, or if seen from the side, the plane is the upright one that best faces the eye.
        """
        camera, normal = self.view.camera, UP
        if upright or abs(camera.elevation) < EDGE_ON:
            normal = np.eye(3)[np.abs(camera.axes[2][:2]).argmax()]
        met = pointer.ray.meets_plane(through, normal)
        if met is None or np.linalg.norm(met - camera.target) > 20 * camera.distance:  # at the horizon
            return None
        return np.where(normal, through, met), normal

    def snapped(self, pointer: Pointer, point: Array, axes: Array) -> Array:
        """On round numbers along the chosen axes, finer as one zooms in. Ctrl leaves it as it is."""
        step = round_up(GRID_PIXELS * self.pixel, (1, 2, 5, 10))
        return point if pointer.control else np.where(axes, (point / step).round() * step, point)

    # Showing

    def show_handles(self, accepts: Callable[[str], bool] | None) -> None:
        self._shows_handles, self._handle_radius = accepts, 3.5 * self.pixel
        points = [point for path, point in self.handles().items() if accepts(path)] if accepts else []
        shapes = [ghosts.dots(points, self._handle_radius, theme.colours.accent)] if points else []
        self.view.set_overlay("handles", *shapes, on_top=True)

    def preview(
        self,
        ghost: Sequence[Shapes] = (),
        points: Sequence[Array] = (),
        text: str = "",
        lit: Sequence[str] = (),
        marked: bool = True,
    ) -> None:
        """A ghost, marks at points, a caption at the last of them, and parts to light up. Or none of that."""
        colours, marks = theme.colours, list[Shapes]()
        if points:
            if marked:
                marks.append(ghosts.dots(points, 5 * self.pixel, theme.series(1)))
            if len(points) > 1 and not ghost:
                marks.append(ghosts.thread(points, theme.series(1)))
            if self.view.frame.floor:  # a plumb line tells height from distance
                foot = points[-1] * (1 - UP)
                plumb = ghosts.thread([points[-1], foot], colours.muted)
                ghost = [*ghost, plumb, ghosts.dots(foot, 2.5 * self.pixel, colours.muted)]
        self.view.set_overlay("ghost", *ghost)
        self.view.set_overlay("marks", *marks, on_top=True)
        self.view.set_labels("marks", *([Label(text, points[-1])] if text and points else []))
        self.invite(not points)
        self.light(*lit)

    def invite(self, shown: bool = True) -> None:
        """An empty view says what to do first."""
        is_empty = shown and not self.bench.run.frame.shapes
        self.view.set_labels("invitation", *[Label(INVITATION, np.zeros(3))] * is_empty)

    def light(self, *paths: str) -> None:
        """Highlight these parts, or else what is selected."""
        if self.at_rest:
            paths = tuple(filter(None, paths)) or (self.bench.selection,)
            self.view.set_highlight([i for path in paths for i in self.rules.pick_ids(self.scene, path)])
        else:
            self.view.set_highlight([] if self.bench.pick_id is None else [self.bench.pick_id])

    def caption(self, point: Array) -> str:
        unit, size = units.fitting("m", 200 * self.pixel)
        x, y, z = np.round(point / size, 6) + 0.0
        return f"x {x:.4g}   y {y:.4g}   z {z:.4g} {unit}"

    def _is_selected(self, path: str) -> bool:
        return f"{path}.".startswith(f"{self.bench.selection}.")

    def _follow(self) -> None:
        self.scene, self._handles = self.bench.scene, None
        self.show_handles(self._shows_handles)
        self.invite()
        self.light()
        self.changed.emit()

    def _keep_handle_size(self) -> None:
        if self._shows_handles and not 0.8 < self._handle_radius / (3.5 * self.pixel) < 1.25:
            self.show_handles(self._shows_handles)


def parts_near(pointer: Pointer) -> list[tuple[int, Array]]:
    """The pick ids under the mouse and just around it, nearest first, each with a point on its surface."""
    picks, (x, y) = pointer.view.pick_map(), (pointer.position.x(), pointer.position.y())
    span = range(-NEAR_MISS, NEAR_MISS + 1, 2)
    offsets = sorted(((dx, dy) for dx in span for dy in span), key=lambda offset: np.hypot(*offset))
    found: dict[int, Array] = {}
    for dx, dy in offsets:
        if picks and (hit := picks.at(x + dx, y + dy)):
            found.setdefault(hit.pick_id, hit.point)
    return list(found.items())
