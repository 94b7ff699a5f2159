"""What every kind of scene has in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from voxelgait.physics import paths
from voxelgait.physics.frame import Array, Frame, Label, Part
from voxelgait.physics.model import Model, parameter

if TYPE_CHECKING:
    from voxelgait.physics.simulation import Simulation

LONGEST_DURATION = 1e7  # s


class Source(Model):
    """Where an imported scene came from, and what the import could not carry over."""

    format: str = ""
    dialect: str = ""
    reason: str = parameter("", help="Why this dialect was assumed.")
    ignored: tuple[str, ...] = parameter((), help="What would have changed the motion but is not honoured.")
    warnings: tuple[str, ...] = ()
    tags: dict[str, str] = parameter({}, help="Settings that mean nothing here, kept for writing back.")


@dataclass(frozen=True)
class Signal:
    """A quantity that a simulation can sample."""

    unit: str
    about: str


@dataclass(frozen=True)
class Remark:
    """Something to know before a run."""

    text: str
    path: str = ""
    blocks_run: bool = False
    place: Label | None = None  # where to point in the view


@dataclass(frozen=True)
class Scatter:
    """Parameters that differ from one real robot or floor to the next, all by the same factor."""

    cause: Literal["strength", "lag", "friction"]
    paths: tuple[str, ...]


Bounds = tuple[float, float]
_named = cache(resolve_name)


class Scene(Model):
    """A robot, its world, its controller and its probes, as immutable data in SI units."""

    # The kind's Behaviour, as "module:class": by name, so that data imports nothing that uses it.
    behaviour: ClassVar[str] = ""

    kind: str = parameter(hidden=True)
    name: str = parameter("Untitled", help="Shown in the window and in reports.", max_length=200)
    about: str = parameter("", help="A line on what the scene shows.", advanced=True, max_length=2000)
    duration: float = parameter(
        10.0, "s", "How long a run lasts unless told otherwise.", gt=0, le=LONGEST_DURATION
    )
    source: Source = parameter(Source(), hidden=True)

    def get(self, path: str) -> Any:
        """The value at a parameter path."""
        return paths.describe(self, path).value

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A copy with new values at parameter paths. A path may also add an entry to a table."""
        return paths.replace(self, changes)

    def remove(self, path: str) -> Self:
        """A copy without one entry of a table. A kind extends this to drop what referred to the entry."""
        table, _, key = path.rpartition(".")
        self.get(path)
        return self.replace({table: {k: v for k, v in self.get(table).items() if k != key}})

    def parameters(self) -> dict[str, Any]:
        """Every parameter path, with its value."""
        return {found.path: found.value for found in paths.walk(self)}

    def signals(self) -> dict[str, Signal]:
        """What a simulation of this scene offers."""
        return {axis: Signal("m", f"Displacement of the centre of mass along {axis}") for axis in "xyz"}

    def signal(self, name: str) -> Signal | None:
        """One signal, which may be that of a single part and so too particular for signals() to list."""
        return self.signals().get(name)

    def simulation(self, seed: int = 0, threads: int | None = None) -> "Simulation[Self]":
        """A simulation at time 0. threads=None uses as many cores as pay off."""
        return self.simulator()(self, seed, threads)

    @classmethod
    def simulator(cls) -> "type[Simulation[Any]]":
        """The class that simulates this kind."""
        return _named(cls.behaviour).simulator()

    def frame(self, field: str = "") -> Frame:
        """The scene at rest, for editing. Quick, and needs no compiled code."""
        return self._behaviour().frame(field)

    def fields(self) -> dict[str, Signal]:
        """The quantities that a frame can be coloured by."""
        return self._behaviour().fields() if self.behaviour else {}

    def part(self, pick_id: int) -> Part | None:
        """What a pick id of this scene's frames stands for."""
        return self._behaviour().part(pick_id)

    def picks(self, path: str) -> Array:
        """The pick ids to highlight while a parameter path is selected."""
        return self._behaviour().picks(path)

    @abstractmethod
    def summary(self) -> str:
        """Its size in a few words, such as '135 voxels'."""

    def facts(self) -> dict[str, Any]:
        """What `info` reports for this kind beyond parameters and signals."""
        return {}

    def remarks(self) -> list[Remark]:
        """What to know before a run."""
        return self._behaviour().remarks() if self.behaviour else []

    def faults(self) -> list[Remark]:
        """Only the remarks that block a run."""
        return self._behaviour().faults() if self.behaviour else [r for r in self.remarks() if r.blocks_run]

    @property
    def has_task(self) -> bool:
        """If so, its seed matters, and it has the signals reward, success and failed."""
        return False

    def actuators(self) -> dict[str, str]:
        """What a motor neuron can drive, as key and label."""
        return {}

    def cycle(self) -> float | None:
        """The period of its controller in seconds, if it has one."""
        return None

    def search_space(self) -> dict[str, tuple[float, float]]:
        """The parameters that evolution searches by default, with their bounds."""
        return {}

    def playable_bounds(self, bounds: dict[str, Bounds]) -> dict[str, Bounds]:
        """A search's bounds, narrowed to what the hardware can play. Raises SceneError if nothing is left."""
        return bounds

    def playing_faults(self) -> list[str]:
        """Why the hardware cannot play this scene's controller, if it cannot."""
        return []

    def even_wave(self, backwards: bool = False) -> dict[str, float]:
        """The overrides that send one wave along its channels: the gait that one would try first, if any."""
        return {}

    def scatter(self) -> list[Scatter]:
        """What a robust gait must bear. A seed's draws follow this order, so saved runs depend on it."""
        return []

    def in_force(self, path: str) -> Any:
        """The value at a path, or the one that it falls back on while it is unset."""
        return self.get(path)

    def idle_time(self) -> float:
        """The seconds that pass before its controller starts."""
        return 0.0

    def sped_up(self, factor: float) -> Self | None:
        """The same robot with its controller that much faster, where that roughly keeps its motion."""
        return None

    def drafted(self, factor: float) -> Self | None:
        """Much the same robot, with a step that much longer. Only a run shows whether that is stable."""
        return None

    def time_step(self) -> float | None:
        """The step that a simulation would take, if it follows from the scene's other values."""
        return self._behaviour().time_step() if self.behaviour else None

    def with_time_step(self, step: float) -> Self:
        """Pinned to one step, so that a fit sees a smooth response to its parameters."""
        return self

    def with_half_step(self) -> Self | None:
        """None if its step is part of the model, and not an approximation."""
        step = self.time_step()
        return self.with_time_step(step / 2) if step else None

    def refined(self) -> Self | None:
        """The same robot at twice the resolution, if its kind has one."""
        return self._behaviour().refined() if self.behaviour else None

    @property
    def stands_in(self) -> bool:
        """Whether it is a fast model that was fitted to a detailed one."""
        return False

    def detailed(self) -> Self | None:
        """The model that it stands in for, with the same controller and world."""
        return self._behaviour().detailed() if self.stands_in else None

    def refined_signals(self, name: str) -> list[str]:
        """The signals of refined() whose mean is this one."""
        return self._behaviour().refined_signals(name) if self.behaviour else [name]

    def stiffened(self, factor: float) -> Self | None:
        """With all that is elastic that much stiffer, if anything is."""
        return self._behaviour().stiffened(factor) if self.behaviour else None

    def static(self) -> Self | None:
        """A scene whose run finishes in this one's static equilibrium, if the kind can solve for it."""
        return None

    def _behaviour(self) -> Any:
        return _named(self.behaviour)(self)
