"""What the counterfactual network is trained to get right."""

import torch
from torch import Tensor, nn

from league.nets.runtime.backend import Tensors

_INPUTS = "features", "player", "stake", "member", "beliefs", "compatible"
_ILLEGAL_LOGIT = -1e4
_HUBER_WIDTH = 0.05  # An error beyond this share of the stake counts linearly.
_POLICY_WEIGHT = 0.1


def policy_loss(logits: Tensor, policy: Tensor) -> Tensor:
    """Cross-entropy along the last axis, where a share of 0 marks an illegal action."""
    log_prior = logits.masked_fill(policy == 0, _ILLEGAL_LOGIT).log_softmax(dim=-1)
    return -_POLICY_WEIGHT * (policy * log_prior).sum() / policy.sum().clamp(min=1)


def counterfactual_losses(
    network: nn.Module, batch: Tensors, value_weight: float
) -> dict[str, Tensor]:
    """A private state's value counts as much as the opposing belief that it can meet."""
    evs, logits = network(*(batch[name] for name in _INPUTS))
    stakes = batch["stake"][:, None, None]
    errors = torch.nn.functional.smooth_l1_loss(
        evs / stakes, batch["evs"] / stakes, reduction="none", beta=_HUBER_WIDTH
    )
    weights = batch["compatible"] * batch["has_target"]
    value = (errors * weights).sum() / (weights.sum() + 1e-9)
    return {
        "value": value_weight * value,
        "policy": policy_loss(logits, batch["policy"].float()),
    }
