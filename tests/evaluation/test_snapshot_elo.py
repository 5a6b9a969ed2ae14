from dataclasses import replace

import numpy as np
import pytest

from league.api.loading import open_league
from league.evaluation import snapshot_elo
from league.evaluation.matches.elo import score_of
from league.evaluation.snapshot_elo import Anchor, SnapshotElo, play_pairs
from league.recipes.registry import agent_for
from league.storage.locations import open_store
from league.training.run_elo import ANCHOR_FILE, _read_anchor


@pytest.fixture
def ratings(monkeypatch):
    """Rate a run whose true Elo at each measure is given. Its games are coin tosses."""
    untrained, rng = open_league("untrained:tic-tac-toe"), np.random.default_rng(0)

    def toss(ours, theirs, pairs, *_):
        return (rng.random((pairs, 2)) < score_of(ours - theirs)).astype(float).tolist()

    def rate(truths):
        leagues = [
            replace(untrained, weights={"elo": np.array(elo)}, learner_steps=steps)
            for steps, elo in enumerate(truths)
        ]
        chain = SnapshotElo(lambda league: league.weights["elo"], Anchor.of(leagues[0], 0), 48, 1)
        return np.array([chain.measure(league) for league in leagues])

    monkeypatch.setattr(snapshot_elo, "play_pairs", toss)
    return rate


def test_it_follows_a_rise_far_past_what_one_opponent_can_show(ratings):
    truths = np.arange(0, 3001, 50)
    assert np.mean([ratings(truths)[-1] for _ in range(10)]) == pytest.approx(3000, rel=0.05)


def test_a_run_that_stalls_does_not_drift_up(ratings):
    truths = [0, 0, *[70] * 40]  # Luck often shows 120.
    assert np.mean([ratings(truths)[-1] for _ in range(40)]) == pytest.approx(70, abs=25)


def test_a_version_1_anchor_opens(fixtures, tmp_path):
    store = open_store(tmp_path)
    store.write("checkpoints/00000001.safetensors", b"")
    store.write(ANCHOR_FILE, (fixtures / "anchor-v1.safetensors").read_bytes())
    anchor = _read_anchor(store)
    assert (anchor.elo, anchor.learner_steps, anchor.weights["bias"].tolist()) == (250, 9, [0, 1])


def test_a_trained_league_beats_an_untrained_one_and_splits_with_itself():
    trained, untrained = (
        agent_for(open_league(f"{k}:connect-four")) for k in ("builtin", "untrained")
    )
    rng = np.random.default_rng(0)
    assert np.mean(play_pairs(trained, untrained, 16, 4, rng)) > 0.85
    assert np.mean(play_pairs(trained, trained, 16, 4, rng), axis=1).tolist() == [0.5] * 16
