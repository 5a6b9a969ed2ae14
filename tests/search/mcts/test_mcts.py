import math

import numpy as np
import pytest

from league.search.config import SearchConfig
from league.search.mcts.forest import Forest
from league.search.roots import at_slots
from league_envs import CHANCE, TERMINAL, Game, make_game
from support.leagues import blank_network, hashed_network, random_states

FOUR, NOUGHTS, CONFIG = make_game("connect-four"), make_game("tic-tac-toe"), SearchConfig()


def search(game, states, network=hashed_network, **options):
    return Forest(game, states, np.zeros(len(states), np.int32), network, CONFIG, **options)


class SlowNode:
    """Textbook PUCT, for positions too early to meet the game's end."""

    def __init__(self, state):
        legal = FOUR.legal(state[None])
        logits, values, _ = hashed_network(state[None], legal, [0])
        self.state, self.actions = state, legal[0][legal[0] >= 0]
        weights = np.exp(logits[0, : len(self.actions)])
        self.priors, self.children = weights / weights.sum(), {}
        self.visits, self.total = 1, float(values[0])

    def score(self, slot):
        child = self.children.get(slot)
        worth = self.total / self.visits - CONFIG.unvisited_penalty
        worth, visits = (-child.total / child.visits, child.visits) if child else (worth, 0)
        return worth + CONFIG.exploration * self.priors[slot] * math.sqrt(self.visits) / (
            1 + visits
        )

    def simulate(self):
        slot = max(range(len(self.actions)), key=self.score)
        if slot in self.children:
            value = -self.children[slot].simulate()
        else:
            self.children[slot] = SlowNode(FOUR.after(self.state, self.actions[slot]))
            value = -self.children[slot].total
        self.visits, self.total = self.visits + 1, self.total + value
        return value


def test_puct_equals_its_slow_twin():
    states = random_states(FOUR, 12, 1)
    fast = search(FOUR, states)
    fast.run(40)
    roots = fast.roots()
    for row, state in enumerate(states):
        slow = SlowNode(state)
        for _ in range(40):
            slow.simulate()
        for slot, child in slow.children.items():
            assert roots.visits[row, slot] == child.visits
            assert roots.values[row, slot] == pytest.approx(-child.total / child.visits, abs=1e-5)


@pytest.mark.parametrize("max_leaves", [1, 64])
def test_a_tree_is_not_affected_by_its_batch(max_leaves):
    states = random_states(FOUR, 8, 12)
    together = search(FOUR, states, max_leaves=max_leaves)
    together.run(150)
    for row in range(len(states)):
        alone = search(FOUR, states[row : row + 1], max_leaves=max_leaves)
        alone.run(150)
        visits = alone.roots().visits[0]
        assert together.roots().visits[row, : len(visits)].tolist() == visits.tolist()


@pytest.mark.parametrize(("game", "plies"), [(NOUGHTS, 3), (NOUGHTS, 4), (FOUR, 34)])
def test_proofs_equal_the_exact_solver(game, plies):
    states = random_states(game, 2000, plies)[:30]
    tree = search(game, states, blank_network, max_leaves=8)
    tree.run(30_000)
    roots = tree.roots()
    assert roots.is_solved.all()
    for row, state in enumerate(states):
        exact = game.solve_moves(state, 10**6)
        assert exact[at_slots(roots.actions, roots.best_slots())[row]] == max(exact.values())
        for slot in np.flatnonzero(roots.proof[row]):
            assert roots.values[row, slot] == exact[roots.actions[row, slot]]


def test_gumbel_never_worsens_the_policy_when_values_are_exact():
    def oracle(states, legal, members):
        evaluation = hashed_network(states, legal, members)
        for row in np.flatnonzero(NOUGHTS.player(states) >= 0):
            evaluation.values[row] = max(NOUGHTS.solve_moves(states[row], 10**6).values())
        return evaluation

    states, rng = random_states(NOUGHTS, 100, 2), np.random.default_rng(0)
    tree = search(NOUGHTS, states, oracle)
    noise = rng.gumbel(size=(len(states), 7)).astype(np.float32)
    slots, policy = tree.run_gumbel(7, noise, CONFIG)
    prior = tree.roots().prior
    worth = np.array([list(NOUGHTS.solve_moves(state, 10**6).values()) for state in states])
    assert ((policy - prior) * worth).sum(axis=1).min() > -1e-5
    assert ((policy - prior) * worth).sum(axis=1).mean() > 0.2
    assert (at_slots(worth, slots) >= at_slots(worth, (np.log(prior) + noise).argmax(1))).all()


def test_sequential_halving_spends_its_budget_on_the_survivors():
    tree = search(FOUR, FOUR.initial(20))
    tree.run_gumbel(63, np.random.default_rng(0).gumbel(size=(20, 7)).astype(np.float32), CONFIG)
    assert np.sort(tree.roots().visits, axis=1).tolist() == [[3, 3, 3, 3, 10, 20, 21]] * 20


def test_an_intrinsic_reward_steers_the_search():
    def left_column(states, searchers, members):
        return FOUR.observe(states)[:, 1, :, 0].sum(axis=1)

    strengths = np.array([1, -1], np.float32)
    tree = search(FOUR, FOUR.initial(2), blank_network, reward=left_column, strengths=strengths)
    tree.run(100)
    assert tree.roots().visits[0, 0] > 80 > 5 > tree.roots().visits[1, 0]


def test_only_allowed_moves_are_searched():
    tree = search(FOUR, FOUR.replay(moves="112233")[None])
    tree.restrict(np.arange(7)[None] > 4)
    tree.run(50)
    assert tree.roots().visits[0, :5].sum() == 0
    assert tree.roots().best_slots()[0] > 4


class Table(Game):
    """A game listed node by node, as (player, children) or (TERMINAL, player 0's payoff)."""

    name, state_width, num_actions, max_legal, has_chance = "table", 1, 3, 3, True
    observe = occupancy = format_move = render = None

    def __init__(self, *nodes):
        self.nodes = nodes

    def initial(self, count=1):
        return np.zeros((count, 1), np.int64)

    def player(self, states):
        return np.array([self.nodes[s][0] for s in states[:, 0]], np.int32)

    def legal(self, states):
        counts = [len(rest) if who != TERMINAL else 0 for who, rest in self._at(states)]
        return np.array([[a if a < count else -1 for a in range(3)] for count in counts], np.int32)

    def step(self, states, branches):
        return np.array([[node[1][b]] for node, b in zip(self._at(states), branches, strict=True)])

    def payoff(self, states):
        return np.array([(who == TERMINAL) and rest for who, rest in self._at(states)], np.float32)

    def _at(self, states):
        return [self.nodes[s] for s in states[:, 0]]


@pytest.mark.parametrize("player", [0, 1])
def test_signs_follow_the_player_when_one_moves_twice(player):
    win = 1 - 2 * player
    game = Table(
        (player, [1, 2]), (TERMINAL, 0), (player, [3, 4]), (TERMINAL, -win), (TERMINAL, win)
    )
    tree = search(game, game.initial(), blank_network)
    tree.run(20)
    assert (tree.roots().best_slots()[0], tree.roots().values[0, 1]) == (1, 1)


def test_a_chance_node_is_worth_its_mean():
    ends = (TERMINAL, 0.2), (TERMINAL, 1), (TERMINAL, -1)
    game = Table((0, [2, 1]), (CHANCE, [3, 3, 4]), *ends)
    tree = search(game, game.initial(), blank_network)
    tree.run(200)
    assert tree.roots().values[0] == pytest.approx([0.2, 1 / 3])
