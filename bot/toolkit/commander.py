"""What a `Bot` asks questions of and gives intentions to."""

import math
from collections.abc import Callable, Iterable
from typing import TypeAlias

from bot.toolkit.board import Cell, cell_of
from bot.toolkit.building import BuildPlan, find_site
from bot.toolkit.dispatcher import Dispatcher
from bot.toolkit.intentions import Guard, Harvest, Hunt, Intention, Move, Pursue, is_in_range
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import InputError
from engine.orders import Action, Order
from engine.state import State, Unit
from engine.table import UnitType

Units: TypeAlias = Unit | Iterable[Unit]
Place: TypeAlias = Unit | Cell

_TIMES_EXPECTED_WALK = 3
_SPARE_FRAMES = 100


class Commander:
    """Your side on one frame. `Bot.play` is given one.

    `Units` is one unit or any number of them, and a `Place` is a unit or a cell `(x, y)`. A cell
    beyond the map stands for the nearest one on it.

    `move`, `harvest`, `attack` and `delegate` give units an intention. It holds over the following
    frames until it is done or replaced, and a busy unit first finishes its order. Units that cannot
    do the thing, or have died, are passed over.
    """

    state: State
    """The whole frame, as far as you see it."""
    player: int
    """Your seat, 0 or 1."""
    deadline: Deadline
    """When the frame's orders must be back."""
    units: list[Unit]
    """All of yours, buildings too. These lists are oldest first."""
    workers: list[Unit]
    """Yours that harvest."""
    soldiers: list[Unit]
    """Yours that move and attack, and do not harvest."""
    bases: list[Unit]
    """Yours that take loads."""
    barracks: list[Unit]
    """Your other buildings that produce."""
    enemies: list[Unit]
    """The enemy's units and buildings."""
    piles: list[Unit]
    """The piles of resources."""

    def __init__(
        self, dispatcher: Dispatcher, deadline: Deadline, helper: Callable[[str], Agent]
    ) -> None:
        self._dispatcher, self._helper = dispatcher, helper
        self._board = board = dispatcher.board
        self.state, self.player, self.deadline = board.state, board.player, deadline
        self.units, self.bases = list(board.own), list(board.bases)
        self.enemies, self.piles = list(board.enemies), list(board.piles)
        own = [(unit, board.type_of(unit)) for unit in board.own]
        self.workers = [unit for unit, its in own if its.can_harvest]
        self.soldiers = [
            unit for unit, its in own if its.can_move and its.can_attack and not its.can_harvest
        ]
        self.barracks = [
            unit for unit, its in own if its.produces and not (its.can_move or its.is_stockpile)
        ]

    @property
    def stock(self) -> int:
        """The resources that are free: without what is being made, or has just been asked for."""
        return self._dispatcher.stock

    def can_afford(self, type_name: str) -> bool:
        """Whether the free stock pays for one."""
        return self._type(type_name).cost <= self.stock

    def count(self, type_name: str) -> int:
        """How many you have, with those that are being made or have been asked for."""
        board, name = self._board, self._type(type_name).name
        orders = (board.underway[unit.id].order for unit in board.own if unit.id in board.underway)
        return (
            sum(unit.type == name for unit in board.own)
            + sum(each.action == Action.PRODUCE and each.product == name for each in orders)
            + sum(plan.type.name == name for plan in self._dispatcher.plans.values())
        )

    def idle(self, units: Units) -> list[Unit]:
        """Those that have no intention, nothing to build and no order under way."""
        occupied = self._dispatcher.intentions, self._dispatcher.plans, self._board.underway
        return [unit for unit in self._own(units) if not any(unit.id in each for each in occupied)]

    def distance(self, start: Place, goal: Place) -> float:
        """The steps of a walk round walls, or `math.inf` if there is no way.

        Units are no obstacle, and a pile on the way counts 24 steps more. On maps beyond 32x32
        it can be a few steps short.
        """
        return self._board.distance(self._cell(start), self._cell(goal))

    def nearest(self, units: Iterable[Unit], to: Place) -> Unit | None:
        """The one with the least `distance`, but never `to` itself. `None` if there is none."""
        now, own_id = self._board.units, to.id if isinstance(to, Unit) else None
        others = [now[unit.id] for unit in units if unit.id in now and unit.id != own_id]
        return self._board.nearest(others, self._cell(to))

    def nearest_enemy(self, to: Place) -> Unit | None:
        """A unit or a building. Under fog there may be none."""
        if isinstance(to, Unit) and to.player == 1 - self.player:
            return self.nearest(self._board.enemies, to)
        return self._board.nearest_enemy(self._cell(to))

    def in_range(self, attacker: Unit, target: Place) -> bool:
        """Whether a unit of either side could attack the place from where it stands."""
        attacker = self._board.units.get(attacker.id, attacker)
        return is_in_range(self._board, attacker, self._cell(target))

    def is_free(self, cell: Cell) -> bool:
        """Whether it is on the map, with no wall or unit, and no order or building claims it."""
        return self._board.is_free(_rounded(cell))

    def move(self, units: Units, to: Place) -> None:
        """Walk there without fighting. It is done on the cell or, if that is taken, beside it."""
        self._intend(units, lambda its: its.can_move, Move(self._cell(to)))

    def harvest(self, units: Units, pile: Unit | None = None) -> None:
        """Carry loads to the nearest base: from this pile, then the nearest, while any is left."""
        if pile and not self._board.type_of(pile).is_resource:
            raise InputError(f"a {pile.type} cannot be harvested; give one of `piles`")
        intention = Harvest(pile.id if pile else None, self._dispatcher.scouting)
        self._intend(units, lambda its: its.can_harvest, intention)

    def attack(self, units: Units, target: Place | None = None) -> None:
        """Attack an enemy unit until it is gone, or go to a cell and fight whatever is in range.

        With no target, keep attacking the nearest enemy, and under fog go looking for one.
        """
        intention: Intention
        if target is None:
            intention = Hunt(self._dispatcher.scouting)
        elif not isinstance(target, Unit):
            intention = Guard(self._cell(target))
        elif target.player != 1 - self.player:
            raise InputError(f"the {target.type} with the ID {target.id} is no enemy")
        elif target.id not in self._board.units:
            return
        else:
            intention = Pursue(target.id)
        self._intend(units, lambda its: its.can_attack, intention)

    def delegate(self, units: Units, to: str | Agent) -> None:
        """Hand units to a script such as `"kiter"`, one of your `Bot.helpers`, or any agent.

        It may spend what is left of the free stock, and thinks in what is left of the frame.
        """
        self._intend(units, lambda _: True, self._helper(to) if isinstance(to, str) else to)

    def stop(self, units: Units) -> None:
        """Drop their intentions, and the buildings that they have not yet begun."""
        for unit in self._own(units):
            self._dispatcher.intentions.pop(unit.id, None)
            self._dispatcher.drop_plan(unit)

    def train(self, type_name: str, by: Units | None = None) -> bool:
        """Start making one unit now, in any building that is ready, or in one of `by`.

        False, and nothing happens, if none is ready, none has room, or the free stock is too small.
        """
        for maker in self._makers(self._type(type_name), by):
            order = self._board.production(maker, type_name)
            if order and self._dispatcher.give(order):
                return True
        return False

    def build(self, type_name: str, near: Place | None = None, by: Units | None = None) -> bool:
        """Send the nearest worker, or the nearest of `by`, to put up one building.

        A free cell is built on as it is. Near anything else, by default your oldest base, a site is
        chosen that blocks little. The cost and the site are set aside at once, and afterwards the
        worker returns to its intention. If it dies or cannot get there, they are free again.

        False, and nothing happens, if there is no worker or site, or the free stock is too small.
        """
        board, product = self._board, self._type(type_name)
        if not any(each.can_move and type_name in each.produces for each in self.state.table.types):
            raise InputError(f"no unit that can walk makes a {type_name}; use `train`")
        builders = [unit for unit in self._makers(product, by) if board.type_of(unit).can_move]
        if not builders or not self.can_afford(type_name):
            return False
        cell = self._cell((board.bases or builders)[0] if near is None else near)
        site = cell if board.is_free(cell) else find_site(board, cell, self._dispatcher.sites())
        if site is None:
            return False
        steps, builder = min((board.distance(cell_of(each), site), each) for each in builders)
        if math.isinf(steps):
            return False
        walk = int(steps) * board.type_of(builder).move_time
        expires = self.state.time + _TIMES_EXPECTED_WALK * walk + _SPARE_FRAMES
        self._dispatcher.add_plan(builder, BuildPlan(product, site, expires))
        return True

    def give(self, order: Order) -> bool:
        """Give one order of your own making. False, and nothing happens, if it is not safe."""
        return self._dispatcher.give(order.plain())

    def _intend(
        self, units: Units, is_able: Callable[[UnitType], bool], intention: Intention | Agent
    ) -> None:
        for unit in self._own(units):
            if is_able(self._board.type_of(unit)):
                self._dispatcher.intentions[unit.id] = intention

    def _makers(self, product: UnitType, among: Units | None) -> list[Unit]:
        """Those that can make it, and are not making or about to make anything."""
        board = self._board

        def is_available(unit: Unit) -> bool:
            busy = board.underway.get(unit.id)
            is_producing = busy is not None and busy.order.action == Action.PRODUCE
            return not is_producing and unit.id not in self._dispatcher.plans

        units = board.own if among is None else self._own(among)
        return [u for u in units if product.name in board.type_of(u).produces and is_available(u)]

    def _own(self, units: Units) -> list[Unit]:
        """As they are now: the caller may have kept them from an earlier frame."""
        given = [units] if isinstance(units, Unit) else list(units)
        for unit in given:
            if unit.player != self.player:
                raise InputError(f"the {unit.type} with the ID {unit.id} is not yours")
        return [self._board.units[unit.id] for unit in given if unit.id in self._board.units]

    def _cell(self, place: Place) -> Cell:
        if isinstance(place, Unit):
            place = cell_of(self._board.units.get(place.id, place))
        x, y = _rounded(place)
        return min(max(x, 0), self.state.width - 1), min(max(y, 0), self.state.height - 1)

    def _type(self, name: str) -> UnitType:
        try:
            return self.state.table[name]
        except KeyError:
            names = ", ".join(self.state.table.numbers)
            raise InputError(f"no unit type is called {name!r}; there are {names}") from None


def _rounded(cell: Cell) -> Cell:
    x, y = cell
    return round(float(x)), round(float(y))
