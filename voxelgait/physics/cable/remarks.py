"""What a user should know about a cable robot before running it."""

import math
from collections.abc import Iterator

import numpy as np

from voxelgait.physics.cable.kinematics import inverse_geometry, starting_shapes
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.path_check import PathCheck, check_path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.stability import shortest_spans, stable_steps
from voxelgait.physics.cable.statics import is_under_constrained
from voxelgait.physics.scene import Remark

SHORTEST_SPAN = 1e-3  # m
COSTLY_STEP = 1e-6  # s
NOTABLE_TILT = math.radians(2)
_MOST_NAMED = 5  # waypoints


def find_remarks(scene: CableScene) -> list[Remark]:
    path = Path(scene)
    faults = list(_faults(scene, path)) or list(_short_cables(scene, path))
    if faults:
        return faults
    check = check_path(scene)
    return [*path_remarks(scene, check), *tilt_remarks(scene, check), *_doubts(scene, path)]


def path_remarks(scene: CableScene, check: PathCheck) -> Iterator[Remark]:
    """One for each kind of fault that the path has, the gravest first."""
    control = scene.control
    allowed = f"from {control.min_tension:g} to {control.max_tension:g} N"
    if (pull := scene.winch.max_torque / scene.winch.drum_radius) < control.max_tension:
        allowed += f" (the winches give {pull:.4g} N)"
    move = "Move it towards the middle of the frame, or widen the range."
    sharing = "Move the path." if control.feed_forward else "Turn on control.feed_forward."
    unheld = f"Out of reach. No tensions {allowed} can hold the platform"
    if not check.ok and is_under_constrained(scene):
        unheld = f"A cable goes slack or is overloaded. Not all tensions stay {allowed} as the platform hangs"
    for keys, text in (
        (check.unreachable, f"{unheld} at {{}}. {move}"),
        (check.blocked, f"{unheld} on the way to {{}}. {move}"),
        (
            check.badly_shared,
            f"The cables share the load badly at or before {{}}: not all stay {allowed}, though they could. "
            + sharing,
        ),
        (
            check.too_fast,
            f"Too fast on the way to {{}}: tensions {allowed} and the winches' torque cannot give that "
            "acceleration. Allow more time, or retime the path.",
        ),
    ):
        if keys:
            yield Remark(text.format(name_waypoints(keys)), f"waypoints.{keys[0]}")


def tilt_remarks(scene: CableScene, check: PathCheck) -> Iterator[Remark]:
    if check.tilt > NOTABLE_TILT and is_under_constrained(scene):
        text = (
            f"These cables cannot set the platform's orientation. It tilts by up to "
            f"{math.degrees(check.tilt):.0f}° and hangs up to {1000 * check.offset:.0f} mm off its path. "
            "It will also swing, which only a run shows."
        )
        yield Remark(text, "cables")


def name_waypoints(keys: list[str]) -> str:
    more = f" and {len(keys) - _MOST_NAMED:,} more" if len(keys) > _MOST_NAMED else ""
    return f"waypoint{'s' * (len(keys) > 1)} {', '.join(keys[:_MOST_NAMED])}{more}"


def _faults(scene: CableScene, path: Path) -> Iterator[Remark]:
    if not scene.cables:
        yield Remark("The scene has no cables. Add one first.", "cables", blocks_run=True)
    if scene.platform and not scene.waypoints:
        yield Remark("The platform needs a waypoint to start from. Add one.", "waypoints", blocks_run=True)
    for row in np.flatnonzero(np.diff(path.times) == 0)[:1]:
        text = f"The waypoints '{path.keys[row]}' and '{path.keys[row + 1]}' have the same time."
        yield Remark(text, f"waypoints.{path.keys[row + 1]}.time", blocks_run=True)
    for key, cable in scene.cables.items():
        if cable.ends_on == "platform" and not scene.platform:
            yield Remark(f"Cable {key} ends on a platform, but there is none.", f"cables.{key}.ends_on", True)
        if cable.ends_on == "nothing" and scene.level == "rope" and not cable.end_mass:
            text = f"Cable {key} has no mass at the rope level. Give its free end one, or change the level."
            yield Remark(text, f"cables.{key}.end_mass", blocks_run=True)


def _short_cables(scene: CableScene, path: Path) -> Iterator[Remark]:
    for key, span in zip(scene.cables, shortest_spans(scene, path), strict=True):
        if not span >= SHORTEST_SPAN:
            text = f"Cable {key} has no length left between exit and anchor, at the start or along the path."
            yield Remark(text, f"cables.{key}", blocks_run=True)


def _doubts(scene: CableScene, path: Path) -> Iterator[Remark]:
    if scene.platform and path.times[-1] > scene.duration:
        yield Remark(
            f"The path takes {path.times[-1]:g} s, but a run ends at {scene.duration:g} s.", "duration"
        )
    step = stable_steps(scene).step
    if scene.solver.time_step and scene.solver.time_step > 1.4 * step:
        yield Remark(f"The time step may be unstable; {step:.3g} s is safe.", "solver.time_step")
    elif step < COSTLY_STEP:
        text = f"Short elements or a light platform force a time step of {step:.2g} s. Runs will be slow."
        yield Remark(text, "solver.elements")
    reach = inverse_geometry(scene, path.poses[0]).lengths
    lowest = starting_shapes(scene, path)[..., 2].min(1)
    for (key, cable), needed, height in zip(scene.cables.items(), reach, lowest, strict=True):
        if scene.world.floor and height < -SHORTEST_SPAN:
            yield Remark(
                f"Cable {key} starts below the floor. Raise it, or turn the floor off.", "world.floor"
            )
        if cable.length and needed > 1.05 * cable.length:
            text = f"Cable {key} starts stretched from {cable.length:g} m to {needed:.4g} m."
            yield Remark(text, f"cables.{key}.length")
        if cable.clamped and scene.level != "beam":
            yield Remark(f"Cable {key} is clamped, which only the beam level honours.", "level")
