"""A level loss factor as a few Maxwell branches beside the spring.

A branch of relative stiffness g and relaxation time τ adds g iωτ / (1 + iωτ) to a complex modulus of 1. With
the times fixed, "the imaginary part is the loss factor times the real part" is linear in the g.
"""

from functools import lru_cache

import numpy as np

from voxelgait.physics.frame import Array

BRANCHES = 4
# They reach a little past the band, and keep the loss within 5% over it.
RELAXATION_TIMES = 1 / (2 * np.pi * np.geomspace(0.08, 40, BRANCHES))
_BAND = 2 * np.pi * np.geomspace(0.1, 30, 60)  # rad/s


def branch_stiffnesses(loss_factors: Array) -> Array:
    """(BRANCHES, ...) each branch's stiffness over the spring's."""
    distinct, numbers = np.unique(loss_factors, return_inverse=True)
    table = np.transpose([_fitted(float(own)) for own in distinct])
    return table[:, numbers.reshape(np.shape(loss_factors))]


def sudden_stiffening(loss_factors: Array) -> Array:
    """The stiffness against an instant strain, over that at rest."""
    return 1 + branch_stiffnesses(loss_factors).sum(0)


@lru_cache(1024)
def _fitted(loss_factor: float) -> Array:
    branches = 1j * np.outer(_BAND, RELAXATION_TIMES)
    branches /= 1 + branches
    misfit = branches.imag - loss_factor * branches.real
    stiffnesses = np.zeros(BRANCHES)
    for _ in range(3):  # the error in the loss factor is the misfit over the storage modulus
        weights = 1 / (1 + branches.real @ stiffnesses)
        stiffnesses = np.linalg.lstsq(misfit * weights[:, None], loss_factor * weights, rcond=None)[0]
    return stiffnesses
