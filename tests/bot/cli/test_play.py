"""`play` and `serve`, run as a user runs them."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import orjson
import pytest

from bot.replay.verify import verify
from protocol.sockets import LOOPBACK, Address, connect, listen
from tests.bot.arena import processes
from tests.protocol.peers import PATIENCE, Peer

COMMAND = [sys.executable, "-P", "-m", "bot"]
SCRIPT = ["--agent", "worker-rush"]
COMPILING = 600


def run(folder, *arguments):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, capture_output=True, text=True, timeout=COMPILING
    )


@contextmanager
def started(folder, *arguments, until="listening"):
    """The running command, and the log line that it was waited for with."""
    options = {"cwd": folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A suite that runs in the background would hand down an ignored SIGINT.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with processes.started("-m", "bot", *arguments, "--log-format", "json", **options) as process:
        events = map(orjson.loads, process.stderr)
        yield process, next(each for each in events if each["event"] == until)


def replays_in(folder):
    return sorted((folder / "replays").iterdir())


def test_bare_play_reports_each_game_and_leaves_exact_replays(tmp_path):
    (tmp_path / "bot.py").write_text("raise SystemExit('the user has a bot.py')")
    arguments = "--iterations 20 --frames 30 --games 2 --seat 1 --fog --format xml"
    done = run(tmp_path, "play", "--agent", "naive", *arguments.split())
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("after 30 frames (frame limit)") == 2
    assert done.stdout.count("Player 1, naive\n  search: ") == 2
    replays = replays_in(tmp_path)
    assert [verify(path).is_exact for path in replays] == [True, True]
    assert all(f"Replay: {path.relative_to(tmp_path)}" in done.stdout for path in replays)


def test_with_no_agent_named_a3n_plays_light_rush(tmp_path):
    done = run(tmp_path, "play", "--iterations", "5", "--frames", "3")
    assert done.returncode == 0, done.stderr
    assert "Player 0, a3n\n  search: " in done.stdout
    assert "Player 1, light-rush" in done.stdout
    assert done.stdout.count("0 illegal orders, 0 fallback frames") == 2


def test_each_seat_has_the_seed_that_it_has_in_a_match(tmp_path):
    (tmp_path / "seeded.py").write_text(
        "from engine.agent import Agent\n"
        "class Seeded(Agent):\n"
        "    def __init__(self, seed): self.seed = seed\n"
        "    def act(self, state, player, deadline):\n"
        "        print(player, self.seed, file=open(f'seat{player}', 'a'))\n"
        "        return []\n"
    )
    agent, game = "py:seeded.py:Seeded", ["--seed", "7", "--frames", "1", "--iterations", "1"]
    run(tmp_path, "match", agent, agent, *game)
    run(tmp_path, "play", "--agent", agent, "--opponent", agent, "--seat", "1", *game)
    seen = [(tmp_path / f"seat{seat}").read_text() for seat in (0, 1)]
    assert seen == ["0 14\n" * 2, "1 15\n" * 2]


def test_a_fault_in_the_opponents_set_up_is_named(tmp_path):
    (tmp_path / "unfit.py").write_text(
        "from engine.agent import Agent\n"
        "from engine.errors import SetupError\n"
        "class Unfit(Agent):\n"
        "    def act(self, *_): raise SetupError('a class is missing')\n"
    )
    done = run(tmp_path, "play", *SCRIPT, "--opponent", "py:unfit.py:Unfit")
    assert done.returncode == 1
    assert done.stderr.endswith("error: a class is missing\n")


def test_a_bot_dials_serve_again_for_each_game(tmp_path):
    hosting = ["serve", "--port", "0", "--opponent", "random", "--frames", "20", "--games", "2"]
    with started(tmp_path, *hosting) as (server, event):
        done = run(tmp_path, "play", *SCRIPT, "--connect", event["address"], "--games", "2")
        report = server.communicate(timeout=PATIENCE)[0]
    assert (done.returncode, server.returncode) == (0, 0)
    assert done.stdout.count("a draw after 20 frames") == report.count("(frame limit)") == 2
    assert len(replays_in(tmp_path)) == 4


def test_serve_seats_two_bots_in_the_order_of_their_calls(tmp_path):
    with started(tmp_path, "serve", "--port", "0", "--pregame", "0") as (server, event):
        first, second = (Peer(connect(Address.parse(event["address"]), 0)) for _ in range(2))
        first.send(b"hello")
        second.send(b"hello")
        assert first.read() == b"budget 100 -1\n"
        first.close()
        assert second.read() == b"gameOver 1\n"
        second.close()
        report = server.communicate(timeout=PATIENCE)[0]
    assert "(player 1) wins" in report
    assert "crash; player 0: " in report


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_breaks_off_a_listening_bots_game_and_keeps_its_replay(tmp_path, number):
    with started(tmp_path, "play", *SCRIPT, "--listen", "0") as (bot, event):
        assert event["address"].startswith(LOOPBACK)
        peer = Peer(connect(Address.parse(event["address"]), 0))
        peer.shake_hands()
        assert peer.orders()
        bot.send_signal(number)
        report, errors = bot.communicate(timeout=PATIENCE)
        peer.close()
    assert bot.returncode == 128 + number
    assert "broken off after 1 frame (the bot was stopped)" in report
    assert "Traceback" not in errors
    assert len(replays_in(tmp_path)) == 1


def test_a_signal_ends_a_server_s_game_and_keeps_its_replay(tmp_path):
    hosting = ["serve", "--port", "0", "--opponent", "worker-rush", "--pregame", "0"]
    with started(tmp_path, *hosting) as (server, event):
        peer = Peer(connect(Address.parse(event["address"]), 0))
        peer.send(b"hello")
        while b'"time":2,' not in (line := peer.read()):
            if not line.startswith((b"utt", b"getAction")):
                peer.send(b"[]")
        server.terminate()
        report, errors = server.communicate(timeout=PATIENCE)
        peer.close()
    assert (server.returncode, "Traceback" in errors) == (128 + signal.SIGTERM, False)
    assert "broken off on meadow12x12 after 2 frames" in report
    assert verify(*replays_in(tmp_path)).is_exact


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_log_on_a_full_disk_ends_no_game(tmp_path):
    command = [*COMMAND, "play", *SCRIPT, "--frames", "5", "--verbose"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=full, timeout=COMPILING
        )
    assert b"after 5 frames (frame limit)" in done.stdout
    assert verify(*replays_in(tmp_path)).is_exact


def test_the_included_server_does_not_outlive_a_killed_bot(tmp_path):
    with started(tmp_path, "play", "--agent", "naive", "--games", "9", until="playing") as (bot, _):
        bot.kill()
        # The server holds standard error too, so this returns only once it has gone.
        assert "Traceback" not in bot.communicate(timeout=PATIENCE)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("play --connect 1 --listen 2", "exclude each other"),
        ("play --listen 0 --fog", "--fog is for the local server"),
        ("play --listen ninety", "'ninety' is not [HOST:]PORT"),
        ("play --map ./absent.xml", "absent.xml"),
        ("play --listen 0 --agent ~no-such-user/a.toml", "no home folder ~no-such-user"),
        ("serve --port 0 --opponent nobody", "nobody"),
    ],
)
def test_misuse_exits_with_2_and_one_message(tmp_path, arguments, message):
    done = run(tmp_path, *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_port_in_use_exits_with_1(tmp_path):
    with listen(Address(LOOPBACK, 0)) as taken:
        done = run(tmp_path, "play", *SCRIPT, "--listen", str(Address.of(taken)))
    assert done.returncode == 1
    assert "is in use" in done.stderr
