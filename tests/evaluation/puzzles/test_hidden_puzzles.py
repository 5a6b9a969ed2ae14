import pytest

import league
from league.recipes.student_of_games.puzzles import examiner_for
from league_envs import make_game


@pytest.mark.parametrize(
    ("game", "row", "losses"),
    [
        # Kuhn's published equilibria: a queen is indifferent to a bet, and a king must call.
        ("kuhn", {"moves": "r", "hand": "K"}, [3, 0]),
        ("kuhn", {"moves": "r", "hand": "J"}, [0, 1]),
        ("kuhn", {"moves": "cr", "hand": "Q"}, [0, 0]),
        ("stormy-fate", {"hand": "storm"}, [0, 0]),
        ("stormy-fate", {"moves": "land"}, [20, 0]),
    ],
)
def test_a_move_loses_what_it_gives_up_against_an_equilibrium(game, row, losses):
    puzzle = examiner_for(make_game(game)).parse(row)
    assert puzzle.losses == pytest.approx(losses, abs=0.01)
    assert puzzle.is_right.tolist() == [loss == 0 for loss in losses]


@pytest.mark.parametrize(
    "text",
    [
        "moves,hand\nr,K\nr,A\nr,J\n",
        "\ufeffHand;Moves\r\nk;bet\r\nA;r\r\nj;R\r\n\r\n",
        '\n{"moves": "r", "hand": "K"}\n{"moves": "r", "hand": "A"}\n{"moves": ["r"], "hand": "J"}',
    ],
)
def test_a_file_of_decisions_is_scored_by_value_lost(text, tmp_path, cli):
    path = tmp_path / "decisions.txt"
    path.write_bytes(text.encode())
    scores = cli("puzzles", "untrained:kuhn", path, "--simulations", 100, "--json").json
    assert (scores["puzzles"], [skipped["line"] for skipped in scores["skipped"]]) == (2, [3])
    assert "'A' is not possible here" in scores["skipped"][0]["reason"]
    assert (scores["solved"]["chance"], scores["value_lost"]["chance"]) == pytest.approx((0.5, 1))
    assert scores["solved"]["selector"] > 0.99
    assert scores["value_lost"]["selector"] < 0.01


def test_a_row_may_name_the_right_move_and_give_the_board_apart():
    examiner = examiner_for(make_game("leduc"))
    row = {"moves": "rc/r", "board": "Kh", "hand": "Ks"}
    assert examiner.parse(row).is_right.tolist() == [False, False, True]
    assert examiner.parse(row | {"avoid": "fold"}).is_right.tolist() == [False, True, True]


def test_more_search_loses_less_on_generated_decisions():
    team = league.load("untrained:leduc")
    little, more = (team.puzzles(limit=40, simulations=count) for count in (3, 40))
    assert little.puzzles == 40
    assert more.value_lost.single < little.value_lost.single / 2 < little.value_lost.chance


def test_a_file_of_another_kind_is_refused(tmp_path, cli):
    (tmp_path / "notes.txt").write_text("Bet a king.\n")
    assert "moves,hand" in cli("puzzles", "untrained:kuhn", tmp_path / "notes.txt").refusal
