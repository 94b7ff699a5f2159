"""Whatever a release has saved opens in every later one. The samples are never edited, only joined by more.

Each of our own formats is opened by the tests of its reader. An autosave is an ordinary scene file.
"""

import shutil
from pathlib import Path

import pytest

import voxelgait
from voxelgait.io.module_library import read_module
from voxelgait.io.recording import read_recording
from voxelgait.optimize.folder import RunFolder
from voxelgait.physics.kinds import KINDS

TESTS = Path(__file__).parent
SAMPLES = TESTS / "fixtures" / "formats"


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_scene_has_a_sample(kind):
    assert voxelgait.load(SAMPLES / f"{kind}-scene-1.json").kind == kind


def test_version_2_holds_bodies_worlds_and_timelines():
    scene, recording = (
        voxelgait.load(SAMPLES / "voxel-scene-2.json"),
        read_recording(SAMPLES / "recording-2.vgrec"),
    )
    assert scene.voxels.body.counts() == {"": 2, "ball": 1} and scene.bodies["ball"].velocity.x == 0.1
    assert scene.gait.channels["1"].timeline == ((0, 0), (1, 0.1), (2, None))
    assert (scene.regions["load"].mass, scene.regions["load"].timeline) == (0.01, ((1, 1), (2, 0)))
    assert (scene.world.terrain.heights[1], scene.world.fluid_density) == ((0.01, 0.02), 1000)
    assert (scene.world.obstacles["log"].rotation.x, scene.world.obstacles["log"].friction) == (1.5, 0.2)
    assert recording.scene == scene and {shapes.marker for shapes in recording.frames[0].shapes} == {
        True,
        False,
    }


def test_version_2_of_the_libraries_holds_directional_muscles(user_folder):
    shutil.copy(SAMPLES / "material-library-2.json", user_folder / "materials.json")
    assert voxelgait.library_material("muscle").expansion_axes == (1, 0, 0.5)
    assert read_module(SAMPLES / "module-2.json").materials["muscle"].expansion_axes == (1, 0, 0.5)


def test_version_2_of_a_runs_settings_holds_those_for_gene_programs(tmp_path):
    shutil.copy(SAMPLES / "run-settings-2.json", tmp_path / "settings.json")
    shutil.copy(SAMPLES / "graph-scene-1.json", tmp_path / "scene.json")
    assert RunFolder(tmp_path).read()[1].program.most_terms == 50


def test_every_sample_is_named_by_a_test():
    code = "".join(path.read_text(encoding="utf-8") for path in TESTS.rglob("test_*.py"))
    assert [path.name for path in SAMPLES.iterdir() if path.name not in code] == []


def test_plain_tables_open_again():
    """They are for spreadsheets too, so their header is their whole format and there is no version."""
    waypoints, notes = voxelgait.read_waypoints(SAMPLES / "waypoints.csv")
    assert (waypoints["2"].time, waypoints["2"].position, notes) == (2, (0.5, 0, 1.25), [])
    trace = voxelgait.read_measurement(SAMPLES / "trace.csv", "face", unit="m", time_unit="s")
    assert trace.times.tolist() == [0, 0.25, 0.5] and trace.values[0] < trace.values[-1]
