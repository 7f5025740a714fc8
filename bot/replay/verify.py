"""Checks a recorded game against our rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from bot.replay.format import Engine
from bot.replay.model import Replay
from bot.replay.reader import is_trace, read_recording
from bot.replay.resimulator import Resimulator
from bot.replay.traces import replay_of
from engine.errors import InputError
from engine.orders import Action
from engine.outcome import Reason
from engine.state import State
from engine.table import Table
from protocol.tracefile import Entry, read_trace


class Status(StrEnum):
    EXACT = "exact"
    DIFFERS = "differs"
    STORED = "stored"
    """The orders cannot give all the states again, so the stored states are the truth."""
    UNREADABLE = "unreadable"


@dataclass(frozen=True, kw_only=True)
class Verification:
    file: str
    status: Status
    detail: str
    frame: int | None = None
    """The first that differs."""
    notes: tuple[str, ...] = ()

    @property
    def is_exact(self) -> bool:
        return self.status == Status.EXACT


Finding = tuple[Status, str, int | None]


def verify(path: Path, table: Table | None = None) -> Verification:
    """Play the orders again and compare every stored state. Raises `InputError` if unreadable."""
    entries: Iterable[Entry]
    if from_trace := is_trace(path):
        trace = read_trace(path, table)
        replay, entries = replay_of(trace, path), trace.entries
    else:
        replay = read_recording(path)
        entries = (
            Entry(state, tuple(order for seat in sorted(turns) for order in turns[seat].orders))
            for state, turns in replay.frames()
        )
    if obstacle := _obstacle(replay):
        count = sum(1 for _ in entries)
        finding: Finding = Status.STORED, f"{count} stored states read; {obstacle}", None
    else:
        finding = _resimulate(replay, entries, with_underway=not from_trace)
    status, detail, frame = finding
    return Verification(
        file=str(path), status=status, detail=detail, frame=frame, notes=replay.notes
    )


def verify_all(paths: Iterable[Path], table: Table | None = None) -> Iterator[Verification]:
    for path in paths:
        try:
            yield verify(path, table)
        except InputError as error:
            yield Verification(file=str(path), status=Status.UNREADABLE, detail=str(error))


def count_by_status(verifications: Sequence[Verification]) -> dict[str, int]:
    return {status: sum(each.status == status for each in verifications) for status in Status}


def report_lines(verifications: Sequence[Verification]) -> Iterator[str]:
    for each in verifications:
        is_named = each.status == Status.UNREADABLE
        yield f"{each.status:<10} " + (each.detail if is_named else f"{each.file}: {each.detail}")
        yield from (f"{'':<10} note: {note}" for note in each.notes)
    if len(verifications) > 1:
        counts = (
            f"{count} {status}" for status, count in count_by_status(verifications).items() if count
        )
        yield f"{len(verifications)} files: {', '.join(counts)}"


def _obstacle(replay: Replay) -> str | None:
    if replay.is_one_sided:
        hidden = "orders and what the fog hid" if replay.is_fogged else "orders"
        return f"a client's recording lacks the opponent's {hidden}, so it cannot be re-simulated"
    if not replay.start.table.is_deterministic:
        return "a game with random damage or random clashes cannot be re-simulated"
    return None


def _resimulate(replay: Replay, entries: Iterable[Entry], *, with_underway: bool) -> Finding:
    simulator = Resimulator(replay.start)
    finding: Finding = Status.EXACT, f"{replay.last_frame} frames", None
    for entry, (following, _) in pairwise(entries):
        simulator.issue(entry.orders)
        difference = simulator.follow(following, with_underway=with_underway)
        if difference is None:
            continue
        is_java = replay.header.engine == Engine.JAVA
        rule = is_java and _rule_of_pypi_jar(simulator, entry.state, following)
        if not rule:
            return Status.DIFFERS, f"frame {following.time}: {difference}", following.time
        if finding[0] == Status.EXACT:
            detail = f"frame {following.time} follows the PyPI jar's rules, by which {rule}"
            finding = Status.STORED, detail, following.time
        simulator.adopt(following if with_underway else simulator.with_orders(following))
    return _result_difference(replay, simulator) or finding


def _rule_of_pypi_jar(simulator: Resimulator, before: State, stored: State) -> str | None:
    """Which of that jar's two departures from the rules explains a difference, if either does."""
    simulated = simulator.game.state()
    occupied = {(u.x, u.y) for u in simulated.units if not simulated.table[u.type].is_resource}
    for unit, order in simulator.pending():
        is_overdrawn = stored.stocks[unit.player] < min(0, before.stocks[unit.player])
        if order.action == Action.PRODUCE and is_overdrawn:
            return "production that cannot be paid for completes"
        if order.action == Action.HARVEST and order.target(unit.x, unit.y) in occupied:
            return "a harvest takes from a unit that stands where the pile was"
    return None


def _result_difference(replay: Replay, simulator: Resimulator) -> Finding | None:
    result, game = replay.result, simulator.game
    if result is None or result.reason not in (Reason.ELIMINATION, Reason.FRAME_LIMIT):
        return None
    claimed = result.winner, result.frames, result.reason == Reason.ELIMINATION
    if claimed == (game.winner, game.time, game.is_over):
        return None
    detail = f'frame {game.time}: the last state does not bear out "{replay.outcome()}"'
    return Status.DIFFERS, detail, game.time
