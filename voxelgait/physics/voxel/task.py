"""What a robot is asked to do. The scenery is the scene's own; the task says the rest in its signals."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from voxelgait.physics.model import ZERO, Cell, Key, Model, Vector, parameter
from voxelgait.physics.scene import Signal

Sense = Literal["position", "velocity", "strain", "touch", "activation"]
SENSES: dict[Sense, int] = {"position": 3, "velocity": 3, "strain": 1, "touch": 1, "activation": 1}
TALLIES = {
    "reward": Signal("", "What the episode has earned so far"),
    "success": Signal("", "1 while the task's mark is met"),
    "failed": Signal("", "The number of the task's limit that was broken, or 0"),
}
GOAL_SIGNALS = {
    "goal.ahead": Signal("m", "How far the goal lies ahead of the robot, as it is heading"),
    "goal.left": Signal("m", "How far the goal lies to its left"),
    "goal.up": Signal("m", "How far the goal lies above it"),
    "goal.distance": Signal("m", "From the robot to the goal, seen from above"),
    "goal.bearing": Signal("rad", "How far the robot must turn left to face the goal"),
}


class Start(Model):
    """The box that the robot begins in, and how far a seed displaces it."""

    low: Cell = parameter(Cell(), "voxels", "The lowest cell of the box.")
    size: Cell = parameter(Cell(1, 1, 1), "voxels", "A robot must fit in it.")
    shift: Vector = parameter(ZERO, "m", "The most that it is moved: either way, but only up.", shown_in="mm")
    turn: float = parameter(0.0, "rad", "The most that it is turned either way.", shown_in="°", ge=0)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if min(self.size) < 1:
            raise ValueError("size: each side should be at least 1")
        return self


class Goal(Model):
    at: Vector = parameter(ZERO, "m", "Where it lies at the start.", shown_in="mm")
    body: Key | None = parameter(None, help="The goal moves with this body.", refers_to="bodies")


class Spread(Model):
    """A seed adds an even draw to a parameter."""

    path: str = parameter("", help="Such as world.terrain.height.", max_length=300)
    low: float = parameter(0.0, "", "The least that is added.", ge=-1e15, le=1e15)
    high: float = parameter(0.0, "", "The most that is added.", ge=-1e15, le=1e15)
    either_way: bool = parameter(False, help="Half of the seeds subtract it.")


class Reading(Model):
    signal: str = parameter("x", max_length=300)
    scale: float = parameter(1.0, "", "The factor on it. Networks learn best from numbers near 1.")


class Term(Model):
    signal: str = parameter("x", max_length=300)
    weight: float = parameter(1.0, "", "The reward for one unit.")
    counts: Literal["gain", "best", "sum"] = parameter(
        "gain", help="Its change since the start; the best change so far; or its sum over time in seconds."
    )


class Range(Model):
    signal: str = parameter("x", max_length=300)
    least: float | None = parameter(None, "", "In the signal's unit; unset, there is no bound.")
    most: float | None = parameter(None, "", "In the signal's unit; unset, there is no bound.")


class Draw(NamedTuple):
    """What one seed makes of a task."""

    shift: Vector
    turn: float
    changes: dict[str, Any]


class Task(Model):
    """An episode lasts for the scene's duration, unless a limit is broken first."""

    name: str = parameter("", max_length=200)
    about: str = parameter("", help="The mark of success in words.", max_length=2000)
    interval: float = parameter(
        0.05, "s", "One control step, after which it is judged.", shown_in="ms", ge=1e-6, le=1e6
    )
    start: Start = parameter(Start(), help="Where the robot begins.")
    varied: dict[Key, Spread] = parameter({}, help="What else differs from seed to seed.")
    goal: Goal | None = parameter(None, help="Adds the signals goal.distance, goal.bearing and more.")
    reward: dict[Key, Term] = parameter({}, help="These add up to the signal 'reward'.")
    mark: dict[Key, Range] = parameter({}, help="Success is for all of these to hold at the end.")
    ends_at_mark: bool = parameter(False, help="The episode ends as soon as the mark is met.")
    limits: dict[Key, Range] = parameter({}, help="The episode fails as soon as one of these does not hold.")
    penalty: float = parameter(0.0, "", "Taken off the reward for failing or blowing up.", ge=0)
    observed: dict[Key, Reading] = parameter({}, help="The signals that a learning agent sees.")
    looks: tuple[Vector, ...] = parameter(
        (), "m", "It also sees the ground at these points, ahead and to the left of itself.", hidden=True
    )
    senses: tuple[Sense, ...] = parameter(tuple(SENSES), help="What it sees of each voxel.", advanced=True)

    def signals(self) -> dict[str, Signal]:
        return TALLIES | (GOAL_SIGNALS if self.goal else {})

    def needed_signals(self) -> Iterator[tuple[str, str]]:
        """Each with the path that names it."""
        for table in ("reward", "mark", "limits", "observed"):
            for key, own in getattr(self, table).items():
                yield own.signal, f"task.{table}.{key}.signal"

    def failure(self, failed: float) -> str:
        """The signal 'failed' in words."""
        if not 0 < failed <= len(self.limits):
            return "It blew up." if failed else ""
        key, limit = list(self.limits.items())[int(failed) - 1]
        return f"It broke the limit '{key}', on the signal {limit.signal}."

    def draw(self, seed: int, value_at: Callable[[str], Any]) -> Draw:
        chances = np.random.default_rng(seed % 2**64).random(4 + 2 * len(self.varied)).tolist()
        x, y, z, turn = chances[:4]
        changes: dict[str, Any] = {}
        for spread, chance, side in zip(self.varied.values(), chances[4::2], chances[5::2], strict=True):
            added = spread.low + chance * (spread.high - spread.low)
            added *= -1 if spread.either_way and side < 0.5 else 1
            value = changes.get(spread.path, value_at(spread.path))
            changes[spread.path] = value + (round(added) if isinstance(value, int) else added)
        most = self.start.shift
        shift = Vector((2 * x - 1) * most.x, (2 * y - 1) * most.y, z * most.z)
        return Draw(shift, (2 * turn - 1) * self.start.turn, changes)
