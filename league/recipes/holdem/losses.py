"""What hold'em's network is trained to get right."""

import torch
from torch import Tensor, nn

from league.nets.runtime.backend import Tensors
from league.recipes.student_of_games.losses import policy_loss

_HUBER_WIDTH = 1.0  # in stakes. It is wide, since a sampled deal is right only in the mean.


def holdem_losses(network: nn.Module, columns: Tensors, value_weight: float) -> dict[str, Tensor]:
    """The error over a group's hands is that of their mean, plus that of the line's slope."""
    batch = {name: column.float() for name, column in columns.items()}
    inputs = (batch[name] for name in ("features", "member", "shares", "centres"))
    level, slope, logits = network(*inputs)
    errors = torch.nn.functional.huber_loss(
        level + slope * batch["lead"], batch["evs"], reduction="none", delta=_HUBER_WIDTH
    )
    variance = batch["lead_variance"] + 1e-4
    errors = errors + variance * (slope - batch["covariance"] / variance).square() / 2
    value = (errors * batch["weight"]).sum() / (batch["weight"].sum() + 1e-9)
    return {
        "value": value_weight * value,
        "policy": policy_loss(logits, batch["policy"]),
    }
