import orjson
import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from engine.agent import Thoughts
from engine.errors import InputError, UserError
from engine.maps import from_drawing
from engine.outcome import Turn
from tests.bot.replay import games

AGENTS = """
from engine.agent import Agent
from engine.orders import Order

class Stubborn(Agent):
    def act(self, state, player, deadline):
        return [Order.wait(unit.id, len(state.units)) for unit in state.idle_units(player)]

class Studious(Agent):
    def prepare(self, state, deadline):
        self.times = [state.time]

    def act(self, state, player, deadline):
        print("thinking")
        self.times.append(state.time)
        return [Order.wait(4, each) for each in self.times]

class Broken(Agent):
    def act(self, state, player, deadline):
        raise KeyError("plan")
"""


@pytest.fixture
def folder(tmp_path):
    games.record(tmp_path / "games" / "raid.replay", games.raid(), names=("[red]alice", "bob"))
    games.record(tmp_path / "games" / "more" / "raid.replay", games.raid())
    (tmp_path / "games" / "._raid.replay").write_text("left by macOS")
    return tmp_path / "games"


def run(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)])


def refusal(*arguments):
    error = run(*arguments).exception
    assert isinstance(error, InputError)
    return str(error)


def test_verify_s_status_and_counts_tell_the_worst_file(folder):
    def outcome():
        result = run("verify", folder, "--json")
        report = orjson.loads(result.stdout)
        return result.exit_code, report["files"], report["exact"]

    assert outcome() == (0, 2, 2)
    lines = games.lines_of(folder / "raid.replay")
    lines[8]["stocks"] = [50, 5]
    games.write_lines(folder / "forged.replay", lines)
    assert outcome() == (1, 3, 2)
    assert "forged.replay: frame 7:" in run("verify", folder).stdout
    (folder / "broken.zip").write_text("PK and no more")
    assert outcome() == (2, 4, 2)


def test_analyze_prints_names_as_they_are(folder):
    assert "[red]alice" in run("analyze", folder / "raid.replay").stdout
    assert "[red]alice" in run("analyze", folder).stdout


def test_analyze_lists_the_last_plan_and_those_held_longest(tmp_path):
    def take_turn(game, player):
        plan = f"plan-{min(game.time, 10) if game.time < 29 else 99:02}"
        return Turn(orders=(), thoughts=None if player else Thoughts(plan=plan))

    path = games.record(tmp_path / "game.replay", games.play(from_drawing("b B"), take_turn, 30))
    shown = [word[5:] for word in run("analyze", path).stdout.split() if word.startswith("plan-")]
    assert shown == ["00", "01", "02", "03", "04", "05", "10", "99"]


def test_analyze_sends_the_terminal_no_control_code(tmp_path):
    name = "\x1b[2Jalice"
    path = games.record(tmp_path / "game.replay", games.raid(), names=(name, "bob"), map_name=name)
    text = run("analyze", path).stdout
    assert "\x1b" not in text
    assert r"\x1b[2Jalice" in text


def test_analyze_reports_the_readable_games_and_names_the_rest(folder, tmp_path):
    (folder / "empty.replay").touch()
    assert "empty.replay is empty" in refusal("analyze", folder, "--out", tmp_path / "games.csv")
    assert len((tmp_path / "games.csv").read_text().splitlines()) == 1 + 2 * 2
    assert len(orjson.loads(run("analyze", folder, "--json").stdout)["games"]) == 2


def ask(folder, name, *options):
    (source := folder / "mine.py").write_text(AGENTS)
    agent = f"py:{source}:{name}"
    return run("analyze", folder / "raid.replay", "--frame", 30, "--agent", agent, *options)


def test_analyze_asks_an_agent_about_a_frame(folder):
    text = ask(folder, "Stubborn").stdout
    assert "l W . . . B" in text
    assert "Light 4 at (1, 2): attack (1, 3)" in text
    assert "Light 4 at (1, 2): wait 7" in text


def test_the_agent_gets_a_run_up_and_prints_nothing_into_the_json(folder):
    report = orjson.loads(ask(folder, "Studious", "--iterations", 3, "--json").stdout)
    times = [int(order.split()[-1]) for order in report["answers"][-1]["orders"]]
    assert times == [0, *range(10, 31)]


def test_an_agent_that_throws_gives_a_message_with_the_place(folder):
    error = ask(folder, "Broken").exception
    assert isinstance(error, UserError)
    assert "mine.py, line 20: KeyError" in str(error)


def test_view_gives_each_game_its_own_page(folder, tmp_path):
    pages = orjson.loads(run("view", folder, "--out", tmp_path / "site", "--json").stdout)["pages"]
    assert pages == [str(tmp_path / "site" / name) for name in ("more/raid.html", "raid.html")]
    assert "would both be written" in refusal("view", folder, "--out", tmp_path / "one.html")


def test_view_goes_on_past_an_unreadable_file(folder):
    (folder / "empty.replay").touch()
    assert "empty.replay is empty" in refusal("view", folder)
    assert len(list(folder.rglob("*.html"))) == 2


def test_view_replaces_its_own_page_and_no_other_file(folder):
    assert [run("view", folder / "raid.replay").exit_code for _ in range(2)] == [0, 0]
    (folder / "raid.html").write_text("my notes")
    assert "--force" in refusal("view", folder / "raid.replay")
    assert (folder / "raid.html").read_text() == "my notes"


def test_export_replaces_a_file_only_by_force_and_never_its_input(folder, tmp_path):
    export = "export", folder / "raid.replay", "--out", tmp_path / "raid.zip"
    assert run(*export).exit_code == 0
    assert "--force" in refusal(*export)
    assert run(*export, "--force").exit_code == 0
    assert "is being read" in refusal("export", export[-1], "--out", export[-1], "--force")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "--agent", "a3n"], "need --frame"),
        (["analyze", "--frame", 3], "takes one replay, not 2"),
        (["analyze", "--out", "report.txt"], "must end in .json or .csv"),
        (["verify", "missing.replay"], "missing.replay does not exist"),
    ],
)
def test_misuse_is_explained(folder, arguments, message):
    assert message in refusal(*arguments, folder)
