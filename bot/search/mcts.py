"""NaiveMCTS: descend, play out, back up."""

from bot.scripts.context import timer_of
from bot.search.abstraction import open_node
from bot.search.bandits import draw_draft
from bot.search.evaluation import material_balance
from bot.search.playout import play_randomly
from bot.search.ranking import enrol, ranked_child, rerank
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
from bot.search.workspace import Search
from engine.jit import entry, inline, kernel
from engine.kernels.advancing import advance_to_decision
from engine.kernels.copying import copy_world
from engine.kernels.dice import below, chance, random_seed
from engine.kernels.distances import survey
from engine.kernels.starting import begin, stake_claims
from engine.kernels.world import NONE, World, is_over

_NEVER = 2**62
_DISCOUNT_FRAMES = 10


@entry
def plant(search: Search, root: World, player: int) -> None:
    """Start a new tree for a state in which the player has an idle piece."""
    search.player = player
    root.dice.state = random_seed(search.dice)
    search.shortlist.dice.state = search.shortlist.root_seed = random_seed(search.dice)
    survey(search.context.paths.distances, root)
    clear(search.tree)


@entry
def grow(search: Search, root: World, world: World, iterations: int) -> None:
    parameters, timer = search.parameters, timer_of(search.context)
    for _ in range(iterations):
        copy_world(world, root)
        leaf = _descend(search, world)
        play_randomly(world, search.dice, parameters.playout_frames, timer)
        value = _evaluate(search, world)
        _back_up(
            search,
            leaf,
            value * parameters.discount ** ((world.time - root.time) / _DISCOUNT_FRAMES),
        )
        if timer.is_expired:
            return


@inline
def _evaluate(search: Search, world: World) -> float:
    objective = search.parameters.objective
    if objective.share > 0:
        return task_value(world, objective, search.context.paths.distances, search.player)
    return material_balance(world, search.parameters.material, search.player)


@kernel
def _descend(search: Search, world: World) -> int:
    """Walk down to a new node, or as far as depth and pools allow. The world follows."""
    tree, index = search.tree, ROOT
    for _ in range(search.parameters.depth):
        node = tree.nodes[index]
        has_room = has_room_for_child(tree, search.parameters.max_nodes)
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
    return chance(search.dice, search.parameters.epsilon_explore)


@inline
def _exploit(search: Search, world: World, node: Node) -> int:
    tree = search.tree
    at_random = chance(search.dice, search.parameters.epsilon_global)
    child = ranked_child(tree, node, below(search.dice, node.child_count) if at_random else 0)
    for index in range(node.bandit_count):
        arm = picked_arm(tree, tree.nodes[child], index)
        stake_claims(world, world.pieces[arm.slot], arm.order)
    return child


@inline
def _explore(search: Search, world: World, parent: int) -> int:
    tree, node = search.tree, search.tree.nodes[parent]
    draw_draft(search, world, node)
    digest = draft_digest(tree, node.bandit_count)
    child = find_draft(tree, parent, digest)
    if child == NONE:
        child = keep_draft(tree, parent, digest)
        enrol(tree, node, child)
    return child


@inline
def _begin_orders(search: Search, world: World, parent: Node, child: Node) -> None:
    """Always in the same order, so that every descent to a node finds the same world there."""
    for index in range(parent.bandit_count):
        arm = picked_arm(search.tree, child, index)
        begin(world, world.pieces[arm.slot], arm.order)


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
