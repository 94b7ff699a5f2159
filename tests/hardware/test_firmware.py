"""The sketch behind its bootloader in simavr, driven by the real host code. Judged by its pins."""

import random
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest

from tests.hardware.boards import SteppedPort
from tests.hardware.robots import wave_worm
from voxelgait import load, save
from voxelgait.hardware import protocol
from voxelgait.hardware.errors import ConnectionLost, RigError
from voxelgait.hardware.plan import make_plan
from voxelgait.hardware.ports import SerialPort
from voxelgait.hardware.profile import RigProfile, Valve, save_profile, standard_valves
from voxelgait.hardware.rig import Ping, Rig
from voxelgait.hardware.runs import LOST, Run, record
from voxelgait.io.rig_recording import read_rig_recording
from voxelgait.jobs import Progress
from voxelgait.physics.control.gait import Channel

PUMP, TRIGGER = 7, 48
SOUND = 343.2  # m/s in dry air at 20 °C


def paired(active_low):
    """Five cubes with two valves each, and a pump."""
    valves = [
        Valve(channel=str(n), fill_pin=20 + 2 * n, empty_pin=21 + 2 * n, active_low=active_low)
        for n in range(1, 6)
    ]
    return RigProfile(valves=valves, pump_pin=PUMP, pump_active_low=active_low)


either_polarity = pytest.mark.parametrize("profile", [paired(False), paired(True)], ids=["high", "low"])


def connected(firmware, profile):
    firmware.set_echo(1750)
    rig = Rig(SteppedPort(firmware), profile)
    rig.write_setup()
    rig.wait(0.3)
    return rig


def fills(firmware, valve):
    return firmware.powered(valve.fill_pin, valve.active_low)


def assert_safe(firmware, profile):
    """Driven to safety, not merely let go; and no limit was broken on the way there."""
    assert firmware.level(PUMP) == profile.pump_active_low
    for valve in profile.valves:
        assert firmware.level(valve.fill_pin) == valve.active_low
        filling, emptying = fills(firmware, valve), firmware.powered(valve.empty_pin, valve.active_low)
        assert all(end - start < 1.6005 for start, end in filling)
        assert all(later[0] - earlier[1] > 0.299 for earlier, later in pairwise(filling))
        assert not any(a < d and c < b for a, b in filling for c, d in emptying)


def edges_of(channel, period, cycles):
    """From the definition of a gait."""
    starts = np.arange(-1, cycles + 1) + channel.phase % 1
    spans = np.clip(np.stack([starts, starts + channel.duty], 1), 0, cycles) * period
    return spans[spans[:, 1] - spans[:, 0] > 1e-6]


def worst_edge(firmware, profile, gait, cycles):
    """Seconds. The gait begins one tick after the pump starts, since the cubes have rested."""
    start = firmware.powered(PUMP, profile.pump_active_low)[0][0] + 0.001
    errors = [
        np.array(fills(firmware, valve)) - start - edges_of(gait.channels[valve.channel], gait.period, cycles)
        for valve in profile.valves
    ]
    return max(np.abs(error).max() for error in errors)


def test_the_sketch_compiles_without_warnings_and_can_be_uploaded(built):
    assert [line for line in built.log.splitlines() if "warning" in line and "/usr/" not in line] == []
    records = (built.folder / "out/voxelgait_rig.ino.hex").read_text().split()
    # Some of the Mega's bootloaders take these three bytes as a call for their monitor, and hang.
    assert b"!!!" not in b"".join(bytes.fromhex(record[9:-2]) for record in records)


def test_a_board_that_was_never_set_up_drives_no_pin(firmware):
    with Rig(SteppedPort(firmware), RigProfile()) as rig:
        with pytest.raises(RigError, match="holds no pin map"):
            rig.play(make_plan(wave_worm(), rig.profile), 1)
        rig.wait(1)
    driven = {pin for pin, changes in firmware.history.items() if changes != [(0.0, None)]}
    assert driven == {13}  # the LED, which the bootloader blinks


READY = protocol.seal("! READY voxelgait 1")


class Stale(SteppedPort):
    """Its USB bridge still holds bytes from before the reset, and hands them over at some time."""

    def __init__(self, board, stale, at):
        super().__init__(board)
        self.stale, self.at = stale, at

    def read(self):
        fresh = super().read()
        if self.clock() < self.at:
            return fresh
        stale, self.stale = self.stale, b""
        return stale + fresh


@pytest.mark.parametrize("at", [0, 0.5])
@pytest.mark.parametrize(
    "stale", [READY, READY[9:] + READY * 9, protocol.seal("1 OK voxelgait 1 24"), b"\xff\0\n" * 20]
)
def test_stale_input_does_not_end_the_wait_for_the_boot(firmware, stale, at):
    rig = Rig(Stale(firmware, stale, at), RigProfile())
    assert (rig.state, rig.stopped_by) == ("IDLE", "BOOT") and firmware.time < 2.1


@pytest.mark.parametrize(("stale", "within"), [(b"", 6), (READY, 11)])
def test_a_bootloader_that_a_stray_byte_holds_is_waited_for(firmware, stale, within):
    firmware.run(100)
    firmware.write(b"AT\r")  # as from a program that looks for modems
    assert Rig(Stale(firmware, stale, at=2), RigProfile()).state == "IDLE"
    assert 5 < firmware.time < within


def test_edges_of_24_valves_stay_within_2_ms_over_50_cycles_while_ranging(firmware):
    profile = RigProfile(valves=standard_valves(24), pump_pin=PUMP, limits={"least_emptying": 0.1})
    chance = random.Random(1)
    channels = {str(n): Channel(phase=chance.random(), duty=chance.uniform(0.2, 0.6)) for n in range(1, 25)}
    scene = wave_worm().replace({"gait.period": 1 / 3, "gait.channels": channels})
    recording = Run(make_plan(scene, profile), 50 / 3).play(connected(firmware, profile))
    error = worst_edge(firmware, profile, scene.gait, 50)
    print(f"edges: {error:.5f} s; echoes: {np.abs(recording.ranges - 0.3003).max():.5f} m")
    assert error < 0.002
    assert len(recording.ranges) >= 276
    assert recording.ranges == pytest.approx(1750e-6 * SOUND / 2, abs=0.002)
    pings = firmware.powered(TRIGGER)
    assert min(end - start for start, end in pings) >= 10e-6
    assert min(later[0] - earlier[0] for earlier, later in pairwise(pings)) > 0.0595


@pytest.mark.parametrize("name", ["worm", "snake", "quadruped"])
def test_the_firmware_plays_the_valve_times_that_the_simulator_used(firmware, name):
    scene = load(name)
    profile = RigProfile(valves=standard_valves(len(scene.gait.channels)), pump_pin=PUMP)
    duration = 2 * scene.gait.period
    recording = Run(make_plan(scene, profile), duration).play(connected(firmware, profile))
    start = firmware.powered(PUMP)[0][0] + 0.001
    times = np.arange(0.0005, duration - 0.002, 0.001)
    simulated = scene.simulation().sample(times, [f"level.{valve.channel}" for valve in profile.valves])
    for valve in profile.valves:
        levels = simulated[f"level.{valve.channel}"]
        expected = times[np.diff(levels, prepend=0) != 0]
        played = np.ravel(fills(firmware, valve)) - start
        assert played[played < times[-1]] == pytest.approx(expected, abs=0.002)
        reported = recording.valve_times[np.diff(recording.levels[valve.channel], prepend=0) != 0]
        assert reported == pytest.approx(played, abs=0.001)


def test_echoes_come_back_within_2_mm_or_as_missing(firmware):
    rig = connected(firmware, RigProfile())
    events = []
    rig.listeners.append(events.append)

    def readings(echo_us):
        firmware.do("echo", echo_us)
        rig.wait(0.3)
        events.clear()
        rig.wait(0.5)
        assert len(events) >= 7
        return [event.distance for event in events if isinstance(event, Ping)]

    for distance in (0.02, 0.1234, 1.0, 4.0):
        assert np.array(readings(round(2e6 * distance / SOUND))) == pytest.approx(distance, abs=0.002)
    # No sensor; the usual time-out; one that wraps the echo's timer; a make that holds Echo for long.
    for echo_us in (0, 38_000, 32_768 + 1000, 200_000):
        assert np.isnan(readings(echo_us)).all()


def test_a_run_in_real_time_through_the_public_function(firmware):
    profile, scene = paired(True), wave_worm().replace({"gait.period": 0.7})
    firmware.set_echo(1750)
    firmware.do("free")
    with Rig(SerialPort(firmware.path), profile) as rig:
        rig.write_setup()
        while rig.time < 1:
            rig.poll()
    recording = record(scene, firmware.path, 1.4, profile=profile)
    firmware.run(0)
    assert (recording.ending, recording.synthetic) == ("done", False)
    assert worst_edge(firmware, profile, scene.gait, 2) < 0.002
    assert recording.ranges == pytest.approx(0.3003, abs=0.002)
    assert_safe(firmware, profile)


@either_polarity
def test_no_pulse_at_setup_or_boot_and_emptying_valves_rest_afterwards(firmware, profile):
    connected(firmware, profile)
    firmware.reset()
    firmware.run(900 + 3100)
    assert_safe(firmware, profile)
    assert firmware.powered(PUMP, profile.pump_active_low) == []
    for valve in profile.valves:
        assert fills(firmware, valve) == []
        assert firmware.level(valve.empty_pin) == valve.active_low


@either_polarity
@pytest.mark.parametrize(("mishap", "within"), [("reset", 0.001), ("hang", 0.2)])
def test_a_reset_or_the_watchdog_in_mid_gait_ends_in_the_safe_state(firmware, profile, mishap, within):
    rig, run = connected(firmware, profile), Run(make_plan(wave_worm(), profile), 20)
    struck = []

    def strike(progress):
        if progress.fraction > 0.06 and not struck:
            assert firmware.inflating(profile)
            struck.append(firmware.time)
            firmware.do(mishap)

    with pytest.raises(ConnectionLost, match=r"was reset.*flyback diodes"):
        run.play(rig, Progress(strike))
    assert run.ending == LOST and len(run.recording().times) > 15
    Rig(SteppedPort(firmware), profile).wait(2.5)  # connecting again starts nothing
    assert_safe(firmware, profile)
    assert max(end for valve in profile.valves for _, end in fills(firmware, valve)) < struck[0] + within


@either_polarity
def test_killing_the_host_in_mid_gait_ends_in_the_safe_state_within_a_second(firmware, profile, tmp_path):
    firmware.do("free")
    with Rig(SerialPort(firmware.path), profile) as rig:
        rig.write_setup()
    save_profile(profile)
    save(wave_worm(), scene := tmp_path / "worm.json")
    command = ["-m", "voxelgait", "rig", "push", scene, "--port", firmware.path, "--duration", "600"]
    with subprocess.Popen([sys.executable, *command]) as host:
        while not firmware.inflating(profile):
            assert host.poll() is None
            with suppress(subprocess.TimeoutExpired):
                host.wait(0.1)
            firmware.do("free")
        host.kill()
    firmware.run(0)
    assert firmware.inflating(profile)
    firmware.run(1000)
    assert_safe(firmware, profile)


def test_the_recording_survives_a_pulled_cable(firmware, tmp_path):
    firmware.set_echo(1750)
    firmware.do("free")
    with Rig(SerialPort(firmware.path), RigProfile()) as rig:
        rig.write_setup()

    def pull(progress):
        if progress.fraction > 0.005:
            firmware.process.kill()

    with pytest.raises(ConnectionLost, match="Check the USB cable"):
        options = {"profile": RigProfile(), "save_to": tmp_path / "run.csv", "progress": Progress(pull)}
        record(wave_worm(), firmware.path, 100, **options)
    saved = read_rig_recording(tmp_path / "run.csv")
    assert saved.ending == LOST and len(saved.times) >= 7


class BadCable(SteppedPort):
    """Corrupts, drops, doubles and lengthens a share of the lines, in both directions."""

    def __init__(self, board, share, seed):
        super().__init__(board)
        self.share, self.chance, self.damaged = share, random.Random(seed), 0
        self.splitter = protocol.LineSplitter()

    def read(self):
        return b"".join(self.damage(line + b"\n") for line in self.splitter.feed(super().read()))

    def write(self, data):
        super().write(self.damage(data))

    def damage(self, line):
        if self.chance.random() >= self.share:
            return line
        self.damaged += 1
        at = self.chance.randrange(len(line))
        flipped = line[:at] + bytes([line[at] ^ 1 << self.chance.randrange(8)]) + line[at + 1 :]
        padded = line[:at] + self.chance.randbytes(150) + line[at:]
        return self.chance.choice([flipped, padded, b"", line[:at], line + line])


@either_polarity
def test_over_a_bad_cable_the_whole_gait_plays_exactly(firmware, profile):
    cable, scene = BadCable(firmware, 0.15, seed=profile.pump_active_low), wave_worm()
    rig = Rig(cable, profile)
    rig.write_setup()
    rig.wait(0.3)
    recording = Run(make_plan(scene, profile), 3 * scene.gait.period).play(rig)
    assert recording.ending == "done" and cable.damaged > 25
    assert worst_edge(firmware, profile, scene.gait, 3) < 0.002
    assert_safe(firmware, profile)


@either_polarity
def test_an_upload_cut_off_at_any_line_never_plays(firmware, profile):
    connected(firmware, profile)
    commands = make_plan(wave_worm(), profile).commands
    lines = [*commands, f"PLAY 9 {protocol.digest(commands)}"]
    lines = [protocol.seal(f"{number} {line}") for number, line in enumerate(lines, 100)]
    for index, line in enumerate(lines):
        for sent in ([*lines[:index], line[:-4]], [*lines[:index], *lines[index + 1 :]]):
            for each in sent:
                firmware.write(each)
                firmware.run(6)
            firmware.run(800)
            firmware.take_output()
    assert not any(fills(firmware, valve) for valve in profile.valves)
    assert_safe(firmware, profile)
    for line in lines:
        firmware.write(b"\n" + line)
        firmware.run(6)
    assert firmware.inflating(profile), "the same lines, all of them, do play"
