"""`git:` players, from a scratch repository that holds a copy of this code."""

import os
import pickle
import shutil
import site
import subprocess
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from bot.arena.job import Terms
from bot.arena.match import play
from bot.arena.players import resolve_player
from bot.arena.revisions import install as installer
from bot.arena.tournament.run import RunOptions, run_tournament
from bot.arena.tournament.tournament import Tournament
from bot.replay.format import Engine
from engine.budget import Budget, Deadline
from engine.compiler.cache import cache_folder
from engine.errors import InputError, SetupError
from engine.outcome import Reason
from tests.bot.arena.games import game, job
from tests.bot.arena.processes import ROOT, is_running, started, wait_until
from tests.tools import require

AGENTS = """
import gc, os, time
import numpy as np
from engine.agent import Agent, Option, Thoughts
from engine.orders import Action, Order

class Probe(Agent):
    def __init__(self, seed, fault=""):
        self.seed, self.fault, self.pregame = seed, fault, None

    def prepare(self, state, deadline):
        self.pregame = deadline.iterations

    def act(self, state, player, deadline):
        self.left = deadline.seconds_left()
        print("noise")
        if self.seed == 0:
            eval(self.fault or "0")
        own = state.idle_units(player)[0].id
        return [Order.wait(np.int64(own), 2), Order(own, Action.PRODUCE, 1), Order.move(2**70, 9)]

    def thoughts(self):
        plan = f"{self.seed} {self.pregame} {gc.isenabled()}"
        wait = Order.wait(np.int64(1))
        options, expected = (Option(wait, 2, np.float32(0.5)),), ((np.int64(4), wait),)
        return Thoughts(iterations=np.int64(3), plan=plan, options=options, expected=expected)

class Pid(Probe):
    def thoughts(self):
        return Thoughts(iterations=os.getpid(), value=self.left)
"""
PID = "git:HEAD:py:probes.py:Pid"
make_environment = installer._make_environment


def git(*arguments):
    options = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    command = ["git", *options, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.check_output(command, text=True).strip()


def commit(branch, files):
    """A commit on top of HEAD, which stays where it is."""
    git("checkout", "-q", "-B", branch)
    for name, text in files.items():
        Path(name).write_text(text)
    git("add", "--all")
    git("commit", "-q", "--allow-empty", "-m", branch)
    git("checkout", "-q", "-")
    return git("rev-parse", branch)


@pytest.fixture(scope="module", autouse=True)
def repository(tmp_path_factory):
    """Revisions borrow our packages and kernels, so no test downloads or compiles."""
    require(shutil.which("git"), "no git on the PATH")
    folder, cache = tmp_path_factory.mktemp("a repository"), tmp_path_factory.mktemp("cache")
    for package in ("bot", "engine", "protocol"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    (folder / "probes.py").write_text(AGENTS)
    ours = cache_folder().absolute()
    for name in ("kernels", "java"):
        (ours / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(ours / name)

    def borrow_environment(dependencies, environment):
        venv.create(environment, symlinks=True)
        (packages,) = environment.glob("lib/*/site-packages")
        lines = (f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages())
        (packages / "ours.pth").write_text("".join(lines))
        (environment / "cache").symlink_to(ours)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(installer, "_make_environment", borrow_environment)
        patch.setenv("MICRORTS_BOT_CACHE", str(cache))
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)  # In a git hook they would point at the real repository.
        patch.chdir(folder)
        git("init", "-q")
        git("add", "--all")
        git("commit", "-q", "-m", "first")
        yield folder


class Trajectory(list):
    def frame(self, state, turns):
        self.append([(each.orders, each.illegal, each.thoughts) for each in turns.values()])

    def finish(self, result, final):
        self.append((result, final))


def trajectory(first, second, **options):
    observer = Trajectory()
    game(first, second, observers=[observer], **options)
    return observer


def pid_in(game_job):
    return play(replace(game_job, seed=1)).seats[0].iterations


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("a3n", {"table": 3, "fog": True}),
        ("naive", {"table": 1}),
        ("light-rush@script=random", {}),
    ],
)
def test_a_revision_plays_the_game_of_the_same_code_in_process(agent, options):
    options |= {"seed": 5, "frames": 200, "budget": Budget(iterations=20)}
    revision = "git:HEAD" if agent == "a3n" else f"git:HEAD:{agent}"
    assert trajectory(revision, revision, **options) == trajectory(agent, agent, **options)


def test_a_revision_plays_the_same_game_on_the_java_engine(java_game):
    options = {"engine": Engine.JAVA, "frames": 100, "budget": Budget(iterations=20)}
    ours, theirs = (game(each, each, **options) for each in ("naive", "git:HEAD:naive"))
    assert theirs.digest == ours.digest
    assert theirs.seats[1].iterations == ours.seats[1].iterations > 0


def test_seed_pregame_and_illegal_orders_are_those_of_an_agent_in_process():
    ours, theirs = (
        trajectory("light-rush", f"{prefix}py:probes.py:Probe", frames=2, seed=3, pregame_ms=700)
        for prefix in ("", "git:HEAD:")
    )
    _, illegal, thoughts = theirs[0][1]
    assert (len(illegal), thoughts.plan) == (2, "7 7 False")
    assert theirs == ours


def test_the_deadline_starts_after_transport():
    game_job = job(PID, "light-rush")
    agent = game_job.players[0].source.build(1)
    agent.act(game_job.map.state, 0, Deadline(iterations=1))
    process = psutil.Process(agent.thoughts().iterations)
    process.suspend()
    with ThreadPoolExecutor() as threads:
        threads.submit(lambda: (time.sleep(1), process.resume()))
        agent.act(game_job.map.state, 0, Deadline(at=time.perf_counter() + 0.5))
    assert 0 < agent.thoughts().value <= 0.5
    assert agent.transport_ms > 500
    agent.close()


def test_calls_from_two_threads_get_their_own_replies():
    game_job = job("git:HEAD:py:probes.py:Probe", "light-rush")
    agent = game_job.players[0].source.build(1)
    calls = [lambda: agent.act(game_job.map.state, 0, Deadline(iterations=1)), agent.thoughts]
    expected = [call() for call in calls]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda call: call(), calls * 50)) == expected * 50
    agent.close()


def test_one_process_serves_many_games_and_sleeps_between_them():
    game_job = job(PID, PID, frames=1)
    first, second = (seat.iterations for seat in play(game_job).seats)
    assert first != second
    assert pid_in(pickle.loads(pickle.dumps(game_job))) == first
    process = psutil.Process(first)
    wait_until(lambda: process.status() == psutil.STATUS_SLEEPING)
    switches = process.num_ctx_switches()
    game("naive", "naive", frames=50)
    assert process.num_ctx_switches() == switches


@pytest.mark.parametrize(
    ("fault", "reason", "detail", "is_replaced"),
    [
        ("1/0", Reason.CRASH, "ZeroDivisionError", False),
        ("os._exit(7)", Reason.CRASH, "status 7", True),
        ("time.sleep(999)", Reason.HANG, "no answer", True),
    ],
)
def test_a_fault_loses_one_game(fault, reason, detail, is_replaced):
    game_job = job(f"{PID}@fault={fault}", "light-rush", frames=1)
    before = pid_in(game_job)
    patience = 1 if reason == Reason.HANG else 60
    result = play(replace(game_job, terms=replace(game_job.terms, patience_s=patience))).result
    assert (result.winner, result.reason) == (1, reason)
    assert detail in result.detail
    after = pid_in(game_job)
    assert is_running(after)
    assert (after != before) == (not is_running(before)) == is_replaced


def test_the_process_ends_with_a_killed_parent():
    resolve_player(PID)
    program = f"""
from tests.bot.arena.games import game, job
from engine.budget import Deadline
game_job = job("{PID}@fault=os.kill(os.getppid(), 9) or time.sleep(999)", "light-rush")
for seed in (1, 0):
    agent = game_job.players[0].source.build(seed)
    agent.act(game_job.map.state, 0, Deadline(iterations=1))
    print(agent.thoughts().iterations, flush=True)
    agent.close()
"""
    with started("-c", program, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert parent.wait() == -9
    wait_until(lambda: not is_running(pid))


def test_a_tournament_is_not_resumed_once_the_branch_has_moved(tmp_path):
    def run():
        players = [resolve_player(each) for each in ("light-rush", "git:moving:worker-rush")]
        terms = Terms(budget=Budget(iterations=1))
        maps = [job("light-rush", "light-rush").map]
        tournament = Tournament(players=players, maps=maps, terms=terms, rounds=1)
        return run_tournament(tournament, tmp_path, RunOptions(workers=1, pages=0))

    commit("moving", {"notes": "1"})
    assert not run().unplayed
    commit("moving", {"notes": "2"})
    with pytest.raises(InputError, match="git:moving"):
        run()


def test_a_player_is_its_commit_whatever_the_working_copy_holds(monkeypatch, repository):
    full = commit("tuned", {"mine.toml": 'extends = "light-rush"'})
    mine = repository / "mine.toml"
    mine.write_text("not TOML")
    monkeypatch.chdir("engine")
    player = resolve_player("git:tuned@{0}:mine.toml@script=random@5ms")
    mine.unlink()
    assert player.budget == Budget(milliseconds=5)
    assert player.source.settings == {
        "kind": "git",
        "commit": full,
        "agent": "mine.toml",
        "overrides": ["script=random"],
    }


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("git:", "no revision; write git:REV"),
        ("git:--all", "no revision; write git:REV"),
        ("git:a\0b", "no revision; write git:REV"),
        ("git:nowhere", "has no revision 'nowhere'"),
        ("git:^HEAD", "has no revision"),
        ("git:HEAD^{tree}", "has no revision"),
        ("git:@:nobody@3ms", "git:@:nobody: no agent is called 'nobody'"),
        ("git:HEAD@nothing=1", "git:HEAD: agent a3n.*nothing"),
        ("git:HEAD:/mine.toml", "from the top of the repository"),
        ("git:HEAD:py:../mine.py:Mine", "from the top of the repository"),
    ],
)
def test_a_mistake_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        resolve_player(spec)


def test_the_working_folder_must_be_a_repository_of_this_project(monkeypatch, tmp_path):
    commit("other", {"pyproject.toml": '[project]\nname = "other"'})
    with pytest.raises(InputError, match="is not microrts-bot"):
        resolve_player("git:other")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(InputError, match="needs a git repository"):
        resolve_player("git:HEAD")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="needs git"):
        resolve_player("git:HEAD")


def test_a_revision_that_cannot_start_loses_no_game():
    commit("broken", {"bot/agents.py": "raise ImportError"})
    with pytest.raises(SetupError, match="git:broken cannot start"):
        resolve_player("git:broken")


def test_a_worker_without_the_repository_says_so(tmp_path):
    factory = resolve_player("git:HEAD:light-rush").source
    elsewhere = replace(factory, repository=tmp_path / "gone", commit="1" * 40, key=None)
    with pytest.raises(SetupError, match="each machine of a cluster needs a clone"):
        elsewhere.warm_up()


def test_a_failed_install_is_reported_and_not_kept(monkeypatch, repository):
    monkeypatch.setattr(installer, "_make_environment", make_environment)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    project = '[project]\nname = "microrts-bot"\ndependencies = ["absent @ file:///absent.whl"]'
    commit("needy", {"pyproject.toml": project})
    before = set(cache_folder().glob("revisions/*venv-*/*"))
    with pytest.raises(SetupError, match=r"(?s)pip could not install.*absent"):
        resolve_player("git:needy")
    assert set(cache_folder().glob("revisions/*venv-*/*")) == before


def test_installs_at_once_export_once_and_clear_what_a_kill_left(monkeypatch, repository):
    full, exports, export = commit("contested", {}), [], installer._export
    left = cache_folder() / "revisions" / f".draft-source-{full}-killed"
    left.mkdir(parents=True)
    monkeypatch.setattr(installer, "_export", lambda *each: exports.append(export(*each)))
    with ThreadPoolExecutor() as threads:
        (installed,) = set(threads.map(installer.install, [repository] * 4, [full] * 4))
    assert (installed.source / "probes.py").read_text() == AGENTS
    assert len(exports) == 1
    assert not left.exists()
