"""Which gaits are worth a run, judging by those tried so far.

A Gaussian process guesses each child's score and how unsure that guess is. The highest sums are run: the
upper confidence bound of Srinivas et al., "Gaussian Process Optimization in the Bandit Setting".
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from voxelgait.optimize.arrangements.breeding import Breeder
from voxelgait.optimize.methods.base import best_first
from voxelgait.optimize.space import Space
from voxelgait.physics.frame import Array

_LITTER = 64  # children for each one that is run
_CROSSED = 0.3  # of the litters
_PEAKS, _PEAK_WIDTH = 16, 0.5  # the most that breed, and how far apart they lie, in units of _ALIKE
_BEST_PARENT = 0.35  # the chance of the highest peak, and then of each next
_BOLDNESS = 2, 6  # the least and the most weight of doubt
_ALIKE = 0.145  # gaits score alike while their valves' times differ by this, as a root mean square
_UNTIMED = 0.6  # the weight of another parameter's range beside a cycle
_NOISE = 0.1  # of the scores' variance


def promising(space: Space, points: Array, ranks: Array, count: int, rng: np.random.Generator) -> Array:
    """Children of the best of these points."""
    breeder = Breeder(space)
    known = _laid_out(breeder, points)
    peaks = points[_peaks(known, ranks)]
    parents = peaks.take(rng.geometric(_BEST_PARENT, count).repeat(_LITTER) - 1, 0, mode="clip")
    crossed = parents[: round(_CROSSED * count) * _LITTER]
    children = np.vstack(
        [
            breeder.crossed(crossed, rng.choice(peaks, len(crossed)), rng),
            breeder.mutated(parents[len(crossed) :], rng),
        ]
    )
    likeness = _likeness(_laid_out(breeder, children), known)
    weights = np.linalg.solve(_likeness(known, known) + _NOISE * np.eye(len(known)), likeness.T).T
    doubt = np.sqrt(np.maximum(1 - (weights * likeness).sum(1), 0))
    # Each is the best of its own litter, or they would all be much the same.
    boldness = rng.permutation(np.linspace(*_BOLDNESS, count)).repeat(_LITTER)
    best = (weights @ _standings(ranks) + boldness * doubt).reshape(count, _LITTER).argmax(1)
    return np.asarray(children[_LITTER * np.arange(count) + best])


def _peaks(known: Array, ranks: Array) -> list[int]:
    """The best rows, without those that lie near a better one."""
    peaks, left = list[int](), best_first(ranks)
    while left.size and len(peaks) < _PEAKS:
        peaks.append(left[0])
        left = left[np.linalg.norm(known[left] - known[left[0]], axis=1) > _PEAK_WIDTH]
    return peaks


def _laid_out(breeder: Breeder, points: Array) -> Array:
    """In units of _ALIKE. What counts is the time from one valve's switching to another's, on a circle.

    The start of the run is one more such moment, as it decides which way a robot first tips.
    """
    switches = np.hstack([breeder.openings, breeder.closings])
    moments = np.hstack([np.zeros((len(points), 1)), points @ switches])
    earlier, later = np.triu_indices(moments.shape[1], 1)
    circles = np.exp(2j * np.pi * (moments[:, later] - moments[:, earlier]))
    circles /= 2 * np.pi * np.sqrt(moments.shape[1])
    parts = np.hstack([circles.real, circles.imag, _UNTIMED * points[:, ~switches.any(1)]])
    return np.asarray(parts / (_ALIKE * np.sqrt(len(switches))))


def _likeness(these: Array, those: Array) -> Array:
    """Matérn's kernel of order 3/2, as friction makes scores rough."""
    apart = np.sqrt(3) * cdist(these, those)
    return np.asarray((1 + apart) * np.exp(-apart))


def _standings(ranks: Array) -> Array:
    """By order alone, with the best spread furthest. The best gaits lie next to those that topple."""
    values = rankdata(ranks) ** 2
    return np.asarray((values - values.mean()) / (values.std() or 1))
