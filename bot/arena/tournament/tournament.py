"""The description of a tournament: who plays, where, and on what terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from bot.arena.job import GameJob, Terms
from bot.arena.maps import Map
from bot.arena.players import Listener, Player
from bot.arena.resume import code_fingerprint, identity, own_build
from bot.arena.tournament.results import TournamentSettings
from bot.arena.tournament.schedule import Schedule, ScheduledGame
from bot.arena.tournament.sprt import Sprt
from engine.errors import InputError

MAX_PLAYERS = 256
MAX_GAMES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Tournament:
    """A round robin of `players`, or their gauntlet if there is anyone to play `against`."""

    players: Sequence[Player]
    against: Sequence[Player] = ()
    maps: Sequence[Map]
    terms: Terms = field(default_factory=Terms)
    rounds: int = 1
    """A round is every pairing on every map from both seats. With an SPRT, the most to play."""
    seed: int = 0
    sprt: Sprt | None = None

    def __post_init__(self) -> None:
        entrants = len(self.players) + len(self.against)
        if not self.players or entrants < 2:
            raise InputError("a tournament needs two players, or one and an opponent in --against")
        if entrants > MAX_PLAYERS:
            raise InputError(f"a tournament takes at most {MAX_PLAYERS} players, not {entrants}")
        if self.sprt and entrants != 2:
            raise InputError(f"an SPRT compares two players, not {entrants}")
        if not self.maps or len(self._maps) < len(self.maps):
            raise InputError("a tournament needs at least one map, each with a name of its own")
        if not 0 <= self.games <= MAX_GAMES:
            raise InputError(f"a tournament has 0 to {MAX_GAMES:,} games, not {self.games:,}")

    @cached_property
    def schedule(self) -> Schedule:
        names = tuple(self._entrants)
        split = len(self.players)
        return Schedule(
            players=names[:split], against=names[split:], maps=tuple(self._maps), seed=self.seed
        )

    @property
    def games(self) -> int:
        return self.rounds * self.schedule.games_per_round

    @property
    def settings(self) -> TournamentSettings:
        return TournamentSettings(
            players={name: identity(self._entrants[name]) for name in self.schedule.players},
            against={name: identity(self._entrants[name]) for name in self.schedule.against},
            maps={name: each.settings for name, each in self._maps.items()},
            terms=self.terms.settings,
            microrts=own_build(self._entrants.values(), self.terms),
            seed=self.seed,
            code=code_fingerprint(),
        )

    @property
    def is_timed(self) -> bool:
        """Whether anyone thinks against the clock."""
        budgets = (each.budget_under(self.terms.budget) for each in self._entrants.values())
        return any(budget.milliseconds is not None for budget in budgets)

    @property
    def has_listener(self) -> bool:
        return any(isinstance(each.source, Listener) for each in self._entrants.values())

    def job(self, scheduled: ScheduledGame) -> GameJob:
        first, second = scheduled.players
        return GameJob(
            players=(self._entrants[first], self._entrants[second]),
            map=self._maps[scheduled.map],
            terms=self.terms,
            seed=self.schedule.seed_of(scheduled),
        )

    @cached_property
    def _maps(self) -> dict[str, Map]:
        return {each.name: each for each in self.maps}

    @cached_property
    def _entrants(self) -> dict[str, Player]:
        """By name. A player that is entered again, to meet itself, gets a number."""
        entrants: dict[str, Player] = {}
        for player in (*self.players, *self.against):
            names = (player.name if n == 1 else f"{player.name} #{n}" for n in count(1))
            entrants[next(name for name in names if name not in entrants)] = player
        return entrants
