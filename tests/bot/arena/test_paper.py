import orjson
from typer.testing import CliRunner

from bot.arena import paper
from bot.arena.tournament.results import read_results
from bot.cli.main import app


def test_the_experiments_stand_beside_the_papers_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "MAPS_BY_SIZE", {"8x8": "duel8x8"})
    monkeypatch.setattr(paper, "TABLE_1_MAPS", ["duel8x8"])
    command = [
        "paper",
        "--out",
        str(tmp_path),
        "--iterations=2",
        "--frames=30",
        "--workers=1",
        "--pregame=7",
        "--strict-time",
        "--json",
    ]
    findings = orjson.loads(
        CliRunner().invoke(app, command, catch_exceptions=False).stdout.splitlines()[-1]
    )["findings"]
    assert [each["ours"]["games"] for each in findings] == [2] * 11 + [6] * 4
    assert [each["paper"] for each in findings[-4:]] == [73, 13, 20, 93]
    terms = read_results(tmp_path / "selections").settings.terms
    assert (terms["pregame_ms"], terms["strict_time"], terms["table"]) == (7, True, 1)
