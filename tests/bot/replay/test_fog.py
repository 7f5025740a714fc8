"""Under a side's fog, nothing on the page differs between games that differ in hidden facts."""

import random
from dataclasses import replace
from functools import cache

import orjson
import pytest
from playwright.sync_api import expect

from bot.replay.format import REMOTE, Participant
from bot.replay.reader import open_replay
from bot.replay.viewer.payload import payloads
from engine.agent import Alternative, PlanNode, Thoughts
from engine.budget import Budget
from engine.maps import from_drawing
from engine.orders import Direction, Order, Rejection
from engine.outcome import Reason, Turn
from engine.state import Underway, Unit
from tests.bot.replay import games
from tests.bot.replay.pages import board_pixels, drawn_units, scrub
from tests.bot.replay.weigher import Weigher

WIDE = """
    $ w . . . . . . . . . . . . . . . . . .
    b . . . . . . . l . L . . . . . . . W $
    . . . . . . . . r . . W . . . . . . . B
"""
EVERYTHING = """() => {
  const body = document.body.cloneNode(true);
  body.querySelectorAll("script").forEach((script) => script.remove());
  const pictures = [...document.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL());
  return [document.title, body.outerHTML, ...pictures];
}"""


@cache
def true_game(seed):
    agents = Weigher(seed), Weigher(-seed - 1)

    def take_turn(game, player):
        orders = agents[player].act(game.state(), player, None)
        return Turn(orders=tuple(orders), milliseconds=1.0, thoughts=agents[player].thoughts())

    return games.play(from_drawing(WIDE), take_turn, 70)


def with_other_hidden_units(state, side, rng):
    """Sight is worked out here by the rule itself, and not by the code under test."""
    own = [(u.x, u.y, state.table[u.type].sight_radius) for u in state.units_of(side)]
    cells = [(x, y) for x in range(state.width) for y in range(state.height)]
    dark = [(x, y) for x, y in cells if all((x - a) ** 2 + (y - b) ** 2 > r**2 for a, b, r in own)]
    seen = [unit for unit in state.units if (unit.x, unit.y) not in dark]
    seen_ids = {unit.id for unit in seen}
    ids = [unit.id for unit in state.units if unit.id not in seen_ids] + [500, 501]
    hidden = [
        Unit(unit_id, rng.choice(["Heavy", "Barracks"]), 1 - side, x, y, 0, rng.randint(1, 4))
        for unit_id, (x, y) in zip(ids, rng.sample(dark, len(ids)), strict=True)
        if rng.random() < 0.8
    ]
    underway = [each for each in state.underway if each.order.unit_id in seen_ids]
    underway += [Underway(Order.attack(unit.id, 9, 1), state.time) for unit in hidden]
    return replace(state, units=(*hidden, *seen), underway=tuple(underway))


def other_enemy_turn(state, enemy, rng):
    units = state.units_of(enemy)
    orders = tuple(Order.move(unit.id, rng.randrange(4)) for unit in units)
    thoughts = Thoughts(
        iterations=rng.randrange(999),
        value=rng.uniform(-1, 1),
        unrestricted=(units[-1].id,),
        alternatives=(Alternative(orders=orders, visits=3, value=0.1),),
        plan=f"secret {rng.randrange(9)}",
        tree=(PlanNode(0, f"secret {rng.randrange(9)}"),),
    )
    illegal = (Rejection(Order.wait(7), "secret"),)
    return Turn(orders=orders, milliseconds=500, late=True, illegal=illegal, thoughts=thoughts)


def twins(folder, seed, side):
    """Two replays that are the same in all that the side knew, and in nothing else."""
    played, final, result = game = true_game(seed)
    rng, enemy, frames = random.Random(seed), 1 - side, []
    for state, turns in played:
        other = with_other_hidden_units(state, side, rng)
        frames.append((other, turns | {enemy: other_enemy_turn(other, enemy, rng)}))
    ending = with_other_hidden_units(final, side, rng)
    players = list(games.header().players)
    players[enemy] = Participant(
        name=players[enemy].name, settings={"secret": 1}, budget=Budget(milliseconds=900)
    )
    twin = frames, ending, replace(result, reason=Reason.CRASH, detail="secret")
    return (
        games.record(folder / "true.replay", game, seed=1),
        games.record(folder / "twin.replay", twin, seed=2, players=tuple(players)),
    )


def everything_on(page):
    page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    board_pixels(page)
    return page.evaluate(EVERYTHING)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_side_s_view_holds_no_hidden_fact(tmp_path, seed, side):
    one, other = (payloads(open_replay(path)) for path in twins(tmp_path, seed, side))
    assert orjson.dumps(one[side]) == orjson.dumps(other[side])
    assert one[1 - side]["tracks"] != other[1 - side]["tracks"]
    assert any(track.player == 1 - side for track in one[side]["tracks"])


@pytest.mark.parametrize("fog", [False, True])
def test_a_line_expected_under_fog_is_not_pinned_on_units_that_were_out_of_sight(tmp_path, fog):
    views = payloads(open_replay(games.record(tmp_path / "game.replay", true_game(0), fog=fog)))
    whole, seen = (views[each]["players"][0]["decisions"][0]["expected"] for each in (None, 0))
    assert (len(whole) == len(seen)) == fog


@pytest.mark.parametrize("side", [0, 1])
def test_nothing_on_the_page_differs_with_hidden_facts(show, tmp_path, side):
    # Both begin without fog and follow a hidden unit, to catch what a change of view leaves behind.
    pages = [show(path, "#frame=30&unit=500") for path in twins(tmp_path, 0, side)]
    assert everything_on(pages[0]) != everything_on(pages[1])
    for page in pages:
        page.locator("#fog").select_option(str(side))
        expect(page.locator("#forces-title")).to_have_text("Forces in sight")
    for frame in (30, 0, 70):
        for page in pages:
            scrub(page, frame)
            page.locator(".option", has_text="Expects").focus()
        assert everything_on(pages[0]) == everything_on(pages[1])


def test_nothing_of_the_enemy_shows_before_the_side_saw_it(show, tmp_path):
    """An enemy of either type walks up, comes into sight and kills a Worker."""

    def page_of(symbol):
        def take_turn(game, player):
            enemy = game.state().idle_units(1)[:1] if player == 1 else []
            if not enemy or game.time == 0:
                return Turn(orders=())
            (unit,) = enemy
            order = (
                Order.attack(unit.id, 1, 0) if unit.x == 2 else Order.move(unit.id, Direction.LEFT)
            )
            return Turn(orders=(order,))

        game = games.play(from_drawing(f"w w . . . {symbol}"), take_turn, 60)
        return show(games.record(tmp_path / f"{symbol}.replay", game), "#fog=0")

    pages = [page_of("L"), page_of("H")]
    for page in pages:
        page.locator("#charts").evaluate("own => own.remove()")  # The side's own whole game.
    assert everything_on(pages[0]) == everything_on(pages[1])
    scrub(pages[0], 60)
    expect(pages[0].locator("#forces th")).to_have_text(["Worker", "Light", "Stock"])
    expect(pages[0].locator("#moments .fight")).to_contain_text("alice loses Worker")


def test_an_enemy_s_order_shows_from_the_frame_after_it_was_given(show, raid):
    page = show(raid, f"#frame=10&fog=1&unit={games.FAR_LIGHT}")
    expect(page.locator("#inspector")).to_contain_text("idle")
    scrub(page, 11)
    expect(page.locator("#inspector")).to_contain_text("move down")


def test_a_fight_s_losses_are_told_once_it_is_over(show, tmp_path):
    def take_turn(game, player):
        is_due = player == 0 and game.time % 5 == 0
        return Turn(orders=(Order.attack(0, 1, 0),) if is_due else ())

    game = games.play(from_drawing("l K"), take_turn, 20)
    page = show(games.record(tmp_path / "game.replay", game), "#fog=0")
    page.keyboard.press("n")
    expect(page.locator("#moments .fight")).to_have_text("Fight5under way")
    scrub(page, 10)
    expect(page.locator("#moments .fight")).to_contain_text(
        "5\N{EN DASH}10bob loses Barracks (cost 5)"
    )


def test_an_enemy_out_of_sight_was_last_seen_and_has_not_died(show, tmp_path):
    def take_turn(game, player):
        is_due = (game.time, player) == (0, 1)
        return Turn(orders=(Order.move(1, Direction.RIGHT),) if is_due else ())

    game = games.play(from_drawing("w . . W ."), take_turn, 20)
    page = show(games.record(tmp_path / "game.replay", game), "#frame=15&fog=0&unit=1")
    expect(page.locator("#inspector")).to_contain_text("Last seen at frame 9.")


def test_the_board_has_what_a_side_sees(show, raid):
    page, start = show(raid, "#frame=40"), open_replay(raid).start
    page.keyboard.press("f")
    page.keyboard.press("f")
    expect(page.locator(".decision.p0")).to_contain_text("Hidden by the fog")
    assert set(drawn_units(page, start)) == {(5, 3), (2, 0), (1, 0), (1, 2), (0, 3)}


def test_a_game_recorded_through_fog_offers_no_view_that_it_lacks(show, tmp_path):
    game = games.as_client(games.raid(), 1, foggy=True)
    page = show(games.record(tmp_path / "game.replay", game, engine=REMOTE, fog=True))
    expect(page.locator("#fog option")).to_have_text(["As recorded", "Red's fog"])
    expect(page.locator("#forces-title")).to_have_text("Forces in sight")
