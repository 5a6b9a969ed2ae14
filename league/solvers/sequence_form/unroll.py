"""The sequence form of a `HiddenGame`, built from its batched rules one depth at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from league.solvers.sequence_form.form import Names, SequenceForm, payoff_matrix
from league.solvers.sequence_form.treeplex import Treeplex
from league_base.arrays import Array, Doubles, States
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.tabular.histories import dealt_names, information_name


class Sequences(NamedTuple):
    """Where each of a player's sequences after the empty one ends. All are [Q - 1]."""

    node: Array  # the public node at which it acts
    private: Array  # what the player holds there
    action: Array
    dealt: Array  # what it was dealt


@dataclass(frozen=True, eq=False)
class Unrolled:
    """A game's whole public tree, parents first, and the sequence form over it."""

    game: HiddenGame
    states: States  # [N, S]
    parent: Array  # [N] -1 at the root
    branch: Array  # [N] what led here from the parent
    sequences: tuple[Sequences, Sequences]
    trees: tuple[Treeplex, Treeplex]
    entries: list[tuple[Array, Array, Array]]  # of the payoff matrix, until `form` takes them

    @cached_property
    def form(self) -> SequenceForm:
        rows, columns, payoffs = map(np.concatenate, zip(*self.entries, strict=True))
        self.entries.clear()
        payoff = payoff_matrix(self.trees, rows, columns, payoffs)
        return SequenceForm(self.game.spec, self.trees, payoff, self._names)

    @cached_property
    def paths(self) -> list[tuple[str, ...]]:
        """[N] the names of the branches that lead to each node."""
        paths: list[tuple[str, ...]] = [()]
        for parent, branch in zip(self.parent[1:].tolist(), self.branch[1:].tolist(), strict=True):
            paths.append((*paths[parent], self.game.format_move(self.states[parent], branch)))
        return paths

    def _names(self, player: int) -> Names:
        game, tree = self.game, self.trees[player]
        node, _, action, dealt = (column.tolist() for column in self.sequences[player])
        first, parents, points = (tree.first - 1).tolist(), tree.parent.tolist(), tree.points
        hands = dealt_names(game, player)
        spelt: dict[tuple[int, ...], list[str]] = {}
        names: Names = []
        for j, start in enumerate(first[:-1]):
            key = (node[start], *action[start : first[j + 1]])
            if key not in spelt:
                spelt[key] = [game.format_action(self.states[key[0]], a) for a in key[1:]]
            seen, earlier = list(self.paths[node[start]]), parents[j] - 1
            while game.secret_actions and earlier >= 0:
                point = points[earlier]
                seen[len(self.paths[node[earlier]])] = names[point][1][earlier - first[point]]
                earlier = parents[point] - 1
            names.append((information_name(game, hands[dealt[start]], seen), spelt[key]))
        return names


class _Threads(NamedTuple):
    """All that one player may have held and done on the way to each node of one depth."""

    node: Array
    private: Array
    sequence: Array
    dealt: Array

    def take(self, index: Array) -> Self:
        return type(self)(*(column[index] for column in self))


class _Player:
    """Collects one player's decision points, depth by depth."""

    def __init__(self, game: HiddenGame, player: int) -> None:
        self.game, self.player = game, player
        dealt = np.flatnonzero(game.prior()[player])
        self.threads = _Threads(np.zeros_like(dealt), dealt, np.zeros_like(dealt), dealt)
        self.size = 1
        self.points = [np.zeros((2, 0), dtype=np.int32)]  # width, parent
        self.sequences = [np.zeros((4, 0), dtype=np.int32)]

    def advance(self, states: States, offset: int, source: Array, branch: Array) -> None:
        """Move the threads from `states` onto the edges (source, branch) that leave them."""
        acts = self.game.player(states) == self.player
        watching = self.threads.take(~acts[self.threads.node])
        thread, edge = _matches(source, watching.node)
        parts = [watching.take(thread)._replace(node=edge)]
        if acts[self.threads.node].any():
            moved, shown = self._decide(states, offset, np.flatnonzero(acts))
            edges = source * self.game.num_actions + branch
            order = np.argsort(edges)
            wanted = moved.node * self.game.num_actions + shown
            parts.append(moved._replace(node=order[np.searchsorted(edges, wanted, sorter=order)]))
        self.threads = _Threads(*map(np.concatenate, zip(*parts, strict=True)))

    def _decide(self, states: States, offset: int, nodes: Array) -> tuple[_Threads, Array]:
        acting = self.threads.take(np.isin(self.threads.node, nodes))
        moves, size = self.game.moves(states[nodes]), self.game.num_private
        offered = np.repeat(nodes, np.diff(moves.first)) * size + moves.private
        thread, row = _matches(offered, acting.node * size + acting.private)
        deciding, widths = np.unique(thread, return_counts=True)
        self.points.append(np.array([widths, acting.sequence[deciding]], dtype=np.int32))
        moved = acting.take(thread)
        columns = [moved.node + offset, moved.private, moves.action[row], moved.dealt]
        self.sequences.append(np.array(columns, dtype=np.int32))
        sequence = self.size + np.arange(len(row))
        self.size += len(row)
        return moved._replace(private=moves.next_private[row], sequence=sequence), moves.branch[row]


def unroll(game: HiddenGame) -> Unrolled:
    """Players recall all that they held and did, so secret moves multiply the decision points."""
    players = [_Player(game, 0), _Player(game, 1)]
    states, prior = game.initial(), game.prior()
    chance = np.array([1 / (prior[0] @ game.compatible(states, prior[None])[0, 0])])
    levels, entries, offset = [(states, np.array([-1]), np.array([PAD]))], [], 0
    while True:
        entries += _payoffs(game, states, chance, players[0].threads, players[1].threads)
        legal = game.legal(states)
        source, slot = np.nonzero(legal != PAD)
        if not len(source):
            break
        branch = legal[source, slot]
        for player in players:
            player.advance(states, offset, source, branch)
        chance = chance[source] * _branch_chances(game, states)[source, slot]
        children = game.step(states[source], branch)
        live = _keep_live(game, children, players)
        levels.append((children[live], source[live] + offset, branch[live]))
        offset, states, chance = offset + len(states), children[live], chance[live]
    states, parent, branch = map(np.concatenate, zip(*levels, strict=True))
    first, second = (Sequences(*np.hstack(player.sequences)) for player in players)
    trees = [Treeplex.of_tree(*np.hstack(player.points)) for player in players]
    return Unrolled(game, states, parent, branch, (first, second), (trees[0], trees[1]), entries)


def _branch_chances(game: HiddenGame, states: States) -> Doubles:
    chances = np.ones((len(states), game.max_legal))
    is_chance = game.player(states) == CHANCE
    if is_chance.any():
        chances[is_chance] = game.chance(states[is_chance])
    return chances


def _keep_live(game: HiddenGame, children: States, players: list[_Player]) -> Array:
    """Drop the threads that the children rule out, then the children that lack a player."""
    possible, live = game.possible(children), np.ones(len(children), dtype=bool)
    for player in players:
        threads = player.threads
        player.threads = threads.take(possible[threads.node, player.player, threads.private])
        live &= np.bincount(player.threads.node, minlength=len(children)) > 0
    number = np.cumsum(live) - 1
    for player in players:
        threads = player.threads.take(live[player.threads.node])
        threads = threads.take(np.argsort(threads.node, kind="stable"))
        player.threads = threads._replace(node=number[threads.node])
    return live


def _payoffs(
    game: HiddenGame, states: States, chance: Doubles, first: _Threads, second: _Threads
) -> list[tuple[Array, Array, Array]]:
    """Entries of U at the terminal states, one private state of the second player at a time."""
    is_over, prior = game.player(states) == TERMINAL, game.prior()
    second, entries = second.take(is_over[second.node]), []
    for private in np.unique(second.private):
        holders = second.take(second.private == private)
        nodes, row = np.unique(holders.node, return_inverse=True)
        reach = np.zeros((len(nodes), 2, game.num_private))
        reach[:, 1, private] = chance[nodes]
        values = game.terminal_values(states[nodes], reach)[:, 0]
        theirs, mine = _matches(first.node, holders.node)
        payoffs = values[row[theirs], first.private[mine]]
        payoffs *= prior[0, first.dealt[mine]] * prior[1, holders.dealt[theirs]]
        places = (first.sequence[mine].astype(np.int32), holders.sequence[theirs].astype(np.int32))
        entries.append((*places, payoffs))
    return entries


def _matches(sorted_keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Every pair (i, j) with wanted[i] == sorted_keys[j], in order of i."""
    low = np.searchsorted(sorted_keys, wanted)
    counts = np.searchsorted(sorted_keys, wanted, side="right") - low
    which = np.repeat(np.arange(len(wanted)), counts)
    return which, np.arange(len(which)) + (low - np.cumsum(counts) + counts)[which]
