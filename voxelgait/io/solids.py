"""Between shapes and cells: which cells a closed surface holds, and which boxes make up a set of cells."""

from collections.abc import Iterator

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.world import Region

CROSSINGS_AT_ONCE = 1_000_000  # bounds the memory in use


def inside(triangles: Array, shape: tuple[int, ...]) -> Array:
    """For each cell of a grid, whether its centre is within a surface: (n, 3, 3) corners, in cells.

    Rays along the three axes vote, so a small hole or a stray face does no harm.
    """
    votes = np.zeros(shape, np.uint8)
    for order in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
        view = votes.transpose(order)
        view += _inside_along_z(triangles[:, :, order] - 0.5, view.shape)
    return votes >= 2


def chords(triangles: Array) -> tuple[Array, Array, Array]:
    """Where rays along z, at whole x and y from 0, run inside a surface.

    For each stretch: the triangle by which the ray enters, that by which it leaves, and its length.
    """
    shape = tuple(np.ceil(triangles.max((0, 1))).astype(int) + 1)
    owner, facing, x, y, z = map(np.concatenate, zip(*_all_crossings(triangles, shape), strict=True))
    ray = x * shape[1] + y
    order = np.lexsort((z, ray))
    order = order[np.bincount(ray, facing)[ray[order]] == 0]  # the others met a hole or a flipped face
    winding = np.cumsum(facing[order])
    entries, exits = order[winding == facing[order]], order[winding == 0]
    return owner[entries], owner[exits], z[exits] - z[entries]


def _all_crossings(triangles: Array, shape: tuple[int, ...]) -> Iterator[tuple[Array, ...]]:
    """In batches, where rays along z meet triangles: which, whether it faces up, and x, y and z."""
    sides = triangles[:, 1:] - triangles[:, :1]
    facing = np.sign(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]).astype(np.int8)
    triangles = np.take_along_axis(triangles, np.argsort(triangles[:, :, 1], 1)[:, :, None], 1)
    boxes = np.minimum(np.ptp(triangles[:, :, :2], axis=1) + 1, shape[:2]).prod(1)
    batch_starts = np.flatnonzero(np.diff(np.cumsum(boxes) // CROSSINGS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(triangles)), batch_starts):
        owner, x, y, z = _crossings(triangles[batch], shape)
        met = facing[batch[owner]] != 0
        yield tuple(values[met] for values in (batch[owner], facing[batch[owner]], x, y, z))


def _inside_along_z(triangles: Array, shape: tuple[int, ...]) -> Array:
    """Here cell centres lie on whole numbers."""
    changes = np.zeros((*shape[:2], shape[2] + 1), np.int8)
    for _, facing, x, y, z in _all_crossings(triangles, shape):
        np.add.at(changes, (x, y, np.ceil(z).clip(0, shape[2]).astype(int)), facing)
    winding = np.cumsum(changes, 2, dtype=np.int8)
    # The winding number lets solids overlap. A ray that ends with one met a flipped face: count instead.
    return np.where(winding[:, :, -1:] == 0, winding != 0, winding % 2 == 1)[:, :, :-1]


def _crossings(triangles: Array, shape: tuple[int, ...]) -> tuple[Array, Array, Array, Array]:
    """Scan conversion of triangles whose corners rise in y. A shared edge belongs to just one of them."""
    owner, y = _whole_numbers(triangles[:, 0, 1], triangles[:, 2, 1], shape[1])
    low, middle, high = triangles[owner].transpose(1, 0, 2)
    below = (y < middle[:, 1])[:, None]
    first = _between(low, high, 1, y)
    second = _between(np.where(below, low, middle), np.where(below, middle, high), 1, y)
    left, right = np.sort([first[:, 0], second[:, 0]], 0)
    row, x = _whole_numbers(left, right, shape[0])
    return owner[row], x, y[row], _between(first[row], second[row], 0, x)[:, 2]


def _whole_numbers(low: Array, high: Array, limit: int) -> tuple[Array, Array]:
    """Every whole number in each range [low, high) and below the limit, with the index of its range."""
    first, last = (np.ceil(end).clip(0, limit).astype(int) for end in (low, high))
    counts = last - first
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts - first)[index]


def _between(start: Array, end: Array, axis: int, value: Array) -> Array:
    return start + (end - start) * ((value - start[:, axis]) / (end[:, axis] - start[:, axis]))[:, None]


def boxes_covering(cells: Array) -> Array:
    """(n, 6) boxes, as lowest cell and one past the highest, that together are exactly these cells."""
    boxes = np.hstack([cells, cells + 1])
    for axis in range(3 if len(boxes) else 0):
        across = [column for column in range(6) if column % 3 != axis]
        boxes = boxes[np.lexsort(boxes[:, [axis, *across]].T)]
        joins = (boxes[1:, across] == boxes[:-1, across]).all(1) & (boxes[1:, axis] == boxes[:-1, axis + 3])
        ends = boxes[np.append(~joins, True), axis + 3]
        boxes = boxes[np.append(True, ~joins)]
        boxes[:, axis + 3] = ends
    return boxes


def as_boxes(region: Region, boxes: Array) -> list[Region]:
    """Box regions that do what one region would do to all their voxels. The boxes must be full."""
    counts = (boxes[:, 3:] - boxes[:, :3]).prod(1)
    parts = []
    for box, share in zip(boxes.tolist(), counts / counts.sum(), strict=True):
        loads = {name: [share * part for part in getattr(region, name)] for name in ("force", "torque")}
        parts.append(Region(**(dict(region) | loads | {"shape": "box", "low": box[:3], "high": box[3:]})))
    return parts
