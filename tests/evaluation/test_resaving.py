"""A file that we write, saved again as people do, reads the same or is refused."""

import csv
import gzip
import io
import json
import random

import numpy as np
import pytest
import yaml

from league.evaluation.books import read_book
from league.evaluation.depth.table_file import read_table
from league.evaluation.puzzles.puzzle import ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league.solvers.io.documents import read_document
from league_base.documents import parse_yaml
from league_base.files import read_lines
from league_envs import TERMINAL, InputError, make_game
from league_envs.games.go import sgf
from league_envs.games.scotland_yard.city import generate_city
from league_envs.games.scotland_yard.map_file import read_map
from league_envs.tabular.solvable import load_solvable

TRIALS = 60
NAMES = ["réponse", "#1 side", 'the "old" way', "a, b; c", "two\nlines", "über|all", "plain"]


def as_bytes(text, dice):
    if dice.random() < 0.2:
        text = f"```\n{text}\n```\n"
    text = (text + dice.choice(["", "\n", "\n\n"])).replace("\n", dice.choice(["\n", "\r\n", "\r"]))
    content = text.encode(dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if dice.random() < 0.2 else content


def as_table(rows, dice, totals=None):
    separator, output = dice.choice(",;\t|"), io.StringIO()
    has_commas = separator != "," and dice.random() < 0.5
    rows = [*rows, totals] if totals and dice.random() < 0.5 else list(rows)
    rows = [[as_cell(cell, has_commas, dice) for cell in row] for row in rows]
    if dice.random() < 0.3:
        rows.insert(dice.randrange(1, len(rows) + 1), [""] * len(rows[0]))
    if dice.random() < 0.3:
        rows = [["", *row, ""] for row in rows]
    quoting = dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(output, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    title = dice.choice(
        ["", "My table, from a friend\n\n", f"sep={separator}\n", "# saved today\n"]
    )
    return title + output.getvalue()


def as_cell(cell, has_commas, dice):
    if not isinstance(cell, float):
        return cell
    text = f"{cell:,.10g}" if dice.random() < 0.5 else f"{cell:.10g}"
    return text.translate(str.maketrans(".,", ",.")) if has_commas else text


def random_line(game, dice, plies):
    state, moves = game.initial()[0], []
    for _ in range(plies):
        name, branch = dice.choice(sorted(game.legal_moves(state).items()))
        if game.player(game.after(state, branch)[None])[0] != TERMINAL and name != "pass":
            state, moves = game.after(state, branch), [*moves, name]
    return state, moves


def puzzles(game):
    def read(path):
        entries = read_puzzles(game, path, ReadOptions())
        return [
            (entry.id, game.identify(entry.steps[0].state), set(entry.steps[0].points))
            for entry in entries
            if not (isinstance(entry, Skipped) and "totals" in entry.reason)
        ]

    return read


def matrix(dice):
    payoffs = [[dice.choice([0.5, -2.0, 1200.0, 1.125, 0.0, 31.25]) for _ in "abc"] for _ in "ab"]
    names, columns = dice.sample(NAMES, 2), dice.choice([dice.sample(NAMES, 3), ["1", "2", "3"]])
    payoffs[0][0] = 0.25  # Every real table shows its decimal mark somewhere.
    rows = [[dice.choice(["", "strategy"]), *columns]]
    rows += [[name, *row] for name, row in zip(names, payoffs, strict=True)]

    def read(path):
        game = load_solvable(path)
        return game.payoffs.tolist(), game.actions

    text = as_table(rows, dice, ["Total", *np.sum(payoffs, axis=0).tolist()])
    return "a.csv", text, read, (payoffs, (names, columns))


def depth(dice):
    turns = [[dice.choice([8.0, 31.5, 1200.0]), dice.choice([2.0, 1.125]), 1.5] for _ in "abc"]
    rows = [["Phase", "Legal moves", "legitimate", "lookahead"]]
    rows += [[dice.choice(NAMES), *turn] for turn in turns]
    text = as_table(rows, dice, ["Total", *np.sum(turns, axis=0).tolist()])

    def read(path):
        return [[t.moves, t.legitimate, t.lookahead] for t in read_table(path, None, None)[1]]

    return "a.csv", text, read, turns


def puzzle_rows(dice):
    game, rows, expected = make_game("connect-four"), [["id", "moves", "best"]], []
    for name in dice.sample(NAMES, 3):
        state, moves = random_line(game, dice, 6)
        best = dict(dice.sample(sorted(game.legal_moves(state).items()), 2))
        rows.append([name, "".join(moves), dice.choice(" ,").join(best)])
        expected.append((name, game.identify(state), set(best.values())))
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    as_json = (
        "\n".join(map(json.dumps, records)),
        json.dumps(records),
        json.dumps(records, indent=2),
    )
    text = (
        dice.choice(as_json) if dice.random() < 0.4 else as_table(rows, dice, ["Total", "11", "7"])
    )
    return "a.txt", text, puzzles(game), expected


def book(dice):
    game = make_game("connect-four")
    lines = {name: tuple(random_line(game, dice, 4)[1]) for name in dice.sample(NAMES, 3)}
    rows = [["name", "moves"], *([name, " ".join(moves)] for name, moves in lines.items())]
    text = as_table(rows, dice, ["Total", "3"])
    return "a.csv", text, lambda path: {o.name: o.moves for o in read_book(game, path)}, lines


def chess_records(dice):
    pytest.importorskip("chess")
    game = make_game("chess")
    lines = [tuple(random_line(game, dice, 4)[1]) for _ in "ab"]
    records = (game.format_record(None, game.history(None, m)[1], {"White": "é"}) for m in lines)
    return "a.pgn", "".join(records), lambda path: [o.moves for o in read_book(game, path)], lines


def chess_positions(dice):
    game = make_game("chess")
    state = random_line(game, dice, 4)[0]
    name, branch = dice.choice(sorted(game.legal_moves(state).items()))
    text = f'{game.format_position(state)} bm {name}{dice.choice([";", ""])} id "réponse";'
    return "a.epd", text, puzzles(game), [("réponse", game.identify(state), {branch})]


def go_records(dice):
    game = make_game("go")
    states, branches = game.history(None, random_line(game, dice, 6)[1])
    text = game.format_record(None, branches, {"Black": "é](;B[aa]\\"})

    def read(path):
        return game.parse_position(sgf.read_source(path)).tolist()

    return "a.sgf", text, read, states[-1].tolist()


def gambit(dice):
    payoffs = [dice.randint(-9, 9) for _ in range(4)]
    cells = dice.choice([" ", "\n", ", "]).join(f"{payoff} {-payoff}" for payoff in payoffs)
    text = f'NFG 1 R "é" {{ "a" "b" }} {{ 2 2 }}\n{cells}'
    return "a.nfg", text, lambda path: load_solvable(path).payoffs.T.ravel().tolist(), payoffs


def city(dice):
    board = generate_city(dice.randrange(3), 12)
    rows = [["from", "to", "type"], ["start", *map(str, board.start_cards)]]
    rows += [[str(a), str(b), kind] for kind, pairs in board.links.items() for a, b in pairs]
    return "a.csv", as_table(rows, dice), read_map, board


def document(dice):
    values = {name: {"no": dice.randrange(9), "3:1": name} for name in dice.sample(NAMES, 2)}
    write = dice.choice([json.dumps, lambda values: yaml.dump(values, allow_unicode=True)])
    return "a.yaml", write(values), lambda path: read_document(path, "test", 1, 1), values


@pytest.mark.parametrize(
    "sample",
    [
        matrix,
        depth,
        puzzle_rows,
        book,
        chess_records,
        chess_positions,
        go_records,
        gambit,
        city,
        document,
    ],
)
def test_a_file_saved_again_reads_the_same(sample, tmp_path):
    for seed in range(TRIALS):
        dice = random.Random(seed)
        name, text, read, expected = sample(dice)
        (tmp_path / name).write_bytes(as_bytes(text, dice))
        assert read(tmp_path / name) == expected, (seed, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_stream_is_not_misjudged_for_half_a_character(tmp_path, encoding, shift):
    lines = ["x" * shift, *["正解" * 500] * 200]
    (tmp_path / "a").write_bytes("\n".join(lines).encode(encoding))
    assert [text for _, text in read_lines(tmp_path / "a")] == lines


def test_yaml_has_no_octal_and_no_times():
    assert parse_yaml("{no: 010, b: 3:1, c: 0.5}", "") == {"no": 10, "b": "3:1", "c": 0.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\na: 2", "line 2.*repeats 'a'"),
        ("a: &x 1\nb: *x", "aliases"),
        ("a: 1\n---\na: 2", "second document"),
        ("a: !!set {b}", "tag"),
        pytest.param("[" * 100_000, "depth", id="nested"),
    ],
)
def test_yaml_that_would_lose_or_multiply_a_value_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_yaml(text, "a.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{at: Ks:rc/Qh, play: [r, c], at_least: 0.9}",
        "{moves: 3, hidden:}",
        "---\na: |\n  two\n  lines\nb: [~, yes, -.inf, 1_000, '7', !!str 8, 2001-01-01]\n...",
    ],
)
def test_other_yaml_reads_as_pyyaml_reads_it(text):
    assert parse_yaml(text, "") == yaml.safe_load(text)
