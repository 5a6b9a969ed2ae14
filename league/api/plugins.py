"""A rule or a search that a caller names for one call, and work that takes a league to Ray."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from league.population.league import League
from league.population.registries import OWN_SEARCHER, SEARCHERS, SELECTORS
from league.recipes.registry import agent_for
from league_envs.own import library

Result = TypeVar("Result")


def named_rule(rule: Any) -> str | None:
    """Naming a file or a class trusts it. An agent follows no path, so a request cannot."""
    is_name = rule is None or (isinstance(rule, str) and not library.parse_file_spec(rule))
    return rule if is_name else SELECTORS.record(rule)


def named_search(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """The same for the `searcher` among a search's settings."""
    named = {key.strip().lower(): value for key, value in (settings or {}).items()}
    if named.get("searcher", OWN_SEARCHER) != OWN_SEARCHER:
        named["searcher"] = SEARCHERS.record(named["searcher"])
    return named


@dataclass
class WithAgent(Generic[Result]):
    """`work(agent, piece)`, with the agent built wherever the piece is worked on."""

    work: Callable[..., Result]
    league: League
    rule: library.Shipment = None  # The code of a user's selector rule.
    search: Mapping[str, Any] | None = None
    searcher: library.Shipment = field(init=False, default=None)

    def __post_init__(self) -> None:
        if (name := (self.search or {}).get("searcher", OWN_SEARCHER)) != OWN_SEARCHER:
            self.searcher = SEARCHERS.shipment(name)

    def __call__(self, piece: Any) -> Result:
        library.unpack(self.rule)
        library.unpack(self.searcher)
        return self.work(agent_for(self.league).with_search(self.search), piece)
