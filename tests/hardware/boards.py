"""The firmware in simavr and its twin in Python, behind one interface whose time the test advances."""

import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from voxelgait.hardware import protocol
from voxelgait.hardware.ports import SerialPort
from voxelgait.hardware.sketch import write_sketch
from voxelgait.hardware.virtual.board import Board

CYCLES_PER_SECOND = 16e6


def arduino_core():
    builder = shutil.which("arduino-builder")
    if not builder:
        pytest.skip("needs Debian's arduino-builder, arduino-core-avr and libsimavr-dev: run scripts/test")
    return Path(builder).parents[1] / "share/arduino/hardware/arduino/avr"


def build(folder):
    """Compiles the sketch as `rig firmware` writes it out, and the simulator. Returns the compiler's log."""
    hardware = arduino_core().parents[1]
    prefix = hardware.parents[2]
    (folder / "out").mkdir()
    sketch = [
        *("arduino-builder", "-compile", "-warnings", "all", "-fqbn", "arduino:avr:mega:cpu=atmega2560"),
        *("-hardware", hardware, "-hardware", prefix / "share/arduino-builder", "-tools", prefix / "bin"),
        # Debian's core does not compile with Debian's compiler otherwise.
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        *("-build-path", folder / "out", write_sketch(folder)),
    ]
    simulator = ["gcc", "-O2", Path(__file__).with_name("simavr_mega.c"), "-o", folder / "mega", "-lsimavr"]
    hex_file = arduino_core() / "bootloaders/stk500v2/stk500boot_v2_mega2560.hex"
    bootloader = ["avr-objcopy", "-I", "ihex", "-O", "binary", hex_file, folder / "bootloader.bin"]
    log = ""
    for command in (sketch, simulator, bootloader):
        result = subprocess.run(command, capture_output=True, text=True)
        log += result.stdout + result.stderr
        assert result.returncode == 0, log
    return log


def board_pins():
    """The number printed on the board for each port letter and bit, from the Arduino core's own table."""
    table = (arduino_core() / "variants/mega/pins_arduino.h").read_text()
    rows = re.findall(r"// P([A-L]) (\d) \*\* (\d+) \*\*", table)
    return {(letter, int(bit)): int(number) for letter, bit, number in rows}


class Firmware:
    """The compiled sketch. `history` holds each pin's (time, level); a level of None is not driven."""

    def __init__(self, folder, bootloader=False):
        command = [folder / "mega", folder / "out/voxelgait_rig.ino.elf"]
        command += [folder / "bootloader.bin"] * bootloader
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.path = next(line.split()[1] for line in self.process.stdout if line.startswith("pty "))
        self.time = 0.0
        self.history = defaultdict(lambda: [(0.0, None)])
        self._pins = board_pins()
        self._port = None

    def do(self, command, number=0):
        print(command, number, file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            word, cycles, *state = [*line.split(), "", ""][:5]
            if word == "done":
                self.time = int(cycles) / CYCLES_PER_SECOND
                return
            if word == "port":
                self._note(int(cycles) / CYCLES_PER_SECOND, state[0], int(state[1]), int(state[2]))
        raise AssertionError("the firmware crashed")

    def _note(self, time, letter, outputs, levels):
        for bit in range(8):
            if (pin := self._pins.get((letter, bit))) is not None:
                level = levels >> bit & 1 if outputs >> bit & 1 else None
                if level != self.history[pin][-1][1]:
                    self.history[pin].append((time, level))

    def powered(self, pin, active_low=False):
        """The (start, end) of each stretch in which a pin powered its load; an open one ends at infinity."""
        changes = [*self.history[pin], (float("inf"), None)]
        on = 0 if active_low else 1
        return [(time, changes[i + 1][0]) for i, (time, level) in enumerate(changes) if level == on]

    def level(self, pin):
        return self.history[pin][-1][1]

    def inflating(self, profile):
        valves = enumerate(profile.valves, 1)
        return {number for number, valve in valves if self.level(valve.fill_pin) == (not valve.active_low)}

    def run(self, milliseconds):
        self.do("run", milliseconds)

    def reset(self):
        self.do("reset")

    def set_echo(self, microseconds):
        self.do("echo", microseconds or 38_000)

    def write(self, data):
        self._serial().write(data)

    def take_output(self):
        self._serial()._serial.timeout = 0
        return self._serial()._serial.read(1 << 16)

    def _serial(self):
        self._port = self._port or SerialPort(self.path)
        return self._port

    def close(self):
        if self._port:
            self._port.close()
        self.process.kill()
        self.process.communicate()


class Twin:
    def __init__(self):
        self.board, self._echo = Board(), None
        self.board.bench = self

    @property
    def time(self):
        return self.board.now / 1000

    def switch(self, now, mask, in_use):
        pass

    def echo(self, now):
        return self._echo

    def set_echo(self, microseconds):
        self._echo = microseconds

    def inflating(self, profile):
        return self.board.inflating

    def run(self, milliseconds):
        self.board.run(milliseconds)

    def reset(self):
        self.board.reset()

    def write(self, data):
        self.board.receive(data)

    def take_output(self):
        return self.board.take_output()

    def close(self):
        pass


class SteppedPort:
    """For the real host code: the board runs while the host waits, however busy the machine is."""

    name = "test board"

    def __init__(self, board):
        self.board = board

    def clock(self):
        return self.board.time

    def read(self):
        self.board.run(10)
        return self.board.take_output()

    def write(self, data):
        self.board.write(data)

    def close(self):
        pass


class Terminal:
    """Talks to a board line by line, with none of the host's code in between."""

    def __init__(self, board):
        self.board, self.sequence, self.events = board, 0, []
        self._splitter = protocol.LineSplitter()
        board.take_output()  # opens the port, which would otherwise cut into a line
        self.listen(5)  # the firmware boots

    def listen(self, milliseconds):
        """The replies that come within that time. Events gather in `events`."""
        self.board.run(milliseconds)
        bodies = [protocol.unseal(line) for line in self._splitter.feed(self.board.take_output())]
        assert None not in bodies
        self.events += [body.split()[1:] for body in bodies if body.startswith("!")]
        return [body for body in bodies if not body.startswith("!")]

    def raw(self, data):
        """The one reply to some bytes."""
        self.board.write(data)
        for _ in range(400):
            if replies := self.listen(2):
                assert len(replies) == 1
                return replies[0]
        raise AssertionError(f"no reply to {data}")

    def ask(self, command):
        self.sequence += 1
        number, _, reply = self.raw(protocol.seal(f"{self.sequence} {command}")).partition(" ")
        assert number == str(self.sequence)
        return reply

    def upload(self, commands, closing):
        """Sends commands that must be accepted, then one that ends in their digest."""
        assert [self.ask(command) for command in commands] == ["OK"] * len(commands)
        return self.ask(f"{closing} {protocol.digest(commands)}")

    def stay(self, milliseconds):
        """Lets time pass as a living host does."""
        until = self.board.time + milliseconds / 1000
        while (left := round((until - self.board.time) * 1000)) > 0:
            self.listen(min(left, 300))
            if left > 350:
                self.ask("STATUS")

    def heard(self, name):
        return [words[1:] for words in self.events if words[0] == name]
