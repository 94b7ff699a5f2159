"""What a rig measured while it played a gait, saved as one plain CSV file.

There is a row for each ping of the sensor and each switching of the valves. The last column, `about`,
carries the scene and the other facts in its first cells, so the file is a table from its first line
to its last and cannot be parted from them.
"""

import csv
import json
import math
import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import scene_from_data, scene_to_data
from voxelgait.io.tables import write_csv
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene

SORT, VERSION = "rig recording", 1
SYNTHETIC, MEASURED = "synthetic (virtual rig)", "measured"
ECHO, NO_ECHO, VALVES = "echo", "no echo", "valves"
DONE = "done"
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
        distance = float(recording.ranges[index]) if index < pings else math.nan
        event = VALVES if index >= pings else NO_ECHO if math.isnan(distance) else ECHO
        return [float(times[index]), round(distance, 6), event, *(int(level[index]) for level in levels)]

    header = ["t", "range", "event", *(f"level.{key}" for key in recording.levels), "about"]
    rows = zip_longest(map(row, np.argsort(times, kind="stable")), _about(recording))
    write_csv(path, header, ([*(cells or [""] * (len(header) - 1)), fact or ""] for cells, fact in rows))


def is_rig_recording(path: PathLike) -> bool:
    """Whether a table is one of ours, by a glance at its start."""
    try:
        with Path(path).open("rb") as file:
            return f"format: voxelgait {SORT}".encode() in file.read(4096).replace(b"\0", b"")
    except OSError:
        return False


def read_rig_recording(path: PathLike) -> RigRecording:
    header, rows = _table(path)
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
        ending=facts["ending"],
        started=facts.get("started", ""),
        path=Path(path).absolute(),
    )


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


def _table(path: PathLike) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Our columns in our order, and each row with its line number, however a spreadsheet saved them."""
    lines = files.read_text(path).split("\n")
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
    for line, cells in rows[1:]:
        if any(cells[len(names) :]) or len(cells) < len(names) - 1:
            raise FileError(path, f"has {len(cells)} cells under {len(names)} headings.", f"line {line}")
        table.append((line, [cells[place] if place < len(cells) else "" for place in places]))
    return header, table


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
