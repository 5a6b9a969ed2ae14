"""One search of hold'em, against a slow twin, the LP and the spot solver."""

import numpy as np
import pytest

import league
from league.search.holdem.grouped_rivers import GroupedRivers
from league.search.holdem.line import Line
from league.solvers.spot.cfr import Pass
from league.solvers.spot.passes import FOLLOW
from league.solvers.spot.tree import Round
from league_envs import CHANCE, make_game
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import BOARD, CALL, DEAL, RAISE, SPENT
from league_envs.games.holdem.cards import HAND_BITS, HANDS, parse_cards
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.equities import completions
from league_envs.games.holdem.evaluator import strengths
from league_envs.games.holdem.ranges import parse_range
from league_envs.games.holdem.searched import SearchedHoldem
from support.holdem import APART, GAME, late_search, random_ranges, widened
from support.spots import SlowSpot

TURN = GAME.replay(moves="r500c/AsKd7h/cc/4c")
RIVER = GAME.replay(moves="r500c/AsKd7h/cc/4c/cc/2s")
RANGES = "KK+,AKs,A5s:0.5,65s,QJs:0.3", "77,AK:0.7,KQs,QJs,5h3h"
SIZES = {"bets": [0.5, 1], "raises": [1], "max_raises": 2, "all_in": 0}


def typed_ranges(state):
    return np.array([parse_range(text) for text in RANGES]) * GAME.possible(state[None])[0]


def slow_river():
    return SlowSpot("AsKd7h4c2s", *RANGES, 1000, 19_500, [0.5, 1], [1], 1)


def line_from(search, state, ranges):
    ones = np.ones((2, HANDS))
    return Line(search, state, ranges, ones, 0 * ones, np.zeros(1, int))._solve()


def test_the_kernel_s_updates_are_those_of_its_slow_twin():
    search, slow = late_search(1, **SIZES), slow_river()
    tree = Round(RIVER[None], search.rules.sizing)
    cfr = search.begin(tree, typed_ranges(RIVER)[:, None])
    cfr.run(8)
    averages = slow.discounted_cfr(8)
    assert len(averages) == len(tree.decision_at)
    for node, mover in zip(tree.decision_at, tree.decisions.mover, strict=True):
        found = cfr.first.strategy(node)[slow.hands[mover]]
        np.testing.assert_allclose(found, averages[tree.lines[node]], atol=2e-3)


def test_a_river_search_agrees_with_the_lp_and_knows_how_far_it_got():
    slow, ranges = slow_river(), typed_ranges(RIVER)
    solved = late_search(5000, **SIZES, target=2e-4).solve(RIVER, ranges)
    tree, table = solved.tree, {}
    for node, mover in zip(tree.decision_at, tree.decisions.mover, strict=True):
        reach = solved.reach[tree.children(node)][:, slow.hands[mover]].T + 1e-30
        for name, row in zip(slow.names(mover, tree.lines[node], 0), reach, strict=True):
            table[name] = dict(zip(tree.moves[node], row / row.sum(), strict=True))
    error = (slow.best_response(0, table) + slow.best_response(1, table)) / 2
    assert solved.exploitability_share <= 1e-4 and solved.updates < 5000
    assert solved.exploitability_share == pytest.approx(error / 1000, abs=1e-5)
    assert slow.value(table) == pytest.approx(slow.lp_value(), abs=0.2)


def test_a_search_ends_at_its_target_or_else_at_its_budget():
    ranges = random_ranges(RIVER[None])[0]
    rough, fine, cut = (
        late_search(updates, target=target).solve(RIVER, ranges)
        for updates, target in ((1000, 0.04), (1000, 0.004), (40, 0.004))
    )
    assert rough.updates < fine.updates < 1000 and cut.updates == 40
    assert fine.exploitability_share <= 0.002 < rough.exploitability_share <= 0.02
    assert cut.exploitability_share > 0.002


def test_grouped_rivers_agree_with_their_slow_twin():
    """Before any update all moves are as likely: a check, or a pot bet that is called or not."""
    sizing = HoldemConfig(bets=[1], max_raises=1, all_in=0).sizing
    tree, board = Round(TURN[None], HoldemConfig().sizing), int(TURN[BOARD])
    reach = random_ranges(TURN[None].repeat(len(tree.deals), 0))[:, 1]
    rivers = GroupedRivers(tree, tree.deals[:17], sizing, np.ones(HANDS, np.float32), 5)
    met, deals = reach[:17] @ APART, rivers.forecast.deals
    found = rivers.values(Pass(0, FOLLOW), widened(reach[:17]), widened(met))
    row, some = int(np.argmin(tree.stakes[deals])), np.flatnonzero(HAND_BITS & board == 0)[::29]
    shown, added = np.zeros((2, len(some)))
    for full, hands, ends in zip(completions(board), *rivers.forecast[2:4], strict=True):
        power, is_live, band = strengths(HAND_BITS | full), HAND_BITS & full == 0, np.zeros(HANDS)
        band[hands] = np.searchsorted(ends, np.arange(len(hands)), side="right")
        assert (np.diff(band[hands])[np.diff(power[hands]) == 0] == 0).all()
        meets = is_live[some, None] * is_live * reach[row]
        shown += (np.sign(power[some, None] - power) * meets * APART[some]).sum(axis=1) / 44
        # In stakes: ¼ checked down, ⅜ called for 3, and folds that win 1 in ¼ and lose it in ⅛.
        wins = np.sign(band[some, None] - band)
        added += (((1 / 4 + 9 / 8 - 1) * wins + 1 / 8) * meets).sum(axis=1)
    slow = 500 * (shown + added * met[row, some] / (46 * 46 / 48))
    np.testing.assert_allclose(found[row, some], slow, atol=0.05)


def test_a_turn_search_has_nearly_the_value_of_the_exact_spot():
    sizes, game = {"bets": [1], "raises": [1], "max_raises": 1}, make_game("holdem:stack=4500")
    state, search = game.replay(moves="r500c/AsKd7h/cc/4c"), late_search(1, game, **sizes, all_in=0)
    ranges = "22+,A2s+,K9s+,Q9s+,J9s+,T9s-54s,ATo+,KQo", "22-JJ,A2s-AQs,K5s+,Q8s+,T8s-64s,A8o-AQo"
    weights = np.array([parse_range(text) for text in ranges]) * game.possible(state[None])[0]
    cfr = search.begin(Round(state[None], search.rules.sizing), weights[:, None])
    cfr.run(150)
    value = cfr.root_values(0)[0] @ weights[0] / (weights[0] @ APART @ weights[1])
    sizes["max_raises"] = 0
    spot = league.solve_spot("AsKd7h4c", *ranges, pot=1000, stack=4000, **sizes, target="0.1%")
    assert value == pytest.approx(spot.value, abs=10)


@pytest.mark.parametrize("total", [1211, 2345, 20_000])
def test_no_hand_gains_by_a_bet_that_the_tree_lacks(total):
    ranges = random_ranges(RIVER[None])[0]
    before = line_from(late_search(1000, max_raises=1, all_in=0, target=1e-3), RIVER, ranges)
    after, board = before.after(RAISE + total), int(RIVER[BOARD])
    folds, calls = ranges[1] * after.policy.T
    power, is_live = strengths(HAND_BITS | board), HAND_BITS & board == 0
    won = (APART * np.sign(power[:, None] - power)) @ calls * total + APART @ folds * 500
    gains = won / (APART @ ranges[1]) - before.evs.max(axis=1)
    assert gains[is_live].clip(0).mean() < 5  # of a pot of 1,000
    assert 0 < calls.sum() < 1


def test_a_river_keeps_the_turn_s_promises_to_the_other_seat():
    search = late_search(100, bets=[1], max_raises=2)
    line = line_from(search, TURN, random_ranges(TURN[None])[0]).after(RAISE + 1500).after(CALL)
    excess = {None: 0.0, 1: 0.0}
    for card in parse_cards("2s9d5hKc"):
        entry = line.after(DEAL + card, 1).entry
        for seat in excess:
            best = line.after(DEAL + card, seat).evs.max(axis=1)
            excess[seat] += entry.optional @ (best - entry.promised).clip(0) / line.state[SPENT]
    assert excess[1] < 0.8 * excess[None]


@pytest.mark.parametrize("stack", ["100/250", "150", "201", "450/300", "1200", "20000/900"])
def test_abstract_bets_are_legal_and_distinct(stack):
    game, rng = make_game(f"holdem:stack={stack}"), np.random.default_rng(0)
    config = HoldemConfig(opens=(2, 2.5), bets=(0.01, 0.3, 0.33, 1, 5), raises=(0.5, 0.6))
    rules, decisions = SearchedHoldem(game, config), 0
    for _ in range(30):
        state = game.initial()
        while (player := rules.player(state)[0]) >= CHANCE:
            whole = searched = odd = game.legal(state)[0]
            if player != CHANCE:
                searched, decisions = rules.legal(state)[0], decisions + 1
                odd = rules.odd_branches(state, rng.random(1))
            searched, odd = searched[searched != PAD], odd[odd != PAD]
            assert len(set(searched)) == len(searched) and np.isin([*searched, *odd], whole).all()
            assert set(whole[(whole != PAD) & (whole < RAISE)]) <= set(searched)
            state = game.step(state, rng.choice([*searched, *odd], 1))
    assert decisions >= 30
