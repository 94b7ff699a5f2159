"""The same body in finer or coarser voxels."""

import math
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Cell
from voxelgait.physics.voxel.editing.figures import MOST_CELLS
from voxelgait.physics.voxel.editing.strokes import with_voxels
from voxelgait.physics.voxel.hollows import hollows_of
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.signal_names import CORNER_SIGNAL, VOXEL_SIGNAL
from voxelgait.physics.voxel.surface import CORNERS
from voxelgait.physics.voxel.voxels import DIRECTIONS, LABELS, Voxels
from voxelgait.physics.voxel.world import FACES


def resample(scene: VoxelScene, factor: float) -> VoxelScene:
    """With `factor` times as many voxels along each axis. Bodies, regions and scenery keep their size."""
    old = scene.voxels
    if not 0.01 <= factor <= 100:
        raise SceneError(f"The factor must be from 0.01 to 100, not {factor:g}.")
    if (count := len(old) * factor**3) > MOST_CELLS:
        raise SceneError(f"That would make about {count:,.0f} voxels; the limit is {MOST_CELLS:,}.")
    cells, rows = _finer(old, factor) if factor >= 1 else _coarser(old, factor)
    if not len(cells):
        raise SceneError("No voxel would be left: the body is too thin for voxels that large.")
    columns: dict[str, Any] = {name: getattr(old, name).take(rows) for name in LABELS}
    voxels = Voxels(cells, **columns, **{name: values[rows] for name, values in old.layers.items()})
    if lost := set(old.body.keys) - set(voxels.body.keys):
        what = f"the body '{min(lost)}'" if min(lost) else "the robot"
        raise SceneError(f"Nothing would be left of {what}: it is too thin for voxels that large.")
    return regridded(scene, voxels, factor)


def regridded(scene: VoxelScene, voxels: Voxels, factor: float) -> VoxelScene:
    """With these voxels, on a grid `factor` times as fine. All that is placed by cell stays where it was."""
    cells = voxels.cells
    changes: dict[str, Any] = {
        "voxel_size": scene.voxel_size / factor,
        "grid": [math.ceil(side * factor - 1e-9) for side in scene.grid],
    }
    for key, region in scene.regions.items():
        low, high = np.sort([region.low, region.high], 0) * factor
        if factor < 1:  # outwards, or a clamp one voxel thick would hold nothing
            low, high = np.floor(low + 1e-9), np.ceil(high - 1e-9)
        if region.mass and not region.model_copy(update={"low": low, "high": high}).contains(cells).any():
            raise SceneError(f"No voxel would be left to carry the mass of the region '{key}'.")
        changes |= {f"regions.{key}.low": low.tolist(), f"regions.{key}.high": high.tolist()}
    for key, probe in scene.probes.items():
        name, face = ("cell", probe.face) if probe.type == "point" else ("rides_on", probe.facing)
        if (cell := getattr(probe, name)) is not None:
            point = (np.add(cell, 0.5) + DIRECTIONS[FACES.index(face)] / 2) * factor
            nearest = np.linalg.norm(voxels.cells + 0.5 - point, axis=1).argmin()
            changes[f"probes.{key}.{name}"] = voxels.cells[nearest].tolist()
    for key, cavity in scene.cavities.items():
        changes[f"cavities.{key}.at"] = _cell_in_cavity(scene, key, voxels, factor) or cavity.at
    for key, sensor in scene.network.sensors().items():
        changes[f"network.neurons.{key}.signal"] = _moved_signal(sensor.signal, voxels, factor)
    if task := scene.task:
        low = np.floor(np.multiply(task.start.low, factor) + 1e-9)
        high = np.ceil(np.add(task.start.low, task.start.size) * factor - 1e-9)
        changes |= {
            "task.start.low": low.astype(int).tolist(),
            "task.start.size": (high - low).astype(int).tolist(),
        }
        changes |= {path: _moved_signal(signal, voxels, factor) for signal, path in task.needed_signals()}
    for key, reading in scene.brain.signals.items() if scene.brain else ():
        changes[f"brain.signals.{key}.signal"] = _moved_signal(reading.signal, voxels, factor)
    return with_voxels(scene, voxels).replace(changes)


def doubled(scene: VoxelScene) -> VoxelScene:
    """At twice the resolution, with a step that suits it."""
    finer = resample(scene, 2)
    if step := scene.solver.step:
        free = {"solver.step": None}
        shorter = finer.replace(free).time_step() / scene.replace(free).time_step()
        return finer.with_time_step(step * shorter)
    return finer


def doubled_signals(name: str) -> list[str]:
    """At twice the resolution a voxel is eight, and a corner has twice its numbers."""
    for part, pattern, offsets in (
        ("voxel", VOXEL_SIGNAL, CORNERS),
        ("corner", CORNER_SIGNAL, CORNERS[:1] * 0),
    ):
        if found := pattern.fullmatch(name):
            *cell, quantity = found.groups()
            return [_signal_of(part, own, quantity) for own in 2 * np.array(cell, int) + offsets]
    return [name]


def _cell_in_cavity(scene: VoxelScene, key: str, voxels: Voxels, factor: float) -> Cell | None:
    """Among the new voxels. None if it was in no hollow before."""
    before, after = scene.hollows(), hollows_of(voxels, False)
    if (number := before.at(scene.cavities[key].at)) < 0:
        return None
    for cell in map(after.cell_in, range(after.count)):
        if before.at(np.floor(np.add(cell, 0.5) / factor).astype(int)) == number:
            return Cell(*cell)
    raise SceneError(f"The cavity '{key}' would close or leak: it is too fine for voxels that large.")


def _moved_signal(name: str, voxels: Voxels, factor: float) -> str:
    """A sensor stays where it was: on the most exposed of the nearest voxels, or on the nearest corner."""
    if found := CORNER_SIGNAL.fullmatch(name):
        *corner, axis = found.groups()
        corners = (voxels.cells[:, None] + CORNERS).reshape(-1, 3)
        nearest = np.linalg.norm(corners - factor * np.array(corner, int), axis=1).argmin()
        return _signal_of("corner", corners[nearest], axis)
    if found := VOXEL_SIGNAL.fullmatch(name):
        *cell, quantity = found.groups()
        offsets = np.abs(voxels.cells + 0.5 - factor * (np.array(cell, int) + 0.5))
        outside = np.maximum(offsets.max(1) - factor / 2, 0)
        best = np.lexsort((np.linalg.norm(offsets, axis=1), (voxels.joined >= 0).sum(1), outside))[0]
        return _signal_of("voxel", voxels.cells[best], quantity)
    return name


def _signal_of(part: str, cell: Array, quantity: str) -> str:
    return f"{part}.{'_'.join(map(str, cell.tolist()))}.{quantity}"


def _finer(old: Voxels, factor: float) -> tuple[Array, Array]:
    """Each new cell, and the row of the voxel that its centre lies in."""
    first, beyond = (_first_centre_from(old.cells + side, factor) for side in (0, 1))
    counts = beyond - first
    totals = counts.prod(1)
    rows = np.repeat(np.arange(len(old)), totals)
    number = np.arange(len(rows)) - np.repeat(np.cumsum(totals) - totals, totals)
    x, y, _ = counts[rows].T
    return first[rows] + np.c_[number % x, number // x % y, number // (x * y)], rows


def _coarser(old: Voxels, factor: float) -> tuple[Array, Array]:
    """Each new cell that is at least half full, and a row of its commonest body's commonest material."""
    homes = np.floor((old.cells + 0.5) * factor + 1e-9).astype(int)
    cells, home, filled = np.unique(homes, axis=0, return_inverse=True, return_counts=True)
    room = (_first_centre_from(cells + 1, 1 / factor) - _first_centre_from(cells, 1 / factor)).prod(1)
    in_body = home * len(old.body.keys) + old.body.codes
    in_material = in_body * len(old.material.keys) + old.material.codes
    winners = np.lexsort((-_votes(in_material), in_body, -_votes(in_body), home))[np.cumsum(filled) - filled]
    kept = 2 * filled >= room
    return cells[kept], winners[kept]


def _votes(choices: Array) -> Array:
    """For each entry, how many are equal to it."""
    _, kin, counts = np.unique(choices, return_inverse=True, return_counts=True)
    return counts[kin]


def _first_centre_from(edges: Array, factor: float) -> Array:
    return np.ceil(edges * factor - 0.5 - 1e-9).astype(int)
