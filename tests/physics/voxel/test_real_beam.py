"""`real-beam` was fitted to the unloaded takes alone. Here it meets those with 52 g on the tip."""

import numpy as np
import pytest

import voxelgait as vg
from benchmarks.silicone import compare


def test_it_predicts_the_loaded_takes():
    errors, real, simulated = zip(*compare(vg.load("real-beam"), "52g"), strict=True)
    (frequency, damping), (own_frequency, own_damping) = np.mean(real, 0), simulated[0]
    assert max(errors) < 2e-3
    assert own_frequency == pytest.approx(frequency, rel=0.03)
    assert own_damping == pytest.approx(damping, rel=0.2)
