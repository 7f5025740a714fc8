"""A resume compares all that a player is made of, and what the first release stored still opens."""

import shlex
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import orjson
import pytest

from bot.arena.evolution.checkpoint import open_checkpoint
from bot.arena.evolution.fitness_game import GameCost
from bot.arena.evolution.outputs import costs_by_generation
from bot.arena.evolution.regime import load_regime
from bot.arena.evolution.run import run_evolution
from bot.arena.evolution.stages import resolve_regime
from bot.arena.job import Terms
from bot.arena.maps import resolve_maps
from bot.arena.players import resolve_player
from bot.arena.tournament import RunOptions, Tournament, run_tournament
from bot.arena.tournament.results import open_results
from engine.budget import Budget
from engine.errors import InputError
from engine.table import builtin_table
from tests.bot.arena.tournament.made_up import pair

STORED = Path(__file__).parent / "version-1"
AGENT = "from engine.agent import Agent\nclass Mine(Agent):\n    def act(self, *_): import tactics"
SMALL_RUN = {"maps": ["duel8x8"], "iterations": 5, "parents": 2, "children": 2, "games": 1}
SMALL_RUN |= {"generations": 1, "check_rounds": 1, "opponents": ["worker-rush"]}


@pytest.fixture(autouse=True)
def players_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"agent.py": AGENT, "tactics.py": "", "bot.sh": "", "bot.log": "", "diary.py": ""}
    texts |= {"mine.toml": "extends = 'base.toml'", "base.toml": "extends = 'a1n'"}
    for name, text in texts.items():
        Path(name).write_text(text)
    Path("bot.sh").chmod(0o755)
    Path("build/lib/bots").mkdir(parents=True)
    for name in ("bot.jar", "helper.jar", "build/microrts.jar", "build/lib/bots/Coac.jar"):
        with zipfile.ZipFile(name, "w") as jar:
            jar.writestr("Bot.class", "")
            if name == "bot.jar":
                jar.writestr("META-INF/MANIFEST.MF", "Class-Path: helper.jar\n")


def tournament(specs, **terms):
    return Tournament(
        players=[resolve_player(spec) for spec in specs],
        maps=resolve_maps(["duel8x8"], builtin_table()),
        terms=Terms(**terms),
    )


def open_tournament(spec):
    event = tournament([spec, "random"], microrts=Path("build"))
    with open_results(Path("out"), event.settings) as results:
        if not results.games:
            scheduled = next(iter(event.schedule.games(1)))
            seed = event.schedule.seed_of(scheduled)
            results.append(replace(pair(1, "ab")[0], **scheduled._asdict(), seed=seed))


def open_run(spec):
    setup = resolve_regime(load_regime("quick", SMALL_RUN | {"opponents": [spec]}), Path("build"))
    with open_checkpoint(Path("out"), setup.settings) as checkpoint:
        checkpoint.add("key", GameCost(1))


def edit(name):
    with Path(name).open("a") as file:
        file.write("\ndepth = 3\n")


@pytest.mark.parametrize("resume", [open_tournament, open_run])
@pytest.mark.parametrize(
    ("spec", "file", "named"),
    [
        ("py:agent.py:Mine", "agent.py", "agent.py was"),
        ("py:agent.py:Mine", "tactics.py", "tactics.py was"),
        ("mine.toml", "base.toml", "depth was"),
        ("java:Bot@bot.jar", "bot.jar", "jars > 1 was"),
        ("java:Bot@bot.jar", "helper.jar", "helper.jar was"),
        ("java:coac", "build/microrts.jar", "microrts > microrts.jar was"),
        ("java:coac", "build/lib/bots/Coac.jar", "Coac.jar was"),
        ("cmd:./bot.sh {port} --log bot.log", "bot.sh", "bot.sh was"),
        (f"cmd:{shlex.quote(sys.executable)} agent.py {{port}}", "tactics.py", "tactics.py was"),
        (f"cmd:{shlex.quote(sys.executable)} -m agent {{port}}", "tactics.py", "tactics.py was"),
        ("cmd:sh -c 'java -cp ./* Bot {port}'", "helper.jar", "helper.jar was"),
        ("cmd:sh -c 'java -jar bot.jar {port} >bot.log'", "helper.jar", "helper.jar was"),
    ],
)
def test_an_edit_to_any_part_of_a_player_is_refused_and_named(resume, spec, file, named):
    resume(spec)
    edit("diary.py")
    edit("bot.log")
    resume(spec)
    edit(file)
    with pytest.raises(InputError, match=named):
        resume(spec)


def test_a_tournament_of_version_1_is_reported_whole():
    Path("out").mkdir()
    results = Path(shutil.copy(STORED / "tournament.jsonl", "out/games.jsonl"))
    Path("own-agents/new").mkdir(parents=True)
    shutil.copy("agent.py", "own-agents/new")
    specs = ["py:own-agents/new/agent.py:Mine", "a3n-paper"]
    event = tournament(specs, budget=Budget(iterations=5), frames=60)
    summary = run_tournament(event, Path("out"), RunOptions(workers=1))
    assert [game.frames for game in summary.games] == [60, 60]
    assert results.read_bytes() == (STORED / "tournament.jsonl").read_bytes()
    with pytest.raises(InputError, match=r"code of the rules or agents has changed"):
        run_tournament(replace(event, rounds=2), Path("out"))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tasks", {"tasks": ["collect", "attack"], "frames": 120}),
        ("vary", {"agent": "a2n", "vary": ["epsilon_explore=0.1:0.9"], "frames": 400}),
    ],
)
def test_a_checkpoint_of_version_1_gives_what_its_run_reported(name, changes):
    Path("out").mkdir()
    shutil.copy(STORED / f"evolve-{name}.jsonl", "out/checkpoint.jsonl")
    reported = orjson.loads((STORED / f"evolve-{name}.json").read_bytes())
    outcome = run_evolution(
        resolve_regime(load_regime("quick", SMALL_RUN | changes)), Path("out"), 1
    )
    stages = {stage: costs_by_generation(each) for stage, each in outcome.history.items()}
    assert (outcome.games, outcome.played) == (reported["games"], 0)
    assert orjson.loads(orjson.dumps(stages)) == reported["stages"]
    assert outcome.check["after"].score == reported["check"]["after"]["score"]
