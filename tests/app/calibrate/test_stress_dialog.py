from pathlib import Path

import pytest

from voxelgait.app.calibrate.table_dialog import StressDialog, TableDialog


def test_force_and_stroke_become_stress_and_strain(qtbot, user):
    path = Path(__file__).parents[2] / "fixtures" / "inputs" / "force-stroke.csv"
    qtbot.addWidget(dialog := StressDialog(None, path, *TableDialog.read(path)))
    dialog.show()
    assert not dialog.confirm.isEnabled() and "gauge length" in dialog.status.text()
    user.type(dialog.gauge_length, "33")
    user.type(dialog.area, "18")
    strain, stress = dialog.points
    assert dialog.confirm.isEnabled()
    assert (strain[10], stress[10]) == pytest.approx((1, 87500))
