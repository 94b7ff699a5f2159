import json
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxelgait.errors import FileError
from voxelgait.io import recording
from voxelgait.io.examples import examples
from voxelgait.io.recording import Recording, read_recording, write_recording
from voxelgait.io.scenes import load
from voxelgait.physics.trace import Trace

SAMPLE = Path(__file__).parents[1] / "fixtures" / "formats" / "recording-1.vgrec"
TRACE = Trace(np.array([0.0, 0.5]), {"x": np.array([0.0, 0.25]), "late": np.array([np.nan, 1.0])})


def rewritten(path, change):
    """The sample, with its description changed."""
    with zipfile.ZipFile(SAMPLE) as archive:
        contents, arrays = json.loads(archive.read("recording.json")), archive.read("arrays.bin")
    change(contents)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("recording.json", json.dumps(contents))
        archive.writestr("arrays.bin", arrays)
    return path


@pytest.mark.parametrize("name", {example.kind: example.name for example in examples()}.values())
def test_frames_of_every_kind_come_back_the_same_and_still_share_arrays(tmp_path, name):
    scene = load(name)
    frame = scene.frame(next(iter(scene.fields()), ""))
    write_recording(tmp_path / "run.vgrec", Recording(scene, (frame, replace(frame, time=0.5)), TRACE))
    back = read_recording(tmp_path / "run.vgrec")
    first, second = back.frames
    assert back.scene == scene and second.time == 0.5
    assert (first.legend, first.focus, first.up, first.floor) == (
        frame.legend,
        frame.focus,
        frame.up,
        frame.floor,
    )
    for before, after in zip(frame.shapes, first.shapes, strict=True):
        for field in fields(before):
            np.testing.assert_equal(getattr(after, field.name), getattr(before, field.name))
    assert first.shapes[0].colours is second.shapes[0].colours
    np.testing.assert_equal(back.trace.signals, TRACE.signals)


def test_the_saved_sample_opens():
    sample = read_recording(SAMPLE)
    assert sample.scene.summary() == "27 voxels"
    assert [frame.time for frame in sample.frames] == pytest.approx([0, 0.5], abs=1e-3)
    assert sample.trace["pressure.1"][-1] > 50e3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.update(version=9), "newer voxelgait"),
        (lambda c: c["arrays"][0].update(shape=[10**12, 10**12]), "arrays.bin: holds"),
        (lambda c: c["frames"][1]["shapes"][0]["arrays"].update(faces=9999), "frame 2: names an array"),
        (lambda c: c["frames"][0]["shapes"][0]["arrays"].pop("faces"), "frame 1: Mesh has the wrong arrays"),
        (lambda c: c["frames"][0]["shapes"][0]["arrays"].update(colours=c["times"]), "wrong size"),
        (lambda c: c["frames"].reverse(), "times fall"),
    ],
)
def test_a_wrong_description_is_refused_with_its_place(tmp_path, change, message):
    with pytest.raises(FileError, match=message):
        read_recording(rewritten(tmp_path / "bad.vgrec", change))


def test_a_face_outside_its_mesh_never_reaches_the_renderer(tmp_path):
    scene = load("cube")
    mesh = scene.frame().shapes[0]
    frame = replace(scene.frame(), shapes=(replace(mesh, faces=mesh.faces + 1),))
    write_recording(tmp_path / "bad.vgrec", Recording(scene, (frame,), TRACE))
    with pytest.raises(FileError, match="vertex that is not there"):
        read_recording(tmp_path / "bad.vgrec")


def test_what_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setitem(recording.MOST_BYTES, "arrays.bin", 100)
    with pytest.raises(FileError, match="more than the limit"):
        read_recording(SAMPLE)


@given(st.integers(0, 10**6), st.integers(0, 255), st.booleans())
def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path, place, byte, cut):
    data = bytearray(SAMPLE.read_bytes())
    place %= len(data)
    data[place] = byte
    (tmp_path / "damaged.vgrec").write_bytes(data[:place] if cut else data)
    try:
        back = read_recording(tmp_path / "damaged.vgrec")
    except FileError:
        return
    np.testing.assert_equal(back.trace.signals, read_recording(SAMPLE).trace.signals)
