"""What the league learns, as it stands in a preset: a portfolio of strategies, and networks."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import tomlkit
from pydantic import AfterValidator, Field

from bot.presets import files
from bot.settings import Settings
from bot.strategy.script.network import HIDDEN, ORDER_FEATURES, SITUATION_FEATURES
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import VALUES, Genes, fields_of, genes_of
from bot.strategy.value import VALUE_SIZE
from engine.compiler.vectors import Vector

MAX_PORTFOLIO = 200

_SHIPPED_FILE = Path(files.__file__).with_name("learnt") / "league.toml"
_STORED_TYPE = np.dtype("<f2")
_ROWS = SITUATION_FEATURES + ORDER_FEATURES + 1


def _check_strategy(fields: dict[str, int]) -> dict[str, int]:
    for name, value in fields.items():
        if name not in VALUES:
            raise ValueError(f"a strategy has no field {name!r}; it has {', '.join(VALUES)}")
        if not min(VALUES[name]) <= value <= max(VALUES[name]):
            raise ValueError(f"{name} must be from {min(VALUES[name])} to {max(VALUES[name])}")
    return fields


def _check_value(text: str) -> str:
    weights = _decoded(text)
    if len(weights) != VALUE_SIZE or not np.isfinite(weights).all():
        raise ValueError(f"these are not the {VALUE_SIZE} weights that `league` writes")
    return text


StrategyFields = Annotated[dict[str, int], AfterValidator(_check_strategy)]
_Row = Annotated[tuple[float, ...], Field(min_length=HIDDEN, max_length=HIDDEN)]
_Rows = Annotated[tuple[_Row, ...], Field(min_length=_ROWS, max_length=_ROWS)]


class FighterNetworks(Settings):
    """The fight networks, in the order of the classes' numbers."""

    harvester: _Rows
    """The weights for workers that harvest."""
    militia: _Rows
    """For workers that fight."""
    melee: _Rows
    """For soldiers of range 1."""
    shooter: _Rows
    """For soldiers of longer range."""


class LearntSettings(Settings):
    portfolio: tuple[StrategyFields, ...] = Field(min_length=1, max_length=MAX_PORTFOLIO)
    """The first is played until the search finds a better one."""
    networks: FighterNetworks
    value: Annotated[str, AfterValidator(_check_value)] | None = None
    """The weights that judge a position, as float16 in base64. Without any, the shipped ones do."""

    def strategies(self) -> list[Genes]:
        return [genes_of(fields) for fields in self.portfolio]

    def weights(self) -> Networks:
        value = shipped_value() if self.value is None else _decoded(self.value)
        return Networks(np.array([rows for _, rows in self.networks], np.float32), value)


@cache
def shipped_value() -> Vector:
    return _decoded(files.read_preset(_SHIPPED_FILE)["value"])


def as_preset(strategies: Sequence[Genes], networks: Networks) -> str:
    """The text of a preset that `--agent` loads."""
    document = tomlkit.document().add(tomlkit.comment("Written by `microrts-bot league`."))
    document.update(version=files.FORMAT_VERSION, kind="strategy", description="Learnt by a league")
    document["portfolio"] = tomlkit.array().multiline(True)
    document["portfolio"].extend(map(fields_of, strategies))
    document["value"] = b64encode(networks.value.astype(_STORED_TYPE).tobytes()).decode()
    document["networks"] = {
        name: tomlkit.item(rows.astype(float).round(3).tolist()).multiline(True)
        for name, rows in zip(FighterNetworks.model_fields, networks.fighters, strict=True)
    }
    return tomlkit.dumps(document)


def _decoded(text: str) -> Vector:
    return np.frombuffer(b64decode(text), _STORED_TYPE).astype(np.float32)
