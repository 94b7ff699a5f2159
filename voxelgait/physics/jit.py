"""How simulators compile their inner loops."""

import gc
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

F = TypeVar("F", bound=Callable[..., Any])
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (voxelgait[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: F, **options: bool) -> F:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = _jit(function, _QuickCompiler, nogil=True, **options)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _KernelCache(function)
    return cast(F, compiled)


def sealed_kernel(function: F) -> F:
    """A kernel that counts no references, so it cannot allocate. It is quicker to compile and to run."""
    return kernel(function, _nrt=False)


def by_address(function: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
    """Compile a sealed kernel for these types, to be called as a C function at its `address`."""
    options = {"error_model": "numpy", "_nrt": False}
    compiled = CFunc(function, (arguments, types.none), {}, options, _QuickCompiler)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _KernelCache(function)
    compiled.compile()
    return compiled


def sealed(function: F) -> F:
    """Compile a part of a kernel that cannot allocate, and is too large to copy into each caller."""
    return _jit(function, _QuickCompiler, no_cpython_wrapper=True, _nrt=False)


def routine(function: F) -> F:
    """Compile a part of a kernel that may allocate arrays."""
    return _jit(function, _QuickCompiler, no_cpython_wrapper=True)


def inlined(function: F) -> F:
    """Compile a small part of a kernel into its callers. It counts no references, so it cannot allocate."""
    return _jit(function, _PartCompiler, no_cpython_wrapper=True, _nrt=False, forceinline=True)


def _jit(function: F, compiler: type[Compiler], **options: bool) -> F:
    return njit(error_model="numpy", no_cfunc_wrapper=True, pipeline_class=compiler, **options)(function)


class _QuickLibrary(JITCodeLibrary):
    """This and the next override numba's private methods, only to leave out work that is done twice."""

    def _optimize_functions(self, module: Any) -> None:
        """numba builds a pipeline for each function, though the module's pipeline repeats all that work."""
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_QuickLibrary):
    """Only ever copied into callers, so it needs no machine code, and is optimised with them."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _QuickCompiler(Compiler):
    library = _QuickLibrary

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects that stay alive, so the garbage collector rests meanwhile."""
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


class _PartCompiler(_QuickCompiler):
    library = _PartLibrary


class _KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source = Path(function.__code__.co_filename)
        self._cache_file = _FileForEachKey(self._cache_path, self._impl.filename_base, source)


class _FileForEachKey:
    """Takes the place of numba's index of a function's compiled versions, which has two faults.

    It misses changes to what is called from another file, so here a file's name also covers all that the
    kernel's source imports from this package. And two processes that compile two versions at once can each
    end up with the other's.
    """

    def __init__(self, cache_path: str, stem: str, source: Path) -> None:
        self._cache_path, self._stem, self._source = cache_path, stem, source

    def load(self, key: Any) -> Any:
        return self._file(key).load(key)

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk it is merely compiled again next time
            self._file(key).save(key, data)

    def _file(self, key: Any) -> IndexDataCacheFile:
        identity = repr((key, _digest(self._source)))
        name = f"{self._stem}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        return IndexDataCacheFile(self._cache_path, name, source_stamp=0)


@cache
def _digest(source: Path) -> str:
    """Of a file and what it imports, directly or not. It is empty if there is no such file."""
    if not source.is_file():
        return ""
    text = source.read_text(encoding="utf-8")
    for module, names in _IMPORT.findall(text):
        path = _ROOT.joinpath(*module.split("."))
        files = [path / name for name in re.findall(r"\w+", names)] if path.is_dir() else [path]
        text += "".join(_digest(file.with_suffix(".py")) for file in files)
    return hashlib.sha256(text.encode()).hexdigest()
