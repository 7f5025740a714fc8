"""For tests that run the Java game."""

import pytest

needs_java = pytest.mark.usefixtures("java_game")
"""Skips without a JDK or the download, or fails if MICRORTS_BOT_REQUIRE_TOOLS is set."""
