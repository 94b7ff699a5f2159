"""Commands that are acknowledged, over a port that may damage or lose lines."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from voxelgait.errors import Cancelled
from voxelgait.hardware import protocol
from voxelgait.hardware.errors import ConnectionLost, Refused, RigError
from voxelgait.hardware.ports import VIRTUAL, Port

RETRY_AFTER = 0.12  # s: several tries fit into the board's patience with a quiet host
GIVE_UP_AFTER = 3.0
LAST_CALL = 0.5  # s of tries, where an answer is not expected
BOOT_TIME = 1.5  # s: left in peace, the Mega's bootloader starts the sketch after 0.84
BOOTLOADER_HOLD = 11.0  # s: after any byte it stays for 5 to 9 of silence, depending on its build
FOREIGN_LINES = 5  # so many damaged lines come from another sketch, since the bootloader says nothing
ALWAYS_ALLOWED = ("STOP", "STATUS")
FLASH_ADVICE = "Write the sketch out with 'voxelgait rig firmware DIR' and upload it with the Arduino IDE."
RESET_ADVICE = "If this happens when valves switch, give them their own supply and flyback diodes."

Direction = Literal["sent", "received", "damaged"]
TrafficListener = Callable[[Direction, str], None]


class Link:
    """One thread uses it, and only `interrupt` is for others."""

    def __init__(
        self, port: Port, on_event: Callable[[list[str]], None], on_traffic: TrafficListener | None = None
    ) -> None:
        self.port = port
        self._on_event = on_event
        self._on_traffic = on_traffic or (lambda direction, text: None)
        self._splitter = protocol.LineSplitter()
        self._lines: deque[bytes] = deque()
        self._sequence = 0
        self._reply: list[str] | None = None
        self._heard_sound_line = False
        self._last_damaged = ""
        self._damaged_lines = 0
        self._given_up = False
        self._writing = threading.Lock()
        self.interrupted = False

    def shake_hands(self) -> None:
        """Waits for the board, which resets when its port is opened, and checks its firmware."""
        if self.port.name != VIRTUAL:
            # What comes now is left over in the USB bridge, and says nothing about the board.
            deadline = self.port.clock() + BOOT_TIME
            while self.port.clock() < deadline:
                self.port.read()
        heard = self._await_sketch()
        answer = self._exchange("HELLO", GIVE_UP_AFTER if heard else LAST_CALL)
        if answer is None and heard and self._await_sketch():  # that line was stale too
            answer = self._exchange("HELLO")
        if answer is None:
            says = f"says '{self._last_damaged}'" if self._last_damaged else "does not answer"
            raise RigError(
                f"The device on {self.port.name} {says}: it is not running voxelgait's firmware. "
                + FLASH_ADVICE
            )
        reply = self._accepted("HELLO", answer)
        if reply[:2] != [protocol.NAME, str(protocol.VERSION)]:
            raise RigError(
                f"The board on {self.port.name} speaks '{' '.join(reply[:2])}', but this program speaks "
                f"'{protocol.NAME} {protocol.VERSION}'. {FLASH_ADVICE}"
            )

    def request(self, command: str) -> list[str]:
        """The words after OK."""
        if not self._given_up:
            if (reply := self._exchange(command)) is not None:
                return self._accepted(command, reply)
            self._given_up = True
            # After a reset our retries hold the bootloader. Once it has let go, the sketch can tell.
            if self._await_sketch() and self._exchange("STATUS", LAST_CALL) == ["ERR", "HELLO"]:
                raise self._was_reset()
        raise ConnectionLost(
            f"The board on {self.port.name} stopped answering. It shuts its valves by itself within "
            f"a second. Check its cable and power, then connect again. {RESET_ADVICE}"
        )

    def _await_sketch(self) -> bool:
        """Sends nothing, and returns whether a sound line came in the time that a bootloader can stay."""
        self._heard_sound_line, self._damaged_lines = False, 0
        deadline = self.port.clock() + BOOTLOADER_HOLD
        while self.port.clock() < deadline and self._damaged_lines < FOREIGN_LINES:
            self.listen()
            if self._heard_sound_line or self.interrupted:
                break
        return self._heard_sound_line

    def _exchange(self, command: str, patience: float = GIVE_UP_AFTER) -> list[str] | None:
        """The reply, if one comes in time. A retry carries the same number, so the board acts only once."""
        self._sequence = self._sequence % protocol.MAX_SEQUENCE + 1
        self._reply = None
        body, deadline = f"{self._sequence} {command}", self.port.clock() + patience
        while self._reply is None and self.port.clock() <= deadline:
            with self._writing:
                if command not in ALWAYS_ALLOWED:
                    self.check()
                # The leading line end parts it from whatever damage came before.
                self.port.write(b"\n" + protocol.seal(body))
            self._on_traffic("sent", body)
            retry_at = self.port.clock() + RETRY_AFTER
            self.listen()
            while self._reply is None and self.port.clock() < retry_at:
                self.listen()
        return self._reply

    def listen(self) -> None:
        """Handles what has arrived, waiting a moment if nothing has."""
        if not self._lines:
            self._lines.extend(self._splitter.feed(self.port.read()))
        while self._lines:
            line = self._lines.popleft()
            body = protocol.unseal(line)
            if body is None or not (body.isascii() and body.isprintable()):
                self._last_damaged = ascii(line.decode("latin-1"))[1:-1]
                self._damaged_lines += 1
                self._on_traffic("damaged", self._last_damaged)
                continue
            self._heard_sound_line = True
            self._on_traffic("received", body)
            first, *words = body.split(" ")
            if first == "!":
                self._on_event(words)
            elif first == str(self._sequence) and words[:1] in (["OK"], ["ERR"]):
                self._reply = words
                return  # what came after the reply must be handled after it

    def interrupt(self) -> None:
        """From any thread: sends STOP at once, and lets nothing follow that could start a valve."""
        with self._writing, suppress(ConnectionLost):
            self.interrupted = True
            self.port.write(b"\nSTOP\n")
        self._on_traffic("sent", "STOP")

    def check(self) -> None:
        if self.interrupted:
            raise Cancelled("Stopped.")

    def close(self) -> None:
        with self._writing:
            self.port.close()

    def _accepted(self, command: str, reply: list[str]) -> list[str]:
        if reply[0] == "OK":
            return reply[1:]
        code = " ".join(reply[1:])
        if code == "HELLO":
            raise self._was_reset()
        if code == "VERB":
            raise Refused(
                f"The board's firmware is too old for '{command.split()[0]}': it plays gaits, but no"
                f" timelines. {FLASH_ADVICE}"
            )
        raise Refused(f"The board refused '{command}': {protocol.REFUSALS.get(code, code)}.")

    def _was_reset(self) -> ConnectionLost:
        return ConnectionLost(
            f"The board on {self.port.name} was reset, which shut its valves. {RESET_ADVICE} "
            "Connect again to go on."
        )
