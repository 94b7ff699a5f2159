"""The vector in one register, beside NumPy and SciPy."""

import numpy as np
import pytest
from numba import njit
from scipy.spatial.transform import Rotation

from voxelgait.physics.voxel.engine.contacts import ROW
from voxelgait.physics.voxel.engine.tables import data_address
from voxelgait.physics.voxel.engine.vectors import cross, dot, read, rotated, vector, write


@njit
def work(a, b, turn, out):
    write(out[0], cross(read(a), read(b)))
    write(out[1], rotated(vector((turn[0], turn[1], turn[2])), turn[3], read(a)))
    return dot(read(a), read(b))


def test_products_and_turns_are_right_and_leave_the_fourth_lane_0():
    a, b = np.random.default_rng(0).normal(size=(2, 3))
    turn, out = Rotation.from_rotvec(b), np.ones((2, 4))
    assert work(np.append(a, 0), np.append(b, 0), turn.as_quat(), out) == pytest.approx(a @ b)
    assert out == pytest.approx(np.c_[[np.cross(a, b), turn.apply(a)], [0, 0]])


def test_an_arrays_address_is_read_as_numpy_reads_it():
    for array in (np.zeros(3), np.zeros((4, 5), np.float32)[1:], np.zeros(2, ROW)):
        assert data_address(array) == array.ctypes.data
