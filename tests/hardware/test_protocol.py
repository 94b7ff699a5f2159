"""One suite for the firmware and the virtual rig's board: what docs/rig-protocol.md promises."""

import pytest

from tests.hardware.boards import Terminal
from voxelgait.hardware.profile import RigProfile, standard_valves
from voxelgait.hardware.protocol import CLOCK_WRAP, checksum, digest, seal

PROFILE = RigProfile(valves=standard_valves(3))  # inflates for at most 1600 ms, then rests for 300
GAIT = ["GAIT 1000000 2", "PULSE 1 0 400000", "PULSE 3 800000 500000"]


@pytest.fixture
def blank(board):
    terminal = Terminal(board)
    assert terminal.ask("HELLO") == "OK voxelgait 1 24"
    return terminal


@pytest.fixture
def rig(blank):
    assert blank.upload(PROFILE.setup_commands(), "SAVE") == "OK"
    blank.stay(300)
    return blank


def inflating(rig):
    return rig.board.inflating(PROFILE)


def switches(rig, since):
    return [((int(stamp) - since) % CLOCK_WRAP, int(mask)) for stamp, mask in rig.heard("VALVES")]


def play(rig, cycles, gait=GAIT):
    reply, start = rig.upload(gait, f"PLAY {cycles}").split()
    assert reply == "OK"
    return int(start)


def test_the_checksum_is_the_catalogued_one():
    assert checksum(b"123456789") == 0x29B1  # the check value of CRC-16/CCITT-FALSE


def test_a_board_announces_itself_until_greeted(board):
    terminal = Terminal(board)
    terminal.listen(1200)
    assert terminal.events == [["READY", "voxelgait", "1"]] * 3
    assert terminal.ask("STATUS") == "ERR HELLO"
    terminal.ask("HELLO")
    terminal.events.clear()
    terminal.stay(1200)
    assert terminal.events == []


def test_a_blank_board_refuses_to_drive_anything(blank):
    for command in ("OPEN 1 100", "CLOSE 1", GAIT[0], GAIT[1], "PLAY 1 0", "RANGE 60"):
        assert blank.ask(command) == "ERR SETUP"
    assert blank.ask("STATUS").split()[2:] == ["0", "IDLE", "BOOT", "NONE"]


def test_unsound_lines_are_named_and_do_nothing(rig):
    for line, reply in [
        (b"9 OPEN 1 100\n", "0 ERR CHECKSUM"),
        (seal("9 OPEN 1 100").replace(b"100", b"900"), "0 ERR CHECKSUM"),
        (b"x" * 300 + seal("9 OPEN 1 100"), "0 ERR LONG"),
        (seal("OPEN 1 100"), "0 ERR SYNTAX"),
        (seal("65536 OPEN 1 100"), "0 ERR SYNTAX"),
        (seal("9 BURST 1"), "9 ERR VERB"),
        (seal("9 OPEN 1"), "9 ERR SYNTAX"),
        (seal("9 OPEN 1 100 1"), "9 ERR SYNTAX"),
        (seal("9 OPEN 1 -100"), "9 ERR SYNTAX"),
        (seal("9 OPEN 1 100\0"), "9 ERR SYNTAX"),
        (seal(f"9 OPEN 1 {2**32 + 100}"), "9 ERR SYNTAX"),
        (seal("9 OPEN 257 100"), "9 ERR VALUE"),
        (seal(f"9 OPEN 1 {2**16 + 100}"), "9 ERR LIMIT"),
    ]:
        assert rig.raw(line) == reply
    assert rig.heard("VALVES") == []


def test_a_retry_is_answered_again_but_acted_on_once(rig):
    assert rig.raw(seal("77 OPEN 2 50")) == "77 OK"
    rig.listen(400)
    assert rig.raw(seal("77 OPEN 2 50")) == "77 OK"
    assert [mask for _, mask in rig.heard("VALVES")] == ["2", "0"]


def test_the_setup_outlasts_a_reset_and_the_gait_does_not(rig):
    play(rig, 100)
    rig.stay(100)
    assert inflating(rig) == {1, 3}
    rig.board.reset()
    rig.listen(20)
    assert rig.ask("STATUS") == "ERR HELLO"
    rig.ask("HELLO")
    assert rig.ask("OPEN 1 100") == "ERR REST"
    rig.stay(1100)
    assert rig.ask("STATUS").split()[2:] == ["0", "IDLE", "BOOT", str(digest(PROFILE.setup_commands()))]
    assert rig.ask(f"PLAY 1 {digest(GAIT)}") == "ERR UPLOAD"


def test_unusable_setups_are_refused_and_leave_the_old_one(rig):
    for command, reply in [
        ("SETUP 25 1000 300 0 0 0 0", "ERR VALUE"),
        ("SETUP 1 60001 300 0 0 0 0", "ERR VALUE"),
        ("SETUP 1 1000 0 0 0 0 0", "ERR VALUE"),
        ("SETUP 1 1000 300 13 0 0 0", "ERR PIN"),
        ("SETUP 1 1000 300 0 0 48 49", "ERR PIN"),
        ("SETUP 1 1000 300 0 0 48 0", "ERR PIN"),
        ("PIN 1 22 0 0", "ERR UPLOAD"),
        ("SETUP 2 1000 300 7 0 48 50", "OK"),
        *(
            (f"PIN 1 {pins} 0", "ERR PIN")
            for pins in ("0 0", "1 0", "70 0", "278 0", "7 0", "22 22", "22 50")
        ),
        ("PIN 2 22 0 0", "ERR UPLOAD"),
        ("PIN 1 22 0 0", "OK"),
        (f"SAVE {digest(['SETUP 2 1000 300 7 0 48 50', 'PIN 1 22 0 0'])}", "ERR UPLOAD"),
    ]:
        assert rig.ask(command) == reply, command
    assert rig.ask("STATUS").split()[-1] == str(digest(PROFILE.setup_commands()))


def test_the_setup_cannot_change_under_a_gait(rig):
    play(rig, 5)
    assert rig.upload(PROFILE.setup_commands(), "SAVE") == "ERR BUSY"


def test_a_gait_plays_its_cycles_across_the_wrap_of_the_clock(rig):
    start = play(rig, 4)
    rig.stay(4500)
    cycle = [(0, 5), (300, 1), (400, 0), (800, 4)]
    assert switches(rig, start) == [*((1000 * n + t, mask) for n in range(4) for t, mask in cycle), (4000, 0)]
    assert rig.heard("SAFE") == [[str((start + 4000) % CLOCK_WRAP), "DONE"]]
    assert start + 4000 > CLOCK_WRAP
    assert inflating(rig) == set()


@pytest.mark.parametrize(
    ("sent", "claimed"),
    [
        (GAIT[:2], GAIT),
        (GAIT[:2], GAIT[:2]),
        ([*GAIT[:2], "PULSE 3 800000 500001"], GAIT),
        ([*GAIT, "STOP"], GAIT),
        ([*GAIT, "HELLO"], GAIT),
        ([*GAIT, GAIT[0]], GAIT),
    ],
)
def test_only_a_whole_upload_plays(rig, sent, claimed):
    for command in sent:
        assert rig.ask(command).startswith("OK")
    assert rig.ask(f"PLAY 1 {digest(claimed)}") == "ERR UPLOAD"
    rig.stay(400)
    assert rig.heard("VALVES") == []


def test_the_old_gait_goes_on_until_the_new_one_is_switched_in(rig):
    play(rig, 100)
    other = ["GAIT 800000 1", "PULSE 2 0 100000"]
    for command in other:
        rig.ask(command)
    rig.stay(1050)
    assert inflating(rig) == {1, 3}
    rig.events.clear()
    start = int(rig.ask(f"PLAY 1 {digest(other)}").split()[1])
    rig.stay(1200)
    assert switches(rig, start - 300) == [(0, 0), (300, 2), (400, 0)]  # after the cubes have rested


def test_gaits_beyond_the_limits_are_refused(rig):
    assert rig.ask("GAIT 9999 1") == rig.ask("GAIT 1000000 4") == "ERR VALUE"
    assert rig.ask("GAIT 1000000 1") == "OK"
    assert rig.ask("PULSE 1 0 700001") == "ERR LIMIT"
    assert rig.ask("PULSE 1 1000000 1000") == "ERR VALUE"
    assert rig.ask("GAIT 5000000 2") == "OK"
    assert rig.ask("PULSE 1 0 1600001") == "ERR LIMIT"
    assert rig.ask("PULSE 1 0 1600000") == "OK"
    assert rig.ask("PULSE 1 0 1000") == "ERR UPLOAD"


def test_a_gait_exactly_at_both_limits_is_not_clipped(rig):
    start = play(rig, 2, ["GAIT 1900000 1", "PULSE 1 500 1600000"])
    rig.stay(3900)
    assert switches(rig, start) == [(1, 1), (1601, 0), (1901, 1), (3501, 0)]


def test_manual_valves_keep_the_limits_however_they_are_pestered(rig):
    assert rig.ask("OPEN 1 1601") == "ERR LIMIT"
    while rig.board.time < 4.5:
        assert rig.ask("OPEN 1 1600") in ("OK", "ERR REST")
        rig.listen(20)
    opened, shut, again, *_ = (time for time, _ in switches(rig, int(rig.heard("VALVES")[0][0])))
    assert shut - opened == 1600
    assert 300 <= again - shut < 340


def test_closing_and_stopping_do_not_shorten_the_rest(rig):
    for command in ("CLOSE 1", "STOP", "HELLO"):
        rig.stay(310)
        assert rig.ask("OPEN 1 1000") == "OK"
        assert inflating(rig) == {1}
        rig.ask(command)
        assert inflating(rig) == set()
        assert rig.ask("OPEN 1 1000") == "ERR REST"


def test_manual_commands_cannot_disturb_a_gait(rig):
    play(rig, 5)
    assert rig.ask("OPEN 2 100") == rig.ask("CLOSE 1") == "ERR BUSY"


@pytest.mark.parametrize("line", [seal("500 STOP"), seal("500 HELLO"), b"STOP\n", b"stop\r\n"])
def test_stop_ends_a_gait_at_once(rig, line):
    play(rig, 100)
    rig.stay(50)
    assert rig.raw(line).split()[1] == "OK"
    assert inflating(rig) == set()
    rig.stay(1200)
    assert rig.heard("VALVES")[-1][0] == rig.heard("SAFE")[0][0]


@pytest.mark.parametrize("noise", [b"", b"1 STATUS*0000\n"])
def test_a_quiet_host_means_the_safe_state_within_a_second(rig, noise):
    play(rig, 100, ["GAIT 2000000 1", "PULSE 1 0 1600000"])
    for _ in range(7):
        rig.board.write(noise)
        rig.listen(100)
    assert inflating(rig) == {1}
    rig.listen(100)
    assert inflating(rig) == set()
    rig.stay(2500)
    assert rig.ask("STATUS").split()[2:5] == ["0", "IDLE", "QUIET"]


def test_ranging_streams_at_the_sensors_pace_and_admits_a_missing_echo(rig):
    assert rig.ask("RANGE 59") == "ERR VALUE"
    rig.board.set_echo(5800)
    rig.ask("RANGE 60")
    rig.stay(290)
    rig.board.set_echo(None)
    rig.stay(290)
    rig.ask("RANGE 0")
    rig.stay(200)
    stamps, echoes = zip(*rig.heard("RANGE"), strict=True)
    assert [int(stamp) - int(stamps[0]) for stamp in stamps] == list(range(0, 600, 60))
    assert [int(echo) for echo in echoes[:5]] == pytest.approx([5800] * 5, abs=6)
    assert echoes[-4:] == ("NONE",) * 4


STEPS = ["STEPS 3 1250", "STEP 0 2", "STEP 450 6", "STEP 700 0"]


def test_steps_take_the_place_of_the_gait_until_their_end(rig):
    start = play(rig, 2, GAIT + STEPS)
    rig.stay(100)
    assert rig.upload(GAIT, "STEPS 1") == "ERR BUSY"
    rig.stay(2100)
    # At 1250 ms the gait's second cycle has valves 1 and 3 open.
    assert switches(rig, start) == [
        (0, 2),
        (450, 6),
        (700, 0),
        (1250, 5),
        (1300, 1),
        (1400, 0),
        (1800, 4),
        (2000, 0),
    ]


def test_steps_cannot_break_the_limits(rig):
    start = play(rig, 3, [*GAIT, "STEPS 1 3000", "STEP 0 2"])
    rig.stay(2000)
    assert switches(rig, start)[:2] == [(0, 2), (1600, 0)]


def test_wrong_steps_are_refused(rig):
    assert rig.ask(STEPS[0]) == rig.ask(STEPS[1]) == "ERR UPLOAD"
    assert all(rig.ask(command) == "OK" for command in GAIT)
    assert rig.ask("STEPS 401 1000") == rig.ask("STEPS 1 0") == "ERR VALUE"
    assert rig.ask(STEPS[0]) == rig.ask(STEPS[2]) == "OK"
    assert rig.ask("STEP 450 1") == rig.ask("STEP 1250 1") == rig.ask("STEP 500 8") == "ERR VALUE"
    assert rig.ask(f"PLAY 1 {digest([*GAIT, STEPS[0], STEPS[2]])}") == "ERR UPLOAD"
