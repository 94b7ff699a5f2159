"""The lines that host and board exchange. docs/rig-protocol.md is the specification."""

import re
from binascii import crc_hqx
from collections.abc import Iterable

NAME, VERSION = "voxelgait", 1
BAUD = 115_200
MAX_LINE = 63  # bytes, without the line end
MAX_SEQUENCE = MAX_CYCLES = 65_535
MAX_VALVES, MAX_STEPS = 24, 400
MAX_LIMIT_MS = 60_000
PERIODS_US = range(10_000, 600_000_001)
CLOCK_WRAP = 2**32
QUIET_MS = 750  # without a sound line for this long, the board makes itself safe
PING_INTERVALS_MS = range(60, 60_001)  # the HC-SR04's data sheet asks for 60 ms between pings
ECHOES_US = range(100, 23_501)  # about 2 cm to 4 m

# Pins 0 and 1 are the serial port, and the bootloader blinks pin 13.
PINS = frozenset(range(2, 70)) - {13}
PULLED_UP_PINS = frozenset({20, 21})  # SDA and SCL have 10 kΩ to 5 V on the board
ECHO_PINS = frozenset({10, 11, 12, *range(50, 54), *range(62, 70)})  # these have pin-change interrupts

# Each command with the names of its numbers.
COMMANDS = {
    "HELLO": (),
    "STOP": (),
    "STATUS": (),
    "SETUP": ("valves", "longest_ms", "rest_ms", "pump_pin", "pump_active_low", "trigger_pin", "echo_pin"),
    "PIN": ("valve", "fill_pin", "empty_pin", "active_low"),
    "SAVE": ("digest",),
    "GAIT": ("period_us", "pulses"),
    "PULSE": ("valve", "start_us", "length_us"),
    "STEPS": ("steps", "until_ms"),
    "STEP": ("time_ms", "mask"),
    "PLAY": ("cycles", "digest"),
    "OPEN": ("valve", "ms"),
    "CLOSE": ("valve",),
    "RANGE": ("interval_ms",),
}
REFUSALS = {
    "SYNTAX": "it takes other numbers",
    "VALUE": "a number is out of range",
    "SETUP": "the board has no pins for it. Write the pin map to the board first",
    "PIN": "a pin cannot be used for that, or is used twice",
    "BUSY": "the valves are in use. Stop first",
    "LIMIT": "it would break the longest inflation or the least emptying time",
    "REST": "that valve is still open, or its cube is still emptying",
    "UPLOAD": "the upload before it was incomplete or damaged",
}

_SEALED = re.compile(rb"(.*)\*([0-9A-F]{4})", re.DOTALL)
_LINE_END = re.compile(rb"[\r\n]")


def checksum(data: bytes, running: int = 0xFFFF) -> int:
    """CRC-16/CCITT-FALSE."""
    return crc_hqx(data, running)


def seal(body: str) -> bytes:
    data = body.encode("ascii")
    return b"%s*%04X\n" % (data, checksum(data))


def unseal(line: bytes) -> str | None:
    """The body of a line, or None if its checksum is missing or wrong."""
    found = _SEALED.fullmatch(line)
    if not found or len(line) > MAX_LINE or checksum(found[1]) != int(found[2], 16):
        return None
    return found[1].decode("latin-1")


def digest(commands: Iterable[str], running: int = 0xFFFF) -> int:
    """One checksum over the commands of an upload, by which the board knows that it has them all."""
    return checksum("".join(f"{command}\n" for command in commands).encode("ascii"), running)


def is_number(word: str, digits: int = 9) -> bool:
    return word.isascii() and word.isdecimal() and len(word) <= digits


class LineSplitter:
    """Cuts a stream into lines. Of an over-long line it keeps just enough to show that it was."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, self._unfinished = (part[: MAX_LINE + 1] for part in _LINE_END.split(self._unfinished + data))
        return [line for line in lines if line]
