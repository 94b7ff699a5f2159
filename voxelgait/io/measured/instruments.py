"""Programs that spread names, units or times over many rows: DeepLabCut, OptiTrack Motive and LabVIEW."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from voxelgait.errors import FileError
from voxelgait.io.files import PathLike
from voxelgait.io.measured.cells import is_value
from voxelgait.io.measured.rows import Row

MOST_HEADER_ROWS = 20


def with_plain_header(rows: list[Row], path: PathLike) -> list[Row]:
    """The rows of such a file as one row of 'name (unit)' above the samples. Others stay as they are."""
    top = {row.cells[0].lower(): index for index, row in enumerate(rows[:MOST_HEADER_ROWS]) if row.cells}
    if "bodyparts" in top and "coords" in top:
        return _deeplabcut(rows, top.get("individuals", top["bodyparts"]), top["coords"])
    if "format version" in top and "frame" in top:
        return _motive(rows, top["format version"], top["frame"])
    if "labview measurement" in top:
        return list(_labview(rows, path))
    return rows


def _heading(*words: str, unit: str = "") -> str:
    return " ".join(filter(None, [*words, unit and f"({unit})"]))


def _stacked(rows: list[Row]) -> list[tuple[str, ...]]:
    """For each column, its cells in these rows."""
    return list(zip_longest(*(row.cells for row in rows if row.cells), fillvalue=""))


def _deeplabcut(rows: list[Row], first: int, last: int) -> list[Row]:
    names = [_heading(*words) for words in _stacked(rows[first : last + 1])[1:]]
    return [Row(rows[last].line, ("frame", *names)), *rows[last + 1 :]]


def _motive(rows: list[Row], first: int, last: int) -> list[Row]:
    """Under the settings, a column has its type, name, ID, perhaps a parent, its quantity and its axis."""
    settings = dict(zip(rows[first].cells[::2], rows[first].cells[1::2], strict=False))
    columns = _stacked(rows[first + 1 : last + 1])[2:]
    if not columns or len(columns[0]) < 4:
        return rows
    turn = "1" if settings.get("Rotation Type", "Quaternion") == "Quaternion" else "deg"
    length = settings.get("Length Units", "")
    unit = {"Position": length, "Mean Marker Error": length, "Rotation": turn}
    counts = Counter((name, quantity, axis) for _, name, *_, quantity, axis in columns)
    names = [
        _heading(sort * (counts[name, quantity, axis] > 1), name, quantity, axis, unit=unit.get(quantity, ""))
        for sort, name, *_, quantity, axis in columns
    ]
    return [Row(rows[last].line, ("Frame", "Time (s)", *names)), *rows[last + 1 :]]


def _labview(rows: list[Row], path: PathLike) -> Iterator[Row]:
    """Each segment has settings, a row of names that starts with X_Value, and then its samples."""
    settings: dict[str, Row] = {}
    names: tuple[str, ...] = ()
    start, step, count = 0.0, 0.0, 0
    for row in filter(lambda row: row.cells, rows):
        key = row.cells[0]
        if key == "X_Value":
            if names and names != row.cells:
                raise FileError(path, "this segment has other channels than the first.", f"line {row.line}")
            yield Row(row.line, () if names else tuple(_labview_headings(row.cells, settings)))
            names, count = row.cells, 0
            if "X_Columns" in settings and settings["X_Columns"].cells[1:2] == ("No",):
                start, step = (_labview_number(settings, name, path) for name in ("X0", "Delta_X"))
        elif key and not is_value(key):
            settings[key] = row
        elif names:
            # With a power of ten, the point cannot be taken for a thousands mark.
            time = f"{start + count * step:.12e}" if step and not key else key
            yield row._replace(cells=(time, *row.cells[1:]))
            count += 1


def _labview_headings(names: tuple[str, ...], settings: dict[str, Row]) -> Iterator[str]:
    def setting(key: str, place: int) -> str:
        return "".join(settings[key].cells[place : place + 1]) if key in settings else ""

    for place, name in enumerate(names):
        if name != "X_Value":
            yield _heading(name, unit=setting("Y_Unit_Label", place))
        elif setting("X_Dimension", place + 1) not in ("", "Time"):
            yield setting("X_Dimension", place + 1)
        else:
            channel = names[place + 1 : place + 2] if names.count(name) > 1 else ()
            yield _heading(*channel, "Time", unit="s")


def _labview_number(settings: dict[str, Row], name: str, path: PathLike) -> float:
    row = settings.get(name, Row(1, ()))
    try:
        (number,) = {float(cell.replace(",", ".")) for cell in takewhile(bool, row.cells[1:])}
    except ValueError:
        cause = f"without a column of times, {name} must be one number for all channels."
        raise FileError(path, cause, f"line {row.line}") from None
    return number
