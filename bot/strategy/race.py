"""A racing algorithm, as in F-Race, between the plan in force and a few challengers.

In each trial all play the same enemy plans on common random numbers. Challengers that fall behind
are replaced at once, and one that stays clearly ahead takes over.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bot.settings import Probability, Settings
from bot.strategy.plans import Plan

_PRIOR_VARIANCE = 0.03
_FROM_RIVAL = 0.15
_PROPOSALS = 20
"""For one trial. A planner may have fewer plans to offer than the race has room for."""

Propose = Callable[[Plan, random.Random], Plan]
"""Gives a challenger to a plan."""


class RaceSettings(Settings):
    challengers: int = Field(default=6, ge=1, le=32)
    """How many strategies race the one in force at a time."""
    games_to_win: int = Field(default=20, ge=1)
    """The fewest simulated games after which a challenger can take over."""
    games_to_give_up: int = Field(default=100, ge=1)
    """A challenger that has not won after so many is dropped."""
    thoroughness: Probability = 0.1
    """Both counts grow in step, so that winning takes at least this share of the recent games."""
    margin: float = Field(default=0.008, ge=0)
    """The least gain for which the strategy is changed."""
    confidence: float = Field(default=2.0, ge=0)
    """A challenger wins when its gain, less this many standard errors, is above the margin."""
    hope: float = Field(default=0.3, ge=0)
    """A new one stays while its gain, plus this many standard errors, is above the margin."""


@dataclass
class Challenger:
    plan: Plan
    played: int = 0
    games: float = 0.0
    """This and the sums of gains fade as the game moves on."""
    gain: float = 0.0
    squared_gain: float = 0.0

    def bound(self, errors: float) -> float:
        """The mean gain over the plan in force, plus so many standard errors."""
        mean = self.gain / self.games
        variance = max(self.squared_gain / self.games - mean**2, 0) + _PRIOR_VARIANCE / self.games
        return mean + errors * math.sqrt(variance / self.games)


class Race:
    def __init__(
        self, settings: RaceSettings, entrants: Sequence[Plan], propose: Propose, rng: random.Random
    ) -> None:
        """The first entrant leads, and the others are tried before any proposal."""
        self.leader = entrants[0]
        self._settings, self._propose, self._rng = settings, propose, rng
        self._untried = list(reversed(entrants))
        self._challengers: list[Challenger] = []
        self._recent_games = 0.0

    def candidates(self) -> list[Plan]:
        """For the next trial, the leader first."""
        taken = {self.leader, *(each.plan for each in self._challengers)}
        for _ in range(self._settings.challengers + _PROPOSALS):
            if len(self._challengers) == self._settings.challengers:
                break
            if (plan := self._new_challenger()) not in taken:
                taken.add(plan)
                self._challengers.append(Challenger(plan))
        return [self.leader, *(each.plan for each in self._challengers)]

    def record(self, values: NDArray[np.float64]) -> float | None:
        """Take a row of values for each candidate. If the leader changes, return the gain."""
        settings, gains = self._settings, values[1:] - values[0]
        sums = zip(gains.sum(axis=1).tolist(), (gains**2).sum(axis=1).tolist(), strict=True)
        for challenger, (gain, squared_gain) in zip(self._challengers, sums, strict=True):
            challenger.played += values.shape[1]
            challenger.games += values.shape[1]
            challenger.gain += gain
            challenger.squared_gain += squared_gain
        self._recent_games += values.shape[1]
        enough = settings.games_to_win * self._evidence_scale
        eligible = [each for each in self._challengers if each.played >= enough]
        best = max(eligible, key=lambda each: each.bound(-settings.confidence), default=None)
        self._challengers = [each for each in self._challengers if self._may_still_win(each)]
        if best is None or best.bound(-settings.confidence) <= settings.margin:
            return None
        self.set_leader(best.plan)
        return best.bound(0)

    def enter(self, plan: Plan) -> None:
        self._untried.append(plan)

    def set_leader(self, leader: Plan) -> None:
        """The old leader races on, so that a change by chance is soon undone."""
        self.enter(self.leader)
        self.drop_leader(leader)

    def drop_leader(self, successor: Plan) -> None:
        """The challengers start again, since their gains were over the old one."""
        self.leader = successor
        self._challengers = [
            Challenger(each.plan) for each in self._challengers if each.plan != successor
        ]

    def forget(self, share: float) -> None:
        """The game has moved on, so what the trials have shown counts for less."""
        self._recent_games *= 1 - share
        for each in self._challengers:
            each.games, each.gain, each.squared_gain = (
                (1 - share) * total for total in (each.games, each.gain, each.squared_gain)
            )

    @property
    def _evidence_scale(self) -> float:
        """More time tries more challengers. On the same evidence, more would win by chance."""
        settings = self._settings
        return max(1.0, settings.thoroughness * self._recent_games / settings.games_to_win)

    def _may_still_win(self, challenger: Challenger) -> bool:
        """The allowance for uncertainty shrinks to zero as games are played."""
        settings = self._settings
        spent = challenger.played / (settings.games_to_give_up * self._evidence_scale)
        errors = settings.hope - spent * (settings.hope + settings.confidence)
        return challenger.bound(errors) > settings.margin and challenger.squared_gain > 0

    def _new_challenger(self) -> Plan:
        rng = self._rng
        if self._untried:
            return self._untried.pop()
        is_rival = self._challengers and rng.random() < _FROM_RIVAL
        return self._propose(self._challengers[0].plan if is_rival else self.leader, rng)
