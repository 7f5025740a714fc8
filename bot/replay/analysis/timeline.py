"""One pass over a game, which turns its states into events and time series."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.replay.model import Frame, Replay
from engine.agent import PlanNode, Thoughts
from engine.fog import visible_cells
from engine.orders import Action, Order
from engine.outcome import Turn
from engine.state import NEUTRAL, State, Unit
from engine.table import UnitType

Aimed = dict[tuple[int, int], list[Unit]]
"""The attackers of the cell where a unit stood, and then of the cell that it stepped to, if any."""


class EconomySample(NamedTuple):
    """How one player stood, from `time` until the next sample."""

    time: int
    income: int
    """All the resources brought home so far."""
    stock: int
    army: int
    """The cost of the fighting units that do not harvest."""
    material: float
    """Stock, loads, and each unit's cost scaled by its hit points."""


class Build(NamedTuple):
    frame: int
    """When the order was given."""
    type: str


class Hit(NamedTuple):
    """Damage that one unit took."""

    time: int
    victim: Unit
    attacker: str | None
    """The type of a unit that hit it, unless none was in sight."""
    is_fatal: bool


class DecisionStats(NamedTuple):
    time: int
    milliseconds: float
    iterations: int
    value: float | None


class Annotation(NamedTuple):
    frame: int
    text: str


@dataclass
class PlayerTimeline:
    """What one player did."""

    samples: list[EconomySample] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
    decisions: list[DecisionStats] = field(default_factory=list)
    plans: list[Annotation] = field(default_factory=list)
    trees: list[tuple[int, tuple[PlanNode, ...]]] = field(default_factory=list)
    incidents: list[Annotation] = field(default_factory=list)
    """Late frames, illegal orders and faults."""
    plan: str | None = None
    income: int = 0
    attacks: int = 0
    wasted_attacks: int = 0
    late: int = 0
    rejections: Counter[str] = field(default_factory=Counter)
    """Its illegal orders, by reason."""
    faults: int = 0
    unit_frames: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    """By type: the frames that its units lived, summed."""
    idle_frames: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))


class Timeline:
    """The events and time series of a game. Add its frames in order."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.sides = (PlayerTimeline(), PlayerTimeline())
        self.hits: list[Hit] = []
        self.seats: set[int] = set()
        """The players whose turns were recorded."""
        self._previous: Frame | None = None
        self._types = {each.name: each for each in replay.start.table.types}

    @classmethod
    def of(cls, replay: Replay) -> "Timeline":
        timeline = cls(replay)
        for frame in replay.frames():
            timeline.add(frame)
        return timeline

    def add(self, frame: Frame) -> None:
        state, previous = frame.state, self._previous
        if previous is not None:
            self._count_idle(previous.state, state)
            self._note_builds(previous.state, state)
            self._note_effects(previous, state)
        before = previous and (previous.state.units, previous.state.stocks)
        if before != (state.units, state.stocks):
            for player in (0, 1):
                self._sample(state, player)
        for player, turn in frame.turns.items():
            self.seats.add(player)
            _note_turn(self.sides[player], state.time, turn)
        self._previous = frame

    def _sample(self, state: State, player: int) -> None:
        side, stock = self.sides[player], state.stocks[player]
        army, material = 0, float(stock)
        for unit in state.units_of(player):
            kind = self._types[unit.type]
            army += kind.cost if is_soldier(kind) else 0
            material += kind.cost * unit.hp / max(kind.hp, 1) + unit.resources
        sample = EconomySample(state.time, side.income, stock, army, round(material, 2))
        if not side.samples or side.samples[-1][1:] != sample[1:]:
            side.samples.append(sample)

    def _count_idle(self, before: State, after: State) -> None:
        """A unit worked between two states if an order other than a wait spans them."""
        frames = after.time - before.time
        orders = (*before.underway, *after.underway)
        working = {order.unit_id for order, _ in orders if order.action != Action.WAIT}
        for unit in before.units:
            if unit.player != NEUTRAL:
                side = self.sides[unit.player]
                side.unit_frames[unit.type] += frames
                if unit.id not in working:
                    side.idle_frames[unit.type] += frames

    def _note_builds(self, before: State, after: State) -> None:
        for each in after.underway:
            order, start = each
            if order.action == Action.PRODUCE and each not in before.underway:
                player = after.by_id[order.unit_id].player
                builds, build = self.sides[player].builds, Build(start, order.product or "")
                # Under fog, an enemy's order can come into sight more than once.
                if start >= before.time or build not in builds:
                    builds.append(build)

    def _note_effects(self, previous: Frame, after: State) -> None:
        before = previous.state
        attackers: defaultdict[tuple[int, int], list[Unit]] = defaultdict(list)
        stepped: dict[int, tuple[int, int] | None] = {}
        for actor, order in self._due(previous, after.time):
            if order.action == Action.ATTACK:
                attackers[order.x, order.y].append(actor)
            elif order.action == Action.MOVE:
                stepped[actor.id] = order.target(actor.x, actor.y)
            elif order.action == Action.RETURN:
                now = after.by_id.get(actor.id)
                self.sides[actor.player].income += actor.resources - (now.resources if now else 0)
        for unit in before.units if before.units != after.units else ():
            if unit.player != NEUTRAL and after.by_id.get(unit.id) != unit:
                cells = filter(None, ((unit.x, unit.y), stepped.get(unit.id)))
                self._note_hit(unit, after, {cell: attackers.get(cell, []) for cell in cells})
        for missed in attackers.values():
            for actor in missed:
                self.sides[actor.player].attacks += 1
                self.sides[actor.player].wasted_attacks += 1

    def _note_hit(self, unit: Unit, after: State, aimed: Aimed) -> None:
        """Record what hit the unit, and take the attacks that were needed out of `aimed`."""
        now = after.by_id.get(unit.id)
        damage = unit.hp - (now.hp if now else 0)
        may_be_hidden = self.replay.is_one_sided and unit.player not in self.seats
        if damage <= 0 or (now is None and may_be_hidden and not self._is_dead(unit, after, aimed)):
            return
        attacker = None
        for attackers in aimed.values():
            while attackers and damage > 0:
                attacker = attackers.pop(0)
                damage -= self._types[attacker.type].min_damage
                self.sides[attacker.player].attacks += 1
        self.hits.append(Hit(after.time, unit, attacker and attacker.type, now is None))

    def _is_dead(self, enemy: Unit, after: State, aimed: Aimed) -> bool:
        """Whether an enemy that is gone was killed, or may only be out of sight."""
        if not any(aimed.values()):
            return False
        *_, last_aimed = aimed.values()
        if sum(self._types[each.type].min_damage for each in last_aimed) >= enemy.hp:
            return True
        ys, xs = visible_cells(after, 1 - enemy.player).nonzero()
        return aimed.keys() <= set(zip(xs.tolist(), ys.tolist(), strict=True))

    def _due(self, previous: Frame, time: int) -> Iterator[tuple[Unit, Order]]:
        """The orders, other than waits, that take effect by `time`, with their units."""
        state = previous.state
        given = [(order, state.time) for turn in previous.turns.values() for order in turn.orders]
        for order, start in (*state.underway, *given):
            actor = state.by_id.get(order.unit_id)
            if order.action == Action.WAIT or actor is None or actor.player == NEUTRAL:
                continue
            is_known = order.action != Action.PRODUCE or order.product in self._types
            if is_known and start + order.duration(self._types[actor.type], state.table) <= time:
                yield actor, order


def is_soldier(kind: UnitType) -> bool:
    return kind.can_attack and not kind.can_harvest


def is_decision(turn: Turn) -> bool:
    """Whether the player ordered or searched, rather than passed with all units busy."""
    thoughts = turn.thoughts
    searched = thoughts and (thoughts.iterations or thoughts.options or thoughts.expected)
    return bool(turn.orders or turn.late or searched)


def _has_new_tree(thoughts: Thoughts) -> bool:
    """A new plan may begin with the same task as the old one."""
    return bool(thoughts.tree and thoughts.reason)


def _note_turn(side: PlayerTimeline, time: int, turn: Turn) -> None:
    thoughts = turn.thoughts
    if is_decision(turn):
        iterations, value = (thoughts.iterations, thoughts.value) if thoughts else (0, None)
        side.decisions.append(DecisionStats(time, turn.milliseconds, iterations, value))
    if thoughts and thoughts.plan and (thoughts.plan != side.plan or _has_new_tree(thoughts)):
        side.plan = thoughts.plan
        side.plans.append(
            Annotation(time, ": ".join(filter(None, (thoughts.plan, thoughts.reason))))
        )
    if thoughts and thoughts.tree:
        side.trees.append((time, thoughts.tree))
    side.late += turn.late
    side.rejections.update(reason for _, reason in turn.illegal)
    side.faults += turn.fault is not None
    texts = [f"late, at {turn.milliseconds:g} ms"] if turn.late else []
    texts += [f"fault: {turn.fault}"] if turn.fault is not None else []
    texts += [f"illegal order for unit {order.unit_id}: {why}" for order, why in turn.illegal]
    side.incidents.extend(Annotation(time, text) for text in texts)
