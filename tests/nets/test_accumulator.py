"""The accumulator network: its kernels against torch, and its sums in search against fresh ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from league.nets.accumulator.inputs import encode
from league.nets.accumulator.module import AccumulatorModule
from league.nets.accumulator.weights import TILT, VALUE
from league.nets.weights import load_weights
from league.search.alphabeta.accumulator import evaluate
from league.search.alphabeta.memory import MAX_HEIGHT, MOST_ESTIMATE, ROOT, SCALE
from league.search.alphabeta.workers import equip, new_frames, new_workers
from league_base.jit import kernel
from league_envs import make_game
from support.alphabeta import CHESS, CONNECT_FOUR, agent_of, legal_actions, random_states


def batch_of(game, states):
    return {k: torch.from_numpy(v) for k, v in encode(game.state_rules(), np.stack(states)).items()}


@pytest.mark.parametrize("name", ["chess", "connect-four"])
def test_the_kernels_give_torchs_outputs_and_gradients(name):
    game = make_game(name)
    torch.manual_seed(0)
    module = AccumulatorModule(game.state_rules(), 128, 3)
    for parameter in module.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    batch = batch_of(game, random_states(game, 3, 120, seed=0))
    slopes, found = torch.randn(len(batch["planes"]), 3, 3), []
    for is_plain in False, True:
        outputs = module(batch, is_plain)
        found.append([outputs, *torch.autograd.grad(outputs, list(module.parameters()), slopes)])
    for fast, slow in zip(*found, strict=True):
        torch.testing.assert_close(fast, slow, atol=2e-3, rtol=1e-3)


@kernel
def along(rules, worker, frames, rows, state, actions, is_asked):
    """The scores along a line, with sums brought up to date only where they are asked for."""
    scores = np.zeros(len(actions) + 1, np.int64)
    rules.load(state, frames[ROOT].node)
    worker.searcher = rules.player(frames[ROOT].node)
    for at in range(len(scores)):
        frame = frames[ROOT + at]
        if at:
            rules.play(frames[ROOT + at - 1].node, np.int64(actions[at - 1]), frame.node)
        frame.player, frame.has_sums = rules.player(frame.node), False
        if is_asked[at]:
            scores[at] = evaluate(rules, worker, frames, rows, ROOT + at)
    return scores


@pytest.mark.parametrize("name", [CHESS, CONNECT_FOUR])
def test_sums_kept_move_by_move_equal_fresh_ones_and_agree_with_torch(name):
    agent, rng = agent_of(name), np.random.default_rng(7)
    game, league, rules = agent.game, agent.league, agent.game.state_rules()
    network, width = agent.searcher.network.parts[0].quantised(), league.config.network.width
    worker, (frames, fresh) = (
        new_workers(game, width, 1, agent.settings)[0],
        new_frames(game, width, 2),
    )
    module, errors = AccumulatorModule(rules, width, league.members), []
    load_weights(module, league.weights)
    for member in [*range(league.members)] * 3:
        states, actions = [game.initial()[0]], []
        while (legal := legal_actions(game, states[-1])) and len(actions) < MAX_HEIGHT:
            actions.append(rng.choice(legal))
            states.append(game.after(states[-1], actions[-1]))
        equip(worker, network, member)
        is_asked, memory = rng.random(len(states)) < 0.6, (rules, worker, frames, network.rows)
        scores = along(*memory, states[0], np.array(actions), is_asked)
        for at in np.flatnonzero(is_asked):
            along(rules, worker, fresh, network.rows, states[at], np.zeros(0, int), is_asked[at:])
            assert (frames[ROOT + at]["sums"] == fresh[ROOT]["sums"]).all()
        outputs = module(batch_of(game, states), is_plain=True)[:, member].detach().numpy()
        tilts = outputs[:, TILT] * (-1) ** np.arange(len(states)) * (member > 0)
        wanted = (SCALE * (outputs[:, VALUE] + tilts)).clip(-MOST_ESTIMATE, MOST_ESTIMATE)
        errors += np.abs(np.tanh(scores / SCALE) - np.tanh(wanted / SCALE))[is_asked].tolist()
    assert np.mean(errors) < 0.01 and max(errors) < 0.07


@pytest.mark.slow
def test_the_same_holds_without_avx(tmp_path):
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    test = f"{__file__}::test_sums_kept_move_by_move_equal_fresh_ones_and_agree_with_torch[{CHESS}]"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    subprocess.run(command, env=os.environ | plain, check=True)
