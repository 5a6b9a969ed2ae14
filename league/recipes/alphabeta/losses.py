"""The accumulator network's losses. Every member learns from every sample."""

import torch
from torch import Tensor
from torch.nn import functional

from league.nets.accumulator import weights as head
from league.nets.runtime.backend import Tensors
from league.population.roles import Role
from league.recipes.alphabeta.targets import DRAW, NEAR_VALUE, VALUE
from league.training.config import LearnerConfig

_DRAW_WEIGHT = 0.02
_CROSS_ENTROPY_WEIGHT = 0.3  # Squared error alone cannot tell a quick win from a slow one.
_LEAST_WEIGHT = 0.05  # A role never quite forgets ordinary positions.


def accumulator_losses(
    outputs: Tensor, batch: Tensors, roles: tuple[Role, ...], config: LearnerConfig
) -> dict[str, Tensor]:
    """`outputs` is the network's. `roles` has one for each member."""
    targets = batch["targets"]
    score, wanted = outputs[:, 0, head.VALUE], targets[:, VALUE]
    errors = wanted - score.tanh()
    cross_entropy = functional.binary_cross_entropy_with_logits(2 * score, (1 + wanted) / 2)
    # The head gives the draws' share of all that the value leaves undecided.
    draws = (1 - score.detach().tanh().abs()) * outputs[:, 0, head.DRAW].sigmoid()
    losses = {
        "value": config.value_weight * errors.square().mean(),
        "cross_entropy": config.value_weight * _CROSS_ENTROPY_WEIGHT * cross_entropy,
        "draw": _DRAW_WEIGHT * (draws - targets[:, DRAW]).square().mean(),
    }
    if len(roles) > 1:
        others = _role_errors(outputs[:, 1:], batch, roles[1:], errors.detach())
        losses["roles"] = config.role_weight * config.value_weight * others.mean()
    return losses


def _role_errors(
    outputs: Tensor, batch: Tensors, roles: tuple[Role, ...], main_errors: Tensor
) -> Tensor:
    """[B] on a member's own turn, and on its opponent's. There its hopes are the mover's fears."""
    targets, total = batch["targets"], torch.zeros_like(main_errors)
    bonus = batch["bonus"][:, 1:].float()
    for member, role in enumerate(roles):
        score, tilt = outputs[:, member, head.VALUE], outputs[:, member, head.TILT]
        wanted = targets[:, VALUE if role.expectile == 0.5 else NEAR_VALUE]
        own = wanted + bonus[:, member, 0] - (score + tilt).tanh()
        other = (score - tilt).tanh() - wanted + bonus[:, member, 1]
        errors = sum(((e < 0).float() - role.expectile).abs() * e.square() for e in (own, other))
        if role.surprise:
            weights = (_LEAST_WEIGHT + main_errors.abs()) ** (role.surprise / 2)
            errors = errors * weights / weights.mean()
        total = total + errors
    return total / len(roles)
