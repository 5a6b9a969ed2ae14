import numpy as np
import pytest
import torch

from league.nets import sparse
from league.nets.config import NetworkConfig
from league.nets.device import resolve_device
from league.nets.policy_value import build_evaluator, build_network
from league.nets.weights import weights_of
from league_envs import InputError, make_game
from support.leagues import random_states

GAME = make_game("connect-four")
STATES = random_states(GAME, 200, 18)
LEGAL = GAME.legal(STATES)
MEMBERS = np.sort(np.arange(len(STATES), dtype=np.int32) % 3)


def scrambled(config):
    torch.manual_seed(0)
    network = build_network(GAME, config, 3)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    return network


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"width": 72, "head_width": 24},
        {"width": 192, "head_width": 128},
        {"body": "mlp", "width": 32},
        {"body": "resnet", "width": 8, "depth": 2},
    ],
)
def test_search_evaluates_the_network_that_is_trained(shape):
    config = NetworkConfig(**shape)
    network = scrambled(config)
    logits, values, intrinsic_values = (t.detach().numpy() for t in network(STATES, LEGAL, MEMBERS))
    evaluate = build_evaluator(GAME, config, 3, weights_of(network))
    found = evaluate(STATES, LEGAL, MEMBERS)
    np.testing.assert_allclose(found.logits[LEGAL >= 0], logits[LEGAL >= 0], atol=5e-3)
    np.testing.assert_allclose(found.values, values, atol=5e-3)
    np.testing.assert_allclose(found.intrinsic_values, intrinsic_values, atol=5e-3)
    assert np.abs(evaluate(STATES, LEGAL, (MEMBERS + 1) % 3).values - values).mean() > 5e-3


def test_a_sum_past_the_sixteen_bit_range_keeps_its_sign():
    config = NetworkConfig()
    weights = {name: np.zeros_like(w) for name, w in weights_of(scrambled(config)).items()}
    for name in "embedding", "shared_head", "shared_outputs":
        weights[name] += 1
    assert build_evaluator(GAME, config, 3, weights)(STATES, LEGAL, MEMBERS).values.min() == 1


def test_the_kernels_gradients_equal_plain_torch(monkeypatch):
    def gradients():
        network = scrambled(NetworkConfig())
        logits, values, intrinsic_values = network(STATES, LEGAL, MEMBERS)
        (
            logits[LEGAL >= 0].square().sum() + values.sum() + intrinsic_values.square().sum()
        ).backward()
        return {name: parameter.grad for name, parameter in network.named_parameters()}

    fast = gradients()
    monkeypatch.setattr(sparse._SumRows, "apply", sparse.portable_sum_rows)
    monkeypatch.setattr(sparse._MoveLogits, "apply", sparse.portable_move_logits)
    torch.testing.assert_close(fast, gradients(), atol=1e-3, rtol=1e-3)


def test_weights_of_another_shape_are_refused():
    weights = weights_of(scrambled(NetworkConfig(width=64)))
    with pytest.raises(InputError, match="'embedding' has shape"):
        build_evaluator(GAME, NetworkConfig(), 3, weights)


def test_auto_is_cuda_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert resolve_device("auto").type == "cuda"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no CUDA device"):
        resolve_device("cuda")


@pytest.mark.parametrize("body", ["sparse", "mlp", "resnet"])
def test_every_tensor_follows_the_network_to_its_device(body):
    """The meta device stands in for a GPU: torch refuses to mix it with the CPU too."""
    network = build_network(GAME, NetworkConfig(body=body, width=8), 3).to("meta")
    outputs = network(STATES, LEGAL, MEMBERS)
    assert [output.device.type for output in outputs] == ["meta"] * 3
    assert outputs[0].shape == LEGAL.shape
