"""The parameters that a search varies. Optimisers see them as a point in the unit cube."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import SceneError
from voxelgait.physics import paths
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Bounds, Scene

MOST_PARAMETERS = 5000


class Space:
    """Parameter paths with bounds. A phase searched over a whole cycle wraps; all else reflects."""

    def __init__(self, scene: Scene, bounds: Mapping[str, Bounds | None] | None = None) -> None:
        """By default scene.search_space(). A path may hold *; bounds of None are the usual ones."""
        self.bounds = _resolved(scene, bounds) if bounds else scene.search_space()
        if not self.bounds:
            raise SceneError(
                f"'{scene.name}' has no gait or controller to search. "
                "Add channels, or name parameters with --search PATH=LOW:HIGH."
            )
        if len(self.bounds) > MOST_PARAMETERS:
            raise SceneError(f"A search can vary {MOST_PARAMETERS:,} parameters, not {len(self.bounds):,}.")
        self._declared = [paths.describe(scene, path) for path in self.bounds]
        for declared in self._declared:
            _check(declared, *self.bounds[declared.path])
        self._low, high = np.array(list(self.bounds.values()), float).T
        self._span = high - self._low
        self.wraps = np.array([declared.wraps for declared in self._declared]) & (self._span == 1)

    def __len__(self) -> int:
        return len(self.bounds)

    def fold(self, points: ArrayLike) -> Array:
        """Any point, or rows of points, brought into the unit cube."""
        given = np.asarray(points, float)
        return np.where(self.wraps, given % 1, 1 - np.abs(given % 2 - 1))

    def offset(self, start: Array, end: Array) -> Array:
        """From one point to another, the short way round."""
        return np.where(self.wraps, (end - start + 0.5) % 1 - 0.5, end - start)

    def values(self, point: ArrayLike) -> dict[str, Any]:
        """The overrides that a point stands for."""
        numbers = (self._low + self._span * self.fold(point)).tolist()
        return {
            declared.path: min(max(round(number), int(np.ceil(low))), int(high))
            if _is_whole(declared)
            else min(max(float(f"{number:.5g}"), low), high)  # short enough to read in a scene file
            for declared, number, (low, high) in zip(
                self._declared, numbers, self.bounds.values(), strict=True
            )
        }

    def point(self, scene: Scene) -> Array:
        """Where a scene lies, or the nearest point within bounds. An unset value is taken as the middle."""
        given = np.array([scene.get(path) for path in self.bounds], float)
        unit = np.nan_to_num((given - self._low) / self._span, nan=0.5)
        return np.where(self.wraps, unit % 1, unit.clip(0, 1))


def playable_space(scene: Scene, search: Mapping[str, Bounds | None] | None = None) -> Space:
    """A space within what the scene's hardware can play."""
    return Space(scene, scene.playable_bounds(Space(scene, search).bounds))


def phases(scene: Scene) -> list[str]:
    """Those of the usual parameters that go round."""
    return [path for path in scene.search_space() if paths.describe(scene, path).wraps]


def parse_search(words: Iterable[str]) -> dict[str, Bounds | None]:
    """From words of the form PATH or PATH=LOW:HIGH."""
    search: dict[str, Bounds | None] = {}
    for word in words:
        path, equals, bounds = word.partition("=")
        try:
            low, high = map(float, bounds.split(":")) if equals else (0, 0)
        except ValueError:
            raise SceneError(f"Write PATH or PATH=LOW:HIGH, in SI units, not '{word}'.") from None
        search[path.strip()] = (low, high) if equals else None
    return search


def _resolved(scene: Scene, wanted: Mapping[str, Bounds | None]) -> dict[str, Bounds]:
    usual, resolved = scene.search_space(), {}
    for pattern, bounds in wanted.items():
        matches = [pattern]
        if "*" in pattern:
            known = usual | scene.parameters() if bounds else usual
            matches = [path for path in known if fnmatchcase(path, pattern)]
            if not matches:
                raise SceneError(f"No parameter{'' if bounds else ' with usual bounds'} matches '{pattern}'.")
        for path in matches:
            scene.get(path)
            if not (found := bounds or usual.get(path)):
                raise SceneError(f"{path} has no usual bounds. Give them as {path}=LOW:HIGH.")
            resolved[path] = found
    return resolved


def _is_whole(declared: paths.Parameter) -> bool:
    return declared.annotation in (int, int | None)


def _check(declared: paths.Parameter, low: float, high: float) -> None:
    unset_number = declared.value is None and {float, int} & set(get_args(declared.annotation))
    if type(declared.value) not in (int, float) and not unset_number:
        raise SceneError(f"{declared.path} is not a number, so it cannot be searched.")
    if not (low < high and np.isfinite(high - low)):
        raise SceneError(f"{declared.path}: the bounds must be finite and rise, not {low:g}:{high:g}.")
    if declared.low is not None and low < declared.low:
        raise SceneError(f"{declared.path} cannot go below {declared.low:g}, but the bound is {low:g}.")
    if declared.high is not None and high > declared.high:
        raise SceneError(f"{declared.path} cannot go above {declared.high:g}, but the bound is {high:g}.")
