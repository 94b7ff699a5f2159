import pytest
from PySide6.QtCore import Qt

from voxelgait.app.widgets import units
from voxelgait.app.widgets.form import ParameterForm
from voxelgait.io.examples import examples
from voxelgait.io.scenes import load
from voxelgait.physics import paths
from voxelgait.physics.model import Model

ONE_OF_EACH_KIND = {example.kind: example.name for example in examples()}


def choose(user, window, path):
    tree = user.tab(window, "Scene")
    tree.view.scrollToItem(tree.items[path])
    user.click(tree.view.viewport(), tree.view.visualItemRect(tree.items[path]).center())
    assert window.bench.selection == path
    return window.inspector.form


def test_a_value_is_typed_in_its_shown_unit_and_undone_from_the_same_field(window, user):
    before = window.bench.scene
    field = choose(user, window, "materials.silicone").fields["materials.silicone.modulus"]
    user.type(field, "125,5")
    assert window.bench.scene.materials["silicone"].modulus == 125_500
    assert window.isWindowModified()
    user.key(window, "Ctrl+Z")
    assert window.bench.scene is before and not window.isWindowModified()
    assert float(field.text()) == before.materials["silicone"].modulus / 1000
    user.key(window, "Ctrl+Y")
    user.key(window, "Up")
    assert window.bench.scene.materials["silicone"].modulus == 135_500


def test_a_refused_value_changes_nothing_and_says_why(window, user):
    before = window.bench.scene
    fields = choose(user, window, "materials.silicone").fields
    user.type(fields["materials.silicone.poisson"], "0.9")
    assert fields["materials.silicone.poisson"].property("invalid")
    user.type(fields["materials.silicone.modulus"], "0")
    assert "greater than 0" in window.statusBar().message.text()
    assert window.bench.scene is before
    assert float(fields["materials.silicone.modulus"].text()) > 0


def test_optional_values_are_set_and_unset(window, user):
    form = choose(user, window, "modules.cube1")
    user.type(form.fields["modules.cube1.delay"], "35")
    assert window.bench.scene.modules["cube1"].delay == 0.035
    user.type(form.fields["modules.cube1.delay"], "")
    assert window.bench.scene.modules["cube1"].delay is None
    user.choose(form.fields["modules.cube1.channel"], "3")
    assert window.bench.scene.modules["cube1"].channel == "3"

    user.click(window.tree.more)
    form = choose(user, window, "quirks")
    user.button(form, "Damping ratios")
    user.type(form.fields["quirks.damping_ratios.bond"], "0.25")
    assert window.bench.scene.quirks.damping_ratios.bond == 0.25
    user.button(form, "Damping ratios")
    assert window.bench.scene.quirks.damping_ratios is None


def test_entries_are_added_copied_and_deleted(window, user):
    bench = window.bench
    choose(user, window, "world.obstacles")
    user.button(window.inspector, "Add")
    path = bench.selection
    user.type(window.inspector.form.fields[f"{path}.centre"].parts[1], "150")
    assert bench.scene.get(path).centre.y == 0.15
    user.button(window.tree, "Duplicate")
    assert bench.selection != path and bench.scene.get(bench.selection) == bench.scene.get(path)
    choose(user, window, path)
    user.key(window, "Del")
    assert len(bench.scene.world.obstacles) == 1 and bench.selection == "world.obstacles"
    for sort in window.entries.sorts("probes"):
        window.entries.add_sort("probes", sort)
        assert isinstance(bench.scene.get(bench.selection), sort)


def test_names_with_markup_stay_text(window, user):
    user.type(window.inspector.form.fields["name"], "<b>Big</b> & [*]")
    assert window.inspector.title.text() == "<b>Big</b> & [*]"
    assert window.inspector.title.textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;" in window.inspector.title.toolTip()


def test_remarks_appear_and_lead_to_their_setting(window, user):
    window.bench.set({"modules.cube2.channel": None})
    user.wait(lambda: any("no channel" in remark.text for remark in window.remarks.shown))
    listed = window.remarks.list
    user.click(listed.viewport(), listed.visualItemRect(listed.item(0)).center())
    assert window.bench.selection == window.remarks.shown[0].path != ""
    window.bench.undo_stack.undo()
    user.wait(lambda: not window.remarks.isVisible())


@pytest.mark.parametrize("name", ONE_OF_EACH_KIND.values())
def test_every_parameter_of_every_kind_has_an_input(qtbot, name):
    scene, form, offered = load(name), ParameterForm(), set()
    qtbot.addWidget(form)

    def visit(node, path):
        if isinstance(node, Model):
            form.show_model(scene, path, nested=False)
            offered.update(form.fields)
        for key, child in paths.children(node).items():
            visit(child, f"{path}.{key}".lstrip("."))

    visit(scene, "")
    for path, value in scene.parameters().items():
        assert value is None or path in offered or path.rpartition(".")[0] in offered, path


def test_an_empty_field_shows_what_holds_in_its_place(window, user):
    window.bench.set({"pneumatics.delay": 0.04, "modules.cube1.delay": None, "modules.cube1.name": ""})
    fields = choose(user, window, "modules.cube1").fields
    assert fields["modules.cube1.name"].placeholderText() == "cube1"
    assert fields["modules.cube1.delay"].placeholderText() == "40"
    user.click(fields["modules.cube1.delay"])
    user.key(window, "Up")
    assert window.bench.scene.modules["cube1"].delay == 0.041


def test_specialist_settings_are_listed_once_used_or_asked_for(window, user):
    def listed():
        links = window.inspector.links
        return {links.item(n).text() for n in range(links.count())} & {"Network", "Development", "Quirks"}

    tree = user.tab(window, "Scene")
    assert not listed() and tree.items["quirks"].isHidden()
    window.bench.set({"quirks.small_angle_bonds": True})
    assert listed() == {"Quirks"} and not tree.items["quirks"].isHidden()
    user.button(window.inspector, "More settings")
    assert len(listed()) == 3


def test_readings_have_no_jitter_and_no_programmers_exponents():
    values = {"tilt": (1.075e-7, "rad"), "heading": (0.01, "rad"), "strain": (-6.16e-6, "")}
    assert units.readings(values) == {"tilt": "0°", "heading": "0.573°", "strain": "-6.16×10⁻⁶"}
