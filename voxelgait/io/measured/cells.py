"""From the text of a column's cells to numbers: decimal and thousands marks, signs, units and clocks."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from voxelgait.io.measured import units
from voxelgait.physics.frame import Array

DAY = 86400.0
LONGEST_CELL = 80  # of a number; longer text is never matched against a pattern
_MISSING = re.compile(
    r"|-{1,3}|—|\?|[-+]?(nan|inf|infinity|∞)|na|n/a|n\.a\.|null|none|ovf|#n/a|#[a-z/0]+[!?]", re.IGNORECASE
)
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?(?P<digits>\d+(?:[.,' ]\d+)*\.?|[.,]\d+)(?P<power>[eE][-+]?\d{1,3})?"
    r"(?(open)\))(?P<minus>-)? ?(?P<unit>[^\d\s.,:;()+-][^\s,;]{0,11})?",
    re.ASCII,
)
_CLOCK = re.compile(
    r"(?:(?P<date>\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|(?:\d\d?[ -])?[A-Za-z]{3,9}[ -](?:\d\d?,? )?\d{2,4})"
    r"(?:T|,? +))?"
    r"(?P<parts>\d{1,3}(?::\d{1,2}){1,2})"
    r"(?:(?P<mark>[.,:])(?P<fraction>\d{1,9}))? ?(?P<half>[AaPp][Mm])?(?P<zone>Z|[-+]\d\d:?\d\d)?",
    re.ASCII,
)
_PLAIN = re.compile(r"[-+0-9.eE\n]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*")
_SAME_GLYPH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–’\u00a0\u202f\u2009\u3000", "--'    "
)


class CellError(Exception):
    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


def tidy(cell: str) -> str:
    """Without padding, and with typographic and full-width characters as plain ones."""
    return (cell if cell.isascii() else cell.translate(_SAME_GLYPH)).strip()


def is_missing(cell: str) -> bool:
    return len(cell) <= LONGEST_CELL and _MISSING.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    return _number(cell) is not None or _clock(cell) is not None


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, from the first cell that can be read in only one way."""
    for cell in cells:
        if ("." in cell or "," in cell) and (found := _number(cell)):
            digits = found["digits"]
            marks = [character for character in digits if character in ".,"]
            if marks and (found["power"] or not _GROUPED.fullmatch(digits)):
                return marks[-1]
    return None


def read_column(cells: Sequence[str], mark: str | None) -> tuple[Array, str, str]:
    """The values, the unit that the cells carry, and a note. `mark` is the decimal mark, if it is known."""
    if mark != "," and _PLAIN.fullmatch(text := "\n".join(cells)) and (mark or "." not in text):
        try:
            return _finite(np.array([float(cell or "nan") for cell in cells])), "", ""
        except ValueError:
            pass  # the slow way names the cell
    present = [row for row, cell in enumerate(cells) if not is_missing(cell)]
    values = np.full(len(cells), np.nan)
    read = _read_clocks if present and _clock(cells[present[0]]) else _read_numbers
    try:
        values[present], unit, note = read([cells[row] for row in present], mark)
    except CellError as error:
        raise CellError(present[error.row], error.cause) from None
    return _finite(values), unit, note


def _finite(values: Array) -> Array:
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _number(cell: str) -> re.Match[str] | None:
    found = _NUMBER.fullmatch(cell) if len(cell) <= LONGEST_CELL else None
    return found if found and (not found["unit"] or units.looks_like_one(found["unit"])) else None


def _clock(cell: str) -> re.Match[str] | None:
    return _CLOCK.fullmatch(cell) if ":" in cell and len(cell) <= LONGEST_CELL else None


def _read_numbers(cells: Sequence[str], mark: str | None) -> tuple[list[float], str, str]:
    numbers = []
    for row, cell in enumerate(cells):
        if not (found := _number(cell)):
            raise CellError(row, f"'{cell:.40}' is not a number")
        numbers.append(found)
    # A spreadsheet that took the decimal point for a thousands mark shows 1002.000 as 1.002.000.
    regrouped = bool(mark) and all(found["digits"][-4:-3] == mark for found in numbers)
    values, note = [], ""
    unit = next((found["unit"] for found in numbers if found["unit"]), "")
    for row, found in enumerate(numbers):
        digits = found["digits"]
        if mark is None and digits.count(".") + digits.count(",") == 1:
            raise CellError(
                row,
                f"the mark in '{found[0]}' may be for thousands. Give the decimal mark (--decimal)",
            )
        whole, _, fraction = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
        twice = bool(mark) and str(mark) in whole
        well_formed = not whole or whole.isdigit() or _GROUPED.fullmatch(whole)
        if not well_formed or (fraction and not fraction.isdigit()) or (twice and not regrouped):
            raise CellError(row, f"'{found[0]}' is not a number whose decimal mark is '{mark or '.'}'")
        if found["unit"] and not units.same(found["unit"], unit):
            raise CellError(row, f"'{found[0]}' is not in {unit}, as the cells above are")
        value = float(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}{found['power'] or ''}")
        values.append(-value if found["sign"] == "-" or found["open"] or found["minus"] else value)
        if twice and not note:
            note = f"'{mark}' marks both thousands and decimals, so '{found[0]}' was read as {value:g}"
    return values, unit, note


def _read_clocks(cells: Sequence[str], mark: str | None) -> tuple[Array, str, str]:
    seconds, days, unit = [], [], "s"
    for row, cell in enumerate(cells):
        if not (found := _clock(cell)):
            raise CellError(row, f"'{cell:.40}' is not a clock time, as the cells above are")
        parts = [int(part) for part in found["parts"].split(":")]
        if max(parts[1:]) > 60:
            raise CellError(row, f"'{cell}' is not a clock time")
        if len(parts) == 2 and (found["date"] or found["half"]):
            parts.append(0)
        elif len(parts) == 2 and not found["fraction"]:
            unit = ""  # 12:30 counts in seconds or in minutes: the user must say which
        if found["half"]:
            parts[0] = parts[0] % 12 + 12 * (found["half"].lower() == "pm")
        time = sum(part * 60**place for place, part in enumerate(reversed(parts)))
        seconds.append(time + float(f"0.{found['fraction'] or 0}") - _zone(found["zone"]))
        days.append(_day(found["date"], row))
    if all(days):
        return np.array(seconds) + DAY * (np.array(days) - days[0]), unit, ""
    # Without a date that can be trusted (02/01 or 01/02), a fall of half a day is midnight.
    midnights = np.cumsum(np.diff(seconds, prepend=seconds[0]) < -DAY / 2)
    return np.array(seconds) + DAY * midnights, unit, ""


def _zone(zone: str | None) -> int:
    return int(f"{zone[0]}1") * (3600 * int(zone[1:3]) + 60 * int(zone[-2:])) if zone and zone != "Z" else 0


def _day(written: str | None, row: int) -> int:
    """The number of a day that is written year first, or else 0."""
    if not written or not written[:4].isdigit():
        return 0
    try:
        return date(*map(int, re.split("[-/.]", written))).toordinal()
    except ValueError:
        raise CellError(row, f"'{written}' is not a date") from None
