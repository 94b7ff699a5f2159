"""The choices of how to draw a frame, and what to draw besides it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from voxelgait.physics.frame import Array, Frame, Label, Shapes
from voxelgait.render.camera import Camera

Ground = Literal["floor", "white", "transparent"]
Box = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of a picture
WHOLE: Box = 0.0, 0.0, 1.0, 1.0


class Theme(NamedTuple):
    sky: str
    floor: str
    grid: str
    ink: str
    highlight: str
    shadow: float  # how much it darkens the floor


LIGHT = Theme("#f4f6f9", "#e3e7ed", "#aab3c0", "#2b3340", "#2f7bff", 0.36)
DARK = Theme("#1b1e24", "#30353f", "#596273", "#d5dae3", "#4d9bff", 0.55)


class Section(NamedTuple):
    """Hides what lies beyond a plane across one axis."""

    axis: int
    position: float  # in metres
    hides_above: bool = True


@dataclass(frozen=True)
class Look:
    dark: bool = False
    smooth: bool = False  # round off meshes of quadrilaterals, in place of drawing their edges
    see_through: bool = False  # the body's skin, so that its cavities show
    forces: bool = False  # the frame's force arrows
    trail: bool = False  # the path of the frame's focus
    scale: bool = True  # a scale bar and the axes
    clock: bool = False  # the frame's time
    section: Section | None = None
    markers: bool = True  # the shapes that are only signs
    legend: bool = True  # of the frame's field
    ground: Ground = "floor"  # the other two keep nothing of the floor but the shadow on it
    crop: Box = WHOLE  # what an exported picture keeps; legend, scale and time move inside it

    @property
    def theme(self) -> Theme:
        if self.ground == "white":
            return LIGHT._replace(sky="#ffffff")
        theme = DARK if self.dark else LIGHT
        return theme._replace(sky="#00000000") if self.ground == "transparent" else theme

    def kept(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """The crop in pixels."""
        left, top, right, bottom = (
            round(part * side) for part, side in zip(self.crop, size * 2, strict=True)
        )
        return left, top, right, bottom


@dataclass(frozen=True, kw_only=True, eq=False)
class Shot:
    """All that goes into one picture."""

    frame: Frame
    camera: Camera
    look: Look = Look()
    limits: tuple[float, float] | None = None  # of the colour scale; None takes them from the frame
    overlays: tuple[Shapes, ...] = ()  # among the frame's shapes, but never cut and without a shadow
    on_top: tuple[Shapes, ...] = ()  # in front of everything
    labels: tuple[Label, ...] = ()
    highlight: Array = field(default_factory=lambda: np.empty(0, int))  # pick ids
