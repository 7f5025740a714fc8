import orjson
import pytest
from typer.testing import CliRunner

from bot.agents import load_agent
from bot.bench.measure import signature
from bot.bench.positions import AREA_SERIES, crowd, own_positions, read_position
from bot.cli.main import app
from engine.errors import InputError
from engine.maps import own_map
from engine.table import builtin_table
from protocol.codec import CODECS

TABLE = builtin_table()
STATE = own_map("duel8x8", TABLE)
SIGNATURE = "0a2770338900"
"""Of a3n-paper in that state. A change that is meant to alter its search renews it."""


@pytest.mark.parametrize("encoding", CODECS)
def test_bench_runs_on_a_saved_payload(tmp_path, encoding):
    path = tmp_path / "state.txt"
    path.write_bytes(b"\xef\xbb\xbf" + CODECS[encoding].encode_state(STATE) + b"\r\n")
    run = CliRunner().invoke(app, ["bench", "--state", str(path), "--seconds", "0.01", "--json"])
    report = orjson.loads(run.stdout)
    assert report["iterations_per_s"] > 0 < report["playouts_per_s"]
    assert report["figures"][0]["signature"] == SIGNATURE


def test_a_bad_payload_is_refused_by_name(tmp_path):
    (tmp_path / "state.json").write_text('{"time": 3}')
    with pytest.raises(InputError, match=r"state\.json"):
        read_position(tmp_path / "state.json", TABLE)


def test_the_signature_notices_a_change_to_the_search():
    changed = load_agent("a3n-paper", ["epsilon_local=0.9"])
    assert signature(changed, STATE) != SIGNATURE


def test_own_positions_are_games_under_way():
    for state in own_positions(TABLE).values():
        assert state.idle_units(0)
        assert state.units_of(1)
        assert state.underway


def test_the_area_series_changes_only_the_area():
    assert len({crowd(side, units, TABLE).units for side, units in AREA_SERIES}) == 1


def duel(*arguments):
    command = ["bench", "--fights", *arguments, "--workers=1", "--json"]
    return orjson.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)


def test_duels_show_who_fights_better_and_favour_no_seat():
    report = duel("a3n@strategy.enabled=false@10it", "random", "--positions=8")
    assert report["positions"] == 8
    assert report["lead"] > 2 * report["error"] > 0
    assert duel("light-rush", "light-rush", "--positions=3")["lead"] == 0


def test_duels_refuse_a_player_that_cannot_start_mid_game():
    with pytest.raises(InputError, match="mid-game"):
        duel("a3n", "cmd:true {port}")
