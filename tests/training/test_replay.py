"""Replay, its chunks in a run folder, and the steps that draw from it."""

import numpy as np
import pytest
import torch

from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.training.config import ReplayConfig
from league.training.learner import Learner
from league.training.replay import Replay
from support.leagues import runner_after

SMALL = {"replay": {"minimum": 100, "capacity": 3000}, "learner.reuse": 0.5}


def drawn(replay, column):
    return replay.take(replay.draw((20_000,), np.random.default_rng(0)))[column].numpy()


def test_replay_keeps_the_newest_and_resumes_with_its_whole_count():
    config = ReplayConfig(capacity=1000, minimum=10, window=1)
    replay, resumed = Replay(config), Replay(config)
    for start in range(0, 1100, 275):
        replay.add({"number": np.arange(start, start + 275)})
    assert set(drawn(replay, "number")) == set(range(100, 1100))
    resumed.add({"number": np.arange(700, 1100)}, start=700)
    assert (resumed.total, set(drawn(resumed, "number"))) == (1100, set(range(700, 1100)))
    resumed.add({"number": np.arange(1100, 3600)})
    assert set(drawn(resumed, "number")) == set(range(2600, 3600))


def test_a_column_of_patterns_widens_to_the_widest_batch():
    replay = Replay(ReplayConfig(capacity=3, minimum=3))
    for row in [1], [2, 3], [4]:
        replay.add({"patterns": np.array([row], np.int16)})
    assert np.unique(drawn(replay, "patterns"), axis=0).tolist() == [[1, -1], [2, 3], [4, -1]]


@pytest.fixture
def saved(tmp_path):
    """A folder after ten saves, and the chunks that each of them wrote."""
    runner, folder, written = runner_after("tic-tac-toe", 0, **SMALL), RunFolder(tmp_path), []
    for _ in range(10):
        runner.advance()
        folder.save(checkpoint := runner.checkpoint())
        written.append(checkpoint.chunks)
    return runner, folder, written


def test_each_sample_is_written_once_and_deleted_once_it_is_too_old(saved):
    runner, folder, written = saved
    rows = [sum(len(chunk["value"]) for chunk in chunks.values()) for chunks in written]
    assert sum(rows) == runner.counters["samples"] > 2 * runner.measures()["learner/replay_size"]
    kept = sorted(path.stem for path in folder.path.glob("replay/*"))
    names = [name for chunks in written for name in chunks]
    assert kept == names[-len(kept) :] != names
    assert set(kept) >= set(folder.resumable().chunks) == set(runner.checkpoint().chunk_names)


def test_training_goes_on_without_a_lost_or_damaged_chunk(saved, caplog):
    runner, folder, _ = saved
    *_, older, newest = sorted(folder.path.glob("replay/*"))
    older.unlink()
    newest.write_bytes(newest.read_bytes()[:-9])
    resumed = runner_after("tic-tac-toe", 0, folder.resumable(), **SMALL)
    assert "2 file(s)" in caplog.text
    assert 0 < resumed.measures()["learner/replay_size"] < runner.measures()["learner/replay_size"]
    for _ in range(3):
        resumed.advance()
    assert resumed.counters["learner_steps"] > runner.counters["learner_steps"]


def test_threads_take_the_steps_that_one_core_takes():
    def trained(cores):
        settings = SMALL | {"cluster.learner_cpus": cores, "network.width": 256, "device": "cpu"}
        config = resolve_config({"game": "tic-tac-toe"}, settings | {"learner.reuse": 2})
        learner = Learner(config, method := recipe_for(config), None)
        before = learner.parameters()
        learner.add_and_train(method.self_play(np.random.default_rng(0)).play(before), 0)
        assert learner._stepper._threads == cores
        return before.weights, learner.parameters().weights, learner.measures()

    (start, alone, losses), (_, shared, same_losses) = trained(1), trained(2)
    assert same_losses == pytest.approx(losses, rel=1e-3)
    for name in start:
        moved = np.linalg.norm(alone[name] - start[name])
        assert np.linalg.norm(shared[name] - alone[name]) <= 0.01 * moved, name


@pytest.mark.parametrize("fades", [False, True])
def test_a_steps_update_is_torchs_own_adamw(fades):
    settings = {"decay_fades": fades, "embedding_share": 0.3, "weight_decay": 5, "warm_up_steps": 3}
    optimiser = runner_after("tic-tac-toe", 0, learner=settings)._learner._optimiser
    twins = [p.detach().clone().requires_grad_() for p in optimiser.parameters.values()]
    adam = torch.optim.AdamW([{"params": [twin]} for twin in twins], betas=(0.9, 0.99))
    for _ in range(5):
        rate = optimiser.learning_rate
        for name, group in zip(optimiser.parameters, adam.param_groups, strict=True):
            group["lr"] = rate * (0.3 if name == "embedding" else 1)
            group["weight_decay"] = 5 * (rate / 0.005 if fades else 1)
        for twin in twins:
            twin.grad = torch.randn_like(twin)
        adam.step()
        optimiser.begin_step()
        optimiser.update([[twin.grad.view(-1) for twin in twins]])
    torch.testing.assert_close(list(optimiser.parameters.values()), twins)
