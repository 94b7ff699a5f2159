"""From a scene's gait to the valve times of one rig. All that can be refused is refused here, unsent."""

import math
from dataclasses import dataclass

import numpy as np

from voxelgait.errors import suggest
from voxelgait.hardware import protocol
from voxelgait.hardware.errors import RigError
from voxelgait.hardware.profile import RigProfile, standard_valves
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.model import Vector, unused_key
from voxelgait.physics.scene import Scene
from voxelgait.physics.simulation import require_runnable
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import RangeSensor

PRESSURE_TOLERANCE = 500.0  # Pa: finer than a regulator's gauge can be read
SENSOR_GAP = 0.15  # m: behind a robot whose scene has no sensor


@dataclass(frozen=True)
class Plan:
    """A gait that a rig can play."""

    scene: VoxelScene  # as it will be played: valve channels only, and the rig's pressures
    signal: str  # the probe that stands for the rig's sensor
    channels: dict[int, str]  # what each valve plays, by its number
    commands: tuple[str, ...]  # the upload
    converted: bool  # sine channels became valve channels
    warnings: tuple[str, ...]

    def cycles_in(self, duration: float) -> int:
        """The whole cycles that cover a duration."""
        cycles = duration / self.scene.gait.period
        if not 0 < cycles <= protocol.MAX_CYCLES:
            most = protocol.MAX_CYCLES * self.scene.gait.period
            raise RigError(f"A run of this gait can last from above 0 to {most:g} s, not {duration:g} s.")
        return max(1, math.ceil(cycles - 1e-9))


def make_plan(scene: Scene, profile: RigProfile, signal: str | None = None) -> Plan:
    """`signal` chooses among the scene's probes. Raises RigError with every reason against the gait."""
    robot = pneumatic(scene)
    played, signal = as_played(robot, profile, signal)
    gait = played.gait
    channels, warnings = assign_valves(played, profile)
    faults = profile.limits.faults(gait)
    if len(set(channels.values())) < len(gait.channels):
        free = len(set(channels.values()))
        faults.append(f"The gait has {len(gait.channels)} channels; the rig has valves for {free}.")
    period = round(gait.period * 1e6)
    if period not in protocol.PERIODS_US:
        faults.append(f"The period is {gait.period:g} s; the board plays periods from 0.01 to 600 s.")
    if robot.network.motors():
        faults.append(
            "Motor neurons drive this robot, and the rig plays only fixed gaits. Delete them first."
        )
    if robot.brain:
        faults.append("A brain drives this robot, and the rig plays only fixed gaits. Take it out first.")
    faults += profile.limits.timeline_faults(robot.gait)
    if not gait.channels:
        faults.append("The gait has no channels.")
    steps = [] if faults else _steps(gait, channels)
    if len(steps) > 1 + protocol.MAX_STEPS:
        faults.append(
            f"The timeline switches {len(steps) - 1:,} times; the board holds {protocol.MAX_STEPS}."
        )
    if faults:
        raise RigError("\n".join(["The rig cannot play this gait.", *faults]))

    pulses = []
    for number, key in channels.items():
        channel = gait.channels[key]
        # Rounding must not tip a pulse that is exactly at a limit over it.
        length = min(round(channel.duty * period), period - 1000 * profile.rest_ms, 1000 * profile.longest_ms)
        length *= not channel.timeline or channel.timeline[-1][1] is None
        pulses.append(f"PULSE {number} {round(channel.phase * period) % period} {max(length, 0)}")
    converted = gait != robot.gait
    if converted:
        warnings.append("Valves cannot follow a sine: each inflates while its sine is above the middle.")
    if "phase" in robot.voxels.layers and robot.voxels.layer("phase", 0).any():
        warnings.append("The phases of single voxels are lost: a valve drives its whole channel at once.")
    warnings += _pressure_warnings(robot, profile) + profile.warnings
    commands = (f"GAIT {period} {len(pulses)}", *pulses, *steps)
    return Plan(played, signal, channels, commands, converted, tuple(warnings))


def _steps(gait: Gait, channels: dict[int, str]) -> list[str]:
    """The commands for all valves up to the end of the last timeline, if there is one."""
    if not (until := round(gait.timeline_end() * 1000)):
        return []
    changes = sorted(
        (round(time * 1000), time, number, int(level))
        for number, key in channels.items()
        for time, level in gait.channels[key].switches(gait.period, until / 1000)
    )
    masks, mask = {}, 0
    for milliseconds, _, number, level in changes:
        masks[milliseconds] = mask = mask & ~(1 << number - 1) | level << number - 1
    masks.pop(until, None)
    return [f"STEPS {len(masks)} {until}", *(f"STEP {time} {mask}" for time, mask in masks.items())]


def pneumatic(scene: Scene) -> VoxelScene:
    if not isinstance(scene, VoxelScene):
        raise RigError(f"The rig drives voxel robots; '{scene.name}' is a {scene.kind} scene.")
    require_runnable(scene)
    return scene


def as_played(scene: VoxelScene, profile: RigProfile, signal: str | None = None) -> tuple[VoxelScene, str]:
    """The scene with the valves, pressures and sensor of a rig, and the name of that sensor's probe."""
    changes: dict[str, object] = {
        f"gait.channels.{key}": _as_valve(channel) for key, channel in scene.gait.channels.items()
    }
    changes["pneumatics.inflate_pressure"] = profile.inflate_pressure
    changes["pneumatics.vacuum_pressure"] = profile.vacuum_pressure
    if signal is None:
        signal = next((key for key, probe in scene.probes.items() if probe.type == "range"), None)
    elif signal not in scene.probes:
        raise RigError(f"The scene has no probe '{signal}'. {suggest(signal, scene.probes)}")
    if signal is None:
        signal = unused_key("range", scene.probes)
        changes[f"probes.{signal}"] = _sensor_behind(scene)
    return scene.replace(changes), signal


def assign_valves(scene: VoxelScene, profile: RigProfile) -> tuple[dict[int, str], list[str]]:
    """Each valve's channel, and a warning for each that the profile does not name and a spare one takes."""
    keys, valves = scene.gait.channels, dict(enumerate(profile.valves, 1))
    channels = {number: valve.channel for number, valve in valves.items() if valve.channel in keys}
    homeless = [key for key in keys if key not in channels.values()]
    spare = dict(zip((number for number in valves if number not in channels), homeless, strict=False))
    warnings = [f"The pin map has no channel {key}, so valve {n} plays it." for n, key in spare.items()]
    return dict(sorted((channels | spare).items())), warnings


def profile_for(scene: Scene) -> RigProfile:
    """A rig made to measure, for the virtual port."""
    robot = pneumatic(scene)
    valves = standard_valves(min(max(16, len(robot.gait.channels)), protocol.MAX_VALVES))
    air = robot.pneumatics
    profile = RigProfile(
        valves=valves,
        inflate_pressure=air.inflate_pressure,
        vacuum_pressure=air.vacuum_pressure,
        limits=air.limits,
    )
    for number, key in assign_valves(robot, profile)[0].items():
        profile = profile.identified(number, key)
    return profile


def _as_valve(channel: Channel) -> Channel:
    if channel.shape == "valve":
        return channel
    phase = (channel.phase + (0.5 if channel.amplitude < 0 else 0.0)) % 1
    return Channel(name=channel.name, phase=phase, duty=0.5 if channel.amplitude else 0.0)


def _sensor_behind(scene: VoxelScene) -> RangeSensor:
    cells = scene.voxels.cells[scene.voxels.body.codes == 0]  # those that x, y and z follow
    rear = cells[cells[:, 0] == cells[:, 0].min()]
    middle = rear[np.linalg.norm(rear - rear.mean(0), axis=1).argmin()]
    x, y, z = ((middle + np.array([0, 0.5, 0.5])) * scene.voxel_size).tolist()
    return RangeSensor(name="Ultrasonic sensor", position=Vector(x - SENSOR_GAP, y, z), facing="+x")


def _pressure_warnings(scene: VoxelScene, profile: RigProfile) -> list[str]:
    pairs = {
        "compressor": (profile.inflate_pressure, scene.pneumatics.inflate_pressure),
        "vacuum": (profile.vacuum_pressure, scene.pneumatics.vacuum_pressure),
    }
    return [
        f"The rig's {name} regulator is at {rig / 1e3:g} kPa, but the scene assumes {assumed / 1e3:g} kPa."
        for name, (rig, assumed) in pairs.items()
        if abs(rig - assumed) > PRESSURE_TOLERANCE
    ]
