from pathlib import Path

import numpy as np
import pytest
import torch

from league.nets.config import NETWORKS, NetworkConfig
from league.nets.conv.planes import encode_planes, expand_planes
from league.nets.policy_value import build_evaluator, network_for
from league.nets.runtime import device
from league.nets.runtime.device import evaluating_on
from league.nets.runtime.gpus import Gpus
from league.nets.runtime.torch_backend import padded_size
from league.nets.sparse import module as sparse
from league.nets.weights import weights_of
from league.population.league import League
from league.recipes.alphazero.losses import alphazero_losses
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for, recipe_for
from league_envs import InputError, make_game
from support.leagues import random_states

EXAMPLE = Path(__file__).parents[2] / "examples" / "convolutions.py"
GAME = make_game("connect-four")
STATES = random_states(GAME, 200, 18)
LEGAL = GAME.legal(STATES)
MEMBERS = np.arange(len(STATES), dtype=np.int32) % 3
SHAPES = [
    {},
    {"width": 72, "head_width": 24},
    {"width": 192, "head_width": 128},
    {"body": "mlp", "width": 32},
    {"body": "resnet", "width": 8, "depth": 2},
    {"body": "tower", "width": 8, "depth": 2, "head_width": 8},
    {"body": NETWORKS.record(f"{EXAMPLE}:Plain"), "width": 8, "depth": 2, "head_width": 8},
]


def inputs_of(config, game=GAME, states=STATES):
    legal = game.legal(states)
    columns = network_for(game, config, 3).encode(states, legal)
    columns |= {"legal": legal, "member": MEMBERS[: len(states)]}
    return {name: torch.tensor(column) for name, column in columns.items()}


def scrambled(config, game=GAME):
    torch.manual_seed(0)
    module = network_for(game, config, 3).module()
    with torch.no_grad():
        for parameter in module.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
        if game is GAME:
            module(inputs_of(config))  # A batch norm's statistics move.
    return module.eval()


@pytest.mark.parametrize("shape", SHAPES)
def test_search_evaluates_the_network_that_is_trained(shape):
    config = NetworkConfig(**shape)
    module = scrambled(config)
    logits, values, intrinsic_values, _ = (t.detach().numpy() for t in module(inputs_of(config)))
    untrained = weights_of(network_for(GAME, config, 3).module())
    evaluate = build_evaluator(GAME, config, 3, untrained)
    evaluate.load(weights_of(module))
    found = evaluate.collect(evaluate.submit(STATES, LEGAL, MEMBERS))
    np.testing.assert_allclose(found.logits[LEGAL >= 0], logits[LEGAL >= 0], atol=5e-3)
    np.testing.assert_allclose(found.values, values, atol=5e-3)
    np.testing.assert_allclose(found.intrinsic_values, intrinsic_values, atol=5e-3)
    assert np.abs(evaluate(STATES, LEGAL, (MEMBERS + 1) % 3).values - values).mean() > 5e-3


@pytest.mark.parametrize("shape", SHAPES)
def test_all_heads_gives_what_each_member_gives_alone(shape):
    config = NetworkConfig(**shape)
    module, inputs = scrambled(config), inputs_of(config)
    every = module(inputs, all_heads=True)
    assert every.logits.shape == (len(STATES), 3, 7)
    for member in range(3):
        alone = module(inputs | {"member": torch.full_like(inputs["member"], member)})
        for of_all, own in zip(every, alone, strict=True):
            torch.testing.assert_close(of_all[:, member], own, atol=1e-4, rtol=1e-4)


def test_a_sum_past_the_sixteen_bit_range_keeps_its_sign():
    config = NetworkConfig()
    weights = {name: np.zeros_like(w) for name, w in weights_of(scrambled(config)).items()}
    for name in "embedding", "shared_head", "shared_outputs":
        weights[name] += 1
    assert build_evaluator(GAME, config, 3, weights)(STATES, LEGAL, MEMBERS).values.min() == 1


def with_targets(batch, policy):
    columns = dict(zip(("value", "near_value", "draw", "ply"), policy.T, strict=False))
    return batch | columns | {"policy": policy.half(), "bonus": policy[:, 1:3]}


@pytest.mark.parametrize("roles", [[], ["main", "surprise", "optimist"]])
@pytest.mark.parametrize(
    ("spec", "shape"), [("connect-four", SHAPES[1]), ("connect-four", SHAPES[2]), ("chess", {})]
)
def test_the_gpus_formulation_gives_the_kernels_losses_and_gradients(
    monkeypatch, spec, shape, roles
):
    population = {"members": 3, "roles": roles}
    config = resolve_config({"game": spec, "network": shape, "population": population})
    game = make_game(spec)
    batch = inputs_of(config.network, game, random_states(game, 60, 18))
    is_legal, torch_rng = batch["legal"] >= 0, torch.Generator().manual_seed(0)
    batch = with_targets(batch, torch.rand(is_legal.shape, generator=torch_rng) * is_legal)

    def losses_and_gradients():
        module = scrambled(config.network, game)
        losses = alphazero_losses(module, batch, config)
        every = module(batch, all_heads=True)
        losses["all"] = (every.logits * is_legal[:, None]).square().mean() + every.values.mean()
        sum(losses.values()).backward()
        return losses, {name: parameter.grad for name, parameter in module.named_parameters()}

    by_kernels = losses_and_gradients()
    monkeypatch.setattr(sparse, "KERNELS", sparse.DENSE)
    torch.testing.assert_close(by_kernels, losses_and_gradients(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("spec", ["chess", "go:size=9", "connect-four"])
def test_packed_planes_unpack_to_the_games_own(spec):
    game = make_game(spec)
    states = np.concatenate([random_states(game, 10, plies) for plies in (0, 7, 20)])
    packed, planes = encode_planes(game, states), game.observe(states)
    found = expand_planes({n: torch.tensor(c) for n, c in packed.items()}, game.observation_shape)
    np.testing.assert_array_equal(found, planes)
    assert spec == "connect-four" or 20 * sum(c.nbytes for c in packed.values()) < planes.nbytes


def test_a_batch_is_padded_by_less_than_half_to_one_of_a_few_sizes():
    sizes = {rows: padded_size(rows) for rows in range(1, 4097)}
    assert all(rows <= size < max(1.5 * rows, rows + 16) for rows, size in sizes.items())
    assert len(set(sizes.values())) <= 16


def test_weights_of_another_shape_are_refused():
    weights = weights_of(scrambled(NetworkConfig(width=64)))
    with pytest.raises(InputError, match="'embedding' has shape"):
        build_evaluator(GAME, NetworkConfig(), 3, weights)


def test_the_device_reaches_an_agents_search_and_auto_spares_small_networks(monkeypatch):
    """A GPU is said to be there, and any use of it would fail."""

    def chosen(body, **shape):
        config = resolve_config({"game": "tic-tac-toe"}, {"network": {"body": body, **shape}})
        agent = agent_for(League(config, weights_of(recipe_for(config).network())))
        return agent.choose(agent.game.replay(None, "1 4 2 5")[None], 30)[0].actions.tolist()

    monkeypatch.setattr(device, "usable_gpus", lambda: Gpus(1))
    assert chosen("sparse") == chosen("mlp", width=32) == [2]
    with evaluating_on("cpu"):
        assert chosen("tower", width=8, depth=1) == [2]


@pytest.mark.parametrize("body", ["sparse", "mlp", "resnet", "tower"])
def test_a_training_step_stays_on_its_device_and_reads_nothing_back(body):
    """The meta device stands in for a GPU: it cannot mix with the CPU, and holds no values."""
    config = resolve_config({"game": "connect-four", "network": {"body": body, "width": 8}})
    module = network_for(GAME, config.network, config.population.members).module().to("meta")
    batch = {name: column.to("meta") for name, column in inputs_of(config.network).items()}
    assert module(batch).logits.shape == LEGAL.shape
    assert {output.device.type for output in module(batch, all_heads=True)} == {"meta"}
    batch = with_targets(batch, torch.zeros(LEGAL.shape, device="meta"))
    sum(alphazero_losses(module, batch, config).values()).backward()
    assert all(parameter.grad.is_meta for parameter in module.parameters())
