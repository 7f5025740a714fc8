"""How Numba compiles access to our records: as plain pointer arithmetic.

Numba's own records carry an array descriptor for each array field, test every index for being
negative, and let any store alias any load. These do none of that, which makes playouts faster and
compiling quicker. A negative index is out of bounds here.
"""

import hashlib
import operator
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

from engine.compiler.compatibility import CLOCK, DATA_OFFSET, check_compatibility

check_compatibility()

Function = TypeVar("Function", bound=Callable[..., Any])

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class RecordPointer(types.Type):
    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__(f"record_{hashlib.sha256(str(dtype).encode()).hexdigest()[:16]}")
        self.bytes = dtype.itemsize
        self.fields = {
            name: (_type_of(field, f"{self.name}.{name}"), offset)
            for name, (field, offset, *_) in (dtype.fields or {}).items()
        }


class ArrayPointer(types.Type):
    def __init__(self, dtype: np.dtype[Any], field_name: str) -> None:
        super().__init__(field_name)
        self.item = _type_of(dtype.base, field_name)
        self.item_bytes, self.length = dtype.base.itemsize, dtype.shape[0]


register_model(RecordPointer)(models.OpaqueModel)
register_model(ArrayPointer)(models.OpaqueModel)


@unbox(RecordPointer)
def _address_of_data(_record: RecordPointer, scalar: Any, context: Any) -> NativeValue:
    """Numba would ask for a buffer, and NumPy spell out the format of every field at each call."""
    builder = context.builder
    place = builder.gep(builder.bitcast(scalar, cgutils.voidptr_t), [_INT64(DATA_OFFSET)])
    return NativeValue(builder.load(builder.bitcast(place, cgutils.voidptr_t.as_pointer())))


@cache
def record_pointer(dtype: np.dtype[Any]) -> RecordPointer:
    return RecordPointer(dtype)


def _type_of(dtype: np.dtype[Any], field_name: str) -> Any:
    if dtype.shape:
        return ArrayPointer(dtype, field_name)
    return record_pointer(dtype) if dtype.names else from_dtype(dtype)


def _widened(stored: Any) -> Any:
    return types.int64 if isinstance(stored, types.Integer) else stored


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordPointer

    def generic_resolve(self, record: RecordPointer, name: str) -> Any:
        return record.fields[name][0] if name in record.fields else None


@type_callable(operator.getitem)
def _type_getitem(_context: Any) -> Any:
    return lambda array, index: _widened(array.item) if _is_indexing(array, index) else None


@type_callable(operator.setitem)
def _type_setitem(_context: Any) -> Any:
    return lambda array, index, item: types.none if _is_indexing(array, index) else None


def _is_indexing(array: Any, index: Any) -> bool:
    return isinstance(array, ArrayPointer) and isinstance(index, types.Integer)


@lower_getattr_generic(RecordPointer)
def _get_field(context: Any, builder: Any, record: RecordPointer, pointer: Any, name: str) -> Any:
    # Our loops are short: unrolling and vectorising them only costs time, to compile and to run.
    builder.function.attributes.add("optsize")
    stored, offset = record.fields[name]
    address = builder.gep(pointer, [_INT64(offset)], inbounds=True)
    return _load(context, builder, stored, address, f"{record.name}.{name}")


@lower_setattr_generic(RecordPointer)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (record, given), (pointer, value) = signature.args, arguments
    stored, offset = record.fields[name]
    address = builder.gep(pointer, [_INT64(offset)], inbounds=True)
    value = context.cast(builder, value, given, stored)
    _store(context, builder, stored, address, f"{record.name}.{name}", value)


@lower_builtin(operator.getitem, ArrayPointer, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    address = _indexed(context, builder, signature, arguments)
    item = _load(context, builder, array.item, address, array.name)
    return context.cast(builder, item, array.item, signature.return_type)


@lower_builtin(operator.setitem, ArrayPointer, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, _, given = signature.args
    address = _indexed(context, builder, signature, arguments)
    value = context.cast(builder, arguments[2], given, array.item)
    _store(context, builder, array.item, address, array.name, value)
    return context.get_dummy_value()


def _indexed(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return item_address(context, builder, signature.args[0], arguments[0], index)


def item_address(
    context: Any, builder: Any, array: ArrayPointer, pointer: Any, index: Any, count: int = 1
) -> Any:
    """Of the first of `count` items."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, _INT64(array.length - count + 1))
    return builder.gep(pointer, [builder.mul(index, _INT64(array.item_bytes))], inbounds=True)


def _load(context: Any, builder: Any, stored: Any, address: Any, field_name: str) -> Any:
    if isinstance(stored, RecordPointer | ArrayPointer):
        return address
    model = context.data_model_manager[stored]
    load = builder.load(builder.bitcast(address, model.get_data_type().as_pointer()))
    load.set_metadata("tbaa", _alias_tag(builder.module, field_name))
    return model.from_data(builder, load)


def _store(
    context: Any, builder: Any, stored: Any, address: Any, field_name: str, value: Any
) -> None:
    if isinstance(stored, RecordPointer | ArrayPointer):
        raise TypeError("a kernel cannot assign a whole record or array: use copy_bytes")
    data = context.data_model_manager[stored].as_data(builder, value)
    store = builder.store(data, builder.bitcast(address, data.type.as_pointer()))
    store.set_metadata("tbaa", _alias_tag(builder.module, field_name))


def _alias_tag(module: Any, field_name: str) -> Any:
    """Tells LLVM that two different fields are never the same memory."""
    field = module.add_metadata([field_name, module.add_metadata(["records"]), _INT64(0)])
    return module.add_metadata([field, field, _INT64(0)])


type_callable(time.perf_counter)(lambda _: lambda: types.float64)


@lower_builtin(time.perf_counter)
def _read_clock(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
    if CLOCK == "PyTime_PerfCounterRaw":
        result = cgutils.alloca_once(builder, _INT64)
        _call_c(builder, CLOCK, _INT32, result)
        nanoseconds = builder.load(result)
    else:
        nanoseconds = _call_c(builder, CLOCK, _INT64)
    return builder.fdiv(builder.sitofp(nanoseconds, ir.DoubleType()), ir.DoubleType()(1e9))


def _call_c(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def compiled_as(
    typer: Callable[..., Any], lower: Callable[..., Any], *kinds: Any
) -> Callable[[Function], Function]:
    """`typer` maps the arguments' types to the result's, and `lower` their values to its value."""

    def register(function: Function) -> Function:
        def lower_call(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            result = lower(builder, *arguments)
            return context.get_dummy_value() if isinstance(result, ir.StoreInstr) else result

        type_callable(function)(lambda _: typer)
        lower_builtin(function, *kinds)(lower_call)
        return function

    return register


def shuffled(builder: Any, one: Any, other: Any, places: Sequence[int]) -> Any:
    """The lanes at these places of both vectors in a row."""
    return builder.shuffle_vector(one, other, ir.VectorType(_INT32, len(places))(list(places)))


def in_all_lanes(builder: Any, value: Any, vector_type: Any) -> Any:
    first = builder.insert_element(vector_type(None), value, _INT32(0))
    return shuffled(builder, first, first, [0] * vector_type.count)


def compile_as_memcpy(function: Function) -> Function:
    type_callable(function)(lambda _: lambda target, source, count: types.none)

    @lower_builtin(function, RecordPointer, RecordPointer, types.Integer)
    def memcpy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.enable_boundscheck:
            most = min(record.bytes for record in signature.args[:2])
            cgutils.do_boundscheck(context, builder, arguments[2], _INT64(most + 1))
        cgutils.raw_memcpy(builder, *arguments, itemsize=1)
        return context.get_dummy_value()

    return function


def compile_as_select(function: Function) -> Function:
    type_callable(function)(lambda _: lambda condition, if_true, if_false: types.int64)

    @lower_builtin(function, types.Boolean, types.Integer, types.Integer)
    def select(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return function
