"""A factory builds a fresh agent for each game. It can be pickled and needs no file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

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
