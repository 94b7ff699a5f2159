"""New gaits from good ones.

Good gaits of one robot mostly differ in what one or two cubes do. So a child may also have a cube's values
drawn afresh, or take some cubes' values from another parent.
"""

import numpy as np

from voxelgait.optimize.space import Space
from voxelgait.physics.frame import Array

Rng = np.random.Generator
_STEPS, _NUDGES = (0.02, 0.2), (0.01, 0.05)  # of a mutation alone and after a crossing, in parameter ranges
_REDRAWN = 0.3  # of mutants
_TAKEN = 0.3  # of the cubes, from the other parent


class Breeder:
    def __init__(self, space: Space) -> None:
        self._space = space
        paths = list(space.bounds)
        owners = np.array([path.rpartition(".")[0] for path in paths])
        self._owners = np.unique(owners, return_inverse=True)[1]
        # By how many cycles each parameter's range moves the opening of each valve, and its closing.
        self.openings = np.eye(len(paths))[:, space.wraps]
        pulses = [(high - low) * path.endswith(".duty") for path, (low, high) in space.bounds.items()]
        self.closings = self.openings + np.array(pulses)[:, None] * (owners[:, None] == owners[space.wraps])

    def mutated(self, parents: Array, rng: Rng) -> Array:
        count = len(parents)
        redrawn = self._owners == rng.choice(self._owners, (count, 1))
        redrawn &= rng.random((count, 1)) < _REDRAWN
        return np.where(redrawn, rng.random(parents.shape), self._moved(parents, _STEPS, rng))

    def crossed(self, parents: Array, mates: Array, rng: Rng) -> Array:
        """A mate is first shifted in time to match, as two gaits may differ in little else."""
        middles = (self.openings + self.closings) / 2
        lead = np.angle(np.exp(2j * np.pi * (parents - mates) @ middles).sum(1)) / (2 * np.pi)
        taken = rng.random(parents.shape)[:, self._owners] < _TAKEN
        return self._moved(np.where(taken, mates + np.outer(lead, self._space.wraps), parents), _NUDGES, rng)

    def _moved(self, points: Array, widths: tuple[float, float], rng: Rng) -> Array:
        count, size = points.shape
        changed = rng.random(points.shape) < rng.uniform(0.2, 1, (count, 1))
        changed[np.arange(count), rng.integers(size, size=count)] = True
        width = widths[0] * (widths[1] / widths[0]) ** rng.random((count, 1))
        moved = points + width * changed * rng.standard_normal(points.shape)
        moved = np.where(self._space.wraps, moved, moved.clip(0, 1))  # the best often lie at a bound
        # A pulse may grow at either end.
        growth = (moved - points) @ (self.closings - self.openings)
        return self._space.fold(moved - (growth * rng.random(growth.shape)) @ self.openings.T)
