"""Finding the part of a picture that is worth keeping."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.render import annotations
from voxelgait.render.look import WHOLE, Box, Shot
from voxelgait.render.offscreen import Offscreen

FAINTEST = 6  # of 255: the fringe of a shadow does not count
BACKING, MOST_BACKINGS = 1.15, 5  # of the camera, to make room for a legend


def trimmed(screen: Offscreen, shots: Sequence[Shot], size: tuple[int, int], ratio: float) -> list[Shot]:
    """Cropped alike, around all their bodies and shadows, with room for what is written beside them."""
    has_legend = any(shot.look.legend and shot.frame.legend for shot in shots)
    covered = _covered(screen, shots, size, ratio)
    is_close_up = covered[:, -1].any()  # which stays one
    for _ in range(MOST_BACKINGS if has_legend and not is_close_up else 0):
        if _around(covered, shots, ratio)[2] < 1:
            break
        shots = [replace(s, camera=replace(s.camera, distance=BACKING * s.camera.distance)) for s in shots]
        covered = _covered(screen, shots, size, ratio)
    crop = _around(covered, shots, ratio)
    return [replace(shot, look=replace(shot.look, crop=crop)) for shot in shots]


def _covered(screen: Offscreen, shots: Sequence[Shot], size: tuple[int, int], ratio: float) -> Array:
    covered = np.zeros(size[::-1], bool)
    for shot in shots:
        look = replace(shot.look, ground="transparent", scale=False, clock=False, legend=False, crop=WHOLE)
        bare = replace(shot, frame=replace(shot.frame, status=""), look=look, overlays=(), labels=())
        covered |= screen.draw(bare, size, ratio)[..., 3] > FAINTEST
    return covered


def _around(covered: Array, shots: Sequence[Shot], ratio: float) -> Box:
    if not covered.any():
        return WHOLE
    size = covered.shape[::-1]
    rows, columns = np.nonzero(covered)
    before, after, least = np.max([annotations.room_needed(shot, ratio) for shot in shots], axis=0)
    low = np.array([columns.min(), rows.min()]) - before
    high = np.array([columns.max(), rows.max()]) + 1 + after
    lacking = np.maximum(least - (high - low), 0) / 2
    left, top, right, bottom = (np.array([low - lacking, high + lacking]) / size).clip(0, 1).ravel().tolist()
    return left, top, right, bottom
