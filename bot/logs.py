"""Logs go to standard error: readable by default, JSON lines on request.

The settings live in the environment, so child processes log as their parent does.
"""

import logging
import os
import sys
from contextlib import suppress
from typing import Any

import orjson
import structlog
from rich.console import Console
from structlog.typing import Processor

FORMAT_VARIABLE = "MICRORTS_BOT_LOG_FORMAT"
VERBOSE_VARIABLE = "MICRORTS_BOT_VERBOSE"

console = Console(stderr=True, markup=False, highlight=False, emoji=False)
"""For progress displays, which keep log lines above themselves."""


def wants_json() -> bool:
    return os.environ.get(FORMAT_VARIABLE) == "json"


def configure() -> None:
    level = logging.DEBUG if os.environ.get(VERBOSE_VARIABLE) else logging.INFO
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            *(_json_lines() if wants_json() else _readable_lines()),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up for each line, because a live display replaces sys.stderr while it runs.
        logger_factory=lambda *_: _Lossy(sys.stderr),
    )


class _Lossy(structlog.WriteLogger):
    """A log on a full disk, or on a closed pipe, loses lines and ends no game."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = msg


def _json_lines() -> list[Processor]:
    return [
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(_to_json),
    ]


def _to_json(event: Any, **_: Any) -> str:
    return orjson.dumps(event, default=str, option=orjson.OPT_NON_STR_KEYS).decode()


def _readable_lines() -> list[Processor]:
    return [
        structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False),
        structlog.dev.ConsoleRenderer(
            colors=console.is_terminal and not console.no_color,
            sort_keys=False,
            pad_level=False,
            exception_formatter=structlog.dev.plain_traceback,
        ),
    ]
