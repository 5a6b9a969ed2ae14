"""One tree over what the searching side can see, with a new guess at Mr X for each playout."""

import math
import time
from typing import NamedTuple

import numpy as np

from league.recipes.scotland_yard.determinised.playout import (
    DOUBLE,
    ESCAPED,
    FUGITIVE,
    GOING_ON,
    GUESSES,
    STAY,
    draw,
    freedom,
    inner,
    list_options,
    pick,
    play,
)
from league_base.arrays import Array, Doubles, Ints, State, Whole
from league_base.jit import kernel
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.rules import (
    CAUGHT,
    PASS,
    ROUND,
    STATIONS,
    TICKET,
    TURN,
    Layout,
)

_EXPLORATION = 0.3
# A playout stops after this many rounds, if Mr X or if the detectives are searching.
_ROUNDS_AHEAD = 5, 3
_SURVIVAL = 0.2  # The least that he scores if still free. The sooner a capture, the nearer to 0.
_LIKELIHOOD = np.array([0, 1, 4, 6])  # of a station, by its hops from the nearest detective
_MAX_NODES = 1 << 20  # Past this, playouts go on and the tree stops growing.
_BETWEEN_CLOCKS = 32  # playouts
_NONE = -3  # Not an option. As a node, the root's 0 stands for none.
_KEY, _CHILD, _SIBLING, _VISITS, _OFFERS = range(5)


class _Tree(NamedTuple):
    """A node's key is the action that leads to it or, if that is secret, the ticket shown."""

    nodes: Ints  # [N, 5] The root's key counts the other nodes.
    scores: Doubles  # [N] summed over visits, for the side that moved into the node


class Choice(NamedTuple):
    action: int
    playouts: int


def search(
    game: ScotlandYard,
    state: State,
    private: int,
    rng: np.random.Generator,
    playouts: int | None,
    seconds: float | None = None,
) -> Choice:
    """The most visited move once either budget is spent. `private` is the mover's own."""
    deadline = time.thread_time() + (math.inf if seconds is None else seconds)
    moves, layout = game.moves(state[None]), game.layout
    actions, suspects = moves.action[moves.private == private], _weigh_suspects(game, state)
    if len(actions) == 1 or not len(suspects):  # With no suspects left he is caught already.
        return Choice(int(actions[0]), 0)
    known = private if state[TURN] == 0 else -1
    capacity = min((playouts or _MAX_NODES) + 1, _MAX_NODES)
    tree = _Tree(np.empty((capacity, 5), np.int32), np.empty(capacity))
    tree.nodes[0], tree.scores[0] = 0, 0
    dice, done = rng.integers(1 << 62, size=1), 0
    while done == 0 or (done != playouts and time.thread_time() < deadline):
        count = _BETWEEN_CLOCKS if playouts is None else min(_BETWEEN_CLOCKS, playouts - done)
        _simulate(layout, game.distances, state, known, suspects, tree, count, dice)
        done += count
    children = [tree.nodes[0, _CHILD]]
    while sibling := tree.nodes[children[-1], _SIBLING]:
        children.append(sibling)
    best = max(children, key=lambda child: (tree.nodes[child, _VISITS], tree.scores[child]))
    return Choice(int(tree.nodes[best, _KEY]), done)


def _weigh_suspects(game: ScotlandYard, state: State) -> Array:
    """Each free station where Mr X can be, repeated in proportion to its likelihood."""
    stations = np.flatnonzero(state[game.layout.suspects :])
    hops = game.distances[state[STATIONS : game.layout.tickets]][:, stations].astype(np.int64)
    # He chose before this round's moves, which have probably brought those detectives closer.
    hops += (hops > 0) & (np.arange(1, game.detectives + 1) < state[TURN])[:, None]
    return stations.repeat(_LIKELIHOOD[hops.min(axis=0).clip(max=len(_LIKELIHOOD) - 1)])


@kernel
def _simulate(
    layout: Layout,
    distances: Array,
    state: State,
    known: int,
    suspects: Array,
    tree: _Tree,
    playouts: int,
    dice: State,
) -> None:
    """`known` is Mr X's station if he is the one searching, and otherwise -1."""
    world = np.empty(layout.suspects + GUESSES + layout.detectives, np.int64)
    options = np.empty(len(layout.ticket) + 1, np.int32)
    offered = np.full(layout.deals, _NONE, np.int32)
    path = np.empty(((layout.rounds + 1) * (layout.detectives + 2), 2), np.int64)
    start, ahead = state[ROUND], _ROUNDS_AHEAD[min(state[TURN], 1)]
    for _ in range(playouts):
        for column in range(len(world)):
            is_guess = column >= layout.suspects + FUGITIVE
            world[column] = suspects[draw(dice, len(suspects))] if is_guess else state[column]
        world[layout.suspects] = 0
        if known >= 0:
            world[layout.suspects + FUGITIVE] = known
        node, depth, outcome, is_in_tree = np.int64(0), 0, GOING_ON, True
        while outcome == GOING_ON and (world[TURN] or world[ROUND] < start + ahead):
            count = list_options(layout, distances, world, options)
            option = pick(layout, distances, world, options, count, dice)
            if is_in_tree:
                is_secret = known < 0 and world[TURN] == 0 and not layout.surfaces[world[ROUND]]
                if not is_secret:
                    option = _select(layout, tree, node, world, options, count, option, offered)
                key = _action(layout, world, option)
                if is_secret and option >= 0:
                    key = TICKET + layout.ticket[option]
                node = _descend(tree, node, key)
                path[depth, 0], path[depth, 1] = node, world[TURN]
                depth += int(node > 0)
                is_in_tree = bool(node > 0 and tree.nodes[node, _VISITS] > 0)
            outcome = play(layout, world, option, dice)
        score = 1.0 if outcome == ESCAPED else _SURVIVAL * (world[ROUND] - start) / (ahead + 2)
        if outcome == GOING_ON:
            score = _SURVIVAL + (1 - _SURVIVAL) * freedom(layout, distances, world)
        for step in range(depth):
            tree.nodes[path[step, 0], _VISITS] += 1
            tree.scores[path[step, 0]] += 1 - score if path[step, 1] else score


@inner
def _action(layout: Layout, world: State, option: Whole) -> Whole:
    if option == STAY:
        return PASS if world[TURN] else CAUGHT
    if option == DOUBLE:
        return layout.double
    return layout.rides + layout.ticket[option] * layout.stations + layout.destination[option]


@inner
def _select(
    layout: Layout,
    tree: _Tree,
    node: Whole,
    world: State,
    options: Ints,
    count: int,
    favourite: int,
    offered: Ints,
) -> int:
    """An untried option, the `favourite` first; else UCB, by how often each has been on offer."""
    for option in range(count):
        offered[_action(layout, world, np.int64(options[option]))] = options[option]
    best, best_bound, child = favourite, -1.0, tree.nodes[node, _CHILD]
    while child:
        key, visits = tree.nodes[child, _KEY], tree.nodes[child, _VISITS]
        if offered[key] != _NONE:
            tree.nodes[child, _OFFERS] += 1
            uncertainty = math.sqrt(math.log(tree.nodes[child, _OFFERS]) / visits)
            bound = tree.scores[child] / visits + _EXPLORATION * uncertainty
            if bound > best_bound:
                best, best_bound = offered[key], bound
            offered[key] = _NONE
        child = tree.nodes[child, _SIBLING]
    is_settled = False
    for option in range(count):
        key = _action(layout, world, np.int64(options[option]))
        if offered[key] != _NONE and not is_settled:
            best, is_settled = options[option], options[option] == favourite
        offered[key] = _NONE
    return best


@inner
def _descend(tree: _Tree, node: Whole, key: int) -> Whole:
    """The child with this key, which is added if it is new; 0 if there is no room for it."""
    nodes, child = tree.nodes, np.int64(tree.nodes[node, _CHILD])
    while child and nodes[child, _KEY] != key:
        child = nodes[child, _SIBLING]
    if child == 0 and nodes[0, _KEY] + 1 < len(nodes):
        child = nodes[0, _KEY] = nodes[0, _KEY] + 1
        nodes[child, _KEY], nodes[child, _SIBLING] = key, nodes[node, _CHILD]
        nodes[child, _CHILD], nodes[child, _VISITS], nodes[child, _OFFERS] = 0, 0, 1
        nodes[node, _CHILD], tree.scores[child] = child, 0
    return child
