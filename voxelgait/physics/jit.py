"""How simulators compile their inner loops."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.ccallback import CFunc

F = TypeVar("F", bound=Callable[..., Any])
_COMPILED = b"physics.jit", b"numba", b"@stage"  # a source that holds none of these is plain Python


def kernel(function: F, **options: bool) -> F:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _KernelCache(function)
    return compiled


def sealed_kernel(function: F) -> F:
    """A kernel that counts no references, so it cannot allocate. It is quicker to compile and to run."""
    return kernel(function, _nrt=False)


def by_address(function: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
    """Compile a sealed kernel for these types, to be called as a C function at its `address`."""
    options = {"error_model": "numpy", "_nrt": False}
    compiled = CFunc(function, (arguments, types.none), {}, options)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _KernelCache(function)
    compiled.compile()
    return compiled


def sealed(function: F) -> F:
    """Compile a part of a kernel that cannot allocate, and is too large to copy into each caller."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(function)


def routine(function: F) -> F:
    """Compile a part of a kernel that may allocate arrays."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


def inlined(function: F) -> F:
    """Compile a small part of a kernel into its callers. It counts no references, so it cannot allocate."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return njit(forceinline=True, error_model="numpy", **options)(function)


class _KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        folder = Path(function.__code__.co_filename).parent
        self._cache_file = _FileForEachKey(self._cache_path, self._impl.filename_base, folder)


class _FileForEachKey:
    """Takes the place of numba's index of a function's compiled versions, which has two faults.

    It misses changes to what is called from another file, so here a file's name also covers the compiled
    sources in the kernel's folder and in this one. And two processes that compile two versions at once
    can each end up with the other's.
    """

    def __init__(self, cache_path: str, stem: str, sources: Path) -> None:
        self._cache_path, self._stem, self._sources = cache_path, stem, sources

    def load(self, key: Any) -> Any:
        return self._file(key).load(key)

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk it is merely compiled again next time
            self._file(key).save(key, data)

    def _file(self, key: Any) -> IndexDataCacheFile:
        identity = repr((key, _digest(self._sources), _digest(Path(__file__).parent)))
        name = f"{self._stem}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        return IndexDataCacheFile(self._cache_path, name, source_stamp=0)


@cache
def _digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if any(map(s.count, _COMPILED)))).hexdigest()
