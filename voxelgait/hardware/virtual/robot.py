"""The virtual rig's robot and sensor. As in a lab, the robot is not quite the one in the scene."""

import math
import zlib
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from voxelgait.hardware import protocol
from voxelgait.hardware.plan import as_played, assign_valves
from voxelgait.hardware.profile import RigProfile
from voxelgait.physics.model import Model, parameter
from voxelgait.physics.simulation import Level
from voxelgait.physics.voxel.pneumatics import FLOWS, RESPONSE, Pneumatics, hollow_cube, pneumatic_cube
from voxelgait.physics.voxel.scene import VoxelScene

# Natural logarithms of the factors by which the hidden robot differs: from the standard cube in
# all its cubes alike, from cube to cube, and in friction.
BATCH_SPREAD, CUBE_SPREAD, FRICTION_SPREAD = (0.15, 0.3), 0.15, (0.2, 0.4)
SETTLING_MS = 3000  # after this long in the safe state the robot lies still, and costs no time
SLICE_MS = 5  # simulated between two looks at whether the host has written
FACE_DISTANCE = 0.1  # m: from the sensor to the face that a point probe marks
OUTLIER_SIZES = (0.005, 0.05)  # m


class VirtualRig(Model):
    """The settings of a virtual rig. Pass one wherever a port is asked for."""

    noise: float = parameter(0.3e-3, "m", "The sensor's standard deviation.", shown_in="mm", ge=0, le=1)
    dropouts: float = parameter(0.01, "", "The share of pings that get no echo.", ge=0, le=1)
    outliers: float = parameter(0.005, "", "The share of echoes that are 5 to 50 mm off.", ge=0, le=1)
    offset: float = parameter(0.0, "m", "Added to every range.", shown_in="mm", ge=-4, le=4)
    mismatch: float = parameter(1.0, "", "Scales how far its robot differs; 0 is the scene's.", ge=0, le=3)
    speed: float | None = parameter(None, "", "Times real time; unset is as fast as it can.", gt=0)
    seed: int = parameter(0, help="Chooses the hidden cubes and friction.", ge=0)
    noise_seed: int = parameter(0, help="Chooses the sensor's errors.", ge=0, advanced=True)
    truth: dict[str, float] = parameter({}, help="Hidden values set by parameter path.", hidden=True)

    def true_scene(self, scene: VoxelScene) -> VoxelScene:
        """What the rig really drives.

        A cube's values follow from the seed and its key alone, and so does the friction of the standard
        materials. Calibrating a scene therefore brings it nearer to a truth that stays where it is. Hollow
        cubes differ in their orifices too, and take the place of the fast ones that were fitted to them.
        """
        if not self.mismatch:
            return scene.replace(self.truth)
        scene = scene.detailed() or scene
        changes: dict[str, Any] = {}
        for name in FLOWS if scene.solid else ():
            batch = getattr(scene.pneumatics, name) * self._factor(name, *BATCH_SPREAD)
            changes[f"pneumatics.{name}"] = batch
            for key in scene.modules:
                changes[f"modules.{key}.{name}"] = batch * self._factor(f"{key}.{name}", 0, CUBE_SPREAD)
        for name in RESPONSE:
            # The gains err the same way, as they do when the whole batch came out too stiff or too soft.
            batch = getattr(Pneumatics(), name) * self._factor(name.rpartition("_")[2], *BATCH_SPREAD)
            changes[f"pneumatics.{name}"] = batch
            for key in scene.modules:
                changes[f"modules.{key}.{name}"] = batch * self._factor(f"{key}.{name}", 0, CUBE_SPREAD)
        standard = pneumatic_cube().materials | hollow_cube().materials
        for key, material in scene.materials.items():
            factor = self._factor(f"{key}.friction", *FRICTION_SPREAD)
            for name in ("static_friction", "sliding_friction"):
                changes[f"materials.{key}.{name}"] = getattr(standard.get(key, material), name) * factor
        return scene.replace(changes | self.truth)

    def _factor(self, name: str, least: float, most: float) -> float:
        random = np.random.default_rng([self.seed, zlib.crc32(name.encode())])
        return math.exp(self.mismatch * random.choice([-1, 1]) * random.uniform(least, most))


class Robot:
    """The hidden scene in motion, on the ends of the valves' tubes. Times are the board's milliseconds."""

    def __init__(
        self, settings: VirtualRig, scene: VoxelScene, profile: RigProfile, signal: str | None = None
    ) -> None:
        self.settings = settings
        played, self._signal = as_played(scene, profile, signal)
        self._scene = settings.true_scene(played)
        self._tubes = assign_valves(played, profile)[0]
        self._metres_per_us = profile.metres_per_echo_us
        experiment = zlib.crc32(repr((list(played.modules), played.gait)).encode())
        self._random = np.random.default_rng([settings.noise_seed, experiment])
        self.put_back()

    def put_back(self) -> None:
        """To where, and as, the scene has it."""
        self.simulation = self._scene.simulation(threads=1)
        self._levels = dict.fromkeys(self._scene.gait.channels, 0.0)
        for channel in self._levels:
            self.simulation.send(Level(channel, 0.0))
        self._switches: deque[tuple[int, Level]] = deque()  # those that the simulation has yet to reach
        self._now = self._elapsed = self._simulated = 0
        self._still_from: float = 0

    def switch(self, now: int, mask: int, in_use: bool) -> None:
        if not in_use and not self._still_from:
            return  # nothing has moved it yet
        self._count_time(now)
        self._still_from = math.inf if in_use else min(self._still_from, now + SETTLING_MS)
        inflating = {channel for number, channel in self._tubes.items() if mask >> number - 1 & 1}
        for channel, before in self._levels.items():
            if (level := float(channel in inflating)) != before:
                self._levels[channel] = level
                self._switches.append((self._elapsed, Level(channel, level)))

    def echo(self, now: int) -> int | None:
        """The microseconds that a ping takes, if it comes back."""
        self.catch_up(now)
        settings, random, probe = self.settings, self._random, self._scene.probes[self._signal]
        distance = self.simulation.read([self._signal])[self._signal]
        if probe.type == "point":
            distance = FACE_DISTANCE - distance
        elif distance >= probe.max_range:
            return None
        if random.random() < settings.dropouts:
            return None
        distance += settings.offset + random.normal(0, settings.noise)
        if random.random() < settings.outliers:
            distance += random.choice([-1, 1]) * random.uniform(*OUTLIER_SIZES)
        echo = round(distance / self._metres_per_us)
        return echo if echo in protocol.ECHOES_US else None

    def catch_up(self, now: int, interrupted: Callable[[], bool] | None = None) -> None:
        self._count_time(now)
        while self._simulated < self._elapsed and not (interrupted and interrupted()):
            while self._switches and self._switches[0][0] <= self._simulated:
                self.simulation.send(self._switches.popleft()[1])
            until = self._switches[0][0] if self._switches else self._elapsed
            self._simulated = min(until, self._simulated + SLICE_MS) if interrupted else until
            self.simulation.advance_to(self._simulated / 1000)

    def _count_time(self, now: int) -> None:
        self._elapsed += int(max(0, min(now, self._still_from) - self._now))
        self._now = now
