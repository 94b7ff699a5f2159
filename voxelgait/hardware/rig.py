"""A connected rig."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

from voxelgait.hardware import protocol
from voxelgait.hardware.errors import ConnectionLost, RigError
from voxelgait.hardware.link import FLASH_ADVICE, Link, TrafficListener
from voxelgait.hardware.plan import Plan
from voxelgait.hardware.ports import VIRTUAL, Port
from voxelgait.hardware.profile import RigProfile

HEARTBEAT = 0.2  # s


class Ping(NamedTuple):
    time: float
    distance: float  # NaN if no echo came back


class Switch(NamedTuple):
    time: float
    valves: frozenset[int]  # those that inflate from now on


Event = Ping | Switch


class Rig:
    """Times are seconds on the board's clock, from the handshake.

    It has no thread of its own, on purpose: the board hears from us only while someone calls `poll`,
    so a program that hangs leaves the rig as safe as one that dies. Only `interrupt` is for other threads.
    """

    def __init__(self, port: Port, profile: RigProfile, on_traffic: TrafficListener | None = None) -> None:
        self.port, self.profile = port, profile
        self.listeners: list[Callable[[Event], None]] = []
        self.time = 0.0
        self.state = "IDLE"  # or MANUAL or PLAY
        self.stopped_by = "BOOT"  # why the board last made itself safe
        self.inflating: frozenset[int] = frozenset()
        self._link = Link(port, self._on_event, on_traffic)
        self._stored_setup = "NONE"
        self._stamp: int | None = None
        self._milliseconds = 0
        self._status_due = 0.0
        try:
            self._link.shake_hands()
            self._ask_status()
            self.start_ranging()
        except BaseException:
            port.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def synthetic(self) -> bool:
        return self.port.name == VIRTUAL

    @property
    def is_set_up(self) -> bool:
        """Whether the board holds the profile's pins and limits."""
        return self._stored_setup == str(protocol.digest(self.profile.setup_commands()))

    def write_setup(self) -> None:
        """Stores the profile's pins and limits in the board's EEPROM."""
        self.stop()
        commands = self.profile.setup_commands()
        for command in (*commands, f"SAVE {protocol.digest(commands)}"):
            self._link.request(command)
        self._ask_status()
        self.start_ranging()

    def play(self, plan: Plan, cycles: int) -> float:
        """Uploads a gait and switches to it. Returns when it starts, which is once every cube has rested."""
        self.require_setup()
        if self.state == "PLAY" and plan.scene.gait.timeline_end():  # the board has room for one timeline
            self.stop()
        for command in plan.commands:
            self._link.request(command)
        self.start_ranging()
        reply = self._link.request(f"PLAY {cycles} {protocol.digest(plan.commands)}")
        start = self._seconds(self._understood(reply, 1)[0])
        self.state = "PLAY"
        return start

    def open_valve(self, number: int, seconds: float | None = None) -> None:
        """Inflates for that long, or for as long as the limit allows."""
        self.require_setup()
        milliseconds = self.profile.longest_ms if seconds is None else round(seconds * 1000)
        self._link.request(f"OPEN {number} {milliseconds}")
        self.state = "MANUAL"

    def close_valve(self, number: int) -> None:
        self._link.request(f"CLOSE {number}")

    def type_command(self, text: str) -> str:
        """Sends what a person typed, as exactly one command, and returns the answer."""
        verb, *numbers = text.upper().split() or [""]
        if verb not in protocol.COMMANDS:
            raise RigError(f"'{text:.40}' is no command. The commands are {', '.join(protocol.COMMANDS)}.")
        names, command = protocol.COMMANDS[verb], " ".join([verb, *numbers])
        too_long = len(protocol.seal(f"{protocol.MAX_SEQUENCE} {command!a}")) > protocol.MAX_LINE
        if len(numbers) != len(names) or not all(map(protocol.is_number, numbers)) or too_long:
            raise RigError(f"Type it as: {' '.join([verb, *(f'<{name}>' for name in names)])}")
        return " ".join(["OK", *self._link.request(command)])

    def stop(self) -> None:
        """Makes the rig safe, and waits for the board to say so."""
        self._link.request("STOP")
        self._ask_status()

    def interrupt(self) -> None:
        """Stops the rig from any thread. Until `resume`, whatever could start a valve raises Cancelled."""
        self._link.interrupt()

    def resume(self) -> None:
        self._link.interrupted = False

    def check(self) -> None:
        """Raises Cancelled after `interrupt`."""
        self._link.check()

    def poll(self) -> None:
        """Takes in what the board has sent, and tells it that we are still here."""
        if self.port.clock() >= self._status_due:
            self._ask_status()
        self._link.listen()

    def wait(self, seconds: float) -> None:
        until = self.port.clock() + seconds
        while self.port.clock() < until:
            self.check()
            self.poll()

    def close(self) -> None:
        try:
            self.interrupt()
            with suppress(RigError):
                self._link.request("STOP")
        finally:
            self._link.close()

    def require_setup(self) -> None:
        if not self.is_set_up:
            holds = "no pin map" if self._stored_setup == "NONE" else "other pins or limits than the profile"
            raise RigError(
                f"The board on {self.port.name} holds {holds}. Check the profile against the wiring, then "
                "write it to the board: in the rig console's pin map, or with 'voxelgait rig setup'."
            )

    def start_ranging(self) -> None:
        if self.is_set_up and self.profile.echo_pin is not None:
            self._link.request(f"RANGE {protocol.PING_INTERVALS_MS.start}")

    def _ask_status(self) -> None:
        """Also makes up for events that were lost on the way."""
        self._status_due = self.port.clock() + HEARTBEAT
        reply = self._understood(self._link.request("STATUS"), 2, words=5)
        stamp, mask, self.state, self.stopped_by, self._stored_setup = reply[:5]
        self._switched(self._seconds(stamp), int(mask))

    def _understood(self, reply: list[str], numbers: int, words: int = 1) -> list[str]:
        if len(reply) < words or not all(protocol.is_number(word, 10) for word in reply[:numbers]):
            raise ConnectionLost(f"The board's answer '{' '.join(reply)}' makes no sense. {FLASH_ADVICE}")
        return reply

    def _on_event(self, words: list[str]) -> None:
        if len(words) < 3 or not protocol.is_number(words[1], 10):
            return
        name, stamp, value = words[:3]
        if name == "RANGE":
            echo = int(value) if protocol.is_number(value) else math.nan
            ping = Ping(self._seconds(stamp), echo * self.profile.metres_per_echo_us)
            self.time = max(self.time, ping.time)
            self._tell(ping)
        elif name == "VALVES" and protocol.is_number(value):
            self._switched(self._seconds(stamp), int(value))
        elif name == "SAFE":
            self.time, self.state, self.stopped_by = self._seconds(stamp), "IDLE", value

    def _switched(self, time: float, mask: int) -> None:
        valves = frozenset(bit + 1 for bit in range(protocol.MAX_VALVES) if mask >> bit & 1)
        self.time = time
        if valves != self.inflating:
            self.inflating = valves
            self._tell(Switch(time, valves))

    def _tell(self, event: Event) -> None:
        for listener in tuple(self.listeners):
            listener(event)

    def _seconds(self, word: str) -> float:
        """Unwraps a time stamp. They come a little out of order, since a ping's is that of its start."""
        stamp, half = int(word), protocol.CLOCK_WRAP // 2
        if self._stamp is not None:
            self._milliseconds += (stamp - self._stamp + half) % protocol.CLOCK_WRAP - half
        self._stamp = stamp
        return self._milliseconds / 1000
