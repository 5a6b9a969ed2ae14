import numpy as np
import pytest

from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import Request, compose_policy, resolve
from league.search.gtcfr.search import GTCFR, Batch
from league.search.gtcfr.whole_tree import ExactValues
from league_envs.core.registry import make_game
from support.gtcfr import Ignorant, public_tree


def exploitability(spec, simulations, rate=1, leaf_updates=30, **settings):
    """The exact evaluator has no priors to give, so they get no weight."""
    tree = public_tree(spec)
    config = GTCFRConfig(expansions_per_update=rate, prior_weight=0, **settings)
    search = GTCFR(tree.game, ExactValues(tree.game, leaf_updates), config)
    return tree.exploitability(compose_policy(search, tree, (0, 0), simulations))


@pytest.mark.parametrize(
    ("spec", "budgets", "ceiling"),
    [
        ("stormy-fate", [(4,), (32,), (4000,)], 0.002),
        ("kuhn", [(4,), (32,), (4000,)], 0.001),
        ("leduc", [(4,), (24,), (300,)], 0.015),
        ("scotland-yard:map=glasses", [(100, 100), (1500, 100), (16_000, 100)], 0.02),
    ],
)
def test_with_exact_leaves_exploitability_falls_toward_zero(spec, budgets, ceiling):
    small, medium, large = (exploitability(spec, *budget) for budget in budgets)
    assert small > 1.5 * medium > 1.5**2 * large
    assert large < ceiling


@pytest.mark.parametrize("spec", ["stormy-fate", "kuhn"])
def test_without_the_gadget_re_solving_is_clearly_more_exploitable(spec):
    unsafe = exploitability(spec, 1000, gadget_share=0)
    assert unsafe > 0.02
    assert unsafe > 10 * exploitability(spec, 1000)
    assert unsafe > 10 * exploitability(spec, 1000, gadget_share=1)


def test_an_opposing_move_that_the_last_tree_did_not_hold_is_re_solved_safely():
    """With one simulation, the first player's tree ends before its opponent's reply."""
    game = make_game("kuhn")
    batch = Batch(GTCFR(game, Ignorant(game)), Roots.fresh(game, game.initial()))
    held = {state.tobytes() for state in batch.forest.nodes.state[: batch.forest.num_nodes]}
    assert game.replay(moves="cr").tobytes() not in held
    assert exploitability("kuhn", 1, 0.004, 60) < 0.01


@pytest.mark.parametrize(
    ("spec", "histories"),
    [
        ("leduc", ["crc/Qh/r", "", "cr", "crc/Qh", "c", "cr"]),
        ("scotland-yard:map=glasses", ["taxi 2 10 taxi 3 8", "taxi 2 10 taxi"]),
    ],
)
def test_replaying_histories_gives_the_composed_policy(spec, histories):
    tree = public_tree(spec)
    search = GTCFR(tree.game, Ignorant(tree.game))
    paths = [tuple(tree.game.history(moves=moves)[1]) for moves in histories]
    nodes = np.array([tree.find(path) for path in paths])
    requests = [Request(0, *asked) for asked in zip(tree.nodes.player[nodes], paths, strict=True)]
    expected = tree.forest.by_action(nodes, compose_policy(search, tree, (0, 0), 12, seed=3))
    policies = [decision.policy for decision in resolve(search, requests, 12, seed=3)]
    np.testing.assert_array_equal(policies, expected)


def test_a_game_in_progress_pays_only_for_its_new_moves(monkeypatch):
    game, memory = make_game("leduc"), {}
    search, path = GTCFR(game, Ignorant(game)), tuple(game.history(moves="crc/Qh/cr")[1])
    turns = [Request(0, 0, path[:length]) for length in (0, 2, 4, 6)]
    remembered = [resolve(search, [turn], 12, memory=memory)[0] for turn in turns]
    assert search.spent["searches"] == 1 + len(path)
    np.testing.assert_equal(remembered, resolve(search, turns, 12))
    monkeypatch.setattr("league.search.gtcfr.resolving.MIN_REMEMBERED", 2)
    resolve(search, [Request(0, 1, path[:1])], 12, memory=memory)
    assert list(memory) == [turns[-1], Request(0, 1, path[:1])]


@pytest.mark.parametrize("empty", [(0,), (1,), (0, 1)])
def test_a_range_with_no_weight_gives_finite_values_and_a_legal_policy(empty):
    game = make_game("leduc")
    roots = Roots.fresh(game, game.replay(moves="rc/Qh/r")[None])
    roots.beliefs[0, list(empty)] = 0
    solution = GTCFR(game, Ignorant(game)).search(roots._replace(seats=np.ones(1, np.int32)), 50)
    assert np.abs(solution.evs).max() <= game.max_payoff
    assert np.isfinite(solution.children.beliefs).all()
    np.testing.assert_allclose(
        solution.policy[0, :, :3].sum(axis=1), game.possible(roots.states)[0, 1]
    )
