"""All that a tournament's games say, ready for any kind of output."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.arena.tournament.ratings import Rating, fit_ratings
from bot.arena.tournament.results import PlayedGame, Results, TournamentSettings
from bot.arena.tournament.schedule import ScheduledGame
from bot.arena.tournament.scores import Score, observe, score_of
from bot.arena.tournament.sprt import SprtReport
from engine.outcome import Reason


@dataclass(frozen=True, kw_only=True)
class Faults:
    """What one player did wrong. The first three count games lost, the others frames or orders."""

    crashes: int
    hangs: int
    forfeits: int
    late_frames: int
    illegal_orders: int
    fallbacks: int


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """One player's scores over some set of games."""

    total: Score
    by_opponent: dict[str, Score]
    by_map: dict[str, Score]


@dataclass(frozen=True, kw_only=True)
class Standing:
    name: str
    scores: Breakdown
    without_crashes: Breakdown
    """Leaves out the games in which the opponent crashed or hung."""
    rating: Rating
    faults: Faults


@dataclass(frozen=True, kw_only=True)
class Summary:
    settings: TournamentSettings
    games: list[PlayedGame]
    """In the order of the schedule."""
    standings: list[Standing]
    """The highest rated first."""
    sprt: SprtReport | None = None
    unplayed: Mapping[ScheduledGame, str] = field(default_factory=dict)
    """Games that could not be played in this run, with the cause."""

    def __getitem__(self, player: str) -> Standing:
        return {standing.name: standing for standing in self.standings}[player]

    @property
    def repeats(self) -> int:
        """How many games repeated an earlier one move for move."""
        return len(self.games) - len({game.trajectory for game in self.games})

    @property
    def has_crashes(self) -> bool:
        return any(each.faults.crashes or each.faults.hangs for each in self.standings)


def summarise(results: Results) -> Summary:
    schedule = results.settings.schedule
    places = {(each.map, each.players): place for place, each in enumerate(schedule.games(1))}
    games = sorted(
        results.games.values(), key=lambda game: (game.round, places[game.map, game.players])
    )
    own = {name: [game for game in games if name in game.players] for name in schedule.everyone}
    scores = {name: _break_down(name, own[name]) for name in own}
    ratings = fit_ratings({name: observe(name, own[name]) for name in own})
    standings = [
        Standing(
            name=name,
            scores=scores[name],
            without_crashes=_without_crashes(name, own[name], scores[name]),
            rating=ratings[name],
            faults=_faults(name, own[name]),
        )
        for name in own
    ]
    standings.sort(key=lambda standing: -round(standing.rating.elo, 2))
    return Summary(settings=results.settings, games=games, standings=standings)


def _break_down(player: str, games: Sequence[PlayedGame]) -> Breakdown:
    by_opponent: defaultdict[str, list[PlayedGame]] = defaultdict(list)
    by_map: defaultdict[str, list[PlayedGame]] = defaultdict(list)
    for game in games:
        by_opponent[game.opponent(player)].append(game)
        by_map[game.map].append(game)
    return Breakdown(
        total=score_of(player, games),
        by_opponent={name: score_of(player, some) for name, some in by_opponent.items()},
        by_map={name: score_of(player, some) for name, some in by_map.items()},
    )


def _without_crashes(player: str, games: Sequence[PlayedGame], with_them: Breakdown) -> Breakdown:
    earned = [game for game in games if game.crashed in (None, player)]
    return with_them if len(earned) == len(games) else _break_down(player, earned)


def _faults(player: str, games: Sequence[PlayedGame]) -> Faults:
    losses = Counter(game.reason for game in games if game.loser == player)
    seats = [game.seats[game.players.index(player)] for game in games]
    return Faults(
        crashes=losses[Reason.CRASH],
        hangs=losses[Reason.HANG],
        forfeits=losses[Reason.LATE],
        late_frames=sum(seat.late for seat in seats),
        illegal_orders=sum(seat.illegal for seat in seats),
        fallbacks=sum(seat.faults for seat in seats),
    )
