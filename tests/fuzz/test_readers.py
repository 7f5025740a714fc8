"""Each reader takes damaged input or refuses it, and the kernels can use whatever it takes.

tox runs this with every index checked. FUZZ_SEEDS=FIRST:END chooses the cases.
"""

import faulthandler
import gzip
import os
import random
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import tomlkit

from bot.agents import load_agent
from bot.replay.analysis.game import analyze
from bot.replay.analysis.timeline import Timeline
from bot.replay.reader import open_replay
from bot.replay.traces import trace_of
from bot.replay.verify import verify
from bot.replay.viewer.payload import payloads
from engine import fog
from engine.budget import Deadline
from engine.errors import InputError
from engine.game import Game
from protocol.codec import CODECS
from protocol.mapfile import map_xml, read_map
from protocol.referee import as_microrts_takes
from protocol.tracefile import write_trace
from tests.bot.replay import games
from tests.fuzz.damage import damaged, with_bytes_damaged
from tests.shared import SAMPLES

SEEDS = range(*map(int, os.environ.get("FUZZ_SEEDS", "0:60").split(":")))
AGENTS = ["a3n", "a3n-paper", "a2n", "htn", "htn-paper", "naive", "ranged-rush", "random"]
HANG_SECONDS = 120
VERSION_1 = Path(games.__file__).with_name("version-1.jsonl")

factory = cache(load_agent)


@pytest.fixture(scope="module")
def frames():
    """The frames of a crowded game on which a player has units both idle and busy."""
    for name in AGENTS:
        factory(name).warm_up()
    played = games.random_game(frames=60)[0]
    return [(state, turns) for state, turns in played if state.underway and turns[0].orders]


def fuzz(case):
    """Run `case(dice)` for each seed. A hang, even inside a kernel, ends the process."""
    taken = 0
    for seed in SEEDS:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=2)
        try:
            with suppress(InputError):
                case(random.Random(seed))
                taken += 1
        except BaseException as error:
            error.add_note(f"repeat it with FUZZ_SEEDS={seed}:{seed + 1}")
            raise
        finally:
            faulthandler.cancel_dump_traceback_later()
    print(f"{taken} of {len(SEEDS)} damaged inputs were taken")
    assert len(SEEDS) < 50 or 0 < taken < len(SEEDS)


def legal_reply(agent, state, seat, judge):
    """A game may run past a limit of the rules, but no valid state may be refused by an agent."""
    try:
        orders = agent.act(state, seat, Deadline(iterations=3))
    except InputError as error:
        raise AssertionError("the agent refused a valid state") from error
    judge.load(state)
    assert judge.vet(seat, orders)[1] == []
    return orders


def play_on(state, rng, player=None):
    """Let an agent play both seats for a while, and check that its orders are legal."""
    player = player or factory(rng.choice(AGENTS))
    game, judge, agents = Game(state), Game(state), [player.build(seed) for seed in (0, 1)]
    is_fogged = rng.random() < 0.2
    for _ in range(3):
        replies = []
        for seat, agent in enumerate(agents):
            seen = fog.view(game.state(), seat) if is_fogged else game.state()
            replies.append(legal_reply(agent, seen, seat, judge))
        game.step(*replies)
        game.advance_to(game.time + rng.choice([0, 10, 300]))
    for agent in agents:
        agent.close()


def use_replay(path):
    verify(path)
    replay = open_replay(path)
    analyze(Timeline.of(replay))
    payloads(replay)
    trace_of(replay)


@pytest.fixture(params=CODECS)
def codec(request):
    return CODECS[request.param]


def test_states(codec, frames):
    def case(rng):
        state, _ = rng.choice(frames)
        play_on(codec.decode_state(damaged(codec.encode_state(state), rng), state.table), rng)

    fuzz(case)


def test_tables(codec, frames):
    def case(rng):
        state, _ = rng.choice(frames)
        table = codec.decode_table(damaged(codec.encode_table(state.table), rng))
        play_on(replace(state, table=table), rng)

    fuzz(case)


def test_orders(codec, frames):
    def case(rng):
        state, turns = rng.choice(frames)
        sample = codec.encode_orders([*turns[0].orders, *(order for order, _ in state.underway)])
        orders, game = codec.decode_orders(damaged(sample, rng)), Game(state)
        game.vet(0, orders)
        game.step(as_microrts_takes(orders, state, 0), turns[1].orders)
        play_on(game.state(), rng)

    fuzz(case)


def test_maps(frames, tmp_path):
    def case(rng):
        state, _ = rng.choice(frames)
        (tmp_path / "map.xml").write_bytes(damaged(map_xml(state), rng))
        play_on(read_map(tmp_path / "map.xml", state.table), rng)

    fuzz(case)


def test_traces(frames, tmp_path):
    zipped, plain = tmp_path / "trace.zip", tmp_path / "trace.xml"
    write_trace(zipped, trace_of(open_replay(games.record(tmp_path / "raid.replay", games.raid()))))
    with zipfile.ZipFile(zipped) as archive:
        packed, text = zipped.read_bytes(), archive.read("game.xml")

    def case(rng):
        is_zip = rng.random() < 0.2
        path = zipped if is_zip else plain
        path.write_bytes(with_bytes_damaged(packed, rng) if is_zip else damaged(text, rng))
        use_replay(path)

    fuzz(case)


def test_replays(frames, tmp_path):
    path, text = tmp_path / "game.replay", VERSION_1.read_bytes()

    def case(rng):
        packed = gzip.compress(damaged(text, rng), mtime=0)
        path.write_bytes(with_bytes_damaged(packed, rng) if rng.random() < 0.1 else packed)
        use_replay(path)

    fuzz(case)


@cache
def preset_text(name):
    """All its settings spelt out, but for the networks, whose weights would draw all the damage."""
    settings = without_nulls(factory(name).settings)
    settings.pop("networks", None)
    if "portfolio" in settings:
        settings["portfolio"] = settings["portfolio"][:1]
    return tomlkit.dumps({"extends": name, **settings}).encode()


def without_nulls(node):
    if not isinstance(node, dict):
        return node
    return {key: without_nulls(value) for key, value in node.items() if value is not None}


def test_presets(frames, tmp_path):
    path = tmp_path / "mine.toml"

    def case(rng):
        path.write_bytes(damaged(preset_text(rng.choice(AGENTS)), rng))
        play_on(rng.choice(frames)[0], rng, load_agent(str(path)))

    fuzz(case)


@pytest.mark.parametrize("name", ["trace.json", "no-table-trace.xml"])
def test_other_kinds_of_trace(name, tmp_path):
    def case(rng):
        (tmp_path / name).write_bytes(damaged((SAMPLES / name).read_bytes(), rng))
        use_replay(tmp_path / name)

    fuzz(case)
