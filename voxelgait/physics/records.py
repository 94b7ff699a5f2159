"""Arrays of records, which let a kernel call its numbers by name."""

from typing import Any

import numpy as np

Record = Any  # one element of such an array


def record(reals: str, whole: str = "", **vectors: int) -> np.dtype:
    """A type with these real and whole numbers, each list parted by spaces, and vectors of these sizes."""
    numbers = [(name, "f8") for name in reals.split()] + [(name, "i8") for name in whole.split()]
    return np.dtype([*numbers, *((name, "f8", size) for name, size in vectors.items())])


def fill(target: Record, /, **fields: object) -> None:
    """Sets fields of one record, or of a whole array of them."""
    for name, value in fields.items():
        target[name] = value
