"""Advice and selection under hidden information."""

from collections import defaultdict

import numpy as np
import pytest

import league
from league.agents.requests import MoveRequest, Position, SearchJob
from league.evaluation.books import Opening
from league.evaluation.matches.live import LiveGame
from league.recipes.registry import agent_for
from league.search.limits import Limits
from support.gtcfr import random_league, saved


def advise(team, question, simulations):
    job = SearchJob(question, Limits(simulations=simulations), "lcb", seed=0)
    return team.decide([job])[0].advice


def shares(advice):
    return {candidate.move: candidate.probability for candidate in advice.candidates}


@pytest.fixture(scope="module")
def leduc(tmp_path_factory):
    return saved(random_league("leduc"), tmp_path_factory.mktemp("leduc"))


@pytest.fixture(scope="module")
def stormy():
    return league.load("untrained:stormy-fate")


@pytest.mark.parametrize("simulations", [100, None, 1000])
def test_member_0_sails_into_the_storm_a_third_of_the_time(stormy, simulations):
    storm, calm = (
        stormy.advise(hand=hand, member=0, simulations=simulations) for hand in ("storm", "calm")
    )
    assert shares(storm)["sea"] == pytest.approx(1 / 3, abs=0.05)
    assert shares(calm)["sea"] > 0.95


@pytest.mark.parametrize("spec", ["leduc", "scotland-yard:map=glasses"])
def test_advice_does_not_depend_on_the_opponent_s_true_private_state(spec):
    """Real deals that look alike to the mover get one answer, whatever the other side holds."""
    team, rng = agent_for(random_league(spec)), np.random.default_rng(0)
    answers, secrets = defaultdict(set), defaultdict(set)
    for deal in range(12):
        live = LiveGame(team.game, deal, Opening("start", None, ()), [deal])
        for _ in range(2):
            turn = live.turn()
            view = turn.branches, turn.private
            answers[view].add(advise(team, Position(turn.state, *view), 8))
            secrets[view].add(live.private(1 - turn.seat))
            live.play(rng.choice(turn.actions))
    assert max(map(len, secrets.values())) > 1
    assert max(map(len, answers.values())) == 1
    assert len(set.union(*answers.values())) == len(answers)


def test_a_history_that_the_agent_never_plays_gets_finite_values_and_a_legal_move():
    dice = league.load("untrained:liars-dice:faces=3")
    assert shares(dice.advise(hand="1", simulations=200))["2-2"] < 1e-3
    for advice in (
        dice.advise("2-2 2-3", hand="1", simulations=200),
        dice.advise("1-1 1-2 1-3 2-1 2-2", hand="1", simulations=200),
    ):
        assert (advice.move, sum(shares(advice).values())) == ("liar", pytest.approx(1))
        assert all(abs(candidate.value) <= 1 + 1e-6 for candidate in advice.candidates)


def test_a_seed_draws_the_move_from_the_probabilities(stormy):
    def draws():
        return [stormy.advise(hand="storm", simulations=40, seed=seed) for seed in range(100)]

    drawn = draws()
    assert drawn == draws()
    share = np.mean([advice.move == "sea" for advice in drawn])
    assert share == pytest.approx(shares(drawn[0])["sea"], abs=0.12)


def test_one_question_gets_more_search_than_a_match_and_time_buys_whole_solves(leduc, cli):
    team = agent_for(random_league("kuhn"))
    assert team.advise(MoveRequest(hand="K")).simulations > team.check_simulations(None) == 300
    timed = cli("advise", leduc, "--hand", "Ks", "--seconds", 0.05, "--json").json
    again = cli("advise", leduc, "--hand", "Ks", "--simulations", timed["simulations"], "--json")
    assert timed["candidates"] == again.json["candidates"]


def test_purifying_and_thresholding_round_the_probabilities(stormy):
    for options in {"purify": True}, {"threshold": 0.4}:
        advice = stormy.advise(hand="storm", simulations=300, **options)
        assert (advice.move, shares(advice)) == ("land", {"land": 1, "sea": 0})
    assert shares(stormy.advise(hand="storm", threshold=0.2))["sea"] > 0.3


def test_the_board_may_be_given_apart_and_in_any_case(leduc, cli):
    options = "--simulations", 10, "--seed", 1, "--json"
    inline = cli("advise", leduc, "--moves", "rc/Qh/r", "--hand", "Ks", *options).json
    apart = cli("advise", leduc, "--moves", "rc/r", "--board", "qh", "--hand", " kS", *options).json
    assert inline == apart
    assert (inline["player"], len(inline["members"])) == (1, 3)
    assert {candidate["move"] for candidate in inline["candidates"]} == {"f", "c", "r"}


def test_mr_x_is_told_where_to_go_and_the_detectives_need_no_hand():
    glasses = league.load("untrained:scotland-yard:map=glasses")
    assert set(shares(glasses.advise("taxi 2 10", hand="7", simulations=4))) == {
        "taxi-6",
        "taxi-8",
        "taxi-9",
    }
    assert glasses.advise("taxi", simulations=4).move == "taxi-2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--moves rc/Qh --hand Qh", "the hand 'Qh' clashes with the board"),
        ("--moves rc --board Ks --hand ks", "the hand 'ks' clashes with the board"),
        ("--hand As", "'As' is not possible here; choose from Js"),
        ("--moves r", "give one, such as Js"),
        ("--moves rc --hand Ks", "chance moves next"),
        ("--moves rf --hand Ks", "the game is over"),
        ("--moves r --board Qh --hand Ks", "does not reach a board card"),
        ("--hand Ks --member 7", "there is no member 7"),
        ("--hand Ks --simulations 0", "give 1 to"),
        ("--hand Ks --threshold 1.5", "threshold"),
        ("--hand Ks --rule best", "not by 'best'"),
    ],
)
def test_a_bad_question_is_refused_by_name(leduc, cli, options, message):
    assert message in cli("advise", leduc, *options.split()).refusal


def team_with_table(games):
    """In seat 0 member 1 has the best worst case, and in seat 1 member 2 has."""
    team = agent_for(random_league("kuhn"))
    team.payoff_table.payoffs[:] = [[0, 0, -0.4], [0.3, 0.3, 0.1], [0.5, 0, -0.3]]
    team.payoff_table.payoff_games[:] = games
    return team


def test_the_selector_takes_the_best_worst_case_once_the_table_proves_it():
    assert team_with_table(1000).select() == (1, 2)
    assert team_with_table(10).select() == team_with_table(0).select("value") == (0, 0)
    assert team_with_table(10).select("value") == (1, 2)


def test_the_selector_keeps_one_member_for_a_seat_whatever_it_holds():
    team, chosen = team_with_table(1000), set()
    for moves in "", "c", "r", "cr":
        states, branches = team.game.history(moves=moves)
        for hand in range(3):
            advice = advise(team, Position(states[-1], tuple(branches), hand), 4)
            chosen.add((advice.player, advice.member))
    assert chosen == {(0, 1), (1, 2)}
