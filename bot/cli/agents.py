"""`microrts-bot agents`: list everything that can play."""

from rich.console import Console
from rich.table import Column, Table

_FORMS = {
    "FILE.toml": "a preset of your own",
    "py:FILE:CLASS": "a Python agent of your own",
    "git:REV[:AGENT]": "a3n, or AGENT, at a revision of the repository in this folder",
    "java:CLASS@JAR": "any other Java bot",
    "cmd:COMMAND": "any socket bot, started with {port} filled in",
}


def agents() -> None:
    """List the built-in agents, the Java bots and the other kinds of player."""
    from bot.agents import load_agent, preset_names
    from bot.java.bots import NAMED_BOTS

    table = Table(Column("Player", no_wrap=True), "What it is", box=None, pad_edge=False)
    for name in preset_names():
        table.add_row(name, load_agent(name).description)
    table.add_row()
    for name, bot in NAMED_BOTS.items():
        needs = f"; needs --microrts, with {bot.needs}" if bot.needs else ""
        table.add_row(f"java:{name}", bot.description + needs)
    table.add_row()
    for form, description in _FORMS.items():
        table.add_row(form, description)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    console.print("\nAfter a player, @30ms or @500it sets its budget, and @KEY=VALUE a setting.")
