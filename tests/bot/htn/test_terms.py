from dataclasses import replace

import pytest

from bot.htn import forms
from bot.htn.forms import Term
from bot.htn.objective import set_goals
from bot.scripts.context import new_context
from bot.search.objective import Objective
from bot.search.terms import task_value
from engine.compiled_state import CompiledState
from engine.kernels import distances
from engine.orders import Direction, Order
from engine.state import Underway
from tests.bot.htn.boards import mid_board, reader_for

CHANGES = {
    (2, 2): {"hp": 8},
    (4, 2): {"hp": 3},
    (1, 2): {"resources": 1},
    (6, 6): {"hp": 1},
    (8, 8): {"hp": 4},
    (13, 13): {"hp": 5},
    (9, 12): {"hp": 1},
    (10, 10): {"hp": 2},
    (12, 15): {"hp": 6},
}
WHOLE = mid_board(
    w=[(1, 2), (3, 0)],
    k=[(4, 2)],
    l=[(6, 6)],
    r=[(7, 7)],
    h=[(8, 8)],
    K=[(9, 12), (11, 13)],
    L=[(10, 10), (11, 11)],
    R=[(14, 10), (14, 11), (14, 12)],
    H=[(12, 15)],
)
STATE = replace(
    WHOLE,
    stocks=(4, 5),
    units=tuple(unit._replace(**CHANGES.get((unit.x, unit.y), {})) for unit in WHOLE.units),
)


def evaluate(form, state=STATE, weights=None, *, walks=False):
    """The total, and the value of each of the form's terms."""
    objective, world, context = (
        Objective.new(),
        CompiledState(state).world,
        new_context(state.table),
    )
    # The stock target follows the starting stock, which is 5.
    reader = reader_for(WHOLE)
    form.write(objective, weights or [1] * len(form.terms))
    set_goals(objective, *reader.read(state), form.heading)
    if walks:
        objective.walks = True
        distances.update_distances(context.paths.distances, world)
    total = task_value(world, objective, context, 0)
    return total, {term: objective.values[term] for term in form.terms}


def closeness(*gaps):
    return sum((32 - gap) / 32 for gap in gaps) / len(gaps)


OWN = {Term.STOCK: 4 / 5, Term.OWN_BASE: 0.8, Term.OWN_BARRACKS: 0.75}
FIGHT = OWN | {
    Term.ENEMY_BASE: 0.5,
    Term.ENEMY_BARRACKS: 1.25,
    Term.OWN_WORKER: 2,
    Term.ENEMY_WORKER: 1,
    Term.OWN_LIGHT: 0.25,
    Term.ENEMY_LIGHT: 1.5,
    Term.OWN_RANGED: 1,
    Term.ENEMY_RANGED: 3,
    Term.OWN_HEAVY: 0.5,
    Term.ENEMY_HEAVY: 0.75,
}
EXPECTED = {
    forms.COLLECTING: OWN
    | {
        Term.CARRIED: 0.5,
        Term.OWN_WORKER: 1,
        Term.ENEMY_WORKER: 1,
        Term.CLOSENESS: closeness(1, 3),
    },
    forms.BUILDING: OWN
    | {
        Term.CARRIED: 0.5,
        Term.ENEMY_BASE: 0.5,
        Term.ENEMY_BARRACKS: 1.25 / 2,
        Term.OWN_WORKER: 2 / 3,
        Term.ENEMY_WORKER: 1 / 3,
        Term.OWN_LIGHT: 0.25 / 3,
        Term.ENEMY_LIGHT: 1.5 / 3,
        Term.OWN_RANGED: 1 / 4,
        Term.ENEMY_RANGED: 3 / 4,
        Term.OWN_HEAVY: 0.5 / 2,
        Term.ENEMY_HEAVY: 0.75 / 2,
        Term.CLOSENESS: closeness(1, 3, 8, 10, 12),
    },
    # Towards the Light at (10, 10), and towards the barracks at (9, 12).
    forms.PREVENTING: FIGHT | {Term.CLOSENESS: closeness(17, 17, 8, 6, 4)},
    forms.ATTACKING: FIGHT | {Term.CLOSENESS: closeness(18, 18, 9, 7, 5)},
}


@pytest.mark.parametrize(("form", "count"), [*zip(EXPECTED, (7, 15, 14, 14), strict=True)])
def test_each_term_has_its_value(form, count):
    assert len(form.terms) == count
    assert evaluate(form)[1] == pytest.approx(EXPECTED[form])


def test_the_total_weighs_the_terms_and_subtracts_the_enemy():
    total, _ = evaluate(forms.COLLECTING, weights=[1, 0.2, 0, 0.4, 0, 0.3, 0])
    assert total == pytest.approx((0.8 + 0.2 * 0.5 + 0.4 * 0.75 - 0.3 + 1) / 7)


def test_a_barracks_under_way_is_present_and_paid_for_when_building():
    state = mid_board()
    order = Order.produce(state.units_of(0)[0].id, Direction.DOWN, "Barracks")
    state = replace(state, underway=(Underway(order, 0),))
    for form, expected in [(forms.BUILDING, (0, 1)), (forms.COLLECTING, (1, 0))]:
        values = evaluate(form, state)[1]
        assert (values[Term.STOCK], values[Term.OWN_BARRACKS]) == expected


def test_too_many_barracks_and_empty_denominators_give_nothing():
    values = evaluate(forms.BUILDING, mid_board(k=[(4, 2), (6, 2)], w=[]))[1]
    for term in (Term.OWN_BARRACKS, Term.CARRIED, Term.OWN_LIGHT, Term.CLOSENESS):
        assert values[term] == 0


def test_each_unit_keeps_to_its_nearest_base():
    state = mid_board(b=[(2, 2), (12, 2)], w=[(1, 1), (13, 1)], piles=[(0, 0), (15, 1)])
    assert evaluate(forms.COLLECTING, state)[1][Term.CLOSENESS] == closeness(2, 2)


def test_walking_distances_go_round_walls():
    state = mid_board(walls=[(x, 5) for x in range(15)])
    assert evaluate(forms.ATTACKING, state)[1][Term.CLOSENESS] == closeness(24)
    assert evaluate(forms.ATTACKING, state, walks=True)[1][Term.CLOSENESS] == closeness(28)
