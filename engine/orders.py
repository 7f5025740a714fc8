"""What a player tells a unit to do. The numbers are those of the wire."""

from enum import IntEnum
from typing import Any, NamedTuple

from engine.plain import whole
from engine.table import Table, UnitType


class Action(IntEnum):
    WAIT = 0
    MOVE = 1
    HARVEST = 2
    RETURN = 3
    PRODUCE = 4
    ATTACK = 5


class Direction(IntEnum):
    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3


OFFSETS: dict[int, tuple[int, int]] = {
    Direction.UP: (0, -1),
    Direction.RIGHT: (1, 0),
    Direction.DOWN: (0, 1),
    Direction.LEFT: (-1, 0),
}
"""The (dx, dy) of each direction; y grows downwards."""

UNUSED = -1

PLAIN_TYPES = frozenset({int, str, type(None), Action, Direction})
"""Of the fields of orders and units."""


class Order(NamedTuple):
    """An order for one unit. Fields that its action does not use keep their defaults."""

    unit_id: int
    action: Action
    parameter: int = UNUSED
    """The frames of a wait, or the direction of a move, harvest, return or production."""
    product: str | None = None
    x: int = UNUSED
    y: int = UNUSED

    @classmethod
    def wait(cls, unit_id: int, frames: int = 1) -> "Order":
        return cls(unit_id, Action.WAIT, frames)

    @classmethod
    def move(cls, unit_id: int, direction: int) -> "Order":
        return cls(unit_id, Action.MOVE, direction)

    @classmethod
    def harvest(cls, unit_id: int, direction: int) -> "Order":
        return cls(unit_id, Action.HARVEST, direction)

    @classmethod
    def return_load(cls, unit_id: int, direction: int) -> "Order":
        return cls(unit_id, Action.RETURN, direction)

    @classmethod
    def produce(cls, unit_id: int, direction: int, product: str) -> "Order":
        return cls(unit_id, Action.PRODUCE, direction, product)

    @classmethod
    def attack(cls, unit_id: int, x: int, y: int) -> "Order":
        return cls(unit_id, Action.ATTACK, x=x, y=y)

    def plain(self) -> "Order":
        """The same order, with Python's own values in the place of NumPy's."""
        if PLAIN_TYPES.issuperset(map(type, self)):
            return self
        unit_id, action, parameter, x, y = map(whole, (*self[:3], self.x, self.y))
        known: Any = Action(action) if action in list(Action) else action
        product = None if self.product is None else str(self.product)
        return Order(unit_id, known, parameter, product, x, y)

    def duration(self, actor: UnitType, table: Table) -> int:
        """The frames until the unit is idle again."""
        match self.action:
            case Action.WAIT:
                frames = int(self.parameter)
            case Action.MOVE | Action.RETURN:
                frames = actor.move_time
            case Action.HARVEST:
                frames = actor.harvest_time
            case Action.PRODUCE:
                frames = table[self.product or ""].produce_time
            case _:
                frames = actor.attack_time
        return max(frames, 1)

    def target(self, x: int, y: int) -> tuple[int, int] | None:
        """The cell that the order aims at when given at (x, y), if it has one."""
        if self.action == Action.ATTACK:
            return int(self.x), int(self.y)
        if self.action == Action.WAIT or self.parameter not in OFFSETS:
            return None
        dx, dy = OFFSETS[self.parameter]
        return int(x) + dx, int(y) + dy

    def describe(self) -> str:
        """The order in words, without its unit: "produce Worker left"."""
        if self.action == Action.WAIT:
            return f"wait {self.parameter}"
        if self.action == Action.ATTACK:
            return f"attack ({self.x}, {self.y})"
        known = self.parameter in OFFSETS
        way = Direction(self.parameter).name.lower() if known else f"in direction {self.parameter}"
        return " ".join(filter(None, (Action(self.action).name.lower(), self.product, way)))


class Rejection(NamedTuple):
    """An order that should not have been given, and why."""

    order: Order
    reason: str
