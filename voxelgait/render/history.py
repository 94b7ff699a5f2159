"""What a view remembers from frame to frame: the trail, the colour scale, and how far it has followed."""

import bisect
from dataclasses import replace
from functools import lru_cache

import numpy as np

from voxelgait.physics.frame import Array, Frame, Lines, Mesh
from voxelgait.physics.model import rgba
from voxelgait.render.camera import HALF_HEIGHT, Camera, Size, box_corners
from voxelgait.render.colours import Limits, value_limits
from voxelgait.render.look import Look, Shot

TRAIL_COLOUR, TRAIL_POINTS = "#ff6b35", 1500
# The robot may stray this part of half the picture's height, so the camera does not rock with each step.
SLACK = 0.15
# The camera backs away once a body has grown to this many times its first size.
ROOM_TO_GROW = 1.3
ROOM_TO_BUILD = 7  # cells around a fitted body


class History:
    def __init__(self, frame: Frame | None = None) -> None:
        self._frame = frame or Frame()
        self._limits: Limits | None = None
        self._trail: list[tuple[float, ...]] = []  # time, x, y, z
        self._trail_lines: Lines | None = None
        self._home = self._frame
        self._followed, self._backed_away = np.zeros(3), 1.0
        self.add(self._frame)

    def add(self, frame: Frame) -> None:
        before, self._frame = self._frame, frame
        limits = value_limits([frame]) if frame.legend else None
        # Within a run the scale only widens, so that a colour keeps its meaning.
        if limits and self._limits and frame.legend == before.legend and frame.time >= before.time > 0:
            limits = min(limits[0], self._limits[0]), max(limits[1], self._limits[1])
        self._limits = limits
        del self._trail[bisect.bisect_left(self._trail, (frame.time,)) :]
        if len(self._trail) >= TRAIL_POINTS:
            del self._trail[1::2]
        self._trail.append((frame.time, *frame.focus))
        self._trail_lines = None
        if not frame.time:
            self._home = frame

    def shot(self, camera: Camera, look: Look) -> Shot:
        on_top = (self._lines(),) if look.trail and len(self._trail) > 1 else ()
        is_edge_on = self._frame.floor and camera.orthographic and abs(camera.axes[2, 2]) < 0.01
        overlays = (_floor_line(camera, look),) if is_edge_on else ()
        return Shot(
            frame=self._frame, camera=camera, look=look, limits=self._limits, overlays=overlays, on_top=on_top
        )

    def rewound(self, camera: Camera) -> Camera:
        """Where a camera that has been following was at time 0."""
        return camera.moved(-self._followed).zoomed(self._backed_away)

    def framing(self, camera: Camera, size: Size) -> Camera:
        """Fitted to the present frame."""
        if self._frame.time:
            self._followed = np.subtract(self._frame.focus, self._home.focus)
            self._backed_away = max(self._growth(), 1)
        low, high = roomy_bounds(self._frame)
        margin = 1.2 + min(ROOM_TO_BUILD * self._frame.spacing / (high - low).max(), 0.75)
        return camera.framing(low, high, size, margin)

    def following(self, camera: Camera, size: Size | None = None) -> Camera:
        """Moved along with the robot; at time 0, back where it began.

        With the picture's size, the whole body is kept in it. A user's close-up gives none.
        """
        shift, backed_away = -self._followed, 1.0
        if self._frame.time:
            lag = np.subtract(self._frame.focus, self._home.focus) - self._followed
            # No further than the scene has spread: a platform among its cables needs no following.
            low, high = np.subtract(_moving_bounds(self._frame), _moving_bounds(self._home)) - self._followed
            lag = lag.clip(np.minimum(low, 0), np.maximum(high, 0))
            slack = SLACK * HALF_HEIGHT * camera.distance
            shift = lag * (1 - slack / max(float(np.linalg.norm(lag)), slack))
            backed_away = max(self._backed_away, self._growth())
        moved = camera.moved(shift).zoomed(self._backed_away / backed_away)
        if size and self._frame.time:
            moved = moved.holding(*self._body(), size)
        self._followed = self._followed + np.subtract(moved.target, camera.target)
        self._backed_away *= moved.distance / camera.distance
        return moved

    def is_in_view(self, camera: Camera, size: Size) -> bool:
        seen = camera.project(box_corners(*self._body()), size)
        return bool(((seen >= 0) & (seen <= size)).all())

    def _body(self) -> tuple[Array, Array]:
        """The bounds of the first shapes, which are the body: an obstacle may be left behind."""
        return replace(self._frame, shapes=self._frame.shapes[:1]).bounds()

    def _growth(self) -> float:
        now, first = self._body(), roomy_bounds(self._home)
        return float(np.linalg.norm(np.subtract(*now)) / np.linalg.norm(np.subtract(*first)) / ROOM_TO_GROW)

    def _lines(self) -> Lines:
        if self._trail_lines is None:
            points = np.array(self._trail)[:, 1:]
            colours = np.tile(np.array(rgba(TRAIL_COLOUR), np.uint8), (len(points) - 1, 1))
            self._trail_lines = Lines(starts=points[:-1], ends=points[1:], colours=colours)
        return self._trail_lines


def _floor_line(camera: Camera, look: Look) -> Lines:
    """Seen from the side, the floor itself has no area to draw."""
    middle, reach = np.array([camera.target]) * (1, 1, 0), 3 * camera.distance * camera.axes[0] * (1, 1, 0)
    return Lines(
        starts=middle - reach, ends=middle + reach, colours=np.array([rgba(look.theme.grid)], np.uint8)
    )


def _moving_bounds(frame: Frame) -> tuple[Array, Array]:
    """Without the terrain or the obstacles around a body, which would hide that it travels."""
    is_body = frame.shapes and isinstance(frame.shapes[0], Mesh)
    return Frame(frame.shapes[:1]).bounds() if is_body else roomy_bounds(frame)


@lru_cache(maxsize=2)  # the first frame and the present one
def roomy_bounds(frame: Frame) -> tuple[Array, Array]:
    """What to keep in view: a body but not its small markers, with room to build around a few cells."""
    shapes = frame.shapes
    if len(shapes) > 1 and isinstance(shapes[0], Mesh):
        extents = [np.ptp(Frame((each,)).bounds(), axis=0).max() for each in shapes]
        shapes = tuple(each for each, extent in zip(shapes, extents, strict=True) if extent >= extents[0] / 6)
    low, high = replace(frame, shapes=shapes).bounds()
    if (high - low).max() < 3 * frame.spacing or not any(len(each.colours) for each in shapes):
        margin = np.array([4, 4, 0]) * frame.spacing
        return low - margin, high + margin
    return low, high
