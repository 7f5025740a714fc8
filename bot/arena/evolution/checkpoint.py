"""The checkpoint: a run's settings, then a line for each game that it has played.

A run follows from its settings and its games' costs. To resume, it starts again, and reads each
cost that it already has.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from pydantic import TypeAdapter

from bot.arena.evolution.fitness_game import GameCost
from bot.arena.resume import code_fingerprint, differences, warn_of_other_code
from bot.files import JsonLog, open_log
from engine.errors import InputError

NAME = "checkpoint.jsonl"
FORMAT_VERSION = 1

_ENTRY = TypeAdapter(tuple[str, float, int | None, str])


class _Header(NamedTuple):
    code: str
    settings: Mapping[str, Any]


class Checkpoint:
    def __init__(self, log: JsonLog, costs: dict[str, GameCost], header: _Header) -> None:
        self._log = log
        self.costs = costs
        self.code = header.code
        """The fingerprint of the code that played them."""
        self.agent = header.settings["agent"]
        """The settings of the agent that the run began with, as that code had them."""

    def add(self, key: str, cost: GameCost) -> None:
        self.costs[key] = cost
        self._log.append([key, *cost])


@contextmanager
def open_checkpoint(folder: Path, settings: Mapping[str, Any]) -> Iterator[Checkpoint]:
    """A new one in an empty folder, or that of a run with the same settings."""
    path = folder / NAME
    if not path.exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds other files and no {NAME}; give a new or empty folder")
    with open_log(path) as log:
        wanted = _Header(code_fingerprint(), settings)
        header = _read_header(path, log.header) if log.header else wanted
        costs = dict(_entry(path, number, line) for number, line in log.entries.items())
        if costs:
            _refuse_other_settings(folder, header, wanted)
        else:  # No game binds the folder to its settings yet.
            header = wanted
            log.restart({"version": FORMAT_VERSION, **header._asdict()})
        yield Checkpoint(log, costs, header)


def _read_header(path: Path, line: bytes) -> _Header:
    try:
        header = orjson.loads(line)
        version = header["version"]
        stored = dict(header["settings"]) if version == FORMAT_VERSION else None
        if stored is not None and "kind" not in stored["agent"]:
            raise KeyError("kind")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a checkpoint of `evolve`") from error
    if stored is None:
        raise InputError(
            f"{path}: checkpoint format {version!r} is unknown to this release, which reads "
            f"{FORMAT_VERSION}; upgrade microrts-bot"
        )
    return _Header(str(header.get("code")), stored)


def _refuse_other_settings(folder: Path, stored: _Header, wanted: _Header) -> None:
    before, now = dict(stored.settings), dict(wanted.settings)
    is_same_code = stored.code == wanted.code
    if not is_same_code:  # It adds no games, and a game's key holds its opponent's name.
        kept = (before.keys() & now.keys()) - {"opponents", "microrts"}
        before, now = (
            {key: each[key] for key in kept} | {"agent": each["agent"]["kind"]}
            for each in (before, now)
        )
    if found := differences(before, now):
        raise InputError(
            f"{folder} holds a run with other settings: {found}. "
            "Repeat its command to resume it, or give another folder"
        )
    if not is_same_code:
        warn_of_other_code(folder)


def _entry(path: Path, number: int, line: bytes) -> tuple[str, GameCost]:
    try:
        key, cost, retries, digest = _ENTRY.validate_json(line)
    except ValueError as error:
        raise InputError(
            f"{path}, line {number} is damaged; delete it to play its game again"
        ) from error
    return key, GameCost(cost, retries, digest)
