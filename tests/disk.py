"""Writes that really fail."""

from contextlib import contextmanager

import pytest


@contextmanager
def files_limited_to(size):
    """As on a full disk, for this process and those that it starts in the block."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)
