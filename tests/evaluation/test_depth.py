"""Strategic depth, from tables and from play."""

import math

import numpy as np
import pytest

import league
from league.evaluation.depth.lookahead import OpenLookahead
from league.evaluation.depth.playing import Position
from league_envs import CHANCE, TERMINAL, make_game
from support.leagues import random_states
from support.own_games import EXAMPLES

CSV = (EXAMPLES / "depth-tic-tac-toe.csv").read_text()
HEADER = "moves,legitimate,lookahead,execution,hidden,h,turns\n"


def table(tmp_path, text, name="game.csv", encoding="utf-8"):
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("file", "depth", "turns"),
    [("depth-tic-tac-toe.csv", 17.96, 9), ("depth-chess.yaml", 65.53, 40)],
)
def test_the_worked_examples(file, depth, turns, cli):
    result = cli("depth", EXAMPLES / file, "--json").json
    assert (round(result["depth"], 2), len(result["turns"])) == (depth, turns)
    assert str(depth) in cli("depth", EXAMPLES / file).out


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CSV.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        ("My game\n\n" + CSV.upper().replace(",", "\t") + "\t\t\n", "utf-16"),
        (CSV.replace(",moves,legitimate,", ',"Legal moves", Legitimate moves ,'), "utf-8"),
        (CSV.replace("\n", ",\n").replace("reply", '"réponse, first"'), "cp1252"),
        ("".join(f"|{row.replace(',', '|')}|\n|---|\n" for row in CSV.splitlines()), "utf-8"),
    ],
)
def test_a_table_reads_as_people_save_it(text, encoding, tmp_path):
    assert round(league.depth(table(tmp_path, text, encoding=encoding))["depth"], 2) == 17.96


def test_execution_and_hidden_factors_and_their_overrides(tmp_path):
    path = table(tmp_path, HEADER.replace(",", ";") + "8;5;2;50%;0,25\n8;5;2;1/2;0.25;0.5\n")
    assert [turn["depth"] for turn in league.depth(path)["turns"]] == [1.25 * 0.5, 0.5 * 0.5]
    assert league.depth(path, hidden_factor=1, lookahead=1)["depth"] == 25


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("4,5,1", "more legitimate moves (5) than legal (4)"),
        ("4,2,1,1.5", "execution is 1.5, which is out of range"),
        ("4,2,1,1,-0.1", "hidden is -0.1, which is out of range"),
        ("4,2,1,1,0,3", "the hidden factor is 3"),
        ("4,2,0", "the lookahead is 0"),
        ("4,2", "needs a value for lookahead"),
        ("0,0,1", "at least 1 move"),
        ("nan,2,1", "moves is 'nan', which is not a number"),
        ("4,2,1,1,0,1,1.5", "give a whole number"),
        ("4,2,1,1,0,1,1e9", "limit of 100,000 turns"),
        ("4,2,1,1,0,1,1,1", "more cells than the header"),
    ],
)
def test_a_bad_row_is_refused_with_its_place(row, message, tmp_path, cli):
    refusal = cli("depth", table(tmp_path, f"{HEADER}3,2,1\n\n{row}\n")).refusal
    assert "row 2 (line 4)" in refusal and message in refusal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "lookahead: 1\nturns: [{moves: 3, legitimate: 2}, {moves: 3, legitimate: 4}]",
            "row 2: it has more",
        ),
        ("turns: [{moves: 3, legitimat: 2}]", "row 1: 'legitimat' is unknown. Did you mean"),
        ("turns: [3]", "row 1: write it as"),
        ("turns: []", "has no turns"),
        ("game: chess", "needs one list"),
        ("version: 2\nturns: []", "upgrade"),
    ],
)
def test_bad_yaml_is_refused(text, message, tmp_path, cli):
    assert message in cli("depth", table(tmp_path, text, "game.yaml")).refusal


def test_tic_tac_toe_has_depth_only_for_those_who_cannot_see_to_the_end(cli):
    near = cli("depth", "tic-tac-toe", "--json").json
    assert 0 < near["interval"][0] < near["depth"] < near["interval"][1]
    assert near["turns"][0]["moves"] == 3  # corner, edge, centre
    assert near["turns"][0]["depth"] == pytest.approx(2 / 3)
    far = league.depth("tic-tac-toe", lookahead=8, games=30)
    assert (far["depth"], far["mean"]["legitimate"]) == (0, 0)
    assert far["mean"]["turns"] == 9  # Best-valued moves always draw.


def bound(game, state, turns, unknown):
    """Player 0's value by the definition, with `unknown` for all that lies past the horizon."""
    player = game.player(state[None])[0]
    if player == TERMINAL:
        return game.payoff(state[None])[0]
    if not turns:
        return unknown
    moves = game.legal_moves(state).values()
    values = [bound(game, game.after(state, m), turns - (player != CHANCE), unknown) for m in moves]
    if player == CHANCE:
        return np.dot(game.chance(state[None])[0, : len(values)], values)
    return min(values) if player else max(values)


@pytest.mark.parametrize(
    ("spec", "plies", "turns"),
    [
        ("tic-tac-toe", 3, 3),
        ("tic-tac-toe", 4, 1),
        ("openspiel:pig(winscore=5)", 2, 3),
        ("openspiel:dots_and_boxes", 7, 3),
    ],
)
def test_the_lookahead_agrees_with_plain_recursion(spec, plies, turns):
    if spec.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    game, outcomes = make_game(spec), set()
    judge = OpenLookahead(game, turns)
    judge._children_at_once = 20
    for state in np.concatenate([random_states(game, 5, plies + more) for more in range(3)]):
        sign = 1 - 2 * game.player(state[None])[0]
        found = judge(Position(state, (), 0, 0, np.ones(1)))
        worst, best = (
            np.array([sign * bound(game, game.after(state, m), turns, u) for m in found.actions])
            for u in (-sign, sign)
        )
        expected = (best > 1e-6) & (best > worst.max() - 1e-6) & (worst.max() < best.max() - 1e-6)
        assert found.is_legitimate.tolist() == expected.tolist()
        outcomes |= set(expected.tolist())
    assert outcomes == {False, True}


def test_the_hidden_share_comes_from_the_beliefs():
    first = league.depth("kuhn", games=20)["turns"][0]
    assert first["hidden_factor"] == pytest.approx(1 + math.log(2) / math.log(6))
    attacker, defender = league.depth("stormy-fate", games=20)["turns"]
    assert (attacker["hidden_factor"], defender["hidden_factor"]) == pytest.approx((1, 2))
    assert league.depth("kuhn", games=20, hidden_factor=1)["mean"]["hidden_factor"] == 1
    chase = league.depth("scotland-yard:map=glasses", games=3)["turns"]
    assert chase[0]["hidden_factor"] == 1 < chase[1]["hidden_factor"]  # Mr X sees everything.


def test_folding_is_never_seen_to_win():
    assert league.depth("kuhn", games=40)["turns"][2]["legitimate"] < 1


def test_a_leagues_search_rules_moves_out():
    shallow, deep = (
        league.depth("untrained:tic-tac-toe", games=3, simulations=n) for n in (9, 2000)
    )
    assert shallow["mean"]["lookahead"] < deep["mean"]["lookahead"]
    assert deep["turns"][0]["legitimate"] > 0 == deep["turns"][5]["legitimate"]
    poker = league.depth("builtin:leduc", games=6, simulations=20)
    assert poker["turns"][0]["hidden_factor"] == pytest.approx(1 + math.log(5) / math.log(30))
    assert poker["turns"][1]["hidden_factor"] < poker["turns"][0]["hidden_factor"]
    assert poker["depth"] > 0


def test_games_are_compared_and_plotted(tmp_path, cli):
    odd = table(tmp_path, "name: $\\x{$ [red]\nturns: [{moves: 2, legitimate: 1}]", "odd.yaml")
    command = "depth", "kuhn", odd, "--games", 5, "--plot", (plot := tmp_path / "depth.png")
    assert [r["game"] for r in cli(*command, "--json").json["comparison"]] == [
        "kuhn",
        "$\\x{$ [red]",
    ]
    assert "[red]" in cli(*command).out and plot.read_bytes().startswith(b"\x89PNG")
    plot.write_bytes(b"mine")
    assert "would replace" in cli(*command).refusal and plot.read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("connect-four --lookahead 30", "passes the limit of 5,000,000 positions"),
        ("kuhn --lookahead 0", "the lookahead is 0"),
        ("kuhn --games 1", "needs 2 to"),
        ("kuhn --simulations 9", "are for a league"),
        ("kuhn --plot x.gif", "ends in .png"),
        ("missing.csv", "cannot read missing.csv"),
        ("kuhm", "Did you mean 'kuhn'?"),
    ],
)
def test_bad_requests_are_refused(arguments, message, cli):
    assert message in cli("depth", *arguments.split()).refusal
