"""The paper's domain: four tasks, and the methods that put them in order."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.htn.planner import Domain, Method, Primitive
from bot.htn.settings import Conduct, Conducts, Evaluation, SizeSettings, TaskKey
from bot.htn.situation import Situation
from bot.strategy.script.plan import FIELDS

PLAY = "Play"
"""The compound task that every plan is for."""


@dataclass(frozen=True, kw_only=True)
class Task(Primitive[Situation]):
    """It stays in force until it is done, or one of its needs is no longer met."""

    is_done: Callable[[Situation], bool]
    evaluation: Callable[[SizeSettings], Evaluation]
    conduct: Callable[[Conducts], Conduct] = lambda _: Conduct()

    # What simulation may tune, in `htn`.
    parameters: tuple[str, ...] = FIELDS
    """The fields of the strategy that it may fix."""
    goals: Callable[[Situation], Sequence[Mapping[str, int]]] = lambda _: ()
    """Where it may end, by the fields of `phases.Goal`. Without any, its effect sets one."""
    durations: tuple[int, ...] = ()
    """The frames after which it may end in any case."""


GameDomain = Domain[Situation, Task]


def _has_base(now: Situation) -> bool:
    return now.bases > 0


def _has_collected(now: Situation) -> bool:
    can_go_on = now.size != "small" and (now.stock >= now.barracks_cost or now.barracks > 0)
    return now.workers >= now.targets.workers and (now.stock >= now.stock_target or can_go_on)


def _after_collecting(now: Situation) -> Situation:
    workers, stock = max(now.workers, now.targets.workers), max(now.stock, now.stock_target)
    return replace(now, workers=workers, stock=stock)


COLLECT = Task(
    name="CollectResources",
    needs={
        "a base": _has_base,
        "a pile within reach": lambda now: now.reaches_pile,
        "no threat to a base": lambda now: not now.is_threatened(now.thresholds.collect_divisor),
    },
    is_done=_has_collected,
    effect=_after_collecting,
    evaluation=lambda size: size.collect,
    conduct=lambda conducts: conducts.collect,
)


def _can_build_in_peace(now: Situation) -> bool:
    limits = now.thresholds
    is_huge = now.span >= limits.huge_span
    return not now.is_threatened(limits.huge_build_divisor if is_huge else limits.build_divisor)


def _has_built(now: Situation) -> bool:
    lead = now.targets.army_lead
    has_army = now.army >= now.targets.army or (
        lead is not None and now.army - now.enemy_army > lead
    )
    can_attack = now.reaches_enemy and not (now.size == "small" and now.is_outnumbered)
    return can_attack and has_army and now.barracks >= now.barracks_target


def _after_building(now: Situation) -> Situation:
    return replace(
        now,
        bases=max(now.bases, now.targets.bases),
        barracks=max(now.barracks, now.barracks_target),
        army=max(now.army, now.targets.army),
        reaches_enemy=True,
    )


BUILD = Task(
    name="BuildAndDefend",
    needs={
        "a base, or the means for one": lambda now: (
            now.bases > 0 or (now.workers > 0 and now.stock >= now.base_cost)
        ),
        "stock, or a pile within reach": lambda now: (
            now.stock >= now.barracks_cost or now.reaches_pile
        ),
        "no threat to a base": _can_build_in_peace,
    },
    is_done=_has_built,
    effect=_after_building,
    evaluation=lambda size: size.build,
    conduct=lambda conducts: conducts.build,
)


def _is_under_threat(now: Situation) -> bool:
    return now.is_threatened(now.thresholds.prevent_divisor)


PREVENT = Task(
    name="PreventAttack",
    needs={"a base": _has_base, "a threat to a base": _is_under_threat},
    # Losing the last base also ends the threat to it, but is no success.
    is_done=lambda now: _has_base(now) and not _is_under_threat(now),
    effect=lambda now: replace(now, threat_distance=math.inf),
    evaluation=lambda size: size.prevent,
    conduct=lambda conducts: conducts.prevent,
)

ATTACK = Task(
    name="AttackOpponent",
    needs={
        "an enemy within reach": lambda now: now.reaches_enemy or not now.reaches_pile,
        "enough units": lambda now: not now.is_outnumbered or not now.reaches_pile,
    },
    # It is done when the game is won, and nobody is asked for orders after that.
    is_done=lambda now: False,
    effect=lambda now: now,
    evaluation=lambda size: size.attack,
    conduct=lambda conducts: conducts.attack,
)

TASKS: dict[TaskKey, Task] = {
    "collect": COLLECT,
    "build": BUILD,
    "prevent": PREVENT,
    "attack": ATTACK,
}


def _is_end_game(now: Situation) -> bool:
    is_cramped = now.width < now.thresholds.rush_width and now.workers > 0
    is_ready = (
        now.bases >= now.targets.bases
        and now.barracks >= now.barracks_target
        and now.army >= now.targets.army
        and now.reaches_enemy_building
    )
    return is_cramped or is_ready or not (_has_base(now) and now.reaches_pile and _has_means(now))


def _has_means(now: Situation) -> bool:
    return now.stock > 0 or now.workers > 0


def _is_middle_game(now: Situation) -> bool:
    can_rush = now.size == "small" and now.reaches_enemy and not now.is_far_behind
    return _has_collected(now) and not can_rush


def _is_opening(now: Situation) -> bool:
    is_short = now.stock < now.stock_target or now.workers < now.targets.workers
    return _has_means(now) and (is_short or now.mobile < now.enemy_mobile)


DOMAIN = GameDomain(
    primitives={task.name: task for task in TASKS.values()},
    compounds={
        PLAY: (
            Method(name="end game", applies=_is_end_game, subtasks=(ATTACK.name,)),
            Method(name="defence", applies=_is_under_threat, subtasks=(PREVENT.name,)),
            Method(name="middle game", applies=_is_middle_game, subtasks=(BUILD.name, ATTACK.name)),
            Method(name="opening", applies=_is_opening, subtasks=(COLLECT.name, "Conquer")),
        ),
        "Conquer": (
            Method(name="rush", applies=lambda now: now.size == "small", subtasks=(ATTACK.name,)),
            Method(
                name="build-up",
                applies=lambda now: now.size != "small",
                subtasks=(BUILD.name, ATTACK.name),
            ),
        ),
    },
)
