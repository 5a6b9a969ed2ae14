"""How a league searches: in self-play, and when it is asked for a move."""

from typing import Any, Literal

from pydantic import Field, model_validator

from league_envs._util.settings import Settings


class TreeConfig(Settings):
    """How one tree grows. With these defaults it is AlphaZero's PUCT."""

    exploration: float = Field(1.5, gt=0, description="PUCT's constant.")
    exploration_growth: float = Field(0, description="")
    variance_weight: float = Field(0, description="")
    decided: float = Field(0, description="")
    unvisited_penalty: float = Field(
        0.2, ge=-1, description="An unvisited move is taken to be this much worse than its parent."
    )
    prior_temperature: float = Field(1.0, gt=0, description="Above 1, priors are flatter.")
    root_temperature: float = Field(1, description="")
    discount: float = Field(
        1.0, gt=0.5, le=1, description="Per ply. Below 1, quicker wins are worth more."
    )
    backup_sharpness: float = Field(0, description="")
    backup_caution: float = Field(0.3, description="")
    forced_share: float = Field(0, description="")
    visits_per_leaf: float = Field(32, description="")
    optimism: float = Field(0, description="")
    weighted_visits: float = Field(1, description="")
    transpositions: float = Field(0, description="")


class SearchConfig(TreeConfig):
    method: Literal["gumbel", "puct", "gtcfr"] = Field(
        "gumbel", description="Self-play's search. Hidden information needs gtcfr."
    )
    simulations: int = Field(64, ge=1, le=100_000, description="Per move, in self-play.")
    considered: int = Field(16, ge=2, description="Gumbel: moves sampled at the root.")
    value_scale: float = Field(0.1, gt=0, description="Gumbel: weight of values against priors.")
    noise_share: float = Field(0.25, ge=0, le=1, description="PUCT: Dirichlet noise at the root.")

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_method(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value
