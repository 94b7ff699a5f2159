"""The results of a run, finished or not."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from voxelgait.errors import FileError, SceneError, VoxelgaitError
from voxelgait.io.files import PathLike
from voxelgait.jobs import Progress
from voxelgait.optimize.folder import RunFolder
from voxelgait.optimize.gaits.search import GaitSearch
from voxelgait.optimize.objectives import Function
from voxelgait.optimize.records import Candidate, Checkpoint
from voxelgait.optimize.search import Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.physics.variants import Check

STILL = 1e-3  # of the robot's size in a cycle
COMPARED_CYCLES = 5


class Run:
    """A run as it stood after one generation. It never changes, so any thread may read it."""

    def __init__(self, folder: RunFolder, search: Search, checkpoint: Checkpoint) -> None:
        self._folder, self._search, self._checkpoint = folder, search, checkpoint
        self.folder: Path = folder.path
        self.scene: Scene = search.scene
        self.settings = search.settings
        self.label, self.unit = search.scorer.objective.label, search.scorer.objective.unit
        self.generation = checkpoint.generation
        self.evaluations = checkpoint.evaluations
        self.simulations = checkpoint.simulations
        self.curve = checkpoint.curve
        self.records = checkpoint.records
        self.front = checkpoint.front
        self.checks = [(each.candidate, each.check(self.label, self.unit)) for each in checkpoint.checked]

    def __repr__(self) -> str:
        return f"<Run in {self.folder}: generation {self.generation}, best {self.best_fitness} {self.unit}>"

    @property
    def finished(self) -> bool:
        return self.generation >= self.settings.generations

    @property
    def winner(self) -> Candidate | None:
        """The best leader that holds. If none does, or none has been checked, simply the best."""
        holding = (leader for leader, check in self.checks if check.holds)
        return next(holding, self.records[-1] if self.records else None)

    @property
    def gallery(self) -> list[Candidate]:
        """The front, best first. The winner joins it if it is an arrangement's slower gait."""
        late = [self.winner] if self.winner and self.winner not in self.front else []
        return sorted([*self.front, *late], key=lambda own: -own.rank)

    @property
    def best_fitness(self) -> float | None:
        return self.winner.fitness if self.winner else None

    @property
    def best_scene(self) -> Scene:
        if not self.winner:
            raise SceneError(self.warning or "No generation has been scored yet.")
        return self.scene_of(self.winner)

    @property
    def baselines(self) -> dict[str, float | None]:
        """The fitness of the even wave, the median random gait and the scene as given, or None for each."""
        found = self._checkpoint.baselines
        scores = {
            name: found[name].score if name in found else None for name in ("wave", "random_median", "scene")
        }
        return {name: score.fitness if score else None for name, score in scores.items()}

    @cached_property
    def warning(self) -> str:
        """Why the search is getting nowhere, if it is."""
        if not self.records:
            return f"No candidate can win so far. {self._checkpoint.last_fault}" if self.generation else ""
        if not self._search.scorer.objective.travels:
            flat = len(self.curve) > 2 and all(point.best == point.median for point in self.curve)
            return "Every candidate scores the same: what is searched does not affect the objective." * flat
        low, high = self.best_scene.frame().bounds()
        if self.records[-1].features["travel"] < STILL * (high - low).max():
            return (
                "Nothing moves: even the best candidate stays in place. To travel, a robot needs parts that "
                "act out of step, and friction or water to push on. For another task, change the objective."
            )
        return ""

    def scene_of(self, candidate: Candidate) -> Scene:
        """The robot behind a member of `records` or `front`."""
        with damaged_if_odd(self._folder):
            return self._search.scene_of(candidate.genome)

    def check_of(self, candidate: Candidate | None) -> Check | None:
        """How a leader bore a finer model and small changes, if it was checked."""
        return next((check for leader, check in self.checks if leader == candidate), None)

    def standing(self, candidate: Candidate) -> str:
        """Its fitness, and on a second line how its check went."""
        check = self.check_of(candidate)
        verdict = ("Passed the check" if check.holds else "Failed the check") if check else "Not checked"
        return f"{self.readable(candidate.fitness)}\n{verdict}"

    def figures(self, candidate: Candidate) -> str:
        """Its fitness, and that in the finer model if it was checked."""
        check, own = self.check_of(candidate), self.readable(candidate.fitness)
        if not (check and (finer := check.finer)):
            return own
        return f"{own} ({finer.change}: {self.readable(finer.value)})"

    @property
    def doubt(self) -> str:
        """What the check of the leaders found, unless the very best holds."""
        if not self.checks or (best := self.checks[0])[1].holds:
            return ""
        if self.checks[-1][1].holds:
            return f"A fitter one does not hold: No. {best[0].id}, with {self.figures(best[0])}."
        has_finer = best[1].finer and not best[1].finer.within(best[1].tolerance)
        advice = " The setting 'refine' selects for that." if has_finer and not self.settings.refine else ""
        return f"None of the {len(self.checks)} best passes the check. {best[1].verdict}{advice}"

    def comparison(self, progress: Progress | None = None) -> dict[str, Trace]:
        """Runs of the evolved gait, the even wave and the median random gait, as far as there are such."""
        baselines = self._checkpoint.baselines
        named = {"evolved": self.winner}
        named |= {"wave": baselines.get("wave"), "random": baselines.get("random_median")}
        robots = {name: self.scene_of(candidate) for name, candidate in named.items() if candidate}
        period = self.scene.cycle() or 0
        times = np.linspace(0, max(self.scene.duration, COMPARED_CYCLES * period), 201)
        with Workers() as workers:
            traces = workers.simulate(
                self.scene, [dict(r) for r in robots.values()], times, progress=progress
            )
        return dict(zip(robots, traces, strict=True))

    def readable(self, fitness: float | None) -> str:
        """A fitness in the unit that people expect, such as '18.9 mm/cycle'."""
        scale, unit = readable_unit(self.unit)
        if fitness is None or math.isnan(fitness):
            return "none"
        return f"{np.format_float_positional(fitness * scale, 3, fractional=False, trim='-')} {unit}".rstrip()


def open_run(folder: PathLike) -> Run:
    """Read a run from its folder, as of its last finished generation."""
    place = RunFolder(folder)
    scene, settings, checkpoint = place.read()
    return Run(place, make_search(scene, settings), checkpoint or Checkpoint())


def make_search(scene: Scene, settings: Settings, function: Function | None = None) -> Search:
    if settings.method == "afpo":
        from voxelgait.optimize.bodies.search import BodySearch

        return BodySearch(scene, settings, function)
    if settings.method == "arrange":
        from voxelgait.optimize.arrangements.search import ArrangementSearch

        return ArrangementSearch(scene, settings, function)
    if settings.method == "gp":
        from voxelgait.optimize.programs.search import ProgramSearch

        return ProgramSearch(scene, settings, function)
    return GaitSearch(scene, settings, function)


def readable_unit(unit: str) -> tuple[float, str]:
    """The factor from an SI unit to the one that is shown, and its name."""
    if unit == "m/m³":
        return 1.0, "mm/L"
    top, slash, bottom = unit.partition("/")
    scale, shown = {"m": (1e3, "mm"), "rad": (math.degrees(1), "°")}.get(top, (1.0, top))
    return scale, shown + slash + bottom


@contextmanager
def damaged_if_odd(folder: RunFolder) -> Iterator[None]:
    """Genomes and a search's state are free-form data, so a fault in them shows only when they are used."""
    try:
        yield
    except (VoxelgaitError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise FileError(folder.checkpoint, f"is damaged, or from another run ({error!s:.200}).") from error
