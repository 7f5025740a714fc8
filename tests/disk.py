"""Writes that really fail."""

import resource
from contextlib import contextmanager


@contextmanager
def files_limited_to(size):
    """As on a full disk, for this process and those that it starts in the block."""
    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)
