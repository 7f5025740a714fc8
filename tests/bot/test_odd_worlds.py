"""Valid input that no stock game has. tox runs these again with every index checked."""

import random
from dataclasses import replace

import pytest

from bot.agents import load_agent
from engine.budget import Deadline
from engine.fog import view
from engine.game import Game
from engine.state import State, Unit
from engine.table import ClashStrategy, Table, UnitType


def odd_table(rng):
    names = [f"T{number}" for number in range(rng.randint(1, 6))]

    def unit_type(name):
        numbers = ("cost", "hp", "min_damage", "attack_range", "harvest_amount", "sight_radius")
        times = ("produce_time", "move_time", "attack_time", "harvest_time")
        flags = ("is_resource", "is_stockpile", "can_harvest", "can_move", "can_attack")
        fields = {each: rng.randint(0, 3) for each in numbers}
        fields |= {each: rng.randint(0, 12) for each in times}
        fields |= {each: rng.random() < 0.5 for each in flags}
        products = tuple(rng.sample(names, rng.randint(0, len(names))))
        return UnitType(name=name, max_damage=3, produces=products, **fields)

    return Table(tuple(map(unit_type, names)), rng.choice(list(ClashStrategy)))


def odd_state(rng):
    table, width, height = odd_table(rng), rng.randint(2, 7), rng.randint(1, 6)
    cells = rng.sample(range(width * height), rng.randint(2, min(9, width * height)))
    units = (
        Unit(
            number,
            rng.choice(table.types).name,
            (number + 1) % 3 - 1,
            cell % width,
            cell // width,
            rng.randint(0, 2),
            rng.randint(0, 3),
        )
        for number, cell in enumerate(cells)
    )
    terrain = "".join(rng.choices("01", (4, 1), k=width * height))
    state = State(
        table=table, width=width, height=height, terrain=terrain, stocks=(0, 0), units=tuple(units)
    )
    return replace(state, stocks=(rng.randint(-1, 9), rng.randint(0, 9)))


@pytest.mark.parametrize(
    "name", ["a3n", "htn", "htn-paper", "a2n", "naive", "worker-rush", "random"]
)
def test_agents_give_only_legal_orders(name):
    factory, orders_given = load_agent(name), 0
    for seed in range(25):
        start = odd_state(random.Random(seed))
        game, judge, agents = (
            Game(start, seed),
            Game(start),
            [factory.build(seed) for _ in range(2)],
        )
        while game.time < 30 and not game.is_over:
            replies = []
            for seat, agent in enumerate(agents):
                seen = view(game.state(), seat) if seed % 4 == 0 else game.state()
                replies.append(agent.act(seen, seat, Deadline(iterations=4)))
                judge.load(seen)
                assert judge.vet(seat, replies[-1])[1] == [], seed
                orders_given += len(replies[-1])
            game.step(*replies)
    assert orders_given > 100
