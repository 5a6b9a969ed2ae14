import gzip

import pytest

from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league_envs import InputError, make_game


def read(path, spec="go"):
    game = make_game(spec)
    entries = list(read_puzzles(game, path, ReadOptions()))
    answers = {
        puzzle.id: [{game.format_move(s.state, move) for move in s.points} for s in puzzle.steps]
        for puzzle in entries
        if isinstance(puzzle, Puzzle)
    }
    return answers, [(entry.line, entry.reason) for entry in entries if isinstance(entry, Skipped)]


def test_problems_and_games(fixtures):
    answers, skipped = read(fixtures / "go-problems.sgf")
    assert answers == {
        "capture": [{"E4"}],
        "two ways": [{"B7", "E5"}, {"F4", "G4"}],
        "unmarked": [{"B9"}],
        "played move 1": [{"E5"}],
        "played move 3": [{"C7"}],
    }
    assert [line for line, _ in skipped] == [10, 11]
    assert "no answer" in skipped[0][1]
    assert "use go:size=19" in skipped[1][1]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.SGF", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", lambda text: text.encode("utf-16")),
        ("a.sgf.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(fixtures, tmp_path, name, save):
    (tmp_path / name).write_bytes(save((fixtures / "go-problems.sgf").read_text()))
    assert read(tmp_path / name) == read(fixtures / "go-problems.sgf")


def test_a_file_with_no_sgf_is_refused(tmp_path):
    (tmp_path / "empty.sgf").write_text("nothing here")
    with pytest.raises(InputError, match="holds no SGF"):
        read(tmp_path / "empty.sgf")


def test_every_public_file_gives_puzzles_with_legal_answers(public_data):
    sizes = {"foxlike": 19, "sampletest7x7": 7}
    for path in (public_data / "go").glob("*.sgf"):
        game = make_game(f"go:size={sizes.get(path.stem, 9)}")
        puzzles = list(read_puzzles(game, path, ReadOptions()))
        assert puzzles
        for puzzle in puzzles:
            for step in puzzle.steps:
                assert step.points.keys() <= set(game.legal(step.state[None])[0])


def test_the_command_scores_problems(cli, fixtures):
    result = cli(
        "puzzles", "untrained:go", fixtures / "go-problems.sgf", "--simulations", 20, "--json"
    ).json
    assert (result["puzzles"], len(result["skipped"])) == (5, 2)
