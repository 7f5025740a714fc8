"""`microrts-bot agents`: list everything that can play, or one agent's settings."""

from typing import Annotated

from typer import Argument

from bot.cli import options
from bot.replay.output import show, text_table
from engine.errors import InputError

_OTHER_PROGRAMS = ("git:", "java:", "cmd:", "tcp:")
_FORMS = {
    "FILE.toml": "a preset of your own",
    "py:FILE:CLASS": "a Python agent of your own",
    "git:REV[:AGENT]": "a3n, or AGENT, at a revision of the repository in this folder",
    "java:CLASS@JAR": "any other Java bot",
    "cmd:COMMAND": "a socket bot that connects, started with {port} filled in",
    "tcp:HOST:PORT": "a socket bot that listens",
}


_Name = Annotated[
    str | None, Argument(metavar="[AGENT]", help="A preset's name, a TOML file or py:FILE:CLASS.")
]


def agents(name: _Name = None, overrides: options.Overrides = None) -> None:
    """List all kinds of player, or print one agent's settings and their meanings as a preset."""
    if name is not None:
        _print_settings(name, overrides or [])
    elif overrides:
        raise InputError("--set needs an agent: microrts-bot agents AGENT --set KEY=VALUE")
    else:
        _list_players()


def _print_settings(name: str, overrides: list[str]) -> None:
    from bot.arena.players import resolve_player
    from bot.factory import ConfigurableFactory
    from bot.presets.writing import preset_text

    if name.startswith(_OTHER_PROGRAMS):
        raise InputError(f"only presets and py: agents have settings to show, and not {name}")
    agent = resolve_player(name, None, overrides).source
    assert isinstance(agent, ConfigurableFactory)
    print(preset_text(agent), end="")


def _list_players() -> None:
    from bot.agents import load_agent, preset_names
    from bot.java.bots import NAMED_BOTS

    rows: list[tuple[str, ...]] = [(name, load_agent(name).description) for name in preset_names()]
    rows.append(())
    for name, bot in NAMED_BOTS.items():
        needs = f"; needs --microrts, with {bot.needs}" if bot.needs else ""
        rows.append((f"java:{name}", bot.description + needs))
    table = text_table(("Player", "What it is"), [*rows, (), *_FORMS.items()])
    table.columns[0].no_wrap = True
    show([table, "\nAfter a player, @30ms or @500it sets its budget, and @KEY=VALUE a setting."])
