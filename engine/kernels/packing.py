"""An order as one integer: its action, its product, and its target cell or frames to wait."""

from engine.compiler.jit import inline
from engine.kernels.world import ATTACK, HARVEST, MOVE, PRODUCE, RETURN, WAIT
from engine.limits import MAX_TYPES

ACTION_MASK = 7
PRODUCT_SHIFT = 3
PRODUCT_MASK = MAX_TYPES - 1
TARGET_SHIFT = PRODUCT_SHIFT + PRODUCT_MASK.bit_length()


@inline
def wait(frames: int) -> int:
    return frames << TARGET_SHIFT | WAIT


@inline
def move(cell: int) -> int:
    return cell << TARGET_SHIFT | MOVE


@inline
def harvest(cell: int) -> int:
    return cell << TARGET_SHIFT | HARVEST


@inline
def return_load(cell: int) -> int:
    return cell << TARGET_SHIFT | RETURN


@inline
def produce(cell: int, product: int) -> int:
    return cell << TARGET_SHIFT | product << PRODUCT_SHIFT | PRODUCE


@inline
def attack(cell: int) -> int:
    return cell << TARGET_SHIFT | ATTACK


@inline
def action_of(order: int) -> int:
    return order & ACTION_MASK


@inline
def product_of(order: int) -> int:
    return order >> PRODUCT_SHIFT & PRODUCT_MASK


@inline
def target_of(order: int) -> int:
    return order >> TARGET_SHIFT


@inline
def claims_cell(action: int) -> bool:
    return (action == MOVE) | (action == PRODUCE)
