"""Programs that some tests need. CI sets MICRORTS_BOT_REQUIRE_TOOLS, so that none skips there."""

import os

import pytest


def require(found, reason):
    if not found:
        (pytest.fail if os.environ.get("MICRORTS_BOT_REQUIRE_TOOLS") else pytest.skip)(reason)
