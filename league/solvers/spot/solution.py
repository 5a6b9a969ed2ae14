"""A solved spot: its charts, and its strategy by name."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from league.solvers.io.strategy_file import StrategyFile, Table
from league.solvers.solution import Solution
from league.solvers.spot.chart import follow, make_chart
from league.solvers.spot.solver import SpotSolver
from league.solvers.spot.tree import SMALLER, Round
from league_base.arrays import Array
from league_base.errors import InputError
from league_envs.games.holdem.betting import ROUNDS
from league_envs.games.holdem.cards import CARD_BITS, DECK, HAND_BITS, HANDS, NAMES, format_hand

MAX_STATES = 1_000_000  # in a table: about 80 MB of JSON


@dataclass(frozen=True, eq=False, kw_only=True)
class SpotSolution(Solution):
    """The value is what the player out of position wins, less the half of the pot that it paid."""

    _solver: SpotSolver = field(repr=False)

    def chart(self, moves: str = "") -> dict[str, Any]:
        """The 13×13 chart of the decision after `moves`, such as `cr2000c/2s/c`."""
        return make_chart(self._solver, follow(self._solver, moves))

    def _file(self) -> StrategyFile:
        facts = {key: getattr(self, key) for key in ("value", "exploitability", "iterations")}
        spot = self.details["spot"] | facts | {"rounds": listed_rounds(self._solver)}
        return StrategyFile(self.strategy, self.game, spot=spot)

    def _rounded(self, floor: float) -> Solution:
        raise InputError("a spot cannot be purified or thresholded; use its strategy as it is")


def listed_rounds(solver: SpotSolver) -> list[str]:
    """The rounds whose information states fit in a table."""
    first, names = solver.first, ROUNDS[len(solver.spot.board) - 2 :]

    def count(tree: Round) -> int:
        return sum(len(first.numbers[mover]) for mover in tree.decisions.mover)

    if (states := count(first.tree)) > MAX_STATES:
        return []
    if solver.rivers:  # Each hand sees 46 rivers.
        states += (DECK - 6) * count(next(iter(solver.rivers.values())).tree)
    return list(names if states <= MAX_STATES else names[:1])


def require_table(solver: SpotSolver) -> None:
    if not listed_rounds(solver):
        raise InputError(
            f"this spot's first round has over {MAX_STATES:,} information states, too many to "
            f"list; leave out --out, narrow the ranges, or {SMALLER}"
        )


def to_table(solver: SpotSolver) -> Table:
    require_table(solver)
    names, table = list(map(format_hand, range(HANDS))), {}
    for line, tree, node, card, hands in _decisions(solver):
        moves, suffix = tree.moves[node], f":{line}".rstrip(":/")
        shares = solver.strategy(node, card)[hands].round(6).tolist()
        for hand, row in zip(hands.tolist(), shares, strict=True):
            table[names[hand] + suffix] = dict(zip(moves, row, strict=True))
    return table


def _decisions(solver: SpotSolver) -> Iterator[tuple[str, Round, int, int | None, Array]]:
    """Each listed decision's moves, round, node, river card and hands."""
    first, numbers = solver.first.tree, list(map(np.sort, solver.first.numbers))
    for node, mover in zip(first.moves, first.decisions.mover, strict=True):
        yield first.lines[node], first, node, None, numbers[mover][::-1]
    if len(listed_rounds(solver)) < 2:
        return
    river = next(iter(solver.rivers.values())).tree
    for card in sorted(set(range(DECK)) - set(solver.spot.board)):
        live = [hands[HAND_BITS[hands] & CARD_BITS[card] == 0][::-1] for hands in numbers]
        for node, mover in zip(river.moves, river.decisions.mover, strict=True):
            turn = first.lines[first.deals[river.origins[node]]]
            yield f"{turn}/{NAMES[card]}/{river.lines[node]}", river, node, card, live[mover]
