"""Where the header and the data stand among a file's rows, and what the header says."""

import re
from collections import Counter
from dataclasses import dataclass, field

from voxelgait.errors import FileError
from voxelgait.io.files import PathLike
from voxelgait.io.measured import units
from voxelgait.io.measured.cells import CellError, decimal_mark, is_missing, is_text, is_value, read_column
from voxelgait.io.measured.rows import SPACES, SPREADSHEET, STAMP_HEADING, Row, spread

TIME_NAME = re.compile(
    r"(.*\.)?t|(.*[ _.])?(time|timestamp|datetime|clock|elapsed|zeit|temps|tiempo|tempo)|时间", re.I
)
_POWER = re.compile(r"[a-zA-Z]+/[a-z]+(\^?[23]|[²³])|°[CF]")  # such as m/s^2
_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_SUFFIXED = re.compile(r"(.+?)(?: in | ?/ ?|, ?|_| )([^_ ]+)")


@dataclass
class Layout:
    names: list[str]  # "" where the header gives none
    units: list[str]
    data: list[Row] = field(default_factory=list)
    breaks: set[int] = field(default_factory=set)  # the data rows that follow a blank or a line of text
    notes: list[str] = field(default_factory=list)
    faults: dict[int, FileError] = field(default_factory=dict)  # of single columns, by place


def find_layout(rows: list[Row], separator: str, path: PathLike) -> Layout:
    sample = [row for row in spread([r for r in rows if r.cells and not r.comment]) if _count_values(row)]
    sample = sample[len(sample) // 2 :]  # the far half is clear of any preamble
    if not sample:
        raise FileError(path, "holds no table of numbers.")
    counts = Counter(place for row in sample for place, cell in enumerate(row.cells) if is_value(cell))
    numeric = {place for place, count in counts.items() if 2 * count >= max(counts.values())}
    widths = Counter(len(row.cells) for row in sample)
    width = max(size for size, count in widths.items() if 4 * count >= max(widths.values()))

    start = _first_data_row(rows, numeric)
    above = [row for row in rows[:start] if row.cells]
    layout = _read_header(above, sample, width, separator, path)
    _collect(layout, rows[start:], width, separator, path)
    return layout


def split_unit(heading: str) -> tuple[str, str]:
    """'Distance (mm)', 'distance [mm]', 'distance / mm' and 'distance_mm' give a name and a unit."""
    heading = heading[:200]
    if found := _BRACKETED.fullmatch(heading):
        return found[1], "" if found[2].strip() == "-" else found[2].strip()
    found = _SUFFIXED.fullmatch(heading)
    # A last word that only might be a unit is part of the name: 'Cable 1', 'flow in', 'point H'.
    if (
        found
        and found[2] not in ("1", "in", "h", "g", "L", "J", "min")
        and units.lookup(found[2], any_case=len(found[2]) > 1)
    ):
        return found[1], found[2]
    return heading, heading if len(heading) > 1 and (unit := units.lookup(heading)) and unit.si == "s" else ""


def _count_values(row: Row) -> int:
    return sum(map(is_value, row.cells))


def _first_data_row(rows: list[Row], numeric: set[int]) -> int:
    def names_all(row: Row) -> bool:
        return all(place < len(row.cells) and is_text(row.cells[place]) for place in numeric)

    def is_data(row: Row, after_header: bool) -> bool:
        cells = [row.cells[place] for place in numeric if place < len(row.cells)]
        values = [cell for cell in cells if is_value(cell)]
        if row.comment or not values:
            return False
        if not any(map(is_text, cells)):
            return after_header or len(values) >= min(2, len(numeric))
        # A spoilt first row is data, to be refused by name. But 'time, 1, 2' is a header.
        return len(cells) == len(numeric) and (
            after_header or (len(values) > 1 and not all(map(str.isdigit, values)))
        )

    start, after_header = len(rows), False
    for index, row in enumerate(rows):
        if is_data(row, after_header):
            # A preamble's 'Width, 6' may look like a spoilt row. A header below gives it away.
            spoilt = any(is_text(row.cells[place]) for place in numeric if place < len(row.cells))
            ahead = rows[index + 1 : index + (50 if spoilt else 0 if after_header else 4)]
            if not any(names_all(later) and not later.comment for later in ahead):
                start = index
                break
        elif row.cells:
            after_header = names_all(row)
    return start


def _read_header(above: list[Row], sample: list[Row], width: int, separator: str, path: PathLike) -> Layout:
    def could_head(row: Row) -> bool:
        prose = row.comment and any(":" in cell for cell in row.cells)
        return not prose and (len(row.cells) == width if separator == SPACES else len(row.cells) >= width)

    written_units: tuple[str, ...] = ()
    if len(above) > 1 and could_head(above[-2]) and _holds_units(above[-1], above[-2]):
        written_units = tuple("" if is_missing(u := cell.strip("()[] ")) else u for cell in above.pop().cells)
    while above and above[-1].comment and not could_head(above[-1]):
        above.pop()
    while above and not any(character.isalnum() for cell in above[-1].cells for character in cell):
        above.pop()  # a rule under the header
    header = above[-1] if above else Row(0, ())
    notes = []
    if not could_head(header):
        has_points = any("." in cell for row in sample for cell in row.cells)
        padded = header.written >= min(row.written for row in sample)  # so its last name is empty
        shifted = _lacks_first_name(header, sample, width, separator) and (has_points or separator != ",")
        if shifted and not padded:
            notes.append(f"Line {header.line} names one column too few, so the first was taken as unnamed.")
            header = header._replace(cells=("", *header.cells))
        elif separator != SPACES and len(header.cells) > 1 and not _count_values(header):
            if separator == ",":
                cause = f"the header names {len(header.cells)} columns, but the rows have {width}. Name each"
                hint = "" if has_points else ", or with decimal commas, separate by semicolons"
                raise FileError(path, f"{cause}{hint}.", f"line {header.line}")
            notes += [f"Line {header.line} was taken to leave the last column unnamed."] * shifted
            header = header._replace(cells=header.cells + ("",) * (width - len(header.cells)))
        else:
            cut = bool(header.cells) and _count_values(header) == len(header.cells)
            return Layout(
                [""] * width, [""] * width, notes=[f"Line {header.line} is incomplete and was skipped."] * cut
            )

    names, found = map(list, zip(*map(split_unit, header.cells), strict=True))
    faults = {}
    for place, unit in enumerate(written_units[: len(names)]):
        if unit and found[place] and not units.same(unit, found[place]):
            if units.looks_like_one(found[place]):
                cause = f"'{names[place]}' is in {found[place]} by its name, but in {unit} by the row below."
                faults[place] = FileError(path, cause, f"line {header.line}")
            else:  # a bracket that is no unit, as in 'Tensile strain (Extension)'
                names[place] = header.cells[place]
        found[place] = unit or found[place]
    if len(above) > 1 and len(set(filter(None, names))) < len(list(filter(None, names))):
        names = _with_groups(names, above[-2].cells)
    return Layout(names, found, notes=notes, faults=faults)


def _lacks_first_name(header: Row, sample: list[Row], width: int, separator: str) -> bool:
    """Loggers put a time before each line but the header, and R writes its row numbers so."""
    if not header.cells or len(header.cells) != width - 1 or _count_values(header):
        return False
    names, written = zip(*map(split_unit, header.cells), strict=True)
    known = [unit.si for unit in map(units.lookup, written) if unit]
    could_be_prose = separator == SPACES or len(names) == 1
    if any(map(TIME_NAME.fullmatch, names)) or "s" in known or (could_be_prose and not known):
        return False
    firsts = [row.cells[0] for row in sample]
    try:
        values = read_column(firsts, decimal_mark(firsts) or ".")[0]
    except CellError:
        return False
    return bool((values[1:] >= values[:-1]).all() and values[-1] > values[0])


def _holds_units(row: Row, names: Row) -> bool:
    """Most of its cells look like units; or one is a unit of time under a time's name, whatever the rest."""
    cells = [cell for cell in row.cells if not is_missing(cell)]
    # A slash alone is no sign, for 't/s' is a heading.
    known = sum(bool(cell[0] in "([" or units.lookup(cell) or _POWER.fullmatch(cell)) for cell in cells)
    return (2 * known >= len(cells) and (known > 0 or not cells)) or any(
        TIME_NAME.fullmatch(name) and (unit := units.lookup(cell.strip("()[] "))) and unit.si == "s"
        for name, cell in zip(names.cells, row.cells, strict=False)
    )


def _with_groups(names: list[str], groups: tuple[str, ...]) -> list[str]:
    """Tracker writes the name of each track above the first of its columns."""
    group, named, counts = "", [], Counter(names)
    for place, name in enumerate(names):
        group = groups[place] if place < len(groups) and groups[place] else group
        named.append(f"{group} {name}".strip() if name and counts[name] > 1 else name)
    return named


def _collect(layout: Layout, rows: list[Row], usual_width: int, separator: str, path: PathLike) -> None:
    width, skipped = len(layout.names), []
    last = next((row for row in reversed(rows) if row.cells), None)
    for row in rows:
        size = len(row.cells)
        if not size or row.comment or not any(map(_is_quick_value, row.cells)):
            layout.breaks.add(len(layout.data))
            skipped += [row] * any(map(is_text, row.cells))
        elif size > width and separator in (",", SPACES) and any(map(is_value, row.cells[width:])):
            raise FileError(path, f"has {size} cells, but the table has {width} columns.", f"line {row.line}")
        elif size < usual_width and row is last and separator != SPREADSHEET:
            layout.notes.append(f"Line {row.line}, the last, is incomplete and was skipped.")
        elif size < usual_width and separator == SPACES:
            cause = f"has {size} of the {width} cells, and spaces do not show which are missing."
            raise FileError(path, cause, f"line {row.line}")
        else:
            layout.data.append(row)
            if size > width:  # a remark beside the table, or a column that is mostly empty
                layout.names += [""] * (size - len(layout.names))
                layout.units += [""] * (size - len(layout.units))
    if not layout.data:
        raise FileError(path, "holds no table of numbers.")
    if skipped:
        text = " ".join(skipped[0].cells).removeprefix(f"{STAMP_HEADING} ").lstrip(": ")
        first = f"line {skipped[0].line}: '{text:.40}'"
        layout.notes.append(f"Skipped {len(skipped)} line(s) of text among the data, first {first}.")


def _is_quick_value(cell: str) -> bool:
    """is_value, sparing the patterns for the plain numbers that fill most files."""
    return cell.replace(".", "", 1).isdecimal() or is_value(cell)
