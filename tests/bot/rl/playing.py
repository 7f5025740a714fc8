"""Making environments and actions, and the encoding in plain Python."""

import gymnasium
import numpy as np

from bot.bench.env_rate import random_actions
from bot.rl.encoding import ACTION_SIZES, TYPE_NAMES
from engine import fog
from engine.game import Game
from engine.maps import from_drawing
from engine.orders import Action
from engine.table import builtin_table

ID = "bot.rl:MicroRTS-v0"
TABLE = builtin_table(1)
CROWDED = """
    $ w . k . # . . .
    . b r . l . . H .
    $ w h . . . L W $
    . . . . # R . B .
    . . . . . K . W $
"""


def drawn(text, stocks=(5, 5)):
    return from_drawing(text, TABLE, stocks)


def started(num_envs=1, seed=0, **settings):
    env = gymnasium.make_vec(ID, num_envs, **{"map": drawn(CROWDED)} | settings)
    return env, env.reset(seed=seed)[0]


def random_play(env, steps, seed=0):
    """The results of each step."""
    rng = np.random.default_rng(seed)
    for _ in range(steps):
        yield env.step(random_actions(env.action_masks(), ACTION_SIZES, rng))


def plain_observation(state, player, planes, has_fog):
    state = fog.view(state, player) if has_fog else state
    values = np.zeros((5, state.height, state.width), int)
    actions = {order.unit_id: order.action for order, _ in state.underway}
    for unit in state.units:
        owner = {-1: 0, player: 1, 1 - player: 2}[unit.player]
        kind, action = TYPE_NAMES.index(unit.type) + 1, actions.get(unit.id, 0)
        values[:, unit.y, unit.x] = min(unit.hp, 4), min(unit.resources, 4), owner, kind, action
    groups = [np.eye(size)[each] for size, each in zip((5, 5, 3, 8, 6), values, strict=True)]
    own, enemy = (fog.visible_cells(state, each) for each in (player, 1 - player))
    if planes == 29:
        walls = np.array(list(state.terrain), int).reshape(own.shape)
        groups += [np.eye(2)[walls], *[own, enemy] * has_fog]
    else:
        groups += [~own, own] * has_fog
    return np.dstack(groups)


def plain_masks(state, player):
    masks, game = np.zeros((state.height, state.width, 78), bool), Game(state)
    for unit in state.idle_units(player):
        mask = masks[unit.y, unit.x]
        for order in game.legal_orders(unit.id):
            mask[order.action] = True
            if order.action == Action.ATTACK:
                mask[29 + (order.y - unit.y + 3) * 7 + order.x - unit.x + 3] = True
            elif order.action != Action.WAIT:
                mask[2 + 4 * order.action + order.parameter] = True
            if order.product:
                mask[22 + TYPE_NAMES.index(order.product)] = True
    return masks.reshape(-1, 78)
