"""Tic-tac-toe and Connect Four against OpenSpiel, published counts and slow twins."""

from functools import cache

import numpy as np
import pytest

from league_envs import TERMINAL, InputError, make_game
from league_envs.core.game import PAD
from league_envs.core.perft import perft
from league_envs.core.table import open_table, sample_rows
from league_envs.games.connect_four import features
from support.leagues import random_states

CONNECT_FOUR = make_game("connect-four")


@pytest.mark.parametrize("name", ["tic-tac-toe", "connect-four"])
def test_rules_agree_with_openspiel_over_random_games(name):
    pyspiel = pytest.importorskip("pyspiel")
    rng = np.random.default_rng(0)
    table = open_table(make_game(name), 3000, rng)
    peer = pyspiel.load_game(name.replace("-", "_"))
    twins = [peer.new_initial_state() for _ in range(3000)]
    rows = np.arange(3000)
    while len(rows):
        players, masks, payoffs = table.player(), table.action_mask(), table.payoff()
        for row in rows:
            twin = twins[row]
            assert players[row] == (TERMINAL if twin.is_terminal() else twin.current_player())
            assert np.flatnonzero(masks[row]).tolist() == twin.legal_actions()
            assert payoffs[row] == twin.returns()[0]
        rows = rows[players[rows] != TERMINAL]
        actions = sample_rows(masks[rows], rng)
        table.play(actions, rows)
        for row, action in zip(rows, actions, strict=True):
            twins[row].apply_action(action)
    assert set(table.payoff()) == {-1, 0, 1}


def test_published_path_counts():
    noughts = make_game("tic-tac-toe")
    assert perft(noughts, noughts.initial(), 9) == 127_872
    assert perft(CONNECT_FOUR, CONNECT_FOUR.initial(), 8) == 5_673_234


@pytest.mark.parametrize(("name", "plies"), [("tic-tac-toe", 4), ("connect-four", 15)])
def test_symmetries_commute_with_moves_and_keep_occupancy(name, plies):
    game, rng = make_game(name), np.random.default_rng(1)
    states = random_states(game, 300, plies)
    legal, movers = game.legal(states), game.player(states)
    moves = legal[np.arange(len(states)), sample_rows(legal != PAD, rng)]
    symmetries = rng.integers(game.num_symmetries, size=len(states), dtype=np.int32)
    children = game.step(states, moves)
    images = game.step(game.transform(states, symmetries), game.action_images()[symmetries, moves])
    np.testing.assert_array_equal(images, game.transform(children, symmetries))
    np.testing.assert_array_equal(game.occupancy(images, movers), game.occupancy(children, movers))


def wins_at(cells, cell):
    return any(cell in line and set(line) - {cell} <= cells for line in features.LINES.tolist())


def cells_of(plane):
    return {7 * column + 5 - row for row, column in zip(*np.nonzero(plane), strict=True)}


def threat_cells(discs, taken):
    return {c for line in features.LINES.tolist() for c in line if set(line) - {c} <= discs} - taken


def outlook_facts(mine, theirs, tops, parity):
    taken, facts, lowest = mine | theirs, [], []
    ours, others = threat_cells(mine, taken), threat_cells(theirs, taken)
    for column in range(7):
        cells = sorted(cell for cell in ours | others if cell // 7 == column)[:2]
        if cells:
            kinds = [(cell % 7, cell in ours, cell in others) for cell in cells]
            facts.append((parity, "column", *kinds, cells[0] in tops))
            lowest += [(kinds[0][0] % 2, *kinds[0][1:])] * (cells[0] not in tops)
    counts = {(kind, min(lowest.count(kind), 1 if all(kind[1:]) else 2)) for kind in lowest}
    facts.append((parity, "balance", frozenset(counts)))
    for side, discs, own, dangers in (0, mine, ours, others), (1, theirs, others, ours):
        moves = [cell for cell in tops if cell % 7 < 6 and cell + 1 not in dangers]
        forcing = decisive = building = 0
        for cell in moves:
            after = threat_cells(discs | {cell}, taken | {cell})
            urgent = after & (tops | {cell + 1})
            forcing += bool(urgent)
            decisive |= len(urgent) > 1 or any(below + 1 in after for below in urgent)
            building += bool(after - own - urgent)
        waiting = sum(cell + 1 not in own for cell in moves)
        facts.append((side, "options", min(forcing, 3), decisive, min(building, 2), waiting))
    return facts


def test_each_pattern_stands_for_one_fact_about_the_board():
    """The slow twin lists facts; the kernel's numbers must be a renaming of them."""
    states = np.concatenate([random_states(CONNECT_FOUR, 40, plies) for plies in (5, 14, 23)])
    rows_of_fact, rows_of_pattern = {}, {}
    for row, (own, other) in enumerate(CONNECT_FOUR.observe(states)):
        mine, theirs = cells_of(own), cells_of(other)
        heights, parity = (own + other).sum(axis=0).astype(int), len(mine | theirs) % 2
        tops = {7 * column + height for column, height in enumerate(heights)}
        facts = [(parity, "height", column, height) for column, height in enumerate(heights)]
        for line in features.LINES.tolist():
            if bool(mine & set(line)) != bool(theirs & set(line)):
                facts.append(tuple((c, c in mine, c in theirs, c in tops) for c in line))
        for cell in set(features.LINES.ravel().tolist()) - mine - theirs:
            owners = (wins_at(mine, cell), wins_at(theirs, cell))
            if any(owners):
                facts.append((parity, "threat", cell, owners, cell in tops))
        for fact in facts + outlook_facts(mine, theirs, tops, parity):
            rows_of_fact.setdefault(fact, []).append(row)
    for row, patterns in enumerate(CONNECT_FOUR.patterns(states)):
        for pattern in patterns[patterns != PAD]:
            rows_of_pattern.setdefault(pattern, []).append(row)
    assert sorted(rows_of_fact.values()) == sorted(rows_of_pattern.values())
    assert max(rows_of_pattern) < CONNECT_FOUR.num_patterns


def test_move_patterns_tell_wins_and_blocks_from_other_moves():
    states = random_states(CONNECT_FOUR, 200, 16)
    legal = CONNECT_FOUR.legal(states)
    found, meanings = CONNECT_FOUR.move_patterns(states, legal), {}
    for row, (own, other) in enumerate(CONNECT_FOUR.observe(states)):
        for slot, column in enumerate(legal[row][legal[row] != PAD]):
            cell = 7 * column + int((own + other)[:, column].sum())
            facts = [wins_at(cells_of(p), c) for p in (own, other) for c in (cell, cell + 1)]
            assert found[row, slot, 0] == cell
            assert meanings.setdefault(found[row, slot, 1], facts) == facts
    assert len(meanings) > 20
    assert max(meanings) < CONNECT_FOUR.num_move_patterns


def test_solver_equals_plain_minimax_in_endings():
    @cache
    def result_for_last_mover(key):
        state = np.array(key)
        if CONNECT_FOUR.player(state[None])[0] == TERMINAL:
            return abs(CONNECT_FOUR.payoff(state[None])[0])
        return -max(results(state).values())

    def results(state):
        moves = CONNECT_FOUR.legal_moves(state).values()
        return {m: result_for_last_mover(tuple(CONNECT_FOUR.after(state, m))) for m in moves}

    endings = [random_states(CONNECT_FOUR, 3000, plies)[:15] for plies in (34, 37, 40, 41)]
    for state in np.concatenate(endings):
        assert CONNECT_FOUR.solve_moves(state, 100_000) == results(state)


@pytest.mark.parametrize("name", ["Test_L3_R1", "Test_L2_R1", "Test_L2_R2"])
def test_solver_agrees_with_published_scores(name, public_data):
    lines = (public_data / "connect-four" / f"{name}.per_move.txt").read_text().splitlines()
    finished = 0
    for moves, _, *scores in (line.split() for line in lines[:60]):
        results = CONNECT_FOUR.solve_moves(CONNECT_FOUR.replay(moves=moves), 200_000)
        if results is not None:
            finished += 1
            assert results == {c: np.sign(int(s)) for c, s in enumerate(scores) if s != "x"}
    assert finished >= 30


def test_solver_gives_up_rather_than_guess():
    assert CONNECT_FOUR.solve_moves(CONNECT_FOUR.initial()[0], 10_000) is None


@pytest.mark.parametrize(
    ("moves", "message"),
    [("4444444", "move 7, '4', is illegal"), ("48", "move 2, '8'"), ("12121212", "already over")],
)
def test_an_illegal_move_is_named(moves, message):
    with pytest.raises(InputError, match=message):
        CONNECT_FOUR.replay(moves=moves)
