"""The rules once more, as slowly and plainly as they can be written, to check the kernels by."""

from dataclasses import replace

from engine.orders import Action, Order
from engine.state import NEUTRAL, Underway, Unit
from engine.table import ClashStrategy


class PlainGame:
    """For tables without dice."""

    def __init__(self, state):
        self.start, self.table, self.time = state, state.table, state.time
        self.units = dict(state.by_id)
        self.stocks = list(state.stocks)
        self.underway = {each.order.unit_id: each for each in state.underway}
        self.next_id = max(self.units) + 1
        self.clashes = 0

    def state(self):
        underway = tuple(self.underway.values())
        return replace(
            self.start,
            units=tuple(self.units.values()),
            stocks=tuple(self.stocks),
            underway=underway,
            time=self.time,
        )

    def is_legal(self, order):
        unit = self.units[order.unit_id]
        kind, cell = self.table[unit.type], order.target(unit.x, unit.y)
        if order.action == Action.WAIT:
            return True
        if cell is None or not (
            0 <= cell[0] < self.start.width and 0 <= cell[1] < self.start.height
        ):
            return False
        other = self._at(cell)
        if other is None:
            if order.action == Action.PRODUCE:
                able = (
                    order.product in kind.produces and self._cost(order) <= self.stocks[unit.player]
                )
            else:
                able = order.action == Action.MOVE and kind.can_move
            return able and not self.start.is_wall(*cell)
        return {
            Action.HARVEST: kind.can_harvest
            and not unit.resources
            and self.table[other.type].is_resource,
            Action.RETURN: kind.can_harvest
            and unit.resources > 0
            and other.player == unit.player
            and self.table[other.type].is_stockpile,
            Action.ATTACK: kind.can_attack
            and other.player not in (unit.player, NEUTRAL)
            and (other.x - unit.x) ** 2 + (other.y - unit.y) ** 2 <= kind.attack_range**2,
        }.get(order.action, False)

    def issue(self, order):
        if order.action == Action.WAIT or not self.is_legal(order):
            order = Order.wait(order.unit_id, self._duration(order))
        outcome = order
        for other, start in list(self.underway.values()):
            if not self._clash(order, other):
                continue
            if start < self.time:
                outcome = Order.wait(order.unit_id, 1)
                continue
            frames = min(self._duration(other), self._duration(outcome))
            both = self.table.clash_strategy == ClashStrategy.CANCEL_BOTH
            if both or self.clashes % 2 == 0:
                outcome = Order.wait(order.unit_id, frames)
            if both or self.clashes % 2 == 1:
                self.underway[other.unit_id] = Underway(Order.wait(other.unit_id, frames), start)
            self.clashes += 1
        self.underway[order.unit_id] = Underway(outcome, self.time)

    def advance(self):
        self.time += 1
        due = [
            order
            for order, start in self.underway.values()
            if start + self._duration(order) <= self.time
        ]
        actors = dict(self.units)
        for order in due:
            self.underway.pop(order.unit_id, None)
            self._carry_out(order, actors[order.unit_id])

    def _carry_out(self, order, unit):
        kind, cell = self.table[unit.type], order.target(unit.x, unit.y)
        other = self._at(cell)
        if order.action == Action.MOVE:
            self._change(unit, x=cell[0], y=cell[1])
        elif order.action == Action.ATTACK and other:
            self._change(other, gone=other.hp <= kind.min_damage, hp=other.hp - kind.min_damage)
        elif order.action == Action.HARVEST and other and self.table[other.type].is_resource:
            left = other.resources - kind.harvest_amount
            self._change(other, gone=left <= 0, resources=left)
            self._change(unit, resources=kind.harvest_amount)
        elif order.action == Action.RETURN and other and self.table[other.type].is_stockpile:
            self.stocks[unit.player] += unit.resources
            self._change(unit, resources=0)
        elif order.action == Action.PRODUCE and self._cost(order) <= self.stocks[unit.player]:
            self.stocks[unit.player] -= self._cost(order)
            hp = self.table[order.product].hp
            self.units[self.next_id] = Unit(self.next_id, order.product, unit.player, *cell, 0, hp)
            self.next_id += 1

    def _change(self, unit, gone=False, **fields):
        if gone:
            del self.units[unit.id]
            self.underway.pop(unit.id, None)
        elif unit.id in self.units:
            self.units[unit.id] = self.units[unit.id]._replace(**fields)

    def _clash(self, new, old):
        player = self.units[new.unit_id].player
        if self._claim(new) and self._claim(new) == self._claim(old):
            return True
        old_cost = self._cost(old) if self.units[old.unit_id].player == player else 0
        return self._cost(new) > 0 and self._cost(new) + old_cost > self.stocks[player]

    def _claim(self, order):
        unit = self.units[order.unit_id]
        return order.action in (Action.MOVE, Action.PRODUCE) and order.target(unit.x, unit.y)

    def _cost(self, order):
        return self.table[order.product].cost if order.action == Action.PRODUCE else 0

    def _duration(self, order):
        return order.duration(self.table[self.units[order.unit_id].type], self.table)

    def _at(self, cell):
        return next((unit for unit in self.units.values() if (unit.x, unit.y) == cell), None)
