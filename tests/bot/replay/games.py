"""Small recorded games, and ways to meddle with their files."""

import gzip
import random

import orjson

from bot.replay.format import Engine, Header, Participant
from bot.replay.recorder import Recorder
from engine import fog
from engine.agent import Alternative, Thoughts
from engine.game import Game
from engine.maps import from_drawing
from engine.orders import Action, Direction, Order
from engine.outcome import Reason, Result, Turn

CROWDED = """
    $ w . # . .
    . b l . . R
    . r . . H .
    k . . L B .
    . . # . W $
"""

RAID = """
    $ w b . . .
    . . . . # .
    l l . . . .
    . W . . . B
"""
PILE, WORKER, BASE, FAR_LIGHT, NEAR_LIGHT, ENEMY_WORKER, ENEMY_BASE = range(7)

RAID_ORDERS = {
    0: [Order.harvest(WORKER, Direction.LEFT), Order.produce(BASE, Direction.RIGHT, "Worker")],
    10: [Order.move(FAR_LIGHT, Direction.DOWN)],
    20: [Order.return_load(WORKER, Direction.RIGHT)],
    30: [Order.attack(FAR_LIGHT, 1, 3), Order.attack(NEAR_LIGHT, 1, 3)],
}
"""One load comes home at 30, two Lights kill one Worker at 35, and a Worker is born at 50."""

RAID_THOUGHTS = Thoughts(
    iterations=1200,
    value=0.5,
    unrestricted=(NEAR_LIGHT,),
    plan="raid",
    reason="the worker is alone",
    alternatives=(
        Alternative(orders=tuple(RAID_ORDERS[30]), visits=900, value=0.5),
        Alternative(
            orders=(RAID_ORDERS[30][0], Order.move(NEAR_LIGHT, Direction.UP)), visits=300, value=0.2
        ),
    ),
)


def header(names=("alice", "bob"), engine=Engine.PYTHON, **details):
    players = tuple(Participant(name=name) for name in names)
    return Header(**{"players": players, "engine": engine} | details)


def play(start, take_turn, frames):
    """The frames of a game as (state, turns), its final state and its result."""
    game, played = Game(start), []
    while game.time < frames and not game.is_over:
        turns = {player: take_turn(game, player) for player in (0, 1)}
        played.append((game.state(), turns))
        game.step(turns[0].orders, turns[1].orders)
    reason = Reason.ELIMINATION if game.is_over else Reason.FRAME_LIMIT
    return played, game.state(), Result(winner=game.winner, frames=game.time, reason=reason)


def random_game(seed=0, table=None, frames=200):
    """Each order is legal alone, so some clash."""
    rng = random.Random(seed)

    def take_turn(game, player):
        orders = []
        for unit in game.state().idle_units(player):
            legal = game.legal_orders(unit.id)
            keen = [order for order in legal if order.action not in (Action.WAIT, Action.MOVE)]
            orders.append(rng.choice(keen if keen and rng.random() < 0.6 else legal))
        return Turn(orders=tuple(orders), milliseconds=rng.randrange(400) / 4)

    return play(from_drawing(CROWDED, table, stocks=(12, 12)), take_turn, frames)


def raid():
    def take_turn(game, player):
        orders = RAID_ORDERS.get(game.time, []) if player == 0 else []
        thoughts = RAID_THOUGHTS if orders and game.time == 30 else None
        return Turn(orders=tuple(orders), milliseconds=game.time + 1.0, thoughts=thoughts)

    return play(from_drawing(RAID), take_turn, 60)


def as_client(game, seat, *, foggy):
    played, _, result = game
    seen = [(fog.view(s, seat) if foggy else s, {seat: turns[seat]}) for s, turns in played]
    return seen, None, Result(winner=result.winner, frames=result.frames, reason=Reason.UNTOLD)


def record(path, game, **details):
    played, final, result = game
    recorder = Recorder(path, header(**details))
    for state, turns in played:
        recorder.frame(state, turns)
    recorder.finish(result, final)
    assert recorder.failure is None
    return path


def lines_of(path):
    return [orjson.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def write_lines(path, lines):
    path.write_bytes(gzip.compress(b"".join(orjson.dumps(line) + b"\n" for line in lines)))
    return path
