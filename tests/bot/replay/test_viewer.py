import pytest
from PIL import ImageColor
from playwright.sync_api import expect

from bot.replay import style
from bot.replay.export import export
from bot.replay.reader import open_replay
from bot.replay.viewer import write_page
from tests.bot.replay import games

COLOURS_OF_CELLS = """([width, height]) => {
  const canvas = document.getElementById("board");
  const cell = Math.min(canvas.width / width, canvas.height / height);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return Array.from({ length: width * height }, (_, i) => {
    // Off the centre, which numbers and the lines of orders cover.
    const x = Math.round(canvas.width / 2 + (i % width + 0.59 - width / 2) * cell);
    const y = Math.round(canvas.height / 2 + (Math.floor(i / width) + 0.69 - height / 2) * cell);
    return [...data.subarray(4 * (x + y * canvas.width)).subarray(0, 3)];
  });
}"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a replay's page, and fails the test on any error or request to elsewhere."""
    page, complaints = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", lambda each: "page.html" in each.url or complaints.append(each.url))

    def open_page(replay_path, address=""):
        write_page(replay_path, tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri() + address)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        return page

    yield open_page
    page.close()
    assert complaints == []


@pytest.fixture
def raid(tmp_path):
    return games.record(tmp_path / "raid.replay", games.raid())


def scrub(page, frame):
    page.locator("#scrubber").fill(str(frame))
    expect(page.locator("#frame")).to_have_text(str(frame))


def drawn_units(page, state):
    """The type that the board's pixels show in each cell that has one."""
    names = {
        ImageColor.getrgb(style.style_of(kind).colour): kind.name for kind in state.table.types
    }
    colours = page.evaluate(COLOURS_OF_CELLS, [state.width, state.height])
    cells = {divmod(i, state.width)[::-1]: tuple(colour) for i, colour in enumerate(colours)}
    return {cell: names[colour] for cell, colour in cells.items() if colour in names}


def click_cell(page, state, x, y):
    box = page.locator("#board").bounding_box()
    cell = min(box["width"] / state.width, box["height"] / state.height)
    across = box["width"] / 2 + (x + 0.5 - state.width / 2) * cell
    down = box["height"] / 2 + (y + 0.5 - state.height / 2) * cell
    page.mouse.click(box["x"] + across, box["y"] + down)


@pytest.mark.parametrize("kind", ["replay", "zip"])
def test_scrubbing_shows_each_frame_s_units(show, tmp_path, kind):
    replay = open_replay(games.record(tmp_path / "game.replay", games.random_game(seed=1)))
    export(replay, tmp_path / "game.zip")
    page = show(tmp_path / f"game.{kind}")
    for frame in (replay.last_frame, 10, 9, 123, 0):
        scrub(page, frame)
        state = replay.state_at(frame)
        assert drawn_units(page, state) == {(unit.x, unit.y): unit.type for unit in state.units}
        workers = [sum(u.type == "Worker" for u in state.units_of(seat)) for seat in (0, 1)]
        expect(page.locator("#forces tr", has_text="Worker").locator("td")).to_have_text(
            list(map(str, workers))
        )


def test_fog_hides_what_a_side_cannot_see(show, raid):
    page, start = show(raid), open_replay(raid).start
    page.keyboard.press("f")
    scrub(page, 1)
    assert (1, 3) in drawn_units(page, start)
    assert (5, 3) in drawn_units(page, start)
    page.keyboard.press("f")
    scrub(page, 40)
    assert set(drawn_units(page, start)) == {(5, 3), (2, 0), (1, 0), (1, 2), (0, 3)}


def test_the_inspector_follows_a_unit_and_its_order(show, raid):
    page = show(raid, "#frame=12")
    click_cell(page, open_replay(raid).start, 0, 2)
    expect(page.locator("#inspector")).to_contain_text("Light 3")
    expect(page.locator("#inspector")).to_contain_text("move down, 6 to go")
    scrub(page, 18)
    expect(page.locator("#inspector")).to_contain_text("(0, 3)")
    expect(page.locator("#inspector")).to_contain_text("idle")


def test_the_search_the_charts_and_the_moments_follow_the_cursor(show, raid):
    page = show(raid)
    page.locator("#moments button", has_text="raid: the worker is alone").click()
    expect(page.locator("#frame")).to_have_text("30")
    expect(page.locator(".decision.p0")).to_contain_text("1,200 iterations")
    expect(page.locator(".option", has_text="Instead")).to_contain_text("Light 4: move up")
    readouts = page.locator("figure", has_text="Resources gathered").locator("output")
    expect(readouts).to_have_text(["1", "0"])
    page.locator(".plot").first.click(position={"x": 0, "y": 10})
    expect(readouts).to_have_text(["0", "0"])


def test_keys_step_and_play(show, raid):
    page = show(raid)
    for key, frame in [
        ("ArrowRight", 1),
        (".", 10),
        ("Shift+ArrowRight", 60),
        ("p", 35),
        ("ArrowLeft", 34),
        ("Home", 0),
        ("Space", 60),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#frame")).to_have_text(str(frame))
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_names_stay_text_and_fit_a_narrow_window(show, tmp_path):
    names = ("<script>", "</script><img src=x onerror=alert(1)>{{ 7 * 7 }}" + "long" * 30)
    path = games.record(tmp_path / "game.replay", games.raid(), names=names, map_name=names[1])
    page = show(path, "#frame=40")
    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("h1 .name")).to_have_text(list(names))
    expect(page.locator("#decisions .name")).to_have_text(list(names))
    expect(page.locator("#moments")).to_contain_text(f"{names[1]} loses Worker")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
