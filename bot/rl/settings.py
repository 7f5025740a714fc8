"""The keyword arguments that all the environments take."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, InstanceOf, PositiveInt

from bot.files import user_path
from bot.rl.stepping import REWARD_COUNT
from bot.settings import Settings
from bot.tables import resolve_table
from engine.limits import MAX_NUMBER
from engine.state import State
from engine.table import Table
from protocol.tablefile import TableChoice

_Item = TypeVar("_Item")


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple | np.ndarray) else (value,)


def _as_table(value: Any) -> TableChoice:
    return value if isinstance(value, Table) else resolve_table(value)


OneOrMore = Annotated[tuple[_Item, ...], BeforeValidator(_as_tuple), Field(min_length=1)]
UserPath = Annotated[Path, AfterValidator(user_path)]


class EnvSettings(Settings):
    map: OneOrMore[str | Path | InstanceOf[State]] = ("plains16x16",)
    opponent: OneOrMore[str] = ("light-rush",)
    seat: OneOrMore[Literal[0, 1]] = (0,)
    fog: bool = False
    planes: int = 29
    dtype: Any = np.int32
    table: Annotated[int | InstanceOf[Table], BeforeValidator(_as_table)] = 1
    max_steps: int = Field(2000, ge=1, le=MAX_NUMBER)
    reward_weight: OneOrMore[float] = Field(
        (10, 1, 1, 0.2, 1, 4), min_length=REWARD_COUNT, max_length=REWARD_COUNT
    )
    threads: PositiveInt = 1
    render_mode: Literal["rgb_array"] | None = None
    replays: UserPath | None = None
    replay_every: PositiveInt = 1
    microrts: UserPath | None = None
