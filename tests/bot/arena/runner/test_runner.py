import itertools
import pickle
import socket
import sys

import pytest

from bot.arena.runner import Failure, Runner, cluster, usable_cores
from bot.arena.runner.process_pool import ProcessPool
from engine.errors import InputError, SetupError, UserError
from tests.bot.arena.processes import dask_cluster, is_running, started, wait_until
from tests.bot.arena.runner import jobs


@pytest.fixture(scope="module")
def runner():
    with Runner(workers=2, timed=False) as runner:
        yield runner


def most_at_once(naps):
    return max(sum(start <= moment < end for _, start, end in naps) for _, moment, _ in naps)


def noted_processes(note):
    wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
    return [int(pid) for pid in note.read_text().split()]


def test_answers_come_in_the_order_of_the_jobs(runner):
    assert runner.map(jobs.square, range(3000)) == [number**2 for number in range(3000)]
    assert runner.map(jobs.square, []) == []


def test_slow_jobs_in_a_batch_of_quick_ones_are_each_done_once(runner):
    lengths = [0] * 100 + [0.3] * 3 + [0] * 100
    done = [length for length, _ in runner.as_finished(jobs.nap, lengths)]
    assert sorted(done) == sorted(lengths)


def test_jobs_are_read_lazily(runner):
    answers = runner.as_finished(jobs.square, itertools.count())
    assert all(answer == job**2 for job, answer in itertools.islice(answers, 50))


def test_only_the_jobs_that_raise_or_kill_their_worker_fail(runner):
    answers = dict(runner.as_finished(jobs.square_unless_unlucky, range(40)))
    cause = "exit status 15" if sys.platform == "win32" else "signal 9"
    assert answers.pop(13) == Failure(f"its worker died 3 times ({cause})")
    assert answers.pop(7).message == "ValueError: seven"
    assert answers == {number: number**2 for number in range(40) if number not in (7, 13)}


def test_map_raises_at_a_failure(runner):
    with pytest.raises(UserError, match="job 7 failed: ValueError: seven"):
        runner.map(jobs.square_unless_unlucky, range(10))


def test_a_fault_in_the_set_up_ends_the_run_and_gets_no_answer():
    answers = {}
    with Runner(workers=1) as runner, pytest.raises(SetupError, match=r"^give --microrts$"):
        answers.update(runner.as_finished(jobs.square_unless_set_up_badly, itertools.count()))
    assert set(range(5)) <= set(answers)
    assert all(answer == job**2 for job, answer in answers.items())


def test_a_worker_that_ends_when_idle_leaves_nothing():
    pool = ProcessPool(idle_seconds=1)
    (daemon,), _ = pickle.loads(pool.run(pickle.dumps((jobs.leave_a_daemon, [None]))))
    wait_until(lambda: not is_running(daemon))


def test_a_job_is_tried_again_after_a_death(runner, tmp_path):
    assert runner.map(jobs.die_the_first_time, [tmp_path / "marker"]) == ["survived"]


def test_a_retired_worker_gets_no_further_job():
    with Runner(workers=1) as runner:
        pids = runner.map(jobs.process_id, [False, True, False, False])
        assert pids[0] == pids[1] != pids[2] == pids[3]
        assert not is_running(pids[0])


def test_timed_jobs_never_outnumber_the_cores():
    with Runner(workers=usable_cores() + 2) as runner:
        naps = runner.map(jobs.nap, [0.3] * (usable_cores() + 2))
    assert len({pid for pid, _, _ in naps}) <= usable_cores()


def test_closing_ends_jobs_under_way_and_their_children(tmp_path):
    note = tmp_path / "note"
    with Runner(workers=2, timed=False) as runner:
        next(runner.as_finished(jobs.hang_with_a_child, [note, None]))
        pids = noted_processes(note)
    wait_until(lambda: not any(map(is_running, pids)), seconds=20)


def test_workers_and_their_children_end_when_the_parent_is_killed(tmp_path):
    note = tmp_path / "note"
    program = (
        "import sys; from bot.arena.runner import Runner; from tests.bot.arena.runner import jobs;"
        "Runner().map(jobs.hang_with_a_child, sys.argv[1:])"
    )
    with started("-c", program, note):
        pids = noted_processes(note)
    wait_until(lambda: not any(map(is_running, pids)), seconds=20)


def test_a_cluster_keeps_to_the_cores_tidies_up_and_reports_a_lost_scheduler(tmp_path):
    threads = usable_cores() + 2
    with dask_cluster(tmp_path / "dask", workers=1, threads=threads) as (address, scheduler, _):
        with Runner(scheduler=address) as runner:
            naps = runner.map(jobs.nap, [0.5] * threads)
        assert most_at_once(naps) <= usable_cores()
        assert not any(is_running(pid) for pid, _, _ in naps)

        with Runner(scheduler=address) as runner:
            answers = runner.as_finished(jobs.nap, itertools.repeat(0.3))
            next(answers)
            scheduler.kill()
            with pytest.raises(UserError, match="lost the Dask scheduler"):
                list(answers)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            Runner(scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "foo://127.0.0.1:1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        Runner(scheduler=address)


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 2, "scheduler": "unused"}])
def test_misuse_is_refused(options):
    with pytest.raises(InputError, match="workers"):
        Runner(**options)
