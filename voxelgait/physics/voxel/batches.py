"""Running variants of one robot side by side, one in each SIMD lane."""

from collections.abc import Sequence

import numpy as np

from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.diagnosis import explain_fault
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.engine import Engine
from voxelgait.physics.voxel.engine.lanes import lane_count
from voxelgait.physics.voxel.engine.topology import LARGE_BODY
from voxelgait.physics.voxel.scene import VoxelScene

_STEPS_BETWEEN_CHECKS = 2000
_LEAST_FILL = 0.6  # emptier batches are slower than their robots one by one


def fill_lanes(scenes: Sequence[VoxelScene], times: Sequence[Array]) -> list[dict[int, Blueprint]]:
    """Groups that are quicker together, by their indices. The other scenes should run alone."""
    shapes: dict[object, list[tuple[float, int, Blueprint]]] = {}
    for index, scene in enumerate(scenes if len(scenes) > 1 else ()):
        settles = scene.solver.relax or scene.solver.stop_when != "never"
        if len(scene.voxels) < LARGE_BODY and not settles:
            own = Blueprint(scene)
            shapes.setdefault(own.shape, []).append(
                (-times[index].max(initial=0) / own.mechanics.step, index, own)
            )
    groups = []
    for alike in shapes.values():
        alike.sort()  # a batch lasts as long as its longest run
        lanes = lane_count(alike[0][2].mechanics.dtype)
        for first in range(0, len(alike), lanes):
            group = alike[first : first + lanes]
            if sum(work for work, _, _ in group) < _LEAST_FILL * lanes * group[0][0]:
                groups.append({index: blueprint for _, index, blueprint in group})
    return groups


def sample_lanes(
    blueprints: Sequence[Blueprint], times: Sequence[Array], signals: Sequence[str], progress: Progress | None
) -> list[Trace]:
    """All worlds go to their first sample, then to their second, and so on."""
    engine, longest = Engine(blueprints), max(map(len, times))
    targets = np.array([np.pad(own, (0, longest - len(own))) for own in times]).T
    values = np.empty((longest, len(blueprints), len(signals)))
    for sample, until in zip(values, targets, strict=True):
        limit = None
        while limit is None or (engine.clocks["steps"] == limit).any():
            if progress:
                progress.check()
            limit = int(engine.clocks["steps"].max()) + _STEPS_BETWEEN_CHECKS
            engine.advance(until, limit)
        sample[:] = np.where(engine.clocks["fault"][:, None], np.nan, engine.read(signals))
    errors = [
        explain_fault(engine, world) if fault else "" for world, fault in enumerate(engine.clocks["fault"])
    ]
    return [
        Trace(own, dict(zip(signals, values[: len(own), world].T, strict=True)), errors[world])
        for world, own in enumerate(times)
    ]
