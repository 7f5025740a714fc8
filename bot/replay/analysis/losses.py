"""Across many games: where and when each agent loses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bot.replay.analysis.game import GameAnalysis, PlayerAnalysis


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
