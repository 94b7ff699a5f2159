"""The firmware's twin. One suite of tests holds the two to the same behaviour."""

from dataclasses import dataclass, field
from typing import Protocol

from voxelgait.hardware import protocol

CLOCK_START = protocol.CLOCK_WRAP - 3000  # like the firmware's, it wraps soon after every start
BEACON_MS = 500


class Bench(Protocol):
    """What is wired to the board."""

    def switch(self, now: int, mask: int, in_use: bool) -> None: ...

    def echo(self, now: int) -> int | None: ...


@dataclass
class _Setup:
    valves: int
    longest_ms: int
    rest_ms: int
    has_sensor: bool
    pins: list[int]
    digest: int
    received: int = 0


@dataclass
class _Gait:
    period_us: int
    expected: int
    digest: int
    pulses: dict[int, tuple[int, int]] = field(default_factory=dict)  # valve to start and length
    steps: dict[int, int] = field(default_factory=dict)  # time to mask, in order
    steps_expected: int = 0
    until_ms: int = 0
    start_ms: int = 0
    cycles: int = 0

    def position_us(self, now: int) -> int:
        return (now - self.start_ms) * 1000

    def follows_timeline(self, now: int) -> bool:
        return bool(self.steps) and now - self.start_ms < self.until_ms

    def inflating(self, now: int) -> set[int]:
        position = self.position_us(now)
        if self.follows_timeline(now):
            mask = [0, *(mask for time, mask in self.steps.items() if time <= now - self.start_ms)][-1]
            return {bit + 1 for bit in range(mask.bit_length()) if mask >> bit & 1}
        pulses = self.pulses.items() if position >= 0 else ()
        return {valve for valve, (start, length) in pulses if (position - start) % self.period_us < length}

    def next_change(self, now: int) -> int:
        position = self.position_us(now)
        if position < 0:
            return self.start_ms
        edges = [0, *(edge for start, length in self.pulses.values() for edge in (start, start + length))]
        steps = (self.start_ms + time for time in (*self.steps, self.until_ms) if self.start_ms + time > now)
        return min([now + 1 + min((edge - position - 1) % self.period_us for edge in edges) // 1000, *steps])


class _Refusal(Exception):
    """Carries the word that follows ERR."""


def _require(condition: object, code: str) -> None:
    if not condition:
        raise _Refusal(code)


class Board:
    """It does not imitate pin levels, the time that bytes take, or the watchdog."""

    def __init__(self) -> None:
        self.now = 0  # milliseconds since it was made
        self.bench: Bench | None = None
        self.output = bytearray()
        self.inflating: set[int] = set()
        self._setup: _Setup | None = None  # the EEPROM
        self.reset()

    def reset(self) -> None:
        self._booted = self._heard = self.now
        self._beacon_due = self.now + 1
        self._splitter = protocol.LineSplitter()
        self._greeted = self._quiet = False
        self._last_line, self._last_reply = b"", ""
        self._setup_draft: _Setup | None = None
        self._gait_draft: _Gait | None = None
        self._gait: _Gait | None = None
        self._close_at: dict[int, int] = {}
        self._shut_at = dict.fromkeys(range(1, protocol.MAX_VALVES + 1), self.now)
        self._opened_at: dict[int, int] = {}
        self._ping_interval, self._pinged = 0, self.now
        self._stopped_by = "BOOT"
        self.inflating = set()
        self._tell_bench()

    @property
    def state(self) -> str:
        return "PLAY" if self._gait else "MANUAL" if self._close_at else "IDLE"

    def take_output(self) -> bytes:
        sent, self.output = bytes(self.output), bytearray()
        return sent

    def receive(self, data: bytes) -> None:
        for line in self._splitter.feed(data):
            self._say(self._answer(line))

    def run(self, milliseconds: int) -> None:
        """Lets time pass, in jumps from one event to the next."""
        end = self.now + milliseconds
        while self.now < end:
            due = [end, self._heard + protocol.QUIET_MS, self._beacon_due, *self._close_at.values()]
            if self._ping_interval:
                due.append(max(self._pinged + self._ping_interval, self.now + 1))
            if self._gait:
                due += self._gait.next_change(self.now), *self._free_at().values()
            self.now = min(time for time in due if time > self.now)
            self._tick()

    def _tick(self) -> None:
        if not self._quiet and self.now - self._heard >= protocol.QUIET_MS:
            self._quiet = True
            self._make_safe("QUIET")
        if gait := self._gait:
            if gait.position_us(self.now) >= gait.cycles * gait.period_us:
                self._make_safe("DONE", keep_uploads=True)
            elif self.now >= gait.start_ms:
                self._switch(self._within_limits(gait.inflating(self.now)))
        elif self._close_at:
            self._close_at = {valve: at for valve, at in self._close_at.items() if at > self.now}
            self._switch(set(self._close_at))
        if self._ping_interval and self.now - self._pinged >= self._ping_interval:
            self._pinged = self.now
            echo = self.bench.echo(self.now) if self.bench else None
            self._say(f"! RANGE {self._stamp()} {echo or 'NONE'}")
        if (self._quiet or not self._greeted) and self.now >= self._beacon_due:
            self._beacon_due = self.now + BEACON_MS
            self._say(f"! READY {protocol.NAME} {protocol.VERSION}")

    def _free_at(self) -> dict[int, int]:
        """When each valve must shut, or may open again."""
        setup = self._stored()
        rested = {valve: time + setup.rest_ms for valve, time in self._shut_at.items()}
        return rested | {valve: self._opened_at[valve] + setup.longest_ms for valve in self.inflating}

    def _within_limits(self, wanted: set[int]) -> set[int]:
        free_at = self._free_at()
        return {valve for valve in wanted if (self.now < free_at[valve]) == (valve in self.inflating)}

    def _answer(self, line: bytes) -> str:
        if len(line) > protocol.MAX_LINE:
            return "0 ERR LONG"
        if line.upper() in (b"STOP", b"HELLO"):  # these can only make the rig safer
            return f"0 {self._execute(line.upper().decode())}"
        body = protocol.unseal(line)
        if body is None:
            return "0 ERR CHECKSUM"
        number, _, command = body.partition(" ")
        if not (protocol.is_number(number) and 1 <= int(number) <= protocol.MAX_SEQUENCE and command):
            return "0 ERR SYNTAX"
        self._heard, self._quiet = self.now, False
        if line != self._last_line or command in ("STOP", "HELLO", "STATUS"):
            self._last_line, self._last_reply = line, f"{int(number)} {self._execute(command)}"
        return self._last_reply

    def _execute(self, command: str) -> str:
        verb, *words = command.split(" ")
        try:
            _require(verb in protocol.COMMANDS, "VERB")
            _require(len(words) == len(protocol.COMMANDS[verb]), "SYNTAX")
            _require(all(map(protocol.is_number, words)), "SYNTAX")
            _require(self._greeted or verb in ("HELLO", "STOP"), "HELLO")
            self._command = command
            result = getattr(self, f"_on_{verb.lower()}")(*map(int, words))
        except _Refusal as refusal:
            return f"ERR {refusal}"
        return f"OK {result}" if result else "OK"

    def _on_hello(self) -> str:
        self._make_safe("STOP")
        self._greeted, self._ping_interval = True, 0
        return f"{protocol.NAME} {protocol.VERSION} {protocol.MAX_VALVES}"

    def _on_stop(self) -> None:
        self._make_safe("STOP")

    def _on_status(self) -> str:
        stored = self._setup.digest if self._setup else "NONE"
        return f"{self._stamp()} {self._mask()} {self.state} {self._stopped_by} {stored}"

    def _on_setup(
        self, valves: int, longest: int, rest: int, pump: int, pump_low: int, trigger: int, echo: int
    ) -> None:
        self._setup_draft = None
        _require(1 <= valves <= protocol.MAX_VALVES and pump_low <= 1, "VALUE")
        _require(all(1 <= limit <= protocol.MAX_LIMIT_MS for limit in (longest, rest)), "VALUE")
        _require(echo in protocol.ECHO_PINS if trigger else not echo, "PIN")
        pins = _with_pins([], pump, trigger, echo)
        self._setup_draft = _Setup(valves, longest, rest, bool(echo), pins, protocol.digest([self._command]))

    def _on_pin(self, valve: int, fill: int, empty: int, active_low: int) -> None:
        draft = self._setup_draft
        if draft is None or valve != draft.received + 1 or valve > draft.valves:
            raise _Refusal("UPLOAD")
        _require(active_low <= 1, "VALUE")
        _require(fill, "PIN")
        draft.pins = _with_pins(draft.pins, fill, empty)
        draft.received, draft.digest = valve, protocol.digest([self._command], draft.digest)

    def _on_save(self, digest: int) -> None:
        _require(self.state == "IDLE", "BUSY")
        draft, self._setup_draft = self._setup_draft, None
        _require(draft and draft.received == draft.valves and draft.digest == digest, "UPLOAD")
        self._setup, self._gait_draft, self._ping_interval = draft, None, 0
        self._shut_at = dict.fromkeys(self._shut_at, self.now)

    def _on_gait(self, period: int, pulses: int) -> None:
        self._gait_draft = None
        _require(1 <= pulses <= self._stored().valves and period in protocol.PERIODS_US, "VALUE")
        self._gait_draft = _Gait(period, pulses, protocol.digest([self._command]))

    def _on_pulse(self, valve: int, start: int, length: int) -> None:
        setup, draft = self._stored(valve), self._gait_draft
        if draft is None or valve in draft.pulses or len(draft.pulses) == draft.expected:
            raise _Refusal("UPLOAD")
        _require(start < draft.period_us, "VALUE")
        longest = min(1000 * setup.longest_ms, draft.period_us - 1000 * setup.rest_ms)
        _require(length == 0 or length <= longest, "LIMIT")
        draft.pulses[valve], draft.digest = (start, length), protocol.digest([self._command], draft.digest)

    def _on_steps(self, count: int, until: int) -> None:
        draft = self._gait_draft
        if draft is None or len(draft.pulses) != draft.expected or draft.steps_expected:
            raise _Refusal("UPLOAD")
        _require(not (self._gait and self._gait.follows_timeline(self.now)), "BUSY")
        _require(1 <= count <= protocol.MAX_STEPS and until, "VALUE")
        draft.steps_expected, draft.until_ms = count, until
        draft.digest = protocol.digest([self._command], draft.digest)

    def _on_step(self, time: int, mask: int) -> None:
        draft = self._gait_draft
        if draft is None or len(draft.steps) >= draft.steps_expected:
            raise _Refusal("UPLOAD")
        _require(
            max(draft.steps, default=-1) < time < draft.until_ms and not mask >> self._stored().valves,
            "VALUE",
        )
        draft.steps[time], draft.digest = mask, protocol.digest([self._command], draft.digest)

    def _on_play(self, cycles: int, digest: int) -> str:
        setup = self._stored()
        _require(1 <= cycles <= protocol.MAX_CYCLES, "VALUE")
        draft, self._gait_draft = self._gait_draft, None
        if draft is None or len(draft.pulses) != draft.expected or draft.digest != digest:
            raise _Refusal("UPLOAD")
        _require(len(draft.steps) == draft.steps_expected, "UPLOAD")
        self._gait, self._close_at = None, {}
        self._switch(set())
        draft.cycles, draft.start_ms = cycles, max(self.now + 1, max(self._shut_at.values()) + setup.rest_ms)
        self._gait = draft
        return str(self._stamp(draft.start_ms))

    def _on_open(self, valve: int, milliseconds: int) -> None:
        setup = self._stored(valve)
        _require(not self._gait, "BUSY")
        _require(milliseconds, "VALUE")
        _require(milliseconds <= setup.longest_ms, "LIMIT")
        _require(valve not in self.inflating and self.now - self._shut_at[valve] >= setup.rest_ms, "REST")
        self._close_at[valve] = self.now + milliseconds
        self._switch(set(self._close_at))

    def _on_close(self, valve: int) -> None:
        self._stored(valve)
        _require(not self._gait, "BUSY")
        self._close_at.pop(valve, None)
        self._switch(set(self._close_at))

    def _on_range(self, interval: int) -> None:
        _require(self._stored().has_sensor, "SETUP")
        _require(interval == 0 or interval in protocol.PING_INTERVALS_MS, "VALUE")
        self._ping_interval = interval

    def _stored(self, valve: int = 1) -> _Setup:
        """The setup, after checking that there is one and that it has this valve."""
        if self._setup is None:
            raise _Refusal("SETUP")
        _require(1 <= valve <= self._setup.valves, "VALUE")
        return self._setup

    def _make_safe(self, reason: str, keep_uploads: bool = False) -> None:
        if not keep_uploads:
            self._gait_draft = self._setup_draft = None
        if self.state != "IDLE":
            self._gait, self._close_at, self._stopped_by = None, {}, reason
            self._switch(set())
            self._say(f"! SAFE {self._stamp()} {reason}")

    def _switch(self, valves: set[int]) -> None:
        if valves != self.inflating:
            self._shut_at |= dict.fromkeys(self.inflating - valves, self.now)
            self._opened_at |= dict.fromkeys(valves - self.inflating, self.now)
            self.inflating = valves
            self._say(f"! VALVES {self._stamp()} {self._mask()}")
        self._tell_bench()

    def _tell_bench(self) -> None:
        if self.bench:
            self.bench.switch(self.now, self._mask(), self.state != "IDLE")

    def _mask(self) -> int:
        return sum(1 << valve - 1 for valve in self.inflating)

    def _stamp(self, time: int | None = None) -> int:
        return (CLOCK_START + (self.now if time is None else time) - self._booted) % protocol.CLOCK_WRAP

    def _say(self, body: str) -> None:
        self.output += protocol.seal(body)


def _with_pins(taken: list[int], *more: int) -> list[int]:
    pins = [*taken, *(pin for pin in more if pin)]
    _require(len(set(pins)) == len(pins) and protocol.PINS.issuperset(pins), "PIN")
    return pins
