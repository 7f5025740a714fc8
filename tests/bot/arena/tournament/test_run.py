"""Whole tournaments of real games."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import orjson
import psutil
import pytest

from bot.arena.job import Terms
from bot.arena.maps import resolve_maps
from bot.arena.match import play
from bot.arena.players import resolve_player
from bot.arena.tournament import (
    RunOptions,
    Sprt,
    Tournament,
    Verdict,
    read_results,
    run_tournament,
)
from bot.arena.tournament.progress import Watcher
from bot.arena.tournament.results import PAGES, REPLAYS, REPORT, RESULTS, page_of, replay_of
from bot.replay.verify import verify
from engine.budget import Budget
from engine.errors import InputError
from engine.table import builtin_table
from tests.bot.arena.processes import ROOT, dask_cluster, is_running, started, wait_until

MAP = "duel8x8"
BARE = RunOptions(workers=1, replays=False)
COMMAND = ["-c", "from bot.cli.main import main; main()", "tournament"]
AGENTS = """
import os, time
from engine.agent import Agent

class Dawdler(Agent):
    def act(self, state, player, deadline):
        time.sleep(0.1 if state.time == 0 else 0)
        return []

class Thrower(Agent):
    def act(self, state, player, deadline):
        raise RuntimeError("oops")

class Quitter(Agent):
    def act(self, state, player, deadline):
        os._exit(9)
"""


@pytest.fixture
def agents(tmp_path):
    """The start of a PLAYER for one of the agents above."""
    path = tmp_path / "agents.py"
    path.write_text(AGENTS)
    return f"py:{path}:"


def tournament(*players, against=(), frames=1000, **options):
    return Tournament(
        players=[resolve_player(spec) for spec in players],
        against=[resolve_player(spec) for spec in against],
        maps=resolve_maps([MAP], builtin_table()),
        terms=Terms(budget=Budget(iterations=1), frames=frames),
        **options,
    )


def outcomes(folder):
    games = read_results(folder).games
    return {key: (game.seed, game.winner, game.frames, game.digest) for key, game in games.items()}


def lines(folder):
    path = folder / RESULTS
    return path.read_bytes().count(b"\n") if path.exists() else 0


def links(folder):
    return [folder / link for link in re.findall(r'href="(.*?)"', (folder / REPORT).read_text())]


def command(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with started(*COMMAND, *arguments, **pipes) as process:
        out, err = process.communicate(timeout=600)
    return process.returncode, out, err


def test_a_killed_run_resumes_with_no_game_lost_or_doubled(tmp_path, agents):
    folder, players = tmp_path / "killed", ["random", f"{agents}Dawdler"]
    arguments = [*players, "--maps", MAP, "--out", folder, "--rounds", 8, "--frames", 60]
    arguments += ["--iterations", 1, "--no-replays", "--workers", 1, "--json"]
    with started(*COMMAND, *arguments) as first:
        wait_until(lambda: lines(folder) > 2, seconds=600)
        workers = [child.pid for child in psutil.Process(first.pid).children(recursive=True)]
    kept = (folder / RESULTS).read_bytes()
    assert lines(folder) < 1 + 16
    wait_until(lambda: not any(map(is_running, workers)))

    status, out, _ = command(*arguments)
    assert (status, orjson.loads(out)["games"], lines(folder)) == (0, 16, 1 + 16)
    assert (folder / RESULTS).read_bytes().startswith(kept)
    event = tournament(*players, frames=60, rounds=8)
    digests = {each: play(event.job(each)).digest for each in event.schedule.games(8)}
    assert {each: game.digest for each, game in read_results(folder).games.items()} == digests


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(tmp_path, agents):
    event = tournament("random", against=["worker-rush", f"{agents}Dawdler"], frames=200, rounds=6)
    Path(agents.split(":")[1]).unlink()  # Workers get the agent with the job, not from its file.
    run_tournament(event, tmp_path / "local", replace(BARE, workers=2))

    class Assassin(Watcher):
        seen = 0

        def advance(self, game, llr):
            self.seen += 1
            if self.seen == 6:
                self.orphans = [child.pid for child in psutil.Process(workers[0].pid).children()]
                workers[0].kill()

    assassin, folder = Assassin(), tmp_path / "cluster"
    with dask_cluster(tmp_path / "dask", workers=2) as (address, _, workers):
        options = RunOptions(scheduler=address, pages=1, watcher=assassin)
        summary = run_tournament(event, folder, options)
    assert assassin.orphans
    assert (len(summary.games), lines(folder)) == (24, 1 + 24)
    assert summary.repeats < 12
    assert outcomes(folder) == outcomes(tmp_path / "local")
    assert all(verify(folder / replay_of(game.scheduled)).is_exact for game in summary.games)
    assert {link.parent.name for link in links(folder)} == {PAGES, REPLAYS}
    assert all(link.is_file() for link in links(folder))
    wait_until(lambda: not any(map(is_running, assassin.orphans)))


def test_more_rounds_extend_a_run_but_other_terms_or_code_do_not(tmp_path, monkeypatch):
    event = tournament("random", "random")
    first = run_tournament(event, tmp_path, BARE)
    longer = run_tournament(replace(event, rounds=3), tmp_path, BARE)
    assert (longer.games[:2], len(longer.games)) == (first.games, 6)
    assert {each.name for each in longer.standings} == {"random", "random #2"}
    assert not (tmp_path / REPLAYS).exists()

    with pytest.raises(InputError, match="frames was 1000 and is now 50"):
        run_tournament(tournament("random", "random", frames=50), tmp_path, BARE)
    monkeypatch.setattr("bot.arena.tournament.run.code_fingerprint", lambda: "edited")
    with pytest.raises(InputError, match="code of the rules or agents has changed"):
        run_tournament(replace(event, rounds=4), tmp_path, BARE)
    assert run_tournament(replace(event, rounds=0), tmp_path, BARE).games == longer.games


@pytest.mark.parametrize("replays", [True, False])
def test_a_game_that_is_played_again_is_not_shown_as_it_went_before(tmp_path, replays):
    event, options = tournament("random", "worker-rush", frames=5), RunOptions(workers=1, pages=0)
    *_, last = run_tournament(event, tmp_path, options).games
    earlier = [tmp_path / place(last.scheduled) for place in (replay_of, page_of)]
    (tmp_path / PAGES).mkdir()
    for path in earlier:
        path.write_bytes(b"earlier")
    (tmp_path / RESULTS).write_bytes((tmp_path / RESULTS).read_bytes()[:-9])

    assert len(run_tournament(event, tmp_path, replace(options, replays=replays)).games) == 2
    assert [path.read_bytes()[:2] for path in earlier if path.exists()] == [b"\x1f\x8b"] * replays


def test_an_sprt_stops_play_and_keeps_its_verdict(tmp_path):
    event = tournament("worker-rush", "random", frames=3000, rounds=5000, sprt=Sprt(elo1=100))
    summary = run_tournament(event, tmp_path, BARE)
    assert summary.sprt.verdict is Verdict.STRONGER
    assert len(summary.games) == 2 * (summary.sprt.pairs + summary.sprt.repeats) < 100
    assert run_tournament(event, tmp_path, BARE) == summary


def test_a_game_that_kills_its_worker_stops_no_other(tmp_path, agents):
    bad = [f"{agents}Quitter", f"{agents}Thrower"]
    event = tournament("random", against=[*bad, "worker-rush"], frames=50)
    summary = run_tournament(event, tmp_path / "out", replace(BARE, workers=2))
    assert len(summary.games) == 4
    assert [bad[0] in scheduled.players for scheduled in summary.unplayed] == [True, True]
    assert summary[bad[1]].faults.crashes == 2
    assert summary["random"].without_crashes.total.games == 2


def test_the_agent_in_the_docs_plays_a_tournament_with_a_page_for_each_game(tmp_path):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/players.md").read_text(), re.S)[1]
    assert len(source.splitlines()) <= 20
    (tmp_path / "mine.py").write_text(source)
    mine = f"py:{tmp_path / 'mine.py'}:" + re.search(r"class (\w+)", source)[1]
    folder = tmp_path / "out"
    status, out, err = command(mine, "random", "--maps", MAP, "--out", folder, "--frames", 200)
    assert status == 0, err
    assert "Standings after 2 games" in out
    for game in read_results(folder).games.values():
        seat = game.seats[game.players.index(mine)]
        assert seat.decisions > 0
        assert (game.crashed, seat.faults, seat.illegal) == (None, 0, 0)
    assert len(links(folder)) == 2
    assert set(links(folder)) == set((folder / PAGES).iterdir())


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (["random"], {}, "needs two players"),
        (["random"] * 3, {"sprt": Sprt()}, "compares two players, not 3"),
        (["random"] * 2, {"rounds": 10**9}, "10,000,000 games"),
    ],
)
def test_senseless_tournaments_are_refused(players, options, message):
    with pytest.raises(InputError, match=message):
        tournament(*players, **options)


def test_without_out_the_same_command_resumes_and_another_starts_afresh(tmp_path):
    command = [sys.executable, *COMMAND, "worker-rush", "light-rush", "--maps", "duel8x8"]
    for more in ([], ["--rounds", "2"], ["--frames", "50"]):
        subprocess.run([*command, "--workers=1", "--no-replays", *more], cwd=tmp_path, check=True)
    folders = list((tmp_path / "runs").glob("worker-rush-light-rush-*"))
    assert sorted(len(read_results(folder).games) for folder in folders) == [2, 4]
