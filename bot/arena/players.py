"""From a PLAYER on the command line to something that can be sent to any worker."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.agents import AgentFactory, load_agent
from bot.arena.revisions.player import load_revision
from bot.bot_logs import bot_output_pipe
from bot.java.bots import JavaBot, resolve_bot
from bot.processes import Child
from bot.replay.format import Participant
from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import InputError, SetupError
from engine.limits import MAX_NUMBER
from protocol.sockets import Address

PORT_FIELD = "{port}"

_LIMIT = re.compile(r"(-?[\d.]+)\s*(ms|it)")
_OVERRIDE = re.compile(r"[\w.-]+=.*")
_GRACE_S = 2.0
# A shell also runs a script that has no `#!` line. The bot replaces it, so its exit is what we see.
_LAUNCHER = [] if sys.platform == "win32" else ["sh", "-c", 'exec "$@"', "sh"]


@dataclass(frozen=True)
class Command:
    """A socket bot, started for each game, that connects to the port in its arguments."""

    words: tuple[str, ...]

    @property
    def settings(self) -> dict[str, object]:
        return {"command": list(self.words)}

    def arguments(self, port: int) -> list[str]:
        return [word.replace(PORT_FIELD, str(port)) for word in self.words]

    @contextmanager
    def started(self, port: int) -> Iterator[Child]:
        """Start the bot. Neither it nor its children outlive the block, or this process."""
        name, *words = self.arguments(port)
        program = shutil.which(name)  # Windows would find only an .exe by itself.
        if program is None:
            raise SetupError(f"the machine that plays the game has no program {name}")
        with (
            bot_output_pipe("cmd") as log,
            Child([*_LAUNCHER, program, *words], stdout=log, stderr=log, grace=_GRACE_S) as process,
        ):
            yield process


@dataclass(frozen=True)
class Listener:
    """A socket bot that somebody else starts, and that each game connects to."""

    address: Address

    @property
    def settings(self) -> dict[str, object]:
        return {"address": str(self.address)}


class Connection:
    """A socket bot that connects to our server. Whoever plays the game supplies its socket."""

    @property
    def settings(self) -> dict[str, object]:
        return {}


@dataclass(frozen=True, kw_only=True)
class Player:
    name: str
    source: AgentFactory | JavaBot | Command | Listener | Connection
    budget: Budget | None = None
    """Its own, which beats the game's."""

    @property
    def settings(self) -> dict[str, object]:
        """What makes two players the same, as JSON data."""
        return {"source": self.source.settings, "budget": self.budget and asdict(self.budget)}

    def budget_under(self, common: Budget) -> Budget:
        """Java bots are the baseline, so the common budget does not touch them."""
        return self.budget or (DEFAULT_BUDGET if isinstance(self.source, JavaBot) else common)

    def participant(self, common: Budget) -> Participant:
        """As a replay names it."""
        budget = self.budget_under(common)
        return Participant(name=self.name, settings=self.source.settings, budget=budget)


def resolve_player(
    spec: str, microrts: Path | None = None, overrides: Sequence[str] = ()
) -> Player:
    """An agent, `git:`, `java:`, `cmd:` or `tcp:`, then any of `@30ms`, `@500it`, `@KEY=VALUE`."""
    base, suffixes = _split_suffixes(spec.strip())
    overrides = [*overrides, *(each for each in suffixes if not _LIMIT.fullmatch(each))]
    kind, _, rest = base.partition(":")
    budget = _own_budget(spec, suffixes)
    source: AgentFactory | JavaBot | Command | Listener
    if kind == "git":
        source = load_revision(rest, overrides)
    elif kind not in ("java", "cmd", "tcp"):
        source = load_agent(base, overrides)
    elif overrides:
        raise InputError(f"{base} has no settings, so {overrides[0]!r} cannot apply to it")
    elif kind == "java":
        source = resolve_bot(rest, microrts)
    else:
        source = _parse_command(rest) if kind == "cmd" else Listener(Address.parse(rest))
    return Player(name=spec.strip(), source=source, budget=budget)


def _split_suffixes(spec: str) -> tuple[str, list[str]]:
    base, *pieces = spec.split("@")
    if base == "git:" and pieces:  # To git, @ is HEAD.
        base += f"@{pieces.pop(0)}"
    suffixes: list[str] = []
    takes_overrides = not base.startswith("cmd:")
    while pieces and (
        _LIMIT.fullmatch(pieces[-1]) or (takes_overrides and _OVERRIDE.fullmatch(pieces[-1]))
    ):
        suffixes.insert(0, pieces.pop())
    if takes_overrides and pieces and re.fullmatch(r"[\d.]*[a-z]{0,2}", pieces[-1]):
        raise InputError(f"in {spec!r}, @{pieces[-1]} is none of @30ms, @500it and @KEY=VALUE")
    return "@".join([base, *pieces]), suffixes


def _own_budget(spec: str, suffixes: list[str]) -> Budget | None:
    limits: dict[str, int] = {}
    for match in filter(None, map(_LIMIT.fullmatch, suffixes)):
        amount, unit = match.groups()
        if not (amount.isdecimal() and len(amount) <= 10 and 1 <= int(amount) <= MAX_NUMBER):
            raise InputError(f"in {spec!r}, @{match[0]} must be a whole number, 1 to {MAX_NUMBER}")
        if unit in limits:
            raise InputError(f"{spec!r} has two limits in {unit}")
        limits[unit] = int(amount)
    return Budget(milliseconds=limits.get("ms"), iterations=limits.get("it")) if limits else None


def _split_words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # Backslashes separate folders there.
    return list(lexer)


def _parse_command(text: str) -> Command:
    try:
        words = _split_words(text)
    except ValueError as error:
        raise InputError(f"cannot read cmd:{text}: {error}") from error
    if not any(PORT_FIELD in word for word in words):
        raise InputError(f"cmd:{text} lacks {PORT_FIELD}, which tells the bot where to connect")
    # No shell runs the command, so nothing else would expand a home folder.
    words = [str(Path.home()) + word[1:] if word.startswith("~/") else word for word in words]
    if shutil.which(words[0]) is None:
        raise InputError(f"cmd:{text}: there is no program {words[0]!r}")
    return Command(tuple(words))
