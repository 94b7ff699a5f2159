"""Which gaits are worth a run, judging by those tried so far.

A Gaussian process guesses each mutant's score and how unsure that guess is. The highest sums are run: the
upper confidence bound of Srinivas et al., "Gaussian Process Optimization in the Bandit Setting".
"""

import numpy as np
from scipy.spatial.distance import cdist

from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.scoring import BARRED
from voxelgait.optimize.space import Space
from voxelgait.physics.frame import Array

_MUTANTS = 32  # for each one that is run
_WIDTHS = 0.04, 0.3  # of a mutation, in parameter ranges
_BOLDNESS = 1, 4  # the weight of doubt, from the first that is run to the last
_BEST_PARENT = 0.25  # the chance of the best, and then of each next
_ALIKE = 0.1  # gaits score alike while their phases differ by this, as a root mean square
_NOT_PHASE = 0.6  # the weight of another parameter's range beside a cycle
_NOISE = 0.05  # of the scores' variance


def promising(space: Space, points: Array, ranks: Array, count: int, rng: np.random.Generator) -> Array:
    """Changes to the best of these points."""
    parents = best_first(ranks).take(rng.geometric(_BEST_PARENT, count * _MUTANTS) - 1, mode="clip")
    mutants = space.fold(_mutated(points[parents], rng))
    known, unknown = _laid_out(space, points), _laid_out(space, mutants)
    likeness = _likeness(unknown, known)
    weights = np.linalg.solve(_likeness(known, known) + _NOISE * np.eye(len(known)), likeness.T).T
    doubt = np.sqrt(np.maximum(1 - (weights * likeness).sum(1), 0))
    # Each is the best of its own lot, or they would all be much the same.
    boldness = np.linspace(*_BOLDNESS, count).repeat(_MUTANTS)
    best = (weights @ _standardised(ranks) + boldness * doubt).reshape(count, _MUTANTS).argmax(1)
    return mutants[_MUTANTS * np.arange(count) + best]


def _mutated(points: Array, rng: np.random.Generator) -> Array:
    count, size = points.shape
    widths = _WIDTHS[0] * (_WIDTHS[1] / _WIDTHS[0]) ** rng.random((count, 1))
    changed = rng.random(points.shape) < rng.uniform(0.2, 1, (count, 1))
    changed[np.arange(count), rng.integers(size, size=count)] = True
    return np.asarray(points + widths * changed * rng.standard_normal(points.shape))


def _laid_out(space: Space, points: Array) -> Array:
    """With each phase on a circle, in units of _ALIKE."""
    circles = np.exp(2j * np.pi * points[:, space.wraps]) / (2 * np.pi)
    parts = np.hstack([circles.real, circles.imag, _NOT_PHASE * points[:, ~space.wraps]])
    return np.asarray(parts / (_ALIKE * np.sqrt(len(space))))


def _likeness(these: Array, those: Array) -> Array:
    """Matérn's kernel of order 3/2, as friction makes scores rough."""
    apart = np.sqrt(3) * cdist(these, those)
    return np.asarray((1 + apart) * np.exp(-apart))


def _standardised(ranks: Array) -> Array:
    """One that failed counts as the worst of the others."""
    sound = ranks[ranks > BARRED]
    values = np.maximum(ranks, sound.min()) if sound.size else np.zeros(len(ranks))
    return np.asarray((values - values.mean()) / (values.std() or 1))
