from collections import defaultdict

import numpy as np
import pytest

from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.search import GTCFR, Batch
from league.search.gtcfr.whole_tree import ExactValues
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.core.open_game import OpenGame
from league_envs.core.registry import make_game
from league_envs.tabular.histories import NativeHistories
from support.gtcfr import Ignorant, public_tree


def searcher(spec, tilts=None, **settings):
    game = make_game(spec)
    return GTCFR(game, Ignorant(game), GTCFRConfig(**settings), tilts)


def start(game, count=1, members=0):
    return Roots.fresh(game, game.initial(count), members)


def slow_average_policy(game, updates):
    """Predictive regret matching+ with cubic averaging, one history at a time."""
    histories, policy = NativeHistories(game), {}
    regret, average = defaultdict(float), defaultdict(float)

    def visit(history, reach):
        node = histories.node(history)
        if node.player == TERMINAL:
            return node.payoff
        shares = np.array(node.probabilities)
        if node.player != CHANCE:
            shares = policy.get(node.information, np.full(node.width, 1 / node.width))
        mover = np.arange(3) == node.player % 3
        values = np.array(
            [
                visit(histories.child(history, index), reach * np.where(mover, share, 1))
                for index, share in enumerate(shares)
            ]
        )
        if node.player != CHANCE:
            sign = 1 - 2 * node.player
            gains[node.information] += sign * reach[~mover].prod() * (values - shares @ values)
            played[node.information] = reach[node.player] * shares
        return shares @ values

    for update in range(1, updates + 1):
        gains, played = defaultdict(float), {}
        visit(histories.root(), np.ones(3))
        for name, gain in gains.items():
            average[name] += update**3 * played[name]
            regret[name] = np.maximum(regret[name] + gain, 0)
            urge = np.maximum(regret[name] + gain, 0) + 1e-12
            policy[name] = urge / urge.sum()
    return {name: sums / sums.sum() for name, sums in average.items()}


def test_regret_updates_equal_a_plain_walk_over_histories():
    game, tree = make_game("kuhn"), public_tree("kuhn")
    expected = slow_average_policy(game, 12)
    batch = ExactValues(game, 12).solve(start(game))
    for moves in "", "c", "r", "cr":
        policy = batch.average_policy(np.array([tree.find(game.history(moves=moves)[1])]))[0]
        for hand, card in enumerate("JQK"):
            shares = policy[hand][policy[hand] > 0]
            name = f"{card}:{moves}" if moves else card
            np.testing.assert_allclose(shares, expected[name], atol=1e-5)


@pytest.mark.parametrize("spec", ["leduc", "scotland-yard:map=glasses"])
def test_a_search_does_not_depend_on_the_rest_of_its_batch(spec):
    search = searcher(spec)
    roots = search.search(start(search.game), 20).children
    roots = Roots.join([roots, start(search.game)])
    together = search.search(roots, 30, seeds=7)
    for row in range(len(roots.states)):
        alone = search.search(roots.take([row]), 30, seeds=7)
        np.testing.assert_array_equal(alone.policy[0], together.policy[row])
        np.testing.assert_array_equal(alone.evs[0], together.evs[row])
    assert not np.array_equal(search.search(roots, 30, seeds=8).evs, together.evs)


@pytest.mark.parametrize(
    ("simulations", "rate", "updates"), [(10, 0.01, 1000), (12, 4, 3), (7, 1, 7)]
)
def test_s_and_c_set_the_number_of_regret_updates(simulations, rate, updates):
    search = searcher("leduc", expansions_per_update=rate)
    search.search(start(search.game), simulations)
    assert search.spent["regret_updates"] == updates


@pytest.mark.parametrize(("top_k", "added"), [(None, 7), (2, 2)])
def test_an_expansion_adds_the_top_k_moves_by_prior(top_k, added):
    search = searcher("liars-dice:faces=4", top_k=top_k)
    prior = np.broadcast_to(np.arange(9, dtype=np.float32), (1, 4, 9))
    search.evaluator.logits = lambda queries: prior.copy()
    batch = Batch(search, start(search.game))
    batch.update()
    batch.open(np.array([2], np.int32), top_k)  # after the second lowest bid
    edges, table = batch.forest.edges_of(np.array([2])), batch.forest.edges
    assert table.branch[edges[table.child[edges] >= 0]].tolist() == list(range(9 - added, 9))
    np.testing.assert_allclose(table.policy[edges].sum(axis=0), 1)


def test_with_perfect_information_it_blocks_and_wins_and_asks_once_for_each_leaf():
    game = OpenGame(make_game("tic-tac-toe"))
    search = GTCFR(game, Ignorant(game))
    names = list(game.legal_moves(game.initial()[0]))
    for moves, best in ([0, 3, 1, 4], 2), ([0, 4, 1], 2):
        search.spent.clear()
        state = game.replay(moves=[names[move] for move in moves])
        policy = search.search(Roots.fresh(game, state[None]), 300).policy[0, 0]
        assert policy[game.parse_move(game.initial()[0], names[best])] > 0.9
        assert search.spent["evaluations"] <= 300 + 9


def test_kept_queries_are_ones_that_the_evaluator_was_asked():
    search, asked = searcher("leduc"), []

    def evs(queries):
        pairs = zip(queries.states, queries.beliefs, strict=True)
        asked.extend(state.tobytes() + beliefs.tobytes() for state, beliefs in pairs)
        return np.zeros_like(queries.beliefs)

    search.evaluator.evs = evs
    kept = search.search(start(search.game), 30, queries=60).queries
    pairs = zip(kept.states, kept.beliefs, strict=True)
    places = [asked.index(state.tobytes() + beliefs.tobytes()) for state, beliefs in pairs]
    assert len(places) == 60
    assert np.mean(places) / len(asked) == pytest.approx(0.5, abs=0.15)


def test_a_tilt_changes_play_and_costs_no_more_than_its_range():
    tree = public_tree("kuhn")
    tilts = np.array([[0, 0, 0], [0, 0, 0.02], [0, 0, -0.02]])  # for and against betting
    search, bets = searcher("kuhn", tilts), []
    for member in 1, 2:
        batch = Batch(search, start(tree.game, members=member))
        while len(leaves := batch.forest.leaves()):
            batch.open(leaves, None)
        for _ in range(2000):
            batch.update()
        policy = tree.normalised(batch.forest.edges.policy_sum[: tree.forest.num_edges])
        assert tree.exploitability(policy) < 0.02
        bets.append(batch.solution().policy[0, :, 2].mean())
    assert bets[0] > bets[1] + 0.3
