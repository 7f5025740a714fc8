"""The ways to pick the unrestricted units."""

from bot.scripts.basics import damage_rate, nearest_enemy
from bot.search.parameters import Parameters
from engine.jit import entry, inline, kernel
from engine.kernels.dice import Dice, uniform
from engine.kernels.world import IDLE, NONE, Piece, World, kind_of, member, squared_distance
from engine.limits import MAX_UNITS
from engine.records import Array, Record, array

CLOSEST, FARTHEST, LEAST_HP, MOST_HP, HIGHEST_ATTACK_VALUE, LOWEST_ATTACK_VALUE = range(6)
RANDOM, RANDOM_EACH_NODE = 6, 7

_LAST = 1e30


class Shortlist(Record):
    keys: Array[float] = array(float, MAX_UNITS)
    """For each of a side's pieces; the lowest are unrestricted."""
    dice: Dice
    """For `RANDOM_EACH_NODE`."""
    root_seed: int
    """The state of the dice at the root, so that its picks can be told afterwards."""
    ticket_count: int
    tickets: Array[float] = array(float, MAX_UNITS)
    """The keys for `RANDOM`, below 1, by serial number. Pieces born in the tree have none."""


@kernel
def rank_pieces(world: World, parameters: Parameters, shortlist: Shortlist, player: int) -> None:
    side = world.sides[player]
    if not 0 < parameters.unrestricted < side.count and not parameters.ready_only:
        return
    for index in range(side.count):
        piece = member(world, side, index)
        is_candidate = _is_candidate(world, parameters, piece)
        shortlist.keys[index] = _key(world, parameters, shortlist, piece) if is_candidate else _LAST


@kernel
def is_unrestricted(
    world: World, parameters: Parameters, shortlist: Shortlist, player: int, index: int
) -> bool:
    """For the side's `index`-th piece, after `rank_pieces`. The older piece wins a tie."""
    side = world.sides[player]
    if parameters.unrestricted == 0 or not _is_candidate(
        world, parameters, member(world, side, index)
    ):
        return False
    if parameters.unrestricted >= side.count:
        return True
    key, ahead = shortlist.keys[index], 0
    for other in range(side.count):
        ahead += shortlist.keys[other] < key or (shortlist.keys[other] == key and other < index)
    return ahead < parameters.unrestricted


@entry
def mark_unrestricted(
    world: World, parameters: Parameters, shortlist: Shortlist, player: int, flags: Array[bool]
) -> None:
    """For each of the player's pieces, whether it is unrestricted at the root."""
    shortlist.dice.state = shortlist.root_seed
    rank_pieces(world, parameters, shortlist, player)
    for index in range(len(flags)):
        flags[index] = is_unrestricted(world, parameters, shortlist, player, index)


@inline
def _is_candidate(world: World, parameters: Parameters, piece: Piece) -> bool:
    return not parameters.ready_only or (piece.action == IDLE and kind_of(world, piece).can_move)


@inline
def _key(world: World, parameters: Parameters, shortlist: Shortlist, piece: Piece) -> float:
    way = parameters.selection
    if way == RANDOM_EACH_NODE:
        return uniform(shortlist.dice)
    if way == RANDOM:
        return shortlist.tickets[piece.serial] if piece.serial < shortlist.ticket_count else 1.0
    if way <= FARTHEST:
        enemy = nearest_enemy(world, piece)
        gap = 0.0 if enemy == NONE else float(squared_distance(piece, world.pieces[enemy]))
        return gap if way == CLOSEST else -gap
    if way <= MOST_HP:
        return float(piece.hp if way == LEAST_HP else -piece.hp)
    attack_value = damage_rate(world, piece) / max(piece.hp, 1)
    return attack_value if way == LOWEST_ATTACK_VALUE else -attack_value
