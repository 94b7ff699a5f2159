"""A scene of solid elements in SI units: each voxel's rubber, and the time step that it allows."""

import math
from functools import cached_property

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.mechanics import SAFETY, TICK, Mechanics, stable_step
from voxelgait.physics.voxel.nodes import Corners
from voxelgait.physics.voxel.relaxation import sudden_stiffening
from voxelgait.physics.voxel.rubber import rubber_of
from voxelgait.physics.voxel.scene import VoxelScene

# The bulk modulus over the shear modulus. Silicone's is in the thousands, which would cost many steps and
# change little. A stiff layer in a softer body only has to stay long, and a rigid part to keep its shape.
_BULK, _LAYER_BULK, _RIGID_BULK = 40, 15, 2.2
# A rigid material gets this many times the soft ones' shear modulus, at their density: that costs no step.
# A static solution can afford more, and a body with nothing soft gets hard rubber's.
_RIGID_CONTRAST, _STATIC_CONTRAST, _RIGID_ALONE = 14, 300, 4e6
_STEPS_IN_A_TICK = 8  # at rest, so that the step can follow the deformation in small changes
_CALMING = 0.02  # of critical damping, in a static solution


def mechanics_of(scene: VoxelScene) -> Mechanics:
    return SolidMechanics(scene) if scene.solid else Mechanics(scene)


class SolidMechanics(Mechanics):
    nodes: Corners

    def _connect(self) -> None:
        self.bonded = self.scene.joined()
        self.nodes = Corners(self.scene.voxels.cells, self.scene.groups())

    def _stiffen(self, softened: bool | None) -> None:
        voxels, relaxes = self.scene.voxels, self.scene.solver.relax
        rubbers = np.array([rubber_of(material) for material in self.materials])[voxels.material.codes]
        self.tested_strain, self.limit_strain = rubbers[:, 3:].T
        true = voxels.layer("modulus", 6 * rubbers[:, 0]) / 3
        rigid, density = self.each("rigid") > 0, self.each("density")
        enough: Array | float = _RIGID_ALONE
        if not rigid.all():
            enough = _RIGID_CONTRAST * density * (true / density)[~rigid].max()
            enough = _STATIC_CONTRAST * true[~rigid].max() if relaxes else enough
        self.shear = np.where(rigid, np.minimum(true, enough), true)
        self.yeoh = rubbers[:, :3].T * (self.shear / (2 * rubbers[:, 0]))
        self.bulk = np.where(rigid, _RIGID_BULK * self.shear, self._soft_bulk(rigid))
        self.contact_modulus = self.modulus = 3 * self.shear
        self.inertia, self.viscosity = self.mass, self.each("viscosity")
        if relaxes:  # every voxel then bears the step of the one that bears the longest
            self.viscosity = np.zeros(len(voxels))
            steps = self.stable_steps()
            self.inertia = self.mass * (steps.max() / steps) ** 2
            self.viscosity = _CALMING * np.sqrt(self.shear * self.inertia / self.edge)

    def _soft_bulk(self, rigid: Array) -> Array:
        bulk, codes = _BULK * self.shear, self.scene.voxels.material.codes
        for group in np.unique(self.nodes.groups):
            own = (self.nodes.groups[: len(codes)] == group) & ~rigid
            if own.any():
                usual = bulk[own & (codes == np.bincount(codes[own]).argmax())].max()
                bulk[own] = np.minimum(bulk[own], np.maximum(usual, _LAYER_BULK * self.shear[own]))
        return bulk

    def stable_steps(self) -> Array:
        """At rest. The kernel keeps the same bound up to date: see solids.py."""
        per_mass = 4 * self.edge / self.inertia
        shearing = 2 * self.shear
        if self.loss_factors is not None:
            shearing = shearing * sudden_stiffening(self.loss_factors)
        stiffness = 3 * self.bulk + shearing
        return stable_step(stiffness * per_mass, 2 * self.viscosity * per_mass)

    @cached_property
    def tick(self) -> float:
        if self.scene.solver.step:
            return self.step * _STEPS_IN_A_TICK
        return TICK / math.ceil(TICK / (_STEPS_IN_A_TICK * self.step))

    @property
    def least_split(self) -> int:
        return math.ceil(self.tick / self.step - 1e-9)

    @property
    def safety(self) -> float:
        """The part of the stable step that is taken."""
        return SAFETY * (1 if self.scene.solver.step else self.scene.solver.step_scale)

    def _wanted_step(self) -> float:
        return self.scene.solver.step or self.scene.solver.step_scale * self._longest_step()

    @cached_property
    def shortest_bond(self) -> float:
        return 1.0
