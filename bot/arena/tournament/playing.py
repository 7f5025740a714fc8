"""What a worker does for a tournament. It needs no file of the machine that asks."""

from dataclasses import dataclass
from functools import cache

from bot import logs
from bot.arena.fingerprint import code_fingerprint
from bot.arena.job import GameJob, GameRecord
from bot.arena.match import header_of, play
from bot.arena.runner import retire_worker
from bot.arena.tournament.schedule import Fixture
from bot.replay.recorder import Recording
from bot.replay.writers import MemoryWriter
from engine.errors import UserError
from engine.outcome import Reason


@dataclass(frozen=True, kw_only=True)
class Assignment:
    fixture: Fixture
    job: GameJob
    keep_replay: bool
    code: str


def play_assignment(assignment: Assignment) -> tuple[GameRecord, bytes | None]:
    """The record of the game, and its replay file if one is wanted."""
    _set_up_process()
    if assignment.code != code_fingerprint():
        raise UserError("a worker has other code for the rules or agents than the tournament")
    record, replay = (
        _recorded(assignment.job) if assignment.keep_replay else (play(assignment.job), None)
    )
    if record.result.reason in (Reason.HANG, Reason.LATE):
        retire_worker()  # A thread may still be thinking, and would slow every later game.
    return record, replay


def _recorded(job: GameJob) -> tuple[GameRecord, bytes | None]:
    spool = MemoryWriter()
    return play(job, [Recording(spool, header_of(job))]), spool.content


@cache
def _set_up_process() -> None:
    logs.configure()
