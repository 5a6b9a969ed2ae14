"""The settings of growing-tree CFR. The paper's s is the number of simulations asked for."""

from pydantic import Field

from league_envs.settings import Settings


class GTCFRConfig(Settings):
    expansions_per_update: float = Field(1.0, ge=1e-4, le=1e3)  # the paper's c
    top_k: int | None = Field(None, ge=1)  # Default: 1 with perfect information, else every move.
    exploration: float = Field(0.25, ge=0)  # PUCT's constant, in units of the largest payoff
    optimism: float = Field(0.5, ge=0, le=1)  # The last regret counts this much again.
    gadget_share: float = Field(0.5, ge=0, le=1)  # The paper's α. With 0, re-solving is unsafe.
