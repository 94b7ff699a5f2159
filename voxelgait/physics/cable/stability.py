"""The longest time steps at which a cable scene is stable, wherever its path takes it."""

import math
from typing import NamedTuple

import numpy as np

from voxelgait.physics.cable.kinematics import inverse_geometry, starting_lengths
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.frame import Array

CONTROL_INTERVAL = 1e-3  # s between refreshes of the inverse models
_WAVE_MARGIN = 0.7  # of the limit for waves along a chain
_BODY_MARGIN = 0.05  # of the limit for a single mass, whose motion must be accurate as well as stable
_BENDING_MARGIN = 0.068  # of L²/√(EI/µ); the limit is near 1/6


class Steps(NamedTuple):
    step: float
    bending: float  # the longest interval between impulses of bending


def shortest_spans(scene: CableScene, path: Path) -> Array:
    """The least length that each cable has off its pulley."""
    geometry = inverse_geometry(scene, path.at(path.sample_times()))
    driven = np.array([cable.driven for cable in scene.cables.values()], bool)
    reeled = (geometry.lengths[0] - geometry.lengths) * driven
    return (starting_lengths(scene, path) - reeled - geometry.wraps).min(0)


def stable_steps(scene: CableScene) -> Steps:
    step, bending = CONTROL_INTERVAL, math.inf
    on_platform = on_platform_damping = 0.0
    for cable, span in zip(scene.cables.values(), shortest_spans(scene, Path(scene)), strict=True):
        rope, element = scene.ropes[cable.rope], span / scene.elements
        stiffness = rope.axial_stiffness / element
        if scene.level != "rope":
            rate = 4 * stiffness / (rope.mass_per_length * element)
            step = min(step, _WAVE_MARGIN * _limit(rate, rope.damping * rate))
        elif cable.ends_on == "nothing":
            rate = stiffness / cable.end_mass
            step = min(step, _BODY_MARGIN * _limit(rate, rope.damping * rate))
        if scene.level == "beam" and rope.bending_stiffness:
            diffusivity = math.sqrt(rope.bending_stiffness / rope.mass_per_length)
            bending = min(bending, _BENDING_MARGIN * element**2 / diffusivity)
        if cable.driven:  # the derivative gain is stepped implicitly, and sets no limit
            rate = stiffness * scene.winch.drum_radius**2 / scene.winch.inertia
            limit = _limit(rate + scene.control.kp / scene.winch.inertia, rope.damping * rate)
            step = min(step, 4 * _BODY_MARGIN * limit)
        if cable.ends_on == "platform" and scene.platform:
            mobility = 1 / scene.platform.mass + math.hypot(*cable.anchor) ** 2 / min(scene.platform.moments)
            on_platform += stiffness * mobility
            on_platform_damping += stiffness * mobility * rope.damping
    if on_platform:
        step = min(step, 2 * _BODY_MARGIN * _limit(on_platform, on_platform_damping))
    # A whole number of steps to the control interval keeps samples at round times exact.
    return Steps(CONTROL_INTERVAL / math.ceil(CONTROL_INTERVAL / min(step, bending)), bending)


def _limit(stiffness: float, damping: float) -> float:
    """Of semi-implicit Euler on x'' = -stiffness x - damping x'."""
    return 4 / (math.sqrt(damping**2 + 4 * stiffness) + damping)
