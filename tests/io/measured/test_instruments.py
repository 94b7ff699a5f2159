"""Tables as laboratory programs save them. The files are synthetic, and follow those programs' layouts."""

from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from voxelgait import read_measurement
from voxelgait.errors import FileError
from voxelgait.io.measured.table import read_table

INPUTS = Path(__file__).parents[2] / "fixtures" / "inputs"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "data.txt").write_text(text, encoding="utf-8")
        return path

    return save


@pytest.mark.parametrize(
    ("name", "column", "options", "samples", "last", "at"),
    [
        ("dlc-lost.csv", 2, {"rate": 10, "unit": "0.5 mm"}, 16, 0.165, 1.5),
        ("bluehill-bracket.csv", "Load", {}, 13, 0.95683, 6),
        ("lvm-no-x.lvm", "Tip", {}, 40, 0.0195, 0.78),
        ("unnamed-time.csv", 3, {"time_column": 1, "unit": "mm"}, 10, 0.0036, 0.95),
        ("unnamed-time.csv", "Travel", {"time_column": 1}, 10, 0.0036, 0.95),
        ("motive-names.csv", 6, {}, 12, 0.111, 0.11),
        ("motive-names.csv", "Tip Position X", {}, 12, 0.111, 0.11),
        ("matlab.mat", "x", {"time_column": "t", "unit": "mm", "time_unit": "s"}, 20, 0.0076, 0.95),
        ("stamp-gaps.txt", None, {"unit": "mm"}, 7, 0.0165, 9),
    ],
)
def test_each_file_gives_its_curve(name, column, options, samples, last, at):
    found = read_measurement(INPUTS / name, column, **options)
    assert (len(found.times), found.values[-1], found.times[-1]) == pytest.approx((samples, last, at))


def test_what_is_left_out_is_noted():
    tracked = read_measurement(INPUTS / "dlc-lost.csv", "tip y", rate=10, unit="mm")
    assert "4 frame(s) with a likelihood below 0.6" in tracked.notes[0]
    logged = read_measurement(INPUTS / "stamp-gaps.txt", unit="mm")
    assert "3 sample(s) have no time and were left out, first line 3" in logged.notes[0]


def test_each_tracked_point_has_its_own_likelihood(saved):
    header = "scorer,n,n,n,n,n,n\nindividuals,a,a,a,b,b,b\nbodyparts" + ",tip" * 6
    header += "\ncoords" + ",x,y,likelihood" * 2
    table = read_table(saved(f"{header}\n0,1,2,0.9,3,4,0.1\n1,5,6,0.2,7,8,0.9\n"))
    np.testing.assert_array_equal(table.column("a tip x").values, [1, np.nan])
    np.testing.assert_array_equal(table.column("b tip y").values, [np.nan, 8])


def test_labview_with_decimal_commas_or_a_column_of_times(saved):
    text = (INPUTS / "lvm-no-x.lvm").read_text()
    found = read_measurement(saved(text.replace(".", ",")), "Chamber")
    assert (found.times[-1], found.values[-1]) == pytest.approx((0.78, 78e3))
    header = text[: text.index("Comment")].replace("X_Columns\tNo", "X_Columns\tOne")
    found = read_measurement(saved(header + "Comment\n0.0\t1.5\t0\n2.0\t2.5\t0\n4.0\t3.5\t0\n"), "Tip")
    assert (found.times[-1], found.values[-1]) == pytest.approx((4, 0.0035))


def test_matlab_structs_and_matrices(tmp_path):
    t = np.arange(5) / 10
    content = {"trial": {"t": t, "x_mm": 2 * t, "who": "A"}, "log": np.c_[t, 3 * t], "short": t[:3]}
    savemat(path := tmp_path / "run.mat", content)
    for name in ("trial.x", "x"):
        assert read_measurement(path, name).values == pytest.approx(2e-3 * t)
    assert read_measurement(path, "log(:,2)", time_column="log(:,1)", unit="m").values == pytest.approx(3 * t)
    with pytest.raises(FileError, match="has 5 values, but 'short' has 3"):
        read_measurement(path, "short", unit="m")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(FileError, match="not a readable MAT file"):
        read_table(path)


@pytest.mark.parametrize("message", ["Valve 1 open", "3 valves open", "Valve 1, open", "Step 2"])
@pytest.mark.parametrize("sample", ["{}", "{} 7", "{},7"])
def test_a_message_with_a_number_in_a_log_is_skipped(saved, sample, message):
    lines = [f"10:00:0{second}.000 -> {sample.format(second + 0.5)}" for second in range(6)]
    lines.insert(4, f"10:00:03.300 -> {message}")
    found = read_measurement(saved("\n".join(lines)), 2, unit="m")
    assert found.values.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
    assert f"line 5: '{message[:7]}" in found.notes[0]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("t,a,b,c,e,d\ns,m/s^2,m/s^2,lux,counts,mm\n", "{0},9.8,0.1,3,4,{0}"),
        ("t,a,b,c,d\ns,lux,raw,counts,mm\n", "{0},9.8,3,4,{0}"),
        ("t,a (cm),d\ns,kPa,mm\n", "{0},9.8,{0}"),
        ("t (s) a (m/s^2) d (mm)\n", "{0} 9.8 {0}"),
        ("t a d\n", "{0} s 9.8 m/s^2 {0} mm"),
        ("t (s),d (front)\n", "{0},{0} mm"),
        ("", "t: {0} s, a: 9.8 m/s^2, d: {0} mm"),
        ("", "t: {0} s, d: {0} mm, light: 300 lux"),
    ],
)
def test_an_odd_unit_blocks_no_other_column(saved, header, row):
    path = saved(header + "\n".join(map(row.format, range(4))))
    found = read_measurement(path, "d (front)" if "front" in header else "d")
    assert found.times.tolist() == [0, 1, 2, 3]
    assert found.values == pytest.approx(found.times / 1000)


def test_a_compound_unit_is_worked_out(saved):
    found = read_measurement(saved("t (s),a (cm/s^2)\n0,100\n1,200\n2,300\n"))
    assert (found.unit, found.values.tolist()) == ("m/s²", [1, 2, 3])


def test_a_header_that_lacks_its_last_name_is_not_shifted(saved):
    assert read_table(saved("t\td\n0\t1\t5\n1\t2\t5\n2\t3\t5\n")).column("d").number == 2
    table = read_table(saved("a;d;\n0.1;1;5\n1.1;2;5\n2.1;3;5\n"))
    assert table.column("d").number == 2 and "last column unnamed" in table.notes[0]


def test_a_separator_at_the_end_of_every_line_shifts_no_name(saved):
    assert read_table(saved("a,d,\n0.1,1,5,\n1.1,2,5,\n2.1,3,5,\n")).column("d").number == 3


def test_headings_with_a_slash_are_no_row_of_units(saved):
    assert read_measurement(saved("Trial,A\nt/s,d/mm\n0,1\n1,2\n2,3\n"), "d").values[-1] == 0.003
