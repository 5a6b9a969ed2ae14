"""What a poker player is told, and that it is right."""

import numpy as np
import pytest
from scipy.optimize import linprog
from threadpoolctl import threadpool_info, threadpool_limits

from league.agents.requests import MoveRequest, Turn, read_question
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.holdem.search import HoldemSearch
from league_envs import TERMINAL, InputError
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import CALL, FOLD
from league_envs.games.holdem.cards import CLASS_OF_HAND, HANDS, format_hand
from league_envs.games.holdem.equities import matchups_on
from support.gtcfr import random_league
from support.holdem import APART, hand

LEAGUE = open_league("builtin:holdem")
TEAM = agent_for(LEAGUE)
ROYAL_BOARD = "r300c/AsKsQs/cc/Js/cc/Ts/r20000"


def ask(moves="", hand=None, team=TEAM, **options):
    return team.advise(MoveRequest(moves=moves, hand=hand, **options))


def shares(*question, **options):
    return {c.move: c.probability for c in ask(*question, **options).candidates}


def share_by_hand(move, moves="", team=TEAM, **options):
    request = MoveRequest(moves=moves, chart=True, strategy=True, **options)
    strategy = team.decide([team.pose(request)])[0].strategy
    return np.array([strategy.get(format_hand(h), {move: 0})[move] for h in range(HANDS)])


@pytest.fixture
def searches(monkeypatch):
    """The arguments of every search."""
    seen, solve = [], HoldemSearch.solve
    monkeypatch.setattr(
        HoldemSearch, "solve", lambda *given: seen.append(given[1:]) or solve(*given)
    )
    return seen


@pytest.fixture(scope="module")
def push_or_fold():
    """[H, H] the small blind's winnings in mbb, by each deal's chance, and the LP's value."""
    deals = APART / APART.sum()
    called = 10_000 * deals * matchups_on(0).against(np.eye(HANDS, dtype=np.float32))[:, :HANDS].T
    classes = np.eye(169)[CLASS_OF_HAND]
    chance, gain = classes.T @ deals @ classes, classes.T @ (called - 1000 * deals) @ classes
    # Choose the pushes, and for each of the big blind's classes what it takes off by calling.
    cost = -np.r_[1500 * chance.sum(axis=1), np.ones(169)]
    bounds = [(0, 1)] * 169 + [(None, 0)] * 169
    best = linprog(cost, np.c_[-gain.T, np.eye(169)], np.zeros(169), bounds=bounds)
    return deals, called, -best.fun - 500


@pytest.mark.parametrize(
    ("pushing", "calling"),
    [
        ({"allowed": "f r1000"}, {}),
        ({"search": {"opens": [], "limp": False}}, {"search": {"opens": "none", "limp": "false"}}),
    ],
)
def test_push_or_fold_at_10_big_blinds_is_within_10_mbb_of_exact(push_or_fold, pushing, calling):
    deals, called, value = push_or_fold
    pushes = share_by_hand("r1000", stack=10, **pushing)
    calls = share_by_hand("c", "r1000", stack=10, **calling)
    answered = np.minimum(pushes @ called, 1000 * pushes @ deals).sum()
    least = answered - 500 * (1 - pushes) @ deals.sum(axis=1)
    most = np.maximum(called @ calls + 1000 * deals @ (1 - calls), -500 * deals.sum(axis=1)).sum()
    assert value == pytest.approx(-45, abs=1)  # as published
    assert value - 10 < least <= value <= most < value + 10
    assert pushes.mean() == pytest.approx(0.58, abs=0.02)


@pytest.mark.parametrize("member", [0, LEAGUE.members])
@pytest.mark.parametrize(
    ("moves", "board", "cards"),
    [
        ("r250c/c", "Qh9h4d", "AsJc"),
        ("cc/r217c/cr1000", "8s8d2c5c", "Kd9c"),
        ("r333c/cc/cc/c", "Th7h2h3s3d", "AcQh"),
    ],
)
def test_advice_does_not_depend_on_the_names_of_the_suits(moves, board, cards, member):
    def answer(names):
        renamed = str.maketrans("cdhs", names)
        flop = board[2:6] + board[:2] + board[6:] if names != "cdhs" else board
        options = {"board": flop.translate(renamed), "member": member, "simulations": 12}
        return ask(moves, cards.translate(renamed), agent_for(LEAGUE), **options).candidates

    assert answer("cdhs") == answer("shcd") == answer("dcsh")


def test_no_search_is_told_a_hand(searches):
    def told(cards):
        searches.clear()
        ask("r300c/Qh9s4d/cr777", cards, agent_for(LEAGUE), simulations=4)
        return list(searches)

    first = told("AsAd")
    np.testing.assert_equal(first, told("7c2h"))
    assert len(first) > 2


def test_earlier_decisions_are_not_solved_again_and_change_no_answer(searches):
    team, moves, options = agent_for(LEAGUE), "r250c/Qh9s4d/cc/2d/c", {"simulations": 40, "seed": 1}
    ask(moves[:-7], "QsJs", team, **options)
    assert len(searches) == 2
    later = ask(moves, "QsJs", team, **options)
    assert len(searches) == 3
    assert later == ask(moves, "QsJs", agent_for(LEAGUE), **options)


def test_advice_is_in_a_player_s_words_and_states_its_stack():
    opening, flop = ask(hand="AKs", stack=20), ask("r250c/c", "QsJs", board="Qh9s4d", stack=12.5)
    labels = {c.move: c.label for c in opening.candidates}
    assert labels == {
        "f": "fold",
        "c": "call 0.5 bb",
        "r250": "raise to 2.5 bb",
        "r2000": "all in for 20 bb",
    }
    assert {"check", "bet 1.65 bb (33% pot)", "all in for 10 bb"} < {
        c.label for c in flop.candidates
    }
    assert [(a.stack, a.pot) for a in (opening, flop, ask(hand="AA"))] == [
        (20, 1.5),
        (12.5, 5),
        (200, 1.5),
    ]
    assert 0 <= flop.exploitability_share < 0.01 and flop.simulations <= TEAM.default_simulations


def test_a_class_of_hands_plays_as_its_cell_of_the_chart():
    moves = "r250c/Qh9h4d/c"
    chart = ask(moves, chart=True).chart
    cell = chart["grid"][0][1]
    assert (cell["hand"], chart["board"], chart["pot"]) == ("AKs", "Qh9h4d", 500)
    for text in "AKs", "aks", " KA s":
        assert shares(moves, text) == pytest.approx(cell["play"], abs=1e-3)
    assert shares(moves, chart=True) == pytest.approx(chart["play"], abs=1e-3)
    assert shares(moves, "AhKh") != shares(moves, "AsKs") == shares(moves, "AcKc")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hand": "AKs", "stack": 9}, "plays 10 to 200"),
        ({"hand": "AKs", "stack": float("nan")}, "plays 10 to 200"),
        ({"hand": "AAs"}, "neither suited nor offsuit"),
        ({"hand": "77", "moves": "cc/7s7d7h"}, "no way to hold 77"),
        ({"hand": "AA", "allowed": [f"r{200 + n}" for n in range(13)]}, "at most 12"),
        ({}, "give one, such as AsKd or AKs"),
        ({"hand": "AA", "stack": 20, "moves": "r2500"}, "r200..r2000"),
        ({"hand": "AA", "search": {"optimism": 0}}, "has no setting 'optimism'"),
    ],
)
def test_a_bad_question_is_refused_by_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        ask(**options)


def test_any_legal_size_may_be_allowed():
    assert shares("", "AA", allowed="f r333") == pytest.approx({"r333": 1, "f": 0})


def test_an_opposing_bet_is_solved_at_its_true_size():
    """A full house that loses to quads alone wins the bet that was made, whatever its size."""
    for total in 217, 1033, 19_999:
        advice = ask(f"cc/KsKd7h/cc/7s/cc/2c/r{total}", "KhKc", simulations=24)
        values = {candidate.move: candidate.value for candidate in advice.candidates}
        assert (values["c"], values["f"]) == pytest.approx((total, -100), rel=1e-3)
        assert f"r{min(3 * total, 20_000)}" in values


@pytest.mark.parametrize(
    ("moves", "cards"),
    [("r20000", "KK"), ("r250c/Kh8d3c/cr600r20000", "8s8h"), ("r250r20000", "KK")],
)
def test_strong_hands_call_an_all_in(moves, cards):
    assert shares(moves, cards)["c"] > 0.98


@pytest.mark.parametrize(
    ("moves", "cards"),
    [
        (ROYAL_BOARD, "7h6h"),
        ("cc/AsKsQs/cc/Js/cc/Ts/r217", "3d2c"),
        ("cc/AsKsQs/r9000", "JsTs"),
        ("cc/7s7d7h/cc/7c/r15000", "As2d"),
        ("r250r777c/9c8c2d/cc/7c/cr1000r3333", "JcTc"),
    ],
)
def test_a_hand_that_cannot_lose_never_folds(moves, cards):
    for member in 0, TEAM.counters["tight"]:
        assert shares(moves, cards, member=member, simulations=8)["f"] == 0


def test_a_match_plays_the_strategy_that_advice_gives():
    """ACPC and Slumbot seat this same mover."""
    state, branches, private = read_question(TEAM.game, None, "r250c/Qd9h4d/r600", "JhTh")
    mover = agent_for(LEAGUE).mover(16, None, None, np.random.default_rng(0))
    (move,) = mover([Turn(None, branches, state, 1, private, [0, 1])])
    advised = share_by_hand("c", "r250c/Qd9h4d/r600", simulations=16)
    np.testing.assert_allclose(move.strategy[1][advised > 0], advised[advised > 0])
    assert advised[hand("JhTh")] + advised[hand("AhQh")] > 0


def test_a_counter_strategy_bluffs_a_player_who_folds_more_than_one_who_calls():
    def bluffs(kind):
        checks = share_by_hand(
            "c", "r250c/AsKd7h/cc/8c/cc/2s/c", member=TEAM.counters[kind], simulations=60
        )
        return 1 - checks[[hand(cards) for cards in ("6s4d", "5s3d", "9s4d", "Ts3d")]].mean()

    assert bluffs("tight") > bluffs("loose") + 0.3


def test_a_tilt_moves_a_member_and_leaves_member_0():
    def calls(tilt):
        settings = {"population": {"members": 2}, "network": {"width": 8}, "gtcfr": {"tilt": tilt}}
        team = agent_for(random_league("holdem", **settings))
        return [share_by_hand("c", team=team, member=m, simulations=16) for m in range(2)]

    plain, tilted = calls(0), calls(0.02)
    assert (plain[0] == tilted[0]).all() and np.abs(plain[1] - tilted[1]).mean() > 0.01


def test_a_search_uses_one_blas_thread(monkeypatch):
    seen, solve = set(), HoldemSearch.solve

    def spy(*given):
        seen.update(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas")
        return solve(*given)

    monkeypatch.setattr(HoldemSearch, "solve", spy)
    with threadpool_limits(2, "blas"):
        ask("", "AKs", agent_for(LEAGUE), simulations=1, allowed="f c")
    assert seen == {1}


@pytest.mark.parametrize("stack", ["100/250", "150", "450/300", "1200", "20000/900", "20000"])
def test_every_decision_of_a_wild_hand_has_a_strategy_and_finite_values(stack):
    team, rng = (
        agent_for(random_league(f"holdem:stack={stack}", network={"width": 8})),
        np.random.default_rng(1),
    )
    game, decisions = team.game, 0
    for member in 0, 0, 1, 3:
        state, branches = game.initial()[0], []
        while (player := team.rules.player(state[None])[0]) != TERMINAL:
            legal = game.legal(state[None])[0]
            legal = legal[legal > (FOLD if player >= 0 else PAD)]
            if player >= 0:
                line, _ = team.line(state, branches, member, int(rng.choice([1, 3])))
                np.testing.assert_allclose([*line.policy.sum(axis=1), *line.ranges.sum(axis=1)], 1)
                assert np.isfinite(line.evs).all() and line.played.any(axis=1).all()
                legal, decisions = (
                    [CALL, legal[int((len(legal) - 1) * rng.random() ** 4)]],
                    decisions + 1,
                )
            branches.append(int(rng.choice(legal)))
            state = game.after(state, branches[-1])
    assert decisions >= 4


def test_a_budget_in_time_is_kept_even_where_small_budgets_are_remembered():
    team, question = agent_for(LEAGUE), ("cc/Kh9s4d/cc/2d", "KsJs")
    for simulations in 4, 32:
        ask(*question, team, simulations=simulations, search={"target": 0})
    assert ask(*question, team, seconds=0.05, search={"target": 0}).simulations <= 32
