"""Naive sampling: drawing a joint order from a node's local bandits."""

from bot.search.abstraction import Search
from bot.search.tree import Arm, Bandit, Node, Tree
from engine.compiler.jit import inline, kernel
from engine.kernels.legality import fits
from engine.kernels.rng import below, chance
from engine.kernels.starting import make_claims
from engine.kernels.world import NONE, World


@kernel
def draw_draft(search: Search, world: World, node: Node) -> None:
    """Draw an arm for each unit, in random order, as the tree's draft. Claims are made."""
    tree, order = search.tree, search.drawing_order
    for index in range(node.bandit_count):
        other = below(search.rng, index + 1)
        order[index] = order[other]
        order[other] = index
    for turn in range(node.bandit_count):
        pick = _draw_arm(search, world, tree.bandits[node.first_bandit + order[turn]])
        tree.picks[tree.pick_count + order[turn]] = pick
        arm = tree.arms[pick]
        make_claims(world, world.units[arm.slot], arm.order)


@inline
def _draw_arm(search: Search, world: World, bandit: Bandit) -> int:
    """Untried arms come first; then epsilon-greedy. Arms that clash are struck out."""
    tree, parameters = search.tree, search.parameters
    if bandit.arm_count == 1 and _fits(world, tree.arms[bandit.first_arm]):
        return bandit.first_arm
    best = _best_arm(tree, bandit)
    if tree.arms[best].visits == 0 and parameters.tree.untried_first:
        untried = _uniform_arm(search, world, bandit, True)
        if untried != NONE:
            return untried
    elif _fits(world, tree.arms[best]):
        return _epsilon_greedy_arm(search, world, bandit, best)
    any_arm = _uniform_arm(search, world, bandit, False)
    return any_arm if any_arm != NONE else _waiting_arm(bandit)


@inline
def _best_arm(tree: Tree, bandit: Bandit) -> int:
    """The first untried arm, or else the one with the highest mean."""
    best, highest = bandit.first_arm, -1e30
    for index in range(bandit.first_arm, bandit.first_arm + bandit.arm_count):
        arm = tree.arms[index]
        if arm.visits == 0:
            return index
        if arm.total > highest * arm.visits:
            best, highest = index, arm.total / arm.visits
    return best


@inline
def _epsilon_greedy_arm(search: Search, world: World, bandit: Bandit, best: int) -> int:
    while chance(search.rng, search.parameters.tree.epsilon_local):
        index = bandit.first_arm + below(search.rng, bandit.arm_count)
        if _fits(world, search.tree.arms[index]):
            return index
    return best


@kernel
def _uniform_arm(search: Search, world: World, bandit: Bandit, untried_only: bool) -> int:
    candidates, count = search.choices.orders, 0
    for index in range(bandit.first_arm, bandit.first_arm + bandit.arm_count):
        arm = search.tree.arms[index]
        candidates[count] = index
        count += (arm.visits == 0 or not untried_only) and _fits(world, arm)
    return candidates[below(search.rng, count)] if count > 0 else NONE


@inline
def _waiting_arm(bandit: Bandit) -> int:
    return bandit.first_arm + bandit.arm_count


@inline
def _fits(world: World, arm: Arm) -> bool:
    return fits(world, world.units[arm.slot], arm.order)
