import pickle
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import parallel_api_test, parallel_seed_test

from bot.replay.reader import read_recording
from bot.replay.verify import verify
from bot.rl.parallel import MicroRtsParallelEnv
from engine.maps import own_map
from engine.outcome import Reason
from engine.table import builtin_table
from tests.bot.rl.playing import ID, TABLE, drawn, plain_observation, random_play, started


def course(env, steps=150):
    return [(each[0].tobytes(), each[1].tolist()) for each in random_play(env, steps)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"map": "random:8x8", "opponent": "random", "fog": True}])
def test_gymnasiums_checks_pass(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


@pytest.mark.filterwarnings("error")
def test_pettingzoos_checks_pass():
    parallel_api_test(MicroRtsParallelEnv(map="duel8x8", max_steps=40), num_cycles=50)
    parallel_seed_test(lambda: MicroRtsParallelEnv(map="random:8x8", max_steps=40), num_cycles=50)


def test_the_parallel_environment_gives_each_agent_its_own_side():
    env = pickle.loads(pickle.dumps(MicroRtsParallelEnv(map=drawn("w W"), max_steps=1)))
    observations, _ = env.reset()
    assert (observations["player_1"] == plain_observation(env.game_state(), 1, 29, False)).all()
    assert env.action_masks()["player_1"][:, 0].tolist() == [False, True]
    attack_left = np.tile([5, 0, 0, 0, 0, 0, 23], 2)
    _, rewards, _, truncated, _ = env.step({"player_0": attack_left, "player_1": attack_left})
    assert rewards == {"player_0": 0, "player_1": 1}
    assert truncated["player_0"] and not env.agents


def test_a_step_needs_a_running_episode():
    env = gymnasium.make(ID, max_steps=1).unwrapped
    for _ in range(2):
        with pytest.raises(ResetNeeded):
            env.step(env.action_space.sample())
        env.reset()
        assert env.step(env.action_space.sample())[3]


def test_a_game_that_ends_starts_again_on_the_same_step():
    env, first = started(2, max_steps=30)
    endless, _ = started(2)
    env = RecordEpisodeStatistics(env)
    env.reset(seed=0)
    env.action_masks = env.unwrapped.action_masks
    *earlier, (observations, _, terminated, truncated, info) = random_play(env, 30)
    *_, (last, *_) = random_play(endless, 30)
    assert not any(step[3].any() for step in earlier)
    assert truncated.all() and not terminated.any()
    assert (observations == first).all() and (np.stack(info["final_obs"]) == last).all()
    assert info["episode"]["l"].tolist() == [30, 30]
    assert observations in env.observation_space


def test_games_follow_from_the_seed_whatever_the_threads():
    settings = {"map": "random:8x8", "opponent": ["random", "worker-rush", "naive@3it"], "table": 3}
    settings |= {"max_steps": 60, "seat": [0, 1]}
    one = course(started(5, **settings)[0])
    env, _ = started(5, threads=3, seed=1, **settings)
    assert course(env) != one
    env.reset(seed=0)
    assert course(env) == one
    env.close()


def test_more_games_than_a_block_holds_each_get_their_row():
    env, _ = started(70, num_selfplay_envs=4, dtype=np.uint8)
    *_, (observations, *_) = random_play(env, 30)
    for row, state in enumerate(env.game_states()):
        assert (observations[row] == plain_observation(state, row in (1, 3), 29, False)).all()


def test_each_game_takes_the_maps_in_turn():
    maps = [drawn("w . W"), drawn("w # W"), drawn("w W #")]
    env, _ = started(2, map=maps, max_steps=1)
    assert env.game_states() == maps[:2]
    next(random_play(env, 1))
    assert env.game_states() == maps[1:]


def test_a_map_without_a_seed_is_new_in_each_episode():
    env, _ = started(map="random:12x12:walled", max_steps=1)
    assert len({env.game_states()[0].terrain for _ in random_play(env, 4)}) == 4


def test_an_episode_can_start_mid_game():
    env, _ = started()
    list(random_play(env, 25))
    env, _ = started(map=env.game_states()[0], max_steps=3)
    assert [step[3][0] for step in random_play(env, 3)] == [False, False, True]


@pytest.mark.parametrize("fog", [False, True])
def test_episodes_become_replays_that_verify(tmp_path, fog):
    opponents = ["random", "naive@2it"]
    env, _ = started(2, opponent=opponents, seat=[1, 0], fog=fog, max_steps=50, replays=tmp_path)
    list(random_play(env, 60))
    env.close()
    replays = [read_recording(path) for path in tmp_path.iterdir()]
    assert sorted((each.result.frames, each.result.reason) for each in replays) == (
        [(10, Reason.BROKEN_OFF)] * 2 + [(50, Reason.FRAME_LIMIT)] * 2
    )
    names = {tuple(player.name for player in each.header.players) for each in replays}
    assert names == {("random", "policy"), ("policy", "naive@2it")}
    assert all(verify(path).is_exact for path in tmp_path.iterdir())


def test_only_every_nth_episode_is_recorded(tmp_path):
    env, _ = started(max_steps=2, replays=tmp_path, replay_every=3)
    list(random_play(env, 12))
    env.close()
    assert len(list(tmp_path.iterdir())) == 2


def test_each_row_is_drawn():
    env, _ = started(2, map=[drawn("w . W"), drawn("w # W")], render_mode="rgb_array")
    first, second = env.render()
    assert first.dtype == np.uint8 and first.shape[2] == 3 and (first != second).any()


def test_arrays_are_the_callers_unless_copy_is_off():
    env, observations = started()
    before = observations.copy()
    list(random_play(env, 20))
    assert (observations == before).all()
    env, observations = started(copy=False)
    assert not observations.flags.writeable and not env.action_masks().flags.writeable


def test_steps_and_episodes_keep_no_memory():
    env, _ = started(8, max_steps=10)
    tracemalloc.start()
    sizes = [
        min(tracemalloc.get_traced_memory()[0] for _ in random_play(env, 500)) for _ in range(3)
    ]
    tracemalloc.stop()
    assert sizes[2] - sizes[1] < 20_000


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"map": ["duel8x8", "plains16x16"]}, "one size"),
        ({"map": own_map("duel8x8", builtin_table(2))}, "another unit table"),
        ({"map": own_map("duel8x8", TABLE), "table": 4}, "not 1, 2 or 3"),
        ({"planes": 31}, "not 27 or 29"),
        ({"dtype": "float16"}, "not one of"),
        ({"reward_weight": [1, 2]}, "reward_weight"),
        ({"opponent": "cmd:true {port}"}, "socket bot"),
        ({"seat": 2}, "seat"),
        ({"num_selfplay_envs": 1}, "even"),
        ({"partial_obs": True}, "partial_obs"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        started(2, **settings)
