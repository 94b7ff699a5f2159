"""What the left mouse button and the keys do in a 3D view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from voxelgait.physics.frame import Array
from voxelgait.render.camera import Camera, Ray
from voxelgait.render.picking import Hit, PickMap


class View(Protocol):
    """What a pointer asks of the view that it is in."""

    @property
    def camera(self) -> Camera: ...

    def pick(self, position: QPointF) -> Hit | None: ...

    def pick_map(self) -> PickMap | None: ...

    def ray(self, position: QPointF) -> Ray: ...

    def height(self) -> int: ...


@dataclass(frozen=True)
class Pointer:
    """The mouse at one moment."""

    view: View
    position: QPointF
    shift: bool = False
    control: bool = False

    @cached_property
    def hit(self) -> Hit | None:
        return self.view.pick(self.position)

    @cached_property
    def ray(self) -> Ray:
        return self.view.ray(self.position)

    def level_with(self, point: ArrayLike) -> Array:
        """The point under the mouse that is as far from the eye as another: where a dragged thing goes."""
        met = self.ray.meets_plane(point, self.view.camera.axes[2])
        return self.ray.origin if met is None else met


class Tool:
    """Override what is needed. A gesture is a press, any number of drags, and a release or a cancel."""

    cursor = Qt.CursorShape.ArrowCursor
    hint = ""  # one line on how to use it, shown at the top of the view

    def activate(self) -> None:
        """It has become the view's tool."""

    def deactivate(self) -> None:
        """Another tool has taken over."""

    def hover(self, pointer: Pointer) -> None:
        """The mouse moved with no button down."""

    def leave(self) -> None:
        """The mouse left the view, or another tool takes over: remove any preview."""

    def press(self, pointer: Pointer) -> bool:
        """True begins a gesture. On False a drag orbits the camera, and a click goes to `click`."""
        return False

    def drag(self, pointer: Pointer) -> None: ...

    def release(self, pointer: Pointer) -> None: ...

    def wheel(self, pointer: Pointer, notches: int) -> None:
        """The wheel turned during a gesture. At other times it zooms."""

    def cancel(self) -> None:
        """Escape, or a change of tool, ended the gesture: take back what it did."""

    def click(self, pointer: Pointer) -> bool:
        """A declined press ended where it began. On False the view emits `clicked`."""
        return False

    def key(self, event: QKeyEvent) -> bool:
        """True if the key was used."""
        return False
