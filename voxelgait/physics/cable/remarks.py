"""What a user should know about a cable robot before running it."""

from collections.abc import Iterator

import numpy as np

from voxelgait.physics.cable.kinematics import distribute_tensions, inverse_geometry, starting_shapes
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.stability import shortest_spans, stable_steps
from voxelgait.physics.scene import Remark

SHORTEST_SPAN = 1e-3  # m
COSTLY_STEP = 1e-6  # s
_MOST_CHECKED, _MOST_NAMED = 200, 5  # waypoints


def find_remarks(scene: CableScene) -> list[Remark]:
    path = Path(scene)
    faults = list(_faults(scene, path)) or list(_short_cables(scene, path))
    return faults or [*_unreachable(scene, path), *_doubts(scene, path)]


def unholdable(scene: CableScene, path: Path) -> list[str]:
    """The waypoints at which no allowed tensions hold the platform; of a long path, an even sample."""
    if not (scene.platform and scene.waypoints and any(cable.driven for cable in scene.cables.values())):
        return []
    rows = np.unique(np.linspace(0, len(path.keys) - 1, _MOST_CHECKED).round().astype(int))
    return [path.keys[row] for row in rows[~distribute_tensions(scene, path.poses[rows])[1]]]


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


def _unreachable(scene: CableScene, path: Path) -> Iterator[Remark]:
    keys, control = unholdable(scene, path), scene.control
    for key in keys[:_MOST_NAMED]:
        text = (
            f"No tensions from {control.min_tension:g} to {control.max_tension:g} N can hold the platform at "
            f"waypoint {key}. Move it towards the middle of the frame, or widen the range."
        )
        yield Remark(text, f"waypoints.{key}")
    if len(keys) > _MOST_NAMED:
        yield Remark(f"The same goes for later waypoints, up to {keys[-1]}.", f"waypoints.{keys[-1]}")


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
