"""The rig profile: how one rig is wired, what its cubes can bear, and where its regulators stand."""

import math
from collections import Counter
from pathlib import Path
from typing import Self
from warnings import warn

from pydantic import model_validator

from voxelgait.hardware import protocol
from voxelgait.hardware.errors import RigError, WiringWarning
from voxelgait.io import files
from voxelgait.io.files import PathLike, make_folder
from voxelgait.physics.control.valves import ValveLimits
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.voxel.pneumatics import Pneumatics

SORT, VERSION = "rig profile", 1
FIRST_PIN = 22  # the start of the Mega's double header
_AIR = Pneumatics()


class Valve(Model):
    """What switches one air line: a three-way valve, or a pair that fills and empties."""

    channel: Key = parameter(help="The channel of the gait that it plays.")
    fill_pin: int = parameter(help="Powers the valve that inflates.")
    empty_pin: int | None = parameter(None, help="Powers a second valve that empties, if there is one.")
    active_low: bool = parameter(False, help="Its driver powers it while the pin is low, as most relays do.")


def standard_valves(count: int = 16) -> tuple[Valve, ...]:
    return tuple(Valve(channel=str(index + 1), fill_pin=FIRST_PIN + index) for index in range(count))


class RigProfile(Model):
    valves: tuple[Valve, ...] = parameter(
        standard_valves(), help="Numbered from 1.", hidden=True, min_length=1, max_length=protocol.MAX_VALVES
    )
    inflate_pressure: float = parameter(
        _AIR.inflate_pressure, "Pa", "As set on the compressor's regulator.", shown_in="kPa", ge=0
    )
    vacuum_pressure: float = parameter(
        _AIR.vacuum_pressure, "Pa", "As set on the vacuum regulator.", shown_in="kPa", ge=-101325, le=0
    )
    limits: ValveLimits = parameter(ValveLimits(), help="No gait or command may go beyond these.")
    travel_limit: float = parameter(
        0.5, "m", "A run stops when the range has changed by this much.", shown_in="mm", gt=0
    )
    nearest: float = parameter(
        0.03, "m", "A run stops when the robot is this near to the sensor.", shown_in="mm", ge=0
    )
    air_temperature: float = parameter(20.0, "°C", "Sets the speed of sound.", ge=-40, le=80)
    trigger_pin: int | None = parameter(48, help="The sensor's Trig; unset if there is no sensor.")
    echo_pin: int | None = parameter(50, help="The sensor's Echo: 10 to 12, 50 to 53 or 62 to 69.")
    pump_pin: int | None = parameter(None, help="Enables the pumps while valves are in use.")
    pump_active_low: bool = parameter(False, help="The pumps run while that pin is low.")

    @model_validator(mode="after")
    def _check_pins(self) -> Self:
        named = [self.trigger_pin, self.echo_pin, self.pump_pin]
        named += [pin for valve in self.valves for pin in (valve.fill_pin, valve.empty_pin)]
        for pin, uses in Counter(pin for pin in named if pin is not None).items():
            if pin not in protocol.PINS:
                raise ValueError(f"pin {pin} cannot be used: choose from 2 to 69, apart from 13")
            if uses > 1:
                raise ValueError(f"pin {pin} is used twice")
        if (self.trigger_pin is None) != (self.echo_pin is None):
            raise ValueError("the sensor needs both a trigger pin and an echo pin, or neither")
        if self.echo_pin is not None and self.echo_pin not in protocol.ECHO_PINS:
            raise ValueError(f"pin {self.echo_pin} cannot time an echo: use 10 to 12, 50 to 53 or 62 to 69")
        for text in self.warnings:
            warn(text, WiringWarning, stacklevel=3)
        return self

    @property
    def warnings(self) -> list[str]:
        """One for each load that a pull-up on the board can switch on. It keeps an active-low one off."""
        loads = {} if self.pump_active_low else {self.pump_pin: "start the pumps"}
        for number, valve in enumerate(self.valves, 1):
            if not valve.active_low:
                loads |= dict.fromkeys((valve.fill_pin, valve.empty_pin), f"open valve {number}")
        return [
            f"Pin {pin} has a pull-up on the board. With a 10 kΩ pull-down it sits at 2.5 V during a reset, "
            f"which can {loads[pin]}. Choose another pin."
            for pin in sorted(protocol.PULLED_UP_PINS.intersection(loads))
        ]

    @property
    def longest_ms(self) -> int:
        return max(1, math.ceil(self.limits.longest_inflation * 1000 - 1e-6))

    @property
    def rest_ms(self) -> int:
        return max(1, math.floor(max(self.limits.least_emptying, self.limits.shortest_pulse) * 1000 + 1e-6))

    @property
    def metres_per_echo_us(self) -> float:
        """Sound goes there and back."""
        return 331.3 * math.sqrt(1 + self.air_temperature / 273.15) / 2e6

    def setup_commands(self) -> list[str]:
        """The part of the profile that the board keeps and enforces."""
        pump = f"{self.pump_pin or 0} {self.pump_active_low:d}"
        sensor = f"{self.trigger_pin or 0} {self.echo_pin or 0}"
        return [f"SETUP {len(self.valves)} {self.longest_ms} {self.rest_ms} {pump} {sensor}"] + [
            f"PIN {number} {valve.fill_pin} {valve.empty_pin or 0} {valve.active_low:d}"
            for number, valve in enumerate(self.valves, 1)
        ]

    def identified(self, number: int, channel: str, cubes: int = 1) -> Self:
        """After a valve was seen to feed one of a channel's cubes. A valve that this displaces swaps."""
        channels = [valve.channel for valve in self.valves]
        rivals = [index for index, key in enumerate(channels) if key == channel and index != number - 1]
        if len(rivals) >= cubes:
            channels[rivals[-1]] = channels[number - 1]
        channels[number - 1] = channel
        valves = (v.model_copy(update={"channel": key}) for v, key in zip(self.valves, channels, strict=True))
        return self.model_copy(update={"valves": tuple(valves)})


def profile_path() -> Path:
    return files.user_folder() / "rig.json"


def load_profile(path: PathLike | None = None) -> RigProfile:
    """The profile in a file; by default the user's own."""
    if path is None and not profile_path().exists():
        raise RigError(
            "No rig profile is saved yet, and pins are never guessed. Fill in the pin map in the rig "
            "console, or run 'voxelgait rig profile' and edit the file."
        )
    return files.read_record(path or profile_path(), SORT, VERSION, RigProfile)


def save_profile(profile: RigProfile, path: PathLike | None = None) -> None:
    if path is None:
        path = profile_path()
        make_folder(path.parent)
    files.write_record(path, SORT, VERSION, profile)
