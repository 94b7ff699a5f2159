"""Yeoh's law for a solid's material: W = C10 e + C20 e² + C30 e³, where e is the first invariant less 3.

After Yeoh, "Some Forms of the Strain Energy Function for Rubber" (1993).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.materials import Material

YEOH_STRAIN = 3.0  # three constants cannot follow a silicone both here and up to its failure
MOST_STRAIN = 9.0
_SAMPLES = 60


class Rubber(NamedTuple):
    c10: float
    c20: float
    c30: float
    tested: float  # the strain in tension up to which the constants were measured
    limit: float  # where the material fails, or the law gives out


def invariant(strain: ArrayLike) -> Array:
    """Yeoh's e in a bar that is pulled to an engineering strain."""
    stretch = 1 + np.asarray(strain, float)
    return stretch**2 + 2 / stretch - 3


def yeoh_terms(strain: Array) -> Array:
    """Engineering stress for one pascal of each constant, in an incompressible bar."""
    stretch, powers = 1 + strain[:, None], np.arange(3)
    return 2 * (stretch - stretch**-2) * (powers + 1) * invariant(strain[:, None]) ** powers


@lru_cache(256)
def rubber_of(material: Material) -> Rubber:
    """From its `yeoh`, or else from its curve, or else from its modulus."""
    constants = np.array(material.yeoh or (material.initial_modulus / 6, 0, 0))
    tested = material.tested_strain or (material.curve[-1][0] if len(material.curve) > 1 else MOST_STRAIN)
    if not material.yeoh and len(material.curve) > 1:
        tested = min(tested, YEOH_STRAIN)
        constants = _fitted(material, tested)
    strains = np.linspace(0, MOST_STRAIN, 901)
    gives_out = strains[1:][np.diff(yeoh_terms(strains) @ constants) <= 0].min(initial=MOST_STRAIN)
    c10, c20, c30 = constants.tolist()
    return Rubber(c10, c20, c30, tested, min(float(gives_out), material.failure_strain or MOST_STRAIN))


def _fitted(material: Material, reach: float) -> Array:
    """With the least relative error. A short or sparse curve cannot tell three constants apart."""
    points = np.array([(0, 0), *material.curve])
    count = min(3, 1 + int(reach / 0.5), len(material.curve))
    strains = np.linspace(min(points[1, 0], reach / 2), reach, _SAMPLES)
    terms = yeoh_terms(strains) / np.interp(strains, *points.T)[:, None]
    for used in range(count, 0, -1):
        constants = np.pad(np.linalg.lstsq(terms[:, :used], np.ones(_SAMPLES), rcond=None)[0], (0, 3 - used))
        if constants[0] > 0 and (np.diff(yeoh_terms(strains) @ constants) > 0).all():
            break
    return constants
