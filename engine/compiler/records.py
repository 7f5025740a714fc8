"""Fixed-size records, the only data that kernels handle.

A record is declared as a class, so that mypy checks every field that a kernel names. What exists at
run time is a NumPy record of the matching dtype, which compiled code receives as one pointer.
"""

import math
import mmap
from collections.abc import Callable
from operator import itemgetter
from typing import Any, ClassVar, Protocol, Self, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.compiler.lowering import compile_as_memcpy, compile_as_select

Item = TypeVar("Item")

# Scalars are 64 bits wide, so that interpreted arithmetic equals compiled arithmetic.
_SCALARS: dict[Any, DTypeLike] = {int: np.int64, float: np.float64, bool: np.bool_}
_CACHE_LINE = 64


widen = cast(Callable[[int], int], np.int64)
"""Read an item of a narrow array through this: interpreted, its arithmetic would wrap."""


class Array(Protocol[Item]):
    """A fixed-length array inside a record."""

    def __getitem__(self, index: int) -> Item: ...
    def __setitem__(self, index: int, item: Item) -> None: ...
    def __len__(self) -> int: ...


class Fields(np.void):  # type: ignore[misc]
    """A record at run time. NumPy's own `record` takes many times as long to reach a field."""

    @classmethod
    def expose(cls, name: str) -> None:
        def write(record: Any, value: Any) -> None:
            record[name] = value

        setattr(cls, name, property(itemgetter(name), write))


class Record:
    """Subclass it with annotated fields: scalars, records, and `Array[...] = array(...)`."""

    DTYPE: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = [
            (name, vars(cls)[name] if name in vars(cls) else _dtype_of(annotation))
            for name, annotation in cls.__annotations__.items()
        ]
        if hidden := [name for name, _ in fields if hasattr(np.void, name)]:
            raise TypeError(f"NumPy's own attributes would hide the fields {hidden}")
        for name, _ in fields:
            Fields.expose(name)
        cls.DTYPE = np.dtype((Fields, _laid_out(fields)))

    @classmethod
    def new(cls) -> Self:
        """All zero. Memory is only taken as it is written to, so unused capacity is free."""
        # `np.zeros` wipes recycled memory whole and asks for huge pages: either stalls a frame.
        pages = mmap.mmap(-1, cls.DTYPE.itemsize, access=mmap.ACCESS_COPY)
        return cast(Self, np.frombuffer(pages, cls.DTYPE)[0])

    @classmethod
    def offset_of(cls, field: str) -> int:
        assert cls.DTYPE.fields is not None
        return cls.DTYPE.fields[field][1]


def array(item: Any, length: int) -> Any:
    """Declare an array field of scalars, records or a narrow NumPy type."""
    return np.dtype((_dtype_of(item), (length,)))


def as_numpy(field: Array[Any]) -> NDArray[Any]:
    """An array field as the NumPy array that it is, for bulk access from Python."""
    return cast("NDArray[Any]", field)  # Unquoted, each call would build the type.


@compile_as_memcpy
def copy_bytes(target: Record, source: Record, count: int) -> None:
    """Copy the first `count` bytes of a record. Kernels may call this too."""
    target_bytes, source_bytes = _bytes_of(target), _bytes_of(source)
    if not 0 <= count <= min(len(target_bytes), len(source_bytes)):
        raise IndexError(f"{count} bytes are out of a record's bounds")
    target_bytes[:count] = source_bytes[:count]


@compile_as_select
def either(condition: bool, if_true: int, if_false: int) -> int:
    """A choice that compiles without a branch, for conditions that cannot be predicted."""
    return if_true if condition else if_false


def _laid_out(fields: list[tuple[str, Any]]) -> np.dtype[Any]:
    """As a C struct. NumPy's `align` would take a nested record for bytes."""
    names, formats = [name for name, _ in fields], [np.dtype(each) for _, each in fields]
    offsets, end = [], 0
    for each in formats:
        offsets.append(end + -end % _alignment(each))
        end = offsets[-1] + each.itemsize
    size = end + -end % max(map(_alignment, formats))
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _alignment(dtype: np.dtype[Any]) -> int:
    """An array that could be a vector lies within as few cache lines as it can."""
    if dtype.base.names:
        return max(_alignment(dtype.base[name]) for name in dtype.base.names)
    is_vector = dtype.base == np.float32
    return math.gcd(dtype.itemsize, _CACHE_LINE) if is_vector else dtype.alignment


def _bytes_of(record: Any) -> NDArray[np.uint8]:
    return np.asarray(record).reshape(1).view(np.uint8)


def _dtype_of(item: Any) -> Any:
    return getattr(item, "DTYPE", _SCALARS.get(item, item))
