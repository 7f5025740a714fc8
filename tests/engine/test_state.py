from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.maps import from_drawing
from engine.orders import Order
from engine.state import Underway
from engine.table import Table, UnitType, builtin_table

STATE = from_drawing("w . $\n# . W")
WORKER = STATE.units[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 257}, "256x256"),
        ({"terrain": "000"}, "3 cells"),
        ({"terrain": "0002xx"}, "cell 3 is '2'"),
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
