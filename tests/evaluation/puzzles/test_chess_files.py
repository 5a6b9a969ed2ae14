import gzip
import tracemalloc
import zipfile
from itertools import islice

import pytest
import zstandard

from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league_envs import make_game
from league_envs.games.chess.fen import START

pytest.importorskip("chess")
CHESS = make_game("chess")
EPD = START[:-4]
HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes\n"
TWO_MATES = "6Qk/p1p3pp/4N3/1p6/2q1r1n1/2B5/PP4PP/3R1R1K b - - 0 28"
ROW = f"mate,{TWO_MATES},h8g8 f1f8,1588,81,100,177,mate mateIn1\n"
LONG_ROW = f"long,{START},e2e4 e7e5 g1f3 b8c6,900,80,90,10,opening\n"
LADDER = "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1"


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "puzzles").write_bytes(text.encode())
        return list(read_puzzles(CHESS, tmp_path / "puzzles", ReadOptions(**options)))

    return from_text


def answers(puzzle):
    return [
        {CHESS.format_move(step.state, action): points for action, points in step.points.items()}
        for step in puzzle.steps
    ]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROW,
        ROW,
        HEADER + ROW.replace("1588", "1.588E+03").replace("mate mateIn1", "['mate' 'mateIn1']"),
        "\ufeffMy puzzles\r\n\r\n" + (HEADER.upper() + ROW + ",,,\n").replace(",", ";"),
        f'Themes\tRating\tMoves\tFEN\tId\nmate mateIn1\t"1,588"\th8g8 f1f8\t{TWO_MATES}\tmate',
    ],
)
def test_a_lichess_row_starts_with_the_opponents_move_and_any_mate_counts(read, text):
    (puzzle,) = read(text)
    assert answers(puzzle) == [{"f1f8": 1, "d1d8": 1}]
    assert (puzzle.id, puzzle.rating, puzzle.themes) == ("mate", 1588, ("mate", "mateIn1"))


def test_every_move_of_a_line_is_a_step(read):
    assert answers(*read(HEADER + LONG_ROW)) == [{"e7e5": 1}, {"b8c6": 1}]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"themes": ["matein1"]}, ["mate"]),
        ({"max_rating": 900}, ["long"]),
        ({"min_rating": 2000}, []),
    ],
)
def test_filters(read, options, ids):
    assert [puzzle.id for puzzle in read(HEADER + ROW + LONG_ROW, **options)] == ids


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (ROW.replace("f1f8", "f1g8"), "White's move 29, 'f1g8', is illegal"),
        (ROW.replace(" f1f8", ""), "has 1 moves"),
        (ROW.replace("1588", "hard"), "rating 'hard'"),
        (ROW.replace("6Qk", "6Q"), "8 ranks of 8"),
        ("cut off\n", "no FEN"),
    ],
)
def test_a_bad_row_is_reported_and_spoils_no_other(read, row, reason):
    skipped, puzzle = read(HEADER + row + ROW)
    assert skipped.line == 2 and reason in skipped.reason
    assert puzzle.id == "mate"


def test_a_table_of_fens_with_best_moves(read):
    assert answers(*read(f"fen,best\n{START},e4 d4\n")) == [{"e2e4": 1, "d2d4": 1}]


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ("bm e4 Nf3;", {"e2e4": 1, "g1f3": 1}),
        ("; bm e4 + ; Nf3; c1 diff=5\0", {"e2e4": 1, "g1f3": 1}),
        ("0 1 BM e2e4, Ng1-f3!", {"e2e4": 1, "g1f3": 1}),
        ('bm e4; c0 "e4=10, d4=3";', {"e2e4": 1, "d2d4": 0.3}),
        ('bm e4; c7 "e4 d4"; c8 "100 25"; c9 "e2e4 d2d4";', {"e2e4": 1, "d2d4": 0.25}),
        ('bm e4; c0 "diff=10"; c1 "a draw"', {"e2e4": 1}),
    ],
)
def test_epd_best_moves_and_points(read, operations, expected):
    assert answers(*read(f"{EPD} {operations}")) == [expected]


def test_epd_with_only_moves_to_avoid_allows_every_other(read):
    (moves,) = answers(*read(f"{EPD} am f3 ? g4;"))
    assert set(moves) == set(CHESS.legal_moves(CHESS.initial()[0])) - {"f2f3", "g2g4"}


@pytest.mark.parametrize(("text", "moves"), [("bm #3; 00:01;", 3), ("bm #-2;", -2), ("dm 4", 4)])
def test_epd_mate_distances(read, text, moves):
    (puzzle,) = read(f"{EPD} {text}")
    assert puzzle.mate_in == moves


@pytest.mark.parametrize(
    "text", ["; draw", 'c0 "fortress: draw";', "; eval = draw", 'c9 "1/2-1/2"']
)
def test_a_draw_marks_a_value_puzzle(read, text):
    (puzzle,) = read(f"{EPD} {text}", margin=0.1)
    assert (puzzle.value, puzzle.margin) == (0, 0.1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("12 13", "states no answer"),
        ('id "draw"; c0 "not a draw"', "states no answer"),
        ("bm e4 e5", "move 'e5' is illegal"),
        ("bm #0", "mate distance"),
        ('bm e4; c7 "e4 d4"; c8 "10"', "1 points for 2 moves"),
    ],
)
def test_epd_rows_that_cannot_be_scored(read, text, reason):
    (skipped,) = read(f"\n{EPD} {text}")
    assert skipped.line == 2 and reason in skipped.reason


def test_pgn_puzzles(read):
    before = "8/7k/8/8/8/8/R7/1R2K3 b - - 0 0"
    solver_first, opponent_first, fortress, game = read(
        f'[FEN "{LADDER}"]\n\n1. Ra7 (1. Rb7) Kg8 2. Rb8# *\n\n'
        f'[FEN "{before}"]\n\n0... Kh8 1. Ra7 Kg8 2. Rb8# 1-0\n\n'
        f'[FEN "{START}"]\n\n{{White draws}} {{a draw}} *\n\n[Event "?"]\n\n1. e4 *\n'
    )
    assert answers(solver_first) == answers(opponent_first) == [{"a2a7": 1}, {"b1b8": 1}]
    assert fortress.value == 0
    assert (game.line, game.reason) == (13, "it has no FEN tag")


def write_compressed(path, content):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("puzzles.csv", content)
    else:
        path.write_bytes({".gz": gzip.compress, ".zst": zstandard.compress}[path.suffix](content))


@pytest.mark.parametrize("suffix", [".gz", ".zst", ".zip"])
def test_a_large_compressed_file_is_streamed(tmp_path, read, suffix):
    read(ROW)  # Loads the kernels.
    path = tmp_path / f"puzzles.csv{suffix}"
    write_compressed(path, (HEADER + ROW * 200_000).encode())  # 20 MB
    tracemalloc.start()
    first = list(islice(read_puzzles(CHESS, path, ReadOptions()), 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [puzzle.id for puzzle in first] == ["mate"] * 20
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("name", "rows", "without_answer"),
    [
        ("chess-suites/STS1-STS15_LAN_v3.epd", 1500, []),
        ("chess-suites/bratko-kopec.epd", 24, []),
        ("chess-suites/eet.epd", 100, []),
        ("chess-suites/fortresses.epd", 169, [16, 44]),
        ("chess-suites/matetrack.epd", 6554, []),
        ("chess-suites/penrose.epd", 1, []),
        ("chess-suites/wacnew.epd", 300, []),
        ("chess-puzzles/lichess_11col.csv", 1499, []),
        ("chess-puzzles/lichess_kagi_sortkey.csv", 1000, []),
        ("chess-puzzles/mate_in_2.pgn", 166, []),
    ],
)
def test_every_row_of_the_public_files_is_read(public_data, name, rows, without_answer):
    entries = list(read_puzzles(CHESS, public_data / name, ReadOptions()))
    skipped = [entry for entry in entries if isinstance(entry, Skipped)]
    assert len(entries) == rows
    assert [entry.line for entry in skipped] == without_answer
    assert all("states no answer" in entry.reason for entry in skipped)
    for puzzle in (entry for entry in entries if isinstance(entry, Puzzle)):
        is_by_value = puzzle.value is not None or puzzle.mate_in is not None
        assert is_by_value or all(1 in step.points.values() for step in puzzle.steps)
