"""The widget that shows frames and turns the mouse into camera moves and tool gestures."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from voxelgait.app.viewport.screen import Screen
from voxelgait.app.viewport.tool import Pointer, Tool
from voxelgait.errors import VoxelgaitError
from voxelgait.physics.frame import Frame, Label, Shapes
from voxelgait.render.camera import Camera, Ray
from voxelgait.render.history import History
from voxelgait.render.look import Look, Shot
from voxelgait.render.picking import Hit, PickMap

DEGREES_PER_PIXEL = 0.4
ZOOM_PER_NOTCH = 1.15
# Software OpenGL antialiases only a picture that has stood still for this long.
SETTLE_MS = 250
SECTION = "section"  # the name of the overlay that closes a cut body
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier


def is_deferrable_shortcut(event: QEvent) -> bool:
    """Whether to keep it from the window in the middle of a gesture, as an undo must be.

    Escape always gets through, because it stops a connected rig.
    """
    is_offer = event.type() == QEvent.Type.ShortcutOverride
    return is_offer and isinstance(event, QKeyEvent) and event.key() != Qt.Key.Key_Escape


class Viewport(QWidget):
    """The left button belongs to the tool; the right orbits, the middle pans and the wheel zooms."""

    clicked = Signal(object)  # the Hit, or None, of a click that no tool took
    drawn = Signal()
    look_changed = Signal()  # also for `follow` and the projection
    failed = Signal(str)  # OpenGL cannot draw here; the text gives advice

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.frame = Frame()
        self.look = Look()
        self.frames_drawn = 0
        self._camera = Camera()
        self._fitted = True  # until the user moves the camera, resizing fits it again
        self._shows_all = True  # until the user zooms or pans, following keeps the whole body in view
        self._follow = True
        self._history = History()
        self._overlays: dict[str, tuple[tuple[Shapes, ...], bool]] = {}
        self._labels: dict[str, tuple[Label, ...]] = {}
        self._highlight = np.empty(0, int)
        self._image: QImage | None = None  # None until it is drawn again
        self._picks: PickMap | None = None
        self._tool = Tool()
        self._gesture = ""  # "tool", "click", "orbit" or "pan" while a button is down
        self._button = Button.NoButton
        self._last = QPointF()
        self._notches = 0.0  # a touchpad turns the wheel by fractions
        self._settled = False
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._refine)

    # What is shown

    def show_frame(self, frame: Frame, fit: bool = False) -> None:
        """`fit` is for the first frame of another scene."""
        before, self.frame = self.frame, frame
        self._history.add(frame)
        self._camera = replace(self._camera, up=frame.up)
        if fit:
            self._history = History(frame)
            self._camera = self._camera.looking_from("iso")
            self.fit()
        elif frame.time or before.time:
            if self._follow:
                self._camera = self._history.following(
                    self._camera, self._size() if self._shows_all else None
                )
        elif frame is not before:
            self._fitted = False  # an edit must not make the camera jump later
        self._changed()

    def set_overlay(self, name: str, *shapes: Shapes, on_top: bool = False) -> None:
        """Draw shapes besides the frame's, in place of the last of this name. Those with ids are pickable."""
        before, _ = self._overlays.pop(name, ((), False))
        if shapes:
            self._overlays[name] = shapes, on_top
        if shapes or before:
            self._changed(picks=any(each.ids is not None for each in (*before, *shapes)))

    def set_labels(self, name: str, *labels: Label) -> None:
        if labels or self._labels.get(name):
            self._labels[name] = labels
            self._changed(picks=False)

    def set_highlight(self, pick_ids: ArrayLike = ()) -> None:
        self._highlight = np.asarray(pick_ids, int).ravel()
        self._changed(picks=False)

    def restyle(self, **changes: Any) -> None:
        """Change fields of the Look, such as dark=True."""
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            self._changed()
            self.look_changed.emit()

    def clean_shot(self) -> Shot:
        """What belongs in an exported picture: no previews or handles, but the faces that close a section."""
        section, _ = self._overlays.get(SECTION, ((), False))
        bare = self._history.shot(self._camera, self.look)
        return replace(bare, overlays=(*bare.overlays, *section))

    def shot(self) -> Shot:
        """All that the view is drawing."""
        overlays = [(each, on_top) for shapes, on_top in self._overlays.values() for each in shapes]
        bare = self._history.shot(self._camera, self.look)
        return replace(
            bare,
            overlays=(*bare.overlays, *(each for each, on_top in overlays if not on_top)),
            on_top=(*bare.on_top, *(each for each, on_top in overlays if on_top)),
            labels=tuple(label for labels in self._labels.values() for label in labels),
            highlight=self._highlight,
        )

    # The camera

    @property
    def camera(self) -> Camera:
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        before, self._camera, self._fitted = self._camera, camera, False
        self._shows_all &= (camera.target, camera.distance) == (before.target, before.distance)
        self._changed()
        if camera.orthographic != before.orthographic:
            self.look_changed.emit()

    @property
    def follow(self) -> bool:
        """Whether the camera travels with a running robot."""
        return self._follow

    @follow.setter
    def follow(self, follow: bool) -> None:
        self._follow = follow
        self.look_changed.emit()

    def camera_at_start(self) -> Camera:
        """The camera, less all that it has followed the robot."""
        return self._history.rewound(self._camera)

    def fit(self) -> None:
        self.camera = self._history.framing(self._camera, self._size())
        self._fitted = self._shows_all = True

    def look_from(self, view: str) -> None:
        """One of render.camera.VIEWS."""
        self._camera = self._camera.looking_from(view)
        self.fit()

    # Between the screen and the world

    def pick_map(self) -> PickMap | None:
        """None without OpenGL."""
        if self._picks is None and isinstance(self._screen, Screen):
            self._picks = self._screen.pick_map(self.shot(), self._pixels(), self.devicePixelRatioF())
        return self._picks

    def pick(self, position: QPointF) -> Hit | None:
        picks = self.pick_map()
        return picks.at(position.x(), position.y()) if picks else None

    def ray(self, position: QPointF) -> Ray:
        return self._camera.ray(position.x(), position.y(), self._size())

    def project(self, point: ArrayLike) -> QPointF:
        return QPointF(*self._camera.project(point, self._size()))

    # Tools

    @property
    def tool(self) -> Tool:
        return self._tool

    @tool.setter
    def tool(self, tool: Tool | None) -> None:
        self._cancel_gesture()
        self._tool.leave()
        self._tool.deactivate()
        self._tool = tool or Tool()
        self._tool.activate()
        self.setCursor(self._tool.cursor)
        self._changed(picks=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            return
        pointer = self._pointer(event)
        self._button, self._last = event.button(), event.position()
        if event.button() == Button.LeftButton:
            self._gesture = "tool" if self._tool.press(pointer) else "click"
        else:
            self._gesture = "orbit" if event.button() == Button.RightButton and not pointer.shift else "pan"
            self._tool.leave()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer, step = self._pointer(event), event.position() - self._last
        if self._gesture and not event.buttons() & self._button:  # a dialog took the release
            self._cancel_gesture()
            self._gesture = ""
        if self._gesture == "click":
            if step.manhattanLength() < QApplication.startDragDistance():
                return
            self._gesture = "pan" if pointer.shift else "orbit"
            self._tool.leave()
        self._last = event.position()
        if self._gesture == "tool":
            self._tool.drag(pointer)
        elif self._gesture == "orbit":
            self.camera = self._camera.orbited(-step.x() * DEGREES_PER_PIXEL, step.y() * DEGREES_PER_PIXEL)
        elif self._gesture == "pan":
            self.camera = self._camera.panned(step.x(), step.y(), self._size())
        else:
            self._tool.hover(pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != self._button:
            return
        gesture, self._gesture, pointer = self._gesture, "", self._pointer(event)
        if gesture == "tool":
            self._tool.release(pointer)
        elif gesture == "click" and not self._tool.click(pointer):
            self.clicked.emit(pointer.hit)

    def wheelEvent(self, event: QWheelEvent) -> None:
        pointer = self._pointer(event)
        if self._gesture == "tool":  # a stroke works on the picture that it began in
            self._notches += event.angleDelta().y() / 120
            if whole := int(self._notches):
                self._notches -= whole
                self._tool.wheel(pointer, whole)
            return
        towards = pointer.hit.point if pointer.hit else pointer.level_with(self._camera.target)
        self.camera = self._camera.zoomed(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), towards)

    def event(self, event: QEvent) -> bool:
        if is_deferrable_shortcut(event) and self._gesture == "tool":
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._gesture == "tool":
            self._cancel_gesture()
        elif not self._tool.key(event):
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._gesture:
            self._tool.leave()

    def _cancel_gesture(self) -> None:
        if self._gesture == "tool":
            self._gesture = ""
            self._tool.cancel()

    def _pointer(self, event: QMouseEvent | QWheelEvent) -> Pointer:
        keys = Modifier.ShiftModifier, Modifier.ControlModifier
        return Pointer(self, event.position(), *(bool(event.modifiers() & key) for key in keys))

    # Painting

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._changed()
        if self._fitted and not self.frame.time:
            self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        screen, ratio = self._screen, self.devicePixelRatioF()
        if isinstance(screen, Screen) and (self._image is None or self._image.devicePixelRatio() != ratio):
            antialias = self._settled or not screen.is_software
            self._image = screen.draw(self.shot(), self._pixels(), ratio, antialias, self._tool.hint)
            self.frames_drawn += 1
            self.drawn.emit()
            if not antialias:
                self._settle.start()
        with QPainter(self) as painter:
            if self._image:
                painter.drawImage(0, 0, self._image)
            else:
                painter.fillRect(self.rect(), self.palette().base())
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), centred, str(screen))

    @cached_property
    def _screen(self) -> Screen | VoxelgaitError:
        try:
            return Screen(self)
        except VoxelgaitError as error:
            self.failed.emit(str(error))
            return error

    def _changed(self, picks: bool = True) -> None:
        if picks:
            self._picks = None
        self._image, self._settled = None, False
        self._settle.stop()
        self.update()

    def _refine(self) -> None:
        self._image, self._settled = None, True
        self.update()

    def _size(self) -> tuple[int, int]:
        return self.width(), self.height()

    def _pixels(self) -> tuple[int, int]:
        ratio = self.devicePixelRatioF()
        return math.ceil(self.width() * ratio), math.ceil(self.height() * ratio)
