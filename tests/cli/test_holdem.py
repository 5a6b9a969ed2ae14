"""Hold'em as a poker student meets it, on the shipped league, whose figures are not pinned."""

import io
import json
import re
import shutil

import numpy as np
import pytest

import league
from league.recipes.presets import builtin_path
from league_envs import make_game
from league_envs.games.holdem.cards import HAND_BITS, bits_of, parse_cards
from league_envs.games.holdem.ranges import parse_range

TEAM, QUICK = "builtin:holdem", ("--simulations", 8)
FROM = "solve", "holdem", "--from", TEAM
BOARD, TO_RIVER = "Qh9s4d2c7s", "r250c/cc/cc/"
RIVER = "--board", BOARD, "--moves", TO_RIVER


@pytest.fixture(scope="module")
def team():
    return league.load(TEAM)


def test_advice_is_in_words_percentages_and_big_blinds(cli):
    asked = "advise", TEAM, "--stack", "100bb", "--board", "Qh9s4d", "--hand", "QJs", *QUICK
    text = cli(*asked, "--moves", "raise 3, call / check, bet 4.77").out
    for fact in (
        "stacks of 100 bb",
        "Flop Qh 9s 4d: BB checks, SB bets 4.77 bb",
        "Pot 10.77 bb: the big blind to act with QJs, and 97 bb behind",
        "% of the pot",
    ):
        assert fact in text
    advice = cli(*asked, "--moves", "r300c/cr777", "--json").json
    assert (advice["stack"], advice["pot"]) == (100, 10.77)
    rows = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]
    for c in advice["candidates"]:
        value = f"{c['value'] / 100:+.2f} bb"
        assert [c["label"], c["move"], f"{c['probability']:.1%}", value] in rows
    assert re.search(r"^fold +f +\S+% +-3.00 bb", text, re.M)


def test_a_push_or_fold_chart_needs_no_hand(cli, team):
    text = cli("advise", TEAM, "--stack", 10, "--chart", "--allowed", "fold,allin").out
    assert re.search(r"^A( 11111){13}$", text, re.M) and re.search(r"^2 .* fffff ", text, re.M)
    assert "Preflop" in text and "Pot 1.5 bb: the small blind to act with 1326 combos" in text
    share = team.advise(stack=10, chart=True, allowed="f r1000").chart["play"]["r1000"]
    assert re.search(rf"{share:.1%} +r1000 +all in for 10 bb", text)


def test_a_class_is_worth_the_mean_of_its_hands_which_play_differently(team):
    both, suited, offsuit = (
        team.advise(hand=hand, stack=10, allowed="f r1000") for hand in ("Q4", "Q4s", "Q4o")
    )
    assert (suited.candidates[0].move, offsuit.candidates[0].move) == ("r1000", "f")
    assert both.value == pytest.approx((4 * suited.value + 12 * offsuit.value) / 16, abs=1e-3)


@pytest.mark.parametrize(
    "command",
    [
        ("advise", TEAM, "--hand", "AA"),
        ("match", TEAM, "call"),
        ("exploit", TEAM),
        ("play", TEAM),
        (*FROM, *RIVER),
    ],
    ids=lambda command: command[0],
)
def test_a_stack_that_is_not_big_blinds_is_refused(cli, command):
    assert "chips, give 100" in cli(*command, "--stack", 10000).refusal
    assert "give big blinds" in cli(*command, "--stack", "12,5").refusal
    assert "10 to 200" in cli(*command, "--stack", "5bb").refusal


def test_a_missing_board_is_asked_for_by_its_street(cli):
    assert "the flop is dealt next" in cli("advise", TEAM, "--chart", "--moves", "cc").refusal


def test_other_games_have_no_stack_or_chart(cli):
    for command, *rest in ["advise"], ["match", "random"], ["play"], ["exploit"]:
        refusal = cli(command, "builtin:connect-four", *rest, "--stack", 100).refusal
        assert "a stack is for hold'em" in refusal
    assert "a chart is for hold'em" in cli("advise", "builtin:connect-four", "--chart").refusal
    assert cli("advise", "builtin:connect-four", "--allowed", "1", "--json").json["move"] == "1"


def test_a_match_and_a_responder_play_the_stack(cli):
    result = league.match(TEAM, "random", stack="12.5bb", games=4, simulations=4)
    assert (result["game"], result["stack"]) == ("holdem:stack=1250", 12.5)
    bound = league.exploit(TEAM, stack=10, hands=2, simulations=4).summary()
    assert (bound["game"], bound["stack"]) == ("holdem:stack=1000", 10)
    small = "match", "call", "fold", "--games", 2, "--stack", 20, "--game"
    assert "stack=40,blinds=1/2, with stacks of 20 bb" in cli(*small, "holdem:blinds=1/2").out
    assert "names its stacks" in cli(*small, "holdem:stack=400").refusal


def test_a_person_plays_in_words(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("moves\nraise 300\nhint\nall in\n"))
    screen = cli("play", TEAM, "--stack", 20, "--seat", "second", "--seed", 0, *QUICK).out
    assert "Preflop, pot 1.5 bb. You are the SB, with 19.5 bb behind" in screen
    assert "fold [f], call 0.5 bb [c], raise to 2 bb [r200], all in for 20 bb [r2000]" in screen
    assert "at most 20 bb, not 300 bb" in screen
    assert re.search(r"The league (folds|calls 19 bb)", screen)
    assert re.search(r"You (win 1|win 20|lose 20) bb|a draw", screen)


def test_a_spot_from_a_league_has_its_ranges_and_reads_back(cli, team, tmp_path):
    result = cli(*FROM, *RIVER, "--stack", 100, "--out", tmp_path / "spot.json", "--json").json
    spot = result["spot"]
    assert (spot["board"], spot["pot"], spot["stack"]) == (BOARD, 500, 9750)
    assert json.loads((tmp_path / "spot.json").read_text())["spot"].items() >= spot.items()
    states, branches = make_game(result["game"]).history(None, spot["from"]["moves"])
    is_live = HAND_BITS & bits_of(parse_cards(BOARD)) == 0
    ranges = team._agent.ranges_at(states[-1], tuple(branches)) * is_live
    for seat, own in zip(("oop", "ip"), ranges, strict=True):
        typed = parse_range(spot[seat]) * is_live
        np.testing.assert_allclose(typed, own / own.max(), rtol=5e-3, atol=1e-5)
    keys = "board", "oop", "ip", "pot", "stack", "bets", "raises", "max_raises"
    options = [f"--{key.replace('_', '-')}={spot[key]}" for key in keys]
    again = cli("solve", "holdem", *options, "--json").json
    assert (again["value"], again["chart"]) == (result["value"], result["chart"])


def test_moves_into_the_round_are_charted_at_their_true_sizes(cli, team):
    given = {"league": team, "stack": 30, "ip": "TT+,AK", "bets": 1, "max_raises": 1}
    result = league.solve_spot(BOARD[:8], moves="r250c/cc/cr527r1111", iterations=2, **given)
    spot, chart = result.details["spot"], result.details["chart"]
    assert (spot["bets"], spot["ip"], spot["from"]["ranges"]) == ("0.554,1", "TT+,AK", ["oop"])
    assert (chart["moves"], chart["player"], chart["pot"]) == ("cr527r1111", "ip", 1638)
    text = cli(*FROM, "--board", BOARD, "--moves", f"{TO_RIVER} all in", "--stack", 30).out
    assert "stacks of 30 bb" in text and "a pot of 5 bb and 27.5 bb behind" in text
    assert re.search(r"% +c +call 27.5 bb", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--board Qh9s4d2c", "needs the moves from the start"),
        ("--moves r250", "reach the preflop"),
        ("--moves r250c/Qh9s4d/c", "advise --chart"),
        ("--moves r250c/Qh9s4d/cc", "the turn is dealt next"),
        ("--moves r250c/Qh9s4d/r20000c", "nothing is left"),
        ("--moves r250c/Qh9s4d/cc/2c/r19000", "too near all in"),
        ("--moves r250c/Qh9s4d/cc/2c/r500r1500 --max-raises 0", "the moves need 1"),
        ("--moves r250c/Qh9s4d/cc/2c --pot 500", "leave out --pot"),
        ("--moves r250c/Qh9s4d/cc/2c --range QQ+", "both ranges are given"),
        ("--moves r250c/Qh9s4d/cc/2c --from builtin:connect-four", "a league of holdem"),
    ],
)
def test_a_spot_that_the_moves_do_not_give_is_refused(cli, options, message):
    assert message in cli(*FROM, *options.split()).refusal


def test_options_of_one_kind_of_spot_are_not_misread_for_the_other(cli):
    assert "blinds are the league's" in cli("solve", "holdem:stack=500", *FROM[2:], *RIVER).refusal
    assert "--from is for a spot of holdem" in cli("solve", "kuhn", *FROM[2:]).refusal
    assert "chips behind" in cli("solve", "holdem", "--board", BOARD, "--stack", "100bb").refusal


def test_a_spot_never_replaces_its_league(cli, tmp_path):
    copy = shutil.copy(builtin_path("holdem"), tmp_path / "team")
    assert "is an input" in cli(*FROM[:3], copy, *RIVER, "--out", copy, "--force").refusal
    spot = league.solve_spot(BOARD, league=copy, moves=TO_RIVER, iterations=1)
    with pytest.raises(league.InputError, match="is an input"):
        spot.save(copy, force=True)
