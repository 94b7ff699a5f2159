import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QOpenGLContext, QShortcut, QWheelEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from voxelgait.app.viewport import Tool, Viewport
from voxelgait.io.scenes import load

RIGHT, MIDDLE = Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton


@pytest.fixture
def views(qtbot, user):
    """The worm and the cube, side by side."""
    holder, views = QWidget(), (Viewport(), Viewport())
    qtbot.addWidget(holder)
    layout = QHBoxLayout(holder)
    for view, name in zip(views, ("worm", "cube"), strict=True):
        layout.addWidget(view)
        view.show_frame(load(name).frame(), fit=True)
    holder.resize(700, 260)
    holder.show()
    user.wait(lambda: all(view.frames_drawn for view in views))
    yield views


def test_two_views_draw_and_pick_at_once_and_one_outlives_the_other(views, user):
    worm, cube = views
    cube.restyle(dark=True)
    light, dark = user.pixels(worm), user.pixels(cube)
    assert light[2, 2].min() > 200 and dark[2, 2].max() < 60
    for view, name, picture in ((worm, "worm", light), (cube, "cube", dark)):
        place = view.project((0.025, 0, 0.035))  # off the hatching of the cube's support
        assert load(name).part(view.pick(place).pick_id).label == "Voxel (1, 0, 1)"
        red, _, blue = picture[int(place.y()), int(place.x())]
        assert blue > red + 30, "silicone"
    worm.deleteLater()
    user.wait(lambda: cube.width() > 600)
    assert cube.pick(cube.project((0.03, 0, 0.03))) and user.pixels(cube).std() > 10


def test_the_mouse_orbits_pans_and_zooms(views, user):
    view, point = views[0], (0.15, 0, 0.03)
    start, before = view.camera, view.project(point)
    user.drag(view, QPoint(50, 50), QPoint(80, 70), MIDDLE)
    assert view.project(point).x() - before.x() == pytest.approx(30, abs=3)
    place, none = view.project(point), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    turn = QWheelEvent(place, place, QPoint(), QPoint(0, 360), *none, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, turn)
    assert view.camera.distance < 0.7 * start.distance and (view.project(point) - place).manhattanLength() < 2
    for turns, button in enumerate((RIGHT, Qt.MouseButton.LeftButton), 1):
        user.drag(view, QPoint(20, 20), QPoint(80, 20), button)
        assert view.camera.azimuth == pytest.approx(start.azimuth - 24 * turns)


def test_a_gesture_goes_to_the_tool_until_it_is_cancelled(views, user):
    view, calls = views[0], []

    class Recorder(Tool):
        def press(self, pointer):
            return pointer.hit is not None

    for name in ("drag", "release", "cancel"):
        setattr(Recorder, name, lambda *_, name=name: calls.append(name))
    view.tool, camera, body = Recorder(), view.camera, view.project((0.15, 0, 0.03))
    view.clicked.connect(calls.append)
    user.drag(view, body, body + QPointF(20, 0), steps=1)
    user.press(view, body)
    user.key(view, "Escape")
    user.release(view, body)
    user.click(view, QPoint(4, 4))
    assert calls == ["drag", "release", "cancel", None] and view.camera == camera


def test_a_gesture_holds_back_shortcuts_but_not_the_one_that_stops_the_rig(views, user):
    view, pressed = views[0], []
    view.tool = type("Grabber", (Tool,), {"press": lambda *_: True})()
    for keys in ("Ctrl+Z", "Esc"):
        QShortcut(QKeySequence(keys), view.window()).activated.connect(lambda keys=keys: pressed.append(keys))
    user.press(view)
    for keys in ("Ctrl+Z", "Esc"):
        user.key(view, keys)
    user.release(view)
    assert pressed == ["Esc"]


def test_without_opengl_a_view_says_what_to_do(qtbot, monkeypatch):
    monkeypatch.setattr(QOpenGLContext, "create", lambda _: False)
    qtbot.addWidget(view := Viewport())
    with qtbot.waitSignal(view.failed) as failure:
        view.grab()
    assert "LIBGL_ALWAYS_SOFTWARE" in failure.args[0] and view.pick(QPointF(5, 5)) is None


CLICK_EVERY_VOXEL = """
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from voxelgait.app.viewport import Viewport
from voxelgait.io.scenes import load

application, scene, hits = QApplication([]), load("worm"), []
view = Viewport()
view.resize(501, 333)
view.show_frame(scene.frame(), fit=True)
view.clicked.connect(hits.append)
view.show()
assert QTest.qWaitForWindowExposed(view, 120_000)
ratio, picture, right = view.devicePixelRatioF(), view.grab().toImage(), 0
for row in np.flatnonzero(scene.voxels.cells[:, 1] == 0):
    place = view.project((scene.voxels.cells[row] + (0.5, 0, 0.5)) * scene.voxel_size)
    QTest.mouseClick(view.windowHandle(), Qt.LeftButton, Qt.NoModifier, place.toPoint())
    drawn = picture.pixelColor((place * ratio).toPoint())
    is_yellow = drawn.red() > drawn.blue()
    right += hits.pop().pick_id == 6 * row + 2 and is_yellow == (scene.voxels.material[row] == "corner")
print(ratio, right)
"""


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_a_click_hits_the_voxel_that_is_drawn_under_it_at_any_display_scale(scale):
    environment = os.environ | {"QT_SCALE_FACTOR": str(scale)}
    command = [sys.executable, "-c", CLICK_EVERY_VOXEL]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    front = np.count_nonzero(load("worm").voxels.cells[:, 1] == 0)
    assert done.stdout.split() == [str(float(scale)), str(front)], done.stderr
