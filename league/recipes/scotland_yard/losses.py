"""What Scotland Yard's network is trained to get right."""

import numpy as np
import torch
from torch import Tensor, nn

from league.nets.runtime.backend import Tensors
from league_envs.games.scotland_yard.features import station_features
from league_envs.games.scotland_yard.searched import SearchedScotlandYard


def station_losses(
    rules: SearchedScotlandYard, network: nn.Module, samples: Tensors, value_weight: float
) -> dict[str, Tensor]:
    """Half of a sample's weight follows the belief, and half is spread over its stations."""
    device = next(network.parameters()).device
    batch = {name: column.numpy() for name, column in samples.items()}
    states, beliefs = batch["state"].astype(np.int64), batch["belief"].astype(np.float64)
    first, stations, features = station_features(rules.layout, rules.atlas, states, beliefs)
    owners = np.repeat(np.arange(len(states)), np.diff(first))
    belief = beliefs[owners, stations].astype(np.float32)
    weight = (belief + 1 / np.diff(first)[owners]).astype(np.float32) / (2 * len(states))
    columns = rules.observe(states), batch["member"], owners, features, belief
    wanted = batch["evs"][owners, stations].astype(np.float32), weight
    *inputs, targets, weights = (torch.from_numpy(c).to(device) for c in (*columns, *wanted))
    errors = (network(*inputs) - targets).square()
    return {"value": value_weight * (errors * weights).sum()}
