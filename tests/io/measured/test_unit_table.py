import subprocess
import sys

import pint
import pytest

from voxelgait.io.measured import units

REGISTRY = pint.UnitRegistry()
PINT_SPELLING = {"m2": "m²", "cm2": "cm²", "mm2": "mm²", "m3": "m³", "day": "d"}


@pytest.mark.parametrize("si", ["s", "m", "Pa", "N", "rad", "kg", "J", "m²", "m³", "m/s", "rad/s", "N·m", ""])
def test_the_everyday_units_agree_with_pint(si):
    for name in units.choices(si):
        size = REGISTRY.Quantity(1, PINT_SPELLING.get(name, name)).m_as(si)
        assert units.lookup(name) == (si, pytest.approx(size, rel=1e-9))


@pytest.mark.parametrize("written", ["px", "pixels", "°F", "m**9**9**9", "__import__", "mm//s", "nan", "per"])
def test_what_is_no_length_is_not_taken_for_one(written):
    assert units.parse(written, "m") is None


def test_everyday_units_do_not_load_pint():
    program = (
        "import sys; from voxelgait.io.measured import units;"
        "units.parse('0.25 mm', 'm'); units.convert('kPa', 'Pa'); units.fitting('N', 2e3);"
        "sys.exit('pint' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
