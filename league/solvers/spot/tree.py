"""A spot's betting, one round at a time. Every river card shares one copy of the river's."""

from collections.abc import Sequence

import numpy as np

from league.solvers.spot.passes import Decisions, Endings
from league.solvers.spot.simd import LANES
from league.solvers.spot.spot import Spot
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import FOLDER, NOBODY, SPENT, TURN
from league_envs.games.holdem.notation import format_branch

MAX_NODES = 50_000  # in a round, for one board
SMALLER = "give fewer --bets or --raises, a lower --max-raises or a shorter --stack"


class Round:
    """All the betting from each of `roots`, which are nodes 0, 1, …, to the end of that round."""

    def __init__(self, spot: Spot, roots: Sequence[State]) -> None:
        self.roots, self.states = len(roots), list(roots)
        self.lines = [""] * len(roots)  # the moves since the round began
        self.origins = list(range(len(roots)))  # each node's root
        self.moves: dict[int, list[str]] = {}  # of each decision
        self.slots = [0, 0]  # each player's actions in all
        self._rows: list[tuple[int, ...]] = []
        self._sources = [[root, root] for root in range(len(roots))]
        self._ends: list[int] = []
        self.deals: list[int] = []  # the nodes at which the river comes
        waiting = list(reversed(range(len(roots))))
        while waiting:
            node = waiting.pop()
            if (mover := int(self.states[node][TURN])) in (CHANCE, TERMINAL):
                (self.deals if mover == CHANCE else self._ends).append(node)
            else:
                waiting += reversed(self._expand(spot, node, mover))
        columns = np.array(self._rows, np.int64).reshape(-1, 5).T.copy()
        self.decisions = Decisions(*columns, np.array(self._sources, np.int64).T.copy())  # type: ignore[call-arg]
        self.decision_at = {node: number for number, node in enumerate(self.moves)}

    def _expand(self, spot: Spot, node: int, mover: int) -> range:
        branches, first = spot.branches(self.states[node]), len(self.states)
        if first > MAX_NODES:
            raise InputError(
                f"a betting round of this spot has over {MAX_NODES:,} nodes; {SMALLER}"
            )
        children = range(first, first + len(branches))
        copies = self.states[node][None].repeat(len(branches), axis=0)
        self.states.extend(betting.step(copies, np.array(branches, np.int32)))
        self.moves[node] = [format_branch(branch) for branch in branches]
        self.lines += [self.lines[node] + move for move in self.moves[node]]
        self.origins += [self.origins[node]] * len(branches)
        waiter = self._sources[node][1 - mover]
        self._sources += [[waiter, child] if mover else [child, waiter] for child in children]
        self._rows.append((node, mover, first, len(branches), self.slots[mover]))
        self.slots[mover] += len(branches)
        return children

    def after_deal(self, spot: Spot) -> "Round":
        """The next round. Its betting does not depend on the card, so any card serves."""
        card = min(set(range(5)) - set(spot.board))
        before = np.array([self.states[node] for node in self.deals])
        dealt = betting.step(before, np.full(len(before), betting.DEAL + card, np.int32))
        return Round(spot, list(dealt))

    def endings(self, player: int, stride: int, unit: float) -> Endings:
        """Stakes are in `unit`s. The last batch is filled up with copies of the last ending."""
        nodes = np.array(self._ends + self._ends[-1:] * (-len(self._ends) % LANES), np.int64)
        nodes = nodes.reshape(-1, LANES)
        states = np.array(self.states)[nodes]
        stake, folder = states[..., SPENT : SPENT + 2].min(axis=-1) / unit, states[..., FOLDER]
        shown = np.where(folder == NOBODY, stake, 0)
        folded = np.where(folder == player, -1, 1) * (stake - shown)
        rows = self.decisions.source[1 - player, nodes] * stride, nodes * stride
        return Endings(*rows, shown.astype(np.float32), folded.astype(np.float32))
