"""The window's side of a rig: the connection, the profile, and whatever the rig is doing."""

import gc
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from voxelgait.errors import Cancelled, VoxelgaitError
from voxelgait.hardware import runs
from voxelgait.hardware.errors import RigError, WiringWarning
from voxelgait.hardware.ports import VIRTUAL
from voxelgait.hardware.profile import RigProfile, load_profile, profile_path, save_profile
from voxelgait.hardware.rig import Event, Ping, Rig, Switch
from voxelgait.hardware.session import Session
from voxelgait.hardware.virtual.port import VirtualPort
from voxelgait.hardware.virtual.robot import VirtualRig
from voxelgait.jobs import LIVE_RUN, give_way
from voxelgait.physics.scene import Scene

if TYPE_CHECKING:
    from voxelgait.app.workbench import Workbench

POLL_MS = 40
RECENT_PINGS = 300
FASTEST = 1000.0  # times real time; with no bound at all, an idle virtual rig would take a whole core


class Traffic(NamedTuple):
    time: float  # on the computer's clock
    direction: str  # as the link names it, or "note" and "problem" for what the window adds
    text: str


class _Task(NamedTuple):
    future: Future[Any]
    activity: str
    on_done: Callable[[Any], Any] | None


class RigControl(QObject):
    """The rig's thread never touches Qt: a timer collects what it did, and every signal is the window's."""

    changed = Signal()  # the connection, the profile or the activity
    polled = Signal()  # often, while connected
    stopped = Signal()  # by the user, or by the end of the connection
    traffic = Signal(list)
    noted = Signal(str, str)  # text and role

    def __init__(self, bench: "Workbench", parent: QObject) -> None:
        super().__init__(parent)
        warnings.simplefilter("ignore", WiringWarning)  # the window shows these itself
        self.bench = bench
        self.port = ""
        self.rig: Rig | None = None  # to be read only; work goes through `do`
        self.virtual = VirtualRig(speed=1.0)
        self.pings: deque[Ping] = deque(maxlen=RECENT_PINGS)
        self.lit: frozenset[int] = frozenset()  # inflating, or pulsed too briefly to be seen otherwise
        self._session: Session | None = None
        self._tasks: list[_Task] = []
        self._inbox: deque[Traffic | Event] = deque()
        self._mounted: tuple[Scene, RigProfile, VirtualRig] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def connecting(self) -> bool:
        return self._session is not None and self.rig is None

    @property
    def activity(self) -> str:
        """What keeps the rig busy, if anything does."""
        return next((task.activity for task in reversed(self._tasks) if task.activity), "")

    def profile(self, scene: Scene | None = None) -> RigProfile:
        """The saved profile. Without one, the standard pins, which reach a real board only if written."""
        if profile_path().exists():
            return load_profile()
        try:
            return runs.default_profile(scene or self.bench.scene, self.port or VIRTUAL)
        except VoxelgaitError:  # a real port, or a scene that no rig can drive
            return RigProfile()

    def set_profile(self, profile: RigProfile) -> None:
        save_profile(profile)
        if self.rig:
            self.do(lambda rig: None)
        self.changed.emit()

    def connect_to(self, port: str) -> None:
        self.port, self._mounted = port, None
        profile, inbox = self.profile(), self._inbox

        def connect() -> Rig:
            if port == VIRTUAL:  # this thread then simulates its robot
                give_way(LIVE_RUN)
            rig = runs.connect(
                self._virtual_settings() if port == VIRTUAL else port,
                profile,
                on_traffic=lambda direction, text: inbox.append(Traffic(time.time(), direction, text)),
            )
            rig.listeners.append(inbox.append)
            return rig

        self.pings.clear()
        self._session = Session(connect)
        self._timer.start()
        self.changed.emit()

    def close(self, wait: float = 0.0) -> None:
        """Stops the rig and lets go of its port."""
        if self._session:
            self._session.close(wait)

    def stop(self) -> None:
        if self._session:
            self._session.stop()
        self.stopped.emit()

    def do(
        self,
        work: Callable[[Rig], Any],
        on_done: Callable[[Any], Any] | None = None,
        *,
        activity: str = "",
        scene: Scene | None = None,
    ) -> None:
        """Runs work(rig) on the rig's thread, with the profile in force and the scene on a virtual rig.

        Long work names its `activity`. Nothing is queued behind it: no valve may open by surprise later.
        """
        session = self.require_free()
        wanted = scene or self.bench.scene, self.profile(scene), self._virtual_settings()

        def prepared(rig: Rig) -> Any:
            self._prepare(rig, wanted, afresh=scene is not None)
            return work(rig)

        if activity:  # a collection of the whole heap would leave STOP deaf for a tenth of a second
            gc.freeze()
        self._tasks.append(_Task(session.submit(prepared), activity, on_done))
        self.changed.emit()

    def require_free(self) -> Session:
        if self._session is None or self.rig is None:
            raise RigError("No rig is connected. Choose a port in the toolbar and press Connect.")
        if self.activity:
            raise RigError(f"The rig is busy {self.activity}. Stop it first.")
        return self._session

    def attempt(self, act: Callable[..., Any], *arguments: Any) -> bool:
        """For what a click starts: a refusal is shown in the console, where it blocks nothing."""
        try:
            act(*arguments)
        except VoxelgaitError as error:
            self.note(str(error), "warning")
            return False
        return True

    def note(self, text: str, role: str = "") -> None:
        self.traffic.emit([Traffic(time.time(), "problem" if role else "note", text)])
        self.bench.message.emit(text, role)
        self.noted.emit(text, role)

    def _virtual_settings(self) -> VirtualRig:
        return self.virtual.model_copy(update={"speed": min(self.virtual.speed or FASTEST, FASTEST)})

    def _prepare(self, rig: Rig, wanted: tuple[Scene, RigProfile, VirtualRig], afresh: bool) -> None:
        scene, rig.profile, settings = wanted
        if not isinstance(rig.port, VirtualPort) or (wanted == self._mounted and not afresh):
            return
        rig.write_setup()
        rig.port.settings = settings
        rig.port.mount(scene, rig.profile)
        rig.wait(rig.profile.rest_ms / 1000)
        self._mounted = wanted

    def _poll(self) -> None:
        if (session := self._session) is None:
            return
        alive, finished = session.alive, [task for task in self._tasks if task.future.done()]
        news = [self._inbox.popleft() for _ in range(len(self._inbox))]
        self.pings.extend(item for item in news if isinstance(item, Ping))
        inflating = session.rig.inflating if alive and session.rig else frozenset()
        self.lit = inflating.union(*(item.valves for item in news if isinstance(item, Switch) and alive))
        self.traffic.emit([item for item in news if isinstance(item, Traffic)])
        if alive and session.rig and not self.rig:
            self._on_connected(session.rig)
        self._tasks = [task for task in self._tasks if task not in finished]
        if not alive:
            self._session, self.rig, self.port = None, None, ""
            self._timer.stop()
            self.stopped.emit()
        if finished or not alive:
            self.changed.emit()
        self.polled.emit()
        # Last, since these may open a dialog, during which the timer goes on calling here.
        for task in finished:
            self._finish(task)
        if not alive and session.failure:
            self.note(str(session.failure), "danger")
            self.bench.report(session.failure)

    def _on_connected(self, rig: Rig) -> None:
        self.rig = rig
        if rig.synthetic:
            self.note("Connected to the virtual rig. All that it measures is synthetic.")
            self.attempt(self.do, lambda rig: None)
        elif self.attempt(rig.require_setup):
            self.note(f"Connected to {self.port}.")
        for warning in rig.profile.warnings:
            self.note(warning, "warning")
        self.changed.emit()

    def _finish(self, task: _Task) -> None:
        if task.activity:
            gc.unfreeze()
        error = task.future.exception()
        if error is None and task.on_done:
            task.on_done(task.future.result())
        elif isinstance(error, VoxelgaitError):
            self.note(str(error), "" if isinstance(error, Cancelled) else "warning")
        elif error:
            self.bench.report(error)
