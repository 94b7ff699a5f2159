"""A recording: the scene, frames and signals of one run, for replay without simulating.

It is a zip file of recording.json, which describes everything, and arrays.bin, which holds the
little-endian numbers of each distinct array once.
"""

import json
import math
import zipfile
import zlib
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import scene_from_data, scene_to_data
from voxelgait.jobs import Progress
from voxelgait.physics.frame import (
    Array,
    Boxes,
    Cylinders,
    Frame,
    Label,
    Legend,
    Lines,
    Mesh,
    Shapes,
    Spheres,
)
from voxelgait.physics.model import Model, Vector
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace

SUFFIX = ".vgrec"
VERSION = 2
MOST_BYTES = {"recording.json": 128 * 2**20, "arrays.bin": 768 * 2**20}  # unpacked
_SORTS: dict[str, type[Shapes]] = {sort.__name__: sort for sort in (Mesh, Spheres, Cylinders, Boxes, Lines)}
# What follows the first axis of each array.
_TAILS = {"colours": (4,), "ids": (), "values": (), "radii": (), "rotations": (3, 3)}
_TAILS |= dict.fromkeys(("vertices", "centres", "starts", "ends", "sizes"), (3,))
_TYPES = {"colours": "u1", "ids": "i4", "faces": "i4"}


@dataclass(frozen=True, eq=False)
class Recording:
    scene: Scene
    frames: tuple[Frame, ...]
    trace: Trace


class _Stored(Model):
    type: Literal["u1", "i4", "f4", "f8"]
    shape: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1, max_length=3)]


class _Shapes(Model):
    sort: Literal["Mesh", "Spheres", "Cylinders", "Boxes", "Lines"]
    arrays: dict[str, NonNegativeInt]
    flags: dict[str, bool]


class _Frame(Model):
    shapes: tuple[_Shapes, ...]
    forces: _Shapes | None
    time: float = Field(ge=0)
    focus: Vector
    floor: bool
    up: Vector
    spacing: float = Field(gt=0)
    legend: Legend | None
    status: str
    timed: bool = True
    labels: tuple[tuple[str, Vector, NonNegativeInt | None], ...] = Field((), max_length=1000)


class _Contents(Model):
    scene: dict[str, Any]
    arrays: tuple[_Stored, ...]  # in the order of arrays.bin
    frames: tuple[_Frame, ...] = Field(min_length=1)
    times: NonNegativeInt
    signals: dict[str, NonNegativeInt]


def write_recording(path: PathLike, recording: Recording, progress: Progress | None = None) -> None:
    arrays: list[Array] = []
    numbers: dict[int, int] = {}

    def number(array: Array, name: str = "") -> int:
        if id(array) not in numbers:
            numbers[id(array)] = len(arrays)
            stored = _TYPES.get(name, "f4" if array.dtype == np.float32 else "f8")
            arrays.append(np.ascontiguousarray(array, f"<{stored}"))
        return numbers[id(array)]

    def described(shapes: Shapes) -> _Shapes:
        own = {field.name: getattr(shapes, field.name) for field in fields(shapes)}
        sort: Any = type(shapes).__name__
        return _Shapes(
            sort=sort,
            arrays={
                name: number(value, name) for name, value in own.items() if isinstance(value, np.ndarray)
            },
            flags={name: value for name, value in own.items() if value is True},
        )

    frames = tuple(
        _Frame(
            **vars(frame)
            | {
                "shapes": tuple(map(described, frame.shapes)),
                "forces": frame.forces and described(frame.forces),
                "labels": [(text, np.asarray(point).tolist(), badge) for text, point, badge in frame.labels],
            }
        )
        for frame in recording.frames
    )
    contents = _Contents(
        scene=scene_to_data(recording.scene),
        frames=frames,
        times=number(recording.trace.times),
        signals={name: number(values) for name, values in recording.trace.signals.items()},
        arrays=tuple(_Stored.model_validate({"type": a.dtype.str[1:], "shape": a.shape}) for a in arrays),
    )
    text = json.dumps(files.versioned("recording", VERSION, contents.model_dump(mode="json")))
    if len(text) > MOST_BYTES["recording.json"] or sum(a.nbytes for a in arrays) > MOST_BYTES["arrays.bin"]:
        raise FileError(path, "cannot be written: the run is larger than a recording can hold.")
    with (
        files.replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("recording.json", text)
        with archive.open("arrays.bin", "w") as packed:
            for index, array in enumerate(arrays):
                packed.write(array.tobytes())
                if progress:
                    progress.report((index + 1) / len(arrays))


def read_recording(path: PathLike) -> Recording:
    """Everything is checked here, since the arrays go on to the graphics driver."""
    text = _unpacked(path, "recording.json").decode("utf-8", "replace")
    data = files.unversioned(files.parse_json(text, path), "recording", VERSION, path)
    contents = files.validated(_Contents, data, path)
    scene = scene_from_data(contents.scene, path)
    place = "arrays.bin"
    try:
        arrays = _arrays(_unpacked(path, place), contents.arrays)
        frames = []
        for index, stored in enumerate(contents.frames, 1):
            place = f"frame {index}"
            frames.append(_frame(stored, arrays))
        place = "frames"
        if any(after.time < before.time for before, after in pairwise(frames)):
            raise ValueError("their times fall")
        place = "signals"
        trace = Trace(arrays[contents.times], {name: arrays[n] for name, n in contents.signals.items()})
        if any(values.shape != (len(trace.times),) for values in (trace.times, *trace.signals.values())):
            raise ValueError("they differ in length")
        if not np.isfinite(trace.times).all() or (np.diff(trace.times) < 0).any():
            raise ValueError("their times must be finite and never fall")
    except IndexError:
        raise FileError(path, "names an array that is not there.", place) from None
    except ValueError as fault:
        raise FileError(path, f"{fault}.", place) from None
    return Recording(scene, tuple(frames), trace)


def _unpacked(path: PathLike, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            entry = archive.getinfo(name)
            if entry.file_size > MOST_BYTES[name]:
                raise FileError(
                    path, f"unpacks to more than the limit of {MOST_BYTES[name] // 2**20} MB.", name
                )
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FileError(path, "is packed in a way that recordings do not use.", name)
            with archive.open(entry) as packed:
                return packed.read(entry.file_size)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise FileError(path, "is not a voxelgait recording, or is damaged.") from None


def _arrays(packed: bytes, stored: tuple[_Stored, ...]) -> list[Array]:
    sizes = [math.prod(each.shape) * np.dtype(each.type).itemsize for each in stored]
    if sum(sizes) != len(packed):
        raise ValueError(f"holds {len(packed)} bytes, not the {sum(sizes)} that are described")
    arrays, start = [], 0
    for each, size in zip(stored, sizes, strict=True):
        arrays.append(
            np.frombuffer(packed, f"<{each.type}", math.prod(each.shape), start).reshape(each.shape)
        )
        start += size
    return arrays


def _frame(stored: _Frame, arrays: list[Array]) -> Frame:
    forces = _shapes(stored.forces, arrays) if stored.forces else None
    if not isinstance(forces, Lines | None) or not any(stored.up):
        raise ValueError("its forces must be lines, and it needs an upward direction")
    values = dict(stored)
    values.update(shapes=tuple(_shapes(each, arrays) for each in stored.shapes), forces=forces)
    values.update(labels=tuple(Label(*label) for label in stored.labels))
    return Frame(**values)


def _shapes(stored: _Shapes, arrays: list[Array]) -> Shapes:
    own = {name: arrays[number] for name, number in stored.arrays.items()}
    if not stored.flags.keys() <= {"rounded", "arrows", "marker", "inside"} or not own.keys() <= {
        "faces",
        *_TAILS,
    }:
        raise ValueError(f"{stored.sort} has an entry that is not known")
    try:
        shapes = _SORTS[stored.sort](**own | stored.flags)  # type: ignore[arg-type]
    except TypeError:
        raise ValueError(f"{stored.sort} has the wrong arrays: {', '.join(own)}") from None
    count = len(shapes.colours)
    for name, array in own.items():
        tails = [(3,), (4,)] if name == "faces" else [_TAILS[name]]
        fits = array.shape[1:] in tails and (len(array) == count or name == "vertices")
        if not fits or array.dtype.str[1:] not in _TYPES.get(name, "f4 f8"):
            raise ValueError(f"the {name} of its {stored.sort} have the wrong size or type")
    if (
        isinstance(shapes, Mesh)
        and count
        and not 0 <= shapes.faces.min() <= shapes.faces.max() < len(shapes.vertices)
    ):
        raise ValueError("a face names a vertex that is not there")
    return shapes
