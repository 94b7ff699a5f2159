"""Other programs' formats say which parts of a world they cannot hold."""

import numpy as np
import pytest

import voxelgait as vg

PLAIN = vg.VoxelScene.from_array(np.ones((2, 2, 2), int), [{"expansion": 1, "channel": "1"}])
BALL = PLAIN.add_body("ball", vg.Voxels([(2, 0, 0)], "m1"))
STAIRS = PLAIN.replace({"world.terrain": {"shape": "steps", "start": (0.1, 0, 0)}})
ALL = (".vxa", ".vxc", ".npy", ".stl")


@pytest.mark.parametrize(
    ("scene", "words", "suffixes"),
    [
        (BALL, "separate bodies (ball)", ALL),
        (STAIRS, "The terrain.", ALL),
        (PLAIN.replace({"world.obstacles.log": {"shape": "cylinder"}}), "Obstacles.", ALL),
        (PLAIN.replace({"materials.m1.expansion_axes": (1, 0, 0)}), "expansion axes of 'm1'", ALL[:2]),
        (PLAIN.replace({"solver.element": "solid"}), "Solid elements", ALL),
        (PLAIN.replace({"cavities.lung": {}}), "cavities (lung)", ALL),
        (PLAIN.replace({"materials.m1.yeoh": (1e4, 0, 0)}), "Yeoh constants", ALL[:2]),
        (PLAIN.replace({"pneumatics.leak": 1e-10}), "leaks", ALL[:1]),
        (PLAIN.replace({"world.fluid_density": 1000}), "Buoyancy", ALL[:1]),
        (PLAIN.replace({"world.fluid_level": 0}), "fluid's surface", ALL[:1]),
        (PLAIN.replace({"gait.channels.1.timeline": [(0, 0.1)]}), "timelines of channels", ALL[:1]),
        (PLAIN.replace({"regions.hook": {"timeline": [(1, 1)]}}), "timelines of regions", ALL[:1]),
        (PLAIN.replace({"regions.hook": {"mass": 0.1}}), "masses of regions", ALL[:1]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_adds_one_line_to_the_losses(scene, words, suffixes, tmp_path):
    for path in (tmp_path / f"copy{suffix}" for suffix in suffixes):
        [added] = set(vg.save(scene, path)) - set(vg.save(PLAIN, path))
        assert words in added


def test_a_mesh_holds_no_terrain(tmp_path):
    vg.save(PLAIN, tmp_path / "plain.stl")
    vg.save(STAIRS, tmp_path / "stairs.stl")
    assert (tmp_path / "stairs.stl").read_bytes() == (tmp_path / "plain.stl").read_bytes()
