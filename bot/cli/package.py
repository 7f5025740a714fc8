"""`microrts-bot package` writes a competition entry; the other two commands run one."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.cli import options
from bot.entry.offline import COMPETITION_PYTHON, Platform, Target
from bot.files import user_path
from engine.compiler.cache import cache_folder
from engine.errors import InputError

_Jar = Annotated[
    Path, Argument(metavar="JAR", exists=True, dir_okay=False, help="A jar that `package` wrote.")
]


def package(
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="A new or empty folder.")],
    agent: Annotated[
        str, Option("--agent", metavar="AGENT", help="A preset, a TOML file or py:FILE:CLASS.")
    ] = "a3n",
    overrides: options.Overrides = None,
    name: Annotated[
        str, Option("--name", metavar="NAME", help="Of the jar and its class, as results show it.")
    ] = "MicroRtsBot",
    include: Annotated[
        list[Path] | None,
        Option(metavar="PATH", exists=True, help="Data that a py: agent reads; repeatable."),
    ] = None,
    offline: Annotated[
        Platform | None, Option(help="Add the dependencies' wheels for the organiser's platform.")
    ] = None,
    python: Annotated[
        str | None,
        Option(
            metavar="VERSION",
            help="The organiser's Python, for --offline.",
            show_default=COMPETITION_PYTHON,
        ),
    ] = None,
    microrts: options.Microrts = None,
) -> None:
    """Write a competition entry: a jar, the wheel and instructions for the organiser."""
    from bot.entry.bundle import write_entry
    from bot.entry.jar import EntryNames
    from bot.entry.packed_agent import pack

    if python and not offline:
        raise InputError("--python chooses the wheels of --offline; give that too")
    names, out = EntryNames(name), user_path(out)
    target = Target(platform=offline, python=python or COMPETITION_PYTHON) if offline else None
    packed = pack(agent, overrides or (), include or ())
    write_entry(out, names, packed, target, microrts)
    print(*sorted(out.glob("[!.]*")), sep="\n")
    print(f"The bot's class is {names.bot_class}.")
    if packed.is_users_code:
        print(f"The jar holds {', '.join(sorted(packed.files))}.")


def check_entry(jar: _Jar) -> None:
    """Compile an entry's agent and try it, as its organiser does after installing."""
    _pin_cache()
    from bot.entry.service import check

    check(jar)
    print("ready")


def serve_entry(jar: _Jar) -> None:
    """What an entry's jar starts."""
    _pin_cache()
    from bot.entry.service import serve

    serve(jar)


def _pin_cache() -> None:
    """Before any kernel is imported: an entry leaves the folder that a relative path starts in."""
    os.environ["MICRORTS_BOT_CACHE"] = str(cache_folder().absolute())
