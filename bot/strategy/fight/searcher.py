"""The fight search, for Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from bot.scripts.context import listed
from bot.search.objective import Objective
from bot.strategy.bandits import ARM_COUNT
from bot.strategy.fight.search import give_orders, open_fight, run_playouts
from bot.strategy.fight.workspace import ENEMY_DRAWS, MAX_UNRESTRICTED, FightSearch, FightSettings
from bot.strategy.opponents import OpponentModel
from bot.strategy.simulator import OWN_NOISE, GameSimulator, plan_of
from bot.strategy.strategies import Genes, bounded
from engine.agent import Alternative
from engine.budget import Deadline, batches
from engine.compiler.records import as_numpy, copy_bytes
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.kernels.world import IDLE, NONE
from engine.orders import Order

_SHOWN_CHANGES = 8


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """What a planner may ask of one decision. The defaults ask nothing."""

    at_least: Mapping[str, int] = field(default_factory=dict)
    at_most: Mapping[str, int] = field(default_factory=dict)
    """Bounds on the fields of the strategy."""
    max_unrestricted: int = MAX_UNRESTRICTED
    objective: Objective | None = None
    """A task's evaluation, to be mixed with material."""


class FightResult(NamedTuple):
    orders: list[Order]
    playouts: int = 0


class FightSearcher:
    """Works on the state that the simulator loaded last, against its first plans."""

    def __init__(
        self, settings: FightSettings, simulator: GameSimulator, share: float, seed: int
    ) -> None:
        """The plan's own orders come first, and the search gets that share of the budget left."""
        self._settings, self._simulator, self._share = settings, simulator, share
        self._root, self._world = (simulator.compiled.spare_world() for _ in range(2))
        self._fight = FightSearch.new()
        self._fight.settings = FightSettings.packed(settings)
        self._fight.enemy_plans = simulator.simulation.plans
        seed_rng(self._fight.rng, "fights", seed)
        self._table = table = simulator.workspace.bandits
        table.exploration, table.prior_visits = settings.exploration, settings.prior_visits
        table.confidence, table.margin = settings.confidence, settings.margin

    def decide(
        self,
        player: int,
        strategy: Genes,
        model: OpponentModel,
        deadline: Deadline,
        guidance: Guidance,
    ) -> FightResult:
        """Call on every frame, since the search also runs while the fighters are busy."""
        fight, simulator, playouts = self._fight, self._simulator, 0
        self._set_up(player, strategy, guidance)
        start_timer(simulator.timer, deadline.at)
        open_fight(fight, simulator.workspace, simulator.compiled.world, self._root)
        orders = self._orders()
        if fight.unit_count > 0 and not simulator.timer.is_expired:
            share = self._share if self._idle_unrestricted() else self._settings.ponder_share
            as_numpy(fight.enemy_draws)[:] = model.draw(ENEMY_DRAWS)
            playouts = self._search(deadline.share(share))
            start_timer(simulator.timer, deadline.at)
            searched = self._orders()
            orders = orders if simulator.timer.is_expired else searched
        return FightResult(simulator.compiled.unpack_all(orders), playouts)

    def unrestricted(self) -> tuple[int, ...]:
        """The IDs of the units that the last decision searched."""
        return tuple(
            self._simulator.compiled.origin.units[slot].id for slot in self._idle_unrestricted()
        )

    def alternatives(self, played: Sequence[Order]) -> tuple[Alternative, ...]:
        """The last decision, and then its most visited changes to one unit's order.

        A value is the mean change in the player's lead, in resources.
        """
        compiled, table = self._simulator.compiled, self._table
        chosen: list[tuple[int, float, Order]] = []
        others = chosen.copy()
        for pull in as_numpy(table.pulls)[: table.pull_count]:
            bandit, unit = table.bandits[pull.bandit], compiled.origin.units[pull.slot]
            is_tried = (pull.orders != NONE) & (as_numpy(bandit.arm_visits) > 0)
            for arm in np.flatnonzero(is_tried).tolist():
                order, visits = compiled.unpack(int(pull.orders[arm]), unit), bandit.arm_visits[arm]
                weighed = int(visits), float(bandit.arm_totals[arm] / visits), order
                (chosen if arm == pull.arm else others).append(weighed)
        if not chosen:
            return ()
        visits, value, _ = max(chosen, key=itemgetter(0))
        alternatives = [Alternative(orders=tuple(played), visits=visits, value=value)]
        for visits, value, order in nlargest(_SHOWN_CHANGES, others, key=itemgetter(0)):
            orders = tuple(order if each.unit_id == order.unit_id else each for each in played)
            alternatives.append(Alternative(orders=orders, visits=visits, value=value))
        return tuple(alternatives)

    def _set_up(self, player: int, strategy: Genes, guidance: Guidance) -> None:
        fight, most = self._fight, self._settings.max_unrestricted
        fight.player = player
        fight.own_plan = plan_of(bounded(strategy, guidance.at_least, guidance.at_most), OWN_NOISE)
        fight.settings.max_unrestricted = min(guidance.max_unrestricted, most)
        if guidance.objective is not None:
            copy_bytes(fight.objective, guidance.objective, Objective.DTYPE.itemsize)

    def _orders(self) -> list[tuple[int, int]]:
        workspace = self._simulator.workspace
        give_orders(self._fight, workspace, self._simulator.compiled.world)
        return listed(workspace.context.orders)

    def _search(self, deadline: Deadline) -> int:
        if deadline.iterations == 0 or deadline.seconds_left() <= 0:
            return 0
        start_timer(self._simulator.timer, deadline.at)
        most = self._settings.max_trials * ARM_COUNT * int(self._fight.unit_count)
        deadline = replace(deadline, iterations=min(deadline.iterations or most, most))
        done = 0
        for count in batches(deadline):
            run_playouts(self._fight, self._simulator.workspace, self._root, self._world, count)
            done += count
        return done

    def _idle_unrestricted(self) -> list[int]:
        slots = as_numpy(self._fight.units)["slot"][: self._fight.unit_count]
        actions = as_numpy(self._simulator.compiled.world.units)["action"][slots]
        return list(slots[actions == IDLE].tolist())
