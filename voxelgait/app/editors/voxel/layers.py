"""The body one layer at a time, to draw in flat and to reach the inside."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from voxelgait.app.editors.voxel.brushes import SOLIDS, same_material, take_values
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.stroke import Stroke, dragged_figure
from voxelgait.app.theme import theme
from voxelgait.app.viewport.widget import is_deferrable_shortcut
from voxelgait.app.widgets.basic import STRETCH, Label, column, icon_button, row
from voxelgait.app.widgets.buttons import Buttons, letter_button
from voxelgait.app.widgets.fields import Switch
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.drawing import Picture
from voxelgait.physics.voxel.editing import figures
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.voxels import MAX_COORDINATE
from voxelgait.render.colours import ColourScale, paint, value_limits

# For layers across each axis: the axes that run to the right and up.
PLANE = ((1, 2), (0, 2), (0, 1))
FEWEST_CELLS, SMALLEST_CELL, LARGEST_CELL = 10, 0.25, 80


class LayerPanel(QWidget):
    shown = Signal(bool)

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit = kit
        self.canvas = LayerCanvas(kit)
        axes = kit.bind(
            Buttons({n: letter_button(x, f"Layers across {x}") for n, x in enumerate("xyz")}), "axis"
        )
        number = kit.bind(NumberField(0, whole=True, low=-MAX_COORDINATE, high=MAX_COORDINATE), "layer")
        number.setAccessibleName("Layer")
        number.setFixedWidth(44)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(lambda layer: kit.choose(layer=layer))
        flip = icon_button(
            "swap-vertical",
            "Hide the other side",
            lambda: kit.choose(hides_above=not kit.choices.hides_above),
        )
        fit = icon_button("fit-to-screen-outline", "Fit the layer", self.canvas.fit)
        self.setLayout(
            column(
                row(axes, self.slider, number),
                self.canvas,
                row(kit.bind(Switch("Cut the 3D view here"), "cut"), STRETCH, flip, fit, spacing=0),
                Label(
                    "Left draws, right erases. Page Up and Page Down change the layer.", "muted", wrap=True
                ),
                margin=8,
            )
        )
        kit.changed.connect(self._refresh)
        kit.scene_changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.shown.emit(False)

    def _refresh(self) -> None:
        choices = self._kit.choices
        layers = self._kit.scene.voxels.cells[:, choices.axis]
        low, high = (int(layers.min()), int(layers.max()) + 1) if len(layers) else (0, 0)
        self.slider.blockSignals(True)
        self.slider.setRange(min(low - (choices.axis != 2), choices.layer), max(high, choices.layer))
        self.slider.setValue(choices.layer)
        self.slider.blockSignals(False)


@dataclass
class _Drawing:
    stroke: Stroke
    button: Qt.MouseButton
    first: Array
    last: Array


class LayerCanvas(QWidget):
    """Uses the brush's figure, size and mirrors. The wheel zooms and the middle button pans."""

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit = kit
        self._view: tuple[Array, float] | None = None  # the middle, and pixels for a cell; None fits the body
        self._held: tuple[Array, float] | None = None  # the same, kept still while the mouse is over it
        self._drawing: _Drawing | None = None
        self._hovered: Array | None = None
        self._grip = QPointF()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(120)
        for signal in (kit.changed, kit.shown_changed, theme.changed):
            signal.connect(self.update)
        kit.bench.opened.connect(self.fit)

    def fit(self) -> None:
        self._view = self._held = None
        self.update()

    def position_of(self, cell: Array) -> QPointF:
        """Of a cell's centre."""
        middle, scale = self._window()
        x, y = (np.take(cell, self._plane) + 0.5 - middle) * scale
        return QPointF(self.width() / 2 + x, self.height() / 2 - y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, kit, cell = event.position(), self._kit, self._cell_at(event.position())
        if self._drawing or event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            take_values(kit, cell)
            return
        kit.bench.end_preview()
        kit.bench.run.reset()
        erases = (
            event.button() == Qt.MouseButton.RightButton
            or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        mode = "erase" if erases else kit.choices.mode.replace("add", "draw")
        self._held = self._window()
        self._drawing = _Drawing(Stroke(kit, mode), event.button(), cell, cell)
        if kit.choices.figure in ("free", "fill"):
            self._drawing.stroke.lay(self._figure(cell, cell))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.MiddleButton:
            (middle, scale), step = self._window(), event.position() - self._grip
            self._view, self._grip = (
                (middle - np.array([step.x(), -step.y()]) / scale, scale),
                event.position(),
            )
        cell = self._hovered = self._cell_at(event.position())
        if (drawing := self._drawing) and (cell != drawing.last).any():
            if self._kit.choices.figure == "free":
                drawing.stroke.lay(self._figure(drawing.last, cell))
            drawing.last = cell
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (drawing := self._drawing) and event.button() == drawing.button:
            self._drawing = None
            if self._kit.choices.figure not in ("free", "fill"):
                drawing.stroke.lay(self._figure(drawing.first, drawing.last))
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        (middle, scale), point = self._window(), self._point_at(event.position())
        zoomed = min(max(scale * 1.2 ** (event.angleDelta().y() / 120), SMALLEST_CELL), LARGEST_CELL)
        self._view = point + (middle - point) * scale / zoomed, zoomed
        self.update()

    def event(self, event: QEvent) -> bool:
        if is_deferrable_shortcut(event) and self._drawing:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._drawing and event.key() == Qt.Key.Key_Escape:
            self._drawing.stroke.cancel()
            self._drawing = None
            self.update()
        elif not self._drawing and event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._kit.choose(layer=self._kit.choices.layer + (1 if event.key() == Qt.Key.Key_PageUp else -1))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._drawing:
            self._hovered = self._held = None
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, choices = theme.colours, self._kit.choices
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.field))
            cells, inks = self._two_layers()
            beneath = cells[:, choices.axis] != choices.layer
            inks[beneath, 3] //= 5
            self._paint_cells(painter, cells[beneath], inks[beneath])
            self._paint_cells(painter, cells[~beneath], inks[~beneath])
            if preview := self._preview():
                self._paint_cells(painter, preview[0], np.array([*rgba(preview[1])[:3], 150]))
            self._paint_grid(painter)
            painter.setPen(QColor(colours.muted))
            right, up = ("xyz"[axis] for axis in self._plane)
            where = "" if self._hovered is None else "   ({}, {}, {})".format(*self._hovered)
            painter.drawText(6, self.height() - 6, f"{right} →  {up} ↑{where}")
            painter.setPen(QColor(colours.border))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    @property
    def _plane(self) -> list[int]:
        return list(PLANE[self._kit.choices.axis])

    def _window(self) -> tuple[Array, float]:
        if window := self._view or self._held:
            return window
        low, high = (bound[self._plane] for bound in self._kit.scene.voxels.bounds())
        size = np.maximum(high - low + 2, FEWEST_CELLS)
        return (low + high) / 2, max(min(self.width() / size[0], self.height() / size[1]), SMALLEST_CELL)

    def _point_at(self, position: QPointF) -> Array:
        middle, scale = self._window()
        return middle + np.array([position.x() - self.width() / 2, self.height() / 2 - position.y()]) / scale

    def _cell_at(self, position: QPointF) -> Array:
        cell = np.full(3, self._kit.choices.layer)
        cell[self._plane] = np.floor(self._point_at(position)).clip(-MAX_COORDINATE, MAX_COORDINATE)
        return cell

    def _figure(self, first: Array, last: Array) -> Array:
        kit, choices = self._kit, self._kit.choices
        try:
            if choices.figure in SOLIDS:
                return dragged_figure(
                    choices.figure, first, last, np.eye(3, dtype=int)[choices.axis], depth=1
                )
            if choices.figure != "fill":
                return figures.thickened(figures.line(first, last), choices.size, choices.axis)
            if kit.scene.voxels.find(first)[0] < 0:
                return figures.enclosed(kit.scene.voxels, first, choices.axis)
        except SceneError as fault:
            kit.bench.warn(str(fault))
            return figures.NO_CELLS
        return same_material(kit, first, choices.axis)

    def _preview(self) -> tuple[Array, str] | None:
        if (drawing := self._drawing) and self._kit.choices.figure not in ("free", "fill"):
            return drawing.stroke.covered(self._figure(drawing.first, drawing.last)), drawing.stroke.colour
        return None if self._hovered is None else (self._hovered[None], theme.colours.accent)

    def _two_layers(self) -> tuple[Array, Array]:
        """The cells of this layer and of the one beneath, in the colours that the 3D view gives them."""
        scene, choices = self._kit.scene, self._kit.choices
        bonded = np.zeros((len(scene.voxels), 6), np.int32)
        bonded[np.isin(choices.layer - scene.voxels.cells[:, choices.axis], (0, 1)), 0] = -1
        picture, field = Picture(scene, Surface(scene.voxels.cells, bonded)), self._kit.bench.run.field
        frame = picture.at_rest(field)
        scale = ColourScale.of(frame.legend, value_limits([self._kit.view.frame])) if frame.legend else None
        return scene.voxels.cells[picture.surface.rows], paint(frame.shapes[0], scale, np.empty(0), "")

    def _paint_cells(self, painter: QPainter, cells: Array, inks: Array) -> None:
        """As one image, since a layer may hold many thousands."""
        low = np.floor(self._point_at(QPointF(0, self.height()))).astype(int)
        width, height = np.ceil(self._point_at(QPointF(self.width(), 0))).astype(int) - low
        x, y = (cells[:, self._plane] - low).T
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        pixels = np.zeros((height, width, 4), np.uint8)
        pixels[height - 1 - y[seen], x[seen]] = np.broadcast_to(inks, (len(cells), 4))[seen]
        middle, scale = self._window()
        left, bottom = (low - middle) * scale
        area = QRectF(
            self.width() / 2 + left,
            self.height() / 2 - bottom - height * scale,
            width * scale,
            height * scale,
        )
        painter.drawImage(area, QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888))

    def _paint_grid(self, painter: QPainter) -> None:
        (middle, scale), width, height = self._window(), self.width(), self.height()
        if scale >= 4:
            painter.setPen(QColor(120, 128, 140, 70))
            left, top = (width / 2 - middle[0] * scale) % scale, (height / 2 + middle[1] * scale) % scale
            painter.drawLines([QLineF(x, 0, x, height) for x in np.arange(left, width, scale)])
            painter.drawLines([QLineF(0, y, width, y) for y in np.arange(top, height, scale)])
        if self._kit.choices.axis != 2 and self._kit.scene.world.flat_floor:
            painter.setPen(QColor(theme.colours.muted))
            painter.drawLine(QLineF(0, height / 2 + middle[1] * scale, width, height / 2 + middle[1] * scale))
