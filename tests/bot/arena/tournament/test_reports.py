import csv
import io
import re
from html.parser import HTMLParser

import orjson
import pytest
from rich.console import Console

from bot.arena.tournament import report, summarise, terminal, wording
from bot.arena.tournament.progress import ProgressBar
from bot.arena.tournament.report import report_html
from bot.arena.tournament.results import page_of
from engine.outcome import Reason
from tests.bot.arena.tournament.made_up import game, pair, pairs, results

TAG, MARKUP, FORMULA, MAP = '<script>alert("x")</script>', "[/b] :smile:", "=1+1", '"><img src=x>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def summary():
    games = [
        *pair(1, (TAG, None), (TAG, MARKUP), on=MAP),
        *pair(1, (TAG, TAG), (TAG, FORMULA), reason=Reason.CRASH, detail="@SUM(1) \x1b[2J <b>"),
    ]
    return summarise(results(games, players=(TAG, MARKUP, FORMULA), maps=("m", MAP)))


def printed(summary):
    console = Console(file=io.StringIO(), width=200)
    console.print(terminal.render(summary))
    return console.file.getvalue()


def test_names_stay_text_in_the_terminal(summary):
    text = printed(summary)
    assert all(name in text for name in (TAG, MARKUP, FORMULA, MAP))
    assert "\x1b" not in text
    assert "Without games in which the opponent crashed" in text


def test_names_stay_text_in_the_page_which_links_to_nothing_but_its_games(summary):
    links = {game.scheduled: page_of(game.scheduled) for game in summary.games}
    page = Page(report_html(summary, links))
    assert not page.tags & {"script", "img", "link"}
    assert {TAG, MARKUP, FORMULA, MAP, "87.5"} <= set(page.texts)
    assert sorted(page.links) == sorted(map(str, links.values()))


def test_a_game_that_opens_another_s_page_says_so():
    repeats = summarise(results([game(1, "a", digest="x"), game(2, "a"), game(3, "a", digest="x")]))
    first, second, third = (each.scheduled for each in repeats.games)
    links = {first: page_of(first), second: page_of(second), third: page_of(first)}
    html = report_html(repeats, links)
    assert [text for text in Page(html).texts if text in ("W", "=1")] == ["W", "W", "W", "=1"]
    assert html.count("Shares the page of round 1") == html.count("A game marked =N") == 1
    assert "=N" not in report_html(repeats, links | {third: page_of(third)})


def crash_notes(causes):
    """Player b crashes once for each cause, from either seat in turn."""
    seatings = [("b", "a"), ("a", "b")]
    games = [
        game(n + 1, "a", seatings[n % 2], reason=Reason.CRASH, detail=f"player {n % 2}: {cause}")
        for n, cause in enumerate(causes)
    ]
    return wording.caveats(summarise(results(games)))


def test_a_crash_s_cause_is_counted_once():
    logs = [f"<Foo at {at}>; see cmd-{pid}.log" for at, pid in [("0x7f3a", 812), ("0x7fb0", 90)]]
    assert crash_notes([*logs, "ValueError: no", "ValueError: no", "ValueError: no"]) == [
        "b crashed or hung in 3 games: ValueError: no",
        f"b crashed or hung in 2 games, for example: {logs[0]}",
    ]


def test_crashes_past_the_commonest_causes_are_still_counted():
    *listed, rest = crash_notes("aabcdefg")
    assert (len(listed), rest.startswith("2 more games")) == (5, True)


def test_a_phone_shows_every_figure_without_scrolling_sideways(summary, browser, tmp_path):
    links = {game.scheduled: page_of(game.scheduled) for game in summary.games}
    (tmp_path / "report.html").write_text(report_html(summary, links), encoding="utf-8")
    with browser.new_page(viewport={"width": 340, "height": 700}) as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.get_by_text("Players, maps and terms").click()
        overflowing = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
        assert page.locator("html, table, td, pre").evaluate_all(overflowing) == 0
        figures = page.locator(".cards td").filter(has_text=re.compile(r"\d"))
        assert figures.count() == page.locator("td[data-heading]:visible").count() > 0


@pytest.mark.parametrize("export", [report.standings_csv, report.scores_csv, report.games_csv])
def test_no_cell_is_a_formula(summary, export):
    rows = list(csv.reader(io.StringIO(export(summary))))
    cells = {cell for row in rows for cell in row}
    assert {TAG, f"'{FORMULA}"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert len({len(row) for row in rows}) == 1


def test_json_has_every_score(summary):
    data = orjson.loads(orjson.dumps(report.as_json(summary)))
    best = data["players"][0]
    assert (data["games"], best["name"], best["games"], best["score"]) == (4, TAG, 4, 0.875)
    assert best["by_opponent"][FORMULA]["score"] == best["by_map"]["m"]["score"] == 1
    assert best["without_crashes"]["score"] == 0.75


def test_a_tournament_without_games_claims_nothing():
    empty = summarise(results([]))
    assert "0.0 to 100.0" in printed(empty)
    assert "-inf to +inf" in report_html(empty, {})


def test_the_bar_shows_running_scores_and_time_left():
    console = Console(file=io.StringIO(), force_terminal=True, width=120)
    bar = ProgressBar(console)
    *resumed, last = pairs([(MARKUP, MARKUP), (MARKUP, "b")], (MARKUP, "b"))
    bar.begin(resumed, to_play=5)
    bar.advance(last, llr=1.5)
    bar.finish()
    shown = console.file.getvalue()
    assert all(part in shown for part in ("4/8 games", " left", "LLR +1.50", f"75.0 {MARKUP}"))
