"""`microrts-bot agents`: list everything that can play."""

from bot.replay.output import show, text_table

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

    rows: list[tuple[str, ...]] = [(name, load_agent(name).description) for name in preset_names()]
    rows.append(())
    for name, bot in NAMED_BOTS.items():
        needs = f"; needs --microrts, with {bot.needs}" if bot.needs else ""
        rows.append((f"java:{name}", bot.description + needs))
    table = text_table(("Player", "What it is"), [*rows, (), *_FORMS.items()])
    table.columns[0].no_wrap = True
    show([table, "\nAfter a player, @30ms or @500it sets its budget, and @KEY=VALUE a setting."])
