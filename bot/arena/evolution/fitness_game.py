"""What one game costs a candidate: by its result, or by one task of the hybrid agent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import structlog

from bot.agents import PresetFactory
from bot.arena import match
from bot.arena.job import GameJob, GameStats, SeatCounts
from bot.arena.runner import retire_worker
from bot.arena.seating import play_seated, seated
from bot.htn.agent import HtnAgent
from bot.htn.guided import GuidedHtnAgent
from bot.replay.format import Engine
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import SetupError, UserError
from engine.orders import Order
from engine.outcome import DRAW, Reason, Result
from engine.state import State
from protocol.referee import Seat

MAX_RETRIES = 3
"""A game in which the task never starts is played again, with the seeds that follow its own."""

_TRUSTED = ("script", "search", "htn")
"""These need no pre-game time, give only legal orders, and do nothing while no unit is idle."""
_FORFEITS = (Reason.CRASH, Reason.HANG, Reason.LATE)

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class FitnessGame:
    job: GameJob
    seat: int
    """The candidate's."""
    task: str | None = None


class GameCost(NamedTuple):
    cost: float
    retries: int | None = 0
    """How many it took for the task to start; `None` if it never did."""
    digest: str = ""


def play_fitness_game(game: FitnessGame) -> GameCost:
    """Without a task, a win costs 0, a draw a half and a loss 1."""
    job = game.job
    if game.task is None:
        result, digest = _play_whole(game)
        cost = 0.5 if result.winner == DRAW else float(result.winner != game.seat)
        return GameCost(cost, digest=digest)
    for retry in range(MAX_RETRIES + 1):
        cost_of_task = _play_task(replace(game, job=replace(job, seed=job.seed + retry)))
        if cost_of_task is not None:
            return GameCost(cost_of_task, retry)
    return GameCost(2 * job.frame_limit, retries=None)


def task_cost(frames: int, frame_limit: int, *, is_done: bool) -> int:
    """The paper's T + F: a quick success is best, and a slow failure beats a quick one."""
    return frames if is_done else 2 * frame_limit - frames


def _play_whole(game: FitnessGame) -> tuple[Result, str]:
    if not _is_trusted(game.job):
        record = match.play(game.job)
        _check_forfeit(game, record.result, record.seats)
        return record.result, record.digest
    with seated(game.job) as seats:
        result, stats = _referee(game.job, seats)
    _check_forfeit(game, result, stats.seats)
    return result, stats.digest


def _play_task(game: FitnessGame) -> int | None:
    """Always on our own engine, where a game can stop when the task ends."""
    with seated(game.job) as seats:
        agent = seats[game.seat].agent
        assert isinstance(agent, HtnAgent | GuidedHtnAgent)
        timer = _TaskTimer(agent, game.task)
        seats[game.seat] = replace(seats[game.seat], agent=timer)
        result, stats = _referee(game.job, seats)
    is_done = timer.is_done
    if is_done is None:
        _check_forfeit(game, result, stats.seats)
        is_done = result.winner == game.seat
    if timer.started is None:
        return None
    return task_cost(result.frames - timer.started, game.job.frame_limit, is_done=is_done)


def _referee(job: GameJob, seats: Sequence[Seat]) -> tuple[Result, GameStats]:
    stats, seats = GameStats(), [replace(each, is_trusted=_is_trusted(job)) for each in seats]
    return play_seated(job, seats, stats=stats), stats


def _is_trusted(job: GameJob) -> bool:
    sources = [player.source for player in job.players]
    is_plain = job.engine == Engine.PYTHON and not (job.terms.fog or job.terms.strict_time)
    return is_plain and all(isinstance(s, PresetFactory) and s.kind in _TRUSTED for s in sources)


def _check_forfeit(game: FitnessGame, result: Result, counts: Sequence[SeatCounts]) -> None:
    """A forfeit loses the game, as in a match, unless the game says nothing of the candidate."""
    if result.reason not in _FORFEITS:
        return
    if result.reason != Reason.CRASH:
        retire_worker()  # A thread may still be thinking, and would slow every later game.
    loser = 1 - result.winner
    name, board = game.job.players[loser].name, game.job.map.name
    cause = f"{result.reason} at frame {result.frames} on {board}: {result.detail}"
    if loser != game.seat and not counts[loser].decisions:
        raise SetupError(f"the opponent {name} never played ({cause})")
    if loser == game.seat and result.reason != Reason.LATE:
        raise UserError(f"the agent {name} failed ({cause})")
    log.warning("a game was forfeited", by=name, cause=cause)


class _TaskEndedError(UserError):
    """Ends a game early: the referee stops at any `UserError`, and logs nothing."""


class _TaskTimer(Agent):
    """Times the first run of one task."""

    def __init__(self, agent: HtnAgent | GuidedHtnAgent, task: str | None) -> None:
        self._agent, self._task = agent, task
        self.started: int | None = None
        self.is_done: bool | None = None
        """Whether the task succeeded, once it has ended."""

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._agent.prepare(state, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        orders, switch = self._agent.act(state, player, deadline), self._agent.switch
        if switch is None:
            return orders
        if self.started is None:
            self.started = state.time if switch.task.name == self._task else None
        elif switch.follows_success or switch.task.name != self._task:
            self.is_done = switch.follows_success
            raise _TaskEndedError
        return orders

    def close(self) -> None:
        self._agent.close()
