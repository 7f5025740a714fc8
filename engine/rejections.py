"""Why an order is rejected, in words. They name no cell or unit, so that they can be counted."""

from collections.abc import Mapping

from engine.orders import Action, Order
from engine.state import NEUTRAL, State, Unit

CELL_CLAIMED = "another order has claimed the cell"
OVERSPENT = "it costs more than is left after other production"


def fault_in_names(state: State, unit: Unit | None, order: Order) -> str | None:
    """What keeps an order from being put to the rules at all. It follows the words "the unit"."""
    if unit is None:
        return "does not exist"
    if unit.player == NEUTRAL:
        return "belongs to no player"
    if not Action.WAIT <= order.action <= Action.ATTACK:
        return f"knows no action {order.action}"
    if order.action == Action.PRODUCE and order.product not in state.table.numbers:
        return f"knows no type {order.product!r}"
    return None


def why_illegal(
    state: State, unit: Unit, order: Order, occupants: Mapping[tuple[int, int], Unit]
) -> str:
    """For an order that the rules have found illegal."""
    if fault := _fault_in_unit(state, unit, order):
        return fault
    cell = order.target(unit.x, unit.y)
    if cell is None:
        return "the direction is not 0, 1, 2 or 3"
    x, y = cell
    if not (0 <= x < state.width and 0 <= y < state.height):
        return "the cell is off the map"
    if order.action == Action.ATTACK:
        is_near = (x - unit.x) ** 2 + (y - unit.y) ** 2 <= state.table[unit.type].attack_range ** 2
        return "no enemy is on the cell" if is_near else "the cell is out of range"
    if order.action == Action.HARVEST:
        return "no pile is on the cell"
    if order.action == Action.RETURN:
        return "no base of the player's is on the cell"
    return "the cell is taken" if cell in occupants else "the cell is a wall"


def _fault_in_unit(state: State, unit: Unit, order: Order) -> str | None:
    own = state.table[unit.type]
    match order.action:
        case Action.MOVE if not own.can_move:
            return f"{unit.type} cannot move"
        case Action.ATTACK if not own.can_attack:
            return f"{unit.type} cannot attack"
        case Action.HARVEST | Action.RETURN if not own.can_harvest:
            return f"{unit.type} cannot harvest"
        case Action.HARVEST if unit.resources != 0:
            return "the unit already has a load"
        case Action.RETURN if unit.resources <= 0:
            return "the unit has no load"
        case Action.PRODUCE if order.product not in own.produces:
            return f"{unit.type} cannot produce {order.product}"
        case Action.PRODUCE if state.table[order.product or ""].cost > state.stocks[unit.player]:
            return "it costs more than the stock"
    return None
