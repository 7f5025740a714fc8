"""Clearing the cache of kernels that nothing has used for a month, such as an old release's."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from numba import config

from engine.compiler.cache import cache_folder, kernel_folder
from engine.compiler.jit import entry

KEPT_SECONDS = 30 * 24 * 3600
_KERNEL_FOLDER = "*-" + "[0-9a-f]" * 16


def prune_kernels() -> None:
    """Each start dates the folders that it uses. One that is removed too soon costs a compile."""
    in_use = set(_folders_in_use())
    for folder in (cache_folder() / "kernels").glob(_KERNEL_FOLDER):
        # A shared cache holds other users' folders, and another process may be pruning too.
        with suppress(OSError):
            if folder in in_use:
                os.utime(folder)
            elif folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)


def _folders_in_use() -> Iterator[Path]:
    for name, module in list(sys.modules.items()):
        if name.startswith(("engine.", "bot.")) and vars(module).get("entry") is entry:
            yield kernel_folder(module.__file__, bounds_checked=bool(config.BOUNDSCHECK))
