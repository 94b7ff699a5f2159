"""The Body and Scenery tools, and the world's settings in the inspector."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

SHIFT = Qt.KeyboardModifier.ShiftModifier


def click_in_tree(me, path):
    tree = me.user.tab(me.window, "Scene")
    tree.view.scrollToItem(tree.items[path])
    me.user.click(tree.view.viewport(), tree.view.visualItemRect(tree.items[path]).center())
    return tree


def test_voxels_are_marked_as_a_body_built_on_and_given_back(build):
    me = build()
    me.keys("N")
    me.choose("A click marks", "Voxel")
    me.click((5.5, 0.5, 1))
    assert me.bench.selection == "bodies.body"
    me.choose("Body to join", "Body")
    me.click((4.5, 0.5, 1))
    me.keys("B")
    me.click((5.5, 0.5, 1))
    me.click((0.5, 0.5, 1))
    assert me.scene.voxels.body.counts() == {"": 23, "body": 3}
    me.keys("N")
    me.choose("A click marks", "Joined piece")
    me.click((5.5, 0.5, 2), keys=SHIFT)
    assert not me.scene.bodies and len(me.cells) == 26
    me.keys("Ctrl+Z")
    assert me.scene.voxels.body.counts()["body"] == 3


def test_an_object_is_dropped_renamed_duplicated_and_deleted(build, user):
    me = build()
    slab = me.scene
    me.keys("N")
    me.choose("What the tool does", "Drop")
    user.type(me.option("Height"), "2")
    me.click((2.5, 1.5, 1))
    assert me.scene.voxels.body.counts() == {"": 24, "block": 27}
    assert {(1, 0, 3), (3, 2, 5)} <= me.cells
    click_in_tree(me, "materials")
    tree = click_in_tree(me, "bodies.block")
    user.type(me.window.inspector.form.fields["bodies.block.name"], "Crate")
    assert tree.items["bodies.block"].text(0) == "Crate"
    user.click(tree.duplicate)
    assert me.scene.voxels.body.counts() == {"": 24, "block": 27, "block-2": 27}
    for path in ("bodies.block-2", "bodies.block"):
        user.click(click_in_tree(me, path).delete)
    assert me.scene == slab


def test_an_obstacle_is_placed_dragged_turned_and_deleted(build):
    me = build()
    me.keys("T")
    me.click((8, 2, 0))
    assert me.scene.world.obstacles["box"].centre == pytest.approx((0.16, 0.04, 0.03))
    me.drag((7.5, 1.5, 3), (8.5, -0.5, 3), steps=4)
    assert me.scene.world.obstacles["box"].centre == pytest.approx((0.18, 0, 0.03))
    me.drag((9, -1.5, 1), (9, -1.5, 2), keys=SHIFT)
    me.keys("R")
    box = me.scene.world.obstacles["box"]
    assert (box.centre.z, box.rotation.z) == pytest.approx((0.05, 0.2618), abs=1e-4)
    assert me.bench.undo_stack.count() == 4
    moved = me.scene
    me.user.press(me.view, me.at((9, 0, 4)))
    me.user.move(me.view, me.at((7, 0, 4)))
    assert me.scene != moved
    me.keys("Esc")
    me.user.release(me.view, me.at((7, 0, 4)))
    assert me.scene is moved and me.bench.undo_stack.count() == 4
    me.keys("Del")
    assert not me.scene.world.obstacles and len(me.cells) == 24


def test_an_obstacle_follows_its_arrow_and_the_wheel(build, user):
    me = build()
    me.keys("T")
    me.choose("What to place", "Cylinder")
    me.click((3, -3, 0))
    pixel = me.view.camera.pixel_size(me.view.height()) / me.scene.voxel_size
    on_arrow = (4.5 + 45 * pixel, -3, 1.5)
    me.drag(on_arrow, (on_arrow[0] + 2, -3, 1.5))
    assert me.scene.world.obstacles["cylinder"].centre == pytest.approx((0.1, -0.06, 0.03))
    top = me.at((5, -3, 3)) + QPointF(12, 0)
    user.press(me.view, top)
    QTest.wheelEvent(me.window.windowHandle(), me.view.mapTo(me.window, top), QPoint(0, 240))
    user.release(me.view, top)
    grown = me.scene.world.obstacles["cylinder"]
    assert grown.size.z == 2 * grown.centre.z == pytest.approx(0.06 * 1.15**2, rel=0.01)


def test_a_close_camera_follows_the_robot_over_terrain(build, user):
    me = build("stairs")
    me.view.camera = me.view.camera.zoomed(3)
    start = me.view.camera.target[0]
    me.bench.run.set_speed(5)
    me.keys("Space")
    user.wait(lambda: me.bench.run.time > 4)
    assert me.view.camera.target[0] > start + 0.08


def test_terrain_is_placed_dragged_and_built_on(build, user):
    me = build()
    me.keys("T")
    me.choose("What to place", "Steps")
    me.click((8, 2, 0))
    assert me.scene.world.terrain.start == pytest.approx((0.16, 0.04, 0)) and not me.view.frame.floor
    me.drag((3, -2, 0), (2, -2, 0))
    assert me.scene.world.terrain.start == pytest.approx((0.14, 0.04, 0))
    click_in_tree(me, "world")
    click_in_tree(me, "world.terrain")
    user.type(me.window.inspector.form.fields["world.terrain.height"], "40")
    me.press("Add")
    me.click((8.5, 1.5, 2))
    assert (8, 1, 2) in me.cells
    me.press("Scenery")
    me.choose("What to place", "Sphere")
    me.click((9, -1, 2))
    assert me.scene.world.obstacles["sphere"].centre == pytest.approx((0.18, -0.02, 0.07))


def test_the_inspector_reaches_terrain_buoyancy_mass_and_muscle_axes(build, user):
    me = build()
    form = me.window.inspector.form
    me.bench.select("world")
    user.type(form.fields["world.fluid_density"], "1000")
    user.type(form.fields["world.fluid_level"], "50")
    user.button(form, "Terrain")
    assert not me.scene.remarks(), "it begins ahead of the robot"
    user.choose(form.fields["world.terrain.shape"], "rough")
    me.keys("K")
    me.click((2.5, 1.5, 1))
    user.type(form.fields["regions.clamp.mass"], "20")
    me.bench.select("materials.red-muscle")
    user.button(form, "More")
    user.type(form.fields["materials.red-muscle.expansion_axes"].parts[1], "0")
    world = me.scene.world
    assert (world.fluid_density, world.fluid_level, world.terrain.shape) == (1000, 0.05, "rough")
    assert me.scene.regions["clamp"].mass == 0.02
    assert me.scene.materials["red-muscle"].expansion_axes == (1, 0, 1)
    me.bench.select("world.terrain")
    me.press("Delete the terrain")
    assert me.scene.world.terrain is None and me.view.frame.floor
    assert me.window.inspector.path == "world" and not me.window.inspector.extra
