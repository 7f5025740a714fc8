"""Sets of cells in a window of 16 by 16, which kernels keep in one register.

They have `&`, `|` and `^`. Interpreted, a set is a NumPy array of booleans.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from engine.compiler.lowering import (
    ArrayPointer,
    Function,
    compiled_as,
    in_all_lanes,
    item_address,
    shuffled,
)
from engine.compiler.records import Array, as_numpy

Bitboard = NDArray[np.bool_]

SIDE = 16

_SHORT, _ALL_BITS = ir.IntType(16), ir.IntType(SIDE * SIDE)
_ROWS, _WORDS = ir.VectorType(_SHORT, SIDE), ir.VectorType(ir.IntType(64), 4)
_ROWS_IN_WORD = 4


class _Board(types.Type):
    """A lane for each row, and in it a bit for each column."""


_BOARD = _Board("bitboard")
register_model(_Board)(lambda manager, board: models.PrimitiveModel(manager, board, _ROWS))


def _board_if_boards(one: Any, other: Any) -> Any:
    return _BOARD if one == other == _BOARD else None


compiled_as(_board_if_boards, ir.IRBuilder.and_, _Board, _Board)(operator.and_)
compiled_as(_board_if_boards, ir.IRBuilder.or_, _Board, _Board)(operator.or_)
compiled_as(_board_if_boards, ir.IRBuilder.xor, _Board, _Board)(operator.xor)


def _window(array: Array[int], first: int, stride: int) -> NDArray[np.int16]:
    places = first + stride * np.arange(SIDE)[:, np.newaxis] + np.arange(SIDE)
    return np.array(as_numpy(array)[places], np.int16)


def _joined(builder: Any, rows: list[Any]) -> Any:
    if half := len(rows) // 2:
        halves = _joined(builder, rows[:half]), _joined(builder, rows[half:])
        return shuffled(builder, *halves, range(len(rows) * SIDE))
    return rows[0]


def _as_test_of_window(test: Callable[..., Any]) -> Callable[[Function], Function]:
    """`test` maps some of the window's items, and the last argument in as many lanes, to flags."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, stride, operand = arguments
        row_type = ir.VectorType(context.get_data_type(signature.args[0].item), SIDE)
        rows = []
        for row in range(SIDE):
            start = builder.add(first, builder.mul(stride, stride.type(row)))
            address = item_address(context, builder, signature.args[0], array, start, SIDE)
            items = builder.load(builder.bitcast(address, row_type.as_pointer()), align=1)
            rows.append(builder.trunc(items, _ROWS))
        words = _WORDS(None)
        for index in range(_WORDS.count):
            items = _joined(builder, rows[index * _ROWS_IN_WORD :][:_ROWS_IN_WORD])
            operands = in_all_lanes(builder, builder.trunc(operand, _SHORT), items.type)
            word = builder.bitcast(test(builder, items, operands), _WORDS.element)
            words = builder.insert_element(words, word, stride.type(index))
        return builder.bitcast(words, _ROWS)

    def register(function: Function) -> Function:
        type_callable(function)(lambda _: lambda array, first, stride, operand: _BOARD)
        lower_builtin(function, ArrayPointer, types.int64, types.int64, types.int64)(lower)
        return function

    return register


@_as_test_of_window(lambda to, *both: to.icmp_signed("<=", *both))
def cells_up_to(array: Array[int], first: int, stride: int, bound: int) -> Bitboard:
    """Of the window whose rows begin at `first` and lie `stride` apart. Only 16 bits count."""
    return _window(array, first, stride) <= np.int16(bound)


@_as_test_of_window(lambda to, *both: to.icmp_signed("!=", to.and_(*both), both[0].type(None)))
def cells_with(array: Array[int], first: int, stride: int, marks: int) -> Bitboard:
    """The same for those that have any of these bits."""
    return np.asarray(_window(array, first, stride) & np.int16(marks) != 0)


def _only(builder: Any, column: Any, row: Any) -> Any:
    rows = in_all_lanes(builder, builder.trunc(row, _SHORT), _ROWS)
    bit = in_all_lanes(builder, builder.shl(_SHORT(1), builder.trunc(column, _SHORT)), _ROWS)
    is_row = builder.icmp_signed("==", rows, _ROWS(list(range(SIDE))))
    return builder.select(is_row, bit, _ROWS(None))


@compiled_as(lambda column, row: _BOARD, _only, types.int64, types.int64)
def only(column: int, row: int) -> Bitboard:
    """The set of one cell of the window. With a row outside it, the empty set."""
    return np.outer(np.arange(SIDE) == row, np.arange(SIDE) == column)


def _grown(builder: Any, cells: Any) -> Any:
    none, one = _ROWS(None), _ROWS([1] * SIDE)
    across = builder.or_(builder.shl(cells, one), builder.lshr(cells, one))
    up = shuffled(builder, cells, none, range(1, SIDE + 1))
    down = shuffled(builder, none, cells, range(SIDE - 1, 2 * SIDE - 1))
    return builder.or_(builder.or_(cells, across), builder.or_(up, down))


@compiled_as(lambda cells: _BOARD, _grown, _Board)
def grown(cells: Bitboard) -> Bitboard:
    """The cells and their neighbours."""
    padded = np.pad(cells, 1)
    return cells | padded[1:-1, :-2] | padded[1:-1, 2:] | padded[:-2, 1:-1] | padded[2:, 1:-1]


@compiled_as(
    lambda cells: types.boolean,
    lambda to, cells: to.icmp_unsigned("==", to.bitcast(cells, _ALL_BITS), _ALL_BITS(0)),
    _Board,
)
def is_empty(cells: Bitboard) -> bool:
    return not cells.any()
