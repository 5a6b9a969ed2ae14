"""The search against a plain minimax, python-chess and positions whose answers are known."""

import re

import chess
import numpy as np
import pytest

from league.search.alphabeta.memory import MATE, MOST_ESTIMATE, SCALE
from league.search.alphabeta.positions import NODES_PER_SIMULATION, SIMULATIONS_PER_SLICE
from league.search.deadline import watching
from league.search.interface import ALL_LINES, Scope
from league.search.limits import Limits
from league_envs import make_game
from league_envs.core.game import PAD
from support.alphabeta import (
    CHESS,
    CONNECT_FOUR,
    agent_of,
    best,
    is_mated_within,
    legal_actions,
    random_states,
    searched,
)

GAME = make_game("chess")
RULES = GAME.state_rules()


def estimator(name):
    """The quantised network, in NumPy and from scratch."""
    agent = agent_of(name)
    rules, network = agent.game.state_rules(), agent.searcher.network.parts[0].quantised()

    def estimate(state):
        from league.nets.accumulator.inputs import encode

        planes, (context,) = encode(rules, state[None]).values()
        bits = np.flatnonzero(np.unpackbits(planes.view(np.uint8), bitorder="little"))
        sums = network.rows[rules.views[context[:2]][:, bits]].sum(axis=1) + network.biases[0]
        heads = network.heads[0, 2 * context[2] : 2 * context[2] + 2]
        total = np.float32((sums.clip(0, 255) ** 2 * heads).sum())
        score = int(total * network.scales[0] + network.offsets[0, context[2]])
        return max(-MOST_ESTIMATE, min(score, MOST_ESTIMATE))

    return estimate


def minimax(game, state, depth, estimate, loud_moves, height=0):
    """Past `depth`, the mover may stand on the estimate or play a forcing move."""
    if game.player(state[None])[0] < 0:
        return height - MATE if game.payoff(state[None])[0] else 0
    actions, scores = legal_actions(game, state), []
    if depth <= 0 and (loud := loud_moves(state)) is not None:
        actions, scores = loud, [estimate(state)]
    later = depth - 1, estimate, loud_moves, height + 1
    return max(scores + [-minimax(game, game.after(state, action), *later) for action in actions])


def loud_chess_moves(state):
    board = chess.Board(GAME.format_position(state))
    loud = [m for m in board.legal_moves if (m.promotion or 5 * board.is_capture(m)) == chess.QUEEN]
    return None if board.is_check() else [GAME.parse_move(state, move.uci()) for move in loud]


def loud_connect_four_moves(state):
    game = make_game("connect-four")

    def winning(state):
        return [a for a in legal_actions(game, state) if game.payoff(game.after(state, a)[None])[0]]

    passed = np.array([state[0] ^ state[1], state[1], state[2] + 1, 1 - state[3]])
    return winning(state) or (None if winning(passed) else [])


@pytest.mark.parametrize(
    ("position", "depth"),
    [
        ("8/5pk1/6p1/8/3P4/4PN2/8/6K1 w - - 0 1", 3),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 2),
        ("6k1/5ppp/8/8/8/8/5PPP/3R2K1 b - - 0 1", 3),
        ("8/P5k1/8/3n4/8/8/5p2/3K4 w - - 0 1", 2),
    ],
)
def test_without_pruning_chess_equals_minimax(position, depth):
    state, estimate = GAME.replay(position), estimator(CHESS)
    search = searched(CHESS, state, prune=False, depth=depth)
    wanted = minimax(GAME, state, depth, estimate, loud_chess_moves)
    assert search.rows[0].leader.scores.max() == wanted


def test_without_pruning_every_line_of_connect_four_equals_minimax():
    game, estimate = make_game("connect-four"), estimator(CONNECT_FOUR)
    sharpness, compared = agent_of(CONNECT_FOUR).settings.sharpness, 0
    for state in random_states(game, 4, 10, seed=1)[3::4]:
        roots = searched(CONNECT_FOUR, state, lines=7, prune=False, depth=3).roots()
        for action, value in zip(roots.actions[0], roots.values[0], strict=True):
            later = 2, estimate, loud_connect_four_moves, 1
            wanted = -minimax(game, game.after(state, action), *later)
            compared += abs(wanted) <= MOST_ESTIMATE
            assert value == pytest.approx(np.tanh(sharpness * wanted / SCALE), abs=2e-4)
    assert compared > 30


def test_every_mate_in_three_is_found_and_every_announced_mate_is_real():
    rng, mates = np.random.default_rng(5), []
    for _ in range(600):
        state = RULES.ending(rng)
        _, exact_value, exact_proof = best(searched(CHESS, state, prune=False, depth=5))
        if exact_value == 1 and exact_proof <= 5:
            action, value, proof = best(searched(CHESS, state, 20_000))
            assert (value, proof) == (1, exact_proof), GAME.format_position(state)
            mates.append((proof, GAME.format_position(GAME.after(state, action))))
    assert sum(proof == 5 for proof, _ in mates) >= 5
    for proof, position in mates:
        assert is_mated_within(chess.Board(position), proof // 2), position


def test_the_mates_of_a_public_suite_are_never_shorter_than_the_record(public_data):
    found = 0
    for line in (public_data / "chess-suites/matetrack.epd").read_text().splitlines()[::40]:
        position, _, rest = line.partition(" bm #")
        record = int(rest.partition(";")[0])
        _, value, proof = best(searched(CHESS, GAME.replay(position), 1500))
        if proof and value:
            found += 1
            assert value * record > 0 and (proof + 1) // 2 >= abs(record), position
    assert found > 10


@pytest.mark.parametrize(
    ("position", "move", "simulations"),
    [
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", 100_000),  # Morphy's mate in two
        ("8/8/p1p5/1p5p/1P5p/8/PPP2K1p/4R1rk w - - 0 1", "e1f1", 400_000),  # Several in a row
        ("1q1k4/2Rr4/8/2Q3K1/8/8/8/8 w - - 0 1", "g5h6", 100_000),
    ],
)
def test_known_zugzwangs(position, move, simulations):
    state = GAME.replay(position)
    action, value, _ = best(searched(CHESS, state, simulations))
    assert value > 0.3 and GAME.format_move(state, action) == move


def test_a_perpetual_check_saves_a_lost_game():
    state = GAME.replay("6k1/6p1/8/8/8/rq6/r7/4Q2K w - - 0 1")
    action, value, _ = best(searched(CHESS, state, 10_000))
    assert (GAME.format_move(state, action), value) == ("e1e8", 0)


def advise_along(position, lines):
    """One session, so that each search inherits the table of the last."""
    from league.agents.requests import MoveRequest, TreeCache

    agent, cache = agent_of(CHESS), TreeCache()
    for moves in lines:
        request = MoveRequest(position=position, moves=moves, simulations=3000)
        advice = agent.think(agent.pose(request), cache).advice
    return advice


def test_a_table_from_before_a_repetition_hides_neither_the_draw_nor_the_way_round_it():
    start, shuffle = "6k1/8/8/8/8/8/q7/6KN b - - 0 1", "a2b2 h1g3 b2a2 g3h1"
    saved = advise_along(start, ["", "a2b2", shuffle, f"{shuffle} a2b2 h1g3 b2a2"])
    assert (saved.move, saved.value) == ("g3h1", 0)
    winning = advise_along(start, ["", shuffle, f"{shuffle} a2b2 h1g3"])
    assert winning.move != "b2a2" and winning.value > 0.5
    assert next(c.value for c in winning.candidates if c.move == "b2a2") <= 0


@pytest.mark.parametrize(("clock", "mate"), [(0, 2), (97, 2), (98, None)])
def test_the_fifty_move_rule_comes_before_a_mate_that_the_table_knows(clock, mate):
    searcher, earlier = agent_of(CHESS).searcher, None
    for each in 0, clock:
        state = GAME.replay(f"7k/8/8/8/8/8/R7/1R4K1 w - - {each} 80")
        scope = Scope(earlier=earlier, earlier_rows=np.zeros(1, np.int32))
        earlier = searcher.begin(state[None], np.zeros(1, np.int32), None, scope)
        earlier.run(2000)
    assert best(earlier)[1:] == ((1, 2 * mate - 1) if mate else (0, 0))


def test_a_budget_gives_one_answer_however_it_is_sliced_or_batched():
    states = np.stack(random_states(GAME, 1, 40, seed=2)[10::10])
    searcher, scope = agent_of(CHESS).searcher, Scope(Limits(simulations=900), lines=ALL_LINES)
    together = searcher.begin(states, np.zeros(len(states), np.int32), None, scope)
    together.run(900)
    for row, state in enumerate(states):
        alone = searcher.begin(state[None], np.zeros(1, np.int32), None, scope)
        for simulations in 1, 2, 397, 500:
            alone.run(simulations)
        count = alone.roots().actions.shape[1]
        for own, batched in zip(alone.roots()[:6], together.roots()[:6], strict=True):
            np.testing.assert_allclose(own[0], batched[row, :count], rtol=1e-6)


CROWDED = [
    "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",
    "QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
    "rnbqkbnr/qqqqqqqq/qqqqqqqq/qqqqqqqq/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/RNBQKBNR w KQkq - 0 1",
    "n1n1n1nk/PPPPPP2/8/8/8/8/2pppppp/KN1N1N1N b - - 99999 1",
    "k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1",
]


@pytest.mark.parametrize("position", CROWDED)
def test_any_position_is_searched_in_short_slices_and_gives_legal_lines(position):
    state, counts = GAME.replay(position), [0]
    state = GAME.reopen(state)
    searcher = agent_of(CHESS).searcher
    search = searcher.begin(state[None], np.zeros(1, np.int32), None, Scope(lines=ALL_LINES))
    with watching(lambda: counts.append(search.progress().nodes)):
        search.run(5000)
    assert np.diff(counts).max() <= SIMULATIONS_PER_SLICE * NODES_PER_SIMULATION + GAME.max_legal
    count = search.roots().actions.shape[1]
    for line in search.lines(np.zeros(count, int), np.arange(count)):
        reached = state
        for action in line[line != PAD][:6].tolist():
            assert action in legal_actions(GAME, GAME.reopen(reached))
            reached = GAME.after(reached, action)


@pytest.mark.parametrize("threads", [1, 3])
def test_memory_stays_within_the_limit(threads):
    scope = Scope(Limits(megabytes=8), threads=threads)
    search = agent_of(CHESS).searcher.begin_jointly(GAME.initial(), [0, 1, 2], scope)
    search.run(15_000)
    assert 7 << 20 < search.bytes_used <= 8 << 20
    assert search.progress().memory_share > 0 and not search.is_out_of_memory


def test_connect_four_proofs_agree_with_the_exact_solver():
    game, proven = make_game("connect-four"), 0
    for state in [s for s in random_states(game, 60, 24, seed=3) if s[2] >= 16][::3]:
        action, value, proof = best(searched(CONNECT_FOUR, state, 2000))
        exact = game.solve_moves(state, 10**7)
        if proof:
            proven += 1
            assert exact[action] == value == max(exact.values())
    assert proven > 20


def test_every_short_mate_of_a_public_suite_is_found_at_its_length(public_data):
    lines = (public_data / "chess-suites/matetrack.epd").read_text().splitlines()
    short = [line.partition(" bm #") for line in lines if re.search(r" bm #[23];", line)]
    assert len(short) > 20
    for position, _, rest in short:
        _, value, proof = best(searched(CHESS, GAME.replay(position), 300_000))
        assert (value, proof) == (1, 2 * int(rest[0]) - 1), position
