from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.agents import load_agent
from bot.arena.evolution.algorithm import AlgorithmSettings, evolve
from bot.arena.evolution.genes import Gene, parse_genes, present_vector, with_values
from engine.errors import InputError

OPTIMUM = (0.1, 0.9, 0.5, 0.3, 7)
GENES = [
    *(Gene(key=key, low=0, high=1) for key in "abcd"),
    Gene(key="n", low=0, high=9, is_whole=True),
]


def gaps(vectors, _generation):
    return [sum(abs(a - b) for a, b in zip(vector, OPTIMUM, strict=True)) for vector in vectors]


def test_it_reaches_a_known_optimum():
    history = list(
        evolve(GENES, AlgorithmSettings(generations=150, elite=0), gaps, Random(1), None)
    )
    assert history[-1].archive[0].vector == pytest.approx(OPTIMUM, abs=0.05)
    best = [each.archive[0].cost for each in history]
    assert best == sorted(best, reverse=True)


@pytest.mark.parametrize(("elite", "stays"), [(0, True), (2, False)])
def test_a_lucky_score_stays_only_without_an_elite(elite, stays):
    lucky = (1, 0, 1, 1, 0)

    def evaluate(vectors, generation):
        costs = zip(vectors, gaps(vectors, generation), strict=True)
        return [0 if (vector, generation) == (lucky, 0) else cost for vector, cost in costs]

    *_, last = evolve(GENES, AlgorithmSettings(elite=elite), evaluate, Random(1), lucky)
    assert (last.archive[0].vector == lucky) is stays


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 6), st.floats(0, 1))
def test_any_population_keeps_its_size_order_and_ranges(parents, children, elite, mutation):
    settings = AlgorithmSettings(parents=parents, children=children, elite=elite, mutation=mutation)
    for generation in evolve(GENES, settings, gaps, Random(0), None):
        costs = [each.cost for each in generation.archive]
        assert len(costs) == parents
        assert costs == sorted(costs)
        for each in generation.archive:
            assert all(
                g.low <= value <= g.high for g, value in zip(GENES, each.vector, strict=True)
            )


def test_genes_reach_numbers_lists_and_switches():
    agent = load_agent("htn-initial")
    genes = parse_genes(["depth=1:20", " mid.collect.weights = 0:1", "untried_first=0:1"], agent)
    assert [gene.is_whole for gene in genes] == [True, *[False] * 7, True]
    assert present_vector(agent, genes) == (10, *agent.values.mid.collect.weights, True)
    changed = with_values(agent, {"mid.collect.weights.6": 0.125, "untried_first": 0}).values
    assert (changed.mid.collect.weights[6], changed.untried_first) == (0.125, False)
    assert present_vector(agent, parse_genes(["depth=1:5"], agent)) is None


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["depth"], "not of the form KEY=LOW:HIGH"),
        (["depth=5:1"], "from a lower number"),
        (["discount=0:1e999"], "from a lower number"),
        (["dept=1:5"], "did you mean 'depth'"),
        (["discount=0:2"], "discount = 2"),
        (["depth=1.5:3"], "depth = 1.5"),
        (["selection=0:1"], "selection = 0"),
        (["depth=1:3", "depth=2:4"], "two ranges"),
    ],
)
def test_a_bad_range_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        parse_genes(texts, load_agent("a3n-paper"))
