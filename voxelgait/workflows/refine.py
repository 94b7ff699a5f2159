"""Refining a gait on the rig: a short search around it, scored by the sensor."""

import math
from collections.abc import Generator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from voxelgait.errors import Cancelled, FileError
from voxelgait.hardware.errors import RigError
from voxelgait.hardware.plan import make_plan, pneumatic
from voxelgait.hardware.profile import RigProfile
from voxelgait.hardware.rig import Rig
from voxelgait.hardware.runs import AGREEING_PINGS, NO_ECHO, OUT_OF_RANGE, Run
from voxelgait.hardware.virtual.port import VirtualPort
from voxelgait.io.files import PathLike, make_folder
from voxelgait.io.rig_recording import DONE, RigRecording
from voxelgait.io.scene_file import write_scene
from voxelgait.io.tables import write_csv
from voxelgait.jobs import Progress
from voxelgait.optimize.methods import CMAES
from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.space import playable_space
from voxelgait.physics.control.gait import Gait
from voxelgait.physics.scene import Scene

BASELINES, POPULATION, FINALISTS, FEWEST_REPEATS = 2, 6, 2, 4
FEWEST_TRIALS, MOST_TRIALS = BASELINES + POPULATION + FEWEST_REPEATS, 1000
SPREAD = 0.04  # of a cycle; an evolved gait sits on a narrow peak, which wider steps fall off
ATTEMPTS = 3  # at one trial, with the robot put back in between


class Trial(NamedTuple):
    stage: str  # start, search or repeat
    gait: Gait
    travel: float  # metres per cycle, positive the way that the first gait goes


class Refinement:
    """Measures the scene's gait, searches around it with CMA-ES, and measures the best two afresh.

    The result is judged on those last trials alone, since the best of many noisy scores flatters itself.
    With a folder, every trial is written as it arrives.
    """

    def __init__(
        self,
        scene: Scene,
        profile: RigProfile,
        *,
        trials: int = 36,
        cycles: int = 3,
        seed: int = 0,
        folder: PathLike | None = None,
    ) -> None:
        if not FEWEST_TRIALS <= trials <= MOST_TRIALS:
            raise RigError(f"Refining takes from {FEWEST_TRIALS} to {MOST_TRIALS} trials, not {trials}.")
        if cycles < 2:
            raise RigError(f"A trial needs at least 2 cycles to measure the travel, not {cycles}.")
        if profile.echo_pin is None:
            raise RigError("Refining is scored by the sensor, and the profile has none.")
        plan = make_plan(scene, profile)
        self.scene = pneumatic(scene).replace({"gait": plan.scene.gait})
        self.warnings, self.budget = plan.warnings, trials
        self.trials: list[Trial] = []
        self.current: Run | None = None
        self.synthetic = False
        self._profile, self._duration = profile, cycles * self.scene.gait.period
        moving = [key for key, channel in self.scene.gait.channels.items() if channel.duty]
        if not moving:
            raise RigError("No channel of the gait ever inflates, so there is nothing to refine.")
        searched = dict.fromkeys(
            f"gait.channels.{key}.{name}" for key in moving for name in ("phase", "duty")
        )
        self._space = playable_space(self.scene.replace({"pneumatics.limits": profile.limits}), searched)
        self._folder = None if folder is None else _fresh_folder(Path(folder))
        self._direction, self._failures = 1.0, 0
        self._schedule = self._trials_to_make(seed)
        self._next = next(self._schedule, None)

    @property
    def finished(self) -> bool:
        return self._next is None

    @property
    def start_travel(self) -> float:
        return self._mean("start", self.scene.gait)

    @property
    def best_travel(self) -> float:
        return self._best()[1]

    @property
    def best_scene(self) -> Scene:
        return self.scene.replace({"gait": self._best()[0]})

    @property
    def best_path(self) -> Path | None:
        return self._folder and self._folder / "best.json"

    def summary(self) -> str:
        start, best = (f"{travel * 1000:.2f} mm" for travel in (self.start_travel, self.best_travel))
        found = f"The travel per cycle went from {start} to {best}"
        if self._best()[0] == self.scene.gait:
            found = f"No gait beat the scene's {start} per cycle"
        return f"{found}{' on the virtual rig (synthetic)' if self.synthetic else ''}."

    def run(self, rig: Rig, progress: Progress | None = None) -> str:
        """Makes the remaining trials and returns "", or pauses with the rig safe and returns why.

        Call it again once the robot is back in front of the sensor; the virtual rig's goes by itself.
        """
        progress, home = progress or Progress(), None
        self.synthetic |= rig.synthetic
        if isinstance(rig.port, VirtualPort) and rig.port.robot:
            rig.port.robot.put_back()
        while self._next is not None:
            stage, gait = self._next
            progress.report(len(self.trials) / self.budget, f"Trial {len(self.trials) + 1} of {self.budget}")
            plan = make_plan(self.scene.replace({"gait": gait}), self._profile)
            self.current = Run(plan, self._duration, home)
            recording = self.current.play(rig, Progress(lambda _: progress.check()), self._trial_path())
            if why := self._reason_to_pause(recording):
                return why
            if home is None:
                home = float(np.median(recording.ranges[np.isfinite(recording.ranges)][:AGREEING_PINGS]))
            self._keep(stage, gait, recording)
            self._next = next(self._schedule, None)
        if self.best_path:
            write_scene(self.best_scene, self.best_path)
        return ""

    def _trials_to_make(self, seed: int) -> Generator[tuple[str, Gait], None, None]:
        """Resumed only after the trial that it asked for is in `trials`."""
        yield from [("start", self.scene.gait)] * BASELINES
        optimiser = CMAES(self._space, POPULATION, seed, self._space.point(self.scene), SPREAD)
        while len(self.trials) + POPULATION + FEWEST_REPEATS <= self.budget:
            for point in optimiser.ask():
                yield "search", self.scene.replace(self._space.values(point)).gait
            optimiser.tell([trial.travel for trial in self.trials[-POPULATION:]])
        searched = self.trials[BASELINES:]
        finalists = best_first(np.array([trial.travel for trial in searched]))[:FINALISTS]
        for turn in range(self.budget - len(self.trials)):
            yield "repeat", searched[finalists[turn % FINALISTS]].gait

    def _trial_path(self) -> Path | None:
        """For the next trial. An earlier attempt at it, which was cut short, is moved aside."""
        if self._folder is None:
            return None
        number = f"{len(self.trials) + 1:03}"
        path = self._folder / f"trial-{number}.csv"
        if path.exists():
            attempt = 1 + len(list(self._folder.glob(f"unscored-{number}-*.csv")))
            try:
                path.rename(self._folder / f"unscored-{number}-{attempt}.csv")
            except OSError as error:
                raise FileError(path, f"cannot be renamed: {error.strerror or error}.") from None
        return path

    def _reason_to_pause(self, recording: RigRecording) -> str:
        why = recording.ending
        if why == DONE and math.isnan(recording.travel_per_cycle()):
            why = NO_ECHO
        if why == DONE:
            self._failures = 0
            return ""
        if why not in OUT_OF_RANGE:
            raise Cancelled(f"Refining was cut short: {why}.")
        self._failures += 1
        if self._failures % ATTEMPTS == 0:
            raise RigError(
                f"One trial failed {ATTEMPTS} times in a row: {why}. Check the sensor's aim, "
                "use fewer cycles, or raise the profile's travel limit."
            )
        return why

    def _keep(self, stage: str, gait: Gait, recording: RigRecording) -> None:
        travel = recording.travel_per_cycle()
        if not self.trials:
            self._direction = math.copysign(1.0, travel)
        self.trials.append(Trial(stage, gait, self._direction * travel))
        if self._folder is None:
            return
        source, searched = "synthetic" if self.synthetic else "measured", list(self._space.bounds)
        rows = [
            [
                number,
                trial.stage,
                source,
                trial.travel,
                *map(self.scene.replace({"gait": trial.gait}).get, searched),
            ]
            for number, trial in enumerate(self.trials, 1)
        ]
        write_csv(
            self._folder / "trials.csv", ["trial", "stage", "source", "travel_per_cycle", *searched], rows
        )

    def _best(self) -> tuple[Gait, float]:
        repeated = [(t.gait, self._mean("repeat", t.gait)) for t in self.trials if t.stage == "repeat"]
        return max([(self.scene.gait, self.start_travel), *repeated], key=lambda entry: entry[1])

    def _mean(self, stage: str, gait: Gait) -> float:
        return fmean([t.travel for t in self.trials if (t.stage, t.gait) == (stage, gait)] or [math.nan])


def _fresh_folder(folder: Path) -> Path:
    if any(any(folder.glob(name)) for name in ("trials.csv", "best.json", "trial-*.csv", "unscored-*.csv")):
        raise FileError(folder, "holds earlier results. Choose another folder.")
    return make_folder(folder)
