import json
import os
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from voxelgait.io.scenes import load, save
from voxelgait.physics.runs import simulate
from voxelgait.physics.voxel.editing import figures, fixtures, palette, strokes


def test_the_report_and_the_trace_match_the_python_call(cli, tmp_path):
    words = "simulate", "worm", "--duration", 1, "--set", "gait.period=1.5", "--threads", 1, "--json"
    result = cli(*words, "--trace", tmp_path / "a.csv", "--signal", "voxel.0_0_0.z").json
    expected = simulate(load("worm").replace({"gait.period": 1.5}), 1)
    assert set(result) == {"duration", "steps", "displacement", "signals", "cpu_seconds", "events"}
    assert result["displacement"] == expected.displacement.tolist() == cli(*words).json["displacement"]
    assert result["duration"] == 1 and result["steps"] > 100 and result["cpu_seconds"] > 0
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True, deletechars="")
    assert table.dtype.names == ("t", *expected.signals, "voxel.0_0_0.z")
    assert table["x"] == pytest.approx(expected["x"])


def test_pictures_need_neither_a_display_nor_qt(tmp_path):
    words = "simulate worm --duration 1 --image a.png --video a.mp4 --filmstrip b.png --fps 4 --size 200x120"
    script = "import sys; sys.modules['PySide6'] = None; from voxelgait.app.cli import main; main()"
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    command = [sys.executable, "-c", script, *words.split(), "--colour-by", "strain", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["duration"] == 1
    picture = np.asarray(Image.open(tmp_path / "a.png"), int)
    assert picture.shape == (120, 200, 3) and (np.ptp(picture, axis=2) > 40).mean() > 0.02
    width, height = Image.open(tmp_path / "b.png").size
    assert height == 2 * 404 - 4 and 60 < width - (3 * 644 - 4) < 200, "six moments beside one legend"
    with av.open(str(tmp_path / "a.mp4")) as film:
        assert len(list(film.decode(video=0))) == 5


def test_a_static_solution_balances_its_load(cli, tmp_path):
    scene = strokes.add(palette.blank_scene(), figures.line((0, 0, 3), (4, 0, 3)), "stiff")
    scene, _ = fixtures.add_region(scene.replace({"world.gravity": 0}), fixtures.side(scene, "-x"), "clamp")
    scene, _ = fixtures.add_region(scene, fixtures.side(scene, "+x"), "force", "-z", 0.05)
    save(scene, tmp_path / "beam.json")
    signals = cli("simulate", tmp_path / "beam.json", "--static", "--json").json["signals"]
    assert signals["reaction.clamp.z"] == pytest.approx(0.05, rel=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--duration 0", "positive number of seconds"),
        ("--duration nan", "positive number of seconds"),
        ("--set gait.perod=1", "Did you mean 'period'"),
        ("--signal z2", "no signal 'z2'"),
        ("--colour-by strian", "Did you mean 'strain'"),
        ("--view side", "no view 'side'"),
        ("--size big", "such as 1280x800"),
        ("--image a.bmp", "should end in .png"),
        ("--video a.mp4 --speed 1e-9", "Raise its speed"),
        ("--trace missing/a.csv", "its folder does not exist"),
    ],
)
def test_a_mistake_is_found_before_the_run(cli, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    result = cli("simulate", "worm", "--duration", 1e6, *options.split())
    assert result.code and words in result.err and not list(tmp_path.iterdir())


def test_set_adds_an_entry_to_a_table(cli):
    clamp = 'regions.tail={"high": [3, 3, 3], "fixed": {"x": true}}'
    signals = cli("simulate", "worm", "--duration", 0.1, "--set", clamp, "--json").json["signals"]
    assert signals["region.tail.x"] == 0 and signals["reaction.tail.x"] != 0


def test_a_dialect_that_does_not_apply_is_reported(cli):
    assert "Ignored: --dialect" in cli("info", "worm", "--dialect", "voxcad").err


def test_a_run_of_very_many_steps_is_announced(cli):
    result = cli("simulate", "cube", "--duration", 1e6, "--set", "materials.silicone.expansion=1e6")
    assert "1e+06 s takes" in result.err and "crushed flat" in result.err
