"""Betting, one round at a time. Every river card shares one copy of the river's."""

from functools import cached_property

import numpy as np

from league.solvers.spot.passes import Decisions, Endings
from league.solvers.spot.simd import LANES
from league_base.arrays import Array, Doubles, Ints, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.games.holdem.betting import BOARD, DEAL, FOLDER, NOBODY, SPENT, TURN, bet, step
from league_envs.games.holdem.cards import CARD_BITS
from league_envs.games.holdem.notation import format_branch
from league_envs.games.holdem.sizing import Sizing, fill_branches

MAX_NODES = 50_000  # in a round, for one board
SMALLER = "give fewer --bets or --raises, a lower --max-raises or a shorter --stack"
_ANY = np.empty(0, np.int32)


class Round:
    """All the betting from each of `roots`, which are nodes 0, 1, …, to the end of that round.

    `first` holds the roots' branches, if they are not those of `sizing`.
    """

    def __init__(self, roots: States, sizing: Sizing, first: Ints = _ANY) -> None:
        self.roots = len(roots)
        self.states, links, rows = _grow(roots, sizing, first)
        if len(self.states) > MAX_NODES:
            raise InputError(
                f"a betting round of this spot has over {MAX_NODES:,} nodes; {SMALLER}"
            )
        self.parents, self.branches, self.origins = links[:3]  # by node; the last is its root
        self.decisions = Decisions(*rows, links[3:])  # type: ignore[call-arg]
        self.decision_at = {node: d for d, node in enumerate(self.decisions.node.tolist())}
        mover, actions = self.decisions.mover, self.decisions.actions
        self.slots = [int(actions[mover == player].sum()) for player in range(2)]
        self.deals = np.flatnonzero(self.states[:, TURN] == CHANCE)  # where the next cards come

    def children(self, node: int) -> slice:
        d = self.decision_at[node]
        return slice(first := int(self.decisions.child[d]), first + int(self.decisions.actions[d]))

    @cached_property
    def moves(self) -> dict[int, list[str]]:
        """Of each decision."""
        names = list(map(format_branch, self.branches.tolist()))
        return {node: names[self.children(node)] for node in self.decision_at}

    @cached_property
    def lines(self) -> list[str]:
        """Each node's moves since the round began."""
        lines = [""] * len(self.states)
        for node, moves in self.moves.items():
            lines[self.children(node)] = [lines[node] + move for move in moves]
        return lines

    def after_deal(self, deals: Array, sizing: Sizing) -> "Round":
        """The river. Its betting does not depend on the card, so any card serves."""
        card = np.argmax(CARD_BITS & self.states[0, BOARD] == 0)
        return Round(step(self.states[deals], np.full(len(deals), DEAL + card, np.int32)), sizing)

    @cached_property
    def stakes(self) -> Array:
        """[N] what each player has matched."""
        return self.states[:, SPENT : SPENT + 2].min(axis=1)

    def payoffs(self, player: int, nodes: Array) -> tuple[Doubles, Doubles]:
        """At endings: the stake of a showdown, and what a fold pays."""
        stake, folder = self.stakes[nodes].astype(np.float64), self.states[nodes, FOLDER]
        shown = np.where(folder == NOBODY, stake, 0)
        return shown, np.where(folder == player, -1, 1) * (stake - shown)

    def endings(self, player: int, stride: int, bonus: Doubles | None = None) -> Endings:
        """In chips, with `bonus` [N] paid to player 0. A deal pays 1: the reach that a hand meets.

        The last batch is filled up with copies of the last ending.
        """
        ends = np.flatnonzero(self.states[:, TURN] < 0)
        is_shown = (self.states[ends, TURN] == TERMINAL) & (self.states[ends, FOLDER] == NOBODY)
        ends = ends[np.argsort(~is_shown, kind="stable")]
        nodes = np.append(ends, ends[-1:].repeat(-len(ends) % LANES)).reshape(-1, LANES)
        shown, folded = self.payoffs(player, nodes)
        if bonus is not None:
            folded = folded + (1 - 2 * player) * bonus[nodes]
        is_over = self.states[nodes, TURN] == TERMINAL
        payoffs = np.array([shown * is_over, np.where(is_over, folded, 1)], np.float32)
        return Endings(self.decisions.source[1 - player, nodes] * stride, nodes * stride, *payoffs)


@kernel
def _grow(roots: States, sizing: Sizing, first: Ints) -> tuple[States, Array, Array]:
    """The states; [5, N] their parents, branches, roots and two sources; and [5, D] decisions.

    It goes depth first, and stops once it is past `MAX_NODES`.
    """
    room = MAX_NODES + len(roots) + len(first) + sizing.shares.shape[1] + 3
    states, links = np.empty((room, roots.shape[1]), np.int64), np.empty((5, room), np.int64)
    rows, waiting = np.empty((5, room), np.int64), np.empty(room, np.int64)
    offered, slots = np.empty(sizing.shares.shape[1] + 3, np.int32), np.zeros(2, np.int64)
    count = pending = len(roots)
    for root in range(count):
        states[root], links[:, root], waiting[count - 1 - root] = roots[root], root, root
    decisions = 0
    while pending and count <= MAX_NODES:
        pending -= 1
        node = waiting[pending]
        mover, child = states[node, TURN], count
        if mover < 0:
            continue
        fill_branches(states, node, sizing, offered)
        for branch in first if node < len(roots) and len(first) else offered:
            if branch != PAD:
                states[count], links[:, count] = states[node], links[:, node]
                links[0, count], links[1, count], links[3 + mover, count] = node, branch, count
                bet(states, count, branch)
                count += 1
        for column, fact in enumerate((node, mover, child, count - child, slots[mover])):
            rows[column, decisions] = fact
        slots[mover] += count - child
        decisions += 1
        for later in range(count - 1, child - 1, -1):
            waiting[pending] = later
            pending += 1
    return states[:count].copy(), links[:, :count].copy(), rows[:, :decisions].copy()
