"""The base of all agents' settings."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Self, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.agent import Agent
from engine.budget import Deadline
from engine.compiler.records import Record
from engine.state import State

Probability = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Immutable, and strict about names, so that a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class KernelSettings(Settings):
    """A kernel's record can have a field of this type, which holds the numbers and flags."""

    DTYPE: ClassVar[np.dtype[Any]]

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        fields = {name: field.annotation for name, field in cls.model_fields.items()}
        scalars = {name: kind for name, kind in fields.items() if kind in (int, float, bool)}
        record: Any = type(cls.__name__, (Record,), {"__annotations__": scalars})
        cls.DTYPE = record.DTYPE

    @classmethod
    def packed(cls, settings: Self) -> Self:
        """What to assign to such a field."""
        return cast(Self, tuple(getattr(settings, name) for name in cls.DTYPE.names or ()))


class NumberedName(StrEnum):
    """A name for users, with a number for kernels."""

    @property
    def number(self) -> int:
        return list(type(self)).index(self)


class AgentSettings(Settings):
    """Everything that a preset of one kind can say."""

    @abstractmethod
    def build(self, seed: int) -> Agent: ...

    def call_all_kernels(self, state: State, deadline: Deadline) -> None:
        """Call every kernel that a game can need."""
        agent = self.build(0)
        agent.prepare(state, deadline)
        agent.act(state, 0, deadline)
        agent.thoughts()
        agent.close()

    @classmethod
    def explain(cls, error: ValidationError) -> str:
        """The first fault, in one line."""
        fault: Mapping[str, Any] = error.errors()[0]
        # Pydantic also names the alternatives of a union, which are no keys.
        key = ".".join(str(part) for part in fault["loc"] if str(part).replace("_", "").isalnum())
        if fault["type"] == "extra_forbidden":
            known = ", ".join(_table_at(cls, fault["loc"][:-1]).model_fields)
            return f"there is no setting {key!r}; the settings there are {known}"
        if fault["type"] == "missing":
            return f"the setting {key!r} is missing"
        return f"{key} = {fault['input']!r}: {fault['msg']}"


def _table_at(model: type[BaseModel], path: Sequence[int | str]) -> type[BaseModel]:
    """The model of the innermost table on a path of keys."""
    field = model.model_fields.get(str(path[0])) if path else None
    inner = field.annotation if field else None
    if isinstance(inner, type) and issubclass(inner, BaseModel):
        return _table_at(inner, path[1:])
    return model
