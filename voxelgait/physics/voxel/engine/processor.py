"""What kernels need from the processor and the system: a barrier for threads, and no denormals."""

import ctypes
import sys
from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined

# The slots of the gate, an int64 array that the threads share, each on a cache line of its own.
ARRIVALS, HALT, DISBANDED, YIELD, GATE_SLOTS = range(0, 40, 8)
_SPINS_BEFORE_YIELDING = 2000
_FLUSH_TO_ZERO = 0x8040  # MXCSR: flush results, and read denormal operands as zero
_IS_X86 = binding.get_process_triple().startswith("x86_64")
# AMD's processors lose much time in loading what straddles a recent store; Intel's lose more in avoiding it.
STALLS_ON_OVERLAP = binding.get_host_cpu_name().startswith("znver")


@cache
def yield_address() -> int:
    """Of the system call that gives up the time slice. It is passed as data, so kernels stay cacheable."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _slot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@intrinsic
def _increment(_: Any, gate: Any, slot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw(
            "add", _slot(context, builder, signature, values), ir.IntType(64)(1), "acq_rel"
        )

    return types.int64(gate, types.intp), emit


@intrinsic
def _acquire(_: Any, gate: Any, slot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(
            _slot(context, builder, signature, values), "acquire", 8, typ=ir.IntType(64)
        )

    return types.int64(gate, types.intp), emit


@intrinsic
def _call(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], ir.FunctionType(ir.IntType(32), []).as_pointer()), [])

    return types.int32(address), emit


@inlined
def meet(gate: Array, threads: int) -> None:
    """Wait until all threads are here. Steps are too short for sleeping, so this spins, then yields."""
    if threads == 1:
        return
    all_here = (_increment(gate, ARRIVALS) // threads + 1) * threads
    spins = 0
    while _acquire(gate, ARRIVALS) < all_here and not _acquire(gate, DISBANDED):
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            _call(gate[YIELD])


@intrinsic
def align_stack(_: Any) -> Any:
    """LLVM does not do this for registers that it spills, and each spill would straddle two cache lines."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cell = cgutils.alloca_once(builder, ir.IntType(8))
        cell.align = 64
        builder.asm(ir.FunctionType(ir.VoidType(), [cell.type]), "", "r", [cell], side_effect=True)

    return types.none(), emit


def _control_register(builder: Any, name: str, value: Any) -> Any:
    if not _IS_X86:  # other processors take denormals at full speed
        return value
    cell = cgutils.alloca_once_value(builder, value)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
    builder.call(function, [builder.bitcast(cell, cgutils.voidptr_t)])
    return builder.load(cell)


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Motion that dies away ends in denormals, which are a hundred times slower. Returns the old mode."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old = _control_register(builder, "stmxcsr", ir.IntType(32)(0))
        _control_register(builder, "ldmxcsr", builder.or_(old, old.type(_FLUSH_TO_ZERO)))
        return old

    return types.int32(), emit


@intrinsic
def restore_denormals(_: Any, old: Any) -> Any:
    return types.int32(old), lambda _, builder, __, values: _control_register(builder, "ldmxcsr", values[0])
