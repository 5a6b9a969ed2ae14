"""Weights travel between processes and into files as named NumPy arrays."""

from typing import TYPE_CHECKING

import numpy as np

from league_base.arrays import Array
from league_base.errors import InputError

if TYPE_CHECKING:
    from torch import nn

Weights = dict[str, Array]


def weights_of(network: "nn.Module") -> Weights:
    """A copy, which later training leaves alone."""
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def load_weights(network: "nn.Module", weights: Weights) -> None:
    import torch

    check_shapes(weights, {name: tuple(v.shape) for name, v in network.state_dict().items()})
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


def check_shapes(weights: Weights, shapes: dict[str, tuple[int, ...]]) -> None:
    for name in sorted(shapes.keys() | weights.keys()):
        found = np.shape(weights[name]) if name in weights else None
        if found != shapes.get(name):
            raise InputError(
                f"the weights do not fit their network: '{name}' has shape {found}, "
                f"not {shapes.get(name)}"
            )
