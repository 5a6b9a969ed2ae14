"""AlphaZero's losses, as a pure function of tensors.

A GPU records the whole training step as one CUDA graph. So no shape here may depend on a tensor's
values, and nothing may read a value back, as `.item()`, `if tensor:` and `tensor[mask]` do.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from league.nets.heads import Prediction, one_hot
from league.nets.runtime.backend import Tensors
from league.population.roles import Role
from league.training.config import TrainConfig
from league_envs.core.game import PAD

_ILLEGAL_LOGIT = -1e4
_LEAST_WEIGHT = 0.05  # A role never quite forgets ordinary positions.
_MOST_SURPRISE = 8.0  # In nats, so that no one sample rules a batch.
_GOOD_NEWS = 1.5  # Standard deviations, as in KataGo's optimistic policy.


def alphazero_losses(network: nn.Module, batch: Tensors, config: TrainConfig) -> dict[str, Tensor]:
    """Weighted terms by name. `batch` has every column of replay, in its stored type."""
    if len(config.population.member_roles) > 1:
        return _role_losses(network(batch, all_heads=True), batch, config)
    prediction = network(batch)
    log_policy = _log_policy(prediction.logits, batch["legal"])
    value_errors = (prediction.values - batch["value"]).square()
    return {
        "policy": -(batch["policy"].float() * log_policy).sum() / len(log_policy),
        "value": config.learner.value_weight * value_errors.mean(),
        "intrinsic": (prediction.intrinsic_values - batch["bonus"]).square().mean(),
    } | _draw_loss(prediction.extras[:, None], batch)


def _role_losses(prediction: Prediction, batch: Tensors, config: TrainConfig) -> dict[str, Tensor]:
    """Every member learns from every sample. `policy` and `value` are main's alone."""
    roles, value_weight = config.population.member_roles, config.learner.value_weight
    log_policy = _log_policy(prediction.logits, batch["legal"][:, None])
    target, is_mover = batch["policy"].float(), one_hot(batch["member"], len(roles))
    targets = target[:, None]
    if "own_policy" in batch:  # The mover's head alone learns what its intrinsic reward changed.
        targets = targets + is_mover[:, :, None] * (batch["own_policy"].float() - target)[:, None]
    cross_entropy = -(targets * log_policy).sum(dim=2)
    surprise = (cross_entropy[:, 0].detach() + torch.xlogy(target, target).sum(dim=1)).clamp(
        0, _MOST_SURPRISE
    )
    main = prediction.values[:, 0].detach()
    news = batch["near_value"] - main
    news = news / (news.square().mean().sqrt() + 1e-6)
    others = []
    for member, role in enumerate(roles[1:], start=1):
        weights = _policy_weights(role, surprise, news)
        errors = _value_errors(role, prediction.values[:, member], batch)
        others.append((weights * cross_entropy[:, member] + value_weight * errors).mean())
    intrinsic = (prediction.intrinsic_values * is_mover[:, :, None]).sum(dim=1)
    return {
        "policy": cross_entropy[:, 0].mean(),
        "value": value_weight * (prediction.values[:, 0] - batch["value"]).square().mean(),
        "intrinsic": (intrinsic - batch["bonus"]).square().mean(),
        "roles": config.learner.role_weight * torch.stack(others).mean(),
    } | _draw_loss(prediction.extras, batch)


def _policy_weights(role: Role, surprise: Tensor, news: Tensor) -> Tensor:
    """[B] with a mean of 1, from main's KL to the search's policy and its value's scaled error."""
    weights = torch.ones_like(news)
    if role.surprise:
        weights = weights * (_LEAST_WEIGHT + surprise) ** role.surprise
    if role.optimism:
        weights = weights * (_LEAST_WEIGHT + (role.optimism * (news - _GOOD_NEWS)).sigmoid())
    return weights / weights.mean()


def _value_errors(role: Role, values: Tensor, batch: Tensors) -> Tensor:
    """An expectile of the outcome would mostly measure luck. One of the near term measures what
    a search may yet find."""
    if role.expectile == 0.5:
        return (batch["value"] - values).square()
    errors = batch["near_value"] - values
    return 2 * ((errors < 0).float() - role.expectile).abs() * errors.square()


def _log_policy(logits: Tensor, legal: Tensor) -> Tensor:
    return logits.masked_fill(legal == PAD, _ILLEGAL_LOGIT).log_softmax(-1)


def _draw_loss(extras: Tensor, batch: Tensors) -> dict[str, Tensor]:
    """`extras` is [B, any, 0 or 1]."""
    if not extras.shape[2]:
        return {}
    logits = extras[:, :, 0]
    wanted = batch["draw"].float()[:, None].expand_as(logits)
    return {"draw": functional.binary_cross_entropy_with_logits(logits, wanted)}
