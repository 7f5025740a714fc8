"""Opponents in an environment, and policies outside one."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from bot.agents import load_agent
from bot.bench.env_rate import random_actions
from bot.rl.encoding import ACTION_SIZES
from bot.rl.policy import PolicyAgent
from engine import fog
from engine.budget import Deadline
from engine.errors import InputError
from engine.game import Game
from engine.table import Table
from tests.bot.rl.playing import TABLE, drawn, random_play, started
from tests.docs.pages import ROOT, output_of
from tests.java import needs_java

DEADLINE = Deadline(iterations=1)


def hashed_policy(observations, masks):
    """Any change to an observation changes its actions."""
    rngs = (np.random.default_rng(np.flatnonzero(each).sum()) for each in observations)
    return np.array([random_actions(each, ACTION_SIZES, next(rngs)) for each in masks])


@pytest.mark.parametrize("has_fog", [False, True])
def test_a_policy_and_a_script_play_the_same_game_as_agents(has_fog):
    class Hashed(PolicyAgent):
        planes, fog = 27, has_fog

        def policy(self, observations, masks):
            return hashed_policy(observations, masks)

    maps = ["random:10x10:1:walled", "random:10x10:2:walled"]
    env, observations = started(
        2, map=maps, opponent="worker-rush", seat=[0, 1], planes=27, fog=has_fog
    )
    games, script = list(map(Game, env.game_states())), load_agent("worker-rush")
    pairs = [(Hashed(), script.build(0)), (script.build(0), Hashed())]
    for _ in range(200):
        observations, *_ = env.step(hashed_policy(observations, env.action_masks()))
        for game, pair in zip(games, pairs, strict=True):
            views = [fog.view(game.state(), n) if has_fog else game.state() for n in (0, 1)]
            replies = [pair[n].act(views[n], n, DEADLINE) for n in (0, 1)]
            assert not game.vet(0, replies[0])[1] and not game.vet(1, replies[1])[1]
            game.step(*replies)
        assert env.game_states() == [game.state() for game in games]


def test_a_policy_refuses_a_table_that_it_cannot_encode():
    class Idle(PolicyAgent):
        def policy(self, observations, masks):
            return np.zeros((2, 7), int)

    state = replace(drawn("w W"), table=Table(TABLE.types[::-1]))
    with pytest.raises(InputError, match="needs a table of"):
        Idle().act(state, 0, DEADLINE)


def test_a_policy_needs_no_gymnasium():
    code = "import sys; sys.modules['gymnasium'] = None; import bot.rl.policy"
    subprocess.run([sys.executable, "-c", code], check=True)


@needs_java
@pytest.mark.parametrize("opponent", ["naive@50it", "java:worker-rush"])
def test_other_opponents_win_episode_after_episode(opponent):
    env, _ = started(map=drawn("w . H"), opponent=opponent)
    results = [env.step(np.zeros((1, 3, 7), int))[4]["raw_rewards"][0, 0] for _ in range(100)]
    env.close()
    assert results.count(-1) >= 2


def test_an_opponents_failure_is_raised_and_is_no_win(tmp_path):
    source = "from engine.agent import Agent\nclass A(Agent):\n def act(self, *_): return 1 / 0"
    (tmp_path / "broken.py").write_text(source)
    env, _ = started(opponent=f"py:{tmp_path / 'broken.py'}:A")
    for error in (ZeroDivisionError, ResetNeeded):
        with pytest.raises(error):
            next(random_play(env, 1))


def test_the_ppo_example_learns_and_its_policy_plays(tmp_path):
    example = str(ROOT / "examples/ppo.py")
    *_, wins, _, _, _, games, _ = output_of(
        [sys.executable, example, "--updates=15"], tmp_path
    ).split()
    assert int(wins) > 0.75 * int(games) > 0
    match = [
        "match",
        f"py:{example}:Trained",
        "random",
        "--map=duel8x8",
        "--table=1",
        "--frames=50",
    ]
    assert "frame limit" in output_of([sys.executable, "-m", "bot", *match], tmp_path)
