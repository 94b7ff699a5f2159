from xml.etree import ElementTree

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF

from voxelgait.io.scenes import load


def run_briefly(window, user):
    user.key(window, "Space")
    user.wait(lambda: window.bench.run.time > 0.3)
    user.key(window, "Space")


def test_one_signal_is_plotted_against_another_and_exported_with_typed_labels(
    window, user, answers, tmp_path
):
    run_briefly(window, user)
    plots = window.bench.panel("plots")
    pressure = next(name for name, signal in window.bench.scene.signals().items() if signal.unit == "Pa")
    user.choose(plots.x_axis, "Channel 1: pressure")
    shown = plots.curves["x"].getData()[0]
    assert len(shown) > 10
    np.testing.assert_array_equal(shown, window.bench.run.trace()[pressure][: len(shown)])

    def fill_in(dialog):
        user.wait(lambda: not dialog.preview.image.isNull())
        before = dialog.preview.image
        user.choose(dialog.format, "SVG figure")
        user.type(dialog.title, "Worm & cube")
        user.type(dialog.legend[0], "forward")
        user.wait(lambda: dialog.preview.image != before)
        user.button(dialog, "Export")

    answers.give(tmp_path / "a.svg")
    user.in_dialog(fill_in)
    user.click(plots.figure_button)
    texts = {each.text for each in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert {"Worm & cube", "forward", "Pressure (kPa)"} <= texts


def test_a_picture_is_cropped_by_dragging_and_saved_as_previewed(window, user, answers, tmp_path):
    previewed = []

    def fill_in(dialog):
        user.choose(dialog.pixels, "640 × 400")
        user.choose(dialog.ground, "White")
        user.click(dialog.switches["markers"])
        user.wait(lambda: not dialog.is_drawing)
        place = dialog.preview.place()
        quarter = QPointF(place.width(), place.height()) / 4
        user.drag(dialog.preview, place.center() - quarter, place.center() + quarter)
        user.wait(lambda: not dialog.is_drawing)
        dialog.preview.image.save(str(tmp_path / "preview.png"))
        previewed.append(np.asarray(Image.open(tmp_path / "preview.png")))
        user.button(dialog, "Export")

    answers.give(tmp_path / "a.png")
    user.in_dialog(fill_in)
    user.menu(window, "Export picture or video")
    user.wait(lambda: (tmp_path / "a.png").exists() or answers.asked)
    saved = np.asarray(Image.open(tmp_path / "a.png"))
    np.testing.assert_allclose(saved.shape, (200, 320, 3), atol=2)
    np.testing.assert_array_equal(saved, previewed[0])
    assert (saved == 255).all(2).mean() > 0.05


def test_the_view_hides_its_markers(open_window, user):
    window = open_window("cube")
    before = user.pixels(window.viewport)
    user.menu(window, "&Markers")
    user.wait(lambda: (user.pixels(window.viewport) != before).any(2).mean() > 0.01)


def test_a_clicked_voxel_is_forgotten_with_its_scene(window, user):
    bench, plots = window.bench, window.bench.panel("plots")
    user.click(window.viewport)
    assert any(name.startswith("voxel.") for name in plots.list.items)
    bench.open(load("worm"))
    run_briefly(window, user)
    assert not [name for name in (*plots.list.items, *bench.run.trace().signals) if name.startswith("voxel.")]
