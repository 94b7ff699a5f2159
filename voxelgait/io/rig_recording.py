"""What a rig measured while it played a gait, saved as one plain CSV file.

There is a row for each ping of the sensor and each switching of the valves. The last column, `about`,
carries the scene and the other facts in its first cells, so the file is a table from its first line
to its last and cannot be parted from them. A Journal writes the same table while the run lasts.
"""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import scene_from_data, scene_to_data
from voxelgait.io.tables import as_cell, write_csv
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene

SORT, VERSION = "rig recording", 1
SYNTHETIC, MEASURED = "synthetic (virtual rig)", "measured"
ECHO, NO_ECHO, VALVES = "echo", "no echo", "valves"
DONE = "done"
CUT_SHORT = "the recording was cut short"  # the ending of a file whose writer never finished it
ENDING_WIDTH = 60  # characters that a journal reserves for the ending
CELL_LENGTH = 30_000  # spreadsheets cut a cell at 32,767 characters
_HEADER = re.compile(r"(?=.*\bevent\b)(?=.*\babout\b)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class RigRecording:
    """Times are seconds from the start of the gait, on the board's clock."""

    scene: VoxelScene  # as played: with valve channels only, and the pressures of the rig's regulators
    signal: str  # the scene's probe that stands for the sensor
    times: Array
    ranges: Array  # metres; NaN where no echo came back
    valve_times: Array
    levels: dict[str, Array]  # for each channel: 1 or 0 from each of valve_times on
    synthetic: bool  # made by the virtual rig
    ending: str = DONE  # or why the run was cut short
    started: str = ""  # date and time, in ISO 8601
    path: Path | None = None  # the file that it was read from

    @property
    def label(self) -> str:
        """For legends and reports."""
        return f"{self.scene.name} (synthetic)" if self.synthetic else self.scene.name

    def travel_per_cycle(self) -> float:
        """Metres by which the range grows in a cycle; NaN if too few echoes came back to say."""
        return travel_per_cycle(self.times, self.ranges, self.scene.gait.period)


def travel_per_cycle(times: Array, ranges: Array, period: float) -> float:
    """The typical change over one period. The swing within a cycle cancels, and outliers carry no weight.

    The first cycle, in which the cubes settle, is left out if two more follow.
    """
    seen = np.isfinite(ranges)
    times, ranges = times[seen], ranges[seen]
    if not len(times):
        return math.nan
    first = period if times[-1] > 2.5 * period else 0.0
    lag = period * max(1, round((times[-1] - first) / period) // 2)
    paired = (times >= first) & (times + lag <= times[-1])
    if paired.sum() < 3:
        return math.nan
    return float(np.median(np.interp(times[paired] + lag, times, ranges) - ranges[paired]) * period / lag)


def write_rig_recording(path: PathLike, recording: RigRecording) -> None:
    pings = len(recording.times)
    times = np.concatenate([recording.times, recording.valve_times])
    latest_switch = np.searchsorted(recording.valve_times, recording.times, side="right") - 1
    switches = np.concatenate([latest_switch, np.arange(len(recording.valve_times))])
    levels = [np.append(level, 0).astype(int)[switches] for level in recording.levels.values()]

    def row(index: int) -> list[object]:
        distance = float(recording.ranges[index]) if index < pings else None
        return _row(float(times[index]), distance, [level[index] for level in levels])

    header = _header(recording)
    rows = zip_longest(map(row, np.argsort(times, kind="stable")), _about(recording))
    write_csv(path, header, ([*(cells or [""] * (len(header) - 1)), fact or ""] for cells, fact in rows))


class Journal:
    """Writes a recording as it arrives, so that the file opens whenever the program dies or the disk fills.

    Until `finish`, the facts stand in rows of their own, and give the ending as CUT_SHORT.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._file: BinaryIO | None = None
        self._ending_at = 0  # bytes into the file

    @contextmanager
    def beginning(self, recording: RigRecording) -> Iterator[None]:
        """Around the start of a run: none starts without a file, and an old file stays unless one does."""
        header = _header(recording)
        facts = _about(replace(recording, ending=CUT_SHORT.ljust(ENDING_WIDTH)))
        head = _encoded([header, *([""] * (len(header) - 1) + [fact] for fact in facts)])
        self._ending_at = head.index(CUT_SHORT.encode())
        with files.replacing(self.path) as draft:
            with draft.open("wb") as file:
                file.write(head)
                file.flush()
                os.fsync(file.fileno())  # now, since the board stops if the host stalls during the run
            yield

    def add(self, time: float, distance: float | None, levels: Iterable[float]) -> None:
        """A ping in metres, or with no distance a switching of the valves."""
        try:
            self._file = self._file or self.path.open("ab")
            self._file.write(_encoded([[*_row(time, distance, levels), ""]]))
            self._file.flush()
        except OSError as error:
            kept = f"The run was stopped, and the file holds its first {time:.1f} s."
            raise FileError(self.path, f"cannot be written: {error.strerror or error}. {kept}") from None

    def finish(self, recording: RigRecording) -> None:
        """Sorts the table, or if there is no room for a copy, notes the ending in the place kept for it."""
        if self._file:
            with suppress(OSError):  # the row that did not fit, which `add` has reported
                self._file.close()
        try:
            write_rig_recording(self.path, recording)
        except FileError:
            with suppress(OSError), self.path.open("r+b") as file:  # failing that, it says CUT_SHORT
                file.seek(self._ending_at)
                file.write(recording.ending.encode().ljust(ENDING_WIDTH)[:ENDING_WIDTH])


def is_rig_recording(path: PathLike) -> bool:
    """Whether a table is one of ours, by a glance at its start."""
    try:
        with Path(path).open("rb") as file:
            return f"format: voxelgait {SORT}".encode() in file.read(4096).replace(b"\0", b"")
    except OSError:
        return False


def read_rig_recording(path: PathLike) -> RigRecording:
    header, rows, torn = _table(path)
    facts = _facts([cells[-1] for _, cells in rows], path)
    scene = scene_from_data(files.parse_json(facts["scene"], path), path)
    if not isinstance(scene, VoxelScene) or scene.signal(facts["signal"]) is None:
        raise FileError(path, f"its scene has no probe '{facts['signal']:.64}' to stand for the sensor.")
    pings, switches = [], []
    for line, cells in rows:
        event = cells[2].lower()
        if event == VALVES:
            switches.append([_number(cell, path, line) for cell in (cells[0], *cells[3:-1])])
        elif event in (ECHO, NO_ECHO):
            distance = _number(cells[1], path, line) if event == ECHO else math.nan
            pings.append([_number(cells[0], path, line), distance])
        elif any(cells[:-1]):
            cause = f"the event should be '{ECHO}', '{NO_ECHO}' or '{VALVES}', not '{event:.40}'."
            raise FileError(path, cause, f"line {line}")
    times, ranges = _columns(pings, 2)
    valve_times, *levels = _columns(switches, len(header) - 3)
    channels = [name.removeprefix("level.") for name in header[3:-1]]
    return RigRecording(
        scene=scene,
        signal=facts["signal"],
        times=times,
        ranges=ranges,
        valve_times=valve_times,
        levels=dict(zip(channels, levels, strict=True)),
        synthetic=facts["source"] != MEASURED,
        ending=CUT_SHORT if torn and facts["ending"] == DONE else facts["ending"],
        started=facts.get("started", ""),
        path=Path(path).absolute(),
    )


def _header(recording: RigRecording) -> list[str]:
    return ["t", "range", "event", *(f"level.{key}" for key in recording.levels), "about"]


def _row(time: float, distance: float | None, levels: Iterable[float]) -> list[object]:
    if distance is None:
        return [time, "", VALVES, *map(int, levels)]
    return [time, round(distance, 6), NO_ECHO if math.isnan(distance) else ECHO, *map(int, levels)]


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(as_cell, row) for row in rows)
    return text.getvalue().encode()


def _about(recording: RigRecording) -> list[str]:
    pneumatics = recording.scene.pneumatics
    facts = files.versioned(SORT, VERSION, {}) | {
        "source": SYNTHETIC if recording.synthetic else MEASURED,
        "units": "t in s and range in m",
        "started": recording.started,
        "ending": recording.ending,
        "signal": recording.signal,
        "pressures": f"{pneumatics.inflate_pressure:g} Pa and {pneumatics.vacuum_pressure:g} Pa",
    }
    # With its spaces escaped, trimming a cell cannot change the scene.
    scene = json.dumps(scene_to_data(recording.scene), separators=(",", ":")).replace(" ", r"\u0020")
    pieces = [scene[start : start + CELL_LENGTH] for start in range(0, len(scene), CELL_LENGTH)]
    return [f"{name}: {value}" for name, value in facts.items()] + [f"scene: {piece}" for piece in pieces]


def _table(path: PathLike) -> tuple[list[str], list[tuple[int, list[str]]], bool]:
    """Our columns in our order, and each row with its line number, however a spreadsheet saved them.

    Last comes whether the file breaks off within a row, which is left out.
    """
    lines = files.read_text(path).rstrip("\0").split("\n")
    top = next((index for index, line in enumerate(lines[:100]) if _HEADER.match(line)), None)
    if top is None:
        raise FileError(path, "is not a rig recording, which has the columns t, range, event and about.")
    delimiter = max(",;\t", key=lines[top].count)
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(top + reader.line_num, [cell.strip() for cell in cells]) for cells in reader if any(cells)]
    except csv.Error as error:
        raise FileError(path, f"{error}.", f"line {top + reader.line_num}") from None
    names = [name.lower() for name in rows[0][1]]
    header = ["t", "range", "event", *(name for name in names if name.startswith("level.")), "about"]
    for name in header:
        if names.count(name) != 1:
            raise FileError(path, f"should have one column '{name}'.", f"line {top + 1}")
    places, table = [names.index(name) for name in header], []
    last_line, last = rows[-1]
    torn = last_line == len(lines) and len(last) + bool(last[-1]) < len(names)
    for line, cells in rows[1 : len(rows) - torn]:
        if any(cells[len(names) :]) or len(cells) < len(names) - 1:
            raise FileError(path, f"has {len(cells)} cells under {len(names)} headings.", f"line {line}")
        table.append((line, [cells[place] if place < len(cells) else "" for place in places]))
    return header, table, torn


def _facts(cells: list[str], path: PathLike) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for name, _, value in (cell.partition(":") for cell in cells if cell):
        facts[name] = facts.get(name, "") + value.strip()
    if facts.get("version", "").isdecimal():
        facts["version"] = int(facts["version"][:9])
    facts = files.unversioned(facts, SORT, VERSION, path)
    if missing := {"source", "ending", "signal", "scene"} - facts.keys():
        raise FileError(path, f"the column 'about' has lost its cell '{min(missing)}: ...'.")
    return facts


def _number(cell: str, path: PathLike, line: int) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise FileError(path, f"'{cell:.40}' is not a number.", f"line {line}")
    return number


def _columns(rows: list[list[float]], width: int) -> Array:
    table = np.array(rows, float).reshape(-1, width)
    return table[np.argsort(table[:, 0], kind="stable")].T
