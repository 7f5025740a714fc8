"""Learning on a map before the game."""

import time
from dataclasses import replace

import numpy as np
import pytest

from bot.agents import load_agent
from bot.strategy.study import FOLDER_VARIABLE, Study, StudySettings
from engine.budget import Deadline
from engine.maps import own_map
from engine.table import builtin_table

A3N = load_agent("a3n").values
GIVEN = A3N.weights()
DUEL = own_map("duel8x8", builtin_table())


@pytest.fixture(scope="module", autouse=True)
def short_stretches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.strategy.study._UPDATES_APART", 1)
        yield


def studied(folder, state=DUEL, offered=0.0, seconds=1.0):
    settings = StudySettings(folder=folder and str(folder), least_seconds=5, most_seconds=seconds)
    deadline = Deadline(at=time.perf_counter() + offered)
    return Study(settings, state, GIVEN).networks(A3N.plans(), deadline, threads=1)


def are_equal(one, other):
    return all(map(np.array_equal, one, other))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    networks = studied(folder, offered=600)
    (path,) = folder.iterdir()
    return path, networks


def test_a_study_serves_later_games_on_the_same_map_whatever_its_ids(first):
    path, networks = first
    assert not are_equal(networks, GIVEN)
    renumbered = tuple(unit._replace(id=unit.id + 50) for unit in DUEL.units)
    assert are_equal(studied(path.parent, replace(DUEL, units=renumbered)), networks)


@pytest.mark.parametrize("change", [{"stocks": (6, 6)}, {"table": builtin_table(1)}])
def test_it_serves_no_other_map_or_table(first, change):
    assert studied(first[0].parent, replace(DUEL, **change)) is GIVEN


def test_the_environment_may_name_the_folder(first, monkeypatch):
    assert studied(None, offered=600) is GIVEN
    monkeypatch.setenv(FOLDER_VARIABLE, str(first[0].parent))
    assert are_equal(studied(None), first[1])


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"text",
        lambda old: old[:9000],
        lambda old: old[:9000] + b"?" * 9 + old[9009:],
        lambda old: old.replace(b"PK\x01\x02\x2d\x03\x2d", b"PK\x01\x02\x2d\x03\xff"),
    ],
)
def test_a_damaged_study_is_passed_over_and_made_again(first, tmp_path, damage):
    (tmp_path / first[0].name).write_bytes(damage(first[0].read_bytes()))
    assert studied(tmp_path) is GIVEN
    again = studied(tmp_path, offered=600)
    assert are_equal(studied(tmp_path), again)


def test_a_study_that_learnt_nothing_is_not_kept(tmp_path):
    assert studied(tmp_path, offered=600, seconds=0) is GIVEN
    assert not any(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_costs_no_game(first, tmp_path):
    (tmp_path / "file").touch()
    assert studied(tmp_path / "file" / "below", offered=600) is not GIVEN


def test_the_agent_plays_by_its_study(first):
    def value(*settings):
        agent = load_agent("a3n", settings).build(0)
        agent.prepare(DUEL, Deadline(iterations=2000))
        agent.act(DUEL, 0, Deadline(iterations=1))
        return agent.thoughts().value

    assert value() == value() != value(f"study.folder='{first[0].parent}'")
