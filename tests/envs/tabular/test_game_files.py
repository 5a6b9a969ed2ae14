"""Gambit files and payoff matrices."""

import gzip

import numpy as np
import pytest

import league
from league_envs.tabular.solvable import load_solvable
from support.solvers import SAVED

VALUES = {
    "2_player_chance_nonterm_outcomes_and_missing_term_outcomes.efg": 1 / 3,
    "myerson1991_fig2_1.efg": 1 / 3,
    "poker.efg": 1 / 3,
    "reiley2008_fig1.efg": 1 / 3,
    "2x2const.nfg": 2 / 3,
    "const_sum_game.nfg": 1,
    "two_player_perfect_info_win_lose_with_nonterm_outcomes.efg": 1,
    "csg1.nfg": 0,
    "ttt.efg": 0,
    "nim.efg": -1,
    "oneill.nfg": -0.2,
    "kuhn_poker.efg": -1 / 18,
    "leduc_poker.efg": -0.085606,
}
REFUSALS = {
    "large_payoff_game.efg": "payoff range",
    **dict.fromkeys(["bagwell1995.efg", "commas.efg", "montyhal.efg"], "general-sum"),
    **dict.fromkeys(["pd.nfg", "sample.nfg"], "general-sum"),
    **dict.fromkeys(["2x2x2.nfg", "selten1975_fig1.efg"], "not a game of two players"),
    "not_perfect_recall.efg": "not a game of two players",
    "wichardt2008.efg": "imperfect recall",
}
TREE = (SAVED / "stormy-fate.efg").read_text()


@pytest.mark.parametrize(("method", "tolerance"), [("lp", 1e-6), ("dcfr", 1e-4)])
@pytest.mark.parametrize("name", VALUES)
def test_public_gambit_files_have_their_values(name, method, tolerance, public_data):
    solution = league.solve(public_data / "gambit" / name, method, iterations=2_000)
    assert solution.value == pytest.approx(VALUES[name], abs=tolerance)


@pytest.mark.parametrize("method", ["dcfr", "mccfr-external"])
@pytest.mark.parametrize("name", REFUSALS)
def test_public_gambit_files_have_their_refusals(name, method, public_data, cli):
    assert REFUSALS[name] in cli("solve", public_data / "gambit" / name, "--method", method).refusal


def test_every_public_gambit_file_is_listed(public_data):
    assert {path.name for path in (public_data / "gambit").iterdir()} == {*VALUES, *REFUSALS}


def test_a_tree_with_inner_payoffs_and_omitted_details_is_stormy_fate():
    read, native = league.solve(SAVED / "stormy-fate.efg", "lp"), league.solve("stormy-fate", "lp")
    for name, row in native.strategy.items():
        assert read.strategy[name] == pytest.approx(row)
    assert read.value == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", ["penalty.nfg", "penalty.csv"])
def test_a_table_keeps_its_labels_and_its_orientation(name):
    solution = league.solve(SAVED / name, "lp")
    assert solution.value == pytest.approx(0.75)
    assert solution.strategy["row"] == pytest.approx({"left": 3 / 8, "right": 5 / 8})
    assert list(solution.strategy["column"]) == ["dive left", "stay", "dive right"]


def test_a_payoff_list_runs_down_the_columns(tmp_path):
    (tmp_path / "g.nfg").write_text('NFG 1 R "" { "" "" } { 2 3 }\n1 -1 2 -2 3 -3 4 -4 5 -5 6 -6')
    assert load_solvable(tmp_path / "g.nfg").payoffs.tolist() == [[1, 3, 5], [2, 4, 6]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EFG 2 R", "", "not a Gambit file"),
        ("1/2", "1/3", "line 4: probabilities .* not 0.833"),
        ("1/2", "1/0", "line 4: expected a probability"),
        ("{ 19, -19 }", "{ 19, -18 }", "general-sum"),
        ("{ 19, -19 }", "", "the payoffs of the new outcome 5"),
        ("{ 19, -19 }", '{ 19, -19 } t "" 1', "the game is complete"),
        ('t "" 5 "" { 19, -19 }', "", "found the end of the file"),
        ('p "" 2 2 0', 'p "" 3 2 0', "line 16: expected player 1 or 2"),
        ('p "" 2 2 0', 'p "" 2 2 "" { "run" } 0', "had other actions before"),
        ('p "" 2 2 0', 'p "" 1 1 0', "imperfect recall"),
        ('"Defender"', '"Defender" "Spy"', "two players: it has 3"),
    ],
)
def test_a_broken_tree_is_refused_with_its_line(old, new, message, tmp_path):
    (tmp_path / "g.efg").write_text(TREE.replace(old, new))
    with pytest.raises(league.InputError, match=message):
        league.solve(tmp_path / "g.efg")


def test_no_cut_or_lost_token_crashes_the_reader(tmp_path):
    words, outcomes = TREE.split(" "), set()
    for index in range(len(words)):
        for kept in (words[:index], words[:index] + words[index + 1 :]):
            (tmp_path / "g.efg").write_text(" ".join(kept))
            try:
                outcomes.add(len(load_solvable(tmp_path / "g.efg").nodes))
            except league.InputError:
                outcomes.add("refused")
    assert outcomes == {15, "refused"}


def test_a_very_deep_tree_needs_no_recursion(tmp_path):
    nodes = "".join(f'p "" {n % 2 + 1} {n + 1} "" {{ "go" }} 0\n' for n in range(3_000))
    (tmp_path / "g.efg").write_text(f'EFG 2 R "" {{ "" "" }}\n{nodes}t "" 1 "" {{ 4 -4 }}')
    assert league.solve(tmp_path / "g.efg", iterations=1).value == 4


@pytest.mark.parametrize(
    "content",
    [
        b"1.5,-2\n0,4\n",
        b"\xef\xbb\xbf1.5,-2\r\n\r\n0,4\r\n,\r\n",
        b"sep=;\n1,5;-2\n0;4",
        b"Payoffs to the row player\n\n\tL\tR\nU\t3/2\t-2\nD\t0\t4",
        b"L,R\n1.5,(2)\n0,4",
        b"strategy,L,R\nU,1.5,-2\nD,0,4",
        b",1,2\n1,1.5,-2\n2,0,4",
        b"# from numpy\n 1.5e0  -2\n 0  4",
        '"1.5","\u22122"\n"0","4"'.encode("utf-16"),
        b"```csv\n1.5,-2\n0,4\n```\n",
        b",L,R\n#1,1.5,-2\n#2,0,4",
        b',L,R\nU,1.5,-2\n"D,\nand a second line",0,4',
        b",L,R,Sum\nU,1.5,-2,-0.5\nD,0,4,4\nTotal,1.5,2,3.5",
        b",partial,total\npartial,1.5,-2\ntotal,0,4",
        gzip.compress(b"1.5,-2\n0,4", mtime=0),
    ],
)
def test_a_matrix_as_people_save_it(content, tmp_path):
    (tmp_path / "G.CSV").write_bytes(content)
    np.testing.assert_array_equal(load_solvable(tmp_path / "G.CSV").payoffs, [[1.5, -2], [0, 4]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no payoffs"),
        ("1,2\n3", "line 2, has 1 payoffs"),
        ("1;2\n3", "line 2, has 1 payoffs"),
        ("1,2\n3,4,5", "line 2, has 3 payoffs"),
        ("1,,2\n3,4,5", "line 1: '' is not a number"),
        ("1,2\n#DIV/0!,4", "line 2: '#DIV/0!' is not a number"),
        ("1,nan\n3,4", "'nan' is not a number"),
        ('"1,234",2\n3,4', "ambiguous"),
        ('"1,-1","0,0"\n"0,0","2,-2"', "ambiguous"),
        ("1e999,1\n0,1", "payoff range"),
    ],
)
def test_a_broken_matrix_is_refused(text, message, tmp_path):
    (tmp_path / "g.csv").write_text(text)
    with pytest.raises(league.InputError, match=message):
        load_solvable(tmp_path / "g.csv")


def test_show_follows_moves_through_a_file(cli):
    tree = SAVED / "stormy-fate.efg"
    start = cli("show", tree, "--perft", 3, "--json").json
    assert (start["player"], start["legal_moves"], start["perft"]) == (
        "chance",
        ["storm", "calm"],
        8,
    )
    assert cli("show", tree, "--moves", "storm sea fight", "--json").json["result"] == -31
    assert "the legal moves are land, sea" in cli("show", tree, "--moves", "storm air").refusal
    ending = cli("show", SAVED / "penalty.csv", "--moves", "right, dive left", "--json").json
    assert (ending["result"], "0.6" in ending["board"]) == (0.9, True)
