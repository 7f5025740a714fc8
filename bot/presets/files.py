"""Reading presets: shipped ones by name, users' by path, with `extends` and overrides."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bot.files import user_path
from engine.errors import InputError

FORMAT_VERSION = 1
MAX_BYTES = 2**20
SUFFIX = ".toml"
PYTHON_PREFIX = "py:"
OWN_KEYS = frozenset({"version", "extends", "description"})
"""These describe the file, so no setting of a Python agent can be stored under them."""

_FOLDER = Path(__file__).parent
_RENAMED_KEYS = {
    "first_heats": "first_trials",
    "max_heats": "max_trials",
    "enemies_per_heat": "enemies_per_trial",
}
"""Stored presets, such as those that `evolve` wrote, may hold the names on the left."""

Document = dict[str, Any]


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*{SUFFIX}"))


def find_preset(spec: str, beside: Path = Path()) -> Path:
    if spec in preset_names():
        return _FOLDER / f"{spec}{SUFFIX}"
    path = beside / user_path(spec)
    if "\0" in spec or not (path.suffix.lower() == SUFFIX or os.path.lexists(path)):
        raise InputError(
            f"no agent is called {spec!r}: give a TOML file, py:FILE:CLASS "
            f"or one of {', '.join(preset_names())}"
        )
    return path


def read_preset(path: Path, descendants: tuple[Path, ...] = ()) -> Document:
    """The file's settings, on top of those of the presets that it extends, in their order.

    If one of them is a Python agent, `extends` is left in, and names it with its whole path.
    """
    if path.resolve() in descendants:
        raise InputError(f"{path}: the preset extends itself")
    document = with_current_keys(_parse(path))
    version = document.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path}: preset format {version!r} is unknown to this release, which reads "
            f"{FORMAT_VERSION}; upgrade microrts-bot"
        )
    parents, inherited = document.pop("extends", []), Document()
    for name in map(str, parents if isinstance(parents, list) else [parents]):
        if name.startswith(PYTHON_PREFIX):
            file, class_name = split_python_agent(name)
            parent = {"extends": f"{PYTHON_PREFIX}{(path.parent / file).resolve()}:{class_name}"}
        else:
            parent = read_preset(find_preset(name, path.parent), (*descendants, path.resolve()))
        inherited = _merged(inherited, parent)
    return _merged(inherited, document)


def split_python_agent(spec: str) -> tuple[Path, str]:
    file, _, class_name = spec.removeprefix(PYTHON_PREFIX).rpartition(":")
    if not (file and class_name) or "\0" in file:
        raise InputError(f"{spec!r} is not of the form py:FILE:CLASS")
    return user_path(file), class_name


def with_overrides(document: Document, overrides: Iterable[str]) -> Document:
    """Apply `KEY=VALUE` texts. A dotted key reaches into a table."""
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not (key and equals):
            raise InputError(f"the setting {override!r} is not of the form KEY=VALUE")
        change = _value_of(text)
        for name in reversed(key.split(".")):
            change = {name: change}
        document = _merged(document, change)
    return document


def current_key(key: str) -> str:
    """Of a plain or dotted key."""
    return ".".join(_RENAMED_KEYS.get(name, name) for name in key.split("."))


def with_current_keys(document: Document) -> Document:
    return {
        current_key(key): with_current_keys(value) if isinstance(value, dict) else value
        for key, value in document.items()
    }


def _parse(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the preset {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a preset is at most {MAX_BYTES} bytes")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: a TOML file must be saved as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def _value_of(text: str) -> Any:
    """A TOML value. Shells strip quotes, so bare words are strings, in a list too."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        if text.startswith("[") and text.endswith("]"):
            return [_value_of(item.strip()) for item in text[1:-1].split(",")]
        return text


def _merged(base: Document, changes: Document) -> Document:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
