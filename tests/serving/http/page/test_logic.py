"""The page's logic, on Node with no browser."""

import io
import json
from collections import Counter
from itertools import pairwise

import chess.pgn
import pytest
from sgfmill import boards, common, sgf

from support.node import node, script
from support.records import LICHESS

SGF = "(;SZ[9]KM[6.5]PB[Anna]RE[B+R]C[Start];B[ee]C[Centre](;W[cc];B[gc]TR[cc])(;W[gg]C[Or so]))"
RESIGNED = LICHESS.replace(" 7. Nd5# { White wins by checkmate. }", "")
KEEP_ALL = {"nonsense", "reload", "elsewhere", "level"}
MAY_EXTEND = {"move", "moves", "hurried", "mode"}


@pytest.fixture(scope="module")
def url(serve):
    leagues = {"chess": "builtin:chess", "go": "builtin:go-9x9"}
    with serve(leagues, default_simulations=4, follow_seconds=0) as client:
        yield client.url


def starts_with(line, start):
    return line.split()[: len(start.split())] == start.split()


def lines_of(seen):
    return {found["line"] for found in seen["nodes"]}


def check_step(before, after):
    action, was, now = after["action"], before["game"], after["game"]
    assert not after["errors"]
    if action in KEEP_ALL:
        keys = "shown", "game", "nodes", "marks", "side"
        assert [after[key] for key in keys] == [before[key] for key in keys]
    if action in MAY_EXTEND and now != was:  # Only by play that went through the game's end.
        assert starts_with(was, before["shown"]) and starts_with(now, was) and now == after["shown"]
    elif action == "promote":
        assert starts_with(now, before["shown"])
    elif action == "redo":
        assert starts_with(now, was)
    elif action != "undo":
        assert now == was, (action, before["shown"], before["side"])
    # No move of the game is ever dropped, and a side line's only if it is taken back or deleted.
    dropped = lines_of(before) - lines_of(after)
    assert not any(starts_with(was, line) for line in dropped)
    assert not dropped or action in ("undo", "delete")
    notes = [{found["comment"] for found in seen["nodes"]} for seen in (before, after)]
    assert notes[0] - {""} <= notes[1] or action in ("note", "delete")


def comment_of(found):
    return " ".join(found.comments) if hasattr(found, "comments") else found.comment


def read_pgn(text, shown):
    """The players, the main line, each line's comment and glyphs, and the board after `shown`."""
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    nodes = [("", game)]
    for line, found in nodes:
        nodes += [(f"{line} {child.move}".strip(), child) for child in found.variations]
    board = chess.Board()
    for move in shown.split():
        board.push_uci(move)
    main = " ".join(map(str, game.mainline_moves()))
    notes = [(line, comment_of(found), bool(found.nags)) for line, found in nodes]
    return game.headers["White"], main, notes, str(board).replace(" ", "").split()


def read_sgf(text, shown):
    game = sgf.Sgf_game.from_string(text)

    def name(found):
        return common.format_vertex(found.get_move()[1])

    def said(found):
        is_marked = found.has_property("BM") or found.has_property("DO")
        return found.get("C") if found.has_property("C") else "", is_marked

    nodes = [("", game.root)]
    for line, found in nodes:
        nodes += [(f"{line} {name(child)}".strip(), child) for child in found]
    board = boards.Board(9)
    for ply, move in enumerate(shown.split()):
        if point := common.move_from_vertex(move, 9):
            board.play(*point, "bw"[ply % 2])
    stones = {"b": "X", "w": "O", None: "."}
    rows = ["".join(stones[board.get(8 - row, column)] for column in range(9)) for row in range(9)]
    main = " ".join(map(name, game.get_main_sequence()[1:]))
    return game.get_player_name("b"), main, [(line, *said(found)) for line, found in nodes], rows


def check_file(seen, read, is_opened):
    first, main, notes, rows = read(seen["saved"], seen["shown"])
    assert (main, rows) == (seen["game"], seen["rows"])
    assert seen["linked"] == [seen["shown"], seen["game"]]
    assert first == "Anna" or not is_opened
    kept = [found for found in seen["nodes"] if not found["isTakenBack"]]
    for found in kept:
        comments = [
            " ".join(comment.split()) for line, comment, _ in notes if line == found["line"]
        ]
        assert any(found["comment"] in comment for comment in comments), found
    expected, moves = {found["line"] for found in kept}, main.split()
    for ply, (mark, better) in enumerate(review or (None, "") for review in seen["marks"]):
        _, comment, is_marked = next(n for n in notes if n[0].split() == moves[: ply + 1])
        assert ("was best. Expected score" in comment) == bool(mark)
        if mark:
            assert is_marked and mark.capitalize() in comment
            line = [*moves[:ply], *better.split()]
            if " ".join(line[: ply + 1]) not in expected:
                expected |= {" ".join(line[:end]) for end in range(ply + 1, len(line) + 1)}
    assert {line for line, *_ in notes} == expected


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(s, marks=pytest.mark.extended) for s in range(2, 8))]
)
@pytest.mark.parametrize(
    ("league", "text", "read"),
    [
        ("chess", "", read_pgn),
        ("chess", RESIGNED, read_pgn),
        pytest.param("go", "", read_sgf, marks=pytest.mark.extended),
        ("go", SGF, read_sgf),
    ],
    ids=["chess", "pgn", "go", "sgf"],
)
def test_a_random_user_never_loses_the_game_and_saves_what_is_shown(url, league, text, read, seed):
    history = node("random_user.mjs", url, league, 1000 * seed + len(league + text), 120, text)
    for before, after in pairwise(history):
        check_step(before, after)
    for seen in history:
        if "saved" in seen:
            check_file(seen, read, bool(text))
    changes = Counter(b["action"] for a, b in pairwise(history) if a["game"] != b["game"])
    assert changes["move"] + changes["promote"] and len(history[-1]["nodes"]) > 10


def test_undo_takes_back_ones_own_moves_and_steps_over_a_files(url):
    steps = """
    const page = await load(url, newTab("#league=chess"));
    const then = async (change) => { await change; say(page.record.last.moves.length); };
    await then(page.say("e4 e5 Nf3"));
    await then(page.undo());
    await then(page.go(({ next }) => next));
    await then(page.redo(page.record.last.children[0].id));
    await then(page.load({ text: "1. d4 d5 2. c4 1-0" }));
    await then(page.undo());
    await then(page.say("Nf3 Nf6"));
    await then(page.promote());
    say(page.record.ending ?? null);
    await page.undo();
    await then(page.undo());
    say([page.record.last.label, page.record.ending]);
    await settled(page);
    """
    assert script(url, steps) == [3, 2, 2, 3, 3, 3, 3, 4, None, 3, ["c4", {"Result": "1-0"}]]


def test_a_full_storage_gives_up_old_games_and_never_brings_back_a_stale_one(url):
    steps = """
    const tab = newTab("#league=go", 2000);
    const page = await load(url, tab);
    for (const column of "ABCDEF") await page.restart(), await page.say(`${column}1`);
    say(tab.games.map(({ title }) => title));
    await page.annotate(page.record.shown.id, "x".repeat(2000));
    await page.say("G1");
    say([(await settled(page)).notice, (await load(url, tab)).facts.moves]);
    """
    titles, (notice, moves) = script(url, steps)
    assert titles[:2] == ["F1", "E1"] and "A1" not in titles
    assert "cannot store the game" in notice and moves == ["F1", "G1"]


def test_a_recorded_ending_is_put_in_words(url):
    endings = {
        ("1-0", "Normal"): "White won by resignation",
        ("0-1", "Time forfeit"): "Black won on time",
        ("0-1", "Tom won by resignation"): "Black won by resignation",
        ("1-0", "Tim won - game abandoned"): "White won by forfeit",
        ("1-0", ""): "White won",
        ("1/2-1/2", "Normal"): "The game was drawn",
        ("W+Resign", ""): "White won by resignation",
        ("B+T", ""): "Black won on time",
        ("B+2.50", ""): "Black won by 2.5",
        ("Void", ""): None,
    }
    steps = f"""
    const words = await import("../../../../league/serving/http/page/logic/words.js");
    for (const [Result, Termination] of {json.dumps(list(endings))}) {{
      say(words.endingWords({{ Result, Termination }}));
    }}
    say([words.signed(-0.001), words.counted(1, "simulation")]);
    """
    assert script(url, steps) == [*endings.values(), ["0.00", "1 simulation"]]
