"""A trained league: its config, its weights, and what self-play showed about its members."""

from dataclasses import dataclass, field
from typing import Any

from league.nets.weights import Weights
from league.population.config import LeagueConfig
from league.population.mixture_weights import MixtureWeights
from league.population.specialists import Specialists
from league_base.arrays import Array
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.registry import make_game


@dataclass(frozen=True)
class League:
    config: LeagueConfig
    weights: Weights
    standings: dict[str, Array] = field(default_factory=dict)  # as in `PayoffTable.arrays`
    games: int = 0
    learner_steps: int = 0
    specialists: Specialists = field(default_factory=Specialists)
    mixture_weights: MixtureWeights | None = None  # The joint rule's, once calibrated.
    # Of a warm start: that `league`, a digest of its `weights`, and all its `learner_steps`.
    parent: dict[str, Any] | None = None
    parts: tuple[LeagueConfig, ...] = ()  # Of a joined league. Part n has the weights "n/NAME".

    @property
    def game(self) -> Game:
        return make_game(self.config.game)

    @property
    def members(self) -> int:
        return self.config.population.members

    def role_of(self, member: int) -> str | None:
        roles = self.config.population.member_roles
        return roles[member].name if roles else None

    def name_of(self, member: int) -> str:
        role = self.role_of(member)
        return f"member {member} ({role})" if role else f"member {member}"

    def check_member(self, member: int) -> None:
        if not 0 <= member < self.members:
            raise InputError(f"there is no member {member}; choose from 0 to {self.members - 1}")
