import io
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from league_envs import InputError, make_game
from league_envs.games.chess import epd, pgn
from league_envs.games.chess.fen import START
from support.chess_games import chess, random_game

CHESS = make_game("chess")
CASTLES = "r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1"


def read_back(text):
    import chess.pgn

    record = chess.pgn.read_game(io.StringIO(text))
    assert not record.errors
    return record


def test_a_fen_of_four_fields():
    state = CHESS.parse_position("rnbqkbnr/ppp2ppp/8/3Pp3/8/8/PPPP1PPP/RNBQKBNR w KQkq e6")
    assert len(CHESS.legal_moves(state)) == 31
    assert "d5e6" in CHESS.legal_moves(state)


def test_an_impossible_en_passant_square_is_dropped_with_a_warning(caplog):
    fen = "rnbqkbnr/ppp2ppp/3p4/8/3pP3/5N2/PPP2PPP/RNBQKB1R w KQkq d3 1 3"
    assert CHESS.format_position(CHESS.parse_position(fen)) == fen.replace("d3", "-")
    assert "en passant square d3" in caplog.text


def test_impossible_castling_rights_are_dropped_with_a_warning(caplog):
    state = CHESS.parse_position("r3k2r/8/8/8/8/8/8/R4RK1 w KQkq -")
    assert CHESS.format_position(state) == "r3k2r/8/8/8/8/8/8/R4RK1 w kq - 0 1"
    assert "castling right K" in caplog.text and "castling right Q" in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_chess_takes_the_castling_rights_of_chess960(seed, caplog):
    for _, board in random_game("chess960", seed=seed, max_plies=60):
        for text in board.fen(), board.shredder_fen():
            state = CHESS.parse_position(text)
            assert CHESS.format_position(state) == board.fen()
        assert sorted(CHESS.common_names(state)) == sorted(map(board.san, board.legal_moves))
        assert len(CHESS.legal_moves(state)) == board.legal_moves.count()
    assert not caplog.text


@pytest.mark.parametrize("seed", range(4))
def test_unlike_back_ranks_keep_their_rights_by_files_or_by_the_variant(seed, caplog):
    rng, board = np.random.default_rng(seed), chess.Board(chess960=True)
    black, white = (chess.Board.from_chess960_pos(n).board_fen() for n in rng.integers(960, size=2))
    board.set_fen(f"{black[:-8]}{white[-8:]} w KQkq - 0 1")
    assert len(CHESS.legal_moves(CHESS.parse_position(board.fen()))) == board.legal_moves.count()
    for _ in range(30):
        board.push(rng.choice(list(board.legal_moves)))
        for text in board.shredder_fen(), pgn.in_variant(board.fen(), "Chess960"):
            written = CHESS.format_position(CHESS.parse_position(text))
            assert chess.Board(written, chess960=True).shredder_fen() == board.shredder_fen()
            assert CHESS.format_position(CHESS.parse_position(written)) == written
    assert not caplog.text


@pytest.mark.parametrize("name", ["Chess 960", "Fischer Random Chess", "fischerandom", "wild/fr"])
def test_chess960_has_many_names(name):
    assert pgn.in_variant("4k3/8/8/8/8/8/8/RK6 w Qq", name).split()[2] == "Q"


def test_a_standard_game_has_no_rights_of_chess960():
    castled = "r4rk1/8/8/8/8/8/8/R4RK1 w Qq - 0 1"
    assert pgn.in_variant(castled, "Standard") == castled.replace("Qq", "-")


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("4k3/8/8/8/8/8/8/4K3", "2 to 6 fields"),
        ("4k3/8/8/8/8/8/4K3 w", "8 ranks of 8"),
        ("4k3/8/8/8/8/8/8/4K4 w", "8 ranks of 8"),
        ("4k3/8/8/8/8/8/8/4K2X w", "'X' is not a piece"),
        ("8/8/8/8/8/8/8/4K3 w", "exactly one king"),
        ("P3k3/8/8/8/8/8/8/4K3 w", "a pawn cannot stand"),
        ("4k3/8/8/8/8/8/8/4K3 x", "write w or b"),
        ("4k3/4R3/8/8/8/8/8/4K3 w", "not to move is in check"),
        ("8/8/8/8/8/8/4k3/4K3 w", "not to move is in check"),
        ("4k3/8/8/8/8/8/8/4K3 w Z", "castling rights"),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "whole numbers"),
        ("4k3/8/8/8/3pP3/8/8/4K3 w - e3", "has just moved"),
    ],
)
def test_a_bad_fen_is_refused_with_its_cause(fen, cause):
    with pytest.raises(InputError, match=cause):
        CHESS.parse_position(fen)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.integers(0, len(CASTLES)), st.integers(0, 3), st.text("KQkqpPrR18/ -wbe36²", max_size=3))
def test_a_damaged_fen_is_refused_or_read_stably(start, length, patch):
    try:
        state = CHESS.parse_position(CASTLES[:start] + patch + CASTLES[start + length :])
    except InputError:
        return
    np.testing.assert_array_equal(CHESS.parse_position(CHESS.format_position(state)), state)


def test_chess960_names_an_inner_rook_by_its_file():
    game, fen = make_game("chess960"), "4k3/8/8/8/8/8/8/1K3R1R w F - 0 1"
    state = game.parse_position(fen)
    assert game.format_position(state) == fen
    assert game.format_move(state, game.parse_move(state, "O-O")) == "b1f1"


@pytest.mark.parametrize(
    ("text", "move"),
    [
        *[(text, "e1g1") for text in ("e1g1", "E1G1", "e1h1", "O-O", "0-0", "o-o")],
        *[(text, "b7a8n") for text in ("b7a8n", "bxa8=N", "bxa8N", "b7xa8=N!?")],
        *[(text, "a1a8") for text in ("Rxa8+", "Ra8", "rxa8", "Ra1-a8", "♖×a8")],
    ],
)
def test_moves_as_people_write_them(text, move):
    state = CHESS.parse_position(CASTLES)
    assert CHESS.format_move(state, CHESS.parse_move(state, text)) == move


@pytest.mark.parametrize("text", ["0000", "--", "e2e5", "Sf3", "e7e5", "e2e4q", "Ke2", "+", ""])
def test_illegal_moves_are_refused(text):
    with pytest.raises(InputError, match="the legal moves are"):
        CHESS.parse_move(CHESS.initial()[0], text)


def test_an_ambiguous_move_is_refused():
    with pytest.raises(InputError, match="add its file or rank"):
        CHESS.replay(None, "d4 d5 Nf3 Nf6 Nd2")


def test_without_python_chess_uci_works_and_san_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "chess", None)
    assert len(CHESS.legal_moves(CHESS.replay(None, "e2e4"))) == 20
    with pytest.raises(InputError, match=r"selfplay-league\[chess\]"):
        CHESS.replay(None, "e4")


def test_movetext_keeps_only_the_main_line():
    text = "1.e4 {best (by) test} e5!? $1 (1... c5 (1...e6) 2. Nf3) 2. Nf3 +- 2... Nc6 1/2-1/2"
    assert CHESS.split_moves(text) == ["e4", "e5!?", "Nf3", "Nc6"]


@pytest.mark.parametrize("text", ["e4 (d4", "e4 ) e5", "e4 {e5"])
def test_unbalanced_movetext_is_refused(text):
    with pytest.raises(InputError, match="after 1 moves"):
        CHESS.split_moves(text)


def test_pgn_games_are_split_as_people_save_them():
    text = (
        '[Event "a \\"b\\" [c]"] [Round "1"]\n\n1. e4 {a note\n\n[%clk 0:01] 1-0\nends} e5 ; d4\n'
        '[Event "no result above"]\n\n[Site "x"]\n1. d4 *\n% escaped\n1. c4 0-1\n'
    )
    games = list(pgn.read_games(enumerate(text.splitlines(), 1)))
    assert [(g.line, g.moves) for g in games] == [(1, ["e4", "e5"]), (7, ["d4"]), (12, ["c4"])]
    assert games[0].tags == {"event": 'a "b" [c]', "round": "1"}


@pytest.mark.parametrize("spec", ["chess", "chess960"])
def test_python_chess_reads_our_records(spec):
    game = make_game(spec)
    *_, (_, board) = random_game(spec, seed=5, max_plies=120)
    position = board.root().fen()
    _, branches = game.history(position, [board.uci(move) for move in board.move_stack])
    text = game.format_record(position, branches, {"White": "team"})
    assert read_back(text).end().board().fen() == board.fen()
    assert max(map(len, text.splitlines())) < 80


def test_a_record_holds_the_deal_the_result_and_the_first_move_number():
    record = read_back(make_game("chess960").format_record(None, [0], {}))
    assert record.board().chess960_pos() == 0
    _, branches = CHESS.history(None, "f3 e5 g4 Qh4")
    assert CHESS.format_record(None, branches, {}).endswith("2. g4 Qh4# 0-1\n\n")
    position = CHESS.format_position(CHESS.replay(None, "f3"))
    forfeit = CHESS.format_record(position, branches[1:3], {"Result": "1-0"})
    assert forfeit.endswith("1... e5 2. g4 1-0\n\n")


def test_a_players_name_stays_inside_its_tag():
    text = CHESS.format_record(None, [], {"White": 'a\\"]\n[Result "1-0"]'})
    (record,) = pgn.read_games(enumerate(text.splitlines(), 1))
    assert (record.tags["white"], record.tags["result"]) == ('a\\"] [Result "1-0"]', "*")


@pytest.mark.parametrize(
    ("line", "fen", "operations"),
    [
        ("4k3/8/8/8/8/8/8/3K4 b - - 12 13", "4k3/8/8/8/8/8/8/3K4 b - - 12 13", []),
        (f'{START[:-4]} bm e4; id "a; b";', START, [("bm", "e4"), ("id", "a; b")]),
        (f"{START}; draw", START, [("draw", "")]),
        (f"{START[:-4]};hmvc 3; fmvn 9", START[:-3] + "3 9", [("hmvc", "3"), ("fmvn", "9")]),
    ],
)
def test_epd_lines(line, fen, operations):
    assert epd.split_epd(line) == (fen, operations)


def test_the_board_is_drawn_from_whites_side():
    lines = CHESS.render(CHESS.replay(None, "e4")).splitlines()
    assert lines[0] == "8  r n b q k b n r"
    assert lines[4] == "4  . . . . P . . ."
    assert lines[-1] == chess.Board(lines[-1]).fen()
