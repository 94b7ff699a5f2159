"""A step is a list of stages.

Each is compiled alone when a scene first needs it, and called by its address.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import by_address, inlined
from voxelgait.physics.voxel.engine.processor import DISBANDED, HALT, flush_denormals, meet, restore_denormals
from voxelgait.physics.voxel.engine.structs import Struct, address_of, type_of
from voxelgait.physics.voxel.engine.tables import Table

_WORDS = 7  # of a call: the stage's address, and those of its structs after the team
_FROM_PYTHON = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * _WORDS)  # it releases the GIL


class Team(Struct):
    """One thread's part of the work. Every stage takes it first."""

    thread: int
    threads: int
    first: int  # its range of entries
    last: int
    slabs: Array  # (slabs, 2) the same range, in the order for passes that add to their neighbours
    gate: Array  # shared by all threads: see processor.py
    reports: Table  # REPORT, a register for each thread
    chords: Table  # CHORDS, one register of its own


class stage:  # lower case, as a decorator
    """A kernel whose arguments are a team and up to six other structs, any of which may be None."""

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function
        self._compiled: dict[tuple[int, ...], Any] = {}
        self.__doc__, self.__name__ = function.__doc__, function.__name__

    def address(self, *structs: Struct | None) -> int:
        kinds = tuple(map(type_of, structs))
        key = tuple(map(id, kinds))
        if key not in self._compiled:  # threads may both compile it; the first one's code must stay alive
            self._compiled.setdefault(key, by_address(self._function, kinds))
        return int(self._compiled[key].address)

    def __call__(self, *structs: Struct | None) -> None:
        _FROM_PYTHON(self.address(*structs))(*_addresses(structs, _WORDS))


Call = tuple[Any, ...]  # a stage, then its structs after the team


class Program(Struct):
    calls: Array  # (stages, _WORDS)


def program_of(team: Team, calls: Sequence[Call]) -> Program:
    words = [[own.address(team, *structs), *_addresses(structs, _WORDS - 1)] for own, *structs in calls]
    program = Program(calls=np.array(words, np.int64).reshape(-1, _WORDS))
    vars(program)["stages"] = calls  # keeps the structs alive
    return program


def _addresses(structs: Sequence[Struct | None], count: int) -> list[int]:
    return [*map(address_of, structs), *[0] * (count - len(structs))]


@intrinsic
def _call(_: Any, team: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(words)(context, builder, values[1]).data
        function, *structs = (builder.load(cgutils.gep(builder, data, index)) for index in range(_WORDS))
        kind = ir.FunctionType(ir.VoidType(), [values[0].type, *(word.type for word in structs)])
        builder.call(builder.inttoptr(function, kind.as_pointer()), [values[0], *structs])

    return types.none(team, words), emit


@inlined
def play(team: Team, program: Program) -> None:
    """Each stage in turn. All threads finish one before any starts the next."""
    for index in range(len(program.calls)):
        _call(team, program.calls[index])
        meet(team.gate, team.threads)


@stage
def run(team: Team, checks: Program, step: Program) -> None:
    """Play the checks and then the step, over and over, until a check sets HALT."""
    mode = flush_denormals()
    while not team.gate[DISBANDED]:
        play(team, checks)
        if team.gate[HALT]:
            break
        play(team, step)
    restore_denormals(mode)


@stage
def run_once(team: Team, program: Program) -> None:
    mode = flush_denormals()
    play(team, program)
    restore_denormals(mode)
