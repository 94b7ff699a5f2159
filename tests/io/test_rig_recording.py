import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxelgait.errors import FileError
from voxelgait.io import rig_recording
from voxelgait.io.rig_recording import (
    is_rig_recording,
    read_rig_recording,
    travel_per_cycle,
    write_rig_recording,
)

SAMPLE = Path(__file__).parents[1] / "fixtures/formats/rig-recording-1.csv"


def assert_same(one, other):
    assert (one.scene, one.signal, one.synthetic, one.ending) == (
        other.scene,
        other.signal,
        other.synthetic,
        other.ending,
    )
    for name in ("times", "ranges", "valve_times", "levels"):
        np.testing.assert_equal(getattr(one, name), getattr(other, name))


def test_the_saved_sample_opens():
    recording = read_rig_recording(SAMPLE)
    assert is_rig_recording(SAMPLE) and not is_rig_recording(__file__ + ".csv")
    assert (recording.label, recording.signal, recording.ending) == ("Cube (synthetic)", "range", "done")
    assert (recording.scene.gait.period, recording.scene.pneumatics.inflate_pressure) == (1.0, 63.2e3)
    assert (recording.valve_times.tolist(), recording.levels["1"].tolist()) == ([0, 0.5], [1, 0])
    assert len(recording.times) == 17 and np.isnan(recording.ranges).any()


@pytest.mark.parametrize("pings", [0, 2, 17])
def test_it_comes_back_as_it_was_saved(tmp_path, monkeypatch, pings):
    monkeypatch.setattr(rig_recording, "CELL_LENGTH", 300)
    sample = read_rig_recording(SAMPLE)
    scene = sample.scene.replace({"name": '=1+1, "a";\n  b: ü'})
    recording = replace(
        sample, scene=scene, times=sample.times[:pings], ranges=sample.ranges[:pings], synthetic=False
    )
    write_rig_recording(tmp_path / "run.csv", recording)
    assert_same(read_rig_recording(tmp_path / "run.csv"), recording)
    rows = list(csv.DictReader((tmp_path / "run.csv").open()))
    assert all(None not in row and not row["about"].startswith("=") for row in rows)


def test_a_spreadsheet_may_save_it_with_semicolons_and_decimal_commas(tmp_path):
    with (tmp_path / "run.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(SAMPLE.open())
        csv.writer(file, delimiter=";").writerows(
            [*(c.replace(".", ",") for c in r[:2]), *r[2:]] for r in rows
        )
    assert is_rig_recording(tmp_path / "run.csv")
    assert_same(read_rig_recording(tmp_path / "run.csv"), read_rig_recording(SAMPLE))


def test_columns_may_be_added_and_moved_under_a_title(tmp_path):
    with (tmp_path / "run.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Cube 3"], [], *(["mine", *r[::-1]] for r in csv.reader(SAMPLE.open()))])
    assert_same(read_rig_recording(tmp_path / "run.csv"), read_rig_recording(SAMPLE))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 9", "newer voxelgait"),
        ("0.5,,valves", "half,,valves", r"line \d+: 'half' is not a number"),
        ("0.5,,valves", "0.5,,valve", "the event should be"),
        ("0.5,,valves", "0,5,,valves", "the event should be"),
        ("signal: range", "", "lost its cell 'signal"),
        ("t,range", "time,range", "should have one column 't'"),
        ("0.5,,valves,0,", "0.5,,valves,0,,1", "6 cells under 5 headings"),
        ("event,", "", "is not a rig recording"),
    ],
)
def test_damage_is_named(tmp_path, old, new, message):
    (tmp_path / "run.csv").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(FileError, match=message):
        read_rig_recording(tmp_path / "run.csv")


@given(st.integers(0, 700), st.integers(0, 30), st.text(',;"\n:.-0 e\0', max_size=4))
def test_any_edit_is_read_or_refused(tmp_path_factory, start, length, text):
    path, sample = tmp_path_factory.getbasetemp() / "edited.csv", SAMPLE.read_text()
    path.write_text(sample[:start] + text + sample[start + length :])
    try:
        recording = read_rig_recording(path)
    except FileError as error:
        assert "edited.csv" in str(error)
    else:
        assert recording.synthetic and len(recording.times) == len(recording.ranges)


def test_travel_per_cycle_sees_through_the_swing_noise_and_outliers():
    random, times = np.random.default_rng(0), np.arange(0, 6, 0.06)
    ranges = 0.2 + 0.004 * times / 2 + 0.01 * np.sin(np.pi * times) + random.normal(0, 3e-4, len(times))
    ranges[::17] += 0.05
    ranges[5::13] = np.nan
    assert travel_per_cycle(times, ranges, 2) == pytest.approx(0.004, abs=2e-4)
    assert np.isnan(travel_per_cycle(times[:20], ranges[:20], 2))
