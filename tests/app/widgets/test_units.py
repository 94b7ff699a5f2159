import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxelgait.app.widgets import units


@pytest.mark.parametrize(
    ("text", "unit", "shown_in", "value"),
    [
        ("80", "Pa", "kPa", 80e3),
        ("2 MPa", "Pa", "kPa", 2e6),
        ("1bar", "Pa", "kPa", 1e5),
        ("2,5", "m", "mm", 0.0025),
        ("0,125", "", "", 0.125),
        ("−1e-3", "s", "", -0.001),
        ("90", "rad", "°", math.pi / 2),
        ("0.32", "1/Pa", "%/kPa", 3.2e-6),
        ("90 deg", "rad", "°", math.pi / 2),
        ("1 atm", "Pa", "kPa", 101325),
        ("2 min", "s", "ms", 120),
        ("5 \N{GREEK SMALL LETTER MU}m", "m", "mm", 5e-6),
        ("5 \N{GREEK SMALL LETTER MU}N", "N", "", 5e-6),
        ("2 MN", "N", "", 2e6),
        ("2 N/mm", "N/m", "", 2000),
        ("1.07 g/cm3", "kg/m³", "", 1070),
        ("50 cP", "Pa·s", "", 0.05),
        ("3 mPa·s", "Pa·s", "", 0.003),
        ("18 mm^2", "m²", "mm²", 18e-6),
    ],
)
def test_typed_numbers_become_si(text, unit, shown_in, value):
    assert units.parse(text, unit, shown_in) == pytest.approx(value)


@pytest.mark.parametrize("text", ["", "soft", "3 kg", "1,500", "1e999", "nan", "1.2.3", "2 min", "3 N/m"])
def test_what_is_not_plainly_a_pressure_is_refused(text):
    with pytest.raises(ValueError):
        units.parse(text, "Pa", "kPa")


@given(
    st.floats(1e-9, 1e12),
    st.sampled_from(["m", "Pa", "N", "rad", "m³", "", "kg/m³", "W", "N/m", "Pa·s", "Hz"]),
)
def test_a_shown_quantity_can_be_typed_back(value, unit):
    assert units.parse(units.quantity(value, unit), unit) == pytest.approx(value, rel=1e-3)


def test_everyday_sizes_are_written_without_exponents():
    assert units.quantity(0.9997, "m", digits=3) == "1000 mm"
    assert units.quantity(2.5e-3, "m³") == "2.5 L"
