"""Drawing without a window or a display."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Self

import numpy as np
from PIL import Image

from voxelgait.errors import VoxelgaitError
from voxelgait.physics.frame import Array
from voxelgait.render.look import Shot
from voxelgait.render.picking import PickMap

SURFACELESS_PLATFORM, DEVICE_PLATFORM = 0x31DD, 0x313F
ADVICE = "Drawing without a display needs OpenGL 3.3. On Debian or Ubuntu: sudo apt install libegl1 libgl1"


class Offscreen:
    """A renderer with a context of its own, as a context manager.

    It draws on a thread of its own too, because a thread can hold only one context and the
    caller's may be holding a window's.
    """

    def __enter__(self) -> Self:
        self._thread, self._resources = ThreadPoolExecutor(1, "offscreen"), ExitStack()
        try:
            self._thread.submit(self._open).result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure: object) -> None:
        self._thread.submit(self._resources.close).result()
        self._thread.shutdown()

    def draw(self, shot: Shot, size: tuple[int, int], pixel_ratio: float = 1) -> Array:
        """(height, width, 3) uint8, cropped as the look says. A transparent ground adds alpha."""
        return self._thread.submit(self._draw, shot, size, pixel_ratio).result()

    def pick_map(self, shot: Shot, size: tuple[int, int]) -> PickMap:
        return self._thread.submit(self._renderer.pick_map, shot, size).result()

    def _open(self) -> None:
        try:
            self._resources.enter_context(_context())
            from voxelgait.render.gl import Framebuffer
            from voxelgait.render.renderer import Renderer
        except Exception as error:  # a missing library shows as anything from ImportError to AttributeError
            raise VoxelgaitError(f"{ADVICE} ({' '.join(str(error).split()):.200})") from error
        self._renderer, self._picture = Renderer(), Framebuffer()

    def _draw(self, shot: Shot, size: tuple[int, int], pixel_ratio: float) -> Array:
        self._picture.bind(size)
        self._renderer.draw(shot, self._picture.name, size, pixel_ratio)
        left, top, right, bottom = shot.look.kept(size)
        pixels = self._picture.colours()[top:bottom, left:right]
        if shot.look.ground != "transparent":
            return pixels[..., :3].copy()
        # Blending over nothing leaves colours multiplied by their alpha, which a PNG's are not.
        multiplied = Image.frombytes("RGBa", (right - left, bottom - top), pixels.tobytes())
        return np.array(multiplied.convert("RGBA"))


def _context() -> AbstractContextManager[Any]:
    if sys.platform == "win32":
        from OpenGL.WGL.offscreen import headless_context

        return headless_context(profile="core", version=(3, 3))
    if sys.platform == "darwin":
        from OpenGL.CGL import headless_context

        return headless_context(profile="core3")
    return _egl_context()


@contextmanager
def _egl_context() -> Iterator[None]:
    from OpenGL import EGL

    display = _egl_display()
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    wishes = [EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3, EGL.EGL_NONE]
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, (EGL.EGLint * 5)(*wishes))
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    try:
        yield
    finally:  # the display is the whole process's, so it stays
        EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, EGL.EGL_NO_CONTEXT)
        EGL.eglDestroyContext(display, context)
        EGL.eglReleaseThread()


def _egl_display() -> Any:
    """Mesa needs no device. NVIDIA's driver wants one to be named."""
    from OpenGL import EGL, error
    from OpenGL.EGL.devices import devices
    from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT

    def candidates() -> Iterator[tuple[int, Any]]:
        yield SURFACELESS_PLATFORM, None
        yield from ((DEVICE_PLATFORM, device.handle) for device in devices())

    for platform, device in candidates():
        try:
            display = eglGetPlatformDisplayEXT(platform, device, None)
            if EGL.eglInitialize(display, None, None):
                return display
        except error.Error:
            continue
    raise RuntimeError("EGL found no driver")
