"""Seeded property tests of the serial protocol, at both of its ends."""

import random
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hardware.boards import SteppedPort, Terminal, Twin
from voxelgait import load
from voxelgait.hardware import protocol
from voxelgait.hardware.errors import RigError
from voxelgait.hardware.plan import make_plan
from voxelgait.hardware.profile import RigProfile, standard_valves
from voxelgait.hardware.rig import Rig
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.control.valves import ValveLimits

bodies = st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=protocol.MAX_LINE - 5)
SOUND = [
    *("HELLO", "STOP", "STATUS", "OPEN 1 100", "CLOSE 2", "RANGE 60", "SAVE 1", "PLAY 1 1"),
    *("SETUP 2 900 300 7 0 48 50", "PIN 1 22 23 0", "PIN 2 24 0 1") * 2,
    *("GAIT 90000000 2", "PULSE 1 0 500000", "PULSE 3 10000 0") * 2,
]
AWKWARD = [
    0,
    1,
    2,
    3,
    13,
    22,
    24,
    25,
    50,
    59,
    60,
    70,
    255,
    256,
    278,
    10_000,
    65_535,
    65_536,
    10**9 - 1,
    2**32,
]


@given(bodies, st.sets(st.integers(0, 10**6), min_size=1, max_size=3))
def test_a_sealed_line_comes_back_unless_up_to_three_bits_flip(body, bits):
    line = protocol.seal(body)[:-1]
    assert protocol.unseal(line) == body
    damaged = bytearray(line)
    for bit in {bit % (8 * len(line)) for bit in bits}:
        damaged[bit // 8] ^= 1 << bit % 8
    assert protocol.unseal(bytes(damaged)) is None


@given(st.lists(st.binary(max_size=200) | st.sampled_from([b"\n", b"\r\n", b"\r"])))
def test_lines_do_not_depend_on_how_bytes_arrive_and_stay_short(chunks):
    splitter = protocol.LineSplitter()
    lines = [line for chunk in chunks for line in splitter.feed(chunk)]
    assert lines == protocol.LineSplitter().feed(b"".join(chunks))
    assert all(0 < len(line) <= protocol.MAX_LINE + 1 for line in lines)


def random_line(chance, number):
    """A sound command, with some of its numbers, words or bytes replaced."""
    verb, *numbers = chance.choice(SOUND).split()
    words = [
        str(number),
        verb,
        *(str(chance.choice(AWKWARD)) if chance.random() < 0.2 else n for n in numbers),
    ]
    if chance.random() < 0.25:
        place = chance.randrange(len(words) + 1)
        words[place : place + chance.randrange(2)] = [
            chance.choice(["", "-1", "1.5", "0x10", "*", "007", "\0"])
        ]
    line = protocol.seal(" ".join(words))
    if chance.random() < 0.15:
        place = chance.randrange(len(line))
        noise = chance.randbytes(chance.choice([1, 2, 80])).translate(None, b"\r\n")
        line = line[:place] + noise + line[place:]
    return line


def test_the_firmware_and_its_twin_give_the_same_answers_to_nonsense(bare_firmware):
    chance, terminals = random.Random(0), [Terminal(bare_firmware), Terminal(Twin())]
    setup = RigProfile(valves=standard_valves(3), limits={"least_emptying": 60}).setup_commands()
    for terminal in terminals:
        terminal.ask("HELLO")
        assert terminal.upload(setup, "SAVE") == "OK"
    answers = set()
    for number in range(100, 900):
        line = random_line(chance, number)
        real, twin = (terminal.raw(line).split() for terminal in terminals)
        if b" STATUS*" in line and real[1] == "OK":
            del real[2], twin[2]  # the time
        assert real == twin, line
        answers.add(real[2] if real[1] == "ERR" else "OK")
    assert answers >= {"OK", "LONG", "CHECKSUM", *protocol.REFUSALS} - {"BUSY", "SETUP"}


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_commands_takes_a_pin_past_the_limits(bare_firmware, seed):
    chance, terminal = random.Random(seed), Terminal(bare_firmware)
    profile = RigProfile(
        valves=standard_valves(2), limits={"longest_inflation": 0.08, "least_emptying": 0.06}
    )
    terminal.ask("HELLO")
    terminal.upload(profile.setup_commands(), "SAVE")
    for _ in range(400):
        valve, period = chance.randint(1, 2), chance.randint(100_000, 170_000)
        gait = [f"GAIT {period} 1", f"PULSE {valve} {chance.randrange(period)} {chance.randrange(100_000)}"]
        push = [*gait, f"PLAY {chance.randint(1, 3)} {protocol.digest(gait)}"]
        opening = [f"OPEN {valve} {chance.randint(60, 90)}"]
        for command in chance.choice([push, opening, opening, [f"CLOSE {valve}"], ["STOP"]]):
            terminal.ask(command)
        terminal.listen(chance.choice([0, 5, 70]))
    terminal.ask("STOP")
    for valve in profile.valves:
        pulses = bare_firmware.powered(valve.fill_pin)
        assert len(pulses) > 30
        assert max(end - start for start, end in pulses) < 0.081
        assert min(later[0] - earlier[1] for earlier, later in pairwise(pulses)) > 0.059


words = st.sampled_from(["!", "OK", "ERR", "RANGE", "VALVES", "SAFE", "NONE", "", "²", *map(str, AWKWARD)])
sealed = st.lists(words, max_size=7).map(lambda parts: " ".join(parts).encode("latin-1"))
babble = st.binary(max_size=100) | sealed.map(lambda body: b"%s*%04X\n" % (body, protocol.checksum(body)))


@given(st.lists(babble, max_size=30))
def test_the_host_makes_sense_of_a_babbling_board_or_says_that_it_cannot(noises):
    class Babbling(SteppedPort):
        def read(self):
            return (noises.pop() if noises else b"") + super().read()

    with suppress(RigError), Rig(Babbling(Twin()), RigProfile()) as rig:
        rig.wait(0.5)
        assert rig.inflating <= set(range(1, protocol.MAX_VALVES + 1))


@given(st.text(max_size=30) | st.text("OPENSTopen 019*\n\r\0", max_size=20).map("open 1 ".__add__))
def test_typed_text_is_one_command_or_none(text):
    sent = []
    rig = Rig(SteppedPort(Twin()), RigProfile(), lambda way, line: way == "sent" and sent.append(line))
    sent.clear()
    with suppress(RigError):
        rig.type_command(text)
    assert len(sent) <= 1 and all(line.replace(" ", "").isalnum() and line.isascii() for line in sent)


seconds = st.floats(0.011, 3)


@given(seconds, seconds, st.floats(0.2, 9), st.floats(-2, 2), st.sampled_from([0, 0.5, 1]))
def test_whatever_the_host_accepts_the_board_accepts(longest, rest, period, phase, share):
    limits = ValveLimits(shortest_pulse=0.01, longest_inflation=longest, least_emptying=rest)
    low, high = limits.duty_range(period)
    channel = Channel(phase=phase, duty=low + share * (high - low) if low <= high else 0)
    scene = load("cube").replace({"gait.period": period, "gait.channels.1": channel})
    with Rig(SteppedPort(Twin()), RigProfile(limits=limits, valves=standard_valves(1))) as rig:
        rig.write_setup()
        rig.play(make_plan(scene, rig.profile), 1)
        assert rig.state == "PLAY"
