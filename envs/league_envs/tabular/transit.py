"""The transit security game, after Bosansky et al. (2015) and Davis, Waugh and Bowling (2019).

An evader crosses a grid from west to east while a patroller looks for it. Each knows only its own
cell and the step, so a strategy is a flow over (step, cell) and the payoff is bilinear in the two.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from scipy import sparse

FAILURE = 0.1  # A move that fails stays put.
MEETING, DELAY, CROSSING = 1.0, 0.02, -1.0  # what the patroller gains after a step
_MOVES = {
    "stay": (0, 0),
    "n": (0, -1),
    "ne": (1, -1),
    "e": (1, 0),
    "se": (1, 1),
    "s": (0, 1),
    "sw": (-1, 1),
    "w": (-1, 0),
    "nw": (-1, -1),
}

Cell = tuple[int, int]  # column, row
Options = dict[str, dict[Cell, float]]  # where each action leads, and how likely that is


class Flows(NamedTuple):
    """One player's J decision points and Q sequences, the empty one first."""

    names: list[tuple[str, list[str]]]
    arrivals: sparse.csr_array  # [J, Q] the probability that a sequence leads to a point
    presence: sparse.csr_array  # [steps × cells, Q] 1 where a sequence acts at that step and cell


class Transit:
    """`width` rows, twice as many columns, and 2 · width + 4 steps. The patroller is player 0."""

    name = "transit"
    digest = ""

    def __init__(self, width: Annotated[int, Field(ge=1, le=24)] = 3) -> None:
        self.rows, self.columns, self.steps = width, 2 * width, 2 * width + 4
        self.spec = "transit" if width == 3 else f"transit:width={width}"
        self.base = (width, 0)

    def render(self) -> str:
        grid = [["E", *"." * (self.columns - 1)] for _ in range(self.rows)]
        grid[self.base[1]][self.base[0]] = "P"
        legend = (
            f"The patroller starts at P. The evader starts at any E and has {self.steps} steps to "
            "cross to the east.\nNeither sees the other. Cells are named column,row from 0."
        )
        return "\n".join([*map(" ".join, grid), legend])

    def first_moves(self) -> list[str]:
        """The patroller's."""
        return list(self._options(0, 1, self.base))

    def flows(self, player: int) -> Flows:
        who = ("patroller", "evader")[player]
        names, arrivals, presence, size = [], [], [], 1
        incoming = {self.base: [(0, 1.0)]}
        if player == 1:
            names, arrivals = (
                [("evader start", [f"row {r}" for r in range(self.rows)])],
                [(0, 0, 1.0)],
            )
            incoming, size = {(0, r): [(1 + r, 1.0)] for r in range(self.rows)}, 1 + self.rows
        for step in range(1, self.steps + 1):
            outgoing: dict[Cell, list[tuple[int, float]]] = {}
            for cell, sources in sorted(incoming.items()):
                arrivals += [(len(names), sequence, chance) for sequence, chance in sources]
                options = self._options(player, step, cell)
                names.append((f"{who} step {step} at {cell[0]},{cell[1]}", list(options)))
                place = ((step - 1) * self.columns + cell[0]) * self.rows + cell[1]
                for sequence, outcomes in enumerate(options.values(), start=size):
                    presence.append((place, sequence, 1.0))
                    for target, chance in outcomes.items():
                        outgoing.setdefault(target, []).append((sequence, chance))
                size += len(options)
            incoming = outgoing
        places = self.steps * self.columns * self.rows
        return Flows(names, _matrix(arrivals, len(names), size), _matrix(presence, places, size))

    def _options(self, player: int, step: int, cell: Cell) -> Options:
        if step == self.steps or (player == 1 and cell[0] == self.columns - 1):
            return {"stop": {}}
        targets = {
            name: (cell[0] + east, cell[1] + south) for name, (east, south) in _MOVES.items()
        }
        return {
            name: {cell: 1.0} if target == cell else {target: 1 - FAILURE, cell: FAILURE}
            for name, target in targets.items()
            if 0 <= target[0] < self.columns and 0 <= target[1] < self.rows
        }

    def payoff(self, patroller: Flows, evader: Flows) -> sparse.csr_array:
        """[Q0, Q1] the patroller's."""
        by_column = np.where(np.arange(self.columns) == self.columns - 1, CROSSING, DELAY)
        progress = np.tile(by_column.repeat(self.rows), self.steps) @ evader.presence
        always = _matrix([(0, 0, 1.0)], patroller.presence.shape[1], 1)
        meetings = patroller.presence.T @ evader.presence
        return sparse.csr_array(MEETING * meetings + always @ sparse.csr_array(progress[None]))


def _matrix(entries: list[tuple[int, int, float]], rows: int, columns: int) -> sparse.csr_array:
    row, column, entry = zip(*entries, strict=True)
    return sparse.csr_array((entry, (row, column)), shape=(rows, columns))
