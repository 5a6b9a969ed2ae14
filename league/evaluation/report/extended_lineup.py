"""What a report measures beyond the lineup: other rules, smaller teams and smaller budgets."""

from typing import NamedTuple

from league.agents.agent import Agent
from league.evaluation.puzzles.marking import Solver
from league.evaluation.puzzles.scoring import Lineup

_MAX_SIZES = 5


class ExtendedLineup(NamedTuple):
    lineup: Lineup
    by_rule: dict[str, Solver]
    by_size: dict[int, tuple[Solver, Solver]]  # The team and its copies, with a share each.
    by_budget: dict[int, Lineup]

    @staticmethod
    def of(agent: Agent, lineup: Lineup) -> "ExtendedLineup":
        selector, count = lineup.selector, agent.league.members
        names = dict.fromkeys([*agent.selector_rules, str(selector.rule)])
        sizes = sorted({1 + (count - 1) * step // (_MAX_SIZES - 1) for step in range(_MAX_SIZES)})
        budgets = sorted({max(1, selector.simulations // divisor) for divisor in (8, 4, 2, 1)})
        seed = lineup.homogeneous.homogeneous_seed or 0
        return ExtendedLineup(
            lineup,
            {name: selector._replace(rule=name) for name in names},
            {size: _of_size(lineup, size) for size in sizes},
            {budget: Lineup.of(count, budget, str(selector.rule), seed) for budget in budgets},
        )

    @property
    def solvers(self) -> list[Solver]:
        smaller = [solver for lineup in self.by_budget.values() for solver in lineup.solvers]
        smaller += [solver for pair in self.by_size.values() for solver in pair]
        return [*self.lineup.solvers, *self.by_rule.values(), *smaller]


def _of_size(lineup: Lineup, size: int) -> tuple[Solver, Solver]:
    team, copies, count = lineup.selector, lineup.homogeneous, len(lineup.members)
    if size == count:
        return team, copies
    budget = max(1, team.simulations * size // count)
    return team._replace(simulations=budget, size=size), copies._replace(
        simulations=budget, size=size if copies.member is None else None
    )
