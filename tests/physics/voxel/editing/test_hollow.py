"""Making and keeping cavities."""

import numpy as np
import pytest

from voxelgait.errors import SceneError
from voxelgait.physics.voxel.editing import palette, placing, resampling
from voxelgait.physics.voxel.editing.pneunet import PneuNet, add_pneunet


def finger(edge=0.002, **options):
    return add_pneunet(
        palette.blank_scene().replace({"voxel_size": edge}), PneuNet(), "soft", "stiff", **options
    )[0]


@pytest.mark.parametrize("edge", [0.002, 0.001])
def test_a_pneunet_has_the_volumes_of_its_drawing(edge):
    scene, cubic_mm = finger(edge, clamped=False), (edge * 1e3) ** 3
    air = 5 * 4 * 12 * 12 + 4 * 8 * 4 * 2
    assert scene.hollows().sizes * cubic_mm == pytest.approx([air])
    assert {key: count * cubic_mm for key, count in scene.voxels.material.counts().items()} == pytest.approx(
        {"stiff": 56 * 16 * 2, "soft": 56 * 16 * 4 + 5 * 8 * 16 * 10 - air}
    )
    assert not scene.faults() and [chamber.key for chamber in scene.chambers()] == ["finger"]


def test_a_pneunet_says_which_voxels_fit_it():
    with pytest.raises(SceneError, match=r"chamber length of 4 mm .* use voxels of 2 mm"):
        finger(0.003)


def test_a_cavity_goes_along_with_its_walls():
    scene = finger(at=(3, 1, 5))
    cells = scene.voxels.cells
    turned = placing.place(
        scene, cells, placing.Placement.turning(cells, 1).then(placing.Placement.moving((40, 0, 0)))
    )
    twice = placing.paste(scene, placing.copy(scene, cells), (0, 20, 0))
    finer = resampling.resample(scene, 2)
    for edited, cavities in ((turned, 1), (twice, 2), (finer, 1)):
        assert not edited.faults()
        assert len({edited.hollows().at(cavity.at) for cavity in edited.cavities.values()} - {-1}) == cavities
    assert np.array_equal(finer.hollows().sizes, 8 * scene.hollows().sizes)
