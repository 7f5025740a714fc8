"""Validates what an agent returns or raises, since it may be a user's own."""

from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Real
from operator import index
from reprlib import repr as brief
from typing import Any

from engine.agent import Agent, Alternative, Option, PlanNode, Thoughts
from engine.budget import Deadline
from engine.limits import MAX_NUMBER, MAX_UNIT_ID, MAX_UNITS
from engine.orders import Action, Order
from engine.state import State

MAX_ALTERNATIVES = 16
MAX_OPTIONS = MAX_EXPECTED = 1024
MAX_TEXT = 1000
MAX_PLAN_NODES = 64


def orders_of(agent: Agent, state: State, player: int, deadline: Deadline) -> list[Order]:
    """Call `act`, and check what kind of thing came back."""
    answer: Any = agent.act(state, player, deadline)
    orders = list(answer) if isinstance(answer, Iterable) else [answer]
    try:
        return list(map(_order, orders))
    except TypeError as error:
        raise TypeError(f"act must return a list of Order: {error}") from None


def checked_thoughts(agent: Agent) -> tuple[Thoughts | None, str | None]:
    """Call `thoughts`, and give the fields that are sound and what is wrong with the rest."""
    try:
        thoughts: object = agent.thoughts()
    except (Exception, SystemExit) as error:
        return None, f"it raised {describe(error)}"
    if thoughts is None:
        return None, None
    if not isinstance(thoughts, Thoughts):
        return None, f"it must return Thoughts or None, but gave {brief(thoughts)}"
    fields, faults = {}, []
    for name, convert in _FIELDS.items():
        try:
            if (value := getattr(thoughts, name)) is not None:
                fields[name] = convert(value)
        except Exception as error:
            faults.append(f"{name}: {error}")
    return Thoughts(**fields), "; ".join(faults) or None


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return storable(f"SystemExit: it called sys.exit({error.code!r})")
    return storable(f"{type(error).__name__}: {error}")


def storable(value: object) -> str:
    """Text from an agent that fits a line of JSON: not too long, and valid UTF-8."""
    return str(value)[:MAX_TEXT].encode(errors="backslashreplace").decode()


def _order(order: object) -> Order:
    """The order with Python's own integers in place of NumPy's, all within Java's range."""
    if not isinstance(order, Order):
        raise TypeError(f"{brief(order)} is not an Order")
    unit_id, action, parameter, product, x, y = order
    # Crowds give thousands of orders a frame, nearly all plain already.
    is_plain = int is type(unit_id) is type(parameter) is type(x) is type(y)
    if not (is_plain and type(action) is Action and product is None and type(order) is Order):
        unit_id, parameter, x, y = map(index, (unit_id, parameter, x, y))
        product = None if product is None else storable(product)
        order = Order(unit_id, Action(action), parameter, product, x, y)
    if max(abs(parameter), abs(x), abs(y)) > MAX_NUMBER:
        raise ValueError(f"{order!r} holds a number past {MAX_NUMBER}")
    return order


def _within(number: Any, lowest: int, highest: int) -> Any:
    if not (isinstance(number, Real) and lowest <= number <= highest):  # type: ignore[operator]
        raise ValueError(f"{brief(number)} is not a number from {lowest} to {highest}")
    return number


def _count(number: object) -> int:
    return int(_within(number, 0, MAX_NUMBER))


def _value(number: object) -> float:
    return float(_within(number, -MAX_NUMBER, MAX_NUMBER))


def _unit_ids(numbers: Iterable[object]) -> tuple[int, ...]:
    first = islice(numbers, MAX_UNITS)
    return tuple(int(_within(each, -MAX_UNIT_ID, MAX_UNIT_ID)) for each in first)


def _alternatives(alternatives: Iterable[object]) -> tuple[Alternative, ...]:
    return tuple(map(_alternative, islice(alternatives, MAX_ALTERNATIVES)))


def _alternative(given: object) -> Alternative:
    if not isinstance(given, Alternative):
        raise TypeError(f"{brief(given)} is not an Alternative")
    orders = tuple(map(_storable_order, islice(given.orders, MAX_UNITS)))
    return Alternative(orders=orders, visits=_count(given.visits), value=_value(given.value))


def _options(options: Iterable[object]) -> tuple[Option, ...]:
    return tuple(map(_option, islice(options, MAX_OPTIONS)))


def _option(given: object) -> Option:
    if not isinstance(given, Option):
        raise TypeError(f"{brief(given)} is not an Option")
    value, prior = (None if each is None else _value(each) for each in (given.value, given.prior))
    return Option(_storable_order(given.order), _count(given.visits), value, prior)


def _expected(line: Iterable[tuple[object, object]]) -> tuple[tuple[int, Order], ...]:
    first = islice(line, MAX_EXPECTED)
    return tuple((_count(frame), _storable_order(order)) for frame, order in first)


def _tree(nodes: Iterable[object]) -> tuple[PlanNode, ...]:
    return tuple(map(_plan_node, islice(nodes, MAX_PLAN_NODES)))


def _plan_node(given: object) -> PlanNode:
    if not isinstance(given, PlanNode):
        raise TypeError(f"{brief(given)} is not a PlanNode")
    depth = int(_within(given.depth, 0, MAX_PLAN_NODES))
    return PlanNode(depth, storable(given.text), bool(given.is_in_force))


def _storable_order(given: object) -> Order:
    order = _order(given)
    if abs(order.unit_id) > MAX_UNIT_ID:
        raise ValueError(f"{order!r} names a unit past {MAX_UNIT_ID}")
    return order


_FIELDS: dict[str, Callable[[Any], Any]] = {
    "iterations": _count,
    "value": _value,
    "unrestricted": _unit_ids,
    "alternatives": _alternatives,
    "options": _options,
    "expected": _expected,
    "plan": storable,
    "reason": storable,
    "tree": _tree,
}
