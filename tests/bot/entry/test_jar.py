"""The jar in a JVM that loads it as a tournament does."""

import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import orjson
import psutil
import pytest

from bot.arena.match import play, prepare
from bot.entry.jar import EntryNames, compile_classes, write_jar
from bot.entry.packed_agent import pack
from bot.java.host import stop_idle_hosts
from engine.errors import SetupError
from engine.maps import from_drawing
from protocol.mapfile import map_xml
from tests.bot.arena.games import job
from tests.bot.arena.processes import is_running, wait_until
from tests.java import needs_java
from tests.protocol.peers import Notes

pytestmark = needs_java

HERE = Path(__file__).parent
PROGRAM = Path(sys.executable).with_name("microrts-bot")
MAP = "b w . . . . . . . . . . . . W B"
PLENTY_MS = 60_000
HELD = 1
"""The wait that the jar orders by itself; the spy's is 100 more than the frame."""


class Organiser:
    def __init__(self, jvm, notes):
        self.jvm, self._notes = jvm, notes
        self.classes = jvm.stdout.readline().strip()
        notes.write_bytes(b"")

    def tell(self, *commands):
        for command in commands:
            print(command, file=self.jvm.stdin, flush=True)
            answer = self.jvm.stdout.readline()
            assert answer, f"the JVM ended on {command}"
        return answer.strip()

    def frame(self, milliseconds):
        return int(self.tell(f"budget {milliseconds} -1", "frame"))

    def notes(self):
        return [orjson.loads(line) for line in self._notes.read_bytes().splitlines()]

    def process(self):
        (child,) = psutil.Process(self.jvm.pid).children()
        return child


@pytest.fixture(scope="module")
def folder(java_game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my entry")
    packed = pack(f"py:{HERE / 'spy.py'}:Spy", [f"notes={folder / 'notes'}"], [])
    # The name of one of the jar's own helpers.
    write_jar(
        folder / "WarmUp.jar", compile_classes(EntryNames("WarmUp"), java_game), packed.members()
    )
    (folder / "map.xml").write_bytes(map_xml(from_drawing(MAP)))
    engine = java_game.class_path[0]
    javac = ["javac", "-proc:none", "-cp", engine, "-d", folder, HERE / "Organiser.java"]
    subprocess.run(javac, check=True)
    return folder


@pytest.fixture(scope="module")
def start(folder, java_game):
    @contextmanager
    def start(workplace, *options, **variables):
        path = os.pathsep.join(map(str, [folder, *java_game.class_path]))
        java = ["java", "-XX:TieredStopAtLevel=1", *options, "-cp", path, "Organiser"]
        with (
            (folder / "errors").open("a") as errors,
            subprocess.Popen(
                [*java, folder / "WarmUp.jar", folder / "map.xml"],
                cwd=workplace,
                env=os.environ | {"TMPDIR": str(folder)} | variables,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as jvm,
        ):
            try:
                yield Organiser(jvm, folder / "notes")
            finally:
                jvm.kill()

    return start


@pytest.fixture(scope="module")
def organiser(start, folder):
    with start(folder, MICRORTS_BOT_PROGRAM=str(PROGRAM)) as organiser:
        yield organiser


def test_the_jar_has_only_classes_of_its_own_for_java_11(folder):
    with zipfile.ZipFile(folder / "WarmUp.jar") as jar:
        classes = {name: jar.read(name) for name in jar.namelist() if name.endswith(".class")}
    assert {name.partition("/")[0] for name in classes} == {"microrts_bot"}
    assert {int.from_bytes(code[6:8]) for code in classes.values()} == {55}


def test_a_tournament_of_self_play_leaves_nothing_behind(start, tmp_path):
    with start(tmp_path, PATH=f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}") as organiser:
        rows = [row.split("\t")[4:] for row in organiser.tell("self-play 3").split(";")]
        notes, process = organiser.notes(), organiser.process()
        organiser.jvm.stdin.close()
        assert organiser.jvm.wait(60) == 0
    assert organiser.classes == "[class microrts_bot.WarmUp]"
    assert rows == [["3", "-1", "-1", "-1"]] * 2
    assert [note["player"] for note in notes] == [0, 1] * 6
    assert notes[0]["agent"] == notes[2]["agent"] != notes[1]["agent"]
    assert not is_running(process.pid)
    assert not any(tmp_path.iterdir())
    assert not Path(notes[0]["folder"]).exists()


def test_budgets_and_the_pregame_call_are_passed_on(organiser):
    organiser.tell("begin", "pregame 500000")
    assert [organiser.frame(PLENTY_MS), organiser.frame(3 * PLENTY_MS)] == [100, 101]
    organiser.tell("budget -1 7", "frame")
    pregame, first, second, counted = organiser.notes()[-4:]
    assert (pregame["call"], pregame["units"], first["units"]) == ("prepare", 4, 2)
    assert 0 < first["seconds"] < 60 < second["seconds"] < 180 < pregame["seconds"] < 500
    assert counted["iterations"] == 7
    assert organiser.tell("end").startswith("0 of 3 frames")


@pytest.mark.parametrize(("milliseconds", "seconds"), [(500_000, 500), (0, 3600)])
def test_the_pregame_time_is_not_that_of_the_frames(organiser, milliseconds, seconds):
    organiser.tell("begin", "budget -1 7", f"pregame {milliseconds}", "end")
    pregame = organiser.notes()[-1]
    assert 0.8 * seconds < pregame["seconds"] < seconds and pregame["iterations"] is None


def test_the_organisers_folder_reaches_the_agent_as_a_whole_path(organiser, folder):
    organiser.tell("begin", "pregame 1000", "end")
    assert Path(organiser.notes()[-1]["studies"]).resolve() == (folder / "folder").resolve()


def test_a_match_supplies_the_program_unless_one_is_named(folder, monkeypatch):
    entry = f"java:microrts_bot.WarmUp@{folder / 'WarmUp.jar'}@{PLENTY_MS}ms"
    match, notes = job(entry, "java:light-rush", frames=1), Notes()
    monkeypatch.setenv("MICRORTS_BOT_PROGRAM", "absent")
    with pytest.raises(SetupError, match="cannot start absent"):
        prepare(match)

    monkeypatch.delenv("MICRORTS_BOT_PROGRAM")
    others = (each for each in os.get_exec_path() if not shutil.which(PROGRAM.name, path=each))
    monkeypatch.setenv("PATH", os.pathsep.join(others))
    stop_idle_hosts()
    prepare(match)
    play(match, [notes])
    assert {order.parameter for order in notes.turns[0][0].orders} == {100}
    stop_idle_hosts()
    last = orjson.loads((folder / "notes").read_bytes().splitlines()[-1])
    assert not Path(last["folder"]).exists()


def test_a_process_that_dies_is_started_again_and_shown_the_map(organiser):
    organiser.tell("begin", "pregame 1000")
    dead = organiser.process()
    dead.kill()
    wait_until(lambda: not is_running(dead.pid))
    assert [organiser.frame(10), organiser.frame(PLENTY_MS)] == [HELD, 101]
    pregame, frame = organiser.notes()[-2:]
    assert (pregame["call"], pregame["units"], frame["units"]) == ("prepare", 4, 2)
    assert organiser.tell("end").startswith("1 of 2 frames")


def test_a_late_answer_shifts_no_other_and_a_stuck_process_is_replaced(organiser):
    organiser.tell("begin")
    stuck = organiser.process()
    stuck.suspend()
    try:
        assert [organiser.frame(10), organiser.frame(10)] == [HELD, HELD]
        stuck.resume()
        assert organiser.frame(PLENTY_MS) == 102
        stuck.suspend()
        assert [organiser.frame(10), organiser.frame(PLENTY_MS)] == [HELD, 104]
        assert not is_running(stuck.pid)
    finally:
        if stuck.is_running():
            stuck.kill()


def test_the_process_ends_with_a_killed_jvm(start, tmp_path):
    with start(tmp_path, f"-DWarmUp.program={PROGRAM}", MICRORTS_BOT_PROGRAM="absent") as organiser:
        organiser.tell("begin", "frame")
        process = organiser.process()
    wait_until(lambda: not is_running(process.pid))


@pytest.mark.parametrize(
    ("program", "cause"), [("absent", 'run program "absent"'), ("false", "ended before")]
)
def test_a_missing_installation_says_what_to_do(start, folder, tmp_path, program, cause):
    with start(tmp_path, MICRORTS_BOT_PROGRAM=program) as organiser:
        assert organiser.jvm.wait(60) == 1
    lines = (folder / "errors").read_text().splitlines()
    message = [line for line in lines if line.startswith("WarmUp: ")][-1]
    assert all(part in message for part in (cause, "Install the wheel", "-DWarmUp.program=PATH"))
