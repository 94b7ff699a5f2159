"""The window as a process of its own."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from PySide6.QtCore import QObject
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

from voxelgait.app.viewport.screen import Screen
from voxelgait.io.scenes import load, save

# Runs the real command, and edits the scene once the window is up.
EDITING = """
import sys
from voxelgait.app.cli import main
from voxelgait.app.window.documents import Documents

def edit(documents):
    documents.parent().bench.set({"gait.period": 3.25})
    print("edited", flush=True)

Documents.offer_recovery = edit
main(sys.argv[1:])
"""


@pytest.fixture
def editing(user, tmp_path):
    save(load("worm"), tmp_path / "mine.json")
    command = [sys.executable, "-c", EDITING, tmp_path / "mine.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "edited\n", process.stderr.read()
            yield process
        finally:
            process.kill()


def autosaves(user_folder):
    return list((user_folder / "autosave").glob("[!.]*.json"))


def test_work_is_offered_back_after_a_kill(editing, open_window, user, answers, user_folder, tmp_path):
    user.wait(lambda: autosaves(user_folder))
    window = open_window("cube")
    window.documents.offer_recovery()
    assert not answers.asked, "the other window is still alive"

    editing.kill()
    editing.wait()
    answers.give("Ask next time")
    window.documents.offer_recovery()
    answers.give("Recover")
    window.documents.offer_recovery()
    assert window.bench.scene == load("worm").replace({"gait.period": 3.25})
    assert window.isWindowModified() and autosaves(user_folder)

    user.key(window, "Ctrl+S")
    assert load(tmp_path / "mine.json").gait.period == 3.25
    user.wait(lambda: not autosaves(user_folder))


def test_ctrl_c_ends_quietly_and_keeps_the_work(editing, user_folder):
    editing.send_signal(signal.SIGINT)
    assert editing.wait(200) == 130
    assert "Traceback" not in editing.stderr.read()
    [kept] = autosaves(user_folder)
    assert load(kept).gait.period == 3.25


def test_compiling_begins_at_launch_and_ends_with_the_window(monkeypatch, request, tmp_path):
    monkeypatch.delenv("VOXELGAIT_NO_WARMUP")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cold"))
    window = request.getfixturevalue("editing")
    [compiler] = psutil.Process(window.pid).children()
    assert compiler.cmdline()[-1] == "voxelgait.app.warmup"
    window.send_signal(signal.SIGINT)
    assert window.wait(200) == 130
    assert not compiler.is_running()


def test_no_display_gives_advice(cli, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    result = cli("worm")
    assert result.code == 1 and "DISPLAY is not set" in result.err


def test_a_missing_library_is_named(cli, monkeypatch):
    def missing(path):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file")

    monkeypatch.setattr("ctypes.CDLL", missing)
    result = cli("worm")
    assert result.code == 1 and "libxcb-cursor.so.0" in result.err and "apt-get install" in result.err


@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({"QT_XCB_GL_INTEGRATION": "none"}, "needs OpenGL 3.3"),
        ({"QT_QPA_PLATFORM": "absent"}, "the window cannot open"),
    ],
)
def test_what_would_abort_qt_gives_advice(environment, advice):
    command = [sys.executable, "-m", "voxelgait"]
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=200
    )
    assert result.returncode == 1 and advice in result.stderr and "Traceback" not in result.stderr


def test_desktop_opengl_is_asked_for_by_name(user, monkeypatch):
    asked, set_format = [], QOpenGLContext.setFormat

    def note(context, wanted):
        asked.append(wanted.renderableType())
        set_format(context, wanted)

    monkeypatch.setattr(QOpenGLContext, "setFormat", note)
    Screen(parent := QObject())
    assert asked == [QSurfaceFormat.RenderableType.OpenGL]
    parent.deleteLater()
