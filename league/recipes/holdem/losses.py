"""What hold'em's network is trained to get right."""

from torch import Tensor, nn

from league.nets.runtime.backend import Tensors
from league.recipes.student_of_games.losses import policy_loss

_HUBER_WIDTH = 4.0  # in stakes. It is wide, since a sampled deal is right only in the mean.
_RIDGE = 1e-4  # Where a group's hands hardly differ, its slope and the prices stay tame.


def holdem_losses(network: nn.Module, columns: Tensors, value_weight: float) -> dict[str, Tensor]:
    """The squared error of every hand, but for a constant: its group's mean's, and the rest."""
    batch = {name: column.float() for name, column in columns.items()}
    inputs = (batch[name] for name in ("features", "member", "shares", "centres"))
    level, slope, prices, logits = network(*inputs)
    mean, covariance, within = level + slope * batch["lead"], batch["covariance"], 0.0
    if prices.shape[2]:
        row, products = prices[:, :, None], batch["potential_products"]
        mean = mean + (row @ batch["potential"]).squeeze(2)
        covariance = covariance - (row @ batch["lead_potential"]).squeeze(2)
        spread = (row @ products[..., 1:]).squeeze(2) + _RIDGE * prices
        within = (prices * (spread / 2 - products[..., 0])).sum()
    errors = nn.functional.huber_loss(mean, batch["evs"], reduction="none", delta=_HUBER_WIDTH)
    errors = errors + slope * (batch["lead_variance"] * slope / 2 - covariance)
    errors = errors + _RIDGE * (slope - 1).square() / 2
    value = ((errors * batch["weight"]).sum() + within) / (batch["weight"].sum() + 1e-9)
    return {"value": value_weight * value, "policy": policy_loss(logits, batch["policy"])}
