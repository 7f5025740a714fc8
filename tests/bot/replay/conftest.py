import pytest
from playwright.sync_api import expect

from bot.replay.viewer import write_page
from tests.bot.replay import games


@pytest.fixture
def show(browser):
    """Opens a replay's page as a file, and fails the test on any error or request to elsewhere."""
    pages, complaints = [], []

    def open_page(replay_path, address=""):
        path = replay_path.with_suffix(".html")
        write_page(replay_path, path)
        pages.append(page := browser.new_page(viewport={"width": 1280, "height": 800}))
        page.on("console", lambda each: each.type == "error" and complaints.append(each.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", complaints.append)
        page.on("request", lambda each: path.name in each.url or complaints.append(each.url))
        page.goto(path.as_uri() + address)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def raid(tmp_path):
    return games.record(tmp_path / "raid.replay", games.raid())
