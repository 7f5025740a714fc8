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
from bot.strategy.script.dense_network import HIDDEN, ORDER_FEATURES, SITUATION_FEATURES
from bot.strategy.script.policy import POLICY_SIZE
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import VALUES, Genes, fields_of, genes_of
from bot.strategy.value import VALUE_SIZE
from engine.compiler.vectors import Vector

MAX_PORTFOLIO = 200
SHIPPED = "shipped"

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


def _check_weights(size: int, text: str) -> str:
    if text != SHIPPED:
        weights = _decoded(text)
        if len(weights) != size or not np.isfinite(weights).all():
            raise ValueError(f"these are not the {size} weights that `league` writes")
    return text


StrategyFields = Annotated[dict[str, int], AfterValidator(_check_strategy)]
_Row = Annotated[tuple[float, ...], Field(min_length=HIDDEN, max_length=HIDDEN)]
_Rows = Annotated[tuple[_Row, ...], Field(min_length=_ROWS, max_length=_ROWS)]


class DenseNetworks(Settings):
    """Those that the league of 0.1.0 learnt. They fight wherever nothing is searched."""

    harvester: _Rows
    militia: _Rows
    melee: _Rows
    shooter: _Rows


class LearntSettings(Settings):
    portfolio: tuple[StrategyFields, ...] = Field(min_length=1, max_length=MAX_PORTFOLIO)
    """The first is played until the search finds a better one."""
    policy: Annotated[str, AfterValidator(partial(_check_weights, POLICY_SIZE))] = SHIPPED
    """The fight policy: "shipped", or the weights that `league` wrote, as float16 in base64."""
    value: Annotated[str, AfterValidator(partial(_check_weights, VALUE_SIZE))] = SHIPPED
    """The network that judges a position, in the same form."""
    networks: DenseNetworks | None = None
    """Only in presets that the league of 0.1.0 wrote."""

    def strategies(self) -> list[Genes]:
        return [genes_of(fields) for fields in self.portfolio]

    def weights(self) -> Networks:
        policy, value = (
            shipped_weights(key) if text == SHIPPED else _decoded(text)
            for key, text in (("policy", self.policy), ("value", self.value))
        )
        if self.networks is None:
            return Networks(policy, value)
        return Networks(policy, value, np.array([rows for _, rows in self.networks], np.float32))


@cache
def shipped_weights(key: str) -> Vector:
    return _decoded(files.read_preset(_SHIPPED_FILE)[key])


def as_preset(strategies: Sequence[Genes], networks: Networks) -> str:
    """The text of a preset that `--agent` loads."""
    document = tomlkit.document().add(tomlkit.comment("Written by `microrts-bot league`."))
    document.update(version=files.FORMAT_VERSION, kind="strategy", description="Learnt by a league")
    document["portfolio"] = tomlkit.array().multiline(True)
    document["portfolio"].extend(map(fields_of, strategies))
    for key, weights in (("value", networks.value), ("policy", networks.policy)):
        # Literal strings are read many times faster than others.
        text = b64encode(weights.astype(_STORED_TYPE).tobytes()).decode()
        document[key] = tomlkit.string(text, literal=True)
    if networks.dense is not None:
        rows = networks.dense.astype(float).round(3).tolist()
        document["networks"] = dict(zip(DenseNetworks.model_fields, rows, strict=True))
    return tomlkit.dumps(document)


def _decoded(text: str) -> Vector:
    return np.frombuffer(b64decode(text), _STORED_TYPE).astype(np.float32)
