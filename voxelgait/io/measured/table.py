"""A table of numbers with named columns and units, from a text file, a spreadsheet or a MAT file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io.files import PathLike
from voxelgait.io.measured import units
from voxelgait.io.measured.cells import CellError, decimal_mark, is_value, read_column
from voxelgait.io.measured.instruments import with_plain_header
from voxelgait.io.measured.layout import find_layout, split_unit
from voxelgait.io.measured.matlab import read_vectors
from voxelgait.io.measured.rows import read_rows, spread
from voxelgait.physics.frame import Array

LEAST_LIKELIHOOD = 0.6  # of a tracked point; the cut-off that DeepLabCut has by default


@dataclass(frozen=True, eq=False)
class Column:
    number: int  # from 1
    name: str  # "" if the file gives none
    unit: str  # as written
    values: Array  # as written; NaN where a sample is missing
    fault: FileError | None = None  # why it cannot be used. The other columns still can
    is_text: bool = False
    notes: tuple[str, ...] = ()  # what was left out of it
    length: int | None = None  # of a vector that was saved on its own, and may be shorter than the table

    @property
    def si(self) -> str | None:
        """The SI unit of what it measures, if its own is an everyday one."""
        return unit.si if self.unit and (unit := units.lookup(self.unit)) else None

    @property
    def label(self) -> str:
        return f"'{self.name:.60}'" if self.name else f"column {self.number}"

    @property
    def heading(self) -> str:
        return (self.name or f"column {self.number}") + (f" ({self.unit})" if self.unit else "")


@dataclass(frozen=True, eq=False)
class Table:
    path: PathLike
    columns: tuple[Column, ...]
    lines: Array  # where each row stands in the file
    breaks: frozenset[int] = frozenset()  # the rows that follow a blank or a line of text
    notes: tuple[str, ...] = ()  # what was skipped or assumed
    synthetic: bool = False  # a comment above it says so

    def find(self, name: str) -> Column | None:
        """The column of this name, with or without its unit. Case and spaces matter only in a tie."""
        for same in (str, _plain):
            found = [c for c in self.columns if c.name and same(name) in (same(c.name), same(c.heading))]
            if len(found) > 1:
                numbers = " and ".join(str(column.number) for column in found[:5])
                raise FileError(self.path, f"columns {numbers} are all called '{name}'. Choose by number.")
            if found:
                return found[0]
        fields = [column for column in self.columns if column.name.endswith(f".{name}")]  # of a struct
        return fields[0] if len(fields) == 1 else None

    def column(self, choice: str | int) -> Column:
        """By name, or by number from 1."""
        if isinstance(choice, str) and (found := self.find(choice)):
            return found
        if re.fullmatch(r"[0-9]{1,9}", str(choice)) and 1 <= int(choice) <= len(self.columns):
            return self.columns[int(choice) - 1]
        raise FileError(self.path, f"has no column '{choice}'. Its columns are {listed(self.columns)}.")

    def unit_of(
        self, column: Column, si: str | None, given: str | None = None, option: str = ""
    ) -> units.Unit:
        """The unit that the user gives, or else the file. It must be one of `si`, unless that is None."""
        how = f" ({option})" if option else " in the header"
        examples = f", such as {', '.join(units.choices(si)[:3])}" if si else ""
        if not (written := given or column.unit):
            if si == "":
                return units.Unit("", 1.0)
            raise FileError(self.path, f"{column.label} has no unit. Give one{how}{examples}.")
        if (unit := units.parse(written, si)) is None:
            cause = f"the unit '{written:.40}' of {column.label} is not known. Give one{how}{examples}"
            raise FileError(self.path, f"{cause}; a scale such as '0.25 mm' also serves.")
        if si is not None and unit.si != si:
            raise FileError(
                self.path, f"{column.label} is in {written}, but {si or 'a pure number'} is needed."
            )
        return unit

    def in_si(self, column: Column, si: str, *, assume: str | None = None) -> Array:
        """A column's values in an SI unit. `assume` stands in where the file names no unit."""
        return self.numbers(column) * self.unit_of(column, si, column.unit or assume).factor

    def check_paired(self, first: Column, second: Column) -> None:
        if first.length != second.length:
            cause = f"{first.label} has {first.length} values, but {second.label} has {second.length}."
            raise FileError(self.path, cause)

    def numbers(self, column: Column) -> Array:
        if column.fault:
            raise column.fault
        if np.isnan(column.values).all():
            raise FileError(self.path, " ".join([f"{column.label} holds no numbers.", *column.notes]))
        return column.values


def read_table(path: PathLike, *, decimal: str | None = None, sheet: str | None = None) -> Table:
    """`decimal`, a point or a comma, is needed only where no cell shows which it is."""
    if decimal not in (None, ".", ","):
        raise VoxelgaitError(f"The decimal mark is '.' or ',', not '{decimal}'.")
    if Path(path).suffix.lower() == ".mat":
        return _matlab_table(path)
    rows, separator = read_rows(path, sheet)
    layout = find_layout(with_plain_header(rows, path), separator, path)
    lines = np.array([row.line for row in layout.data])
    texts = [
        tuple(row.cells[place] if place < len(row.cells) else "" for row in layout.data)
        for place in range(len(layout.names))
    ]

    marks = [decimal or decimal_mark(cells) for cells in texts]
    shown = set(filter(None, marks))
    common = shown.pop() if len(shown) == 1 else None
    columns, notes = [], layout.notes
    for number, (name, unit, cells, mark) in enumerate(
        zip(layout.names, layout.units, texts, marks, strict=True), 1
    ):
        try:
            values, in_cells, note = read_column(cells, mark or common or _customary_mark(cells, separator))
            if unit and in_cells and not _agree(unit, in_cells, cells):
                if units.looks_like_one(unit):
                    raise CellError(0, f"the cells are in {in_cells}, but the header says {unit}")
                name = f"{name} ({unit})"
            column = Column(number, name, in_cells or unit, values, layout.faults.get(number - 1))
            notes += [f"In {column.label}, {note}."] * bool(note)
        except CellError as error:
            fault = FileError(path, f"{error.cause}.", f"line {lines[error.row]}, column {number}")
            sample = [cell for cell in spread(list(cells)) if cell]
            is_text = 2 * sum(map(is_value, sample)) <= len(sample)
            column = Column(number, name, unit, np.full(len(lines), np.nan), fault, is_text)
        columns.append(column)
    comments = (row.cells[0] for row in rows[:10] if row.comment and row.cells)
    synthetic = any(text.lower().startswith("synthetic") for text in comments)
    return Table(
        path, _without_lost_points(columns), lines, frozenset(layout.breaks), tuple(notes), synthetic
    )


def listed(columns: tuple[Column, ...] | list[Column]) -> str:
    shown = [f"{c.number} '{c.heading:.60}'" if c.name else str(c.number) for c in columns[:12]]
    return ", ".join(shown) + ", ..." * (len(columns) > 12)


def _matlab_table(path: PathLike) -> Table:
    vectors, notes = read_vectors(path)
    rows = max(map(len, vectors.values()))
    columns = []
    for number, (heading, vector) in enumerate(vectors.items(), 1):
        values = np.pad(vector, (0, rows - len(vector)), constant_values=np.nan)
        name, unit = (heading, "") if heading.endswith(")") else split_unit(heading)  # not 'data(:,2)'
        columns.append(Column(number, name, unit, values, length=len(vector)))
    return Table(path, _without_lost_points(columns), np.arange(1, rows + 1), notes=notes)


def _without_lost_points(columns: list[Column]) -> tuple[Column, ...]:
    """A pose tracker gives a position in every frame, even where it has lost the point."""
    likelihoods = {
        _plain(column.name).removesuffix("likelihood"): column.values
        for column in columns
        if _plain(column.name).endswith("likelihood")
    }

    def sure(column: Column) -> Column:
        point, axis = _plain(column.name)[:-1], _plain(column.name)[-1:]
        if axis not in ("x", "y", "z") or point not in likelihoods:
            return column
        lost = likelihoods[point] < LEAST_LIKELIHOOD
        note = f"{lost.sum()} frame(s) with a likelihood below {LEAST_LIKELIHOOD} were left out."
        return replace(column, values=np.where(lost, np.nan, column.values), notes=(note,) * bool(lost.any()))

    return tuple(map(sure, columns))


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _agree(header_unit: str, cell_unit: str, cells: tuple[str, ...]) -> bool:
    """A clock is in seconds whatever its header says, as in 'time (hh:mm:ss)'."""
    return units.same(header_unit, cell_unit) or any(":" in cell for cell in cells[:100])


def _customary_mark(cells: tuple[str, ...], separator: str) -> str | None:
    """Where all cells look like 1.234, it is a decimal point, unless there is a sign of thousands."""
    if separator == ",":
        return "." if not any("," in cell for cell in cells) else None
    doubtful = (cell.count(".") > 1 or "," in cell or (cell.isdigit() and len(cell) == 3) for cell in cells)
    return None if separator == ";" or any(doubtful) else "."
