"""Bodies and scenery through every edit."""

import numpy as np
import pytest

from voxelgait.errors import SceneError
from voxelgait.physics.voxel.editing import bodies, figures, modules, palette, placing, scenery, strokes
from voxelgait.physics.voxel.editing.placing import Placement
from voxelgait.physics.voxel.editing.resampling import resample
from voxelgait.physics.voxel.ground import Ground
from voxelgait.physics.voxel.pneumatics import pneumatic_cube
from voxelgait.physics.voxel.world import Region

EDGE = 0.02
BAR = strokes.add(palette.blank_scene(), figures.solid("box", (0, 0, 0), (5, 1, 1)), "soft")
END = figures.solid("box", (4, 0, 0), (5, 1, 1))
TWO = bodies.separate(BAR, END)[0].replace({"bodies.body.velocity.x": 0.5})
STEPS = BAR.replace({"world.terrain": {"start": (0.2, 0, 0), "height": 0.03, "length": 0.1}})


def body_at(scene, cell):
    [row] = scene.voxels.find(cell)
    assert row >= 0
    return scene.voxels.body[row]


def test_a_body_goes_with_its_last_voxel():
    assert TWO.voxels.body.counts() == {"": 16, "body": 8}
    assert bodies.join(TWO, END) == BAR
    assert not strokes.erase(TWO, END).bodies and strokes.erase(TWO, END[1:]).bodies == TWO.bodies


def test_painting_and_flipping_keep_bodies():
    assert strokes.paint(TWO, TWO.voxels.cells, "stiff").voxels.body == TWO.voxels.body
    flipped = placing.place(TWO, TWO.voxels.cells, Placement.flipping(TWO.voxels.cells, 0))
    assert (body_at(flipped, (0, 0, 0)), body_at(flipped, (5, 0, 0))) == ("body", "")
    assert flipped.bodies == TWO.bodies


@pytest.mark.parametrize(("preferred", "across_both"), [("", ""), ("body", "body")])
def test_added_voxels_join_what_they_touch(preferred, across_both):
    cells = np.array([(6, 0, 0), (7, 0, 0), (-1, 0, 0), (20, 0, 0), (3, 0, 2), (4, 0, 2)])
    added = strokes.add(TWO, cells, "soft", preferred)
    assert [body_at(added, cell) for cell in cells] == ["body", "body", "", "", across_both, across_both]


def test_a_module_joins_a_body_and_a_design_forgets_it():
    assert body_at(modules.add_module(TWO, pneumatic_cube(), (6, 0, 0)), (8, 2, 2)) == "body"
    assert modules.stamp_of(TWO, END, "End").voxels.body.keys == ("",)


def test_a_pasted_body_is_a_new_one():
    clip = placing.copy(TWO, TWO.voxels.cells)
    pasted = placing.paste(TWO, clip, (0, 2, 0))
    assert pasted.voxels.body.counts() == {"": 32, "body": 8, "body-2": 8}
    assert pasted.bodies["body-2"].velocity.x == 0.5 and pasted.bodies["body-2"].name == "Body copy"
    assert placing.paste(palette.blank_scene(), clip, (0, 0, 0)).bodies == TWO.bodies
    assert not placing.copy(TWO, np.array([(0, 0, 0)])).bodies


@pytest.mark.parametrize("factor", [0.5, 1.5, 2])
def test_resampling_keeps_bodies_masses_and_scenery(factor):
    weight = Region(low=(0, 0, 0), high=(1, 2, 2), mass=0.1, timeline=((1, 0.5),))
    scene = scenery.add_obstacle(TWO.replace({"regions.weight": weight, "world": STEPS.world}))[0]
    other = resample(scene, factor)
    assert other.voxels.body.counts() == {"": 16 * factor**3, "body": 8 * factor**3}
    assert (other.world, other.bodies) == (scene.world, scene.bodies)
    kept = other.regions["weight"]
    assert (kept.mass, kept.timeline) == (0.1, weight.timeline) and kept.contains(other.voxels.cells).any()


def test_a_coarse_voxel_goes_to_its_commonest_body_and_none_is_lost_unsaid():
    nibbled = bodies.join(TWO, np.array([(4, 0, 0), (4, 1, 0), (4, 0, 1)]))
    mixed = strokes.paint(nibbled, np.array([(5, 0, 0), (5, 1, 0), (5, 0, 1)]), "stiff")
    coarse = resample(mixed, 0.5).voxels
    assert (coarse.body[2], coarse.material[2]) == ("body", "stiff")
    with pytest.raises(SceneError, match="the body 'crumb'"):
        resample(bodies.separate(BAR, END[:1], "Crumb")[0], 0.5)


def test_an_object_comes_to_rest_on_voxels_terrain_and_obstacles():
    scene = scenery.add(STEPS, "box", (0, 0.2, 0), size=2)[0]
    for corner, lowest in (
        ((0, 0, 0), 2),
        ((7, 0, -3), 0),
        ((14, 0, 0), 3),
        ((0, 10, 0), 2),
        ((1, 10, 0), 0),
    ):
        cells = figures.solid("box", corner, np.add(corner, 1))
        assert bodies.lifted_clear(scene, cells)[:, 2].min() == lowest


def test_an_object_is_never_a_muscle():
    scene, key = bodies.add_object(BAR, np.add(END, (5, 0, 0)), "red-muscle", "Block")
    assert key == "block" and scene.voxels.material.keys == ("soft",)


def test_voxels_are_set_on_terrain():
    on_steps = placing.place(STEPS, STEPS.voxels.cells, Placement.moving((12, 0, 9)))
    assert placing.set_on_floor(on_steps).voxels.bounds()[0].tolist() == [12, 0, 3]


def test_an_obstacle_stays_on_the_ground_as_it_moves_and_grows():
    scene, path = scenery.add(STEPS, "sphere", (0, 0.2, 0))
    moved = scenery.scale(scenery.move(scene, path, (0.35, 0, 0)), path, 2)
    low, high = scenery.bounds(moved, path)
    assert (low[2], high[2]) == pytest.approx((0.06, 0.06 + 6 * EDGE))


def test_the_ground_is_drawn_wherever_the_robot_goes():
    ground = Ground(STEPS, STEPS.world.terrain, 0)
    near = ground.under(BAR.voxels.cells * EDGE)
    assert ground.under(BAR.voxels.cells * EDGE + 1e-4) is near
    far = ground.under(np.array([(5.0, -3.0, 0.0)])).vertices
    assert far[:, 0].max() > 5 and far[:, 1].min() < -3


@pytest.mark.parametrize("shape", scenery.TERRAINS)
def test_terrain_is_drawn_where_it_is(shape):
    scene, _ = scenery.add(BAR, shape, (0.2, 0.02, 0))
    frame = scene.frame()
    ground = frame.shapes[-1]
    diagonals = ground.vertices[ground.faces[:, [0, 2]]].astype(float)
    on_top = (np.ptp(diagonals[..., :2], axis=1) > 0).all(1)
    middles = diagonals[on_top].mean(1)
    assert middles[:, 2] == pytest.approx(scenery.ground_height(scene, middles), abs=1e-6)
    assert np.ptp(middles[:, 2]) > EDGE / 2 and not frame.floor and not scene.remarks()
