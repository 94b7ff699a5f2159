"""How far the simpler cable levels are from the beam level."""

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array
from voxelgait.physics.runs import sample_times


def compare_levels(scene: CableScene) -> dict[str, dict[str, float]]:
    if scene.settling >= scene.duration:
        raise SceneError("The run ends before it has settled. Raise duration or lower settling.")
    times = sample_times(scene.duration)
    names = [name for name in scene.signals() if name.startswith(("tension.", "angle."))]
    traces = {
        level: scene.replace({"level": level}).simulation().sample(times[times >= scene.settling], names)
        for level in ("rope", "lumped", "beam")
    }
    beam = traces.pop("beam")
    return {level: {n: _relative_rmse(trace[n], beam[n]) for n in names} for level, trace in traces.items()}


def _relative_rmse(values: Array, reference: Array) -> float:
    error, size = np.linalg.norm(values - reference), np.linalg.norm(reference)
    return float(error / size) if size else (np.inf if error else 0.0)
