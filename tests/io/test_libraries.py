"""The libraries of materials and of cubes."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from voxelgait import library_material, load, simulate, tensile_test
from voxelgait.errors import FileError
from voxelgait.io import cube_library, material_library
from voxelgait.physics.voxel.materials import Material

SAMPLES = Path(__file__).parents[1] / "fixtures" / "formats"


def test_every_shipped_figure_has_a_source():
    shipped = material_library.entries()
    assert list(shipped) == ["ecoflex-00-50", "ecoflex-00-30", "dragon-skin-30", "pla"]
    for entry in shipped.values():
        figures = entry.material.model_fields_set - {"name", "colour", "rigid"}
        assert entry.shipped and figures <= entry.sources.keys()


@pytest.mark.parametrize(
    ("key", "stresses"), [("ecoflex-00-50", [40950, 125780]), ("ecoflex-00-30", [29720, 80150])]
)
def test_a_specimen_of_ecoflex_bears_what_marechal_et_al_measured(key, stresses):
    assert tensile_test(library_material(key), 3).at([1, 3]) == pytest.approx(stresses, rel=0.03)


@pytest.mark.parametrize(
    ("key", "stresses"),
    [
        ("ecoflex-00-50", [12260, 22775]),
        ("ecoflex-00-30", [8560, 16890]),
        ("dragon-skin-30", [110870, 213920]),
    ],
)
def test_the_library_is_right_at_the_strains_where_robots_work(key, stresses):
    assert tensile_test(library_material(key), 0.5).at([0.25, 0.5]) == pytest.approx(stresses, rel=0.1)


def test_the_user_s_materials_never_replace_shipped_ones():
    key = material_library.add(Material(name="Ecoflex 00-50", modulus=1, channel="3"), "our batch")
    assert (
        material_library.add(Material(name="Ecoflex 00-50", modulus=2), "our batch") == key != "ecoflex-00-50"
    )
    entry = material_library.entries()[key]
    assert (entry.material.modulus, entry.shipped) == (2, False) and "our batch" in entry.describe()
    material_library.remove(key)
    assert len(material_library.entries()) == 4


def test_a_damaged_library_is_not_written_over(user_folder):
    (user_folder / "materials.json").write_text('{"format": ')
    with pytest.raises(FileError, match="line 1"):
        material_library.add(Material(name="New"))
    assert (user_folder / "materials.json").read_text() == '{"format": '


def test_a_cube_moves_its_faces_as_far_in_a_lattice_of_another_size():
    calibrated = load("cube").replace({"pneumatics.inflate_gain": 2e-6, "modules.cube1.fill_time": 0.1})
    cube_library.user_library.put(cube_library.from_module(calibrated, "cube1", "Blue", edge=0.058))
    assigned = cube_library.assign(
        load("cube").replace({"voxel_size": 0.021}), "cube1", cube_library.find("Blue")
    )
    first, second = (simulate(scene, 0.6, signals=["face"])["face"] for scene in (calibrated, assigned))
    assert np.abs(first - second).max() < 0.02 * first.max()


def test_saved_samples_still_open(user_folder):
    shutil.copy(SAMPLES / "material-library-1.json", user_folder / "materials.json")
    shutil.copy(SAMPLES / "cube-library-1.json", user_folder / "cubes.json")
    assert library_material("foam").modulus == 2e4
    assert cube_library.find("Blue").edge == 0.059
