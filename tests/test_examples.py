"""Every example is a full citizen, whatever its kind."""

import numpy as np
import pytest

import voxelgait
from voxelgait.physics.kinds import KINDS

each_example = pytest.mark.parametrize("name", [example.name for example in voxelgait.examples()])


def test_every_kind_has_examples():
    assert {example.kind for example in voxelgait.examples()} == set(KINDS)


@each_example
def test_it_runs_to_its_end(name, cli, tmp_path):
    scene, done = voxelgait.load(name), cli("simulate", name, "--image", tmp_path / "end.png", "--json")
    assert done.code == 0, done.err
    arrived = done.json.get("success") and scene.task.ends_at_mark
    assert arrived or done.json["duration"] == pytest.approx(scene.duration)
    assert done.json["signals"].keys() == scene.signals().keys()
    assert np.isfinite(done.json["displacement"]).all()
    assert (tmp_path / "end.png").stat().st_size > 5000


@each_example
def test_it_survives_a_save(name, tmp_path):
    scene = voxelgait.load(name)
    assert voxelgait.save(scene, tmp_path / "copy.json") == []
    assert voxelgait.load(tmp_path / "copy.json") == scene
    assert scene.replace(scene.parameters()) == scene


@each_example
def test_it_resumes_exactly_and_can_be_picked(name):
    scene = voxelgait.load(name)
    first, second, end = scene.simulation(), scene.simulation(), scene.duration / 20
    first.advance_to(end / 2)
    second.load_state(first.save_state())
    for simulation in (first, second):
        simulation.advance_to(end)
    np.testing.assert_equal(first.read(), second.read())
    ids = [shapes.ids for shapes in first.frame().shapes if shapes.ids is not None]
    assert all(first.part(int(pick)) for pick in np.concatenate(ids) if pick >= 0)
    assert all(first.frame(field).legend.name for field in scene.fields())
