"""The fight policy: a small network that gives a unit's orders logits, and its situation a value.

Its inputs are numbers of rows of weights, as in NNUE. The rows of each neighbour are added and
rectified, and the neighbours are then added up, as in Deep Sets. A dense layer follows.
"""

from typing import Any, Protocol, TypeVar

import numpy as np

from bot.scripts.roles import ROLE_COUNT
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.compiler.vectors import Vector, bits_of, load, lowest_bit, rectified, store

WIDTH = 64
SECOND_WIDTH = 32
SIGHT = 7
MAX_NEIGHBOURS = 24

# A unit's orders. The four moves come first, turned so that the nearest threat is to the east.
ARM_COUNT = 9
ATTACK_ARM, OTHER_ATTACK_ARM, HOLD_ARM, GLANCE_ARM, WORK_ARM = range(4, ARM_COUNT)
VALUE = ARM_COUNT
"""The output after the logits: what the player can expect to gain nearby, in resources."""
_OUTPUTS = 16

# How many values each part of an input has.
PLACE_OFFSETS = np.argwhere(np.add.outer(*[abs(np.arange(-SIGHT, SIGHT + 1))] * 2) <= SIGHT) - SIGHT
"""The steps east and south to each place in sight."""
PLACES = len(PLACE_OFFSETS)
DANGERS, PROSPECTS = 8 * 4, 5 * 3
DOINGS, DELAYS, MARKS = 10, 16, 4
MOST_HITS = 4
URGENCIES = 5
ACTIONS = 6
LONGEST_HOLD = 8

_ROW_COUNTS = (
    # For each neighbour.
    2 * 2 * 3 * PLACES,  # Whether the unit shoots; the neighbour's side, weapon and place.
    2 * DOINGS * DELAYS,  # Its side, what it is doing, and for how long.
    ROLE_COUNT * 2 * ROLE_COUNT * MARKS,  # Both roles; whether it is a victim, or walled off.
    2 * (MOST_HITS + 1) ** 2,  # How many hits each needs to kill the other.
    # For the unit.
    ROLE_COUNT * 4 * 2,  # Its role and health, and whether it has a load.
    2 * ACTIONS * URGENCIES,  # Whether it is at work, what it intends, and how urgently.
    LONGEST_HOLD * 3 * 2,  # How long a hold is; what a blow would do; whether it is doomed.
    3 * 16,  # How far its base is, and in which directions.
    2 * 16,  # The walls and buildings two steps away: diagonally, and straight on.
    4 * 4 * 3 * 2,  # For each direction: what is there, the gain towards the goal, the intent.
    2 * 5 * DANGERS,  # Whether it shoots; for each move and for staying, who could strike there.
    2 * 5 * PROSPECTS,  # The same for whom it could strike.
)
_STARTS = np.cumsum((0, *_ROW_COUNTS)).tolist()
PLACE_ROWS, DOING_ROWS, ROLE_ROWS, HITS_ROWS, SELF_ROWS, INTENT_ROWS, BLOW_ROWS = _STARTS[:7]
HOME_ROWS, RING_ROWS, STEP_ROWS, DANGER_ROWS, PROSPECT_ROWS, INPUT_ROWS = _STARTS[7:]
_ROW_NUMBER: Any = np.dtype(np.int16)

# Where an observation keeps the rows of the unit itself.
SELF_INPUT, INTENT_INPUT, BLOW_INPUT, HOME_INPUT, CORNERS_INPUT, BEYOND_INPUT, STEP_INPUTS = range(
    7
)
DUEL_INPUTS = STEP_INPUTS + 4
OWN_INPUTS = DUEL_INPUTS + 2 * 5


class Lanes(Protocol):
    lanes: Array[float]


AnyRow = TypeVar("AnyRow", bound=Lanes)


class Row(Record):
    lanes: Array[float] = array(np.float32, WIDTH)


class SecondRow(Record):
    lanes: Array[float] = array(np.float32, SECOND_WIDTH)


class OutputRow(Record):
    lanes: Array[float] = array(np.float32, _OUTPUTS)


class Policy(Record):
    inputs: Array[Row] = array(Row, INPUT_ROWS)
    hidden: Array[SecondRow] = array(SecondRow, WIDTH)
    hidden_bias: SecondRow
    outputs: Array[OutputRow] = array(OutputRow, SECOND_WIDTH)
    output_bias: OutputRow


POLICY_SIZE = Policy.DTYPE.itemsize // 4


class Activations(Record):
    first: Row
    second: SecondRow
    outputs: OutputRow


class NeighbourInputs(Record):
    place: int = _ROW_NUMBER
    doing: int = _ROW_NUMBER
    roles: int = _ROW_NUMBER
    hits: int = _ROW_NUMBER


class Observation(Record):
    """What one unit sees, and may do."""

    orders: Array[int] = array(int, ARM_COUNT)
    """What each arm stands for, or `NONE`."""
    bonuses: Array[float] = array(np.float32, ARM_COUNT)
    """What each gains beyond the fight, by doing what the strategy wants."""
    own: Array[int] = array(np.int16, OWN_INPUTS)
    neighbour_count: int
    neighbours: Array[NeighbourInputs] = array(NeighbourInputs, MAX_NEIGHBOURS)


@kernel
def evaluate(policy: Policy, seen: Observation, activations: Activations) -> None:
    first = load(policy.inputs[seen.own[0]].lanes)
    for index in range(1, OWN_INPUTS):
        first = first + load(policy.inputs[seen.own[index]].lanes)
    for index in range(seen.neighbour_count):
        first = first + rectified(embed(policy, seen.neighbours[index]))
    _apply_layer(first, activations.first, policy.hidden, policy.hidden_bias, activations.second)
    second = load(activations.second.lanes)
    _apply_layer(
        second, activations.second, policy.outputs, policy.output_bias, activations.outputs
    )


@inline
def embed(policy: Policy, neighbour: NeighbourInputs) -> Vector:
    rows = policy.inputs
    where = load(rows[neighbour.place].lanes) + load(rows[neighbour.doing].lanes)
    return where + (load(rows[neighbour.roles].lanes) + load(rows[neighbour.hits].lanes))


@inline
def _apply_layer(
    sums: Vector, inputs: Lanes, weights: Array[AnyRow], bias: AnyRow, outputs: AnyRow
) -> None:
    """Most inputs are zero once rectified, and are skipped."""
    store(inputs.lanes, rectified(sums))
    result, active = load(bias.lanes), bits_of(sums > np.float32(0))
    while active != 0:
        lane = lowest_bit(active)
        active ^= 1 << lane
        result = result + load(weights[lane].lanes) * inputs.lanes[lane]
    store(outputs.lanes, result)
