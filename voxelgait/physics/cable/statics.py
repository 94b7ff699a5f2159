"""The balance of a platform on straight cables, at many poses at once.

A load is the force and the moment about the platform's centre that the cables must supply.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics import rotations
from voxelgait.physics.cable.kinematics import UP, Geometry, balance, carrying, inverse_geometry, per_force
from voxelgait.physics.cable.least_squares import bounded_least_squares
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array

_LARGEST_TURN = 0.25  # rad in one iteration, over which the linear model can be trusted
_MOST_ITERATIONS = 40
_TURN_COST = 0.3  # of the load: the extra tension that is as unwelcome as one radian of turning


class Settled(NamedTuple):
    poses: Array  # (n, 6)
    tensions: Array  # (n, cables)
    found: Array  # (n,) whether there is such a balance


def resting_load(scene: CableScene) -> Array:
    """The platform's weight, less the force that disturbs it."""
    assert scene.platform
    return np.append(scene.platform.mass * scene.world.gravity * UP - scene.platform.force, np.zeros(3))


def is_point_mass(scene: CableScene) -> bool:
    """Whether all cables meet at the platform's centre."""
    return not any(any(cable.anchor) for cable in scene.cables.values() if cable.ends_on == "platform")


def is_under_constrained(scene: CableScene) -> bool:
    """Whether the cables leave the platform free to tilt or swing: fewer than six, or tied in one line."""
    anchors = np.array([cable.anchor for cable in scene.cables.values()])[carrying(scene)]
    if is_point_mass(scene):
        return len(anchors) < 3
    return len(anchors) < 6 or bool(np.linalg.matrix_rank(anchors - anchors[0], 1e-9) < 2)


def settle(scene: CableScene, targets: Array, loads: Array, planned: Array) -> Settled:
    """Where the platform comes to balance while the winches hold the lengths of the `targets` poses.

    This is the direct geometrico-static problem, by Newton's method on pose and tensions. Each cable is a
    spring in series with its winch's gain, and has the feed-forward's `planned` tension at its target.
    """
    assert scene.platform
    lengths = inverse_geometry(scene, targets).lengths
    axial = np.array([scene.ropes[cable.rope].axial_stiffness for cable in scene.cables.values()])
    give = lengths / axial + scene.winch.drum_radius**2 / max(scene.control.kp, 1e-9)
    springs = carrying(scene) / give
    scale, reach = per_force(scene), lengths.max(1, initial=1e-9)
    softest = 1e-3 * (np.linalg.norm(loads[:, :3], axis=1) + scene.control.min_tension + 1e-9) / reach

    poses, tensions = targets.copy(), np.maximum(balance(scene, targets, loads)[0], 1e-9)
    found, rows = np.zeros(len(poses), bool), np.arange(len(poses))
    for _ in range(_MOST_ITERATIONS):
        geometry = inverse_geometry(scene, poses[rows])
        wrenches, taut = geometry.wrenches * scale, tensions[rows] > 0
        pulls = planned[rows] + springs[rows] * (geometry.lengths - lengths[rows])
        stiffness = _geometric_stiffness(geometry, poses[rows], tensions[rows]) * np.outer(scale, scale)
        stiffness += wrenches.swapaxes(1, 2) @ (wrenches * (springs[rows] * taut)[..., None])
        surplus = np.einsum("nci,nc->ni", wrenches, pulls * taut) - loads[rows] * scale
        # Taking every curvature as positive leads away from a balance that is unstable.
        curvatures, modes = np.linalg.eigh(stiffness)
        along = np.einsum("nij,ni->nj", modes, surplus) / np.maximum(abs(curvatures), softest[rows, None])
        step = np.einsum("nij,nj->ni", modes, along)
        tensions[rows] = np.maximum(pulls - springs[rows] * np.einsum("nci,ni->nc", wrenches, step), 0)
        step *= scale
        size = np.linalg.norm(step[:, 3:], axis=1) + 4 * np.linalg.norm(step[:, :3], axis=1) / reach[rows]
        poses[rows] = _moved(poses[rows], step / np.maximum(size / _LARGEST_TURN, 1)[:, None])
        found[rows] = (size < 1e-4) & ((tensions[rows] > 0) == taut).all(1)
        if not len(rows := rows[~found[rows]]):
            break
    return Settled(poses, tensions, found)


def hang(scene: CableScene, starts: Array, load: Array) -> Settled:
    """Turns the platform about its centre, from the poses `starts`, until allowed tensions carry it stably.

    This is the inverse geometrico-static problem, by Gauss and Newton's method. It finds the balance
    that lies near the start, not every one.
    """
    low, high, scale = scene.control.min_tension, scene.control.max_tension, per_force(scene)
    poses, loads = starts.copy(), np.tile(load, (len(starts), 1))
    tensions, found = balance(scene, poses, loads)
    carries, size = carrying(scene), np.linalg.norm(load) + low + 1e-9
    newtons_per_radian = _TURN_COST * size
    turn_limit = np.full(3, _LARGEST_TURN * newtons_per_radian)
    lower = np.append(np.zeros(carries.sum()), -turn_limit)
    upper = np.append(np.full(carries.sum(), high - low), turn_limit)

    rows, before = np.flatnonzero(~found), np.full(len(poses), np.inf)
    for iteration in range(_MOST_ITERATIONS):
        geometry = inverse_geometry(scene, poses[rows])
        matrices = geometry.wrenches[:, carries].swapaxes(1, 2) * scale[:, None]
        supplied = np.einsum("nic,nc->ni", matrices, tensions[rows][:, carries])
        gap = np.linalg.norm(supplied - load * scale, axis=1) / size
        found[rows] = gap < 1e-4
        going = ~found[rows] & ((gap < 0.97 * before[rows]) | (iteration < 5))
        before[rows] = gap
        turning = -_geometric_stiffness(geometry, poses[rows], tensions[rows])[going, :, 3:] * scale[:, None]
        if not len(rows := rows[going]):
            break
        columns = np.concatenate([matrices[going], turning / newtons_per_radian], 2)
        solved = bounded_least_squares(columns, load * scale - low * matrices[going].sum(2), lower, upper)
        tensions[np.ix_(rows, carries)] = low + solved[:, :-3]
        poses[rows] = _moved(poses[rows], np.pad(solved[:, -3:] / newtons_per_radian, ((0, 0), (3, 0))))
    found[found] = _stable(scene, poses[found], tensions[found])
    return Settled(poses, tensions, found)


def turn_between(first: ArrayLike, second: ArrayLike) -> Array:
    """The angle of the turn from one roll, pitch and yaw to another."""
    cosine = abs((rotations.quaternions(first) * rotations.quaternions(second)).sum(-1))
    return 2 * np.arccos(np.minimum(cosine, 1))


def _stable(scene: CableScene, poses: Array, tensions: Array) -> Array:
    """Whether the platform returns from every small motion, with the winches locked."""
    geometry, scale = inverse_geometry(scene, poses), per_force(scene)
    axial = np.array([scene.ropes[cable.rope].axial_stiffness for cable in scene.cables.values()])
    springs = axial / np.maximum(geometry.lengths, 1e-9)
    stiffness = _geometric_stiffness(geometry, poses, tensions)
    stiffness += geometry.wrenches.swapaxes(1, 2) @ (geometry.wrenches * springs[..., None])
    curvatures = np.linalg.eigvalsh(stiffness * np.outer(scale, scale))
    return curvatures[:, 0] >= -1e-9 * curvatures[:, -1]


def _geometric_stiffness(geometry: Geometry, poses: Array, tensions: Array) -> Array:
    """(n, 6, 6): how the cables resist a shift and a turn by changing direction, at constant tensions."""
    arms, pulls = geometry.anchors - poses[:, None, :3], geometry.wrenches[..., :3]
    sideways = tensions / np.maximum(geometry.lengths - geometry.wraps, 1e-9)
    stiffness = -geometry.wrenches.swapaxes(1, 2) @ (geometry.wrenches * sideways[..., None])
    lever = np.cross(np.eye(3), np.einsum("nc,nci->ni", sideways, arms)[:, None])
    spread = arms.swapaxes(1, 2) @ (arms * sideways[..., None] + pulls * tensions[..., None])
    stiffness[:, :3, :3] += sideways.sum(1)[:, None, None] * np.eye(3)
    stiffness[:, :3, 3:] -= lever
    stiffness[:, 3:, :3] += lever
    stiffness[:, 3:, 3:] += np.einsum("nii->n", spread)[:, None, None] * np.eye(3)
    stiffness[:, 3:, 3:] -= (spread + spread.swapaxes(1, 2)) / 2
    return stiffness


def _moved(poses: Array, steps: Array) -> Array:
    """By a shift, and a small turn about the fixed axes."""
    turned = rotations.matrices(rotations.quaternions(steps[:, 3:]))
    turned = turned @ rotations.matrices(rotations.quaternions(poses[:, 3:]))
    return np.hstack([poses[:, :3] + steps[:, :3], rotations.roll_pitch_yaw(turned)])
