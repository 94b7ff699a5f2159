import pyqtgraph as pg
import pytest
import trimesh
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from voxelgait.io import material_library
from voxelgait.io.scenes import load, save
from voxelgait.physics.voxel.editing import palette


def test_materials_are_added_mixed_kept_and_deleted(build, user, answers, tmp_path):
    me = build()
    panel = user.tab(me.window, "Materials")
    shipped = next(iter(material_library.entries().values())).material
    panel.menu.aboutToShow.emit()
    next(entry for entry in panel.menu.actions() if entry.text() == shipped.name).trigger()
    me.press("Duplicate the material")
    original, copy = list(me.scene.materials.values())[-2:]
    assert original.modulus == copy.modulus == shipped.modulus and original.colour != copy.colour
    me.press("Keep the material in my library")
    assert copy.name in [entry.name for entry in material_library.entries().values()]

    me.material("red-muscle")
    user.choose(panel.pattern, "Checks")
    user.choose(panel.second, "Stiff")
    me.keys("Ctrl+A", "Shift+P")
    assert me.scene.voxels.material.counts() == {"red-muscle": 12, "stiff": 12}
    for key, answer, left in (
        ("red-muscle", "Repaint with Soft", {"soft": 12, "stiff": 12}),
        ("stiff", "Erase them", {"soft": 12}),
    ):
        me.material(key)
        answers.give(answer)
        me.press("Delete the material")
        assert me.scene.voxels.material.counts() == left and key not in me.scene.materials
    assert not me.scene.gait.channels

    save(load("cube"), tmp_path / "cube.vxa")
    (tmp_path / "bad.vxp").write_text("<VXC>")
    for name in ("cube.vxa", "bad.vxp"):
        answers.give(tmp_path / name)
        me.press("Import a palette")
    assert any(row.title.startswith("Silicone") for row in panel.list.rows.values())
    user.wait(lambda: "bad.vxp" in answers.asked[-1])


def test_a_stress_strain_curve_is_dragged_typed_and_extended(build, user):
    me = build()
    me.material("soft")
    editor = me.window.inspector.extra
    user.choose(editor.model, "Bilinear")
    assert me.scene.materials["soft"].curve == ((0.1, 1e4), (0.5, 1.8e4))
    user.move(editor.stress)  # scrolls the plot into view

    def at(strain, stress):
        return editor.plot.mapFromScene(editor.plot.getViewBox().mapViewToScene(pg.Point(strain, stress)))

    canvas, steps = editor.plot.viewport(), me.bench.undo_stack.count()
    user.press(canvas, at(0.1, 1e4))
    # pyqtgraph drops moves that come too close together, so keep moving until one has counted.
    user.wait(
        lambda: (
            user.move(canvas, at(0.2, 1.3e4))
            or user.move(canvas, at(0.2, 1.4e4))
            or me.bench.undo_stack.count() > steps
        )
    )
    user.release(canvas, at(0.2, 1.4e4))
    assert me.scene.materials["soft"].curve[0] == pytest.approx((0.2, 1.4e4), rel=0.05)
    assert me.bench.undo_stack.count() == steps + 1

    place = canvas.mapTo(me.window, at(0.35, 1.9e4))
    QTest.mouseDClick(
        me.window.windowHandle(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, place
    )
    user.type(editor.stress, "17")
    assert me.scene.materials["soft"].curve[1] == (pytest.approx(0.35, rel=0.05), 1.7e4)
    before = me.scene
    user.type(editor.strain, "90")
    assert me.scene is before, "the strains must rise"
    user.choose(editor.model, "Linear")
    assert (
        me.scene.materials["soft"].modulus == pytest.approx(7e4, rel=0.1)
        and not me.scene.materials["soft"].curve
    )


def test_a_mesh_is_previewed_imported_resampled_and_exported(build, user, answers, tmp_path):
    me = build(palette.blank_scene())
    trimesh.creation.box((4, 2, 1)).export(tmp_path / "brick.stl")

    def import_it(dialog):
        user.choose(dialog.unit, "centimetres")
        user.type(dialog.voxel_size, "5")
        user.wait(dialog.confirm.isEnabled)
        assert "64 voxels" in dialog.summary.text() and "40 × 20 × 10 mm" in dialog.summary.text()
        assert "The voxels hold 8,000 mm³" in dialog.summary.text()
        assert dialog.view.pick(dialog.view.project((0.02, 0.01, 0.01)))
        user.click(dialog.confirm)

    answers.give(tmp_path / "brick.stl")
    user.in_dialog(import_it)
    user.menu(me.window, "Import a mesh")
    user.wait(lambda: me.cells)
    assert (len(me.cells), me.scene.voxel_size) == (64, 0.005) and me.at((0, 0, 0)) and me.at((8, 4, 2))

    def coarsen(dialog):
        user.type(dialog.voxel_size, "100")
        user.wait(lambda: "too thin" in dialog.summary.text())
        user.type(dialog.voxel_size, "10")
        user.wait(dialog.confirm.isEnabled)
        user.click(dialog.confirm)

    user.in_dialog(coarsen)
    user.menu(me.window, "Resample")
    assert (len(me.cells), me.scene.voxel_size) == (8, 0.01) and not me.selected

    answers.give(tmp_path / "out.stl")
    user.menu(me.window, "Export the surface as STL")
    user.wait((tmp_path / "out.stl").exists)
    assert trimesh.load_mesh(tmp_path / "out.stl").volume == pytest.approx(8000)
