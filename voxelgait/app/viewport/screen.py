"""A view's own OpenGL context, whose pictures come back as images.

A QOpenGLWidget would save that copy, but makes Qt compose the whole window through OpenGL at every
change of any widget. Without a graphics card that costs more than drawing the scene does.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext

from voxelgait.app.surface import surface_format
from voxelgait.errors import VoxelgaitError
from voxelgait.render.gl import Framebuffer, Pixels
from voxelgait.render.look import Shot
from voxelgait.render.picking import PickMap
from voxelgait.render.renderer import ADVICE, Renderer


class Screen(QObject):
    """Its OpenGL objects go with its context."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._context = QOpenGLContext(self)
        self._context.setFormat(surface_format())
        if not self._context.create():
            raise VoxelgaitError(f"The 3D view needs OpenGL 3.3, but the display offers none. {ADVICE}")
        self._surface = QOffscreenSurface(None, self)
        self._surface.setFormat(self._context.format())
        self._surface.create()
        with self._current():
            self._renderer, self._picture = Renderer(), Framebuffer()

    @property
    def is_software(self) -> bool:
        return self._renderer.is_software

    def draw(self, shot: Shot, size: Pixels, pixel_ratio: float, antialias: bool, hint: str) -> QImage:
        with self._current():
            self._picture.bind(size)
            self._renderer.draw(shot, self._picture.name, size, pixel_ratio, antialias, hint)
            pixels = np.ascontiguousarray(self._picture.colours())
        image = QImage(pixels.data, *size, 4 * size[0], QImage.Format.Format_RGBX8888).copy()
        image.setDevicePixelRatio(pixel_ratio)
        return image

    def pick_map(self, shot: Shot, size: Pixels, pixel_ratio: float) -> PickMap:
        with self._current():
            return self._renderer.pick_map(shot, size, pixel_ratio)

    @contextmanager
    def _current(self) -> Iterator[None]:
        if not self._context.makeCurrent(self._surface):
            raise VoxelgaitError(f"The 3D view cannot use OpenGL. {ADVICE}")
        try:
            yield
        finally:
            self._context.doneCurrent()
