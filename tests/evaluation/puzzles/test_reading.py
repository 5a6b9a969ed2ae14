"""Pons' files, and the CSV and JSON Lines forms that any game can use."""

import gzip
from itertools import islice

import pytest

from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.puzzle import ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league_envs import InputError, make_game

GAME = make_game("connect-four")
CSV = "id,moves,best,avoid,rating,themes\nwin,112233,4,,900,short\nblock,11223,,1 2 3 5 6 7,,\n"
PONS = "112233 18 -1 -1 -1 18 -1 -1 -1\n11223 -1 -18 -18 -18 -1 -18 -18 -18\n"


def read(path, **options):
    return list(read_puzzles(GAME, path, ReadOptions(**options)))


def summary(puzzles):
    return [(p.steps[0].state.tolist(), sorted(p.steps[0].points)) for p in puzzles]


@pytest.mark.parametrize("text", [CSV, PONS])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig").replace(b"\n", b"\r\n"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: f"My puzzles\n\n{text.replace(',', ';').upper()}\n\n".encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, text, save):
    (tmp_path / "clean").write_text(text)
    (tmp_path / "saved").write_bytes(save(text))
    assert summary(read(tmp_path / "saved")) == summary(read(tmp_path / "clean"))
    assert summary(read(tmp_path / "clean"))[0] == (GAME.replay(moves="112233").tolist(), [3])


def test_each_bad_row_is_skipped_with_its_line_and_reason(tmp_path):
    rows = [
        '{"moves": [1, 1, 2, 2, 3, 3], "best": 4}',
        '{"moves": "4444444", "best": "1"}',
        '{"moves": "1212121", "best": "1"}',
        '{"moves": "44", "best": "9"}',
        '{"moves": "44", "value": "high"}',
        '{"moves": "44"}',
        "{broken",
    ]
    (tmp_path / "p.jsonl").write_text("\n".join(rows))
    puzzle, *skipped = read(tmp_path / "p.jsonl", solver_nodes=1000)
    assert puzzle.id == "p.jsonl:1"
    reasons = ["move 7", "game is over", "best move '9'", "not a number", "did not finish", "JSON"]
    assert [entry.line for entry in skipped] == [2, 3, 4, 5, 6, 7]
    assert all(reason in entry.reason for entry, reason in zip(skipped, reasons, strict=True))


def test_filters_keep_what_they_name(tmp_path):
    (tmp_path / "p.csv").write_text(CSV)
    for options in {"themes": ["SHORT"]}, {"min_rating": 800}:
        assert [puzzle.id for puzzle in read(tmp_path / "p.csv", **options)] == ["win"]


def test_a_file_of_something_else_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Dear diary\n")
    with pytest.raises(InputError, match="not a puzzle file"):
        read(tmp_path / "notes.txt")


@pytest.mark.parametrize(("name", "least", "most"), [("L3_R1", 40, 40), ("L1_R3", 0, 10)])
def test_pons_plain_rows_get_the_published_answer_or_are_skipped(public_data, name, least, most):
    plain, answered = (
        islice(read_puzzles(GAME, public_data / path, ReadOptions(solver_nodes=50_000)), 40)
        for path in (f"connect-four/Test_{name}", f"connect-four/Test_{name}.per_move.txt")
    )
    pairs = [pair for pair in zip(plain, answered, strict=True) if not isinstance(pair[0], Skipped)]
    assert least <= len(pairs) <= most
    assert summary(ours for ours, _ in pairs) == summary(theirs for _, theirs in pairs)


def test_generated_puzzles_are_seeded_and_have_a_wrong_move():
    first, again = (list(islice(generate_puzzles(GAME, 3), 20)) for _ in range(2))
    assert summary(first) == summary(again)
    assert all(0 < puzzle.chance(GAME) < 1 for puzzle in first)
