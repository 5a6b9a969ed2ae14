"""The shape of a league's network."""

from typing import Annotated

from pydantic import Field

from league_base.settings import Settings
from league_envs.own.plugins import Kind

NETWORKS = Kind(
    "network",
    "networks",
    "league.nets.network:Network",
    {
        "sparse": "league.nets.policy_value:Sparse",
        "mlp": "league.nets.policy_value:Mlp",
        "resnet": "league.nets.policy_value:ResNet",
        "tower": "league.nets.policy_value:Tower",
    },
)


class NetworkConfig(Settings):
    body: Annotated[str, NETWORKS] = Field(
        "sparse", description="sparse suits CPUs, and tower suits GPUs. Also mlp, or resnet."
    )
    width: int = Field(128, ge=8, le=8192, description="Embedding size, units or channels.")
    depth: int = Field(3, ge=1, le=80, description="MLP layers or residual blocks.")
    head_width: int = Field(64, ge=8, le=2048, description="Units in each member's own head.")
    features: int = Field(1, ge=1, description="Chess and Go have a richer version 2, for sparse.")
    draws: bool = Field(False, description="Each head also gives the chance of a draw.")

    @property
    def head_outputs(self) -> int:
        """Besides its policy, a head gives a value and two intrinsic values and perhaps a draw."""
        return 3 + self.draws
