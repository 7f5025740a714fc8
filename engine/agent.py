"""The one interface of all players: scripts, searches, remote bots and users' own agents."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from engine.budget import Deadline
from engine.orders import Order
from engine.state import State


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """A joint order that a search weighed."""

    orders: tuple[Order, ...]
    visits: int
    value: float


class Option(NamedTuple):
    """An order that a search weighed for one unit, the one that the order names."""

    order: Order
    visits: int
    value: float | None = None
    """The mean lead, in resources, that its playouts gave the deciding player."""
    prior: float | None = None
    """The probability that the search gave it before any playout."""


class PlanNode(NamedTuple):
    """One line of a plan's tree. It belongs to the last line before it that is less deep."""

    depth: int
    text: str
    is_in_force: bool = False


@dataclass(frozen=True, kw_only=True)
class Thoughts:
    """What lay behind a decision, for logs and replays."""

    iterations: int = 0
    value: float | None = None
    """From -1 (lost) to 1 (won), for the deciding player."""
    unrestricted: tuple[int, ...] = ()
    """The units for which every legal order was searched."""
    alternatives: tuple[Alternative, ...] = ()
    """The best few, the one played first."""
    options: tuple[Option, ...] = ()
    """The orders weighed for each unrestricted unit, waits included."""
    expected: tuple[tuple[int, Order], ...] = ()
    """The line that the search expects: (frame of the game, order), for both players, by time."""
    plan: str | None = None
    """The task or strategy in force."""
    reason: str | None = None
    """Why the plan changed, on the frame when it did."""
    tree: tuple[PlanNode, ...] = ()
    """The whole plan from the top down, on the frames when anything in it has changed."""


class Agent(ABC):
    """Plays one seat of one game. Only `act` is required."""

    def prepare(self, state: State, deadline: Deadline) -> None:  # noqa: B027
        """Study the map before the game. This call may never come, and does not tell the seat."""

    @abstractmethod
    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        """Give orders to idle units; one that is left out is asked about again on the next frame.

        Called on every frame, also when no unit is idle.
        """

    def thoughts(self) -> Thoughts | None:
        """Explain the last `act`. Called after its orders have gone out, off the clock."""
        return None

    def close(self) -> None:  # noqa: B027
        """The game is over or broken off: give back what was taken."""
