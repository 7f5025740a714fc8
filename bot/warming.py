"""Compiling an agent's kernels before its first frame, by having it play a little."""

import threading

import structlog

from bot.pruning import prune_kernels
from bot.settings import AgentSettings
from engine import game
from engine.budget import Deadline
from engine.maps import DEFAULT_MAP, own_map
from engine.table import builtin_table

_SECONDS_BEFORE_NOTICE = 2.0

_log = structlog.get_logger()
_warm_kinds: set[str] = set()


def warm_up(kind: str, settings: AgentSettings) -> None:
    """All agents of one kind share their kernels."""
    if kind in _warm_kinds:
        return
    message = "compiling, which takes up to a minute and is cached for later starts"
    notice = threading.Timer(_SECONDS_BEFORE_NOTICE, _log.info, [message], {"kernels": kind})
    notice.start()
    try:
        game.warm_up()
        settings.rehearse(own_map(DEFAULT_MAP, builtin_table()), Deadline(iterations=2))
    finally:
        notice.cancel()
    if not _warm_kinds:
        prune_kernels()
    _warm_kinds.add(kind)
