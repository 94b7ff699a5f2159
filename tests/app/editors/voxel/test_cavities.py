import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from voxelgait.physics.voxel.editing import figures, palette, strokes

BLOCK = strokes.add(palette.blank_scene(), figures.solid("box", (0, 0, 0), (8, 3, 3)), "soft")


def test_a_hollow_finger_is_drawn_swept_and_published(build, user, answers, tmp_path):
    builder = build(palette.blank_scene())
    window, bench = builder.window, builder.bench
    builder.press("Draw voxels")
    builder.keys("X")
    user.type(builder.option("Depth"), "3")
    builder.drag((-5.5, -1.5, 0), (5.5, 1.5, 0))
    builder.keys("F")
    builder.material("stiff")
    builder.keys("G")
    builder.click((0.5, 0.5, 3))  # a layer that stretches less
    builder.keys("H")
    builder.click((0.5, 0.5, 4))
    assert builder.scene.solid and builder.scene.hollows().sizes.tolist() == [10 * 2 * 2]
    builder.keys("J")
    builder.click((6, 0.5, 3.5))
    builder.keys("Ctrl+3", "K")
    builder.click((-6, 0.5, 1.5))
    builder.keys("0", "V")
    tree = user.tab(window, "Scene")
    user.click(tree.view.viewport(), tree.view.visualItemRect(tree.items["world"]).center())
    user.type(window.inspector.form.fields["world.gravity"], "0")
    user.click(window.inspector.form.fields["world.floor"])

    def sweep(dialog):
        user.type(dialog.end, "20")
        user.type(dialog.steps, "5")
        user.button(dialog, "Sweep")

    user.in_dialog(sweep)
    builder.keys("Ctrl+Shift+R")
    user.wait(lambda: bench.run.sweep or answers.asked)
    plots = bench.panel("plots")
    volume = plots.list.items["cavity.cavity1.volume"]
    plots.list.view.scrollToItem(volume)
    user.click(plots.list.view.viewport(), plots.list.view.visualItemRect(volume).center())
    pressures, angles = plots.curves["probe.probe.bend"].getData()
    assert pressures.tolist() == [0, 5e3, 10e3, 15e3, 20e3] and (np.diff(angles) > 0).all()
    assert angles[-1] > np.radians(5)
    assert bench.run.values()["probe.probe.z"] > builder.scene.voxel_size / 2  # towards the stiff layer

    def export_plot(dialog):
        assert [dialog.x_label.text(), *(y.text() for y in dialog.y_labels)] == [
            "Pressure (kPa)",
            "Bend angle (°)",
        ]
        user.button(dialog, "Export")

    def export_picture(dialog):
        user.choose(dialog.ground, "White")
        user.choose(dialog.crop, "Around the robot")
        user.button(dialog, "Export")

    answers.give(tmp_path / "bend.pdf", tmp_path / "finger.png")
    user.in_dialog(export_plot)
    user.click(plots.figure_button)
    user.choose(window.stage.colour_by, "Stress")
    user.wait(lambda: bench.run.frame.legend)
    assert bench.run.frame.legend.name == "von Mises stress" and bench.run.frame.status == "pressure = 20 kPa"
    user.in_dialog(export_picture)
    builder.keys("Ctrl+E")
    user.wait(lambda: (tmp_path / "finger.png").exists() or answers.asked)
    assert (tmp_path / "bend.pdf").read_bytes().startswith(b"%PDF")
    white = (np.asarray(Image.open(tmp_path / "finger.png")) == 255).all(2)
    assert white[0].all() and white[-1].all() and 0.3 < white.mean() < 0.9


def test_chambers_are_carved_wired_and_joined(build, user):
    builder = build(BLOCK)
    builder.keys("H")
    builder.choose("What the tool does", "Chamber")
    builder.drag((0.5, 0.5, 4), (2.5, 3.5, 4))
    builder.drag((5.5, 0.5, 4), (8.5, 3.5, 4))
    assert builder.scene.hollows().sizes.tolist() == [8, 12]

    builder.choose("What the tool does", "Wire")
    builder.keys("7")
    builder.click((1.5, 1.5, 4))
    assert [cavity.channel for cavity in builder.scene.cavities.values()] == ["1", None]
    rows = user.tab(builder.window, "Modules").cavities.rows
    assert [row[:2] for row in rows.values()] == [
        ("cavity1, 64 mL", "channel 1"),
        ("cavity2, 96 mL", "sealed"),
    ]

    builder.choose("What the tool does", "Chamber")
    user.type(builder.option("Depth"), "1")
    builder.drag((2.5, 1.5, 4), (5.5, 1.5, 4))
    assert list(builder.scene.cavities) == ["cavity1"] and builder.scene.hollows().sizes.tolist() == [22]
    assert not builder.scene.faults()


def test_a_leak_is_shown_where_it_is(build, user):
    builder = build(BLOCK)
    builder.keys("H")
    builder.click((4.5, 1.5, 4))
    builder.keys("E")
    builder.click((6.5, 1.5, 4))
    user.wait(lambda: builder.view.shot().labels)
    [label] = builder.view.shot().labels
    assert "leaks" in label.text
    assert np.divide(label.point, builder.scene.voxel_size) == pytest.approx([6.5, 1.5, 3.5])


def test_a_pneunet_is_made_from_its_numbers(build, user):
    builder = build(palette.blank_scene())

    def fill_in(dialog):
        user.type(dialog.numbers.fields["chambers"], "3")
        user.type(dialog.numbers.fields["wall"], "1")
        user.wait(dialog.confirm.isEnabled)
        user.button(dialog, "Add")

    user.in_dialog(fill_in)
    builder.press("Make a hollow finger")
    QApplication.processEvents()
    assert builder.scene.voxel_size == 0.001 and not builder.scene.faults()
    assert builder.scene.hollows().sizes.tolist() == [3 * 4 * 12 * 12 + 2 * 6 * 4 * 2]
    assert not builder.window.stage.first_steps.isVisible()


def test_hollow_cubes_are_placed_and_an_event_of_their_run_is_listed(build, user):
    builder = build(palette.blank_scene())
    builder.click_row(user.tab(builder.window, "Modules").designs, "hollow")
    builder.click((0.5, 0.5, 0))
    assert builder.scene.solid and [chamber.cavity.channel for chamber in builder.scene.chambers()] == ["1"]
    builder.bench.set({"materials.ecoflex.tested_strain": 0.05})
    builder.keys("Space")
    user.wait(lambda: builder.bench.run.events)
    assert "passed what 5% strain" in builder.window.remarks.list.item(0).text()
