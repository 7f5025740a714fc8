"""`cmd:` players' processes and logs."""

import os
import time
from contextlib import nullcontext

import pytest

from bot import bot_logs
from bot.arena.players import resolve_player
from bot.bot_logs import GAME_BYTES, LOG_BYTES, bot_log
from engine.errors import SetupError
from tests.bot.arena.processes import started, wait_until
from tests.disk import files_limited_to


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MICRORTS_BOT_CACHE", str(tmp_path))


def script(folder, text):
    """Without a `#!` line."""
    (path := folder / "bot").write_text(text)
    path.chmod(0o755)
    return resolve_player(f"cmd:{path} {{port}}").source


@pytest.mark.parametrize("is_disk_full", [False, True])
def test_a_chatty_bot_is_never_blocked_and_its_log_is_capped(tmp_path, is_disk_full):
    command = script(tmp_path, "echo port $1; head -c 20000000 /dev/zero; echo last words >&2")
    with files_limited_to(100) if is_disk_full else nullcontext(), command.started(7) as bot:
        assert bot.wait(120) == 0
    log = bot_log("cmd").read_bytes()
    assert log.startswith(b"port 7\n")
    assert log.endswith(b"last words\n") != is_disk_full
    assert len(log) < GAME_BYTES + 100


def test_a_program_that_has_gone_is_a_fault_in_the_set_up(tmp_path):
    command = script(tmp_path, "")
    (tmp_path / "bot").unlink()
    with pytest.raises(SetupError, match="no program"), command.started(7):
        pass


def test_a_bots_folder_is_removed_even_if_the_process_is_killed(tmp_path):
    code = (
        "import contextlib, time; from bot.arena.seating import bot_folder;"
        "stack = contextlib.ExitStack(); (bot_folder(stack) / 'notes').touch(); time.sleep(600)"
    )
    with started("-c", code, env={"TMPDIR": str(tmp_path)}):
        wait_until(lambda: any(tmp_path.glob("microrts-bot-*/*/notes")))
    wait_until(lambda: not any(tmp_path.glob("microrts-bot-*")))


def test_a_full_log_keeps_its_end_and_whoever_has_it_open():
    with bot_log("java").open("ab", buffering=0) as jvm:
        jvm.write(bytes(LOG_BYTES) + b"old ")
        log = bot_log("java")
        jvm.write(b"new")
    assert log.read_bytes().endswith(b"old new")
    assert log.stat().st_size < LOG_BYTES


def test_the_folder_keeps_only_the_newest_logs(tmp_path, monkeypatch):
    monkeypatch.setattr(bot_logs, "FOLDER_BYTES", 250)
    (tmp_path / "logs").mkdir()
    for age in range(4):
        (log := tmp_path / "logs" / f"{age}.log").write_bytes(bytes(100))
        os.utime(log, (time.time() - age,) * 2)
    own = bot_log("cmd")
    assert {each.name for each in own.parent.iterdir()} == {"0.log", "1.log", own.name}
