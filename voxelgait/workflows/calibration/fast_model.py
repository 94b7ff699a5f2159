"""Fitting fast beam cubes to hollow ones, to search on the first and confirm on the second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from voxelgait.errors import BlewUp, SceneError
from voxelgait.hardware.stand import on_stand
from voxelgait.io.measured.measurement import Measurement
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.experiment import Experiment
from voxelgait.optimize.calibration.fit import fit
from voxelgait.optimize.calibration.result import Calibration
from voxelgait.physics.arguments import require_scene
from voxelgait.physics.frame import Array
from voxelgait.physics.runs import simulate_batch
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.voxel.editing.recasting import as_beams, as_hollow
from voxelgait.physics.voxel.pneumatics import ORIFICE
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.workflows.calibration.setups import another_gait

CYCLES, SAMPLES = 3, 24  # of each run, and in each cycle
SWELLING, SHRINKING = (0.02, 4.0), (1e-3, 0.4)  # a beam cube's strain at each regulator's pressure
OFFSET = frozenset({"offset"})
CUBE_SHARE = 0.3  # of the progress bar
FITTED = ("fill_time", "empty_time", "inflate_gain", "vacuum_gain")  # the delay is the valve's, in both
# A hollow cube's belly bulges far more than a row of them lengthens, so beams swell less across than upwards.
SWELLING_AXES = {
    "materials.silicone.expansion_axes.x,materials.silicone.expansion_axes.y": (0.2, 1.2),
    "materials.silicone.expansion_axes.z": (0.6, 1.5),
}
LEAST_SIZE = 0.98  # a vacuum draws a hollow cube's faces in, but its corners stay apart
MODULUS, VISCOSITY = "materials.silicone.modulus", "materials.silicone.viscosity"
SOFTNESS = 0.06, 0.4  # a hollow cube's modulus, as if it were solid, over its rubber's
RETARDATION = 2.5e-3  # s: viscosity over modulus, which calms a fast cube's wobble
# Factors on friction. A thin belly rolls before it slips, and a flat cube lies on rubber beside its corners.
GRIPS = {"silicone": (0.3, 0.8), "corner": (0.8, 2.0)}
LAGS = {"fill_time": (0.02, 10.0), "empty_time": (0.01, 3.0)}


class Prediction(NamedTuple):
    """Travel in metres for each cycle, along the robot's length."""

    gait: str
    hollow: float
    fast: float
    fitted: bool  # or else the fit has not seen it


@dataclass(frozen=True, eq=False)
class FastModel:
    scene: VoxelScene  # of beam cubes; scene.detailed() gives the hollow robot back
    bulge_error: float  # the RMSE of a free cube's face, over that face's standard deviation
    predictions: tuple[Prediction, ...]

    def lines(self) -> list[str]:
        lines = [f"A free cube's face follows the hollow one within {self.bulge_error:.0%} of its motion."]
        return lines + [
            f"{each.gait}{'' if each.fitted else ' (not fitted)'}: {1e3 * each.fast:.1f} mm a cycle,"
            f" against {1e3 * each.hollow:.1f} when hollow."
            for each in self.predictions
        ]


def fit_fast_model(scene: Scene, *, seed: int = 0, progress: Progress | None = None) -> FastModel:
    """Beam cubes that move as a robot's hollow cubes do, in a scene that is otherwise the same.

    First each sort of cube's response is fitted on the stand. Then friction, stiffness and the directions of
    swelling are fitted to the whole robot's motion on some gaits, and tried on another.
    """
    require_scene(scene)
    if not isinstance(scene, VoxelScene):
        raise SceneError(f"Only voxel robots have hollow cubes; '{scene.name}' is a {scene.kind} scene.")
    require_runnable(scene)
    fast, progress = as_beams(scene), progress or Progress()
    sorts = _sorts_of_cube(fast)
    if not (sorts and fast.pneumatics.inflate_pressure):
        raise SceneError("No cube gets air from a valve, so there is no motion to fit.")
    errors = []
    for number, keys in enumerate(sorts):
        part = progress.part(CUBE_SHARE * number / len(sorts), CUBE_SHARE / len(sorts), "Fitting a cube")
        found = _fit_cube(fast, keys[0], seed, part)
        own = {name: found.scene.get(f"modules.{keys[0]}.{name}") for name in FITTED}
        fast = fast.replace({f"modules.{key}.{name}": own[name] for key in keys for name in FITTED})
        errors.append(found.rmse_over_motion)
    if len(fast.modules) < 2 or not fast.world.floor:
        return FastModel(fast, max(errors), ())
    fast, predictions = _fit_robot(fast, seed, progress.part(CUBE_SHARE, 1 - CUBE_SHARE, "Fitting the robot"))
    return FastModel(fast, max(errors), predictions)


def _sorts_of_cube(scene: VoxelScene) -> list[list[str]]:
    """The modules on valves, in groups that get the same air."""
    sorts: dict[tuple[float, ...], list[str]] = {}
    for key, module in scene.modules.items():
        if module.channel and scene.gait.channels[module.channel].shape == "valve":
            air = module.response(scene.pneumatics)
            sorts.setdefault(tuple(getattr(air, name) for name in ("delay", *ORIFICE)), []).append(key)
    return list(sorts.values())


def _fit_cube(fast: VoxelScene, key: str, seed: int, progress: Progress) -> Calibration:
    """A hollow cube swells for as long as its valve is open, so it is tried on a short and a long pulse."""
    stand, air = on_stand(fast, key).replace({"gait.period": fast.gait.period}), fast.pneumatics
    (channel,) = stand.gait.channels
    longest = max(each.duty for each in fast.gait.channels.values())
    setups = [stand.replace({f"gait.channels.{channel}.duty": duty}) for duty in (longest / 2, longest)]
    # As the rig would measure it, so that calibration there finds only how the real cube differs.
    experiments = [replace(_against_hollow(setup, ["range"], progress)[0], align=OFFSET) for setup in setups]
    bounds = dict(LAGS)
    for name, pressure, strains in (
        ("inflate_gain", air.inflate_pressure, SWELLING),
        ("vacuum_gain", -air.vacuum_pressure, SHRINKING),
    ):
        if pressure:
            bounds[name] = strains[0] / pressure, strains[1] / pressure
    wanted = {f"modules.{key}.{name}": ends for name, ends in bounds.items()}
    return fit(stand, experiments, wanted, seed=seed, starts=1, progress=progress)


def _fit_robot(fast: VoxelScene, seed: int, progress: Progress) -> tuple[VoxelScene, tuple[Prediction, ...]]:
    """To its changes of shape as well as its travel, which alone could come out right for a wrong reason."""
    softest, stiffest = np.multiply(SOFTNESS, _rubber_modulus(fast))
    modulus = math.sqrt(softest * stiffest)
    fast = fast.replace({MODULUS: modulus, VISCOSITY: RETARDATION * modulus, "quirks.min_size": LEAST_SIZE})
    phases = [f"gait.channels.{key}.phase" for key in fast.gait.channels]
    random = np.random.default_rng(seed)
    gaits = {"Its own gait": fast, "Its own, reversed": another_gait(fast)}
    for number in (1, 2, 3):
        gaits[f"Random gait {number}"] = fast.replace({path: random.random() for path in phases})
    lengthwise = int(np.argmax(np.ptp(fast.voxels.cells[:, :2], axis=0)))  # as robots of cubes crawl
    axis, order = "xy"[lengthwise], fast.voxels.cells[:, lengthwise].argsort()
    rear, middle, front = (
        f"module.{fast.voxels.module[int(row)]}" for row in order[[0, len(order) // 2, -1]]
    )
    signals = axis, f"{rear}.{axis}", f"{front}.{axis}", f"{rear}.z", f"{middle}.z"
    *fitted, unseen = (_against_hollow(setup, signals, progress) for setup in gaits.values())
    wanted = SWELLING_AXES | {f"{MODULUS},{VISCOSITY}": (softest, stiffest)}
    for key, (least, most) in GRIPS.items():
        if own := fast.materials[key].static_friction:
            wanted[f"materials.{key}.static_friction,materials.{key}.sliding_friction"] = (
                least * own,
                most * own,
            )
    found = fit(fast, list(chain(*fitted)), wanted, unseen[:1], seed=seed, starts=1, progress=progress)
    travels = [after for _, after in (*found.outcomes[:: len(signals)], *found.checks)]
    predictions = (
        Prediction(name, _travel(own.experiment.values), _travel(own.simulated), own.experiment not in unseen)
        for name, own in zip(gaits, travels, strict=True)
    )
    return fast.replace(found.parameters), tuple(predictions)


def _rubber_modulus(fast: VoxelScene) -> float:
    assert fast.hollow_design
    return min(material.initial_modulus for material in fast.hollow_design.materials.values())


def _against_hollow(setup: VoxelScene, signals: Sequence[str], progress: Progress) -> list[Experiment]:
    times = np.arange(CYCLES * SAMPLES + 1) * (setup.gait.period / SAMPLES)
    (trace,) = simulate_batch(
        as_hollow(setup), [{}], times, signals=list(dict.fromkeys(signals)), progress=progress
    )
    if trace.error:
        raise BlewUp(f"The hollow model fails. {trace.error}")
    return [
        Experiment(setup, signal, Measurement(times, trace[signal], "the hollow model", synthetic=True))
        for signal in signals
    ]


def _travel(positions: Array) -> float:
    """For each cycle after the first."""
    return float(positions[-1] - positions[SAMPLES]) / (CYCLES - 1)
