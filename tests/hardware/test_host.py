"""Ports, the handshake and stopping. The only devices opened are ptys made here."""

import errno
import inspect
import os
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

from tests.hardware.boards import SteppedPort, Twin, arduino_core
from tests.hardware.robots import wave_worm
from voxelgait.errors import Cancelled
from voxelgait.hardware import ports, protocol
from voxelgait.hardware.errors import ConnectionLost, Refused, RigError
from voxelgait.hardware.plan import make_plan
from voxelgait.hardware.ports import SerialPort
from voxelgait.hardware.profile import RigProfile
from voxelgait.hardware.rig import Rig
from voxelgait.hardware.runs import NO_ECHO, QUIET, TOO_NEAR, TRAVEL_LIMIT, Run, connect, measure_at_rest
from voxelgait.hardware.session import Session
from voxelgait.jobs import Progress

PLAN = make_plan(wave_worm(), RigProfile())


@pytest.fixture
def pty():
    ends = os.openpty()
    yield os.ttyname(ends[1])
    for end in ends:
        os.close(end)


def ready(port=None):
    rig = Rig(port or SteppedPort(Twin()), RigProfile())
    rig.write_setup()
    return rig


def test_likely_arduinos_come_first_and_the_virtual_rig_last(monkeypatch):
    seen = [("a", "n/a", None), ("b", "USB Serial", 0x1A86), ("c", "Modem", 0x1234), ("d", "Mega", 0x2341)]
    found = [SimpleNamespace(device=name, description=about, vid=vid) for name, about, vid in seen]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: found)
    assert [port.name + "*" * port.likely for port in ports.find_ports()] == ["b*", "d*", "a", "c", "virtual"]


def test_a_port_is_opened_exclusively(pty):
    first = SerialPort(pty)
    with pytest.raises(RigError, match="is in use"):
        SerialPort(pty)
    first.close()
    SerialPort(pty).close()


def test_missing_permission_says_how_to_get_it(pty, monkeypatch):
    def forbidden(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(RigError, match="dialout"):
        patch.setattr(os, "open", forbidden)  # the tests may run as root
        SerialPort(pty)


def test_what_is_no_port_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("kept")
    with pytest.raises(RigError, match="There is no port"):
        SerialPort(str(tmp_path / "ttyACM9"))
    with pytest.raises(RigError, match="There is no port"):
        SerialPort("loop://")  # pyserial's URLs are not honoured
    with pytest.raises(RigError, match="cannot be opened as a serial port"):
        SerialPort(str(tmp_path / "notes.txt"))
    assert (tmp_path / "notes.txt").read_text() == "kept"


@pytest.mark.parametrize(("cause", "advice"), [(PermissionError, "in use"), (FileNotFoundError, "no port")])
def test_windows_errors_are_read_from_pyserials_text(monkeypatch, cause, advice):
    wording = "could not open port {!r}: {!r}"
    assert wording in Path(inspect.getfile(serial)).with_name("serialwin32.py").read_text()

    def fail(name, *_, **__):
        raise serial.SerialException(wording.format(name, cause(13, "in the system's language")))

    monkeypatch.setattr(serial, "Serial", fail)
    with pytest.raises(RigError, match=advice):
        SerialPort("COM3")


def test_pins_and_vendors_agree_with_the_arduino_core():
    core = arduino_core()
    variant = (core / "variants/mega/pins_arduino.h").read_text()
    listed = variant.partition("// Pins: ")[2].partition("\n")[0]
    assert {int(pin) for pin in listed.split(",")} & protocol.PINS == protocol.ECHO_PINS
    assert "#define LED_BUILTIN 13" in variant
    boards = (core / "boards.txt").read_text().splitlines()
    vendors = {int(line.partition("=")[2], 16) for line in boards if line.startswith("mega.vid.")}
    assert vendors and vendors <= set(ports.ARDUINO_VENDORS)


class Booting(SteppedPort):
    """A Mega whose port was just opened: its bootloader starts the sketch after a second,
    or after nine of silence once it has received a byte."""

    leaves_at = 1.0

    def read(self):
        output = super().read()
        if self.leaves_at is None:
            return output
        if self.clock() > self.leaves_at:
            self.leaves_at = None
            self.board.reset()
        return b""

    def write(self, data):
        if self.leaves_at is None:
            super().write(data)
        else:
            self.leaves_at = self.clock() + 9


def test_the_handshake_takes_as_long_as_the_board_needs():
    assert 1.5 < Rig(Booting(Twin()), RigProfile()).port.clock() < 2.1
    assert connect("virtual", RigProfile()).port.clock() < 1
    held = Booting(Twin())
    held.write(b"?")
    assert 9 < Rig(held, RigProfile()).port.clock() < 9.1


def test_a_reset_is_recognised_behind_the_slowest_bootloader():
    rig = ready(Booting(Twin()))
    rig.port.leaves_at = rig.port.clock() + 1
    with pytest.raises(ConnectionLost, match=r"was reset.*flyback diodes"):
        rig.wait(1)


def test_a_board_that_only_stopped_hearing_is_not_said_to_have_been_reset():
    rig = ready()
    rig.port.write = len
    with pytest.raises(ConnectionLost, match="stopped answering"):
        rig.wait(1)


@pytest.mark.parametrize(
    ("says", "message"),
    [
        (b"", "does not answer"),
        (b"Distance: 12 cm\x1b\r\n", r"says 'Distance: 12 cm\\x1b'"),
        (protocol.seal("1 OK voxelgait 2 24"), "speaks 'voxelgait 2'"),
    ],
)
def test_other_firmware_is_recognised(says, message):
    port = SteppedPort(Twin())
    port.board.take_output = lambda: says
    with pytest.raises(RigError, match=f"{message}.*rig firmware DIR"):
        Rig(port, RigProfile())
    assert port.clock() < (3 if says else 14)


def test_a_board_with_another_setup_is_not_played_or_rewritten_unasked():
    port = ready().port
    rig = Rig(port, RigProfile(limits={"longest_inflation": 1.2}))
    for act in (lambda: rig.play(PLAN, 1), lambda: rig.open_valve(1)):
        with pytest.raises(RigError, match="other pins or limits"):
            act()
    assert Rig(port, RigProfile(inflate_pressure=1e4)).is_set_up


def test_typed_commands_are_checked_and_answered():
    rig = ready()
    rig.wait(0.3)
    assert rig.type_command(" open  2 100 ") == "OK"
    assert rig.inflating == {2}
    with pytest.raises(Refused, match="longest inflation"):
        rig.type_command("OPEN 3 9000")
    with pytest.raises(RigError, match="OPEN <valve> <ms>"):
        rig.type_command("open 3")


def test_a_command_is_never_retried_after_stop():
    rig = ready()
    rig.wait(0.3)
    port, sent = rig.port, []

    def lose_and_press_stop(data):
        sent.append(data)
        if b"OPEN" in data:
            threading.Thread(target=rig.interrupt).start()
        else:
            stopped.set()

    stopped, read = threading.Event(), port.read
    port.write, port.read = lose_and_press_stop, lambda: stopped.wait(60) and read()
    with pytest.raises(Cancelled):
        rig.open_valve(1)
    assert sent[1:] == [b"\nSTOP\n"]


def test_ctrl_c_stops_the_rig_and_keeps_the_recording():
    rig, run = ready(), Run(PLAN, 60)

    def press(progress):
        if progress.fraction > 0.05:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.play(rig, Progress(press))
    assert (rig.state, rig.port.board.board.inflating) == ("IDLE", set())
    assert run.recording().ending == "stopped" and len(run.recording().times) >= 50


def test_a_stalled_host_finds_the_rig_stopped_and_leaves_it_so():
    rig = ready()
    stall = Progress(lambda progress: 0.1 < progress.fraction < 0.2 and rig.port.board.run(900))
    assert Run(PLAN, 10).play(rig, stall).ending == QUIET


def test_a_board_that_falls_silent_is_given_up():
    rig = ready()
    rig.port.board.take_output = bytes
    with pytest.raises(ConnectionLost, match="stopped answering"):
        Run(PLAN, 10).play(rig)


@pytest.mark.parametrize(
    ("echo_us", "ending", "at"),
    [
        (lambda t: 1000 + round(1000 * t), TRAVEL_LIMIT, 3.3),
        (lambda t: 1000 if t < 2 else 150, TOO_NEAR, 2.0),
        (lambda t: 1000 if t < 2 else None, NO_ECHO, 3.7),
        (lambda t: 20_000 if round(t / 0.06) % 7 == 0 else 1000, "done", 6.0),
        (lambda t: None, "done", 6.0),
    ],
)
def test_a_run_ends_where_the_robot_leaves_its_stretch(echo_us, ending, at):
    twin = Twin()
    rig, connected = ready(SteppedPort(twin)), twin.time
    twin.echo = lambda now: echo_us(now / 1000 - connected)
    recording = Run(PLAN, 6).play(rig)
    assert (recording.ending, twin.board.state) == (ending, "IDLE")
    assert recording.times[-1] == pytest.approx(at, abs=0.35)


def test_a_deaf_sensor_is_reported_when_measuring_noise():
    with pytest.raises(RigError, match="hears no echo"):
        measure_at_rest(ready())


def test_stop_ends_the_work_in_hand_and_all_that_waits_behind_it():
    twin, playing = Twin(), threading.Event()
    session = Session(lambda: ready(SteppedPort(twin)))
    progress = Progress(lambda job: job.fraction and playing.set())
    work = [session.submit(lambda rig: Run(PLAN, 100_000).play(rig, progress)) for _ in range(2)]
    assert playing.wait(60)
    session.stop()
    assert [type(future.exception(60)) for future in work] == [Cancelled, Cancelled]
    assert session.submit(lambda rig: rig.type_command("status")).result(60).split()[3:5] == ["IDLE", "STOP"]
    session.close(60)
    assert not session.alive and session.failure is None
    assert isinstance(session.submit(Rig.stop).exception(0), Cancelled)
