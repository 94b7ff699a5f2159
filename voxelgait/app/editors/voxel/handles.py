"""The three arrows on something that can be moved, and how far a drag has moved it."""

import numpy as np

from voxelgait.app.editors.voxel import aiming
from voxelgait.app.viewport import Pointer, Viewport
from voxelgait.physics.frame import Array, Lines
from voxelgait.physics.voxel.markers import FIRST_MARKER
from voxelgait.render.annotations import AXIS_COLOURS

FIRST_HANDLE = FIRST_MARKER + 2**29
HANDLE_GAP, HANDLE_LENGTH = 16, 48  # in pixels


class Handles:
    """They keep their size on the screen."""

    def __init__(self, view: Viewport, name: str) -> None:
        self._view, self._name = view, name
        self._box: tuple[Array, Array] | None = None
        self._pixel = 0.0  # what a pixel spanned when they were made

    def show(self, box: tuple[Array, Array] | None) -> None:
        """Around a box's lowest and highest corner, in metres. None hides them."""
        view, self._box = self._view, box
        if box is None:
            view.set_overlay(self._name)
            return
        low, high = box
        self._pixel = view.camera.pixel_size(view.height())
        starts = (low + high) / 2 + np.diag((high - low) / 2 + HANDLE_GAP * self._pixel)
        arrows = Lines(
            starts=starts,
            ends=starts + np.eye(3) * HANDLE_LENGTH * self._pixel,
            colours=np.concatenate([aiming.tinted(colour, 1) for colour in AXIS_COLOURS]),
            ids=FIRST_HANDLE + np.arange(3, dtype=np.int32),
            arrows=True,
        )
        view.set_overlay(self._name, arrows, on_top=True)

    def follow_zoom(self) -> None:
        if self._pixel != self._view.camera.pixel_size(self._view.height()):
            self.show(self._box)


def handle_axis(pointer: Pointer) -> int | None:
    """Of the arrow under the mouse."""
    hit = pointer.hit
    return hit.pick_id - FIRST_HANDLE if hit and hit.pick_id >= FIRST_HANDLE else None


class Grip:
    """A hold on the point under the mouse, which moves along an axis, or else across it."""

    def __init__(self, pointer: Pointer, axis: int, along: bool) -> None:
        assert pointer.hit
        self._point, self._axis, self.along = pointer.hit.point, np.eye(3)[axis], along

    def offset(self, pointer: Pointer) -> Array | None:
        """In metres. None where the mouse is too near the horizon to tell."""
        if self.along:
            offset = self._axis * pointer.ray.passes_line(self._point, self._axis)
        elif (point := pointer.ray.meets_plane(self._point, self._axis)) is not None:
            offset = point - self._point
        else:
            return None
        return offset if np.linalg.norm(offset) < aiming.REACH * pointer.view.camera.distance else None
