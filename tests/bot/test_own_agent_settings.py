"""A `py:` agent has settings as a preset has: they can be extended, shown and evolved."""

import pytest

from bot.agents import load_agent, preset_names
from bot.arena.evolution.genes import parse_genes, with_values
from bot.cli.agents import agents
from bot.presets.writing import preset_text
from engine.errors import InputError

SOURCE = '''
from engine.agent import Agent

class Mine(Agent):
    """Args:
        size (int): how many,
            at most.
    """

    def __init__(self, seed, size=2, greed: float = 1, shy=False, mix=(0.5, 2), name="x", cap=None,
                 hook=print, version=7):
        """:param greed: how much."""
        self.got = size, greed, shy, mix, cap

    def act(self, *_):
        return []
'''


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    return f"py:{tmp_path / 'mine.py'}:Mine"


def reloaded(agent, folder):
    (path := folder / "written.toml").write_text(preset_text(agent), "utf-8")
    return load_agent(str(path))


def test_a_preset_extends_an_agent_beside_it(tmp_path, spec):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/base.toml").write_text('extends = "py:../mine.py:Mine"\nsize = 5\nshy = true')
    (tmp_path / "top.toml").write_text('extends = "deep/base.toml"\nsize = 6\nmix = [1.5, 3]')
    agent = load_agent(str(tmp_path / "top.toml"), ["greed=0.25"])
    assert agent.build(0).got == (6, 0.25, True, (1.5, 3), None)
    (tmp_path / "top.toml").write_text('extends = "deep/base.toml"\nsise = 6')
    with pytest.raises(InputError, match="sise"):
        load_agent(str(tmp_path / "top.toml"))


def test_varied_arguments_keep_their_types_also_through_the_written_preset(tmp_path, spec):
    agent = load_agent(spec)
    genes = parse_genes(["size=1:9", "greed=0.1:0.9", "shy=0:1", "mix=0:4", "cap=1:5"], agent)
    assert [gene.key for gene in genes if not gene.is_whole] == ["greed", "mix.0"]
    changed = with_values(agent, {"size": 7.0, "greed": 0.5, "shy": 1, "mix.1": 3, "cap": 4})
    for each in changed, reloaded(changed, tmp_path):
        assert repr(each.build(0).got) == "(7, 0.5, True, (0.5, 3), 4)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size=0.1:0.9", "size is 2, so it cannot be 0.1; for fractions"),
        ("shy=0:2", "cannot be 2"),
        ("name=0:1", "name is 'x'"),
        ("gred=0:1", "did you mean 'greed'"),
        ("seed=0:9", "no setting 'seed'"),
    ],
)
def test_a_range_that_does_not_fit_is_refused(spec, text, message):
    with pytest.raises(InputError, match=message):
        parse_genes([text], load_agent(spec))


def test_an_argument_with_the_name_of_a_presets_own_key_is_not_written(spec):
    with pytest.raises(InputError, match="argument called 'version'"):
        preset_text(load_agent(spec, ["version=1"]))


def test_the_command_prints_each_argument_under_its_meaning(spec, capsys):
    agents(f"{spec}@size=3", ["shy=true"])
    printed = capsys.readouterr().out
    assert "# how many, at most.\nsize = 3\n\n# how much.\ngreed = 1.0\nshy = true\n" in printed
    assert "# cap is not set." in printed and "hook" not in printed


@pytest.mark.parametrize("name", preset_names())
def test_a_printed_preset_is_the_same_agent(tmp_path, name):
    assert reloaded(agent := load_agent(name), tmp_path).settings == agent.settings


def keys_in(table, path=()):
    for key, value in table.items():
        yield (*path, key)
        if isinstance(value, dict) and key not in ("at_least", "at_most"):
            yield from keys_in(value, (*path, key))


@pytest.mark.parametrize("name", preset_names())
def test_every_setting_has_a_meaning(name):
    agent = load_agent(name)
    assert [path for path in keys_in(agent.document) if not agent.meaning(path)] == []


@pytest.mark.parametrize("name", ["java:mayari", "git:HEAD"])
def test_other_players_have_no_settings_to_show(name):
    with pytest.raises(InputError, match="only presets and py: agents"):
        agents(name)
