"""The parts of gpu.py that run in processes of their own.

Each gets ready, prints a line, waits for a line, measures, and prints its result as JSON.
"""

import json
import sys
import time

import numpy as np

from league.nets.policy_value import build_evaluator
from league.nets.runtime.device import evaluating_on
from league.recipes.presets import merge, read_source, resolve_config
from league.recipes.registry import recipe_for
from league.training.samples import encoded

SIMULATIONS = 32


def config_of(preset, is_small):
    """Changes to a preset, for a rehearsal."""
    small = {"self_play": {"games": 16, "max_plies": 12}, "replay.minimum": 64}
    small |= {"network": {"width": 16, "depth": 1}, "learner.batch_size": 64}
    small |= {"population.calibration_positions": 0, "search.simulations": 4}
    return merge({}, small) if is_small else {}


def tower_config(game, device, is_small):
    """As the peer plays: one network, every move searched, and no resigning."""
    values = {
        "device": device,
        "network": {"body": "tower", "width": 128, "depth": 6, "features": 1},
        "population": {"members": 1, "roles": [], "snapshot_share": 0},
        "search.simulations": SIMULATIONS,
        "self_play": {"games": 512, "plies": 2, "random_plies": 0, "restart_share": 0},
        "replay": {"minimum": 10**12, "capacity": 100_000},
        "cluster": {"inference": "actor", "inference_batch": 2048, "refresh_seconds": 1},
    }
    return resolve_config(read_source(game), merge(values, config_of(game, is_small)))


def await_turn():
    print("ready", flush=True)
    sys.stdin.readline()


def rate(work, finish, seconds=1.0):
    done, began = 0, time.monotonic()
    while time.monotonic() < began + seconds:
        done += work()
    finish()
    return done / (time.monotonic() - began)


def network(game, device, is_small, is_compiled):
    """Positions a second, with the inputs already on the device."""
    import torch

    from league.nets.runtime.torch_backend import TorchBackend

    config = tower_config(game, device, is_small)
    own, rows = recipe_for(config), 16 if is_small else config.cluster.inference_batch
    module, rules, rng = own.network(), own.game, np.random.default_rng(0)
    cells = np.prod(rules.observation_shape)
    inputs = {
        "plane_bits": rng.integers(256, size=(rows, -(-cells // 8)), dtype=np.uint8),
        "plane_scales": np.ones((rows, rules.observation_shape[0]), np.float32),
        "legal": rng.integers(rules.num_actions, size=(rows, rules.max_legal), dtype=np.int32),
        "member": np.zeros(rows, np.int32),
    }
    if is_compiled:
        module.compile(backend="eager" if is_small else "inductor", dynamic=False)
    backend = TorchBackend(module, torch.device(device))
    backend.collect(backend.submit(inputs))
    await_turn()
    if device == "cpu":
        return {"rate": rate(lambda: backend.submit(inputs) and rows, lambda: None)}
    ((_, replay),) = backend._graphs.values()
    return {"rate": rate(lambda: replay() and rows, torch.cuda.synchronize, 0.5)}


def learner(preset, device, is_small):
    """Both learners take the same steps on the same play. Then the GPU's takes steps alone."""
    import torch

    from league.training.learner import Learner

    few = {"self_play": {"games": 16, "max_plies": 16}, "search.simulations": 4}
    few |= {"replay": {"minimum": 1, "capacity": 10_000}, "learner.batch_size": 32}
    config = resolve_config(read_source(preset), merge(config_of(preset, is_small), few))
    recipe, rng = recipe_for(config), np.random.default_rng(0)
    pair = [Learner(config.model_copy(update={"device": d}), recipe, None) for d in (device, "cpu")]
    self_play, parameters = recipe.self_play(rng), pair[0].parameters()
    while pair[0].counters()["learner_steps"] < 8:
        with evaluating_on(device):
            rollout = encoded(recipe, self_play.play(parameters), rng)
        for each in pair:
            each.add_and_train(rollout, 0)
    (ours, theirs), (weights, wanted) = zip(
        *((p.measures(), p.league().weights) for p in pair), strict=True
    )
    moved = sum(np.square(wanted[n] - w).sum() for n, w in parameters.weights.items())
    found = {
        "loss_error": max(abs(ours[name] - theirs[name]) for name in ours),
        "update_error": (sum(np.square(wanted[n] - weights[n]).sum() for n in wanted) / moved)
        ** 0.5,
    }
    if recipe.resource_estimate().searches_on_gpu:
        found["evaluator_error"] = evaluator_error(recipe, weights, device)
    batch = 64 if is_small else 1024 if preset.endswith("gpu") else 2048
    sizes = config.learner.model_copy(update={"batch_size": batch})
    alone = Learner(config.model_copy(update={"device": device, "learner": sizes}), recipe, None)
    alone.add_and_train(rollout, 0)
    steps = lambda: alone._stepper.train(list(rollout.samples), 5, 0) or 5 * batch  # noqa: E731
    steps()
    await_turn()
    finish = torch.cuda.synchronize if device == "cuda" else lambda: None
    return found | {"samples_a_second": rate(steps, finish, 0.4)}


def evaluator_error(recipe, weights, device):
    game, config = recipe.game, recipe.config
    states = game.step(game.initial(5), game.legal(game.initial())[0, :5].copy())
    asked = states, game.legal(states), np.arange(5, dtype=np.int32) % config.population.members
    shape = game, config.network, config.population.members
    ours, theirs = (build_evaluator(*shape, weights, place)(*asked) for place in (device, "cpu"))
    return max(np.abs(a - b).max() for a, b in zip(ours, theirs, strict=True))


def yardstick(preset, device, is_small):
    """It only compiles what the trainer will need."""
    from league.training.learner import Learner

    config = resolve_config(read_source(preset), config_of(preset, is_small) | {"device": "cpu"})
    recipe = recipe_for(config)
    with evaluating_on(device):
        found = recipe.yardstick(Learner(config, recipe, None).league())
    await_turn()
    return found


if __name__ == "__main__":
    place, small, kind, name = sys.argv[1:]
    if kind in ("graphed", "compiled"):
        result = network(name, place, small == "1", kind == "compiled")
    else:
        result = {"learner": learner, "yardstick": yardstick}[kind](name, place, small == "1")
    print(json.dumps({key: float(f"{value:.4g}") for key, value in result.items()}), flush=True)
