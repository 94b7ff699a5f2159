"""The thread that steps a simulation. It knows nothing of Qt."""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from voxelgait.app.running.retake import Script
from voxelgait.app.threads import join
from voxelgait.errors import SceneError
from voxelgait.jobs import LIVE_RUN, give_way
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.scene import Scene, Signal
from voxelgait.physics.simulation import Event, Input, Simulation
from voxelgait.physics.trace import Trace

TICK = 1 / 50  # wall seconds between reports, and about the longest that an order waits
MOST_FRAMES_IN_TICK = 2  # past the scene's duration; a finer replay slows a fast run and the window
EVENTS_GAP = 0.3  # wall seconds
MOST_UNREAD = 8  # reports; the worker then waits for the window


@dataclass
class Report:
    """What happened since the last report."""

    frames: list[Frame] = field(default_factory=list)
    samples: list[Trace] = field(default_factory=list)
    actions: tuple[str, ...] = ()
    events: list[Event] | None = None  # all so far, if they were looked for
    capacity: float | None = None  # simulated seconds for each second of stepping
    halted: bool = False  # it has reached the time that it was told to run to
    finished: bool = False
    needs_restart: bool = False
    refusal: str = ""  # of an input
    error: Exception | None = None


class Worker:
    """The window gives orders through these methods, sets the plain attributes, and takes from `reports`."""

    def __init__(self, scene: Scene, seed: int, field: str, signals: list[str], sample_gap: float) -> None:
        self.reports: deque[Report] = deque()
        self.script = Script(scene, seed)
        self.speed = 1.0
        self.signals = signals
        self.sample_gap = sample_gap  # simulated seconds
        self.frame_gap = math.inf  # the most simulated seconds between frames
        self._field = field
        self._orders: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._stopped = False
        self._until: float | None = None  # None while paused
        self._paced = True
        self._clock = 0.0  # the time that was last asked for; the simulation may be part of a step on
        self._next_sample = 0.0
        self._stride = sample_gap / 1000  # simulated seconds that can be stepped within a tick
        self._last_span = 0.0  # simulated seconds in the last tick
        self._events_due = 0.0
        self._report = Report()
        self._simulation: Simulation[Any]
        self.ready = False
        self._thread = threading.Thread(target=self._work, args=(scene, seed), name="physics", daemon=True)
        self._thread.start()

    def run_to(self, until: float | None, paced: bool = True) -> None:
        """Step until a simulated time, at `speed` or else flat out. None pauses."""

        def obey() -> None:
            self._until, self._paced = until, paced

        self._orders.put(obey)

    def send(self, given: Input) -> None:
        def obey() -> None:
            try:
                self._simulation.send(given)
                self.script.journal.append((self._simulation.time, given))
            except SceneError as refusal:
                self._report.refusal = str(refusal)
            self._redraw()

        self._orders.put(obey)

    def apply(self, scene: Scene) -> None:
        def obey() -> None:
            if self._simulation.apply(scene):
                self.script.journal.append((self._simulation.time, scene))
                self._redraw()
            else:
                self._report.needs_restart = self._stopped = True

        self._orders.put(obey)

    def colour_by(self, field: str) -> None:
        def obey() -> None:
            self._field = field
            self._redraw()

        self._orders.put(obey)

    def resample(self) -> None:
        """So that a paused run has a value for a signal that has just joined."""

        def obey() -> None:
            if self._until is None:
                self._sample_now()

        self._orders.put(obey)

    def ask(self, question: Callable[[Any], Any]) -> Future[Any]:
        """The answer of a function of the simulation, between two ticks."""
        answer: Future[Any] = Future()

        def obey() -> None:
            try:
                answer.set_result(question(self._simulation))
            except SceneError as refusal:
                answer.set_exception(refusal)

        self._orders.put(obey)
        return answer

    def part(self, pick_id: int) -> Part | None:
        """Asked from the window's thread, once ready. It only reads: at worst the answer is a moment old."""
        return self._simulation.part(pick_id)

    def signal(self, name: str) -> Signal | None:
        return self._simulation.signal(name) if self.ready else None

    def stop(self, wait: float = 0.0) -> None:
        self._stopped = True
        self._orders.put(lambda: None)
        join(self._thread, wait)

    def _work(self, scene: Scene, seed: int) -> None:
        give_way(LIVE_RUN)
        try:
            self._simulation = scene.simulation(seed)
            self._report.frames.append(self._simulation.frame(self._field))
            self._advance(0.0)
            self.ready = True
            due = time.monotonic()
            while not self._stopped:
                self._obey(due)
                if self._until is not None and not self._stopped and len(self.reports) < MOST_UNREAD:
                    began = time.monotonic()
                    # Time lost to a stall is not made up for, beyond a few ticks.
                    self._tick(self._until, min(TICK + max(began - due, 0.0), 5 * TICK))
                    due = began + TICK
                else:
                    due = time.monotonic() + TICK
                self._publish()
        except Exception as error:
            self._report.error = error
            self._publish()

    def _obey(self, due: float) -> None:
        """Take orders until the next tick is due."""
        while not self._stopped:
            try:
                self._orders.get(timeout=max(due - time.monotonic(), 0.0))()
            except queue.Empty:
                return

    def _tick(self, until: float, wall_seconds: float) -> None:
        simulation, start, began = self._simulation, self._clock, time.monotonic()
        goal = min(until, start + self.speed * wall_seconds) if self._paced else until
        drawn = now = start
        frame_gap = self.frame_gap
        if start > simulation.scene.duration:
            frame_gap = max(frame_gap, self._last_span / MOST_FRAMES_IN_TICK)
        while self._clock < goal and not simulation.finished and time.monotonic() < began + TICK:
            if now > drawn and now - drawn >= frame_gap * 0.999:
                self._report.frames.append(simulation.frame(self._field))
                drawn = now
            before, lap = self._clock, time.monotonic()
            self._advance(min(goal, before + self._stride, drawn + frame_gap))
            now = self._clock
            pace = (now - before) / max(time.monotonic() - lap, 1e-6)
            self._stride = max(min(4 * self._stride, pace * TICK), self.sample_gap * 1e-6)
        self._report.frames.append(simulation.frame(self._field))
        self._last_span = self._clock - start
        self._report.capacity = self._last_span / max(time.monotonic() - began, 1e-6)
        if simulation.finished or self._clock >= until:
            self._until = None
            self._report.halted, self._report.finished = True, simulation.finished
            self._sample_now()

    def _advance(self, to: float) -> None:
        gap = self.sample_gap
        count = math.floor((to - self._next_sample) / gap + 1e-6) + 1
        if count > 0:
            self._report.samples.append(self._sample(self._next_sample + gap * np.arange(count)))
            self._next_sample += gap * count
        if not self._simulation.finished:
            self._simulation.advance_to(to)
        self._clock = to

    def _sample_now(self) -> None:
        self._report.samples.append(self._sample([min(self._clock, self._simulation.time)]))

    def _sample(self, times: Any) -> Trace:
        # A part's signals go when it is deleted or dies.
        return self._simulation.sample(
            times, [name for name in self.signals if self._simulation.signal(name)]
        )

    def _redraw(self) -> None:
        if self._until is None:
            self._report.frames[-1:] = [self._simulation.frame(self._field)]

    def _publish(self) -> None:
        report = self._report
        if report.frames or report.samples or report.refusal or report.needs_restart or report.error:
            report.actions = self._simulation.actions() if self.ready else ()
            if self.ready and (report.halted or report.error or time.monotonic() > self._events_due):
                report.events, self._events_due = self._simulation.events(), time.monotonic() + EVENTS_GAP
            self._report = Report()
            self.reports.append(report)
