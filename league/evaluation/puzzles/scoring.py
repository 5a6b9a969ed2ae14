"""How a team does on puzzles, beside the baselines that make its figure mean something."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from league.evaluation.puzzles.puzzle import Puzzle, Skipped
from league.population.resolving_team import ResolvingTeam
from league.population.selector import Choices, Team
from league_envs.arrays import Array, Doubles, States

Chooser = Callable[[States], tuple[Choices, Array]]
RATING_BAND = 400
_PUZZLES_AT_ONCE = 256


@dataclass(frozen=True)
class Shares:
    """With a budget of N simulations and n members."""

    chance: float
    members: tuple[float, ...]  # N/n each
    selector: float
    any_member: float  # A ceiling, not a way to play.
    homogeneous: float  # The same rule over n noisy copies of member 0.
    single: float  # Member 0 with all N.

    @staticmethod
    def of(credits: Doubles) -> "Shares":
        """From [puzzles, solvers], in the order chance, selector, homogeneous, single, members."""
        chance, selector, homogeneous, single, *members = credits.mean(axis=0).tolist()
        any_member = float(credits[:, 4:].max(axis=1).mean())
        return Shares(chance, tuple(members), selector, any_member, homogeneous, single)


@dataclass(frozen=True)
class Band:
    low: int
    high: int
    puzzles: int
    solved: Shares


@dataclass(frozen=True)
class PuzzleScores:
    puzzles: int
    skipped: tuple[Skipped, ...]
    solved: Shares
    mean_simulations: float  # Spent by the selector, per decision.
    simulations: int
    rule: str
    points: Shares | None = None  # Where a file gives part of the credit for other moves.
    by_rating: tuple[Band, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"skipped": [skipped._asdict() for skipped in self.skipped]}


def attempt(puzzles: Sequence[Puzzle], choose: Chooser) -> tuple[Doubles, Array]:
    """Each puzzle's credit, and the simulations of each decision. A wrong move ends a line."""
    credits, spent, depth = np.ones(len(puzzles)), [], 0
    while rows := [
        row for row, p in enumerate(puzzles) if credits[row] >= 1 and depth < len(p.steps)
    ]:
        choices, simulations = choose(np.stack([puzzles[row].steps[depth].state for row in rows]))
        for row, *choice in zip(rows, *(field.tolist() for field in choices), strict=True):
            credits[row] = puzzles[row].credit(depth, *choice)
        spent.append(simulations)
        depth += 1
    return credits, np.concatenate(spent)


def score_puzzles(
    team: Team | ResolvingTeam,
    puzzles: Iterable[Puzzle],
    skipped: Sequence[Skipped],
    simulations: int,
    rule: str,
    seed: int,
) -> PuzzleScores:
    """Streams at least one puzzle. `skipped` may go on filling as they are read."""
    count = team.league.members
    choosers = [
        partial(team.choose, simulations=simulations, rule=rule),
        partial(team.choose, simulations=simulations, rule=rule, homogeneous_seed=seed),
        partial(team.choose, simulations=simulations, member=0),
        *(partial(team.choose, simulations=simulations // count, member=m) for m in range(count)),
    ]
    stream, tables, spent, ratings = iter(puzzles), [], [], []
    while chunk := list(islice(stream, _PUZZLES_AT_ONCE)):
        columns, costs = zip(*(attempt(chunk, choose) for choose in choosers), strict=True)
        tables.append(np.column_stack([[puzzle.chance(team.game) for puzzle in chunk], *columns]))
        spent.append(costs[0])
        ratings += [-1 if puzzle.rating is None else puzzle.rating for puzzle in chunk]
    credits = np.concatenate(tables)
    solved = np.column_stack([credits[:, 0], credits[:, 1:] >= 1])
    return PuzzleScores(
        puzzles=len(credits),
        skipped=tuple(skipped),
        solved=Shares.of(solved),
        mean_simulations=float(np.concatenate(spent).mean()),
        simulations=simulations,
        rule=rule,
        points=None if np.array_equal(credits, solved) else Shares.of(credits),
        by_rating=_bands(solved, np.array(ratings) // RATING_BAND),
    )


def _bands(solved: Doubles, bands: Array) -> tuple[Band, ...]:
    return tuple(
        Band(
            band * RATING_BAND,
            (band + 1) * RATING_BAND - 1,
            int((bands == band).sum()),
            Shares.of(solved[bands == band]),
        )
        for band in np.unique(bands[bands >= 0]).tolist()
    )
