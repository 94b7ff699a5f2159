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
from voxelgait.physics.voxel.engine.task_tables import control_shape
from voxelgait.physics.voxel.engine.topology import LARGE_BODY
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import Draw

_STEPS_BETWEEN_CHECKS = 2000
LEAST_FILL = 0.6  # emptier batches are slower than their robots one by one


def seeded(scene: VoxelScene, seed: int) -> tuple[VoxelScene, Draw | None]:
    """The scene as a seed varies it. Only a task makes use of one."""
    if not scene.task:
        return scene, None
    draw = scene.task.draw(seed, scene.get)
    return scene.replace(draw.changes), draw


def started(blueprints: Sequence[Blueprint], draws: Sequence[Draw | None], threads: int | None = 1) -> Engine:
    engine = Engine(blueprints, threads)
    for world, draw in enumerate(draws):
        if draw:
            engine.begin(world, draw)
    if engine.parts.referee:
        engine.judge()
    return engine


def fill_lanes(scenes: Sequence[VoxelScene], times: Sequence[Array]) -> list[dict[int, Blueprint]]:
    """Groups that are quicker together, by their indices. The other scenes should run alone."""
    shapes: dict[object, list[tuple[float, int, Blueprint]]] = {}
    for index, scene in enumerate(scenes if len(scenes) > 1 else ()):
        settles = scene.solver.relax or scene.solver.stop_when != "never"
        if len(scene.voxels) < LARGE_BODY and not settles:
            own = Blueprint(scene)
            work = -times[index].max(initial=0) / own.mechanics.step
            shapes.setdefault((own.shape, control_shape(scene)), []).append((work, index, own))
    groups = []
    for alike in shapes.values():
        alike.sort()  # a batch lasts as long as its longest run
        lanes = lane_count(alike[0][2].mechanics.dtype)
        for first in range(0, len(alike), lanes):
            group = alike[first : first + lanes]
            if sum(work for work, _, _ in group) < LEAST_FILL * lanes * group[0][0]:
                groups.append({index: blueprint for _, index, blueprint in group})
    return groups


def sample_lanes(
    engine: Engine, times: Sequence[Array], signals: Sequence[str], progress: Progress | None
) -> list[Trace]:
    """All worlds go to their first sample, then to their second, and so on."""
    longest = max(map(len, times))
    targets = np.array([np.pad(own, (0, longest - len(own))) for own in times]).T
    values = np.empty((longest, len(times), len(signals)))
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
