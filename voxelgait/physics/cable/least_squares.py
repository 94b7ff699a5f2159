"""Bounded least squares for thousands of small problems at once. SciPy's takes a millisecond for each."""

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.frame import Array

_RIDGE = 1e-10  # how little a small solution counts, beside a small residual


def bounded_least_squares(matrices: Array, wanted: Array, lower: ArrayLike, upper: ArrayLike) -> Array:
    """For each of n matrices, the smallest x within bounds that brings matrix @ x nearest to `wanted`.

    It is Stark and Parker's active-set method. The bounds must allow x = 0, and columns be of size near 1.
    """
    count, equations, unknowns = matrices.shape
    low, high = np.asarray(lower, float), np.asarray(upper, float)
    solution, free = np.zeros((count, unknowns)), np.ones((count, unknowns), bool)
    ridges = _RIDGE * np.square(matrices).max((1, 2), initial=1)[:, None, None] * np.eye(equations)
    rows = np.arange(count)
    for _ in range(6 * unknowns):
        matrix, now, loose = matrices[rows], solution[rows], free[rows]
        remaining = wanted[rows] - np.einsum("nij,nj->ni", matrix, now * ~loose)
        normal = (matrix * loose[:, None]) @ matrix.swapaxes(1, 2) + ridges[rows]
        # Where each free unknown is best, and where each bound one would rather be.
        ideal = np.einsum("nij,ni->nj", matrix, np.linalg.solve(normal, remaining[..., None])[..., 0])
        allowed = np.clip(ideal, low, high)
        outside = loose & (allowed != ideal)
        shares = np.divide(allowed - now, ideal - now, out=np.ones_like(now), where=outside)
        share = shares.min(1, keepdims=True)
        stopped = outside & (shares <= share)
        solution[rows] = np.where(stopped, allowed, np.clip(now + share * (ideal - now) * loose, low, high))

        blocked = outside.any(1)
        urge = abs(ideal - now) * (~loose & (allowed != now))
        released = ~blocked & (urge.max(1) > 1e-7 * abs(wanted[rows]).max(1))
        free[rows] = loose & ~stopped
        free[rows[released], urge[released].argmax(1)] = True
        if not len(rows := rows[blocked | released]):
            break
    return solution
