"""Writing an agent as a preset that has every setting, each under its meaning."""

from collections.abc import Iterator
from typing import Any

import tomlkit

from bot.factory import ConfigurableFactory
from bot.presets.files import FORMAT_VERSION, Document


def preset_text(agent: ConfigurableFactory) -> str:
    heading = {"version": FORMAT_VERSION, **agent.heading, "description": agent.description}
    return tomlkit.dumps(heading) + "".join(_lines(agent, agent.document, ()))


def _lines(agent: ConfigurableFactory, table: Document, path: tuple[str, ...]) -> Iterator[str]:
    # In TOML, a table's own values come before the tables in it.
    for key, value in sorted(table.items(), key=lambda item: isinstance(item[1], dict)):
        meaning = " ".join(agent.meaning((*path, key)).split())
        if meaning or isinstance(value, dict):
            yield f"\n# {meaning}\n" if meaning else "\n"
        if isinstance(value, dict):
            yield f"[{tomlkit.key([*path, key]).as_string()}]\n"
            yield from _lines(agent, value, (*path, key))
        elif value is None:
            yield f"# {tomlkit.key(key).as_string()} is not set.\n"
        else:
            yield f"{tomlkit.key(key).as_string()} = {_text_of(value)}\n"


def _text_of(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(tomlkit.item(value).as_string())
    items = tomlkit.array()
    items.extend(value)
    return items.multiline(any(isinstance(each, list | dict) for each in value)).as_string()
