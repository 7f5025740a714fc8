"""What the league learns, as it stands in a preset: a portfolio of strategies, and networks."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import numpy as np
import tomlkit
from pydantic import AfterValidator, Field

from bot.presets import files
from bot.settings import Settings
from bot.strategy.judge import NETWORK_SIZE
from bot.strategy.plans import Plan, plan_with
from bot.strategy.script.network import HIDDEN, ROWS, SITUATION_FEATURES
from bot.strategy.script.plan import VALUES
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import DEFAULTS, Fields
from engine.compiler.vectors import Vector

MAX_PORTFOLIO = 200

_LEARNT = "learnt"
"""In a strategy of the portfolio: with 1, the network chooses the fields that it leaves out."""
_SHIPPED_FILE = Path(files.__file__).with_name("learnt") / "league.toml"
_STORED_TYPE = np.dtype("<f2")
_LISTED_ROWS = (*range(17), *range(SITUATION_FEATURES, SITUATION_FEATURES + 32), ROWS - 1)
"""The rows of a fight network that 0.1.0 had, and wrote as lists. The others are zero."""
_Row = Annotated[tuple[float, ...], Field(min_length=HIDDEN, max_length=HIDDEN)]
_Rows = Annotated[
    tuple[_Row, ...], Field(min_length=len(_LISTED_ROWS), max_length=len(_LISTED_ROWS))
]


def _check_fields(fields: Fields) -> Fields:
    for name, value in fields.items():
        if name not in VALUES:
            raise ValueError(f"a strategy has no field {name!r}; it has {', '.join(VALUES)}")
        if not min(VALUES[name]) <= value <= max(VALUES[name]):
            raise ValueError(f"{name} must be from {min(VALUES[name])} to {max(VALUES[name])}")
    return fields


def _check_member(member: Fields) -> Fields:
    if member.get(_LEARNT, 0) not in (0, 1):
        raise ValueError(f"{_LEARNT} must be 0 or 1")
    _check_fields(_without_mark(member))
    return member


def _check_weights(count: int, text: str) -> str:
    weights = _decoded(text)
    if len(weights) != count or not np.isfinite(weights).all():
        raise ValueError(f"these are not the {count} weights that `league` writes")
    return text


def _fight_weights(network: str | Sequence[Sequence[float]]) -> Vector:
    if isinstance(network, str):
        return _decoded(network).reshape(ROWS, HIDDEN)
    rows = np.zeros((ROWS, HIDDEN), np.float32)
    rows[list(_LISTED_ROWS)] = network
    return rows


StrategyFields = Annotated[Fields, AfterValidator(_check_fields)]
_Member = Annotated[Fields, AfterValidator(_check_member)]
_FightWeights = Annotated[str, AfterValidator(partial(_check_weights, ROWS * HIDDEN))] | _Rows
_StrategyWeights = Annotated[str, AfterValidator(partial(_check_weights, NETWORK_SIZE))]


class FighterNetworks(Settings):
    """The fight networks' weights: as float16 in base64, or the rows that 0.1.0 wrote."""

    harvester: _FightWeights
    """For workers that harvest."""
    militia: _FightWeights
    """For workers that fight."""
    melee: _FightWeights
    """For soldiers of range 1."""
    shooter: _FightWeights
    """For soldiers of longer range."""


class LearntSettings(Settings):
    portfolio: tuple[_Member, ...] = Field(min_length=1, max_length=MAX_PORTFOLIO)
    """The first is played until the search finds a better one."""
    networks: FighterNetworks
    strategy_network: _StrategyWeights | None = None
    """Its weights, as float16 in base64. Without any, the shipped ones serve."""

    def plans(self) -> list[Plan]:
        return [
            plan_with(_without_mark(each if each.get(_LEARNT) else DEFAULTS | each))
            for each in self.portfolio
        ]

    def weights(self) -> Networks:
        fighters = np.array([_fight_weights(network) for _, network in self.networks])
        text = self.strategy_network
        return Networks(fighters, shipped_strategy_network() if text is None else _decoded(text))


@cache
def shipped_strategy_network() -> Vector:
    return _decoded(files.read_preset(_SHIPPED_FILE)["strategy_network"])


def as_preset(portfolio: Sequence[Plan], networks: Networks) -> str:
    """The text of a preset that `--agent` loads."""
    document = tomlkit.document().add(tomlkit.comment("Written by `microrts-bot league`."))
    document.update(version=files.FORMAT_VERSION, kind="strategy", description="Learnt by a league")
    document["portfolio"] = tomlkit.array().multiline(True)
    document["portfolio"].extend(_member_of(dict(plan[0].fixed)) for plan in portfolio)
    document["strategy_network"] = _encoded(networks.judge)
    document["networks"] = dict(
        zip(FighterNetworks.model_fields, map(_encoded, networks.fighters), strict=True)
    )
    return tomlkit.dumps(document)


def _member_of(fields: Fields) -> Fields:
    if len(fields) < len(DEFAULTS):
        return {_LEARNT: 1} | fields
    return {name: fields[name] for name in DEFAULTS if fields[name] != DEFAULTS[name]}


def _without_mark(member: Fields) -> Fields:
    return {name: value for name, value in member.items() if name != _LEARNT}


def _encoded(weights: Vector) -> str:
    return b64encode(weights.astype(_STORED_TYPE).tobytes()).decode()


def _decoded(text: str) -> Vector:
    return np.frombuffer(b64decode(text), _STORED_TYPE).astype(np.float32)
