"""The fitness file of evosoro's engines: a run of an imported scene, measured as they measure it."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.meshes import triangulated
from voxelgait.io.voxcad.dialects import WATER
from voxelgait.io.voxcad.leftovers import kept_number
from voxelgait.io.voxcad.markup import Attributed, document
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.simulation import VoxelSimulation
from voxelgait.physics.voxel.surface import Surface

ROOT = "Voxelyze_Sim_Result"
NOT_COMPUTED = -1
# evosoro's palette gives these materials a role.
OBSTACLE, HEAD, NEEDLE = "m5", "m6", "m7"


def fitness_path(scene: VoxelScene, source: PathLike) -> Path:
    """Where the file asks for its result. A file from elsewhere must not make us overwrite other work."""
    place = "Simulator/GA/FitnessFileName"
    if not (name := scene.source.tags.get(place)):
        raise FileError(source, "is missing, so there is nowhere to write the result. Give --out.", place)
    path = Path(name)
    try:
        if not path.parent.is_dir():
            raise FileError(source, f"there is no folder '{path.parent}'.", place)
        if path.is_file() and path.stat().st_size and ROOT not in files.read_text(path)[:200]:
            raise FileError(source, f"'{name}' exists and is not a fitness file, so it is left alone.", place)
    except OSError as error:
        raise FileError(source, f"'{name:.80}' cannot be used: {error.strerror}.", place) from None
    return path


def measure(scene: VoxelScene) -> dict[str, Any]:
    """Run the scene. The result's blocks by tag, in the form of its dialect's engine."""
    simulation = VoxelSimulation(scene, threads=1)  # evosoro runs one process for each robot
    run = _LandWaterRun if scene.source.dialect == WATER.name else _VoxcadRun
    return run(simulation).result()


def write_fitness(result: dict[str, Any], path: PathLike) -> None:
    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            return {tag: rounded(item) for tag, item in value.items()}
        return list(map(rounded, value)) if isinstance(value, list) else f"{value:.6g}"

    files.write_text(path, document(ROOT, Attributed(rounded(result), {"Version": "1.0"})))


class _Run:
    def __init__(self, simulation: VoxelSimulation) -> None:
        self.simulation, self.scene = simulation, simulation.scene
        self.edge = self.scene.voxel_size
        self.start = min(self.setting("Simulator/StopCondition/InitCmTime"), self.scene.duration)

    def setting(self, path: str, default: float = 0.0) -> float:
        return kept_number(self.scene.source, path, default)

    def go_past(self, time: float) -> None:
        """The engines' tests are strict, so they act at the first step boundary after a time."""
        simulation = self.simulation
        simulation.advance_to(time)
        if simulation.time <= time:
            simulation.advance_to(simulation.time + simulation.step / 2)


class _LandWaterRun(_Run):
    def result(self) -> dict[str, Any]:
        volume_before, hull_before = self.volumes()
        self.go_past(self.start)
        origin = self.simulation.centre_of_mass()
        self.go_past(self.scene.duration)
        moved = (self.simulation.centre_of_mass() - origin) / self.edge
        volume, hull = self.volumes()
        fitness = {
            "VoxelNumber": len(self.scene.voxels),
            "normAbsoluteDisplacement": np.linalg.norm(moved),
            **{f"normDist{axis}": part for axis, part in zip("XYZ", moved, strict=True)},
            "RobotVolumeStart": volume_before,
            "ConvexHullVolumeStart": hull_before,
            "RobotVolumeEnd": volume,
            "ConvexHullVolumeEnd": hull,
            "ShapeComplexityStart": NOT_COMPUTED,
            "ShapeComplexityEnd": NOT_COMPUTED,
        }
        return {"Fitness": fitness}

    def volumes(self) -> tuple[float, float]:
        """Within the surface and within its convex hull. The engine's surface shows strain, but not size."""
        from scipy.spatial import ConvexHull

        surface = Surface(self.scene.voxels.cells, self.scene.voxels.neighbours)
        centres, axes, reach = self.simulation.shape()
        reach = reach + (1 - self.simulation.sizes()[:, None]) / 2
        points = surface.deformed(centres - centres.mean(0), axes, reach) * self.edge
        return np.linalg.det(points[triangulated(surface.faces)]).sum() / 6, ConvexHull(points).volume


@dataclass
class _Trace:
    """Samples at an interval, between two times."""

    start: float
    end: float
    times: list[float] = field(default_factory=list)
    centres: list[Array] = field(default_factory=list)
    volumes: list[float] = field(default_factory=list)

    def next_time(self, interval: float) -> float:
        due = self.times[-1] + interval if self.times else self.start
        return due if interval and due < self.end else math.inf

    def distance_by_volume(self, exponent: float) -> float:
        volumes, steps = np.array(self.volumes), np.diff([centre[1] for centre in self.centres])
        return float((steps / ((volumes[1:] + volumes[:-1]) / 2) ** exponent).sum())


class _VoxcadRun(_Run):
    def __init__(self, simulation: VoxelSimulation) -> None:
        super().__init__(simulation)
        self.afterlife = self.setting("Simulator/StopCondition/AfterlifeTime")
        self.interval = self.setting("Environment/TimeBetweenTraces")
        self.by_volume = bool(self.setting("Environment/NormDistByVol"))
        self.must_stand = bool(self.setting("Environment/FallingProhibited"))
        self.counted = ~self.scene.voxels.material.mask(OBSTACLE)
        self.head = self.scene.voxels.material.mask(HEAD)
        self.fell, self.y_at_death = False, 0.0
        timing, self.death = self.scene.development, self.scene.duration - self.afterlife
        self.life = _Trace(self.start, math.inf)
        self.after = _Trace(self.death, math.inf if self.afterlife and self.by_volume else 0)
        pause_end = timing.pause_start + timing.pause_time if self.by_volume else 0
        self.frozen = _Trace(timing.pause_start + self.start, pause_end)

    def result(self) -> dict[str, Any]:
        simulation = self.simulation
        self.go_past(self.start)
        origin, needle = simulation.centre_of_mass() / self.edge, self.needle()
        self.live_until(self.death)
        if self.afterlife and not self.fell:
            self.y_at_death = self.places()[self.counted, 1].min(initial=1e5)
            self.live_until(self.scene.duration)
        places, moved = self.places(), simulation.centre_of_mass() / self.edge - origin
        distances, pushed = np.hypot(*(places - origin)[:, :2].T), np.hypot(*(self.needle() - needle))
        final, regime, frozen = np.hypot(*moved[:2]), distances.min() - self.y_at_death, 0.0
        if self.by_volume:
            exponent = self.setting("Environment/NormalizationExponent", 1)
            final, after, frozen = (
                trace.distance_by_volume(exponent) / self.edge
                for trace in (self.life, self.after, self.frozen)
            )
            regime = after if self.afterlife else regime
        if self.fell:
            final = regime = frozen = 0.0
        fitness = {
            "NormFinalDist": final - frozen,
            "NormRegimeDist": regime,
            "NormFrozenDist": frozen,
            "FinalDist": np.hypot(*moved[:2]),
            "finalDistY": moved[1],
            "AnteriorDist": distances.max(),
            "PosteriorDist": distances.min(),
            "AnteriorY": places[self.counted, 1].max(initial=0),
            "PosteriorY": places[self.counted, 1].min(initial=1e5),
            "EndOfLifePosteriorY": self.y_at_death,
            "FallAdjPostY": self.y_at_death - self.fell * self.scene.grid.z,
            "NumNonFeetTouchingFloor": self.touching()[self.head].sum(),
            "NumTouchingFloor": self.touching().sum(),
            "Lifetime": simulation.time - self.afterlife,
            "FoundNeedleInHaystack": int(pushed > 0),
            "PushDist": pushed,
        }
        return {"Fitness": fitness} | (self.traces() if self.setting("Environment/SaveTraces") else {})

    def live_until(self, end: float) -> None:
        simulation, traces = self.simulation, (self.life, self.after, self.frozen)
        while True:
            for trace in traces:
                if trace.next_time(self.interval) <= simulation.time:
                    trace.times.append(simulation.time)
                    trace.centres.append(simulation.centre_of_mass())
                    trace.volumes.append((simulation.sizes() ** 3).sum() if self.by_volume else 0)
            if self.must_stand and not self.fell:
                touching = self.touching()
                self.fell = 2 * touching[self.head].sum() > touching.sum()
            if self.fell or simulation.finished or simulation.time > end:
                return
            due = min(end, *(trace.next_time(self.interval) for trace in traces))
            self.go_past(simulation.time if self.must_stand else max(due, simulation.time))

    def places(self) -> Array:
        return self.simulation.positions() / self.edge

    def touching(self) -> Array:
        """The engine counts what reaches below z = 0, whether there is a floor or not."""
        return self.places()[:, 2] < self.simulation.sizes() / 2 - 1e-12

    def needle(self) -> Array:
        needles = self.places()[self.scene.voxels.material.mask(NEEDLE), :2]
        return needles[-1] if len(needles) and self.setting("Environment/NeedleInHaystack") else np.zeros(2)

    def traces(self) -> dict[str, Any]:
        life, blocks = self.life, {}
        if life.times:
            rows = np.column_stack([life.times, life.centres]).tolist()
            steps = [dict(zip(("Time", "TraceX", "TraceY", "TraceZ"), row, strict=True)) for row in rows]
            blocks["CMTrace"] = {"TraceStep": steps}
        if self.by_volume:
            steps = [{"Time": t, "Volume": v} for t, v in zip(life.times, life.volumes, strict=True)]
            blocks["VolumeTrace"] = {"TraceStep": steps}
        return blocks
