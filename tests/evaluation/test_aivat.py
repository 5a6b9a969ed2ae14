"""AIVAT's mean is found exactly, by going through every hand with its probability."""

from collections import defaultdict
from functools import cache
from itertools import permutations

import numpy as np
import pytest

import league
from league.evaluation.aivat import Step, Values, aivat
from league.recipes.holdem.check_down import check_down
from league_envs import CHANCE, TERMINAL, make_game

LEDUC, KUHN = make_game("leduc"), make_game("kuhn")


class RandomValues(Values):
    """Large, not zero-sum, not linear in the reach, and wrong even where the hand is over."""

    def cfv(self, state, reach, seat):
        return noise(self.game.num_private, seat, *state.tolist()) @ np.sin(9 * reach.ravel())


@cache
def noise(hands, *key):
    return np.random.default_rng([part + 1 for part in key]).normal(0, 20, (hands, 2 * hands))


def random_policy(game, seed):
    """Some moves are never made with some hands. With no seed it is uniform."""

    @cache
    def policy(*state):
        branches = list(game.legal_moves(np.array(state)).values())
        odds = np.ones((len(branches), game.num_private))
        if seed is not None:
            odds = np.random.default_rng([seed, state[0], state[1] + 1]).random(odds.shape)
            odds[odds < np.minimum(0.2, odds.max(axis=0))] = 0
        return dict(zip(branches, odds / odds.sum(axis=0), strict=True))

    return lambda state: policy(*state.tolist())


def endings(game, policy, known, state, steps, reach):
    """Each public history's last state, its steps, and the probability [H, H] of each deal."""
    mover = game.player(state[None])[0]
    if mover == TERMINAL:
        yield state, steps, reach
    elif mover == CHANCE:
        for card, branch in enumerate(game.legal_moves(state).values()):
            left = np.arange(game.num_private) != card
            after = game.after(state, branch), [*steps, Step(branch)]
            yield from endings(game, policy, known, *after, reach * np.outer(left, left) / 4)
    else:
        children = {branch: game.after(state, branch) for branch in policy(state)}
        last = max(children)
        has_reply = 1 - mover in known and game.player(children[last][None])[0] == 1 - mover
        replies = {last: policy(children[last])} if has_reply else {}
        for branch, share in policy(state).items():
            step = Step(branch, policy(state), replies) if mover in known else Step(branch)
            odds = reach * (share if mover else share[:, None])
            yield from endings(game, policy, known, children[branch], [*steps, step], odds)


def exact_moments(game, policy, known, values):
    """The mean and the variance of the payoff, and of AIVAT, which is not told a known hand."""
    hands, rows = game.num_private, []
    deals = (1 - np.eye(hands)) / (hands * (hands - 1))
    for state, steps, odds in endings(game, policy, known, game.initial()[0], [], deals):
        certain = np.eye(hands)[:, None].repeat(2, axis=1)
        payoffs = game.terminal_values(state[None].repeat(hands, axis=0), certain)[:, 0].T
        alike = defaultdict(list)
        for deal in filter(odds.__getitem__, permutations(range(hands), 2)):
            alike[tuple(None if s in known else h for s, h in enumerate(deal))].append(deal)
        for seen, some in alike.items():
            estimate = aivat(values, steps, seen)
            rows += [(odds[deal], payoffs[deal], estimate) for deal in some]
    chances, results = np.array(rows)[:, 0], np.array(rows)[:, 1:]
    assert chances.sum() == pytest.approx(1)
    return chances @ results, chances @ (results - chances @ results) ** 2


@pytest.mark.parametrize(
    ("game", "known", "seed"),
    [(LEDUC, (0, 1), 0), (LEDUC, (0,), 1), (LEDUC, (1,), 2), (KUHN, (), 3), (KUHN, (1,), 4)],
    ids=["both known", "first known", "second known", "Kuhn, neither", "Kuhn, second"],
)
def test_the_mean_is_the_exact_value_whatever_the_value_function(game, known, seed):
    means, variances = exact_moments(game, random_policy(game, seed), known, RandomValues(game))
    assert means[1] == pytest.approx(means[0], abs=1e-9)
    assert variances[1] > 10 * variances[0]  # So the values did take part.


def test_checking_down_keeps_the_mean_and_halves_the_spread():
    values = check_down(LEDUC, None)
    means, variances = exact_moments(LEDUC, random_policy(LEDUC, None), (0, 1), values)
    assert means == pytest.approx([-0.078125] * 2, abs=1e-9)  # OpenSpiel's, for uniform play
    assert variances[1] < variances[0] / 4


def test_true_values_leave_no_variance():
    policy = random_policy(KUHN, 5)

    class TrueValues(Values):
        def cfv(self, state, reach, seat):
            if (mover := KUHN.player(state[None])[0]) == TERMINAL:
                return KUHN.terminal_values(state[None], reach[None])[0, seat]
            total = 0
            for branch, share in policy(state).items():
                own, other = (share, 1) if mover == seat else (1, share)
                total += own * self.cfv(KUHN.after(state, branch), reach * other, seat)
            return total

    assert exact_moments(KUHN, policy, (0, 1), TrueValues(KUHN))[1][1] < 1e-20


def test_a_match_reports_both_figures(cli):
    """A league's exact value against itself is 0, over both seats."""
    result = league.match("builtin:leduc", "builtin:leduc", games=100, simulations=8)
    width = np.ptp(result["aivat"]["payoff_interval"])
    assert abs(result["aivat"]["payoff"]) < width < np.ptp(result["payoff_interval"]) / 2
    assert (
        "by AIVAT" in cli("match", "random", "builtin:leduc", "--games", 4, "--simulations", 2).out
    )
    assert "aivat" not in league.match("random", "call", game="leduc", games=4)


def test_a_match_is_scored_from_the_side_of_a():
    won, lost = (
        league.match(*players, games=40, simulations=8)["aivat"]["payoff_interval"]
        for players in permutations(["builtin:leduc", "call"])
    )
    assert won[0] > 0 > lost[1]
