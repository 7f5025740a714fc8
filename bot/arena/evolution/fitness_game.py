"""What one game costs a candidate: by its result, or by how one task of the hybrid agent fares."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import structlog

from bot.arena import match
from bot.arena.evolution.sprint import can_sprint, sprint
from bot.arena.job import GameJob, SeatCounts
from bot.arena.runner import retire_worker
from bot.arena.seating import play_seated, seated
from bot.arena.tally import Tally
from bot.htn.agent import HtnAgent
from bot.htn.guided import GuidedHtnAgent
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import SetupError, UserError
from engine.orders import Order
from engine.outcome import DRAW, Reason, Result
from engine.state import State
from protocol.referee import Seat

MAX_REPLAYS = 3
"""A game in which the task never starts is played again, with the seeds that follow its own."""

_FORFEITS = (Reason.CRASH, Reason.HANG, Reason.LATE)

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class FitnessGame:
    job: GameJob
    seat: int
    """The candidate's."""
    task: str | None = None


class Verdict(NamedTuple):
    cost: float
    replays: int | None = 0
    """How many it took for the task to start; `None` if it never did."""
    digest: str = ""


def play_bout(bout: FitnessGame) -> Verdict:
    """Without a task, a win costs 0, a draw a half and a loss 1."""
    if bout.task is None:
        result, digest = _play_whole(bout)
        cost = 0.5 if result.winner == DRAW else float(result.winner != bout.seat)
        return Verdict(cost, digest=digest)
    for replay in range(MAX_REPLAYS + 1):
        cost_of_task = _try_task(replace(bout.job, seed=bout.job.seed + replay), bout)
        if cost_of_task is not None:
            return Verdict(cost_of_task, replay)
    return Verdict(2 * bout.job.frame_limit, replays=None)


def task_cost(frames: int, frame_limit: int, *, is_done: bool) -> int:
    """The paper's T + F: a quick success is best, and a slow failure beats a quick one."""
    return frames if is_done else 2 * frame_limit - frames


def _play_whole(bout: FitnessGame) -> tuple[Result, str]:
    job = bout.job
    if not can_sprint(job):
        record = match.play(job)
        _check_forfeit(bout, record.result, record.seats)
        return record.result, record.digest
    with ExitStack() as resources:
        return sprint(job, _seats(job, resources))


def _try_task(job: GameJob, bout: FitnessGame) -> int | None:
    """Always on our own engine, where a game can stop when the task ends."""
    with ExitStack() as resources, suppress(_TaskEndedError):
        seats = _seats(job, resources)
        agent = seats[bout.seat].agent
        assert isinstance(agent, HtnAgent | GuidedHtnAgent)
        trial = _Trial(agent, bout.task)
        seats[bout.seat] = replace(seats[bout.seat], agent=trial)
        tally = Tally()
        result = _play_seats(job, seats, tally)
        if trial.ended is None:
            _check_forfeit(bout, result, tally.seats)
            trial.ended, trial.is_done = result.frames, result.winner == bout.seat
    if trial.started is None or trial.ended is None:
        return None
    return task_cost(trial.ended - trial.started, job.frame_limit, is_done=trial.is_done)


def _check_forfeit(bout: FitnessGame, result: Result, counts: Sequence[SeatCounts]) -> None:
    """A forfeit loses the game, as in a match, unless the game says nothing of the candidate."""
    if result.reason not in _FORFEITS:
        return
    if result.reason != Reason.CRASH:
        retire_worker()  # A thread may still be thinking, and would slow every later game.
    loser = 1 - result.winner
    name, board = bout.job.players[loser].name, bout.job.map.name
    cause = f"{result.reason} at frame {result.frames} on {board}: {result.detail}"
    if loser != bout.seat and not counts[loser].decisions:
        raise SetupError(f"the opponent {name} never played ({cause})")
    if loser == bout.seat and result.reason != Reason.LATE:
        raise UserError(f"the agent {name} failed ({cause})")
    log.warning("a game was forfeited", by=name, cause=cause)


def _play_seats(job: GameJob, seats: Sequence[Seat], tally: Tally) -> Result:
    if can_sprint(job):
        return sprint(job, seats)[0]
    return play_seated(seats, job.map, job.terms, job.seed, (), tally)


def _seats(job: GameJob, resources: ExitStack) -> list[Seat]:
    return [
        resources.enter_context(seated(player, job.terms, job.seat_seed(number)))
        for number, player in enumerate(job.players)
    ]


class _TaskEndedError(UserError):
    """Breaks off the game. The referee takes it for a forfeit, and logs nothing."""


class _Trial(Agent):
    """Times the first run of one task."""

    def __init__(self, agent: HtnAgent | GuidedHtnAgent, task: str | None) -> None:
        self._agent, self._task = agent, task
        self.started: int | None = None
        self.ended: int | None = None
        self.is_done = False

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._agent.prepare(state, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        orders, switch = self._agent.act(state, player, deadline), self._agent.follower.switch
        if switch is None:
            return orders
        if self.started is None:
            self.started = state.time if switch.task.name == self._task else None
        elif switch.follows_success or switch.task.name != self._task:
            self.ended, self.is_done = state.time, switch.follows_success
            raise _TaskEndedError("the task has ended")
        return orders

    def close(self) -> None:
        self._agent.close()
