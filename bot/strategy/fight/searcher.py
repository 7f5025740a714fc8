"""Guided A3N, for Python."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from bot.scripts.context import listed
from bot.search.pacing import run_in_batches
from bot.settings import Settings
from bot.strategy.fight.racing import close_fight, open_fight, race
from bot.strategy.fight.workspace import MAX_TRIALS, MAX_UNRESTRICTED, FightSearch
from bot.strategy.script.plan import Plan
from bot.strategy.script.workspace import ScriptWorkspace
from engine.budget import Deadline
from engine.compiled_state import CompiledState
from engine.compiler.records import as_numpy
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.kernels.world import NONE
from engine.orders import Order


class FightSettings(Settings):
    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the plan alone decides."""
    contact_margin: int = Field(default=3, ge=0, le=64)
    """A unit is unrestricted this many steps outside its own or an armed enemy's range."""
    playout_frames: int = Field(default=90, ge=2, le=10_000)
    first_trials: int = Field(default=4, ge=1, le=MAX_TRIALS)
    max_trials: int = Field(default=108, ge=1, le=MAX_TRIALS)
    margin: float = Field(default=0.03, ge=0)
    confidence: float = Field(default=1.0, ge=0)
    """An order is changed when its gain, less this many standard errors, is above the margin."""

    @model_validator(mode="after")
    def _check_trials(self) -> Self:
        if self.max_trials < self.first_trials:
            raise ValueError("max_trials must not be below first_trials")
        return self


class FightSearcher:
    """Works on the state that was last loaded into the mirror."""

    def __init__(
        self,
        settings: FightSettings,
        compiled: CompiledState,
        workspace: ScriptWorkspace,
        enemies: Sequence[Plan],
        seed: int,
    ) -> None:
        self._compiled, self._workspace = compiled, workspace
        self._root, self._world = compiled.spare_world(), compiled.spare_world()
        self._fight = fight = FightSearch.new()
        for name, value in settings:
            setattr(fight, name, value)
        for number, plan in enumerate(enemies):
            fight.enemy_plans[number] = plan
        seed_rng(fight.rng, "fights", seed)
        self.playouts = 0
        self.objective = fight.objective
        """A task's evaluation, to be mixed with material. Its share is 0 unless it is set."""

    def limit_unrestricted(self, count: int) -> None:
        self._fight.max_unrestricted = count

    def decide(
        self,
        player: int,
        plan: Plan,
        likely_enemies: Sequence[int],
        deadline: Deadline,
        share: float,
    ) -> list[Order]:
        """`likely_enemies` has the number of an enemy plan for each of `MAX_TRIALS` trials.

        The plan's own orders come first, and the search gets that share of what is left.
        """
        fight, workspace, real = self._fight, self._workspace, self._compiled.world
        fight.own_plan, self.playouts = plan, 0
        timer = workspace.context.paths.distances.timer
        start_timer(timer, deadline.at)
        open_fight(fight, workspace, real, self._root, player)
        orders = listed(workspace.context.orders)
        if not fight.is_done and deadline.seconds_left() > 0:
            as_numpy(fight.enemy_of_trial)[:] = likely_enemies
            search_deadline = deadline.share(share)
            start_timer(timer, search_deadline.at)
            self.playouts = run_in_batches(self._race, search_deadline)
            start_timer(timer, deadline.at)
            close_fight(fight, workspace, real, self._world)
            if not timer.is_expired:
                orders = self._chosen() + listed(workspace.context.orders)
        return self._compiled.unpack_all(orders)

    def unrestricted(self) -> tuple[int, ...]:
        """The IDs of the last decision's unrestricted units."""
        units = as_numpy(self._fight.units)[: self._fight.unit_count]
        return tuple(self._compiled.origin.units[slot].id for slot in units["slot"])

    def _race(self, playouts: int) -> bool:
        race(self._fight, self._workspace, self._root, self._world, playouts)
        return bool(self._fight.is_done)

    def _chosen(self) -> list[tuple[int, int]]:
        units = as_numpy(self._fight.units)[: self._fight.unit_count]
        return list(units[units["chosen"] != NONE][["slot", "chosen"]].tolist())
