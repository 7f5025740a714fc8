"""Kernels that play a frame of many games. Each seat of the policy has a row in the arrays."""

from bot.rl import encoding
from bot.rl.encoding import TYPE_NAMES, Board, Grid
from bot.scripts.catalog import choose_orders
from bot.scripts.context import Context, Given, Orders
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array, copy_bytes
from engine.kernels.advancing import advance
from engine.kernels.issuing import issue
from engine.kernels.packing import action_of, product_of
from engine.kernels.rng import Rng
from engine.kernels.world import ATTACK, HARVEST, NONE, PRODUCE, RETURN, World, is_over

MAX_BLOCK_GAMES = 64

REWARD_COUNT = 6
_RESULT, _HAUL, _WORKER, _BUILDING, _ATTACK, _SOLDIER = range(REWARD_COUNT)
_REWARD_FOR_MAKING = {"Base": _BUILDING, "Barracks": _BUILDING, "Worker": _WORKER}
_REWARD_OF_PRODUCT = tuple(_REWARD_FOR_MAKING.get(name, _SOLDIER) for name in TYPE_NAMES)

_ORDERS_HEADER_BYTES = Orders.offset_of("given")
_ORDER_BYTES = Given.DTYPE.itemsize


class GameRecord(Record):
    """For a seat with neither a row nor a script, Python fills in the board's orders."""

    rows: Array[int] = array(int, 2)
    scripts: Array[int] = array(int, 2)
    script_rng: Rng
    frame_limit: int
    terrain_hash: int
    board: Board


class SeatRecord(Record):
    game: int
    player: int


class Block(Record):
    """Games that one thread plays. They share a context, whose distance fields are large."""

    game_count: int
    seat_count: int
    seats: Array[SeatRecord] = array(SeatRecord, 2 * MAX_BLOCK_GAMES)
    """The policy's."""
    terrain_hash: int
    """Of the game that used the context last."""
    games: Array[GameRecord] = array(GameRecord, MAX_BLOCK_GAMES)
    context: Context


@entry
def find_invalid_action(block: Block, actions: Array[Grid]) -> tuple[int, int]:
    """The row and cell of an action that is outside the action space, or `NONE` twice."""
    for index in range(block.seat_count):
        board, player, row = _seat(block, index)
        cell = encoding.find_invalid_action(board, player, actions[row])
        if cell != NONE:
            return row, cell
    return NONE, NONE


@entry
def write_observations(block: Block, observations: Array[Grid]) -> None:
    for index in range(block.seat_count):
        board, player, row = _seat(block, index)
        encoding.write_observation(board, player, observations[row])


@entry
def write_masks(block: Block, masks: Array[Grid]) -> None:
    for index in range(block.seat_count):
        board, player, row = _seat(block, index)
        encoding.write_masks(board, player, masks[row])


@entry
def erase_units(block: Block, observations: Array[Grid], masks: Array[Grid]) -> None:
    for index in range(block.seat_count):
        board, player, row = _seat(block, index)
        encoding.erase_units(board, player, observations[row], masks[row])


@inline
def _seat(block: Block, index: int) -> tuple[Board, int, int]:
    """The board, the player and the row of one of the policy's seats."""
    seat = block.seats[index]
    game = block.games[seat.game]
    return game.board, seat.player, game.rows[seat.player]


@entry
def step(
    block: Block,
    actions: Array[Grid],
    rewards: Array[Array[float]],
    terminated: Array[bool],
    truncated: Array[bool],
) -> int:
    """Play a frame of each game, add to its rows' rewards, and count the games that have ended."""
    ended = 0
    for number in range(block.game_count):
        game = block.games[number]
        world = game.board.world
        _play_frame(block, game, actions)
        is_at_limit = world.time >= game.frame_limit and not is_over(world)
        ended += is_over(world) or is_at_limit
        for player in range(2):
            row = game.rows[player]
            if row != NONE:
                _add_rewards(world, player, game.board.orders[player], rewards[row])
                terminated[row], truncated[row] = is_over(world), is_at_limit
    return ended


@inline
def _play_frame(block: Block, game: GameRecord, actions: Array[Grid]) -> None:
    """Both players choose before either's orders are issued."""
    board, world = game.board, game.board.world
    for player in range(2):
        if game.rows[player] != NONE:
            encoding.decode_actions(board, player, actions[game.rows[player]])
        elif game.scripts[player] != NONE:
            board.orders[player].count = 0
            if world.sides[player].idle:
                _run_script(block, game, player)
    for player in range(2):
        orders = board.orders[player]
        for index in range(orders.count):
            issue(world, world.units[orders.given[index].slot], orders.given[index].order)
    advance(world, world.time + 1)


@kernel
def _run_script(block: Block, game: GameRecord, player: int) -> None:
    context = block.context
    if block.terrain_hash != game.terrain_hash:
        block.terrain_hash = game.terrain_hash
        context.paths.distances.piles_digest = 0
    context.rng.state = game.script_rng.state
    choose_orders(encoding.seen_by(game.board, player), context, player, game.scripts[player])
    game.script_rng.state = context.rng.state
    size = _ORDERS_HEADER_BYTES + context.orders.count * _ORDER_BYTES
    copy_bytes(game.board.orders[player], context.orders, size)


@inline
def _add_rewards(world: World, player: int, orders: Orders, rewards: Array[float]) -> None:
    """An order is rewarded when it is given, whatever comes of it."""
    rewards[_RESULT] += min(world.sides[player].count, 1) - min(world.sides[1 - player].count, 1)
    for index in range(orders.count):
        order = orders.given[index].order
        if action_of(order) == PRODUCE:
            rewards[_REWARD_OF_PRODUCT[product_of(order)]] += 1
        elif action_of(order) == ATTACK:
            rewards[_ATTACK] += 1
        elif action_of(order) in (HARVEST, RETURN):
            rewards[_HAUL] += 1
