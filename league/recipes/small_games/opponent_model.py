"""Modelling a poker opponent from partly observed hands (Davis, Waugh and Bowling 2019).

A probe plays the opponent: it calls or raises with equal chance, and never folds. It sees its own
card, the betting, the board and, at a showdown, the opponent's card. The probability of each such
observation is linear in the opponent's flow, so an interval on it is a linear constraint.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from league.solvers.constrained.constraints import LinearConstraints
from league.solvers.constrained.solver import ConstrainedCFR
from league.solvers.io.strategy_file import SequenceIndex
from league.solvers.sequence_form.build import build_form
from league.solvers.sequence_form.form import Profile
from league_base.arrays import Doubles
from league_base.errors import InputError
from league_base.intervals import wilson_interval
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.limit_poker import NOBODY, LimitPoker
from league_envs.tabular.histories import information_name

STEP = 0.01
BOUND = 1.0  # Some of many intervals miss the truth, so none may be a hard constraint.


class Observations:
    """Every hand that the probe can see, named as in `Ks:rc/Qh/cc vs Jh`, or `Ks:rf` for a fold."""

    def __init__(self, game: object, opponent: int) -> None:
        if not isinstance(game, LimitPoker) or opponent not in (0, 1):
            raise InputError(
                "opponent modelling needs kuhn or leduc, and an opponent in seat 0 or 1"
            )
        form = build_form(game)
        self.game, self.form, self.opponent = game, form, opponent
        self._index = SequenceIndex(form)
        self._chances: dict[str, defaultdict[int, float]] = {}
        deals = game.num_private * (game.num_private - 1)
        for mine in game.cards:
            for theirs in game.cards:
                if mine != theirs:
                    self._follow(0, (mine, theirs), (), 1 / deals, 0)
        self.names = list(self._chances)
        matrix = sparse.dok_array((len(self.names), form.trees[opponent].size))
        for row, chances in enumerate(self._chances.values()):
            for sequence, chance in chances.items():
                matrix[row, sequence] = chance
        self.matrix = matrix.tocsr()  # turns the opponent's flow into each hand's probability

    def _follow(
        self, number: int, cards: tuple[str, str], seen: tuple[str, ...], chance: float, last: int
    ) -> None:
        game, node = self.game, self.game.nodes[number]
        *betting, dealt = game.children[number].tolist()
        moves = {move: child for move, child in zip("fcr", betting, strict=True) if child >= 0}
        if node.player == TERMINAL:
            shown = f" vs {cards[1]}" if node.folder == NOBODY else ""
            name = information_name(game, cards[0], seen) + shown
            self._chances.setdefault(name, defaultdict(float))[last] += chance
        elif node.player == CHANCE:
            boards = [card for card in game.cards if card not in cards]
            for board in boards:
                self._follow(dealt, cards, (*seen, board), chance / len(boards), last)
        elif node.player == self.opponent:
            state = information_name(game, cards[1], seen)
            for move, child in moves.items():
                self._follow(child, cards, (*seen, move), chance, self._index.find(state, move)[1])
        else:
            moves.pop("f", None)
            for move, child in moves.items():
                self._follow(child, cards, (*seen, move), chance / len(moves), last)

    def play(self, behaviour: Doubles, hands: int, seed: int) -> dict[str, int]:
        """How often the probe sees each observation in so many hands against `behaviour`."""
        chances = self.matrix @ self.form.trees[self.opponent].flow(behaviour)
        counts = np.random.default_rng(seed).multinomial(hands, chances / chances.sum())
        return {name: int(n) for name, n in zip(self.names, counts, strict=True) if n}

    def counter(self, seen: Mapping[str, int], confidence: float, iterations: int) -> Profile:
        """An equilibrium in which the opponent must play like the hands seen."""
        constraints = self.constraints(seen, confidence)
        solver = ConstrainedCFR(self.form, constraints, step=STEP, bound=BOUND)
        solver.run(iterations)
        return solver.profile()

    def constraints(self, seen: Mapping[str, int], confidence: float) -> LinearConstraints:
        """A Wilson interval on each observation. They hold one by one, not all at once."""
        for name, count in seen.items():
            if name not in self._chances or not 0 <= count < np.inf:
                raise InputError(
                    f"the probe cannot have seen {name!r} {count} times with the opponent in seat "
                    f"{self.opponent}. It never folds, and hands read like {self.names[-1]!r}"
                )
        counts = np.array([seen.get(name, 0) for name in self.names], dtype=np.float64)
        if not (hands := counts.sum()):
            raise InputError("there are no hands to model the opponent from; give at least one")
        low, high = wilson_interval(counts / hands, hands, confidence)
        scale = sparse.diags_array(1 / self.matrix.sum(axis=1))
        rows = sparse.vstack([scale @ self.matrix, -scale @ self.matrix], format="csr")
        limits = np.concatenate([scale @ high, scale @ -low])
        return LinearConstraints(self.opponent, rows, limits)
