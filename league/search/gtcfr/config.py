"""The settings of growing-tree CFR."""

from pydantic import Field

from league_base.settings import Settings


class GTCFRConfig(Settings):
    simulations: int = Field(
        300, ge=1, le=100_000, description="The paper's s in advice and matches, if none is asked."
    )
    expansions_per_update: float = Field(1.0, ge=1e-4, le=1e3, description="The paper's c.")
    top_k: int | None = Field(
        None, ge=1, description="Moves added to a new node: 1 with perfect information, else all."
    )
    exploration: float = Field(2.0, ge=0, description="PUCT's constant, times what is at stake.")
    optimism: float = Field(1.0, ge=0, le=1, description="The last regret counts this much again.")
    prior_weight: float = Field(
        1.0,
        ge=0,
        le=1e3,
        description="A new node's regrets are at most its prior times this and the stake.",
    )
    gadget_share: float = Field(
        0.5, ge=0, le=1, description="The paper's α. With 0, re-solving is unsafe."
    )
    belief_tolerance: float = Field(
        0.0, ge=0, le=1, description="A leaf keeps its value until so much of a range has moved."
    )
    doubt: float = Field(
        0.1,
        ge=0,
        le=1,
        description="On a large map, the belief that Mr X moves at random.",
    )
    tilt: float = Field(
        0.005, ge=0, le=1, description="A move's diversity reward, times the largest payoff."
    )
