"""The figures of one game, and across many games, where and when each agent loses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import dist
from typing import NamedTuple

import numpy as np

from bot.replay.analysis.moments import Fight, Swing, fell_behind, fights, swings
from bot.replay.analysis.timeline import PlayerTimeline, Timeline
from engine.outcome import DRAW, Reason
from engine.state import State, Unit
from engine.table import UnitType

PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "max": 100}


@dataclass(frozen=True, kw_only=True)
class PlayerAnalysis:
    """docs/replay-analysis.md says what each figure counts."""

    name: str
    outcome: str
    build_order: list[dict[str, int | str]]
    plans: list[dict[str, int | str]]
    income: int
    worker_idle: float | None
    building_idle: float | None
    cost_killed: int
    cost_lost: int
    units_lost: dict[str, int]
    lost_to: dict[str, int]
    lost_where: dict[str, int]
    attacks: int
    wasted_attacks: int
    fell_behind: int | None
    decisions: int
    milliseconds: dict[str, float] | None
    late: int
    illegal: int
    faults: int
    illegal_reasons: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class GameAnalysis:
    file: str
    map: str
    frames: int
    winner: int | None
    reason: str
    summary: str
    notes: list[str]
    players: tuple[PlayerAnalysis, PlayerAnalysis]
    fights: list[Fight]
    turning_points: list[Swing]


def analyze(timeline: Timeline) -> GameAnalysis:
    replay, result = timeline.replay, timeline.replay.result
    winner = result.winner if result and result.reason != Reason.BROKEN_OFF else None
    return GameAnalysis(
        file=str(replay.path),
        map=replay.header.map_name or f"{replay.start.width}x{replay.start.height}",
        frames=replay.last_frame,
        winner=winner,
        reason=result.reason if result else "cut off",
        summary=replay.outcome(),
        notes=replay.caveats(),
        players=(_player(timeline, 0, winner), _player(timeline, 1, winner)),
        fights=fights(timeline),
        turning_points=swings(timeline),
    )


def _player(timeline: Timeline, player: int, winner: int | None) -> PlayerAnalysis:
    side, start = timeline.sides[player], timeline.replay.start
    deaths = [hit for hit in timeline.hits if hit.is_fatal]
    losses = [hit for hit in deaths if hit.victim.player == player]
    cost_lost = sum(start.table[hit.victim.type].cost for hit in losses)
    outcomes = {None: "unfinished", DRAW: "draw", player: "win"}
    return PlayerAnalysis(
        name=timeline.replay.names[player],
        outcome=outcomes.get(winner, "loss"),
        build_order=[build._asdict() for build in sorted(side.builds)],
        plans=[annotation._asdict() for annotation in side.plans],
        income=side.income,
        worker_idle=_idle_share(side, start, lambda kind: kind.can_harvest),
        building_idle=_idle_share(side, start, lambda kind: not kind.can_move and kind.produces),
        cost_killed=sum(start.table[hit.victim.type].cost for hit in deaths) - cost_lost,
        cost_lost=cost_lost,
        units_lost=dict(Counter(hit.victim.type for hit in losses).most_common()),
        lost_to=dict(Counter(hit.attacker or "unseen" for hit in losses).most_common()),
        lost_where=dict(Counter(_region(hit.victim, start) for hit in losses).most_common()),
        attacks=side.attacks,
        wasted_attacks=side.wasted_attacks,
        fell_behind=fell_behind(timeline, player),
        decisions=len(side.decisions),
        milliseconds=_percentiles([each.milliseconds for each in side.decisions]),
        late=side.late,
        illegal=side.rejections.total(),
        faults=side.faults,
        illegal_reasons=dict(side.rejections.most_common()),
    )


def _idle_share(
    side: PlayerTimeline, start: State, counts: Callable[[UnitType], object]
) -> float | None:
    names = [kind.name for kind in start.table.types if counts(kind)]
    lived = sum(side.unit_frames[name] for name in names)
    return round(sum(side.idle_frames[name] for name in names) / lived, 3) if lived else None


def _percentiles(times: list[float]) -> dict[str, float] | None:
    if not any(times):
        return None
    values = np.percentile(times, list(PERCENTILES.values()), method="higher")
    return dict(zip(PERCENTILES, values.tolist(), strict=True))


def _region(unit: Unit, start: State) -> str:
    """Which third of the way from its owner's starting units to the enemy's a unit stands in."""
    own, enemy = (
        min((dist((unit.x, unit.y), (each.x, each.y)) for each in units), default=None)
        for units in (start.units_of(unit.player), start.units_of(1 - unit.player))
    )
    if own is None or enemy is None:
        return "unknown"
    return "home" if own * 2 < enemy else "away" if enemy * 2 < own else "middle"


class Appearance(NamedTuple):
    game: GameAnalysis
    seat: int

    @property
    def player(self) -> PlayerAnalysis:
        return self.game.players[self.seat]

    @property
    def opponent(self) -> PlayerAnalysis:
        return self.game.players[1 - self.seat]


@dataclass(frozen=True, kw_only=True)
class LossCount:
    losses: int
    games: int


@dataclass(frozen=True, kw_only=True)
class AgentLosses:
    """The fields from `reasons` on describe the lost games only."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    by_map: dict[str, LossCount]
    by_opponent: dict[str, LossCount]
    by_seat: dict[str, LossCount]
    reasons: dict[str, int]
    fell_behind: list[int] | None
    """The quartiles of the frame from which it trailed for good."""
    ended: list[int] | None
    lost_where: dict[str, int]
    lost_to: dict[str, int]
    lost_files: list[str]


def losses_by_agent(games: Iterable[GameAnalysis]) -> list[AgentLosses]:
    """One entry for each name. Games that did not end are left out."""
    appearances = defaultdict(list)
    for game in games:
        for seat, player in enumerate(game.players if game.winner is not None else ()):
            appearances[player.name].append(Appearance(game, seat))
    return [_losses(name, appearances[name]) for name in sorted(appearances)]


def _losses(name: str, played: Sequence[Appearance]) -> AgentLosses:
    outcomes = Counter(each.player.outcome for each in played)
    lost = [each for each in played if each.player.outcome == "loss"]
    return AgentLosses(
        name=name,
        games=len(played),
        wins=outcomes["win"],
        draws=outcomes["draw"],
        losses=len(lost),
        by_map=_loss_counts(played, lambda each: each.game.map),
        by_opponent=_loss_counts(played, lambda each: each.opponent.name),
        by_seat=_loss_counts(played, lambda each: str(each.seat)),
        reasons=_total({str(each.game.reason): 1} for each in lost),
        fell_behind=_quartiles(each.player.fell_behind for each in lost),
        ended=_quartiles(each.game.frames for each in lost),
        lost_where=_total(each.player.lost_where for each in lost),
        lost_to=_total(each.player.lost_to for each in lost),
        lost_files=[each.game.file for each in lost],
    )


def _loss_counts(
    played: Sequence[Appearance], key: Callable[[Appearance], str]
) -> dict[str, LossCount]:
    """Worst first."""
    games = Counter(map(key, played))
    losses = Counter(key(each) for each in played if each.player.outcome == "loss")
    worst_first = sorted(games, key=lambda name: (-losses[name] / games[name], name))
    return {name: LossCount(losses=losses[name], games=games[name]) for name in worst_first}


def _total(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter[str]()).most_common())


def _quartiles(frames: Iterable[int | None]) -> list[int] | None:
    known = [frame for frame in frames if frame is not None]
    return [int(each) for each in np.percentile(known, [25, 50, 75])] if known else None
