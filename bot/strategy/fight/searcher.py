"""The fight search, for Python: a table of bandits for each thread, merged at the root."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from bot.scripts.context import listed
from bot.search.objective import Objective
from bot.search.threads import ThreadTeam, run_batches
from bot.strategy.fight.explaining import logged_line, options_weighed
from bot.strategy.fight.search import give_orders, merge_bandits, open_fight, run_playouts
from bot.strategy.fight.workspace import ENEMY_DRAWS, MAX_UNRESTRICTED, FightSearch, FightSettings
from bot.strategy.opponents import OpponentModel
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.policy import ARM_COUNT
from bot.strategy.script.trajectory import Step, set_up_log
from bot.strategy.simulator import OWN_NOISE, GameSimulator, plan_of
from bot.strategy.strategies import Genes, bounded
from engine.agent import Thoughts
from engine.budget import Deadline
from engine.compiler.records import as_numpy, copy_bytes
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.kernels.world import IDLE
from engine.orders import Order

_SECONDS_FOR_LINE = 0.01
_TRACE_FRAMES = 200
"""Far longer than in training, since many playouts average the luck out."""
_MERGES = 2
"""A unit's bandit depends on its friends' orders, which a merge may change."""
_NO_DECISIONS = np.empty(0, Step.DTYPE)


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


class FightWorker:
    """One thread's search, on the state that its simulator loaded last."""

    def __init__(self, settings: FightSettings, simulator: GameSimulator, *seed: object) -> None:
        self.simulator, self.workspace = simulator, simulator.workspace
        self.root, self.world = (simulator.compiled.spare_world() for _ in range(2))
        self.fight = FightSearch.new()
        self.fight.settings = FightSettings.packed(settings)
        self.fight.enemy_plans = simulator.simulation.plans
        self._most_unrestricted, table = settings.max_unrestricted, self.workspace.bandits
        seed_rng(self.fight.rng, "fights", *seed)
        table.exploration, table.prior_visits = settings.exploration, settings.prior_visits
        table.confidence, table.margin = settings.confidence, settings.margin
        set_up_log(self.workspace.log, _TRACE_FRAMES)

    def open(self, player: int, plan: ScriptPlan, guidance: Guidance, deadline: Deadline) -> None:
        fight = self.fight
        fight.player, fight.own_plan = player, plan
        fight.settings.max_unrestricted = min(guidance.max_unrestricted, self._most_unrestricted)
        if guidance.objective is not None:
            copy_bytes(fight.objective, guidance.objective, Objective.DTYPE.itemsize)
        start_timer(self.simulator.timer, deadline.at)
        open_fight(fight, self.workspace, self.simulator.compiled.world, self.root)

    def search(self, deadline: Deadline) -> int:
        start_timer(self.simulator.timer, deadline.at)
        return run_batches(deadline, self.play_out)

    def play_out(self, count: int) -> None:
        run_playouts(self.fight, self.workspace, self.root, self.world, count)

    def orders(self) -> list[tuple[int, int]]:
        give_orders(self.fight, self.workspace, self.simulator.compiled.world)
        return listed(self.workspace.context.orders)


class FightSearcher:
    """The enemy follows the simulators' first plans."""

    def __init__(
        self, settings: FightSettings, simulators: Sequence[GameSimulator], share: float, seed: int
    ) -> None:
        """The plan's own orders come first, and the search gets that share of the budget left."""
        self._settings, self._share = settings, share
        self._workers = [
            FightWorker(settings, simulator, seed, number)
            for number, simulator in enumerate(simulators)
        ]
        self._main, *self._helpers = self._workers
        self._decisions = _NO_DECISIONS

    def decide(
        self,
        player: int,
        strategy: Genes,
        model: OpponentModel,
        deadline: Deadline,
        guidance: Guidance,
        team: ThreadTeam,
    ) -> FightResult:
        """Call on every frame, since the search also runs while the fighters are busy."""
        main, playouts = self._main, 0
        plan = plan_of(bounded(strategy, guidance.at_least, guidance.at_most), OWN_NOISE)
        main.open(player, plan, guidance, deadline)
        orders, self._decisions = main.orders(), _NO_DECISIONS
        if main.fight.unit_count > 0 and not main.simulator.timer.is_expired:
            is_deciding = bool(self._idle_unrestricted())
            share = deadline.share(self._share if is_deciding else self._settings.ponder_share)
            for helper in self._helpers:
                helper.open(player, plan, guidance, share)
            playouts = self._search(model, share, team)
            if is_deciding:
                orders = self._searched_orders(deadline) or orders
        return FightResult(main.simulator.compiled.unpack_all(orders), playouts)

    def explain(self, thoughts: Thoughts) -> Thoughts:
        """Add what the last decision weighed, and the line that it expects."""
        main, compiled = self._main, self._main.simulator.compiled
        units = tuple(compiled.origin.units[slot].id for slot in self._idle_unrestricted())
        if len(self._decisions) == 0:
            return replace(thoughts, unrestricted=units)
        options = tuple(options_weighed(main.workspace, compiled, self._decisions))
        start_timer(main.simulator.timer, time.perf_counter() + _SECONDS_FOR_LINE)
        main.play_out(0)
        last = compiled.origin.time + self._settings.search_frames
        line = tuple(each for each in logged_line(main.workspace, compiled) if each[0] <= last)
        return replace(thoughts, unrestricted=units, options=options, expected=line)

    def _search(self, model: OpponentModel, deadline: Deadline, team: ThreadTeam) -> int:
        if deadline.iterations == 0 or deadline.seconds_left() <= 0:
            return 0
        enemies = model.draw(ENEMY_DRAWS)
        for worker in self._workers:
            as_numpy(worker.fight.enemy_draws)[:] = enemies
        most = self._settings.max_trials * ARM_COUNT * int(self._main.fight.unit_count)
        deadline = replace(deadline, iterations=min(deadline.iterations or most, most))
        return sum(team.run([worker.search for worker in self._workers], deadline))

    def _searched_orders(self, deadline: Deadline) -> list[tuple[int, int]] | None:
        """`None` if the time ran out."""
        main, log = self._main, self._main.workspace.log
        start_timer(main.simulator.timer, deadline.at)
        orders = main.orders()
        for _ in range(_MERGES if self._helpers else 0):
            for helper in self._helpers:
                merge_bandits(main.workspace, helper.workspace)
            orders = main.orders()
        if main.simulator.timer.is_expired:
            return None
        self._decisions = as_numpy(log.steps)[: log.step_count].copy()
        return orders

    def _idle_unrestricted(self) -> list[int]:
        fight = self._main.fight
        slots = as_numpy(fight.units)["slot"][: fight.unit_count]
        actions = as_numpy(self._main.simulator.compiled.world.units)["action"][slots]
        return list(slots[actions == IDLE].tolist())
