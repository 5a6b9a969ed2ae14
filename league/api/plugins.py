"""A selector rule that a caller names for one call, and work that takes a league to Ray."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from league.population.league import League
from league.population.registries import SELECTORS
from league.recipes.registry import agent_for
from league_envs.own import library

Result = TypeVar("Result")


def named_rule(rule: Any) -> str | None:
    """Naming a file or a class trusts it. An agent follows no path, so a request cannot."""
    is_name = rule is None or (isinstance(rule, str) and not library.parse_file_spec(rule))
    return rule if is_name else SELECTORS.record(rule)


@dataclass(frozen=True)
class WithAgent(Generic[Result]):
    """`work(agent, piece)`, with the agent built wherever the piece is worked on."""

    work: Callable[..., Result]
    league: League
    rule: library.Shipment = None  # The code of a user's selector rule.
    search: Mapping[str, Any] | None = None

    def __call__(self, piece: Any) -> Result:
        library.unpack(self.rule)
        return self.work(agent_for(self.league).with_search(self.search), piece)
