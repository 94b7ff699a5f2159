"""Units and their worth in SI, for tables, number fields and options alike.

The everyday ones are listed here. They are all that is recognised unannounced, as in 'distance_mm', and all
that is shown. Any other that a user writes is worked out by pint, which is too slow to load at every start.
"""

import math
import re
from functools import cache
from typing import Any, NamedTuple


class Unit(NamedTuple):
    si: str
    factor: float  # times this gives SI


_SPELLINGS: dict[str, dict[str, float]] = {
    "s": {
        "s sec secs second seconds": 1,
        "ms msec millis millisecond milliseconds": 1e-3,
        "µs us usec micros microsecond microseconds": 1e-6,
        "ns": 1e-9,
        "min mins minute minutes": 60,
        "h hr hour hours": 3600,
        "day days": 86400,
    },
    "m": {
        "m metre metres meter meters": 1,
        "cm centimetre centimetres centimeter centimeters": 1e-2,
        "mm millimetre millimetres millimeter millimeters": 1e-3,
        "µm um micron microns": 1e-6,
        "nm": 1e-9,
        "in inch inches": 0.0254,
        "ft feet": 0.3048,
    },
    "Pa": {
        "Pa N/m2": 1,
        "hPa mbar": 1e2,
        "kPa": 1e3,
        "MPa N/mm2": 1e6,
        "mPa": 1e-3,
        "GPa": 1e9,
        "bar": 1e5,
        "atm": 101325,
        "psi": 6894.757293168,
        "mmHg": 133.322387415,
    },
    "N": {
        "N newton newtons": 1,
        "mN": 1e-3,
        "daN": 10,
        "kN": 1e3,
        "MN": 1e6,
        "kgf": 9.80665,
        "lbf": 4.4482216152605,
    },
    "rad": {"rad radian radians": 1, "mrad": 1e-3, "° deg degree degrees": math.pi / 180},
    "kg": {"kg": 1, "g": 1e-3},
    "J": {"J": 1, "mJ": 1e-3, "kJ": 1e3, "MJ": 1e6},
    "m²": {"m2": 1, "cm2": 1e-4, "mm2": 1e-6},
    "m³": {"m3": 1, "L litre liter": 1e-3, "mL ml cm3 cc": 1e-6, "µL mm3": 1e-9},
    "m/s": {"m/s": 1, "cm/s": 1e-2, "mm/s": 1e-3, "mm/min": 1e-3 / 60},
    "rad/s": {"rad/s": 1, "°/s deg/s": math.pi / 180, "rpm": math.pi / 30},
    "N·m": {"N·m Nm N.m N*m N-m": 1, "N·mm Nmm mNm": 1e-3},
    "1/Pa": {"1/Pa": 1, "%/kPa": 1e-5},
    "m³/(s·Pa)": {"m3/(s·Pa)": 1, "L/(s·bar) L/(s*bar) L/s/bar dm3/(s·bar)": 1e-8},
    "V": {"V volt volts": 1, "mV": 1e-3},
    "": {"1 ratio mm/mm m/m in/in": 1, "% percent": 1e-2},
}
_UNITS = {
    spelling: Unit(si, factor)
    for si, sizes in _SPELLINGS.items()
    for spellings, factor in sizes.items()
    for spelling in spellings.split()
}
# For headers in capitals. Where two differ only by case, the first listed is the common one.
_ANY_CASE = {spelling.lower(): unit for spelling, unit in reversed(_UNITS.items())} | {"nm": _UNITS["nm"]}
_TIDY = str.maketrans({"μ": "µ", "Μ": "µ", "²": "2", "³": "3", "º": "°", "^": None, " ": None})
_SCALED = re.compile(r"(\d*\.?\d+(?:[eE][-+]?\d{1,2})?) *([^\d.].*)")
_FACTOR = r"[A-Za-zµμ°%]{1,20}(?:\^-?\d|[²³23])?"
_PRODUCT = re.compile(rf"(?:1/)?{_FACTOR}(?: ?[/·* ] ?{_FACTOR}){{0,4}}")  # all that pint is ever given
_SYMBOLS = re.compile(r"[A-Za-zµμ°]{1,3}[23]?(/[A-Za-z]{1,3}(\^?\d|[²³])?)+|°[CF]")
_PIXELS = re.compile(r"\b(px|pixel|dot|pel)", re.IGNORECASE)  # pint takes some for 1/96 inch
_PREFIXES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
_PREFIXED = ("m", "s", "Pa", "N", "J", "W", "Hz", "m/s", "N/m", "N·m", "Pa·s")
_OTHER_QUANTITIES = ("m/s²", "N/m", "kg/m³", "Pa·s", "W", "Hz", "m³/s")  # what a column may hold besides


def lookup(written: str, *, any_case: bool = True) -> Unit | None:
    """One of the everyday units."""
    spelling = written.translate(_TIDY)
    return _UNITS.get(spelling) or (_ANY_CASE.get(spelling.lower()) if any_case else None)


def looks_like_one(word: str) -> bool:
    """Whether a word is an everyday unit, or has the shape of a unit, as 'm/s^2' has."""
    return bool(lookup(word) or (_SYMBOLS.fullmatch(word) and word.lower() != "n/a"))


def same(first: str, second: str) -> bool:
    return (lookup(first) or first.translate(_TIDY)) == (lookup(second) or second.translate(_TIDY))


def convert(written: str, si: str | None = None) -> Unit | None:
    """Any unit, or None. It is one of `si` if it can be; if not, the result says what it measures."""
    if written == si:
        return Unit(si, 1.0)
    everyday = lookup(written)
    if everyday and si in (None, everyday.si):
        return everyday
    if size := _in_base_units(written):
        for quantity in (*([] if si is None else [si]), *_SPELLINGS, *_OTHER_QUANTITIES):
            wanted = _in_base_units(quantity)
            if wanted and wanted.units == size.units and (quantity == si or not everyday):
                return Unit(quantity, float(f"{size.magnitude / wanted.magnitude:.15g}"))
    return everyday


def parse(written: str, si: str | None = None) -> Unit | None:
    """As `convert`, but the unit may have a scale before it, as in '0.25 mm' for a pixel."""
    if unit := convert(written, si):
        return unit
    if (scaled := _SCALED.fullmatch(written.strip())) and float(scaled[1]) and (unit := parse(scaled[2], si)):
        return Unit(unit.si, unit.factor * float(scaled[1]))
    return None


def choices(si: str) -> list[str]:
    """The usual spelling of each unit of one quantity."""
    return [spellings.split()[0] for spellings in _SPELLINGS.get(si, {si: 1})]


def fitting(si: str, size: float) -> tuple[str, float]:
    """The unit, and its factor, in which people would write a value of this size."""
    if si in _PREFIXED and 0 < size < math.inf:
        largest = 1.0 if si in ("m", "s") else math.inf
        steps = [(prefix + si, factor) for prefix, factor in _PREFIXES.items() if factor <= largest]
        return next((step for step in reversed(steps) if size >= step[1]), steps[0])
    volume = "µL" if 0 < size < 1e-7 else "mL" if size < 1e-3 else "L"
    name = {"rad": "°", "m³": volume}.get(si)
    return (name, _UNITS[name].factor) if name else (si, 1.0)


def for_axis(si: str, reach: float) -> tuple[str, float]:
    """As fitting(), for an axis that reaches this far from 0. A run of half a second stays in seconds."""
    return ("s", 1.0) if si == "s" and reach >= 0.1 else fitting(si, reach)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _in_base_units(written: str) -> Any:
    """One of a unit, as pint's quantity. None if it is unknown, or has an offset as °C has."""
    if written and (not _PRODUCT.fullmatch(written) or _PIXELS.search(written)):
        return None
    from pint import PintError

    spelt = re.sub(r"(?<=[A-Za-z])([23])", r"^\1", written)
    try:
        zero, one = (_registry().Quantity(number, spelt).to_root_units() for number in (0.0, 1.0))
    except (PintError, ValueError, TypeError, AssertionError):  # its parser lets all of these through
        return None
    return None if zero.magnitude else one
