"""Choosing an order near the enemy, by a network that was fitted to playouts."""

import math

from bot.scripts.family.features import Intent, describe_order
from bot.scripts.family.network import Dilemma, value_of, weigh_situation
from bot.scripts.family.plan import Plan
from bot.scripts.family.situation import describe_situation
from bot.scripts.family.staff import Sight, Staff
from engine.jit import inline, kernel
from engine.kernels.dice import uniform
from engine.kernels.packing import attack, move, wait
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import NONE, Piece, World, kind_of

LONGEST_HOLD = 8

_GLANCE_FRAMES = 4
"""How soon a holding unit looks again at enemies whose orders it cannot see yet."""
_WORTH_OF_PURPOSE = 0.05
"""What the intended order gains beyond the network's short sight, at a caution of 100%."""
_DESPERATION = 3.0


@kernel
def fight(world: World, staff: Staff, plan: Plan, piece: Piece, role: int, intent: Intent) -> int:
    """The best of the intended order, an attack, holding and the four moves."""
    dilemma, network = staff.dilemma, staff.networks[role]
    dilemma.slot, dilemma.fighter_class = piece.slot, role
    _list_candidates(world, staff, piece, intent.order)
    describe_situation(world, staff, piece, dilemma.situation)
    weigh_situation(network, dilemma, staff.activations)
    purpose = _WORTH_OF_PURPOSE * 100 / plan.strategy.caution
    purpose *= _DESPERATION if staff.briefing.is_desperate else 1.0
    best, highest = intent.order, -math.inf
    for index in range(dilemma.candidate_count):
        candidate = dilemma.candidates[index]
        describe_order(world, staff, piece, intent, candidate.order, candidate.features)
        value = value_of(network, candidate, staff.activations) + purpose * (index == 0)
        value += plan.noise * uniform(staff.context.dice)
        if value > highest:
            best, highest = candidate.order, value
    return best


@kernel
def hold(world: World, sight: Sight) -> int:
    """A wait that ends when the next enemy nearby has finished its order."""
    frames = LONGEST_HOLD
    for index in range(sight.threat_count):
        left = sight.threats[index].ready - world.time
        frames = min(frames, left if left > 0 else _GLANCE_FRAMES)
    return wait(frames)


@inline
def _list_candidates(world: World, staff: Staff, piece: Piece, intended: int) -> None:
    dilemma, sight = staff.dilemma, staff.sight
    dilemma.candidates[0].order, dilemma.candidate_count = intended, 1
    _add_candidate(dilemma, hold(world, sight))
    if sight.victim != NONE:
        _add_candidate(dilemma, attack(world.pieces[sight.victim].cell))
    for direction in range(4 if kind_of(world, piece).can_move else 0):
        cell = piece.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            _add_candidate(dilemma, move(cell))


@inline
def _add_candidate(dilemma: Dilemma, order: int) -> None:
    if order != dilemma.candidates[0].order:
        dilemma.candidates[dilemma.candidate_count].order = order
        dilemma.candidate_count += 1
