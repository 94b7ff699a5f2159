"""Play, pause, step and reset; live changes; replay. This is the window's side of a run."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from voxelgait.app.running.catching_up import CatchUp
from voxelgait.app.running.history import Film, Samples
from voxelgait.app.running.retake import Script
from voxelgait.app.running.worker import Report, Worker
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.runs import sample_times
from voxelgait.physics.scene import Scene
from voxelgait.physics.scene import Signal as SignalInfo
from voxelgait.physics.simulation import Event, Input, require_runnable
from voxelgait.physics.trace import Trace
from voxelgait.workflows.sweeps import Sweep

POLL_MS = 10
# A twin that fills much of a core is drawn less often, so that a click on STOP finds the window free.
SLOW_TWIN, SLOW_TWIN_GAP = 8, 0.1  # times real time; seconds
STALL_SECONDS = 2.0
SAMPLES_PER_FRAME = 4  # at any speed, the replay of the scene's duration is at least this fine
MOST_SIGNALS = 200  # of a scene's own; the others are sampled once they are watched


class State(Enum):
    AT_REST = "at rest"  # the scene as it is edited
    PLAYING = "playing"
    PAUSED = "paused"
    ENDED = "ended"  # finished, blown up or a recording: it can be replayed but not continued


class Runner(QObject):
    """Holds the frame that the view shows, whether of the scene at rest, a run or its replay."""

    state_changed = Signal()
    frame_changed = Signal(object)  # the Frame
    sampled = Signal()  # trace() has grown, or begun again
    field_changed = Signal()
    loaded = Signal()  # another scene altogether, rather than an edit
    solved = Signal()  # the frame is now the static solution
    swept = Signal()  # the film and the samples are now the states of a sweep
    happened = Signal()  # the events have changed
    noted = Signal(str)
    failed = Signal(object)  # the exception

    def __init__(self, scene: Scene, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.scene = scene  # the document's, or one that is previewed
        self.state = State.AT_REST
        self.field = ""
        self.seed = 0
        self.speed = 1.0  # simulated seconds per second; infinity is flat out
        self.stops_at_duration = False
        self.frame: Frame = scene.frame()
        self.film = Film()  # these two outlast a reset, until the next run starts
        self.samples = Samples(1.0)
        self.ran = scene  # the scene that they are of
        self.events: list[Event] = []
        self.catch_up = CatchUp(self)
        self.actions: tuple[str, ...] = ()  # those that need no part
        self.preparing = False  # the simulator is loading or compiling
        self.is_twin = False  # the run keeps in step with the rig
        self.solving = False  # the run seeks the static solution
        self.replay_time: float | None = None  # set while an earlier frame is shown
        self.capacity = 0.0  # times real time that the simulation could reach
        self._watched: list[str] = []
        self._worker: Worker | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=40)  # wall and simulated times
        self._polled = self._heard = 0.0  # when the worker was last asked, and last had news
        self._over = False  # the worker's run has finished
        self._timer = QTimer(self, interval=POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self.catch_up.done.connect(self._caught_up)
        self.catch_up.failed.connect(self.noted)

    @property
    def time(self) -> float:
        """Of the frame that is shown."""
        return self.frame.time

    @property
    def playing(self) -> bool:
        return self.state is State.PLAYING

    @property
    def at_rest(self) -> bool:
        return self.state is State.AT_REST

    @property
    def live(self) -> bool:
        """Whether the frame is of a simulation that takes inputs."""
        return self._worker is not None and self.replay_time is None and self.state is not State.ENDED

    @property
    def is_solved(self) -> bool:
        """Whether the frame is a static solution."""
        return self.solving and self.state is State.ENDED and self.replay_time is None

    @property
    def sweep(self) -> Sweep | None:
        """Set if the last run was one. Its times then count its states."""
        return self.catch_up.source if isinstance(self.catch_up.source, Sweep) else None

    @property
    def rate(self) -> float:
        """Simulated seconds per second, of late."""
        if not self.playing or len(self._recent) < 2:
            return 0.0
        (began, first), (now, last) = self._recent[0], self._recent[-1]
        return (last - first) / max(now - began, 1e-6)

    def trace(self) -> Trace:
        """The samples of the present or last run."""
        return self.samples.trace()

    def values(self) -> dict[str, float]:
        """Each sampled signal at the time of the shown frame. Empty at rest."""
        trace = self.trace()
        if self.at_rest or not len(trace.times):
            return {}
        index = max(int(trace.times.searchsorted(self.time + self.samples.gap * 1e-3, "right")) - 1, 0)
        return {name: float(values[index]) for name, values in trace.signals.items()}

    def part(self, pick_id: int) -> Part | None:
        return (self._worker if self._worker and self._worker.ready else self.scene).part(pick_id)

    def signal(self, name: str) -> SignalInfo | None:
        """Also knows the signals of parts that have grown during the run."""
        known = (
            (self.sweep and self.sweep.about.get(name)) or self.ran.signal(name) or self.scene.signal(name)
        )
        return known or (self._worker.signal(name) if self._worker else None)

    # What to run

    def load(self, scene: Scene) -> None:
        """Start afresh with another scene."""
        keeps_field = type(scene) is type(self.scene) and self.field in scene.fields()
        self.scene = scene
        self._forget(scene, None)
        self._watched = [name for name in self._watched if scene.signal(name)]
        if self.field and not keeps_field:
            self.field = ""
            self.field_changed.emit()
        self.reset()
        self.loaded.emit()
        self.sampled.emit()

    def follow(self, scene: Scene) -> None:
        """The scene was edited. A run takes the change as it goes if it can, and else starts again."""
        self.scene = scene
        if self.field and self.field not in scene.fields():
            self.set_field("")
        if self._worker and self.live and not self.solving:
            self.ran = scene
            self._worker.apply(scene)
            self._worker.signals = self._signals()
        else:
            self.reset()

    def show_recording(self, frames: Sequence[Frame], trace: Trace, sweep: Sweep | None = None) -> None:
        """Replay an earlier run of the loaded scene, or show the last state of a sweep."""
        self.reset()
        self._forget(sweep.states[0][0] if sweep else self.scene, sweep or Script(self.scene))
        self.film.frames = list(frames)
        self.samples.add(trace)
        self.sampled.emit()
        self.scrub(math.inf if sweep else 0.0)
        if sweep:
            self.swept.emit()

    def watch(self, signals: Sequence[str]) -> None:
        """Sample these too from now on, such as the signals of a single part."""
        self._watched = list(dict.fromkeys([*signals, *self._watched]))[:MOST_SIGNALS]
        if self._worker:
            self._worker.signals = self._signals()
            self._worker.resample()
        self._complete()

    def unwatch(self) -> None:
        """Later runs sample only the scene's own signals."""
        self._watched = []

    def set_field(self, field: str) -> None:
        """Colour by one of scene.fields(); empty shows the body's own colours."""
        if field == self.field:
            return
        self.field = field
        self.field_changed.emit()
        if self.at_rest:
            self._show(self.scene.frame(field))
        elif self._worker:
            self._worker.colour_by(field)
        self.catch_up.is_stale = bool(self.film.frames)
        self._complete()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._recent.clear()
        if self._worker:
            self._worker.speed = speed

    def send(self, given: Input) -> None:
        """Give the simulation a Level, Pull or Action. At rest, that starts it."""
        if self.at_rest:
            self.play()
        if self._worker and (self.live or self.is_solved):
            self._worker.send(given)

    def ask(self, question: Callable[[Any], Any]) -> Any:
        """Waits for a function of the live simulation. Raises its SceneError."""
        if not (self._worker and self._worker.ready and self.live):
            raise SceneError("Play the scene first, and leave the replay.")
        try:
            return self._worker.ask(question).result(STALL_SECONDS)
        except TimeoutError:
            raise SceneError("The simulation is busy. Try again in a moment.") from None

    # The transport

    def play(self) -> None:
        if self.state is State.ENDED and self.replay_time is None:
            self.reset()
        if self.replay_time is not None:
            if self.replay_time >= self.film.frames[-1].time:
                self.replay_time = 0.0
        elif worker := self._worker or self._start(self.scene):
            self.catch_up.cancel()
            stops = self.solving or (self.stops_at_duration and self.time < self.scene.duration * (1 - 1e-6))
            worker.run_to(self.ran.duration if stops else math.inf, paced=not self.solving)
        else:
            return
        self._recent.clear()
        self._polled = self._heard = time.monotonic()
        self._timer.start()
        self._enter(State.PLAYING)

    def pause(self) -> None:
        if self.playing:
            if self._worker:
                self._worker.run_to(None)
            self._enter(State.PAUSED)
            self._complete()

    def toggle(self) -> None:
        self.pause() if self.playing else self.play()

    def step(self) -> None:
        """On by one frame."""
        self.pause()
        if self.replay_time is not None:
            self.scrub(next((f.time for f in self.film.frames if f.time > self.time), math.inf))
        elif self.state is not State.ENDED:
            self.step_to(self.time + SAMPLES_PER_FRAME * _sample_gap(self.scene))

    def step_to(self, time: float) -> None:
        """Flat out to a time, and wait there: for keeping up with another clock."""
        if worker := self._worker or self._start(self.scene):
            worker.run_to(time, paced=False)
            self._enter(State.PAUSED)

    def reset(self) -> None:
        """Back to the scene at rest. The last run can still be plotted and replayed."""
        self._drop_worker()
        self.catch_up.cancel()
        self._timer.stop()
        self.solving, self.is_twin, self.replay_time = False, False, None
        self._show(self.scene.frame(self.field))
        self._enter(State.AT_REST)

    def solve(self) -> None:
        """Run flat out to the static equilibrium; `solved` follows."""
        static = self.scene.static()
        if static is None:
            self.failed.emit(SceneError("This kind of robot has no static solver."))
            return
        self.reset()
        if self._start(static):
            self.solving = True
            self.play()

    def scrub(self, to: float) -> None:
        """Show the last run at a time. At its end, a run that can go on is live again."""
        if self.film.frames:
            self.pause()
            self._replay(to)
            self._enter(State.PAUSED if self._worker and not self._over else State.ENDED)
            self._complete()

    def shutdown(self) -> None:
        self._timer.stop()
        self.catch_up.cancel()
        self._drop_worker(wait=5.0)

    # Behind the scenes

    def _signals(self) -> list[str]:
        return list(dict.fromkeys([*list(self.scene.signals())[:MOST_SIGNALS], *self._watched]))

    def _start(self, scene: Scene) -> Worker | None:
        try:
            require_runnable(scene)
        except SceneError as fault:
            self.failed.emit(fault)
            return None
        self._worker = Worker(scene, self.seed, self.field, self._signals(), _sample_gap(scene))
        self._forget(scene, self._worker.script)
        self._worker.speed = self.speed
        self._worker.frame_gap = SAMPLES_PER_FRAME * self.samples.gap
        self.preparing, self.capacity, self._over = True, 0.0, False
        self._timer.start()
        self.sampled.emit()
        return self._worker

    def _forget(self, scene: Scene, source: Script | Sweep | None) -> None:
        """The last run, to make room for one of this scene."""
        self.ran, self.film, self.samples, self.events = scene, Film(), Samples(_sample_gap(scene)), []
        self.catch_up.begin(source)
        self.happened.emit()

    def _complete(self) -> None:
        """While the run stands still, work out what it did not record."""
        if not (self.at_rest or self.solving or (self.playing and self.live)):
            known = [name for name in self._watched if self.signal(name)]
            self.catch_up.fill(self.film, self.samples, self.field, known)

    def _caught_up(self) -> None:
        if not self.live:
            self._show(self.film.at(self.time))
        self.sampled.emit()

    def _drop_worker(self, wait: float = 0.0) -> None:
        if self._worker:
            self._worker.stop(wait)
        self._worker, self.preparing, self.actions = None, False, ()

    def _poll(self) -> None:
        now = time.monotonic()
        if self.is_twin and self.capacity < SLOW_TWIN and now - self._heard < SLOW_TWIN_GAP:
            return
        elapsed, self._polled = now - self._polled, now
        if worker := self._worker:
            reports = [worker.reports.popleft() for _ in range(len(worker.reports))]
            if reports:
                self._heard = now
                self._take(worker, reports)
            elif self.playing and self.live and not self.preparing and now - self._heard > STALL_SECONDS:
                self.preparing = True  # such as for a field that has not been compiled yet
                self.state_changed.emit()
        if self.playing and self.replay_time is not None:
            self._play_replay(elapsed)

    def _take(self, worker: Worker, reports: list[Report]) -> None:
        for report in reports:
            for frame in report.frames:
                self.film.add(frame)
            for samples in report.samples:
                self.samples.add(samples)
            if report.capacity:
                self.capacity += (report.capacity - self.capacity) * (0.05 if self.capacity else 1)
            if report.events is not None and report.events != self.events:
                self.events = report.events
                self.happened.emit()
            if report.refusal:
                self.noted.emit(report.refusal)
        worker.sample_gap = self.samples.gap
        worker.frame_gap = max(self.film.gap, SAMPLES_PER_FRAME * self.samples.gap)
        last = reports[-1]
        if self.preparing or last.actions != self.actions:
            self.preparing, self.actions = False, last.actions
            self.state_changed.emit()
        if self.film.frames and self.replay_time is None:
            self._recent.append((self._polled, self.film.frames[-1].time))
            self._show(self.film.frames[-1])
        self.sampled.emit()
        if last.needs_restart:
            self._restart()
        elif last.error:
            self._drop_worker()
            self.solving = False
            self._enter(State.ENDED) if self.film.frames else self.reset()
            self.failed.emit(last.error)
        elif halt := next((report for report in reports if report.halted), None):
            self._halt(halt.finished)

    def _restart(self) -> None:
        was_playing = self.playing
        self.reset()
        if was_playing and not any(remark.blocks_run for remark in self.scene.remarks()):
            self.play()
            self.noted.emit("That change needs a fresh start, so the run began again.")

    def _halt(self, finished: bool) -> None:
        at_duration = self.time >= self.ran.duration * (1 - 1e-6)
        self._over = finished or (self.solving and at_duration)
        if self.solving and finished:
            self._enter(State.ENDED)
            self.solved.emit()
        elif self.solving and at_duration:
            self.solving = False
            self._enter(State.ENDED)
            self.failed.emit(SceneError("The body did not come to rest. Is something holding it?"))
        elif finished:
            self._enter(State.ENDED)
            self.noted.emit("The run has met its stop condition.")
        elif self.playing and self.stops_at_duration and at_duration:
            self._enter(State.PAUSED)

    def _replay(self, to: float) -> None:
        end = self.film.frames[-1].time
        self.replay_time = None if to >= end and self._worker else min(max(to, 0.0), end)
        self._show(self.film.at(min(to, end)))

    def _play_replay(self, elapsed: float) -> None:
        end = self.film.frames[-1].time
        speed = self.speed if math.isfinite(self.speed) else end / 2
        self._replay((self.replay_time or 0.0) + elapsed * speed)
        self._recent.append((self._polled, self.replay_time or end))
        if self.replay_time is None and not self._over:
            self.play()
        elif self.replay_time in (None, end):
            self._enter(State.ENDED)

    def _show(self, frame: Frame) -> None:
        if frame is not self.frame:
            self.frame = frame
            self.frame_changed.emit(frame)

    def _enter(self, state: State) -> None:
        if state is not self.state:
            self.state = state
            self.state_changed.emit()


def _sample_gap(scene: Scene) -> float:
    return float(sample_times(scene.duration)[1])
