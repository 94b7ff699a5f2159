"""No output replaces an input or another output, however its path is spelled."""

import json
import shutil
from pathlib import Path

import pytest

import voxelgait as vg
from voxelgait.app import voxelyze
from voxelgait.errors import FileError
from voxelgait.hardware.profile import save_profile

RECORDING = Path(__file__).parent / "fixtures/formats/rig-recording-1.csv"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    """A folder of files to read, which must all be as they were afterwards."""
    monkeypatch.chdir(tmp_path)
    Path("report").mkdir()
    for name in ("mine.json", "other.json", "report/scene.json", "mesh.stl", "base.vxa"):
        vg.save(vg.load("cube"), name)
    for name in ("r.csv", "report/travel.csv", "report/curves.csv"):
        shutil.copy(RECORDING, name)
    Path("pull.csv").write_text("strain,stress (kPa)\n" + "".join(f"{n / 20},{3 * n}\n" for n in range(30)))
    Path("robot.vxd").write_text("<VXD></VXD>")
    Path("world.json").write_text(json.dumps({"objects": {}}))
    save_profile(vg.RigProfile(), "rig.json")
    Path("link.csv").symlink_to("mine.json")
    Path("link.vxa").symlink_to("mine.json")
    Path("hard.csv").hardlink_to("r.csv")
    Path("here").symlink_to(".")

    def contents():
        return {path: path.read_bytes() for path in [*Path().glob("*.*"), *Path("report").iterdir()]}

    before = contents()
    yield
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "simulate mine.json --trace mine.json",
        "simulate mine.json --trace link.csv",
        "simulate here/mine.json --trace report/../mine.json",
        "simulate cube --image new.png --filmstrip here/new.png",
        "convert mesh.stl mesh.stl",
        "convert mine.json link.vxa",
        "convert world.json world.json",
        "convert robot.vxd base.vxa",
        "compare r.csv --out r.csv",
        "compare r.csv --out hard.csv",
        "compare report/travel.csv --out report",
        "compare r.csv --scene mine.json --out link.csv",
        "tensile ecoflex-00-30 pull.csv --out pull.csv",
        "calibrate mine.json other.json --out other.json",
        "calibrate mine.json r.csv --check report/scene.json --out report",
        "calibrate mine.json report/curves.csv --out report",
        "rig push mine.json --port virtual --trace link.csv",
        "rig push cube --port virtual --profile rig.json --trace rig.json",
    ],
)
def test_commands_refuse(cli, line):
    result = cli(*line.split())
    assert result.code and "would be lost" in result.err


def test_the_stand_in_for_voxelyze_refuses():
    with pytest.raises(SystemExit, match="would be lost"):
        voxelyze.main(["-f", "base.vxa", "--out", "here/base.vxa"])


@pytest.mark.parametrize("opened", [Path, vg.read_rig_recording, vg.read_measurement])
def test_compare_refuses_in_python(opened):
    with pytest.raises(FileError, match="would be lost"):
        vg.compare([opened("r.csv")], "here/r.csv")


@pytest.mark.parametrize("name", ["mine.json", "link.csv", "rig.json"])
def test_record_refuses_in_python(name):
    with pytest.raises(FileError, match="would be lost"):
        vg.record(vg.load("mine.json"), "virtual", 1, save_to=name)


@pytest.mark.parametrize("line", ["convert {0} {0}", "calibrate {0} r.csv --out {0}"])
def test_a_scene_may_be_saved_back_over_itself(cli, line, tmp_path_factory):
    own = shutil.copy("mine.json", tmp_path_factory.mktemp("own"))
    assert cli(*line.format(own).split(), "--set", "name=Renamed").code == 0
    assert vg.load(own).name == "Renamed"
