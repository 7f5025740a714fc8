import os
import pickle
import subprocess
import sys

import psutil
import pytest

from bot.processes import Child, run, send
from tests.bot.arena.processes import is_running, started, wait_until

SLEEP = [sys.executable, "-c", "import time; time.sleep(600)"]
# Prints the ids of a stubborn process and of what it starts: a child, an orphan without our
# environment (but on Windows, which has no sessions to find it by), and a daemon.
FAMILY = f"""
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
def orphan(**how):
    code = f"from subprocess import *; print(Popen({{sleep}}, stdout=DEVNULL, **{{how}}).pid)"
    return int(subprocess.check_output([sys.executable, "-c", code]))
sleep, bare = {SLEEP}, None if sys.platform == "win32" else dict()
child = subprocess.Popen(sleep, env=bare, start_new_session=True).pid
print(os.getpid(), child, orphan(env=bare), orphan(start_new_session=True), flush=True)
time.sleep(600)
"""
PARENT = """
import sys
from bot.processes import Child
Child([sys.executable, "-c", sys.argv[1]], grace=0.1, scratch=sys.argv[2]).wait()
"""
TIDY = """
import sys, time
from bot.processes import Parent, until_stopped
with until_stopped():
    parent = Parent()
    print("noise")
    parent.send(parent.receive() + 1)
    while True:
        time.sleep(0.05)
sys.exit(7)
"""


def family_of(process):
    pids = [int(pid) for pid in process.stdout.readline().split()]
    assert len(pids) == 4 and all(map(is_running, pids))
    return pids


def test_a_child_ends_with_all_its_descendants_and_its_watchdog():
    before = set(psutil.Process().children())
    with Child([sys.executable, "-c", FAMILY], stdout=subprocess.PIPE, grace=0.1) as child:
        pids = family_of(child)
    wait_until(lambda: not any(map(is_running, pids)))
    assert set(psutil.Process().children()) <= before


def test_nothing_outlives_a_killed_parent(tmp_path):
    with started("-c", PARENT, FAMILY, tmp_path, stdout=subprocess.PIPE) as parent:
        pids = family_of(parent) + [each.pid for each in psutil.Process(parent.pid).children()]
    wait_until(lambda: not any(map(is_running, pids)))
    assert not tmp_path.exists()


def test_a_child_may_tidy_up_and_its_sibling_is_left_alone():
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "grace": 60}
    with Child(SLEEP) as sibling, Child([sys.executable, "-u", "-c", TIDY], **options) as child:
        send(child.stdin, 1)
        assert pickle.load(child.stdout) == 2
        assert child.stop() == child.stop() == 7
        assert sibling.poll() is None


def test_what_a_stopped_child_never_read_is_dropped():
    child = Child([sys.executable, "-c", ""], stdin=subprocess.PIPE)
    child.wait()
    send(child.stdin, "unread")
    child.stop()
    assert child.stdin.closed


def test_run_gives_the_status_and_the_text():
    code = r"import os; os.write(1, b'a\xff'); os.write(2, os.environ['WORD'].encode()); exit(3)"
    done = run([sys.executable, "-c", code], env=os.environ | {"WORD": "b"})
    assert (done.returncode, done.stdout, done.stderr) == (3, "a\ufffd", "b")


def test_a_missing_program_leaves_no_watchdog(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(FileNotFoundError):
        Child([tmp_path / "missing"])
    assert set(psutil.Process().children()) <= before
