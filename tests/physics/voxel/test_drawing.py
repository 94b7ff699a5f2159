import numpy as np
import pytest

from voxelgait import load
from voxelgait.physics.frame import Cylinders, Lines
from voxelgait.physics.voxel.world import Region


def test_a_body_at_rest_shows_its_materials_in_place_of_a_field_that_only_a_run_has():
    worm = load("worm")
    assert worm.frame("strain").legend is None and worm.frame("strain").shapes[0].values is None
    assert worm.frame("channel").legend.name == "channel"


@pytest.mark.parametrize("torque", [(2, 0, 0), (0, 0, -1e-3), (1, -1, 1)])
def test_a_torque_is_an_arrow_with_two_heads_along_its_axis(torque):
    region = Region(low=(12, 0, 0), high=(15, 3, 3), torque=torque)
    worm = load("worm").replace({"probes": {}, "regions.twist": region})
    arrows = [each for each in worm.frame().shapes if isinstance(each, Lines) and each.arrows]
    assert len(arrows) == 2
    for arrow in arrows:
        way = arrow.ends[0] - arrow.starts[0]
        assert way / np.linalg.norm(way) == pytest.approx(torque / np.linalg.norm(torque))
        assert worm.part(int(arrow.ids[0])).path == "regions.twist"


def test_seams_and_numbers_follow_the_cubes():
    worm = load("worm")
    simulation = worm.simulation()
    simulation.advance_to(3)
    frame, edge = simulation.frame(), worm.voxel_size
    [seams] = [each for each in frame.shapes if isinstance(each, Cylinders)]
    assert len(seams.starts) == (len(worm.modules) - 1) * 4 * 3
    assert {*map(tuple, seams.starts)} <= {*map(tuple, frame.shapes[0].vertices)}
    badges = [label for label in frame.labels if label.badge is not None]
    assert [label.text for label in badges] == [module.channel for module in worm.modules.values()]
    for label, key in zip(badges, worm.modules, strict=True):
        centre = simulation.positions()[worm.voxels.module.mask(key)].mean(0)
        assert label.point[:2] == pytest.approx(centre[:2], abs=edge / 4)
    assert not frame.without_markers().labels


def test_a_probe_and_a_region_follow_their_faces():
    worm = load("worm").replace(
        {
            "probes": {"nose": {"type": "point", "cell": (14, 1, 1)}},
            "regions.bag": {"low": (14, 0, 0), "high": (15, 3, 3)},
        }
    )
    simulation = worm.simulation()
    simulation.advance_to(3)
    moved = list(simulation.read([f"probe.nose.{axis}" for axis in "xyz"]).values())
    before, after = (
        [own for own in frame.shapes if own.marker] for frame in (worm.frame(), simulation.frame())
    )
    assert abs(moved[0]) > worm.voxel_size / 2
    for rest, now in zip(before[:2], after[:2], strict=True):
        assert (now.starts - rest.starts).mean(0) == pytest.approx(moved, abs=worm.voxel_size / 3)
