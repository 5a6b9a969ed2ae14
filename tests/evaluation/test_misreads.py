"""Files that invite a wrong answer with no error. Each is read rightly, or refused by cause."""

import pytest

import league
from league.evaluation.books import read_book
from league.evaluation.puzzles.puzzle import ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league_envs import InputError, make_game
from league_envs.games.go import sgf
from league_envs.games.holdem.ranges import parse_range
from league_envs.tabular import matrix_file
from league_envs.tabular.solvable import load_solvable

FORK = '[FEN "4k3/p7/2q5/8/4N3/5P2/P4K2/8 b - - 0 1"]\n'
FORK_NOW = '[FEN "4k3/pq6/8/8/4N3/5P2/P4K2/8 w - - 0 1"]\n'
BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
PROBLEM = "(;GM[1]SZ[9]{}AB[de][ed][fd][ge][ef]AW[ee][fe][cc]PL[B](;B[aa]{})(;B[ff]{}))"
DEPTH = "phase,turns,moves,legitimate,lookahead\na,1,3,3,1\nb,1,5,2,1\nc,1,4,4,1\nd,6,1,1,1\n"


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def keys(file):
    """For each entry, the right first moves; or why it was skipped."""

    def read(spec, content):
        if spec == "chess":
            pytest.importorskip("chess")
        game = make_game(spec)
        return [
            entry.reason
            if isinstance(entry, Skipped)
            else {game.format_move(entry.steps[0].state, a) for a in entry.steps[0].points}
            for entry in read_puzzles(game, file(content, "input"), ReadOptions())
        ]

    return read


@pytest.mark.parametrize(
    "text",
    [
        f'[Result "1-0"]\n{FORK}1... Qb7 2. Nd6+ Kd7 3. Nxb7 1-0',
        f"{FORK}1... Qb7 2. Nd6+ Kd7 3. Nxb7 1-0",
        f"{FORK}1... Qb7?? 2. Nd6+ Kd7 3. Nxb7 *",
        f"{FORK}1... Qb7 $4 2. Nd6+ Kd7 *",
        f"{FORK}1... Qb7 2. Nd6+! Kd7 3. Nxb7 *",
        f"{FORK}1... Qb7 2. Nd6+ $1 Kd7 3. Nxb7 *",
        f"{FORK}1... Qb7? (1... Qd5) 2. Nd6+ Kd7 3. Nxb7 1-0",
        f'[Result "1–0"]\n{FORK}1... Qb7 2. Nd6+',
        f"{FORK}1... Qb7 {{White to play and win}} 2. Nd6+ *",
        f"{FORK}1... Qb7 2. Nd6+ Kd7 3. Nxb7 +- *",
        f"{FORK_NOW}1. Nd6+ {{Black to move, and lost}} Kd7 2. Nxb7 *",
        f"{FORK_NOW}1. Nd6+ Kd7! 2. Nxb7 *",
        f"{FORK_NOW}1. Nd6+ Kd7 1-0",
        f'[Orientation "white"]\n[ChapterMode "gamebook"]\n{FORK}1... Qb7 2. Nd6+ Kd7 *',
        f'[Orientation "white"]\n{FORK}1... Qb7 2. Nd6+ *',
        f'[Orientation "white"]\n{FORK}1... Qb7 {{Your turn.}} 2. Nd6+ Kd7 *',
        f'[Orientation "white"]\n{FORK}1... Qb7 {{White to play}} 2. Nd6+ Kd7 *',
        f'[Orientation "White"]\n{FORK_NOW}1. Nd6+ Kd7 *',
    ],
)
def test_a_pgn_shows_who_solves(keys, text):
    assert keys("chess", text) == [{"e4d6"}]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{FORK}1... Qb7?? 2. Nd6+ 0-1", "disagree on who solves"),
        (f"{FORK_NOW}1. Nd6+ Kd7 2. Nxb7 0-1", "disagree on who solves"),
        (f"{FORK_NOW}1. Ng3? (1. Nd6+!) Kd7 *", "disagree on who solves"),
        (f'[Orientation "white"]\n{FORK}1... Qb7 2. Nd6+ Kd7 *', "disagree on who solves"),
        (f"{FORK}1... Qb7 {{White to play}} 2. Nd6+ Kd7 *", "disagree on who solves"),
        (f"{FORK_NOW}1. Nd6+ Kd7 *", "nothing shows who solves"),
        (f"{FORK_NOW}1. -- Kd7 2. a3 *", "null move"),
        (f"{FORK_NOW}1. Ng3? Kd7? 2. a3 *", "marked as a mistake"),
        (f'[Variant "Atomic"]\n{FORK_NOW}1. Nd6+ *', "variant is Atomic"),
        (f"{BACK_RANK} bm Ra8; variant atomic;", "variant is atomic"),
        (f"position,best,variant\n{BACK_RANK},Ra8,atomic", "variant is atomic"),
        (f"{BACK_RANK} bm Ra8; am Ra8;", "both bm and am"),
    ],
)
def test_a_chess_record_that_is_in_doubt_is_skipped(keys, text, reason):
    assert reason in keys("chess", text)[0]


def test_a_lesson_may_begin_at_the_start_and_be_for_black(keys):
    assert keys("chess", '[Orientation "black"]\n[ChapterMode "gamebook"]\n1. e4 c5 2. Nf3 *') == [
        {"c7c5"}
    ]


def test_a_praised_variation_is_right_too(keys):
    assert keys("chess", f"{FORK_NOW}1. Nd6+ (1. Nc5!) (1. Ng3) *") == [{"e4d6", "e4c5"}]


@pytest.mark.parametrize(
    "operations",
    ["bm Ra8+ dm 1", 'id "x" bm Ra8', 'c0 "the am move" bm Ra8 c7 "text"', "acd 9 bm Ra8 am Kd1"],
)
def test_epd_without_semicolons(keys, operations):
    assert keys("chess", f"{BACK_RANK} {operations}") == [{"a1a8"}]


@pytest.mark.parametrize("moves", ["e2e4 000", "e2e4 55 e7e5", "e2e4 e7e5 2", "e2e4 1-0 e7e5"])
def test_no_word_of_a_line_is_dropped(cli, moves):
    assert (
        moves.split()[-1 if "55" not in moves else 1]
        in cli("show", "chess", "--moves", moves).refusal
    )


@pytest.mark.parametrize("moves", ["1 e4 e5 2 Nf3", "e4 e5 2 Nf3", "17 ... e4 18 e5 Nf3"])
def test_move_numbers_need_no_dots(moves):
    assert make_game("chess").split_moves(moves) == ["e4", "e5", "Nf3"]


@pytest.mark.parametrize(
    ("charset", "encoding", "wrong", "right"),
    [
        ("CA[gb2312]", "gbk", "C[失敗]", "C[正解]"),
        ("CA[gb2312]", "gbk", "C[错误癨]", "C[正确]"),
        ("CA[gb2312]", "utf-8", "C[失败]", "C[正解]"),
        ("CA[Shift_JIS]", "cp932", "C[可能]", "C[正解①]"),
        ("CA[Big5]", "big5", "C[不成功]", "C[正解]"),
        ("CA[EUC-KR]", "euc_kr", "C[실패]", "C[정해]"),
        ("CA[UTF-8]", "utf-16", "N[失败图]", "N[正解图]"),
        ("", "utf-8", "C[Not correct]", "C[That's right!]"),
        ("", "utf-8", "C[Wrong. F4 is RIGHT]", "TE[1]"),
        ("", "utf-8", "WV[]", ""),
        ("", "utf-8", "C[Correct answer is F4]", "C[Correct move is this one]"),
        ("", "utf-8", "C[Solved? No.]", "C[Solved.]"),
        ("", "utf-8", "C[TOP RIGHT dies. COPYRIGHT 1990]", "C[Black lives.RIGHT]"),
        ("", "utf-8", "C[正解ではない]", "C[正解です]"),
        ("", "utf-8", "C[不是正解]", "C[正解]"),
        ("", "utf-8", "C[정답이 아닙니다]", "C[정답입니다]"),
        ("RE[B+R]", "utf-8", "", "C[RIGHT]"),
    ],
)
def test_a_go_problems_marks_in_its_own_charset(keys, charset, encoding, wrong, right):
    assert keys("go", PROBLEM.format(charset, wrong, right).encode(encoding)) == [{"F4"}]


def test_each_game_of_a_file_has_its_own_charset(keys):
    games = [("gbk", "C[失败]"), ("sjis", "C[可能]"), ("utf-8", "C[失败]")]
    content = b"\n".join(PROBLEM.format(f"CA[{c}]", w, "C[正解]").encode(c) for c, w in games)
    assert keys("go", content) == [{"F4"}] * 3


def test_every_line_that_is_marked_right_counts(keys):
    assert keys("go", PROBLEM.format("", "C[Correct]", "C[Also correct.]")) == [{"A9", "F4"}]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (PROBLEM.format("", "C[Too slow]", "C[Black captures]").encode(), "no variation has a"),
        (PROBLEM.format("", "", "GB[1]").encode(), "no variation has a"),
        (PROBLEM.format("", "", "").encode(), "no variation has a"),
        (PROBLEM.format("", "C[失败]", "C[正解]").encode("gbk"), "name the charset"),
        ("(;SZ[9];B[ee]C[可能];W[cc];B[gg])".encode("sjis"), "name the file's charset"),
    ],
)
def test_a_go_problem_with_unknown_marks_is_skipped(keys, content, reason):
    assert reason in keys("go", content)[0]


def test_a_game_with_no_root_node(keys):
    text = "(\nTE[Club cup]\nKO[6.5]\nSZ[9]\n;B[ee];W[cc];B[gg])"
    assert keys("go", text) == [{"E5"}, {"C7"}, {"G3"}]
    game = make_game("go")
    assert sgf.text_of(sgf.parse_root(game.format_position(game.replay(text))), "KM") == "6.5"


def test_a_game_that_is_cut_short_hides_no_other(keys):
    cut, whole = "(;SZ[9];B[aa]\n", "(;SZ[9];B[ee])\n"
    first, second, third, fourth = keys("go", cut + whole + cut + whole)
    assert (second, fourth, "malformed" in first, first) == ({"E5"}, {"E5"}, True, third)


def test_a_large_komi_of_our_own_reads_back():
    game = make_game("go:size=19,komi=300")
    text = game.format_position(game.initial()[0])
    assert (make_game("go:size=19").parse_position(text) == game.initial()[0]).all()


@pytest.mark.parametrize(
    "text",
    [
        "121421624656452665425614 1\n012142162465645266542 1\n",
        "moves,best\n112233,4\n001122,3\n",
        '{"moves": [1, 1, 2, 2, 3, 3], "best": 4}\n{"moves": [1, 1, 2, 2, 3, 3], "best": 0}',
    ],
)
def test_columns_that_count_from_0_refuse_the_whole_file(keys, text):
    with pytest.raises(InputError, match="count moves from 0"):
        keys("connect-four", text)


def test_a_book_that_counts_from_0_is_refused_but_one_slip_is_only_skipped(file, keys):
    with pytest.raises(InputError, match="count moves from 0"):
        read_book(make_game("connect-four"), file("33\n01\n"))
    first, slip = keys("connect-four", "moves,best\n445566,7\n40,1\n")
    assert (first, "'0', is illegal" in slip) == ({"7"}, True)


def test_what_pandas_and_a_total_row_add_does_not_count_from_0(file, keys):
    book = read_book(make_game("connect-four"), file("name,moves\na,44.0\nb,16.0\nTotal,60\n"))
    assert [opening.moves for opening in book] == [("4", "4"), ("1", "6")]
    with pytest.raises(InputError, match="count moves from 0"):
        keys("connect-four", "moves,best\n112233,4.0\n112233,0.0\n")


def test_a_connectx_board_is_the_position_of_its_moves(file):
    game, board = make_game("connect-four"), [0] * 28 + [2, 2, 2, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0]
    rows = [
        f'{{"board": {cells}, "score": 18, "move score": [-1,-1,-1,18,-1,-1,-1]}}'
        for cells in (board, board[::-1])
    ]
    puzzle, upside_down = read_puzzles(game, file("\n".join(rows)), ReadOptions())
    assert (puzzle.steps[0].state == game.replay(moves="112233")).all()
    assert (puzzle.steps[0].points, "floats" in upside_down.reason) == ({3: 1}, True)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"id": "q", "move": "112233", "best": "4"}', "'move'"),
        ('{"id": "q", "history": "11223", "best": "4"}', "'history'"),
        ('{"id": "q", "zuege": "11223", "best": "4"}', "'zuege'"),
        ('{"moves": "112233", "best": 4, "Best": 1}', "appears twice"),
        ("id,moves,solution\nq,445566,1", "'solution'"),
        ("moves,answer\n445566,1", "'answer'"),
        ("id,moves,bset\nq,445566,1", "'bset'"),
        ("id,moves,lösung\nq,445566,1", "'lösung'"),
        ("id,history,best\nq,445566,3", "'history'"),
        ("id,moves,value,margn\nq,44,0,0.5", "'margn'"),
        ("id,moves,best\nq,445566,3,7", "surplus is '7'"),
        ("id,moves,best,\nq,445566,3,7", "surplus is '7'"),
        ("moves,best,best 2\n445566,3,7", "'best2'"),
        ("id,moves,best\nTotal,445566,3", "totals"),
    ],
)
def test_no_default_stands_in_for_what_a_row_gives(keys, text, named):
    assert named in keys("connect-four", text)[0]


def test_other_columns_are_named_and_do_no_harm(cli, file):
    path = file(
        "id,moves,level,origin,best\nq,112233,3,my book,4\nr,121421624656452665425614,2,x,\n"
    )
    outcome = cli("puzzles", "builtin:connect-four", path, "--simulations", 20, "--json")
    assert outcome.json["puzzles"] == 2
    assert "columns used: id, moves, best; not used: level, origin" in outcome.err
    assert "1 by the file's best or avoid; 1 by the exact solver" in outcome.err


def test_a_repeated_column_is_refused(keys):
    with pytest.raises(InputError, match="two columns are 'best'"):
        keys("connect-four", "moves,best,Best\n445566,3,7")


def test_a_cell_may_span_lines_and_an_open_quote_spoils_one_row(keys):
    text = 'id,notes,moves,best\na,"wins\n\n# at once",112233,4\nb,"open,11223,4\nc,"x",11223,4\n'
    first, broken, last = keys("connect-four", text)
    assert (first, last, "not closed" in broken) == ({"4"}, {"4"}, True)


def test_lines_of_both_parities_do_not_say_who_solves(keys):
    with pytest.raises(InputError, match="not clear who solves"):
        keys("chess", f"fen,moves\n{BACK_RANK},a1a8\n{BACK_RANK},a1a7 h7h6\n")


def test_a_file_that_is_mostly_skipped_gets_a_warning(keys, caplog):
    keys("connect-four", "moves,best\n112233,4\n44,9\n44,8\n")
    assert "2 of the 3 entries" in caplog.text


def test_a_books_names_may_start_with_a_hash(file, caplog):
    path = file("name,moves\n#1 centre,44\n# an old one\n#2 side,12\nother,33\n#old,55\n")
    names = [opening.name for opening in read_book(make_game("connect-four"), path)]
    assert names == ["#1 centre", "#2 side", "other"]
    assert "line 6: it may be a row or a comment" in caplog.text


def test_a_book_of_another_variant_is_not_played_as_chess(file):
    pytest.importorskip("chess")
    with pytest.raises(InputError, match="variant is Atomic"):
        read_book(make_game("chess"), file('[Variant "Atomic"]\n\n1. e4 d5 *', "a.pgn"))
    with pytest.raises(InputError, match="variant is atomic"):
        read_book(make_game("chess"), file(f"{BACK_RANK} variant atomic;", "a.epd"))
    assert read_book(make_game("chess"), file('[Variant "From Position"]\n\n1. e4 d5 *', "a.pgn"))


def test_a_books_misspelt_column_is_refused(file):
    with pytest.raises(InputError, match="'history' is not a column"):
        read_book(make_game("chess"), file(f"fen,history\n{BACK_RANK},a1a7\n"))


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ("strategy,1,2,3\nrock,0,-1,1\npaper,1,0,-1", [[0, -1, 1], [1, 0, -1]]),
        ("A\\B,10,20\n10,0,-1\n20,1,0", [[0, -1], [1, 0]]),
        ("Gebot,10,20\n10,0,-1\n20,1,0", [[0, -1], [1, 0]]),
        ("strategy,L,R\n1,0,-1\n2,1,0", [[0, -1], [1, 0]]),
        ("action,fold,10\nfold,0,-1\n10,1,0", [[0, -1], [1, 0]]),
        ("L,R\n1,0,-1\n2,1,0", [[0, -1], [1, 0]]),
        ("U,1,2\nD,3,4", [[1, 2], [3, 4]]),
        ("up,0,1\ndown,1,0", [[0, 1], [1, 0]]),
        ("Row 1,1,2,3\nRow 2,0,0,5", [[1, 2, 3], [0, 0, 5]]),
        ("Anteil;links;rechts\noben;0,5;1.200\nunten;2.000;0,25", [[0.5, 1200], [2000, 0.25]]),
        ("0.5;1,200\n1.125;2", [[0.5, 1200], [1.125, 2]]),
        ("1,125\t0,5\n1.200,5\t2", [[1.125, 0.5], [1200.5, 2]]),
        ("1.200,2\n3,4", [[1.2, 2], [3, 4]]),
        (",L,R,Row min\nU,1,3,1\nD,0,4,0", [[1, 3], [0, 4]]),
        (",L,R\nU,1,3\nD,0,4\nColumn maximum,1,4", [[1, 3], [0, 4]]),
        (",min,pot,max\nU,1,3,2\nD,0,4,2", [[1, 3, 2], [0, 4, 2]]),
        (",L,R\nU,1,3\nD,0,4\n,1,7", [[1, 3], [0, 4]]),
        (",L,R\nU,1,3\nD,0,4\nTotal payoff,1,7", [[1, 3], [0, 4]]),
        (",L,R\nfold,1,3\ncall,0,4\nall-in,1,6.9", [[1, 3], [0, 4], [1, 6.9]]),
        (",L,R\nA,1,0\nB,0,1\nC,1,1", [[1, 0], [0, 1], [1, 1]]),
        (",a,b,c,d\nU,1,-1,-2,2\nD,0,0,4,-4", [[1, -1, -2, 2], [0, 0, 4, -4]]),
        (",-1,0,1\n-1,5,2,0\n1,0,1,4", [[5, 2, 0], [0, 1, 4]]),
        (",L,R,Mean\nU,1,3,2\nD,0,4,2\nSumme,1,7,4", [[1, 3], [0, 4]]),
    ],
)
def test_a_matrix_is_judged_as_a_whole(file, text, payoffs):
    assert load_solvable(file(text)).payoffs.tolist() == payoffs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Spieler,1,2,3\nrock,0,-1,1\npaper,1,0,-1\nscissors,-1,1,0", "labels or payoffs"),
        ("0,1,2\n0,-1,1\n1,0,-1\n-1,1,0", "labels or payoffs"),
        ("1,0,-1,1\n2,1,0,-1\n3,-1,1,0", "labels or payoffs"),
        ("Spieler,L,R\n1,0,-1\n2,1,0", "labels or payoffs"),
        ("1.200;2\n3;4", "ambiguous"),
        ("1.200;0.5\n0,5;4", "ambiguous"),
        ("#N/A,#N/A\n1,2\n3,4", "is not a number"),
        ("L,M,R\n1,2\n3,4", "3 labels for 2 columns"),
        ("Year,2019,2020\na,1,2\nb,3,4", "labels or payoffs"),
        ("1-,2\n3,4", "labels or payoffs"),
        ("row,col,payoff\n1,1,0\n1,2,-1\n2,1,1\n2,2,0", "one payoff on each line"),
        (",L,R\n,k€,€\nU,1,2\nD,3,4", "different units"),
        (",L,R\nU,win,lose\nD,3,4", "'U' lies below the labels"),
        ("action,L,R\nU,n/a,n/a\nD,3,4", "'U' lies below the labels"),
        (",L,R\nU,,\nD,3,4", "'U' lies below the labels"),
        (",L,R\nU,1,3\nD,2,4\nYhteensä,3,7", "the last row is the sum of the others"),
        ("5,3,8\n2,4,6", "the last column is the sum of the others"),
        (",L,R\nU,1,3\nD,2,4\nTotal,9,9", "does not sum up the others"),
        ("Bid,10,20,30\nlow,1,2,3\nhigh,4,5,6", "labels or payoffs"),
        ("1,5,0,2,2\n2,0,1,7,1\n3,4,4,0,0", "labels or payoffs"),
        (",-1,1\n1,0,-1\n-1,1,0", "first is missing"),
        ("1,2\n3,4\n\n-1,-2\n-3,-4", "both players"),
        ("1,-1,-2,2\n-3,3,4,-4", "both players"),
        (",L,L,R,R\nU,3,3,0,5\nD,5,0,1,1", "both players"),
        (",L me,L you,R me,R you\nU,1,-1,-2,2\nD,-3,3,4,-4", "both players"),
        ("[[[1, -1], [0, 0]], [[0, 0], [1, -1]]]", "not one matrix"),
        ("[[1 2]\n [3 4]]\n[[1 2]\n [3 4]]", "not one matrix"),
        ("[[1. 2. ... 3.]\n [3. 4. ... 5.]]", "leaves out payoffs"),
        ("[[1 2]\n [3]]", "line 2, has 1 payoffs"),
    ],
)
def test_a_matrix_with_two_readings_is_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        load_solvable(file(text))


@pytest.mark.parametrize(
    "text",
    [
        ",L,R\n,€,€\nU,1,2\nD,3,4",
        "strategy;L;R\nunit;tonnes;tonnes\nU;1;2\nD;3;4",
        "L,R\n[points],[points]\n1,2\n3,4",
        ",Keeper,Keeper\n,L,R\nU,1,2\nD,3,4",
    ],
)
def test_a_row_of_units_is_not_the_labels(file, text):
    game = load_solvable(file(text))
    assert (game.actions[1], game.payoffs.tolist()) == (["L", "R"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    "text",
    [
        "[[ 2. -1.  0.]\n [-1.  1.  3.]\n [ 0.  2. -2.]]",
        "array([[ 2., -1.,\n  0.],\n [-1.,  1.,  3.],\n [ 0.,  2., -2.]], dtype=float32)",
        "# mine\nA = np.array([[2, -1, 0], [-1, 1, 3], [0, 2, -2e0]])\n",
        "A = [2 -1 0; -1 1 3\n 0 2 -2];",
    ],
)
def test_a_printed_array_is_a_matrix(file, text):
    assert league.solve(file(text, "a.txt"), method="lp").value == pytest.approx(7 / 15)


@pytest.mark.parametrize(("rows", "columns"), [(3, 4), (6, 1), (1, 6)])
def test_a_matrix_just_past_its_limit_is_refused(file, monkeypatch, rows, columns):
    monkeypatch.setattr(matrix_file, "MAX_MATRIX_CELLS", 11)
    monkeypatch.setattr(matrix_file, "MAX_SIDE", 5)
    assert load_solvable(file(",a,b,c,d,e\nU,7,2,3,4,5\nD,5,4,3,2,2")).payoffs.shape == (2, 5)
    with pytest.raises(InputError, match="past the limit"):
        load_solvable(file("\n".join([",".join("7" * columns)] * rows)))


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        (
            ["openings", "builtin:connect-four", "--simulations", 8],
            "a.csv",
            "name,moves\n{},44",
        ),
        (["solve"], "a.csv", ",L,R\n{},1,0\nD,0,1"),
        (["solve"], "a.nfg", 'NFG 1 R "" {{ "" "" }} {{ {{ "{}" }} {{ "b" }} }} "" 1 -1'),
        (["puzzles", "builtin:connect-four"], "a.csv", "moves,best\n44,4\n44,{}"),
        (["puzzles", "builtin:connect-four"], "a.json", '{{"moves": 4, "best": "x\\u001b[2J"}}'),
        (["analyse", "builtin:chess"], "a.pgn", "1. e4 {}"),
    ],
)
def test_escape_codes_in_a_file_do_not_reach_the_terminal(cli, file, command, name, text):
    outcome = cli(*command, file(text.format("x\x1b[2J\x9b"), name))
    assert "\ufffd" in outcome.out + outcome.err
    assert not {"\x1b", "\x9b"} & set(outcome.out + outcome.err)


def test_solving_a_matrix_says_its_shape(cli, file):
    path = file("strategy,1,2,3\nrock,0,-1,1\npaper,1,0,-1\nscissors,-1,1,0")
    outcome = cli("solve", path, "--method", "lp", "--json")
    assert outcome.json["value"] == pytest.approx(0, abs=1e-9)
    assert "3 labelled rows by 3 labelled columns" in outcome.err


@pytest.mark.parametrize("row", ["Total,9,13,10,4", "Grand total:,9,,,", "Average,2.25,3.25,2.5,1"])
def test_a_depth_tables_totals_are_not_turns(file, row):
    assert round(league.depth(file(DEPTH + row))["depth"], 2) == 17.96


@pytest.mark.parametrize(
    "row",
    [",9,13,10,4", "Yhteensä,9,13,10,4", "Overall,9,2,2,1", "Subtotal late,7,5,5,2\ne,1,2,2,1"],
)
def test_totals_under_another_name_are_refused(file, row):
    with pytest.raises(InputError, match="sum of those above"):
        league.depth(file(DEPTH + row))


@pytest.mark.parametrize(
    "text", ["QQ+,[50]AKs,JJ[/50]", "QQ+ [50.0] AKs, JJ [/50.0]", "QQ+,AKs@50,JJ @ 50%"]
)
def test_weights_as_other_poker_programs_write_them(text):
    assert (parse_range(text) == parse_range("QQ+,AKs:0.5,JJ:0.5")).all()


@pytest.mark.parametrize(
    "text", ["[50]AKs", "AKs[/50]", "[50]AA[/25]", "[50]AA:0.5[/50]", "AA@0.5", "AA@150", "[AA"]
)
def test_a_weight_that_is_in_doubt_is_refused(text):
    with pytest.raises(InputError):
        parse_range(text)
