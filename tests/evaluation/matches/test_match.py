import json
import math
from collections import defaultdict

import numpy as np
import pytest

import league
from league import match
from league.evaluation.matches import openings
from league.evaluation.matches.arena import Tally, play_games
from league.evaluation.matches.players import Player, RandomPlayer
from league_envs import make_game


class Perfect(Player):
    """At tic-tac-toe."""

    def choose(self, turns):
        results = [make_game("tic-tac-toe").solve_moves(turn.state, 10**6) for turn in turns]
        return [max(result, key=result.get) for result in results]


def records_of(path):
    return sorted(map(json.loads, path.read_text().splitlines()), key=lambda r: int(r["Round"]))


def test_with_no_options_it_plays_a_hundred_varied_games(cli):
    result = cli("match", "untrained:tic-tac-toe", "random", "--json").json
    assert result["games"] == 100 == result["wins"] + result["draws"] + result["losses"]
    assert result["distinct_games"] > 90
    assert 0 < result["elo_interval"][0] < result["elo"] < result["elo_interval"][1] < math.inf


def test_equal_players_split_every_pair_and_repeats_are_counted():
    league = "untrained:tic-tac-toe"
    result = match(league, league, games=20, simulations=30)
    assert (result["elo"], result["distinct_games"]) == (0, 10)
    assert match(league, league, games=20, simulations=30, opening_plies=0)["distinct_games"] == 1


def test_settings_apply_to_their_own_side(cli):
    league, weak = "untrained:tic-tac-toe", ["--set-a", "simulations=1", "--set-a", "member=1"]
    result = cli(
        "match", league, league, *weak, "--games", 40, "--simulations", 2000, "--json"
    ).json
    assert result["elo_interval"][1] < 0
    assert result["a"] == f"{league} simulations=1 member=1"


def test_random_tic_tac_toe_has_its_known_odds():
    game, rng = make_game("tic-tac-toe"), np.random.default_rng(0)
    played = play_games(game, [RandomPlayer(rng)] * 2, [openings.START] * 300, 600, seed=0)
    payoffs = [one.payoff for one in played]
    shares = [payoffs.count(payoff) / 600 for payoff in (1, 0, -1)]
    assert shares == pytest.approx([737 / 1260, 8 / 63, 121 / 420], abs=0.05)


def test_a_perfect_player_never_loses_from_either_seat():
    game, tally = make_game("tic-tac-toe"), Tally(make_game("tic-tac-toe"))
    players = [RandomPlayer(np.random.default_rng(0)), Perfect()]
    for played in play_games(game, players, [openings.START] * 20, 39, seed=0):
        tally.add(played)
    summary = tally.summary()
    assert (summary["games"], summary["wins"]) == (39, 0)
    assert summary["losses"] > 25


def test_each_opening_of_a_book_is_played_from_both_seats(tmp_path):
    book, out = tmp_path / "book.txt", tmp_path / "games.jsonl"
    book.write_text("44\n11\n77\n")
    match("untrained:connect-four", "random", games=6, simulations=10, book=book, out=out)
    seats = defaultdict(list)
    for record in records_of(out):
        seats[record["moves"][:2]].append(record["First"] == "random")
        game = make_game("connect-four")
        payoff = game.payoff(game.replay(moves=record["moves"])[None])[0]
        assert record["Result"] == {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[payoff]
    assert seats == {moves: [False, True] for moves in ("44", "11", "77")}


@pytest.mark.parametrize("spec", ["tic-tac-toe", "connect-four", "go:size=5", "chess960"])
def test_random_openings_differ_and_leave_play(spec):
    game = make_game(spec)
    starts = openings.at_random(game, 50, None, np.random.default_rng(0))
    states = np.stack([game.replay(moves=start.moves) for start in starts])
    assert len(np.unique(states, axis=0)) == 50
    assert (game.player(states) >= 0).all()


@pytest.mark.parametrize("spec", ["kuhn", "leduc", "liars-dice", "scotland-yard:map=glasses"])
def test_a_pair_of_hidden_games_is_dealt_the_same_hands(spec, tmp_path):
    match("random", "random", game=spec, games=20, out=tmp_path / "games.jsonl")
    hands = [(r["FirstHand"], r["SecondHand"]) for r in records_of(tmp_path / "games.jsonl")]
    assert hands[::2] == hands[1::2]
    assert len(set(hands)) > 1 or spec == "scotland-yard:map=glasses"


def test_random_kuhn_poker_has_its_known_value():
    game, rng = make_game("kuhn"), np.random.default_rng(0)
    played = play_games(game, [RandomPlayer(rng)] * 2, [openings.START] * 400, 800, seed=0)
    assert np.mean([abs(one.payoff) for one in played]) == pytest.approx(11 / 8, abs=0.05)


def test_a_league_of_a_hidden_game_wins_chips_from_random_play():
    result = match("untrained:kuhn", "random", games=1000, simulations=30)
    assert result["payoff_interval"][0] > 0
    assert result["score"] == pytest.approx(0.5 + result["payoff"] / 4)


def test_the_seed_fixes_the_match():
    first, again, other = (
        match("random", "random", game="leduc", games=30, seed=s) for s in (1, 1, 2)
    )
    assert first == again != other


def test_the_text_report(cli):
    report = cli("match", "random", "random", "--game", "tic-tac-toe", "--games", 10).out
    assert report.startswith("random (A) against random (B), at tic-tac-toe\n")
    assert "of 10 games are distinct" in report


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("random random", "--game connect-four"),
        ("untrained:tic-tac-toe untrained:connect-four", "names tic-tac-toe and connect-four"),
        ("untrained:tic-tac-toe random --games 0", "from 1 to"),
        ("untrained:tic-tac-toe random --timeout nan", "timeout"),
        ("untrained:tic-tac-toe random --simulations 0", "simulations is 0"),
        ("untrained:tic-tac-toe random --set-a member=9", "no member 9"),
        ("untrained:tic-tac-toe random --set-a member=one", "whole number"),
        ("untrained:tic-tac-toe random --set-a membr=1", "Did you mean 'member'"),
        ("untrained:tic-tac-toe random --set-a member", "KEY=VALUE"),
        ("untrained:tic-tac-toe random --set-b member=1", "random has no setting"),
        ("untrained:tic-tac-toe random --opening-plies 9", "leave no play"),
        ("untrained:tic-tac-toe random --opening-plies 2 --book b", "not both"),
        ("untrained:tic-tac-toe random --out games.pgn", "ends in .jsonl"),
        ("untrained:tic-tac-toe gtp:gnugo", "plays go, not tic-tac-toe"),
        ("random random --game kuhn --opening-plies 1", "the deal varies"),
    ],
)
def test_bad_input_is_refused(cli, arguments, reason):
    assert reason in cli("match", *arguments.split()).refusal


def test_records_are_never_overwritten(cli, tmp_path):
    out = tmp_path / "games.jsonl"
    out.write_text("mine")
    assert "exists" in cli("match", "random", "random", "--game", "kuhn", "--out", out).refusal
    assert out.read_text() == "mine"


def test_repeats_of_a_game_do_not_narrow_an_interval_or_settle_a_test():
    players = "builtin:connect-four", "untrained:connect-four"
    fixed = {"simulations": 4, "opening_plies": 0}
    once, often = (league.match(*players, games=games, **fixed) for games in (2, 60))
    assert often["distinct_games"] == 2
    for key in ("elo", "elo_interval", "payoff_interval"):
        assert often[key] == pytest.approx(once[key])
    assert often["first_player"]["elo_interval"] == pytest.approx(
        once["first_player"]["elo_interval"]
    )
    tested = league.match(*players, sprt=(0, 20), **fixed)
    assert tested["sprt"]["accepted"] is None and tested["sprt"]["exhausted"]
    assert tested["games"] < 300
    once, often = (league.rate(*players, games=games, **fixed)["ratings"][1] for games in (2, 60))
    assert often["elo_interval"] == pytest.approx(once["elo_interval"])
