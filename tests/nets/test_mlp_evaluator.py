import numpy as np
import pytest
import torch

from league.nets.config import NetworkConfig
from league.nets.conv.mlp_evaluator import MlpEvaluator
from league.nets.network import ModuleEvaluator
from league.nets.policy_value import build_evaluator, network_for
from league.nets.runtime.device import open_backend
from league.nets.weights import weights_of
from league_envs import make_game
from support.leagues import random_states


@pytest.mark.parametrize(
    ("spec", "width", "depth"), [("chess", 128, 3), ("go", 64, 1), ("connect-four", 256, 3)]
)
def test_it_agrees_with_torch(spec, width, depth):
    torch.manual_seed(0)
    game, config = make_game(spec), NetworkConfig(body="mlp", width=width, depth=depth)
    network = (mlp := network_for(game, config, 3)).module()
    torch.nn.init.normal_(network.own_scale)
    states = np.concatenate(
        [game.initial(), random_states(game, 80, 11 if spec == "connect-four" else 41)]
    )
    legal, members = game.legal(states), np.arange(len(states), dtype=np.int32) % 3
    evaluate = build_evaluator(game, config, 3, weights_of(network), "cpu")
    assert isinstance(evaluate, MlpEvaluator)
    by_torch = ModuleEvaluator(mlp, open_backend("cpu", mlp.module, weights_of(network)))
    fast, slow = (run(states, legal, members) for run in (evaluate, by_torch))
    slow.logits[legal < 0] = 0
    for ours, theirs in zip(fast, slow, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
