"""AlphaZero's losses, as a pure function of tensors.

A GPU records the whole training step as one CUDA graph. So no shape here may depend on a tensor's
values, and nothing may read a value back, as `.item()`, `if tensor:` and `tensor[mask]` do.
"""

from torch import Tensor, nn

from league.nets.backend import Tensors
from league.training.config import TrainConfig
from league_envs.core.game import PAD

_ILLEGAL_LOGIT = -1e4


def alphazero_losses(network: nn.Module, batch: Tensors, config: TrainConfig) -> dict[str, Tensor]:
    """Weighted terms by name. `batch` has every column of replay, in its stored type."""
    prediction = network(batch)
    log_policy = prediction.logits.masked_fill(batch["legal"] == PAD, _ILLEGAL_LOGIT).log_softmax(
        -1
    )
    value_errors = (prediction.values - batch["value"]).square()
    return {
        "policy": -(batch["policy"].float() * log_policy).sum() / len(log_policy),
        "value": config.learner.value_weight * value_errors.mean(),
        "intrinsic": (prediction.intrinsic_values - batch["bonus"]).square().mean(),
    }
