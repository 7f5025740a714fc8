import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bot.htn.domain import TASKS
from bot.replay.analysis.game import analyze
from bot.replay.analysis.timeline import Timeline
from bot.replay.export import export
from bot.replay.reader import open_replay
from bot.replay.viewer.glossary import explain
from bot.replay.viewer.payload import MAX_MARKS_OF_A_KIND, payloads
from engine.agent import Option, PlanNode, Thoughts
from engine.maps import from_drawing
from engine.orders import Direction, Order, Rejection
from engine.outcome import Turn
from tests.bot.arena.games import game
from tests.bot.replay import games, weigher
from tests.bot.replay.games import ENEMY_WORKER, FAR_LIGHT, NEAR_LIGHT, WORKER
from tests.bot.replay.pages import board_pixels, click_cell, drawn_units, scrub, shows_type

DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
A3N_PLAN = "2 harvesting, 1 militia, 1 barracks of light, attack at 4 and 110%, caution 60%"


@pytest.fixture
def raid_with(tmp_path):
    """Records the raid with some fields changed in player 0's turns, given by frame."""

    def record(changes):
        played, final, result = games.raid()
        for frame, fields in changes.items():
            turns = played[frame][1]
            turns[0] = replace(turns[0], **fields)
        return games.record(tmp_path / "game.replay", (played, final, result))

    return record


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
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 4)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_turning_points_and_fights_are_those_of_the_analysis(show, tmp_path):
    path = games.record(tmp_path / "game.replay", games.random_game(seed=1))
    analysis, page = analyze(Timeline.of(open_replay(path))), show(path)
    (behind,) = [each.fell_behind for each in analysis.players if each.fell_behind]
    page.get_by_role("button", name=f"is behind for good from frame {behind}").click()
    expect(page.locator("#frame")).to_have_text(str(behind))
    expect(page.locator("#marks .behind")).to_have_attribute("title", re.compile(f"^{behind}: "))
    expect(page.locator("#moments .swing")).to_have_count(len(analysis.turning_points))
    assert analysis.turning_points and analysis.fights
    for fight, entry in zip(analysis.fights, page.locator("#moments .fight").all(), strict=True):
        costs = [f"(cost {cost})" for cost in fight.cost if cost]
        facts = [f"at ({fight.x}, {fight.y})", str(fight.end), *fight.lost[0], *fight.lost[1]]
        assert all(fact in entry.inner_text() for fact in (*facts, *costs))


def test_faults_do_not_bury_the_other_moments(show, raid_with):
    illegal = (Rejection(Order.wait(99), "no such unit"),) * 7
    page = show(raid_with({frame: {"illegal": illegal} for frame in range(1, 51)}))
    expect(page.locator(".fault")).to_have_count(0)
    page.keyboard.press("n")
    expect(page.locator("#frame")).to_have_text("30")
    page.get_by_role("button", name="Faults").click()
    page.get_by_role("button", name="Fights").press("Enter")
    expect(page.locator("#marks .fault")).to_have_count(MAX_MARKS_OF_A_KIND)
    expect(page.locator("#moments")).to_contain_text("50 more faults not listed")
    expect(page.locator(".fight")).to_have_count(0)
    expect(page.get_by_role("button", name="Fights")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("#frame")).to_have_text("31")


@pytest.mark.parametrize("orders", [(Order.wait(NEAR_LIGHT),), ()])
def test_a_searched_wait_is_a_decision_and_an_unsearched_one_is_not(show, raid_with, orders):
    searched = {"orders": orders, "thoughts": Thoughts(iterations=9, unrestricted=(NEAR_LIGHT,))}
    page = show(raid_with({3: {"orders": (Order.wait(FAR_LIGHT),)}, 5: searched}))
    page.keyboard.press(".")
    expect(page.locator("#frame")).to_have_text("5")
    expect(page.locator(".option", has_text="Played").locator("p")).to_have_text(["Light 4: wait"])


def test_each_unit_s_options_are_a_table_with_the_played_one_marked(show, raid_with):
    options = (
        Option(Order.move(NEAR_LIGHT, Direction.UP), 30, -0.5, 0.7),
        Option(Order.wait(NEAR_LIGHT, 10), 1200, 1.25, 0.3),
        Option(Order.move(FAR_LIGHT, Direction.UP), 4),
        Option(Order.wait(WORKER), 2),  # It is busy, so nothing is played for it.
    )
    orders = (Order.wait(NEAR_LIGHT), Order.move(FAR_LIGHT, Direction.DOWN))
    page = show(raid_with({5: {"orders": orders, "thoughts": Thoughts(options=options)}}))
    page.keyboard.press(".")
    expect(page.locator("#frame")).to_have_text("5")
    rows = [row.split("\t") for row in page.locator(".options tr").all_inner_texts()]
    assert [" | ".join(row).translate(DASHES) for row in rows] == [
        "Light 4 | Visits | Lead | Prior",
        "wait 10 frames played | 1,200 | +1.25 | 30%",
        "move up | 30 | -0.50 | 70%",
        "Light 3 | Visits | Lead | Prior",
        "move up | 4 | - | -",
        "move down played | 0 | - | -",
        "Worker 1 | Visits | Lead | Prior",
        "wait | 2 | - | -",
    ]
    before = board_pixels(page)
    page.locator(".options tr", has_text="70%").hover()
    assert board_pixels(page) != before


def test_the_expected_line_is_listed_and_drawn(show, raid_with):
    line = (
        (12, Order.move(ENEMY_WORKER, Direction.RIGHT)),
        (22, Order.move(ENEMY_WORKER, Direction.UP)),
        (23, Order.move(99, Direction.UP)),  # Born in the search's simulation.
    )
    page = show(raid_with({12: {"thoughts": Thoughts(expected=line)}}), "#frame=10")
    page.keyboard.press(".")
    steps = page.locator(".option", has_text="Expects").locator("p")
    expect(steps).to_have_text(["12Worker 5: move right", "22Worker 5: move up"])
    drawn = board_pixels(page)
    page.get_by_role("button", name="on the board").click()
    assert board_pixels(page) != drawn


def test_each_expected_order_starts_where_the_moves_before_it_end(raid_with):
    """The Light at (0, 2) is on its way down, and the one at (1, 2) is sent up now."""
    line = ((18, Order.move(FAR_LIGHT, Direction.UP)), (20, Order.wait(NEAR_LIGHT)))
    line += ((26, Order.attack(FAR_LIGHT, 1, 2)),)
    turn = {"orders": (Order.move(NEAR_LIGHT, Direction.UP),), "thoughts": Thoughts(expected=line)}
    decisions = payloads(open_replay(raid_with({12: turn})))[None]["players"][0]["decisions"]
    (steps,) = [each["expected"] for each in decisions if each["time"] == 12]
    assert [step[:3] for step in steps] == [(18, 0, 3), (20, 1, 1), (26, 0, 2)]


def test_an_agent_s_options_and_line_reach_the_page(show, tmp_path):
    name, path = f"py:{weigher.__file__}:Weigher", tmp_path / "game.replay"
    game(name, name, frames=2, replay=path)
    turn, page = open_replay(path).frame_at(0).turns[1], show(path)
    expect(page.locator(".decision.p1 .options tbody tr")).to_have_count(len(turn.thoughts.options))
    expect(page.locator(".decision.p1 .played")).to_have_count(2)
    more = len(turn.thoughts.expected) - 3
    expect(page.locator(".decision.p1 summary")).to_have_text(f"and {more} more")


def test_and_n_more_opens_and_stays_open(show, tmp_path):
    def take_turn(game, player):
        idle = game.state().idle_units(player) if player == 0 else []
        return Turn(orders=tuple(Order.move(unit.id, Direction.DOWN) for unit in idle))

    start = from_drawing("l l l l l .\n. . . . . .\n. . . . . B")
    page = show(games.record(tmp_path / "game.replay", games.play(start, take_turn, 10)))
    expect(page.locator(".option p")).to_have_count(3)
    page.get_by_text("and 2 more").click()
    expect(page.get_by_text("Light 4: move down")).to_be_visible()
    page.keyboard.press(".")
    expect(page.locator(".decision.p0 .heading").first).to_contain_text("frame 8")
    expect(page.get_by_text("Light 4: move down")).to_be_visible()


def test_a_plan_s_words_and_the_value_s_scale_are_explained(show, raid_with):
    page = show(raid_with({0: {"thoughts": Thoughts(plan=A3N_PLAN, value=0.25)}}))
    expect(page.locator(".decision.p0")).to_contain_text(
        "value +0.25 (\N{MINUS SIGN}1 lost, +1 won)"
    )
    page.get_by_text("What this means").click()
    expect(page.locator(".plan dt")).to_have_text(A3N_PLAN.split(", "))
    expect(page.get_by_text("at least 4 soldiers and 110% of the enemy's power")).to_be_visible()


def test_the_glossary_knows_each_phrase_of_a3n_s_plan(tmp_path):
    game("a3n", "a3n", frames=1, replay=tmp_path / "game.replay")
    thoughts = open_replay(tmp_path / "game.replay").frame_at(0).turns[0].thoughts
    explained = [words for words, _ in explain(f"{thoughts.plan}: {thoughts.reason}")]
    assert explained == [thoughts.plan, thoughts.reason]
    strategy = thoughts.tree[-1].text
    assert [words for words, _ in explain(strategy)] == strategy.removeprefix("now ").split(", ")


def test_a_plan_s_tree_stands_until_the_next_with_the_task_in_force_marked(show, raid_with):
    first = (PlanNode(0, "<b>grow</b>"), PlanNode(1, "Expand", True), PlanNode(0, "strike"))
    trees = {0: first, 30: (PlanNode(0, "Finish", True),)}
    page = show(
        raid_with({time: {"thoughts": Thoughts(tree=each)} for time, each in trees.items()})
    )
    scrub(page, 25)
    expect(page.locator(".tree > li > span")).to_have_text(["<b>grow</b>", "strike"])
    expect(page.locator(".tree li li [aria-current]")).to_have_text("Expand")
    scrub(page, 30)
    expect(page.locator(".tree span")).to_have_text(["Finish"])


def test_the_glossary_knows_every_task_and_leaves_others_words_alone():
    assert all(explain(task.name) for task in TASKS.values())
    assert explain("attack, expanding, worker rush") == []


def test_a_followed_unit_keeps_the_view(show, tmp_path):
    def take_turn(game, player):
        is_due = player == 0 and game.time % 8 == 0
        return Turn(orders=(Order.move(0, Direction.RIGHT),) if is_due else ())

    start = from_drawing("l" + " ." * 38 + " B")
    page = show(games.record(tmp_path / "game.replay", games.play(start, take_turn, 200)))
    click_cell(page, start, 0, 0)
    for _ in range(5):
        page.keyboard.press("+")
    for frame in (0, 199, 80):
        scrub(page, frame)
        assert shows_type(page, start.table["Light"])
    page.keyboard.press("Escape")
    scrub(page, 199)
    assert not shows_type(page, start.table["Light"])


def test_a_unit_that_is_not_on_the_board_says_why(show, raid):
    page, start = show(raid), open_replay(raid).start
    click_cell(page, start, 1, 3)
    scrub(page, 50)
    expect(page.locator("#inspector")).to_contain_text("Died at frame 35, killed by Light.")
    click_cell(page, start, 3, 0)
    scrub(page, 10)
    expect(page.locator("#inspector")).to_contain_text("Appears at frame 50.")


def test_the_address_follows_the_page_and_brings_it_back(show, raid):
    page = show(raid)
    visited = page.evaluate("history.length")
    click_cell(page, open_replay(raid).start, 1, 3)
    page.keyboard.press("f")
    scrub(page, 33)
    expect(page).to_have_url(re.compile("#frame=33&fog=0&unit=5$"))
    assert page.evaluate("history.length") == visited
    page.reload()
    expect(page.locator("#frame")).to_have_text("33")
    expect(page.locator("#inspector")).to_contain_text("Worker 5")
    expect(page.locator(".decision.p1")).to_contain_text("Hidden by the fog")
    page.evaluate("location.hash = 'frame=7&fog=9'")
    expect(page.locator("#forces-title")).to_have_text("Forces")
    expect(page.locator("#frame")).to_have_text("7")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (740, 360), (900, 700)])
def test_the_board_stays_in_sight_beside_the_alternatives(show, raid, width, height):
    page = show(raid, "#frame=30")
    page.set_viewport_size({"width": width, "height": height})
    instead, before = page.locator(".option", has_text="Instead"), board_pixels(page)
    instead.evaluate("node => node.scrollIntoView()")
    instead.hover()
    assert board_pixels(page) != before
    for part in (instead, page.locator("#board"), page.locator("#play")):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == width
