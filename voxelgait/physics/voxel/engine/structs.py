"""Named arrays that reach a kernel as one pointer, so that passing them costs nothing to run or compile."""

from array import array
from functools import cache
from hashlib import sha256
from typing import Any, dataclass_transform

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array
from numba.np.numpy_support import from_dtype

from voxelgait.physics.voxel.engine.lanes import Lanes
from voxelgait.physics.voxel.engine.tables import Table, TableType, data_address

_WORD = ir.IntType(64)
_TYPES: dict[tuple[Any, ...], "StructType"] = {}
_element_type = cache(from_dtype)  # for a record it takes as long as hundreds of steps


class Constant(int):
    """A field that is compiled in. Stages that take its struct are then compiled for each of its values."""


@dataclass_transform(kw_only_default=True)
class Struct:
    """Its annotated fields are whole numbers, contiguous arrays, tables or other structs.

    A kernel reads them by name. Between calls, Python may replace a field by another of the same type.
    """

    def __init__(self, **fields: Any) -> None:
        words, kinds = _packed(fields)
        memory = array("q", words)
        key = (type(self), *fields, *kinds)
        kind = _TYPES.get(key) or _TYPES.setdefault(key, StructType(type(self).__name__, fields))
        fields["_memory"], fields["_address"], fields["_type"] = memory, memory.buffer_info()[0], kind
        object.__setattr__(self, "__dict__", fields)

    def __setattr__(self, name: str, value: Any) -> None:
        offset, kind = type_of(self).fields[name]
        if _type_of_field(value) != kind:
            raise TypeError(f"{name} is a {kind}")
        words = _packed({name: value})[0]
        vars(self)["_memory"][offset : offset + len(words)] = array("q", words)
        vars(self)[name] = value


def address_of(struct: Struct | None) -> int:
    return 0 if struct is None else int(vars(struct)["_address"])


def type_of(struct: Struct | None) -> Any:
    return types.none if struct is None else vars(struct)["_type"]


def _packed(fields: dict[str, Any]) -> tuple[list[int], list[Any]]:
    """The words in memory, and all that the struct's type depends on."""
    words: list[int] = []
    key: list[Any] = []
    for value in fields.values():
        sort = type(value)
        if sort is int or sort is bool:  # the commonest first
            words.append(value)
            key.append(None)
        elif sort is np.ndarray:
            assert value.flags.c_contiguous
            words.append(data_address(value))
            words += value.shape
            key += value.dtype, value.ndim
        elif isinstance(value, Table):
            words += value.address, value.stride
            key += value.dtype, sort
        elif isinstance(value, Struct):
            words.append(address_of(value))
            key.append(id(type_of(value)))
        else:
            words.append(value)
            key.append(value if sort is Constant else None)
    return words, key


def _type_of_field(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(_element_type(value.dtype), value.ndim, "C")
    if isinstance(value, Table):
        return TableType(_element_type(value.dtype), value.layout)
    if isinstance(value, Constant):
        return types.IntegerLiteral(int(value))
    return type_of(value) if isinstance(value, Struct) else types.int64


class StructType(types.Type):
    def __init__(self, name: str, values: dict[str, Any]) -> None:
        self.fields: dict[str, tuple[int, Any]] = {}  # offset and type
        offset = 0
        for field, value in values.items():
            self.fields[field] = offset, _type_of_field(value)
            offset += len(_packed({field: value})[0])
        super().__init__(f"{name}_{sha256(repr(self.fields).encode()).hexdigest()[:12]}")


@register_model(StructType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return types.unliteral(struct.fields[name][1]) if name in struct.fields else None


@lower_getattr_generic(StructType)
def _field(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    offset, kind = struct.fields[name]

    def word(index: int = 0) -> Any:
        value = builder.load(builder.gep(pointer, [_WORD(offset + index)]))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it can leave a loop
        return value

    if isinstance(kind, types.IntegerLiteral):
        return _WORD(kind.literal_value)
    if isinstance(kind, StructType):
        return builder.inttoptr(word(), _WORD.as_pointer())
    if not isinstance(kind, TableType | types.Array):
        return word()
    element = context.get_data_type(kind.dtype)
    data = builder.inttoptr(word(), element.as_pointer())
    if isinstance(kind, TableType):
        stride = _WORD(Lanes(kind.dtype).width) if kind.layout.one_register else word(1)
        return cgutils.pack_struct(builder, [data, stride])
    shape = [word(1 + axis) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(element))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    found = context.make_array(kind)(context, builder)
    populate_array(found, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return found._getvalue()
