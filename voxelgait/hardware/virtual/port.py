"""The port called `virtual`."""

import threading
import time
from collections import deque

from voxelgait.hardware.plan import pneumatic
from voxelgait.hardware.ports import READ_WAIT, VIRTUAL
from voxelgait.hardware.profile import RigProfile
from voxelgait.hardware.virtual.board import Board
from voxelgait.hardware.virtual.robot import Robot, VirtualRig
from voxelgait.physics.scene import Scene


class VirtualPort:
    """The board's time passes only while the host waits for it, so a seed gives one result at any speed."""

    name = VIRTUAL

    def __init__(self, settings: VirtualRig) -> None:
        self.settings = settings
        self.board = Board()
        self.robot: Robot | None = None
        self._written: deque[bytes] = deque()
        self._arrived = threading.Event()  # as a real board does, it answers STOP without waiting
        self._due = 0.0

    def mount(self, scene: Scene, profile: RigProfile, signal: str | None = None) -> None:
        """Puts a robot on the rig, in place of any other."""
        self.robot = self.board.bench = Robot(self.settings, pneumatic(scene), profile, signal)

    def clock(self) -> float:
        return self.board.now / 1000

    def read(self) -> bytes:
        self._arrived.clear()
        while self._written:
            self.board.receive(self._written.popleft())
        if not self.board.output:
            self.board.run(round(READ_WAIT * 1000))
            self._keep_pace()
        return self.board.take_output()

    def write(self, data: bytes) -> None:
        self._written.append(data)
        self._arrived.set()

    def close(self) -> None:
        self.robot = self.board.bench = None

    def _keep_pace(self) -> None:
        if self.settings.speed is None:
            return
        if self.robot:  # in small parts, or a slow robot would keep the board from listening
            self.robot.catch_up(self.board.now, self._arrived.is_set)
        speed = self.settings.speed if self.board.state == "PLAY" else 1.0
        now = time.monotonic()
        self._due = max(self._due + READ_WAIT / speed, now - 0.1)  # it makes up for short delays only
        self._arrived.wait(max(0.0, self._due - now))
