"""Fields that the window refreshes while someone works in them."""

from voxelgait.app.widgets.number import NumberField


def test_a_refresh_keeps_what_is_selected_and_a_new_value_replaces_it(qtbot):
    field = NumberField(1.6)
    qtbot.addWidget(field)
    field.selectAll()
    field.set_value(1.6)
    assert field.selectedText() == "1.6"
    field.set_value(2.0)
    assert field.text() == "2"
