"""The arguments of a user's constructor as settings: their defaults, and values of their types."""

import inspect
from typing import Any

from bot.presets.files import OWN_KEYS
from engine.errors import InputError

_SCALARS = (bool, int, float, str)


def defaults_of(agent_class: type) -> dict[str, Any]:
    """Those that a preset can hold, and `None`s. The seed is the game's to give."""
    return {
        name: float(each.default) if _is_meant_as_float(each) else each.default
        for name, each in inspect.signature(agent_class).parameters.items()
        if name not in {"seed", *OWN_KEYS}
        and each.kind != each.POSITIONAL_ONLY
        and (each.default is None or _is_storable(each.default))
    }


def as_lists(value: Any) -> Any:
    """A copy in which every item can be replaced."""
    if isinstance(value, dict):
        return {key: as_lists(item) for key, item in value.items()}
    return list(map(as_lists, value)) if isinstance(value, list | tuple) else value


def shaped_like(model: Any, value: Any) -> Any:
    """The value with a tuple where the model has one, since TOML has only lists."""
    if isinstance(model, dict) and isinstance(value, dict):
        return {key: shaped_like(model.get(key), item) for key, item in value.items()}
    if isinstance(model, list | tuple) and isinstance(value, list | tuple):
        return type(model)(shaped_like(model[0] if model else None, item) for item in value)
    return value


def typed_like(model: Any, value: Any, key: str = "") -> Any:
    """For a value that is the model with some numbers changed: each takes the model's type."""
    if isinstance(model, dict):
        return {name: typed_like(model[name], value[name], f"{key}.{name}") for name in model}
    if isinstance(model, list | tuple):
        places = range(len(model))
        return type(model)(typed_like(model[at], value[at], f"{key}.{at}") for at in places)
    if type(value) is type(model):
        return value
    kind: Any = int if model is None else type(model)
    if kind not in (bool, int, float) or kind(value) != value:
        hint = "; for fractions, start it as one, such as 1.0" if kind is int else ""
        raise InputError(f"{key[1:]} is {model!r}, so it cannot be {value!r}{hint}")
    return kind(value)


def _is_meant_as_float(parameter: inspect.Parameter) -> bool:
    return parameter.annotation in (float, "float") and type(parameter.default) is int


def _is_storable(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_storable(item) for key, item in value.items())
    return (
        all(map(_is_storable, value)) if type(value) in (list, tuple) else type(value) in _SCALARS
    )
