import os
import time

import pytest

from bot.bot_logs import bot_log
from engine.compiler.cache import KEPT_SECONDS, kernel_folder, prune_kernels


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MICRORTS_BOT_CACHE", str(tmp_path / "cache"))
    kernel_folder.cache_clear()
    yield tmp_path / "cache"
    kernel_folder.cache_clear()


def test_only_kernels_that_nothing_has_used_for_a_month_go(cache):
    in_use = kernel_folder(__file__, bounds_checked=False).name
    old = time.time() - KEPT_SECONDS - 60
    dates = {in_use: old, "old-" + "a" * 16: old, "new-" + "b" * 16: old + 3600, "notes": old}
    for name, date in dates.items():
        folder = cache / "kernels" / name
        folder.mkdir(parents=True)
        (folder / "kernel.nbc").touch()
        os.utime(folder, (date, date))
    prune_kernels()
    assert {each.name for each in (cache / "kernels").iterdir()} == {*dates} - {"old-" + "a" * 16}
    assert (cache / "kernels" / in_use).stat().st_mtime > old + 3600


def test_a_cache_that_cannot_be_written_stops_nothing(cache):
    cache.touch()
    prune_kernels()
    with bot_log("cmd").open("ab") as log:
        assert log.write(b"hello") == 5
