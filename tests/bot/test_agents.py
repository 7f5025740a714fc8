import pickle

import pytest

from bot.agents import load_agent, preset_names
from engine.budget import Deadline
from engine.errors import InputError
from engine.maps import from_drawing
from engine.orders import Order

OWN_AGENT = """
from engine.agent import Agent
from engine.orders import Order

class Sleeper(Agent):
    def __init__(self, seed, frames=1):
        self.frames = frames + seed

    def act(self, state, player, deadline):
        return [Order.wait(unit.id, self.frames) for unit in state.idle_units(player)]
"""


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_loads_and_pickles(name):
    factory = load_agent(name)
    assert factory.description
    assert pickle.loads(pickle.dumps(factory)).settings == factory.settings


def test_overrides_take_toml_values_and_bare_words():
    overrides = ["unrestricted=all", "scripts.army=[nokav, kiter]", "discount = 0.5"]
    settings = load_agent("a2n", overrides).settings
    assert (settings["unrestricted"], settings["discount"]) == ("all", 0.5)
    assert settings["scripts"] == load_agent("a2n").settings["scripts"] | {
        "army": ["nokav", "kiter"]
    }


def test_a_later_parent_overrides_an_earlier_one(tmp_path):
    (tmp_path / "deep.toml").write_text("depth = 3\nunrestricted = 7")
    (tmp_path / "both.toml").write_text('extends = ["deep.toml", "a1n"]')
    assert (
        load_agent(str(tmp_path / "both.toml")).settings == load_agent("a1n", ["depth=3"]).settings
    )


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_preset_as_editors_save_it(tmp_path, prefix, newline):
    path = tmp_path / "my agent.toml"
    path.write_bytes(prefix + newline.join([b"extends = 'a1n'  # base", b"", b"depth = 3"]))
    assert load_agent(str(path)).settings == load_agent("a1n", ["depth=3"]).settings


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("deep=3", "no setting 'deep'"),
        ("scripts.navy=[]", "no setting 'scripts.navy'; .* buildings, workers, army"),
        ("epsilon_local=2", "epsilon_local = 2: .* less than or equal to 1"),
        ("unrestricted=-1", "unrestricted = -1"),
        ("selection=nearest", "'closest'"),
        ("discount=nan", "discount"),
        ("depth", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_agent("naive", [override])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"depth = ", "not valid TOML"),
        (b"depth = 3", "`extends`"),
        (b"extends = 'bad.toml'", "extends itself"),
        (b"version = 2\nextends = 'a1n'", "upgrade"),
        ("extends = 'a1n'".encode("utf-16"), "UTF-8"),
        (b" " * (2**20 + 1), "at most"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_agent(str(tmp_path / "bad.toml"))


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(InputError, match="a3n-paper"):
        load_agent("a4n")


def test_an_own_agent_travels_without_its_file(tmp_path):
    path = tmp_path / "bot.py"
    path.write_text(OWN_AGENT)
    pickled = pickle.dumps(load_agent(f"py:{path}:Sleeper", ["frames=5"]))
    path.unlink()
    agent = pickle.loads(pickled).build(2)
    assert agent.act(from_drawing("w W"), 0, Deadline(iterations=1)) == [Order.wait(0, 7)]


@pytest.mark.parametrize(
    ("source", "name", "overrides", "message"),
    [
        (OWN_AGENT, "Waker", [], "no class Waker"),
        (OWN_AGENT, "Sleeper", ["hours=8"], "hours"),
        ("\n1 / 0", "Sleeper", [], "line 2: ZeroDivisionError"),
        ("def", "Sleeper", [], "SyntaxError"),
    ],
    ids=range(4),
)
def test_a_bad_own_agent_is_explained(tmp_path, source, name, overrides, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_agent(f"py:{tmp_path / 'mine.py'}:{name}", overrides)
