"""The vectors of numbers in a MATLAB file."""

import io
import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.io.measured.rows import MAX_BYTES, MAX_CELLS, MAX_COLUMNS
from voxelgait.physics.frame import Array

_TOO_LARGE = f"passes the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."


def read_vectors(path: PathLike) -> tuple[dict[str, Array], tuple[str, ...]]:
    """Vectors by name, such as 't', 'trial.x' or 'data(:,2)', and a note of what else the file holds."""
    vectors, others = {}, []
    for name, value in _leaves("", _variables(path)):
        is_real = isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1
        if not is_real or value.ndim > 2:
            others.append(name)
        elif value.ndim == 1:
            vectors[name] = value
        elif value.shape[0] < value.shape[1]:  # there are more samples than signals
            vectors |= {f"{name}({number},:)": row for number, row in enumerate(value, 1)}
        else:
            vectors |= {f"{name}(:,{number})": column for number, column in enumerate(value.T, 1)}
    if not vectors:
        raise FileError(path, "holds no vector of numbers. Save a table or time series as plain arrays.")
    if len(vectors) > MAX_COLUMNS or len(vectors) * max(map(len, vectors.values())) > MAX_CELLS:
        raise FileError(path, _TOO_LARGE)
    note = f"Skipped what is no vector of real numbers: {', '.join(others):.200}."
    finite = {name: np.where(np.isfinite(v), v.astype(float), np.nan) for name, v in vectors.items()}
    return finite, (note,) * bool(others)


def _variables(path: PathLike) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    file = io.BytesIO(files.read_bytes(path, MAX_BYTES))
    try:
        with warnings.catch_warnings(action="ignore"):  # about objects, which the note names
            fits = sum(math.prod(shape) for _, shape, _ in whosmat(file)) <= MAX_CELLS
            variables = loadmat(file, simplify_cells=True) if fits else {}
    except NotImplementedError:
        raise FileError(path, "is a MAT file of version 7.3. Save it with the option '-v7'.") from None
    except Exception as error:  # SciPy passes on whatever its parsing and zlib run into
        raise FileError(path, f"is not a readable MAT file ({error!s:.80}).") from None
    if not fits:
        raise FileError(path, _TOO_LARGE)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What structs and cell arrays hold, named as in MATLAB."""
    if isinstance(value, dict):
        for field, content in value.items():
            yield from _leaves(f"{name}.{field}" if name else field, content)
    elif isinstance(value, list) and value and all(map(_is_sample, value)):
        yield from _leaves(name, {field: np.array([each.get(field) for each in value]) for field in value[0]})
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object and value.ndim):
        for number, content in enumerate(value, 1):
            yield from _leaves(f"{name}{{{number}}}", content)
    else:
        yield name, value


def _is_sample(value: Any) -> bool:
    """In a struct array, each element may hold one sample of every signal."""
    return isinstance(value, dict) and all(map(np.isscalar, value.values()))
