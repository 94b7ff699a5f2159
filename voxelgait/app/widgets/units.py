"""Values are stored in SI units, and shown in the units that people expect."""

import math
import re

from voxelgait.io.measured.units import convert, fitting

_TYPED = re.compile(r"\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_EXPONENT = re.compile(r"e([-+]\d+)")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SMALLEST_ANGLE = math.radians(0.001)  # below it lies the jitter of a body that does not turn


def size_of(shown_in: str, unit: str) -> float | None:
    """How many of the SI unit make one of the other, if the two measure the same thing."""
    found = convert(shown_in, unit)
    return found.factor if found and found.si == unit else None


def display_unit(unit: str, shown_in: str = "") -> tuple[str, float]:
    """The unit to show, and its size."""
    size = size_of(shown_in, unit) if shown_in else None
    return (shown_in, size) if size else (unit, 1.0)


def quantity(value: float, unit: str = "", shown_in: str = "", digits: int = 4) -> str:
    """Such as '12.5 mm' for 0.0125 m."""
    if not math.isfinite(value):
        return "–"
    name, size = display_unit(unit, shown_in) if shown_in else fitting(unit, abs(value))
    rounded = float(f"{value / size + 0.0:.{digits}g}")  # so that 999.7 reads 1000, not 1e+03
    return f"{rounded:.{max(digits, 6)}g}{'' if name == '°' else ' '}{name}".strip()


def percent_change(relative: float) -> str:
    """Such as '+3.1%'."""
    return f"{round(relative, 3) + 0.0:+.1%}" if math.isfinite(relative) else "–"


def readings(values: dict[str, tuple[float, str]], digits: int = 4) -> dict[str, str]:
    """Values with their units, as text. What is only rounding error beside its like reads as 0."""
    largest: dict[str, float] = {}
    for value, unit in values.values():
        largest[unit] = max(largest.get(unit, 0.0), abs(value))
    texts = {}
    for name, (value, unit) in values.items():
        least = SMALLEST_ANGLE if unit == "rad" else 1e-7 * largest[unit] if unit else 0.0
        text = quantity(0.0 if abs(value) < least else value, unit, digits=digits)
        texts[name] = _EXPONENT.sub(lambda found: "×10" + str(int(found[1])).translate(_RAISED), text)
    return texts


def parse(text: str, unit: str = "", shown_in: str = "") -> float:
    """The SI value of what a user typed: a number with a point or comma, and perhaps a unit."""
    found = _TYPED.fullmatch(text.replace("−", "-"))
    if not found:
        raise ValueError(f"'{text:.40}' is not a number.")
    number, typed_unit = found.groups()
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", number):
        raise ValueError(
            f"Write {number.replace(',', '')} or {number.replace(',', '.')}: the comma could be either."
        )
    size = size_of(typed_unit, unit) if typed_unit else display_unit(unit, shown_in)[1]
    if size is None:
        raise ValueError(f"'{typed_unit:.20}' is not a unit of this value.")
    if not math.isfinite(value := float(number.replace(",", ".")) * size):
        raise ValueError("That number is too large.")
    return float(f"{value:.15g}")
