import numpy as np
import pytest

from engine.errors import InputError
from tests.bot.rl.playing import drawn, plain_masks, plain_observation, random_play, started

UP, RIGHT, DOWN, LEFT = range(4)
BASE, BARRACKS, WORKER, LIGHT = range(1, 5)


def move(direction):
    return [1, direction, 0, 0, 0, 0, 0]


def produce(direction, product):
    return [4, 0, 0, 0, direction, product, 0]


def attack(dx, dy):
    return [5, 0, 0, 0, 0, 0, (dy + 3) * 7 + dx + 3]


def play(start, given, frames=1, **settings):
    """Self-play on a map of one row, with actions by column on the first frame."""
    env, _ = started(2, num_selfplay_envs=2, map=start, **settings)
    actions = np.zeros((2, start.width, 7), int)
    for column, action in given.items():
        actions[:, column] = action
    steps = [env.step(actions * (frame == 0)) for frame in range(frames)]
    return {
        env.game_states()[0].by_id[order.unit_id].x: order.describe()
        for order, _ in env.game_states()[0].underway
    }, steps[-1]


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("fog", [False, True])
@pytest.mark.parametrize("planes", [27, 29])
def test_observations_and_masks_follow_the_state(planes, fog, copy):
    maps = ["random:9x8:walled", "random:9x8:1"]
    for settings in ({}, {"map": maps}):
        env, _ = started(
            3,
            num_selfplay_envs=2,
            seat=1,
            planes=planes,
            fog=fog,
            copy=copy,
            max_steps=70,
            **settings,
        )
        for observations, *_ in random_play(env, 100):
            masks = env.action_masks()
            for row, state in enumerate(env.game_states()):
                seat = min(row, 1)
                assert (observations[row] == plain_observation(state, seat, planes, fog)).all()
                assert (masks[row] == plain_masks(state, seat)).all()


def test_one_cell_has_the_planes_and_the_mask_that_microrts_py_gives():
    env, observations = started(map=drawn("$ w . # B"))
    set_planes = [np.flatnonzero(cell).tolist() for cell in observations[0, 0]]
    assert set_planes == [
        [1, 9, 10, 14, 21, 27],
        [1, 5, 11, 17, 21, 27],
        [0, 5, 10, 13, 21, 27],
        [0, 5, 10, 13, 21, 28],
        [4, 5, 12, 15, 21, 27],
    ]
    assert np.argwhere(env.action_masks()[0]).tolist() == [
        [1, choice] for choice in (0, 1, 2, 4, 7, 13, 19, 24)
    ]


@pytest.mark.parametrize(
    ("drawing", "action", "order", "reward"),
    [
        ("$ w . B", [2, 0, LEFT, 0, 0, 0, 0], "harvest left", 1),
        (". b . B", produce(RIGHT, WORKER), "produce Worker right", 2),
        (". w . B", produce(LEFT, BARRACKS), "produce Barracks left", 3),
        (". r . B", attack(2, 0), "attack (3, 0)", 4),
        (". k . B", produce(LEFT, LIGHT), "produce Light left", 5),
        (". w . B", move(RIGHT), "move right", None),
        (". w . B", move(UP), "wait 10", None),
        (". r . B", attack(-3, -3), "wait 5", None),
        (". w . B", produce(LEFT, BASE), "wait 250", None),
    ],
)
def test_an_action_gives_its_order_and_its_reward(drawing, action, order, reward):
    orders, (_, rewards, *_, info) = play(drawn(drawing), {1: action})
    assert orders == {1: order}
    assert info["raw_rewards"].tolist() == [[n == reward for n in range(6)], [0] * 6]
    assert rewards[0] == (0 if reward is None else [10, 1, 1, 0.2, 1, 4][reward])


def test_the_earlier_cell_gets_the_space_and_the_stock():
    assert play(drawn("w . w B"), {0: move(RIGHT), 2: move(LEFT)})[0] == {0: "move right"}
    both = {1: produce(LEFT, BARRACKS), 2: produce(RIGHT, WORKER)}
    assert play(drawn(". w b . B"), both)[0] == {1: "produce Barracks left"}


def test_neither_seat_wins_a_clash():
    assert play(drawn("w . W"), {0: move(RIGHT), 2: move(LEFT)})[0] == {0: "wait 10", 2: "wait 10"}


@pytest.mark.parametrize(
    ("given", "results"),
    [({0: attack(1, 0)}, [1, -1]), ({0: attack(1, 0), 1: attack(-1, 0)}, [0, 0])],
)
def test_elimination_ends_the_episode_even_on_its_last_step(given, results):
    _, (_, _, terminated, truncated, info) = play(drawn("w W"), given, frames=5, max_steps=5)
    assert terminated.all() and not truncated.any()
    assert info["raw_rewards"][:, 0].tolist() == results


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (np.full((1, 2, 7), 6), r"unit at \(0, 0\) is outside"),
        (np.full((1, 2, 7), -1), "outside the action space"),
        (np.zeros((1, 7, 2), int), "shape"),
        (np.zeros((1, 2, 7)), "not integers"),
    ],
)
def test_bad_actions_are_refused_before_anything_moves(actions, message):
    env, _ = started(map=drawn("w W"))
    with pytest.raises(InputError, match=message):
        env.step(actions)
    env.step(np.zeros((1, 14), np.uint8))
    assert env.game_states()[0].time == 1
