"""How a team does on puzzles, beside the baselines that make its figure mean something."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from league.evaluation.intervals import Estimate, estimate_lead
from league.evaluation.puzzles.marking import Sheet, Solver
from league.evaluation.puzzles.puzzle import Skipped
from league.search.interface import JOINT, VALUE
from league_base.arrays import Array, Doubles

RATING_BAND = 400
BASELINES = ("homogeneous", "single", "single_adaptive")
FIRST_MEMBER = 2 + len(
    BASELINES
)  # A table's columns: chance, selector, baselines, members, copies.


class Lineup(NamedTuple):
    """The selector, and what it is compared with."""

    selector: Solver
    homogeneous: Solver
    single: Solver
    single_adaptive: Solver
    members: tuple[Solver, ...]
    copies: tuple[Solver, ...]  # Of member 0, each alone with its own noise and a member's budget.

    @staticmethod
    def of(members: int, simulations: int, rule: str, seed: int) -> "Lineup":
        share, selector = simulations // members, Solver(simulations, rule)
        alone = selector if members == 1 else Solver(simulations, rule, size=1)
        # In one tree, copies of member 0 are member 0.
        copies = alone if rule == JOINT else Solver(simulations, rule, homogeneous_seed=seed)
        return Lineup(
            selector,
            copies,
            Solver(simulations, member=0),
            alone,
            tuple(Solver(share, member=member) for member in range(members)),
            tuple(
                Solver(share, VALUE, homogeneous_seed=seed * members + copy, size=1)
                for copy in range(members)
            ),
        )

    @property
    def solvers(self) -> list[Solver]:
        baselines = self.homogeneous, self.single, self.single_adaptive
        return [self.selector, *baselines, *self.members, *self.copies]

    def credits(self, sheet: Sheet) -> Doubles:
        return np.column_stack([sheet.chance, *(sheet.marks[s].credits for s in self.solvers)])

    def solved(self, sheet: Sheet) -> Doubles:
        return np.column_stack([sheet.chance, *map(sheet.solved, self.solvers)])


@dataclass(frozen=True)
class Shares:
    """With a budget of N simulations and n members."""

    chance: float
    members: tuple[float, ...]  # N/n each
    selector: float
    any_member: float  # A ceiling, not a way to play.
    homogeneous: float  # The same rule over n noisy copies of member 0.
    single: float  # Member 0 with all N.
    single_adaptive: float  # Member 0 alone, as free to stop early or go on as the selector.
    any_copy: float | None = None  # The ceiling of n noisy copies, with N/n each.

    @staticmethod
    def of(table: Doubles, has_copies: bool = True) -> "Shares":
        chance, selector, homogeneous, single, adaptive = table.mean(axis=0).tolist()[:FIRST_MEMBER]
        members, *copies = np.hsplit(table[:, FIRST_MEMBER:], 1 + has_copies)
        any_member, *any_copy = (float(own.max(axis=1).mean()) for own in (members, *copies))
        each = tuple(members.mean(axis=0).tolist())
        return Shares(chance, each, selector, any_member, homogeneous, single, adaptive, *any_copy)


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
    lead_over: dict[str, Estimate] = field(default_factory=dict)  # The selector's, by baseline.
    baseline_simulations: dict[str, float] = field(default_factory=dict)
    per_member: bool = False  # Whether `simulations` is each member's, and not the whole team's.
    # Of CPU time per decision, for the selector and each baseline.
    seconds: dict[str, float] = field(default_factory=dict, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "skipped": [skipped._asdict() for skipped in self.skipped],
            "lead_over": {name: lead._asdict() for name, lead in self.lead_over.items()},
        }


def summarise(sheet: Sheet, lineup: Lineup, skipped: Sequence[Skipped]) -> PuzzleScores:
    credits, solved = lineup.credits(sheet), lineup.solved(sheet)
    baselines: dict[str, Solver] = {name: getattr(lineup, name) for name in BASELINES}
    selected = sheet.solved(lineup.selector)
    return PuzzleScores(
        puzzles=len(credits),
        skipped=tuple(skipped),
        solved=Shares.of(solved),
        mean_simulations=float(sheet.marks[lineup.selector].spent.mean()),
        simulations=lineup.selector.simulations,
        rule=str(lineup.selector.rule),
        points=None if np.array_equal(credits, solved) else Shares.of(credits),
        by_rating=_bands(solved, sheet.ratings // RATING_BAND),
        lead_over={n: estimate_lead(selected, sheet.solved(s)) for n, s in baselines.items()},
        baseline_simulations={n: float(sheet.marks[s].spent.mean()) for n, s in baselines.items()},
        seconds={
            name: float(sheet.marks[solver].seconds.sum() / len(sheet.marks[solver].spent))
            for name, solver in {"selector": lineup.selector, **baselines}.items()
        },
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
