"""Setting puzzles to several ways of using one league, and marking the answers."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from league.agents.advice import Choices
from league.agents.agent import Agent
from league.evaluation.puzzles.puzzle import Puzzle
from league_base.arrays import Array, Doubles, States

_WARM_UP_SIMULATIONS = 32

Chooser = Callable[[States], tuple[Choices, Array]]


class Solver(NamedTuple):
    """The arguments of an agent's `choose`."""

    simulations: int
    rule: str | None = None
    member: int | None = None
    homogeneous_seed: int | None = None
    size: int | None = None


class Marks(NamedTuple):
    credits: Doubles  # [P] from 0 to 1
    moves: Array  # [P] the first that it played
    spent: Array  # simulations, for each decision
    seconds: Doubles  # of CPU time, for each batch of puzzles
    lines: Array  # [P] a list of all that it played, if the puzzles are kept; else empty


class Sheet(NamedTuple):
    puzzles: Sequence[Puzzle]  # May be left out, as their states are large.
    chance: Doubles
    ratings: Array  # -1 for none
    marks: dict[Solver, Marks]

    def solved(self, solver: Solver) -> Array:
        return self.marks[solver].credits >= 1

    @staticmethod
    def join(parts: "Sequence[Sheet]") -> "Sheet":
        return Sheet(
            [puzzle for part in parts for puzzle in part.puzzles],
            np.concatenate([part.chance for part in parts]),
            np.concatenate([part.ratings for part in parts]),
            {
                solver: Marks(
                    *map(np.concatenate, zip(*(part.marks[solver] for part in parts), strict=True))
                )
                for solver in parts[0].marks
            },
        )


def mark(
    agent: Agent, puzzles: Sequence[Puzzle], solvers: Collection[Solver], keep_puzzles: bool = False
) -> Sheet:
    for solver in dict.fromkeys(solvers):  # Else the first would be charged for loading kernels.
        brief = solver._replace(simulations=min(solver.simulations, _WARM_UP_SIMULATIONS))
        agent.choose(puzzles[0].steps[0].state[None], *brief)
    return Sheet(
        puzzles if keep_puzzles else (),
        np.array([puzzle.chance(agent.game) for puzzle in puzzles]),
        np.array([-1 if puzzle.rating is None else puzzle.rating for puzzle in puzzles]),
        {
            solver: attempt(puzzles, partial(agent.choose, **solver._asdict()), keep_puzzles)
            for solver in dict.fromkeys(solvers)
        },
    )


def attempt(puzzles: Sequence[Puzzle], choose: Chooser, keep_lines: bool = False) -> Marks:
    """`choose` is given positions alone, never an answer. A wrong move ends a line."""
    credits, depth = np.ones(len(puzzles)), 0
    moves: list[Array] = []
    spent: list[Array] = []
    lines = np.fromiter(([] for _ in puzzles), object, len(puzzles) * keep_lines)
    began = time.process_time()
    while rows := [
        row for row, p in enumerate(puzzles) if credits[row] >= 1 and depth < len(p.steps)
    ]:
        choices, simulations = choose(np.stack([puzzles[row].steps[depth].state for row in rows]))
        for row, *choice in zip(rows, *(field.tolist() for field in choices), strict=True):
            credits[row] = puzzles[row].credit(depth, *choice)
            if keep_lines:
                lines[row].append(choice[0])
        moves.append(choices.actions)
        spent.append(simulations)
        depth += 1
    seconds = np.array([time.process_time() - began])
    return Marks(credits, moves[0], np.concatenate(spent), seconds, lines)
