"""Lines around what is selected, for where a tint would falsify the colours of a field."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from voxelgait.physics.frame import Array, Frame, Lines, Mesh, Shapes, colours_of, rim_of
from voxelgait.render.camera import box_corners

BOX_EDGES = np.array([(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit])
MOST_FACES = 2000  # that each get their own edges; more get only their rim


def outlines(shown: Iterable[Shapes], highlight: Array, colour: str) -> Iterator[Lines]:
    for shapes in shown if len(highlight) else ():
        if (
            shapes.values is None
            or shapes.ids is None
            or not (chosen := np.isin(shapes.ids, highlight)).any()
        ):
            continue
        if isinstance(shapes, Mesh):
            faces = shapes.faces[chosen]
            edges = np.stack([faces, np.roll(faces, -1, 1)], 2).reshape(-1, 2)
            ends = shapes.vertices[edges if len(faces) <= MOST_FACES else rim_of(faces)]
            yield _lines(ends, colour)
        else:
            own: dict[str, Any] = {k: v[chosen] for k, v in vars(shapes).items() if isinstance(v, np.ndarray)}
            part = replace(shapes, **own)
            yield box_outline(*Frame((part,)).bounds(), colour)


def box_outline(low: Array, high: Array, colour: str) -> Lines:
    return _lines(box_corners(low, high)[BOX_EDGES], colour)


def _lines(ends: Array, colour: str) -> Lines:
    return Lines(starts=ends[:, 0], ends=ends[:, 1], colours=np.repeat(colours_of(colour), len(ends), 0))
