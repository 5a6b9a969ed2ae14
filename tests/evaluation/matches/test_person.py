import io
import json

import numpy as np
import pytest

from league.evaluation.matches.openings import START
from league.evaluation.matches.person import Session
from league.evaluation.matches.players import RandomPlayer
from league_envs import make_game


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{t}\n" for t in typed.split())))
        outcome = cli("play", *arguments)
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run


def test_a_person_can_err_ask_win_and_save(play, tmp_path):
    out = tmp_path / "game.jsonl"
    screen = play(
        "undo 9 moves hint 1", "untrained:connect-four", "--moves", "121212", "--out", out
    )
    for line in ("made no move", "'9' is illegal", "1 2 3 4 5 6 7", "would play 1.", "You win."):
        assert line in screen
    record = json.loads(out.read_text())
    assert (record["First"], record["Result"], record["moves"]) == ("Human", "1-0", "1212121")


def test_the_league_moves_first_and_takes_its_win(play):
    screen = play("", "untrained:connect-four", "--moves", "121212", "--seat", "second")
    assert "The league plays 1." in screen
    assert screen.endswith("You lose.\n")


def test_undo_takes_back_a_move_and_its_reply(play, tmp_path):
    out = tmp_path / "game.sgf"
    play("c3 undo b2 resign", "untrained:go:size=5", "--simulations", 20, "--out", out)
    record = out.read_text()
    assert (record.count(";B["), record.count(";W[")) == (1, 1)
    assert ";B[bd]" in record
    assert "RE[W+R]" in record


def test_the_end_of_input_leaves_quietly(play, tmp_path):
    play("", "untrained:tic-tac-toe", "--out", tmp_path / "game.jsonl")
    assert not (tmp_path / "game.jsonl").exists()


def test_in_poker_the_other_hand_is_shown_only_at_the_end(play):
    screen = play("undo c c", "untrained:kuhn", "--seed", 1, "--simulations", 10).splitlines()
    assert any("no undo" in line for line in screen)
    assert [line for line in screen if "league's hand" in line] == [screen[-2]]


def test_a_secret_move_is_announced_by_its_public_side_alone():
    game, screen = make_game("scotland-yard:map=glasses"), []
    session = Session(
        game, RandomPlayer(np.random.default_rng(0)), 1, lambda _: "resign", screen.append
    )
    played = session.play(START, seed=0)
    announced = [line for line in screen if line.startswith("The league plays")]
    assert announced
    assert not any(action in line for action in played.actions for line in screen)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("random", "needs a league"),
        ("untrained:tic-tac-toe --seat white", "no seat 'white'"),
        ("untrained:connect-four --moves 9", "illegal"),
    ],
)
def test_bad_input_is_refused(cli, arguments, reason):
    assert reason in cli("play", *arguments.split()).refusal
