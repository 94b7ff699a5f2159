"""Opening a measurement: a table, or a recording of our own rig."""

from pathlib import Path

import numpy as np

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io.files import PathLike
from voxelgait.io.measured.measurement import FEWEST_SAMPLES, Choices, Measurement, pick_measurement
from voxelgait.io.measured.table import read_table
from voxelgait.io.rig_recording import DONE, RigRecording, is_rig_recording, read_rig_recording

FORMATS = {
    ".csv": "Table or rig recording",
    ".tsv": "Table",
    ".txt": "Text or serial log",
    ".xlsx": "Spreadsheet",
    ".lvm": "LabVIEW measurement",
    ".mat": "MATLAB data",
}


def read_measurement(
    path: PathLike,
    column: str | int | None = None,
    *,
    time_column: str | int | None = None,
    unit: str | None = None,
    time_unit: str | None = None,
    track: int | None = None,
    rate: float | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    wanted: tuple[str, str] | None = None,
) -> Measurement:
    """One curve of a table or rig recording, in SI units. Columns go by name, or by number from 1.

    What is left out must be plain from the file; if it is not, the error names the choice to make.
    `wanted`, the name and SI unit of a signal, settles the column where only one could be meant.
    """
    if is_rig_recording(path):
        if column not in (None, "range", "2", 2) or unit not in (None, "m") or time_unit not in (None, "s"):
            raise FileError(path, "is a rig recording: it holds the column 'range', in m against s.")
        return from_recording(read_rig_recording(path), Path(path).name)
    choices = Choices(column, time_column, unit, time_unit, track, rate)
    return pick_measurement(read_table(path, decimal=decimal, sheet=sheet), choices, *(wanted or ()))


def from_recording(recording: RigRecording, name: str = "") -> Measurement:
    name = name or recording.scene.name
    if recording.ending != DONE and len(recording.times) < FEWEST_SAMPLES:
        raise VoxelgaitError(f"{name}: the run ended before it had measured anything: {recording.ending}.")
    if np.isnan(recording.ranges).all():
        raise VoxelgaitError(f"{name}: the sensor heard no echo.")
    notes = () if recording.ending == DONE else (f"The run ended early: {recording.ending}.",)
    return Measurement(
        recording.times,
        recording.ranges,
        name,
        "m",
        notes,
        recording.synthetic,
        recording.scene,
        recording.signal,
        recording.path,
    )
