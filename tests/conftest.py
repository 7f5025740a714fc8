"""Fixtures for the whole suite."""

import shutil

import pytest

from bot import logs
from bot.java.installation import find_installation
from engine.errors import UserError
from tests.tools import require


@pytest.fixture(scope="session", autouse=True)
def logs_on_standard_error():
    """As `main` has them. Tests that call a command directly read its standard output."""
    logs.configure()


@pytest.fixture(scope="session")
def java_game():
    require(shutil.which("java") and shutil.which("javac"), "no JDK on the PATH")
    try:
        return find_installation(None)
    except UserError as error:
        require(False, str(error))
