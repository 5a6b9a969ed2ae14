"""Records as people write them, read and annotated. The verdicts are made up, to need no search."""

import io
import random
import re
from pathlib import Path

import chess.pgn
import pytest
from sgfmill import sgf

from league.evaluation.analysis.marks import LEAST_LOSS, LINE_NOTE, ReviewedMove
from league.evaluation.formats.registry import formats_of
from league_envs import InputError, make_game
from support.records import FINISHED_SGF, LICHESS

CHESS, GO = make_game("chess"), make_game("go")
SCHOLAR = "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7"
CASTLED = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1"
EN_PASSANT = "e2e4 a7a6 e4e5 d7d5 e5d6"
CHESS960 = "nrbbqkrn/pppppppp/8/8/8/8/PPPPPPPP/NRBBQKRN w {} - 0 1"


def case(name):
    return Path(__file__).with_name(f"{name}.pgn").read_text()


def annotated(game, text, marks, number=1):
    """`marks` are by ply. The best move is the last legal one that was not played."""
    formats = formats_of(game)
    record = formats.read_record(text, number)
    states, branches = game.history(record.position, record.moves)
    moves = []
    for ply, (state, branch) in enumerate(zip(states, branches, strict=False), start=1):
        legal, player = game.legal_moves(state), int(game.player(state[None])[0])
        if player >= 0 and branch in legal.values():
            best = [name for name in legal if legal[name] != branch][-1:] or list(legal)
            san = game.common_names(state) and game.move_labels(state[None], [legal[best[0]]])[0]
            facts = 0.5, marks.get(ply), ply, player, -0.25, 0.25, tuple(best), None, san
            moves.append(ReviewedMove(game.format_move(state, branch), best[0], *facts))
    return formats.annotate(record, moves)


def read_back(text):
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    return game


def comment_of(node):
    return " ".join(node.comments) if hasattr(node, "comments") else node.comment  # From 2.0 on.


def main_line(text):
    return " ".join(move.uci() for move in read_back(text).mainline_moves())


RECORDS = [
    (case("out-loses-notes"), SCHOLAR, ["{Checked by the coach.}", "{[%clk 0:09:58]}", '"1510"']),
    (case("pasted-notation"), SCHOLAR, ["Club final", ") 1-0"]),
    (case("null-move"), "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c1g5 f8e7 e2e3 0000 g1f3 e8g8", []),
    (case("plays-on-after-draw"), "c3d5 e6e5 d5c3 e5d4", ["Blitz"]),
    (case("chess960-game"), "e2e4 e7e5 h1g3 h8g6 f1g1 f8g8", ["Casual"]),
    (f'[FEN "{CHESS960.format("KQkq")}"]\n1. O-O {{early}} O-O', "f1g1 f8g8", ["{early}"]),
    (f"{CHESS960.format('GBgb')}\n1. O-O O-O", "f1g1 f8g8", []),
    ("1. e4 e5 2. nf3 {a} (2. bc4 {b}) nc6 3. Bc4 Bc5 4. o-o", CASTLED, ["{a}", "(2. Bc4 {b})"]),
    ("1.e4 e5 2.♘f3! ♞c6 $14 3.♗c4+= ♝c5 4.0–0 ½–½", CASTLED, ["Nf3!", "$14", "+=", "1/2-1/2"]),
    ("1. e4 ; best by test\ne5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O ; safe", CASTLED, ["; best", "; safe"]),
    ('[Event "a"] ; first\n[White "b"]\n1. e4 ; e5 is next\n% aside\na6 *', "e2e4 a7a6", ["% as"]),
    ("e4; e5; Nf3, Nc6;Bc4;Bc5;O-O", CASTLED, ["1. e4"]),
    ("e4; {king's pawn} e5; Nf3", "e2e4 e7e5 g1f3", ["{king's pawn}"]),
    ("1 e4 a6 2 e5 d5 3 exd6ep 1 - 0", EN_PASSANT, []),
    ("1. e4 a6 2. e5 d5 3. exd6 e.p. {rare} 1:0", EN_PASSANT, ["{rare}"]),
    (f"position startpos moves {CASTLED}", CASTLED, ["4. O-O"]),
    (
        'Look: [pgn][Event "x"]\n1. e4 {hm} e5 *[/pgn] Thoughts?',
        "e2e4 e7e5",
        ["Look:", "Thoughts?"],
    ),
    (
        '[Variant "Chess960"]\n[FEN "rk5r/8/8/8/8/8/5P2/R3K2R w KQkq -"]\n9. O-O O-O',
        "e1h1 b8h8",
        ["9. O-O"],
    ),
    ("1. e4 Z0 2. d4 0000 3. c4 — 4. — e5", "e2e4 0000 d2d4 0000 c2c4 0000 0000 e7e5", []),
    ("1. e4 --! 2. d4", "e2e4 0000 d2d4", ["--!"]),
    ("1.e4 e52.Nf3\u200b Nc63.Bc4⁉ ♝ c54.0 - 0 Black resigns", CASTLED, ["Bc4!?", "resigns"]),
    ("1) е4 e5 [1... c5 {sharp}] 2) Nf3 TN Nc6 3) Bc4 Bc5 4) OO ½", CASTLED, ["(1... c5 {sharp})"]),
    ("> **1. Pe4** a6\n> 2. e5 d5 3. ed e. p. 1-0.", EN_PASSANT, [" 1-0"]),
    ('[FEN "8/P6k/8/8/8/8/8/K7 w - -"]\n1. a8(R) Kg7', "a7a8r h7g7", ["a8=R"]),
    ("Mine: <pgn>1. e4 e5</pgn>", "e2e4 e7e5", ["Mine:"]),
    ("[PGN flip=1]1. e4 e5[/PGN]", "e2e4 e7e5", []),
    (LICHESS, "e2e4 e7e5 g1f3 d7d6 f1c4 c8g4 b1c3 g7g6 f3e5 g4d1 c4f7 e8e7 c3d5", ["Bg4?!"]),
]


@pytest.mark.parametrize(("text", "moves", "kept"), RECORDS)
def test_python_chess_reads_the_annotated_game_and_its_notes_stay(text, moves, kept):
    written = annotated(CHESS, text, dict.fromkeys(range(30), "blunder"))
    assert main_line(written) == moves
    assert [note for note in kept if note not in written] == []
    for node in read_back(written).mainline():
        if node.move:
            assert comment_of(node).count("Blunder:") == 1 and len(node.nags & {*range(1, 7)}) == 1
            assert len(node.parent.variations) > 1


@pytest.mark.parametrize(
    ("game", "text"), [*((CHESS, text) for text, *_ in RECORDS), (GO, FINISHED_SGF)]
)
def test_a_second_review_leaves_nothing_of_the_first(game, text):
    rng = random.Random(text)
    first, second = ({ply: rng.choice([*LEAST_LOSS, None]) for ply in range(30)} for _ in range(2))
    again = annotated(game, annotated(game, text, first), second)
    assert again.split() == annotated(game, text, second).split()


def test_a_review_is_known_after_another_program_has_saved_it():
    resaved = str(read_back(annotated(CHESS, case("out-loses-notes"), {6: "blunder"})))
    for text in resaved, resaved.replace(" $4", "??").replace(" was ", "\nwas "):
        node = list(read_back(annotated(CHESS, text, {})).mainline())[5]
        assert (comment_of(node), node.nags) == ("Missed the threat.", set())
        assert len(node.parent.variations) == 1


@pytest.mark.parametrize("mark", ["!", "??", " $4", " $5"])
def test_the_users_own_mark_stays_through_every_review(mark):
    text = annotated(CHESS, f"1. f3{mark} e5", {1: "blunder"})
    assert f"1. f3{mark} {{Blunder" in text
    assert f"1. f3{mark} e5" in annotated(CHESS, text, {})


def test_illegal_variations_other_games_and_notes_on_our_line_stay():
    other = '[Event "Other"]\n\n1. d4 {mine} nf6 0-1\n'
    text = f'{other}\n[Event "This"]\n\n1. f3 (1. Qh8 {{dream}} (1. e4) e5) e5 *\n\n{other}'
    written = annotated(CHESS, text, {1: "blunder"}, number=2)
    assert written.startswith(other) and written.endswith(other)
    assert "(1. Qh8 {dream} (1. e4) e5)" in written
    edited = written.replace(f"{{{LINE_NOTE}}}", f"{{{LINE_NOTE}}} a6 {{What then?}}")
    assert "What then?" in annotated(CHESS, edited, {}, number=2)


def test_games_without_tags_keep_their_numbers():
    written = annotated(CHESS, "1. f3 e5 0-1\ne4 e5 1-0", {1: "blunder"})
    assert formats_of(CHESS).read_record(written, 2).moves == ["e4", "e5"]


def test_a_league_of_chess960_reads_a_usual_game():
    assert main_line(annotated(make_game("chess960"), "1. e4 e5", {})) == "e2e4 e7e5"


def test_a_deal_of_chess960_becomes_the_start():
    written = annotated(make_game("chess960"), "n0 e4 {a} e5", {2: "mistake"})
    game = read_back(written)
    assert (game.board().chess960_pos(), game.next().nags) == (0, {2})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5 2. Nf3 Ke6", "Black's move 2, 'Ke6', is illegal"),
        ("1. e4 e5 3. Nf3 Ke6", "Black's move 3, 'Ke6'"),
        ('[FEN "4k3/8/8/8/8/8/8/R3K3 b - - 0 9"]\n34... Kd8 Ra9', "White's move 35, 'Ra9'"),
        ("1. e4 e5 2. Nf3 3. Bc4", r"move 3 \(with Black to move\), 'Bc4'"),
        ("1. e4 e5 2. Sf3", "English letters"),
        ("e4; e9", "Black's move 1, 'e9'"),
        ("1. e4 f5 2. Qh5+ --", "in check cannot pass"),
        ("1. f3 e5 2. g4 Qh4# 3. a3", "already over"),
    ],
)
def test_a_refusal_names_the_move_as_players_count_it(text, cause):
    with pytest.raises(InputError, match=cause):
        annotated(CHESS, text, {})


def test_an_sgf_keeps_its_other_games_marks_comments_and_variations():
    before, after = "Club games\n(;CA[gb2312]SZ[19]C[黑];B[dd])\n", "\n(;SZ[9];B[zz]\n"
    text = f"{before}(;SZ[9]XY[own](;B[aa]TE[1]C[a\\]b];W[bb]BM[2];B[cc])(;B[zz]C[off])){after}"
    written = annotated(GO, text, dict.fromkeys([1, 2, 3], "blunder"), number=2)
    assert written.startswith(before.replace("gb2312", "UTF-8")) and written.endswith(after)
    assert written.count("Blunder") == written.count(LINE_NOTE) == 3
    cleared = annotated(GO, written, {}, number=2)
    root = sgf.Sgf_game.from_string(re.split("\n", cleared)[2]).get_root()
    first, second, third = root.owner.get_main_sequence()[1:]
    assert (root.get_raw("XY"), root[1].get("C"), len(root)) == (b"own", "off", 2)
    assert (first.get("C"), first.get("TE"), second.get("BM")) == ("a]b", 1, 2)
    assert (sorted(second.properties()), third.properties()) == (["BM", "W"], ["B"])
