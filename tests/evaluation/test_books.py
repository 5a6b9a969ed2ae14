import gzip

import pytest

from league.evaluation import books
from league.evaluation.books import Opening, read_book
from league_envs import InputError, make_game

pytest.importorskip("chess")
CHESS = make_game("chess")
ITALIAN = ("e2e4", "e7e5", "g1f3", "b8c6", "f1c4")
ENDING = "4k3/8/8/8/8/8/8/R2K4 b - - 12 13"


@pytest.fixture
def book(tmp_path):
    def read(name, text, game=CHESS):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
        return read_book(game, tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "eco\tname\tpgn\nC50\tItalian\t1. e4 e5 2. Nf3 Nc6 3. Bc4\n"),
        ("a.csv", "\ufeffMy book\r\n\r\nPGN;Name;ECO\r\ne4 e5 Nf3 Nc6 Bc4;Italian;C50\r\n;;\r\n"),
        ("a.csv.gz", f'name,uci,epd\n"C50 Italian",{" ".join(ITALIAN)},where it ends\n'),
        ("a.txt", '[ECO "C50"]\n[Opening "Italian"]\n\n1. e4 e5 (1... c5) 2. Nf3 Nc6\n3. Bc4 *\n'),
    ],
)
def test_one_opening_in_many_forms(book, name, text):
    assert book(name, text) == [Opening("C50 Italian", None, ITALIAN)]


def test_positions_keep_their_clocks_and_names(book):
    openings = book("a.epd", f'{ENDING}\n{ENDING[:-6]} id "rook";\n')
    assert openings == [Opening("line 1", ENDING, ()), Opening("rook", ENDING[:-5] + "0 1", ())]


def test_lines_of_moves_for_any_game(book):
    openings = book("a.txt", "# two starts\n445\n\n17\n", make_game("connect-four"))
    assert [opening.moves for opening in openings] == [("4", "4", "5"), ("1", "7")]


def test_go_openings_from_sgf(book):
    go = make_game("go:size=9")
    (opening,) = book("a.sgf", "(;SZ[9]GN[centre];B[ee](;W[cc])(;W[gg]))", go)
    assert opening.name == "centre"
    assert go.legal_moves(go.replay(opening.position)) == go.legal_moves(go.replay(None, "E5 C7"))


def test_a_bad_or_finished_opening_is_reported_with_its_line(book, caplog):
    assert len(book("a.txt", "e4 e5\ne4 Sf6\nf3 e5 g4 Qh4\n")) == 1
    assert "line 2: Black's move 1, 'Sf6'" in caplog.text
    assert "line 3: the game is already over" in caplog.text


@pytest.mark.parametrize(("text", "cause"), [("", "it is empty"), ("hello\n" * 500, "line 1")])
def test_a_file_with_no_opening_is_refused(book, text, cause):
    with pytest.raises(InputError, match=f"not an opening book for chess; {cause}"):
        book("a.txt", text)


def test_a_long_book_is_cut_with_a_warning(book, caplog, monkeypatch):
    monkeypatch.setattr(books, "MAX_OPENINGS", 2)
    assert len(book("a.txt", "e4\nd4\nc4\n")) == 2
    assert "only the first 2" in caplog.text


@pytest.mark.parametrize(
    ("name", "rows", "mates"),
    [
        ("a.tsv", 817, 1),
        ("b.tsv", 769, 0),
        ("c.tsv", 1250, 1),
        ("d.tsv", 614, 0),
        ("e.tsv", 357, 0),
        ("4mvs_+90_+99.epd.zip", 635, 0),
        ("fastchess_openings.epd", 100, 0),
        ("fastchess_openings.pgn", 5, 0),
    ],
)
def test_every_row_of_the_public_books_is_read_or_reported(public_data, caplog, name, rows, mates):
    assert len(read_book(CHESS, public_data / "chess-openings" / name)) == rows - mates
    assert caplog.text.count("the game is already over") == len(caplog.records) == mates
