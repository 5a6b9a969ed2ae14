"""One puzzle, whatever file it came from."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import Game

DEFAULT_MARGIN = 0.2
DEFAULT_SOLVER_NODES = 1_000_000


class Step(NamedTuple):
    state: State
    points: Mapping[int, float]  # By action, from 0 to 1. Only a move worth 1 is right.


@dataclass(frozen=True)
class Puzzle:
    """Solved if the move is right at every step; or, on one step, by `value` or by `mate_in`."""

    id: str
    steps: tuple[Step, ...]
    value: float | None = None  # The search's value for the mover must be within `margin` of it.
    margin: float = DEFAULT_MARGIN
    mate_in: int | None = None  # Search must prove a win in so many own moves; if negative, a loss.
    rating: int | None = None
    themes: tuple[str, ...] = ()
    marked_by: str = field(default="", compare=False)  # How the file shows the answer.

    def credit(self, step: int, action: int, value: float, proof: int) -> float:
        """From 0 to 1, for a search that chose `action` and proved `value` in `proof` plies."""
        if self.value is not None:
            return float(abs(value - self.value) <= self.margin)
        if self.mate_in is not None:
            return float(value * self.mate_in > 0 and 0 < proof <= 2 * abs(self.mate_in))
        return self.steps[step].points.get(action, 0.0)

    def chance(self, game: Game) -> float:
        """How often random moves, or a uniformly random value, would solve it."""
        if self.value is not None:
            top = game.max_payoff
            span = min(top, self.value + self.margin) - max(-top, self.value - self.margin)
            return span / (2 * top)
        return math.prod(
            sum(p >= 1 for p in step.points.values()) / (game.legal(step.state[None]) >= 0).sum()
            for step in self.steps
        )


class Skipped(NamedTuple):
    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class ReadOptions:
    themes: Collection[str] = ()  # Keep puzzles with any of these.
    min_rating: int | None = None
    max_rating: int | None = None
    margin: float = DEFAULT_MARGIN  # For value puzzles that state none.
    solver_nodes: int = DEFAULT_SOLVER_NODES  # For positions that come with no answer.

    def wants(self, rating: int | None, themes: Collection[str]) -> bool:
        if self.themes and not {t.lower() for t in self.themes} & {t.lower() for t in themes}:
            return False
        if self.min_rating is None and self.max_rating is None:
            return True
        high = math.inf if self.max_rating is None else self.max_rating
        return rating is not None and (self.min_rating or 0) <= rating <= high


# A line number, and a function that parses the entry there or raises an InputError that says why
# not, so that one bad entry spoils no other. It may return None for an entry that is not wanted.
Entry = tuple[int, Callable[[], Puzzle | None]]


def step_from_results(state: State, results: Mapping[int, float]) -> Step:
    """A move is right if it keeps the best result."""
    best = max(results.values())
    return Step(state, {action: 1.0 for action, result in results.items() if result == best})


def solve_exactly(game: Game, state: State, nodes: int) -> dict[int, float]:
    if game.solvable_plies is None:
        raise InputError(f"it states no answer, and {game.name} has no exact solver")
    results = game.solve_moves(state, nodes)
    if results is None:
        raise InputError(
            f"it states no best move, and the solver did not finish in {nodes:,} nodes"
        )
    return results
