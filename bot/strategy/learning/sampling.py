"""Lessons for the networks: a fighter's dilemma in self-play, and what each order led to."""

from bot.scripts.context import timer_of
from bot.scripts.family.network import MAX_CANDIDATES, Dilemma
from bot.scripts.family.playing import play_until
from bot.scripts.family.staff import Staff
from bot.search.guided.contact import send_bystanders_to_sleep
from bot.search.guided.playout import play_heat, take_own_turn
from bot.search.guided.skirmish import Skirmish
from engine.jit import entry
from engine.kernels.advancing import advance_to_decision
from engine.kernels.copying import copy_world
from engine.kernels.dice import below, random_seed
from engine.kernels.regions import follow_piles
from engine.kernels.world import NONE, World, is_over
from engine.records import Array, Record, array, copy_bytes

MAX_LESSONS = 200
"""From one game."""

_MEAN_GAP = 3
"""Frames between two looks for a dilemma."""


class Lesson(Record):
    dilemma: Dilemma
    outcomes: Array[float] = array(float, MAX_CANDIDATES)


class Notebook(Record):
    count: int
    lessons: Array[Lesson] = array(Lesson, MAX_LESSONS)


_DILEMMA_BYTES = Dilemma.DTYPE.itemsize


@entry
def find_dilemma(skirmish: Skirmish, staff: Staff, game: World, last_frame: int) -> bool:
    """Play the skirmish's own plan against its first enemy plan, until the player has one."""
    player, own, enemy = skirmish.player, skirmish.own_plan, skirmish.enemy_plans[0]
    follow_piles(staff.regions, game)
    skirmish.unit_count = 0
    while game.time < last_frame and not is_over(game):
        staff.luck = random_seed(skirmish.dice)
        play_until(
            game, staff, own, enemy, player, game.time + 1 + below(skirmish.dice, 2 * _MEAN_GAP)
        )
        advance_to_decision(game, last_frame)
        staff.dilemma.slot, staff.context.orders.count = NONE, 0
        take_own_turn(skirmish, staff, game)
        if staff.dilemma.slot != NONE and staff.dilemma.candidate_count > 1:
            return True
    return False


@entry
def take_lesson(
    notebook: Notebook, skirmish: Skirmish, staff: Staff, game: World, root: World, world: World
) -> None:
    """Play out each order of the dilemma that was just found."""
    lesson = notebook.lessons[notebook.count]
    notebook.count += 1
    copy_bytes(lesson.dilemma, staff.dilemma, _DILEMMA_BYTES)
    skirmish.unit_count, skirmish.units[0].slot = 1, lesson.dilemma.slot
    copy_world(root, game)
    send_bystanders_to_sleep(skirmish, root, timer_of(staff.context))
    skirmish.heat, skirmish.seeds[0] = 0, random_seed(skirmish.dice)
    for index in range(lesson.dilemma.candidate_count):
        skirmish.units[0].chosen = lesson.dilemma.candidates[index].order
        lesson.outcomes[index] = play_heat(skirmish, staff, root, world)
