"""Paths as users type them."""

import os
from pathlib import Path

from engine.errors import InputError


def user_path(typed: str | Path) -> Path:
    """With `~` and `~name` expanded, which a shell leaves alone after `=`, `:` or `@`."""
    if os.path.lexists(typed):
        return Path(typed)
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        start = Path(typed).parts[0]
        raise InputError(f"{typed}: there is no home folder {start}; your own is ~/") from None
