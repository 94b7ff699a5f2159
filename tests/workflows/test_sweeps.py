import csv

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.physics.voxel.editing import figures, fixtures, hollowing, palette, strokes

EDGE, LENGTH, MODULUS = 0.01, 12, 1e6


def clamped(size, material="stiff"):
    scene = palette.blank_scene().replace({"voxel_size": EDGE, "world": {"floor": False, "gravity": 0}})
    scene = strokes.add(scene, figures.solid("box", (0, 0, 0), np.subtract(size, 1)), material)
    scene, _ = fixtures.add_region(scene, fixtures.side(scene, "-x"), "clamp")
    return scene.replace({"probes.tip": {"type": "point", "cell": (size[0] - 1, 0, 0)}})


def test_a_beam_under_a_moment_bends_and_is_propped_as_beam_theory_says():
    scene = clamped((LENGTH + 1, 1, 1))
    scene, path = fixtures.add_region(scene, fixtures.side(scene, "+x"), "torque", "+y")
    length, rigidity = LENGTH * EDGE, MODULUS * EDGE**4 / 12
    turns = np.radians([0, 60, 120, 180, 240])
    curled = vg.sweep(scene, f"{path}.torque.y", turns * rigidity / length)
    assert curled["probe.tip.bend"] == pytest.approx(turns, rel=0.02, abs=1e-6)

    moments = np.array([0, 0.01, 0.02]) * rigidity / length
    propped = vg.sweep(scene, f"{path}.torque.y", moments, block="tip")
    # The probe is on the tip's face, half a voxel past the load.
    lever = (length / 2 + EDGE / 2) / (length**2 / 3 + length * EDGE / 4)
    assert propped["blocked_force"] == pytest.approx(moments * lever, rel=0.02, abs=1e-9)
    assert propped["probe.tip.z"] == pytest.approx(
        -moments * length * (length + EDGE) / 2 / rigidity, rel=0.01
    )


@pytest.fixture
def balloon(tmp_path):
    scene = clamped((5, 4, 4), "soft")
    scene, key = hollowing.hollow_out(scene, scene.voxels.cells, 1)
    vg.save(hollowing.give_own_valve(scene, key), tmp_path / "balloon.json")
    return tmp_path / "balloon.json"


def test_holding_the_volume_retraces_holding_the_pressure(balloon, cli, tmp_path):
    done = cli("sweep", balloon, "--to", "10kPa", "--steps", 3, "--json", "--table", tmp_path / "a.csv")
    volumes = np.array(done.json["signals"]["cavity.cavity1.volume"])
    assert done.json["values"] == [0, 5000, 10_000] and volumes[0] == pytest.approx(12 * EDGE**3)
    with (tmp_path / "a.csv").open() as table:
        assert [float(row["cavities.cavity1.pressure"]) for row in csv.DictReader(table)] == [0, 5000, 10_000]
    back = vg.sweep(vg.load(balloon), "cavities.cavity1.volume_ratio", volumes[::-1] / volumes[0])
    assert back["cavity.cavity1.pressure"] == pytest.approx([10_000, 5000, 0], abs=50)
    assert back.simulation(1).read(["cavity.cavity1.volume"])["cavity.cavity1.volume"] == pytest.approx(
        volumes[1], rel=1e-3
    )


def test_a_sweep_keeps_what_it_found_before_ballooning(balloon, cli):
    done = cli("sweep", balloon, "--to", "1 MPa", "--steps", 2)
    assert done.code and "no static state at cavities.cavity1.pressure = 1e+06" in done.err
    assert len(done.out.splitlines()) == 2


def test_an_event_is_reported_by_the_command_and_by_a_sweep(balloon, cli):
    tested = "--set", "materials.soft.tested_strain=0.02"
    assert "Warning: At voxel" in cli("sweep", balloon, "--to", "10kPa", "--steps", 2, *tested).err
    held = "--set", "cavities.cavity1.channel=null", "--set", "cavities.cavity1.pressure=1e4"
    done = cli("simulate", balloon, "--static", "--json", *tested, *held)
    [event] = done.json["events"]
    assert event["warns"] and 0 < event["time"] < done.json["duration"] and event["text"] in done.err


@pytest.mark.parametrize(
    ("path", "values", "block", "words"),
    [
        ("gait.period", [1], None, "changes no static state"),
        ("regions.clamp.ramp", [1], None, "cannot be swept"),
        ("world.gravty", [1], None, "Did you mean"),
        ("world.gravity", [], None, "1 to 1000"),
        ("world.gravity", [1], "top", "no point probe 'top'"),
    ],
)
def test_mistakes_are_refused_before_any_work(path, values, block, words):
    with pytest.raises(SceneError, match=words):
        vg.sweep(clamped((3, 1, 1)), path, values, block=block)
