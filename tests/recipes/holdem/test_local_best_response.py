import numpy as np
import pytest

from league.recipes.holdem.local_best_response import respond
from league_envs import make_game
from league_envs.games.holdem.betting import CALL, FOLD, RAISE, may_fold
from league_envs.games.holdem.cards import LOW

GAME = make_game("holdem:stack=1000")
EVERY, NONE = np.ones(1326), np.zeros(1326)


def always_folding(state, branches):
    return {FOLD: EVERY, CALL: NONE} if may_fold(state[None], 0) else {CALL: EVERY}


def test_always_folding_loses_750():
    bound = respond(GAME, always_folding, 6, bets=[np.inf])
    assert tuple(bound.mbb_per_hand) == pytest.approx((750, 750, 750))
    assert bound.exploitability == pytest.approx(75)


def test_checking_down_wins_nothing_in_any_hand():
    """Played with single deals, these hands would each win or lose a big blind."""
    bound = respond(GAME, lambda *_: {FOLD: NONE, CALL: EVERY}, 4)
    assert abs(bound.mbb_per_hand.value) < 150


def test_the_responder_tracks_the_range():
    """It folds to a range of aces, and calls the same bet from any two cards at a profit."""

    def all_in_with(hands):
        return lambda *_: {FOLD: NONE, CALL: NONE, RAISE + 1000: hands}

    aces = respond(GAME, all_in_with((LOW >= 48) + 1e-12), 2)
    assert aces.mbb_per_hand.value == pytest.approx(-1000, abs=5) and aces.exploitability == 0
    assert respond(GAME, all_in_with(EVERY), 40).mbb_per_hand.value > 0


def test_exploit_reports_a_lower_bound(cli):
    result = cli("exploit", "untrained:holdem", "--hands", 2, "--simulations", 3, "--json").json
    low, high = result["mbb_interval"]
    assert result["exact"] is False and result["hands"] == 2
    assert low <= result["mbb_per_hand"] <= high
    assert result["exploitability"] == pytest.approx(max(result["mbb_per_hand"] / 10, 0))
    text = cli("exploit", "untrained:holdem", "--hands", 2, "--simulations", 1, "--bets", "1,allin")
    assert "lower bound" in text.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("untrained:holdem", "--hands", 1), "hands is 1"),
        (("untrained:holdem", "--bets", "big"), "big"),
        (("untrained:holdem", "--purify"), "too large to tabulate"),
        (("untrained:kuhn", "--hands", 10), "measured exactly"),
        (("untrained:scotland-yard",), "league match"),
    ],
)
def test_exploit_refuses(cli, arguments, cause):
    assert cause in cli("exploit", *arguments).refusal


def test_puzzles_are_refused_before_anything_is_built(cli):
    assert "too large to hold whole" in cli("puzzles", "untrained:holdem").refusal
