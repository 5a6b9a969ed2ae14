"""Simulated studies, whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from league.evaluation.study import intervals
from league.evaluation.study.conclusions import conclude
from league.evaluation.study.measures import Design
from league.evaluation.study.tables import ArmMeasures, tabulate

PUZZLES = 300


def simulated(rng, runs, luck, edge=0.0, difficulty=None):
    """Runs differ by `luck`, and an arm has a taste of its own for each puzzle."""
    logits = difficulty + edge + rng.normal(0, 0.3, PUZZLES) + rng.normal(0, luck, (runs, 1))
    return rng.random(logits.shape) < expit(logits)


def true_share(luck, edge=0.0):
    spread = np.sqrt(1.5**2 + 0.3**2 + luck**2)
    return stats.norm(1 + edge, spread).expect(expit)


@pytest.mark.parametrize(
    ("runs", "luck", "edge"), [(3, 0.5, 0), (3, 0.1, 0), (3, 0, 0), (8, 0.3, 0), (5, 0.3, 0.6)]
)
def test_intervals_cover_as_claimed(runs, luck, edge):
    rng, covered = np.random.default_rng(0), []
    ours, theirs = true_share(luck, edge), true_share(luck)
    for _ in range(400):
        difficulty = rng.normal(1, 1.5, PUZZLES)
        a, b = (simulated(rng, runs, luck, own, difficulty) for own in (edge, 0))
        found = intervals.share(a), intervals.difference(a, b), intervals.ratio(~a, ~b)
        truths = ours, ours - theirs, (1 - ours) / (1 - theirs)
        covered.append([f.low <= t <= f.high for f, t in zip(found, truths, strict=True)])
    assert all(0.925 < share < (0.985 if luck > 0.1 else 0.998) for share in np.mean(covered, 0))


def test_an_interval_over_the_puzzles_alone_would_not():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        difficulty = rng.normal(1, 1.5, PUZZLES)
        a, b = (simulated(rng, 3, 0.5, 0, difficulty).mean(axis=0) for _ in range(2))
        covered.append(stats.ttest_rel(a, b).pvalue > 0.05)
    assert np.mean(covered) < 0.6


def test_with_one_score_for_each_run_the_interval_is_welchs():
    a, b = np.random.default_rng(1).normal(0, [[[0.1]], [[0.2]]], (2, 200, 1))
    welch, found = stats.ttest_ind(a, b, equal_var=False), intervals.difference(a, b)
    assert found[1:3] == pytest.approx(np.ravel(welch.confidence_interval()), abs=1e-3)


def test_elo_over_member_0_covers_when_choosing_gains_nothing():
    rng, covered = np.random.default_rng(2), []
    for _ in range(400):
        odds = expit(rng.normal(0, 0.5, 25) + rng.normal(0, 0.3, (3, 1)))
        chosen, main = (
            rng.binomial(8, expit(np.log(odds / (1 - odds)) + rng.normal(0, 0.2, (2, 3, 1)))) / 8
        )
        found = intervals.elo(chosen), intervals.elo(chosen, main)
        covered.append([each.low <= 0 <= each.high for each in found])
    assert all(0.925 < share < 0.995 for share in np.mean(covered, axis=0))


def test_runs_that_tie_leave_doubt_and_one_run_leaves_all_of_it():
    perfect = np.ones((3, 50), bool)
    assert intervals.share(perfect).low < 1
    assert intervals.ratio(~perfect, ~perfect).low < 1 < intervals.ratio(~perfect, ~perfect).high
    assert intervals.difference(perfect[:1], ~perfect)[:3] == (1, -1, 1)


def simulated_arm(rng, difficulty, edge):
    def run():
        logits = difficulty + edge + rng.normal(0, 0.3)
        alone = rng.random((2, 1, 2, PUZZLES)) < expit(logits)
        found = {"whole": alone[0, :, 0], "rule/lcb": alone[0, 0, 1]}
        for team, own in zip(("members", "copies"), alone, strict=True):
            found |= {f"{team}/alone": own, f"{team}/team": own, f"{team}/moves": own[0]}
        return found

    return ArmMeasures([run() for _ in range(3)], "lcb")


def conclusions(rng, edge):
    difficulty = rng.normal(1, 1.5, PUZZLES)
    arms = {"homogeneous": 0, "azdb": edge}
    arms = {name: simulated_arm(rng, difficulty, own) for name, own in arms.items()}
    result = tabulate(arms, Design(1, "lcb", 2, 2, 0), "homogeneous")
    for arm in result["arms"].values():
        arm |= {"runs": "abc", "is_trained_here": True}
    between = [row for row in result["comparisons"] if row["a"] != row["b"]]
    return between, conclude(result | {"puzzles": {"searched": 0}})


def test_two_arms_with_the_same_settings_are_not_called_different():
    rng = np.random.default_rng(3)
    studies = [conclusions(rng, 0) for _ in range(100)]
    assert np.mean([any(row["is_clear"] for row in rows) for rows, _ in studies]) <= 0.05
    assert np.mean([bool(found["shown"]) for _, found in studies]) <= 0.05


def test_a_large_difference_is_shown_in_the_right_direction():
    rng = np.random.default_rng(4)
    for edge, word in (3, "fewer"), (-3, "more"):
        assert f"azdb makes {word} errors" in conclusions(rng, edge)[1]["shown"][0]
