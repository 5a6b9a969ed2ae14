"""How a league searches: in self-play, and when it is asked for a move."""

import copy
from typing import Any, Literal

from pydantic import Field

from league_base.settings import Settings


class TreeConfig(Settings):
    """How one tree grows. With these defaults it is AlphaZero's PUCT."""

    exploration: float = Field(1.5, gt=0, le=1000, description="PUCT's constant.")
    exploration_growth: float = Field(
        0.0, ge=0, le=10, description="The constant is multiplied by 1 + this · ln(1 + visits/200)."
    )
    unvisited_penalty: float = Field(
        0.2, ge=0, description="An unvisited move is taken to be this much worse than its parent."
    )
    prior_temperature: float = Field(1.0, gt=0, description="Above 1, priors are flatter.")
    root_temperature: float = Field(1.0, gt=0, description="Multiplies that at the root.")
    backup_sharpness: float = Field(
        0.0,
        ge=0,
        le=1000,
        description="In a node's value, a move that is 1/this worse than a good one counts half. "
        "0 gives the plain mean.",
    )
    forced_share: float = Field(
        0.0, ge=0, le=0.9, description="The visits that a node shares equally among all its moves."
    )
    visits_per_leaf: float = Field(
        32.0, ge=1, description="A tree puts one more leaf in a batch for each so many visits."
    )


def _retuned(name: str, default: float) -> Any:
    """A key of TreeConfig, with another default."""
    field = copy.copy(TreeConfig.model_fields[name])
    field.default = default
    return field


class PlayConfig(TreeConfig):
    """The search of advice, puzzles, matches and the engines."""

    exploration: float = _retuned("exploration", 1.25)
    exploration_growth: float = _retuned("exploration_growth", 0.15)
    unvisited_penalty: float = _retuned("unvisited_penalty", 0.15)
    prior_temperature: float = _retuned("prior_temperature", 1.1)
    root_temperature: float = _retuned("root_temperature", 1.15)
    backup_sharpness: float = _retuned("backup_sharpness", 3.5)
    forced_share: float = _retuned("forced_share", 0.06)
    visits_per_leaf: float = _retuned("visits_per_leaf", 48.0)
    keep_tree: bool = Field(True, description="Matches and the engines reuse the last move's tree.")
    team_at_leaves: bool = Field(
        True,
        description="The joint rule hears members with roles at every node, not only the root.",
    )
    team_exploration: float = Field(
        1.0, gt=0, le=10, description="Multiplies `exploration` in the joint tree."
    )
    team_temperature: float = Field(
        0.8, gt=0, le=10, description="Multiplies `prior_temperature` there."
    )
    uncertainty_power: float = Field(
        1.0, ge=0, le=4, description="There, a value counts for less the more the members disagree."
    )
    style: float = Field(
        0.0, ge=0, le=100, description="With 1, a member alone follows its intrinsic reward too."
    )

    def for_team(self) -> "PlayConfig":
        """A mixture of priors is flatter than its parts, so it wants other constants."""
        exploration = self.exploration * self.team_exploration
        temperature = self.prior_temperature * self.team_temperature
        return self.model_copy(
            update={"exploration": exploration, "prior_temperature": temperature}
        )


class SearchConfig(TreeConfig):
    method: Literal["gumbel", "puct", "gtcfr"] = Field(
        "gumbel", description="Self-play's search. Hidden information needs gtcfr."
    )
    simulations: int = Field(64, ge=1, le=100_000, description="Per move, in self-play.")
    discount: float = Field(
        1.0, gt=0.5, le=1, description="Per ply, in play too. Below 1, quicker wins are worth more."
    )
    considered: int = Field(16, ge=2, description="Gumbel: moves sampled at the root.")
    value_scale: float = Field(0.1, gt=0, description="Gumbel: weight of values against priors.")
    noise_share: float = Field(0.25, ge=0, le=1, description="PUCT: Dirichlet noise at the root.")
