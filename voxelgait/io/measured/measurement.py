"""One measured curve in SI units, picked out of a table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io.measured import units
from voxelgait.io.measured.layout import TIME_NAME
from voxelgait.io.measured.table import Column, Table, listed
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene

FEWEST_SAMPLES = 3
SPREADSHEET_DATES = 2e4, 1e5  # a date that has lost its format is a number of days in this range
LATEST_START = 60.0  # seconds; a clock that starts later, and later than it runs for, was not reset


@dataclass(frozen=True, eq=False)
class Measurement:
    """Values in SI units at times that never fall, counted in seconds from the start of the run."""

    times: Array
    values: Array
    name: str = "measured"
    unit: str | None = None  # SI; None is that of whichever signal it is compared with
    notes: tuple[str, ...] = ()  # what reading it skipped or assumed
    synthetic: bool = False  # simulated, not measured
    scene: Scene | None = None  # what a rig recording played
    signal: str | None = None  # what it measures, if it says
    path: Path | None = None  # the file that it was read from

    def __post_init__(self) -> None:
        times, values = np.asarray(self.times, float), np.asarray(self.values, float)
        if times.ndim != 1 or times.shape != values.shape:
            raise VoxelgaitError(f"{self.name}: there must be one value for each time.")
        present = np.isfinite(times) & np.isfinite(values)
        times, values = times[present], values[present]
        if len(times) < FEWEST_SAMPLES or times[-1] <= max(times[0], 0) or (np.diff(times) < 0).any():
            raise VoxelgaitError(
                f"{self.name}: it takes {FEWEST_SAMPLES} samples or more, at rising times past 0."
            )
        missing = (f"{(~present).sum()} of {len(present)} samples are missing.",) * (not present.all())
        for field, value in (("times", times), ("values", values), ("notes", self.notes + missing)):
            object.__setattr__(self, field, value)

    @property
    def label(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic and "synthetic" not in self.name else self.name


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Whatever is None must be plain from the file."""

    column: str | int | None = None
    time_column: str | int | None = None
    unit: str | None = None
    time_unit: str | None = None
    track: int | None = None  # from 1, where time restarts after a blank line
    rate: float | None = None  # samples a second, for a log without times


def pick_measurement(
    table: Table, choices: Choices, signal: str | None = None, si: str | None = None
) -> Measurement:
    """`signal` and its unit `si` say what is wanted, which often settles the column."""
    notes = list(table.notes)
    clock = None if choices.rate is not None else _time_column(table, choices, notes)
    column = _value_column(table, choices, clock, signal, si)
    written = table.numbers(column)
    table.check_paired(clock or column, column)
    notes += column.notes
    # A trace of ours has no units in its header: 't', then signals by name, all in SI.
    is_trace = clock is not None and (clock.name, column.name) == ("t", signal) and not clock.unit
    if is_trace and si and not (choices.unit or column.unit):
        notes.append(
            f"{column.label} has no unit and was taken to be in {si}, as in a trace. --unit changes that."
        )
        unit = units.Unit(si, 1.0)
    else:
        unit = table.unit_of(column, si, choices.unit, "--unit")
    values = written * unit.factor
    times = _seconds(table, clock, choices, is_trace, notes) if clock else _even_times(table, choices.rate)
    rows = _rising_rows(table, times, choices.track, notes)
    rows = rows[rows < (column.length or len(values))]
    if (untimed := np.isnan(times[rows]) & np.isfinite(values[rows])).any():
        line = table.lines[rows[untimed][0]]
        notes.append(f"{untimed.sum()} sample(s) have no time and were left out, first line {line}.")
        rows = rows[~untimed]
    times, values = times[rows], values[rows]
    first, last = np.nanmin(times), np.nanmax(times)
    if first > max(LATEST_START, last - first):
        notes.append("The clock does not start near 0, so time is counted from the first row.")
        times = times - first
    name = f"{Path(table.path).name}: {column.name or f'column {column.number}'}"
    path = Path(table.path).absolute()
    return Measurement(times, values, name, unit.si, tuple(notes), synthetic=table.synthetic, path=path)


def likely_time_columns(table: Table) -> list[Column]:
    """Those with the name or unit of a time, or else those that only rise."""
    usable = [column for column in table.columns if not column.is_text]
    named = [c for c in usable if TIME_NAME.fullmatch(c.name) or c.si == "s"]
    return named or [column for column in usable if _rises(column.values)]


def tracks(table: Table, times: Array) -> list[Array]:
    """The rows of each run in the table. A run starts where time restarts after a blank or a line of text."""
    known = np.flatnonzero(np.isfinite(times))
    falls = known[1:][np.diff(times[known]) < 0]
    return np.split(np.arange(len(times)), [row for row in falls if row in table.breaks])


def _rises(values: Array) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return len(steps) > 0 and bool(np.mean(steps > 0) > 0.9)


def _time_column(table: Table, choices: Choices, notes: list[str]) -> Column:
    if choices.time_column is not None:
        return table.column(choices.time_column)
    taken = None if choices.column is None else table.column(choices.column)
    likely = [column for column in likely_time_columns(table) if column is not taken]
    if len(likely) == 1:
        if not TIME_NAME.fullmatch(likely[0].name) and likely[0].si != "s":
            notes.append(f"Time was taken from {likely[0].label}, the only one that keeps rising.")
        return likely[0]
    if not likely and (spoilt := next((c for c in table.columns if c.fault and not c.is_text), None)):
        table.numbers(spoilt)
    cause = f"which column holds the time? Choose one (--time-column) of {listed(likely or table.columns)}"
    raise FileError(table.path, f"{cause}." if likely else f"{cause}, or give the sample rate (--rate).")


def _value_column(
    table: Table, choices: Choices, clock: Column | None, signal: str | None, si: str | None
) -> Column:
    if choices.column is not None:
        chosen = table.column(choices.column)
        if chosen is clock:
            raise FileError(table.path, f"{chosen.label} cannot hold both the time and the values.")
        return chosen
    others = [c for c in table.columns if c is not clock and (c.fault or np.isfinite(c.values).any())]
    others = [column for column in others if not column.is_text] or others
    if not others:
        raise FileError(table.path, "has no column of values beside the time.")
    if signal and (named := table.find(signal)) and named is not clock:
        return named
    possible = [column for column in others if si is None or column.si in (None, si)] or others
    if len(possible) > 1:
        raise FileError(
            table.path, f"which column holds the values? Choose one (--column) of {listed(possible)}."
        )
    return possible[0]


def _seconds(table: Table, clock: Column, choices: Choices, is_trace: bool, notes: list[str]) -> Array:
    times = table.numbers(clock)
    if not (choices.time_unit or clock.unit):
        # Counters of milliseconds go up by one or more, so only seconds come in smaller steps.
        steps = np.abs(np.diff(times[np.isfinite(times)]))
        in_days = SPREADSHEET_DATES[0] < np.nanmin(times) < SPREADSHEET_DATES[1]
        if not in_days and (is_trace or (steps.any() and np.median(steps[steps > 0]) < 1)):
            notes.append(
                f"Time in {clock.label} has no unit and was taken as seconds. --time-unit changes that."
            )
            return times
    return times * table.unit_of(clock, "s", choices.time_unit, "--time-unit").factor


def _even_times(table: Table, rate: float | None) -> Array:
    if rate is None or not 0 < rate < np.inf:
        raise VoxelgaitError(f"The sample rate must be above 0, not {rate}.")
    if table.breaks - {len(table.lines)}:
        line = table.lines[min(table.breaks)] - 1
        cause = "is no sample, so the times of those after it are not known. Write NaN for a missing one."
        raise FileError(table.path, cause, f"line {line}")
    return np.arange(len(table.lines)) / rate


def _rising_rows(table: Table, times: Array, track: int | None, notes: list[str]) -> Array:
    if track is None and _rises(-times) and not (np.diff(times[np.isfinite(times)]) > 0).any():
        notes.append("The newest row comes first, so the order was reversed.")
        return np.arange(len(times))[::-1]
    runs = tracks(table, times)
    if track is None and len(runs) > 1:
        cause = f"time starts again: the file holds {len(runs)} tracks. Choose one (--track)."
        raise FileError(table.path, cause, f"line {table.lines[runs[1][0]]}")
    if track is not None and not 1 <= track <= len(runs):
        raise FileError(table.path, f"has {len(runs)} track(s), so there is no track {track}.")
    rows = runs[(track or 1) - 1]
    known = rows[np.isfinite(times[rows])]
    if len(falls := np.flatnonzero(np.diff(times[known]) < 0)):
        before, after = known[falls[0] : falls[0] + 2]
        cause = f"time steps back from {times[before]:g} s to {times[after]:g} s."
        raise FileError(table.path, cause, f"line {table.lines[after]}")
    return rows
