import numpy as np
import pytest

from league.recipes.holdem.local_best_response import Hand, Responder, respond
from league_envs import make_game
from league_envs.games.holdem.betting import CALL, FOLD, RAISE, may_fold
from league_envs.games.holdem.cards import LOW

GAME = make_game("holdem:stack=1000")
EVERY, NONE = np.ones(1326), np.zeros(1326)


def always_folding(state, branches):
    return {FOLD: EVERY, CALL: NONE} if may_fold(state[None], 0) else {CALL: EVERY}


def test_always_folding_loses_750():
    bound = respond(GAME, always_folding, 6, Responder([np.inf]))
    assert tuple(bound.mbb_per_hand) == pytest.approx((750, 750, 750))
    assert bound.exploitability == pytest.approx(75)


def test_checking_down_wins_nothing_in_any_hand():
    """Played with single deals, these hands would each win or lose a big blind."""
    bound = respond(GAME, lambda *_: {FOLD: NONE, CALL: EVERY}, 4, Responder())
    assert np.abs(bound.mbb_per_hand).max() < 150


def all_in_with(hands):
    return lambda *_: {FOLD: NONE, CALL: 1 - hands, RAISE + 1000: hands}


def kings_against_aces(responder):
    hand = Hand(GAME, all_in_with(1.0 * (LOW >= 48)), 0, responder, np.random.default_rng(0))
    hand.deal = [GAME.parse_private(GAME.initial()[0], 0, held) for held in ("KdKc", "AsAh")]
    hand.play()
    return hand.steps[1].branch


def test_the_responder_tracks_the_range():
    """It folds to a range of aces, and calls the same bet from any two cards at a profit."""
    assert kings_against_aces(Responder()) == FOLD
    assert respond(GAME, all_in_with(EVERY), 8, Responder()).mbb_per_hand.low > 0


@pytest.mark.parametrize("wait", range(4))
def test_the_responder_bets_only_once_it_has_waited(wait):
    """The league limps, checks, and folds to any bet."""

    def timid(state, branches):
        return always_folding(state, branches) if branches else {FOLD: NONE, CALL: EVERY}

    hand = Hand(GAME, timid, 0, Responder([1, np.inf], wait), np.random.default_rng(0))
    assert hand.play() == 100
    line = GAME.format_line(None, [step.branch for step in hand.steps])
    assert line.split("/")[::2][:-1] == ["cc"] * wait and line.endswith("f")


def test_a_waiting_responder_calls_even_aces():
    assert kings_against_aces(Responder(wait=1)) == CALL


def test_aivat_takes_the_luck_out_of_an_all_in():
    bound = respond(GAME, all_in_with(EVERY), 6, Responder(wait=1))
    assert np.abs(bound.mbb_per_hand).max() < 300  # A hand wins or loses 10,000.


def test_exploit_reports_a_lower_bound(cli):
    result = cli("exploit", "untrained:holdem", "--hands", 2, "--simulations", 3, "--json").json
    low, high = result["mbb_interval"]
    assert result["exact"] is False and result["hands"] == 2
    assert low <= result["mbb_per_hand"] <= high
    assert result["exploitability"] == pytest.approx(max(result["mbb_per_hand"] / 10, 0))
    text = cli("exploit", "untrained:holdem", "--hands", 2, "--simulations", 1, "--bets", "1,allin")
    assert "lower bound" in text.out and "AIVAT" in text.out
    assert (result["bets"], result["wait"], len(result["raw"]["mbb_interval"])) == ([], 0, 2)


@pytest.mark.parametrize(("options", "bets"), [((), [1, "allin"]), (("--bets", "none"), [])])
def test_a_responder_that_waits_bets_the_pot_or_all_in_by_default(cli, options, bets):
    asked = "--hands", 2, "--simulations", 1, "--wait", 3, *options
    result = cli("exploit", "builtin:holdem", *asked, "--json").json
    assert (result["bets"], result["wait"]) == (bets, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("untrained:holdem", "--hands", 1), "hands is 1"),
        (("untrained:holdem", "--bets", "big"), "big"),
        (("untrained:holdem", "--purify"), "too large to tabulate"),
        (("untrained:kuhn", "--hands", 10), "measured exactly"),
        (("untrained:kuhn", "--wait", 0), "measured exactly"),
        (("untrained:holdem", "--wait", 4), "give 0 to 3 rounds"),
        (("untrained:holdem", "--wait", -1), "give 0 to 3 rounds"),
        (("untrained:scotland-yard",), "league match"),
    ],
)
def test_exploit_refuses(cli, arguments, cause):
    assert cause in cli("exploit", *arguments).refusal


def test_puzzles_are_refused_before_anything_is_built(cli):
    assert "too large to hold whole" in cli("puzzles", "untrained:holdem").refusal
