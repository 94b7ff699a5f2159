"""Random differences between cubes and floors, as overrides of the parameters that a scene says scatter."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.optimize.settings import Variation
from voxelgait.physics.scene import Scene


@dataclass(frozen=True)
class Trial:
    """One set of cubes on one floor. It holds factors, so it also applies to values under search."""

    factors: dict[str, float]
    seed: int = 0

    def overrides(self, scene: Scene) -> dict[str, Any]:
        """A detailed model has other materials than its stand-in, and those stay as they are."""
        own = {path for group in scene.scatter() for path in group.paths} if self.factors else ()
        return {path: scene.in_force(path) * factor for path, factor in self.factors.items() if path in own}


NOMINAL = Trial({})


def draw_trials(scene: Scene, variation: Variation, count: int, seed: int) -> list[Trial]:
    """Log-normal factors on a Latin hypercube: even a few trials try every cube both weak and strong."""
    groups = scene.scatter()
    if not groups:
        raise SceneError(
            f"'{scene.name}' has no modules, sine channels or friction for robust scoring to vary."
        )
    rng = np.random.default_rng([seed, 0, 2])
    factors: list[dict[str, float]] = [{} for _ in range(count)]
    for group in groups:
        spread = getattr(variation, group.cause)
        quantiles = (rng.permutation(count) + rng.uniform(0.01, 0.99, count)) / count
        for trial, quantile in zip(factors, quantiles, strict=True):
            trial |= dict.fromkeys(group.paths, float(np.exp(spread * NormalDist().inv_cdf(quantile))))
    return [Trial(drawn, number) for number, drawn in enumerate(factors)]
