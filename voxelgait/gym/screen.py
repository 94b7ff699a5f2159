"""Pictures of episodes, from a camera that follows the robot, and a window that plays them."""

import time
from contextlib import ExitStack
from typing import Any

from voxelgait.physics.frame import Array, Frame
from voxelgait.render.camera import Camera
from voxelgait.render.history import History
from voxelgait.render.look import Look
from voxelgait.render.offscreen import Offscreen

MODES = ("human", "rgb_array")
SIZE = 640, 400


class Screen:
    """It opens OpenGL and the window only when they are first needed."""

    def __init__(self, title: str, interval: float) -> None:
        self._title, self._interval, self._shown_at = title, interval, 0.0
        self._views: dict[int, tuple[History, Camera]] = {}
        self._resources = ExitStack()
        self._offscreen: Offscreen | None = None
        self._window: Any = None

    def forget(self, episode: int) -> None:
        self._views.pop(episode, None)

    def draw(self, episode: int, frame: Frame) -> Array:
        self._offscreen = self._offscreen or self._resources.enter_context(Offscreen())
        if episode in self._views:
            history, camera = self._views[episode]
            history.add(frame)
            camera = history.following(camera, SIZE)
        else:
            history = History(frame)
            camera = history.framing(Camera(up=frame.up).looking_from("iso"), SIZE)
        self._views[episode] = history, camera
        return self._offscreen.draw(history.shot(camera, Look(clock=True, markers=False)), SIZE)

    def show(self, pixels: Array) -> None:
        """No faster than real time. Once the user has closed the window, it stays closed."""
        from voxelgait.app.launch import start_qt

        application = start_qt()

        from PySide6.QtGui import QImage, QPixmap
        from PySide6.QtWidgets import QLabel

        if self._window is None:
            self._window = QLabel()
            self._window.setWindowTitle(f"{self._title} - voxelgait")
            self._window.setFixedSize(*SIZE)
            self._window.show()
            self._resources.callback(self._window.close)
        image = QImage(pixels.tobytes(), *SIZE, 3 * SIZE[0], QImage.Format.Format_RGB888)
        self._window.setPixmap(QPixmap.fromImage(image.copy()))
        application.processEvents()
        if self._window.isVisible():
            time.sleep(max(self._shown_at + self._interval - time.monotonic(), 0))
        self._shown_at = time.monotonic()

    def close(self) -> None:
        self._resources.close()
        self._offscreen = self._window = None
