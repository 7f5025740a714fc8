"""What keeps the game's data plain and unchangeable, whoever makes it or reads it."""

from collections.abc import ItemsView, Iterator, Mapping, MutableMapping, ValuesView
from contextlib import suppress
from typing import Any, TypeVar

from engine.errors import InputError

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def whole(number: Any) -> int:
    """Python's own integer. NumPy's narrow ones overflow, and none of its numbers is JSON."""
    if type(number) is int:
        return number
    with suppress(TypeError, ValueError, OverflowError):
        if (plain := int(number)) == number:
            return plain
    raise InputError(f"{number!r} is not a whole number")


def set_fields(frozen: object, **values: object) -> None:
    """For the `__post_init__` of a frozen dataclass."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


class CopyOnWrite(MutableMapping[_Key, _Value]):
    """Acts as a copy of a dict, and pays for the copying only if it is changed."""

    __slots__ = ("_items", "_original")

    def __init__(self, original: dict[_Key, _Value]) -> None:
        self._items = self._original = original

    def __getitem__(self, key: _Key) -> _Value:
        return self._items[key]

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __iter__(self) -> Iterator[_Key]:
        return iter(self._items)

    def __reversed__(self) -> Iterator[_Key]:
        return reversed(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __setitem__(self, key: _Key, value: _Value) -> None:
        self._own_items()[key] = value

    def __delitem__(self, key: _Key) -> None:
        del self._own_items()[key]

    def __or__(self, other: Mapping[_Key, _Value]) -> dict[_Key, _Value]:
        return {**self._items, **other}

    def __ror__(self, other: Mapping[_Key, _Value]) -> dict[_Key, _Value]:
        return {**other, **self._items}

    def __repr__(self) -> str:
        return repr(self._items)

    def get(self, key: _Key, default: _Value | None = None) -> _Value | None:  # type: ignore[override]
        return self._items.get(key, default)

    def values(self) -> ValuesView[_Value]:
        return self._own_items().values()

    def items(self) -> ItemsView[_Key, _Value]:
        return self._own_items().items()

    def copy(self) -> dict[_Key, _Value]:
        return self._items.copy()

    __copy__ = copy

    def _own_items(self) -> dict[_Key, _Value]:
        if self._items is self._original:
            self._items = self.copy()
        return self._items
