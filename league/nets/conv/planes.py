"""A game's dense features, packed on the CPU and unpacked on the network's device."""

import math
from typing import TYPE_CHECKING

import numpy as np

from league.nets.runtime.backend import Columns, Tensors
from league_base.arrays import States
from league_envs.core.game import Game

if TYPE_CHECKING:
    from torch import Tensor


def encode_planes(game: Game, states: States) -> Columns:
    """A bit for each cell and a number for each plane, where the game allows: 20 times smaller."""
    planes = game.observe(states)
    if not game.has_two_valued_planes:
        return {"planes": planes}
    cells = planes.reshape(len(states), game.observation_shape[0], -1)
    return {
        "plane_bits": np.packbits(cells.reshape(len(states), -1) != 0, axis=1, bitorder="little"),
        "plane_scales": np.bitwise_or.reduce(cells.view(np.int32), axis=2).view(np.float32),
    }


def expand_planes(inputs: Tensors, shape: tuple[int, ...]) -> "Tensor":
    """[B, *shape] exactly what the game's `observe` gave."""
    import torch

    if "planes" in inputs:
        return inputs["planes"]
    packed, scales = inputs["plane_bits"], inputs["plane_scales"]
    places = torch.arange(8, dtype=torch.uint8, device=packed.device)
    bits = (packed[:, :, None] >> places & 1).flatten(1)[:, : math.prod(shape)]
    return (bits.reshape(*scales.shape, -1) * scales[:, :, None]).view(-1, *shape)
