"""Turning a scene into the kernel's arrays."""

import numpy as np

from voxelgait.physics import rotations
from voxelgait.physics.cable import kinematics, records
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.records import Model, State
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.stability import CONTROL_INTERVAL, stable_steps
from voxelgait.physics.frame import Array
from voxelgait.physics.records import fill

_ENDS = {"platform": records.ON_PLATFORM, "frame": records.ON_FRAME, "nothing": records.FREE}


def build_model(scene: CableScene, path: Path) -> Model:
    cables = np.zeros(len(scene.cables), records.CABLE)
    for cable, given in zip(cables, scene.cables.values(), strict=True):
        rope = scene.ropes[given.rope]
        fill(cable, stiffness=rope.axial_stiffness, damping=rope.damping)
        fill(cable, bending=rope.bending_stiffness, torsion=rope.torsional_stiffness)
        fill(cable, mass_per_length=0 if scene.level == "rope" else rope.mass_per_length)
        for name in ("exit", "anchor", "pulley_radius", "driven", "clamped"):
            cable[name] = getattr(given, name)
        for name in ("lock_at", "cut_at"):
            cable[name] = np.inf if getattr(given, name) is None else getattr(given, name)
        if given.ends_on == "nothing":
            fill(cable, end_mass=given.end_mass, end_force=given.end_force)

    settings, winch = np.zeros(1, records.SETTINGS), scene.winch
    fill(settings, **dict(scene.world), compression=scene.solver.compression)
    fill(settings, drum_radius=winch.drum_radius, winch_inertia=winch.inertia, max_torque=winch.max_torque)
    fill(settings, kp=scene.control.kp, kd=scene.control.kd)
    if platform := scene.platform:
        fill(settings, has_platform=True, mass=platform.mass, inertia=platform.moments, force=platform.force)
        fill(settings, half=np.divide(platform.size, 2))
    return Model(cables, settings, path.times, path.coefficients, *kinematics.planned_tensions(scene, path))


def initial_state(scene: CableScene, path: Path, model: Model) -> State:
    """At rest, with cables that have length to spare hanging in arcs."""
    pose, stiffness = path.poses[0], model.cables["stiffness"]
    geometry, lengths = kinematics.inverse_geometry(scene, pose), kinematics.starting_lengths(scene, path)
    spans = lengths - geometry.wraps
    points = kinematics.starting_shapes(scene, path)
    chords = np.diff(points, axis=1)
    strains = np.linalg.norm(chords, axis=2) * scene.elements / spans[:, None] - 1
    tensions = stiffness[:, None] * (strains if scene.solver.compression else np.maximum(strains, 0))

    nodes = np.zeros(points.shape[:2], records.NODE)
    axes = kinematics.directions(np.gradient(points, axis=1))
    fill(nodes, position=points, axis=axes, side=_sides(axes))
    fill(nodes[:, :-1], strain=strains, tension=tensions)

    lines = np.zeros(len(lengths), records.LINE)
    fill(lines, start_length=lengths, wrap=geometry.wraps, span=spans)
    fill(lines, reach=geometry.lengths / (1 + model.tensions[0] / stiffness))
    fill(lines, exit_tension=tensions[:, 0], pull=-kinematics.directions(chords[:, -1]) * tensions[:, -1:])
    fill(lines, end=[_ENDS[cable.ends_on] for cable in scene.cables.values()])

    platform = np.zeros(1, records.PLATFORM)
    fill(platform, centre=pose[:3], turn=rotations.quaternions(pose[3:]))
    return State(nodes, lines, platform, clock(scene))


def clock(scene: CableScene) -> Array:
    stable, made = stable_steps(scene), np.zeros(1, records.CLOCK)
    step = scene.solver.time_step or stable.step
    fill(made, step=step, control_period=max(round(CONTROL_INTERVAL / step), 1))
    if scene.level == "beam":
        made["bending_period"] = max(int(min(stable.bending, CONTROL_INTERVAL) / step), 1)
    return made


def _sides(axes: Array) -> Array:
    """Untwisted: each cable lies in a plane, whose normal serves all its nodes."""
    first = axes[:, :1]
    turning, level = np.cross(first, axes[:, 1:2]), np.cross(first, np.eye(3)[np.abs(first).argmin(-1)])
    return kinematics.directions(
        np.where(np.linalg.norm(turning, axis=-1, keepdims=True) > 1e-9, turning, level)
    )
