"""The search by rounds, against slow twins written from its definition."""

from collections import defaultdict

import numpy as np
import pytest

from league.recipes.scotland_yard.rounds import RoundsSearch
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league_envs.core.registry import make_game
from league_envs.games.scotland_yard.rules import STATIONS
from league_envs.games.scotland_yard.searched import SearchedScotlandYard

GAME = SearchedScotlandYard(make_game("scotland-yard:stations=30,starts=2/15/29,reveals=3"))
START = GAME.initial()[0]


def after(*moves):
    state = START
    for move in moves:
        state = GAME.after(state, list(GAME.legal_moves(state).values())[move])
    return state


def roots_at(*states, seat=-1):
    states = np.stack(states)
    reach = np.random.default_rng(0).random(GAME.num_private) * GAME.possible(states)
    roots = Roots.known(states, reach / reach.sum(axis=2, keepdims=True))
    return roots._replace(seats=np.full(len(states), seat, np.int32))


def worth(state, belief):
    """Arbitrary, but it turns on all the detectives together, and falls where he is expected."""
    places = state[STATIONS : STATIONS + 3]
    return 0.5 * np.sin(np.arange(len(belief)) * 0.1 + (places + 1.5).prod()) - 0.5 * belief


class Arbitrary:
    def evs(self, queries):
        evs = np.zeros_like(queries.beliefs)
        evs[:, 0] = list(map(worth, queries.states, queries.beliefs[:, 0]))
        return evs


def searcher(tilts=None, **settings):
    return RoundsSearch(
        GAME, Arbitrary(), GTCFRConfig(expansions_per_update=0.25, **settings), tilts
    )


def slow_hiding(state, belief, updates, doubt):
    """Mr X's average policy, with the leaves valued at the average belief."""
    moves = list(zip(*GAME.moves(state[None])[1:], strict=True))
    hands = np.array([move[0] for move in moves])
    is_same = hands[:, None] == hands

    def beliefs(policy):
        reach = defaultdict(lambda: np.zeros(len(belief)))
        for (here, _, branch, there), share in zip(moves, policy, strict=True):
            reach[branch][there] += belief[here] * share
        return {branch: own / own.sum() for branch, own in reach.items()}

    policy = 1 / is_same.sum(axis=1)
    aimless, total, regret = beliefs(policy), 1e-6 * policy, 0
    for update in range(1, updates + 1):
        evs = {
            branch: worth(GAME.after(state, branch), own + doubt * (aimless[branch] - own))
            for branch, own in beliefs(total).items()
        }
        values = np.array([evs[branch][there] for _, _, branch, there in moves])
        gains = values - is_same @ (policy * values)
        regret = np.maximum(regret + gains, 0)
        policy = np.maximum(regret + gains, 0) + 1e-18
        policy /= is_same @ policy
        total = total + update**2 * policy
    return total / (is_same @ total), beliefs(total), aimless


@pytest.mark.parametrize("simulations", [1, 4])
def test_mr_x_matches_regrets_against_values_at_the_average_belief(simulations):
    state, doubt = after(0, 0, 1, 0), 0.2 / simulations**0.5
    roots, moves = roots_at(state, state), GAME.moves(state[None])
    roots.seats[:] = 0, 1
    solution = searcher(doubt=0.2, gadget_share=0).search(roots, simulations)
    policy, beliefs, aimless = slow_hiding(state, roots.beliefs[0, 0], 4 * simulations, doubt)
    np.testing.assert_allclose(solution.policy[0, moves.private, moves.action], policy, atol=1e-6)
    for branch, own in beliefs.items():
        his, theirs = solution.children.beliefs[solution.child_index[:, branch], 0]
        np.testing.assert_allclose(his, own, atol=1e-6)
        np.testing.assert_allclose(theirs, own + doubt * (aimless[branch] - own), atol=1e-5)


def test_a_wide_beam_finds_the_best_joint_move_and_one_simulation_the_best_single_move():
    def least(state, belief, depth):
        if not depth:
            return worth(state, belief) @ belief
        branches = GAME.legal_moves(state).values()
        return min(least(GAME.after(state, branch), belief, depth - 1) for branch in branches)

    roots = roots_at(after(0), after(1))
    for simulations, depth in (1, 1), (128, 3):
        search = searcher().with_expansions(simulations)
        solution = search.search(roots, simulations)
        for row, (state, belief) in enumerate(zip(roots.states, roots.beliefs[:, 0], strict=True)):
            assert -solution.evs[row, 1, 0] == pytest.approx(least(state, belief, depth))
            (action,) = np.flatnonzero(solution.policy[row, 0])
            child = GAME.after(state, GAME.real_actions(state, 0)[action])
            assert least(child, belief, depth - 1) == pytest.approx(least(state, belief, depth))


def test_a_search_does_not_depend_on_the_rest_of_its_batch():
    states = after(0), START, after(0, 0, 0), after(0, 0, 0, 0), after(0, 0, 0, 0, 1, 1)
    roots, search = roots_at(*states, seat=1), searcher(belief_tolerance=0.05)
    whole = search.search(roots, 3, 7, queries=2)
    asked = {state.tobytes() for state in whole.queries.states}
    assert len(whole.queries.states) == 2 * len(states)
    for row in range(len(states)):
        alone = search.search(roots.take(slice(row, row + 1)), 3, 7, queries=2)
        for name in "policy", "beliefs", "evs", "action_values":
            np.testing.assert_allclose(getattr(whole, name)[row], getattr(alone, name)[0])
        branches = np.flatnonzero(alone.child_index[0] >= 0)
        np.testing.assert_allclose(
            whole.after(np.full_like(branches, row), branches, 1).evs, alone.children.evs
        )
        assert {state.tobytes() for state in alone.queries.states} <= asked


def test_a_tilt_draws_each_side_and_stays_out_of_the_values_that_it_hands_on():
    roots, tilts = roots_at(START, after(0)), np.zeros((1, GAME.occupancy_size))
    tilts[0, GAME.ticket_names.index("taxi")] = 5
    solution = searcher(tilts).search(roots, 1)
    assert solution.evs[1, 1, 0] > 4 and solution.evs[0, 0] @ solution.beliefs[0, 0] > 3
    possible = GAME.possible(solution.children.states)
    assert np.abs(solution.children.evs[possible]).max() <= 1
