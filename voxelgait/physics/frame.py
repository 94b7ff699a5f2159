"""A Frame is an immutable picture of a scene. Whoever draws it needs to know no physics."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelgait.physics.model import ZERO, Vector, rgba

Array = NDArray[Any]
NOT_PICKABLE = -1


@dataclass(frozen=True, kw_only=True, eq=False)
class Shapes:
    """n shapes of one sort. Lengths are in metres.

    An array is never changed once it is in a frame, and frames share the arrays that stay the
    same, so a renderer may skip whatever it has seen before.
    """

    colours: Array  # (n, 4) uint8; alpha under 255 is see-through
    ids: Array | None = None  # (n,) int32 pick ids, stable from frame to frame; None lets clicks through
    values: Array | None = None  # (n,) of the frame's field; None or NaN keeps the shape's own colour
    marker: bool = False  # a sign, such as a probe's pin or a load's arrow, and no part of the world
    inside: bool = False  # drawn only when the body is cut or see-through, as the air in a cavity is


@dataclass(frozen=True, kw_only=True, eq=False)
class Mesh(Shapes):
    """Faces over shared vertices, anticlockwise from outside. Quadrilaterals are drawn with their edges."""

    vertices: Array  # (v, 3)
    faces: Array  # (n, 3) or (n, 4) int32


@dataclass(frozen=True, kw_only=True, eq=False)
class Spheres(Shapes):
    centres: Array  # (n, 3)
    radii: Array  # (n,)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cylinders(Shapes):
    starts: Array  # (n, 3)
    ends: Array  # (n, 3)
    radii: Array  # (n,)
    rounded: bool = False  # capsules


@dataclass(frozen=True, kw_only=True, eq=False)
class Boxes(Shapes):
    centres: Array  # (n, 3)
    sizes: Array  # (n, 3) whole edges
    rotations: Array | None = None  # (n, 3, 3), columns are the box's axes


@dataclass(frozen=True, kw_only=True, eq=False)
class Lines(Shapes):
    starts: Array  # (n, 3)
    ends: Array  # (n, 3)
    arrows: bool = False  # with a head at the end


class Label(NamedTuple):
    """A few words beside a point of the world."""

    text: str
    point: ArrayLike
    badge: int | None = None  # set, it is a disc on the point, in the colour of this category


@dataclass(frozen=True)
class Legend:
    """Names the scalar field that the shapes' values hold."""

    name: str
    unit: str = ""
    limits: tuple[float, float] | None = None  # None follows the values
    categories: tuple[str, ...] = ()  # if given, the values index these


@dataclass(frozen=True, eq=False)
class Frame:
    shapes: tuple[Shapes, ...] = ()
    time: float = 0.0
    focus: Vector = ZERO  # what a following camera looks at
    floor: bool = True  # the plane z = 0
    up: Vector = field(default=Vector(0, 0, 1))  # against gravity; leans on a slope
    spacing: float = 0.1  # a natural length, for the floor's grid
    legend: Legend | None = None
    forces: Lines | None = None  # arrows, drawn on request
    status: str = ""  # such as the state of a controller
    timed: bool = True  # if not, `time` only numbers the frames, as in a sweep of static states
    labels: tuple[Label, ...] = ()  # they are markers too

    def with_shapes(self, *more: Shapes) -> "Frame":
        return replace(self, shapes=(*self.shapes, *more))

    def without_markers(self) -> "Frame":
        return replace(self, shapes=tuple(shapes for shapes in self.shapes if not shapes.marker), labels=())

    def bounds(self) -> tuple[Array, Array]:
        """The lowest and highest corner of a box around all shapes."""
        points = [p for shapes in self.shapes for p in _extremes(shapes) if len(p)]
        if not points:
            return np.zeros(3), np.full(3, 3 * self.spacing)
        return np.min([p.min(0) for p in points], 0), np.max([p.max(0) for p in points], 0)


@dataclass(frozen=True)
class Part:
    """The thing behind a pick id."""

    label: str
    path: str = ""  # of its settings in the scene
    signals: tuple[str, ...] = ()  # its own, the most telling first
    actions: tuple[str, ...] = ()  # what can be done to it in a run, such as "kill"


def colours_of(*colours: str) -> Array:
    """(n, 4) from #rrggbb or #rrggbbaa."""
    return np.array([rgba(colour) for colour in colours], np.uint8).reshape(-1, 4)


def rim_of(faces: Array) -> Array:
    """(n, 2) vertices of the edges that belong to only one of these faces."""
    ends = np.sort(np.stack([faces, np.roll(faces, -1, 1)], 2).reshape(-1, 2)).astype(np.int64)
    _, first, counts = np.unique(ends @ (2**32, 1), return_index=True, return_counts=True)
    return ends[first[counts == 1]]


def _extremes(shapes: Shapes) -> Iterator[Array]:
    match shapes:
        case Mesh():
            yield shapes.vertices
        case Lines():
            yield from (shapes.starts, shapes.ends)
        case Spheres():
            yield from (shapes.centres + sign * shapes.radii[:, None] for sign in (-1, 1))
        case Cylinders():
            for end in (shapes.starts, shapes.ends):
                yield from (end + sign * shapes.radii[:, None] for sign in (-1, 1))
        case Boxes():
            half = shapes.sizes / 2
            if shapes.rotations is not None:
                half = np.einsum("nij,nj->ni", np.abs(shapes.rotations), half)
            yield from (shapes.centres - half, shapes.centres + half)
