"""Short vectors of float32 that kernels keep in registers, since they cannot make NumPy arrays.

`load` or `vector_of` gives one. It has NumPy's arithmetic and comparisons, with another vector, an
`np.float32` or a constant integer on the right. Interpreted it is a NumPy array, and every result
is the same to the bit.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from engine.compiler.lowering import ArrayPointer, Function, compiled_as, in_all_lanes, shuffled
from engine.compiler.records import Array, as_numpy

Vector = NDArray[np.floating[Any]]
"""Of float32, which NumPy's type hints lose in a division by an int."""
Flags = NDArray[np.bool_]

_MOST_LANES = 64
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _Lanes(types.Type):
    def __init__(self, length: int, *, are_flags: bool = False) -> None:
        super().__init__(f"{'flags' if are_flags else 'vector'}_{length}")
        self.length, self.are_flags = length, are_flags
        self.in_ir = ir.VectorType(ir.IntType(1) if are_flags else ir.FloatType(), length)


register_model(_Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.in_ir))


def _is_vector(given: Any) -> bool:
    return isinstance(given, _Lanes) and not given.are_flags


def _vector_in(array: Any) -> _Lanes | None:
    """Sums go by halves, so a length is a power of two."""
    holds_floats = isinstance(array, ArrayPointer) and array.item == types.float32
    fits = holds_floats and array.length <= _MOST_LANES and array.length.bit_count() == 1
    return _Lanes(array.length) if fits else None


def _same_vector(vector: Any) -> Any:
    return vector if _is_vector(vector) else None


def _one_lane(vector: Any) -> Any:
    return types.float32 if _is_vector(vector) else None


def _as_vector(builder: Any, value: Any, like: Any) -> Any:
    if isinstance(value.type, ir.IntType):
        value = builder.sitofp(value, ir.FloatType())
    return value if value.type == like.type else in_all_lanes(builder, value, like.type)


def _pick(builder: Any, comparison: str, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, one, other), one, other)


def _by_halves(builder: Any, vector: Any, join: Callable[[Any, Any], Any]) -> Any:
    while half := vector.type.count // 2:
        halves = range(half), range(half, 2 * half)
        vector = join(*(shuffled(builder, vector, vector, each) for each in halves))
    return builder.extract_element(vector, _INT32(0))


def _as_operator(
    emit: Callable[..., Any], *, gives_flags: bool = False
) -> Callable[[Function], Function]:
    def typer(vector: Any, other: Any) -> Any:
        is_number = other == types.float32 or isinstance(other, types.Integer)
        fits = _is_vector(vector) and (is_number or other == vector)
        return _Lanes(vector.length, are_flags=gives_flags) if fits else None

    def lower(builder: Any, vector: Any, other: Any) -> Any:
        return emit(builder, vector, _as_vector(builder, other, vector))

    return compiled_as(typer, lower, _Lanes, types.Any)


def _as_comparison(sign: str) -> Callable[[Function], Function]:
    return _as_operator(lambda to, *both: to.fcmp_ordered(sign, *both), gives_flags=True)


def _absolute(builder: Any, vector: Any) -> Any:
    signature = ir.FunctionType(vector.type, [vector.type])
    name = f"llvm.fabs.v{vector.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


_as_operator(ir.IRBuilder.fadd)(operator.add)
_as_operator(ir.IRBuilder.fsub)(operator.sub)
_as_operator(ir.IRBuilder.fmul)(operator.mul)
_as_operator(ir.IRBuilder.fdiv)(operator.truediv)
_as_comparison("<")(operator.lt)
_as_comparison("<=")(operator.le)
_as_comparison(">")(operator.gt)
_as_comparison(">=")(operator.ge)
compiled_as(_same_vector, _absolute, _Lanes)(abs)


def load(array: Array[float]) -> Vector:
    return as_numpy(array).copy()


type_callable(load)(lambda _: _vector_in)


@lower_builtin(load, ArrayPointer)
def _load(_context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _load_from(builder, arguments[0], _INT64(0), signature.return_type.length)


def _load_from(builder: Any, array: Any, first: Any, count: int) -> Any:
    # Counted in floats, since LLVM pads a vector's size to a power of two.
    start = builder.gep(builder.bitcast(array, ir.FloatType().as_pointer()), [first])
    return builder.load(builder.bitcast(start, _Lanes(count).in_ir.as_pointer()), align=4)


@compiled_as(
    lambda array, vector: types.none if _vector_in(array) == vector else None,
    lambda to, array, vector: to.store(vector, to.bitcast(array, vector.type.as_pointer()), 4),
    ArrayPointer,
    _Lanes,
)
def store(array: Array[float], vector: Vector) -> None:
    as_numpy(array)[:] = vector


def vector_of(numbers: tuple[float, ...]) -> Vector:
    return np.array(numbers, np.float32)


type_callable(vector_of)(lambda _: lambda numbers: _Lanes(len(numbers)))


@lower_builtin(vector_of, types.BaseTuple)
def _vector_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, numbers = signature.return_type.in_ir(None), cgutils.unpack_tuple(builder, *arguments)
    for lane, (number, kind) in enumerate(zip(numbers, signature.args[0], strict=True)):
        as_float = context.cast(builder, number, types.unliteral(kind), types.float32)
        vector = builder.insert_element(vector, as_float, _INT32(lane))
    return vector


@_as_operator(lambda to, *both: _pick(to, ">", *both))
def larger(vector: Vector, other: Vector | np.float32 | int) -> Vector:
    return np.where(vector > other, vector, other)


@_as_operator(lambda to, *both: _pick(to, "<", *both))
def smaller(vector: Vector, other: Vector | np.float32 | int) -> Vector:
    return np.where(vector < other, vector, other)


@compiled_as(
    lambda flags: _Lanes(flags.length) if flags.are_flags else None,
    lambda to, flags: to.uitofp(flags, _Lanes(flags.type.count).in_ir),
    _Lanes,
)
def ones(flags: Flags) -> Vector:
    """Zero in the other lanes."""
    return flags.astype(np.float32)


@compiled_as(
    lambda flags, vector: vector if flags == _Lanes(vector.length, are_flags=True) else None,
    lambda to, flags, vector: to.select(flags, vector, vector.type(None)),
    _Lanes,
    _Lanes,
)
def only_where(flags: Flags, vector: Vector) -> Vector:
    """Zero in the other lanes."""
    return np.where(flags, vector, np.float32(0))


@compiled_as(_one_lane, lambda to, vector: _by_halves(to, vector, to.fadd), _Lanes)
def total(vector: Vector) -> float:
    while half := len(vector) // 2:
        vector = vector[:half] + vector[half:]
    return vector[0]  # type: ignore[no-any-return]


@compiled_as(
    _one_lane,
    lambda to, vector: _by_halves(to, vector, lambda *both: _pick(to, "<", *both)),
    _Lanes,
)
def least(vector: Vector) -> float:
    return float(vector.min())


def _bits_of(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _INT64)


@compiled_as(lambda flags: types.int64 if flags.are_flags else None, _bits_of, _Lanes)
def bits_of(flags: Flags) -> int:
    """A set of lanes, for `lowest_bit`. Take one out with `^= 1 << lane`: lane 63 is the sign."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


@compiled_as(
    lambda bits: types.int64, lambda to, bits: to.cttz(bits, cgutils.true_bit), types.int64
)
def lowest_bit(bits: int) -> int:
    """Of a number that is not 0."""
    return int(bits & -bits).bit_length() - 1


def multiply(product: Array[float], vector: Array[float], matrix: Array[float]) -> None:
    """A row vector times a matrix of finite numbers that is stored row by row."""
    rows = as_numpy(matrix).reshape(len(vector), len(product))
    # Adding row by row, as compiled code does, rounds alike; `@` would not.
    as_numpy(product)[:] = sum(as_numpy(vector)[:, np.newaxis] * rows)


def _type_multiply(product: Any, vector: Any, matrix: Any) -> Any:
    are_floats = product.item == vector.item == matrix.item == types.float32
    if not are_floats or matrix.length != vector.length * product.length:
        raise errors.TypingError("multiply needs float32 arrays of lengths n, m and m * n")
    return types.none


type_callable(multiply)(lambda _: _type_multiply)


@lower_builtin(multiply, ArrayPointer, ArrayPointer, ArrayPointer)
def _multiply(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """It skips the rows whose factor is 0, as most are in a network."""
    (product, vector, matrix), (width, height, _) = (
        arguments,
        (each.length for each in signature.args),
    )
    row_type = _Lanes(width).in_ir
    sums = cgutils.alloca_once_value(builder, row_type(None))
    for first in range(0, height, _MOST_LANES):
        factors = _load_from(builder, vector, _INT64(first), min(height - first, _MOST_LANES))
        are_used = builder.fcmp_unordered("!=", factors, factors.type(None))
        with _each_lane(builder, _bits_of(builder, are_used)) as lane:
            index = builder.add(lane, _INT64(first))
            factor = builder.extract_element(_load_from(builder, vector, index, 1), _INT32(0))
            row = _load_from(builder, matrix, builder.mul(index, _INT64(width)), width)
            term = builder.fmul(in_all_lanes(builder, factor, row_type), row)
            builder.store(builder.fadd(builder.load(sums), term), sums)
    builder.store(builder.load(sums), builder.bitcast(product, row_type.as_pointer()), align=4)
    return context.get_dummy_value()


@contextmanager
def _each_lane(builder: Any, bits: Any) -> Iterator[Any]:
    left = cgutils.alloca_once_value(builder, bits)
    with cgutils.for_range(builder, builder.ctpop(bits)):
        lanes = builder.load(left)
        yield builder.cttz(lanes, cgutils.true_bit)
        builder.store(builder.and_(lanes, builder.sub(lanes, _INT64(1))), left)
