"""What can follow timed points, and what those points mean between one and the next."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from voxelgait.app.widgets.form import entry_title
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.markers import HELD, LOADED
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import Region
from voxelgait.render.colours import category_colour

Point = tuple[float, float | None]  # a time and a level
Points = tuple[Point, ...]
HEADROOM = 1.25  # so that a sine's highest point can be dragged higher


@dataclass(frozen=True)
class Track:
    path: str  # of the channel or region
    owner: Channel | Region
    colour: str
    period: float

    @property
    def title(self) -> str:
        return entry_title(self.path.rpartition(".")[2], self.owner)

    @property
    def points(self) -> Points:
        return self.owner.timeline

    @property
    def is_valve(self) -> bool:
        return self.owner.shape == "valve"

    def limits(self) -> tuple[float, float]:
        """The levels at the bottom and the top of its row."""
        levels = [level for _, level in self.points if level is not None]
        if self.is_valve:
            return 0.0, 1.0
        if isinstance(self.owner, Region):
            return min([0.0, *levels]), max([1.0, *levels])
        reach = HEADROOM * max([abs(self.owner.offset) + abs(self.owner.amplitude), *map(abs, levels)]) or 0.2
        return -reach, reach

    def snapped(self, level: float, fine: bool) -> float:
        """The nearest round level within its row. A valve is open or shut."""
        low, high = self.limits()
        step = 1 if self.is_valve else 10.0 ** np.floor(np.log10((high - low) / (200 if fine else 20)))
        step *= 5 if (high - low) / step > (800 if fine else 80) else 1
        return (
            round(float(np.clip(round(level / step), np.ceil(low / step), high / step // 1) * step), 12) + 0.0
        )

    def added(self, point: Point) -> tuple[Points, int]:
        """Its points with one more, and the place of that one."""
        index = bisect_right([time for time, _ in self.points], point[0])
        return (*self.points[:index], point, *self.points[index:]), index

    def moved(self, index: int, point: Point) -> Points:
        """A point stops at its neighbours' times, where it makes a jump."""
        before, after = self.points[:index], self.points[index + 1 :]
        time = min(max(point[0], before[-1][0] if before else 0.0), after[0][0] if after else np.inf)
        return (*before, (time, point[1]), *after)

    def levels(self, times: Array) -> tuple[Array, Array]:
        """What it is told at these times, and whether the points decide that rather than the wave or ramp."""
        if isinstance(self.owner, Region):
            return np.interp(times, *np.transpose(self.owner.shares())), np.full(
                len(times), bool(self.points)
            )
        starts, values = np.array([(-1, None), *self.points], float).T
        told = values[np.searchsorted(starts, times, "right") - 1]
        if self.is_valve:
            told = np.where(np.isnan(told), np.nan, told > 0.5)
        else:  # a level is held up to a point that hands the channel back
            sloped = np.interp(times, starts, values)
            told = np.where(np.isnan(sloped), told, sloped)
        return np.where(np.isnan(told), self.owner.level(times / self.period), told), ~np.isnan(told)


def tracks_of(scene: Scene) -> list[Track]:
    """A voxel scene's channels, and its regions that load or move something."""
    if not isinstance(scene, VoxelScene):
        return []
    tracks = [
        Track(f"gait.channels.{key}", channel, category_colour(index), scene.gait.period)
        for index, (key, channel) in enumerate(scene.gait.channels.items())
    ]
    for key, region in scene.regions.items():
        if region.timeline or any((*region.force, *region.torque, *region.displacement, *region.rotation)):
            colour = HELD if any(region.fixed.flags()) else LOADED
            tracks.append(Track(f"regions.{key}", region, colour, scene.gait.period))
    return tracks
