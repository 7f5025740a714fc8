"""One game on the Java engine, which keeps the clocks and judges the orders."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.arena.java_clients import AgentCaller, command_calling
from bot.arena.job import GameJob
from bot.arena.players import Command
from bot.arena.seating import built
from bot.arena.tally import Tally
from bot.java.bots import JavaBot
from bot.java.host import Event, Host, SeatFaultError, leased_host
from bot.java.installation import find_installation
from bot.java.messages import (
    bot_fields,
    order_from,
    seat_fields,
    state_after,
    state_fields,
    table_fields,
)
from engine.agent import Thoughts
from engine.orders import Rejection
from engine.outcome import DRAW, Observer, Reason, Result, Turn
from engine.state import State
from protocol.clock import TOLERANCE_MS
from protocol.observers import Observers
from protocol.referee import forfeit_for


def play_on_java(job: GameJob, tally: Tally, observers: Sequence[Observer]) -> Result:
    follower = _Follower(job, tally, observers)
    try:
        # The callers leave last, so that they hear the result when the host is given back.
        with ExitStack() as callers, leased_host(find_installation(job.terms.microrts)) as host:
            folder = Path(callers.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
            ports = host.ask("listen", states=bool(observers), **_game(job, host, folder))["ports"]
            for seat, (player, port) in enumerate(zip(job.players, ports, strict=True)):
                if isinstance(player.source, Command):
                    callers.enter_context(command_calling(player.source, port, host))
                elif not isinstance(player.source, JavaBot):
                    agent = built(player.source, job.seat_seed(seat), job.terms.patience_s)
                    follower.agents[seat] = callers.enter_context(closing(AgentCaller(agent, port)))
            result = follower.follow(host)
            host.winner = result.winner
            return result
    finally:
        follower.finish()


def _game(job: GameJob, host: Host, folder: Path) -> dict[str, Any]:
    terms = job.terms
    return table_fields(job.map.state.table) | {
        "state": state_fields(job.map.state),
        "seats": [_seat(job, seat, host, folder / str(seat)) for seat in (0, 1)],
        "frame_limit": job.frame_limit,
        "pregame_ms": terms.pregame_ms,
        "tolerance_ms": TOLERANCE_MS,
        "fog": terms.fog,
        "strict_time": terms.strict_time,
        "seed": job.seed % 2**63,
    }


def _seat(job: GameJob, seat: int, host: Host, folder: Path) -> dict[str, Any]:
    player = job.players[seat]
    folder.mkdir()
    fields = seat_fields(player.budget_under(job.terms.budget), job.terms.patience_s, folder)
    if isinstance(player.source, JavaBot):
        return fields | {"bot": bot_fields(player.source, host.installation)}
    return fields | {"encoding": job.terms.encoding}


class _Follower:
    """Passes the JVM's events on. States are sent and built only if there are observers."""

    def __init__(self, job: GameJob, tally: Tally, observers: Sequence[Observer]) -> None:
        self.agents: dict[int, AgentCaller] = {}
        self._tally = tally
        self._audience = Observers(observers)
        self._state = job.map.state
        self._frames = 0
        self._result: Result | None = None
        self._final: State | None = None

    def follow(self, host: Host) -> Result:
        try:
            end = host.ask("play", self._frame)
        except SeatFaultError as fault:
            reason, cause = self._cause_of(fault)
            winner, detail = 1 - fault.seat, f"player {fault.seat}: {cause}"
        else:
            self._final = state_after(self._state, end["state"])
            winner, detail = end["winner"], ""
            reason = Reason.ELIMINATION if end["eliminated"] else Reason.FRAME_LIMIT
        self._result = Result(winner=winner, frames=self._frames, reason=reason, detail=detail)
        return self._result

    def finish(self) -> None:
        result = self._result or Result(winner=DRAW, frames=self._frames, reason=Reason.BROKEN_OFF)
        self._tally.finish(result, self._final)
        self._audience.finish(result, self._final)

    def _cause_of(self, fault: SeatFaultError) -> tuple[Reason, str]:
        """Of an agent of ours that throws, the engine sees only that it hangs up."""
        agent = self.agents.get(fault.seat)
        if agent and fault.reason == Reason.CRASH and (error := agent.error()):
            return forfeit_for(error, fault.seat)
        return fault.reason, str(fault)

    def _frame(self, event: Event) -> None:
        turns = {seat: self._turn(seat, row) for seat, row in enumerate(event["turns"])}
        self._tally.add(self._frames, turns)
        if "state" in event:
            self._state = state_after(self._state, event["state"])
            self._audience.frame(self._state, turns)
        self._frames += 1

    def _turn(self, seat: int, row: list[Any]) -> Turn:
        orders, illegal, milliseconds, late, playouts = row
        turn = Turn(
            orders=tuple(map(order_from, orders)),
            milliseconds=milliseconds,
            late=late,
            illegal=tuple(Rejection(order_from(order), reason) for order, reason in illegal),
            thoughts=Thoughts(iterations=playouts) if playouts else None,
        )
        return self.agents[seat].complete(turn) if seat in self.agents else turn
