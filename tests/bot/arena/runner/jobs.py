"""Functions for workers to import."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from bot.arena.runner import retire_worker
from engine.errors import SetupError

SLEEP = [sys.executable, "-c", "import time; time.sleep(600)"]


def square(number):
    return number * number


def square_unless_unlucky(number):
    if number == 13:
        psutil.Process().kill()
    if number == 7:
        raise ValueError("seven")
    return number * number


def die_the_first_time(marker):
    if not marker.exists():
        marker.touch()
        os._exit(3)
    return "survived"


def process_id(retire):
    if retire:
        retire_worker()
    return os.getpid()


def nap(seconds):
    start = time.monotonic()
    time.sleep(seconds)
    return os.getpid(), start, time.monotonic()


def hang_with_a_child(note):
    """Without a note it returns at once; with one it writes both process ids there and hangs."""
    if note:
        child = subprocess.Popen(SLEEP, start_new_session=True)
        Path(note).write_text(f"{os.getpid()} {child.pid}\n")
        time.sleep(120)


def square_unless_set_up_badly(number):
    if number == 5:
        raise SetupError("give --microrts")
    return number * number


def leave_a_daemon(_):
    return subprocess.Popen(SLEEP, start_new_session=True).pid
