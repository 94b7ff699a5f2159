"""Playing a gait on a rig and recording what its sensor sees."""

import math
from collections import deque
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from voxelgait.errors import FileError
from voxelgait.hardware.errors import ConnectionLost, RigError
from voxelgait.hardware.link import TrafficListener
from voxelgait.hardware.plan import Plan, make_plan, profile_for
from voxelgait.hardware.ports import VIRTUAL, SerialPort
from voxelgait.hardware.profile import RigProfile, load_profile, profile_path
from voxelgait.hardware.rig import Event, Ping, Rig, Switch
from voxelgait.hardware.virtual.port import VirtualPort
from voxelgait.hardware.virtual.robot import VirtualRig
from voxelgait.io.files import PathLike, require_apart
from voxelgait.io.rig_recording import DONE, Journal, RigRecording, is_rig_recording
from voxelgait.io.scenes import READABLE
from voxelgait.jobs import Progress
from voxelgait.physics.scene import Scene

# How a run can end before its time.
STOPPED, LOST, QUIET = "stopped", "connection lost", "the board did not hear from the computer"
TRAVEL_LIMIT, TOO_NEAR, NO_ECHO = (
    "travel limit reached",
    "too near to the sensor",
    "out of the sensor's sight",
)
UNWRITABLE = "cut short because the file could not be written"
OUT_OF_RANGE = (TRAVEL_LIMIT, TOO_NEAR, NO_ECHO)

AGREEING_PINGS = 5  # fewer could be stray echoes
LONGEST_BLINDNESS = 2.0  # s


def record(
    scene: Scene,
    port: str | VirtualRig,
    duration: float | None = None,
    *,
    profile: RigProfile | None = None,
    signal: str | None = None,
    save_to: PathLike | None = None,
    progress: Progress | None = None,
) -> RigRecording:
    """Play a scene's gait on a rig for a duration, by default the scene's, and return the recording.

    `port` is a device, "virtual" or a VirtualRig. The profile is by default the saved one.
    The recording's `ending` says if a limit cut it short. `save_to` is written as the data arrives.
    """
    profile = profile or default_profile(scene, port)
    if save_to is not None:
        _require_no_input(save_to)
    run = Run(make_plan(scene, profile, signal), scene.duration if duration is None else duration)
    with connect(port, profile, run.plan.scene, run.plan.signal) as rig:
        return run.play(rig, progress, save_to)


def _require_no_input(path: PathLike) -> None:
    """A scene or profile in memory does not know its file, so any file that could be it is spared."""
    require_apart([path], [profile_path()])
    target = Path(path).resolve()
    if (
        target.suffix.lower() in READABLE.keys() - {".txt"}
        and target.is_file()
        and not is_rig_recording(target)
    ):
        raise FileError(path, "is a scene or a profile, which would be lost. Choose another name.")


def default_profile(scene: Scene, port: str | VirtualRig) -> RigProfile:
    """The saved one. If there is none, only the virtual rig can be made to measure."""
    is_real = isinstance(port, str) and port != VIRTUAL
    return load_profile() if is_real or profile_path().exists() else profile_for(scene)


def connect(
    port: str | VirtualRig,
    profile: RigProfile,
    scene: Scene | None = None,
    signal: str | None = None,
    on_traffic: TrafficListener | None = None,
) -> Rig:
    """Opens a port and shakes hands, which starts no valve. The scene is the virtual rig's robot."""
    if isinstance(port, str) and port != VIRTUAL:
        return Rig(SerialPort(port), profile, on_traffic)
    virtual = VirtualPort(VirtualRig() if isinstance(port, str) else port)
    if scene is not None:
        virtual.mount(scene, profile, signal)
    rig = Rig(virtual, profile, on_traffic)
    rig.write_setup()
    return rig


class Run:
    """One playing of a gait. Any thread can take the recording so far, also after a failure."""

    def __init__(self, plan: Plan, duration: float, home: float | None = None) -> None:
        """The travel limit counts from the range `home`, or else from where the robot starts."""
        self.plan, self.duration = plan, duration
        self.began = ""
        self.played = 0.0  # seconds so far, by the board's clock
        self.ending = STOPPED
        self._cycles = plan.cycles_in(duration)
        self._home = home
        self._start = math.inf
        self._synthetic = False
        self._events: list[Event] = []
        self._columns = {key: number for number, key in plan.channels.items()}  # a valve for each channel
        self._written = 0  # how many of the events the journal has seen
        self._inflating: frozenset[int] = frozenset()  # as of the last of those

    def play(
        self, rig: Rig, progress: Progress | None = None, save_to: PathLike | None = None
    ) -> RigRecording:
        """However this ends, the rig is safe afterwards, and `save_to` holds what had arrived."""
        fence = _Fence(rig.profile, self._home)
        journal = None if save_to is None else Journal(save_to)
        listeners = [self._events.append, fence.watch]
        rig.listeners += listeners
        try:
            self._begin(rig, journal)
            while rig.state == "PLAY" and rig.time < self._start + self.duration and not fence.crossed:
                rig.poll()
                self._write_news(journal)
                rig.check()
                self.played = min(max(rig.time - self._start, 0), self.duration)
                if progress:
                    progress.report(self.played / self.duration)
            by_board = {"DONE": DONE, "QUIET": QUIET}.get(rig.stopped_by, STOPPED)
            self.ending = fence.crossed or (DONE if rig.state == "PLAY" else by_board)
        except ConnectionLost:
            self.ending = LOST
            raise
        finally:
            if self.ending != LOST:
                with suppress(ConnectionLost):  # the board then stops by itself
                    rig.stop()
            rig.listeners = [listener for listener in rig.listeners if listener not in listeners]
            if journal and self.began:
                with suppress(FileError):  # an error here would hide the one that ended the run
                    self._write_news(journal)
                journal.finish(self.recording())
        return self.recording()

    def _begin(self, rig: Rig, journal: Journal | None) -> None:
        self._synthetic = rig.synthetic
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        with journal.beginning(replace(self.recording(), started=now)) if journal else nullcontext():
            self._start = rig.play(self.plan, self._cycles)
        self.began = now

    def _write_news(self, journal: Journal | None) -> None:
        if journal is None or self.ending == UNWRITABLE:  # nothing may follow a row that broke off
            return
        news, self._written = self._events[self._written :], len(self._events)
        try:
            for event in filter(self._belongs, news):
                if isinstance(event, Switch):
                    self._inflating = event.valves
                distance = event.distance if isinstance(event, Ping) else None
                levels = [number in self._inflating for number in self._columns.values()]
                journal.add(round(event.time - self._start, 3), distance, levels)
        except FileError:
            self.ending = UNWRITABLE
            raise

    def _belongs(self, event: Event) -> bool:
        """The valves' last shutting counts, though it comes after the end."""
        return self._start <= event.time and (
            isinstance(event, Switch) or event.time <= self._start + self.duration
        )

    def recording(self) -> RigRecording:
        events = list(filter(self._belongs, self._events[:]))
        pings = [event for event in events if isinstance(event, Ping)]
        switches = [event for event in events if isinstance(event, Switch)]
        return RigRecording(
            scene=self.plan.scene,
            signal=self.plan.signal,
            times=np.round([ping.time - self._start for ping in pings], 3),
            ranges=np.array([ping.distance for ping in pings]),
            valve_times=np.round([switch.time - self._start for switch in switches], 3),
            levels={
                key: np.array([number in switch.valves for switch in switches], float)
                for key, number in self._columns.items()
            },
            synthetic=self._synthetic,
            ending=self.ending,
            started=self.began,
        )


class _Fence:
    """Notices when the robot leaves the stretch in which it may move."""

    def __init__(self, profile: RigProfile, home: float | None) -> None:
        self.crossed = ""
        self._profile, self._home = profile, home
        self._latest: deque[float] = deque(maxlen=AGREEING_PINGS)
        self._last_seen = math.inf  # a sensor that never saw the robot does not stop it

    def watch(self, event: Event) -> None:
        if not isinstance(event, Ping):
            return
        if math.isnan(event.distance):
            if event.time - self._last_seen > LONGEST_BLINDNESS:
                self.crossed = NO_ECHO
            return
        self._last_seen = event.time
        self._latest.append(event.distance)
        if len(self._latest) < AGREEING_PINGS:
            return
        home = self._home = median(self._latest) if self._home is None else self._home
        if max(self._latest) < self._profile.nearest:
            self.crossed = TOO_NEAR
        elif min(abs(distance - home) for distance in self._latest) > self._profile.travel_limit:
            self.crossed = TRAVEL_LIMIT


class RestReading(NamedTuple):
    distance: float
    noise: float  # a standard deviation in metres, without the outliers
    pings: int
    missing: int
    outliers: int


def measure_at_rest(rig: Rig, seconds: float = 3.0) -> RestReading:
    """What the sensor reads while nothing moves."""
    rig.require_setup()
    if rig.profile.echo_pin is None:
        raise RigError("The profile has no sensor. Give it a trigger pin and an echo pin.")
    rig.stop()
    rig.start_ranging()
    rig.wait(rig.profile.rest_ms / 1000)
    events: list[Event] = []
    rig.listeners.append(events.append)
    try:
        rig.wait(seconds)
    finally:
        rig.listeners.remove(events.append)
    distances = np.array([event.distance for event in events if isinstance(event, Ping)])
    echoes = distances[np.isfinite(distances)]
    if len(echoes) < AGREEING_PINGS:
        raise RigError(
            "The sensor hears no echo. Aim it at a flat face 3 cm to 4 m away, and check its wires."
        )
    centre = float(np.median(echoes))
    spread = max(1.4826 * float(np.median(np.abs(echoes - centre))), rig.profile.metres_per_echo_us)
    kept = echoes[np.abs(echoes - centre) <= 5 * spread]
    noise = float(kept.std(ddof=1))
    return RestReading(centre, noise, len(distances), len(distances) - len(echoes), len(echoes) - len(kept))
