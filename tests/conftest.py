"""Fixtures for the whole suite."""

import shutil

import pytest

from bot import logs
from bot.java.installation import find_installation
from bot.replay.format import Engine
from engine.errors import UserError
from tests.tools import require


@pytest.fixture(scope="session", autouse=True)
def logs_on_standard_error():
    """As `main` has them. Tests that call a command directly read its standard output."""
    logs.configure()


@pytest.fixture(scope="module")
def browser():
    # Playwright is slow to import, and few tests need it.
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def java_game():
    require(shutil.which("java") and shutil.which("javac"), "no JDK on the PATH")
    try:
        return find_installation(None)
    except UserError as error:
        require(False, str(error))


@pytest.fixture(params=list(Engine))
def engine(request):
    if request.param == Engine.JAVA:
        request.getfixturevalue("java_game")
    return request.param
