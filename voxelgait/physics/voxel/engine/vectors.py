"""A vector in one register, as x, y, z and 0, for passes that work on one contact or one magnet at a time.

It is four lanes of float64, so it has their operators. A record keeps one in a field of VECTOR numbers.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, type_callable

from voxelgait.physics.jit import inlined
from voxelgait.physics.voxel.engine.lanes import Lanes, Value, sqrt
from voxelgait.physics.voxel.engine.tables import Access

Vector = Any  # in a kernel
VECTOR = 4
_TYPE = Lanes(types.float64, width=VECTOR)
_REGISTER = ir.VectorType(ir.DoubleType(), VECTOR)
_INDEX = ir.IntType(32)


def _pointer(context: Any, builder: Any, kind: Any, field: Any) -> Any:
    return builder.bitcast(context.make_array(kind)(context, builder, field).data, _REGISTER.as_pointer())


@intrinsic
def read(_: Any, field: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, field, values[0]), align=8, typ=_REGISTER)

    return _TYPE(field), emit


@intrinsic
def write(_: Any, field: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], _pointer(context, builder, field, values[0]), align=8)

    return types.none(field, _TYPE), emit


@intrinsic
def vector(_: Any, three: Any) -> Any:
    """From a tuple."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = _REGISTER(None)
        for axis, (part, kind) in enumerate(
            zip(cgutils.unpack_tuple(builder, values[0]), three, strict=True)
        ):
            number = context.cast(builder, part, kind, types.float64)
            found = builder.insert_element(found, number, _INDEX(axis))
        return found

    return _TYPE(three), emit


@intrinsic
def vector_at(_: Any, rows: Any, entry: Any) -> Any:
    """From three rows of a table. They are widened together, which peek() would do one by one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        access = Access(context, builder, rows, *values, single=True)
        found = ir.VectorType(access.type, VECTOR)(None)
        for axis, number in enumerate(access.read()):
            found = builder.insert_element(found, number, _INDEX(axis))
        return found if found.type == _REGISTER else builder.fpext(found, _REGISTER)

    return _TYPE(rows, types.intp), emit


@type_callable(operator.getitem)
def _type_component(context: Any) -> Any:
    return lambda a, axis: types.float64 if a == _TYPE else None


@lower_builtin(operator.getitem, _TYPE, types.Integer)
def _component(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(*values)


@intrinsic
def _cycled(_: Any, a: Any) -> Any:
    """(x, y, z) as (y, z, x)."""
    order = ir.VectorType(_INDEX, VECTOR)([1, 2, 0, 3])
    return a(a), lambda _, builder, __, values: builder.shuffle_vector(values[0], values[0], order)


@inlined
def zero() -> Vector:
    return vector((0.0, 0.0, 0.0))


@inlined
def components(a: Vector) -> tuple[float, float, float]:
    return a[0], a[1], a[2]


@inlined
def dot(a: Vector, b: Vector) -> Value:
    products = a * b
    return products[0] + products[1] + products[2]


@inlined
def norm(a: Vector) -> Value:
    return sqrt(dot(a, a))


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return _cycled(a * _cycled(b) - _cycled(a) * b)


@inlined
def rotated(axis: Vector, cosine: float, a: Vector) -> Vector:
    """By the unit quaternion with these parts."""
    twice = 2.0 * cross(axis, a)
    return a + cosine * twice + cross(axis, twice)
