"""The bot under a soak: `play --listen` in a process of its own, and what its log tells."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
import psutil

from bot.processes import Child
from engine.errors import UserError
from protocol.sockets import LOOPBACK, Address

_POLL_SECONDS = 0.1
_EXIT_SECONDS = 20


@dataclass
class LoggedGame:
    """What only the bot knows of one game."""

    withheld: int = 0
    fallbacks: list[int] = field(default_factory=list)
    """The frames on which the script answered."""
    search_ms: float = 0.0
    """Spent in the agent, on frames when it searched."""


class BotProcess:
    def __init__(self, process: Child, log: Path) -> None:
        self._process = process
        self._log = log
        self.address = self._await_address()

    def megabytes(self) -> float:
        """Resident memory."""
        return psutil.Process(self._process.pid).memory_info().rss / 2**20

    def stop(self) -> list[LoggedGame]:
        """End the bot, and give what it logged of each connection."""
        self._process.stop()
        games: dict[int, LoggedGame] = defaultdict(LoggedGame)
        for event in self._events():
            if "connection" in event:
                game = games[event["connection"]]
                game.withheld += event["event"] == "order withheld"
                if event["event"] == "frame":
                    game.fallbacks += [event["frame"]] if event["fault"] else []
                    game.search_ms += event["agent_ms"] if event["iterations"] else 0.0
        return [games[number] for number in sorted(games)]

    def _await_address(self) -> Address:
        while self._process.poll() is None:
            for event in self._events():
                if event["event"] == "listening":
                    return Address.parse(event["address"])
            time.sleep(_POLL_SECONDS)
        raise UserError(f"the bot did not start: {self._log.read_text(errors='replace')}")

    def _events(self) -> Iterator[dict[str, Any]]:
        """A user's agent may print lines of its own among them."""
        with self._log.open("rb") as lines:
            for line in lines:
                with suppress(orjson.JSONDecodeError):
                    if isinstance(event := orjson.loads(line), dict) and "event" in event:
                        yield event


@contextmanager
def started_bot(agent: str, overrides: Sequence[str], seed: int) -> Iterator[BotProcess]:
    """It records replays and logs every frame, in a folder that ends with the block."""
    with tempfile.TemporaryDirectory(prefix="microrts-bot-") as folder:
        log = Path(folder, "log")
        command = [
            *(sys.executable, "-P", "-m", "bot", "play", f"--agent={agent}", f"--seed={seed}"),
            *(f"--set={each}" for each in overrides),
            *(f"--listen={LOOPBACK}:0", f"--replays={folder}", "--log-format=json", "--verbose"),
        ]
        with (
            log.open("wb") as errors,
            Child(
                command,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                grace=_EXIT_SECONDS,
                scratch=folder,
            ) as process,
        ):
            yield BotProcess(process, log)
