"""The domain of `htn`: more tasks, with parameters, and methods that simulation chooses among."""

from collections.abc import Callable
from dataclasses import replace

from bot.htn.domain import ATTACK, BUILD, COLLECT, PLAY, PREVENT, GameDomain, Task
from bot.htn.planner import Method
from bot.htn.settings import Conduct
from bot.htn.situation import Situation
from bot.strategy.script.plan import BEFORE_BARRACKS

_ECONOMY = ("harvesters", "militia", "barracks", "workers_before_barracks", "stock_before_barracks")
_SOLDIERS = ("opener", "opener_count", "light_share", "heavy_share", "ranged_share")
_DEFENCE = ("militia_stance", "rally_distance", "guard_radius", "alarm_radius", "muster_radius")
_OFFENCE = ("militia", "militia_stance", "local_odds", "falls_back", "targeting", "caution")
_SHORT, _LONG = (100, 200, 400), (300, 600, 1200)


def _never(_: Situation) -> bool:
    return False


def _always(_: Situation) -> bool:
    return True


def _unchanged(now: Situation) -> Situation:
    return now


def _raised(conduct: Conduct, **at_least: int) -> Conduct:
    """With the bounds that make a task what it is."""
    return conduct.model_copy(update={"at_least": at_least | conduct.at_least})


def _option(
    name: str, *subtasks: str, when: Callable[[Situation], bool] = _always
) -> Method[Situation]:
    return Method(name=name, applies=when, subtasks=subtasks, is_option=True)


# The paper's four, which here end at a goal that simulation tunes, and not at a fixed target.
_COLLECT = replace(
    COLLECT,
    is_done=_never,
    parameters=_ECONOMY + _DEFENCE,
    goals=lambda now: [
        *({"workers": now.workers + more} for more in (1, 2, 4)),
        *({"stock": cost} for cost in (now.barracks_cost, now.base_cost) if now.stock < cost),
    ],
    durations=_SHORT,
)
_BUILD = replace(
    BUILD,
    needs={words: holds for words, holds in BUILD.needs.items() if "threat" not in words},
    is_done=_never,
    parameters=_ECONOMY + _SOLDIERS + _DEFENCE + ("barracks_forward", "youngest_builds"),
    goals=lambda now: [{"army": now.army + more} for more in (1, 2, 4, 7)],
    durations=_LONG,
)
_PREVENT = replace(
    PREVENT, parameters=_DEFENCE + _SOLDIERS + ("militia", "caution"), durations=_SHORT
)
_ATTACK = replace(
    ATTACK,
    needs={"an enemy within reach": ATTACK.needs["an enemy within reach"]},
    parameters=_OFFENCE + _ECONOMY + _SOLDIERS + ("guards",),
    durations=_SHORT + _LONG,
)
_EXPAND = Task(
    name="Expand",
    needs={
        "a worker": lambda now: now.workers > 0,
        "a pile that no base is near": lambda now: now.far_piles > 0,
    },
    is_done=_never,
    effect=lambda now: replace(now, bases=now.bases + 1),
    evaluation=lambda size: size.collect,
    conduct=lambda conducts: _raised(conducts.expand, expansion=BEFORE_BARRACKS),
    parameters=_ECONOMY + _DEFENCE,
    durations=_LONG,
)
_DIG = Task(
    name="DigThrough",
    needs={"a worker": lambda now: now.workers > 0},
    is_done=lambda now: now.reaches_enemy,
    effect=lambda now: replace(now, reaches_enemy=True),
    evaluation=lambda size: size.collect,
    conduct=lambda conducts: _raised(conducts.dig, digs=1),
    parameters=_ECONOMY + _SOLDIERS,
    durations=_LONG,
)
_RAID = Task(
    name="RaidWorkers",
    needs={
        "a soldier": lambda now: now.army > 0,
        "an enemy within reach": lambda now: now.reaches_enemy,
    },
    is_done=lambda now: now.enemy_workers == 0,
    effect=_unchanged,
    evaluation=lambda size: size.attack,
    conduct=lambda conducts: _raised(conducts.raid, raiders=1),
    parameters=("raiders", "guards", "attack_odds", "caution", *_SOLDIERS),
    durations=_SHORT,
)
FINISH = Task(
    name="Finish",
    needs={},
    is_done=_never,
    effect=_unchanged,
    evaluation=lambda size: size.attack,
    conduct=lambda conducts: conducts.finish,
)
"""Play the game out as `a3n` would. Every plan ends with it, and the first has nothing else."""

_TASKS = (_COLLECT, _BUILD, _PREVENT, _ATTACK, _EXPAND, _DIG, _RAID, FINISH)

OPTIONS = GameDomain(
    primitives={task.name: task for task in _TASKS},
    compounds={
        PLAY: (
            _option("play on", FINISH.name),
            _option("defend", _PREVENT.name, "Press"),
            _option("grow", "Grow", "Arm"),
            _option("arm", _BUILD.name, "Press"),
            _option("break out", _DIG.name, "Press", when=lambda now: not now.reaches_enemy),
            _option("strike", "Strike", FINISH.name),
        ),
        "Grow": (_option("workers", _COLLECT.name), _option("new base", _EXPAND.name)),
        "Arm": (_option("play on", FINISH.name), _option("arm", _BUILD.name, "Press")),
        "Press": (_option("play on", FINISH.name), _option("strike", "Strike", FINISH.name)),
        "Strike": (_option("whole army", _ATTACK.name), _option("raid", _RAID.name)),
    },
)
