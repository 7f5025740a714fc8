import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.generator import STYLES, generate_map
from engine.maps import OWN_MAPS, own_map
from engine.table import builtin_table

TABLE = builtin_table()


def assert_fair(state):
    def turned(unit):
        player = unit.player if unit.player < 0 else 1 - unit.player
        return unit._replace(x=state.width - 1 - unit.x, y=state.height - 1 - unit.y, player=player)

    assert state.terrain == state.terrain[::-1]
    assert {unit[1:] for unit in state.units} == {turned(unit)[1:] for unit in state.units}
    assert state.units_of(0)


def can_walk_between_bases(state, through_piles):
    blocked = {(unit.x, unit.y) for unit in state.units if unit.player < 0 and not through_piles}
    home, away = ((unit.x, unit.y) for unit in state.units if unit.type == "Base")
    reached, waiting = {home}, [home]
    while waiting:
        x, y = waiting.pop()
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            on_map = 0 <= cell[0] < state.width and 0 <= cell[1] < state.height
            if on_map and not (cell in reached or cell in blocked or state.is_wall(*cell)):
                reached.add(cell)
                waiting.append(cell)
    return away in reached


@pytest.mark.parametrize("name", OWN_MAPS)
def test_own_maps_are_fair(name):
    state = own_map(name, TABLE)
    assert_fair(state)
    assert name.endswith(f"{state.width}x{state.height}")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.integers(8, 25),
    st.integers(8, 25),
    st.integers(0, 10**6),
    st.sampled_from([*STYLES, "scattered"]),
)
def test_generated_maps_are_fair_playable_and_repeatable(width, height, seed, style):
    state = generate_map(width, height, seed, TABLE, style)
    assert_fair(state)
    assert state == generate_map(width, height, seed, TABLE, style)
    assert can_walk_between_bases(state, through_piles=True)
    assert can_walk_between_bases(state, through_piles=False) == (style != "resource-walls")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(8, 25), st.integers(8, 25), st.integers(0, 10**6))
def test_rooms_are_joined_and_each_front_has_both_players(width, height, seed):
    rooms, fronts = (generate_map(width, height, seed, TABLE, each) for each in ("rooms", "fronts"))
    for state in (rooms, fronts):
        assert_fair(state)
        assert all((unit.resources > 0) == (unit.player < 0) for unit in state.units)
    assert can_walk_between_bases(rooms, through_piles=True)
    bases = {(unit.player, unit.x < width // 2) for unit in fronts.units if unit.type == "Base"}
    assert len(bases) == 4
    assert all(fronts.is_wall(width // 2, y) for y in range(height))


@pytest.mark.parametrize("height", [15, 16])
def test_rooms_often_have_a_wall_across_the_middle(height):
    rooms = [generate_map(16, height, seed, TABLE, "rooms") for seed in range(60)]
    walls = [sum(state.is_wall(x, height // 2) for x in range(16)) for state in rooms]
    assert sum(length >= 8 for length in walls) >= 20


def test_seeds_differ():
    assert len({str(generate_map(24, 24, seed, TABLE)) for seed in range(9)}) >= 8


@pytest.mark.parametrize("side", [7, 257])
def test_sizes_out_of_range_are_refused(side):
    with pytest.raises(InputError, match=f"not {side}x{side}"):
        generate_map(side, side, 0, TABLE)
