"""A factory builds a fresh agent for each game. It can be pickled and needs no file."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from engine.agent import Agent


@dataclass(frozen=True, kw_only=True)
class AgentFactory(ABC):
    name: str
    description: str

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that identifies the agent, fit for JSON."""

    @abstractmethod
    def build(self, seed: int) -> Agent: ...

    @abstractmethod
    def warm_up(self) -> None:
        """Do all compiling and loading now, so that no frame pays for it."""


@dataclass(frozen=True, kw_only=True)
class ConfigurableFactory(AgentFactory):
    """One that can be written as a preset, and whose settings can be evolved."""

    @property
    @abstractmethod
    def heading(self) -> dict[str, str]:
        """What its preset says besides the settings: its `kind`, or what it `extends`."""

    @property
    @abstractmethod
    def document(self) -> dict[str, Any]:
        """Every setting, in a copy that may be changed."""

    @abstractmethod
    def with_document(self, document: dict[str, Any]) -> Self:
        """For its own `document` with other numbers. Raises `InputError` if one is refused."""

    @abstractmethod
    def meaning(self, path: Sequence[str]) -> str:
        """Of the setting or the table at a path of keys, or else nothing."""
