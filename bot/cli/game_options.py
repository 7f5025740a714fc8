"""The options that set up games, which several commands take."""

import functools
import inspect
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from bot.cli import options
from bot.replay.format import Engine
from engine.maps import DEFAULT_MAP
from protocol.clock import DEBUG_PATIENCE_S, is_debugging
from protocol.tablefile import chosen_table

if TYPE_CHECKING:
    from bot.arena.job import GameJob, Terms
    from bot.arena.maps import Map


class EncodingName(StrEnum):
    JSON = "json"
    XML = "xml"


EngineChoice = Annotated[
    Engine | None,
    Option(
        "--engine",
        help="Whose rules to play by; by default Java's if a Java bot plays.",
        rich_help_panel="Game",
    ),
]
Encoding = Annotated[
    EncodingName,
    Option("--format", help="The encoding for players behind a socket.", rich_help_panel="Game"),
]


@dataclass(frozen=True, kw_only=True)
class TermsOptions:
    """For every command that plays games."""

    encoding: Encoding = EncodingName.JSON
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
    clash: options.Clash = None
    debug: options.Debug = False

    def terms(self) -> "Terms":
        if is_debugging():
            return replace(super().terms(), strict_time=False, patience_s=DEBUG_PATIENCE_S)
        return super().terms()

    @functools.cached_property
    def first_seed(self) -> int:
        return secrets.randbits(30) if self.seed is None else self.seed

    def board(self) -> "Map":
        from bot.arena.maps import resolve_map

        return resolve_map(self.map_name, chosen_table(self.table, self.clash), self.microrts)


@dataclass(frozen=True, kw_only=True)
class GameOptions(RuleOptions):
    """For a game on our server."""

    opponent: options.Opponent = None
    seat: options.Seat = 0

    def job(self, default_opponent: str | None = None) -> "GameJob":
        """Without an opponent, both seats are for bots that connect."""
        from bot.arena.job import GameJob
        from bot.arena.players import Connection, Player, resolve_player

        board, terms = self.board(), replace(self.terms(), engine=Engine.PYTHON)
        players = [Player(name=f"socket bot {seat}", source=Connection()) for seat in (0, 1)]
        opponent = default_opponent if self.opponent is None else self.opponent
        if opponent is not None:
            players[1 - self.seat] = resolve_player(opponent, self.microrts)
        first, second = players
        return GameJob(players=(first, second), map=board, terms=terms, seed=self.first_seed)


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
