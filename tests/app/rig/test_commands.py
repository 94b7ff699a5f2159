import csv

from voxelgait import load
from voxelgait.hardware import ports, runs
from voxelgait.hardware.profile import RigProfile, save_profile
from voxelgait.hardware.sketch import SKETCH
from voxelgait.io.rig_recording import read_rig_recording


def test_push_records_the_virtual_rig_and_says_so(cli, tmp_path):
    result = cli(
        "rig", "push", "worm", "--port", "virtual", "--duration", 6, "--trace", tmp_path / "r.csv", "--json"
    )
    assert result.json["synthetic"] and result.json["samples"] == 100 and "synthetic" in result.err
    assert abs(result.json["travel_per_cycle"]) > 1e-3
    assert next(csv.reader((tmp_path / "r.csv").open()))[:2] == ["t", "range"]
    assert read_rig_recording(tmp_path / "r.csv").scene == load("worm")


def test_the_virtual_rig_is_offered_but_not_chosen(cli, monkeypatch):
    monkeypatch.setattr(ports.list_ports, "comports", list)
    result = cli("rig", "push", "worm")
    assert result.code == 1 and "No Arduino was found" in result.err and "--port virtual" in result.err
    assert [port["name"] for port in cli("rig", "ports", "--json").json["ports"]] == ["virtual"]


def test_mistakes_are_refused_before_a_port_is_opened(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "SerialPort", None)
    push = "rig", "push", "worm", "--port", tmp_path / "board"
    assert "No rig profile is saved" in cli(*push).err
    assert len(cli("rig", "profile", "--json").json["profile"]["valves"]) == 16
    for more, message in [
        (("--set", "gait.period=20"), "cannot play this gait"),
        (("--duration", "-1"), "can last"),
        (("--trace", tmp_path / "no" / "r.csv"), "cannot be written"),
        (("--virtual", "noise=0"), "applies only"),
    ]:
        result = cli(*push, *more)
        assert result.code == 1 and message in result.err


def test_the_virtual_sensor_can_be_set(cli):
    push = "rig", "push", "cube", "--port", "virtual", "--duration", 1.2, "--json", "--virtual"
    assert cli(*push, "dropouts=1").json["missing"] == 20
    assert "Did you mean 'noise'" in cli(*push, "nois=1").err


def test_a_sine_gait_is_converted_and_simulated_again(cli):
    sines = [word for n in range(1, 6) for word in ("--set", f"gait.channels.{n}.shape=sine")]
    result = cli("rig", "push", "worm", "--port", "virtual", "--duration", 1, *sines)
    assert result.code == 0 and "Simulated again with valves" in result.err


def test_the_sketch_is_written_out_without_overwriting_changes(cli, tmp_path):
    sketch = tmp_path / "voxelgait_rig/voxelgait_rig.ino"
    assert cli("rig", "firmware", tmp_path, "--json").json == {"sketch": str(sketch)}
    assert sorted(p.name for p in sketch.parent.iterdir()) == sorted(p.name for p in SKETCH.iterdir())
    sketch.write_text("mine")
    assert "--overwrite" in cli("rig", "firmware", tmp_path).err and sketch.read_text() == "mine"
    assert cli("rig", "firmware", tmp_path, "--overwrite").code == 0 and sketch.read_text() != "mine"


def test_refine_saves_its_best_scene(cli, tmp_path):
    options = "--port", "virtual", "--out", tmp_path, "--trials", 12, "--cycles", 2, "--json"
    result = cli("rig", "refine", "worm", *options).json
    assert result["trials"] == 12 and result["best_travel_per_cycle"] >= result["start_travel_per_cycle"]
    assert load(result["best_scene"]).voxels == load("worm").voxels


def test_every_command_that_loads_a_pulled_up_pin_warns_once(cli, tmp_path, recwarn):
    save_profile(RigProfile().model_copy(update={"pump_pin": 20}))
    refine = f"refine worm --port {tmp_path}/none --out {tmp_path}/out"
    for line in ("profile", "setup --port virtual", "push cube --port virtual --duration 1", refine):
        assert cli("rig", *line.split()).err.count("Warning: Pin 20 has a pull-up") == 1
    assert not [each for each in recwarn if "pull-up" in str(each.message)]
