"""The options that set up games, which several commands take."""

import functools
import inspect
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bot.cli import arena_options, options
from engine.maps import DEFAULT_MAP
from engine.table import builtin_table

if TYPE_CHECKING:
    from bot.arena.hosting import Fixture
    from bot.arena.job import Terms
    from bot.arena.maps import Map


@dataclass(frozen=True, kw_only=True)
class TermsOptions:
    """For every command that plays games."""

    encoding: arena_options.Encoding = arena_options.EncodingName.JSON
    budget: options.Budget = None
    iterations: options.Iterations = None
    table: options.Table = 2
    frames: options.Frames = None
    pregame: options.Pregame = 1000
    strict_time: options.StrictTime = False
    patience: options.Patience = 60
    fog: options.Fog = False
    seed: options.Seed = None
    microrts: options.Microrts = None
    log_format: options.LogFormat = None
    verbose: options.Verbose = False

    def terms(self) -> "Terms":
        from bot.arena.job import Terms

        return Terms(
            budget=options.budget_from(self.budget, self.iterations),
            table=self.table,
            frames=self.frames,
            fog=self.fog,
            pregame_ms=self.pregame,
            strict_time=self.strict_time,
            patience_s=self.patience,
            encoding=self.encoding.value,
            microrts=self.microrts,
        )


@dataclass(frozen=True, kw_only=True)
class RuleOptions(TermsOptions):
    """For games on one map."""

    map_name: options.Map = DEFAULT_MAP
    clash: options.Clash = 1

    @functools.cached_property
    def first_seed(self) -> int:
        return secrets.randbits(30) if self.seed is None else self.seed

    def board(self) -> "Map":
        from bot.arena.maps import resolve_map

        return resolve_map(self.map_name, builtin_table(self.table, self.clash), self.microrts)


@dataclass(frozen=True, kw_only=True)
class GameOptions(RuleOptions):
    """For a game on our server."""

    opponent: options.Opponent = None
    seat: options.Seat = 0

    def fixture(self, default_opponent: str | None = None) -> "Fixture":
        from bot.arena.hosting import Fixture
        from bot.arena.players import resolve_player

        opponent = default_opponent if self.opponent is None else self.opponent
        return Fixture(
            map=self.board(),
            terms=self.terms(),
            opponent=None if opponent is None else resolve_player(opponent, self.microrts),
            seat=self.seat,
            seed=self.first_seed,
        )


def with_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of the command's `setup` parameter as an option of its own."""
    setup_class = command.__annotations__["setup"]
    shared = inspect.signature(setup_class).parameters
    own = (each for each in inspect.signature(command).parameters.values() if each.name != "setup")
    parameters = [*own, *shared.values()]

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        setup = setup_class(**{name: values.pop(name) for name in shared})
        command(setup=setup, **values)

    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    gathered.__dict__["__signature__"] = inspect.Signature(parameters)
    return gathered
