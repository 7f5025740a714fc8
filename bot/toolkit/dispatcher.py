"""Keeps one player's intentions from frame to frame, and turns them into orders."""

from dataclasses import replace

from bot.toolkit.board import Board, Cell, cell_of, direction_to
from bot.toolkit.building import BuildPlan
from bot.toolkit.intentions import Intention, walk_beside
from bot.toolkit.scouting import Scouting
from engine.agent import Agent
from engine.budget import Deadline
from engine.orders import Action, Order
from engine.rejections import fault_in_names
from engine.state import State, Underway, Unit

_LEAST_UNITS = 32
"""So many get their orders even when the time is up."""


class Dispatcher:
    """A unit has at most one intention and one build plan, and the plan goes first."""

    def __init__(self, board: Board, scouting: Scouting) -> None:
        self.board, self.scouting = board, scouting
        self.intentions: dict[int, Intention | Agent] = {}
        """By the unit's ID. An agent gives the orders of the units that were handed to it."""
        self.plans: dict[int, BuildPlan] = {}

    def begin_frame(self, state: State, deadline: Deadline) -> None:
        board = self.board
        board.load(state, deadline)
        self.scouting.observe(state)
        self.intentions = {
            unit.id: each
            for unit in board.own
            if (each := self.intentions.get(unit.id)) is not None
            and (isinstance(each, Agent) or not each.is_done(board, unit))
        }
        self.plans = {
            unit_id: plan
            for unit_id, plan in self.plans.items()
            if unit_id in board.units and state.time < plan.expires and board.is_open(plan.site)
        }
        for plan in self.plans.values():
            board.reserve(plan.site)

    @property
    def stock(self) -> int:
        return self.board.unspent - sum(plan.type.cost for plan in self.plans.values())

    def sites(self) -> set[Cell]:
        """Of the plans, and of all production under way."""
        board = self.board
        orders = (order for order, _ in board.underway.values() if order.action == Action.PRODUCE)
        cells = (order.target(*cell_of(board.units[order.unit_id])) for order in orders)
        return {*filter(None, cells), *(plan.site for plan in self.plans.values())}

    def add_plan(self, builder: Unit, plan: BuildPlan) -> None:
        self.plans[builder.id] = plan
        self.board.reserve(plan.site)

    def drop_plan(self, builder: Unit) -> None:
        if plan := self.plans.pop(builder.id, None):
            self.board.release(plan.site)

    def give(self, order: Order) -> bool:
        """Any order at all, if it is sound and leaves what the plans will cost."""
        board = self.board
        unit = board.units.get(order.unit_id)
        if unit is None or unit.player != board.player or unit.id in board.underway:
            return False
        if fault_in_names(board.state, unit, order):
            return False
        is_production = order.action == Action.PRODUCE
        if is_production and board.state.table[order.product or ""].cost > self.stock:
            return False
        return board.give(order)

    def end_frame(self, deadline: Deadline) -> list[Order]:
        board = self.board
        idle = [unit for unit in board.own if unit.id not in board.underway]
        for builder in idle:
            if builder.id in self.plans:
                self._build(builder)
        # Others come first on each frame, so that all get a turn when the time runs short.
        first = board.state.time * _LEAST_UNITS % max(len(idle), 1)
        sites = {plan.site for plan in self.plans.values()}
        for done, unit in enumerate(idle[first:] + idle[:first]):
            if done >= _LEAST_UNITS and deadline.seconds_left() < 0:
                break
            if unit.id not in self.plans and unit.id not in board.underway:
                self._follow_intention(unit, is_in_the_way=cell_of(unit) in sites)
        agents = {id(each): each for each in self.intentions.values() if isinstance(each, Agent)}
        for done, agent in enumerate(agents.values()):
            self._ask(agent, deadline.share(1 / (len(agents) - done)))
        return board.orders

    def _build(self, builder: Unit) -> None:
        board, plan = self.board, self.plans[builder.id]
        direction = direction_to(builder, plan.site)
        if direction is None:
            if step := walk_beside(board, builder, plan.site):
                board.give(step)
            return
        self.drop_plan(builder)
        if not self.give(Order.produce(builder.id, int(direction), plan.type.name)):
            self.add_plan(builder, plan)

    def _follow_intention(self, unit: Unit, *, is_in_the_way: bool) -> None:
        board, intention = self.board, self.intentions.get(unit.id)
        order = intention.next_order(board, unit) if isinstance(intention, Intention) else None
        if is_in_the_way and (order is None or order.action != Action.ATTACK):
            order = board.step_aside(unit)
        if order:
            board.give(order)

    def _ask(self, agent: Agent, deadline: Deadline) -> None:
        """It is shown a state in which only its units are idle, and the plans are paid for."""
        board, state = self.board, self.board.state
        idle = {unit.id: unit for unit in board.own if unit.id not in board.underway}
        its_own = {n for n in idle if self.intentions.get(n) is agent and n not in self.plans}
        waits = (Underway(Order.wait(n), state.time) for n in idle if n not in its_own)
        stocks = list(state.stocks)
        stocks[board.player] -= board.unspent - self.stock
        shown = replace(
            state, stocks=(stocks[0], stocks[1]), underway=(*board.underway.values(), *waits)
        )
        for order in agent.act(shown, board.player, deadline):
            if order.unit_id in its_own:
                self.give(order.plain())
