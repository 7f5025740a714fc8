"""Playing one game, on either engine."""

import hashlib
import time
from collections.abc import Sequence

from bot.agents import AgentFactory, play_compiled
from bot.arena.java_match import play_on_java
from bot.arena.job import DIGEST_LENGTH, GameJob, GameRecord, GameStats
from bot.arena.seating import play_seated, seated
from bot.java.bots import JavaBot
from bot.java.entries import compile_if_entry
from bot.java.host import leased_host
from bot.java.installation import find_installation
from bot.java.launcher import java_tool
from bot.java.messages import bot_fields
from bot.replay.format import Engine
from engine import game
from engine.outcome import Observer, Result

_MOST_UNHURRIED_UNITS, _MOST_UNHURRIED_CELLS = 256, 128 * 128
"""Beyond these, a deadline can cut a script's turn short, which one kernel would not show."""


def prepare(job: GameJob) -> None:
    """Fetch, compile and check what the job needs, so that a mistake shows before any game."""
    if job.engine == Engine.JAVA or job.has_java_bot:
        java_tool("javac")
        installation = find_installation(job.terms.microrts)
        with leased_host(installation) as host:
            for player in job.players:
                if isinstance(player.source, JavaBot):
                    host.ask("check", bot=bot_fields(player.source, installation))
                    compile_if_entry(player.source, installation)
    warm_up(job)


def play(job: GameJob, observers: Sequence[Observer] = ()) -> GameRecord:
    """A player's crash or hang is in the record. Only a fault in the set-up is raised."""
    start = time.perf_counter()
    stats = GameStats()
    # Cheap enough to run even if the game must then be played again, frame by frame, to be seen.
    result = in_one_kernel = _play_in_one_kernel(job)
    if result is None or observers:
        warm_up(job)
        start = time.perf_counter()
        if job.engine == Engine.JAVA:
            result = play_on_java(job, stats, observers)
        else:
            with seated(job) as seats:
                result = play_seated(job, seats, observers, stats)
    return GameRecord(
        result=result,
        engine=job.engine,
        seats=stats.seats,
        digest=_digest_of_scripts(job, result) if in_one_kernel else stats.digest,
        seconds=time.perf_counter() - start,
    )


def _factories(job: GameJob) -> list[AgentFactory]:
    return [player.source for player in job.players if isinstance(player.source, AgentFactory)]


def warm_up(job: GameJob) -> None:
    factories = _factories(job)
    if factories or job.engine == Engine.PYTHON:
        game.warm_up()
    for factory in factories:
        factory.warm_up()


def _play_in_one_kernel(job: GameJob) -> Result | None:
    factories = _factories(job)
    if len(factories) < 2 or job.engine == Engine.JAVA or job.terms.fog:
        return None
    state = job.map.state
    is_huge = len(state.units) > _MOST_UNHURRIED_UNITS or len(state.terrain) > _MOST_UNHURRIED_CELLS
    if is_huge and any(each.budget_under(job.terms.budget).milliseconds for each in job.players):
        return None
    return play_compiled(factories, job.map.state, job.frame_limit, job.seed)


def _digest_of_scripts(job: GameJob, result: Result) -> str:
    """A kernel reports no orders, but a game of scripts follows from them and from the seed."""
    seed = None if job.map.state.table.is_deterministic else job.seed
    causes = [factory.settings for factory in _factories(job)], job.map.name, seed
    return hashlib.sha256(repr((causes, result)).encode()).hexdigest()[:DIGEST_LENGTH]
