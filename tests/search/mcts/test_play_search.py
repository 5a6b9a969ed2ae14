"""What play adds to textbook PUCT: a later policy, sharper backups, forced visits, kept trees."""

import math

import numpy as np
import pytest

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.config import PlayConfig, TreeConfig
from league.search.mcts.evaluator import StagedEvaluator, Valuation
from league.search.mcts.forest import Forest
from league.search.roots import at_slots
from league_envs import make_game
from support.leagues import blank_network, hashed_network, random_states

FOUR, NOUGHTS = make_game("connect-four"), make_game("tic-tac-toe")


def line_of(forest, tree, slot):
    return [move for move in forest.lines(np.array([tree]), np.array([slot]))[0] if move >= 0]


class Staged(StagedEvaluator):
    """`hashed_network`, with a weight for each value."""

    def __init__(self, game, weigh=np.ones_like):
        self.game, self.weigh, self.policies = game, weigh, 0

    def value(self, states, latents):
        logits, values, intrinsic = hashed_network(states, self.game.legal(states), latents)
        return Valuation(values, intrinsic, self.weigh(values), logits)

    def logits(self, states, legal, embedding):
        self.policies += len(states)
        return embedding.copy()


def search(game, states, network, config=None, **options):
    latents = np.zeros(len(states), np.int32)
    return Forest(game, states, latents, network, config or PlayConfig(), **options)


def test_a_policy_that_comes_later_changes_nothing_but_the_work():
    states, staged = random_states(FOUR, 6, 9), Staged(FOUR)
    early, late = (search(FOUR, states, n, max_leaves=4) for n in (hashed_network, staged))
    for tree in early, late:
        tree.run(45)
    np.testing.assert_equal(tuple(early.roots()), tuple(late.roots()))
    assert staged.policies < 0.8 * late.spent.sum()


def weight_of(values):
    return 0.5 + np.abs(values)


class SlowNode:
    """From the definitions, for positions too early to meet the game's end."""

    def __init__(self, state, config, temperature):
        legal = FOUR.legal(state[None])
        logits, values, _ = hashed_network(state[None], legal, [0])
        self.state, self.config, self.actions = state, config, legal[0][legal[0] >= 0]
        priors = np.exp(logits[0, : len(self.actions)] / temperature)
        self.priors, self.children, self.visits = priors / priors.sum(), {}, 1
        self.value = self.own = float(values[0])
        self.weight = weight_of(self.own)

    def score(self, slot):
        config, child = self.config, self.children.get(slot)
        value = -child.value if child else self.value - config.unvisited_penalty
        constant = config.exploration * (
            1 + config.exploration_growth * math.log(1 + self.visits / 200)
        )
        return value + constant * self.priors[slot] * self.weight**0.5 / (
            1 + (child.weight if child else 0)
        )

    def simulate(self):
        slot = max(range(len(self.actions)), key=self.score)
        if slot in self.children:
            weight = self.children[slot].simulate()
        else:
            state = FOUR.after(self.state, self.actions[slot])
            self.children[slot] = SlowNode(state, self.config, self.config.prior_temperature)
            weight = self.children[slot].weight
        self.visits, self.weight = self.visits + 1, self.weight + weight
        parts = [(-child.value, child.weight) for child in self.children.values()]
        assured = max(value - 0.15 / weight**0.5 for value, weight in parts)
        values, weights = np.transpose([*parts, (self.own, weight_of(self.own))])
        shortfalls = self.config.backup_sharpness * np.maximum(assured - values, 0)
        self.value = np.average(values, weights=weights / (1 + shortfalls**2))
        return weight


def test_plays_search_equals_its_slow_twin():
    config, states = PlayConfig(forced_share=0), random_states(FOUR, 6, 1)
    fast = search(FOUR, states, Staged(FOUR, weight_of), config)
    fast.run(40)
    roots = fast.roots()
    for row, state in enumerate(states):
        slow = SlowNode(state, config, config.prior_temperature * config.root_temperature)
        for _ in range(40):
            slow.simulate()
        for slot, child in slow.children.items():
            assert roots.visits[row, slot] == child.visits
            assert roots.values[row, slot] == pytest.approx(-child.value, abs=1e-4)


@pytest.mark.parametrize(("game", "plies"), [(NOUGHTS, 3), (FOUR, 34)])
def test_proofs_still_equal_the_exact_solver(game, plies):
    states = random_states(game, 2000, plies)[:20]
    tree = search(game, states, blank_network, max_leaves=64)
    tree.run(30_000)
    roots = tree.roots()
    assert roots.is_solved.all()
    best = at_slots(roots.values, roots.best_slots()).tolist()
    assert best == [max(game.solve_moves(state, 10**6).values()) for state in states]


MATES = [
    ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", 2),  # Morphy's
    ("r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1", "f6a6", 3),
    ("r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1", "f8c5", 3),
]


@pytest.mark.parametrize(("fen", "key", "moves"), MATES)
def test_a_short_mate_is_proven_though_the_network_hates_its_key(fen, key, moves):
    game = make_game("chess")
    state = game.parse_position(fen)
    action, after = game.parse_move(state, key), game.replay(fen, key)

    network = agent_for(open_league("builtin:chess-alphazero")).evaluator

    def hateful(states, legal, members):
        found = network(states, legal, members)
        found.logits[(states == state).all(axis=1)[:, None] & (legal == action)] = -100
        found.values[(states == after).all(axis=1)] = 0.99
        return found

    tree, starved = (
        search(game, state[None], hateful, c, max_leaves=64) for c in (None, TreeConfig())
    )
    tree.run(400_000)
    starved.run(2000)
    roots = tree.roots()
    best = roots.best_slots()[0]
    assert (roots.actions[0, best], roots.values[0, best]) == (action, 1)
    assert roots.proof[0, best] == 2 * moves - 1
    assert starved.roots().visits[0, best] == 0


def test_a_kept_tree_goes_on_as_if_it_had_never_moved():
    config, states = PlayConfig(root_temperature=1), random_states(FOUR, 5, 6)
    earlier = search(FOUR, states, Staged(FOUR), config)
    earlier.run(300)
    before = earlier.roots()
    slots = before.visits.argmax(axis=1)
    later = search(FOUR, FOUR.step(states, at_slots(before.actions, slots)), Staged(FOUR), config)
    later.inherit(earlier, np.arange(len(states), dtype=np.int32))
    kept = later.roots()
    for row, slot in enumerate(slots.tolist()):
        line = line_of(earlier, row, slot)
        assert line_of(later, row, kept.actions[row].tolist().index(line[1])) == line[1:]
    is_open = at_slots(before.proof, slots) == 0
    assert (kept.visits.sum(axis=1) == at_slots(before.visits, slots) - 1)[is_open].all()
    later.run(100)
    assert (later.roots().visits.sum(axis=1) == kept.visits.sum(axis=1) + later.spent).all()


def test_a_tree_is_not_kept_for_the_same_board_with_another_past():
    game, shuffle = make_game("chess"), "g1f3 g8f6 f3g1 f6g8"
    earlier = search(game, game.initial(), blank_network)
    earlier.run(200)
    for moves, visits in ("", 200), (shuffle, 0), ("e2e4 e7e5 a2a3 a7a6 h2h3", 0):
        later = search(game, game.replay(None, moves)[None], blank_network)
        later.inherit(earlier, np.zeros(1, np.int32))
        assert later.roots().visits.sum() == visits


def test_kept_trees_prove_only_what_is_true_through_whole_games():
    states = random_states(NOUGHTS, 30, 1)
    tree = search(NOUGHTS, states, hashed_network, max_leaves=8)
    for _ in range(4):
        tree.run(150)
        roots = tree.roots()
        for row, slot in zip(*np.nonzero(roots.proof), strict=True):
            exact = NOUGHTS.solve_moves(states[row], 10**6)
            assert roots.values[row, slot] == exact[roots.actions[row, slot]]
        states = NOUGHTS.step(states, at_slots(roots.actions, roots.best_slots()))
        rows = np.flatnonzero(NOUGHTS.player(states) >= 0).astype(np.int32)
        states, earlier = states[rows], tree
        tree = search(NOUGHTS, states, hashed_network, max_leaves=8)
        tree.inherit(earlier, rows)
        assert tree.roots().visits.any()
