"""Which units are unrestricted, and which are too far from them to matter."""

from bot.scripts.family.neighbours import is_about_to_arm, next_cell
from bot.search.guided.skirmish import Skirmish
from engine.jit import inline, kernel
from engine.kernels.issuing import issue_legal
from engine.kernels.packing import wait
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import (
    IDLE,
    NOBODY,
    NONE,
    PRODUCE,
    Piece,
    World,
    cell_manhattan,
    enemies_of,
    kind_of,
    manhattan,
    member,
)

_FAR = 2**30
_SLEEP_DISTANCE = 12


@kernel
def find_unrestricted(skirmish: Skirmish, world: World, timer: Timer) -> None:
    """The idle units that are closest to a fight, closest first."""
    side = world.sides[skirmish.player]
    skirmish.unit_count = 0
    for index in range(side.count):
        piece = member(world, side, index)
        if piece.action == IDLE and kind_of(world, piece).can_move:
            if count_work(timer, world.slots_used):
                return
            urgency = _steps_out_of_range(world, piece)
            if urgency <= skirmish.contact_margin:
                _insert(skirmish, piece.slot, urgency)


@kernel
def send_bystanders_to_sleep(skirmish: Skirmish, world: World, timer: Timer) -> None:
    """They would only cost time and add noise."""
    for slot in range(world.slots_used):
        piece = world.pieces[slot]
        is_free = piece.alive and piece.owner != NOBODY and piece.action != PRODUCE
        if is_free and _distance_from_fight(skirmish, world, piece) > _SLEEP_DISTANCE:
            if count_work(timer, world.slots_used):
                return
            issue_legal(world, piece, wait(2 * skirmish.playout_frames))


@inline
def _steps_out_of_range(world: World, piece: Piece) -> int:
    enemies, least = enemies_of(world, piece), _FAR
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        kind, cell = kind_of(world, enemy), next_cell(enemy)
        if is_about_to_arm(world, enemy):
            kind, cell = world.kinds[enemy.product], enemy.target
        reach = max(kind.attack_range, kind_of(world, piece).attack_range)
        if kind.can_attack:
            least = min(least, cell_manhattan(world, piece.cell, cell) - reach)
    return least


@inline
def _insert(skirmish: Skirmish, slot: int, urgency: int) -> None:
    units, place = skirmish.units, skirmish.unit_count
    while place > 0 and units[place - 1].urgency > urgency:
        if place < skirmish.max_unrestricted:
            units[place].slot, units[place].urgency = (
                units[place - 1].slot,
                units[place - 1].urgency,
            )
        place -= 1
    if place < skirmish.max_unrestricted:
        units[place].slot, units[place].urgency = slot, urgency
        skirmish.unit_count = min(skirmish.unit_count + 1, skirmish.max_unrestricted)
        units[skirmish.unit_count - 1].chosen = NONE


@inline
def _distance_from_fight(skirmish: Skirmish, world: World, piece: Piece) -> int:
    least = _FAR
    for index in range(skirmish.unit_count):
        least = min(least, manhattan(piece, world.pieces[skirmish.units[index].slot]))
    return least
