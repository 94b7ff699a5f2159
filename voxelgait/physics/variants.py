"""The changes that a trustworthy result must survive, and the verdict on whether it did."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from voxelgait.errors import SceneError
from voxelgait.physics.scene import Scene

TOLERANCE = 0.25  # a result holds while no change moves it by more than this part of itself
NUDGE = 0.05  # no lab knows its rubber or its floor better
UNCHANGED, HALF_STEP, FINER = "as it is", "half the step", "twice the resolution"
DETAILED = "the hollow model"


class Variants(NamedTuple):
    scenes: dict[str, Scene]  # by the change, in words; the unchanged one is first
    untried: tuple[str, ...]  # a sentence for each change that has meaning but cannot be made


@dataclass(frozen=True)
class Rerun:
    change: str
    value: float  # NaN if the run failed
    relative_change: float
    error: str = ""

    def within(self, tolerance: float) -> bool:
        return abs(self.relative_change) <= tolerance


@dataclass(frozen=True)
class Check:
    """How far one result moves when the model changes. The first of `runs` is the scene as it is."""

    measure: str  # what the values are, in words
    unit: str
    runs: tuple[Rerun, ...]
    tolerance: float = TOLERANCE
    untried: tuple[str, ...] = ()

    @property
    def value(self) -> float:
        return self.runs[0].value

    @property
    def finer(self) -> Rerun | None:
        """The run at twice the resolution, or of the detailed model."""
        return next((run for run in self.runs if run.change in (FINER, DETAILED)), None)

    @property
    def holds(self) -> bool:
        return not self.untried and all(run.within(self.tolerance) for run in self.runs)

    @property
    def verdict(self) -> str:
        """In plain words: whether it holds, and which change moved it how far."""
        moved = sorted(self.runs[1:], key=_distance, reverse=True)
        beyond = [run for run in moved if not run.within(self.tolerance)]
        if not beyond:
            lead = "The check is incomplete." if self.untried else "The result holds."
            most = f"No change moves it by more than {_distance(moved[0]):.1%} ({moved[0].change})."
            return " ".join([lead, *self.untried, most])
        if any(run.change == FINER for run in beyond):
            advice = "It depends on the grid: work at the finer one, or find a design that holds."
        elif any(run.change == DETAILED for run in beyond):
            advice = "Trust the hollow model over the fast one."
        elif any(run.change == HALF_STEP for run in beyond):
            advice = "The step is too long, or the motion is chaotic."
        else:
            advice = "A real robot will differ from its model by more than that."
        return " ".join(["The result does not hold.", *map(_effect, beyond[:3]), advice, *self.untried])


def variants_of(scene: Scene) -> Variants:
    """The scene, and each change that has a meaning for its kind."""
    makers: dict[str, Callable[[], Scene | None]] = {HALF_STEP: scene.with_half_step}
    makers.update([_refinement(scene)])
    for more, less, scaled in (
        ("stiffer", "softer", scene.stiffened),
        ("more friction", "less friction", partial(_with_grip, scene)),
    ):
        makers[f"{NUDGE:.0%} {more}"] = partial(scaled, 1 + NUDGE)
        makers[f"{NUDGE:.0%} {less}"] = partial(scaled, 1 - NUDGE)
    scenes, untried = {UNCHANGED: scene}, []
    for change, make in makers.items():
        try:
            if (variant := make()) is not None:
                scenes[change] = variant
        except SceneError as error:
            untried.append(f"It cannot be run with {change}. {error}")
    return Variants(scenes, tuple(untried))


def finer_model(scene: Scene) -> tuple[str, Scene] | None:
    """The one change that brings a scene nearest to the truth, and the scene with it."""
    change, make = _refinement(scene)
    finer = make()
    return None if finer is None else (change, finer)


def relative_change(value: float, original: float) -> float:
    """Signed as the value's own change, whichever side of 0 the original lies on."""
    if original:
        return (value - original) / abs(original)
    return value * math.inf if value else 0.0


def _refinement(scene: Scene) -> tuple[str, Callable[[], Scene | None]]:
    """A stand-in's values were fitted at its own resolution, so it answers to what it stands in for."""
    return (DETAILED, scene.detailed) if scene.stands_in else (FINER, scene.refined)


def _with_grip(scene: Scene, factor: float) -> Scene | None:
    paths = [path for group in scene.scatter() if group.cause == "friction" for path in group.paths]
    return scene.replace({path: scene.in_force(path) * factor for path in paths}) if paths else None


def _distance(run: Rerun) -> float:
    return math.inf if math.isnan(run.relative_change) else abs(run.relative_change)


def _effect(run: Rerun) -> str:
    if math.isnan(run.value):
        return f"The run fails at '{run.change}'. {run.error}".strip()
    way = "rises" if run.relative_change > 0 else "falls"
    amount = f"by {abs(run.relative_change):.0%}" if math.isfinite(run.relative_change) else "from 0"
    return f"{run.change.capitalize()}: it {way} {amount}."
