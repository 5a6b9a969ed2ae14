"""What a report measures beyond the lineup: other rules, smaller teams and smaller budgets."""

from typing import NamedTuple

from league.agents.agent import Agent
from league.evaluation.puzzles.marking import Solver
from league.evaluation.puzzles.scoring import Lineup

_MAX_SIZES = 5


class Study(NamedTuple):
    lineup: Lineup
    by_rule: dict[str, Solver]
    by_size: dict[int, Solver]
    by_budget: dict[int, Lineup]

    @staticmethod
    def of(agent: Agent, lineup: Lineup) -> "Study":
        selector, count = lineup.selector, agent.league.members
        names = dict.fromkeys([*agent.selector_rules, str(selector.rule)])
        sizes = sorted({1 + (count - 1) * step // (_MAX_SIZES - 1) for step in range(_MAX_SIZES)})
        budgets = sorted({max(1, selector.simulations // divisor) for divisor in (8, 4, 2, 1)})
        seed = lineup.homogeneous.homogeneous_seed or 0
        return Study(
            lineup,
            {name: selector._replace(rule=name) for name in names},
            {size: selector._replace(size=size if size < count else None) for size in sizes},
            {budget: Lineup.of(count, budget, str(selector.rule), seed) for budget in budgets},
        )

    @property
    def solvers(self) -> list[Solver]:
        smaller = [solver for lineup in self.by_budget.values() for solver in lineup.solvers]
        return [*self.lineup.solvers, *self.by_rule.values(), *self.by_size.values(), *smaller]
