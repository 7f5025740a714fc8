"""A regime says what a run evolves, against whom, and for how long."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import Field, ValidationError

from bot.arena.evolution.algorithm import AlgorithmSettings
from bot.files import user_path
from bot.htn.settings import Size, TaskKey
from bot.presets.files import SUFFIX, read_preset
from bot.settings import AgentSettings
from engine.errors import InputError
from engine.limits import MAX_NUMBER

_FOLDER = Path(__file__).parent / "regimes"

Positive = Annotated[int, Field(ge=1, le=MAX_NUMBER)]


class Regime(AlgorithmSettings):
    description: str = ""
    agent: str = "htn-initial"
    overrides: tuple[str, ...] = ()
    keep_start: bool = True
    """The agent's own values are among the first individuals."""
    vary: tuple[str, ...] = ()
    """`KEY=LOW:HIGH` texts, evolved together for the score. With none, the tasks' weights are."""
    sizes: tuple[Size, ...] = Field(default=get_args(Size), min_length=1)
    tasks: tuple[TaskKey, ...] = Field(default=get_args(TaskKey), min_length=1)

    opponents: tuple[str, ...] = Field(min_length=1)
    maps: tuple[str, ...] = Field(min_length=1)
    games: int = Field(default=2, ge=1, le=1000)
    """For each individual, map and opponent. Seats alternate."""
    check_maps: tuple[str, ...] = ()
    check_rounds: int = Field(default=5, ge=0, le=1000)
    seed: int = Field(default=0, ge=0, le=MAX_NUMBER)

    budget: Positive | None = None
    iterations: Positive | None = None
    table: int | str = 2
    """A version, or a file."""
    frames: Positive | None = None
    pregame: int = Field(default=1000, ge=0, le=MAX_NUMBER)
    strict_time: bool = False


def regime_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*{SUFFIX}"))


def load_regime(spec: str, changes: Mapping[str, Any]) -> Regime:
    """A shipped regime or a TOML file. A change of either limit replaces the whole budget."""
    path = _FOLDER / f"{spec}{SUFFIX}" if spec in regime_names() else user_path(spec)
    if not path.is_file():
        names = ", ".join(regime_names())
        raise InputError(f"no regime is called {spec!r}: give a TOML file or one of {names}")
    document = read_preset(path)
    if unknown := document.keys() - Regime.model_fields.keys():
        names = ", ".join(Regime.model_fields)
        raise InputError(f"regime {spec}: {min(unknown)!r} is none of the settings {names}")
    if changes.keys() & {"budget", "iterations"}:
        document |= {"budget": None, "iterations": None}
    try:
        return Regime.model_validate({**document, **changes})
    except ValidationError as error:
        raise InputError(f"regime {spec}: {AgentSettings.explain(error)}") from error
