"""Whether stored games were played by the code, the players and the terms that are asked for."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import orjson
import structlog

from bot.arena.job import Terms
from bot.arena.players import Command, Player
from bot.files import user_path
from bot.java.bots import JavaBot
from bot.java.installation import find_installation
from bot.java.jars import file_hashes, with_libraries
from bot.replay.format import Engine
from bot.user_agents import neighbours
from bot.user_agents.namespace import MAIN
from bot.user_agents.neighbours import Source

_CODE_SUFFIXES = {".py", ".pyz", ".jar", ".class", ".sh", ".js", ".mjs", ".rb", ".dll", ".exe"}
_SEPARATORS = re.compile(rf"[\s=;&|'\"{os.pathsep}]+")
_MOST_NAMED = 5
_ROOT = Path(__file__).resolve().parents[2]
_NOT_PLAYING = ("bot/arena/", "bot/bench/", "bot/cli/", "bot/entry/", "bot/replay/")

log = structlog.get_logger()


@cache
def code_fingerprint() -> str:
    """Changes with the source of the rules or the agents, but not with that of the tools."""
    digest = hashlib.sha256()
    for path in sorted([*_ROOT.glob("engine/**/*.py"), *_ROOT.glob("bot/**/*.py")]):
        if not path.relative_to(_ROOT).as_posix().startswith(_NOT_PLAYING):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def identity(player: Player) -> dict[str, object]:
    """All that a player is made of, as JSON data."""
    if isinstance(player.source, Command):
        return player.settings | {"files": _files_of(player.source)}
    return player.settings


def own_build(players: Iterable[Player], terms: Terms) -> dict[str, str]:
    """The files of `--microrts`, if they take part. The download is pinned, and so needs none."""
    # The folder may exist only on a cluster's workers.
    is_here = terms.microrts is not None and user_path(terms.microrts).is_dir()
    uses_java = terms.engine == Engine.JAVA or any(isinstance(p.source, JavaBot) for p in players)
    return find_installation(terms.microrts).settings if is_here and uses_java else {}


def differences(stored: Any, wanted: Any) -> str:
    """The first few in words, or nothing."""
    before, now = (orjson.loads(orjson.dumps(each)) for each in (stored, wanted))
    return "; ".join(list(_differences(before, now, ()))[:_MOST_NAMED])


def warn_of_other_code(folder: Path) -> None:
    """Other code describes players otherwise, so only their names can be compared."""
    log.warning(
        "these games were played by other code: reporting on the players as they were then",
        folder=str(folder),
    )


def _files_of(command: Command) -> dict[str, str]:
    """The program, and the code that its arguments name. Other files may be the bot's output."""
    words = [part for word in command.words[1:] for part in (word, *_SEPARATORS.split(word))]
    # Path.is_file raises for a word that is too long to be a name.
    named = [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113
    files = [Path(shutil.which(command.words[0]) or command.words[0])]
    files += (file for file in named if file.suffix in _CODE_SUFFIXES or shutil.which(file))
    files += _named_by_options(" ".join(command.words).split())
    for file in list(files):
        if file.suffix == ".jar":
            files += with_libraries([file])
        elif file.suffix == ".py":
            sources = neighbours.gather({MAIN: Source.read(file)}, [str(file.resolve().parent)])
            files += (source.path for source in sources.values())
    readable = (file.absolute() for file in files if file.is_file() and os.access(file, os.R_OK))
    return file_hashes(readable, Path.cwd())


def _named_by_options(words: Iterable[str]) -> Iterator[Path]:
    """The code behind Python's `-m` in the working folder, and on Java's class path."""
    for option, value in pairwise(words):
        if option == "-m":
            importer = Source(Path("command.py").resolve(), f"import {value}".encode())
            sources = neighbours.gather({MAIN: importer}, [str(Path.cwd())])
            yield from (source.path for name, source in sources.items() if name != MAIN)
        elif option in ("-cp", "-classpath", "--class-path"):
            for entry in map(Path, value.split(os.pathsep)):
                is_wildcard = entry.name == "*"
                yield from entry.parent.glob("*.jar") if is_wildcard else entry.rglob("*.class")


def _differences(before: Any, now: Any, place: tuple[str, ...]) -> Iterator[str]:
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        before, now = ({str(n): item for n, item in enumerate(each, 1)} for each in (before, now))
    if not (isinstance(before, dict) and isinstance(now, dict)):
        if before != now:
            yield f"{' > '.join(place)} was {_brief(before)} and is now {_brief(now)}"
        return
    for key in before | now:
        if key in before and key in now:
            yield from _differences(before[key], now[key], (*place, key))
        else:
            yield f"{' > '.join((*place, key))} is {'new' if key in now else 'missing'}"


def _brief(value: Any, length: int = 40) -> str:
    text = orjson.dumps(value).decode()
    return text if len(text) <= length else text[:length] + "..."
