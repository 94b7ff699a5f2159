"""Nothing that the window exports replaces a file that it has read."""

import shutil
from pathlib import Path

from voxelgait.io.scenes import load, save

EXAMPLE = Path(__file__).parents[1] / "fixtures" / "cube-synthetic.csv"


def test_an_export_spares_the_open_scene_and_a_measurement(window, user, answers, tmp_path):
    save(load("cube"), scene := tmp_path / "mine.json")
    (link := tmp_path / "link.csv").symlink_to(scene)
    shutil.copy(EXAMPLE, measured := tmp_path / "measured.csv")
    window.documents.open(scene)
    answers.give(measured)
    assert window.bench.inputs.choose(window, "Open a measurement", {}) == measured
    window.bench.show_panel("plots")
    for path in (link, measured):
        before = path.read_bytes()
        answers.give(path)
        window.bench.panels["plots"].export()
        user.wait(lambda: answers.asked)
        assert "would be lost" in answers.asked.pop() and path.read_bytes() == before
    window.bench.set({"name": "Renamed"})
    answers.give(scene)
    assert window.documents.save_as() and load(scene).name == "Renamed"


def test_a_mesh_is_not_replaced_by_the_surface_of_its_voxels(window, user, answers, tmp_path):
    save(load("cube"), mesh := tmp_path / "part.stl")
    before = mesh.read_bytes()
    window.bench.open(load("worm"), mesh)
    answers.give(mesh)
    assert not window.documents.save_as() and mesh.read_bytes() == before
    user.wait(lambda: answers.asked)
    assert "would be lost" in answers.asked.pop()
