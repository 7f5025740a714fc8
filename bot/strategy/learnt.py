"""What the league learns, as it stands in a preset: a portfolio of strategies, and networks."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import tomlkit
from pydantic import AfterValidator, Field

from bot.presets.files import FORMAT_VERSION
from bot.settings import Settings
from bot.strategy.script.network import HIDDEN, ORDER_FEATURES, SITUATION_FEATURES
from bot.strategy.simulator import Networks
from bot.strategy.strategies import VALUES, Genes, fields_of, genes_of

MAX_PORTFOLIO = 200
_ROWS = SITUATION_FEATURES + ORDER_FEATURES + 1


def _check_strategy(fields: dict[str, int]) -> dict[str, int]:
    for name, value in fields.items():
        if name not in VALUES:
            raise ValueError(f"a strategy has no field {name!r}; it has {', '.join(VALUES)}")
        if not min(VALUES[name]) <= value <= max(VALUES[name]):
            raise ValueError(f"{name} must be from {min(VALUES[name])} to {max(VALUES[name])}")
    return fields


StrategyFields = Annotated[dict[str, int], AfterValidator(_check_strategy)]
_Row = Annotated[tuple[float, ...], Field(min_length=HIDDEN, max_length=HIDDEN)]
_Rows = Annotated[tuple[_Row, ...], Field(min_length=_ROWS, max_length=_ROWS)]


class FighterNetworks(Settings):
    """In the order of the classes' numbers."""

    harvester: _Rows
    militia: _Rows
    melee: _Rows
    shooter: _Rows


class LearntSettings(Settings):
    portfolio: tuple[StrategyFields, ...] = Field(min_length=1, max_length=MAX_PORTFOLIO)
    """The first is played until the search finds a better one."""
    networks: FighterNetworks

    def strategies(self) -> list[Genes]:
        return [genes_of(fields) for fields in self.portfolio]

    def weights(self) -> Networks:
        return np.array([rows for _, rows in self.networks], np.float32)


def as_preset(strategies: Sequence[Genes], networks: Networks) -> str:
    """The text of a preset that `--agent` loads."""
    document = tomlkit.document().add(tomlkit.comment("Written by `microrts-bot league`."))
    document.update(version=FORMAT_VERSION, kind="strategy", description="Learnt by a league")
    document["portfolio"] = tomlkit.array().multiline(True)
    document["portfolio"].extend(map(fields_of, strategies))
    document["networks"] = {
        name: tomlkit.item(rows.astype(float).round(3).tolist()).multiline(True)
        for name, rows in zip(FighterNetworks.model_fields, networks, strict=True)
    }
    return tomlkit.dumps(document)
