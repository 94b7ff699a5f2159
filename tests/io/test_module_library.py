import json
from pathlib import Path

import pytest

from voxelgait.errors import SceneError
from voxelgait.io import module_library
from voxelgait.physics.voxel.pneumatics import pneumatic_cube

SAMPLE = Path(__file__).parents[1] / "fixtures" / "formats" / "module-1.json"


def test_the_first_version_still_opens():
    stamp = module_library.read_module(SAMPLE)
    assert stamp.name == "Foot" and stamp.voxels.material.counts() == {"corner": 1, "silicone": 2}
    assert stamp.voxels.layers["phase"].tolist() == [0, 0.25, 0.5]


def test_a_module_is_saved_free_of_its_body_but_not_from_two():
    cube = pneumatic_cube()
    whole, split = (
        cube.model_copy(update={"voxels": cube.voxels.painted(range(count), body="box")}) for count in (27, 9)
    )
    assert module_library.read_module(module_library.save_module(whole)) == cube
    with pytest.raises(SceneError, match="several bodies"):
        module_library.save_module(split)


def test_a_name_is_not_a_path_and_never_replaces_another_module():
    stamp = pneumatic_cube().model_copy(update={"name": "../../a"})
    paths = [module_library.save_module(stamp) for _ in range(2)]
    assert module_library.saved_modules() == (dict.fromkeys(paths, stamp), [])
    module_library.delete_module(paths[0])
    assert list(module_library.folder().iterdir()) == [paths[1]]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"materials": {}}, "is not defined"),
        ({"voxels": {"runs": []}}, "no voxels"),
        ({"voxels": {"runs": [[0, 0, 0, 1, "corner", "", "", "box"]]}}, "no body"),
        ({"version": 9}, "newer"),
    ],
)
def test_a_damaged_module_is_reported_and_the_others_still_open(change, words):
    good = module_library.save_module(pneumatic_cube())
    good.with_name("bad.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    stamps, [fault] = module_library.saved_modules()
    assert list(stamps) == [good] and "bad.json" in str(fault) and words in str(fault)
