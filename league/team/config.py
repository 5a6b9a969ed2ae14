"""What makes a league: its members, how they are paired, and how they are kept apart."""

from typing import Any, Literal

from pydantic import Field, field_validator

from league.nets.config import NetworkConfig
from league.search.config import SearchConfig
from league.search.gtcfr.config import GTCFRConfig
from league.team.roles import MAIN, Role
from league_envs._util.settings import Settings
from league_envs.core.registry import shipment
from league_envs.games.holdem.config import HoldemConfig
from league_envs.own.library import unpack

Matchmaker = Literal["psro-nash", "fictitious", "uniform", "self-play"]


class PopulationConfig(Settings):
    members: int = Field(5, ge=1, le=64, description="Agents in the one network.")
    roles: tuple[Role, ...] = Field(
        (), description="What each member is for. With none, each learns from its own moves alone."
    )
    matchmaker: Matchmaker = Field("psro-nash", description="How an opponent is drawn.")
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
    proposing_share: float = Field(
        0.03, ge=0, le=0.5, description="The run-off's budget for all the members but the judge."
    )
    proposal_weight: float = Field(
        0.0, ge=0, le=1, description="Their searches' share in the judge's priors."
    )
    calibration_positions: int = Field(
        0, ge=0, le=100_000, description="Played after training to pace the run-off; 0 skips it."
    )

    @field_validator("roles")
    @classmethod
    def _begin_with_main(cls, roles: tuple[Role, ...]) -> tuple[Role, ...]:
        if roles and not roles[0].is_plain:
            raise ValueError("the first role must be main, by which the others are defined")
        return roles

    @property
    def member_roles(self) -> tuple[Role, ...]:
        """One for each member, or none. Members past the end of `roles` are like main."""
        return (*self.roles, *[MAIN] * self.members)[: self.members] if self.roles else ()


class LeagueConfig(Settings):
    """The part of a training config that travels with the weights."""

    game: str = Field(description="A game, as in go:size=9.")
    population: PopulationConfig = PopulationConfig()
    network: NetworkConfig = NetworkConfig()
    search: SearchConfig = SearchConfig()
    gtcfr: GTCFRConfig = GTCFRConfig()
    holdem: HoldemConfig = HoldemConfig()

    @property
    def is_resolving(self) -> bool:
        """Whether the league searches by GT-CFR."""
        return self.search.method == "gtcfr"

    def __getstate__(self) -> dict[Any, Any]:
        """Only Ray pickles a config. A user's game goes along, so no worker needs its files."""
        return super().__getstate__() | {"shipment": shipment(self.game)}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        unpack(state.pop("shipment"))
        super().__setstate__(state)
