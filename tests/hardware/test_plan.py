from pathlib import Path

import numpy as np
import pytest

from tests.hardware.robots import wave_worm
from voxelgait import load
from voxelgait.errors import FileError
from voxelgait.hardware.errors import RigError
from voxelgait.hardware.plan import make_plan, profile_for
from voxelgait.hardware.profile import RigProfile, Valve, load_profile, save_profile, standard_valves
from voxelgait.physics.control.gait import Channel

SAMPLE = Path(__file__).parents[1] / "fixtures/formats/rig-profile-1.json"
WORM = wave_worm()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"gait.channels.2.duty": 0.01}, "Channel 2 opens for 0.02 s"),
        ({"gait.period": 10, "gait.channels.1.duty": 0.5}, "Channel 1 inflates for 5 s"),
        ({"gait.period": 1, "gait.channels.3.duty": 1}, "Channel 3 empties for 0 s"),
        ({f"gait.channels.x{n}": Channel() for n in range(12)}, "17 channels; the rig has valves for 16"),
        ({"gait.channels.2.timeline": [(0, 0), (1, 1), (3, 0)]}, "At 1 s, channel 2 inflates for 2 s"),
        ({"gait.channels.2.timeline": [(0, 1), (1, 0), (1.1, 1), (2, 0)]}, "channel 2 empties for 0.1 s"),
        ({"gait.channels.2.timeline": [(0, 0), (1, 1)]}, "Channel 2 is left open"),
        ({"gait.channels.2.timeline": [(900, None)]}, "the board holds 400"),
        (
            {"gait.channels.4": Channel(shape="sine", timeline=[(5, 0.1)])},
            "Channel 4 is a sine on a timeline",
        ),
        ({"gait.period": 1000}, "periods from 0.01 to 600 s"),
    ],
)
def test_an_unplayable_gait_is_refused_with_its_reason(changes, reason):
    with pytest.raises(RigError, match=reason):
        make_plan(WORM.replace(changes), RigProfile())


def test_a_closed_loop_is_refused_rather_than_played_open():
    for robot in (load("reflex-worm"), WORM.replace({"brain": {}})):
        with pytest.raises(RigError, match="only fixed gaits"):
            make_plan(robot, RigProfile())


def test_the_rigs_limits_count_and_not_the_scenes():
    scene = WORM.replace(
        {"gait.period": 4, "gait.channels.1.duty": 0.5, "pneumatics.limits.longest_inflation": 9}
    )
    with pytest.raises(RigError, match=r"the limit is 1\.6 s"):
        make_plan(scene, RigProfile())


@pytest.mark.parametrize("duration", [0, -1, 1e9, float("nan"), float("inf")])
def test_an_impossible_duration_is_refused(duration):
    with pytest.raises(RigError, match="can last"):
        make_plan(WORM, RigProfile()).cycles_in(duration)


@pytest.mark.parametrize("amplitude", [0.2, -0.2])
def test_a_valve_inflates_while_its_sine_is_above_the_middle(amplitude):
    sine = Channel(shape="sine", phase=0.7, amplitude=amplitude)
    plan = make_plan(WORM.replace({"gait.channels.1": sine}), RigProfile())
    cycles = np.arange(0.005, 2, 0.01)
    assert plan.converted and "sine" in plan.warnings[0]
    assert (plan.scene.gait.channels["1"].level(cycles) == (sine.level(cycles) > 0)).all()


def test_pressures_that_differ_are_warned_of_and_recorded():
    assert make_plan(WORM, RigProfile()).warnings == ()
    plan = make_plan(WORM, RigProfile(inflate_pressure=40e3))
    assert plan.warnings == ("The rig's compressor regulator is at 40 kPa, but the scene assumes 63.2 kPa.",)
    assert plan.scene.pneumatics.inflate_pressure == 40e3


def test_valves_play_the_channels_of_the_pin_map():
    profile = RigProfile(valves=standard_valves(8)).identified(1, "3").identified(7, "2", cubes=2)
    scene = WORM.replace({"gait.channels.tail": Channel()})
    plan = make_plan(scene, profile)
    assert plan.channels == {1: "3", 2: "2", 3: "1", 4: "4", 5: "5", 6: "tail", 7: "2"}
    assert plan.warnings == ("The pin map has no channel tail, so valve 6 plays it.",)
    assert profile.setup_commands() == RigProfile(valves=standard_valves(8)).setup_commands()
    assert make_plan(scene, profile_for(scene)).warnings == ()


def test_a_scene_without_a_sensor_is_given_one():
    plan = make_plan(WORM.replace({"probes": {}}), RigProfile())
    assert plan.scene.simulation().read([plan.signal])[plan.signal] == pytest.approx(0.15, abs=1e-3)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"pump_pin": 22}, "pin 22 is used twice"),
        ({"valves": [Valve(channel="1", fill_pin=13)]}, "pin 13 cannot be used"),
        ({"pump_pin": 0}, "pin 0 cannot be used"),
        ({"echo_pin": 49}, "cannot time an echo"),
        ({"echo_pin": None}, "both a trigger pin and an echo pin"),
    ],
)
def test_impossible_wiring_is_refused(values, reason):
    with pytest.raises(ValueError, match=reason):
        RigProfile(**values)


def test_the_speed_of_sound_follows_the_temperature():
    speeds = [2e6 * RigProfile(air_temperature=t).metres_per_echo_us for t in (0, 20, 30)]
    assert speeds == pytest.approx([331.3, 343.2, 349.0], abs=0.1)


def test_the_saved_profile_comes_back_and_is_never_guessed():
    with pytest.raises(RigError, match="never guessed"):
        load_profile()
    profile = load_profile(SAMPLE)
    assert profile.setup_commands() == ["SETUP 2 1200 400 7 1 48 50", "PIN 1 22 23 1", "PIN 2 24 0 0"]
    save_profile(profile)
    assert load_profile() == profile


def test_a_mistake_in_a_profile_names_the_file_and_the_field(tmp_path):
    (tmp_path / "rig.json").write_text(SAMPLE.read_text().replace("active_low", "activelow", 1))
    with pytest.raises(FileError, match=r"rig.json: valves.0.activelow: is not a known setting"):
        load_profile(tmp_path / "rig.json")


@pytest.mark.parametrize(
    ("wiring", "harm"),
    [
        ({"valves": [{"channel": "1", "fill_pin": 20}]}, "Pin 20 .* open valve 1"),
        ({"valves": [{"channel": "1", "fill_pin": 22, "empty_pin": 21}]}, "Pin 21 .* open valve 1"),
        ({"pump_pin": 21}, "Pin 21 .* start the pumps"),
    ],
)
def test_a_load_on_a_pin_with_a_pull_up_is_warned_of(wiring, harm):
    with pytest.warns(UserWarning, match=harm):
        profile = RigProfile(**wiring)
    assert profile.warnings[0] in make_plan(load("cube"), profile).warnings


def test_a_pull_up_does_no_harm_to_an_active_low_load():
    valves = [{"channel": "1", "fill_pin": 20, "active_low": True}]
    assert RigProfile(valves=valves, pump_pin=21, pump_active_low=True).warnings == []
