import os
import tempfile
from types import SimpleNamespace

import pytest

from bot.arena.runner import cores


class WaitsError(Exception):
    pass


@pytest.mark.parametrize(
    ("first", "second", "quota", "waits"),
    [
        ({0}, {1}, "max 100", False),
        ({1}, {1}, "max 100", True),
        ({0}, {0, 1}, "max 100", False),
        ({0}, {1}, "200 100", False),
        ({0}, {1}, "100 100", True),
    ],
)
def test_workers_wait_only_for_a_core_or_a_quota_that_they_share(
    tmp_path, monkeypatch, first, second, quota, waits
):
    def sleep(_):
        raise WaitsError

    def second_waits():
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: second, raising=False)
        try:
            with cores.own_core():
                return False
        except WaitsError:
            return True

    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(cores, "_CONTAINER_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(cores, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: first, raising=False)
    with cores.own_core():
        assert second_waits() == waits
    assert not second_waits()
