"""How far can six cubes go? Every arrangement that `arrange` may try gets its own gait search.

Each round goes on with the best arrangements, and the row. It takes over one CPU-hour.

python -m benchmarks.census
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks.magnets import CUBES, finer_travel
from voxelgait import Scene
from voxelgait.jobs import Progress, usable_cores
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.search import BATCH, ArrangementSearch
from voxelgait.optimize.presets import PRESETS
from voxelgait.optimize.workers import Workers
from voxelgait.physics.voxel.voxels import DIRECTIONS

ROUNDS = ((None, 3), (24, 12), (4, 64))  # how many arrangements, and the batches that each has had by then
SETTINGS = PRESETS["arrange"].settings({"cubes": CUBES, "population": BATCH})
ROW = shapes.name_of(shapes.row(CUBES), shapes.TURNS_AND_MIRRORS)


class Entry(NamedTuple):
    places: str
    state: dict[str, Any]
    batches: int = 0
    travel: float = 0.0
    robot: Scene | None = None


class OneArrangement(ArrangementSearch):
    def _chosen(self, rng: np.random.Generator) -> list[str]:
        return list(self._niches)


def arrangements() -> list[str]:
    """One of each set that a turn or a mirror makes the same."""
    names = {shapes.written(shapes.row(1))}
    for _ in range(CUBES - 1):
        names = {
            shapes.name_of(np.vstack([places, site]), shapes.TURNS_AND_MIRRORS)
            for places in map(shapes.read, names)
            for site in (places[:, None] + DIRECTIONS).reshape(-1, 3)
            if (site != places).any(1).all()
        }
    low = (name for name in names if shapes.read(name)[:, 2].max() < SETTINGS.layers)
    return sorted(name for name in low if shapes.stands(shapes.read(name)))


def untried(name: str) -> Entry:
    return Entry(name, {"niches": {name: Niche(places=name).model_dump()}})


def improved(batches: int, entry: Entry) -> Entry:
    search = OneArrangement(PRESETS["arrange"].stage(None, SETTINGS), SETTINGS)
    search.restore(entry.state)
    with Workers(1) as workers:
        for generation in range(entry.batches + 1, batches + 1):
            search.step(generation, workers, Progress())
    found = [(best.rank, search.scene_of(best.genome)) for best in search.front()]
    return Entry(entry.places, search.state(), batches, *(found[0] if found else ()))


def main() -> None:
    entries = [untried(name) for name in arrangements()]
    with ProcessPoolExecutor(usable_cores()) as pool:
        for count, batches in ROUNDS:
            kept = entries[:count] + [own for own in entries[count or len(entries) :] if own.places == ROW]
            entries = sorted(pool.map(partial(improved, batches), kept), key=lambda own: -own.travel)
            print(f"\n{len(entries)} arrangements, {batches * BATCH} gaits each, in mm a cycle")
            for own in entries[:24]:
                print(f"{1e3 * own.travel:5.1f}  {own.places}", flush=True)
    print("\nAt twice the resolution")
    for own in entries:
        if own.robot:
            print(f"{1e3 * finer_travel(own.robot, SETTINGS):5.1f}  {own.places}")


if __name__ == "__main__":
    main()
