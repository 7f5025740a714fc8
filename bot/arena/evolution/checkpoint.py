"""The checkpoint: a run's settings, then a line for each game that it has played.

A run follows from its settings and its games' verdicts. To resume, it starts again, and reads each
verdict that it already has.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from bot.arena.evolution.bouts import Verdict
from bot.arena.fingerprint import code_fingerprint
from engine.errors import InputError, UserError

NAME = "checkpoint.jsonl"
FORMAT_VERSION = 1

_LOCK = ".lock"
_ENTRY = TypeAdapter(tuple[str, float, int | None, str])


class Checkpoint:
    def __init__(self, file: BinaryIO, verdicts: dict[str, Verdict], code: str) -> None:
        self._file = file
        self.verdicts = verdicts
        self.code = code
        """The fingerprint of the code that played them."""

    def add(self, key: str, verdict: Verdict) -> None:
        self.verdicts[key] = verdict
        _append(self._file, [key, *verdict])


@contextmanager
def open_checkpoint(folder: Path, settings: Mapping[str, Any]) -> Iterator[Checkpoint]:
    """A new one in an empty folder, or that of a run with the same settings."""
    path = folder / NAME
    folder.mkdir(parents=True, exist_ok=True)
    if not path.exists() and any(not each.name.startswith(".") for each in folder.iterdir()):
        raise InputError(f"{folder} holds other files and no {NAME}; give a new or empty folder")
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise UserError(f"another run is using {folder}") from error
    with lock, path.open("a+b") as file:
        file.seek(0)
        # A kill may have cut the last line short.
        *lines, torn = file.read().split(b"\n")
        code = _check_header(path, lines[0], settings) if lines else code_fingerprint()
        verdicts = dict(_entry(path, number, line) for number, line in enumerate(lines[1:], 2))
        file.truncate(file.tell() - len(torn))
        if not lines:
            _append(file, {"version": FORMAT_VERSION, "code": code, "settings": settings})
        yield Checkpoint(file, verdicts, code)


def _append(file: BinaryIO, value: object) -> None:
    file.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
    file.flush()


def _check_header(path: Path, line: bytes, settings: Mapping[str, Any]) -> str:
    """Return the fingerprint of its code."""
    try:
        header = orjson.loads(line.decode("utf-8-sig"))
        version = header["version"]
        stored = dict(header["settings"]) if version == FORMAT_VERSION else None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a checkpoint of `evolve`") from error
    if stored is None:
        raise InputError(
            f"{path}: checkpoint format {version!r} is unknown to this release, which reads "
            f"{FORMAT_VERSION}; upgrade microrts-bot"
        )
    wanted = orjson.loads(orjson.dumps(settings))
    if changed := [key for key in wanted if wanted[key] != stored.get(key)]:
        raise InputError(
            f"{path.parent} holds a run that differs in {', '.join(changed)}; "
            "repeat its command to resume it, or give another folder"
        )
    return str(header.get("code"))


def _entry(path: Path, number: int, line: bytes) -> tuple[str, Verdict]:
    try:
        key, cost, replays, digest = _ENTRY.validate_json(line)
    except ValueError as error:
        raise InputError(
            f"{path}, line {number} is damaged; delete it to play its game again"
        ) from error
    return key, Verdict(cost, replays, digest)
