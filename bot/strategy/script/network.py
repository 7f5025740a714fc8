"""The small network that values an order in a fight, and the features that it is given."""

import numpy as np

from bot.scripts.roles import WORKER
from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array
from engine.compiler.vectors import Vector, larger, load, multiply, total
from engine.kernels.world import NONE

# Who uses which network.
HARVESTER, MILITIA, MELEE, SHOOTER = range(4)
FIGHTER_CLASSES = 4

HIDDEN = 32
MAX_CANDIDATES = 8
MAX_THREAT_ROWS = 8
ORDER_LANES = 8
HOLD_LANE, ATTACK_LANE, INTENT_LANE = range(4, 7)
"""A unit's orders are described side by side: a move in each direction, and then these."""
MOVE_FRAMES = 10
"""The scale of features that are times."""

# Features of the situation, the same for all of a unit's orders. "It" is the nearest threat.
SITUATION_FEATURES = 27
(
    ALWAYS,
    ODDS,
    HEALTH,
    THREATS,
    IS_DOOMED,
    IS_LOADED,
    IS_ATTACKING,
    ITS_POWER,
    ITS_TOUGHNESS,
    IT_SHOOTS,
    IT_IS_FASTER,
    IT_IS_MOVING,
    ITS_DELAY,
    ITS_ATTACKERS,
    ITS_CHALLENGERS,
    IT_IS_BUSY,
    IT_HARVESTS,
    TOUGHNESS,
    SLOWNESS,
    NEAR_HOME,
    NEAR_ITS_HOME,
    WHOLE_ODDS,
    WORKER_ODDS,
    BARRACKS_ODDS,
    IS_ALL_IN,
    IS_LATE,
    IS_DRY,
) = range(SITUATION_FEATURES)

# Features of an order.
ORDER_FEATURES = 35
(
    IS_INTENDED,
    PROGRESS,
    WAITS,
    MOVES,
    ATTACKS,
    DURATION,
    DAMAGE_DEALT,
    KILLS,
    FREE_HITS,
    EXPOSURE,
    LETHAL_EXPOSURE,
    SOLE_EXPOSURE,
    CORNERED,
    APPROACHED,
    MELEE_SOON,
    SHOT_SOON,
    PROSPECT,
    LETHAL_PROSPECT,
    SURE_PROSPECT,
    PROSPECT_DELAY,
    NEXT_PROSPECT,
    ITS_DISTANCE,
    IN_LINE,
    COMPANY,
    FRIENDS_AHEAD,
    ROOM,
    INITIATIVE,
    FIRST_HIT,
    NEXT_EXPOSURE,
    TARGETS,
    NEIGHBOURS,
    ESCAPES,
    HOMEWARD,
    FORWARD,
    HITS_BUILDING,
) = range(ORDER_FEATURES)

# Each threat close to where an order leads adds one row: for its role, its offset and its delay.
WIDEST_OFFSET = 5
OFFSETS = (WIDEST_OFFSET + 1) * (WIDEST_OFFSET + 2) // 2
"""Those that mirroring or turning makes equal count once."""
DELAYS = 6
THREAT_ROWS = (WORKER + 1) * OFFSETS * DELAYS
ROWS = SITUATION_FEATURES + ORDER_FEATURES + THREAT_ROWS + 1


class Row(Record):
    lanes: Array[float] = array(np.float32, HIDDEN)


class Network(Record):
    """One hidden layer. The inputs' weights are in rows of `HIDDEN`."""

    situation_weights: Array[float] = array(np.float32, SITUATION_FEATURES * HIDDEN)
    order_rows: Array[Row] = array(Row, ORDER_FEATURES)
    threat_rows: Array[Row] = array(Row, THREAT_ROWS)
    output_weights: Array[float] = array(np.float32, HIDDEN)


class Candidate(Record):
    order: int
    value: float
    lane: int


class ByOrder(Record):
    lanes: Array[float] = array(np.float32, ORDER_LANES)


class FightChoice(Record):
    """The last choice that a unit made in a fight."""

    features: Array[ByOrder] = array(ByOrder, ORDER_FEATURES)
    threat_rows: Array[ByOrder] = array(ByOrder, MAX_THREAT_ROWS)
    """For each of the first threats that are close: the number of its row, or `NONE`."""
    threat_count: int
    fighter_class: int
    situation: Array[float] = array(np.float32, SITUATION_FEATURES)
    candidate_count: int
    candidates: Array[Candidate] = array(Candidate, MAX_CANDIDATES)


@inline
def add_candidate(choice: FightChoice, order: int, lane: int, is_offered: bool) -> None:
    """It counts if it is offered and is not the first, which is what the script intends."""
    candidate = choice.candidates[choice.candidate_count]
    candidate.order, candidate.lane = order, lane
    choice.candidate_count += is_offered & (order != choice.candidates[0].order)


@inline
def weigh_situation(network: Network, choice: FightChoice, sums: Row) -> None:
    multiply(sums.lanes, choice.situation, network.situation_weights)


@inline
def hidden_layer(network: Network, choice: FightChoice, lane: int, of_situation: Row) -> Vector:
    sums = load(of_situation.lanes)
    for index in range(choice.threat_count):
        row = int(choice.threat_rows[index].lanes[lane])
        if row != NONE:
            sums = sums + load(network.threat_rows[row].lanes)
    for index in range(ORDER_FEATURES):
        sums = sums + load(network.order_rows[index].lanes) * choice.features[index].lanes[lane]
    return larger(sums, 0)


@inline
def value_of(network: Network, choice: FightChoice, lane: int, of_situation: Row) -> float:
    """Up to a constant that all of the choice's orders share."""
    hidden = hidden_layer(network, choice, lane, of_situation)
    return float(total(hidden * load(network.output_weights)))
