"""NaiveMCTS: descend, play out, back up."""

from bot.scripts.context import timer_of
from bot.search.abstraction import Search, open_node
from bot.search.bandits import draw_draft
from bot.search.playout import material_balance, play_randomly
from bot.search.ranking import add_ranked, ranked_child, rerank
from bot.search.terms import task_value
from bot.search.tree import (
    ROOT,
    Node,
    clear,
    draft_digest,
    find_draft,
    has_room_for_child,
    keep_draft,
    picked_arm,
)
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.advancing import advance_to_decision
from engine.kernels.copying import copy_world
from engine.kernels.distances import update_distances
from engine.kernels.rng import below, chance, random_seed
from engine.kernels.starting import begin, make_claims
from engine.kernels.world import NONE, World, is_over

_NEVER = 2**62
_DISCOUNT_FRAMES = 10


@entry
def reset(search: Search, root: World, player: int) -> None:
    """Start a new tree for a state in which the player has an idle unit."""
    search.player = player
    root.rng.state = random_seed(search.rng)
    search.unit_keys.rng.state = search.unit_keys.root_seed = random_seed(search.rng)
    update_distances(search.context.paths.distances, root)
    clear(search.tree)


@entry
def run_iterations(search: Search, root: World, world: World, iterations: int) -> None:
    parameters, timer = search.parameters, timer_of(search.context)
    for _ in range(iterations):
        copy_world(world, root)
        leaf = _descend(search, world)
        play_randomly(world, search.rng, parameters.tree.playout_frames, timer)
        value = _evaluate(search, world)
        _back_up(
            search,
            leaf,
            value * parameters.tree.discount ** ((world.time - root.time) / _DISCOUNT_FRAMES),
        )
        if timer.is_expired:
            return


@inline
def _evaluate(search: Search, world: World) -> float:
    objective = search.objective
    if objective.share > 0:
        return task_value(world, objective, search.context, search.player)
    return material_balance(world, search.parameters.material, search.player)


@kernel
def _descend(search: Search, world: World) -> int:
    """Walk down to a new node, or as far as depth and pools allow. The world follows."""
    tree, index = search.tree, ROOT
    for _ in range(search.parameters.tree.depth):
        node = tree.nodes[index]
        has_room = has_room_for_child(tree, search.parameters.tree.max_nodes)
        if node.child_count > 0 and not (has_room and _wants_to_explore(search)):
            index = _exploit(search, world, node)
        elif has_room and (node.bandit_count != NONE or open_node(search, world, node)):
            index = _explore(search, world, index)
        else:
            break
        _begin_orders(search, world, node, tree.nodes[index])
        advance_to_decision(world, _NEVER)
        if tree.nodes[index].visits == 0 or is_over(world) or timer_of(search.context).is_expired:
            break
    return index


@inline
def _wants_to_explore(search: Search) -> bool:
    return chance(search.rng, search.parameters.tree.epsilon_explore)


@inline
def _exploit(search: Search, world: World, node: Node) -> int:
    tree = search.tree
    at_random = chance(search.rng, search.parameters.tree.epsilon_global)
    child = ranked_child(tree, node, below(search.rng, node.child_count) if at_random else 0)
    for index in range(node.bandit_count):
        arm = picked_arm(tree, tree.nodes[child], index)
        make_claims(world, world.units[arm.slot], arm.order)
    return child


@inline
def _explore(search: Search, world: World, parent: int) -> int:
    tree, node = search.tree, search.tree.nodes[parent]
    draw_draft(search, world, node)
    digest = draft_digest(tree, node.bandit_count)
    child = find_draft(tree, parent, digest)
    if child == NONE:
        child = keep_draft(tree, parent, digest)
        add_ranked(tree, node, child)
    return child


@inline
def _begin_orders(search: Search, world: World, parent: Node, child: Node) -> None:
    """Always in the same order, so that every descent to a node finds the same world there."""
    for index in range(parent.bandit_count):
        arm = picked_arm(search.tree, child, index)
        begin(world, world.units[arm.slot], arm.order)


@kernel
def _back_up(search: Search, index: int, value: float) -> None:
    tree = search.tree
    while index != ROOT:
        node = tree.nodes[index]
        parent = tree.nodes[node.parent]
        reward = value if parent.player == search.player else -value
        node.visits += 1
        node.total += reward
        rerank(tree, parent, index)
        for pick in range(parent.bandit_count):
            arm = picked_arm(tree, node, pick)
            arm.visits += 1
            arm.total += reward
        index = node.parent
    tree.nodes[ROOT].visits += 1
