"""The policy gradient of the fight networks, from the draws of one game."""

import math

import numpy as np

from bot.strategy.learning.self_play import STEP_FRAMES, TrainingGame
from bot.strategy.script.network import (
    FIGHTER_CLASSES,
    ORDER_FEATURES,
    ROWS,
    SITUATION_FEATURES,
    FightChoice,
    Network,
    Row,
    hidden_layer,
    weigh_situation,
)
from bot.strategy.script.trajectory import Draw
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array
from engine.compiler.vectors import Vector, load, only_where, store
from engine.kernels.world import NONE

_FIRST_THREAT_ROW = SITUATION_FEATURES + ORDER_FEATURES
_NEGLIGIBLE = 0.003
"""An order that was not drawn, and is less likely than this, is passed over."""


class NetworkGradient(Record):
    rows: Array[Row] = array(Row, ROWS)


class FightGradient(Record):
    """Sums over draws, of the loss's derivatives."""

    networks: Array[NetworkGradient] = array(NetworkGradient, FIGHTER_CLASSES)
    entropy_weight: float


@entry
def add_fight_gradient(
    gradient: FightGradient, game: TrainingGame, workspace: ScriptWorkspace, first_frame: int
) -> None:
    for index in range(workspace.trajectory.count):
        draw = workspace.trajectory.draws[index]
        advantage = game.steps[(draw.frame - first_frame) // STEP_FRAMES].fight_advantage
        _add_draw(gradient, workspace, draw, advantage * (1 - 2 * draw.player))


@kernel
def _add_draw(
    gradient: FightGradient, workspace: ScriptWorkspace, draw: Draw, advantage: float
) -> None:
    choice, of_situation, entropy = draw.choice, workspace.situation_sums, _entropy(draw)
    network, rows = (
        workspace.networks[choice.fighter_class],
        gradient.networks[choice.fighter_class],
    )
    weigh_situation(network, choice, of_situation)
    shared = load(network.output_weights) * 0
    for index in range(choice.candidate_count):
        chance = draw.chances[index]
        if chance > _NEGLIGIBLE or index == draw.drawn:
            error = advantage * (chance - (index == draw.drawn))
            error += gradient.entropy_weight * chance * (math.log(chance + 1e-12) + entropy)
            lane = choice.candidates[index].lane
            shared = shared + _add_order(rows, network, choice, lane, of_situation, error)
    for index in range(SITUATION_FEATURES):
        _add(rows.rows[index], shared * choice.situation[index])


@inline
def _add_order(
    gradient: NetworkGradient,
    network: Network,
    choice: FightChoice,
    lane: int,
    of_situation: Row,
    error: float,
) -> Vector:
    """Return the errors of the hidden layer's sums."""
    hidden = hidden_layer(network, choice, lane, of_situation)
    _add(gradient.rows[ROWS - 1], hidden * np.float32(error))
    errors = only_where(hidden > 0, load(network.output_weights) * np.float32(error))
    for index in range(ORDER_FEATURES):
        _add(gradient.rows[SITUATION_FEATURES + index], errors * choice.features[index].lanes[lane])
    for index in range(choice.threat_count):
        row = int(choice.threat_rows[index].lanes[lane])
        if row != NONE:
            _add(gradient.rows[_FIRST_THREAT_ROW + row], errors)
    return errors


@inline
def _entropy(draw: Draw) -> float:
    entropy = 0.0
    for index in range(draw.choice.candidate_count):
        entropy -= draw.chances[index] * math.log(draw.chances[index] + 1e-12)
    return entropy


@inline
def _add(row: Row, change: Vector) -> None:
    store(row.lanes, load(row.lanes) + change)
