import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from voxelgait.physics.voxel.editing import figures, palette, strokes

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def box(low, high, shape="box"):
    return set(map(tuple, figures.solid(shape, low, high).tolist()))


SLAB = box((0, 0, 0), (5, 3, 0))


def test_a_ghost_shows_where_a_click_adds_and_a_stroke_is_one_step(build, user):
    me = build()
    me.keys("B")
    x, y = me.at((2.5, 1.5, 2)).toPoint().toTuple()
    before = user.pixels(me.view)[y, x]
    user.move(me.view, me.at((2.5, 1.5, 1)))
    assert np.abs(user.pixels(me.view)[y - 8 : y + 8, x] - before).max() > 20 and me.cells == SLAB
    me.click((2.5, 1.5, 1))
    me.click((5.5, 0, 0.5))
    me.click((7.5, 0.5, 0))
    clicked = SLAB | {(2, 1, 1), (5, -1, 0), (7, 0, 0)}
    assert me.cells == clicked
    me.drag((0.5, 0.5, 1), (6.5, 0.5, 1), steps=3)
    assert me.cells == clicked | box((0, 0, 1), (6, 0, 1)), "it neither piles up nor leaves its plane"
    me.keys("Ctrl+Z")
    assert me.cells == clicked

    user.press(me.view, me.at((0.5, 0.5, 1)))
    user.move(me.view, me.at((4.5, 0.5, 1)))
    me.keys("Ctrl+Z", "Escape")
    user.release(me.view, me.at((4.5, 0.5, 1)))
    assert me.cells == clicked and me.bench.undo_stack.count() == 3, "a cancelled stroke leaves no trace"


def test_figures_and_mirrors(build, user):
    me = build()
    me.keys("X")
    user.press(me.view, me.at((0.5, 0.5, 1)))
    user.move(me.view, place := me.at((1.5, 2.5, 1)))
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(me.view, QWheelEvent(place, place, QPoint(), QPoint(0, 240), *held, False))
    user.release(me.view, place)
    assert me.cells == SLAB | box((0, 0, 1), (1, 2, 3))
    for key, expected in (
        ("O", box((0, 0, 1), (3, 3, 4), "ellipsoid")),
        ("Y", box((0, 0, 1), (3, 3, 4), "cylinder")),
        ("L", set(map(tuple, figures.line((0, 0, 1), (3, 3, 1)).tolist()))),
        ("G", box((0, 0, 1), (5, 3, 1))),
    ):
        me.keys("Ctrl+Z", key)
        me.drag((0.5, 0.5, 1), (3.5, 3.5, 1))
        assert me.cells == SLAB | expected
    me.keys("Ctrl+Z", "D", "E")
    me.press("Mirror x")
    me.press("Mirror y")
    me.click((1.5, 0.5, 1))
    assert SLAB - me.cells == {(1, 0, 0), (4, 0, 0), (1, 3, 0), (4, 3, 0)}


def test_painting_materials_channels_phase_and_stiffness(build, user):
    me = build()
    me.material("red-muscle")
    me.keys("P")
    me.drag((2.5, 0.5, 1), (2.5, 3.5, 1), steps=1)
    assert me.scene.wiring().counts() == {"": 20, "1": 4}, "a muscle is wired as it is first used"
    me.material("stiff")
    me.keys("G")
    me.click((0.5, 0.5, 1))
    assert me.scene.voxels.material.counts() == {"red-muscle": 4, "soft": 12, "stiff": 8}

    me.keys("D")
    me.choose("What to paint", "Channel")
    for y in (0.5, 1.5):
        me.click((2.5, y, 1))
    assert me.scene.wiring().counts() == {"": 20, "1": 2, "2": 2} and me.view.frame.legend.name == "channel"
    for name, text, layer, value in (("Phase", "0.4", "phase", 0.4), ("Stiffness", "2 MPa", "modulus", 2e6)):
        me.choose("What to paint", name)
        user.type(me.option(name), text)
        me.click((2.5, 3.5, 1))
        assert np.nansum(me.scene.voxels.layers[layer]) == value and me.view.frame.legend.name == layer

    me.keys("I")
    me.click((4.5, 0.5, 1))
    choices = me.window.editor.kit.choices
    assert (choices.material, choices.modulus) == (
        "soft",
        1e5,
    ) and me.window.stage.tools.current.name == "Paint"


def test_selecting_moving_and_the_clipboard(build, user):
    me = build()
    me.keys("B")
    for x in (0.5, 2.5):
        me.click((x, 0.5, 1))
    me.keys("S")
    me.click((0.5, 0.5, 2))
    me.keys("Right", "Right", "Right")
    assert me.cells - SLAB == {(2, 0, 1), (3, 0, 1)}, "what it passes over survives"
    me.drag((3.5, 0.5, 2), (4.5, 2.5, 2))
    assert me.selected == {(4, 2, 1)}
    handle = me.at((4.5, 2.5, 2)) - QPointF(0, 40)
    user.drag(me.view, handle, handle + me.at((4.5, 2.5, 3)) - me.at((4.5, 2.5, 2)), steps=2)
    assert me.selected == {(4, 2, 2)}
    me.keys("Ctrl+Z", "Ctrl+Z")
    assert me.selected == {(3, 0, 1)}, "the selection follows an undo"

    me.click((2.5, 0.5, 2), keys=SHIFT)
    me.press("Turn about z")
    assert me.selected == {(2, 0, 1), (2, 1, 1)}
    me.keys("Ctrl+X")
    assert me.cells == SLAB
    me.keys("Ctrl+V")
    assert me.selected == me.cells - SLAB == {(0, -3, 0), (0, -2, 0)}

    me.keys("Del", "7", "5")
    me.drag((-0.3, -0.3, 1), (2, 4.2, 1))
    me.click((0.5, 0.5, 1), keys=CONTROL)
    assert me.selected == box((0, 0, 0), (1, 3, 0)) - {(0, 0, 0)}
    me.keys("Ctrl+I", "Del")
    me.choose("A click selects", "Material")
    me.click((1.5, 1.5, 1))
    assert me.selected == me.cells and len(me.cells) == 7


def test_modules_are_placed_moved_rewired_and_saved(build, user):
    me = build("worm")
    me.keys("M")
    me.click((15, 0.5, 2.5))
    assert me.cells == box((0, 0, 0), (17, 2, 2)) and me.scene.modules["cube6"].channel == "6"
    me.choose("Channel", "channel 2")
    me.click((4.5, 0.5, 3))
    assert box((3, 0, 3), (5, 2, 5)) < me.cells and me.scene.modules["cube7"].channel == "2"
    me.press("Give it its own valve")
    assert me.scene.modules["cube7"].channel == "7"
    me.press("Move or turn it")
    me.keys("Right")
    assert me.selected == box((4, 0, 3), (6, 2, 5))

    panel = user.tab(me.window, "Modules")
    me.click_row(panel.placed, "cube1")
    me.choose("A click selects", "Voxel")
    me.click((1.5, 0, 1.5), keys=CONTROL)

    def name_it(dialog):
        user.wait(dialog.focusWidget)
        user.type(dialog.focusWidget(), "Dented")

    user.in_dialog(name_it)
    me.press("Save the selection as a module")
    assert [row.title for row in panel.designs.rows.values()] == ["Pneumatic cube", "Hollow cube", "Dented"]
    me.click((10.5, 1.5, 3))
    assert me.scene.voxels.module.counts()["module1"] == 26 and len(me.scene.materials) == 2


def test_a_section_and_the_layer_view_reach_the_inside(build, user):
    me = build(strokes.add(palette.blank_scene(), figures.solid("box", (0, 0, 0), (4, 4, 4)), "soft"))
    block = me.cells
    me.keys("C", "E")
    me.click((2.5, 2.5, 3))
    assert block - me.cells == {(2, 2, 2)}

    me.material("stiff")
    me.keys("B", "Q")
    canvas = user.tab(me.window, "Layers").canvas
    user.drag(canvas, canvas.position_of((3, 1, 1)), canvas.position_of((5, 1, 1)), steps=1)
    user.click(canvas, canvas.position_of((1, 3, 1)), Qt.MouseButton.RightButton)
    voxels = me.scene.voxels
    assert voxels.cells[voxels.material.mask("stiff")].tolist() == [[3, 1, 1], [4, 1, 1], [5, 1, 1]]
    assert block - me.cells == {(2, 2, 2), (1, 3, 1)}
    x, y = canvas.position_of((4, 1, 1)).toPoint().toTuple()
    assert user.pixels(canvas)[y, x].tolist() == [0xD9, 0xDD, 0xE3]

    def heights():
        return set(me.scene.voxels.cells[me.view.frame.shapes[0].ids // 6, 2].tolist())

    user.click(me.view, QPoint(3, 3), Qt.MouseButton.MiddleButton)
    me.keys("Space")
    user.wait(lambda: me.bench.run.time > 0 and heights() == {0, 1})
    me.keys("C")
    user.wait(lambda: heights() == {0, 1, 2, 3, 4})

    me.keys("Home", "C")
    assert me.view.look.section
    me.bench.open(me.window.editor.blank_scene("voxel"))
    assert me.view.look.section is None


def test_regions_probes_and_obstacles(build, user):
    me = build()
    me.keys("K")
    me.choose("Preset", "Displacement")
    user.type(me.option("Displacement"), "3")
    me.choose("Direction", "+y")
    me.click((6, 1.5, 0.5))
    region = me.scene.regions["displacement"]
    assert (region.low, region.high, region.displacement) == (
        (5, 0, 0),
        (6, 4, 1),
        pytest.approx((0, 0.003, 0)),
    )
    assert region.fixed.y and not region.fixed.x
    me.press("The body's -y side")
    assert me.scene.regions["displacement"].high == (6, 1, 1)

    me.keys("J")
    me.click((2.5, 2.5, 1))
    assert (me.scene.probes["probe"].cell, me.scene.probes["probe"].face) == ((2, 2, 0), "+z")
    me.bench.select("world.obstacles")
    user.button(me.window.inspector, "Add")
    assert me.scene.world.obstacles["obstacle"].centre.x > 0.12 and not me.scene.remarks()
