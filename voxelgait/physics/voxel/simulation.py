"""A voxel scene in motion."""

import json
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.simulation import (
    Event,
    Input,
    Level,
    Pull,
    Simulation,
    require_runnable,
    steps_until,
    unknown_signal,
)
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.batches import fill_lanes, sample_lanes, seeded, started
from voxelgait.physics.voxel.diagnosis import events_of, explain_fault
from voxelgait.physics.voxel.editing.strokes import with_voxels
from voxelgait.physics.voxel.engine.blueprint import Blueprint
from voxelgait.physics.voxel.engine.lanes import lane_count
from voxelgait.physics.voxel.engine.task_snapshots import of_voxels
from voxelgait.physics.voxel.frames import Frames
from voxelgait.physics.voxel.hands import Hands
from voxelgait.physics.voxel.inputs import LevelCheck
from voxelgait.physics.voxel.observation import Observer
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import Draw
from voxelgait.physics.voxel.voxels import distinct_cells

# A stop condition must hold at this many checks in a row, this many steps apart.
_CALM_CHECKS, _STEPS_BETWEEN_CHECKS, _SOLID_STEPS_BETWEEN_CHECKS = 10, 1000, 100
_FURTHEST_CATCH = 0.25  # voxels; a hold puts its voxels back where they started, in one step


class VoxelSimulation(Simulation[VoxelScene]):
    """Its arrays have a row for each voxel, in the order of scene.voxels.cells."""

    batch_size = lane_count(np.float32)

    def __init__(self, scene: VoxelScene, seed: int = 0, threads: int | None = None) -> None:
        super().__init__(scene, seed, threads)
        self._threads = threads
        self._hands = Hands()
        self._cut: int | None = None  # only changes how it is drawn
        self._frames: Frames | None = None
        self._calm_checks, self._last_energy = 0, math.inf
        varied, draw = seeded(scene, self.seed)
        self._build(Blueprint(varied), draw)

    @property
    def time(self) -> float:
        return float(self._clock["time"])

    @property
    def steps(self) -> int:
        return int(self._clock["steps"])

    @property
    def step(self) -> float:
        """The present time step, in seconds."""
        return self._blueprint.tick * float(self._clock["pace"])

    @property
    def finished(self) -> bool:
        ended = self._clock["stopped"] and not self._clock["fault"]  # by its task
        return bool(ended) or self._calm_checks >= _CALM_CHECKS

    def positions(self) -> Array:
        """(n, 3) centres in metres."""
        return self._observer.centres() * self.scene.voxel_size

    def velocities(self) -> Array:
        """(n, 3) in metres a second."""
        return self._observer.velocities()

    def orientations(self) -> Array:
        """(n, 4) unit quaternions as x, y, z and w, which is SciPy's order."""
        return self._observer.orientations()

    def strains(self) -> Array:
        """(n,) each voxel's largest stretch beyond its size at rest, or squeeze if negative."""
        return self._observer.quantity("strain")

    def touches(self) -> Array:
        """(n,) 1 where a voxel touches anything, else 0."""
        return self._observer.quantity("touch")

    def centre_of_mass(self) -> Array:
        """Of the robot, in metres."""
        robot = self.scene.voxels.body.codes == 0
        return np.average(self.positions(), axis=0, weights=self._blueprint.mechanics.mass * robot)

    def sizes(self) -> Array:
        """(n,) each voxel's mean edge at rest, relative to the scene's voxel size."""
        return self._observer.sizes().mean(1)

    def shape(self) -> tuple[Array, Array, Array]:
        """Each voxel's centre, axes and reach to its faces, in voxels."""
        return self._observer.shape()

    def set_levels(self, levels: ArrayLike | None) -> None:
        """Give each voxel a level of its own, in place of its channel's: its strain is expansion times that.

        They hold until they are set again. NaN hands one voxel back to its channel, and None all of them.
        """
        self._require_no_brain()
        self._engine.set_levels(0, self._level_check.of_voxels(levels))

    def rearranged(self) -> VoxelScene:
        """The scene with its magnet-joined modules set on the grid, as they are joined now."""
        from voxelgait.physics.voxel.editing.rearranging import rearranged  # SciPy is slow to load

        if not self.scene.magnetic:
            raise SceneError("Only modules with magnets can be rearranged in a run.")
        return rearranged(self.scene, self._observer.centres(), self._observer.joints()[0])

    def events(self) -> list[Event]:
        return events_of(self._engine, 0)

    def remove_voxels(self, cells: ArrayLike) -> None:
        """Cut these cells off, and go on with the rest in motion. `scene` and the arrays lose their rows."""
        if self.scene.solid:
            raise SceneError("Voxels can be cut off a running robot of beams, but not off a solid.")
        voxels, wanted = self.scene.voxels, distinct_cells(cells)
        if (empty := voxels.find(wanted) < 0).any():
            raise SceneError(f"There is no voxel at {tuple(wanted[empty][0].tolist())} to remove.")
        scene = with_voxels(self.scene, voxels.without(wanted))
        require_runnable(scene)
        state = of_voxels(self._engine.save(0), voxels.find(scene.voxels.cells))
        self._build(Blueprint(seeded(scene, self.seed)[0]))
        self.scene, self._hands, self._cut = scene, Hands(), None
        self._engine.load(0, state)

    def frame(self, field: str = "") -> Frame:
        self._frames = self._frames or Frames(self._observer, self._cut)
        return self._frames.frame(field)

    @classmethod
    def sample_batch(
        cls,
        scenes: Sequence[VoxelScene],
        seeds: Sequence[int],
        times: Sequence[Array],
        signals: Sequence[str],
        progress: Progress | None = None,
    ) -> list[Trace]:
        traces: dict[int, Trace] = {}
        varied = [seeded(scene, seed) for scene, seed in zip(scenes, seeds, strict=True)]
        for group in fill_lanes([scene for scene, _ in varied], times):
            for scene in (scenes[index] for index in group):
                for name in set(signals) - scene.signals().keys():
                    if scene.signal(name) is None:
                        raise unknown_signal(scene, name)
            engine = started(list(group.values()), [varied[index][1] for index in group])
            together = sample_lanes(engine, [times[index] for index in group], signals, progress)
            traces.update(zip(group, together, strict=True))
        for index in range(len(scenes)):
            if index not in traces:
                alone = slice(index, index + 1)
                (traces[index],) = super().sample_batch(
                    scenes[alone], seeds[alone], times[alone], signals, progress
                )
        return [traces[index] for index in range(len(scenes))]

    def _build(self, blueprint: Blueprint, draw: Draw | None = None) -> None:
        self._blueprint, self._engine = blueprint, started([blueprint], [draw], self._threads)
        self._clock, self._observer = self._engine.clocks[0], Observer(self._engine)
        self._frames = None
        vars(self).pop("_level_check", None)

    @cached_property
    def _level_check(self) -> LevelCheck:
        return LevelCheck(self._blueprint)

    def _require_no_brain(self) -> None:
        if self.scene.brain:
            raise SceneError("The scene's brain sets all levels. To set them yourself, take the brain out.")

    def _advance_to(self, time: float) -> None:
        steps_until(time, self._blueprint.tick)  # refuses more than can be counted
        if self.scene.solver.stop_when == "never":
            self._engine.advance(time)
        while self.scene.solver.stop_when != "never" and not self.finished:
            interval = _SOLID_STEPS_BETWEEN_CHECKS if self.scene.solid else _STEPS_BETWEEN_CHECKS
            check = (self.steps // interval + 1) * interval
            self._engine.advance(time, check)
            if self.steps < check:
                break
            self._calm_checks = self._calm_checks + 1 if self._is_calm() else 0
        if self._clock["fault"]:
            raise BlewUp(explain_fault(self._engine, 0))

    def _is_calm(self) -> bool:
        solver, count = self.scene.solver, len(self.scene.voxels)
        if solver.stop_when == "motion-low":
            return bool(np.linalg.norm(self.velocities(), axis=1).max() * self.step <= solver.stop_below)
        kinetic, elastic = self._read(("kinetic_energy", "elastic_energy")) / count
        change, self._last_energy = abs(kinetic + elastic - self._last_energy), kinetic + elastic
        return bool((change if solver.stop_when == "energy-steady" else kinetic) <= solver.stop_below)

    def _read(self, signals: Sequence[str]) -> Array:
        return np.asarray(self._engine.read(signals)[0])

    def _receive(self, given: Input) -> None:
        if isinstance(given, Level):
            if given.channel not in (channels := self.scene.gait.channels):
                raise SceneError(f"There is no channel '{given.channel}'. {suggest(given.channel, channels)}")
            self._require_no_brain()
            self._engine.tell(0, given.channel, self._level_check.of_channel(given.channel, given.level))
        elif isinstance(given, Pull):
            self._hands.pull(self._observer, given.pick_id // 6, given.target)
            self._engine.tie(self._hands.tethers(self._engine))
        elif given.name != "cut":
            raise SceneError(f"A voxel robot has no action '{given.name}'.")
        elif not 0 <= (given.pick_id or 0) < 6 * len(self.scene.voxels):
            raise SceneError("A cut goes through a voxel's face.")
        else:
            self._cut, self._frames = given.pick_id, None

    def _apply(self, scene: VoxelScene) -> bool:
        old, voxels = self.scene, scene.voxels
        same_body = voxels.same_cells(old.voxels) and voxels.body == old.voxels.body
        same_body = same_body and scene.solid == old.solid and np.array_equal(scene.groups(), old.groups())
        if self._clock["fault"] or not same_body or scene.voxel_size != old.voxel_size:
            return False
        if scene.task != old.task or (scene.task and scene.duration != old.duration):
            return False
        blueprint = Blueprint(seeded(scene, self.seed)[0])
        newly_held = (blueprint.mechanics.fixed & ~self._blueprint.mechanics.fixed)[:, :3]
        if (np.abs(self._engine.shifts(0)[newly_held]) > _FURTHEST_CATCH).any():
            return False
        if self._observer.broken().any() and not blueprint.features.tears:  # nothing would keep them broken
            return False
        if blueprint.features.viscoelastic > self._blueprint.features.viscoelastic and self.steps:
            return False  # the history of its strain was not kept
        state = self._state()
        self._build(blueprint)
        self._restore(state)
        self._calm_checks = 0
        driven = [{motor.actuator for motor in own.network.motors().values()} for own in (old, scene)]
        if old.brain and not scene.brain:
            driven[0] |= scene.gait.channels.keys()
            self._engine.set_levels(0, np.full(len(voxels), np.nan))
        for channel in driven[0] - driven[1]:
            self._engine.tell(0, channel, math.nan)
        return True

    def _state(self) -> dict[str, Array]:
        notes = json.dumps([self._hands.notes(), self._calm_checks, self._last_energy])
        return self._engine.save(0) | {"notes": np.array(notes)}

    def _restore(self, state: dict[str, Array]) -> None:
        if state["nodes"].shape[-1] != self._engine.topology.count:
            raise SceneError("That state was saved from another body.")
        self._engine.load(0, state)
        hands, self._calm_checks, self._last_energy = json.loads(str(state["notes"]))
        self._hands, self._frames = Hands(*hands), None
        self._engine.tie(self._hands.tethers(self._engine))
