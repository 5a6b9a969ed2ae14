"""The alpha-beta recipe's own settings."""

from typing import Any

from pydantic import Field

from league.search.alphabeta.config import SearchSettings

DEFAULTS: dict[str, Any] = {
    "population": {
        "members": 4,
        "roles": ["main", "surprise", "optimist", "pessimist"],
        "diversity_weight": 0.1,
        "snapshot_share": 0,
    },
    "network": {"width": 128},
    "search": {"simulations": 10, "discount": 0.998},
    "self_play": {"games": 64, "plies": 32, "td_lambda": 0.85, "deepening_samples": 300_000},
    "learner": {
        "batch_size": 1024,
        "reuse": 10,
        "learning_rate": 0.004,
        "decay_steps": 600,
        "weight_decay": 2,
        "decay_fades": True,
        "role_weight": 0.1,
        "average_steps": 10_000,
    },
    "replay": {"capacity": 4_000_000, "window": 0.5},
}


class AlphaBetaConfig(SearchSettings):
    keep_tree: bool = Field(
        True, description="Matches and the engines reuse the last move's table."
    )
    exploration: float = Field(1.0, ge=0, le=1000, description="The caution of the rule lcb.")
    outcome_share: float = Field(
        0.05, ge=0, le=1, description="Of a value target. The rest follows self_play.td_lambda."
    )
    ending_share: float = Field(
        0.12, ge=0, le=1, description="Games that start from a random ending, if the game has any."
    )
