import csv

import numpy as np
import openpyxl
import pytest

from voxelgait import calibrate, load, save, simulate
from voxelgait.hardware.runs import record
from voxelgait.hardware.stand import on_stand
from voxelgait.hardware.virtual.robot import VirtualRig
from voxelgait.io.rig_recording import write_rig_recording
from voxelgait.io.tables import write_trace
from voxelgait.workflows.calibration.setups import another_gait

GAIN = "pneumatics.inflate_gain"
FIT = "--fit", f"{GAIN}=1e-6:1e-5", "--signal", "face"


@pytest.fixture(scope="module")
def truth():
    return simulate(load("cube").replace({GAIN: 5e-6}), 0.5, signals=["x", "face"])


def test_each_way_of_saving_a_table_gives_the_same_fit(cli, truth, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, len(truth.times))
    rows = list(
        zip(
            truth.times.round(4).tolist(), (1200 - 1e3 * truth["face"] + noise).round(2).tolist(), strict=True
        )
    )
    (tmp_path / "a.csv").write_text("time (s),gap (mm)\n" + "".join(f"{t},{d}\n" for t, d in rows))
    german = "".join(f"{1e3 * t:.1f};{d:_.2f}\r\n" for t, d in rows).replace(".", ",").replace("_", ".")
    (tmp_path / "b.txt").write_text("Versuch 1\r\n\r\nZeit [ms];Weg [mm]\r\n" + german, "utf-16", newline="")
    book = openpyxl.Workbook()
    for row in [("d / cm", "t / s"), *((d / 10, t) for t, d in rows)]:
        book.active.append(row)
    book.save(tmp_path / "c.xlsx")
    first, *others = (
        cli("calibrate", "cube", tmp_path / name, *FIT, "--align", "offset,sign", "--json").json
        for name in ("a.csv", "b.txt", "c.xlsx")
    )
    assert first["parameters"][GAIN] == pytest.approx(5e-6, rel=0.01)
    assert first["mse"] == pytest.approx(1e-8, rel=0.25) and first["mse_before"] > 10 * first["mse"]
    assert first["recordings"][0]["sign"] == -1
    for other in others:
        assert other["parameters"] == pytest.approx(first["parameters"], rel=1e-4)


def test_out_saves_the_scene_or_a_report(cli, truth, tmp_path):
    write_trace(data := tmp_path / "=<b>trace.csv", truth)
    result = cli("calibrate", "cube", data, *FIT, "--out", tmp_path / "fitted.json")
    assert f"{GAIN} = 0.5 %/kPa (95%:" in result.out and "taken to be in m" in result.out
    fitted = load(tmp_path / "fitted.json")
    assert fitted.get(GAIN) == pytest.approx(5e-6, rel=1e-3) and fitted.solver.step is None

    assert (
        cli("calibrate", tmp_path / "fitted.json", data, "--signal", "face", "--out", tmp_path / "r").code
        == 0
    )
    assert r"=\<b\>trace.csv" in (tmp_path / "r/report.md").read_text(encoding="utf-8")
    assert (tmp_path / "r/fit.pdf").read_bytes().startswith(b"%PDF")
    rows = list(csv.DictReader((tmp_path / "r/curves.csv").open()))
    assert rows[0]["recording"].startswith("'=") and max(abs(float(row["residual"])) for row in rows) < 1e-5


def test_another_scene_can_be_the_data(cli, tmp_path):
    save(load("cube").replace({GAIN: 6.4e-6, "duration": 0.5}), tmp_path / "strong.json")
    found = cli("calibrate", "cube", tmp_path / "strong.json", "--signal", "face", "--json").json[
        "recordings"
    ][0]
    assert found["relative_rmse"] == pytest.approx(0.5, abs=0.02) and found["synthetic"]


def test_a_recording_brings_its_gait_and_its_cube(tmp_path):
    worm = load("worm")
    stand = on_stand(worm, "cube2").replace({"gait.period": 1.0, "pneumatics.inflate_pressure": 40e3})
    run = record(stand, VirtualRig(mismatch=0, offset=0.05), 3)
    for scene in (worm, load("cube")):
        assert calibrate(scene, run).mse < 1.5 * 0.3e-3**2
    with pytest.raises(ValueError, match="with 5 channel"):
        calibrate(load("cube"), record(worm, VirtualRig(), 0.5))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("--fit", f"{GAIN}=1"), "LOW:HIGH"),
        (("--fit", f"{GAIN}=nan:1"), "lower bound"),
        (("--fit", GAIN, "--fit", f"pneumatics.vacuum_gain,{GAIN}"), "listed twice"),
        (("--column", "9"), "has no column '9'. Its columns are 1 't', 2 'x', 3 'face'"),
        (("--unit", "kPa"), "is in kPa, but m is needed"),
        (("--time-unit", "days"), "too long to simulate"),
        (("--span", "soon"), "FROM:TO"),
        (("--out", "nowhere/fitted.json"), "folder does not exist"),
        (("--out", "fitted.doc"), "should be a folder"),
    ],
)
def test_mistakes(cli, truth, tmp_path, words, complaint):
    write_trace(tmp_path / "trace.csv", truth)
    result = cli("calibrate", "cube", tmp_path / "trace.csv", "--signal", "face", *words)
    assert result.code == 1 and complaint in result.err


def test_compare_groups_trials_by_robot_and_gait(cli, tmp_path):
    worm = load("worm").replace({"name": "R&D_1"})
    seconds = 3 * worm.gait.period
    runs = [record(worm, VirtualRig(mismatch=0, noise_seed=seed), seconds) for seed in range(3)]
    runs.append(record(another_gait(worm), VirtualRig(mismatch=0), seconds))
    paths = [tmp_path / f"{number}.csv" for number in range(4)]
    for path, run in zip(paths, runs, strict=True):
        write_rig_recording(path, run)
    first, second = cli("compare", *paths, "--out", tmp_path / "out", "--json").json["robots"]
    travels = [run.travel_per_cycle() for run in runs[:3]]
    assert (first["count"], second["count"], second["variance"]) == (3, 1, None)
    assert first["mean"] == pytest.approx(np.mean(travels), abs=1e-6)
    assert first["variance"] == pytest.approx(np.var(travels, ddof=1), rel=0.1)
    for robot in (first, second):
        assert robot["simulated"] == pytest.approx(robot["mean"], abs=4e-4)
    table = list(csv.DictReader((tmp_path / "out/travel.csv").open()))
    assert table[0]["robot"] == "R&D_1, gait 1 (synthetic)"
    assert float(table[0]["mean (m)"]) == pytest.approx(first["mean"])
    assert r"{R\&D\_1, gait 2 (synthetic)} & 1 &" in (tmp_path / "out/travel.tex").read_text()
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".csv", ".tex", ".svg", ".pdf"}
    assert "not a rig recording" in cli("compare", tmp_path / "out/travel.csv").err


def test_tensile(cli, tmp_path):
    pulled = cli("tensile", "pla", "--strain", 0.01, "--json").json
    assert pulled["stress"][-1] == pytest.approx(1.997e9 * 0.01, rel=0.01)
    assert cli("tensile", "ecoflex-00-30", "--strain", 3, "--out", tmp_path / "pull.csv").code == 0
    fit = cli("tensile", "ecoflex-00-50", tmp_path / "pull.csv", "--save-as", "Batch 2", "--json").json
    assert np.interp(1, fit["strain"], fit["stress"]) == pytest.approx(29720, rel=0.03)
    assert fit["key"] == "batch-2"
    assert cli("tensile", "batch-2").code == 0
    assert "Did you mean 'pla'" in cli("tensile", "plas").err
