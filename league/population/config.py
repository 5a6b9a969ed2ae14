"""What makes a league: its members, how they are paired, and how they are kept apart."""

from functools import reduce
from typing import Annotated, Any, Self, TypeVar

from pydantic import ConfigDict, Field, field_validator, model_validator

from league.nets.config import NetworkConfig
from league.population.diversity_features import with_diversity_features
from league.population.registries import (
    DIVERSITY_FEATURES,
    MATCHMAKERS,
    RECIPES,
    SEARCHERS,
    SELECTORS,
)
from league.population.roles import MAIN, Role
from league.search.config import PlayConfig, SearchConfig
from league.search.gtcfr.config import GTCFRConfig
from league_base.settings import Settings
from league_envs.core import registry
from league_envs.core.game import Game
from league_envs.own import library
from league_envs.own.plugins import Kind, plugin_keys

Section = TypeVar("Section", bound=Settings)
AnyGame = TypeVar("AnyGame", bound=Game)


class PopulationConfig(Settings):
    members: int = Field(5, ge=1, le=64, description="Agents in the one network.")
    roles: tuple[Role, ...] = Field(
        (), description="What each member is for. With none, each learns from its own moves alone."
    )
    matchmaker: Annotated[str, MATCHMAKERS] = Field(
        "psro-nash", description="How an opponent is drawn."
    )
    selector: Annotated[str | None, SELECTORS] = Field(
        None, description="The rule by which the team picks its move, unless another is asked for."
    )
    diversity_features: Annotated[str | None, DIVERSITY_FEATURES] = Field(
        None, description="What members are to differ in; by default the game's own features."
    )
    diversity_weight: float = Field(
        1.0, ge=0, le=100, description="The diversity reward against the outcome; 0 turns it off."
    )
    diversity_distance: float = Field(
        0.25, gt=0, description="Members repel below this occupancy distance, and attract above it."
    )
    memory: int = Field(
        1000, ge=1, description="Games over which occupancies and payoffs are averaged."
    )
    snapshot_share: float = Field(
        0.05, ge=0, le=1, description="Games played against frozen, earlier weights."
    )
    snapshot_steps: int = Field(1000, ge=1, description="Learner steps between snapshots.")
    snapshots: int = Field(3, ge=1, le=100, description="How many of the newest are kept.")
    calibration_positions: int = Field(
        0, ge=0, le=100_000, description="Searched after training, to learn whom to trust where."
    )

    @field_validator("roles")
    @classmethod
    def _begin_with_main(cls, roles: tuple[Role, ...]) -> tuple[Role, ...]:
        if roles and not roles[0].is_plain:
            raise ValueError("the first role must be main, by which the others are defined")
        return roles

    @property
    def positions_to_calibrate(self) -> int:
        """Only members with roles have shares in the team's prior and value."""
        return self.calibration_positions if len(self.member_roles) > 1 else 0

    @property
    def member_roles(self) -> tuple[Role, ...]:
        """One for each member, or none. Members past the end of `roles` are like main."""
        return (*self.roles, *[MAIN] * self.members)[: self.members] if self.roles else ()


class LeagueConfig(Settings):
    """The part of a training config that travels with the weights.

    Any other top-level key is a recipe's own section, which that recipe checks and reads.
    """

    model_config = ConfigDict(extra="allow")

    game: str = Field(description="A game, as in go:size=9.")
    recipe: Annotated[str | None, RECIPES] = Field(
        None, description="How the game is learned; by default as the game and search.method say."
    )
    searcher: Annotated[str | None, SEARCHERS] = Field(
        None, description="A plug-in that searches in play, in place of the recipe's own search."
    )
    population: PopulationConfig = PopulationConfig()
    network: NetworkConfig = NetworkConfig()
    search: SearchConfig = SearchConfig()
    play: PlayConfig = PlayConfig()
    gtcfr: GTCFRConfig = GTCFRConfig()

    @model_validator(mode="after")
    def _check_searcher(self) -> Self:
        if self.searcher and self.search.method == "gtcfr":
            raise ValueError("a GT-CFR league takes no other searcher; leave that key out")
        return self

    def section(self, key: str, settings: type[Section]) -> Section:
        return settings.parse((self.model_extra or {}).get(key, {}))

    def league_values(self) -> dict[str, Any]:
        """What a league file stores."""
        keys = {*LeagueConfig.model_fields, *(self.model_extra or ())}
        return self.model_dump(mode="json", include=keys)

    def with_diversity(self, rules: AnyGame) -> AnyGame:
        """The game, or a form of it that search uses, with this league's diversity features."""
        spec = self.population.diversity_features
        return with_diversity_features(rules, self.game, spec) if spec else rules

    def plugins(self) -> list[tuple[Kind, str]]:
        """Each part that is not one of ours."""
        named = plugin_keys(type(self)).items()
        specs: list[tuple[Kind, Any]] = [
            (kind, reduce(getattr, key.split("."), self)) for key, kind in named
        ]
        return [(k, spec) for k, spec in specs if isinstance(spec, str) and not k.is_builtin(spec)]

    def source_files(self) -> dict[str, bytes]:
        """The user's files that hold the game and the plug-ins, by their relative paths."""
        sources = [library.source_files(spec) for _, spec in self.plugins()]
        return reduce(dict.__or__, sources, registry.source_files(self.game))

    def __getstate__(self) -> dict[Any, Any]:
        """Only Ray pickles a config. The user's code goes along, so no worker needs its files."""
        shipments = [kind.shipment(spec) for kind, spec in self.plugins()]
        return super().__getstate__() | {"shipments": [registry.shipment(self.game), *shipments]}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        for shipment in state.pop("shipments"):
            library.unpack(shipment)
        super().__setstate__(state)
