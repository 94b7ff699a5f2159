"""MagicaVoxel's .vox files. Each colour becomes a material, numbered by its place in the palette."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import arrays, files
from voxelgait.io.files import PathLike
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Source
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene

MAX_PARTS = 20_000  # chunks in the file, and nodes of its scene once instances are counted


class _Model(NamedTuple):
    size: Array
    voxels: Array  # (n, 4): x, y, z, colour


class _Node(NamedTuple):
    children: tuple[int, ...] = ()
    model: int | None = None
    rotation: Array = np.eye(3)
    shift: Array = np.zeros(3)
    layer: int = -1
    hidden: bool = False


class _Cursor:
    """Raises struct.error past the end."""

    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise struct.error
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def integers(self, count: int) -> tuple[int, ...]:
        return tuple(np.frombuffer(self.take(4 * count), "<i4").tolist())

    def integer(self) -> int:
        return self.integers(1)[0]

    def table(self) -> dict[bytes, bytes]:
        if (count := self.integer()) > 100:
            raise struct.error
        texts = [bytes(self.take(self.integer())) for _ in range(2 * count)]
        return dict(zip(texts[::2], texts[1::2], strict=True))


@dataclass
class _Contents:
    models: list[_Model] = field(default_factory=list)
    nodes: dict[int, _Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    colours: list[bytes] = field(default_factory=lambda: _default_colours())
    size: tuple[int, ...] = ()
    warnings: list[str] = field(default_factory=lambda: [arrays.NO_PHYSICS])

    def add(self, name: bytes, chunk: _Cursor) -> None:
        if name == b"SIZE":
            self.size = chunk.integers(3)
        elif name == b"XYZI":
            voxels = np.frombuffer(chunk.take(4 * chunk.integer()), np.uint8).reshape(-1, 4)
            if not self.size or min(self.size) < 1 or (voxels[:, :3].max(0, initial=0) >= self.size).any():
                raise ValueError("a voxel lies outside its model")
            self.models.append(_Model(np.array(self.size), voxels[voxels[:, 3] > 0]))
        elif name == b"RGBA":
            self.colours = [bytes(chunk.take(4)[:3]) for _ in range(255)]
        elif name in (b"nTRN", b"nGRP", b"nSHP", b"LAYR"):
            number, hidden = chunk.integer(), chunk.table().get(b"_hidden") == b"1"
            if name != b"LAYR":
                self.nodes[number] = _node(name, chunk)._replace(hidden=hidden)
            elif hidden:
                self.hidden_layers.add(number)

    def placed(self) -> Iterator[tuple[_Model, Array, Array]]:
        """Each visible model, with the rotation and shift of its middle."""
        if not self.nodes:
            if len(self.models) > 1:
                self.warnings.append(f"Only the first of {len(self.models)} animation frames was read.")
            yield from ((model, np.eye(3), np.zeros(3)) for model in self.models[:1])
            return
        waiting = [(0, np.eye(3), np.zeros(3))]
        for count, (number, rotation, shift) in enumerate(waiting):  # grows as it goes
            if (node := self.nodes.get(number)) is None or not 0 <= (node.model or 0) < len(self.models):
                raise ValueError("its scene refers to a part that is missing")
            if max(count, len(waiting)) + len(node.children) > MAX_PARTS:
                raise ValueError(f"its scene contains itself, or has more than {MAX_PARTS:,} parts")
            if node.hidden or node.layer in self.hidden_layers:
                self.warnings.append("Hidden objects were left out.")
                continue
            rotation, shift = rotation @ node.rotation, shift + rotation @ node.shift
            waiting += [(child, rotation, shift) for child in node.children]
            if node.model is not None:
                yield self.models[node.model], rotation, shift


def read_vox(path: PathLike) -> VoxelScene:
    data = memoryview(files.read_bytes(path))
    if data[:4] != b"VOX " or data[8:12] != b"MAIN":
        raise FileError(path, "is not a MagicaVoxel file.")
    try:
        contents = _contents(_Cursor(data[12:]))
        cells, numbers, grid = _assembled(list(contents.placed()))
    except struct.error:
        raise FileError(path, "is cut short or damaged.") from None
    except ValueError as error:
        raise FileError(path, f"{str(error).rstrip('.')}.") from None
    # Of the voxels in one cell, the last is the one that stays.
    rows = len(cells) - 1 - np.unique(np.ravel_multi_index(tuple(cells[::-1].T), grid), return_index=True)[1]
    if covered := len(cells) - len(rows):
        contents.warnings.append(f"Voxels overlap: {covered:,} lay under later ones, and were left out.")
    cells, numbers = cells[rows], numbers[rows]
    materials = {
        f"m{number}": Material(name=f"Colour {number}", colour="#" + contents.colours[number - 1].hex())
        for number in np.unique(numbers).tolist()
    }
    source = Source(format="MagicaVoxel", warnings=tuple(dict.fromkeys(contents.warnings)))
    return arrays.shape_scene(path, arrays.numbered(cells, numbers), grid, source, materials=materials)


def _contents(main: _Cursor) -> _Contents:
    own, within = main.integers(2)
    main.take(own)
    chunks, contents = _Cursor(main.take(within)), _Contents()
    for _ in range(MAX_PARTS):
        if not chunks.rest:
            return contents
        name, (own, within) = bytes(chunks.take(4)), chunks.integers(2)
        contents.add(name, _Cursor(chunks.take(own)))
        chunks.take(within)
    raise ValueError(f"has more than {MAX_PARTS:,} chunks")


def _node(name: bytes, chunk: _Cursor) -> _Node:
    if name == b"nGRP":
        return _Node(chunk.integers(chunk.integer()))
    if name == b"nSHP":
        return _Node(model=chunk.integers(2)[1])  # the first frame's
    child, _, layer, frames = chunk.integers(4)
    frame = chunk.table() if frames else {}
    try:
        code = int(frame.get(b"_r", b"4"))
        shift = np.array([int(part) for part in frame.get(b"_t", b"0 0 0").split()], np.int32).reshape(3)
    except (ValueError, OverflowError):
        raise struct.error from None
    # Two bits for the column of each of the first two rows' entry, then a bit for each row's sign.
    columns = [code & 3, code >> 2 & 3]
    columns.append(3 - sum(columns))
    if sorted(columns) != [0, 1, 2]:
        raise struct.error
    signs = [[-1 if code >> bit & 1 else 1] for bit in (4, 5, 6)]
    return _Node((child,), None, np.eye(3)[columns] * signs, shift, layer)


def _assembled(placed: list[tuple[_Model, Array, Array]]) -> tuple[Array, Array, list[int]]:
    """Cells, their colours and the grid, moved so that the grid starts at the origin."""
    if not placed:
        raise ValueError("holds no visible model")

    def moved(points: Array, model: _Model, rotation: Array, shift: Array) -> Array:
        return (points - model.size // 2) @ rotation.T + shift

    corners = np.concatenate([moved(np.outer([0, 1], part[0].size), *part) for part in placed])
    low, grid = corners.min(0), np.ptp(corners, axis=0).astype(int).tolist()
    count = sum(len(model.voxels) for model, _, _ in placed)
    if fault := arrays.count_fault(count) or arrays.grid_fault(grid, limit=2**48):
        raise ValueError(fault)
    cells = [(moved(part[0].voxels[:, :3] + 0.5, *part) - low).astype(np.int32) for part in placed]
    return np.concatenate(cells), np.concatenate([part[0].voxels[:, 3] for part in placed]), grid


def _default_colours() -> list[bytes]:
    """For a file with no palette: a colour cube without black, then ramps of red, green, blue and grey."""
    cube = [bytes(colour) for colour in product(range(255, -1, -51), repeat=3)][:-1]
    ramp = [level for level in range(238, 0, -17) if level % 51]
    hues = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))
    return cube + [bytes(level * part for part in hue) for hue in hues for level in ramp]
