import subprocess
import sys

import psutil
import pytest

from bot.processes import Child, run
from tests.bot.arena.processes import is_running, started, wait_until

# Prints the ids of a stubborn process and of what it starts: a child, an orphan without our
# environment, and a daemon in a session of its own.
FAMILY = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
def orphan(how):
    code = f"from subprocess import *; print(Popen(['sleep', '600'], stdout=DEVNULL, {how}).pid)"
    return int(subprocess.check_output([sys.executable, "-c", code]))
child = subprocess.Popen(["sleep", "600"], env={}, start_new_session=True).pid
print(os.getpid(), child, orphan("env={}"), orphan("start_new_session=True"), flush=True)
time.sleep(600)
"""
PARENT = """
import sys
from bot.processes import Child
Child([sys.executable, "-c", sys.argv[1]], grace=0.1, scratch=sys.argv[2]).wait()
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
    command = ["sh", "-c", "trap 'exit 7' TERM; echo; while :; do sleep 0.1; done"]
    with Child(["sleep", "600"]) as sibling, Child(command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        assert child.stop() == child.stop() == 7
        assert sibling.poll() is None


def test_run_gives_the_status_and_the_text():
    done = run(["sh", "-c", r"printf 'a\377'; echo $WORD >&2; exit 3"], env={"WORD": "b"})
    assert (done.returncode, done.stdout, done.stderr) == (3, "a\ufffd", "b\n")


def test_a_missing_program_leaves_no_watchdog(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(FileNotFoundError):
        Child([tmp_path / "missing"])
    assert set(psutil.Process().children()) <= before
