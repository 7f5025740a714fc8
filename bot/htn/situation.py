"""The abstract state that the planner works on: counts, stock and what can be reached."""

import math
from dataclasses import dataclass

from bot.htn.settings import Size, Targets, Thresholds


@dataclass(frozen=True, kw_only=True)
class Situation:
    """One player's view. A planned task changes it with `dataclasses.replace`."""

    thresholds: Thresholds
    targets: Targets
    width: int
    span: int
    base_cost: int
    barracks_cost: int
    starting_stock: int

    frame: int
    stock: int
    bases: int
    barracks: int
    workers: int
    army: int
    enemy_workers: int
    enemy_army: int
    reaches_pile: bool
    far_piles: int
    """Those within reach that no base is near, and that are not nearer the enemy."""
    reaches_enemy: bool
    reaches_enemy_building: bool
    threat_distance: float
    """From a base to the nearest mobile enemy that can reach it; infinite without one."""

    @property
    def size(self) -> Size:
        return self.thresholds.size_of(self.span)

    @property
    def mobile(self) -> int:
        return self.workers + self.army

    @property
    def enemy_mobile(self) -> int:
        return self.enemy_workers + self.enemy_army

    @property
    def barracks_target(self) -> int:
        """Workers alone are no use against an enemy that they cannot reach."""
        return self.targets.barracks if self.reaches_enemy else max(self.targets.barracks, 1)

    @property
    def stock_target(self) -> int:
        return max(self.barracks_cost * self.barracks_target, self.starting_stock)

    @property
    def is_far_behind(self) -> bool:
        return self.mobile < self.enemy_mobile - self.thresholds.deficit

    @property
    def is_outnumbered(self) -> bool:
        if self.size == "small":
            return self.is_far_behind and self.army <= self.enemy_workers / 2
        is_weak = self.army < min(self.targets.army, self.enemy_army)
        return is_weak and self.mobile < self.enemy_mobile

    def threat_radius(self, divisor: float) -> int:
        return math.floor(self.span / divisor)

    def is_threatened(self, divisor: float) -> bool:
        return self.threat_distance < self.threat_radius(divisor)
