"""One gait after another, in the simulator and on the rig."""

import numpy as np
import pytest

from tests.hardware.robots import wave_worm
from voxelgait import VirtualRig, VoxelgaitError, load, record
from voxelgait.hardware import protocol
from voxelgait.physics.control.gait import Channel, Gait

FIRST = wave_worm().gait
SECOND = Gait(period=1.5, channels={key: Channel(phase=0.1 * int(key), duty=0.3) for key in "1234"})
SEQUENCE = wave_worm().replace({"gait": FIRST.then(Gait(period=1), 2).then(SECOND, 1), "duration": 8})


def expected(key, times):
    """Two cycles of the first, a second's pause, and then the second, which has no channel 5."""
    start = 2 * FIRST.period + 1
    late = SECOND.channels.get(key, Channel(duty=0)).level((times - start) / SECOND.period) * (times > start)
    return np.where(times < start - 1, FIRST.channels[key].level(times / FIRST.period), late)


def test_one_gait_follows_another():
    times = np.arange(0.013, 8, 0.05)
    trace = SEQUENCE.simulation().sample(times, [f"level.{key}" for key in FIRST.channels])
    assert all(np.array_equal(trace[f"level.{key}"], expected(key, times)) for key in FIRST.channels)


def test_a_sine_is_written_out_closely():
    walker = load("walker")
    twice, times = (
        walker.replace({"gait": walker.gait.then(walker.gait, 2)}),
        np.linspace(0, 4 * walker.gait.period, 50),
    )
    key, channel = next(iter(walker.gait.channels.items()))
    played = twice.simulation().sample(times, [f"level.{key}"])[f"level.{key}"]
    assert played == pytest.approx(
        channel.level(times / walker.gait.period), abs=0.03 * abs(channel.amplitude)
    )
    with pytest.raises(VoxelgaitError, match="is a sine in one gait and a valve in the other"):
        walker.gait.then(Gait(channels={key: Channel()}), 1)


def test_the_rig_plays_the_sequence():
    recording, times = record(SEQUENCE, VirtualRig()), np.arange(0.013, 8, 0.05)
    for key, levels in recording.levels.items():
        played = np.append(0, levels)[np.searchsorted(recording.valve_times, times)]
        assert np.array_equal(played, expected(key, times))


def test_a_board_with_the_first_firmware_plays_plain_gaits_only(monkeypatch):
    monkeypatch.delitem(protocol.COMMANDS, "STEPS")
    assert len(record(wave_worm(), VirtualRig(), 2).valve_times)
    with pytest.raises(VoxelgaitError, match=r"firmware is too old.* no timelines"):
        record(SEQUENCE, VirtualRig())
