"""Whole runs. Games are played in this process, but for the one test of the command."""

import shlex
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from xml.etree import ElementTree

import orjson
import pytest
from structlog.testing import capture_logs

from bot.agents import load_agent
from bot.arena.evolution.regime import load_regime, regime_names
from bot.arena.evolution.run import run_evolution
from bot.arena.evolution.stages import resolve_regime, training_games
from engine.errors import InputError, UserError

TINY = {
    "maps": ["duel8x8"],
    "opponents": ["worker-rush"],
    "tasks": ["collect", "attack"],
    "iterations": 5,
    "frames": 120,
    "parents": 2,
    "children": 2,
    "generations": 1,
    "games": 1,
    "check_rounds": 1,
}


@pytest.fixture
def played(monkeypatch):
    """The games that are played."""
    played = []

    def as_finished(function, jobs):
        for job in jobs:
            played.append(job[1])
            yield job, function(job)

    runner = nullcontext(SimpleNamespace(as_finished=as_finished))
    monkeypatch.setattr("bot.arena.evolution.run.Runner", lambda **_: runner)
    return played


def run(folder, **changes):
    return run_evolution(resolve_regime(load_regime("quick", TINY | changes)), folder)


def test_a_run_leaves_a_preset_and_a_plot_and_checks_on_fresh_games(tmp_path, played):
    result = run(tmp_path)
    evolved = load_agent(str(tmp_path / "agent.toml")).values
    assert evolved == result.agent.values
    assert evolved.small.attack.weights == result.history["small.attack"][-1].archive[0].vector
    assert result.history["small.collect"] == []
    assert "small.attack" in "".join(
        ElementTree.parse(tmp_path / "fitness.svg").getroot().itertext()
    )
    training, checks = (
        [each.job for each in played if bool(each.task) is t] for t in (True, False)
    )
    assert result.check["after"].games == 2
    assert not {job.seed for job in training} & {job.seed for job in checks}
    assert not {job.map.state for job in training} & {job.map.state for job in checks}


def test_a_killed_run_resumes_to_the_same_end(tmp_path, played):
    whole = run(tmp_path)
    checkpoint = tmp_path / "checkpoint.jsonl"
    lines = checkpoint.read_bytes().splitlines(keepends=True)
    checkpoint.write_bytes(b"".join(lines[:5]) + lines[5][:9])
    resumed = run(tmp_path)
    assert (resumed.agent, resumed.history) == (whole.agent, whole.history)
    assert resumed.played == whole.played - 4
    assert checkpoint.read_bytes() == b"".join(lines)


def test_a_folder_that_is_not_this_runs_is_left_alone(tmp_path, played):
    run(tmp_path)
    checkpoint = tmp_path / "checkpoint.jsonl"
    kept = checkpoint.read_bytes()
    with pytest.raises(InputError, match=r"mutation was 0\.2 and is now 0\.9"):
        run(tmp_path, mutation=0.9)
    assert checkpoint.read_bytes() == kept
    for content, message in [
        (kept.replace(b'"version":1', b'"version":2'), "format 2 is unknown"),
        (kept + b"[1]\n", r"line \d+ is damaged"),
        (b"hello\n", "not a checkpoint"),
    ]:
        checkpoint.write_bytes(content)
        with pytest.raises(InputError, match=message):
            run(tmp_path)
    checkpoint.unlink()
    with pytest.raises(InputError, match="holds other files"):
        run(tmp_path)


def test_tasks_go_in_the_papers_order():
    experiment = resolve_regime(load_regime("quick", {"sizes": ["mid"]}))
    assert [[stage.name for stage in phase] for phase in experiment.phases] == [
        ["mid.collect"],
        ["mid.build", "mid.prevent"],
        ["mid.attack"],
    ]


def test_a_run_plays_no_more_than_it_says(tmp_path, played):
    changes = {"agent": "a1n", "vary": ["epsilon_explore=0:1"], "mutation": 1, "check_rounds": 0}
    tiny = {key: value for key, value in TINY.items() if key != "tasks"} | {"frames": 2}
    experiment = resolve_regime(load_regime("quick", tiny | changes))
    assert (
        run_evolution(experiment, tmp_path).games
        == training_games(experiment.regime, experiment.phases)
        == 7
    )


def test_the_third_regime_of_the_paper_says_what_it_needs():
    with capture_logs() as logs, pytest.raises(InputError, match=r"--microrts.*weka.*--against"):
        resolve_regime(load_regime("paper-f1", {"maps": ["duel8x8"]}))
    assert logs[-1]["games_at_most"] == 4 * 11 * (10 + 1) * 3 * 3


def test_a_run_without_a_game_binds_no_folder(tmp_path, played):
    with pytest.raises(UserError, match="never played"):
        run(tmp_path, opponents=["cmd:false {port}"])
    assert run(tmp_path).games > 0


def test_the_guided_regime_times_a_task_of_htn(tmp_path):
    small = {"sizes": ["mid"], "tasks": ["collect"], "generations": 0, "check_rounds": 0}
    result = run_evolution(resolve_regime(load_regime("guided", small)), tmp_path, workers=1)
    assert result.history["mid.collect"][-1].archive[0].cost < 500


def test_the_papers_regimes_are_shipped():
    regimes = {name: load_regime(name, {}) for name in regime_names()}
    papers = [regimes[f"paper-{name}"] for name in ("t20", "t30", "f1")]
    rows = [(len(r.opponents), r.generations, r.mutation, r.games) for r in papers]
    assert rows == [(1, 20, 0.5, 6), (1, 30, 0.2, 2), (3, 10, 0.5, 3)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"agent": "naive"}, "--vary"),
        ({"sizes": ["big"]}, "none of the maps"),
        ({"check_maps": ["duel8x8"]}, "used in training"),
        ({"parents": 0}, "parents = 0"),
    ],
)
def test_a_regime_that_cannot_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        resolve_regime(load_regime("quick", TINY | changes))


def test_the_command_evolves_any_setting_of_any_preset(tmp_path):
    arguments = shlex.split(
        "evolve --agent a1n --vary unrestricted=2:9 --against light-rush --maps duel8x8 "
        "--iterations 5 --frames 100 --parents 2 --children 2 --generations 1 --elite 0 "
        "--check-rounds 1 --workers 1 --json"
    )
    command = [sys.executable, "-P", "-m", "bot", *arguments, "--out", str(tmp_path)]
    summary = orjson.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert len(summary["stages"]["score"]["best"]) == 2
    assert summary["check"]["after"]["games"] == 2
    assert 2 <= load_agent(summary["preset"]).values.unrestricted <= 9


def test_other_code_reads_a_run_but_adds_no_games(tmp_path, played, monkeypatch):
    first = run(tmp_path)
    monkeypatch.setattr("bot.arena.evolution.evaluator.code_fingerprint", lambda: "edited")
    assert run(tmp_path).agent == first.agent
    with pytest.raises(UserError, match="the code of the rules or agents"):
        run(tmp_path, check_rounds=2)


def test_a_python_agents_arguments_are_evolved_and_the_run_resumes(tmp_path, played):
    (tmp_path / "mine.py").write_text(
        "from engine.agent import Agent\n"
        "from bot.agents import load_agent\n"
        "class Mine(Agent):\n"
        "    def __init__(self, courage=0.0):\n"
        "        self.rush = courage > 0.5 and load_agent('worker-rush').build(0)\n"
        "    def act(self, *arguments):\n"
        "        return self.rush.act(*arguments) if self.rush else []\n"
    )
    changes = {"agent": f"py:{tmp_path / 'mine.py'}:Mine", "vary": ["courage=0:1"], "frames": 300}
    changes |= {"opponents": ["light-rush@script=cluster"], "parents": 3, "check_rounds": 0}
    regime = load_regime("quick", {k: v for k, v in (TINY | changes).items() if k != "tasks"})
    first, again = (run_evolution(resolve_regime(regime), tmp_path / "out") for _ in range(2))
    assert first.history["score"][-1].archive[0].cost == 0
    assert load_agent(str(tmp_path / "out/agent.toml")).arguments["courage"] > 0.5
    assert (again.played, again.history) == (0, first.history)
