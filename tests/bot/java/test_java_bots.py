"""Java bots, well behaved or not, on both engines."""

import subprocess
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from bot import bot_logs
from bot.arena.match import play, prepare
from bot.bench.report import java_rates
from bot.bot_logs import bot_log
from bot.java.bots import NAMED_BOTS
from bot.java.host import stop_idle_hosts
from bot.replay.format import Engine
from bot.replay.verify import verify
from engine.errors import UserError
from engine.maps import from_drawing
from engine.outcome import Reason
from engine.table import Table, builtin_table
from tests.bot.arena.games import TINY, game, job
from tests.bot.arena.processes import is_running, started, wait_until
from tests.java import needs_java
from tests.protocol.peers import Notes

pytestmark = needs_java

DOWNLOADED = [name for name, bot in NAMED_BOTS.items() if not bot.needs]
on_both_engines = pytest.mark.parametrize("engine", list(Engine))


@pytest.fixture(scope="module")
def rogue(java_game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my bots")
    source, engine = Path(__file__).with_name("Rogues.java"), java_game.class_path[0]
    subprocess.run(
        ["javac", "-proc:none", "-cp", engine, "-d", "out", source], cwd=folder, check=True
    )
    subprocess.run(["jar", "cf", "rogues.jar", "-C", "out", "."], cwd=folder, check=True)
    return lambda name: f"java:Rogues${name}@{folder / 'rogues.jar'}"


def with_table(usual, table):
    return replace(usual, map=replace(usual.map, state=from_drawing(TINY, table, (5, 5))))


def jvms(parent=None):
    return {each.pid for each in psutil.Process(parent).children() if each.name() == "java"}


@pytest.mark.parametrize("name", DOWNLOADED)
def test_each_named_bot_gives_orders(name):
    notes = Notes()
    record = game(f"java:{name}", "java:worker-rush", frames=2, observers=[notes])
    assert (record.engine, record.result.reason) == (Engine.JAVA, Reason.FRAME_LIMIT)
    assert any(turns[0].orders for turns in notes.turns)


@pytest.mark.parametrize("options", [{}, {"table": 1}, {"fog": True}])
def test_scripts_play_the_same_game_on_both_engines(options):
    def boards(engine):
        notes = Notes()
        game("java:light-rush", "java:worker-rush", engine=engine, observers=[notes], **options)
        return list(map(str, [*notes.states, notes.final]))

    on_java = boards(Engine.JAVA)
    assert len(set(on_java)) > 100
    assert on_java == boards(Engine.PYTHON)


def test_the_seed_decides_random_damage():
    digests = [
        game("java:worker-rush", "java:worker-rush", table=3, seed=seed).digest
        for seed in (1, 1, 2000)
    ]
    assert digests[0] == digests[1] != digests[2]


def test_java_against_java_leaves_a_replay_that_our_rules_confirm(tmp_path):
    record = game("java:light-rush", "java:worker-rush", replay=tmp_path / "game.replay")
    assert record.result.frames > 100
    assert verify(tmp_path / "game.replay").is_exact


@on_both_engines
@pytest.mark.parametrize("name", ["naive-mcts", "a1n", "a2n", "a3n"])
def test_a_playout_cap_is_kept(engine, name):
    seat = game(f"java:{name}@7it", "java:worker-rush", engine=engine, frames=30).seats[0]
    assert seat.iterations == 7 * seat.decisions > 0


@pytest.mark.parametrize("name", ["naive-mcts", "a1n", "a2n", "a3n"])
def test_a_playout_cap_lifts_the_time_limit(name):
    assert game(f"java:{name}@1000it", "java:worker-rush", frames=1).seats[0].iterations == 1000


@on_both_engines
@pytest.mark.parametrize("pregame_ms", [0, 10])
@pytest.mark.parametrize(("version", "clash"), [(2, 1), (2, 3), (1, 2)])
def test_a_bot_is_built_with_the_table_of_the_game(rogue, engine, pregame_ms, version, clash):
    table = builtin_table(version, clash)
    usual = job(rogue("TellsTable"), "java:worker-rush", engine=engine, pregame_ms=pregame_ms)
    detail = play(with_table(usual, table)).result.detail
    assert f"clash {clash}, a base takes {table['Base'].produce_time}, the same table" in detail


def test_a_table_of_ones_own_gives_the_same_game_on_both_engines():
    types = (replace(each, harvest_time=7, move_time=6) for each in builtin_table().types)
    own = Table(tuple(types))
    usual, *changed = (
        play(with_table(job("java:light-rush", "java:worker-rush", engine=engine), table)).result
        for table, engine in [(builtin_table(), None), *((own, each) for each in Engine)]
    )
    assert changed[0] == changed[1] != usual


@on_both_engines
@pytest.mark.parametrize(
    ("name", "reason", "detail"),
    [
        ("Throws", Reason.CRASH, "StackOverflowError: on purpose"),
        ("Stillborn", Reason.CRASH, "IllegalStateException: on purpose"),
        ("FailsToInitialise", Reason.CRASH, "NumberFormatException"),
        ("Exits", Reason.CRASH, "System.exit"),
        ("Hangs", Reason.HANG, "no answer"),
    ],
)
def test_a_failing_bot_loses_and_the_next_game_is_played(rogue, engine, name, reason, detail):
    patience_s = 2 if name == "Hangs" else 60
    result = game("java:worker-rush", rogue(name), engine=engine, patience_s=patience_s).result
    assert (result.winner, result.reason) == (0, reason)
    assert detail in result.detail
    assert game("java:light-rush", "java:worker-rush").result.reason == Reason.ELIMINATION


@on_both_engines
def test_lateness_is_counted_and_forfeits_only_with_strict_time(rogue, engine):
    players = rogue("Dawdles"), "java:worker-rush@60000ms"
    lenient, strict = (
        game(*players, engine=engine, frames=5, strict_time=strict) for strict in (False, True)
    )
    assert (lenient.result.reason, strict.result.reason) == (Reason.FRAME_LIMIT, Reason.LATE)
    assert strict.result.winner == 1
    for record in (lenient, strict):
        assert record.seats[0].late >= 1
        assert record.seats[1].late == 0


def test_a_jvm_is_reused_until_a_bot_leaves_a_thread_in_it(rogue):
    stop_idle_hosts()
    game("java:mayari", "java:coac", frames=5)
    first = jvms()
    game("java:coac", "worker-rush", frames=5)
    assert jvms() == first != set()
    game("java:coac", rogue("Litters"), frames=5)
    assert jvms() == set()


def test_a_bots_output_goes_to_a_log_of_bounded_size(rogue, capfd):
    game("java:light-rush", "java:worker-rush", frames=1)
    before = bot_log("java").stat().st_size
    assert game(rogue("Floods"), "java:worker-rush", frames=5).result.frames == 5
    assert 60_000 < bot_log("java").stat().st_size - before < 80_000
    assert "done" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("name", ["Floods", "FloodsPastSystemErr"])
def test_the_log_has_a_cap_over_many_games(rogue, name, monkeypatch):
    monkeypatch.setattr(bot_logs, "LOG_BYTES", 100_000)
    log = bot_log("java")
    for _ in range(6):
        assert game(rogue(name), "java:worker-rush", frames=5).result.frames == 5
    stop_idle_hosts()
    assert 50_000 < log.stat().st_size < 250_000


def test_a_class_that_is_no_bot_is_refused_before_any_game(rogue):
    with pytest.raises(UserError, match="no public constructor that takes a UnitTypeTable"):
        prepare(job(rogue("NoConstructor"), "java:worker-rush"))


def test_no_jvm_outlives_a_killed_parent(rogue):
    script = (
        "import sys; from tests.bot.arena.games import game; "
        "game('java:coac', 'java:coac', frames=1); print('playing', flush=True); "
        "game('java:coac', sys.argv[1])"
    )
    with started("-c", script, rogue("Hangs"), stdout=subprocess.PIPE) as parent:
        assert b"playing\n" in parent.stdout
        (jvm,) = jvms(parent.pid)
    wait_until(lambda: not is_running(jvm), seconds=20)


def test_what_a_bot_has_started_ends_with_its_jvm(rogue):
    detail = game(rogue("Spawns"), "java:worker-rush").result.detail
    wait_until(lambda: not is_running(int(detail.split()[-1])), seconds=20)


def test_rates_are_measured_on_the_given_state():
    rates = java_rates(from_drawing(TINY), 0.1, warm_up_s=0.1)
    assert min(rates.naive_iterations, rates.playouts, rates.a3n_iterations) > 0
