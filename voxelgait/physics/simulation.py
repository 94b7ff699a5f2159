"""What every simulator does. A kind of robot fills in the abstract methods."""

import bisect
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.jobs import Progress
from voxelgait.physics.arguments import finite_array, number, rising, seconds, signal_names, whole
from voxelgait.physics.frame import Array, Frame, Part
from voxelgait.physics.scene import Scene, Signal
from voxelgait.physics.trace import Trace

S = TypeVar("S", bound=Scene)


@dataclass(frozen=True)
class Level:
    """Take a channel from its controller and hold it; None hands it back. A valve is open above 0.5."""

    channel: str
    level: float | None


@dataclass(frozen=True)
class Pull:
    """Tie a part to a point in space with a soft spring; None lets go."""

    pick_id: int
    target: Sequence[float] | None


@dataclass(frozen=True)
class Action:
    """Do something by name, such as killing a node, to a part or to the whole."""

    name: str
    pick_id: int | None = None


class Event(NamedTuple):
    """Something that happened in a run, which no signal shows."""

    time: float
    text: str
    warns: bool = False  # the results after it deserve less trust


Input = Level | Pull | Action
_MOST_STEPS = 2**62  # kernels count them in 64 bits


class Simulation(ABC, Generic[S]):
    """A scene in motion. The same scene, seed and inputs give the same run, however it is sampled."""

    batch_size: ClassVar[int] = 1  # sample_batch is quickest on multiples of this

    _listed: tuple[Scene | None, Mapping[str, Signal]] = None, {}  # a scene, and its signals

    def __init__(self, scene: S, seed: int = 0, threads: int | None = None) -> None:
        require_runnable(scene)
        self.scene = scene
        self.seed = whole(seed, "A seed")
        self._inputs: list[tuple[float, Input]] = []

    @property
    @abstractmethod
    def time(self) -> float:
        """Simulated seconds so far."""

    @property
    @abstractmethod
    def steps(self) -> int:
        """Time steps so far."""

    @property
    def finished(self) -> bool:
        """Whether a stop condition other than the duration has been met."""
        return False

    @abstractmethod
    def frame(self, field: str = "") -> Frame:
        """The present picture, optionally with the values of one of scene.fields()."""

    def signal(self, name: str) -> Signal | None:
        scene, listed = self._listed
        if scene is not self.scene:  # a live run asks for every name in every frame
            self._listed = scene, listed = self.scene, self.scene.signals()
        return listed.get(name) or self.scene.signal(name)

    def part(self, pick_id: int) -> Part | None:
        """What a pick id stands for now, which differs from the scene's answer once a body has grown."""
        return self.scene.part(pick_id)

    def events(self) -> list[Event]:
        """Those so far, in order."""
        return []

    def actions(self) -> tuple[str, ...]:
        """The actions that need no part."""
        return ()

    def advance_to(self, time: float) -> None:
        """Step to the first step boundary at or after this time. Raises BlewUp."""
        time = seconds(time, "A run can only advance to")
        while self._inputs and self._inputs[0][0] <= time:
            self._advance_to(self._inputs[0][0])
            self._receive(self._inputs.pop(0)[1])
        self._advance_to(time)

    def send(self, given: Input, at: float | None = None) -> None:
        """Give an input now, or at a later simulated time."""
        given = _well_formed(given)
        if at is None or (at := seconds(at, "An input can only be sent at")) <= self.time:
            self._receive(given)
        else:
            bisect.insort(self._inputs, (at, given), key=lambda timed: timed[0])

    def read(self, signals: Sequence[str] | None = None) -> dict[str, float]:
        """The present value of the named signals, or of all."""
        names = self._checked(signals)
        return dict(zip(names, map(float, self._read(names)), strict=True))

    def sample(
        self, times: ArrayLike, signals: Sequence[str] | None = None, progress: Progress | None = None
    ) -> Trace:
        """Advance through rising times, reading at each. Ends early if the run finishes."""
        names, wanted = self._checked(signals), rising(times)
        values = np.empty((len(names), len(wanted)))
        for index, time in enumerate(wanted):
            self.advance_to(time)
            values[:, index] = self._read(names)
            if progress:
                progress.report((index + 1) / len(wanted))
            if self.finished:
                wanted = np.append(wanted[:index], min(time, self.time))
                break
        return Trace(wanted, dict(zip(names, values[:, : len(wanted)], strict=True)))

    def apply(self, scene: S) -> bool:
        """Go on with a changed scene. False, and nothing changes, if it needs a restart."""
        if type(scene) is not type(self.scene) or scene.faults():
            return False
        if not self._apply(scene):
            return False
        self.scene = scene
        return True

    def save_state(self) -> dict[str, Array]:
        """All that load_state needs to go on exactly, as plain arrays fit for numpy.savez."""
        waiting = [(time, type(given).__name__, asdict(given)) for time, given in self._inputs]
        state = {name: np.array(array) for name, array in self._state().items()}
        return state | {"inputs": np.array(json.dumps(waiting, default=list))}

    def load_state(self, state: Mapping[str, Array]) -> None:
        """Go on from a state that a simulation of the same scene saved."""
        sorts = {sort.__name__: sort for sort in (Level, Pull, Action)}
        if missing := {"inputs", *self._state()} - state.keys():
            raise SceneError(f"That is not a saved state of this scene: it lacks '{min(missing)}'.")
        waiting = json.loads(str(state["inputs"]))
        self._restore({name: np.array(array) for name, array in state.items() if name != "inputs"})
        self._inputs = [(time, sorts[sort](**values)) for time, sort, values in waiting]

    @classmethod
    def sample_batch(
        cls,
        scenes: Sequence[S],
        seeds: Sequence[int],
        times: Sequence[Array],
        signals: Sequence[str],
        progress: Progress | None = None,
    ) -> list[Trace]:
        """A full-length trace for each scene. A kind overrides this if it can share the work."""
        traces = []
        for scene, seed, wanted in zip(scenes, seeds, times, strict=True):
            values, error = np.full((len(signals), len(wanted)), np.nan), ""
            simulation = cls(scene, seed, threads=1)
            names = simulation._checked(signals)
            try:
                for index, time in enumerate(wanted):
                    if progress:
                        progress.check()
                    simulation.advance_to(time)
                    values[:, index] = simulation._read(names)
            except BlewUp as failure:
                error = str(failure)
            traces.append(Trace(wanted, dict(zip(signals, values, strict=True)), error))
        return traces

    @abstractmethod
    def _advance_to(self, time: float) -> None: ...

    @abstractmethod
    def _read(self, signals: Sequence[str]) -> Sequence[float] | Array: ...

    @abstractmethod
    def _receive(self, given: Input) -> None:
        """Raises SceneError for an input that this kind or scene does not take."""

    @abstractmethod
    def _apply(self, scene: S) -> bool: ...

    @abstractmethod
    def _state(self) -> dict[str, Array]: ...

    @abstractmethod
    def _restore(self, state: dict[str, Array]) -> None: ...

    def _checked(self, signals: Sequence[str] | None) -> list[str]:
        if signals is None:
            return list(self.scene.signals())
        names = signal_names(signals)
        for name in names:
            if self.signal(name) is None:
                raise unknown_signal(self.scene, name)
        return names


def _well_formed(given: object) -> Input:
    """In plain Python values, which a saved state can hold and the caller cannot change any more."""
    match given:
        case Level(channel, level):
            if not isinstance(channel, str):
                raise SceneError(f"A channel is named by its key, a string such as '1', not {channel!r:.60}.")
            if level is not None and number(level) is None:
                raise SceneError(f"A level is a finite number, or None to hand it back, not {level!r:.60}.")
            return Level(channel, None if level is None else number(level))
        case Pull(pick_id, None):
            return Pull(whole(pick_id, "A pick id"), None)
        case Pull(pick_id, target):
            point = finite_array(target)
            if point is None or point.shape != (3,):
                raise SceneError(f"A pull's target is a point, x, y and z in metres, not {target!r:.60}.")
            return Pull(whole(pick_id, "A pick id"), point.tolist())
        case Action(str(name), pick_id):
            return Action(name, None if pick_id is None else whole(pick_id, "A pick id"))
    raise SceneError(f"send() takes one Level, Pull or named Action at a time, not {given!r:.60}.")


def require_runnable(scene: Scene) -> None:
    if faults := [remark.text for remark in scene.faults()]:
        raise SceneError("\n".join(faults))


def unknown_signal(scene: Scene, name: str) -> SceneError:
    return SceneError(f"There is no signal '{name}'. {suggest(name, scene.signals())}")


def steps_until(time: float, step: float) -> int:
    """The first step boundary at or after a time, forgiving rounding."""
    if time / step > _MOST_STEPS:
        raise SceneError(f"{time:g} s is more steps of {step:.2g} s than can be counted.")
    return max(0, math.ceil(time / step - 1e-3))
