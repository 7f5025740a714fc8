"""Guided A3N, for Python."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from bot.scripts.context import listed
from bot.scripts.family.plan import Plan
from bot.scripts.family.staff import Staff
from bot.search.guided.racing import close_skirmish, open_skirmish, race
from bot.search.guided.skirmish import MAX_HEATS, MAX_UNRESTRICTED, Skirmish
from bot.search.pacing import run_in_batches
from bot.settings import Settings
from engine.budget import Deadline
from engine.kernels.dice import seed_dice
from engine.kernels.timer import start_timer
from engine.kernels.world import NONE
from engine.mirror import Mirror
from engine.orders import Order
from engine.records import as_numpy


class FightSettings(Settings):
    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the plan alone decides."""
    contact_margin: int = Field(default=3, ge=0, le=64)
    """A unit is unrestricted this many steps outside its own or an armed enemy's range."""
    playout_frames: int = Field(default=90, ge=2, le=10_000)
    first_heats: int = Field(default=4, ge=1, le=MAX_HEATS)
    max_heats: int = Field(default=108, ge=1, le=MAX_HEATS)
    margin: float = Field(default=0.03, ge=0)
    confidence: float = Field(default=1.0, ge=0)
    """An order is changed when its gain, less this many standard errors, is above the margin."""

    @model_validator(mode="after")
    def _check_heats(self) -> Self:
        if self.max_heats < self.first_heats:
            raise ValueError("max_heats must not be below first_heats")
        return self


class Tactician:
    """Works on the state that was last loaded into the mirror."""

    def __init__(
        self,
        settings: FightSettings,
        mirror: Mirror,
        staff: Staff,
        enemies: Sequence[Plan],
        seed: int,
    ) -> None:
        self._mirror, self._staff = mirror, staff
        self._root, self._world = mirror.spare_world(), mirror.spare_world()
        self._skirmish = skirmish = Skirmish.new()
        for name, value in settings:
            setattr(skirmish, name, value)
        for number, plan in enumerate(enemies):
            skirmish.enemy_plans[number] = plan
        seed_dice(skirmish.dice, "fights", seed)
        self.playouts = 0
        self.objective = skirmish.objective
        """A task's evaluation, to be mixed with material. Its share is 0 unless it is set."""

    def limit_unrestricted(self, count: int) -> None:
        self._skirmish.max_unrestricted = count

    def decide(
        self,
        player: int,
        plan: Plan,
        likely_enemies: Sequence[int],
        deadline: Deadline,
        share: float,
    ) -> list[Order]:
        """`likely_enemies` has the number of an enemy plan for each of `MAX_HEATS` heats.

        The plan's own orders come first, and the search gets that share of what is left.
        """
        skirmish, staff, real = self._skirmish, self._staff, self._mirror.world
        skirmish.own_plan, self.playouts = plan, 0
        timer = staff.context.paths.distances.timer
        start_timer(timer, deadline.at)
        open_skirmish(skirmish, staff, real, self._root, player)
        orders = listed(staff.context.orders)
        if not skirmish.is_done and deadline.seconds_left() > 0:
            as_numpy(skirmish.enemy_of_heat)[:] = likely_enemies
            search_deadline = deadline.share(share)
            start_timer(timer, search_deadline.at)
            self.playouts = run_in_batches(self._race, search_deadline)
            start_timer(timer, deadline.at)
            close_skirmish(skirmish, staff, real, self._world)
            if not timer.is_expired:
                orders = self._chosen() + listed(staff.context.orders)
        return self._mirror.unpack_all(orders)

    def unrestricted(self) -> tuple[int, ...]:
        """The IDs of the last decision's unrestricted units."""
        units = as_numpy(self._skirmish.units)[: self._skirmish.unit_count]
        return tuple(self._mirror.origin.units[slot].id for slot in units["slot"])

    def _race(self, playouts: int) -> bool:
        race(self._skirmish, self._staff, self._root, self._world, playouts)
        return bool(self._skirmish.is_done)

    def _chosen(self) -> list[tuple[int, int]]:
        units = as_numpy(self._skirmish.units)[: self._skirmish.unit_count]
        return list(units[units["chosen"] != NONE][["slot", "chosen"]].tolist())
