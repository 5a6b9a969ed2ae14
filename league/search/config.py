"""How a league searches."""

from typing import Any, Literal

from pydantic import Field, model_validator

from league_envs._util.settings import Settings


class SearchConfig(Settings):
    method: Literal["gumbel", "puct", "gtcfr"] = Field(
        "gumbel", description="Self-play's search. Hidden information needs gtcfr."
    )
    simulations: int = Field(64, ge=1, le=100_000, description="Per move, in self-play.")
    exploration: float = Field(1.5, gt=0, description="PUCT's constant.")
    unvisited_penalty: float = Field(
        0.2, ge=0, description="An unvisited move is taken to be this much worse than its parent."
    )
    prior_temperature: float = Field(1.0, gt=0, description="Above 1, priors are flatter.")
    discount: float = Field(
        1.0, gt=0.5, le=1, description="Per ply. Below 1, quicker wins are worth more."
    )
    considered: int = Field(16, ge=2, description="Gumbel: moves sampled at the root.")
    value_scale: float = Field(0.1, gt=0, description="Gumbel: weight of values against priors.")
    noise_share: float = Field(0.25, ge=0, le=1, description="PUCT: Dirichlet noise at the root.")

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_method(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value
