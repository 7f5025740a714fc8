import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.game import Game
from engine.maps import from_drawing
from engine.orders import Order
from engine.state import Underway, Unit
from engine.table import Table, UnitType, builtin_table

STATE = from_drawing("w . $\n# . W")
WORKER = STATE.units[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 257}, "256x256"),
        ({"terrain": "000"}, "3 cells"),
        ({"terrain": "0002xx"}, "cell 3 is '2'"),
        ({"time": 0.5}, "0.5 is not a whole number"),
        ({"time": -1}, "time -1"),
        ({"stocks": (2**31, 0)}, "stocks"),
        ({"units": (WORKER._replace(x=3),)}, "off the 3x2 map"),
        ({"units": (WORKER._replace(type="Tank"),)}, "unknown type 'Tank'"),
        ({"units": (WORKER._replace(player=2),)}, "player 2"),
        ({"units": (WORKER, WORKER._replace(id=5))}, "shares its cell"),
        ({"units": (WORKER, WORKER._replace(x=1))}, "shares its ID"),
        ({"units": (WORKER, WORKER)}, "twice"),
        ({"underway": (Underway(Order.wait(1), 0),)}, "no unit of a player"),
        ({"underway": (Underway(Order.wait(0), 0),) * 2}, "second"),
        ({"underway": (Underway(Order.wait(0), 1),)}, "starts at frame 1"),
        ({"underway": (Underway(Order.produce(0, 1, "Tank"), 0),)}, "unknown type"),
    ],
)
def test_a_malformed_state_cannot_be_made(changes, message):
    with pytest.raises(InputError, match=message):
        replace(STATE, **changes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: UnitType(name="A", cost=-1), "cost is -1"),
        (lambda: UnitType(name="A", min_damage=2), "above max_damage"),
        (lambda: Table((UnitType(name="A"),) * 2), "twice"),
        (lambda: Table((UnitType(name="A", produces=("B",)),)), "unknown type 'B'"),
        (lambda: Table(tuple(UnitType(name=str(n)) for n in range(33))), "1 to 32"),
        (lambda: builtin_table(4), "version 4"),
        (lambda: from_drawing("w .\nW"), "row 1"),
        (lambda: from_drawing("w ?"), r"'\?' at \(1, 0\)"),
    ],
)
def test_a_malformed_table_or_drawing_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_state_prints_as_its_drawing():
    assert str(STATE) == "frame 0, stocks 5 and 5\nw . $\n# . W"


def test_nothing_that_a_state_hands_out_changes_it():
    before = pickle.loads(pickle.dumps(STATE))
    work = STATE.by_id
    assert work.pop(WORKER.id) == WORKER
    work[9] = WORKER
    assert list(work) == [1, 2, 9]
    STATE.by_id.clear()
    STATE.table.numbers.clear()
    STATE.units_of(0).clear()
    for frozen, field in [(STATE, "by_id"), (STATE.table, "types"), (STATE.table["Base"], "hp")]:
        with pytest.raises(FrozenInstanceError):
            setattr(frozen, field, None)
    assert STATE.by_id == {unit.id: unit for unit in before.units}
    assert STATE.table["Worker"] == before.table.types[3]


def test_a_state_and_a_table_keep_no_list_that_they_were_made_from():
    units, products = list(STATE.units), ["A"]
    types = [UnitType(name="A", produces=products)]
    state, table = replace(STATE, units=units), Table(types)
    for each in (units, products, types):
        each.clear()
    assert (state, table["A"].produces) == (STATE, ("A",))


@pytest.mark.parametrize("number", [np.uint8, np.int8, np.int64, np.float32])
def test_numpys_numbers_play_as_pythons_do(number):
    def play(n):
        empty = from_drawing("\n".join([" ".join("." * 20)] * 20), builtin_table(3))
        units = [Unit(n(p), "Heavy", n(p), n(18 + p), n(19), n(0), n(99)) for p in (0, 1)]
        waiting = [Underway(Order.wait(n(1), n(100)), n(0))]
        state = replace(empty, width=n(20), stocks=(n(5), n(5)), units=units, underway=waiting)
        game = Game(state, seed=n(7))
        seen = [state, state.is_wall(n(19), n(19)), Order.move(n(0), n(3)).target(n(0), n(0))]
        for turn in range(1, 9):
            seen += [game.legal_orders(n(0)), game.vet(n(0), [Order.attack(n(0), n(19), n(19))])]
            game.issue([Order(n(0), n(5), x=n(19), y=n(19))])
            game.advance_to(n(5 * turn))
        game.issue([Order.wait(n(0), n(100))])
        return repr([*seen, game.state(), UnitType(name="A", cost=n(3), can_move=np.True_)])

    assert play(number) == play(int)
