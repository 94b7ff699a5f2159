"""A SIMD value type for numba: arithmetic on it compiles to LLVM vector instructions.

Every lane runs the same instructions and nothing is reassociated, so a result does not depend on its lane.

A *trio* is three registers that go through each operation together, one for each axis. One beam is a long
chain of operations that wait for each other, and three interleaved chains keep the processor busy.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

Value = Any  # in a kernel: lanes, a trio, or a plain number
Triple = tuple[Value, Value, Value]
wide: Any = np.int64  # in a kernel, int() would leave an int32 as it is


def _has(feature: str) -> bool:
    features = config.CPU_FEATURES
    if features is None and config.CPU_NAME is None:
        features = binding.get_host_cpu_features().flatten()
    return f"+{feature}" in (features or "").split(",")


AVX512 = _has("avx512f")
REGISTER_BYTES = 64 if AVX512 else 32
# The instruction, if there is one, that shuffles a register of float32 by a register of indices.
PERMUTE = "llvm.x86.avx512.permvar.sf.512" if AVX512 else "llvm.x86.avx2.permps" if _has("avx2") else ""
_FLAGS = ("contract", "nsz")
_WHOLE = ir.IntType(64)


def lane_count(dtype: DTypeLike) -> int:
    return REGISTER_BYTES // np.dtype(dtype).itemsize


class Lanes(types.Type):
    """`depth` is the number of registers: 1, or 3 in a trio. Each is full unless a `width` is given."""

    def __init__(self, dtype: Any, depth: int = 1, width: int = 0) -> None:
        self.dtype, self.depth = dtype, depth
        self.width = width or 8 * REGISTER_BYTES // dtype.bitwidth
        super().__init__(f"lanes({dtype}, {depth}, {self.width})")


class Mask(types.Type):
    def __init__(self, width: int, depth: int = 1) -> None:
        self.width, self.depth = width, depth
        super().__init__(f"mask({width}, {depth})")


@register_model(Lanes)
@register_model(Mask)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        element = manager.lookup(kind.dtype).get_value_type() if isinstance(kind, Lanes) else ir.IntType(1)
        register = ir.VectorType(element, kind.width)
        super().__init__(manager, kind, register if kind.depth == 1 else ir.ArrayType(register, kind.depth))


def registers_of(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> list[Any]:
    """As many registers as `wanted` is deep. A number stands for itself in every lane."""
    if not isinstance(given, Lanes | Mask):
        index = ir.IntType(32)
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(ir.VectorType(number.type, wanted.width)(None), number, index(0))
        value = builder.shuffle_vector(first, first, ir.VectorType(index, wanted.width)(None))
    elif given.depth > 1:
        return cgutils.unpack_tuple(builder, value, given.depth)
    return [value] * wanted.depth


def _packed(builder: Any, registers: list[Any]) -> Any:
    return registers[0] if len(registers) == 1 else cgutils.pack_array(builder, registers)


def _widest(*kinds: Any) -> Any:
    """The type that all these operands are spread to, or None if none is lanes or a mask."""
    vectors = [kind for kind in kinds if isinstance(kind, Lanes | Mask)]
    if not vectors:
        return None
    depth = max(kind.depth for kind in vectors)
    lanes = next((kind for kind in vectors if isinstance(kind, Lanes)), None)
    return Lanes(lanes.dtype, depth, lanes.width) if lanes else Mask(vectors[0].width, depth)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Applies `emit(builder, *registers)` at each depth."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = _widest(*signature.args)
        if wanted is None:
            return emit(builder, *values)
        given = zip(values, signature.args, strict=True)
        operands = [registers_of(context, builder, value, kind, wanted) for value, kind in given]
        return _packed(builder, [emit(builder, *registers) for registers in zip(*operands, strict=True)])

    return lower


def _define(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        wanted = _widest(a, b)
        return Mask(wanted.width, wanted.depth) if wanted and compares else wanted

    type_callable(function)(lambda context: typer)
    for operands in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes), (Mask, Mask)):
        lower_builtin(function, *operands)(_lowering(emit))


def _define_unary(function: Any, kind: type, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: lambda a: a if isinstance(a, kind) else None)
    lower_builtin(function, kind)(_lowering(emit))


def _llvm(name: str, *flags: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        vector = isinstance(kind, ir.VectorType)
        suffix = f"v{kind.count}{kind.element.intrinsic_name}" if vector else kind.intrinsic_name
        returned = kind.element if "reduce" in name else kind
        signature = ir.FunctionType(returned, [kind] * len(values))
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
        return builder.call(function, values, fastmath=flags)

    return emit


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(
            _function, lambda builder, a, b, name=_instruction: getattr(builder, name)(a, b, flags=_FLAGS)
        )
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), compares=True)
_define(operator.pow, _llvm("pow"))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(operator.and_, lambda builder, a, b: builder.and_(a, b))
_define(operator.or_, lambda builder, a, b: builder.or_(a, b))
_define(operator.xor, lambda builder, a, b: builder.xor(a, b))
_define_unary(operator.invert, Mask, lambda builder, a: builder.not_(a))
_define_unary(operator.neg, Lanes, lambda builder, a: builder.fneg(a))
_define_unary(abs, Lanes, _llvm("fabs"))


def fenced(builder: Any, value: Any) -> Any:
    """For a store. If it keeps some old lanes, LLVM would mask it, which is slow without AVX-512."""
    is_maskable = isinstance(value.type, ir.VectorType) and not AVX512
    return _llvm("arithmetic.fence")(builder, value) if is_maskable else value


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return a(a), _lowering(_llvm("sqrt"))


def _estimate(name: str, builder: Any, value: Any) -> Any:
    """To 14 bits, or None where AVX-512 does not offer that."""
    if value.type != ir.VectorType(ir.FloatType(), 16):
        return None
    every = ir.IntType(16)(-1)
    signature = ir.FunctionType(value.type, [value.type, value.type, every.type])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.avx512.{name}14.ps.512")
    return builder.call(function, [value, value, every])


@intrinsic
def inverse_sqrt(_: Any, a: Any) -> Any:
    """Of positive lanes. An estimate and a Newton step are as exact as dividing, and several times sooner."""

    def emit(builder: Any, value: Any) -> Any:
        times = partial(builder.fmul, flags=_FLAGS)
        if (guess := _estimate("rsqrt", builder, value)) is None:
            return builder.fdiv(value.type(1.0), _llvm("sqrt")(builder, value))
        error = builder.fsub(value.type(1.0), times(times(value, guess), guess), flags=_FLAGS)
        return builder.fadd(guess, times(times(guess, value.type(0.5)), error), flags=_FLAGS)

    return a(a), _lowering(emit)


@intrinsic
def reciprocal(_: Any, a: Any) -> Any:
    """Of lanes that are not 0, in the same way."""

    def emit(builder: Any, value: Any) -> Any:
        if (guess := _estimate("rcp", builder, value)) is None:
            return builder.fdiv(value.type(1.0), value)
        error = builder.fsub(value.type(1.0), builder.fmul(value, guess, flags=_FLAGS), flags=_FLAGS)
        return builder.fadd(guess, builder.fmul(guess, error, flags=_FLAGS), flags=_FLAGS)

    return a(a), _lowering(emit)


@intrinsic
def floor(_: Any, a: Any) -> Any:
    return a(a), _lowering(_llvm("floor"))


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """a where the mask is set, else b. With a plain condition, both are float64."""
    return (_widest(mask, a, b) or a)(mask, a, b), _lowering(lambda builder, *parts: builder.select(*parts))


@intrinsic
def largest(_: Any, a: Any) -> Any:
    """The largest lane. None may be NaN."""
    return a.dtype(a), lambda _, builder, __, values: _llvm("vector.reduce.fmax", "nnan")(builder, *values)


@intrinsic
def bits_of(_: Any, mask: Any) -> Any:
    """A number with a bit for each lane of the mask that is set; of a trio, register after register."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = _WHOLE(0)
        for index, register in enumerate(registers_of(context, builder, values[0], mask, mask)):
            own = builder.zext(builder.bitcast(register, ir.IntType(mask.width)), _WHOLE)
            bits = builder.or_(bits, builder.shl(own, _WHOLE(index * mask.width)))
        return bits

    return types.int64(mask), emit


@intrinsic
def index_of(_: Any, number: Any) -> Any:
    """A number that is known not to be negative, which spares an array the test for that."""
    return types.int64(types.uint32), lambda _, builder, __, values: builder.zext(values[0], _WHOLE)


@intrinsic
def trio(_: Any, three: Any) -> Any:
    """A tuple of three lanes as a trio. Both are laid out alike."""
    return Lanes(three.dtype.dtype, 3)(three), lambda _, __, ___, values: values[0]


@intrinsic
def parts(_: Any, a: Any) -> Any:
    """A trio as a tuple of three lanes."""
    one = Mask(a.width) if isinstance(a, Mask) else Lanes(a.dtype)
    return types.UniTuple(one, 3)(a), lambda _, __, ___, values: values[0]


@intrinsic
def cycled(_: Any, a: Any) -> Any:
    """The trio (x, y, z) as (y, z, x)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x, y, z = registers_of(context, builder, values[0], a, a)
        return _packed(builder, [y, z, x])

    return a(a), emit
