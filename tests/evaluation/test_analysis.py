import io
from itertools import pairwise
from pathlib import Path

import chess.pgn
import numpy as np
import pytest
from sgfmill import sgf

from league.api.loading import open_league
from league.evaluation.analysis.records import Record
from league.evaluation.analysis.review import review
from league.evaluation.formats.registry import formats_of
from league.recipes.registry import agent_for
from league_envs import make_game
from support.go import long_game
from support.records import FINISHED_SGF, LICHESS

FOOLS_MATE = "1. f3 e5 2. g4 Qh4# 0-1"
CASES = Path(__file__).with_name("formats")


def test_losses_match_the_exact_solver_where_search_proves_them():
    agent, rng = agent_for(open_league("untrained:tic-tac-toe")), np.random.default_rng(0)
    game, marks = agent.game, set()

    def exact(state):
        """For player 0, by plain minimax."""
        if not (legal := game.legal_moves(state)):
            return float(game.payoff(state[None])[0])
        best = (max, min)[game.player(state[None])[0]]
        return best(exact(game.after(state, branch)) for branch in legal.values())

    for _ in range(6):
        moves = []
        while legal := list(game.legal_moves(game.replay(None, moves))):
            moves.append(rng.choice(legal))
        states = game.history(None, moves)[0]
        for move in review(agent, Record(None, moves), 2000).moves[4:]:
            loss = abs(exact(states[move.ply - 1]) - exact(states[move.ply]))
            assert move.loss == pytest.approx(loss)
            assert move.mark == ("blunder" if loss else None)
            marks.add(move.mark)
    assert marks == {"blunder", None}


@pytest.mark.parametrize("simulations", [None, 200])
def test_a_sacrifice_that_mates_is_best_and_the_move_that_allowed_it_a_blunder(simulations):
    agent = agent_for(open_league("builtin:chess"))
    record = formats_of(agent.game).read_record(
        (CASES / "forced-mate-called-blunder.pgn").read_text()
    )
    before = agent.game.format_position(agent.game.replay(None, record.moves[:15]))
    allowing, sacrifice, *_ = review(agent, Record(before, record.moves[15:]), simulations).moves
    assert (allowing.san, allowing.mark, allowing.value) == ("Nxe4", "blunder", -1)
    assert (sacrifice.best_san, sacrifice.mark, sacrifice.value) == ("Qd8+", None, 1)
    assert sacrifice.line[:3] == ("d3d8", "e8d8", "d2g5")


@pytest.mark.parametrize("seed", range(3))
def test_a_move_is_worth_what_the_best_reply_leaves(seed):
    agent, rng = agent_for(open_league("builtin:connect-four")), np.random.default_rng(seed)
    moves = []
    while legal := list(agent.game.legal_moves(agent.game.replay(None, moves))):
        moves.append(rng.choice(legal))
    reviewed = review(agent, Record(None, moves), 100).moves
    for move, reply in pairwise(reviewed):
        assert move.value == -reply.best_value or move.value in (-1, 1)
        assert move.loss == move.best_value - move.value >= 0 and move.line[0] == move.best


@pytest.mark.parametrize(
    ("name", "plies"),
    [
        ("null-move", [*range(1, 10), 11, 12]),
        ("plays-on-after-draw", [1, 2, 3, 4]),
        ("pasted-notation", [*range(1, 8)]),
        ("chess960-game", [*range(1, 7)]),
    ],
)
def test_ordinary_records_are_reviewed(cli, name, plies):
    outcome = cli("analyse", "builtin:chess", CASES / f"{name}.pgn", "--simulations", 30, "--json")
    assert [move["ply"] for move in outcome.json["moves"]] == plies


@pytest.mark.parametrize("league", ["builtin:chess", "builtin:chess-alphazero"])
def test_both_chess_leagues_castle_in_chess960_and_play_its_matches(cli, tmp_path, league):
    mate = "2rkr3/2p1p3/8/8/8/8/8/RK5n w A - 0 1"
    (file := tmp_path / "game.pgn").write_text(f'[FEN "{mate}"]\n1. Ra2 Ng3')
    first = cli("analyse", league, file, "--simulations", 300, "--json").json["moves"][0]
    assert (first["best"], first["best_san"], first["mark"]) == ("b1a1", "O-O-O#", "blunder")
    options = "--game", "chess960", "--games", 2, "--simulations", 16, "--json"
    result = cli("match", league, "random", *options).json
    assert (result["game"], result["losses"], result["forfeits"]) == ("chess960", 0, [])


def test_a_go_record_is_reviewed_by_its_own_rules_and_to_its_end(cli, tmp_path, fixtures):
    game, file = make_game("go"), tmp_path / "game.sgf"
    long = game.format_record(None, game.history(None, long_game(game, 200))[1], {})
    suicide = "(;SZ[9]RU[NZ]AB[aa]AW[ab][bb][ca];B[ba];W[ee])"
    for text, plies in ((fixtures / "long-cycle.sgf").read_text(), 8), (suicide, 2), (long, 200):
        file.write_text(text)
        review = cli("analyse", "builtin:go-9x9", file, "--simulations", 8, "--json").json
        assert [move["ply"] for move in review["moves"]] == [*range(1, plies + 1)]


def test_a_budget_in_seconds_and_a_default_that_shrinks_to_a_limit(cli, tmp_path):
    (file := tmp_path / "game.pgn").write_text(FOOLS_MATE)
    timed = cli("analyse", "builtin:chess", file, "--seconds", 0.05, "--json").json
    assert timed["moves"][2]["mark"] == "blunder" and 0 < timed["simulations"] < 100_000
    assert "seconds is 0" in cli("analyse", "builtin:chess", file, "--seconds", 0).refusal
    agent = agent_for(open_league("builtin:chess"))
    assert review(agent, Record(None, "e4 e5"), max_total=100).simulations == 50


def test_a_pgn_keeps_its_tags_comments_and_variations(cli, tmp_path):
    file, out = tmp_path / "game.pgn", tmp_path / "reviewed.pgn"
    file.write_bytes(LICHESS.replace("\n", "\r\n").encode("utf-16"))
    command = ["analyse", "builtin:chess", file, "--simulations", 600]
    moves = cli(*command, "--out", out, "--json").json["moves"]
    assert [m["san"] for m in moves[-4:]] == ["Bxd1", "Bxf7+", "Ke7", "Nd5#"]
    assert (moves[9]["move"], moves[9]["value"], moves[-1]["loss"]) == (
        "g4d1",
        pytest.approx(-1, abs=0.3),
        0,
    )
    game = chess.pgn.read_game(io.StringIO(text := out.read_text()))
    assert not game.errors and [m.uci() for m in game.mainline_moves()] == [
        m["move"] for m in moves
    ]
    for kept in ('[WhiteElo "1712"]', "Björn", "[%clk 0:02:55]", "Philidor", "4. d4 exd4"):
        assert kept in text
    assert game.end().parent.parent.parent.nags == {4}


def test_a_review_replaces_only_its_own_untouched_output_and_never_its_input(cli, tmp_path):
    (file := tmp_path / "game.pgn").write_text(FOOLS_MATE)
    command, out = ["analyse", "builtin:chess", file, "--simulations", 30], tmp_path / "out.pgn"
    annotated = [cli(*command, "--out", out, "--json").json["annotated"] for _ in range(2)]
    assert annotated == [out.read_text()] * 2
    out.write_text(edited := out.read_text().replace("e5", "e5 {My note}", 1))
    assert "--force" in cli(*command, "--out", out).refusal
    assert "is an input" in cli(*command, "--out", file, "--force").refusal
    assert (out.read_text(), file.read_text()) == (edited, FOOLS_MATE)


def test_a_file_of_several_games_says_so_and_one_can_be_picked(cli, tmp_path, caplog):
    (file := tmp_path / "games.pgn").write_text(f'{LICHESS}[Event "?"]\n\n{FOOLS_MATE}\n')
    command = ["analyse", "builtin:chess", file, "--simulations", 200]
    assert "Bxf7+" in cli(*command).out and "only the first" in caplog.text
    second = cli(*command, "--game", 2, "--json").json
    assert (second["moves"][2]["mark"], second["moves"][2]["value"]) == ("blunder", -1)
    assert "2. g4 $4" in second["annotated"] and second["annotated"].startswith(LICHESS)
    assert "the text holds 2" in cli(*command, "--game", 3).refusal


@pytest.mark.parametrize(
    ("league", "text", "options", "cause"),
    [
        ("untrained:chess", '[Variant "Atomic"]\n\n1. e4 *', [], "Atomic"),
        ("untrained:chess", "1. e4 e4", [], "'e4', is illegal"),
        ("untrained:chess", "", [], "no moves"),
        ("untrained:go", "(;SZ[19];B[dd])", [], "19×19"),
        ("untrained:connect-four", "44", ["--out", "game.pgn"], "annotated form"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(cli, tmp_path, league, text, options, cause):
    (file := tmp_path / "game.txt").write_text(text)
    assert cause in cli("analyse", league, file, *options).refusal


def test_an_sgf_is_annotated_in_place_and_agreed_dead_stones_make_no_pass_a_blunder():
    agent = agent_for(open_league("builtin:go-9x9"))
    analysis = review(agent, formats_of(agent.game).read_record(FINISHED_SGF), 30)
    assert [(m.move, m.mark, m.value) for m in analysis.moves[-2:]] == [
        ("pass", None, -1),
        ("pass", None, 1),
    ]
    before, after = (sgf.Sgf_game.from_string(t) for t in (FINISHED_SGF, analysis.annotated))
    nodes = after.get_main_sequence()
    assert [n.get_move() for n in nodes] == [n.get_move() for n in before.get_main_sequence()]
    assert (after.get_player_name("w"), nodes[0].get("C")) == ("Shiro", "A friendly game")
    marked = [n.has_property("BM") or n.has_property("DO") for n in nodes[1:]]
    assert any(marked) and marked == [m.mark is not None for m in analysis.moves]
    listed = review(agent, Record(None, "A1 J9 pass"), 30).annotated
    assert formats_of(agent.game).read_record(listed).moves == ["A1", "J9", "pass"]


@pytest.mark.parametrize(
    ("nodes", "moves"),
    [
        (";B[aa];W[bb]", "A9 B8"),
        ("B[aa];W[bb]", "A9 B8"),
        ("AB[cc][gg]HA[2];W[aa];B[bb]", "A9 B8"),
        (";B[cc];B[gg];W[aa];B[bb]", "A9 B8"),
        (";B[aa];W[bb];W[cc]", "A9 B8 pass C7"),
        (";B[aa];W[];B[];W[bb]", "A9 B8"),
        (";B[aa];W[];B[];B[bb]", "A9 pass B8"),
        (";B[aa];W[];B[];W[];B[]", "A9 pass pass"),
        (";B[aa];AW[ee];W[bb]", "B8"),
        ("RU[Japanese]AB[ab]AW[aa][bb][ca];B[ba];W[];B[];W[aa]", "B9 pass pass A9"),
    ],
)
def test_irregular_sgfs_give_legal_moves_to_the_same_board(nodes, moves):
    game, text = make_game("go"), f"(;SZ[9]{nodes})"
    record = formats_of(game).read_record(text)
    assert record.moves == moves.split()
    reached = game.replay(record.position, record.moves)
    assert game.view(reached)["rows"] == game.view(game.parse_position(text))["rows"]
