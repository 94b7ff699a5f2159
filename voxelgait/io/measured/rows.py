"""From a file to rows of cells: separators, serial logs and spreadsheets."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from voxelgait.errors import FileError, suggest
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.measured import units
from voxelgait.io.measured.cells import is_missing, is_text, is_value, tidy

MAX_BYTES, MAX_UNPACKED_BYTES = 64 * 2**20, 256 * 2**20
MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_LINE = 2_000_000, 2000, 10_000_000, 100_000
SPACES, SPREADSHEET = " ", ""  # in place of a separator
STAMP_HEADING = "clock"  # for the column of a serial monitor's time stamps

_COMMENT = re.compile(r"\s*(#|%|//|```)+\s*")
_MONITOR_STAMP = re.compile(r"(\d\d:\d\d:\d\d[.,]\d{3}) ?-> ?")  # the Arduino IDE's serial monitor
_LABELLED = re.compile(
    r"[\s,;|]*(?P<label>[^\W\d][^:=,;|\t]{0,60})[:=] *(?P<value>[^\s,;|]+(?:,\d+)?)"
    r"(?: (?P<unit>[^\s,;|:=]{1,12})(?![^\s,;|]| *[:=]))?"
)
_DIGITS = re.compile(r"[-+0-9.,; \t]*")  # spares most lines the slower patterns
_CELL_END = re.compile(r" *([,;|\t]|$)")


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]  # without the empty ones at its end
    comment: bool = False
    written: int = 0  # how many cells it has with those


def read_rows(path: PathLike, sheet: str | None = None) -> tuple[list[Row], str]:
    """All rows of a file, and its separator."""
    start = files.read_bytes(path, MAX_BYTES)
    if start.startswith(b"PK\x03\x04"):
        return _spreadsheet_rows(start, sheet, path), SPREADSHEET
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise FileError(path, "is an old or encrypted Excel file. Save it as xlsx or CSV.")
    text = files.read_text(path, MAX_BYTES).strip("\0\x1a")
    if "\0" in text:
        raise FileError(
            path, "is not a text table.", f"line {text.count(chr(10), 0, text.index(chr(0))) + 1}"
        )
    if text.count("\n") > MAX_ROWS:
        raise FileError(path, f"has more than the limit of {MAX_ROWS:,} lines.")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise FileError(path, f"is longer than the limit of {MAX_LINE:,} characters.", f"line {number}")
    rows, separator = _text_rows(lines)
    return _within_limits(rows, path), separator


def spread(items: list[Any], count: int = 200) -> list[Any]:
    """A sample from all over a list."""
    return items[:: -(-len(items) // count) or 1]


def _within_limits(rows: Iterable[Row], path: PathLike) -> list[Row]:
    kept, widest = [], 0
    for row in rows:
        kept.append(row)
        widest = max(widest, len(row.cells))
        if widest > MAX_COLUMNS or len(kept) > MAX_ROWS + 1 or widest * len(kept) > MAX_CELLS:
            limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
            raise FileError(path, f"the table passes the limit of {limits}.", f"line {row.line}")
    return kept


def _row(line: int, cells: list[str], comment: bool = False) -> Row:
    written = len(cells)
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, tuple(cells), comment, written)


def _message(line: int, text: str) -> Row:
    """A line of prose among the samples of a log."""
    return Row(line, (f": {text}",), comment=True) if text else Row(line, ())


def _text_rows(lines: list[str]) -> tuple[Iterator[Row], str]:
    sample = spread([line for line in lines if line.strip(" \t,;") and not _comment(line)])
    stamped = sum(bool(_MONITOR_STAMP.match(line)) for line in sample) > 1
    sample = [_MONITOR_STAMP.sub("", line, 1) for line in sample]
    if 2 * sum(bool(_labelled(line)) for line in sample) > len(sample):
        return _labelled_rows(lines), SPACES
    separator = _separator(sample)
    only_numbers = 2 * sum(not any(map(is_text, _split(line, separator))) for line in sample) > len(sample)
    return _separated_rows(lines, separator, stamped, only_numbers), separator


def _comment(line: str) -> re.Match[str] | None:
    found = _COMMENT.match(line)
    error_cell = found and line[0] == "#" and is_missing(re.split(r"[\s,;]", line, maxsplit=1)[0])
    return None if error_cell else found


def _separator(sample: list[str]) -> str:
    def share_of_numbers(separator: str) -> float:
        rows = [_split(line, separator) for line in sample]
        shares = [sum(map(is_value, row)) / sum(map(bool, row)) for row in rows if len(row) > 1 and any(row)]
        return sum(shares) if 4 * sum(map(bool, shares)) > len(sample) else 0.0

    # Commas and spaces also stand within numbers, so the others are the surer sign.
    surest = max("\t;|", key=share_of_numbers)
    return surest if share_of_numbers(surest) else max((SPACES, ","), key=share_of_numbers)


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return _words(line)
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    else:
        cells = line.split(separator)
    return [tidy(cell) for cell in cells]


def _words(line: str) -> list[str]:
    """Split at spaces, but keep quoted names whole, and units with the name or number before them."""
    cells: list[str] = []
    for quoted, word in re.findall(r'"([^"]*)"|([^ \t]+)', line):
        if cells and word and (not word[-1].isdigit() or "/" in word):
            bracketed = word[0] in "([" and cells[-1][-1:] not in ")]" and not is_value(word)
            if bracketed or ((units.looks_like_one(word) or word in ("AM", "PM")) and is_value(cells[-1])):
                cells[-1] += f" {word}"
                continue
        cells.append(tidy(quoted or word))
    return cells


def _separated_rows(lines: list[str], separator: str, stamped: bool, only_numbers: bool) -> Iterator[Row]:
    """Among samples that are `only_numbers`, a log's line such as 'Valve 1 open' is a message."""
    started = False
    for number, line in enumerate(lines, 1):
        stamp = _MONITOR_STAMP.match(line) if stamped else None
        line = line[stamp.end() :] if stamp else line
        comment = _comment(line)
        cells = _split(line[comment.end() :] if comment else line, separator)
        if only_numbers and not comment and (stamped or separator == SPACES):
            words = 0 if _DIGITS.fullmatch(line) else sum(map(is_text, cells))
            values = sum(map(is_value, cells)) if words else 0
            if values and (stamped or (started and words > values)):
                yield _message(number, line.strip())
                continue
            started = started or (any(cells) and not words)
        if stamped and any(cells):
            cells.insert(0, STAMP_HEADING if not any(map(is_value, cells)) else stamp[1] if stamp else "nan")
        yield _row(number, cells, bool(comment))


def _labelled(line: str) -> dict[str, str]:
    """The cells of a line such as 'time: 120 ms, distance = 9.5 cm', by their labels."""
    cells, place = dict[str, str](), 0
    while found := _LABELLED.match(line, place):
        ends_cell = _CELL_END.match(line, found.end())  # so the word is no part of the next label
        has_unit = found["unit"] and (ends_cell or units.looks_like_one(found["unit"]))
        place = found.end() if has_unit else found.end("value")
        cells[found["label"].strip()] = tidy(line[found.start("value") : place])
    return cells if any(map(is_value, cells.values())) and not line[place:].strip(" \t,;|") else {}


def _labelled_rows(lines: list[str]) -> Iterator[Row]:
    """A serial log. Labels on lines of their own share a row until one comes again."""
    columns: dict[str, int] = {}
    rows: list[tuple[int, dict[str, str] | str]] = []
    for number, line in enumerate(lines, 1):
        stamp = _MONITOR_STAMP.match(line)
        cells = {} if _comment(line) else _labelled(line[stamp.end() :] if stamp else line)
        if not cells:
            rows.append((number, line.strip()))
            continue
        if rows and isinstance(last := rows[-1][1], dict) and len(cells) == 1 and not cells.keys() & last:
            last |= cells
        else:
            cells = ({STAMP_HEADING: stamp[1]} if stamp else {}) | cells
            rows.append((number, cells))
        for label in cells:
            if len(columns) <= MAX_COLUMNS:
                columns.setdefault(label, len(columns))
    yield Row(0, tuple(columns))
    for number, content in rows:
        if isinstance(content, str):
            yield _message(number, content)
        else:
            yield _row(number, [content.get(label, "nan") for label in columns])


def _spreadsheet_rows(data: bytes, sheet: str | None, path: PathLike) -> list[Row]:
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise FileError(path, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not data
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in pages:
                raise FileError(path, f"has no sheet '{sheet}'. {suggest(sheet, pages)}")
            sheets = {
                name: _within_limits(_sheet_rows(pages[name]), path)
                for name in pages
                if sheet in (None, name)
            }
    except FileError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib and the XML parser raise
        raise FileError(
            path, f"is not a readable xlsx file ({error!s:.80}). Save it as xlsx or CSV."
        ) from None
    filled = [
        name for name, rows in sheets.items() if sum(any(map(is_value, r.cells)) for r in spread(rows)) > 1
    ]
    if len(filled) > 1:
        raise SheetNeeded(path, filled)
    return sheets[filled[0]] if filled else []


class SheetNeeded(FileError):
    def __init__(self, path: PathLike, sheets: list[str]) -> None:
        super().__init__(path, f"has numbers on several sheets. Choose one (--sheet): {', '.join(sheets)}.")
        self.sheets = sheets


def _sheet_rows(page: Any) -> Iterator[Row]:
    page.reset_dimensions()  # some writers state a wrong size
    for number, cells in enumerate(page.iter_rows(), 1):
        yield _row(number, [_as_text(cell) for cell in cells])


def _as_text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(int(value))
        case int() | float() if "%" in cell.number_format and '"' not in cell.number_format:
            return f"{100 * value:.14e}%"
        case float():
            # With a power of ten, its point cannot be taken for a thousands mark.
            return repr(value) + "e0" * ("e" not in repr(value))
        case timedelta():
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
        case datetime() | date() | time():
            return value.isoformat()
    return tidy(str(value))
